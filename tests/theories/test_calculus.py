"""Claims about integrals, limits and orders of growth, from the text to the kernel's verdict."""

from dataclasses import replace

import pytest

from checkers import InputError, Proof, check
from checkers.kernel.certificate import Certificate, Rejected
from checkers.kernel.derivation import derive
from checkers.kernel.obligations import Kind
from checkers.kernel.orders import GIVEN, HIDDEN
from checkers.kernel.verdict import CONSTANT, Evidence, Shows, combine, judge, point_goal, with_constant
from checkers.language.parser import parse
from checkers.language.terms import ONE, num, var
from checkers.runner.claims import read_claim
from checkers.search.decide import decide
from checkers.search.findings import findings
from checkers.status import Status
from checkers.typesetting import latex

SORTS = {"n": "int", "f": "real -> real"}


def obligations(text):
    claim, *given = text.split(";")
    step = read_claim(claim, given, SORTS)
    return [o for o in derive(step, step.outline, {}).obligations if o.kind != Kind.EMPTY]


def status(text):
    return combine(decide(o, 120) for o in obligations(text))


@pytest.mark.parametrize(
    "text",
    [
        "integral(x*exp(-c*x), x, a, oo) == (a*c + 1)*exp(-c*a)/c^2; c > 0",
        "1.46 < integral(exp(x^2), x, 0, 1) < 1.47",
        "integral(f(x), x, 0, 2) <= 6; forall(f(x) <= 3, x); increasing(f)",
        "limit(log(1 + 3*x)/x, x, 0) == 3",
        "diff(x*log(x), x) == 1 + log(x); x > 0",
        "sup(2*a*x - x^2, x, 0, oo) == a^2; a >= 0",
        "erfc(x) < exp(-x^2)/x; x > 0",
        "Gamma(x + 1/3) <= x^(1/3)*Gamma(x); x > 0",
        "eventually(log(x) <= c*sqrt(x), x); c > 0",
    ],
)
def test_a_true_claim_is_proved(text):
    assert status(text).proved


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("integral(x^2, x, 0, a) <= a^3/4; a > 0", Status.REFUTED),
        ("limit(x/(2*x + 1), x, oo) == 1", Status.REFUTED),
        ("integral(1/(1 + x), x, 0, oo) >= 0", Status.UNDEFINED),
        ("integral(1/x, x, 0, 1) - integral(1/x, x, 0, 1) == 0", Status.UNDEFINED),
        ("sup(x, x, 0, oo) >= 0", Status.UNDEFINED),
        ("c*x == O(x); x >= 1; c >= 1", Status.REFUTED),
        ("x == O(x - 1); x >= 1", Status.REFUTED),
    ],
)
def test_a_false_or_divergent_claim_is_caught(text, expected):
    assert status(text) == expected


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("2*x == Theta(x); x >= 0", "hidden constant 2"),
        ("y + y <= O(x); y <= O(x)", "hidden constant 2*K (K is the constant given)"),
        ("eventually(n^2 >= 7*n, n)", "holds for n > 7"),
    ],
)
def test_the_constant_or_threshold_is_shown(text, found):
    link = obligations(text)[-1]
    assert list(findings(link.goal.claim, decide(link, 120).evidence)) == [found]


@pytest.mark.parametrize(
    "text",
    [
        "x >= O(y)",
        "x <= Omega(y)",
        "x <= O(y) <= z",
        "O(y) == x",
        "x <= 1/O(y)",
        "x <= sum(O(k), k, 1, 9)",
        "not x <= O(y)",
        "x <= O(y) implies x <= y",
        "x != O(y)",
        "x <= O(O(y))",
    ],
)
def test_an_order_with_no_clear_meaning_is_refused_with_a_caret(text):
    with pytest.raises(InputError, match="no clear meaning") as error:
        parse(text)
    line, caret = str(error.value).splitlines()[-2:]
    assert line[caret.index("^")] == "O"


@pytest.mark.parametrize("text", ["eventually(y > 5, n); y == n", "x <= O(y); O(x) == O(y)"])
def test_a_hypothesis_that_would_be_misread_is_refused(text):
    with pytest.raises(InputError):
        obligations(text)


@pytest.mark.parametrize("value", ["abs(x)", "f(0)"])
def test_the_hidden_constant_depends_on_no_variable_and_no_function(value):
    [link] = obligations("x + f(0) <= O(1)")
    with pytest.raises(Rejected, match="not constant"):
        with_constant(link.goal, read_claim(f"{value} > 0", (), SORTS).claim.args[0])


def test_the_hidden_constant_is_chosen_once_and_first():
    [link] = obligations("x <= O(x); x >= 0")
    honest = decide(link, 120).evidence
    assert judge(link, honest).status.proved
    beneath = Certificate(CONSTANT, (ONE,), (honest.certificate,))
    for forged in (Evidence(Shows.PROOF, beneath), replace(honest, route=(Certificate("have"), *honest.route))):
        assert judge(link, forged).status == Status.UNKNOWN


def test_one_point_does_not_refute_every_constant():
    [link] = obligations("2*x <= O(x); x >= 0")
    for witness in ({var("x"): ONE, HIDDEN: ONE}, {var("x"): ONE}):
        forged = Evidence(Shows.COUNTEREXAMPLE, Certificate("evaluate"), witness)
        assert judge(link, forged).status == Status.UNKNOWN


@pytest.mark.parametrize("given", [var("k"), HIDDEN])
def test_the_given_constant_is_fixed_before_the_family(given):
    [link] = obligations("x <= O(1); x <= O(1)")
    assert point_goal(link.goal, {var("x"): var("k"), GIVEN: num(2)}).claim.op == "eventually"
    with pytest.raises(Rejected):
        point_goal(link.goal, {var("x"): given, GIVEN: given})


def test_a_premise_gives_an_unknown_constant_and_induction_takes_none():
    proof = Proof("Orders")
    proof.variables("n: int")
    proof.quantity("cost(n)", "the running time")
    linear = proof.cite("linear", "cost(n) <= O(n)", given=["n >= 1"], source="a book")
    proof.step("order", "cost(n) <= O(n^2)", given=["n >= 1"], using=[linear.at(n="n")])
    proof.step("explicit", "cost(n) <= 1000*n", given=["n >= 1"], using=[linear.at(n="n")])
    proof.step("creeping", "n <= O(1)", given=["n >= 1"], induction=("n", 1))
    passing = {step.id: step.status.passes for step in check(proof, jobs=1, timeout=120).steps}
    assert passing == {"linear": True, "order": True, "explicit": False, "creeping": False}


@pytest.mark.parametrize(
    ("text", "printed", "typeset"),
    [
        ("integral(x, x, 0, oo)", "", r"\int_{0}^{\infty} x \,\mathrm{d}x"),
        ("limit(log(x)*x, x, 0)", "limit(log(x)*x, x, 0, 1)", r"\lim_{x \to {0}^{+}} \log(x)\,x"),
        ("diff(x^2, x)", "", r"\frac{\mathrm{d}}{\mathrm{d}x} x^{2}"),
        ("x == Theta(Gamma(y))", "", r"x = \Theta(\Gamma(y))"),
    ],
)
def test_it_prints_and_typesets(text, printed, typeset):
    assert (str(parse(text)), latex(parse(text))) == (printed or text, typeset)
