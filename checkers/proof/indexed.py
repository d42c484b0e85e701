"""Rules for sums, products, maxima and forall(...) over a range of any length."""

from checkers.kernel import sums
from checkers.kernel.certificate import Rejected
from checkers.kernel.lowering import integral
from checkers.language.errors import InputError, suggestion
from checkers.language.terms import (
    INFINITY,
    TRUE,
    Term,
    body_at,
    call,
    conj,
    disj,
    implies,
    in_range,
    le,
    substitute,
    subterms,
    var,
)
from checkers.proof.reading import Written
from checkers.proof.reasoning import Working, avoiding, for_each, rule, surely
from checkers.proof.steps import Premise

# For each relation, the operations that preserve it.
_MONOTONE = ("sum", "maxof", "E", "average")
_PRESERVING = {"le": _MONOTONE, "eq": (*_MONOTONE, "prod")}


def termwise(claim: Written) -> Premise:
    """Compare two sums, maxima or expectations over one range by comparing what is inside them.

    Products can be shown equal in the same way.
    """

    def inside(op: str, a: Term, b: Term) -> Term:
        if a.op != b.op or a.op not in _PRESERVING[op]:
            return call(op, a, b)
        if a.op in ("E", "average"):
            return surely(inside(op, a.args[0], b.args[0])) if a.args[1:] == b.args[1:] else call(op, a, b)
        a = avoiding(a, b)
        ends = (call("eq", x, y) for x, y in zip(a.args[2:], b.args[2:], strict=True))
        return conj(*ends, for_each(a, inside(op, a.args[0], body_at(b, a.args[1]))))

    def work(w: Working) -> tuple[Term, list[Term]]:
        relation = w.event(claim)
        if relation.op not in _PRESERVING:
            raise InputError(f"by.termwise needs one relation with <=, >= or ==, but got {relation}.")
        a = w.head(relation.args[0], *_PRESERVING[relation.op])
        b = w.head(relation.args[1], a.op)
        w.ignores_null_sets = any(t.op == "average" for t in subterms(a))
        return call(relation.op, a, b), [inside(relation.op, a, b)]

    return rule("the comparison of terms", work)


def bounded(claim: Written) -> Premise:
    """maxof(...) <= bound, because each term is. The maximum of no terms is 0."""

    def inside(term: Term, bound: Term) -> Term:
        if term.op != "maxof":
            return le(term, bound)
        term = avoiding(term, bound)
        is_inhabited = le(term.args[2], call("floor", term.args[3]))
        return conj(disj(is_inhabited, le(0, bound)), for_each(term, inside(term.args[0], bound)))

    def work(w: Working) -> tuple[Term, list[Term]]:
        relation = w.event(claim)
        if relation.op != "le":
            raise InputError(f"by.bounded needs maxof(...) <= bound, but got {relation}.")
        largest, bound = w.head(relation.args[0], "maxof"), relation.args[1]
        return le(largest, bound), [inside(largest, bound)]

    return rule("the bound on each term", work)


def member(whole: Written, /, **indices: Written) -> Premise:
    """One term of a maxof(...) is at most the maximum; one case of a forall(...) follows from it.

    Name each index, outermost first. The fact holds only where the indices are in range.
    """

    def work(w: Working) -> tuple[Term, list[Term]]:
        outer = part = w.head(w.read(whole), "maxof", "forall")
        values: dict[Term, Term] = {}
        guard = TRUE
        for name, written in indices.items():
            if part.op != outer.op or part.args[1].value.rstrip("'") != name:
                nearest = suggestion(name, [part.args[1].value]) if part.op == outer.op else ""
                raise InputError(f"'{name}' is not the next index of {outer}.{nearest}")
            # The index is first renamed, so that a value may mention a variable of the same name.
            marker = var(f"#{len(values)}", "int")
            values[marker] = w.number(written)
            guard, part = conj(guard, integral(values[marker]), in_range(part, marker)), body_at(part, marker)
        fact = implies(outer, part) if outer.is_formula else le(part, outer)
        return substitute(implies(guard, fact), values), []

    return rule("one member", work)


def _structure(lemmas: tuple[str, ...], total: Written, *rest: Written) -> Premise:
    def work(w: Working) -> tuple[Term, list[Term]]:
        terms = [w.head(w.number(total), "sum", "prod", "series"), *map(w.number, rest)]
        try:
            return conj(*(sums.BUILT[name](*terms) for name in lemmas)), []
        except Rejected as error:
            raise InputError(f"This rule does not apply to {terms[0]}: {error}.") from error

    return rule("the parts of a sum", work)


def first_term(total: Written) -> Premise:
    """A sum or product is its first term with the rest, unless it is empty."""
    return _structure(("sum_empty", "sum_first"), total)


def last_term(total: Written) -> Premise:
    """A sum or product is its last term with the rest, unless it is empty."""
    return _structure(("sum_empty", "sum_last"), total)


def split(total: Written, after: Written) -> Premise:
    """A sum or product is its terms up to the index `after`, with those beyond."""
    return _structure(("sum_split",), total, after)


def shift(total: Written, down: Written) -> Premise:
    """The same sum or product, with its range moved down and its index moved up to match."""
    return _structure(("sum_shift",), total, down)


def telescope(total: Written) -> Premise:
    """For sum(f(i), i, a, b): the sum of f(i) - f(i + 1) over that range is f(a) - f(b + 1)."""
    return _structure(("sum_telescope",), total, 1)


def partial_sum(series: Written, up_to: Written) -> Premise:
    """A convergent series of nonnegative terms is at least its terms up to the index `up_to`."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        whole = w.head(w.number(series), "series")
        partial = call("sum", *whole.args, w.number(up_to))
        signs = call("forall", le(0, whole.args[0]), *whole.args[1:], INFINITY)
        return le(partial, whole), [call("converges", whole), signs]

    return rule("the series' terms", work)
