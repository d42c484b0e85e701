"""What a proof's plain arithmetic demands of its constants, as approximate margins. It steers, and proves nothing."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

from flint import arb, ctx

from checkers.kernel import lemmas
from checkers.kernel.certificate import Goal, Trace, is_core
from checkers.kernel.derivation import computable
from checkers.kernel.logic import abstraction
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import assumptions
from checkers.kernel.statements import Context
from checkers.language.terms import Term, conjuncts, implies, le, subterms, variables
from checkers.numeric.chart import FARTHEST, Chart
from checkers.numeric.evaluate import PRECISION, TIE, Meter, Program, ball
from checkers.proof.steps import Step
from checkers.search.relaxation import known_facts

Numbers = Mapping[str, float | Fraction]

_OPERATIONS = 3000  # that the sums at one point may take
_SAMPLES = 24  # for each variable and order of the variables
_DESCENTS, _STRIDES = 2, (4, 2, 1, 0.5, 0.2, 0.08, 0.03, 0.01)
_MOST_VARIABLES = 10
_ROUGH = frozenset({"floor", "sum", "prod", "binomial", "factorial"})
_TRANSCENDENTAL = frozenset({"exp", "log", "sin", "cos", "atan", "pi", "series", "infprod"})


@dataclass(frozen=True)
class Cut:
    """A constraint at one point of its range."""

    constraint: "Constraint"
    chart: int
    coordinates: tuple[float, ...]

    def margin(self, values: Numbers, smooth: bool = False) -> float:
        """Negative if it fails, 0 if the sides are equal, infinite if there is no such point, NaN if undefined."""
        with ctx.workprec(PRECISION):
            return self.constraint.margin(self.constraint.balls(values), self.chart, self.coordinates, smooth)

    def fails(self, values: Numbers) -> bool:
        margin = self.margin(values)
        return not (margin > 0 if self.constraint.goal.claim.op == "lt" else margin >= 0)


class Constraint:
    """One inequality of a step, for all values of its variables, with the constants left as names."""

    def __init__(self, step: Step, goal: Goal) -> None:
        self.step, self.goal = step.id, goal
        constants = [v for v in variables(*goal.terms) if step.names.is_constant(v)]
        free = step.names.free_variables(*goal.terms)
        self.names = [v.value for v in constants]
        self.can_be_tight = goal.claim.op != "lt" and not any(t.op in _TRANSCENDENTAL for t in subterms(goal.claim))
        self._meter = Meter(_OPERATIONS)
        # Each variable comes last once, since that one alone can sit at an end that depends on all the others.
        orders = [free[i:] + free[:i] for i in range(len(free))] or [[]]
        with ctx.workprec(PRECISION):
            self._charts = [Chart(goal.hypotheses, constants, order, self._meter) for order in orders]
            self._programs = [
                Program([implies(chart.others, goal.claim)], [*constants, *chart.order], self._meter)
                for chart in self._charts
            ]

    def balls(self, values: Numbers) -> list[arb]:
        return [arb(x) if isinstance(x := values[name], float) else ball(x) for name in self.names]

    def margin(self, constants: Sequence[arb], chart: int, coordinates: Sequence[float], smooth: bool = False) -> float:
        self._meter.read()
        point = self._charts[chart].point(constants, coordinates, smooth)
        margin: float = math.inf if point is None else self._programs[chart](point)[0]
        return 0.0 if abs(margin) <= TIE else margin

    def broken(self, values: Numbers) -> Cut | None:
        """The point at which it fails worst, if sampling and descent find any."""
        with ctx.workprec(PRECISION):
            constants = self.balls(values)
            scored = [(self._score(constants, *sample), *sample) for sample in _samples(len(self._charts[0].order))]
            # Many samples share a margin, as when a variable cancels; one of them is enough.
            starts = {f"{sample[0]:.6g}": sample for sample in reversed(scored) if sample[0] < math.inf}
            lowest = sorted(starts.values())[:_DESCENTS]
            margin, chart, coordinates = min((self._descend(constants, *s) for s in lowest), default=(0, 0, ()))
        return Cut(self, chart, coordinates) if margin < 0 else None

    def cuts_at(self, values: Numbers, point: Mapping[str, Fraction]) -> list[Cut]:
        """The point in each system of coordinates, if it gives every variable a value."""
        if not all(v.value in point for v in self._charts[0].order):
            return []
        with ctx.workprec(PRECISION):
            return [
                Cut(self, i, chart.coordinates(self.balls(values), [ball(point[v.value]) for v in chart.order]))
                for i, chart in enumerate(self._charts)
            ]

    def _score(self, constants: Sequence[arb], chart: int, coordinates: Sequence[float]) -> float:
        """A point where the sides are equal, such as x = 0 in a*x <= b*x, must not hide the rest."""
        margin = self.margin(constants, chart, coordinates)
        return margin if margin == margin and margin else math.inf

    def _descend(
        self, constants: Sequence[arb], margin: float, chart: int, coordinates: tuple[float, ...]
    ) -> tuple[float, int, tuple[float, ...]]:
        for stride in _STRIDES:
            for place in range(len(coordinates)):
                here = max(-FARTHEST, min(coordinates[place], FARTHEST))
                ends = (-math.inf, math.inf) if stride == _STRIDES[-1] else ()
                for there in (here - stride, here + stride, *ends):
                    moved = (*coordinates[:place], there, *coordinates[place + 1 :])
                    if (score := self._score(constants, chart, moved)) < margin - 1e-12 * abs(margin):
                        margin, coordinates = score, moved
        return margin, chart, coordinates


@cache
def _samples(dimension: int) -> list[tuple[int, tuple[float, ...]]]:
    """Charts and coordinates: corners, then points near and far."""
    draw = random.Random(0)

    def coordinate() -> float:
        return draw.choice((-math.inf, -math.inf, math.inf, draw.gauss(0, 2), draw.gauss(0, 2), draw.gauss(0, 7)))

    corners = [(chart, (end,) * dimension) for end in (-math.inf, math.inf, 0.0) for chart in range(dimension or 1)]
    count = _SAMPLES * (dimension + 1) * (dimension > 0)
    drawn = [(i % dimension, tuple(coordinate() for _ in range(dimension))) for i in range(count)]
    return list(dict.fromkeys(corners + drawn))


def constraints(steps: Iterable[Step]) -> list[Constraint]:
    """Those of the steps that mention a constant, each once."""
    found: dict[Goal, Constraint] = {}
    for step in steps:
        for constraint in _constraints_of(step):
            found.setdefault(constraint.goal, constraint)
    return list(found.values())


@lru_cache(maxsize=4096)
def _constraints_of(step: Step) -> tuple[Constraint, ...]:
    """From its claim, and from what its premises ask of it, wherever that and its hypotheses are plain."""
    meanings, found = step.names.meanings_at(), []
    assumed = assumptions(step.given, meanings.domain)
    for formula in conjuncts(*map(lower, (step.claim, *(c for use in step.uses for c in use.conditions)))):
        written = Goal.of(assumed, formula)
        goal = computable(written, meanings)
        if goal is None or not any(map(step.names.is_constant, variables(*goal.terms))):
            continue
        # A definition with jumps gives a search nothing to follow.
        if all(map(is_core, written.terms)) or not any(t.op in _ROUGH for t in subterms(*goal.terms)):
            found += [goal.showing(part) for part in _smooth_parts(goal.claim) if part not in goal.hypotheses]
    return tuple(Constraint(step, goal) for goal in found)


def from_premises(step: Step) -> list[Constraint]:
    """That each link follows from the premises, with a variable for each named quantity.

    These are larger than the plain ones and mostly repeat them, so they are for a step that has been seen to fail.
    """
    meanings, found = step.names.meanings_at(), []
    known = (*assumptions(step.given, meanings.domain), *(lower(use.fact) for use in step.uses if not use.is_private))
    context = Context(step, meanings)
    for link in conjuncts(lower(step.claim)):
        facts = known_facts(goal := Goal.of(known, link), context, step.unfolds)
        goal = abstraction(goal.assuming(*(lemmas.used(fact, Trace(context)).formula for fact in facts)))[0]
        if all(map(is_core, goal.terms)) and len(step.names.free_variables(*goal.terms)) <= _MOST_VARIABLES:
            found += [Constraint(step, goal.showing(part)) for part in _smooth_parts(goal.claim)]
    return found


def _smooth_parts(claim: Term) -> Iterator[Term]:
    """Formulas that together say the same, without the kinks of `and`, `==` and a bound by `min` or `max`."""
    parts: Sequence[Term] = ()
    if claim.op == "and":
        parts = claim.args
    elif claim.op == "eq":
        parts = le(*claim.args), le(*reversed(claim.args))
    elif claim.op in ("lt", "le") and claim.args[0].op == "max":
        parts = [claim.with_args((a, claim.args[1])) for a in claim.args[0].args]
    elif claim.op in ("lt", "le") and claim.args[1].op == "min":
        parts = [claim.with_args((claim.args[0], b)) for b in claim.args[1].args]
    else:
        yield claim
    for part in parts:
        yield from _smooth_parts(part)
