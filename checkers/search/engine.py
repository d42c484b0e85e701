"""The one tactic engine. It fills the holes of plans by limited discrepancy search: first only the best plan at each
goal, then with one departure from the ranking along any branch, then two, and so on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from flint import ctx

from checkers.kernel.certificate import Certificate, Goal, Rejected, require
from checkers.kernel.rules import Trace, apply
from checkers.language.terms import Term
from checkers.numeric.samples import PRECISION
from checkers.search import routine, tuned
from checkers.search.atoms import is_scalar, open_atoms
from checkers.search.budget import Budget
from checkers.search.context import Shared
from checkers.search.inspection import by_inspection
from checkers.search.plans import MAIN, SIDE, Apply, Beneath, Hole, Only, Plan, Tactic, in_turn, only
from checkers.search.relevance import keeping, relevant


@dataclass
class Laid:
    """A plan laid over a goal."""

    goal: Goal
    plan: Plan
    children: list[Laid] = field(default_factory=list)
    proof: Certificate | None = None
    choices: Alternatives | None = None  # of a hole, once it has been tried

    def holes(self) -> list[Laid]:
        return [self] if isinstance(self.plan, Hole) else [hole for child in self.children for hole in child.holes()]

    def certificate(self) -> Certificate:
        plan, proofs = self.plan, [child.certificate() for child in self.children]
        if isinstance(plan, Apply):
            return Certificate(plan.rule, plan.terms, tuple(proofs), plan.lemmas, plan.data)
        return self.proof or keeping(self.goal, self.children[0].goal.hypotheses, proofs[0])


@dataclass
class Alternatives:
    """The plans for one goal, and those laid so far. None among them is a pause."""

    goal: Goal
    plans: Iterator[Plan | None]
    laid: list[Laid | None] = field(default_factory=list)
    seen: set[Plan] = field(default_factory=set)
    proof: Certificate | None = None
    tried: int = -1  # the largest allowance that has failed
    is_open: bool = False
    is_drained: bool = False

    @property
    def is_hopeless(self) -> bool:
        return self.is_drained and not self.proof and not any(self.laid)


class Engine:
    """One search. Each goal is put to the tactics in their order. `context` goes to the kernel with each rule."""

    def __init__(self, tactics: Sequence[Tactic], budget: Budget, context: Any = None) -> None:
        self.tactics, self.budget, self.shared = tactics, budget, Shared(budget, context)
        self.choices: dict[Goal, Alternatives] = {}
        self._reserve = 0.0  # work that the present plan must leave for others
        self._sizes: dict[int, tuple[Certificate, int]] = {}
        self._left: dict[tuple[Goal, Certificate], list[Goal]] = {}

    def prove(self, goal: Goal, most: int = tuned.MAX_ALLOWANCE) -> Certificate | None:
        """A certificate, or None when the plans or the budget run out. A later call goes on from there."""
        root = Laid(goal, MAIN)
        with ctx.workprec(PRECISION):
            return next(filter(None, (self._solve(root, allowance, 0) for allowance in range(most + 1))), None)

    def _solve(self, hole: Laid, allowance: int, depth: int) -> Certificate | None:
        goal, is_routine = hole.goal, hole.plan != MAIN
        if hole.choices is None:
            if is_scalar(goal) and (proof := by_inspection(goal)):
                return proof
            small = self._without_idle(goal, is_routine)
            if small not in self.choices:
                self.choices[small] = self._choices(small, [routine.propose] * is_routine + [*self.tactics])
            hole.choices = self.choices[small]
        choices = hole.choices
        if not choices.proof and not choices.is_open and choices.tried < allowance and depth <= tuned.MAX_DEPTH:
            choices.is_open = True
            choices.proof = self._first_proof(choices, allowance, depth + 1, cost=1)
            choices.is_open = False
            choices.tried = allowance if self.budget.left > self._reserve else choices.tried
        return choices.proof and keeping(goal, choices.goal.hypotheses, choices.proof)

    def _without_idle(self, goal: Goal, is_routine: bool) -> Goal:
        small = relevant(goal) if is_scalar(goal) else goal
        dropped = [h for h in goal.hypotheses if h.free and h not in small.hypotheses]
        # Hypotheses that look idle may be what contradicts the rest.
        is_case = dropped and not is_routine and not open_atoms(*goal.terms)
        return goal if is_case and not self._looks_true(small) and not self.shared.at(goal).samples else small

    def _choices(self, goal: Goal, tactics: Sequence[Tactic]) -> Alternatives:
        def plans(tactic: Tactic) -> Iterator[Plan | None]:
            yield from tactic(goal, self.shared.at(goal))

        return Alternatives(goal, in_turn(*map(plans, tactics)))

    def _first_proof(self, choices: Alternatives, allowance: int, depth: int, cost: int) -> Certificate | None:
        """Try the plans in order. To pass one over costs allowance, unless it has turned out to be hopeless."""
        rank = 0
        while (
            allowance >= 0
            and self.budget.left > self._reserve
            and (rank < len(choices.laid) or self._lay_next(choices))
        ):
            laid = choices.laid[rank]
            if laid and self._complete(laid, allowance, depth):
                proof = laid.certificate()
                if self._size(proof) <= tuned.MAX_CERTIFICATE:
                    return proof
            if laid and any(not hole.proof and hole.choices and hole.choices.is_hopeless for hole in laid.holes()):
                del choices.laid[rank]
            else:
                rank, allowance = rank + 1, allowance - cost
        return None

    def _complete(self, laid: Laid, allowance: int, depth: int) -> bool:
        holes = sorted(_holes_beneath(laid, ()), key=lambda found: found[0].turn)
        outer, reserve = self.shared.open_tactics, self._reserve
        if isinstance(laid.plan, Beneath) and not outer:
            self._reserve = (1 - tuned.NESTED_SHARE) * self.budget.left
        try:
            for hole, place, tactics in holes:
                self.shared.open_tactics = outer + tactics
                place.proof = place.proof or self._fill(hole, place, allowance, depth)
                if not place.proof:
                    return False
        finally:
            self.shared.open_tactics, self._reserve = outer, reserve
        return True

    def _fill(self, hole: Hole, place: Laid, allowance: int, depth: int) -> Certificate | None:
        if hole.tactic is None:
            return self._solve(place, max(allowance, int(hole != MAIN)), depth)
        # These alternatives are all part of one plan, so none is a departure from the ranking.
        place.choices = place.choices or self._choices(place.goal, [hole.tactic])
        return self._first_proof(place.choices, allowance, depth, cost=0)

    def _lay_next(self, choices: Alternatives) -> bool:
        """Take the next plan that the kernel accepts and whose main goals look true."""
        for plan in choices.plans:
            if plan in choices.seen:
                continue
            choices.seen.update(filter(None, [plan]))
            with suppress(Rejected):
                laid = self._lay(choices.goal, plan) if plan else None
                if not laid or all(self._looks_true(hole.goal) for hole in laid.holes() if hole.plan == MAIN):
                    choices.laid.append(laid)
                    return True
        choices.is_drained = True
        return False

    def _looks_true(self, goal: Goal) -> bool:
        if not is_scalar(goal) or open_atoms(*goal.terms):
            return True
        return self.shared.at(goal).samples.allows(goal.claim)

    def _lay(self, goal: Goal, plan: Plan, results: frozenset[Term] = frozenset()) -> Laid:
        """`results` are the hypotheses that the plan itself has added, which would only distract most holes."""
        if isinstance(plan, Certificate):
            return Laid(goal, plan, proof=plan)
        if isinstance(plan, Beneath):
            return Laid(goal, plan, [self._lay(goal, plan.then, results)])
        if isinstance(plan, Only):
            wanted, known = plan.wanted, goal.hypotheses
            kept = filter(wanted, known) if callable(wanted) else filter(known.__contains__, wanted)
            return Laid(goal, plan, [self._lay(Goal(tuple(kept), goal.claim), plan.then)])
        if isinstance(plan, Apply):
            return Laid(goal, plan, self._lay_children(goal, plan, results))
        if plan in (MAIN, SIDE) and not results.isdisjoint(goal.hypotheses):
            return self._lay(goal, only((h for h in goal.hypotheses if h not in results), plan))
        return Laid(goal, plan)

    def _lay_children(self, goal: Goal, plan: Apply, results: frozenset[Term]) -> list[Laid]:
        goals = self._goals_left(goal, plan)
        require(len(goals) >= len(plan.children) and bool(goals) == bool(plan.children), "the plan does not fit")
        if not goals:
            return []
        plans = list(plan.children)
        if plan.apart:
            plans[:-1] = (only(goal.showing(t).hypotheses, p) for t, p in zip(plan.terms, plans, strict=False))
        pairs = list(zip(goals, chain(plans, repeat(plans[-1])), strict=False))
        children = [self._lay(*pair, results) for pair in pairs[:-1]]
        if plan.rule in ("monotone", "instance") or (plan.rule == "have" and not plan.apart and plans[0] != SIDE):
            results |= set(goals[-1].hypotheses) - set(goal.hypotheses)
        return [*children, self._lay(*pairs[-1], results)]

    def _goals_left(self, goal: Goal, plan: Apply) -> list[Goal]:
        step = Certificate(plan.rule, plan.terms, (), plan.lemmas, plan.data)
        if (left := self._left.get((goal, step))) is None:
            self.budget.spend(tuned.RULE_UNITS + tuned.LEMMA_UNITS * len(plan.lemmas))
            context = self.shared.kernel_context
            left = self._left[goal, step] = apply(goal, step, Trace() if context is None else Trace(context))
        return left

    def _size(self, proof: Certificate) -> int:
        """The rules that the kernel will apply. Search shares the proof of a repeated goal; a check does not."""
        if id(proof) not in self._sizes:
            self._sizes[id(proof)] = (proof, 1 + sum(map(self._size, proof.children)))
        return self._sizes[id(proof)][1]


def _holes_beneath(laid: Laid, tactics: tuple[Tactic, ...]) -> Iterator[tuple[Hole, Laid, tuple[Tactic, ...]]]:
    if isinstance(laid.plan, Hole):
        yield laid.plan, laid, tactics
    for child in laid.children:
        yield from _holes_beneath(child, (*tactics, laid.plan.tactic) if isinstance(laid.plan, Beneath) else tactics)
