"""Terms whose differences are, or are close to, a given term. Each is only a proposal."""

from contextlib import suppress
from functools import lru_cache

from checkers.kernel.certificate import Rejected
from checkers.kernel.field import MAX_ATOMS, Field
from checkers.kernel.lowering import literal_integer
from checkers.language.terms import ONE, Term, call, num, subterms
from checkers.search.atoms import coefficient, factors, product
from checkers.search.discrete.gosper import multiplier
from checkers.search.discrete.neighbours import ratio
from checkers.search.real.rewriting import factorised, written

_MAX_PARTS = 40
_MAX_EXPONENT = 12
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
    field = Field()
    with suppress(Rejected):
        field.atom(k)  # the first atom is the ring's last generator
        if (y := multiplier(field.ratio(growth), MAX_ATOMS - 1)) is not None:
            (a, above), (b, below) = map(factorised, y)
            powers = [*above, *((p, -n) for p, n in below)]
            found = product({num(-a / b): 1, **{written(p, field.atoms): n for p, n in powers}})
            return product(factors(found, 1, factors(term)))
    return None


def _is_rational_step(t: Term) -> bool:
    return t.op in _ARITHMETIC and (t.op != "pow" or 0 < abs(literal_integer(t.args[1]) or 0) <= _MAX_EXPONENT)
