"""Routine rules for what has a term inside it: sums, products, maxima, means and probabilities."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from checkers.kernel.canonical import Monomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Lemma
from checkers.kernel.logic import QUANTIFIERS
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
    call,
    negate,
    num,
    renamed,
    subterms,
    var,
)
from checkers.search.atoms import lemma, replaced
from checkers.search.premises import patterns
from checkers.search.premises.indices import Guard
from checkers.search.premises.matching import MARK, matches
from checkers.search.premises.offers import DEFINITION_COST, GUESS_COST, INSIDE_COST, RULE_COST, Premise, Rules
from checkers.search.premises.saturation import Saturation
from checkers.search.premises.shapes import RELATIONS, atoms_in, head, lower_bounds, quotient

_RANGED, _MEANS = ("sum", "prod", "maxof"), ("E", "average")
_LINEAR = ("add", "sub", "neg", *RELATIONS, *CONNECTIVES)
_AIMED_COST = 0.1
_MOST_UNFOLDINGS, _MOST_PAIRED = 4, 8


class Inside(Rules):
    """What holds of the term inside holds of the whole: equals may replace equals, and bounds add up."""

    def __init__(self, gathered: Saturation) -> None:
        super().__init__(gathered)
        self.around: dict[Term, list[tuple[Term, float]]] = defaultdict(list)
        self.about: dict[Term, list[Premise]] = defaultdict(list)

    def on_atom(self, atom: Term, cost: float) -> None:
        if atom.op not in (*_RANGED, *_MEANS, "P"):
            return
        gathered = self.gathered
        whole = renamed(atom, self.indices.generic(atom)) if atom.op in _RANGED else atom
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
        if not _varies(whole, inner) and (whole.op != "P" or claim.op != "eq"):
            return
        own = [x for x in self.indices.ranges if x in claim.free and x not in whole.free and x not in whole.args[1:2]]
        if own:
            return
        guard = tuple(c for c in premise.conditions if not _varies(whole, c) and c not in self.gathered.pool.facts)
        sides = [canonical(side) for side in claim.args]
        if claim.op == "eq" and inner in sides:
            other = claim.args[inner == sides[0]]
            if inner not in atoms_in(other):
                cost += RULE_COST * (inner != sides[0]) + GUESS_COST * (whole.op == "maxof")
                self.offer(cost, *_rewritten(whole, inner, other), guard=guard)
            return
        for bound in lower_bounds(claim):
            for fact in _summed(whole, bound):
                self.offer(cost, fact, guard=guard)


def _varies(whole: Term, term: Term) -> bool:
    return whole.args[1] in term.free if whole.op in _RANGED else term.random


def _rewritten(whole: Term, old: Term, new: Term) -> list[Lemma]:
    steps: list[Lemma] = []

    def visit(term: Term) -> Term:
        if head(term) == head(old) and canonical(term) == old:
            return new
        changed = term if binds(term) else term.with_args(map(visit, term.args))
        if changed != term and term.op not in _LINEAR and not (term.op == "mul" and term.args[0].op == "num"):
            steps.append(lemma("congruent", term, changed))
        return changed

    before, after = whole.args[0], lower(visit(whole.args[0]))
    if whole.op == "P":
        return [*steps, lemma("inclusion", before, after), lemma("inclusion", after, before)]
    if whole.op in _RANGED:
        return [*steps, lemma("extensional", whole, whole.with_args([after, *whole.args[1:]]))]
    name = "average_equal" if whole.op == "average" else "mean_equal" + "_vectors" * (before.sort == "vector")
    return [*steps, lemma(name, before, after, *whole.args[1:])]


def _summed(whole: Term, bound: Term) -> Iterator[Lemma]:
    """The sum, mean or maximum of a nonnegative term, scaled so that it holds the term inside `whole`."""
    body, p = polynomial(whole.args[0]), polynomial(bound)
    if whole.op == "maxof":
        for scale in {p[m] / c for m, c in body.items() if m in p and p[m] / c < 0}:
            if not _varies(whole, top := canonical(whole.args[0] - bound / num(scale))):
                yield _bounded(whole, top)
    elif whole.op != "prod" and whole.op != "P" and whole.sort == "number" and len(body) == 1:
        varying = (tuple(f for f in m if _varies(whole, f[0])) for m in p)
        factors = (quotient(next(iter(body)), m) for m in varying if m)
        for factor in dict.fromkeys(f for f in factors if f is not None):
            yield _nonnegative(whole, monomial_term(factor) * bound)


def _nonnegative(like: Term, term: Term) -> Lemma:
    if like.op == "sum":
        return lemma("sum_order", abstracted(ZERO, like.args[1]), abstracted(term, like.args[1]), *like.args[2:] * 2)
    return lemma("mean_order" if like.op == "E" else "average_order", 0, term, *like.args[1:])


def _bounded(largest: Term, top: Term) -> Lemma:
    return lemma("maxof_bound", abstracted(*largest.args[:2]), *largest.args[2:], top)


class Termwise(Rules):
    """A claim about sums or means may hold term by term, and a bound on a maximum holds for each term."""

    def on_aim(self, relation: Term, guard: Guard, cost: float, within: Term | None) -> None:
        def is_open(atom: Term) -> bool:
            """In a case of a general claim, only what differs from case to case is taken apart."""
            if within is None or within.op in QUANTIFIERS:
                return within is None or within.args[1] in atom.free
            return atom.op == "maxof"

        for form, case in self._unfoldings(relation, is_open):
            for bound in lower_bounds(form):
                for fact, *glue in self._by_terms(bound, (*guard, *case), is_open):
                    own = cost + _AIMED_COST + RULE_COST * (within is not None and fact.name != "maxof_bound")
                    self.offer(own, fact, guard=(*guard, *case))
                    for product in glue:
                        self.offer(own, product, is_glue=True)

    def _unfoldings(self, relation: Term, is_open: Callable[[Term], bool]) -> Iterator[tuple[Term, Guard]]:
        """With more and more of the names that hide a sum or the like written out, and each choice made."""
        meanings = self.gathered.meanings
        pending: list[tuple[Term, Guard, int]] = [(relation, (), 0)]
        while pending:
            form, case, depth = pending.pop(0)
            top = [a for bound in lower_bounds(form) for m in polynomial(bound) for a, _ in m if is_open(a)]
            names = [a for a in top if self._hides_binder(a, _MOST_UNFOLDINGS - depth - 1)]
            choice = next((a for a in top if a.op == "ite" and _has_binder(a)), None)
            if not depth or not (names or choice):
                yield form, case
            if depth < _MOST_UNFOLDINGS and choice:
                for test, value in zip((choice.args[0], negate(choice.args[0])), choice.args[1:], strict=True):
                    pending.append((replaced(form, {choice: value}), (*case, test), depth + 1))
            elif names:
                pending.append((replaced(form, {a: meanings.body(a) for a in names}), case, depth + 1))

    def _hides_binder(self, atom: Term, depth: int) -> bool:
        if depth < 0 or not self.gathered.meanings.is_defined(atom):
            return False
        top = [a for m in polynomial(self.gathered.meanings.body(atom)) for a, _ in m]
        is_shown = any(a.op in (*_RANGED, *_MEANS) or (a.op == "ite" and _has_binder(a)) for a in top)
        return is_shown or (atom.random and any(self._hides_binder(a, depth - 1) for a in top))

    def _by_terms(self, bound: Term, guard: Guard, is_open: Callable[[Term], bool]) -> Iterator[list[Lemma]]:
        p = polynomial(bound)
        groups: dict[tuple[object, ...], list[tuple[Monomial, Term]]] = defaultdict(list)
        for m, c in p.items():
            if len(m) == 1 == m[0][1] and m[0][0].op == "maxof" and c < 0 and is_open(m[0][0]):
                yield [_bounded(m[0][0], canonical(m[0][0] - bound / num(c)))]
            if whole := next((a for a, power in m if a.op in ("sum", *_MEANS) and power == 1 and is_open(a)), None):
                groups[whole.op, *whole.args[1 + (whole.op == "sum") :]].append((m, whole))
        for group in groups.values():
            like, rest = group[0][1], polynomial_term({m: c for m, c in p.items() if m not in dict(group)})
            if like.op != "sum" and rest.random and len(groups) > 1:
                continue
            if like.op == "sum":
                like = renamed(like, index := self.indices.generic(like, *guard, bound))
                rest = _divided(rest, canonical(like.args[3] - like.args[2] + 1))
            inside = (body_at(whole, index) if like.op == "sum" else whole.args[0] for _, whole in group)
            factors = (num(p[m]) * monomial_term(quotient(m, ((whole, 1),)) or ()) for m, whole in group)
            term = sum((a * b for a, b in zip(factors, inside, strict=True)), rest)
            divisors, reduced = _common_divisors(like, term)
            if divisors == ONE:
                yield [_nonnegative(like, term)]
            else:
                total = like.with_args([reduced, *like.args[1:]])
                yield [_nonnegative(like, reduced), lemma("product_sign", divisors, total)]


def _common_divisors(whole: Term, term: Term) -> tuple[Term, Term]:
    """A factor such as 1/n that all of the term has, and the rest."""
    p = polynomial(term)
    own = (f for f in next(iter(p), ()) if f[0].op == "div" and not _varies(whole, f[0]) and not f[0].random)
    common = tuple(f for f in own if all(quotient(m, (f,)) is not None for m in p))
    return monomial_term(common), polynomial_term({quotient(m, common) or (): c for m, c in p.items()})


def _has_binder(*terms: Term) -> bool:
    return any(t.op in (*_RANGED, *_MEANS) for t in subterms(*terms))


def _divided(total: Term, count: Term) -> Term:
    """What each term takes of the total. A part that the normal form took out of a sum goes back as it was."""
    exact, p = polynomial(lower(call("max", count, 0))), polynomial(total)
    share = ZERO
    for m, c in p.items():
        ways = ((quotient(m, by), scale) for d in (exact, polynomial(count)) if len(d) == 1 for by, scale in d.items())
        whole = next((num(c / scale) * monomial_term(q) for q, scale in ways if q is not None), None)
        share += num(c) * monomial_term(m) / count if whole is None else whole
    return share


class Ranges(Rules):
    """Members of a maximum; first and last terms; sums that differ by a shift, or in their ends."""

    def on_atom(self, atom: Term, cost: float) -> None:
        gathered = self.gathered
        if atom.op == "maxof":
            gathered.watch(replace(patterns.of_binder(atom), cost=cost))
            self.offer(cost + RULE_COST, patterns.member(atom, self.indices.generic(atom)))
            self.offer(cost + GUESS_COST, patterns.member(atom, atom.args[2]))
        elif atom.op in ("sum", "prod"):
            self.offer(cost + 2 * GUESS_COST, lemma("sum_last", atom))
            self.offer(cost + 2 * GUESS_COST, lemma("sum_first", atom))
        if atom.op == "sum" and atom.sort == "number":
            self.offer(cost + GUESS_COST, _nonnegative(atom, atom.args[0]))
        if atom.op in (*_RANGED, "series"):
            kinds = ("sum", "series") if atom.op in ("sum", "series") else (atom.op,)
            for other, other_cost in (pair for op in kinds for pair in gathered.known(op)[:_MOST_PAIRED]):
                for a, b in ((atom, other), (other, atom)) if other != atom else ():
                    for extra, fact in _between(a, b):
                        self.offer(max(cost, other_cost) + extra, fact)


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
            yield RULE_COST, lemma("sum_split", a, b.args[3])
        elif after == ZERO and before.op != "num":
            yield RULE_COST, lemma("sum_split", a, b.args[2] - ONE)
