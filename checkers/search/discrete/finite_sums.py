"""Finite sums: binomial rows, closed forms, comparison term by term, and bounds from a longer sum."""

from collections.abc import Iterator
from fractions import Fraction

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, fresh, in_range, le
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import (
    RELATIONS,
    at,
    atoms,
    coefficient,
    common_shift,
    free_subterms,
    index_for,
    is_function,
    lemma,
    named,
    replaced,
)
from checkers.search.context import Bound, Context
from checkers.search.discrete.antidifference import antiderivative, tail_of
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms, unless_empty
from checkers.search.discrete.guesses import direction, is_defined, plausible, suffices
from checkers.search.discrete.neighbours import ratio, short_sums, unfolded
from checkers.search.plans import (
    MAIN,
    SIDE,
    USE,
    Apply,
    Plan,
    by,
    first,
    generalise,
    having,
    identity,
    linear,
    restate,
    rewrite,
    smt,
)
from checkers.search.real.approximants import candidates
from checkers.search.real.slopes import from_anchor

# How far each term's cell reaches back from it; and whether the first term, or the last, is left as it is.
_CELLS = [(Fraction(back), ends) for ends in ((0, 0), (1, 0), (0, 1)) for back in (0, 1)] + [(Fraction(1, 2), (0, 0))]


def telescoping(term: Term, k: Term) -> Plan:
    """Proves that the term is the difference that `tail_of` proposed."""
    return identity(ratio(term, k)[1])


def by_writing_out(goal: Goal, context: Context) -> Iterator[Plan]:
    [claim], lemmas = unfolded([goal.claim], [short_sums])
    if lemmas and claim.op in RELATIONS:
        yield restate(claim, lemmas, MAIN)


def by_shifting(goal: Goal, context: Context) -> Iterator[Plan]:
    """An index k that occurs only as k + c gives way to that."""
    for total in (t for t in atoms(["sum", "prod"], goal.claim) if t.free):
        body, k, *ends = total.args
        if (part := common_shift(body, k)) and goal.claim.op in RELATIONS:
            shift = canonical(part - k)
            moved = call(total.op, named(body, {part: k}), k, *(canonical(end + shift) for end in ends))
            yield by_value(goal, total, moved, linear(lemma("sum_shift", total, -shift)))
            return


def by_closed_form(goal: Goal, context: Context) -> Iterator[Plan]:
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        k, (low, high) = index_for(*goal.terms), total.args[2:]
        term = lower(body_at(total, k))
        tail = tail_of(term, k) if context.budget.spend(tuned.GOSPER_UNITS) else None
        if tail is not None:
            steps = call("sum", tail - at(tail, k, k + 1), k, low, high)
            finish = linear(lemma("sum_telescope", call("sum", tail, k, low, high), 1))
            equal = Apply("termwise", (total, steps, ONE, k), (telescoping(term, k), finish), data=("eq",))
            yield unless_empty(
                goal, context, total, low, by_value(goal, total, at(tail, k, low) - at(tail, k, high + 1), equal)
            )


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
    """Bound each term by an integral over a cell of length 1, perhaps but for the first term or the last."""
    k = index_for(*goal.terms)
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        (low, high), term = total.args[2:], lower(body_at(total, k))
        side = direction(goal, context, total)
        area = antiderivative(term, k) if side else None
        for back, (head, last) in _CELLS if area else ():
            start, end, tail = low + head, high - last, -at(area or ZERO, k, k - back)
            step = tail - at(tail, k, k + 1)
            bound = head * at(term, k, low) + last * at(term, k, high) + at(tail, k, start) - at(tail, k, end + 1)
            each, filled = call("le" if side > 0 else "ge", term, step), context.assuming(le(start, end + 1))
            if (
                is_defined(filled, bound)
                and plausible(context.assuming(le(start, k), le(k, end)), each)
                and suffices(goal, filled, total, bound)
            ):
                rest, steps, tails = (call("sum", body, k, start, end) for body in (term, step, tail))
                ends = [lemma("sum_first", total)] * head + [lemma("sum_last", total)] * last
                children = (
                    over_cell(term, area or ZERO, k, back, side),
                    linear(lemma("sum_telescope", tails, 1), *ends),
                )
                compared = Apply("termwise", (rest, steps, ONE, k), children, data=(each.op,))
                plan = by_bound(goal, filled, total, bound, side, compared)
                yield unless_empty(goal, context, total, start + last, plan)
                break


def over_cell(term: Term, area: Term, k: Term, back: Fraction, side: int) -> Plan:
    """Compare the term with its integral from k - back to k - back + 1, by letting the cell grow from nothing."""

    def propose(goal: Goal, context: Context) -> Iterator[Plan]:
        width = fresh("_width", "real", goal.terms)
        integral = at(area, k, k + (1 - back) * width) - at(area, k, k - back * width)
        general = goal.assuming(le(0, width), le(width, 1)).showing(le(0, side * (integral - width * term)))
        finish = rewrite(goal.claim, at(general.claim, width, ONE), context.samples, USE)
        yield generalise(general, {width: ONE}, finish, _from_zero(width, 1 if back in (0, 1) else 2))

    has_parameter = any(t.args[1].free for t in atoms(["pow"], term))
    return by(propose) if has_parameter else MAIN


def _from_zero(x: Term, order: int) -> Plan:
    def propose(goal: Goal, context: Context) -> Iterator[Plan]:
        then = _from_zero(fresh(x.value, "real", goal.terms), order - 1) if order > 1 else MAIN
        yield from_anchor(goal, context, difference(goal.claim), ONE, x, Bound(ZERO, 1), then)

    return by(propose)


def by_simpler_terms(goal: Goal, context: Context) -> Iterator[Plan]:
    """Bound a sum by one whose terms have a function fewer."""
    k = index_for(*goal.terms)
    for total in (t for t in atoms(["sum"], goal.claim) if t.free):
        term, side = lower(body_at(total, k)), direction(goal, context, total)
        samples = context.at(goal.assuming(in_range(total, k)).showing(le(term, term))).samples
        for bound in _simpler(term, k) if side else ():
            other = call("sum", bound, k, *total.args[2:])
            if (
                samples.sign(bound - term) == side
                and samples.is_finite(bound)
                and suffices(goal, context, total, other)
            ):
                compared = Apply(
                    "termwise", (total, other, ONE, k), (MAIN, linear()), data=("le" if side > 0 else "ge",)
                )
                yield by_bound(goal, context, total, other, side, compared)
                break


def _simpler(term: Term, k: Term) -> Iterator[Term]:
    for atom in (t for t in reversed(list(free_subterms(term))) if k in t.free and t.args):
        bounds = atom.args if atom.op in ("min", "max") else candidates(atom) if is_function(atom) else []
        for bound in [atom.args[0], atom.args[0] - 1] if atom.op == "floor" else bounds:
            yield replaced(term, {atom: bound})


def by_whole_series(goal: Goal, context: Context) -> Iterator[Plan]:
    """A sum of terms of one sign is bounded by the whole series."""
    for total in (t for t in atoms(["sum"], goal.claim) if t.args[3].free - t.args[0].free):
        series, (low, high) = call("series", *total.args[:3]), total.args[2:]
        converges, side = call("converges", series), direction(goal, context, total)
        if side and plausible(context, converges) and suffices(goal, context, total, series):
            rest = call("series", *total.args[:2], high + 1)
            finish = signed_terms(rest, side, linear(lemma("sum_split", series, high)))
            facts = [(le(low - 1, high), SIDE), (converges, MAIN)]
            yield by_bound(goal, context, total, series, side, having(facts, finish))
