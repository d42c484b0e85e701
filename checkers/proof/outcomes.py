"""Evaluates named and random quantities on small instances, by enumerating every outcome that they read."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Self, TypeVar

from flint import fmpq

from checkers.kernel import lemmas
from checkers.kernel.certificate import Lemma
from checkers.kernel.evaluate import Evaluator, add, mul
from checkers.kernel.intervals import Span, Undecided, Value
from checkers.kernel.signature import Meanings
from checkers.language.terms import Symbol, Term, conj, variables
from checkers.proof.instances import CHECKED_BY

Entry = tuple[Symbol, tuple[fmpq, ...]]
Draws = Mapping[Entry, fmpq]
T = TypeVar("T")


class _Undrawn(Exception):
    """Evaluation reached an entry that has no value yet."""

    def __init__(self, entry: Entry, law: list[tuple[fmpq, fmpq]]) -> None:
        self.entry, self.law = entry, law


@dataclass
class World:
    """What all evaluations at one set of constants share. `allowance` counts the outcomes that may still be tried."""

    meanings: Meanings
    allowance: int
    fixed: dict[Hashable, Value] = field(default_factory=dict)
    bodies: dict[Symbol, tuple[Term, Term]] = field(default_factory=dict)

    def definition(self, symbol: Symbol) -> tuple[Term, Term]:
        if symbol not in self.bodies:
            if not self.meanings.is_defined(symbol()):
                raise Undecided
            self.bodies[symbol] = self.meanings.domain(symbol()), self.meanings.body(symbol())
        return self.bodies[symbol]


class OutcomeEvaluator(Evaluator):
    def __init__(self, values: Mapping[Term, Value], world: World, draws: Draws | None = None) -> None:
        super().__init__(values)
        self.world, self.draws = world, draws or {}

    def with_values(self, values: Mapping[Term, Value]) -> Self:
        return type(self)({**self.values, **values}, self.world, self.draws)

    def outcomes(
        self, measure: Callable[[OutcomeEvaluator], T], is_redrawn: Callable[[Entry], bool] = lambda _: True
    ) -> Iterator[tuple[fmpq, T, Draws]]:
        """The probability, measurement and draws of each outcome, drawing afresh only the entries that are read."""
        pending = [(fmpq(1), {entry: x for entry, x in self.draws.items() if not is_redrawn(entry)})]
        while pending:
            chance, draws = pending.pop()
            self.world.allowance -= 1
            if self.world.allowance < 0:
                raise Undecided
            try:
                result = measure(OutcomeEvaluator(self.values, self.world, draws))
            except _Undrawn as need:
                if not is_redrawn(need.entry):
                    raise
                pending += [(chance * p, {**draws, need.entry: x}) for x, p in need.law]
            else:
                yield chance, result, draws

    def compute(self, term: Term) -> Value:
        if term.op == "app":
            return self._named(term)
        if term.op == "average":
            return self._mean(term.args[0], self.whole(self.value(term.args[1])))
        if term.op in ("P", "E"):
            # The same at every outcome, so an enclosing P(...) or E(...) need not work it out again.
            point = tuple(map(self.value, variables(term)))
            if any(isinstance(x, Span) for x in point):
                return self._mean(term.args[0])
            if (term, point) not in self.world.fixed:
                self.world.fixed[term, point] = self._mean(term.args[0])
            return self.world.fixed[term, point]
        return super().compute(term)

    def _mean(self, term: Term, row: int | None = None) -> Value:
        found = self.outcomes(
            lambda e: e.number(term), lambda entry: row is None or entry[1][: entry[0].arity][:1] == (row,)
        )
        return reduce(add, (mul(chance, x) for chance, x, _ in found))

    def number(self, term: Term) -> Value:
        """A term's value, or 1 or 0 for a formula."""
        if not term.is_formula:
            return self.value(term)
        if (holds := self.truth(term)) is None:
            raise Undecided
        return fmpq(int(holds))

    def atomic_truth(self, formula: Term) -> bool | None:
        if formula.op == "app":
            return bool(self._named(formula) == 1)
        if formula.op == "integrable":
            return self.world.meanings.is_finitary(formula.args[0]) or None
        if formula.op in CHECKED_BY:  # where the checker does not show it, it is not taken to hold
            terms = (formula,) if formula.op == "independent_terms" else formula.args
            return self.truth(conj(*lemmas.parts(Lemma(CHECKED_BY[formula.op], terms), self.world.meanings).conditions))
        return super().atomic_truth(formula)

    def _named(self, term: Term) -> Value:
        symbol, args = term.value, tuple(map(self.value, term.args))
        is_exact = not any(isinstance(a, Span) for a in args)
        if is_exact and (symbol, args) in (known := self.draws if symbol.random else self.world.fixed):
            return known[symbol, args]
        inner = OutcomeEvaluator(dict(zip(symbol.parameters, args, strict=True)), self.world, self.draws)
        if self.world.meanings.signature.kind(symbol) == "source" and is_exact:
            raise _Undrawn((symbol, args), inner._law(symbol))
        domain, body = self.world.definition(symbol)
        if not inner.truth(domain):
            raise Undecided
        result = inner.number(body)
        if is_exact and not symbol.random:
            self.world.fixed[symbol, args] = result
        return result

    def _law(self, symbol: Symbol) -> list[tuple[fmpq, fmpq]]:
        source = self.world.meanings.signature.declarations[symbol]
        if source.law not in ("sign", "uniform", "bernoulli"):
            raise Undecided
        if source.law == "sign":
            return [(fmpq(-1), fmpq(1, 2)), (fmpq(1), fmpq(1, 2))]
        x = source.body and self.value(self.world.meanings.body(symbol()))
        if not isinstance(x, fmpq) or not (1 <= x <= self.world.allowance if source.law == "uniform" else 0 <= x <= 1):
            raise Undecided
        if source.law == "uniform":
            return [(fmpq(i + 1), 1 / x) for i in range(self.whole(x))]
        return [(fmpq(i), p) for i, p in enumerate((1 - x, x)) if p != 0]
