"""Fills the holes of plans by limited discrepancy search: first only the best move at each goal, then more."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flint import ctx

from checkers.kernel.certificate import Certificate, Goal, Rejected, require
from checkers.kernel.rules import Trace, apply
from checkers.language.terms import Term, fresh, substitute
from checkers.numeric.samples import PRECISION
from checkers.search.budget import Budget
from checkers.search.real import moves
from checkers.search.real.forms import Atlas
from checkers.search.real.plans import SIDE, Plan, only
from checkers.search.refine import confirm
from checkers.search.relevance import keeping, relevant
from checkers.search.trivial import by_inspection

_MAX_DEPTH = 28
_MAX_SIZE = 3000
_MAX_ALLOWANCE = 12
_HOLES = ("main", "use", "side", "glue")  # in the order in which they are filled


@dataclass
class Step:
    """A plan laid over a goal."""

    goal: Goal
    plan: Plan
    children: list[Step] = field(default_factory=list)
    proof: Certificate | None = None

    def holes(self) -> list[Step]:
        return [self] if self.plan.rule in _HOLES else [hole for child in self.children for hole in child.holes()]

    def certificate(self) -> Certificate:
        if self.plan.rule == "only":
            return keeping(self.goal, self.children[0].goal.hypotheses, self.children[0].certificate())
        return self.proof or replace(self.plan, children=tuple(child.certificate() for child in self.children))


@dataclass
class Node:
    """One goal, with the moves made so far. None among them is a pause: what follows needs more allowance."""

    moves: Iterator[Plan | None]
    steps: list[Step | None] = field(default_factory=list)
    proof: Certificate | None = None
    tried: int = -1
    is_open: bool = False


class Search:
    def __init__(self, budget: Budget) -> None:
        self.budget, self.atlas = budget, Atlas(budget)
        self.reserve = 0.0
        self.sizes: dict[int, tuple[Certificate, int]] = {}
        self.nodes: dict[Goal, Node] = {}
        self.left: dict[tuple[Goal, Plan], list[Goal]] = {}

    def run(self, goal: Goal, share: float = 1) -> Certificate | None:
        """Use up to this share of the budget. A later run goes on from where this one stopped."""
        self.reserve = (1 - share) * self.budget.left if share < 1 else 0
        with ctx.workprec(PRECISION):
            for allowance in range(_MAX_ALLOWANCE + 1):
                if proof := self._solve(goal, allowance, 0, is_side=False):
                    return proof
        return None

    def holds_for_reals(self, goal: Goal) -> bool:
        """Whether the goal looks true with its integers taken as reals."""
        reals = {x: fresh(x.value, "real", goal.terms) for x in goal.variables if x.op == "int"}
        *hypotheses, claim = (substitute(t, reals) for t in relevant(goal).terms)
        with ctx.workprec(PRECISION):
            return self.atlas.supports(Goal.of(hypotheses, claim))

    def goals_left(self, goal: Goal, plan: Plan) -> list[Goal]:
        key = (goal, replace(plan, children=()))
        if key not in self.left:
            self.budget.spend(0.3 + 0.15 * len(plan.lemmas))
            self.left[key] = apply(goal, plan, Trace())
        return self.left[key]

    def _laid(self, goal: Goal, plan: Plan, results: frozenset[Term] = frozenset()) -> Step:
        """`results` are the hypotheses that the plan itself has added, which would only distract most holes."""
        if plan.rule in ("main", "side") and not results.isdisjoint(goal.hypotheses):
            return self._laid(goal, only((h for h in goal.hypotheses if h not in results), plan))
        if plan.rule in _HOLES:
            return Step(goal, plan)
        if plan.rule == "done":
            return Step(goal, plan, proof=plan.children[0])
        if plan.rule == "only":
            kept = Goal(tuple(h for h in plan.terms if h in goal.hypotheses), goal.claim)
            return Step(goal, plan, [self._laid(kept, plan.children[0])])
        goals = self.goals_left(goal, plan)
        require(len(goals) == len(plan.children), "the plan does not fit")
        children = [self._laid(*pair, results) for pair in zip(goals[:-1], plan.children[:-1], strict=True)]
        if plan.rule in ("monotone", "instance") or (plan.rule == "have" and plan.children[0] != SIDE):
            results |= set(goals[-1].hypotheses) - set(goal.hypotheses)
        return Step(goal, plan, [*children, self._laid(goals[-1], plan.children[-1], results)])

    def _solve(self, goal: Goal, allowance: int, depth: int, is_side: bool) -> Certificate | None:
        if proof := by_inspection(goal):
            return proof
        small = relevant(goal)
        if small != goal and not is_side and not self.atlas.range(goal).cloud:
            small = goal
        if small not in self.nodes:
            self.nodes[small] = Node(moves.for_goal(small, self.atlas, is_side))
        node = self.nodes[small]
        if not node.proof and not node.is_open and node.tried < allowance and depth <= _MAX_DEPTH:
            node.is_open = True
            node.proof = self._try_moves(small, node, allowance, depth)
            node.is_open = False
            node.tried = allowance if self.budget.left > self.reserve else node.tried
        return node.proof and keeping(goal, small.hypotheses, node.proof)

    def _try_moves(self, goal: Goal, node: Node, allowance: int, depth: int) -> Certificate | None:
        for rank in range(allowance + 1):
            if self.budget.left <= self.reserve or (rank == len(node.steps) and not self._add_move(goal, node)):
                break
            step = node.steps[rank]
            if step and all(self._fill(hole, allowance - rank, depth + 1) for hole in self._in_order(step)):
                proof = step.certificate()
                if self._size(proof) <= _MAX_SIZE:
                    return proof
        return None

    def _size(self, proof: Certificate) -> int:
        """The rules that the kernel will apply. Search shares the proof of a repeated goal; a check does not."""
        if id(proof) not in self.sizes:
            self.sizes[id(proof)] = (proof, 1 + sum(map(self._size, proof.children)))
        return self.sizes[id(proof)][1]

    def open_cases(self, goal: Goal, depth: int = 0) -> list[tuple[Term, ...]]:
        """After a run has failed: the conditions of each case of its best line of attack that has no proof."""
        node = self.nodes.get(relevant(goal))
        step = node.steps[0] if node and node.steps and depth < _MAX_DEPTH else None
        if step is None or step.plan.rule not in ("split", "only", "algebra", "have"):
            return [()]
        holes = [hole for hole in step.holes() if hole.plan.rule == "main"]
        if step.plan.rule != "split":
            is_restated = len(holes) == 1 and set(holes[0].goal.hypotheses) <= set(goal.hypotheses)
            is_restated = is_restated and holes[0].goal.variables == step.goal.variables
            return self.open_cases(holes[0].goal, depth + 1) if is_restated else [()]
        self.reserve = 0
        with ctx.workprec(PRECISION):
            failed = [hole.goal for hole in holes if not self._fill(hole, 0, depth + 1)]
        added = [tuple(h for h in case.hypotheses if h not in goal.hypotheses) for case in failed]
        found = [
            own + rest for own, case in zip(added, failed, strict=True) for rest in self.open_cases(case, depth + 1)
        ]
        is_whole = not found or (len(holes) != 2) or (len(failed) == 2 and found == added)
        return [()] if is_whole else found

    @staticmethod
    def _in_order(step: Step) -> list[Step]:
        return sorted(step.holes(), key=lambda hole: _HOLES.index(hole.plan.rule))

    def _add_move(self, goal: Goal, node: Node) -> bool:
        """Take the next move that the kernel accepts and whose main goals look true."""
        for plan in node.moves:
            if plan and plan in (step and step.plan for step in node.steps):
                continue
            with suppress(Rejected):
                step = self._laid(goal, plan) if plan else None
                mains = [hole.goal for hole in step.holes() if hole.plan.rule == "main"] if step else []
                if all(self.atlas.range(main).cloud.allows(main.claim) for main in mains):
                    node.steps.append(step)
                    return True
        return False

    def _fill(self, hole: Step, allowance: int, depth: int) -> bool:
        if hole.proof is None and hole.plan.rule == "glue":
            hole.proof = confirm(hole.goal, self.budget, lemmas=hole.plan.lemmas, hidden=hole.plan.terms)
        elif hole.proof is None:
            is_side = hole.plan.rule != "main"
            hole.proof = self._solve(hole.goal, max(allowance, int(is_side)), depth, is_side)
        return hole.proof is not None
