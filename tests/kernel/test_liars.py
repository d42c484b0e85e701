"""With the rules of proof files and the search replaced by liars, nothing false passes."""

from dataclasses import replace
from itertools import product

import pytest

from checkers import Premise, Proof
from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.derivation import Line
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.statements import Instance
from checkers.kernel.verdict import Evidence, Shows, judge
from checkers.language.terms import FALSE, TRUE
from checkers.proof.working import Use
from checkers.runner import examine

FALSE_CLAIMS = ["x > 0", "f(x) == f(1)", "P(G(1) > 0) >= 2", "E(X(1)*X(1)) == 0", "h(1) == 7", "1/x == 1/x"]
Z3 = Certificate("smt", data=("nlsat", 100_000))


def lying_rule(name, conditional):
    """Says that an axiom gives anything at all, with no condition."""

    use = Use("a lie", Line(Lemma(name, (FALSE,)), TRUE, conditional), Instance((), FALSE))
    return Premise(lambda working: working.uses.append(use))


def answers_another_question(obligation, *_):
    return judge(Obligation(obligation.kind, Goal((), TRUE)), Evidence(Shows.PROOF, Certificate("assumption")))


def adds_a_hypothesis(obligation, *_):
    return judge(replace(obligation, goal=obligation.goal.assuming(FALSE), routes={}), Evidence(Shows.PROOF, Z3))


def recalls_everything(obligation, *_):
    lines = tuple(range(len(obligation.context.facts)))
    proof = Evidence(Shows.PROOF, Certificate("recall", children=(Z3,), data=lines))
    return judge(obligation, None if obligation.kind == Kind.EMPTY else proof)


def finding(claim, using):
    proof = Proof("Lies")
    proof.variables(x="real", i="int")
    proof.source("X(i)", "sign")
    proof.source("G(i)")
    proof.function("f(x)")
    proof.define("h(x)", "x + 1")
    return examine.examine(proof.step("claim", claim, using=using), examine.Job({}, 60), {})


@pytest.mark.parametrize("search", [answers_another_question, adds_a_hypothesis, recalls_everything])
def test_nothing_false_passes(monkeypatch, search):
    monkeypatch.setattr(examine, "decide", search)
    rules = [
        [lying_rule(*pair)]
        for pair in product(["restated", "certain", "definition", "step:claim", "nothing"], [False, True])
    ]
    assert not [claim for claim, using in product(FALSE_CLAIMS, [[], *rules]) if finding(claim, using).status.passes]


def test_the_last_liar_can_prove_what_is_true(monkeypatch):
    monkeypatch.setattr(examine, "decide", recalls_everything)
    assert finding("f(x)^2 >= 0", [lying_rule("restated", True)]).status.proved
