"""What a tactic may ask about a goal's hypotheses. Every answer is a guess, to be proved if a plan relies on it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import ctx

from checkers.kernel.canonical import polynomial, polynomial_term
from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import TRUE, ZERO, Term, call, le, lt, variables
from checkers.numeric.roots import roots
from checkers.numeric.samples import PRECISION, Point, Samples, difference, relations, sample
from checkers.search import tuned
from checkers.search.atoms import size, transcendentals
from checkers.search.budget import Budget
from checkers.search.real.factoring import Form, factored


class Bound(NamedTuple):
    value: Term
    side: int  # 1 if the variable lies above the value, -1 if below

    def formula(self, x: Term, strict: bool = False) -> Term:
        return (lt if strict else le)(*(self.value, x)[:: self.side])


@lru_cache(maxsize=1 << 6)
def _points(hypotheses: tuple[Term, ...], names: frozenset[Term]) -> Sequence[Point]:
    """The same few ranges come up in one search after another."""
    with ctx.workprec(PRECISION):
        return sample(hypotheses, variables(*names)).points


class Shared:
    """What all the goals of one search have in common."""

    def __init__(self, budget: Budget, kernel_context: Any = None) -> None:
        self.budget, self.kernel_context = budget, kernel_context
        self.open_tactics: tuple[object, ...] = ()
        self.drawn: dict[tuple[tuple[Term, ...], frozenset[Term]], Samples] = {}
        self._contexts: dict[tuple[tuple[Term, ...], frozenset[Term]], Context] = {}

    def at(self, goal: Goal) -> Context:
        key = (goal.hypotheses, goal.claim.free.union(*(h.free for h in goal.hypotheses)))
        if key not in self._contexts:
            self._contexts[key] = Context(*key, self)
        return self._contexts[key]

    def draw(self, hypotheses: tuple[Term, ...], names: frozenset[Term]) -> Samples:
        """The points of a wider range serve again if they all lie in this one."""
        wider = next(
            filter(None, (self.drawn.get((hypotheses[:n], names)) for n in range(len(hypotheses))[::-1])), None
        )
        if wider and all(all(wider.truths(h)) for h in hypotheses):
            samples = wider
        else:
            samples = Samples(_points(hypotheses, names))
            self.budget.spend(
                (1 + len(names) + tuned.PART_UNITS * len(hypotheses)) * (1 if samples else tuned.EMPTY_RANGE_COST)
            )
        self.drawn[hypotheses, names] = samples
        return samples


class Context:
    """Some hypotheses, and what has been worked out under them. Points are drawn only if `samples` is asked for."""

    def __init__(self, hypotheses: tuple[Term, ...], names: frozenset[Term], shared: Shared) -> None:
        self.hypotheses, self.names, self.shared, self.budget = hypotheses, names, shared, shared.budget
        self._forms: dict[Term, Form | None] = {}
        self._bounds: dict[Term, list[Bound]] = {}

    @property
    def kernel(self) -> Any:
        """The context in which the kernel will check the proof."""
        return self.shared.kernel_context

    def nesting(self, tactic: object) -> int:
        """How many plans of this tactic the present goal lies beneath."""
        return self.shared.open_tactics.count(tactic)

    def at(self, goal: Goal) -> Context:
        return self.shared.at(goal)

    def assuming(self, *formulas: Term) -> Context:
        return self.at(Goal.of([*self.hypotheses, *formulas], TRUE))

    @cached_property
    def samples(self) -> Samples:
        return self.shared.draw(self.hypotheses, self.names)

    def supports(self, goal: Goal) -> bool:
        """Whether this other goal's claim looks defined and true at its sample points."""
        samples = self.at(goal).samples
        return samples.allows(goal.claim) and all(samples.is_finite(difference(r)) for r in relations(goal.claim))

    def joined(self, name: Term, value: Term) -> Context:
        """The same points, each with its value of a new variable."""
        values = zip(self.samples.points, self.samples.values(value), strict=True)
        wider = Context(self.hypotheses, self.names | {name}, self.shared)
        wider.samples = Samples([{**point, name: v} for point, v in values if v.is_finite()])
        return wider

    def form(self, term: Term) -> Form | None:
        if term not in self._forms:
            self.budget.spend(1 + tuned.FACTORING_UNITS * size(term))
            try:
                form = self._forms[term] = factored(term, self.samples)
                self.budget.spend(tuned.PART_UNITS * len(form.lemmas))
            except Rejected:
                self._forms[term] = None
        return self._forms[term]

    def weight(self, term: Term) -> float:
        if not term.free:
            return 0
        form = self.form(term)
        return form.weight if form else tuned.UNFACTORED_WEIGHT

    def simplified(self, term: Term) -> Term:
        form = self.form(term) if term.args else None
        return min((term, form.term), key=size) if form else term

    def zeros(self, f: Term, x: Term) -> list[Term]:
        """Values of x at which f may vanish or change sign."""
        found = list(roots(f, x))
        if not found and (form := self.form(f)):
            found = [root for factor, _ in form.factors for root in roots(factor, x) or self._log_roots(factor, x)]
        return [self.simplified(root) for root in found if any(v.is_finite() for v in self.samples.values(root))]

    def _log_roots(self, f: Term, x: Term) -> list[Term]:
        """Two products of powers are equal where their logarithms are."""
        sides = [lower(polynomial_term({m: abs(c)})) for m, c in polynomial(f).items()]
        has_powers = any(atom.op == "exp" and x in atom.free for atom in transcendentals(f))
        if len(sides) != 2 or not has_powers or any(self.samples.strict_sign(side) != 1 for side in sides):
            return []
        form = self.form(call("log", sides[0]) - call("log", sides[1]))
        return [root for factor, k in form.factors if k > 0 for root in roots(factor, x)] if form else []

    def marks(self, x: Term) -> list[Term]:
        """The values of x at which some hypothesis changes."""
        mentions = [r for h in self.hypotheses for r in relations(h) if x in r.free]
        return list(dict.fromkeys(root for r in mentions for root in self.zeros(difference(r), x)))

    def bounds(self, x: Term) -> list[Bound]:
        """Those that no other makes idle."""
        if x not in self._bounds:
            samples = self.samples
            found = [Bound(v, side) for v in self.marks(x) if samples.is_finite(v) and (side := samples.sign(x - v))]
            for bound in found[::-1]:
                rivals = [b for b in found if b.side == bound.side and b != bound and b.value.free <= bound.value.free]
                if any(samples.sign(b.value - bound.value) in (0, bound.side) for b in rivals):
                    found.remove(bound)
            self._bounds[x] = found
        return self._bounds[x]

    def tight_bounds(self, x: Term) -> list[Bound]:
        """Those that are the best on their side somewhere."""
        bounds = self.bounds(x)
        return [b for b in bounds if not any(c.side == b.side == self.samples.sign(c.value - b.value) for c in bounds)]

    def ordered(self, low: Term, high: Term) -> list[Term]:
        """The strongest of low < high and low <= high that the points allow, unless it says nothing."""
        if not (low.free or high.free) or self.samples.sign(high - low) != 1:
            return []
        return [lt(low, high) if self.samples.strict_sign(high - low) else le(low, high)]

    def is_strict(self, x: Term, value: Term) -> bool:
        """Whether a hypothesis keeps x away from this value."""
        strict = [h if h.op == "lt" else h.args[0] for h in self.hypotheses if x in h.free and h.op in ("lt", "not")]
        return any(value in self.zeros(difference(r), x) for r in strict if r.op in ("lt", "eq"))

    def without(self, x: Term) -> list[Term]:
        """What the hypotheses say of the other variables."""
        kept = [h for h in self.hypotheses if x not in h.free]
        lows, highs = ([b.value for b in self.bounds(x) if b.side == side] for side in (1, -1))
        pairs = [(a, b) for a in lows for b in highs if a.free or b.free]
        gaps = [(lt if self.is_strict(x, a) or self.is_strict(x, b) else le)(a, b) for a, b in pairs]
        linked = [y for y in variables(*(h for h in self.hypotheses if x in h.free)) if y != x]
        signs = [fact for y in linked if all(h.free != {y} for h in kept) for fact in self.ordered(ZERO, y)]
        return kept + [gap for gap in gaps if self.samples.allows(gap)] + signs
