"""Suprema: at a critical point, at an end, or as the limit at an infinite end."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import arb

from checkers.kernel.certificate import Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, body_at, call, conj, eq, extent, implies, le, lt, negate, num
from checkers.numeric.calculus import highest
from checkers.numeric.operations import fraction
from checkers.numeric.samples import Samples, difference
from checkers.search.atoms import at, atoms, coefficient, lemma, replaced
from checkers.search.real.rewriting import branches
from checkers.search.real.slopes import slope
from checkers.search.theories.calculus.integrals import Value, converging
from checkers.search.theories.calculus.limits import limits_in
from checkers.search.theories.calculus.workings import MAIN_UNITS, Known, Stuck, Undetermined, Workings, first_of, need
from checkers.theories.limits import path


class Supremum:
    def __init__(self, work: Workings, atom: Term) -> None:
        self.work, self.atom, self.x = work, atom, work.fresh(atom.args[1], atom)
        self.f, self.ends = lower(body_at(atom, self.x)), atom.args[2:]
        self.inside = work.assuming(extent(atom, self.x))

    def points(self) -> list[Term]:
        """Where the largest value may be."""
        found: list[Term] = []
        if is_core(self.f):
            context = self.inside.about(self.f, self.x)
            kinks = [lower(Term.__sub__(*branches(t))) for t in atoms(["abs", "min", "max"], self.f)]
            for g in (*filter(None, [slope(self.f, self.x)]), *kinks):
                found += context.zeros(g, self.x)
        return list(dict.fromkeys([*found, *(end for end in self.ends if end.sort == "number")]))

    def far_ends(self) -> list[Term]:
        return [path(end, 1, self.x) for end in self.ends if end.sort != "number"]

    def _bounds(self, value: Term) -> bool:
        return self.inside.samples(self.f, value).allows(le(self.f, value))

    def value(self) -> Value:
        work = self.work
        need(is_core(self.f))
        candidates = [(at(self.f, self.x, point), point) for point in self.points()]
        for value, point in candidates:
            is_inside = work.samples(self.atom).allows(extent(self.atom, point))
            if is_inside and work.samples(value).is_finite(value) and self._bounds(value):
                short = work.about(value).simplified(value)
                above = work.axiom("sup_bound", self.atom, short, units=MAIN_UNITS)
                facts = above, work.axiom("sup_member", self.atom, point), work.prove(eq(short, value), MAIN_UNITS)
                return short, work.derive(conj(converging(self.atom), eq(self.atom, short)), *facts)
        for far in self.far_ends():
            with suppress(Rejected):
                limit = limits_in(work, self.x).of(at(self.f, self.x, far))
                need(not limit.infinity and self._bounds(limit.value))
                above = work.axiom("sup_bound", self.atom, limit.value, units=MAIN_UNITS)
                claim = conj(converging(self.atom), eq(self.atom, limit.value))
                return limit.value, work.derive(claim, above, self._reaching(far))
        samples = work.samples(self.atom)
        cases = [part for _, point in candidates for part in extent(self.atom, point).args if part.is_formula]
        cases += [extent(self.atom, point) for _, point in candidates]
        cases += [le(a, b) for a, _ in candidates for b, _ in candidates]
        for case in map(lower, cases):
            if case.op == "le" and samples.divides(case) and samples.divides(lt(*case.args)):
                raise Undetermined(case)
        raise Stuck

    def _reaching(self, far: Term) -> Known:
        """If it is finite, it is at least the limit along this path. That limit is then finite."""
        work, limits, f = self.work, limits_in(self.work, self.x), at(self.f, self.x, far)
        limit, exists = limits.of(f), converging(self.atom)
        claim = negate(exists) if limit.infinity else implies(exists, le(limit.value, self.atom))
        # Otherwise the values along the path would eventually exceed it.
        past, inside = lt(self.atom, f), lower(extent(self.atom, far))
        bad = conj(exists, past)
        link = work.derive(implies(inside, negate(bad)), lemma("sup_member", self.atom, far))
        facts = [limit.known, limits.following(negate(bad), inside, link=link)]
        value = ZERO if limit.infinity else limit.value
        rules = [
            lemma("tends_above", limits.function(f), value, self.atom),
            lemma("eventually_once", limits.function(bad)),
        ]

        def joined(inner: Workings) -> Known:
            sure = limits_in(inner, self.x)
            return sure.following(bad, past, link=inner.derive(implies(past, bad), inner.prove(exists)))

        facts.append(work.supposing(conj(exists, call("eventually", past, self.x)), joined))
        return work.derive(claim, *facts, *rules)

    def divergence(self) -> Known:
        limits = limits_in(self.work, self.x)
        rising = (far for far in self.far_ends() if limits.of(at(self.f, self.x, far)).infinity > 0)
        return first_of(*(partial(self._reaching, far) for far in rising))

    def summit(self) -> tuple[Term, Term]:
        """Without parameters: a rational point close to the best, and a little more than the value there."""
        need(not self.atom.free and is_core(self.f))
        low, high = (Samples([{}]).values(end)[0] for end in self.ends)
        point, value = highest(lambda x: Samples([{self.x: x}]).values(self.f)[0], low, high)
        exact, size = fraction(point), fraction(value + abs(value) / 8 + arb(1))
        if exact is None or size is None:
            raise Stuck
        return num(exact.limit_denominator(10**9)), num(Fraction(int(size) + 1))

    def convergence(self) -> Known:
        work = self.work
        known = first_of(
            lambda: work.axiom("sup_continuous", self.atom),
            lambda: self.value()[1],
            lambda: work.axiom("sup_bound", self.atom, self.summit()[1], units=MAIN_UNITS),
            self._by_hypothesis,
        )
        return work.derive(converging(self.atom), known)

    def _by_hypothesis(self) -> Known:
        """A bound on an arbitrary function, or the body's value at an end."""
        told = [
            t
            for h in self.work.hypotheses
            if h.op == "forall/2"
            for r in atoms(["le", "lt"], h.args[0])
            for t in r.args
            if h.args[1] not in t.free
        ]
        bounds = [*told, *(-t for t in told), *(at(self.f, self.x, p) for p in self.points()), ZERO]
        return first_of(*(partial(self.work.axiom, "sup_bound", self.atom, b) for b in dict.fromkeys(bounds)))


def attempts(work: Workings, claim: Term) -> Iterator[Callable[[], Known]]:
    """For a claim that is linear in a supremum: bound the body, or take a point."""
    f = lower(difference(claim)) if claim.op in ("le", "lt") else ZERO
    sups = atoms(["sup"], f)
    weights = {atom: coefficient(f, atom) for atom in sups}
    signs = {atom: work.sign(c) for atom, c in weights.items() if c is not None}
    for atom in sorted(signs, key=signs.__getitem__)[:1]:
        made = Supremum(work, atom)
        bound = lower(-replaced(f, {atom: ZERO}) / (weights[atom] or ZERO))
        if signs[atom] < 0:
            yield partial(_from_above, made, claim, bound)
        else:
            yield partial(_from_below, made, claim)


def _from_above(made: Supremum, claim: Term, bound: Term) -> Known:
    work = made.work
    if claim.op == "lt":
        top = at(made.f, made.x, made.summit()[0])
        middle = fraction(Samples([{}]).values(lower((top + bound) / 2))[0])
        bound = bound if middle is None else num(middle.limit_denominator(10**12))
    fact = work.axiom("sup_bound", made.atom, bound, units=MAIN_UNITS)
    return first_of(
        lambda: work.derive(claim, fact), lambda: work.opaquely(claim, atoms(["sup"], claim), [fact], MAIN_UNITS)
    )


def _from_below(made: Supremum, claim: Term) -> Known:
    """The point may be any variable of the claim that lies in the range."""
    work, sups = made.work, atoms(["sup"], claim)
    points = [
        *(v for v in sorted(claim.free, key=str) if v.sort == "number" and v not in made.atom.free),
        *made.points(),
    ]
    points += [a for t in atoms(["app"], claim) for a in t.args if a.sort == "number"]
    with suppress(Rejected):
        points.insert(0, made.summit()[0])
    facts = []
    for atom in sups:
        for point in dict.fromkeys(points):
            with suppress(Rejected):
                facts.append(work.axiom("sup_member", atom, point))
    ways = [[fact] for fact in facts] if len(sups) == 1 and is_core(claim) else [facts]
    return first_of(*(partial(work.opaquely, claim, sups, way, MAIN_UNITS / 2) for way in ways))
