"""The kernel reads a statement itself, so no outline or certificate can prove a false one."""

import pytest

from checkers import Proof
from checkers.kernel.certificate import MALFORMED, Certificate, Lemma, Rejected
from checkers.kernel.derivation import Line, Outline, derive
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import Evidence, Shows, conclude, judge
from checkers.language.terms import var

WITH_CONTEXT = {"recall", "generalise", "generalise_surely", "abstract"}  # the rules that are tested here
Z3 = Certificate("smt", data=("nlsat", 1_000_000))


def world():
    proof = Proof("Forgeries")
    proof.constant("c", 2)
    proof.variables("x, y: real", "i, n: int", "u, v: vector")
    proof.source("X(i)", "sign")
    proof.source("G(i)")
    proof.function("f(x)")
    proof.define("h(x)", "x/2", integer=True)
    proof.cite("no-atom", "P(G(1) != x) == 1", source="a book")
    proof.cite("large", "c > 1 and f(x) == f(x)", source="a book")
    return proof


NAMES = world().names


def read(text):
    return lower(NAMES.read(text))


def lemma(name, *texts):
    return Lemma(name, tuple(var(t[:-1]) if t.endswith("=") else read(t) for t in texts))


def chain(*steps):
    """Rules that leave one goal each, and then z3."""
    proof = Z3
    for step in reversed(steps):
        if isinstance(step, Lemma):
            proof = Certificate("have", children=(proof,), lemmas=(step,))
        else:
            rule, *data = step.split()
            proof = Certificate(rule, children=(proof,), data=tuple(map(int, data)))
    return proof


def is_proved(claim, certificate, given=(), lines=(), induction=None, strong=None):
    proof = world()
    step = proof.step("claim", claim, given)
    proof.cite("later", "0 > 1", source="nobody")
    try:
        derivation = derive(step, Outline(tuple(lines), induction, strong), proof.values())
    except (Rejected, *MALFORMED):
        return False
    verdicts = [
        judge(o, None if o.kind == Kind.EMPTY else Evidence(Shows.PROOF, certificate if o.kind == Kind.LINK else Z3))
        for o in derivation.obligations
    ]
    return conclude(derivation, verdicts).status.proved


def at_a_random_value(general, then):
    """Prove the formula for each x, and use it at x = G(1)."""
    return Certificate("instance", (read(general), var("x"), read("G(1)")), (then, Z3))


NEVER = (lemma("step:no-atom"), lemma("certain", "G(1) != x"))
HONEST = {
    "generalise": ("forall(i^2 >= 0, i, 1, n) and P(X(1)^2 >= 0) == 1", chain("generalise")),
    "generalise_surely": ("forall((G(1) - x)^2 >= 0, x)", chain("generalise_surely")),
    "abstract": ("f(x + x) - f(2*x) == 0 and u + v == v + u", chain("abstract")),
    "an earlier step": ("P(G(1) != 3) == 1", chain(lemma("step:no-atom", "x=", "3"))),
    "almost surely, beneath P": ("P(G(1) != x or x > 0) == 1", chain("generalise", *NEVER)),
    "congruent": ("x == y implies f(x) == f(y)", chain(lemma("congruent", "f(x)", "f(y)"))),
}
FORGED = {
    "almost surely for always": ("G(1) != x", chain(*NEVER)),
    "uncountably many null sets": ("P(forall(G(1) != x, x)) == 1", chain("generalise", "generalise_surely", *NEVER)),
    "the same, by generalise": ("P(forall(G(1) != x, x)) == 1", chain("generalise", *NEVER)),
    "a null set at a random value": ("0 > 1", at_a_random_value("G(1) != x", chain(*NEVER))),
    "a random value inside P": ("P(G(1) != G(1)) == 1", chain(lemma("step:no-atom", "x=", "G(1)"))),
    "one index for all": ("i == 1 implies forall(i == 1, i, 1, 2)", chain("generalise")),
    "one outcome for all": ("X(1) == 1 implies P(X(1) == 1) == 1", chain("generalise")),
    "two atoms as one": ("f(x) == f(y)", chain("abstract")),
    "an index taken out of a sum": ("sum(f(i)^2, i, 1, 2) == 2*f(i)^2", chain("abstract")),
    "vectors as numbers": ("inner(u, u)*inner(v, v) == inner(u, v)^2", chain("abstract")),
    "a later step": ("0 > 1", chain(lemma("step:later"))),
    "the step itself": ("0 > 1", chain(lemma("step:claim"))),
    "another value for a constant": ("0 > 1", chain(lemma("step:large", "c=", "0"))),
    "congruence at one outcome": ("X(1) == 1 implies E(X(1)) == 1", chain(lemma("congruent", "E(X(1))", "E(1)"))),
    "congruence of two names": ("f(1) == G(1)", chain(lemma("congruent", "f(1)", "G(1)"))),
    "a source as a definition": ("X(1) == 1", chain(lemma("definition", "X(1)"))),
    "any law as finitary": ("integrable(G(1))", chain(lemma("finitary", "G(1)"))),
    "a line that is not there": ("0 > 1", chain("recall 5")),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_certificate_is_accepted(name):
    assert is_proved(*HONEST[name])


@pytest.mark.parametrize("name", FORGED)
def test_a_forged_certificate_is_not(name):
    assert not is_proved(*FORGED[name])


def test_a_recalled_fact_needs_the_hypotheses_that_it_was_proved_from():
    lines = [Line(lemma("restated", "i == 1"))]
    assert is_proved("i > 0", chain("recall 0"), ["i == 1"], lines)
    assert not is_proved("forall(i == 1, i, 1, 2)", chain("keep", "generalise", "recall 0"), ["i == 1"], lines)


def test_a_line_that_holds_almost_surely_does_not_serve_a_claim_about_every_outcome():
    assert not is_proved("G(1) != x", chain("recall 1"), lines=[Line(fact, is_conditional=True) for fact in NEVER])


@pytest.mark.parametrize(("variable", "start", "strong"), [("n", "n", None), ("x", "0", None), ("n", "i", ("i",))])
def test_an_induction_needs_an_integer_and_a_bound_that_stays(variable, start, strong):
    others = strong and tuple(map(read, strong))
    assert not is_proved("0 > 1", Z3, ["n >= i", "x >= 0"], induction=(read(variable), read(start)), strong=others)


def test_a_step_that_unfolds_a_name_relies_on_its_check():
    proof = world()
    derivation = derive(proof.step("claim", "0 > 1"), Outline(), proof.values())
    half = Certificate(
        "have", children=(chain("abstract"),), lemmas=(lemma("definition", "h(1)"), lemma("integer_gap", "h(1)"))
    )
    verdict = judge(derivation.obligations[0], Evidence(Shows.PROOF, half))
    assert verdict.status.proved and conclude(derivation, [verdict]).steps == {"define-h"}


def test_a_verdict_on_another_obligation_is_no_verdict_on_this_one():
    proof = world()
    true, false = (derive(proof.step(text, text), Outline(), proof.values()) for text in ("1 > 0", "0 > 1"))
    with pytest.raises(Rejected, match="something else"):
        conclude(false, [judge(true.obligations[0], Evidence(Shows.PROOF, Z3))])
