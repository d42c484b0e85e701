"""Rules of proof files on random quantities: where a rule's conditions hold, enumeration confirms its fact."""

from contextlib import suppress
from functools import cache

import pytest
from flint import fmpq

from checkers import InputError, Proof, by, facts
from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.kernel.statements import Context
from checkers.language.terms import TRUE, conj, le, var
from checkers.proof.outcomes import OutcomeEvaluator, World
from checkers.search.relaxation import known_facts
from tests.soundness.properties import holds_on_random_cases


@cache
def names():
    proof = Proof("Random quantities")
    proof.variables(i="int", k="int")
    proof.source("X(i)", "sign")
    proof.source("B(i)", "bernoulli", "1/3")
    proof.source("J(i)", "uniform", 3)
    proof.define("pair(i)", "X(i)*X(i + 1)")
    proof.define("late(i)", "X(i) + B(i)", given=["i >= 2"])
    return proof.names


def quantity(rng, depth=2, rows=("1", "2", "3", "k")):
    """k is a free variable outside a sum, and its index inside."""
    row = rng.choice(rows)
    if depth == 0:
        return rng.choice([f"X({row})"] * 4 + [f"B({row})", f"J({row})", f"pair({row})", "late(3)", "X(J(1))", row])
    a, b = (quantity(rng, rng.randrange(depth), rows) for _ in range(2))
    end = rng.choice(["1", "2", "3", "k", "J(1)", f"2 + X({row})", f"1 + X({row})^2"])
    forms = [f"({a})*({b})", f"({a})*({b})", f"{a} + {b}", f"abs({a})", f"ite({a} > 0, {b}, 1)", f"E({a})"]
    over = [f"{op}({a}, k, {rng.choice('12')}, {end})" for op in ("sum", "sum", "prod", "maxof")]
    return rng.choice([*forms, *over, f"average({a}, {row})"])


def event(rng, depth=1):
    return f"{quantity(rng, depth)} {rng.choice(['>', '==', '<='])} {rng.choice(['0', '1', quantity(rng, 0)])}"


def renumbering(rng):
    """One formula twice, with rows that may or may not correspond."""
    form = quantity(rng, 2, ("{0}", "{1}", "k"))
    first, second = (form.format(*rng.choices("123k", k=2)) for _ in range(2))
    return facts.exchangeability.at(Y=first, W=second)


def comparison(rng):
    form = rng.choice(["sum({}, k, 1, 2)", "maxof({}, k, 1, J(1))", "E({})", "average({}, k)"])
    return by.termwise(f"{form.format(quantity(rng, 1))} <= {form.format(quantity(rng, 1))}")


RULES = {
    "independent quantities": lambda r: by.independent(quantity(r), quantity(r, 1)),
    "independent events": lambda r: by.independent(event(r), event(r, 0)),
    "symmetry": lambda r: by.symmetry(f"average(X({(row := r.choice('23k'))})*({quantity(r)}), {row})", "X"),
    "uniform": lambda r: by.uniform(f"J({r.choice('12k')})", quantity(r)),
    "union": lambda r: by.union_bound(f"exists({event(r)}, k, 1, {r.choice(['2', 'k', 'J(1)'])})"),
    "independent family": lambda r: by.independent(f"forall({event(r)}, k, 1, {r.choice('23k')})"),
    "disjoint family": lambda r: by.disjoint(f"exists({quantity(r, 1)} == {r.choice('1k')}, k, 1, {r.choice('23k')})"),
    "termwise": comparison,
    "bounded": lambda r: by.bounded(f"maxof({quantity(r, 1)}, k, 2, J(1)) <= {quantity(r, 0)}"),
    "member": lambda r: by.member(f"maxof({quantity(r, 1)}, k, 1, 2)", k=quantity(r, 0)),
    "split": lambda r: by.split(f"sum({quantity(r, 1)}, k, 1, J(2))", quantity(r, 0)),
    "shift": lambda r: by.shift(f"sum({quantity(r, 1)}, k, 1, 2)", r.choice(["1", "1/2", "X(1)"])),
    "telescope": lambda r: by.telescope(f"sum({quantity(r, 1)}, k, 2, {r.choice(['0', '1', '5/2', 'k', 'J(1)'])})"),
    "exchangeability": renumbering,
    "known factor": lambda r: facts.known_factor.at(W=quantity(r, 1), Y=quantity(r, 1, "3k"), r=3),
}


def at_every_outcome(rng, measure):
    evaluator = OutcomeEvaluator(
        {var("k" + "'" * n, "int"): fmpq(rng.randint(1, 3)) for n in range(4)}, World(names().meanings_at(), 3000)
    )
    return [result for _, result, _ in evaluator.outcomes(measure)]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_gives_only_true_facts(rule):
    def check(rng):
        with suppress(InputError):
            uses = RULES[rule](rng).resolve(names(), [var("k", "int")])
            use = rng.choice([use for use in uses if use.line.lemma.name != "restated"] or uses)
            needs, fact = lower(conj(*use.conditions)), lower(use.fact)
            found = at_every_outcome(rng, lambda e: e.number(fact) == 1 if e.number(needs) == 1 else None)
            assert False not in found, use
            return True in found
        return False

    holds_on_random_cases(f"proof rule: {rule}", 20, check, share=0.03)


def test_the_normal_form_of_an_expectation_keeps_its_value():
    def check(rng):
        term = lower(names().expression(rng.choice(["E({})", "average({}, k)"]).format(quantity(rng))))
        assert all(at_every_outcome(rng, lambda e: e.value(term) == e.value(canonical(term)))), term
        return True

    holds_on_random_cases("normal form of expectations", 40, check)


def test_what_a_step_knows_without_a_premise_is_true():
    def check(rng):
        text = rng.choice([f"E({quantity(rng)})", f"P({event(rng)})", f"sum(E({quantity(rng, 1)}), k, 1, k)"])
        term, meanings = canonical(lower(names().expression(text))), names().meanings_at()
        defined = [symbol for symbol in names().declarations if names().kind(symbol) == "definition"]
        found = known_facts(Goal.of((), le(term, 0)), Context(None, meanings), defined)
        fact = lower(conj(*(lemmas.parts(lemma, meanings).formula for lemma in found)))
        assert all(at_every_outcome(rng, lambda e: e.number(fact) == 1)), (text, fact)
        return fact != TRUE

    holds_on_random_cases("facts without a premise", 60, check, share=0.3)
