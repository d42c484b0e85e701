"""Every lemma, instantiated as a certificate would, is true at random points. New lemmas are picked up by name."""

import re
from contextlib import suppress
from inspect import signature
from itertools import product

import pytest

from checkers.kernel import lemmas
from checkers.kernel.certificate import Goal, Lemma, Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.language.operators import AXIOMS, SortError
from checkers.language.terms import PI, call, conj, num, substitute, variables
from tests.kernel.written import read
from tests.soundness import cases
from tests.soundness.cases import count, seeds
from tests.soundness.oracle import Oracle, Unsure

SERIES = [
    read(f"sum({body}, k, {low}, oo)")
    for body in ("(1/2)^k", "x*(-1/3)^k", "k*(1/4)^k", "(-1)^k", "k")
    for low in ("0", "n", "1/2")
]
CORNERS = [read(x) for x in ("0", "1", "-1", "1/2", "2")]
SIMPLE = ("add", "sub", "mul", "div", "neg", "abs", "floor")


def statement_arguments(rng, name):
    """Mostly numbers of the parameter's sort, but also variables, and reals where integers belong."""

    def argument(parameter):
        choice = rng.random()
        if choice < 0.65:
            return num(cases.number(rng, parameter.op))
        return cases.term(rng, rng.randint(0, 1), SIMPLE, (*cases.LEAVES, cases.K)) if choice < 0.95 else PI / 2

    return [argument(p) for p in lemmas.schema(name)[0]]


def built_arguments(rng, name):
    """A first argument of any kind; the rest are numbers, or resemble the first."""
    first = rng.choice(
        [
            lambda: cases.binder(rng, rng.choice(["sum", "sum", "prod"]), 2, SIMPLE),
            lambda: cases.binder(rng, "sum", 3, (*SIMPLE, "sum")),
            lambda: rng.choice(SERIES) if rng.random() < 0.12 else cases.term(rng, 0),
            lambda: cases.term(rng, 1),
            lambda: cases.term(rng, 1, leaves=()),
            lambda: num(rng.randint(-1, 9)),
        ]
    )()
    others = [
        lambda: num(rng.randint(-3, 6)),
        lambda: num(rng.randint(0, 2)),
        lambda: cases.term(rng, 0, leaves=(*cases.LEAVES, cases.K)),
        lambda: first if first.free or first.op != "sum" else call("floor", first),
        lambda: substitute(first, {cases.X: cases.Y, cases.N: cases.M}),
    ]
    return [first, *(rng.choice(others)() for _ in range(len(signature(lemmas.BUILT[name]).parameters) - 1))]


def instances(name, quick):
    """Random arguments; for a statement, also each combination of the values at which domains end."""
    for rng in seeds(name, quick):
        yield (built_arguments if name in lemmas.BUILT else statement_arguments)(rng, name), rng
    if name not in lemmas.BUILT:
        arity = len(lemmas.schema(name)[0])
        yield from ((arguments, rng) for arguments in product(CORNERS[: 3 if arity > 3 else None], repeat=arity))


def trial(name, quick):
    """The instances whose hypotheses held at the point tried, and those of them that were false."""
    applied, false = 0, []
    for arguments, rng in instances(name, quick):
        with suppress(Rejected, SortError, Unsure):
            formula = lemmas.instance(Lemma(name, tuple(map(lower, arguments))))
            assert is_core(formula) and formula.is_formula
            at, parts = Oracle(cases.point(rng, variables(formula))), Goal.of((), formula)
            if at.truth(conj(*parts.hypotheses)):
                holds = at.truth(parts.claim)
                applied += 1
                false += [] if holds else [(formula, at.point)]
    return applied, false


OF_NUMBERS = [head for head, text in AXIOMS.items() if not re.search("tends|integral|hidden", text)]


@pytest.mark.parametrize("head", [head for head in OF_NUMBERS if re.fullmatch(r"\w+( [a-t])*", head)])
def test_a_statement_holds(head):
    name, *parameters = head.split()
    applied, false = trial(name, 20 if parameters and "oo" not in AXIOMS[head] else 0)
    assert not false
    count("lemma instances", applied, 1)


SCALAR = {
    name
    for name, builder in lemmas.BUILT.items()
    if not re.search("probab|laws|conditioning|convexity|calculus|limits", builder.__module__)
}


@pytest.mark.parametrize("name", sorted(SCALAR - {"restated", "specialised", "extensional"}))
def test_a_built_lemma_holds(name):
    applied, false = trial(name, 150)
    assert not false
    count("lemma instances", applied, 2)


@pytest.fixture
def planted(monkeypatch):
    """Adds a lemma called "planted" for the length of a test."""
    yield monkeypatch
    lemmas.schema.cache_clear()
    lemmas.parts.cache_clear()


@pytest.mark.parametrize(
    ("parameters", "statement"),
    [
        ("a", "exp(log(a)) == a"),
        ("a", "a >= 0 implies exp(log(a)) == a"),
        ("a b", "exp(a) > exp(b)*(1 + a - b)"),
        ("a b", "a*b > 0 implies log(a*b) == log(a) + log(b)"),
        ("a n", "a^(n + 1) == a*a^n"),
        ("a", "a <= 0 or a >= 1"),
        ("a", "floor(a) < a"),
        ("n", "factorial(n + 1) == (n + 1)*factorial(n)"),
    ],
)
def test_a_false_statement_would_be_caught(planted, parameters, statement):
    planted.setitem(AXIOMS, f"planted {parameters}", statement)
    assert trial("planted", 60 / cases.SCALE)[1]


@pytest.mark.parametrize("name", ["sum_first", "sum_last", "sum_split", "sum_shift", "sum_telescope"])
def test_a_built_lemma_without_its_conditions_would_be_caught(planted, name):
    honest = lemmas.BUILT[name]

    def careless(*terms):
        return Goal.of((), honest(*terms)).claim

    careless.__signature__ = signature(honest)
    planted.setitem(lemmas.BUILT, "planted", careless)
    assert trial("planted", 150 / cases.SCALE)[1]
