"""Chains of bounds: the hypotheses' bounds go in place of what they bound, and a sum shares out what it may come to."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, call, conj, variables
from checkers.numeric.candidates import simplest
from checkers.numeric.operations import NEGLIGIBLE
from checkers.numeric.roots import linear_parts
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import at, atoms, free_subterms, is_inequality, replaced, size
from checkers.search.context import Bound, Context
from checkers.search.monotony import weakening
from checkers.search.plans import MAIN, SIDE, USE, Plan, have, having, linear, narrowed, only


def _stated_bounds(goal: Goal) -> list[tuple[Term, Bound, Term]]:
    """Each side of a hypothesis, with the other side as its bound."""
    sides = (
        (h.args[side > 0], h.args[side < 0], side, h) for h in goal.hypotheses if is_inequality(h) for side in (1, -1)
    )
    return [(part, Bound(value, side), h) for part, value, side, h in sides if part.free and value != ZERO]


def _solved_bounds(goal: Goal, context: Context, x: Term) -> Iterator[tuple[Term, Bound, Term]]:
    """From the hypotheses that are linear in x."""
    for h in (h for h in goal.hypotheses if is_inequality(h) and x in h.free and len(h.free) > 1 and x not in h.args):
        if (
            (parts := linear_parts(difference(h), x))
            and not atoms(["log"], parts[0])
            and (side := context.samples.strict_sign(parts[0]))
        ):
            yield x, Bound(lower(canonical(-parts[1]) / parts[0]), side), h


def _given_bounds(goal: Goal, context: Context) -> Iterator[tuple[Term, Bound, Term]]:
    """Compound parts go first, then the variables on which fewest other bounds depend; solved bounds go last."""
    stated = _stated_bounds(goal)
    parts = {canonical(t) for t in free_subterms(goal.claim) if t.args and t.free and not t.is_formula}
    yield from (found for found in stated if found[0].args and canonical(found[0]) in parts)
    links = [h for h in goal.hypotheses if len(h.free) > 1]
    names = sorted(variables(goal.claim), key=lambda x: sum(x in h.free for h in links))
    for x in names:
        yield from (found for found in stated if found[0] == x and found[1].value.free and x not in found[1].value.free)
    for x in names:
        yield from _solved_bounds(goal, context, x)


def substitutions(goal: Goal, context: Context) -> Iterator[Plan]:
    """The claim with a bound in place of a part in which it is monotone."""
    claim, samples = goal.claim, context.samples
    for part, bound, source in _given_bounds(goal, context):
        weaker = replaced(claim, {part: bound.value})
        if not samples.allows(weaker) or not samples.is_finite(difference(weaker)):
            continue
        comparison = weakening(claim, part, bound.value, -bound.side, samples.sign)
        if comparison and samples.allows(conj(*comparison.needs)):
            others = [h for h in goal.hypotheses if h != source]
            rest = narrowed(weaker, context.without(part) if part.is_variable else others, context)
            yield have(weaker, rest, comparison.transfer(weaker, SIDE))


def links(goal: Goal, context: Context) -> Iterator[Plan]:
    """Remove a variable that only links hypotheses, by putting a bound from one of them in the others."""
    for x in (x for x in goal.variables if x not in goal.claim.free):
        own = [h for h in goal.hypotheses if x in h.free]
        others = [h for h in goal.hypotheses if x not in h.free]
        stated = (found for found in _stated_bounds(goal) if found[0] == x and x not in found[1].value.free)
        bounds = [bound for _, bound, _ in chain(stated, _solved_bounds(goal, context, x)) if bound.value.free]
        for bound in sorted(bounds, key=lambda b: size(b.value))[:2]:
            images = [pair for h in filter(is_inequality, own) if (pair := _image(h, x, bound, context))]
            facts = [fact for fact, _ in images]
            signs = [fact for y in variables(*own) if y != x for fact in context.ordered(ZERO, y)]
            signs = [fact for fact in signs if all(h.free != fact.free for h in others)]
            if facts and context.supports(Goal.of([*others, *signs, *facts], goal.claim)):
                yield having([*images, *((fact, SIDE) for fact in signs)], only([*others, *signs, *facts], MAIN))
                return


def _image(h: Term, x: Term, bound: Bound, context: Context) -> tuple[Term, Plan] | None:
    """The hypothesis at the bound, and its proof, if that follows and says something."""
    image, samples = at(h, x, bound.value), context.samples
    if not image.free or samples.sign(difference(image)) != 1 or not samples.is_finite(difference(image)):
        return None
    comparison = weakening(h.with_args(h.args[::-1]), x, bound.value, -bound.side, samples.sign)
    return image, comparison.transfer(h, SIDE) if comparison else USE


def _summands(term: Term) -> list[Term]:
    """As written, with products multiplied out."""
    if term.op == "add":
        return [part for arg in term.args for part in _summands(arg)]
    if term.op == "mul":
        return [a * b for a in _summands(term.args[0]) for b in _summands(term.args[1])]
    return [part / term.args[1] for part in _summands(term.args[0])] if term.op == "div" else [term]


def shares(goal: Goal, context: Context) -> Iterator[Plan]:
    """For a sum that is at most one term, where no summand has all the variables: each takes a share of that term."""
    total, whole = goal.claim.args
    parts = _summands(total)
    if not 1 < len(parts) <= tuned.MAX_SHARES or any(part.free | whole.free == goal.claim.free for part in parts):
        return
    if context.samples.strict_sign(whole) == 1:
        peaks = [_peak(context, part / whole) for part in parts]
        spare, equal = 1 - sum(peaks, Fraction(0)), Fraction(1, len(parts))
        given = [equal if max(peaks) <= equal else peak + spare * equal for peak in peaks]
        relation = goal.claim.op if spare > 0 else "le"
        if spare >= 0:
            facts = [call(relation, part, share * whole) for part, share in zip(parts, given, strict=True)]
            yield having([(fact, MAIN) for fact in facts], linear())


def _peak(context: Context, term: Term) -> Fraction:
    """A simple rational at or just above the term's largest value."""
    values = [v for v in context.samples.values(term) if v.is_finite() and v.rad() < NEGLIGIBLE]
    largest = Fraction(min(2.0, max((float(v) for v in values), default=2.0)))
    return simplest(largest * (1 - tuned.ROUNDING), largest + tuned.SHARE_STEP)
