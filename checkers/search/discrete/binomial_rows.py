"""The binomial theorem: whole rows of Pascal's triangle, and bounds on parts of one."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, conj, le, lt, num
from checkers.search import tuned
from checkers.search.atoms import atoms, factors, index_for, lemma, product, quotient, replaced
from checkers.search.context import Context
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms
from checkers.search.discrete.factorials import inside_triangle
from checkers.search.discrete.guesses import direction, is_defined, plausible, suffices
from checkers.search.discrete.neighbours import short_sums, unfolded
from checkers.search.plans import SIDE, Apply, Plan, first, having, linear, smt


def _bases(term: Term, k: Term, n: Term) -> tuple[Term, Term, Term] | None:
    """(a, b, c) if the term is c*binomial(n, k)*a^k*b^(n - k)."""
    powers = [(t.args[0], canonical(t.args[1]), power) for t, power in factors(term).items() if t.op == "pow"]
    a, b = (product({base: power for base, e, power in powers if e == canonical(x)}) for x in (k, n - k))
    multiple = replaced(quotient(term, lower(body_at(_row(a, b, n)[1], k))), {ONE**k: ONE, ONE ** (n - k): ONE})
    return None if k in multiple.free else (a, b, multiple)


def _row(a: Term, b: Term, n: Term) -> tuple[Lemma, Term, Term]:
    """The binomial theorem, with its two sides."""
    theorem = lemma("binomial_theorem", a, b, n)
    row, power = Goal.of((), instance(theorem)).claim.args
    return theorem, row, power


def by_binomial_theorem(goal: Goal, context: Context) -> Iterator[Plan]:
    for total in atoms(["sum"], goal.claim):
        k, n = index_for(*goal.terms), total.args[3]
        term = lower(body_at(total, k))
        if total.args[2] == ZERO and call("binomial", n, k) in factors(term) and (bases := _bases(term, k, n)):
            (theorem, row, value), multiple = _row(*bases[:2], n), bases[2]
            each = first(smt(lemma("pow_units", k), lemma("pow_units", n - k)), SIDE)
            equal = Apply("termwise", (total, row, multiple, k), (each, smt(theorem)), data=("eq",))
            yield by_value(goal, total, multiple * value, equal)


def by_tilting(goal: Goal, context: Context) -> Iterator[Plan | None]:
    """Chernoff's bound. Part of the row of (a + b)^n is at most (a*t + b)^n/t^d, where d is its last index and
    t <= 1, or its first index and t >= 1. A single binomial is such a part."""
    binomials = [t for t in atoms(["binomial"], goal.claim) if t.free]
    if any(direction(goal, context, t) > 0 for t in binomials):
        return inside_triangle(goal, context, _tiltings)
    return _tiltings(goal, context)


def _tiltings(goal: Goal, context: Context) -> Iterator[Plan]:
    k = index_for(*goal.terms)
    for atom in (t for t in atoms(["sum", "binomial"], goal.claim) if t.free):
        part = atom if atom.op == "sum" else call("sum", call("binomial", atom.args[0], k), k, *[atom.args[1]] * 2)
        term, (low, high) = lower(body_at(part, k)), part.args[2:]
        n = next((t.args[0] for t in factors(term) if t.op == "binomial" and t.args[1] == k), k)
        bases = None if k in n.free else _bases(term, k, n)
        if bases is None or bases[2] != ONE or direction(goal, context, atom) <= 0:
            continue
        a, b, _ = bases
        d, side = (low, -1) if high == n and low != ZERO else (high, 1)
        constants = (num(t**side) for t in tuned.TILTS if a == b)
        for t in (ONE, lower(d / (a * n)), *constants, lower(d * b / (a * (n - d)))):
            bound = lower(_row(lower(a * t), b, n)[2] / (ONE if t == ONE else t**d))
            needs = conj(lt(0, t), le(0, a), le(0, b), le(0, low), le(low, high + 1), le(high, n), le(0, n))
            needs = conj(needs, *([] if low == high else [le(*(t, ONE)[::side])]))
            if is_defined(context, t) and plausible(context, needs) and suffices(goal, context, atom, bound):
                yield by_bound(goal, context, atom, bound, 1, _tilted(part, k, n, (a, b), t, d, needs))
                break


def _tilted(part: Term, k: Term, n: Term, bases: tuple[Term, Term], t: Term, d: Term, needs: Term) -> Plan:
    """Compare the part with the same stretch of the tilted row, the rest of which is not negative."""
    (a, b), (low, high) = bases, part.args[2:]
    theorem, row, power = _row(lower(a * t), b, n)

    def stretch(start: Term, end: Term) -> Term:
        return row.with_args([*row.args[:2], start, end])

    scale, middle = ONE if t == ONE else 1 / t**d, stretch(low, high)
    lemmas = [theorem, lemma("sum_split", row, low - 1), lemma("sum_split", stretch(low, n), high)]
    lemmas += [lemma("product_sign", scale, power - middle), *unfolded([part], [short_sums]).lemmas]
    finish = signed_terms(stretch(ZERO, low - 1), 1, signed_terms(stretch(high + 1, n), 1, linear(*lemmas)))
    each = [lemma("pow_units", n - k), lemma("pow_units", k), lemma("pow_sign", t, d)]
    each += [lemma("pow_exponent_order", t, *pair) for pair in ((k, d), (d, k))] + [lemma("pow_equal", t, k, d)]
    each += [lemma("pow_mul", a, t, k)] if ONE not in (a, t) else []
    compared = Apply("termwise", (part, middle, scale, k), (smt(*each), finish), data=("le",))
    return having([(conj(needs, le(0, scale)), SIDE)], compared)
