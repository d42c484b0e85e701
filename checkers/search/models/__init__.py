"""Refutes a claim about vectors, sequences, functions or random variables by particular ones.

`shapes` lists small kinds of model. `templates` turns each into a scalar goal, whose counterexample gives the numbers.
"""

import heapq
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain

from flint import ctx

from checkers.kernel.certificate import MALFORMED, Certificate, Goal, Rejected, Trace
from checkers.kernel.evaluate import truth_at
from checkers.kernel.intervals import Undecided
from checkers.kernel.models import Model
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.refutation import context_of, demands, is_particular, model_goal
from checkers.kernel.rules import apply
from checkers.kernel.signature import symbols_in
from checkers.kernel.verdict import Evidence, Shows
from checkers.language.terms import FALSE, ONE, TRUE, ZERO, Term, conj, conjuncts, negate, num, substitute, subterms
from checkers.numeric.evaluate import PRECISION
from checkers.numeric.space import Extent, Place, Point
from checkers.search import strategy, theories
from checkers.search.budget import Budget
from checkers.search.models.shapes import Shape, open_names, shapes
from checkers.search.models.templates import scalar_goal
from checkers.search.relevance import keeping
from checkers.search.witness.confirm import Found
from checkers.search.witness.finder import Finder
from checkers.search.witness.hunt import Hunt

# Each shape is searched in stages. A later stage waits for the shapes whose rank is up to so much higher.
_STAGES = ((0, 8, True), (3, 60, False), (2, 60, True), (6, 300, False))  # the wait, the work, whether values are small
_SHORT_NUMBER, _TIDYING_UNITS = 5, 200
_SHAPE_UNITS, _SIZE_UNITS, _GLANCE_UNITS, _PROOF_UNITS = 400, 0.004, 3, 400
_LARGEST_GOAL, _SUM_OPERATIONS = 6000, 1000
_SMALL_TEXT = "0 0 0 0 1 1 1 1 -1 -1 -1 2 2 -2 1/2 1/2 -1/2 3 1/4 3/2 1/10 3/5 -3/5 4/5 10"
_SMALL = [Place.at(Fraction(x)) for x in _SMALL_TEXT.split()]
_DENOMINATORS = (1, 2, 4, 10, 100, 10_000)
_EVALUATE = Certificate("evaluate")


def refute(obligation: Obligation, budget: Budget, may_show_gap: bool = False) -> Evidence | None:
    """A model in which the hypotheses hold and the claim does not."""
    if obligation.kind != Kind.EMPTY and (_is_cited(obligation) or (is_particular(obligation) and not may_show_gap)):
        return None
    demanded, names = demands(obligation), context_of(obligation).meanings.signature
    queue = [(rank, i, 0, _Attempt(obligation, demanded, s)) for i, (rank, s) in enumerate(shapes(demanded, names))]
    seen: dict[Goal, _Attempt] = {}
    untidy: list[Evidence] = []  # with long numbers, so that a little more work goes into finding others
    while queue and budget.left > 0:
        rank, i, stage, attempt = heapq.heappop(queue)
        with suppress(Rejected, Undecided, *MALFORMED):
            if not stage and (not attempt.is_open(budget) or seen.setdefault(attempt.goal, attempt) is not attempt):
                continue
            if (found := attempt.search(stage, budget)) and (evidence := attempt.certified(found.witness, budget)):
                if _longest_number(evidence) <= _SHORT_NUMBER:
                    return evidence
                budget = budget if untidy else budget.part(_TIDYING_UNITS)
                untidy.append(evidence)
            if stage + 1 < len(_STAGES):
                heapq.heappush(queue, (rank + _STAGES[stage + 1][0], i, stage + 1, attempt))
    return min(untidy, key=_longest_number, default=None)


def _longest_number(evidence: Evidence) -> int:
    model = evidence.model or Model()
    terms = subterms(*model.chances, *chain(*model.values.values()))
    return max(len(str(t)) for t in terms if not t.free)


def _is_cited(obligation: Obligation) -> bool:
    """Whether a citation speaks of a function or law that a model would choose. The author means one that obeys it."""
    names = context_of(obligation).meanings.signature
    cited = (t for step in names.statements.values() if step.kind in ("cited", "tested") for t in step.written)
    chosen = {s for s in open_names(obligation.goal.terms, names) if names.kind(s) != "quantity"}
    return bool(chosen) and not chosen.isdisjoint(symbols_in(*names.beneath(*cited)))


class _SmallValues(Hunt):
    """Draws points whose coordinates are small fractions or the ends of their ranges."""

    def _random_point(self) -> Point:
        def choose(within: Extent, _earlier: Point) -> Place:
            if within.solutions:
                return self.rng.choice(within.solutions)
            ends = [end for end in (within.low, within.high) if end] * 2
            for place in self.rng.choices([*_SMALL, *ends], k=4):
                if within.admits(place.value) and (place.value.is_integer() or not within.is_integer):
                    return place
            return within.at(self.rng.choice((0.0, -1.0, 1.0)))

        return self.space.point(choose)


class _Attempt:
    def __init__(self, obligation: Obligation, demanded: tuple[Term, ...], shape: Shape) -> None:
        self.obligation, self.demanded, self.shape = obligation, demanded, shape

    def is_open(self, budget: Budget) -> bool:
        """Works out the scalar goal, and says whether it may have a counterexample."""
        own = budget.part(_SHAPE_UNITS)
        own.spend(1)
        self.template, self.goal = scalar_goal(self.shape, self.demanded, context_of(self.obligation).meanings, own)
        size = sum(t.size for t in self.goal.terms)
        own.spend(_SIZE_UNITS * min(size, _LARGEST_GOAL))
        self.cost = _SHAPE_UNITS - own.units
        return FALSE not in self.goal.hypotheses and self.goal.claim != TRUE and size <= _LARGEST_GOAL

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.goal, _prove)

    @cached_property
    def hunt(self) -> Hunt:
        hunt = _SmallValues(self.goal, self.goal.hypotheses, self.finder.prove)
        hunt.allow(_SUM_OPERATIONS)
        return hunt

    def search(self, stage: int, budget: Budget) -> Found | None:
        part = budget.part(max(_STAGES[stage][1], self.cost / 2))
        if not _STAGES[stage][2]:
            return self.finder.search(part)
        with ctx.workprec(PRECISION):
            budget.spend(self.hunt.meter.read())
            return self.hunt.scattered(part) if self.goal.variables else self.hunt.confirmed({}, part, None)

    def certified(self, numbers: Mapping[Term, Term], budget: Budget) -> Evidence | None:
        simple = self._simplified(numbers)
        for values in [simple] if simple == numbers else [simple, numbers]:
            model = self.template.finished(values, self.demanded)
            if certificate := certificate_for(self.obligation, model, budget):
                return Evidence(Shows.MODEL, certificate, model=model)
        return None

    def _simplified(self, numbers: Mapping[Term, Term]) -> Mapping[Term, Term]:
        """With the simplest number that will do in each place."""
        broken = conj(*self.goal.hypotheses, negate(self.goal.claim))
        for v in [*numbers] * 2:
            for simple in _simpler(numbers[v], v.op == "int"):
                trial = {**numbers, v: simple}
                if numbers[v] == simple or truth_at(substitute(broken, trial), {})[0]:
                    numbers = trial
                    break
        return numbers


def _simpler(number: Term, is_integer: bool) -> Iterator[Term]:
    yield from (ZERO, ONE, -ONE)
    if number.op == "num" and not is_integer:
        yield from (num(number.value.limit_denominator(most)) for most in _DENOMINATORS)


def _prove(goal: Goal, budget: Budget) -> Certificate | None:
    if not theories.present(goal.terms):
        return strategy.prove(goal, budget)
    from checkers.search.theories import descent

    return descent.prove(goal, budget)


def certificate_for(obligation: Obligation, model: Model, budget: Budget) -> Certificate | None:
    """Evaluation settles most parts. The rest hold for all values of some variables, or are ties of irrationals."""
    goal = model_goal(obligation, model)
    budget.spend(2)
    if (holds := truth_at(goal.formula, {})[0]) is not None:
        return _EVALUATE if holds else None
    proofs = []
    for formula, part in zip(conjuncts(goal.claim), apply(goal, Certificate("both"), Trace()), strict=True):
        own = goal.showing(formula)
        if truth_at(formula, {})[0]:
            proof: Certificate | None = _EVALUATE
        elif own.variables and Finder(own, _prove).glance(budget.part(_GLANCE_UNITS)):
            return None
        else:
            units = max(_PROOF_UNITS, budget.left / 2)
            proof = _prove(own, allowance := Budget(units, budget.deadline))
            budget.spend(0 if proof else units - allowance.left)
        if proof is None:
            return None
        proofs.append(keeping(part, own.hypotheses, proof))
    return Certificate("both", children=tuple(proofs))
