"""The worked example, and the instance behind the lesson's warning that E|g| need not be below beta."""

from proofsteps.stability_lesson.lesson import EXAMPLE, EXPECTED_GAP, proof, rounds_to, step

proof.section(EXAMPLE)

step(
    "example-variances",
    "E((mean(1, 1/2) - 1/2)^2) == 1/4 and E((mean(100, 1/2) - 1/2)^2) == 1/400",
    using="mean-variance",
    refs="Example",
    title="The variances of one label and of the mean of 100",
)
step(
    "example-risks",
    "E(risk(100, 1/2)) == 1/4 + 1/400 == 0.2525 and E(training(100, 1/2)) == (1 - 1/100)/4 == 0.2475"
    " and E(gap(100, 1/2)) == 0.005 < 2/100 == 0.02",
    using="bernoulli-expectations",
    result=True,
    refs="Example",
    title="Expected risks and gap for 100 fair labels",
)
step(
    "example-replacement",
    "(50/100 - 0)^2 == 0.25 and (51/100 - 0)^2 == 0.2601"
    " and 0.2601 - 0.25 == 0.0101 <= (2*100 - 1)/100^2 == 0.0199 < 0.02",
    refs="Example",
    title="One of fifty zeros becomes a one",
    notes="0.0199 is the best constant at n = 100, by the step sharp-stability.",
)

proof.section(EXPECTED_GAP)

proof.let("absolute", "E(abs(gap(1000, 1/4)))")
step(
    "absolute-gap-exceeds-beta",
    rounds_to("absolute", "0.00545712745307") + " and absolute > 2/1000",
    using=proof.steps["bernoulli-absolute-gap"].at(n=1000, p="1/4"),
    result=True,
    refs="Expected gap",
    title="Stability does not bound the expected absolute gap",
    notes="The lesson warns of this and gives no instance. Here the mean predictor has 1000 Bernoulli(1/4) labels.",
)
