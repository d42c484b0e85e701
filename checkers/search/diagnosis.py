"""Says what a failed search has learnt: how tight the claim looks, what part of it is proved, and what is left."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from flint import arb, ctx

from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.intervals import Undecided
from checkers.kernel.rules import check
from checkers.language.numbers import to_flint
from checkers.language.terms import ZERO, Term, le, lt, negate, num, variables
from checkers.numeric.samples import PRECISION, Samples
from checkers.search import strategy, tuned
from checkers.search.atoms import (
    free_subterms,
    function_atoms,
    is_inequality,
    is_scalar,
    open_atoms,
    replaced,
    size,
    transcendentals,
)
from checkers.search.budget import Budget, OutOfTime
from checkers.search.context import Shared
from checkers.search.discrete.enumeration import bounds
from checkers.search.discrete.guesses import plausible
from checkers.search.real import approximants
from checkers.search.refine import degree
from checkers.search.relevance import relevant
from checkers.search.witness.doubt import closest_point

_EQUAL, _ROOMY = 1e-12, 2  # bounds on the ratio of the sides, less 1
_TINY, _HUGE = 1e-6, 1e6


def diagnosis(goal: Goal, budget: Budget) -> list[str]:
    """Sentences for the author. Whatever they call proved has passed the kernel."""
    goal, sentences = relevant(goal), []
    if not is_scalar(goal):
        return []
    with suppress(OutOfTime, Rejected, Undecided), ctx.workprec(PRECISION):
        point = closest_point(goal, budget.part(tuned.CLOSEST_UNITS)) if is_inequality(goal.claim) else None
        sentences += [] if point is None else _tightness(goal.claim, point)
        trials = _Trials(goal, budget)
        for advice in (trials.cases(point or {}), trials.middle_terms()):
            sentences += islice(advice, 1)
        sentences += islice(trials.obstacles(), 1)
    return sentences


def _tightness(claim: Term, point: Mapping[Term, arb]) -> list[str]:
    a, b = (Samples([dict(point)]).values(side)[0] for side in claim.args)
    if not (b - a).is_finite():
        return []
    places = [_place(x, float(point[x])) for x in variables(claim)]
    where = f", where {' and '.join(places)}" if places else ""
    if not b > a or (a * b > 0 and (excess := float(abs(b - a) / abs(a).min(abs(b)))) < _EQUAL):
        return [f"The claim looks tight: its sides meet, or all but meet{where}."]
    if not a * b > 0:
        return [f"The closest that its sides were seen to come is {float(a):.4g} and {float(b):.4g}{where}."]
    if excess > _ROOMY:
        return [f"The claim looks far from tight: its sides differ by a factor of {1 + excess:.3g} or more."]
    return [f"Its sides come within {100 * excess:.2g}% of each other{where}."]


def _place(x: Term, value: float) -> str:
    if abs(value) > _HUGE:
        return f"{x if value > 0 else -x} is large"
    return f"{x} is near 0" if 0 < abs(value) < _TINY else f"{x} = {value:.4g}"


class _Trials:
    """Brief searches for proofs of parts of one goal."""

    def __init__(self, goal: Goal, budget: Budget) -> None:
        self.goal, self.budget, self.context = goal, budget, Shared(budget).at(goal)

    def _is_proved(self, goal: Goal) -> bool:
        proof = strategy.prove(goal, self.budget.part(tuned.TRIAL_UNITS)) if self.budget.left > 0 else None
        return bool(proof and check(goal, proof))

    def _conditions(self, point: Mapping[Term, arb]) -> Iterator[Term]:
        """Parts of the range that stay clear of the tightest point."""
        samples = self.context.samples
        for x in variables(self.goal.claim)[: tuned.FEW_ATOMS]:
            low, high = bounds(self.goal)[x]
            if x.op == "int" and low is not None:
                yield le(x, num(low + tuned.FEW_CASES // 2))
                continue
            middle: list[int | Fraction] = [] if low is None or high is None else [(low + high) / 2]
            for cut in map(num, [*middle, *tuned.TRIAL_CUTS]):
                if samples.divides(le(x, cut)) and samples.divides(lt(x, cut)):
                    is_below = x in point and point[x] < to_flint(cut.value)
                    yield from (le(x, cut), le(cut, x))[:: -1 if is_below else 1]
                    break

    def cases(self, point: Mapping[Term, arb]) -> Iterator[str]:
        for condition in islice(self._conditions(point), tuned.MAX_TRIALS):
            if self._is_proved(self.goal.assuming(condition)):
                if self._is_proved(self.goal.assuming(negate(condition))):
                    yield f"It is proved both where {condition} and where {negate(condition)}: take those as cases."
                else:
                    yield f"It is proved where {condition}. Still open: {negate(condition)}."

    def _bounded_sides(self) -> Iterator[tuple[int, Term]]:
        """Each side, by its position, with one function replaced by a bound on it."""
        for position, side in enumerate(self.goal.claim.args):
            for atom in function_atoms([side]):
                yield from ((position, replaced(side, {atom: bound})) for bound in approximants.candidates(atom))

    def middle_terms(self) -> Iterator[str]:
        claim, samples = self.goal.claim, self.context.samples
        found = self._bounded_sides() if is_inequality(claim) else ()
        a, b = claim.args if is_inequality(claim) else (ZERO, ZERO)
        between = ((i, m) for i, m in found if samples.sign(m - a) == samples.sign(b - m) == 1 and samples.is_finite(m))
        for position, middle in islice(between, tuned.MAX_TRIALS):
            known, rest = (le(a, middle), claim.with_args([middle, b]))
            if position:
                known, rest = le(middle, b), claim.with_args([a, middle])
            if self._is_proved(self.goal.showing(known)) and plausible(self.context, rest):
                if self._is_proved(self.goal.showing(rest)):
                    yield f"It is proved with {middle} as a middle term: add that to the chain."
                else:
                    yield f"A middle term may help: {known} is proved, and {rest} looks true."

    def obstacles(self) -> Iterator[str]:
        claim = self.goal.claim
        if found := open_atoms(claim):
            atom = max(found, key=size)
            yield f"No {'value' if claim.op == 'eq' else 'good enough bound'} was found for {atom}."
        elif found := transcendentals(claim):
            written = [t for t in free_subterms(claim) if t.op == max(found, key=size).op and t.free]
            yield f"The hardest part to bound is {max(written or found, key=size)}."
        elif is_inequality(claim):
            yield f"It is algebraic, of degree {degree([claim])} in {len(claim.free)} variables."
