"""How sums and products over related ranges are made of each other: peeling, splitting and shifting."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from checkers.kernel.canonical import canonical, polynomial
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.terms import BINDERS, ONE, OVER_OUTCOMES, ZERO, Term, body_at, call, le, lt, subterms
from checkers.search.atoms import lemma
from checkers.search.discrete.stepping import joined, peel
from checkers.search.theories.quantifiers.deductions import Deductions, is_quantified

_MOST_PEELED = 4
_MOST_IN_FAMILY = 5

Range = tuple[Term, Term]


def exposed(*terms: Term) -> Iterator[Term]:
    """The subterms outside every binder, probability and expectation."""
    return subterms(*terms, enter=lambda t: t.op not in BINDERS and t.op not in OVER_OUTCOMES)


def totals_in(terms: Iterable[Term], *ops: str) -> list[Term]:
    """Those with one of these operators, as written."""
    return [t for t in exposed(*terms) if t.op in ops]


def plain_terms(goal: Goal) -> list[Term]:
    return [goal.claim, *(h for h in goal.hypotheses if not is_quantified(h))]


def range_of(total: Term) -> Range:
    return canonical(total.args[2]), canonical(total.args[3])


def over(total: Term, low: Term, high: Term) -> Term:
    return total.with_args([*total.args[:2], canonical(low), canonical(high)])


def gap(a: Term, b: Term) -> int | None:
    """b - a, if that is a small integer."""
    size = literal_integer(canonical(b - a))
    return size if size is not None and abs(size) <= _MOST_PEELED else None


def trimmed(known: Deductions, total: Term, low: Term, high: Term) -> Term:
    """The sum or product as its part over a range within its own, with the rest. Learns that they are equal."""
    rest = ONE if total.op == "prod" else ZERO
    for side, end in enumerate((low, high)):
        step = 1 - 2 * side
        while canonical(own := total.args[2 + side]) != canonical(end):
            a, b = total.args[2:]
            if (gap(own, end) or 0) * step > 0:
                shorter, part, rule = peel(total, last=bool(side))
                known.use(rule, lemma("sum_empty", total))
                total = over(shorter, *shorter.args[2:])
            else:
                known.use(lemma("sum_split", total, end if side else end - 1))
                part = over(total, end + 1, b) if side else over(total, a, end - 1)
                total = over(total, a, end) if side else over(total, end, b)
            rest = part if rest == ZERO else joined(total, rest, part)
    return total if rest == ZERO else joined(total, total, rest)


def shifted(total: Term, by: Term) -> Term:
    _, k, low, high = total.args
    return lower(call(total.op, body_at(total, k + by), k, canonical(low - by), canonical(high - by)))


def _first_index(total: Term) -> tuple[int, Term]:
    """As (slope, offset), the first argument of a function in the body that runs along with the index."""
    k = total.args[1]
    for arg in (a for t in subterms(total.args[0]) if t.op == "app" for a in t.args):
        slope = polynomial(arg).get(((k, 1),), 0)
        if abs(slope) == 1 and (offset := canonical(arg - slope * k)).free <= total.free and is_integer(offset):
            return int(slope), offset
    return 1, ZERO


def relate(known: Deductions) -> None:
    """Write out short sums, and tie together those that have the same terms."""
    families: dict[Term, dict[Term, tuple[Term, Term]]] = defaultdict(dict)
    terms = plain_terms(known.goal)
    written = {canonical(t): t for t in totals_in(terms, "sum", "prod")}  # other theories go by a term's form
    for total in (written.get(t, t) for t in totals_in(map(canonical, terms), "sum", "prod")):
        low, high = range_of(total)
        if known.holds(lt(high, low)):
            known.use(lemma("sum_empty", total))
        elif not is_integer(low + high):
            continue
        elif gap(low, high) is not None:
            trimmed(known, total, low, low - 1)
            known.use(lemma("sum_empty", over(total, low, low - 1)))
        else:
            by = canonical(-_first_index(total)[1]) if _first_index(total)[0] == 1 else ZERO
            moved = shifted(total, by)
            families[canonical(call("lambda", *moved.args[:2]))][total] = moved, by
    for family in (list(f.items())[:_MOST_IN_FAMILY] for f in families.values() if len(f) > 1):
        if len({by for _, (_, by) in family}) > 1:
            known.use(*(lemma("sum_shift", total, by) for total, (_, by) in family if by != ZERO))
        else:
            family = [(total, (total, ZERO)) for total, _ in family]
        for (_, (a, _)), (_, (b, _)) in combinations(family, 2):
            if common := shared_range(known, range_of(a), range_of(b)):
                trimmed(known, a, *common)
                trimmed(known, b, *common)


def shared_range(known: Deductions, a: Range, b: Range) -> Range | None:
    """The intersection, if the order of the ends is known and the ranges do not merely touch."""
    lows = [x for x, y in ((a[0], b[0]), (b[0], a[0])) if known.holds(le(y, x))]
    highs = [x for x, y in ((a[1], b[1]), (b[1], a[1])) if known.holds(le(x, y))]
    is_nested = bool(lows and highs) and (lows[0], highs[0]) in (a, b)
    is_near = gap(a[0], b[0]) is not None and gap(a[1], b[1]) is not None
    return (lows[0], highs[0]) if is_nested or is_near else None


def is_arbitrary(total: Term) -> bool:
    """Whether the scalar tactics cannot see its terms."""
    return not is_core(total.args[0])
