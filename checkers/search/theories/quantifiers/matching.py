"""Instances of forall hypotheses at the indices and points that occur in a goal."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical, polynomial
from checkers.kernel.certificate import Goal, Lemma, Rejected, is_core
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import integral, is_integer, lower
from checkers.language.errors import InputError
from checkers.language.terms import (
    BINDERS,
    TRUE,
    ZERO,
    Term,
    body_at,
    conj,
    conjuncts,
    extent,
    fresh,
    implies,
    num,
    renamed,
    subterms,
)
from checkers.numeric.roots import roots
from checkers.numeric.samples import difference
from checkers.search.atoms import at, is_inequality, lemma
from checkers.search.theories.quantifiers.deductions import Deductions, Place, is_quantified

_MOST_VALUES, _MOST_INSTANCES, _MOST_HYPOTHESES = 8, 40, 150
_POINTWISE = ("grad", "subgrad", "proj")


@lru_cache(maxsize=1 << 14)
def places(term: Term, bound: frozenset[Term] = frozenset()) -> tuple[Place, ...]:
    """Where the term applies a named function, a gradient or a projection, also beneath binders."""
    inner = bound | {term.args[1]} if term.op in BINDERS else bound
    found = [p for i, arg in enumerate(term.args) for p in places(arg, bound if i else inner)]
    if term.op == "app" or term.op in _POINTWISE:
        head, args = (term.value, term.args) if term.op == "app" else (term.op, term.args[2:])
        found.append(Place(head, tuple(a if a.free.isdisjoint(bound) else None for a in args)))
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=1 << 14)
def _normal(place: Place) -> Place:
    return Place(place.head, tuple(a and canonical(a) for a in place.args))


def occurrences(known: Deductions) -> list[Place]:
    """The claim's come first."""
    hypotheses = known.goal.hypotheses[len(known.original.hypotheses) * known.is_focused :]
    terms = (known.goal.claim, *(h for h in hypotheses if not is_quantified(h)))
    return list({_normal(p): p for p in (*(p for t in terms for p in places(t)), *known.wanted)}.values())


def guarded_parts(formula: Term, guard: Term = TRUE) -> Iterator[tuple[Term, Term]]:
    """Each part that the formula asserts, after the condition under which it does."""
    for part in conjuncts(formula):
        if part.op == "implies":
            yield from guarded_parts(part.args[1], conj(guard, part.args[0]))
        else:
            yield guard, part


def _aligned(pattern: Term, term: Term, x: Term) -> Iterator[Term]:
    """What stands in the term where x stands in the pattern."""
    if pattern == x and term.sort == x.sort:
        yield term
    elif x in pattern.free and (pattern.op, pattern.value) == (term.op, term.value) and pattern.op not in BINDERS:
        for a, b in zip(pattern.args, term.args, strict=False):
            yield from _aligned(a, b, x)


@lru_cache(maxsize=1 << 14)
def _solutions(pattern: Term, term: Term, x: Term, others: frozenset[Term]) -> tuple[Term, ...]:
    """The values of x that make the pattern the term, for some values of the other variables."""
    slope = polynomial(pattern).get(((x, 1),))
    rest = canonical(pattern - num(slope) * x) if slope else pattern
    if pattern != x and slope and x not in rest.free and rest.free.isdisjoint(others):
        found: Iterable[Term] = [canonical((term - rest) / slope)]
    else:
        found = _aligned(pattern, term, x)
    return tuple(v for v in found if x.op != "int" or is_integer(v))


def _core(formula: Term, variables: tuple[Term, ...] = ()) -> tuple[Term, frozenset[Term]]:
    """What a formula says beneath its guards and quantifiers, and the variables of those."""
    if formula.op == "implies":
        return _core(formula.args[1], variables)
    return (
        _core(formula.args[0], (*variables, formula.args[1]))
        if formula.op in QUANTIFIERS
        else (formula, frozenset(variables))
    )


class _Rule:
    """One part of what a forall says of its variable."""

    def __init__(self, part: Term, x: Term, is_wide: bool) -> None:
        self.x, (self.core, self.others) = x, _core(part)
        self.patterns = [p for p in places(self.core) if any(a and x in a.free for a in p.args)]
        own = [p for p in self.patterns if all(a and a.free.isdisjoint(self.others) for a in p.args)]
        # A recurrence reads one function at several places, so each of its instances may call for another.
        self.chained = [p for p in own if sum(q.head == p.head for q in own) > 1]
        if self.core.op == "eq" and self.core.args[0].op == "app" and not self.chained and not is_wide:
            named = places(self.core.args[0])[-1]
            self.patterns = [named] if named in self.patterns else self.patterns

    def matches(self, pattern: Place, place: Place) -> Iterator[Term]:
        if pattern.head == place.head:
            pairs = [(a, b) for a, b in zip(pattern.args, place.args, strict=True) if a and b]
            if not any(a.op == b.op == "num" and a != b for a, b in pairs):
                yield from (v for a, b in pairs if self.x in a.free for v in _solutions(a, b, self.x, self.others))

    def reads(self, value: Term) -> set[Place]:
        return {_normal(Place(p.head, tuple(a and at(a, self.x, value) for a in p.args))) for p in self.chained}

    def looks_back(self, pattern: Place) -> bool:
        """Whether no other place of its function has a later index."""
        pairs = (
            pair for q in self.chained if q.head == pattern.head for pair in zip(pattern.args, q.args, strict=True)
        )
        return not any(a and b and (gap := canonical(b - a)).op == "num" and gap.value > 0 for a, b in pairs)

    def values(self, present: list[Place], fits: "_Fits", is_wide: bool) -> list[Term]:
        """A recurrence is taken where it links places that occur, and then at each place that is still left out."""
        found = [(v, p, o) for o in present for p in self.patterns for v in self.matches(p, o) if fits(v)]
        if self.chained and not is_wide:
            known = set(map(_normal, present))
            closed = [v for v, _, _ in found if self.reads(v) <= known]
            linked = {place for v in closed for place in self.reads(v)}
            rest = [(v, p) for v, p, o in found if _normal(o) not in linked]
            is_new = [not linked or (p in self.chained and self.looks_back(p)) or self.x.op != "int" for _, p in rest]
            return closed + [v for (v, _), wanted in zip(rest, is_new, strict=True) if wanted]
        return [v for v, _, _ in found]


class _Fits(NamedTuple):
    """Whether a value may lie in a quantifier's range."""

    known: Deductions
    part: Term
    x: Term

    def __call__(self, value: Term) -> bool:
        with suppress(InputError):  # a random value cannot go inside E(...)
            return self.known.settled(at(self.part, self.x, value)) != TRUE
        return False


def _points(goal: Goal, rule: _Rule, is_wide: bool) -> list[Term]:
    """For a variable that no function's argument gives away: the goal's own variables and points of its sort."""
    x, terms = rule.x, [goal.claim, *(h for h in goal.hypotheses if not is_quantified(h))]
    inside = list(subterms(*terms, enter=lambda t: t.op not in BINDERS))
    functions = [t for t in subterms(rule.core) if t.op in ("exp", "log", "abs", "pow", "sin", "cos") and x in t.free]
    alike = [(f, t) for f in functions for t in inside if (f.op, f.args[1:]) == (t.op, t.args[1:])]
    found = [v for f, t in alike if f.op != "pow" for v in _solutions(f.args[0], t.args[0], x, rule.others)]
    if any(f.op != "pow" for f in functions) and not is_wide:
        return found
    found += [v for f, t in alike for v in _solutions(f.args[0], t.args[0], x, rule.others)]
    found += [t for t in inside if t.op == x.op or (x.op == "vector" == t.sort and t.op in ("app", *_POINTWISE))]
    best = [v for v in _turning_points(rule.core, x) if v.free.isdisjoint(rule.others)] if x.op == "real" else []
    return [*best, *found, *[ZERO] * (x.op == "real")]


def _turning_points(relation: Term, x: Term) -> list[Term]:
    """Where a bound that holds for every x is at its best."""
    with suppress(Rejected):
        if is_inequality(relation) and is_core(slope := canonical(derivative(difference(relation), x))):
            return list(roots(slope, x))
    return []


def _instances(
    known: Deductions, formula: Term, present: list[Place], is_wide: bool, reasons: tuple[Lemma, ...] = ()
) -> Iterator[tuple[Term, tuple[Lemma, ...]]]:
    for guard, whole in guarded_parts(formula):
        if whole.op not in QUANTIFIERS:
            yield from [(implies(guard, whole), reasons)] * bool(reasons)
            continue
        x = fresh("#x", whole.args[1].op, [whole])
        for condition, part in guarded_parts(body_at(whole, x), lower(extent(whole, x))):
            rule, statement = _rule(part, x, is_wide), implies(conj(guard, condition), part)
            values = rule.values(present, _Fits(known, statement, x), is_wide)
            if x not in part.free or not any(any(rule.matches(p, p)) for p in rule.patterns) or is_wide:
                is_needed = not rule.patterns or x.op != "int"
                values += _points(known.goal, rule, is_wide) if is_needed else []
                values += [end for end in whole.args[2:] if not rule.patterns and is_integer(end)]
            for value in islice({canonical(v): v for v in values}.values(), _MOST_VALUES):
                fact = implies(integral(value) if x.op == "int" else TRUE, at(statement, x, value))
                why = (*reasons, lemma("specialised", whole, value))
                yield from _instances(known, fact, present, is_wide, why)


_rule = lru_cache(maxsize=1 << 10)(_Rule)


def instantiate(known: Deductions, is_wide: bool = False) -> None:
    """One round. With `is_wide`, recurrences are followed in both directions, and any point may be tried."""
    present = occurrences(known)
    heads = {p.head for p in present}
    for hypothesis in filter(is_quantified, known.goal.hypotheses):
        own = {p.head for p in places(hypothesis)}
        if own and heads.isdisjoint(own) and not is_wide:
            continue
        for fact, reasons in islice(_instances(known, hypothesis, present, is_wide), _MOST_INSTANCES):
            if len(known.goal.hypotheses) < _MOST_HYPOTHESES:
                known.conclude(fact, *reasons)


def with_new_variable(binder: Term, goal: Goal) -> Term:
    x = binder.args[1]
    return renamed(binder, fresh("k" if x.value.startswith("#") else x.value, x.op, [*goal.terms, binder]))
