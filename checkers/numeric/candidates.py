"""Values worth trying for one variable, the simplest first."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import count, islice

from flint import arb

from checkers.kernel.certificate import Goal
from checkers.language.terms import ONE, PI, Term, binds, call, num, subterms
from checkers.numeric.evaluate import Meter, Program, ball, fraction, whole
from checkers.numeric.space import EDGE, Extent, Place, Point, Space

_SIMPLE = "0 1 2 -1 1/2 3 -1/2 -2 4 1/10 10 3/2 9/10 1/3 -1/10 100 1/100 -10 5 2/3 1/4 3/4"
_STEPS = [Fraction(step) for step in ["1", "0.1", "2", "0.01", "10", "1e-3", "1e3", "1e-6", "1e6", "1e-12", "1e12"]]
_MAX_LANDMARKS = 24
_EXTREME = 35


@cache
def _places(text: str) -> list[Place]:
    return [Place.at(Fraction(word)) for word in text.split()]


@cache
def _step_sizes() -> list[arb]:
    return [ball(step) for step in _STEPS]


def landmarks(goal: Goal, meter: Meter) -> list[Place]:
    """Numbers that the goal mentions, and the special points of its functions."""
    parts = list(subterms(*goal.terms, enter=lambda t: not binds(t)))
    used = {t.op for t in parts}
    turns = "1/2 1 1/4 -1/2 3/2 2 1/3 1/6 -1" if used & {"sin", "cos"} else ""
    terms = [Fraction(share) * PI for share in turns.split()]
    terms += [call("exp", ONE), call("exp", -ONE)] if used & {"log", "pow"} else []
    closed = [a for t in parts if t.free for a in t.args if not a.free and not a.is_formula and not binds(a)]
    terms = list(dict.fromkeys([*terms, *closed, *(-t for t in closed if t.sort == "number")]))[:_MAX_LANDMARKS]
    return [Place(x, t) for x, t in zip(Program(terms, [], meter)([]), terms, strict=True) if x.is_finite()]


def simple_points(space: Space, marks: Callable[[], Sequence[Place]]) -> Iterator[Point]:
    """Every choice of candidates, by the sum of their ranks."""
    options: dict[tuple[int, ...], tuple[list[Place], Iterator[Place]]] = {}

    def extended(point: Point, ranks: tuple[int, ...], total: int) -> Iterator[Point]:
        if len(point) == len(space.order):
            yield point
            return
        if ranks not in options:
            within = space.range(point)
            known = [Place(place.value, v) for place, v in zip(point, space.order, strict=False)]
            options[ranks] = [], in_order(within, known, marks)
        listed, rest = options[ranks]
        for rank in range(total + 1) if len(point) + 1 < len(space.order) else [total]:
            space.meter.count += 25 * max(0, rank + 1 - len(listed)) + 1
            listed += islice(rest, max(0, rank + 1 - len(listed)))
            if rank >= len(listed):
                return
            yield from extended([*point, listed[rank]], (*ranks, rank), total - rank)

    barren = 0
    for total in count():
        barren += 1
        for point in extended([], (), total):
            barren = 0
            yield point
        if barren > 3 or not space.order:
            return


def in_order(within: Extent, known: Sequence[Place], marks: Callable[[], Sequence[Place]]) -> Iterator[Place]:
    """The values that the range admits, each once. `known` are the values of earlier variables."""
    if within.solutions:
        yield from within.solutions
        return
    seen = set()
    for place in _proposals(within, known, marks):
        fits = within.admits(place.value) and (not within.is_integer or place.value.is_integer())
        if fits and (key := place.value.mid().man_exp()) not in seen:
            seen.add(key)
            yield place


def _proposals(within: Extent, known: Sequence[Place], marks: Callable[[], Sequence[Place]]) -> Iterator[Place]:
    ends = [(end, side) for end, side in ((within.low, 1), (within.high, -1)) if end]
    rational = [end for end, _ in ends if end.exact is None or end.exact.op == "num"]
    simple = _places(_SIMPLE)
    yield from rational
    yield from simple[:5]
    yield from (end for end, _ in ends)
    yield from (place for place in known if place.value.is_finite())
    if within.low and within.high and (inside := between(within.low.value, within.high.value)) is not None:
        yield Place.at(inside)
    for i, (step, size) in enumerate(zip(_STEPS, _step_sizes(), strict=True)):
        yield from simple[5 + 2 * i : 7 + 2 * i]
        for end, side in ends or [(simple[0], 1), (simple[0], -1)]:
            # Most of these lie outside a bounded range, and making them exact is the costly part.
            reach = side * size
            is_inside = within.admits(end.value + reach / 2) or within.admits(end.value + reach)
            if is_inside and (step >= 1 or not within.is_integer):
                yield from _beside(end, step if side > 0 else -step, reach)
        yield from marks()[3 * i : 3 * i + 3]
    if within.is_integer:
        start = whole(ends[0][0].value) if ends else 0
        for distance in count(1) if start is not None else ():
            near_start = [Place.at((start or 0) + side * distance) for side in (1, -1)]
            # Beyond the working precision, neighbouring integers are one ball.
            if not any((+place.value).is_exact() and within.admits(place.value) for place in near_start):
                return
            yield from near_start


def _beside(end: Place, step: Fraction, reach: arb) -> Iterator[Place]:
    if end.exact is not None and end.exact.op == "num":
        yield Place.at(end.exact.value + step)
    elif (near := between(end.value + reach / 2, end.value + reach * 1.01)) is not None:
        yield Place.at(near)


def round_numbers(within: Extent, x: arb) -> Iterator[Place]:
    """A power of ten, or of e if extreme, away from 0 or the nearest end; the mildest first, up to x's own scale."""
    ends = [end for end in (within.low, within.high) if end and end.exact and end.exact.op == "num"]
    origin = min([Place.at(0), *(ends if abs(x) < 1e6 else ())], key=lambda end: abs(x - end.value).mid())
    sign, scale = 1 if x > origin.value else -1, whole(abs(x - origin.value).log())
    if scale is None or origin.exact is None:
        return
    direction = 1 if scale > 0 else -1
    for digits in range(2, min(int(abs(scale) / 2.3) + 2, 16)):
        yield Place.at(origin.exact.value + sign * Fraction(10) ** (direction * digits))
    for share in (0.01, 0.1, 0.3, 0.6, 0.9, 1, 1.1) if abs(scale) > _EXTREME else ():
        exponent = int(float(f"{scale * share:.2g}")) if share != 1 else scale
        size = call("exp", exponent)
        yield Place(origin.value + sign * arb(exponent).exp(), origin.exact + size if sign > 0 else origin.exact - size)


def at_random(within: Extent, earlier: Point, marks: Sequence[Place], rng: random.Random) -> Place:
    """A value at any scale: anywhere in the range, at an end, or near a landmark or an earlier variable."""
    kind = rng.random()
    if kind < 0.3 and not within.solutions:
        centre = rng.choice([*earlier, *earlier, *_places(_SIMPLE)[:5], *marks[:6]]).value
        x = centre if kind < 0.06 else centre + rng.choice((1, -1)) * 10 ** -rng.expovariate(0.4)
        x = x.mid().floor().mid() if within.is_integer else x.mid()
        if within.admits(x):
            return Place(x)
    if kind > 0.85:
        return within.at(rng.choice((-EDGE, EDGE)) if within.low and within.high else -EDGE if within.low else EDGE)
    return within.at(rng.gauss(0, rng.choice((1, 1, 2, 2, 2, 4, 4, 10, 10, 30, 30, 10 ** rng.uniform(2, 9)))))


def between(a: arb, b: arb) -> Fraction | None:
    """The simplest rational strictly between two numbers."""
    x, y = fraction(a), fraction(b)
    return None if x is None or y is None or x == y else simplest(min(x, y), max(x, y))


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The rational with the least denominator in the open interval, by continued fractions."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -simplest(-high, -low)
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, r, s = 1, 0, 0, 1
    while (n := a // b + 1) * d >= c:
        n -= 1
        p, q, r, s = n * p + r, n * q + s, p, q
        a, b, c, d = d, c - n * d, b, a - n * b
    return Fraction(n * p + r, n * q + s)


def roundings(x: arb) -> Iterator[Place]:
    """Rationals ever closer to x, from both sides."""
    centre, last = fraction(x), None
    if centre is None:
        return
    for digits in (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 13, 16, 24, 40):
        reach = abs(centre) * Fraction(10**-digits)
        for low, high in ((centre - reach, centre + reach), (centre - reach, centre), (centre, centre + reach)):
            if low < high and (near := simplest(low, high)) != last:
                last = near
                yield Place.at(near)


def rounded(x: arb) -> Place:
    """A short rational near x, if x is of a moderate size."""
    near = between(x * 0.99, x * 1.01) if 1e-4 < abs(x) < 1e4 else None
    return Place(x) if near is None else Place.at(near)


def recognised(x: arb, tolerance: float) -> Place | None:
    """A short closed form near x: a rational, or a rational under one familiar function."""
    forms: list[tuple[arb, Callable[[Term], Term]]] = [
        (x, lambda q: q),
        (x / arb.pi(), lambda q: q * PI),
        (x * x, lambda q: (1 if x > 0 else -1) * q ** Fraction(1, 2)),
        (x.log(), lambda q: call("exp", q)),
        (x.exp(), lambda q: call("log", q)),
        ((x + 1).log(), lambda q: call("exp", q) - 1),
    ]
    for image, build in forms:
        reach = ball(Fraction(tolerance)) * (1 + abs(image))
        q = between(image - reach, image + reach)
        if q is not None and q.denominator * (abs(q.numerator) + 1) < 0.01 / tolerance:
            term = build(num(q))
            value = Program([term], [], Meter(0))([])[0]
            if abs(value - x) < 10 * reach:
                return Place(value, term)
    return None
