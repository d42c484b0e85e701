"""Approximate values of terms and margins of formulas at one point after another. They prove nothing."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import arb

from checkers.language.terms import Term, binds, variables
from checkers.numeric.binders import ESTIMATES, Meter
from checkers.numeric.margins import TIE, both, either, margin
from checkers.numeric.operations import NAN, ball, fraction, operation, whole

__all__ = ["PRECISION", "TIE", "Meter", "Program", "ball", "fraction", "is_arithmetic", "whole"]

PRECISION = 192


def is_arithmetic(term: Term) -> bool:
    """Whether the term is a number that `operation` gives from the numbers that are its arguments."""
    return not (term.is_formula or binds(term) or any(a.is_formula for a in term.args))


class Program:
    """Terms compiled to straight-line code. Margins are ratios of the two sides if `relative`, else differences."""

    def __init__(self, terms: Sequence[Term], inputs: Sequence[Term], meter: Meter, relative: bool = True) -> None:
        self.meter, self.relative = meter, relative
        self.slots = {v: i for i, v in enumerate(inputs)}
        self.registers: list[Any] = [NAN] * len(inputs)
        self.constants: set[int] = set()
        self.steps: list[tuple[Callable[..., Any], int, int, int | None]] = []
        self.outputs = [self._slot(t) for t in terms]
        meter.count += 6 * len(self.registers)

    def __call__(self, values: Sequence[arb]) -> list[Any]:
        r = self.registers
        r[: len(values)] = values
        for function, out, a, b in self.steps:
            r[out] = function(r[a]) if b is None else function(r[a], r[b])
        self.meter.count += len(self.steps) + 2
        return [r[i] for i in self.outputs]

    def _constant(self, value: Any) -> int:
        self.constants.add(len(self.registers))
        self.registers.append(value)
        return len(self.registers) - 1

    def _step(self, function: Callable[..., Any], a: int, b: int | None = None) -> int:
        self.steps.append((function, len(self.registers), a, b))
        self.registers.append(NAN)
        return len(self.registers) - 1

    def _applied(self, function: Callable[..., Any], *args: int) -> int:
        r = self.registers
        if self.constants.issuperset(args):
            return self._constant(function(*(r[i] for i in args)))
        if len(args) > 2:
            return self._step(lambda _: function(*(r[i] for i in args)), args[0])
        return self._step(function, *args)

    def _slot(self, term: Term) -> int:
        if term not in self.slots:
            self.slots[term] = self._compile(term)
        return self.slots[term]

    def _compile(self, term: Term) -> int:
        op = term.op
        binder = term.args[0] if op == "converges" else term
        if estimate := ESTIMATES.get(f"{op} {binder.op}") or ESTIMATES.get(op):
            return self._loop(binder, estimate)
        if is_arithmetic(term):
            return self._applied(operation(term), *map(self._slot, term.args))
        if op in ("and", "or"):
            out = self._constant(math.inf if op == "and" else -math.inf)
            for arg in term.args:
                out = self._applied(both if op == "and" else either, out, self._slot(arg))
            return out
        if op in ("lt", "le", "eq"):
            self.meter.count += 4
            return self._applied(partial(margin, op, self.relative), *map(self._slot, term.args))
        if op in _ON_MARGINS:
            return self._applied(_ON_MARGINS[op], *map(self._slot, term.args))
        return self._constant(math.nan if term.is_formula else NAN)

    def _loop(self, binder: Term, estimate: Callable[..., Any]) -> int:
        body, index, *limits = binder.args
        outer = [v for v in variables(body) if v != index]
        inner = Program([body], [index, *outer], self.meter)
        sources = [self._slot(v) for v in outer]

        def run(low: arb, high: arb) -> Any:
            values = [self.registers[i] for i in sources]
            return estimate(lambda k: inner([k, *values])[0], low, high, self.meter)

        ends = [self._slot(limit) for limit in limits] or [self._constant(NAN)]
        return self._step(run, ends[0], ends[-1])


_ON_MARGINS: dict[str, Callable[..., Any]] = {
    "not": operator.neg,
    "implies": lambda a, b: either(-a, b),
    "ite": lambda holds, a, b: a if holds > 0 else b if holds < 0 else NAN,
}
