"""Section 6 and A.7: the memory term, and the three cases of Theorem 1."""

from checkers import by
from proofsteps.sharp_tail.paper import A7, RESULT, SHARP_TAIL, STANDING, assuming, define, proof, step

proof.section(SHARP_TAIL)
define("F", "forall(forall(J(i) != J(m), m, 1, i - 1), i, 1, n)", title="The memory cells are distinct")
step("enough-cells", "1 - n*(n - 1)/(2*x) >= distinct_prob and x > 0", ["n >= n0", "x >= cells*n^2"], refs="(21)")
proof.let("pairs(u)", "sum(sum(u, m, 1, i - 1), i, 1, n)")
pair_count = step("pair-count", "sum(sum(x, j, 1, i - 1), i, 1, m) == x*m*(m - 1)/2", "m >= 0")
with assuming("n >= n0"):
    step("same-cell", "P(J(i) == J(m)) <= 1/D", "m < i", by.uniform("J(i)", "J(m)"))
    step(
        "distinct-cells",
        "P(F) >= 1 - pairs(P(J(i) == J(m))) >= 1 - pairs(1/D) == 1 - n*(n - 1)/(2*D) >= distinct_prob",
        using=[by.complement("F"), by.union_bound("not F"), pair_count.at(m="n", x="1/D")],
        refs="(21)",
    )
step("scale-share", "x/scale_ratio >= scale_share*x", "x >= 0", refs="(22)")

proof.section(A7)
proof.let("memory", "min(memory_gamma*gamma, memory_range*L)")
proof.let("reach", "ite(gamma*p <= L, p, L/gamma)")
proof.let("ramp_term(x)", "ramp_weight*clean_gain/scale_per_width*gamma*x")
proof.let("sampling_term", "sign_weight*tail_level*L*sqrt(p/n)")
proof.let("two_rates", "c1*(min(L, gamma*p) + L*sqrt(p/n))")
proof.let("Wide", "G >= c1*rate(p)")
CHANCES = {"v": "P(F)", "w": "P(Sampling)"}

with assuming("F", "1 <= i <= n"):
    step("own-cell", "cell(J(i)) == sum(ite(m == i, Sigma(i), 0), m, 1, n) == Sigma(i)")
    step("own-sign", "b(J(i))*Sigma(i) == c_mem*sgn(Sigma(i))*Sigma(i) == c_mem")
step("memory-mean", "memory_mean == c_mem", ["n >= n0", "F"], refs="(44)")
step("memory-constant", "memory_share*x >= c1*x", "x >= 0", refs="(47)")
step("confidence-range", "p <= scale_cap*n and p <= n", ["n >= n0", "1 <= p <= c0*n"], refs="A.7")
with assuming("v >= distinct_prob"):  # u, v and w stand for the chances of three independent events
    no_scale_chance = step(
        "no-scale-chance",
        "v*w >= distinct_prob*chance >= exp(-p)",
        ["p >= p0", "w >= chance"],
        refs="A.7",
        notes="The paper never checks this case's probability. It holds.",
    )
    claim = "u*v*w >= (1 - stray_bound)*distinct_prob*central_prob > exp(-1) >= exp(-p)"
    small_p_chance = step("small-p-chance", claim, ["p >= 1", "u >= 1 - stray_bound", "w >= central_prob"], refs="A.7")
    claim = "u*v*w >= clean_prob*decay(x)*distinct_prob*chance >= exp(-p)"
    main_chance = step("main-chance", claim, ["p0 <= x <= p", "u >= clean_prob*decay(x)", "w >= chance"], refs="(23)")

with assuming(*STANDING):
    step("memory-small-p", "memory >= memory_share*min(L, gamma*p)", "1 <= p < p0", may_be_empty=True, refs="A.7")
    step(
        "memory-saturated",
        "memory >= memory_share*L",
        "L < p0*gamma",
        may_be_empty=True,
        refs="(45)",
        notes="Sections 1 and 3 credit the memory term with every p above L/gamma. It does that work only when there "
        "is no scale; otherwise the last ramp does. See the step memory-too-small.",
    )
    step("sampling-constant", "sampling_term >= c1*L*sqrt(p/n)", "p >= 1", refs="(47)")
    step(
        "ramp-constant",
        "ramp_term(x) >= c1*min(L, gamma*p)",
        ["p >= 1", "x >= scale_share*reach"],
        refs="(47)",
        notes="At the paper's values this step fixes c1 = 3/8192. Sampling would allow 1/256, and memory 1/64.",
    )
    step("one-minimum", "two_rates >= c1*rate(p) > 0", "p >= 1", refs="(48)")
    define("chosen(p)", "rung(min(p, ceiling))", "p >= 1", title="The index of the largest scale that exists, up to p")

with assuming(*STANDING, "1 <= p <= c0*n"):
    step("sampling-term", "sign_weight*L*V(n)/n >= sampling_term", "Sampling")
    step("two-terms", "G >= ramp_weight*ramp_mean + c_mem + sampling_term  # (15), (44)", ["F", "Sampling"])
    step(
        "gap-from-memory",
        "G >= two_rates >= c1*rate(p)  # two-terms, idle-mean",
        ["c_mem >= memory_share*min(L, gamma*p)", "Idle or K < 0", "F", "Sampling"],
        refs="A.7",
    )

    with assuming("p >= p0", "K >= 0"):
        ladder = [proof.steps["ladder"].at(k=k, x="min(p, ceiling)") for k in ("0", "chosen(p)")]
        step("chosen-exists", "chosen(p) >= 0", using=ladder[0])
        claim = "0 <= chosen(p) <= K and scale(chosen(p)) <= p and scale(chosen(p) + 1) > min(p, ceiling)"
        step("chosen-scale", claim, using=["chosen-exists", ladder[1]], refs="A.7")
        proof.let("Intersection", "Clean(chosen(p)) and F and Sampling")
        lemma4 = proof.steps["lemma4"].at(k="chosen(p)")
        step(
            "three-terms",
            "G >= ramp_term(scale(chosen(p))) + c_mem + sampling_term  # two-terms",
            "Intersection",
            lemma4,
            refs="(46)",
            notes="(46) covers the main case only. The steps gap-from-memory and memory-constant serve the other two.",
        )

        proof.section(SHARP_TAIL)
        step(
            "large-scale",
            "scale(chosen(p)) >= reach/scale_ratio >= scale_share*reach  # chosen-scale, spacing",
            refs="(22)",
            title="p_k >= scale_share*min(p, L/gamma), where L/0 is infinite",
        )
        claim = "G >= two_rates >= c1*rate(p)  # (46), large-scale, (48)"
        ramp_constant = proof.steps["ramp-constant"].at(x="scale(chosen(p))")
        gap = step("gap-from-ramp", claim, "Intersection", ramp_constant, refs=["(23)", "(47)", "(48)"])
        step(
            "split-rate-chance",
            "P(G >= two_rates) >= P(Intersection) == P(Clean(chosen(p)))*P(F)*P(Sampling) >= exp(-p)",
            using=[
                *("chosen-scale", "distinct-cells", "lemma5", lemma4, gap.when()),
                by.inclusion("Intersection", "G >= two_rates"),
                main_chance.at(u="P(Clean(chosen(p)))", x="scale(chosen(p))", **CHANCES),
            ],
            refs="(23)",
        )
        claim = "P(Wide) >= P(G >= two_rates) >= exp(-p)"
        main = step("case-main", claim, result=True, refs="A.7", title="The case p >= p_0, with a scale")

    proof.section(A7)
    with assuming("p >= p0", "K < 0"):
        step(
            "no-scale-saturates",
            "L < p0*gamma and c_mem >= memory_share*L >= memory_share*min(L, gamma*p)",
            using=proof.steps["scale-unavailable"].at(k=0),
            may_be_empty=True,
            refs=["(45)", "A.7"],
            notes='"No scale means L/gamma < 16" needs n >= 1024 at the paper\'s values. 16 <= p <= n/64 gives that.',
        )
        gap = step("no-scale-gap", "Wide  # gap-from-memory", ["F", "Sampling"], may_be_empty=True)
        no_scale = step(
            "case-no-scale",
            "P(Wide) >= P(F and Sampling) == P(F)*P(Sampling) >= exp(-p)",
            using=[gap.when(), by.inclusion("F and Sampling", "Wide"), no_scale_chance.at(**CHANCES)],
            may_be_empty=True,
            result=True,
            refs="A.7",
            title="The case p >= p_0, with no scale",
        )
    claim = "Wide  # memory-small-p, gap-from-memory"
    gap = step("small-p-gap", claim, ["p < p0", "Idle", "F", "Sampling"], may_be_empty=True)
    small = step(
        "case-small-p",
        "P(Wide) >= P(Idle and F and Sampling) == P(Idle)*P(F)*P(Sampling) >= exp(-p)",
        "p < p0",
        [gap.when(), by.inclusion("Idle and F and Sampling", "Wide"), small_p_chance.at(u="P(Idle)", **CHANCES)],
        may_be_empty=True,
        result=True,
        refs="A.7",
        title="The case p < p_0",
    )

    proof.section(RESULT)
    step(
        "theorem1",
        "forall(change(loss(z)) <= gamma, s, 1, n) and 0 <= loss(z) <= L and P(Wide) >= exp(-p) and c1*rate(p) > 0",
        using=["stable", "bounded", by.cases(main, no_scale, small)],
        conclusion=True,
        refs=["Theorem 1", "(5)"],
        title="Sharp lower tail",
        notes=[
            "The abstract promises every n and every stability level. The proof needs n >= n0 and gamma <= L.",
            "The paper leaves c0, c1 and n0 unstated. The learner depends on n, L and gamma alone: one serves every p.",
        ],
    )
