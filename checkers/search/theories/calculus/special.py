"""Inequalities about the special functions that derivatives and enclosures alone do not settle."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Rejected, Trace
from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.rules import apply
from checkers.language.terms import ONE, PI, ZERO, Term, call, conj, eq, implies, le, lt, num, variables
from checkers.numeric.samples import difference
from checkers.search.atoms import at, atoms, coefficient, is_inequality, lemma, replaced
from checkers.search.context import Context
from checkers.search.monotony import weakening
from checkers.search.plans import Plan, split
from checkers.search.real.slopes import quotients
from checkers.search.refine import confirm
from checkers.search.theories.calculus.claims import reason
from checkers.search.theories.calculus.limits import limits_in
from checkers.search.theories.calculus.workings import MAIN_UNITS, Known, Stuck, Workings, first_of, need

_MAX_SHIFT = 6


def propose(goal: Goal, context: Context) -> Iterator[Plan]:
    claim, work = goal.claim, Workings(goal.hypotheses, context, reason)
    if not context.samples.allows(claim):
        return
    tactics = []
    if any(t.free for t in atoms(["Gamma"], claim)):
        tactics += [_as_factorials, _by_convexity, _by_stirling]
    if is_inequality(claim):
        tactics += [_by_inverse] * any(t.free for t in atoms(["lambert_w"], claim))
        if any(t.free for t in atoms(["erf"], claim)):
            yield from _from_infinity(goal, context, work)
    for tactic in tactics:
        with suppress(Rejected):
            yield work.certificate(tactic(work, claim))


def _from_infinity(goal: Goal, context: Context, work: Workings) -> Iterator[Plan]:
    """A difference that falls all the way to infinity is above its limit."""
    samples = context.samples
    for x in (v for v in variables(*atoms(["erf"], goal.claim)) if v.op == "real"):
        for side in (s for s in (1, -1) if all(b.side == s for b in context.bounds(x))):
            for g, divisor, dg in quotients(goal, context, x):
                if atoms(["erf"], context.simplified(dg)):
                    continue
                if samples.sign(dg) == -side:
                    with suppress(Rejected):
                        yield work.certificate(_falling(work, goal.claim, g, divisor, x, side))
                elif samples.sign(dg) is None:
                    turns = [z for z in context.zeros(dg, x) if samples.sign(x - z) is None]
                    yield from (split(le(x, z)) for z in turns[:1])


def _falling(work: Workings, claim: Term, g: Term, divisor: Term, x: Term, side: int) -> Known:
    t = work.fresh(x, claim)
    s = work.fresh(x, claim, t)
    limits, rising, start = limits_in(work, t), lower(-at(g, x, side * t)), lower(side * x)
    limit = limits.of(rising)
    need(not limit.infinity)
    strict = claim.op == "lt"

    def rise(inner: Workings, a: Term, b: Term, is_strict: bool) -> Known:
        goal = Goal.of(inner.hypotheses, (lt if is_strict else le)(at(rising, t, a), at(rising, t, b)))
        step = Certificate("monotone", (at(rising, t, s), s, a, b), data=(int(is_strict),))
        *sides, last = apply(goal, step, Trace())
        proofs = []
        for side_goal in sides:
            there = inner.assuming(*side_goal.hypotheses)
            proofs.append(there.certificate(there.prove(side_goal.claim, MAIN_UNITS / 2)))
        proofs.append(confirm(last, work.context.budget) or first_of())
        return Known(goal.claim, goal, replace(step, children=tuple(proofs)))

    near = start + 1 if strict else start
    general = lower(call("forall/2", implies(lt(near, t), le(at(rising, t, near), rising)), t))
    work.everywhere(general, lambda *_: work.supposing(lt(near, t), lambda inner: rise(inner, near, t, False)))
    work.axiom("eventually_from", limits.function(le(at(rising, t, near), rising)), near)
    facts = [limits.at_least(rising, at(rising, t, near)), work.prove(le(limit.value, 0))]
    facts += [rise(work, start, near, True)] if strict else []
    above = work.derive(call(claim.op, 0, g), *facts)
    if divisor == ONE:
        return work.derive(claim, above)
    whole = work.derive(
        call(claim.op, 0, g * divisor), above, work.prove(lt(0, divisor)), lemma("product_sign", g, divisor)
    )
    return work.derive(claim, whole, work.prove(eq(g * divisor, difference(claim))))


def _by_inverse(work: Workings, claim: Term) -> Known:
    """W(a) is above b just if a is above b*exp(b)."""
    f = lower(difference(claim))
    [atom, *_] = atoms(["lambert_w"], f)
    weight = coefficient(f, atom)
    if weight is None or atoms(["lambert_w"], weight):
        raise Stuck
    bound, side = lower(canonical(lower(-replaced(f, {atom: ZERO}) / weight))), work.sign(weight)
    inverse = call(claim.op, *(bound * call("exp", bound), *atom.args)[::side])
    facts = work.prove(inverse, MAIN_UNITS), work.axiom("lambert_w_inverse", *atom.args, bound, units=MAIN_UNITS)
    known = work.derive(call(claim.op, *(bound, atom)[::side]), *facts)
    return first_of(lambda: work.derive(claim, known), lambda: work.opaquely(claim, [atom], [known], MAIN_UNITS))


def _rewritten(work: Workings, claim: Term, equations: list[tuple[Term, Term, Known]]) -> tuple[Term, list[Known]]:
    links = []
    for equation in equations:
        claim, link = work.replacing(claim, *equation)
        links.append(link)
    return claim, links


def _as_factorials(work: Workings, claim: Term) -> Known:
    gammas = atoms(["Gamma"], claim)
    need(all(is_integer(t.args[0]) for t in gammas))
    facts = [(t, work.axiom("Gamma_factorial", *t.args)) for t in gammas]
    new, links = _rewritten(work, claim, [(t, fact.formula.args[1], fact) for t, fact in facts])
    return work.derive(claim, work.prove(new, MAIN_UNITS), *links)


def _by_convexity(work: Workings, claim: Term) -> Known:
    """Two values of Gamma, whose arguments differ by an integer and a part s between 0 and 1."""
    gammas = [t for t in atoms(["Gamma"], claim) if t.free]
    need(len(gammas) == 2 and is_inequality(claim))
    samples = work.samples(claim)

    def attempt(low: Term, high: Term) -> Known:
        a, gap = low.args[0], canonical(high.args[0] - low.args[0])
        k = next((k for k in range(_MAX_SHIFT) if samples.allows(conj(le(k, gap), le(gap, k + 1)))), -1)
        need(k >= 0)
        s = canonical(gap - k)
        between = call("Gamma", a + s)
        steps = [work.axiom("Gamma_next", a + s + j) for j in range(k)]
        rising = reduce(Term.__mul__, (a + s + j for j in range(k)), ONE)
        names = [call("Gamma", a + s + j) for j in range(k + 1)]
        equal = work.opaquely(eq(high, rising * between), names, steps, MAIN_UNITS) if k else None
        shifted, links = _rewritten(work, claim, [(high, rising * between, equal)] if equal else [])
        upper, following = work.axiom("Gamma_convex", a, s), work.axiom("Gamma_next", a)
        below = work.axiom("Gamma_convex", a + s, 1 - s)
        signs = [work.axiom("Gamma_positive", b) for b in (a, a + s)]
        least = a * low / (a + s) ** canonical(1 - s)
        floor = work.opaquely(le(least, between), [low, between, call("Gamma", a + 1)], [below, following], MAIN_UNITS)
        bounds = [(a**s * low, 1, upper), (least, -1, floor)]
        return work.derive(claim, _with_bound(work, shifted, between, bounds, [low], signs), *links)

    return first_of(*(partial(attempt, *pair) for pair in permutations(gammas)))


def _with_bound(
    work: Workings,
    claim: Term,
    atom: Term,
    bounds: list[tuple[Term, int, Known]],
    others: list[Term],
    facts: list[Known],
) -> Known:
    """The claim with whichever bound makes it stronger in place of the atom."""
    samples = work.samples(claim)
    for bound, side, order in bounds:
        stronger = replaced(claim, {atom: bound})
        if samples.sign(difference(claim) - difference(stronger)) == 1 and samples.allows(stronger):
            known = work.opaquely(stronger, others, facts, MAIN_UNITS)
            change = weakening(claim, atom, lower(bound), side, samples.sign)
            if change is None:
                return work.opaquely(claim, [atom, *others], [known, order, *facts], MAIN_UNITS)
            needs = [work.opaquely(f, [atom, *others], facts, MAIN_UNITS) for f in change.needs]
            return work.derive(claim, known, order, *needs, *change.lemmas)
    return first_of()


def _by_stirling(work: Workings, claim: Term) -> Known:
    need(is_inequality(claim))
    atom = next(t for t in atoms(["Gamma"], claim) if t.free)
    log, fact, sign = (
        call("log", atom),
        work.axiom("Gamma_stirling", *atom.args),
        work.axiom("Gamma_positive", *atom.args),
    )
    [a] = atom.args
    least = lower((a - num(1) / 2) * call("log", a) - a + call("log", 2 * PI) / 2)
    bounds = []
    for bound, side in ((least, -1), (least + 1 / (12 * a), 1)):
        rules = lemma("exp_order", *(bound, log)[::side]), lemma("exp_log", atom)
        power = call("exp", bound)
        bounds.append((power, side, work.derive(le(*(atom, power)[::side]), fact, sign, *rules)))
    return _with_bound(work, claim, atom, bounds, [], [sign])
