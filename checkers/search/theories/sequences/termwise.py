"""A relation between sums from one between their terms.

The sums over one range are gathered into one (`views`), and the rest of the claim is spread over its terms (`spreads`).
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import islice

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.lowering import is_integer
from checkers.language.terms import (
    ZERO,
    Term,
    abstracted,
    call,
    eq,
    implies,
    le,
    lt,
    num,
)
from checkers.search.atoms import RELATIONS, index_for, lemma, replaced
from checkers.search.plans import Apply, Only, Plan, Turn, by, done, having, split
from checkers.search.theories.descent import at_once
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each
from checkers.search.theories.quantifiers.matching import places
from checkers.search.theories.sequences.ranges import (
    Range,
    exposed,
    gap,
    is_arbitrary,
    range_of,
    shared_range,
    shifted,
    totals_in,
    trimmed,
)
from checkers.search.theories.sequences.spreads import spreads
from checkers.search.theories.sequences.views import is_linear_in, slack, sum_within, views

_MOST_RANGES, _MOST_ELIMINATED = 2, 3


def _without(slack: Term, other: Term, is_equation: bool, by_sum: bool = False) -> Term | None:
    """The claim's slack less the multiple of a hypothesis's that removes a part which they share."""
    own, parts = polynomial(slack), {m: c for m, c in polynomial(other).items() if m}
    for pivot in (m for m in parts if is_linear_in(monomial_term(m)) == by_sum):
        shared = {m: c / parts[pivot] for m, c in own.items() if not Counter(dict(pivot)) - Counter(dict(m))}
        if shared and (is_equation or all(c > 0 for c in shared.values())):
            left = (
                num(c) * monomial_term((Counter(dict(m)) - Counter(dict(pivot))).items()) for m, c in shared.items()
            )
            return canonical(slack - sum(left, 0 * slack) * other)
    return None


def _slacks(known: Deductions) -> list[Term]:
    """The claim's slack, and what is left of it when hypotheses about sums are put in: all of them, or just one."""
    claim, alone = known.goal.claim, slack(known.goal.claim)
    usable = (
        h for h in known.goal.hypotheses if h.op in RELATIONS[2 * (claim.op == "eq") :] and h not in known.derived
    )
    others = [(slack(h), h.op == "eq") for h in usable if h.args[0].sort == "number" and is_linear_in(slack(h))]
    wholes = [reduce(lambda rest, h: _without(rest, *h) or rest, hs, alone) for hs in (others, others[::-1])]
    singly = filter(None, (_without(alone, *h, by_sum) for by_sum in (False, True) for h in others))
    # A hypothesis that bounds all of the claim's sums by others has done part of the work.
    own = set(totals_in([alone], "sum"))
    bounded = filter(
        None, (_without(alone, other, False, by_sum=True) for other, is_equation in others if not is_equation)
    )
    ahead = [rest for rest in bounded if own.isdisjoint(totals_in([rest], "sum"))]
    found = [*ahead[:1], wholes[0], alone, wholes[1], *_with_bounded(known, alone), *islice(singly, _MOST_ELIMINATED)]
    return list(dict.fromkeys(found))


def _with_bounded(known: Deductions, slack: Term) -> Iterator[Term]:
    """In place of a variable that bounds or names the start of a sequence, that start."""
    table = {}
    for h in (h for h in known.goal.hypotheses if h.op in RELATIONS):
        for value, name in (h.args, h.args[::-1])[: 1 + (h.op == "eq")]:
            starts = [a for p in places(value) for a in p.indices]
            if (
                starts
                and all(a.op == "num" for a in starts)
                and not places(name)
                and name.free <= slack.free
                and name.free
            ):
                table[name] = value
    if table and not totals_in(table.values(), "sum"):
        yield canonical(replaced(slack, table))


def _aligned(known: Deductions, slack: Term, span: Range) -> Term:
    """With each sum moved or trimmed to the range, where that can be done."""
    table = {}
    for total in (t for t in totals_in([slack], "sum") if range_of(t) != span and is_integer(t.args[2] + t.args[3])):
        low, high = range_of(total)
        if shared_range(known, (low, high), span) == span:
            table[total] = trimmed(known, total, *span)
        elif canonical(high - low) == canonical(span[1] - span[0]):
            known.use(lemma("sum_shift", total, low - span[0]))
            table[total] = shifted(total, low - span[0])
    return canonical(replaced(slack, table))


def _spans(known: Deductions, slack: Term, outer: Term | None) -> list[Range]:
    """Within a term, only the sums that are part of it count: a whole sum has been taken apart already."""
    parts = [atom for atom in exposed(slack) if sum_within(atom) and (outer is None or outer in atom.free)]
    spans = list(dict.fromkeys(range_of(t) for t in totals_in(parts, "sum") if is_arbitrary(t) or t.free))
    spans = [s for s in spans if gap(*s) is None and not known.holds(lt(s[1], s[0]))]
    inner = [s for s in spans if not any(t != s and shared_range(known, s, t) == t for t in spans)]
    return (inner or spans)[:_MOST_RANGES]


def comparisons(
    known: Deductions, outer: Term | None, plainly: Plan, deeper: Callable[[Term], Plan], finish: Plan
) -> Iterator[Plan]:
    """`deeper` proves the relation at an index, or `plainly` if that is a tangent's. `finish` then proves the claim."""
    goal, seen = known.goal, set()
    k = index_for(*goal.terms)
    for whole in _slacks(known) if goal.claim.op in RELATIONS else ():
        for span in _spans(known, whole, outer):
            local = Deductions(goal, known.context)
            local.derived = set(known.derived)
            for view in views(_aligned(local, whole, span), span, k, goal.claim.op == "eq"):
                for spread in spreads(local, view.term, view.rest, span, k):
                    body = canonical(view.term + spread.share)
                    if (body, span) in seen:
                        continue
                    seen.add((body, span))
                    each = plainly if view.is_tangent else deeper(k)
                    if spread.only_at:
                        there = Apply("substitution", (k, spread.only_at), (by_lemmas(), each))
                        each = split(eq(k, spread.only_at), there, each)
                    last = _leanly(local.goal, finish) if spread.left != ZERO else finish
                    summed: Plan = Apply("have", (), (last,), (*view.lemmas, *spread.lemmas))
                    if spread.left != ZERO and goal.claim.op != "eq":
                        summed = having([(le(0, spread.left), Only(lambda h: h in goal.hypotheses, plainly))], summed)
                    total = call("sum", view.term + spread.share, k, *span)
                    yield from map(local.then, _summing(goal.claim.op, total, known.afresh(k, each), summed))


def _leanly(before: Goal, otherwise: Plan) -> Plan:
    """A telescoped sum mostly gives the claim at once, and what else is known of the sequences would swamp that."""
    quickly = by(lambda goal, context: done(at_once(goal, context)))
    return by(lambda *_: [Only(lambda h: is_core(h) or h not in before.hypotheses, quickly), otherwise], Turn.USE)


def _summing(relation: str, total: Term, each: Plan, then: Plan) -> Iterator[Plan]:
    body, k, low, high = total.args
    if relation == "lt" and is_integer(low):
        strict, weak = (call("forall", order(0, body), k, low, high) for order in (lt, le))
        first = lemma("sum_member", abstracted(body, k), low, high, low), lemma("specialised", strict, low)
        weakened = for_each(weak, by_lemmas(lemma("specialised", strict, k)))
        summed = having([(implies(le(low, high), lt(0, total)), by_lemmas(*first))], then)
        yield having([(strict, for_each(strict, each))], having([(weak, weakened)], summed))
    yield Apply("termwise", (total, total, ZERO, k), (each, then), data=("eq" if relation == "eq" else "ge",))
