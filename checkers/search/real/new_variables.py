"""Changes of variable."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, ONE, PI, ZERO, Term, call, fresh, substitute, variables
from checkers.numeric.roots import roots
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import (
    at,
    common_shift,
    free_subterms,
    function_atoms,
    is_function,
    named,
    replaced,
    size,
    transcendentals,
)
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
    for x, new in candidates[: tuned.RANKING_WIDTH]:
        yield from (
            Ranked(move.weight + 1, move.plan) for move in _ranked(goal, context, x, new) if move.weight < before
        )


def _named(goal: Goal, context: Context, parts: Sequence[Term]) -> tuple[Goal, dict[Term, Term]]:
    """The goal with variables for the parts, which keep their order among themselves, 0 and 1."""
    values: dict[Term, Term] = {}
    for part in parts:
        values[fresh("_part", "real", [*goal.terms, *values])] = part
    *hypotheses, claim = (replaced(t, {part: name for name, part in values.items()}) for t in goal.terms)
    known = {**values, ZERO: ZERO, ONE: ONE}
    facts = [call(fact.op, a, b) for a, b in permutations(known, 2) for fact in context.ordered(known[a], known[b])]
    return Goal.of([*hypotheses, *facts], claim), values


def unshifted(goal: Goal, context: Context) -> Iterator[Plan]:
    """An integer n that occurs only as n + c gives way to that."""
    values: dict[Term, Term] = {}
    terms = list(goal.terms)
    for n in (n for n in variables(goal.claim) if n.op == "int"):
        if part := common_shift(goal.claim, n):
            m = fresh(n.value, "int", [*goal.terms, *values])
            values[m], terms = part, [at(named(t, {part: m}), n, m - canonical(part - n)) for t in terms]
    if values:
        yield generalise(Goal.of(terms[:-1], terms[-1]), values, USE)


def named_bases(goal: Goal, context: Context) -> Iterator[Plan]:
    """Stand variables in for the bases of large powers."""
    if bases := list(dict.fromkeys(power.args[0] for power in large_powers(difference(goal.claim)))):
        yield generalise(*_named(goal, context, bases), USE)


def _repeated(claim: Term) -> list[Term]:
    """The largest compound parts that occur more than once."""
    counts: Counter[Term] = Counter()
    written: dict[Term, Term] = {}

    def visit(term: Term, above: tuple[Term, ...]) -> None:
        key = term if term.is_formula else canonical(term)
        if term.args and term.free and key not in above:
            counts[written.setdefault(key, term)] += 1
            for arg in term.args if counts[written[key]] == 1 and term.op not in BINDERS else ():
                visit(arg, (*above, key))

    visit(claim, ())
    found = [t for t, count in counts.items() if count > 1 and not t.is_formula]
    return [t for t in found if len(t.free) > 1 or function_atoms([t])]


def named_parts(goal: Goal, context: Context) -> Iterator[Plan]:
    """The claim as an instance of one in which its repeated parts are variables."""
    repeated = sorted(_repeated(goal.claim), key=size, reverse=True)[: tuned.MAX_NAMED]
    outer = [t for t in repeated if not any(u != t and t in free_subterms(u) for u in repeated)]
    for parts in dict.fromkeys([tuple(outer), *((t,) for t in repeated)]):
        rest = replaced(goal.claim, dict.fromkeys(parts, PI))
        gone = goal.claim.free - rest.free
        fewer = len(transcendentals(rest)) < len(transcendentals(goal.claim))
        if gone and (len(gone) > len(parts) or fewer):
            general, values = _named(goal, context, parts)
            general = Goal(tuple(h for h in general.hypotheses if h.free.isdisjoint(gone)), general.claim)
            if context.supports(general):
                yield generalise(general, values, USE)
                return


def reciprocals(goal: Goal, context: Context) -> Iterator[Ranked]:
    """Bring an infinite end to zero, where a limit becomes a value. Done once on a path."""
    for x in variables(goal.claim):
        side = context.samples.strict_sign(x)
        if side and all(b.side == side for b in context.bounds(x)) and not x.value.startswith(_STEM):
            yield from _ranked(goal, context, x, side / x)
