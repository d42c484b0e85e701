"""Rigorous bounds on an integral without parameters: Taylor forms on panels, and a majorant at an improper end."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import arb

from checkers.kernel.boxes import panel_integral
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Span, Undecided, span
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, conj, le, num
from checkers.numeric.operations import ball, fraction
from checkers.numeric.samples import Samples
from checkers.search.atoms import lemma
from checkers.search.theories.calculus.comparison import nonnegative
from checkers.search.theories.calculus.integrals import Integral, converging
from checkers.search.theories.calculus.workings import MAIN_UNITS, Known, Stuck, Workings, need

_ORDERS = (16, 0)
_MOST_PANELS, _PANEL_UNITS = 1500, 0.5
_POWERS = [Fraction(k, 4) for k in (32, 24, 16, 12, 8, 7, 6, 5)] + [Fraction(9, 8)]  # of the stretched body's decay
_FARTHEST = 200  # in bits


def _rounded(x: arb, step: Fraction) -> Fraction:
    if (value := fraction(x)) is None:
        raise Stuck
    return value // step * step


def enclosed(work: Workings, atom: Term, tolerance: Fraction) -> Known:
    """That it converges, and lies between two rationals about so far apart."""
    whole = Integral(work, atom)
    ends, rests = list(atom.args[2:]), []
    for position, side in ((0, 1), (1, -1)):
        if _is_improper(whole, ends[position]):
            ends[position], size, known = _tail(whole, ends[position], side, tolerance / 4)
            rests.append((size, known))
    least, most, middle = _proper(work, Integral(work, whole.of(whole.f, *ends)), tolerance / 2)
    slack = sum((size for size, _ in rests), ZERO)
    cuts = [lemma("integral_split", atom, ends[0])] * (ends[0] != whole.low)
    cuts += [lemma("integral_split", whole.of(whole.f, ends[0], whole.high), ends[1])] * (ends[1] != whole.high)
    claim = conj(converging(atom), le(least - slack, atom), le(atom, most + slack))
    return work.derive(claim, middle, *cuts, *(known for _, known in rests))


def _is_improper(whole: Integral, end: Term) -> bool:
    with suppress(Undecided):
        return (
            end.sort != "number"
            or not span(Evaluator({whole.x: Evaluator({}).value(end)}).value(whole.f)).ball.is_finite()
        )
    return True


def _tail(whole: Integral, end: Term, side: int, tolerance: Fraction) -> tuple[Term, Term, Known]:
    """Where to cut, a bound on the size of the part beyond, and that it holds."""
    work, x, is_finite = whole.work, whole.x, end.sort == "number"
    t = 1 / (side * (x - end)) if is_finite else -side * x

    def point(bits: int) -> Term:
        return lower(end + Fraction(side, 1 << bits) if is_finite else num(-side << bits))

    reach = range(2, _FARTHEST)
    samples = Samples([{x: Samples([{}]).values(point(bits))[0]} for bits in reach])
    sizes = [abs(v) / 4**bits if is_finite else abs(v) for v, bits in zip(samples.values(whole.f), reach, strict=True)]
    options = []
    for p in _POWERS:
        ratios = [(size * arb(2) ** (ball(p) * bits)).upper() for size, bits in zip(sizes, reach, strict=True)]
        # The bound's constant must serve from the cut to the end.
        for i, bits in enumerate(reach[: len(reach) // 2]):
            area = 2 * max(ratios[i:]) * arb(2) ** (ball(1 - p) * bits) / ball(p - 1)
            if (
                area < ball(tolerance)
                and all(r.is_finite() for r in ratios[i:])
                and not ratios[-1] > 2 * max(ratios[i:-40])
            ):
                options.append((bits, p))
                break
    need(options)
    bits, p = min(options)
    bits = -(-bits // p.denominator) * p.denominator
    ends = (end, point(bits))[::side]
    factor = tolerance * (p - 1) * 2 ** int(bits * (p - 1))
    part = whole.of(whole.f, *ends)
    larger = whole.of(factor * ((side * (x - end)) ** (p - 2) if is_finite else t**-p), *ends)
    value, known = Integral(work, larger).value()
    exists = work.axiom("integral_dominated", part, larger, units=MAIN_UNITS)
    orders = [nonnegative(work, [(num(1), larger), (num(sign), part)], "le") for sign in (1, -1)]
    size = num(2 * tolerance)
    claim = conj(converging(part), le(-size, part), le(part, size))
    return point(bits), size, work.derive(claim, known, exists, work.prove(le(value, size)), *orders)


def _proper(work: Workings, part: Integral, tolerance: Fraction) -> tuple[Term, Term, Known]:
    def panel(a: Term, b: Term) -> tuple[float, Term, Term, int, Span | None]:
        need(work.context.budget.spend(_PANEL_UNITS))
        found = list(areas(a, b))
        order, area = min(found, key=lambda pair: float(pair[1].hi - pair[1].lo), default=(0, None))
        return float(area.hi - area.lo) if area else float("inf"), a, b, order, area

    def areas(a: Term, b: Term) -> Iterator[tuple[int, Span]]:
        for order in _ORDERS:
            with suppress(Undecided):
                area = panel_integral(part.f, part.x, Evaluator({}).value(a), Evaluator({}).value(b), order)
                yield from [(order, area)] * area.ball.is_finite()

    panels = [panel(part.low, part.high)]
    while sum(width for width, *_ in panels) > tolerance:
        need(len(panels) < _MOST_PANELS)
        worst = max(range(len(panels)), key=lambda i: panels[i][0])
        _, a, b, *_ = panels[worst]
        middle = _between(*(Samples([{}]).values(end)[0] for end in (a, b)))
        panels[worst : worst + 1] = panel(a, middle), panel(middle, b)
    step = Fraction(1, 1 << int(64 / tolerance).bit_length())
    least = num(_rounded(sum(p[4].lo for p in panels if p[4]), step) - step)
    most = num(_rounded(sum(p[4].hi for p in panels if p[4]), step) + 2 * step)
    data = [t for _, a, _, order, _ in panels for t in (a, num(order))][1:]
    return least, most, work.axiom("quadrature", part.atom, least, most, *data)


def _between(a: arb, b: arb) -> Term:
    """A short rational near the middle, or near the geometric mean of ends that differ greatly in size."""
    is_lopsided = a * b > 0 and (abs(a) > 16 * abs(b) or abs(b) > 16 * abs(a))
    middle = (a * b).sqrt() * a.sgn() if is_lopsided else (a + b) / 2
    room = min(abs(middle - a), abs(middle - b))
    need(room > 0)
    return num(_rounded(middle, Fraction(2) ** (int((room.log() / arb(2).log()).mid().floor().unique_fmpz()) - 3)))
