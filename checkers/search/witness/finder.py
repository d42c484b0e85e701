"""The stages of the search for one goal's counterexample, from a glance to a thorough one."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from flint import ctx

from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, eq, negate, substitute, variables
from checkers.numeric.evaluate import PRECISION
from checkers.numeric.solve import solve, ways_to_hold
from checkers.numeric.space import Witness, closed_value
from checkers.search.atoms import function_atoms
from checkers.search.budget import Budget
from checkers.search.witness.confirm import Found, Prover, confirm
from checkers.search.witness.hunt import Hunt

if TYPE_CHECKING:
    from checkers.search.witness.models import Models

Stage = Callable[[Budget], Found | None]

# Operations that sums may take at one point, for each unit of a stage's budget.
_ALLOWANCE_PER_UNIT = 1000
_MANY_VARIABLES = 6
_CORNER_VARIABLES = 2
_SHORT, _THOROUGH = 20, 200
_MAX_FAILED_PROOFS = 4


class Finder:
    """Remembers what it has tried, so that a later call goes further."""

    def __init__(self, goal: Goal, prove: Prover) -> None:
        self.goal, self._prover = goal, prove
        self._failed_proofs = 0

    def prove(self, goal: Goal, budget: Budget) -> Certificate | None:
        """For points that evaluation cannot settle. After a few failures, more such points are not worth the cost."""
        proof = self._prover(goal, budget) if self._failed_proofs < _MAX_FAILED_PROOFS else None
        self._failed_proofs += proof is None
        return proof

    def glance(self, budget: Budget) -> Found | None:
        """End points and the smallest integers."""
        with ctx.workprec(PRECISION):
            return self._run(budget, [(1, self._hunt(budget).simple)])

    def search(self, budget: Budget) -> Found | None:
        with ctx.workprec(PRECISION):
            hunt, aimed = self._hunt(budget), self._aimed
            is_large = len(self.goal.variables) > _MANY_VARIABLES
            is_short = budget.left <= _SHORT
            is_one_integer = [v.op for v in self.goal.variables] == ["int"]
            stages: list[tuple[float, Stage]] = [
                (6 * bool(self._local), self._from_local),
                (3 * is_large, self._from_models),
                (1 + 6 * is_one_integer, hunt.simple),
                *((1 / len(aimed), other.simple) for other in aimed),
                (2, hunt.scattered),
                (3, hunt.downhill),
                (3 * (len(self.goal.variables) >= _CORNER_VARIABLES and not is_short), hunt.along_edges),
                # Fixing the variables inside functions seldom pays for starting z3 in a short search.
                (not is_large and not (is_short and function_atoms([self.goal.claim])), self._from_models),
                *((0.5 / len(aimed), stage) for other in aimed for stage in (other.scattered, other.downhill)),
                (0.5, self._past_the_bound),
                (not self.goal.variables and budget.left > _THOROUGH, self._by_proof),
                (len(self.goal.variables) == 1 and budget.left > _THOROUGH, self._at_closed_forms),
            ]
            for other in aimed:
                other.allow(hunt.meter.allowance)
            return self._run(budget, stages)

    @staticmethod
    def _run(budget: Budget, stages: list[tuple[float, Stage]]) -> Found | None:
        unit = budget.left / sum(share for share, _ in stages)
        return next((found for share, stage in stages if share and (found := stage(budget.part(share * unit)))), None)

    @cached_property
    def _main(self) -> Hunt:
        return Hunt(self.goal, self.goal.hypotheses, self.prove)

    def _hunt(self, budget: Budget) -> Hunt:
        self._main.allow(int(_ALLOWANCE_PER_UNIT * budget.left))
        return self._main

    @cached_property
    def _failures(self) -> list[tuple[Term, ...]]:
        return [way for way in ways_to_hold(negate(self.goal.claim)) if way]

    @cached_property
    def _aimed(self) -> list[Hunt]:
        """Hunts that take one way for the claim to fail as a further constraint, where that can be solved."""
        solvable = (way for way in self._failures if any(solve(f, v) for f in way for v in variables(f)))
        return [Hunt(self.goal, (*self.goal.hypotheses, *way), self.prove) for way in solvable]

    @cached_property
    def _local(self) -> "Finder | None":
        """For the claim under just the hypotheses about its own variables, where there are many other variables."""
        claim = self.goal.claim
        if not claim.free or len(self.goal.variables) < len(claim.free) + _MANY_VARIABLES // 2:
            return None
        return Finder(Goal(tuple(h for h in self.goal.hypotheses if h.free <= claim.free), claim), self._prover)

    def _from_local(self, budget: Budget) -> Found | None:
        """The other hypotheses may be idle: then any failure of the local goal extends to them."""
        found = self._local.search(budget) if self._local else None
        if found is None:
            return None
        others = [v for v in self.goal.variables if v not in found.witness]
        hunt = Hunt.over(
            others, [lower(substitute(h, found.witness)) for h in self.goal.hypotheses if h.free - set(found.witness)]
        )
        rest = hunt.next_in_range(Budget(_SHORT, budget.deadline))
        return confirm(self.goal, {**found.witness, **rest}, budget, self.prove) if rest else None

    @cached_property
    def _models(self) -> "Models":
        from checkers.search.witness.models import Models

        return Models(self.goal)

    @cached_property
    def _inner_values(self) -> Iterator[Callable[[Budget], Witness | None]]:
        models = self._models
        if not models.inner:
            return iter([lambda _: {}])
        inner = frozenset(models.inner)
        own = [f for f in models.formulas if f.free <= inner]
        hunt = Hunt.over(models.inner, own)
        hunt.allow(self._main.meter.allowance)

        def sources() -> Iterator[Callable[[Budget], Witness | None]]:
            yield hunt.next_in_range
            yield models.relaxed
            while True:
                yield hunt.next_in_range

        return sources()

    def _from_models(self, budget: Budget) -> Found | None:
        while budget.spend(0.5) and (source := next(self._inner_values, None)):
            fixed = source(budget)
            witness = None if fixed is None else self._models.completed(fixed, budget)
            # Far out, sides that evaluation cannot tell apart are merely close, and a proof that they tie would fail.
            prove = self.prove if witness is not None and self._main.is_moderate(witness) else None
            if witness is not None and (found := confirm(self.goal, witness, budget, prove)):
                return self._main.tidied(found, budget)
        return None

    def _by_proof(self, budget: Budget) -> Found | None:
        """A goal without variables has only one point, which may be too close to call with numbers."""
        return confirm(self.goal, {}, budget, self.prove)

    def _at_closed_forms(self, budget: Budget) -> Found | None:
        """Where failure is an equation that our own solver cannot undo, sympy proposes its roots."""
        [v] = self.goal.variables
        for failure in (f for way in self._failures for f in way if f.op == "eq" and f.free and not solve(f, v)):
            from checkers.numeric.symbolic import zeros

            for root in zeros(failure.args[0] - failure.args[1], v):
                if found := confirm(self.goal, {v: root}, budget, self.prove):
                    return found
        return None

    def _past_the_bound(self, budget: Budget) -> Found | None:
        """A witness too large for arithmetic, such as a tower of exponentials: make one side exceed the other by 1."""
        hunt = self._main
        for failure in islice((f for way in self._failures for f in way if f.op in ("lt", "le")), 2):
            for v in (v for v in variables(failure) if v.op == "real"):
                for root in solve(eq(failure.args[0] + 1, failure.args[1]), v)[:1]:
                    others = hunt.starts and hunt.space.witness(hunt.starts[0][1])
                    value = others and closed_value(substitute(root.value, others))
                    if others and value and hunt.is_beyond_reach(value):
                        return hunt.confirmed(others | {v: value}, budget, self.prove)
        return None
