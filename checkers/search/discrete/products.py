"""Finite products: those that telescope, and bounds by the sum of the factors. Each is shown by induction."""

from collections.abc import Callable, Iterator
from functools import partial

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, Term, body_at, call, eq, fresh, in_range, le
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import at, atoms, index_for, lemma, product
from checkers.search.context import Context
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms, unless_empty
from checkers.search.discrete.guesses import direction, suffices
from checkers.search.discrete.stepping import induct
from checkers.search.plans import MAIN, SIDE, USE, Plan, first, generalise, having, identity, linear, smt


def _for_each_end(goal: Goal, whole: Term, statement: Callable[[Term], Term], step: Callable[[Term], Plan]) -> Plan:
    """Show the statement at the product's upper limit. The factors may mention that limit, so it gets a new name."""
    (low, high), end = whole.args[2:], fresh("_end", "int", goal.terms)
    general = Goal.of([*goal.hypotheses, le(low - 1, end), le(end, high)], statement(end))
    empty = [lemma("sum_empty", t) for t in atoms(["sum", "prod"], statement(low - 1))]
    later = having([(le(low, end), linear()), (statement(end - 1), linear())], step(end))
    proof = induct(end, low - 1, linear(), first(smt(*empty, lemma("exp_zero")), MAIN), later)
    return generalise(general, {end: high}, USE, proof)


def _up_to(whole: Term, end: Term) -> Term:
    return whole.with_args([*whole.args[:3], end])


def _running_product(term: Term, k: Term, context: Context) -> Term | None:
    """A term T with T(k + 1)/T(k) equal to the given one."""
    form = context.form(term)
    if form is None or form.content != 1:
        return None
    above, below = ([f for f, n in form.factors for _ in range(side * n)] for side in (1, -1))
    shifts = sorted(range(-tuned.MAX_SHIFT, tuned.MAX_SHIFT + 1), key=abs)
    found = ONE
    for f in above:
        pairs = ((g, d) for d in shifts for g in below if canonical(at(g, k, k + d)) == canonical(f))
        if not (pair := next(pairs, None)):
            return None
        g, d = pair
        below.remove(g)
        found *= product({canonical(at(g, k, k + j)): 1 if d > 0 else -1 for j in range(min(d, 0), max(d, 0))})
    return None if below else found


def by_telescoping(goal: Goal, context: Context) -> Iterator[Plan]:
    k = index_for(*goal.terms)
    for whole in (t for t in atoms(["prod"], goal.claim) if t.free):
        running = _running_product(lower(body_at(whole, k)), k, context.assuming(in_range(whole, k)))
        if running is not None:
            yield unless_empty(goal, context, whole, whole.args[2], _telescoped(goal, whole, partial(at, running, k)))


def _telescoped(goal: Goal, whole: Term, running: Callable[[Term], Term]) -> Plan:
    def value(end: Term) -> Term:
        return running(end + 1) / running(whole.args[2])

    def step(end: Term) -> Plan:
        return identity(
            [lemma("assumed", _up_to(whole, end - 1), value(end - 1)), lemma("sum_last", _up_to(whole, end))]
        )

    proof = _for_each_end(goal, whole, lambda end: eq(_up_to(whole, end), value(end)), step)
    return by_value(goal, whole, value(whole.args[3]), proof)


def by_sum_of_factors(goal: Goal, context: Context) -> Iterator[Plan]:
    """The product of the 1 + a(k) is at most exp of the sum of the a(k); if those have one sign, at least 1 + it."""
    for whole in (t for t in atoms(["prod"], goal.claim) if t.free):
        if side := direction(goal, context, whole):
            excess = _excess(whole, whole.args[3])
            bound = call("exp", excess) if side > 0 else 1 + excess
            if suffices(goal, context, whole, bound):
                proof = _for_each_end(goal, whole, partial(_compared, whole, side), partial(_one_more, whole, side))
                yield unless_empty(
                    goal, context, whole, whole.args[2], by_bound(goal, context, whole, bound, side, proof)
                )


def _excess(whole: Term, end: Term) -> Term:
    return call("sum", lower(canonical(whole.args[0] - 1)), *whole.args[1:3], end)


def _compared(whole: Term, side: int, end: Term) -> Term:
    part, excess = _up_to(whole, end), _excess(whole, end)
    return le(part, call("exp", excess)) if side > 0 else le(1 + excess, part)


def _one_more(whole: Term, side: int, end: Term) -> Plan:
    factor, earlier, excess = lower(body_at(whole, end)), _excess(whole, end - 1), _excess(whole, end)
    lemmas = [lemma("sum_last", t) for t in (_up_to(whole, end), excess)]
    lemmas.append(lemma("product_sign", factor, difference(_compared(whole, side, end - 1))))
    if side < 0:
        return having(
            [(le(0, factor), SIDE), (le(0, earlier * (factor - 1)), _same_sign(earlier, factor - 1))], linear(*lemmas)
        )
    lemmas += [lemma("exp_tangent", excess, earlier), lemma("exp_order", excess, earlier)]
    growth = le(call("exp", earlier) * (1 + excess - earlier), call("exp", excess))
    equal = [lemma("product_sign", call("exp", earlier), s * (excess - earlier - factor + 1)) for s in (1, -1)]
    equal += [lemma("product_sign", call("exp", earlier), earlier - excess), lemma("exp_positive", earlier)]
    return having([(le(0, factor), SIDE), (growth, linear(*lemmas, *equal))], linear(*lemmas, *equal))


def _same_sign(total: Term, term: Term) -> Plan:
    def with_sign(sign: int) -> Plan:
        finish = linear(lemma("product_sign", sign * total, sign * term))
        return having([(le(0, sign * term), MAIN)], signed_terms(total, sign, finish))

    return first(with_sign(-1), with_sign(1))
