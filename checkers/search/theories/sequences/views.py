"""A claim's slack as one sum and a rest: as it stands, or by its tangent plane where it is not linear in the sums."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import Monomial, canonical, monomial_term, polynomial
from checkers.kernel.certificate import Lemma, Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    fresh,
    le,
    num,
)
from checkers.search.atoms import at, lemma, replaced
from checkers.search.theories.sequences.ranges import (
    Range,
    exposed,
    range_of,
    totals_in,
)


class View(NamedTuple):
    """A slack as the sum of a term and the rest, by the lemmas."""

    term: Term
    rest: Term
    lemmas: list[Lemma]
    is_tangent: bool = False


def slack(relation: Term) -> Term:
    return canonical(relation.args[1] - relation.args[0])


def cancelled(term: Term) -> Term:
    """With x/x as 1. That is only a guess: the proof does not rely on it."""
    parts = []
    for monomial, coefficient in polynomial(term).items():
        powers = Counter(dict(monomial))
        for inverse in (a for a, _ in monomial if a.op == "div" and a.args[1] in powers):
            both = min(powers[inverse], powers[inverse.args[1]])
            powers.subtract({inverse: both, inverse.args[1]: both})
        parts.append(num(coefficient) * monomial_term((+powers).items()))
    return canonical(sum(parts, 0 * term))


def sum_within(atom: Term) -> Term | None:
    """The sum that the atom is, or that it pairs with a vector."""
    return next((t for t in (atom.args if atom.op == "inner" else [atom]) if t.op == "sum"), None)


def is_linear_in(term: Term, span: Range | None = None) -> bool:
    found = (sum_within(atom) for monomial in polynomial(term) for atom, _ in monomial)
    return any(total and span in (None, range_of(total)) for total in found)


def _term_of(atom: Term, total: Term, k: Term) -> tuple[Term, list[Lemma]]:
    if atom == total:
        return lower(body_at(total, k)), []
    other = atom.args[atom.args[0] == total]
    return call("inner", body_at(total, k), other), [
        lemma("sum_inner", abstracted(*total.args[:2]), *total.args[2:], other)
    ]


def gathered(slack: Term, span: Range, k: Term, pick: int) -> View:
    """The term of one sum, and the rest. In a product of sums, all but the first or the last count as factors."""
    term, rest, facts = 0 * slack, 0 * slack, []
    for monomial, coefficient in polynomial(slack).items():
        sums = [(a, total) for a, _ in monomial if (total := sum_within(a)) and range_of(total) == span]
        if sums:
            body, more = _term_of(*sums[pick], k)
            term += num(coefficient) * _but(monomial, sums[pick][0]) * body
            facts += more
        else:
            rest += num(coefficient) * monomial_term(monomial)
    return View(term, rest, facts)


def _but(monomial: Monomial, atom: Term) -> Term:
    return monomial_term((a, power - (a == atom)) for a, power in monomial)


def _tangent(slack: Term, span: Range, k: Term) -> View:
    """As `gathered`, for the plane that touches the slack at the sums' own values."""
    sums = [t for t in totals_in([slack], "sum") if range_of(t) == span]
    step = fresh("step", "real", [slack])

    def slope(direction: dict[Term, Term]) -> Term:
        moved = canonical(_replaced(slack, {t: t + step * direction[t] for t in sums}))
        return cancelled(at(derivative(_smoothed(moved, step), step), step, ZERO))

    facts = [
        fact
        for atom in exposed(slack)
        for total in (atom.args if atom.op == "inner" else ())
        if total in sums
        for fact in _term_of(atom, total, k)[1]
    ]
    term, whole = slope({t: lower(body_at(t, k)) for t in sums}), slope({t: t for t in sums})
    return View(term, cancelled(slack - whole), facts, is_tangent=True)


def _smoothed(term: Term, step: Term) -> Term:
    """With each function that has no derivative as its plane of support at step = 0."""
    if step not in term.free or not term.args:
        return term
    term = term.with_args(_smoothed(a, step) for a in term.args) if term.op not in BINDERS else term
    if term.op == "abs":
        return call("ite", le(0, at(term.args[0], step, ZERO)), 1, -1) * term.args[0]
    moving = [i for i, a in enumerate(term.args) if step in a.free] if term.op == "app" else []
    if len(moving) != 1:
        return term
    point = term.args[moving[0]]
    x, start = fresh("x", "vector" if point.sort == "vector" else "real", [term]), cancelled(at(point, step, ZERO))
    body = term.with_args(x if i in moving else a for i, a in enumerate(term.args))
    slope = call("subgrad", body, x, start)
    return at(body, x, start) + canonical(
        call("inner", slope, point - start) if x.op == "vector" else slope * (point - start)
    )


def _replaced(term: Term, table: dict[Term, Term]) -> Term:
    if term in table:
        return table[term]
    return term if term.op in BINDERS else term.with_args(_replaced(a, table) for a in term.args)


def views(slack: Term, span: Range, k: Term, is_equation: bool) -> Iterator[View]:
    plain = [gathered(slack, span, k, pick) for pick in (0, -1)]
    is_curved = any(range_of(t) == span for t in totals_in([plain[0].term, plain[0].rest], "sum") if k not in t.free)
    if is_curved and not is_equation and not _is_reciprocal(plain[0]):
        with suppress(Rejected):
            yield _tangent(slack, span, k)
    yield from (view for view in plain if k in view.term.free)


def _is_reciprocal(view: View) -> bool:
    """Whether whole sums are left only where they normalise the terms."""
    left = [replaced(t, {a: ONE for a in exposed(t) if a.op == "div"}) for t in (view.term, view.rest)]
    return not totals_in([view.rest, *left], "sum")
