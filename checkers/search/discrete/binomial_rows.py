"""The binomial theorem: whole rows of Pascal's triangle, and bounds on parts of one."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, conj, le, lt
from checkers.search.atoms import atoms, factors, index_for, lemma, product, quotient, replaced
from checkers.search.context import Context
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms
from checkers.search.discrete.guesses import direction, is_defined, plausible, suffices
from checkers.search.discrete.neighbours import short_sums, unfolded
from checkers.search.plans import SIDE, Apply, Plan, first, having, linear, smt


def by_binomial_theorem(goal: Goal, context: Context) -> Iterator[Plan]:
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
            each = first(smt(lemma("pow_units", k), lemma("pow_units", n - k)), SIDE)
            equal = Apply("termwise", (total, row, multiple, k), (each, smt(theorem)), data=("eq",))
            yield by_value(goal, total, multiple * value, equal)


def by_tilting(goal: Goal, context: Context) -> Iterator[Plan]:
    """binomial(n, d) is at most (1 + t)^n/t^d for any t > 0. For t <= 1, so is the row's sum up to d."""
    k = index_for(*goal.terms)
    for atom in (t for t in atoms(["sum", "binomial"], goal.claim) if t.free):
        last = lower(body_at(atom, atom.args[3])) if atom.op == "sum" else atom
        outer = next((t for t in atoms(["log"], goal.claim) if t.args[0] == atom), atom)
        if last.op != "binomial" or direction(goal, context, outer) <= 0:
            continue
        n, d = last.args
        part = call("sum", call("binomial", n, k), k, d if atom == last else 0, d)
        if atom != last and canonical(atom) != canonical(part):
            continue
        for t in (ONE, d / n, d / (n - d)):
            bound = lower(call("pow", 2, n)) if t == ONE else (t + 1) ** n / t**d
            needs = conj(lt(0, t), le(0, d), le(d, n), *([] if atom == last else [le(t, 1)]))
            proof = _tilted(part, t, needs)
            if outer != atom:
                facts = [(le(atom, bound), proof), (lt(0, atom), SIDE)]
                proof = having(facts, linear(lemma("log_order", bound, atom)))
                bound = call("log", bound)
            if is_defined(context, t) and plausible(context, needs) and suffices(goal, context, outer, bound):
                yield by_bound(goal, outer, bound, 1, proof)
                break


def _tilted(part: Term, t: Term, needs: Term) -> Plan:
    """Compare the part with the same stretch of the row of (t + 1)^n; the rest of that row is not negative."""
    (n, k), (low, d) = part.args[0].args, part.args[2:]
    theorem = lemma("binomial_theorem", t, 1, n)
    row, power = Goal.of((), instance(theorem)).claim.args

    def stretch(start: Term, end: Term) -> Term:
        return row.with_args([*row.args[:2], start, end])

    scale, middle = ONE if t == ONE else 1 / t**d, stretch(low, d)
    lemmas = [theorem, lemma("sum_split", row, low - 1), lemma("sum_split", stretch(low, n), d)]
    lemmas += [lemma("product_sign", scale, power - middle), *unfolded([part], [short_sums]).lemmas]
    finish = signed_terms(stretch(ZERO, low - 1), 1, signed_terms(stretch(d + 1, n), 1, linear(*lemmas)))
    order = (
        lemma("congruent", call("pow", t, k), call("pow", t, d)) if low == d else lemma("pow_exponent_order", t, k, d)
    )
    each = smt(lemma("pow_units", n - k), lemma("pow_units", k), lemma("pow_sign", t, d), order)
    compared = Apply("termwise", (part, middle, scale, k), (each, finish), data=("le",))
    return having([(conj(needs, le(0, scale)), SIDE)], compared)
