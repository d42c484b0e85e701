"""Refutes a claim with a hidden constant, by values along which the constant that is needed grows without bound."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise, permutations

from flint import arb, ctx

from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.orders import GIVEN, HIDDEN
from checkers.kernel.verdict import point_goal
from checkers.language.terms import ONE, ZERO, Term, call, conj, fresh, num, substitute, subterms
from checkers.numeric.evaluate import Meter, Program
from checkers.numeric.roots import roots
from checkers.numeric.samples import PRECISION, Samples, difference, relations
from checkers.search.budget import Budget
from checkers.search.context import Shared
from checkers.search.theories.calculus.claims import reason
from checkers.search.theories.calculus.workings import Workings
from checkers.search.witness.confirm import Found

Family = dict[Term, Term]

_FAR = (1 << 10, 1 << 40, 1 << 160)
_NEAR = (1 << 3, 1 << 6, 1 << 9)  # for sums, which are added up term by term
_CONSTANTS = [2 ** (j / 4) for j in (*range(24), *range(24, 64, 4))]
_MOST_ORDERS, _MOST_FAMILIES, _MOST_PROOFS = 4, 400, 3
_ALLOWANCE = 20_000
_FIXED = [ONE, num(2), num(Fraction(1, 2)), ZERO, num(-1)]


def diverging(goal: Goal, budget: Budget) -> Found | None:
    with ctx.workprec(PRECISION):
        search = _Families(goal, budget)
        for family in islice(filter(search.diverges, search.candidates()), _MOST_PROOFS):
            with suppress(Rejected):
                failing = point_goal(goal, family)
                work = Workings(failing.hypotheses, Shared(budget).at(failing), reason)
                return Found(family, work.certificate(work.prove(failing.claim)))
    return None


class _Families:
    def __init__(self, goal: Goal, budget: Budget) -> None:
        self.goal, self.budget = goal, budget
        self.unknowns = [x for x in goal.variables if x not in (GIVEN, HIDDEN)]
        self.k = fresh("k", "int" if any(x.op == "int" for x in self.unknowns) else "real", goal.terms)
        has_sums = any(t.op in ("sum", "prod") for t in subterms(*goal.terms))
        self.steps = _NEAR if has_sums else _FAR
        self.samples = Samples([{self.k: arb(step)} for step in self.steps[1:]])

    def candidates(self) -> Iterator[Family]:
        """Those that move fewest variables come first."""
        defined = [x for x in self.unknowns if any(h.op == "eq" and x in h.args for h in self.goal.hypotheses)]
        free = [x for x in self.unknowns if x not in defined]
        seen: set[frozenset[tuple[Term, Term]]] = set()
        for moving in (0, 1, 2):
            for order in islice(permutations(free), _MOST_ORDERS):
                start = {GIVEN: num(2)} if GIVEN in self.goal.variables else {}
                for family in islice(self._extended(start, [*order, *defined], moving), _MOST_FAMILIES // 8):
                    if (key := frozenset(family.items())) not in seen and len(seen) < _MOST_FAMILIES:
                        seen.add(key)
                        yield family

    def _extended(self, family: Family, rest: list[Term], moving: int) -> Iterator[Family]:
        """`moving` more variables go to an open end of their range."""
        if len(rest) < moving or not self.budget.spend(0.2):
            return
        if not rest:
            yield family
            return
        x, k = rest[0], self.k
        own = [substitute(h, family) for h in self.goal.hypotheses if x in h.free and h.free <= {x, *family}]
        ends = [lower(root) for h in own for r in relations(h) for root in roots(lower(difference(r)), x)]
        ends = [lower(call("floor", end)) + step for end in ends for step in (0, 1)] if x.op == "int" else ends

        def allowed(values: list[Term]) -> Iterator[Term]:
            for value in dict.fromkeys(map(lower, values)):
                holds = lower(substitute(conj(*own), {x: value}))
                is_defined = all(
                    v.is_finite() for t in (value, *map(difference, relations(holds))) for v in self.samples.values(t)
                )
                if (x.op == "real" or is_integer(value)) and is_defined and self.samples.allows(holds):
                    yield value

        inside = [(a + b) / 2 for a, b in pairwise(ends)] + [end + 1 for end in ends]
        still = [*allowed([e for e in ends if e.free]), *islice(allowed([*_FIXED, *ends, *inside]), 2)]
        paths = [
            k,
            1 / k,
            -k,
            *(end + side / k for end in ends for side in (1, -1)),
            *(end * k for end in ends if end.free),
        ]
        for values, spent in ((still, 0), (allowed([*paths, call("exp", k)]) if moving else (), 1)):
            for value in values:
                yield from self._extended({**family, x: value}, rest[1:], moving - spent)

    def diverges(self, family: Family) -> bool:
        claim, meter = lower(substitute(self.goal.claim, family)), Meter(_ALLOWANCE)
        program = Program([claim], [self.k, HIDDEN], meter)

        def needed(step: int) -> int:
            """The position of the least constant that serves."""
            low, high = -1, len(_CONSTANTS)
            while high - low > 1:
                middle = (low + high) // 2
                [margin] = program([arb(step), arb(_CONSTANTS[middle])])
                self.budget.spend(meter.read())
                low, high = (middle, high) if margin < 0 else (low, middle)
            return high

        if not (last := needed(self.steps[-1])) or last == len(_CONSTANTS):
            return bool(last)
        return needed(self.steps[0]) < needed(self.steps[1]) < last
