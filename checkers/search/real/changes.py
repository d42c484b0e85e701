"""Changes of variable."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, PI, ZERO, Term, call, fresh, substitute, variables
from checkers.numeric.roots import roots
from checkers.numeric.samples import Samples, difference
from checkers.search.hints import free_subterms, is_function
from checkers.search.real.forms import Bound, Range, at, large_powers, replaced, transcendentals
from checkers.search.real.plans import USE, Plan, Ranked, generalise, rewrite

_STEM = "_u"


def _joined(over: Range, t: Term, new: Term) -> Range:
    """The same points, each with its value of the new variable."""
    values = zip(over.cloud.points, over.cloud.values(new), strict=True)
    return Range(over.hypotheses, Samples([{**point, t: v} for point, v in values if v.is_finite()]), over.atlas)


def _changed(goal: Goal, over: Range, x: Term, t: Term, new: Term, old: Term) -> Plan:
    """The goal in t, where t is `new` and x is `old`."""
    joined = _joined(over, t, new)
    form = joined.form(at(difference(goal.claim), x, old))
    claim = call(goal.claim.op, 0, form.term) if form else at(goal.claim, x, old)
    hypotheses = [*over.without(x), *joined.ordered(ZERO, t), *joined.ordered(t, ZERO)]
    for bound in over.bounds(x):
        image = at(new, x, bound.value)
        if over.cloud.is_finite(image) and (side := joined.cloud.sign(t - image)):
            hypotheses.append(Bound(over.simplified(image), side).formula(t, over.is_strict(x, bound.value)))
    general = Goal.of(hypotheses, claim)
    if not over.atlas.supports(general):
        general = general.assuming(*(at(h, x, old) for h in goal.hypotheses))
    return generalise(general, {t: new}, rewrite(goal.claim, at(general.claim, t, new), over.cloud, USE))


def _ranked(goal: Goal, over: Range, x: Term, new: Term) -> Iterator[Ranked]:
    t = fresh(_STEM, "real", goal.terms)
    if not over.cloud.is_finite(new):
        return
    joined = _joined(over, t, new)
    for old in roots(lower(new) - t, x):
        if joined.cloud.sign(x - old) == 0:
            size = joined.weight(at(difference(goal.claim), x, old))
            size += sum(len(list(free_subterms(b.value))) for b in over.bounds(x) if b.value.free and b.value.args)
            yield Ranked(size, partial(_changed, goal, over, x, t, lower(new), old))
            return


def _is_homogeneous(f: Term, pair: tuple[Term, Term], over: Range) -> bool:
    doubled = lower(substitute(f, {x: 2 * x for x in pair}))
    return any(over.cloud.sign(doubled - 2**k * f) == 0 for k in range(4))


def _parts(f: Term) -> list[Term]:
    """The functions in f and their arguments, outermost first."""
    atoms = [t for t in free_subterms(f) if is_function(t) and t.free]
    return list(dict.fromkeys(t for atom in atoms[::-1] for t in (atom, *atom.args) if t.free and not t.is_variable))


def absorbing(goal: Goal, over: Range) -> Iterator[Ranked]:
    """Take as a variable a part that holds each occurrence of old ones, or the ratio in a homogeneous claim."""
    f = difference(goal.claim)
    names, before = variables(f), over.weight(f)
    candidates = []
    for new in _parts(f):
        gone = [x for x in variables(new) if x not in replaced(f, new, PI).free]
        is_alone = len(new.free) == 1 and transcendentals(new)
        if len(gone) > 1 or (gone and is_alone and not any(b.value.free for b in over.bounds(gone[0]))):
            candidates += [(x, new) for x in gone[:2]]
    for x, y in combinations(names, 2):
        if over.cloud.strict_sign(y) and _is_homogeneous(f, (x, y), over):
            candidates.insert(0, (x, x / y))
    for x, new in candidates[:5]:
        yield from (Ranked(move.weight + 1, move.plan) for move in _ranked(goal, over, x, new) if move.weight < before)


def inverting(goal: Goal, over: Range) -> Iterator[Ranked]:
    """Take as a variable any function or argument that can be solved for an old one, if the claim gets lighter."""
    f = difference(goal.claim)
    for x, new in [(x, part) for part in _parts(f) for x in variables(part)][:10]:
        yield from (move for move in _ranked(goal, over, x, new) if move.weight < over.weight(f) - 1)


def named_bases(goal: Goal, over: Range) -> Iterator[Plan]:
    """Stand variables in for the bases of large powers, keeping their order among themselves, 0 and 1."""
    claim = goal.claim
    values: dict[Term, Term] = {}
    for base in dict.fromkeys(power.args[0] for power in large_powers(difference(claim))):
        name = fresh(_STEM, "real", [*goal.terms, *values])
        claim, values[name] = replaced(claim, base, name), base
    known = {**values, ZERO: ZERO, ONE: ONE}
    facts = [call(fact.op, a, b) for a, b in permutations(known, 2) for fact in over.ordered(known[a], known[b])]
    if values:
        yield generalise(Goal.of([*goal.hypotheses, *facts], claim), values, USE)


def reciprocals(goal: Goal, over: Range) -> Iterator[Ranked]:
    """Bring an infinite end to zero, where a limit becomes a value. Done once on a path."""
    for x in variables(goal.claim):
        side = over.cloud.strict_sign(x)
        if side and all(b.side == side for b in over.bounds(x)) and not x.value.startswith(_STEM):
            yield from _ranked(goal, over, x, side / x)
