"""Rules for sums, products, maxima and forall(...) over a range of any length, derived from the axioms."""

import math

from checkers.kernel.lowering import lower
from checkers.language.errors import InputError
from checkers.language.terms import Term, abstracted, body_at, call, renamed
from checkers.messages import suggestion
from checkers.proof.logic import rule
from checkers.proof.reading import Written
from checkers.proof.steps import Premise
from checkers.proof.working import Working

# For each relation, the operations that preserve it, and the axiom that says so.
_PRESERVING = {
    "le": {"sum": "sum_order", "maxof": "maxof_order", "E": "mean_order", "average": "average_order"},
    "eq": {
        **dict.fromkeys(["sum", "maxof"], "extensional"),
        "E": "mean_equal",
        "average": "average_equal",
        "prod": "extensional",
    },
}


def compare(w: Working, relation: str, a: Term, b: Term, depth: float = math.inf) -> bool:
    """Add the lines that relate two terms through what is inside them, if they are built alike."""
    axiom = _PRESERVING[relation].get(a.op) if a.op == b.op and depth else None
    if axiom is None or (a.op == "average" and a.args[1] != b.args[1]):
        return False
    if a.op in ("E", "average"):
        with w.aside():
            compare(w, relation, a.args[0], b.args[0], depth - 1)
        w.use(axiom, a.args[0], b.args[0], *a.args[1:])
        return True
    index = w.index(a, b)
    a, b = renamed(a, index), renamed(b, index)
    with w.each(a, index):
        compare(w, relation, a.args[0], b.args[0], depth - 1)
    bodies = [abstracted(t.args[0], index) for t in (a, b)]
    w.use(axiom, *([a, b] if axiom == "extensional" else [*bodies, *a.args[2:], *b.args[2:]]))
    return True


def termwise(claim: Written) -> Premise:
    """Compare two sums, maxima or expectations over one range by comparing what is inside them.

    Products can be shown equal in the same way.
    """

    def work(w: Working) -> None:
        relation = w.event(claim)
        if relation.op not in _PRESERVING:
            raise InputError(f"by.termwise needs one relation with <=, >= or ==, but got {relation}.")
        a = w.head(relation.args[0], *_PRESERVING[relation.op])
        b = w.head(relation.args[1], a.op)
        if not compare(w, relation.op, a, b):
            w.use("restated", call(relation.op, a, b))

    return rule("the comparison of terms", work)


def _bound(w: Working, largest: Term, bound: Term) -> None:
    index = w.index(largest, bound)
    if (term := body_at(largest, index)).op == "maxof":
        with w.each(largest, index):
            _bound(w, term, bound)
    w.use("maxof_bound", abstracted(term, index), *largest.args[2:], bound)


def bounded(claim: Written) -> Premise:
    """maxof(...) <= bound, because each term is. The maximum of no terms is 0."""

    def work(w: Working) -> None:
        relation = w.event(claim)
        if relation.op != "le":
            raise InputError(f"by.bounded needs maxof(...) <= bound, but got {relation}.")
        _bound(w, w.head(relation.args[0], "maxof"), relation.args[1])

    return rule("the bound on each term", work)


def member(whole: Written, /, **indices: Written) -> Premise:
    """One term of a maxof(...) is at most the maximum; one case of a forall(...) follows from it.

    Name each index, outermost first. The fact holds only where the indices are in range.
    """

    def work(w: Working) -> None:
        outer = part = w.head(w.read(whole), "maxof", "forall", "forall/2")
        index = ""
        for name, written in indices.items():
            is_next = part.is_formula == outer.is_formula and part.op in ("maxof", "forall", "forall/2")
            if not is_next or (index := part.args[1].value).rstrip("'") != name:
                raise InputError(f"'{name}' is not the next index of {outer}.{suggestion(name, [index] * is_next)}")
            value = w.number(written)
            if part.is_formula:
                w.use("specialised", part, value, is_conditional=True)
            else:
                w.use("maxof_member", abstracted(*part.args[:2]), *part.args[2:], value, is_conditional=True)
            part = lower(body_at(part, value))
            part = (
                part.args[1]
                if outer.op == "forall/2" and part.op == "implies" and part.args[1].op.startswith("forall")
                else part
            )

    return rule("one member", work)


def _structure(axioms: tuple[str, ...], total: Written, *rest: Written) -> Premise:
    def work(w: Working) -> None:
        terms = [w.head(w.number(total), "sum", "prod", "series"), *map(w.number, rest)]
        for name in axioms:
            w.use(name, *terms, is_conditional=True)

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

    def work(w: Working) -> None:
        whole = w.head(w.number(series), "series")
        w.use("partial_sum", abstracted(*whole.args[:2]), whole.args[2], w.number(up_to))

    return rule("the series' terms", work)
