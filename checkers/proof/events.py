"""Rules for probabilities, derived from the axioms. An event is a claim about random quantities."""

from checkers.language.errors import InputError
from checkers.language.terms import ZERO, Term, abstracted, body_at, call, disj, eq, le, negate
from checkers.messages import suggestion
from checkers.proof.indexed import compare
from checkers.proof.instances import from_sources
from checkers.proof.logic import rule
from checkers.proof.reading import Written
from checkers.proof.steps import Premise
from checkers.proof.working import Working


def _chance(event: Term) -> Term:
    return call("P", event)


def inclusion(smaller: Written, larger: Written) -> Premise:
    """P(smaller) <= P(larger), because the first event implies the second."""
    return rule("the inclusion of events", lambda w: w.use("inclusion", w.event(smaller), w.event(larger)))


def equivalent(first: Written, second: Written) -> Premise:
    """P(first) == P(second), because each event implies the other."""
    return rule("the inclusion of events", lambda w: _equally_likely(w, w.event(first), w.event(second)))


def _equally_likely(w: Working, a: Term, b: Term) -> None:
    w.use("inclusion", a, b)
    w.use("inclusion", b, a)


def certain(event: Written) -> Premise:
    """The event holds almost surely, because it has probability 1."""
    return rule("that the event has probability 1", lambda w: w.use("certain", w.event(event)))


def complement(event: Written) -> Premise:
    """P(not event) == 1 - P(event)."""
    return rule("a complement", lambda w: w.use("complement", w.event(event)))


def _is_family(event: Term) -> bool:
    """Whether the event is forall(...) over a range that is not random."""
    return event.op == "forall" and not any(end.random for end in event.args[2:])


def _one_by_one(w: Working, axiom: str, parts: list[Term]) -> None:
    """The axiom for two events, for any number."""
    with w.aside(is_private=len(parts) > 2):
        facts = [w.use(axiom, disj(*parts[:i]), parts[i]) for i in range(1, len(parts))]
    if len(facts) > 1:
        w.conclude(call(facts[0].op, _chance(disj(*parts)), sum(map(_chance, parts), ZERO)))


def _over_a_range(w: Working, axiom: str, union: Term) -> Term:
    """Use the axiom on exists(...), and return its sum of probabilities."""
    none = negate(union)
    index = w.index(none)
    return w.use(axiom, abstracted(negate(body_at(none, index)), index), *none.args[2:]).args[1]


def _union_bound(w: Working, union: Term) -> Term:
    """A bound on the event's probability, through exists(...) at any depth."""
    if not _is_family(negate(union)):
        return _chance(union)
    total = _over_a_range(w, "union_terms", union)
    with w.each(total, index := w.index(total)):
        inner = _union_bound(w, body_at(total, index).args[0])
    if inner.op == "P":
        return total
    bound = call("sum", inner, index, *total.args[2:])
    w.use("sum_order", abstracted(body_at(total, index), index), abstracted(inner, index), *total.args[2:] * 2)
    return bound


def union_bound(*events: Written) -> Premise:
    """P(A or B or ...) is at most the sum. One event of the form exists(...) or not forall(...) is a union too."""

    def work(w: Working) -> None:
        parts = [w.event(e) for e in events]
        if len(parts) != 1:
            return _one_by_one(w, "union", parts)
        union = w.head(parts[0])
        with w.aside():
            if union != parts[0]:
                w.use("inclusion", parts[0], union)
            bound = _union_bound(w, union)
        w.conclude(le(_chance(parts[0]), bound))

    return rule("the union", work)


def disjoint(*events: Written) -> Premise:
    """P(A or B or ...), or P(exists(...)), is the sum, because no two of the events happen together."""

    def work(w: Working) -> None:
        parts = [w.event(e) for e in events]
        if len(parts) != 1:
            return _one_by_one(w, "disjoint", parts)
        union = w.head(parts[0])
        if not _is_family(negate(union)):
            raise InputError("by.disjoint takes several events, or one exists(...) over a range that is not random.")
        with w.aside():
            if union != parts[0]:
                _equally_likely(w, parts[0], union)
            total = _over_a_range(w, "disjoint_terms", union)
        w.conclude(eq(_chance(parts[0]), total))

    return rule("that the events exclude each other", work)


def _product_of_chances(w: Working, event: Term) -> Term:
    """The event's probability, through forall(...) at any depth."""
    if not _is_family(event):
        return _chance(event)
    index, ends = w.index(event), event.args[2:]
    case = body_at(event, index)
    from_sources(w, call("independent_terms", case, index, *ends))
    product = w.use("independent_events", abstracted(case, index), *ends).args[1]
    with w.each(event, index):
        factor = _product_of_chances(w, case)
    if factor.op != "P":
        w.use("extensional", product, product := call("prod", factor, index, *ends))
    return product


def independent(*parts: Written) -> Premise:
    """Probabilities of events, or expectations of quantities, multiply when they read different entries.

    One event of the form forall(...) stands for all of its cases.
    """

    def work(w: Working) -> None:
        terms = [w.read(p) for p in parts]
        if len(terms) == 1 and _is_family(terms[0]):
            with w.aside():
                product = _product_of_chances(w, terms[0])
            return w.conclude(eq(_chance(terms[0]), product))
        if len(terms) < 2 or len({t.is_formula for t in terms}) > 1:
            raise InputError("by.independent takes several events, several quantities, or one forall(...).")
        from_sources(w, call("independent", *terms))
        w.use("product", *terms)

    return rule("independence (no entry of a source is read twice)", work)


def uniform(entry: Written, value: Written) -> Premise:
    """An entry that is uniform on 1..D equals a value independent of it with probability at most 1/D."""

    def work(w: Working) -> None:
        draw, other = w.number(entry), w.number(value)
        from_sources(w, call("independent", draw, other))
        w.use("uniform", draw, other)

    return rule("that the value is independent of the entry", work)


def symmetry(mean: Written, source: str) -> Premise:
    """average(f, row) == 0, because changing the signs in that row of a source changes the sign of f."""

    def work(w: Working) -> None:
        signs = [s.name for s, declared in w.names.declarations.items() if declared.law == "sign" and s.arity]
        if source not in signs:
            raise InputError(f"'{source}' is not a source of signs.{suggestion(source, signs)}")
        average = w.head(w.number(mean), "average")
        quantity, row = average.args
        body = w.head(quantity)
        with w.aside(is_private=body != quantity):
            w.use("symmetry", body, row, w.names.symbols[source]())
            if body != quantity:
                compare(w, "eq", average, call("average", body, row), depth=1)
        if body != quantity:
            w.conclude(eq(average, 0))

    return rule("the symmetry", work)
