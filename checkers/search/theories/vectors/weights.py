"""Writes a form as a weighted sum of rows, squared norms and a constant, with weights exact in the parameters.

Numerical solutions at a few values of the parameters choose the rows. Their weights are then unknowns, which linear
equations fix one at a time. A tight proof makes a weight, an entry or a minor vanish, or a pivot stationary: each such
equation is tried, and kept if the numerical problems stay feasible.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mpoly

from checkers.kernel.certificate import require
from checkers.kernel.field import MAX_ATOMS, RING, Ratio
from checkers.language.numbers import to_flint
from checkers.language.terms import ONE
from checkers.search.real.rewriting import factorised
from checkers.search.theories.vectors.forms import Form, Vector, combined, negative, product
from checkers.search.theories.vectors.parameters import NOUGHT, UNIT, Parameters, Point, Sampled, value_at
from checkers.search.theories.vectors.semidefinite import TOLERANCE, Array, Program

_POINTS, _CANDIDATE_POINTS, _RETRIES = 3, 12, 3
_REWEIGHTINGS, _THRESHOLDS = 3, (1e-2, 1e-4, 1e-6)
_BRANCHES, _MOST_TRIALS = 3, 250
_DENOMINATORS = (1, 4, 24, 360, 10**4)
_SIGN_TOLERANCE = 1e-9
_ROUGH_TOLERANCE = 3e-5  # with all the rows, most of them idle, the solver is less exact
_HALF = Ratio.of(UNIT.top, 2 * UNIT.top)


class Row(NamedTuple):
    """A form that is known to be at least 0, or if it is not `is_signed`, to be 0."""

    form: Form
    is_signed: bool
    is_strict: bool
    price: float


class Square(NamedTuple):
    weight: Ratio
    vector: Vector


class Combination(NamedTuple):
    weights: dict[int, Ratio]  # by the row's position
    squares: list[Square]
    rest: Ratio


def squares_of(form: Form, parameters: Parameters) -> list[Square] | None:
    """Complete the square, one vector at a time. Weights may have any sign. None if only mixed products are left."""
    found = []
    while entries := {k: c for k, c in form.items() if isinstance(k, tuple) and not parameters.is_zero(c)}:
        options = [_square(entries, i) for i, j in entries if i == j]
        if not options:
            return None
        found.append(square := min(options, key=lambda s: (len(s.weight.bottom), len(s.weight.top), len(s.vector))))
        form = combined(form, product(square.vector, square.vector), negative(square.weight))
    return found


def _square(entries: dict[tuple[int, int], Ratio], i: int) -> Square:
    """The square that takes up all products with one vector. Its coefficients are polynomials."""
    half = entries[i, i].power(-1).times(_HALF)
    vector = {i: UNIT} | {a + b - i: c.times(half) for (a, b), c in entries.items() if a != b and i in (a, b)}
    common = UNIT.top
    for c in vector.values():
        common *= c.bottom / common.gcd(c.bottom)
    scale = Ratio.of(common, UNIT.top)
    return Square(entries[i, i].times(scale.power(-2)), combined({}, vector, scale))


def combination(goal: Form, rows: Sequence[Row], is_strict: bool, parameters: Parameters) -> Combination | None:
    """One whose signs are right at every sample point."""
    if all(map(parameters.is_zero, goal.values())) and not is_strict:
        return Combination({}, [], NOUGHT)
    points, budget = Sampled(parameters).points, parameters.context.budget
    forms, signed = [row.form for row in rows], [row.is_signed for row in rows]
    chosen: list[Point] = []
    for point in points[:_CANDIDATE_POINTS]:
        with suppress(ZeroDivisionError):
            if Program(goal, forms, point, budget).nearest(signed).shortfall > _ROUGH_TOLERANCE:
                return None
            # Where the rows contradict each other anything follows, and nothing is learnt.
            has_constants = any(ONE in form for form in forms)
            absurd: Form = {ONE: negative(UNIT)}
            if not has_constants or Program(absurd, forms, point, budget).nearest(signed).shortfall > _ROUGH_TOLERANCE:
                chosen.append(point)
            if len(chosen) == _POINTS:
                break
    chosen = chosen or points[:_POINTS]
    for _ in range(_RETRIES if chosen else 0):
        support = _support(goal, rows, chosen, is_strict, parameters)
        if support is None:
            break
        fit = _Fit(goal, [rows[i] for i in support], chosen, points, is_strict, parameters)
        if found := fit.run():
            return found._replace(weights={support[i]: weight for i, weight in found.weights.items()})
        if fit.objection is None:
            break
        chosen = [fit.objection, *chosen]
    return None


def _support(
    goal: Form, rows: Sequence[Row], points: Sequence[Point], is_strict: bool, parameters: Parameters
) -> list[int] | None:
    """Few rows that are enough at all of the points."""
    budget, signed = parameters.context.budget, [row.is_signed for row in rows]
    programs = [Program(goal, [row.form for row in rows], point, budget) for point in points]
    prices = base = np.array([row.price for row in rows])
    sizes = base
    for _ in range(_REWEIGHTINGS if rows else 0):
        sizes = np.max([program.cheapest(signed, prices).weights for program in programs], axis=0)
        prices = base / (10 * sizes + 0.1)
    for threshold in (*_THRESHOLDS, -np.inf):
        kept = [i for i, size in enumerate(sizes) if size > threshold or (is_strict and rows[i].is_strict)]
        programs = [Program(goal, [rows[i].form for i in kept], point, budget) for point in points]
        if all(p.nearest([signed[i] for i in kept]).shortfall <= TOLERANCE for p in programs):
            return kept
    return None


class _State(NamedTuple):
    weights: list[Ratio]
    rest: Form  # the goal less the weighted rows
    equations: list[list[Array]]  # those imposed so far, at each point


class _Fit:
    """The unknown weights are the first generators of the ring. The parameters are the last."""

    def __init__(
        self,
        goal: Form,
        rows: list[Row],
        chosen: list[Point],
        points: list[Point],
        is_strict: bool,
        parameters: Parameters,
    ) -> None:
        require(len(rows) + len(parameters.field.atoms) <= MAX_ATOMS, "too many weights")
        self.goal, self.rows, self.points, self.is_strict, self.parameters = goal, rows, points, is_strict, parameters
        self.budget, self.signed = parameters.context.budget, [row.is_signed for row in rows]
        self.programs = [Program(goal, [row.form for row in rows], point, self.budget) for point in chosen]
        self.objection: Point | None = None  # a point at which an answer had a wrong sign
        self.trials = 0

    def run(self) -> Combination | None:
        weights, rest = [Ratio(RING.gen(i), UNIT.top) for i in range(len(self.rows))], self.goal
        for weight, row in zip(weights, self.rows, strict=True):
            rest = combined(rest, row.form, negative(weight))
        state = _State(weights, rest, [[] for _ in self.programs])
        for key in [key for key in rest if not isinstance(key, tuple) and key != ONE]:
            if not self.parameters.is_zero(left := state.rest.get(key, NOUGHT)):
                if not self.unknowns(left.top):
                    return None
                state = self.imposed(state, left.top, state.equations)
        return self.search(state)

    def unknowns(self, p: fmpq_mpoly) -> list[int]:
        is_zero = self.parameters.is_zero
        degrees = enumerate(p.degrees()[: len(self.rows)])
        return [i for i, degree in degrees if degree > 0 and not is_zero(Ratio(p.derivative(i), UNIT.top))]

    def imposed(self, state: _State, vanishing: fmpq_mpoly, equations: list[list[Array]]) -> _State:
        i = min(self.unknowns(vanishing), key=lambda i: len(vanishing.derivative(i)))
        value = Ratio.of(-vanishing.subs({i: 0}), vanishing.derivative(i))

        def at(r: Ratio) -> Ratio:
            if r.top.degrees()[i] <= 0:
                return r
            return Ratio.of(
                r.top.subs({i: 0}) * value.bottom + r.top.derivative(i) * value.top, r.bottom * value.bottom
            )

        return _State([*map(at, state.weights)], combined({}, {k: at(c) for k, c in state.rest.items()}), equations)

    def search(self, state: _State) -> Combination | None:
        free = sorted({i for weight in state.weights for i in self.unknowns(weight.top)})
        if not free:
            return self.finished(state)
        for following in islice(self.feasible(state, self.candidates(state, free)), _BRANCHES):
            if (found := self.search(following)) or self.objection:
                return found
        return None

    def feasible(self, state: _State, candidates: Iterable[fmpq_mpoly]) -> Iterator[_State]:
        seen = set()
        for p in (factor for c in candidates if not c.is_zero() for factor, _ in factorised(c)[1]):
            if self.trials >= _MOST_TRIALS or self.budget.left <= 0:
                return
            count = len(self.rows)
            if str(p) in seen or max(sum(m[:count]) for m in p.monoms()) != 1 or not self.unknowns(p):
                continue
            seen.add(str(p))
            self.trials += 1
            parts = [p, *(p.derivative(i) for i in range(count))]
            equations = []
            for program, earlier in zip(self.programs, state.equations, strict=True):
                equations.append([*earlier, np.array([float(part(*program.point)) for part in parts])])
                if program.nearest(self.signed, equations[-1]).shortfall > TOLERANCE:
                    break
            else:
                yield self.imposed(state, p, equations)

    def candidates(self, state: _State, free: list[int]) -> Iterator[fmpq_mpoly]:
        entries = {key: c for key, c in state.rest.items() if isinstance(key, tuple)}
        diagonal = {i: c for (i, j), c in entries.items() if i == j}
        yield from (
            w.top for w, row in zip(state.weights, self.rows, strict=True) if not (self.is_strict and row.is_strict)
        )
        yield state.rest.get(ONE, NOUGHT).top * (not self.is_strict or any(row.is_strict for row in self.rows))
        yield from (c.top for c in diagonal.values())
        yield from (c.top for c in entries.values())
        yield from self.roundings(state, free, must_agree=True)
        minors = [
            diagonal[i].times(diagonal[j]).plus(entries.get((i, j), NOUGHT).times(_HALF).power(2), -1)
            for i, j in combinations(sorted(diagonal), 2)
        ]
        rest = state.rest
        while pivots := [i for i, j in entries if i == j]:
            self.budget.spend(sum(len(c.top) for c in entries.values()) / 20)
            square = _square(entries, min(pivots, key=lambda i: len(entries[i, i].top)))
            rest = combined(rest, product(square.vector, square.vector), negative(square.weight))
            entries = {k: c for k, c in rest.items() if isinstance(k, tuple) and not self.parameters.is_zero(c)}
            yield from (c.top for c in entries.values())
            minors += (c for (i, j), c in entries.items() if i == j)
        yield from (minor.top for minor in minors)
        yield from (minor.top.derivative(i) for minor in reversed(minors) for i in free)
        yield from (m.top.derivative(i) * m.bottom - m.top * m.bottom.derivative(i) for m in minors for i in free)
        yield from self.roundings(state, free, must_agree=False)

    def roundings(self, state: _State, free: list[int], must_agree: bool) -> Iterator[fmpq_mpoly]:
        """That a weight is a simple multiple of 1, of a coefficient of the goal, or of a parameter."""
        pairs = zip(self.programs, state.equations, strict=True)
        solutions = np.array([program.nearest(self.signed, equations).weights for program, equations in pairs])
        atoms = [self.parameters.field.ratio(atom) for atom in self.parameters.field.atoms]
        scales = [UNIT, *self.goal.values(), *(a.power(k) for a in atoms if not a.top.is_zero() for k in (1, -1))]
        for limit in _DENOMINATORS:
            for i, scale in ((i, scale) for scale in scales for i in free):
                with suppress(ZeroDivisionError):
                    values = [
                        float(w) / value_at(scale, p.point) for w, p in zip(solutions[:, i], self.programs, strict=True)
                    ]
                    guess = Fraction(values[0]).limit_denominator(limit)
                    if all(abs(v - guess) <= (2e-3 if must_agree else 0.5) * abs(v) for v in values):
                        yield RING.gen(i) * scale.bottom - to_flint(guess) * scale.top

    def finished(self, state: _State) -> Combination | None:
        zeros = {i: fmpq(0) for i in range(len(self.rows))}  # what is left of them vanishes by the relations

        def clean(value: Ratio) -> Ratio:
            return NOUGHT if self.parameters.is_zero(value) else Ratio.of(value.top.subs(zeros), value.bottom)

        rest, weights = {key: clean(c) for key, c in state.rest.items()}, [*map(clean, state.weights)]
        if (squares := squares_of(rest, self.parameters)) is None:
            return None
        constant = rest.get(ONE, NOUGHT)
        strict = [constant, *(w for w, row in zip(weights, self.rows, strict=True) if row.is_strict)]
        if self.is_strict and all(value.top.is_zero() for value in strict):
            return None
        signed = [w for w, row in zip(weights, self.rows, strict=True) if row.is_signed]
        for point in self.points:
            with suppress(ZeroDivisionError, OverflowError):
                if any(
                    value_at(v, point) < -_SIGN_TOLERANCE for v in (*signed, *(s.weight for s in squares), constant)
                ):
                    if not all(
                        abs(float(v.bottom(*point))) > _SIGN_TOLERANCE for v in (*signed, *(s.weight for s in squares))
                    ):
                        continue
                    self.objection = point if all(point is not p.point for p in self.programs) else None
                    return None
        return Combination({i: w for i, w in enumerate(weights) if not w.top.is_zero()}, squares, constant)
