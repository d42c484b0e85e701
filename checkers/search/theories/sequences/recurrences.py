"""Induction on the length of a sum or the index of a sequence. The hypotheses stay as they are, and the claim is
proved at each index up to its own, in a stronger form if need be."""

from collections.abc import Iterator
from itertools import islice

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.signature import symbols_in
from checkers.language.terms import BINDERS, ZERO, Term, body_at, call, conj, fresh, le, lt, num, subterms
from checkers.search.atoms import RELATIONS, at, is_inequality, lemma, replaced
from checkers.search.discrete.stepping import induct
from checkers.search.plans import Only, Plan, having, only
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each, is_quantified
from checkers.search.theories.quantifiers.matching import places
from checkers.search.theories.sequences.ranges import exposed, gap, totals_in

_MOST_STARTS = 2


def _recurrent(known: Deductions) -> dict[object, int]:
    """The sequences that a forall ties to their other terms, each with how far back it reaches."""
    goal, kernel = known.goal, known.context.kernel
    named = symbols_in(*goal.terms) if kernel else []
    found: dict[object, int] = {s: 1 for s in named if kernel.meanings.signature.kind(s) == "recurrence"}
    for whole in (t for h in goal.hypotheses if is_quantified(h) for t in subterms(h) if t.op in QUANTIFIERS):
        k = whole.args[1]
        for p in (inside := places(whole.args[0])):
            for q in (q for q in inside if q.head == p.head and q != p):
                for a, b in zip(p.args, q.args, strict=True):
                    if a and k in a.free and a != b:
                        reach = gap(a, b) if b and k.op == "int" else None
                        found[p.head] = max(found.get(p.head, 1), reach or 1)
    return found


def is_cumulative(known: Deductions) -> bool:
    """Whether the claim speaks of products, of running totals, or of a recurrence outside its sums."""
    goal = known.goal
    running = (
        t
        for total in totals_in([goal.claim], "sum")
        for t in totals_in(total.args[:1], "sum")
        if total.args[1] in t.args[3].free
    )
    recurrent = _recurrent(known)
    last = (t for t in exposed(goal.claim) if t.op == "app" and t.value in recurrent and any(a.free for a in t.args))
    return bool([*totals_in([goal.claim], "prod"), *running]) or bool(totals_in([goal.claim], "sum") and any(last))


def _counters(known: Deductions) -> list[Term]:
    """The integer variables that end a sum, or that say which term of a recurrence is meant."""
    goal = known.goal
    recurrent = _recurrent(known)
    ends = [t.args[3] for t in subterms(goal.claim) if t.op in ("sum", "prod")]
    named = (h for h in goal.hypotheses if h.op == "eq" and h.args[0].op == "app" and h.args[0] in exposed(goal.claim))
    indices = [
        a
        for t in (goal.claim, *named)
        for p in places(t)
        if p.head in recurrent
        for a in p.args[: getattr(p.head, "arity", None)]
        if a
    ]
    return list(
        dict.fromkeys(
            n for t in (*ends, *indices) for n in goal.variables if n in t.free & goal.claim.free and n.op == "int"
        )
    )


def _starts(known: Deductions, n: Term) -> list[Term]:
    """The lower bounds on n that no other is known to exceed."""
    relations = (h for h in known.goal.hypotheses if is_inequality(h) and all(map(is_integer, h.args)))
    found = [canonical(n - h.args[1] + h.args[0] + int(h.op == "lt")) for h in relations if n in h.free]
    bounds = [b for b in dict.fromkeys(found) if n not in b.free]
    return [b for b in bounds if not any(c != b and known.holds(le(b, c)) for c in bounds)]


def _at_ends(term: Term, n: Term, m: Term) -> Term:
    """With m for n only where it ends a sum or picks a term."""
    if term.op == "app":
        explicit = term.value.arity
        return term.with_args([*(at(a, n, m) for a in term.args[:explicit]), *term.args[explicit:]])
    if term.op in BINDERS:
        return term.with_args([*term.args[:2], *(at(a, n, m) for a in term.args[2:])])
    return term.with_args(_at_ends(a, n, m) for a in term.args)


def _with_last_step(claim: Term, m: Term) -> Iterator[Term]:
    """Keep in hand the part of a sum's last term that the next term will take back, as in summation by parts."""
    whole, kept = canonical(claim.args[1] - claim.args[0]), ZERO
    last = replaced(whole, {t: body_at(t, t.args[3]) for t in totals_in([whole], "sum") if m in t.args[3].free})
    ahead = max((gap(m, a) or 0 for p in places(last) for a in p.args if a and a.sort == "number"), default=0)
    for monomial, coefficient in polynomial(last - whole).items():
        if any(
            a and a.sort == "number" and gap(m, a) == ahead for p in places(monomial_term(monomial)) for a in p.args
        ):
            kept += num(coefficient) * monomial_term(monomial)
    if kept != ZERO and ahead > 0 and kept.sort == "number":
        yield call(claim.op, claim.args[0] + kept, claim.args[1])


def _by_bounds(known: Deductions, n: Term) -> Iterator[Term]:
    """In place of a term, the sum of earlier terms that bounds it, as in Gronwall's lemma."""
    claim = known.goal.claim
    for h in filter(is_inequality, known.goal.hypotheses):
        for term, bound in (h.args, h.args[::-1]):
            is_summed = term.op == "app" and any(p.head == term.value and None in p.args for p in places(bound))
            if (
                is_summed
                and n in term.free
                and h not in known.derived
                and (other := replaced(claim, {term: bound})) != claim
            ):
                yield other


def _stronger(known: Deductions, n: Term, m: Term, start: Term) -> Iterator[Term]:
    goal = known.goal
    claim, recurrent = at(goal.claim, n, m), _recurrent(known)
    yield from (at(other, n, m) for other in _by_bounds(known, n))
    terms = [t for t in exposed(claim) if t.op == "app" and t.value in recurrent and m in t.free]
    reach = max((recurrent[t.value] for t in terms), default=1)
    yield conj(*(at(claim, m, canonical(m + i)) for i in range(reach)))
    if is_inequality(claim):
        yield from _with_last_step(claim, m)
    is_shared = any(n in t.args[0].free for t in totals_in([goal.claim], "sum", "prod"))
    if is_shared and (partly := lower(_at_ends(goal.claim, n, m))) != claim:
        yield partly
    for term in (t for t in terms[:1] if t.sort == "number"):
        yield conj(lt(0, term), claim)
        yield conj(le(0, term), claim)
        yield conj(lt(0, term), le(term, at(term, m, start)), claim)


def inductions(known: Deductions, each: Plan, finish: Plan, growth: Plan | None = None) -> Iterator[Plan]:
    """`each` is to prove the first case and the step, and `finish` the claim from its stronger form.

    With `growth`, the step is that the slack does not fall, and this plan is to prove that.
    """
    original = known.original
    options = ((n, start) for n in _counters(known) for start in _starts(Deductions(original, known.context), n)[:1])
    for n, start in islice(options, _MOST_STARTS):
        m = fresh("m", "int", original.terms)
        for claim in _stronger(known, n, m, start):
            whole, result = call("forall", claim, m, start, n), at(claim, m, n)
            general = having(
                [(whole, for_each(whole, _induction(original, claim, m, n, start, each, growth)))],
                by_lemmas(lemma("specialised", whole, n)),
            )
            if known.holds(le(start, n)):
                yield general if result == original.claim else having([(result, general)], finish)


def _induction(goal: Goal, claim: Term, m: Term, n: Term, start: Term, each: Plan, growth: Plan | None) -> Plan:
    previous = at(claim, m, m - 1)
    base = Only(lambda h: h in goal.hypotheses, only(goal.hypotheses, each))
    step = having([(previous, by_lemmas())], only([*goal.hypotheses, lt(start, m), le(m, n), previous], each))
    if growth and claim.op in RELATIONS:
        slacks = [relation.args[1] - relation.args[0] for relation in (previous, claim)]
        grows = call("eq" if claim.op == "eq" else "le", *slacks)
        step = having([(grows, only([*goal.hypotheses, lt(start, m), le(m, n)], growth))], by_lemmas())
    return induct(m, start, by_lemmas(), base, step)
