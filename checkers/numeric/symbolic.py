"""Terms as sympy expressions and back, and what sympy proposes. Importing sympy is slow: import this module late."""

import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count
from typing import Any

import sympy
from sympy.integrals.manualintegrate import manualintegrate
from sympy.polys.polyerrors import BasePolynomialError

from checkers.kernel.certificate import is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, PI, Term, call, num, subterms

# sympy's work is hard to count, so it gets only small problems.
_MAX_SIZE, _MAX_CALLS = 24, 10_000_000
_MAX_HEIGHT = 16  # of the numerator and denominator of an exponent
_GIVING_UP = (NotImplementedError, TypeError, ValueError, BasePolynomialError)

_RELATIONS = {"lt": sympy.Lt, "le": sympy.Le, "gt": sympy.Gt, "ge": sympy.Ge, "eq": sympy.Eq, "ne": sympy.Ne}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies}
_SERIES = {"sum": sympy.Sum, "series": sympy.Sum, "prod": sympy.Product, "infprod": sympy.Product}
# Any other operator is sympy's function of the same name, or else an undefined function.
_SPELT_OTHERWISE: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "pow")},
    "div": operator.truediv,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "ceil": sympy.ceiling,
    "sqrt": sympy.sqrt,
    "log2": lambda x: sympy.log(x, 2),
    "log10": lambda x: sympy.log(x, 10),
    "ite": lambda holds, a, b: sympy.Piecewise((a, holds), (b, True)),
    "Gamma": sympy.gamma,
    "lambert_w": sympy.LambertW,
    "normal_cdf": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "pi": lambda: sympy.pi,
    "-oo": lambda: -sympy.oo,
    "e": lambda: sympy.E,
    "oo": lambda: sympy.oo,
}


class Converter:
    """Each term that `is_opaque` accepts becomes a plain symbol, which `term` turns back."""

    def __init__(self, is_opaque: Callable[[Term], bool] = lambda _: False) -> None:
        self.is_opaque = is_opaque
        self.symbols: dict[Term, Any] = {}

    def expression(self, term: Term) -> Any:
        """Relations stay undecided. A formula that sympy has no form for says that its indicator equals 1."""
        op = term.op
        if op == "num":
            return sympy.Rational(*term.value.as_integer_ratio())
        if self.is_opaque(term):
            return self.symbols.setdefault(term, sympy.Symbol(f"#{len(self.symbols)}"))
        if term.is_variable:
            return self.symbols.setdefault(term, sympy.Symbol(term.value, **_assumptions(op)))
        args = [self.expression(a) for a in term.args]
        if op in _RELATIONS or op in _CONNECTIVES:
            return _RELATIONS[op](*args, evaluate=False) if op in _RELATIONS else _CONNECTIVES[op](*args)
        if op in _SPELT_OTHERWISE:
            return _SPELT_OTHERWISE[op](*args)
        if op in _SERIES:
            return _SERIES[op](args[0], (args[1], *_limits(*args[2:])))
        if op == "integral":
            return sympy.Integral(args[0], tuple(args[1:]))
        if op == "app":
            name, known = term.value.name, _assumptions(term.value.sort)
            value = sympy.Function(name, **known)(*args) if args else sympy.Symbol(name, **known)
        elif op in BINDERS:
            value = sympy.Function(op)(sympy.Lambda(args[1], args[0]), *args[2:])
        else:
            function = getattr(sympy, op, None)
            value = (function if isinstance(function, sympy.FunctionClass) else sympy.Function(op))(*args)
        return sympy.Eq(value, 1, evaluate=False) if term.is_formula else value

    def term(self, expression: Any) -> Term | None:
        """In core operations; None if the expression has a part that the kernel does not know."""
        terms = {symbol: t for t, symbol in self.symbols.items()} | {sympy.pi: PI, sympy.E: call("exp", 1)}

        def back(e: Any) -> Term:
            if e.is_Rational:
                return num(Fraction(int(e.p), int(e.q)))
            if not e.args:
                return terms[e]
            op, args = type(e).__name__.lower(), map(back, e.args)
            return reduce(lambda a, b: call(op, a, b), args) if e.is_Add or e.is_Mul else call(op, *args)

        try:
            found = lower(back(expression))
        except (LookupError, TypeError, ValueError):
            return None
        return found if is_core(found) else None


def _assumptions(sort: str) -> dict[str, bool]:
    return {"integer" if sort == "int" else "real": True}


def _limits(low: Any, high: Any = sympy.oo) -> tuple[Any, Any]:
    """Here a sum whose limits are reversed is empty; in sympy it is negative."""
    first = sympy.ceiling(low)
    return first, sympy.Max(sympy.floor(high), first - 1)


class _TooLong(BaseException):
    """No handler inside sympy may catch this."""


@contextmanager
def _calls_at_most(limit: int) -> Iterator[None]:
    """The search for an antiderivative can run for minutes, even on a small term."""
    calls, outer = count(), sys.getprofile()

    def counted(*_: object) -> None:
        if next(calls) > limit:
            raise _TooLong

    sys.setprofile(counted)
    try:
        yield
    finally:
        sys.setprofile(outer)


def fixed_parts(term: Term, x: Term) -> list[Term]:
    """The largest parts that are free of x."""
    return [t for t in subterms(term, enter=lambda t: x in t.free) if x not in t.free and t.op != "num"]


def _in_one_variable(term: Term, x: Term, functions: tuple[str, ...] = ("exp", "log")) -> Converter | None:
    """A converter that hides whatever is free of x, if the rest is small."""
    moving = [t for t in subterms(term, enter=lambda t: x in t.free) if x in t.free]
    exponents = [t.args[1].value for t in moving if t.op == "pow" and t.args[1].op == "num"]
    is_small = len(moving) <= _MAX_SIZE and all(max(abs(k.numerator), k.denominator) <= _MAX_HEIGHT for k in exponents)
    is_smooth = all(t == x or t.op in ("add", "sub", "mul", "div", "neg", "pow", *functions) for t in moving)
    return Converter(lambda t: t == x or x not in t.free) if is_small and is_smooth else None


@lru_cache(maxsize=256)
def antiderivative(term: Term, x: Term, positive: frozenset[Term] = frozenset()) -> Term | None:
    """A proposal, right where the parameters take no special value and these `fixed_parts` are positive."""
    if not (converter := _in_one_variable(term, x, ("exp", "log", "sin", "cos", "atan", "asin", "erf"))):
        return None
    converter.symbols |= {t: sympy.Symbol(f"#{i}", positive=True) for i, t in enumerate(sorted(positive, key=str))}
    try:
        with _calls_at_most(_MAX_CALLS):
            body, variable = converter.expression(term), converter.expression(x)
            area = manualintegrate(body.apart(variable) if body.is_rational_function(variable) else body, variable)
    except (*_GIVING_UP, _TooLong):
        return None
    area = area.replace(sympy.Piecewise, lambda first, *_: first[0])
    return converter.term(area.replace(sympy.asinh, lambda u: sympy.log(u + sympy.sqrt(u**2 + 1))))


@lru_cache(maxsize=256)
def zeros(term: Term, x: Term) -> tuple[Term, ...]:
    """Proposals, some of which may not be real."""
    if not (converter := _in_one_variable(term, x)):
        return ()
    try:
        found = sympy.solve(
            converter.expression(term), converter.expression(x), check=False, simplify=False, quartics=False
        )
    except _GIVING_UP:
        return ()
    return tuple(filter(None, map(converter.term, found)))
