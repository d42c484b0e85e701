"""A.4: each group's size, how many of its coordinates stray, and the probability of a clean extreme."""

from checkers import by, facts
from proofsteps.sharp_tail.paper import A4, EXTREMES, STANDING, assuming, define, proof, step

proof.section(A4)
proof.let("decay(p)", "exp(-bank_decay*p)")
proof.let("tower(p)", "bank_size*sum(exp(-stray_rate*scale_ratio^j*p), j, 0, oo)")

# The arithmetic, for any real p that could be a scale.
step(
    "growth-rate",
    "tail_growth^r == exp(log(tail_growth)*r) < exp(growth_rate*scale_per_width*r)",
    "r >= first_width",
    refs="A.4",
)
with assuming("p >= p0"):
    step("rare-rate", "exp(-hoeffding_rate*n) <= exp(-rare_rate*p)", ["n >= n0", "p <= scale_cap*n"], refs="(30)")
    step("floor-loss", "bank_size*decay(p) - exp(-rare_rate*p) >= bank_floor*decay(p) > exp(-rare_rate*p)", refs="(31)")
    step(
        "stray-rate",
        "bank_size*decay(p)*x <= bank_size*exp(-bank_decay*p + growth_rate*p) <= bank_size*exp(-stray_rate*p)",
        "x <= exp(growth_rate*p)",
        refs="(19)",
    )
    step("stray-sum", "tower(p) < stray_bound", refs="(33)")
    step("clean-factor", "bank_floor*decay(p)*(1 - stray_bound) >= clean_prob*decay(p) > 0", refs="(36)")

step(
    "score-law",
    "P(S(k, j) >= x) == tail(n, x)",
    "n >= 0",
    facts.sign_sum_law.at(Y="X(i, k, j)", m="n", t="x"),
)

with assuming(*STANDING, "0 <= k <= K"):
    step("rare-at-scale", "0 < q_star <= exp(-hoeffding_rate*n) <= exp(-rare_rate*scale(k))", refs="(30)")
    step(
        "bank",
        """bank_size*decay(scale(k))
           >= d(k)*q_star
           >= bank_size*decay(scale(k)) - q_star
           >= bank_floor*decay(scale(k))           # (30)""",
        refs=["(31)", "(18)"],
    )
    step("two-coordinates", "d(k) >= 2", refs="A.4")
    step(
        "width-growth", "tail_growth^width(k) < exp(growth_rate*scale_per_width*width(k)) == exp(growth_rate*scale(k))"
    )
    step("group-growth", "0 <= q_low(width(k)) <= tail_growth^width(k)*q_star  # tail-growth")
    strays = step(
        "group-strays",
        """d(k)*q_low(width(k))
           <= d(k)*q_star*tail_growth^width(k)
           <= bank_size*decay(scale(k))*tail_growth^width(k)
           <= bank_size*exp(-stray_rate*scale(k))""",
        using=proof.steps["stray-rate"].at(x="tail_growth^width(k)", p="scale(k)"),
        refs=["(32)", "(19)"],
    )

with assuming(*STANDING):
    define(
        "stray(k)", "sum(d(l)*q_low(width(l)), l, k, K)", "k >= 0", title="The mean count on a ramp, from group k up"
    )
    proof.let("later", "exp(-stray_rate*scale_ratio^(l - k)*scale(k))")
    step("later-strays", "d(l)*q_low(width(l)) <= bank_size*later  # spacing", "0 <= k <= l <= K", strays.at(k="l"))
    step(
        "few-strays",
        "stray(k) <= bank_size*sum(later, l, k, K) <= tower(scale(k)) < stray_bound  # stray-sum",
        "k >= 0",
        [
            by.shift("sum(later, l, k, K)", down="k"),
            by.partial_sum("sum(exp(-stray_rate*scale_ratio^j*scale(k)), j, 0, oo)", up_to="K - k"),
        ],
        refs="(33)",
    )
    define("Idle", "forall(forall(S(l, m) < t(l), m, 1, d(l)), l, 0, K)", title="No ramp is active")
    step("on-ramp", "P(S(l, m) >= t(l)) == q_low(width(l))", "l >= 0")
    step("group-risk", "sum(P(S(l, m) >= t(l)), m, 1, d(l)) == d(l)*q_low(width(l))", "0 <= l <= K")
    step(
        "idle-probability",
        "P(Idle) >= 1 - sum(sum(P(S(l, m) >= t(l)), m, 1, d(l)), l, 0, K) == 1 - stray(0) > 1 - stray_bound",
        using=by.union_bound("not Idle"),
        refs="A.7",
    )

    proof.section(EXTREMES)
    define(
        "Quiet(k, j)",
        "forall(forall((l == k and m == j) or S(l, m) < t(l), m, 1, d(l)), l, k, K)",
        "k >= 0",
        title="Every other coordinate of group k or a larger one is below its ramp",
    )
    proof.let("Exceptional(j)", "S(k, j) >= s_star and Quiet(k, j)")
    define("Clean(k)", "exists(Exceptional(j), j, 1, d(k))", "k >= 0", title="The paper's event E_k")

proof.section(A4)
proof.let("below(l)", "1 - q_low(width(l))")
proof.let("own_quiet", "below(k)^(d(k) - 1)")
proof.let("larger_quiet", "prod(below(l)^d(l), l, k + 1, K)")
proof.let("others_quiet", "own_quiet*larger_quiet")
# What coordinate m of group l must do on E_k, if the exceptional coordinate is j.
proof.let("Duty", "((l == k and m == j) implies S(l, m) >= s_star) and ((l == k and m == j) or S(l, m) < t(l))")
proof.let("Duties", "forall(forall(Duty, m, 1, d(l)), l, k, K)")
proof.let("group", "prod(P(Duty), m, 1, d(l))")

with assuming(*STANDING, "0 <= k <= K"):
    with assuming("1 <= j <= d(k)"):
        step("own-chance", "P(Duty) == P(S(l, m) >= s_star) == q_star", "l == k and m == j")
        step("other-chance", "P(Duty) == 1 - P(S(l, m) >= t(l)) == below(l)", ["l >= k", "l != k or m != j"])
        claim = "group == prod(ite(m == j, q_star, below(l)), m, 1, d(l)) == q_star*below(l)^(d(l) - 1)"
        step("own-group", claim, "l == k")
        claim = "group == prod(below(l), m, 1, d(l)) == below(l)^d(l)"
        step("larger-group", claim, "k < l <= K")
        step("first-group", "prod(group, l, k, k) == q_star*own_quiet", using=proof.steps["own-group"].at(l="k"))
        step("larger-groups", "prod(group, l, k + 1, K) == larger_quiet")
        step("exceptional-event", "Exceptional(j) iff Duties")
        step(
            "exceptional-chance",
            "P(Exceptional(j)) == P(Duties) == prod(group, l, k, k)*prod(group, l, k + 1, K) == q_star*others_quiet",
            using=by.independent("Duties"),
        )
    step("ramp-below-cap", "t(k) < s_star")
    step(
        "clean-exact",
        "P(Clean(k)) == sum(P(Exceptional(j)), j, 1, d(k)) == d(k)*q_star*others_quiet  # ramp-below-cap",
        using=[by.member("Quiet(k, j)", l="k", m="j'"), by.disjoint("Clean(k)")],
        refs="(34)",
    )
    proof.let("risk(c)", "sum(d(l)*q_low(width(l)), l, k + 1, c)")
    proof.let("quiet(c)", "prod(below(l)^d(l), l, k + 1, c)")
    step("bernoulli", "1 - r*x <= (1 - x)^r and 0 <= (1 - x)^r <= 1", ["0 <= x <= 1", "r >= 0"], induction=("r", 0))
    step("group-quiet", "1 - r*q_low(width(k)) <= below(k)^r and 0 <= below(k)^r <= 1", "r >= 0")
    step("risks", "risk(c) >= 0", "k <= c <= K")
    one_more = step(
        "last-quiet",
        """quiet(c) == quiet(c - 1)*below(c)^d(c)
           >= (1 - risk(c - 1))*below(c)^d(c)
           >= 1 - risk(c - 1) - d(c)*q_low(width(c))
           == 1 - risk(c)""",
        ["k < c <= K", "quiet(c - 1) >= 1 - risk(c - 1)"],
        proof.steps["group-quiet"].at(k="c", r="d(c)"),
    )
    step("groups-quiet", "quiet(c) >= 1 - risk(c)", "k <= c <= K", one_more.when(), induction=("c", "k"))
    step(
        "all-quiet",
        "others_quiet >= 1 - (d(k) - 1)*q_low(width(k)) - risk(K) >= 1 - stray(k)",
        using=[proof.steps["group-quiet"].at(r="d(k) - 1"), proof.steps["groups-quiet"].at(c="K")],
    )
    step("clean-union", "P(Clean(k)) >= d(k)*q_star*(1 - stray(k))  # (34), all-quiet", refs="(35)")
    step(
        "clean-probability",
        """P(Clean(k))
           >= bank_floor*decay(scale(k))*(1 - stray_bound)   # (31), (33), (35)
           >= clean_prob*decay(scale(k))                     # clean-factor""",
        refs=["(36)", "(16)"],
    )
