"""The lab: the sample mean's variance, and its distance from the normal law. `Phi` is the normal CDF at x."""

from checkers import by, facts
from proofsteps.stability_lesson.lesson import LAB, assuming, define, proof, rounds_to, step

proof.section(LAB)
proof.let("spread(k)", "E((mean(k, 1/2) - 1/2)^2)")
step(
    "lab-variances",
    "spread(100) == 0.0025 and spread(50) == 2*0.0025 and spread(20) == 0.0125 and E(mean(20, 1/2)) == 0.5",
    using="mean-variance",
    refs="Lab",
)

proof.let("normal_at_x", facts.normal_cdf("x"))
proof.let("rho", "p*(1 - p)*(p^2 + (1 - p)^2)")
proof.let("shown", "0.4748*(p^2 + (1 - p)^2)/(sigma*sqrt(n))")
step("label-moments", "E(B(1)^2) == p and E(abs(B(1) - p)^3) == rho", "0 <= p <= 1")
with assuming("n >= 1", "0 < p < 1", "sigma > 0", "sigma^2 == p*(1 - p)"):
    step("berry-esseen-bound", "0.4748*rho/(sigma^3*sqrt(n)) == shown")
    near_normal = step(
        "near-normal",
        "abs(P(count <= n*p + x*sigma*sqrt(n)) - Phi) <= shown  # label-moments, berry-esseen-bound",
        "Phi == normal_at_x",
        facts.berry_esseen.at(Y="B(i)", m="n", mu="p", rho="rho", Phi="Phi"),
        refs="Lab",
        title="The lab's bound, at every setting",
        notes="The lab does not state its Berry-Esseen constant. 0.4748 gives the figure that it shows.",
    )

proof.let("ones", "sum(B(i, 1/2), i, 1, 20)")
proof.let("level", "10 + x*sqrt(5)")
step(
    "lab-bound",
    "abs(P(ones <= level) - Phi) <= 0.4748/sqrt(20) <= 0.1062 and " + rounds_to("0.4748/sqrt(20)", "0.106168507572"),
    "Phi == normal_at_x",
    [near_normal.at(n=20, p="1/2", sigma="1/2"), by.equivalent("ones <= level", "ones <= 10 + x/2*sqrt(20)")],
    result=True,
    refs="Lab",
    title="The bound shown at n = 20 and p = 1/2",
)

taylor = define("taylor(y, i)", facts.normal_cdf("y", "i"), title="A Taylor polynomial of the normal CDF")
remainder = define(
    "remainder(y, i)", "abs(y)^(2*i + 3)/(2^(i + 1)*factorial(i + 1))", "i >= 0", title="Its error bound"
)
beside = step(
    "normal-beside",
    """0 <= Phi <= 1
       and (y <= x implies Phi >= taylor(y, i) - remainder(y, i))
       and (x <= y implies Phi <= taylor(y, i) + remainder(y, i))""",
    ["Phi == normal_at_x", "i >= 0"],
    facts.normal_bounds.at(a="y", K="i", Phi="Phi"),
)

proof.let("masses(k)", "sum(binomial(20, c)*(1/2)^c*(1/2)^(20 - c), c, 0, k)")
below = define("below(k)", "masses(k)", title="The chance of at most k ones among 20 fair labels")
proof.let("distance", "binomial(20, 10)/2^21")
proof.let("jump(k)", "(k - 10)/sqrt(5)")
proof.let("last", "min(20, floor(level))")
proof.let("Within(u, v, y, z)", "u - distance <= y - z and y + z <= v + distance")
proof.let("polynomial(y)", facts.normal_cdf("y", "40"))
with assuming("0 <= k <= 20"):
    step(
        "distance-at-jumps",
        "Within(masses(k), masses(k - 1), polynomial(jump(k)), abs(jump(k))^(2*40 + 3)/(2^(40 + 1)*factorial(40 + 1)))",
        title="The distance on both sides of each jump",
    )
    claim = "Within(below(k), below(k - 1), taylor(jump(k), 40), remainder(jump(k), 40))"
    jumps = step("jumps-by-name", claim, using=["distance-at-jumps", below, taylor, remainder])
ends = step("distribution-ends", "(k < 0 implies below(k) == 0) and below(20) == 1")
with assuming("k == last"):
    claim = "k <= 20 and jump(k) <= x and (k < 20 implies x <= jump(k + 1)) and (k < 0 implies x <= jump(0))"
    step("nearest-jumps", claim)
    between = step(
        "between-jumps",
        "abs(below(k) - Phi) <= distance  # nearest-jumps, distribution-ends",
        "Phi == normal_at_x",
        [
            ends.at(k=-1),
            *(jumps.at(k=k).when() for k in ("k", "k + 1", "0")),
            *(beside.at(y=y, i=40) for y in ("jump(k)", "jump(k + 1)", "jump(0)")),
        ],
    )
law = step(
    "count-law",
    "P(ones <= y) == below(min(20, floor(y)))",
    using=facts.binomial_law.at(Y="B(i, 1/2)", m=20, p="1/2", t="y"),
)
step(
    "distance-at-the-middle",
    "P(ones <= 10) - 1/2 == masses(10) - 1/2 == distance and " + rounds_to("distance", "0.088098526"),
    using=law.at(y=10),
    refs="Lab",
    title="The distance at x = 0",
)
step(
    "true-distance",
    "abs(P(ones <= level) - Phi) <= P(ones <= 10) - 1/2 == distance  # distance-at-the-middle",
    "Phi == normal_at_x",
    [between.at(k="last"), law.at(y="level")],
    result=True,
    refs="Lab",
    title="The true distance at n = 20 and p = 1/2, which is largest at x = 0",
)

step(
    "interval-error",
    "abs((y - x) - (v - u)) <= 1.5e-7",
    ["abs(x - u) < 7.5e-8", "abs(y - v) < 7.5e-8"],
    refs="Lab",
    title="The error in a normal interval's mass, from the errors at its ends",
)
