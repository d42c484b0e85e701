"""Gosper's algorithm, on polynomials in one variable whose coefficients are rational functions of the others."""

from collections.abc import Iterator
from itertools import product

from flint import fmpq_mpoly

from checkers.kernel.field import RING, Ratio
from checkers.search.real.rewriting import factorised

_MAX_SHIFT = 40  # between a factor of the numerator and the like factor of the denominator
_SPARE_DEGREES = 5
_ONE = RING.constant(1)


def multiplier(growth: Ratio, k: int) -> Ratio | None:
    """The rational y with y(k + 1)*growth - y(k) = 1, where k is the number of one of the ring's generators."""
    a, b, c = _normal_form(growth, k)
    b, powers = _shifted(b, k, -1), (RING.gen(k) ** n for n in range(_degree(c, k) + _SPARE_DEGREES))
    # Solve a*x(k + 1) - b*x(k) = c. For each degree, keep one x and the left side of that degree which it gives.
    basis: dict[int, tuple[Ratio, Ratio]] = {}

    def reduced(x: Ratio, left: Ratio) -> tuple[Ratio, Ratio]:
        while (n := _degree(left.top, k)) in basis:
            share = _leading(left, k).times(_leading(basis[n][1], k).power(-1))
            x, left = (own.plus(share.times(other), -1) for own, other in zip((x, left), basis[n], strict=True))
        return x, left

    for power in powers:
        x, left = reduced(Ratio(power, _ONE), Ratio(a * _shifted(power, k, 1) - b * power, _ONE))
        if not left.top.is_zero():  # else it is the constant of summation, which is left at 0
            basis[_degree(left.top, k)] = x, left
    x, rest = reduced(Ratio(0 * _ONE, _ONE), Ratio(-c, _ONE))
    return x.times(Ratio.of(b, c)) if rest.top.is_zero() else None


def _normal_form(growth: Ratio, k: int) -> tuple[fmpq_mpoly, fmpq_mpoly, fmpq_mpoly]:
    """a, b and c with growth = a/b*c(k + 1)/c(k), where no factor of a is one of b moved to the right."""
    a, b, c = *growth, _ONE
    for shift in sorted(set(_shifts(a, b, k))):
        common = a.gcd(_shifted(b, k, shift))
        a, b = a / common, b / _shifted(common, k, -shift)
        for back in range(1, shift + 1):
            c *= _shifted(common, k, -back)
    return a, b, c


def _shifts(a: fmpq_mpoly, b: fmpq_mpoly, k: int) -> Iterator[int]:
    """Each h for which a(k) and b(k + h) may share a factor: the means of two factors' roots differ by h."""
    for (f, _), (g, _) in product(factorised(a)[1], factorised(b)[1]):
        if (n := _degree(f, k)) == _degree(g, k) > 0:
            ours, theirs = (Ratio.of(_derivative(p, k, n - 1), _derivative(p, k, n)) for p in (f, g))
            gap = ours.plus(theirs, -1)
            yield from (h for h in range(1, _MAX_SHIFT + 1) if gap.top == h * gap.bottom)


def _degree(p: fmpq_mpoly, k: int) -> int:
    return int(p.degrees()[k])


def _shifted(p: fmpq_mpoly, k: int, by: int) -> fmpq_mpoly:
    return p.compose(*(x + by if i == k else x for i, x in enumerate(RING.gens())))


def _derivative(p: fmpq_mpoly, k: int, order: int) -> fmpq_mpoly:
    for _ in range(order):
        p = p.derivative(k)
    return p


def _leading(p: Ratio, k: int) -> Ratio:
    """Its highest coefficient, times a number that depends only on the degree."""
    return Ratio.of(_derivative(p.top, k, _degree(p.top, k)), p.bottom)
