"""Predicting the sample mean under squared loss: stable for any labels in [0, 1], and exact for Bernoulli labels."""

from checkers import by, facts
from proofsteps.stability_lesson.lesson import MEAN_PREDICTOR, assuming, define, proof, step

proof.section(MEAN_PREDICTOR)

with assuming("0 <= x <= 1", "0 <= y <= 1", "0 <= z <= 1"):
    lipschitz = step(
        "squared-loss",
        "abs((x - z)^2 - (y - z)^2) <= 2*abs(x - y) and 0 <= (x - z)^2 <= 1",
        refs="Mean predictor",
        title="Squared loss is 2-Lipschitz on [0, 1]",
    )
    step(
        "sharp-stability",
        "abs((x - z)^2 - (y - z)^2) <= (2*n - 1)/n^2 == 1^2 - (1 - 1/n)^2",
        ["n >= 1", "abs(x - y) <= 1/n"],
        refs="Mean predictor",
        title="The best constant is a little below 2/n",
        notes="It is reached at the test label 0, when one label in a sample of ones becomes 0.",
    )

proof.let("Labels", "forall(0 <= Z(i) <= 1, i, -1, n)")
proof.let("guess", "sum(Z(i), i, 1, n)/n")
proof.let("other", "replaced(guess, s)")
proof.let("error(u)", "(u - Z(j))^2")
proof.let("GuessClose", "abs(error(other) - error(guess)) <= 2/n")
proof.let("GuessInRange", "0 <= error(guess) <= 1 and 0 <= error(other) <= 1")

with assuming("n >= 1", "P(Labels) == 1"):
    label = step("label-range", "0 <= Z(i) <= 1", "-1 <= i <= n", by.certain("Labels"))
    with assuming("1 <= s <= n"):
        moved = step(
            "label-change", "abs(change(Z(j))) <= ite(j == s, 1, 0)", "1 <= j <= n", [label.at(i="j"), label.at(i=0)]
        )
        step(
            "mean-change",
            """abs(other - guess) == abs(sum(change(Z(j)), j, 1, n))/n
               <= sum(ite(j == s, 1, 0), j, 1, n)/n
               == 1/n
               and 0 <= guess <= 1 and 0 <= other <= 1""",
            using=[
                proof.steps["one-larger-term"].at(x=0, y=1),
                moved.when(),
                label.when(),
                label.at(i=0),
                *(
                    by.termwise(f"sum({sign}change(Z(j)), j, 1, n) <= sum(ite(j == s, 1, 0), j, 1, n)")
                    for sign in ("", "-")
                ),
                *(
                    by.termwise(f"sum({y}, i, 1, n) {side}")
                    for y in ("Z(i)", "replaced(Z(i), s)")
                    for side in (">= sum(0, i, 1, n)", "<= sum(1, i, 1, n)")
                ),
            ],
            refs=["Mean predictor", "Lab"],
            title="One label moves the mean by at most 1/n",
        )
        stable = step(
            "mean-stability",
            "GuessClose and GuessInRange",
            "-1 <= j <= n",
            [
                "mean-change",
                label.at(i="j"),
                lipschitz.at(x="guess", y="other", z="Z(j)"),
                lipschitz.at(x="other", y="guess", z="Z(j)"),
            ],
            result=True,
            refs="Mean predictor",
            title="The mean predictor has replacement stability 2/n",
        )
    step(
        "mean-high-probability",
        "P(average((guess - Z(-1))^2, -1) - sum(error(guess), j, 1, n)/n <= 2/n + 5/n*root) >= 1 - delta",
        "0 < delta <= 1",
        [
            stable.when(),
            by.have("P(everywhere(GuessClose)) == 1"),
            by.have("P(everywhere(GuessInRange)) == 1"),
            proof.steps["high-probability"].at(code="z/n", loss="(x - z)^2", beta="2/n"),
        ],
        result=True,
        refs="Mean predictor",
        title="The general bound, for the mean predictor",
    )

proof.source("B(i)", "bernoulli", "p", title="Bernoulli labels")
proof.let("count", "sum(B(i), i, 1, n)")
with assuming("n >= 1"):
    define("mean(n, p)", "count/n", title="The prediction")
    define("risk(n, p)", "average((mean(n, p) - B(-1))^2, -1)", title="Its population risk")
    define("training(n, p)", "sum((mean(n, p) - B(j))^2, j, 1, n)/n", title="Its training risk")
    define("gap(n, p)", "risk(n, p) - training(n, p)", title="Its gap")
proof.let("M", "mean(n, p)")
proof.let("gap_at(u)", "abs((u/n - p)*(2*u/n - 1))")

with assuming("0 <= p <= 1"):
    step("count-moments", "E(count) == n*p and E(count^2) == n*p*(1 - p) + n^2*p^2", "n >= 0", induction=("n", 0))
with assuming("n >= 1", "0 <= p <= 1"):
    step(
        "mean-variance",
        "E(M) == p and E((M - p)^2) == E(count^2)/n^2 - p^2 == p*(1 - p)/n  # count-moments",
        refs=["Example", "Lab"],
        title="The sample mean's variance",
    )
    step(
        "bernoulli-risks",
        """risk(n, p) == average(M^2 - 2*M*B(-1) + B(-1), -1) == (M - p)^2 + p*(1 - p)
           and training(n, p) == sum(M^2 - 2*M*B(j) + B(j), j, 1, n)/n == M*(1 - M)""",
        using=[facts.known_factor.at(W=W, Y=Y, r=-1) for W, Y in (("M^2", 1), ("M", "B(-1)"), (1, "B(-1)"))],
        title="Both risks, for each sample",
    )
    step(
        "bernoulli-expectations",
        """E(risk(n, p)) == p*(1 - p)*(1 + 1/n)
           and E(training(n, p)) == p*(1 - p)*(1 - 1/n)
           and E(gap(n, p)) == 2*p*(1 - p)/n <= (2/n)/4""",
        using=[
            "mean-variance",
            "bernoulli-risks",
            "gap",
            by.termwise("E(risk(n, p)) == E((M - p)^2 + p*(1 - p))"),
            by.termwise("E(training(n, p)) == E(M*(1 - M))"),
            by.termwise("E(gap(n, p)) == E(risk(n, p) - training(n, p))"),
        ],
        result=True,
        refs="Mean predictor",
        title="For Bernoulli labels the expected gap is at most a quarter of its certificate",
    )
    step(
        "bernoulli-absolute-gap",
        "E(abs(gap(n, p))) == sum(binomial(n, k)*p^k*(1 - p)^(n - k)*gap_at(k), k, 0, n)",
        using=[
            "bernoulli-risks",
            "gap",
            "mean",
            by.termwise("E(abs(gap(n, p))) == E(gap_at(count))"),
            facts.binomial_expectation.at(Y="B(i)", m="n", F="abs((t/n - p)*(2*t/n - 1))"),
        ],
        title="The expected absolute gap",
    )
