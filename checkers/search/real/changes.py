"""Changes of variable."""

from collections.abc import Iterator
from functools import partial

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, call, fresh, variables
from checkers.search.hints import free_subterms, is_function
from checkers.search.real.forms import Range, at, transcendentals
from checkers.search.real.plans import SIDE, Plan, Ranked, generalise, rewrite
from checkers.search.real.roots import roots
from checkers.search.real.samples import Cloud, difference, relations

_STEM = "_u"


def _joined(over: Range, t: Term, new: Term) -> Range:
    """The same points, each with its value of the new variable."""
    values = zip(over.cloud.points, over.cloud.values(new), strict=True)
    return Range(over.hypotheses, Cloud([{**point, t: v} for point, v in values if v.is_finite()]), over.atlas)


def _changed(goal: Goal, over: Range, x: Term, t: Term, new: Term, old: Term) -> Plan:
    """The goal in t, where t is `new` and x is `old`."""
    joined = _joined(over, t, new)
    images = [over.simplified(at(new, x, b.value)) for b in over.bounds(x) if over.cloud.is_finite(at(new, x, b.value))]
    hypotheses = over.without(x)
    for image in dict.fromkeys([*images, ZERO]):
        hypotheses += joined.ordered(image, t) + joined.ordered(t, image)
    for h in goal.hypotheses:
        zeros = [z for r in relations(h) for z in over.zeros(difference(r), x)] if x in h.free else [x]
        if not zeros or any(z != x and over.cloud.sign(x - z) is None for z in zeros):
            hypotheses.append(at(h, x, old))
    form = joined.form(at(difference(goal.claim), x, old))
    general = Goal.of(hypotheses, call(goal.claim.op, 0, form.term) if form else at(goal.claim, x, old))
    return generalise(general, {t: new}, rewrite(goal.claim, at(general.claim, t, new), over.cloud, SIDE))


def _ranked(goal: Goal, over: Range, x: Term, new: Term) -> Iterator[Ranked]:
    t = fresh(_STEM, "real", goal.terms)
    if not over.cloud.is_finite(new):
        return
    joined = _joined(over, t, new)
    for old in roots(lower(new) - t, x):
        if joined.cloud.sign(x - old) == 0:
            size = joined.weight(at(difference(goal.claim), x, old))
            yield Ranked(size, partial(_changed, goal, over, x, t, lower(new), old))
            return


def simplifying(goal: Goal, over: Range) -> Iterator[Ranked]:
    """Take as a variable a function, its argument, or a ratio of two variables, where the claim gets lighter."""
    f = difference(goal.claim)
    names, before = variables(f), over.weight(f)
    atoms = [t for t in free_subterms(f) if is_function(t) and t.free]
    candidates = [t for atom in atoms[::-1] for t in (atom, *atom.args) if t.free and not t.is_variable]
    positive = [x for x in names if over.cloud.strict_sign(x)]
    if transcendentals(f) and len(names) <= 3:
        candidates += [x / y for x in names for y in positive if x != y]
    for new in list(dict.fromkeys(candidates))[:12]:
        for x in variables(new)[:2]:
            for move in _ranked(goal, over, x, new):
                if move.weight < before - 1:
                    yield Ranked(move.weight + 1, move.plan)


def reciprocals(goal: Goal, over: Range) -> Iterator[Ranked]:
    """Bring an infinite end to zero, where a limit becomes a value. Done once on a path."""
    for x in variables(goal.claim):
        side = over.cloud.strict_sign(x)
        if side and all(b.side == side for b in over.bounds(x)) and not x.value.startswith(_STEM):
            yield from _ranked(goal, over, x, side / x)
