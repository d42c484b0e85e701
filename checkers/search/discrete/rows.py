"""The binomial theorem: whole rows of Pascal's triangle, and bounds on parts of one."""

from functools import partial

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, conj, le, lt
from checkers.search.discrete.forms import (
    atoms,
    factors,
    index_for,
    product,
    quotient,
    replaced,
)
from checkers.search.discrete.sums import by_value, signed_terms
from checkers.search.discrete.unfolding import short_sums, unfolded
from checkers.search.discrete.work import Solver, Work, first
from checkers.search.hints import lemma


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


def by_tilting(work: Work, goal: Goal) -> Certificate | None:
    """binomial(n, d) is at most (1 + t)^n/t^d for any t > 0. For t <= 1, so is the row's sum up to d."""
    k = index_for(*goal.terms)
    for atom in (t for t in atoms(["sum", "binomial"], goal.claim) if t.free):
        last = lower(body_at(atom, atom.args[3])) if atom.op == "sum" else atom
        outer = next((t for t in atoms(["log"], goal.claim) if t.args[0] == atom), atom)
        if last.op != "binomial" or work.direction(goal, outer) <= 0:
            continue
        n, d = last.args
        part = call("sum", call("binomial", n, k), k, d if atom == last else 0, d)
        if atom != last and canonical(atom) != canonical(part):
            continue
        for t in (ONE, d / n, d / (n - d)):
            bound = lower(call("pow", 2, n)) if t == ONE else (t + 1) ** n / t**d
            needs = conj(lt(0, t), le(0, d), le(d, n), *([] if atom == last else [le(t, 1)]))
            solver = _tilted(work, part, t, needs)
            if outer != atom:
                facts = [(le(atom, bound), solver), (lt(0, atom), work.side)]
                solver = partial(work.having, facts=facts, finish=work.linear(lemma("log_order", bound, atom)))
                bound = call("log", bound)
            if work.is_defined(goal, t) and work.plausible(goal, needs) and work.suffices(goal, outer, bound):
                return work.bounding(goal, outer, bound, 1, solver)
    return None


def _tilted(work: Work, part: Term, t: Term, needs: Term) -> Solver:
    """Compare the part with the same stretch of the row of (t + 1)^n; the rest of that row is not negative."""
    (n, k), (low, d) = part.args[0].args, part.args[2:]
    theorem = lemma("binomial_theorem", t, 1, n)
    row, power = Goal.of((), instance(theorem)).claim.args

    def stretch(start: Term, end: Term) -> Term:
        return row.with_args([*row.args[:2], start, end])

    scale, middle = ONE if t == ONE else 1 / t**d, stretch(low, d)
    lemmas = [theorem, lemma("sum_split", row, low - 1), lemma("sum_split", stretch(low, n), d)]
    lemmas += [lemma("product_sign", scale, power - middle), *unfolded([part], [short_sums]).lemmas]
    finish = signed_terms(
        work, stretch(ZERO, low - 1), 1, signed_terms(work, stretch(d + 1, n), 1, work.linear(*lemmas))
    )
    order = (
        lemma("congruent", call("pow", t, k), call("pow", t, d)) if low == d else lemma("pow_exponent_order", t, k, d)
    )
    each = work.smt(lemma("pow_units", n - k), lemma("pow_units", k), lemma("pow_sign", t, d), order)
    compared = work.step(Certificate("termwise", (part, middle, scale, k), data=("le",)), each, finish)
    return partial(work.having, facts=[(conj(needs, le(0, scale)), work.each(work.side))], finish=compared)
