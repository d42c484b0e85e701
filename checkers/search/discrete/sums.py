"""Finite sums: binomial rows, closed forms, comparison term by term, and bounds from a longer sum."""

from functools import partial
from itertools import product as pairs

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, eq, le
from checkers.search.discrete.antidifference import antiderivative, tail_of
from checkers.search.discrete.forms import (
    RELATIONS,
    at,
    atoms,
    coefficient,
    index_for,
    replaced,
    slack,
)
from checkers.search.discrete.ranges import by_one_box
from checkers.search.discrete.unfolding import ratio, short_sums, unfolded
from checkers.search.discrete.work import Solver, Work, first
from checkers.search.hints import lemma


def by_value(work: Work, goal: Goal, atom: Term, value: Term, solver: Solver) -> Certificate | None:
    """Prove the claim with the atom's value in its place. `solver` proves that it has this value."""
    claim = replaced(goal.claim, {atom: value})
    restated = partial(work.rewriting, lemmas=[lemma("assumed", atom, value)], claim=claim, then=work.full)
    return work.having(goal, [(eq(atom, value), solver)], restated)


def telescoping(work: Work, term: Term, k: Term) -> Solver:
    """Proves that the term is the difference that `tail_of` proposed."""
    return work.identity(ratio(term, k)[1])


def signed_terms(work: Work, total: Term, sign: int, then: Solver) -> Solver:
    """Go on with the knowledge that a sum or series has the sign that its terms have."""

    def solve(goal: Goal) -> Certificate | None:
        terms = (total, total, ZERO, index_for(*goal.terms, total))
        return work.by(
            goal,
            Certificate("termwise", terms, data=("ge" if sign > 0 else "le",)),
            first(partial(by_one_box, work), work.side),
            then,
        )

    return solve


def by_writing_out(work: Work, goal: Goal) -> Certificate | None:
    [claim], lemmas = unfolded([goal.claim], [short_sums])
    return work.rewriting(goal, lemmas, claim, work.full) if lemmas and claim.op in RELATIONS else None


def by_closed_form(work: Work, goal: Goal) -> Certificate | None:
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        k, (low, high) = index_for(*goal.terms), total.args[2:]
        term = lower(body_at(total, k))
        tail = tail_of(term, k) if work.budget.spend(30) else None
        if tail is None:
            continue
        if not work.linear()(goal.showing(le(low, high + 1))):
            empty = partial(by_value, work, atom=total, value=ZERO, solver=work.linear(lemma("sum_empty", total)))
            return work.by(goal, Certificate("split", (le(low, high + 1),)), partial(by_closed_form, work), empty)
        steps = call("sum", tail - at(tail, k, k + 1), k, low, high)
        step = Certificate("termwise", (total, steps, ONE, k), data=("eq",))
        finish = work.linear(lemma("sum_telescope", call("sum", tail, k, low, high), 1))
        value = at(tail, k, low) - at(tail, k, high + 1)
        return by_value(work, goal, total, value, work.step(step, telescoping(work, term, k), finish))
    return None


def by_terms(work: Work, goal: Goal) -> Certificate | None:
    """Gather the sums over one range into one, and share the rest of the claim equally among its terms."""
    sums = [t for t in atoms(["sum"], goal.claim) if t.free]
    if not sums or goal.claim.op not in RELATIONS:
        return None
    k, (low, high) = index_for(*goal.terms), sums[0].args[2:]
    weights = {t: coefficient(slack(goal.claim), t) for t in sums if t.args[2:] == (low, high)}
    if any(weight is None or atoms(["sum"], weight) for weight in weights.values()):
        return None
    term = lower(sum(((weight or ZERO) * body_at(t, k) for t, weight in weights.items()), ZERO))
    rest, count = canonical(replaced(slack(goal.claim), dict.fromkeys(weights, ZERO))), canonical(high - low + 1)
    share = ZERO if rest == ZERO else -rest / count
    relation = "eq" if goal.claim.op == "eq" else "ge"
    if not work.plausible(goal.assuming(le(low, k), le(k, high)), call(relation, term, share)):
        return None
    gathered, ones = call("sum", term, k, low, high), call("sum", ONE, k, low, high)
    step = Certificate("termwise", (gathered, ones, share, k), data=(relation,))
    empty = [lemma("sum_empty", t) for t in weights]
    return work.by(goal, step, work.full, first(work.linear(), work.smt(*empty)))


def by_integral(work: Work, goal: Goal) -> Certificate | None:
    """Bound a sum of powers, or of logarithms, by an integral, perhaps without its first term."""
    k = index_for(*goal.terms)
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        (low, high), term = total.args[2:], lower(body_at(total, k))
        area, side = antiderivative(term, k), work.direction(goal, total)
        for peeled, back in pairs((0, 1), (0, 1)) if area and side else ():
            start, tail = low + peeled, -at(area or ZERO, k, k - back)
            step = tail - at(tail, k, k + 1)
            bound = peeled * at(term, k, low) + at(tail, k, start) - at(tail, k, high + 1)
            each = call("le" if side > 0 else "ge", term, step)
            inside = goal.assuming(le(start, k), le(k, high))
            if work.is_defined(goal, bound) and work.plausible(inside, each) and work.suffices(goal, total, bound):
                rest, steps, tails = (call("sum", body, k, start, high) for body in (term, step, tail))
                finish = work.linear(lemma("sum_telescope", tails, 1), *[lemma("sum_first", total)] * peeled)
                compared = work.step(Certificate("termwise", (rest, steps, ONE, k), data=(each.op,)), work.full, finish)
                solver = partial(work.having, facts=[(le(start, high + 1), work.side)], finish=compared)
                return work.bounding(goal, total, bound, side, solver)
    return None


def by_whole_series(work: Work, goal: Goal) -> Certificate | None:
    """A sum of terms of one sign is bounded by the whole series."""
    for total in (t for t in atoms(["sum"], goal.claim) if t.args[3].free - t.args[0].free):
        series, (low, high) = call("series", *total.args[:3]), total.args[2:]
        converges, side = call("converges", series), work.direction(goal, total)
        if side and work.plausible(goal, converges) and work.suffices(goal, total, series):
            rest = call("series", *total.args[:2], high + 1)
            finish = signed_terms(work, rest, side, work.linear(lemma("sum_split", series, high)))
            facts = [(le(low - 1, high), work.side), (converges, work.full)]
            return work.bounding(goal, total, series, side, partial(work.having, facts=facts, finish=finish))
    return None
