"""A relation between sums from one between their terms.

The sums over one range are gathered into one. What is left of the claim is then spread over the terms: equally, in
proportion to a sum of known size, on a single index, or as the steps of a potential. Where the claim is not linear in
the sums, its tangent plane is gathered instead, which gives Jensen's inequality and its like.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice, permutations
from operator import itemgetter
from typing import NamedTuple

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import Monomial, canonical, monomial_term, polynomial
from checkers.kernel.certificate import Lemma, Rejected
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import (
    BINDERS,
    ONE,
    ORIGIN,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    eq,
    fresh,
    implies,
    le,
    lt,
    num,
    subterms,
)
from checkers.search.atoms import RELATIONS, at, index_for, lemma, replaced
from checkers.search.plans import Apply, Only, Plan, having, split
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each, is_quantified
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

_MOST_RANGES, _MOST_WEIGHTS, _MOST_ELIMINATED = 2, 3, 3


class Spread(NamedTuple):
    """What is added to each term, and the lemmas that give its sum."""

    share: Term
    lemmas: tuple[Lemma, ...] = ()
    index: Term | None = None  # the only one that gets a share
    left: Term = ZERO  # what the shares leave of the rest, which must not be negative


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


def _summed(atom: Term) -> Term | None:
    """The sum that the atom is, or that it pairs with a vector."""
    return next((t for t in (atom.args if atom.op == "inner" else [atom]) if t.op == "sum"), None)


def _is_linear_in(term: Term, span: Range | None = None) -> bool:
    found = (_summed(atom) for monomial in polynomial(term) for atom, _ in monomial)
    return any(total and span in (None, range_of(total)) for total in found)


def _without(slack: Term, other: Term, is_equation: bool, by_sum: bool = False) -> Term | None:
    """The claim's slack less the multiple of a hypothesis's that removes a part which they share."""
    own, parts = polynomial(slack), {m: c for m, c in polynomial(other).items() if m}
    for pivot in (m for m in parts if _is_linear_in(monomial_term(m)) == by_sum):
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
    others = [(slack(h), h.op == "eq") for h in usable if h.args[0].sort == "number" and _is_linear_in(slack(h))]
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
    parts = [atom for atom in exposed(slack) if _summed(atom) and (outer is None or outer in atom.free)]
    spans = list(dict.fromkeys(range_of(t) for t in totals_in(parts, "sum") if is_arbitrary(t) or t.free))
    spans = [s for s in spans if gap(*s) is None and not known.holds(lt(s[1], s[0]))]
    inner = [s for s in spans if not any(t != s and shared_range(known, s, t) == t for t in spans)]
    return (inner or spans)[:_MOST_RANGES]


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
        sums = [(a, total) for a, _ in monomial if (total := _summed(a)) and range_of(total) == span]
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


def _weights(known: Deductions, span: Range, k: Term) -> list[Term]:
    """Terms whose sum a hypothesis compares with 1."""
    found = []
    for h in known.goal.hypotheses:
        if (
            h.op in RELATIONS
            and h not in known.derived
            and h.args[0].sort == "number"
            and _is_linear_in(slack(h), span)
        ):
            term, rest, *_ = gathered(slack(h), span, k, 0)
            found += [(rest.size, cancelled(-term / rest))] * (rest != ZERO)
    return list(dict.fromkeys(weight for _, weight in sorted(found, key=itemgetter(0))))[:_MOST_WEIGHTS]


def _reindexed(term: Term, old: Term, new: Term) -> Term:
    """With each index of a sequence that is near `old` moved along to be as near `new`."""
    if term.op == "app":
        near = [
            a.sort == "number" and p.op == "int" and gap(old, a) is not None
            for a, p in zip(term.args, term.value.parameters, strict=True)
        ]
        if any(near):
            return term.with_args(
                canonical(a - old + new) if is_near else a for a, is_near in zip(term.args, near, strict=True)
            )
    return term if term.op in BINDERS else term.with_args(_reindexed(a, old, new) for a in term.args)


def _potentials(rest: Term, span: Range, k: Term) -> Iterator[tuple[Term, Term]]:
    """Functions of k whose steps may be added to the terms, each with the part of the rest that it leaves."""
    low, high = span
    ends = [n for n in high.free - low.free if polynomial(high).get(((n, 1),)) == 1 and n.op == "int"]
    start = _reindexed(rest, low, k)
    if (end := _reindexed(rest, high + 1, k)) != rest:
        fixed = sum(
            (
                num(c) * monomial_term(m)
                for m, c in polynomial(end).items()
                if k not in monomial_term(m).free and not places(monomial_term(m))
            ),
            ZERO,
        )
        yield end - fixed, fixed
    elif start != rest:
        parts = [num(c) * monomial_term(m) for m, c in polynomial(start).items()]
        yield (
            -sum((p for p in parts if k in p.free), 0 * rest),
            sum((p for p in parts if k not in p.free and not places(p)), 0 * rest),
        )
    for n in (
        n
        for n in ends
        if n in rest.free and not any(n in t.args[3].free for t in totals_in([rest], "sum", "prod", "maxof"))
    ):
        yield at(rest, n, canonical(k - 1 - high + n)), ZERO


def _spreads(known: Deductions, term: Term, rest: Term, span: Range, k: Term) -> Iterator[Spread]:
    low, high = span
    count, weights = canonical(high - low + 1), _weights(known, span, k)
    if rest.sort == "number" and is_integer(count):
        for potential, left in _potentials(rest, span, k):
            share, telescoped = (
                cancelled(_growing(left, high) / count),
                lemma("sum_telescope", call("sum", potential, k, low, high), 1),
            )
            used = at(potential, k, high + 1) - at(potential, k, low) + _growing(left, high)
            yield Spread(at(potential, k, k + 1) - potential + share, (telescoped,), left=canonical(rest - used))
    tests = [t for u in (term, *filter(is_quantified, known.goal.hypotheses)) for t in subterms(u) if t.op == "eq"]
    tested = [n for t in tests if all(map(is_integer, t.args)) for n in t.args if n.free <= known.goal.claim.free]
    tested += [n for t in exposed(term) if t.op == "ite" for n in _picked(t.args[0], k)]
    if canonical(rest) not in (ZERO, ORIGIN):
        yield from _on_one_index(known, rest, span, k, tested)
        yield from (Spread(cancelled(rest * weight)) for weight in weights)
        yield Spread(cancelled(rest / count))
    yield Spread(0 * term)
    yield from _on_one_index(known, rest, span, k, [a for p in places(rest) for a in p.indices if a.free])
    if any(t.op in ("log", "exp") for t in subterms(term)):
        pairs = list(permutations(weights, 2)) or [p for w in weights for p in ((w, ONE / count), (ONE / count, w))]
        yield from (Spread(cancelled(rest * weights[0]) + a - b) for a, b in pairs)


def _picked(test: Term, k: Term) -> Iterator[Term]:
    for equation in (t for t in subterms(test) if t.op == "eq" and t.args[0].sort == "number"):
        if slope := polynomial(slack(equation)).get(((k, 1),)):
            yield k - slack(equation) / slope


def _on_one_index(known: Deductions, rest: Term, span: Range, k: Term, indices: list[Term]) -> Iterator[Spread]:
    for n in dict.fromkeys(map(canonical, indices)):
        if is_integer(n) and k not in n.free and known.holds(conj(le(span[0], n), le(n, span[1]))):
            yield Spread(call("ite", eq(k, n), 1, 0) * rest, (lemma("sum_single", *span, n),), n)


def _growing(part: Term, high: Term) -> Term:
    """What grows with the number of terms, and so is shared equally among them."""
    return sum(
        (num(c) * monomial_term(m) for m, c in polynomial(part).items() if monomial_term(m).free & high.free), ZERO
    )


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
            for view in _views(_aligned(local, whole, span), span, k, goal.claim.op == "eq"):
                for spread in _spreads(local, view.term, view.rest, span, k):
                    body = canonical(view.term + spread.share)
                    if (body, span) in seen:
                        continue
                    seen.add((body, span))
                    each = plainly if view.is_tangent else deeper(k)
                    if spread.index:
                        there = Apply("substitution", (k, spread.index), (by_lemmas(), each))
                        each = split(eq(k, spread.index), there, each)
                    summed = Apply("have", (), (finish,), (*view.lemmas, *spread.lemmas))
                    if spread.left != ZERO and goal.claim.op != "eq":
                        summed = having([(le(0, spread.left), Only(lambda h: h in goal.hypotheses, plainly))], summed)
                    total = call("sum", view.term + spread.share, k, *span)
                    yield from map(local.then, _summing(goal.claim.op, total, known.afresh(k, each), summed))


def _views(slack: Term, span: Range, k: Term, is_equation: bool) -> Iterator[View]:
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


def _summing(relation: str, total: Term, each: Plan, then: Plan) -> Iterator[Plan]:
    body, k, low, high = total.args
    if relation == "lt" and is_integer(low):
        strict, weak = (call("forall", order(0, body), k, low, high) for order in (lt, le))
        first = lemma("sum_member", abstracted(body, k), low, high, low), lemma("specialised", strict, low)
        weakened = for_each(weak, by_lemmas(lemma("specialised", strict, k)))
        summed = having([(implies(le(low, high), lt(0, total)), by_lemmas(*first))], then)
        yield having([(strict, for_each(strict, each))], having([(weak, weakened)], summed))
    yield Apply("termwise", (total, total, ZERO, k), (each, then), data=("eq" if relation == "eq" else "ge",))
