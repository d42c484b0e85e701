"""Finite sums: binomial rows, closed forms, comparison term by term, and bounds from a longer sum."""

from collections.abc import Iterator
from itertools import product as pairs

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, le
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import RELATIONS, at, atoms, coefficient, index_for, lemma, replaced
from checkers.search.context import Context
from checkers.search.discrete.antidifference import antiderivative, tail_of
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms
from checkers.search.discrete.guesses import direction, is_defined, plausible, suffices
from checkers.search.discrete.neighbours import ratio, short_sums, unfolded
from checkers.search.plans import MAIN, SIDE, Apply, Plan, first, having, identity, linear, restate, smt, split
from checkers.search.refine import confirm


def telescoping(term: Term, k: Term) -> Plan:
    """Proves that the term is the difference that `tail_of` proposed."""
    return identity(ratio(term, k)[1])


def by_writing_out(goal: Goal, context: Context) -> Iterator[Plan]:
    [claim], lemmas = unfolded([goal.claim], [short_sums])
    if lemmas and claim.op in RELATIONS:
        yield restate(claim, lemmas, MAIN)


def by_closed_form(goal: Goal, context: Context) -> Iterator[Plan]:
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        k, (low, high) = index_for(*goal.terms), total.args[2:]
        term = lower(body_at(total, k))
        tail = tail_of(term, k) if context.budget.spend(tuned.GOSPER_UNITS) else None
        if tail is not None:
            steps = call("sum", tail - at(tail, k, k + 1), k, low, high)
            finish = linear(lemma("sum_telescope", call("sum", tail, k, low, high), 1))
            equal = Apply("termwise", (total, steps, ONE, k), (telescoping(term, k), finish), data=("eq",))
            yield _unless_empty(
                goal, context, total, by_value(goal, total, at(tail, k, low) - at(tail, k, high + 1), equal)
            )


def _unless_empty(goal: Goal, context: Context, total: Term, plan: Plan) -> Plan:
    """The plan needs the sum's range to end no sooner than just before it starts."""
    in_order = le(total.args[2], total.args[3] + 1)
    if confirm(goal.showing(in_order), context.budget):
        return plan
    return split(in_order, plan, by_value(goal, total, ZERO, linear(lemma("sum_empty", total))))


def by_terms(goal: Goal, context: Context) -> Iterator[Plan]:
    """Gather the sums over one range into one, and share the rest of the claim equally among its terms."""
    sums = [t for t in atoms(["sum"], goal.claim) if t.free]
    if not sums or goal.claim.op not in RELATIONS:
        return
    k, (low, high) = index_for(*goal.terms), sums[0].args[2:]
    weights = {t: coefficient(difference(goal.claim), t) for t in sums if t.args[2:] == (low, high)}
    if any(weight is None or atoms(["sum"], weight) for weight in weights.values()):
        return
    term = lower(sum(((weight or ZERO) * body_at(t, k) for t, weight in weights.items()), ZERO))
    rest, count = canonical(replaced(difference(goal.claim), dict.fromkeys(weights, ZERO))), canonical(high - low + 1)
    share = ZERO if rest == ZERO else -rest / count
    relation = "eq" if goal.claim.op == "eq" else "ge"
    if not plausible(context.assuming(le(low, k), le(k, high)), call(relation, term, share)):
        return
    gathered, ones = call("sum", term, k, low, high), call("sum", ONE, k, low, high)
    finish = first(linear(), smt(*(lemma("sum_empty", t) for t in weights)))
    yield Apply("termwise", (gathered, ones, share, k), (MAIN, finish), data=(relation,))


def by_integral(goal: Goal, context: Context) -> Iterator[Plan]:
    """Bound a sum of powers, or of logarithms, by an integral, perhaps without its first term."""
    k = index_for(*goal.terms)
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        (low, high), term = total.args[2:], lower(body_at(total, k))
        area, side = antiderivative(term, k), direction(goal, context, total)
        for peeled, back in pairs((0, 1), (0, 1)) if area and side else ():
            start, tail = low + peeled, -at(area or ZERO, k, k - back)
            step = tail - at(tail, k, k + 1)
            bound = peeled * at(term, k, low) + at(tail, k, start) - at(tail, k, high + 1)
            each = call("le" if side > 0 else "ge", term, step)
            inside = context.assuming(le(start, k), le(k, high))
            if is_defined(context, bound) and plausible(inside, each) and suffices(goal, context, total, bound):
                rest, steps, tails = (call("sum", body, k, start, high) for body in (term, step, tail))
                finish = linear(lemma("sum_telescope", tails, 1), *[lemma("sum_first", total)] * peeled)
                compared = Apply("termwise", (rest, steps, ONE, k), (MAIN, finish), data=(each.op,))
                proof = having([(le(start, high + 1), SIDE)], compared)
                yield by_bound(goal, total, bound, side, proof)
                break


def by_whole_series(goal: Goal, context: Context) -> Iterator[Plan]:
    """A sum of terms of one sign is bounded by the whole series."""
    for total in (t for t in atoms(["sum"], goal.claim) if t.args[3].free - t.args[0].free):
        series, (low, high) = call("series", *total.args[:3]), total.args[2:]
        converges, side = call("converges", series), direction(goal, context, total)
        if side and plausible(context, converges) and suffices(goal, context, total, series):
            rest = call("series", *total.args[:2], high + 1)
            finish = signed_terms(rest, side, linear(lemma("sum_split", series, high)))
            facts = [(le(low - 1, high), SIDE), (converges, MAIN)]
            yield by_bound(goal, total, series, side, having(facts, finish))
