"""Routine rules for what has a term inside it: sums, products, maxima, means and probabilities."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import literal_integer, lower
from checkers.kernel.signature import symbols_in
from checkers.language.terms import (
    CONNECTIVES,
    ONE,
    ZERO,
    Term,
    abstracted,
    binds,
    body_at,
    num,
    renamed,
    var,
)
from checkers.search.atoms import lemma
from checkers.search.premises import patterns
from checkers.search.premises.matching import MARK, matches
from checkers.search.premises.offers import (
    DEFINITION_COST,
    GUESS_COST,
    INSIDE_COST,
    RULE_COST,
    Premise,
    Rules,
)
from checkers.search.premises.saturation import Saturation
from checkers.search.premises.shapes import RELATIONS, atoms_in, head, lower_bounds, quotient

RANGED, MEANS = ("sum", "prod", "maxof"), ("E", "average")
_LINEAR = ("add", "sub", "neg", *RELATIONS, *CONNECTIVES)
_MOST_PAIRED, _TERM_COST = 8, 0.1


class Inside(Rules):
    """What holds of the term inside holds of the whole: equals may replace equals, and bounds add up."""

    def __init__(self, gathered: Saturation) -> None:
        super().__init__(gathered)
        self.around: dict[Term, list[tuple[Term, float]]] = defaultdict(list)
        self.about: dict[Term, list[Premise]] = defaultdict(list)

    def on_atom(self, atom: Term, cost: float) -> None:
        if atom.op not in (*RANGED, *MEANS, "P"):
            return
        gathered = self.gathered
        whole = renamed(atom, self.indices.generic(atom)) if atom.op in RANGED else atom
        if names := [s() for s in symbols_in(atom.args[0]) if gathered.meanings.signature.kind(s) == "definition"]:
            self.offer(
                cost + (2 * GUESS_COST if atom.op == "maxof" or cost > RULE_COST else DEFINITION_COST),
                lemma("written_out", atom, *names),
            )
        for inner in atoms_in(whole.args[0]):
            self.around[inner].append((whole, cost))
            for premise in self.about[inner]:
                self._lift_later(whole, inner, premise, cost)
        gathered.notice(whole.args[0], cost + INSIDE_COST)

    def on_premise(self, premise: Premise) -> None:
        for inner in atoms_in(premise.claim) if premise.claim.op in RELATIONS else ():
            self.about[inner].append(premise)
            for whole, cost in list(self.around[inner]):
                self._lift_later(whole, inner, premise, cost)

    def _lift_later(self, whole: Term, inner: Term, premise: Premise, cost: float) -> None:
        cost = max(cost, premise.cost) + RULE_COST
        self.gathered.later(cost, partial(self._lift, whole, inner, premise, cost))

    def _lift(self, whole: Term, inner: Term, premise: Premise, cost: float) -> None:
        claim = premise.claim
        if not varies(whole, inner) and (whole.op != "P" or claim.op != "eq"):
            return
        own = [x for x in self.indices.ranges if x in claim.free and x not in whole.free and x not in whole.args[1:2]]
        if own:
            return
        guard = tuple(c for c in premise.conditions if not varies(whole, c) and c not in self.gathered.pool.facts)
        sides = [canonical(side) for side in claim.args]
        if claim.op == "eq" and inner in sides:
            other = claim.args[inner == sides[0]]
            if inner not in atoms_in(other):
                cost += RULE_COST * (inner != sides[0]) + GUESS_COST * (whole.op == "maxof")
                self.offer(cost, *_replacing(whole, inner, other), guard=guard)
            return
        for bound in lower_bounds(claim):
            for fact in _summed(whole, bound):
                self.offer(cost + _TERM_COST * len(polynomial(bound)), fact, guard=guard)


def varies(whole: Term, term: Term) -> bool:
    return whole.args[1] in term.free if whole.op in RANGED else term.random


def rewritten(term: Term, old: Term, new: Term) -> tuple[Term, list[Lemma]]:
    """The term with the new in place of the old, and what shows the two to be equal if those are."""
    steps: list[Lemma] = []

    def visit(term: Term) -> Term:
        if head(term) == head(old) and canonical(term) == old:
            return new
        changed = term if binds(term) else term.with_args(map(visit, term.args))
        if changed != term and term.op not in _LINEAR and not (term.op == "mul" and term.args[0].op == "num"):
            steps.append(lemma("congruent", term, changed))
        return changed

    return lower(visit(term)), steps


def _replacing(whole: Term, old: Term, new: Term) -> list[Lemma]:
    after, steps = rewritten(whole.args[0], old, new)
    return [*steps, *with_body(whole, after)]


def with_body(whole: Term, after: Term) -> list[Lemma]:
    """It keeps its value with an equal term inside."""
    before = whole.args[0]
    if whole.op == "P":
        return [lemma("inclusion", before, after), lemma("inclusion", after, before)]
    if whole.op in RANGED:
        return [lemma("extensional", whole, whole.with_args([after, *whole.args[1:]]))]
    name = "average_equal" if whole.op == "average" else "mean_equal" + "_vectors" * (before.sort == "vector")
    return [lemma(name, before, after, *whole.args[1:])]


def _summed(whole: Term, bound: Term) -> Iterator[Lemma]:
    """The sum, mean or maximum of a nonnegative term, scaled so that it holds the term inside `whole`."""
    body, p = polynomial(whole.args[0]), polynomial(bound)
    if whole.op == "maxof":
        for scale in {p[m] / c for m, c in body.items() if m in p and p[m] / c < 0}:
            if not varies(whole, top := canonical(whole.args[0] - bound / num(scale))):
                yield bounded(whole, top)
    elif whole.op != "prod" and whole.op != "P" and whole.sort == "number" and len(body) == 1:
        varying = (tuple(f for f in m if varies(whole, f[0])) for m in p)
        factors = (quotient(next(iter(body)), m) for m in varying if m)
        for factor in dict.fromkeys(f for f in factors if f is not None):
            yield nonnegative(whole, monomial_term(factor) * bound)


def nonnegative(like: Term, term: Term) -> Lemma:
    if like.op == "sum":
        return lemma("sum_order", abstracted(ZERO, like.args[1]), abstracted(term, like.args[1]), *like.args[2:] * 2)
    return lemma("mean_order" if like.op == "E" else "average_order", 0, term, *like.args[1:])


def bounded(largest: Term, top: Term) -> Lemma:
    return lemma("maxof_bound", abstracted(*largest.args[:2]), *largest.args[2:], top)


class Ranges(Rules):
    """Members of a maximum; first and last terms; sums that differ by a shift, or in their ends."""

    def __init__(self, gathered: Saturation) -> None:
        super().__init__(gathered)
        self.pieces: set[Term] = set()  # a sum that a split has made is not split again

    def on_atom(self, atom: Term, cost: float) -> None:
        gathered = self.gathered
        if atom.op == "maxof":
            gathered.watch(patterns.of_binder(atom), cost)
            self.offer(cost + RULE_COST, patterns.member(atom, self.indices.generic(atom)))
            self.offer(cost + GUESS_COST, patterns.member(atom, atom.args[2]))
        elif atom.op in ("sum", "prod"):
            self.offer(cost + 2 * GUESS_COST, lemma("sum_last", atom))
            is_single = canonical(atom.args[3] - atom.args[2]) == ZERO
            self.offer(cost + (INSIDE_COST if is_single else 2 * GUESS_COST), lemma("sum_first", atom))
        if atom.op == "sum" and atom.sort == "number":
            self.offer(cost + GUESS_COST, nonnegative(atom, atom.args[0]))
        if atom.op in (*RANGED, "series"):
            kinds = ("sum", "series") if atom.op in ("sum", "series") else (atom.op,)
            for other, other_cost in (pair for op in kinds for pair in gathered.known(op)[:_MOST_PAIRED]):
                for a, b in ((atom, other), (other, atom)) if other != atom else ():
                    for extra, fact in _between(a, b):
                        if fact.name != "sum_split" or self._may_split(a, b, fact.terms[1]):
                            self.offer(max(cost, other_cost) + extra, fact)

    def _may_split(self, whole: Term, part: Term, middle: Term) -> bool:
        ranges = ((whole.args[2], middle), (middle + 1, whole.args[3]))
        made = (canonical(whole.with_args([*whole.args[:2], *ends])) for ends in ranges)
        self.pieces.update(piece for piece in made if piece not in self.gathered.costs)
        return self.pieces.isdisjoint((whole, part))


def _between(a: Term, b: Term) -> Iterator[tuple[float, Lemma]]:
    """Lemmas that take the first towards the second."""
    if a.op == "series" or a.args[1] != b.args[1]:
        return
    if a.args[0] != b.args[0]:
        shift = var(MARK + "shift", "int")
        for found in matches(body_at(a, a.args[1] + shift), b.args[0], {}) if a.op != "maxof" else ():
            is_simpler = b.op == "series" or b.args[0].size <= a.args[0].size
            yield from [(INSIDE_COST, lemma("sum_shift", a, found[shift]))] * (is_simpler and shift in found)
        if a.args[2:] == b.args[2:] and a.op == b.op == "maxof":
            bodies = (abstracted(*t.args[:2]) for t in (a, b))
            yield GUESS_COST, lemma("maxof_order", *bodies, *a.args[2:] * 2)
        elif a.args[2:] == b.args[2:] and a.op == b.op == "prod":
            yield RULE_COST, lemma("extensional", a, b)
    elif b.op == "series":
        yield from [(INSIDE_COST, lemma("partial_sum", abstracted(*a.args[:2]), *a.args[2:]))] * (
            a.args[2] == b.args[2]
        )
    elif a.op != "maxof":
        before, after = canonical(b.args[2] - a.args[2]), canonical(a.args[3] - b.args[3])
        if (literal_integer(before) or 0) > 0:
            yield INSIDE_COST, lemma("sum_first", a)
        elif (literal_integer(after) or 0) > 0:
            yield INSIDE_COST, lemma("sum_last", a)
        elif before == ZERO and after.op != "num":
            yield 2 * INSIDE_COST, lemma("sum_split", a, b.args[3])
        elif after == ZERO and before.op != "num":
            yield 2 * INSIDE_COST, lemma("sum_split", a, b.args[2] - ONE)
