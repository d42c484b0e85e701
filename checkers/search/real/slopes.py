"""Moves of calculus: slide a variable to an anchor along which the difference of the sides only falls."""

from collections.abc import Iterator
from functools import partial

from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, PI, ZERO, Term, call, conjuncts, eq, fresh, implies, le, lt, num, variables
from checkers.numeric.roots import atoms_of, coefficients, linear_parts, roots
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import DISCRETE, at, free_subterms, lemma, replaced, transcendentals
from checkers.search.context import Bound, Context
from checkers.search.plans import (
    MAIN,
    SIDE,
    USE,
    Apply,
    Plan,
    Ranked,
    glue,
    have,
    having,
    linear,
    narrowed,
    restate,
    split,
)
from checkers.search.real.bisection import box_of, end_of
from checkers.search.real.signs import sign_change


def divisors(f: Term, x: Term) -> list[Term]:
    """Coefficients of f's atoms. Once f is divided by one, differentiation removes that atom."""
    found = [ONE]
    for atom in atoms_of(f) if transcendentals(f) else ():
        if x in atom.free and atom.op != "div":
            parts = coefficients(f, atom)
            found += [parts[max(parts)], *([parts[min(parts)]] if atom.op == "exp" else [])]
    return [d for d in dict.fromkeys(map(lower, found)) if d == ONE or x in d.free]


def slope(g: Term, x: Term) -> Term | None:
    try:
        return lower(derivative(g, x))
    except Rejected:
        return None


def landmarks(f: Term, x: Term, context: Context) -> list[Term]:
    """Values of x at which f may well touch zero."""
    found = [*context.marks(x), ZERO, ONE, *(y for y in variables(f) if y != x)]
    for atom in transcendentals(f):
        if x in atom.free and atom.op != "pow":
            turns = [PI / 2, PI, -PI / 2, -PI] if atom.op in ("sin", "cos") else []
            found += [
                z for value in (ONE if atom.op == "log" else ZERO, *turns) for z in roots(atom.args[0] - value, x)
            ]
    return list(dict.fromkeys(map(lower, found)))


def is_anchor(g: Term, x: Term, a: Term, context: Context) -> bool:
    """Whether g is continuous at a, and not negative there."""
    samples, value = context.samples, at(g, x, a)
    return (
        samples.is_finite(value) and samples.allows(le(0, value)) and samples.allows(at(regularity(g, x, False), x, a))
    )


def _rising(g: Term, x: Term, t: Term, bound: Bound, strict: bool, slope_plan: Plan, start: Term) -> Plan:
    """0 <= g, or 0 < g, from the fact `start` about g at the bound. `slope_plan` shows that g grows away from it."""
    f = lower(bound.side * at(g, x, t))
    a, b = (bound.value, x)[:: bound.side]
    fa, fb = at(f, t, a), at(f, t, b)
    growth = [implies(lt(a, b), (lt if strict else le)(fa, fb)), implies(eq(a, b), eq(fa, fb))]
    beyond = bound.formula(x, strict)
    finish = have(beyond, SIDE, glue([*growth, beyond, start]))
    return Apply("monotone", (f, t, a, b), (SIDE, SIDE, slope_plan, finish), data=(int(strict),))


def _inside(x: Term, t: Term, bound: Bound, context: Context) -> list[Term]:
    """Hypotheses on a point t between the bound and x, which do not mention x."""
    far = [b.formula(t, strict=True) for b in context.bounds(x) if b.side != bound.side]
    return [*context.without(x), bound.formula(t, strict=True), *far]


def _undivided(goal: Goal, g: Term, divisor: Term, plan: Plan) -> Plan:
    if divisor == ONE:
        return have(call(goal.claim.op, 0, g), plan, USE)
    facts = [call(goal.claim.op, 0, g), lt(0, divisor)]
    finish = glue(facts, [lemma("product_sign", g, divisor)], [g, divisor, g * divisor])
    return have(facts[0], plan, have(facts[1], SIDE, restate(call(goal.claim.op, 0, g * divisor), (), finish)))


def from_anchor(goal: Goal, context: Context, g: Term, divisor: Term, x: Term, bound: Bound, then: Plan = MAIN) -> Plan:
    """`then` shows that g grows away from the bound."""
    t, value = fresh(x.value, "real", goal.terms), at(g, x, bound.value)
    strict = goal.claim.op == "lt" and context.samples.strict_sign(value) != 1
    start = call("le" if strict else goal.claim.op, 0, value)
    growth = (lt if strict else le)(0, derivative(lower(bound.side * at(g, x, t)), t))
    positive = [fact for fact in conjuncts(regularity(at(g, x, t), t, smooth=True)) if fact.op == "lt"]
    rise = _rising(
        g, x, t, bound, strict, narrowed(growth, _inside(x, t, bound, context) + positive, context, then), start
    )
    return _undivided(goal, g, divisor, have(start, narrowed(start, context.without(x), context), rise))


def _from_both_ends(goal: Goal, context: Context, g: Term, x: Term, ends: list[Bound]) -> Plan:
    """A concave function is least at an end: the one from which it rises towards x."""
    t = fresh(x.value, "real", goal.terms)
    s, dg = fresh(x.value, "real", [*goal.terms, t]), lower(derivative(g, x))
    starts = [call(goal.claim.op, 0, at(g, x, end.value)) for end in ends]
    inside = [*context.without(x), *(end.formula(s, strict=True) for end in ends)]
    cases = []
    for end, start in zip(ends, starts, strict=True):
        rate = lower(end.side * at(dg, x, t))
        bend = le(0, derivative(lower(-end.side * at(rate, t, s)), s))
        falls = _rising(rate, t, s, Bound(x, -end.side), False, narrowed(bend, inside, context), le(0, at(rate, t, x)))
        slope_plan = have(le(0, at(rate, t, x)), SIDE, have(le(0, rate), falls, USE))
        cases.append(
            have(start, narrowed(start, context.without(x), context), _rising(g, x, t, end, False, slope_plan, start))
        )
    return split(le(0, ends[0].side * dg), *cases)


def quotients(goal: Goal, context: Context, x: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The claim's difference over each positive divisor: the quotient, the divisor, and the quotient's slope."""
    f = difference(goal.claim)
    for divisor in divisors(f, x):
        if sign := context.samples.strict_sign(divisor):
            divisor = divisor if sign > 0 else -divisor
            if (dg := slope(f / divisor, x)) is not None:
                yield f / divisor, divisor, dg


def slides(goal: Goal, context: Context) -> Iterator[Ranked]:
    samples, f = context.samples, difference(goal.claim)
    has_waves = any(atom.op in ("sin", "cos") for atom in transcendentals(f))
    for x in variables(f):
        bounds = context.bounds(x)
        for g, divisor, dg in quotients(goal, context, x):
            context.budget.spend(tuned.SLIDE_UNITS)
            anchors = [b.value for b in bounds] + landmarks(f, x, context)
            if samples.sign(dg) is None:
                anchors += context.zeros(dg, x)
            for a in _distinct([a for a in anchors if samples.sign((x - a) * dg) in (0, 1)], context):
                if not is_anchor(g, x, a, context):
                    continue
                value, side = at(g, x, a), samples.sign(x - a)
                if side and samples.sign(value) == 0 and linear_parts(f, x):
                    continue  # that x lies beyond a is the claim itself
                is_bound = any(b.value == a for b in bounds)
                if side and not is_bound and samples.sign(at(dg, x, a + (x - a) / 16)) not in (0, side):
                    continue  # the slope turns on the way, outside the range
                size = context.weight(dg) + (
                    0 if samples.sign(value) == 0 else tuned.ANCHOR_WEIGHT + context.weight(value)
                )
                size += tuned.TIE_BREAK * (len(list(free_subterms(a))) + sum(x in h.free for h in goal.hypotheses))
                size += tuned.DETOUR * any(atom.op == "log" for atom in transcendentals(divisor))
                if side:
                    if has_waves and any(b.side != side and samples.sign(at(dg, x, b.value)) == 0 for b in bounds):
                        size += tuned.DETOUR  # the slopes of sin and cos would chase each other from end to end
                    plan = partial(from_anchor, goal, context, g, divisor, x, Bound(a, side))
                    yield Ranked(size + (0 if is_bound else 1), plan)
                else:
                    yield Ranked(size + 1, split(le(x, a)))
            if divisor == ONE and samples.sign(dg) is None and sorted(b.side for b in bounds) == [-1, 1]:
                bend = slope(dg, x)
                if (
                    bend is not None
                    and samples.sign(bend) == -1
                    and all(is_anchor(g, x, b.value, context) for b in bounds)
                ):
                    size = (
                        (tuned.CUT_WEIGHT if len(f.free) > 1 else tuned.DETOUR)
                        + context.weight(bend)
                        + sum(context.weight(at(g, x, b.value)) for b in bounds)
                    )
                    yield Ranked(size, partial(_from_both_ends, goal, context, g, x, bounds))


def _distinct(terms: list[Term], context: Context) -> list[Term]:
    found: list[Term] = []
    for term in terms:
        if all(context.samples.sign(term - other) != 0 for other in found):
            found.append(term)
    return found


def turning_points(goal: Goal, context: Context) -> Iterator[Ranked]:
    """Splits after which a variable may slide: where a slope or a divisor changes sign, or where two bounds cross."""
    samples, f = context.samples, difference(goal.claim)
    for x in variables(f):
        for g, _, dg in quotients(goal, context, x):
            if samples.sign(dg) is None:
                for z in context.zeros(dg, x):
                    if samples.is_finite(z) and samples.sign(x - z) is None:
                        yield Ranked(
                            context.weight(dg) + tuned.EASY_SHARE * context.weight(at(g, x, z)), split(le(x, z))
                        )
            for a in context.tight_bounds(x):
                for b in context.tight_bounds(x):
                    if a.side == b.side == samples.sign(dg) and samples.sign(a.value - b.value) is None:
                        order = le(*sorted((a.value, b.value), key=str))
                        yield Ranked(context.weight(dg), split(order))
        for divisor in divisors(f, x):
            if samples.divides(lt(0, divisor)) or samples.divides(lt(divisor, 0)):
                size = context.weight(slope(f / divisor, x) or f) + tuned.DETOUR
                yield Ranked(size, next(sign_change(divisor if samples.sign(divisor) != -1 else -divisor, context)))


def _differences(a: Term, b: Term) -> set[tuple[Term, Term]]:
    """The outermost sums, or other parts, in which two terms of one shape differ."""
    if a == b:
        return set()
    is_linear = not transcendentals(a, b) and a.op in ("add", "sub")
    if a.op != b.op or not a.args or is_linear or a.op in DISCRETE:
        return {(a, b)}
    return set().union(*map(_differences, a.args, b.args))


def two_points(goal: Goal, context: Context) -> Iterator[Plan]:
    """The sides are one function at two points, and it is monotone between them."""
    claim, samples = goal.claim, context.samples
    small, large = claim.args[1].args[::-1] if claim.args[0] == ZERO and claim.args[1].op == "sub" else claim.args
    pairs = _differences(small, large)
    if len(pairs) != 1 or not transcendentals(small):
        return
    [(u, v)], t = pairs, fresh("_point", "real", goal.terms)
    side, f = samples.sign(v - u), replaced(large, {v: t})
    is_repeated = sum(t in arg.free for part in free_subterms(f) for arg in part.args if not arg.args) > 1
    if side and is_repeated and at(f, t, u) == small and (df := slope(lower(side * f), t)):
        (a, b), g = (u, v)[::side], lower(side * f)
        box = box_of(goal, context)
        ends = [(end_of(a, 1, box), 1), (end_of(b, -1, box), -1)]
        between = [Bound(num(end), way).formula(t, strict=True) for end, way in ends if end is not None]
        rise = narrowed(call(claim.op, 0, df), [*(h for h in goal.hypotheses if h.free <= f.free), *between], context)
        order = call(claim.op, a, b)
        finish = having([(order, SIDE)], linear())
        yield Apply("monotone", (g, t, a, b), (SIDE, SIDE, rise, finish), data=(int(claim.op == "lt"),))
