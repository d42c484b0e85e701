"""Facts that tie distant terms of a monotone sequence, and sums whose terms are in one proportion."""

from itertools import combinations, permutations

from checkers.kernel.canonical import canonical
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ZERO, Term, body_at, call, eq, extent, le
from checkers.search.atoms import at, index_for, is_inequality, lemma, quotient
from checkers.search.discrete.neighbours import neighbours, unfolded
from checkers.search.plans import Apply, Turn, by
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas
from checkers.search.theories.quantifiers.matching import guarded_parts, occurrences, places
from checkers.search.theories.sequences.closing import by_arithmetic
from checkers.search.theories.sequences.ranges import gap, over, plain_terms, range_of, shared_range, totals_in, trimmed

_MOST_INDICES = 4


def order_terms(known: Deductions) -> None:
    """If each term is at most the next, an earlier one is at most a later one: the steps between them telescope."""
    k = index_for(*known.goal.terms)
    for whole in (h for h in known.goal.hypotheses if h.op in QUANTIFIERS and h.args[1].op == "int"):
        for guard, step in guarded_parts(lower(body_at(whole, k)), lower(extent(whole, k))):
            for term, following in permutations(step.args) if is_inequality(step) else ():
                if places(term) and canonical(at(term, k, k + 1)) == canonical(following) != canonical(term):
                    _order(known, whole, guard, -term if term == step.args[0] else term, k)


def _order(known: Deductions, whole: Term, guard: Term, falling: Term, k: Term) -> None:
    offsets = {
        (p.head, i): canonical(a - k)
        for p in places(falling)
        for i, a in enumerate(p.args)
        if a and k in a.free and is_integer(a)
    }
    present = ((offsets.get((p.head, i)), a) for p in occurrences(known) for i, a in enumerate(p.args))
    indices = dict.fromkeys(canonical(a - offset) for offset, a in present if offset and a and k not in offset.free)
    for first, last in permutations([n for n in indices if is_integer(n)][:_MOST_INDICES], 2):
        fact = le(at(falling, k, last), at(falling, k, first))
        between = Deductions(known.goal.assuming(le(first, k), le(k, last - 1)), known.context)
        if gap(first, last) is None and known.holds(le(first, last)) and not known.knows(fact) and between.holds(guard):
            steps = call("sum", falling - at(falling, k, k + 1), k, first, last - 1)
            summed = by_lemmas(lemma("sum_telescope", call("sum", falling, k, first, last - 1), 1))
            each = by_lemmas(lemma("specialised", whole, k))
            known.show(fact, Apply("termwise", (steps, steps, ZERO, k), (each, summed), data=("ge",)))


def scale_sums(known: Deductions) -> None:
    """As for the sums of r^(n - k)*b(k) and of r^(n - 1 - k)*b(k)."""
    k = index_for(*known.goal.terms)
    sums = [t for t in totals_in(map(canonical, plain_terms(known.goal)), "sum") if totals_in(t.args[:1], "pow")]
    for a, b in combinations(sums, 2):
        is_near = None not in map(gap, range_of(a), range_of(b)) and a.sort == b.sort == "number"
        if is_near and set(places(a)) == set(places(b)) and (span := shared_range(known, range_of(a), range_of(b))):
            trimmed(known, a, *span)
            trimmed(known, b, *span)
            a, b = over(a, *span), over(b, *span)
            (f, g), facts = unfolded([lower(body_at(t, k)) for t in (a, b)], [neighbours])
            for top, bottom, factor in ((a, b, quotient(f, g)), (b, a, quotient(g, f))):
                if facts and k not in factor.free and factor.op != "div" and not known.knows(eq(top, factor * bottom)):
                    each = known.afresh(k, Apply("have", (), (by(by_arithmetic, Turn.SIDE),), tuple(facts)))
                    proof = Apply("termwise", (top, bottom, factor, k), (each, by_lemmas()), data=("eq",))
                    known.show(eq(top, factor * bottom), proof)
