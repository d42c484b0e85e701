"""What the parent does with a formula has no time limit of its own, so none of it may double at each level."""

from contextlib import suppress

from checkers import InputError, Proof
from checkers.report import html, markdown
from checkers.runner.assemble import proof_result
from checkers.runner.examine import lost_finding
from checkers.runner.loading import Loaded
from checkers.runner.pool import Call, Lost, Pool

WRAPPERS = [
    "exp({})",
    "max({}, 1)",
    *(f"{name}({{}})" for name in ("tan", "sqrt", "abs", "floor", "log2", "cosh")),
    *("1/({})", "({})^2", "2^({})", "({})*(x + 1)", "binomial({}, 2)", "ite(0 < {} < 1, 1, 2)", "sum({}, k, 1, 2)"),
]


def read_and_report(_, wrapper):
    formula = "x"
    for _ in range(30):
        formula = wrapper.format(formula)
    proof = Proof("Nested")
    proof.variables(x="real", k="int")
    with suppress(InputError):  # to refuse it is also an answer
        step = proof.step("deep", f"{formula} >= 0")
        proof.define("f(x)", formula)
        proof.step("used", "x > 0", using=[step.at(x="x + 1")])
    findings = {id: lost_finding(step, Lost("Not tried", (), 0)) for id, step in proof.steps.items()}
    result = proof_result(Loaded(proof), {}, findings)
    return bool(html.render(result) and markdown.render(result))


def test_a_deep_formula_is_read_and_reported_in_little_time_and_memory():
    with Pool(jobs=1) as workers:
        ends = workers.map([Call(read_and_report, (wrapper,), 120) for wrapper in WRAPPERS])
    assert dict(zip(WRAPPERS, ends, strict=True)) == dict.fromkeys(WRAPPERS, True)
