"""Finite sums: binomial rows, closed forms, comparison term by term, and bounds from a longer sum."""

from collections.abc import Iterator
from functools import partial

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, conj, eq, le, lt
from checkers.search.discrete.antidifference import tail_of
from checkers.search.discrete.forms import (
    RELATIONS,
    at,
    atoms,
    coefficient,
    factors,
    index_for,
    product,
    quotient,
    replaced,
    slack,
)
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
        return work.by(goal, Certificate("termwise", terms, data=("ge" if sign > 0 else "le",)), work.side, then)

    return solve


def by_writing_out(work: Work, goal: Goal) -> Certificate | None:
    [claim], lemmas = unfolded([goal.claim], [short_sums])
    return work.rewriting(goal, lemmas, claim, work.full) if lemmas and claim.op in RELATIONS else None


def by_binomial_theorem(work: Work, goal: Goal) -> Certificate | None:
    for total in atoms(["sum"], goal.claim):
        k, n = index_for(*goal.terms), total.args[3]
        term = lower(body_at(total, k))
        if total.args[2] != ZERO or call("binomial", n, k) not in factors(term):
            continue
        powers = [(t.args[0], canonical(t.args[1]), power) for t, power in factors(term).items() if t.op == "pow"]
        a, b = (product({base: power for base, e, power in powers if e == canonical(x)}) for x in (k, n - k))
        theorem = lemma("binomial_theorem", a, b, n)
        row, value = Goal.of((), instance(theorem)).claim.args
        multiple = replaced(quotient(term, lower(body_at(row, k))), {ONE**k: ONE, ONE ** (n - k): ONE})
        if k not in multiple.free:
            step = Certificate("termwise", (total, row, multiple, k), data=("eq",))
            each = first(work.smt(lemma("pow_units", k), lemma("pow_units", n - k)), work.side)
            return by_value(work, goal, total, multiple * value, work.step(step, each, work.smt(theorem)))
    return None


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


def by_tilting(work: Work, goal: Goal) -> Certificate | None:
    """For 0 < t <= 1, binomial(n, d) and the row's sum up to d are at most (1 + t)^n/t^d."""
    k = index_for(*goal.terms)
    for atom in (t for t in atoms(["sum", "binomial"], goal.claim) if t.free):
        last = lower(body_at(atom, atom.args[3])) if atom.op == "sum" else atom
        if last.op != "binomial" or work.direction(goal, atom) <= 0:
            continue
        n, d = last.args
        part = call("sum", call("binomial", n, k), k, 0, d)
        if atom.op == "sum" and canonical(atom) != canonical(part):
            continue
        for t, bound in _tilts(n, d):
            is_defined = all(x.is_finite() for [x] in work.values(goal, [t]))
            if is_defined and work.plausible(goal, conj(lt(0, t), le(t, 1))) and work.suffices(goal, atom, bound):
                return work.bounding(goal, atom, bound, 1, _tilted(work, part, t, atom.op != "sum"))
    return None


def _tilts(n: Term, d: Term) -> Iterator[tuple[Term, Term]]:
    yield ONE, lower(call("pow", 2, n))
    yield from ((t, (t + 1) ** n / t**d) for t in (d / n, d / (n - d)))


def _tilted(work: Work, part: Term, t: Term, is_one_term: bool) -> Solver:
    (n, k), d = part.args[0].args, part.args[3]
    theorem = lemma("binomial_theorem", t, 1, n)
    row, power = Goal.of((), instance(theorem)).claim.args
    head, rest = row.with_args([*row.args[:3], d]), row.with_args([*row.args[:2], d + 1, n])
    scale = ONE if t == ONE else 1 / t**d
    units: list[Lemma] = [lemma("pow_units", n - k), lemma("pow_units", k), lemma("pow_sign", t, d)]
    each = work.smt(*units, lemma("pow_exponent_order", t, k, d))
    lemmas = [theorem, lemma("sum_split", row, d), lemma("product_sign", scale, power - head)]
    finish = signed_terms(work, rest, 1, work.linear(*lemmas, *[lemma("sum_last", part)] * is_one_term))
    if is_one_term:
        finish = signed_terms(work, part.with_args([*part.args[:3], d - 1]), 1, finish)
    compared = work.step(Certificate("termwise", (part, head, scale, k), data=("le",)), each, finish)
    facts = [(need, work.side) for need in (lt(0, t), le(t, 1), le(0, d), le(d, n), le(0, scale))]
    return partial(work.having, facts=facts, finish=compared)
