"""Terms whose differences are, or are close to, a given term. Each is only a proposal."""

from functools import lru_cache
from typing import Any

from checkers.kernel.lowering import literal_integer
from checkers.language.terms import ONE, Term, call, num, subterms
from checkers.search.atoms import coefficient, factors, product
from checkers.search.discrete.neighbours import ratio

_MAX_PARTS = 40
_MAX_EXPONENT = 12
_SPARE_DEGREES = 5
_ARITHMETIC = frozenset({"add", "sub", "mul", "div", "neg", "pow"})


def antiderivative(term: Term, k: Term) -> Term | None:
    """sympy takes a hundred times as long as the rule for powers, so it gets only other terms with a logarithm."""
    area = _of_one_factor(term, k)
    if area or not any(t.op == "log" and k in t.free for t in subterms(term)):
        return area
    from checkers.numeric import symbolic

    return symbolic.antiderivative(term, k)


def _of_one_factor(term: Term, k: Term) -> Term | None:
    """For a multiple of a power or of the logarithm of something linear in k."""
    parts = factors(term)
    moving = [t for t in parts if k in t.free and parts[t]]
    if len(moving) != 1:
        return None
    factor, power = moving[0], num(parts.pop(moving[0]))
    is_log = factor.op == "log" and power == ONE
    if factor.op == "pow" and k not in factor.args[1].free:
        factor, power = factor.args[0], factor.args[1] * power
    u = factor.args[0] if is_log else factor
    if (slope := coefficient(u, k)) is None:
        return None
    area = u * factor - u if is_log else call("log", u) if power == -ONE else u ** (power + 1) / (power + 1)
    return product(parts) / slope * area


@lru_cache(maxsize=256)
def tail_of(term: Term, k: Term) -> Term | None:
    """A term T with T(k) - T(k + 1) equal to the given one, by Gosper's algorithm."""
    growth, _ = ratio(term, k)
    parts = [t for t in subterms(growth) if k in t.free and t != k]
    if len(parts) > _MAX_PARTS or not all(map(_is_rational_step, parts)):
        return None
    import sympy

    from checkers.numeric.symbolic import Converter

    converter = Converter(lambda t: not _is_rational_step(t))
    multiple = _gosper(sympy, converter.expression(growth), converter.expression(k))
    found = None if multiple is None else converter.term(sympy.factor(-multiple))
    return found and product(factors(found, 1, factors(term)))


def _is_rational_step(t: Term) -> bool:
    return t.op in _ARITHMETIC and (t.op != "pow" or 0 < abs(literal_integer(t.args[1]) or 0) <= _MAX_EXPONENT)


def _gosper(sympy: Any, growth: Any, k: Any) -> Any:
    """The rational y with y(k + 1)*growth - y(k) = 1. sympy's own entry point takes the term, not its ratio."""
    from sympy.concrete.gosper import gosper_normal

    a, b, c = gosper_normal(*sympy.fraction(sympy.cancel(growth)), k, polys=False)
    b = b.subs(k, k - 1)
    unknowns = sympy.symbols(f"u:{sympy.degree(c, k) + _SPARE_DEGREES}")
    x = sympy.Add(*(u * k**i for i, u in enumerate(unknowns)))
    solutions = sympy.linsolve(sympy.Poly(a * x.subs(k, k + 1) - b * x - c, k).coeffs(), unknowns)
    for solution in solutions:
        y = (b * x / c).subs(dict(zip(unknowns, solution, strict=True)), simultaneous=True)
        free = [u for u in unknowns if y.has(u)]
        # A rational term leaves a constant of summation open; take the one that has no constant part at infinity.
        top = sympy.Poly(x.subs(dict(zip(unknowns, solution, strict=True)), simultaneous=True), k)
        choice = sympy.solve(top.LC(), free, dict=True) if free else []
        return y.subs(choice[0] if choice else {}).subs(dict.fromkeys(free, 0))
    return None
