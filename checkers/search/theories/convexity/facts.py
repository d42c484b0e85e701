"""What each class says of its function at the points that occur in a goal."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations, product

from checkers.kernel.canonical import canonical, polynomial
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.terms import ORIGIN, ZERO, Term, call
from checkers.search.atoms import RELATIONS, lemma
from checkers.search.theories.convexity.functions import (
    AT_POINTS,
    Function,
    classes,
    distinct,
    occurrences,
    opened_at,
    points_of,
    templates,
)
from checkers.search.theories.convexity.gradients import affine, gradient_rules

_MOST_POINTS, _MOST_INSTANCES = 6, 36


def instances(goal: Goal, is_rich: bool) -> tuple[Lemma, ...]:
    """Unless `is_rich`, only the plainest inequalities, from the points whose gradient or subgradient is written."""
    terms = (goal.claim, *goal.hypotheses)
    slopes = distinct(t for term in terms for t in occurrences(term) if t.op == "grad")
    found = [fact for slope in slopes for fact in gradient_rules(Function.of(slope), slope.args[2])]
    known = classes(goal)
    # The next iterate is worth a look even where the goal does not read a function at it.
    equations = [c for h in goal.hypotheses for c, bound in templates(h, ()) if c.op == "eq" and not bound]
    iterates = [c.args[0] for c in equations if is_rich and c.args[0].op == "app" and c.args[0].sort == "vector"]
    found += (fact for entry in known for fact in entry.lemmas)
    claims = distinct(entry.claim for entry in known)
    for h in goal.hypotheses:
        for claim, bound in templates(h, ()):
            if bound and claim.op in RELATIONS and all(x.op != "int" for x in bound):
                found += _at_points(h, claim, bound, terms, iterates)
                found += _constrained_minima(claim, bound, claims, terms)
                for function, point in _minimisers(claim, bound, terms):
                    zero = ORIGIN if point.sort == "vector" else ZERO
                    found.append(function.axiom("subgradient_by_bounds", point, zero))
                    claims.append(call("subgradient", *function, point, zero))
    # The rules for a gradient bring in those of its parts.
    terms += tuple(t for fact in found if fact.name.startswith("gradient_") for t in _parts(fact))
    groups: dict[Term, list[Term]] = {}
    for claim in claims:
        groups.setdefault(Function.of(claim).key, []).append(claim)
    for group in groups.values():
        found += _Member(group, (*terms, *claims), is_rich).facts()
    return tuple(dict.fromkeys(found))


def _parts(fact: Lemma) -> Iterator[Term]:
    return (t for t in occurrences(instance(fact)) if t.op in ("grad", "app"))


def _at_points(
    hypothesis: Term, claim: Term, bound: Sequence[Term], terms: Sequence[Term], extra: Sequence[Term]
) -> Iterator[Lemma]:
    """An inequality for all vectors, or all reals, at each choice of the points that occur."""
    choices = [
        distinct([*points_of(Function(claim, x), terms), *(p for p in extra if p.sort == x.sort)])[:_MOST_POINTS]
        for x in bound
    ]
    for values in islice(product(*choices), _MOST_INSTANCES):
        yield from (fact for known in opened_at(hypothesis, values) for fact in known.lemmas)


def _minimisers(claim: Term, bound: Sequence[Term], terms: Sequence[Term]) -> Iterator[tuple[Function, Term]]:
    """The function and the point, if the claim says that nothing is below the value there."""
    if claim.op == "le" and len(bound) == 1 and bound[0] not in claim.args[0].free:
        function = Function(claim.args[1], bound[0])
        yield from (
            (function, p) for p in points_of(function, terms) if canonical(function.at(p) - claim.args[0]) == ZERO
        )


def _constrained_minima(
    claim: Term, bound: Sequence[Term], claims: Sequence[Term], terms: Sequence[Term]
) -> Iterator[Lemma]:
    sets = [Function.of(c) for c in claims if c.op == "closed_convex"]
    for (function, point), members in product(_minimisers(claim, bound, terms), sets):
        for other in points_of(members, terms):
            yield lemma("minimum_in_set", function.term, members.term, point, other)


def _share(point: Term, u: Term, v: Term) -> Term | None:
    """b, if the point is plainly b*u + (1 - b)*v."""
    line = affine(point, u) if u.is_variable else None
    return line[0] if line and not polynomial(lower(line[1] - (1 - line[0]) * v)) else None


class _Member:
    """One function, with all that is claimed of it."""

    def __init__(self, claims: list[Term], terms: Sequence[Term], is_rich: bool) -> None:
        self.f, self.claims, self.is_rich = Function.of(claims[0]), claims, is_rich
        self.points = points_of(self.f, terms)[:_MOST_POINTS]
        self.pairs = list(permutations(self.points, 2))
        own = [t for term in terms for t in occurrences(term) if t.op in AT_POINTS]
        negated = Function(lower(-self.f.body), self.f.x).key if self.f.body.sort == "number" else None
        self.written = [t for t in own if Function.of(t).key in (self.f.key, negated)]
        self.is_differentiable = any(t.op in ("smooth", "differentiable", "grad") for t in (*claims, *self.written))
        self.subgradients = [t.args[2:] for t in claims if t.op == "subgradient"]
        sloped = {canonical(t.args[2]) for t in self.written}
        self.sloped = [p for p in self.points if is_rich or canonical(p) in sloped]

    def constants(self, op: str) -> list[Term]:
        return [t.args[2] for t in self.claims if t.op == op]

    def facts(self) -> Iterator[Lemma]:
        f, ops = self.f, {claim.op for claim in self.claims}
        if "closed_convex" in ops:
            yield from self._set()
        elif f.body.sort == "vector":
            for a in self.constants("lipschitz"):
                yield from (f.axiom("lipschitz_map", a, *pair) for pair in combinations(self.points, 2))
        else:
            yield from self._convex()
            yield from self._smooth()
            yield from self._lipschitz()
        if "increasing" in ops:
            yield from (lemma("increasing_order", f.term, *pair) for pair in self.pairs)
            yield from (lemma("increasing_slope", f.term, u) for u in self.sloped if self.is_differentiable)

    def _set(self) -> Iterator[Lemma]:
        projected = distinct(t.args[2] for t in self.written)
        members = distinct([*(p for p in self.points if p not in projected), *self.written, *projected])
        yield from (lemma("projection", self.f.term, u, w) for u in projected for w in members)

    def _convex(self) -> Iterator[Lemma]:
        f, moduli = self.f, self.constants("strongly_convex")
        for (u, v), p in product(combinations(self.points, 2), self.points) if moduli else ():
            if p not in (u, v) and (share := _share(p, u, v)):
                yield from (f.axiom("convex_chord", a, u, v, share) for a in moduli)
        if self.is_differentiable:
            yield from (f.axiom("subgradient_unique", *pair) for pair in self.subgradients)
            yield from (f.axiom("convex_tangent", a, u, v) for a in moduli for u, v in self.pairs if u in self.sloped)
        else:
            # With nothing else to go on, convexity gives a subgradient at each point.
            chosen = self.sloped if self.is_rich or self.subgradients or self.written else self.points
            given = {canonical(u) for u, _ in self.subgradients if not any(t.op == "subgrad" for t in self.written)}
            for u in (u for u in chosen if moduli and canonical(u) not in given):
                yield from (f.axiom("convex_subgrad", a, u) for a in moduli)
                self.subgradients.append((u, call("subgrad", *f, u)))
        for (u, w), v in product(self.subgradients, self.points):
            if canonical(u) != canonical(v):
                yield f.axiom("subgradient_bound", u, w, v)
                yield from (f.axiom("convex_growth", a, u, w, v) for a in moduli if a != ZERO)

    def _smooth(self) -> Iterator[Lemma]:
        f = self.f
        for b in self.constants("smooth"):
            yield f.axiom("smooth_definition", b)
            yield from (f.axiom("smooth_bound", b, u, v) for u, v in self.pairs if u in self.sloped)
            gradient = Function(call("grad", *f, f.x), f.x)
            name = "lipschitz_map" if f.x.op == "vector" else "lipschitz_bound"
            yield from (gradient.axiom(name, b, *pair) for pair in combinations(self.sloped, 2))
            if self.is_rich:
                moduli = self.constants("strongly_convex")
                yield from [f.axiom("smooth_weakly_convex", b)] * (not moduli)
                yield from (f.axiom("smooth_convex", a, b, *pair) for a in moduli or [-b] for pair in self.pairs)
                if any(w in (ORIGIN, ZERO) for _, w in self.subgradients) and not moduli:
                    yield from self._descents(b)

    def _descents(self, b: Term) -> Iterator[Lemma]:
        """A gradient step from any point stays above the minimum."""
        f = self.f
        for u in self.points:
            step = lower(u - call("grad", *f, u) / b)
            yield f.axiom("smooth_bound", b, u, step)
            yield from (f.axiom("subgradient_bound", p, w, step) for p, w in self.subgradients)

    def _lipschitz(self) -> Iterator[Lemma]:
        f = self.f
        for a in self.constants("lipschitz"):
            yield from (f.axiom("lipschitz_bound", a, *pair) for pair in combinations(self.points, 2))
            yield from (f.axiom("subgradient_size", a, *pair) for pair in self.subgradients)
            yield from (f.axiom("gradient_size", a, u) for u in self.sloped if self.is_differentiable)
