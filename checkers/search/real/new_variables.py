"""Changes of variable."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, PI, ZERO, Term, call, fresh, substitute, variables
from checkers.numeric.roots import roots
from checkers.numeric.samples import difference
from checkers.search.atoms import at, free_subterms, is_function, replaced, transcendentals
from checkers.search.context import Bound, Context
from checkers.search.plans import USE, Plan, Ranked, generalise, rewrite
from checkers.search.real.factoring import large_powers

_STEM = "_u"


def _changed(goal: Goal, context: Context, x: Term, t: Term, new: Term, old: Term) -> Plan:
    """The goal in t, where t is `new` and x is `old`."""
    joined = context.joined(t, new)
    form = joined.form(at(difference(goal.claim), x, old))
    claim = call(goal.claim.op, 0, form.term) if form else at(goal.claim, x, old)
    hypotheses = [*context.without(x), *joined.ordered(ZERO, t), *joined.ordered(t, ZERO)]
    for bound in context.bounds(x):
        image = at(new, x, bound.value)
        if context.samples.is_finite(image) and (side := joined.samples.sign(t - image)):
            hypotheses.append(Bound(context.simplified(image), side).formula(t, context.is_strict(x, bound.value)))
    general = Goal.of(hypotheses, claim)
    if not context.supports(general):
        general = general.assuming(*(at(h, x, old) for h in goal.hypotheses))
    return generalise(general, {t: new}, rewrite(goal.claim, at(general.claim, t, new), context.samples, USE))


def _ranked(goal: Goal, context: Context, x: Term, new: Term) -> Iterator[Ranked]:
    t = fresh(_STEM, "real", goal.terms)
    if not context.samples.is_finite(new):
        return
    joined = context.joined(t, new)
    for old in roots(lower(new) - t, x):
        if joined.samples.sign(x - old) == 0:
            size = joined.weight(at(difference(goal.claim), x, old))
            size += sum(len(list(free_subterms(b.value))) for b in context.bounds(x) if b.value.free and b.value.args)
            yield Ranked(size, partial(_changed, goal, context, x, t, lower(new), old))
            return


def _is_homogeneous(f: Term, pair: tuple[Term, Term], context: Context) -> bool:
    doubled = lower(substitute(f, {x: 2 * x for x in pair}))
    return any(context.samples.sign(doubled - 2**k * f) == 0 for k in range(4))


def _parts(f: Term) -> list[Term]:
    """The functions in f and their arguments, outermost first."""
    atoms = [t for t in free_subterms(f) if is_function(t) and t.free]
    return list(dict.fromkeys(t for atom in atoms[::-1] for t in (atom, *atom.args) if t.free and not t.is_variable))


def absorbing(goal: Goal, context: Context) -> Iterator[Ranked]:
    """Take as a variable a part that holds each occurrence of old ones, or the ratio in a homogeneous claim."""
    f = difference(goal.claim)
    names, before = variables(f), context.weight(f)
    candidates = []
    for new in _parts(f):
        gone = [x for x in variables(new) if x not in replaced(f, {new: PI}).free]
        is_alone = len(new.free) == 1 and transcendentals(new)
        if len(gone) > 1 or (gone and is_alone and not any(b.value.free for b in context.bounds(gone[0]))):
            candidates += [(x, new) for x in gone[:2]]
    for x, y in combinations(names, 2):
        if context.samples.strict_sign(y) and _is_homogeneous(f, (x, y), context):
            candidates.insert(0, (x, x / y))
    for x, new in candidates[:5]:
        yield from (
            Ranked(move.weight + 1, move.plan) for move in _ranked(goal, context, x, new) if move.weight < before
        )


def named_bases(goal: Goal, context: Context) -> Iterator[Plan]:
    """Stand variables in for the bases of large powers, keeping their order among themselves, 0 and 1."""
    claim = goal.claim
    values: dict[Term, Term] = {}
    for base in dict.fromkeys(power.args[0] for power in large_powers(difference(claim))):
        name = fresh(_STEM, "real", [*goal.terms, *values])
        claim, values[name] = replaced(claim, {base: name}), base
    known = {**values, ZERO: ZERO, ONE: ONE}
    facts = [call(fact.op, a, b) for a, b in permutations(known, 2) for fact in context.ordered(known[a], known[b])]
    if values:
        yield generalise(Goal.of([*goal.hypotheses, *facts], claim), values, USE)


def reciprocals(goal: Goal, context: Context) -> Iterator[Ranked]:
    """Bring an infinite end to zero, where a limit becomes a value. Done once on a path."""
    for x in variables(goal.claim):
        side = context.samples.strict_sign(x)
        if side and all(b.side == side for b in context.bounds(x)) and not x.value.startswith(_STEM):
            yield from _ranked(goal, context, x, side / x)
