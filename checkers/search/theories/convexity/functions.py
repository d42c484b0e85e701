"""Functions as a body and a variable: the classes that a goal puts them in, and the points at which it reads them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    BINDERS,
    OVER_OUTCOMES,
    Operand,
    Term,
    abstracted,
    body_at,
    conjuncts,
    fresh,
    renamed,
    substitute,
    subterms,
)
from checkers.search.atoms import lemma

CLASSES = frozenset({"strongly_convex", "smooth", "lipschitz", "differentiable", "increasing", "closed_convex"})
AT_POINTS = frozenset({"grad", "subgrad", "subgradient", "proj"})


class Function(NamedTuple):
    body: Term
    x: Term

    @staticmethod
    def of(binder: Term) -> "Function":
        return Function(*binder.args[:2])

    @property
    def term(self) -> Term:
        return abstracted(self.body, self.x)

    @property
    def key(self) -> Term:
        return canonical(self.term)

    def at(self, point: Term) -> Term:
        return lower(body_at(self.term, point))

    def axiom(self, name: str, *terms: Operand) -> Lemma:
        """The instance for this function of an axiom that is stated for both the space and the line."""
        return lemma(self.axiom_name(name), self.term, *terms)

    def axiom_name(self, name: str) -> str:
        return name if self.x.op == "vector" else f"{name}_real"


@lru_cache(maxsize=1 << 14)
def occurrences(term: Term) -> tuple[Term, ...]:
    """The applications and the operators on functions in a term, but for those that hold a bound variable."""
    inner = (t for arg in term.args for t in occurrences(arg) if term.op not in BINDERS or term.args[1] not in t.free)
    is_own = (term.op == "app" and bool(term.args)) or term.op in CLASSES | AT_POINTS
    return tuple(dict.fromkeys([*inner, *[term] * is_own]))


@lru_cache(maxsize=1 << 14)
def _arguments(term: Term) -> tuple[tuple[object, int, Term], ...]:
    """Each function's symbol, a position and what stands there, if that holds no bound variable."""
    found = [entry for arg in term.args[2 * (term.op in BINDERS) :] for entry in _arguments(arg)]
    for symbol, i, arg in _arguments(term.args[0]) if term.op in BINDERS else ():
        if term.args[1] not in arg.free:
            found.append((symbol, i, arg))
        elif term.op in AT_POINTS:
            found.append((symbol, i, lower(substitute(arg, {term.args[1]: term.args[2]}))))
    if term.op == "app":
        found += [(term.value, i, arg) for i, arg in enumerate(term.args)]
    return tuple(dict.fromkeys(found))


def points_of(function: Function, terms: Sequence[Term]) -> list[Term]:
    """Where the terms read the function, or a named function that it applies to its variable."""
    slots = {(symbol, i) for symbol, i, arg in _arguments(function.body) if arg == function.x}
    found = [arg for term in terms for symbol, i, arg in _arguments(term) if (symbol, i) in slots]
    own = [t for term in terms for t in occurrences(term) if t.op in AT_POINTS]
    found += [t.args[2] for t in own if Function.of(t).key == function.key]
    if not slots:
        found += sorted((v for v in terms[0].free if v.op == function.x.op and v not in function.term.free), key=str)
    return distinct(found)


def distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[Term, Term] = {}
    for term in terms:
        found.setdefault(canonical(term), term)
    return list(found.values())


def matched(pattern: Term, term: Term, unknowns: frozenset[Term], found: dict[Term, Term]) -> bool:
    """Extend `found` so that the pattern becomes the term. Parts with no unknown must agree up to rearranging."""
    if pattern.free.isdisjoint(unknowns):
        return pattern.sort == term.sort and canonical(pattern) == canonical(term)
    if pattern in unknowns:
        return pattern.sort == term.sort and canonical(found.setdefault(pattern, term)) == canonical(term)
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)) or term.op in BINDERS:
        return False
    return all(matched(a, b, unknowns, found) for a, b in zip(pattern.args, term.args, strict=True))


class Known(NamedTuple):
    """A claim that follows from a hypothesis by these lemmas, wherever its guards hold."""

    claim: Term
    lemmas: tuple[Lemma, ...]


def opened_at(formula: Term, values: Sequence[Term]) -> Iterator[Known]:
    """What is left of a formula once its quantifiers, outermost first, take these values."""
    for part in conjuncts(formula):
        if part.op == "implies":
            yield from opened_at(part.args[1], values)
        elif part.op not in QUANTIFIERS:
            yield Known(part, ())
        elif values and values[0].sort == part.args[1].sort and not (values[0].random and _is_in_mean(part)):
            for claim, lemmas in opened_at(lower(body_at(part, values[0])), values[1:]):
                yield Known(claim, (lemma("specialised", part, values[0]), *lemmas))


def _is_in_mean(formula: Term) -> bool:
    """Whether the quantifier's variable stands inside E(...) or the like, where no random value can replace it."""
    return any(t.op in OVER_OUTCOMES and formula.args[1] in t.free for t in subterms(formula.args[0]))


def templates(formula: Term, avoid: Sequence[Term]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The claims beneath a formula's quantifiers and guards, each with the variables that those bind, renamed apart."""
    for part in conjuncts(formula):
        if part.op == "implies":
            yield from templates(part.args[1], avoid)
        elif part.op in QUANTIFIERS:
            x = fresh("?", part.args[1].op, [part, *avoid])
            yield from ((claim, (x, *rest)) for claim, rest in templates(body_at(part, x), [*avoid, x]))
        else:
            yield part, ()


def classes(goal: Goal) -> list[Known]:
    """What the hypotheses say of functions. A quantified one is taken wherever it matches a term of the goal."""
    found: list[Known] = []
    seen = [t for term in goal.terms for t in occurrences(term)]
    read = [t for t in seen if t.op == "app"]
    for t in (t for t in seen if t.op in CLASSES | AT_POINTS):
        own = renamed(t, fresh("!", t.args[1].op, [t]))
        read += (a for a in occurrences(own.args[0]) if a.op == "app" and own.args[1] in a.free)
    for h in goal.hypotheses:
        for claim, bound in templates(h, ()):
            if claim.op in CLASSES or claim.op == "subgradient":
                for values in _assignments(claim, bound, read):
                    found += (known for known in opened_at(h, values) if known.claim.op == claim.op)
    return list(dict.fromkeys(found))


def _assignments(claim: Term, bound: tuple[Term, ...], read: Sequence[Term]) -> Iterator[tuple[Term, ...]]:
    if not bound:
        yield ()
        return
    x = fresh("?x", claim.args[1].op, [claim])
    patterns = [*occurrences(body_at(claim, x)), *(t for arg in claim.args[2:] for t in occurrences(arg))]
    if claim.op == "subgradient":
        patterns += occurrences(substitute(claim.args[0], {claim.args[1]: claim.args[2]}))
    for pattern in (p for p in patterns if p.op == "app" and p.free >= set(bound) & claim.free):
        for term in read:
            values: dict[Term, Term] = {}
            if matched(pattern, term, frozenset([x, *bound]), values):
                chosen = tuple(values.get(v, v) for v in bound)
                if not any(v.value.startswith("!") for value in chosen for v in value.free):
                    yield chosen
