"""Appendix C: the audits as `tested` steps. Those that the paper prints keep its values under `--set`."""

from proofsteps.sharp_tail.audit import case_split, clean_event, draws, enumeration
from proofsteps.sharp_tail.audit.learner import exact
from proofsteps.sharp_tail.paper import AUDITS, STANDING, proof

CONFIDENCE = [*STANDING, "1 <= p <= c0*n"]
_PRINTED = exact(proof.values())

proof.section(AUDITS)

proof.table(
    "table1",
    lambda: clean_event.table_rows(_PRINTED),
    headings={
        "n": "n",
        "p_k": "p_k",
        "log_q_star": r"\log q_\star",
        "log_d_k": r"\log d_k",
        "q_ratio": r"q(r_k)/q_\star",
        "exact_34": r"\text{exact, (34)}",
        "union_35": r"\text{union bound, (35)}",
    },
    refs=["Table 1"],
    title="Table 1: the clean event at every scale",
    notes=[
        "Binomial tails and the floor in d_k are exact, and every digit shown is settled by an enclosure. "
        "The last two columns are divided by exp(-p_k/2)."
    ],
)
proof.quantity("q_ratio(n, r)", "q(r)/q_star in the row of Table 1 for size n and width r")
proof.quantity("exact_34(n, r)", "(34) in that row, over exp(-p_k/2)")
proof.quantity("union_35(n, r)", "(35) in that row, over exp(-p_k/2)")
proof.test(
    "audit-clean-event",
    f"exact_34(n, r) >= union_35(n, r) >= {_PRINTED['clean_prob']} and q_ratio(n, r) <= {_PRINTED['tail_growth']}^r",
    audit=lambda _: clean_event.bounds_hold(_PRINTED),
    refs=["Table 1", "Appendix C"],
    title="The 14 rows of Table 1",
    notes=[
        'Appendix C speaks of "the exact product in (36)". The product is (34).',
        "The paper worked in double precision, which cannot take the floor in d_k: it has from 45 to 899 digits.",
        "The rows at n = 4096 are below the n0 = 6400 that the proof needs.",
    ],
)

proof.quantity("amplitude_change", "the most that one replacement moves an amplitude, at n = d = 3 and gamma = 0.2")
proof.quantity("ramp_change", "the most that it moves a loss through the ramps")
proof.quantity("memory_change", "the most that it moves a loss through a memory of three cells")
proof.test(
    "audit-stability",
    "amplitude_change == 0.2 and ramp_change == 0.1 and memory_change == 0.1 and ramp_change + memory_change == 0.2",
    audit=lambda _: enumeration.stability_is_sharp(_PRINTED),
    refs=["Appendix C"],
    title="Every sample, replacement and test input at n = d = 3",
    notes=[
        "At n = 3 the learner has no scale, so this audit tries a toy. The paper does not give the toy's ramp or L. "
        "Its figures come out at r = 1, t = -1 and L = 1."
    ],
)

proof.quantity("risk_error", "the largest difference between the sides of (14), on toy learners with n = 2 and n = 3")
proof.quantity("gap_error", "the same for (15)")
proof.test(
    "audit-gap-identity",
    "risk_error == 0 and gap_error == 0",
    audit=lambda _: enumeration.gap_identity(_PRINTED),
    refs=["Appendix C"],
    title="(14) and (15) for the running learner, on every sample of two toy sizes",
)

_POINT = "(n, L, gamma, p)"
proof.quantity("loss_change(n, L, gamma)", "A.3's bound on the change of a loss")
proof.quantity("swing(n, L, gamma)", "A.3's bound on the distance of a prediction from L/2")
proof.quantity(
    f"case_surplus{_POINT}", "left side less right side of (22), or of the memory's bound in the other cases"
)
proof.quantity(f"case_gap{_POINT}", "the gap that the case at this point guarantees")
proof.quantity(f"case_chance{_POINT}", "the probability with which it does")
proof.test(
    "audit-cases",
    "loss_change(n, L, gamma) <= gamma and swing(n, L, gamma) <= offset*L <= L/2"
    f" and case_surplus{_POINT} >= 0 and case_gap{_POINT} >= c1*rate(p) and case_chance{_POINT} >= exp(-p)",
    given=CONFIDENCE,
    audit=lambda values: case_split.cases_hold(exact(values)),
    reads=case_split.READS,
    refs=["Appendix C"],
    title="The scales and the three cases, on and beside each boundary",
)

proof.test(
    "audit-real-size",
    "ramp_mean >= clean_gain*gamma*width(k)"
    " and G >= ramp_weight*clean_gain*gamma*width(k) + c_mem + sign_weight*tail_level*L*sqrt(p/n)",
    given=[*CONFIDENCE, "0 <= k <= K", "Clean(k)", "F", "Sampling"],
    audit=lambda values: draws.gap_is_wide(exact(values)),
    reads=draws.READS,
    refs=["Appendix C"],
    title=f"(17) and (46) for the running learner, on seeded samples of size {draws.SIZE}",
    notes=[
        "Only the active coordinates are drawn, given E_k. Three coordinates of the next smaller group are put at "
        "their cap, which E_k allows but a fair draw would seldom show. Neither display needs n >= n0."
    ],
)
