"""Rules for probabilities. An event is a claim about random quantities."""

from functools import reduce
from itertools import combinations

from checkers.kernel.lowering import integral
from checkers.language.errors import InputError, suggestion
from checkers.language.terms import (
    BINDERS,
    TRUE,
    ZERO,
    Symbol,
    Term,
    body_at,
    call,
    conj,
    disj,
    eq,
    fresh,
    implies,
    le,
    negate,
)
from checkers.proof import independence
from checkers.proof.names import Names, same
from checkers.proof.reading import Written
from checkers.proof.reasoning import Working, avoiding, for_each, rule, surely
from checkers.proof.steps import Premise


def _chance(event: Term) -> Term:
    return call("P", event)


def inclusion(smaller: Written, larger: Written) -> Premise:
    """P(smaller) <= P(larger), because the first event implies the second."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        a, b = w.event(smaller), w.event(larger)
        return le(_chance(a), _chance(b)), [surely(implies(a, b))]

    return rule("the inclusion of events", work)


def equivalent(first: Written, second: Written) -> Premise:
    """P(first) == P(second), because each event implies the other."""
    there, back = inclusion(first, second), inclusion(second, first)
    return Premise(lambda names: there.resolve(names) + back.resolve(names))


def certain(event: Written) -> Premise:
    """The event holds, because it has probability 1. Outcomes of probability 0 are never counted."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        w.ignores_null_sets = True
        return (a := w.event(event)), [surely(a)]

    return rule("that the event has probability 1", work)


def complement(event: Written) -> Premise:
    """P(not event) == 1 - P(event)."""
    return rule("a complement", lambda w: (eq(_chance(negate(a := w.event(event))), 1 - _chance(a)), []))


def _is_family(event: Term) -> bool:
    """Whether the event is forall(...) over a range that is not random."""
    return event.op == "forall" and not any(end.random for end in event.args[2:])


def _sum_of_chances(event: Term, nested: bool) -> Term:
    if not _is_family(negate(event)):
        return _chance(event)
    body, *index_and_ends = negate(event).args
    return call("sum", _sum_of_chances(negate(body), True) if nested else _chance(negate(body)), *index_and_ends)


def union_bound(*events: Written) -> Premise:
    """P(A or B or ...) is at most the sum. One event of the form exists(...) or not forall(...) is a union too."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        parts = [w.event(e) for e in events]
        if len(parts) != 1:
            return le(_chance(disj(*parts)), sum(map(_chance, parts), ZERO)), []
        union = w.head(parts[0])
        return le(_chance(parts[0]), _sum_of_chances(union, nested=True)), [surely(same(parts[0], union))]

    return rule("the union", work)


def disjoint(*events: Written) -> Premise:
    """P(A or B or ...), or P(exists(...)), is the sum, because no two of the events happen together."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        parts = [w.event(e) for e in events]
        if len(parts) != 1:
            exclusive = [surely(negate(conj(a, b))) for a, b in combinations(parts, 2)]
            return eq(_chance(disj(*parts)), sum(map(_chance, parts), ZERO)), exclusive
        union = w.head(parts[0])
        if not _is_family(none := negate(union)):
            raise InputError("by.disjoint takes several events, or one exists(...) over a range that is not random.")
        none = avoiding(none, none)
        absent, index, low, high = none.args
        other = fresh(index.value, "int", [absent, index, low, high])
        pair = disj(eq(index, other), absent, body_at(none, other))
        apart = for_each(none, call("forall", pair, other, low, high))
        return eq(_chance(parts[0]), _sum_of_chances(union, nested=False)), [surely(conj(same(parts[0], union), apart))]

    return rule("that the events exclude each other", work)


def independent(*parts: Written) -> Premise:
    """Probabilities of events, or expectations of quantities, multiply when they read different entries.

    One event of the form forall(...) stands for all of its cases.
    """

    def product(event: Term, names: Names) -> tuple[Term, Term]:
        if not _is_family(event):
            return _chance(event), TRUE
        factor, inner = product(event.args[0], names)
        condition = conj(independence.independent_terms(event, names), for_each(event, inner))
        return call("prod", factor, *event.args[1:]), condition

    def work(w: Working) -> tuple[Term, list[Term]]:
        terms = [w.read(p) for p in parts]
        if len(terms) == 1 and _is_family(terms[0]):
            chance, condition = product(terms[0], w.names)
            return eq(_chance(terms[0]), chance), [condition]
        if len(terms) < 2 or len({t.is_formula for t in terms}) > 1:
            raise InputError("by.independent takes several events, several quantities, or one forall(...).")
        op, joint = ("P", conj(*terms)) if terms[0].is_formula else ("E", reduce(Term.__mul__, terms))
        factors = reduce(Term.__mul__, (call(op, t) for t in terms))
        return eq(call(op, joint), factors), [independence.independent(terms, w.names)]

    return rule("independence (no entry of a source is read twice)", work)


def uniform(entry: Written, value: Written) -> Premise:
    """An entry that is uniform on 1..D equals a value independent of it with probability at most 1/D."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        draw, other = w.number(entry), w.number(value)
        source = w.names.sources.get(draw.value) if draw.op == "app" else None
        if source is None or source.law != "uniform" or not source.parameter or any(a.random for a in draw.args):
            raise InputError(f"{draw} is not a fixed entry of a uniform source.")
        size = w.meanings.at(source.parameter, draw)
        conditions = [integral(size), le(1, size), independence.independent([draw, other], w.names)]
        return le(_chance(eq(draw, other)), 1 / size), conditions

    return rule("that the value is independent of the entry", work)


def symmetry(mean: Written, source: str) -> Premise:
    """average(f, row) == 0, because changing the signs in that row of a source changes the sign of f."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        signs = [s.name for s, declared in w.names.sources.items() if declared.law == "sign" and s.arity]
        if source not in signs:
            raise InputError(f"'{source}' is not a source of signs.{suggestion(source, signs)}")
        average, symbol = w.head(w.number(mean), "average"), w.names.symbols[source]
        quantity, row = average.args
        if row.random:
            raise InputError(f"The row {row} is random.")
        body = w.head(quantity)
        flipped, others = _flip(body, symbol, row)
        in_row = independence.Read(symbol, (row, *[None] * (symbol.arity - 1)), ())
        elsewhere = [r for r in independence.Reader(w.names).reads(others) if r.source == symbol]
        unaffected = [independence.apart(read, in_row) for read in elsewhere]
        return eq(average, 0), [*unaffected, surely(conj(eq(quantity, body), eq(flipped, -body)))]

    return rule("the symmetry", work)


def _flip(term: Term, source: Symbol, row: Term) -> tuple[Term, Term]:
    """The term with the row's visible entries negated, and the term with those entries gone."""
    if term.op == "app" and term.value == source and term.args[0] == row and not any(a.random for a in term.args):
        return -term, ZERO
    hides_row = term.op in BINDERS and (term.args[1] in row.free or any(end.random for end in term.args[2:]))
    if term.op in ("average", "app") or not term.random or hides_row:
        return term, term
    parts = [_flip(arg, source, row) for arg in term.args]
    return term.with_args(p[0] for p in parts), term.with_args(p[1] for p in parts)
