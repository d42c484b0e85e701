"""What holds for all large x: from a threshold on, or because of a limit."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import arb

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    ONE,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    disj,
    fresh,
    implies,
    le,
    lt,
    negate,
    num,
)
from checkers.numeric.roots import linear_parts, roots
from checkers.numeric.samples import Samples, difference, relations
from checkers.search.atoms import at, factors, lemma, named
from checkers.search.theories.calculus.laws import is_discrete
from checkers.search.theories.calculus.limits import Limits, limits_in
from checkers.search.theories.calculus.workings import (
    MAIN_UNITS,
    Known,
    Stuck,
    Workings,
    first_of,
    has_calculus,
    need,
)

_GLANCE_UNITS = 40
_SMALL = 4  # a threshold up to this one is tried before any limit
_GRID = sorted({*range(1, 33), *(m << k for k in range(4, 48, 2) for m in (3, 4, 6, 8)), 1 << 64, 1 << 100})
_POINTS = 4


def eventually(work: Workings, claim: Term, wants_threshold: bool = False) -> Known:
    x = work.fresh(claim.args[1], claim)
    limits, formula = limits_in(work, x), lower(body_at(claim, x))
    ways = [
        partial(_from_threshold, limits, formula, MAIN_UNITS / 2 if wants_threshold else _GLANCE_UNITS),
        partial(_from_hypotheses, limits, formula),
        partial(_for_reals, limits, formula),
        partial(_by_form, limits, formula),
        partial(_from_threshold, limits, formula, MAIN_UNITS / 2),
    ]
    return work.derive(claim, first_of(*ways))


def _in_integers(limits: Limits, formula: Term) -> tuple[Term, Term]:
    """The formula about an integer and that integer, if x stands only for its floor."""
    n = fresh(limits.x.value, "int", [*limits.work.hypotheses, formula])
    whole = lower(named(formula, {call("floor", limits.x): n}))
    return (whole, n) if limits.x not in whole.free and n in whole.free else (formula, limits.x)


def _candidates(limits: Limits, formula: Term, x: Term) -> Iterator[Term]:
    """The least point of a grid from which on the formula seems to hold, and then the points where its sides cross."""
    if x not in formula.free or not is_core(formula) or has_calculus(formula):
        yield ONE
        return
    work, grid = limits.work, _GRID if formula.free == {x} else _GRID[:_SMALL]
    near = work.samples(*formula.free - {x})
    work.context.budget.spend(2)
    holds = {k: Samples([{**p, x: arb(k)} for p in near.points[:_POINTS]]).allows(formula) for k in grid}
    start = max((k for k in grid if not holds[k]), default=0)
    found = [num(k) for k in grid if k > start][:2] if start < _GRID[-3] else []
    if formula.free != {x}:
        found += [root for r in relations(formula) for root in roots(difference(r), x)][:3]
    for threshold in map(lower, found):
        beyond = work.assuming(lt(threshold, x)).samples(formula)
        if beyond.is_finite(threshold) and beyond.allows(formula):
            yield threshold


def _from_threshold(limits: Limits, formula: Term, units: float) -> Known:
    work, x, (whole, n) = limits.work, limits.x, _in_integers(limits, formula)
    for start in work.once(("thresholds", formula), lambda: list(_candidates(limits, whole, n))):
        if units == _GLANCE_UNITS and start.op == "num" and start.value > _SMALL:
            continue
        with suppress(Rejected):
            if n != x:
                start = start if start.op == "num" else lower(call("floor", start) + 1)
                each = work.prove(implies(le(start, n), whole), units)
                bounds = lemma("floor_bounds", x), lemma("integer_gap", start - call("floor", x))
                general = lower(call("forall/2", implies(lt(start, x), formula), x))
                there = work.instance(each, {n: call("floor", x)})
                work.everywhere(general, lambda inner, _: work.derive(inner, there, *bounds))  # noqa: B023
            return work.axiom("eventually_from", abstracted(formula, x), start, units=units)
    return first_of()


def _from_hypotheses(limits: Limits, formula: Term) -> Known:
    """From what is given of large x, and of arbitrary functions from some point on."""
    given = [body_at(h, limits.x) for h in limits.work.hypotheses if h.op == "eventually" and not is_core(h)]
    need(given and not is_core(formula))
    return limits.following(formula, *given, lt(1, limits.x))


def _for_reals(limits: Limits, formula: Term) -> Known:
    whole, n = _in_integers(limits, formula)
    need(n != limits.x and not is_discrete(whole))
    smooth, floor = at(whole, n, limits.x), call("floor", limits.x)
    limits.eventually(smooth)
    return limits.work.axiom("eventually_composed", limits.function(smooth), limits.function(floor))


def _by_minorant(limits: Limits, relation: Term, f: Term) -> Known:
    """A exceeds c*B for every c, if A/B is at least something slow that tends to infinity."""
    parameters = list(f.free - {limits.x})
    if len(parameters) != 1 or (line := linear_parts(f, parameters[0])) is None:
        raise Stuck
    [c], size, top = parameters, lower(-line[0]), lower(line[1])
    log = call("log", call("floor", limits.x))

    def attempt(slow: Term) -> Known:
        facts = conj(le(slow * size, top), lt(0, size)), lt(c, slow)
        for fact in facts[0].args:
            limits.eventually(fact)
        rule = lemma("product_sign", slow - c, size)
        return limits.following(relation, *facts, link=limits.work.derive(implies(conj(*facts), relation), rule))

    return first_of(*(partial(attempt, slow) for slow in (log / 4, call("log", log) / 4)))


def _by_form(limits: Limits, formula: Term) -> Known:
    op, args = formula.op, formula.args
    need(limits.x in formula.free)
    if op == "and":
        return _joined(limits, formula, conj(*args[: len(args) // 2]), conj(*args[len(args) // 2 :]))
    if op in ("lt", "le"):
        return _positive(limits, formula)
    if op == "not" and args[0].op == "eq":
        ways: tuple[Term, ...] = (lt(*args[0].args), lt(*args[0].args[::-1]))
    elif op == "not" and args[0].op in ("and", "or"):
        ways = tuple(map(negate, args[0].args)) if args[0].op == "and" else (conj(*map(negate, args[0].args)),)
    else:
        need(op in ("or", "implies"))
        ways = args if op == "or" else (args[1], negate(args[0]))
    votes: dict[Term, list[bool | None]] = {
        way: limits.far(way).truths(way) if is_core(way) else [None] for way in ways
    }
    likely = sorted((way for way in ways if any(votes[way]) or None in votes[way]), key=lambda w: votes[w].count(False))
    return first_of(*(partial(_joined, limits, formula, way) for way in likely or ways))


def _joined(limits: Limits, formula: Term, *premises: Term) -> Known:
    """The formula follows from the premises by logic and linear arithmetic."""
    link = limits.work.derive(disj(negate(conj(*premises)), formula))
    return limits.following(formula, *premises, link=link)


def _positive(limits: Limits, relation: Term) -> Known:
    f, x = lower(difference(relation)), limits.x
    if is_discrete(f):
        return _by_minorant(limits, relation, f)
    if len(parts := factors(f)) > 1 and (signs := _signs_of(limits, list(parts))):
        with suppress(Rejected):
            return limits.following(relation, conj(*signs))
    limit = limits.of(f)
    if limit.infinity or limits.work.sign(limit.value):
        need(limit.infinity >= 0)
        limits.above(f)
        return _joined(limits, relation, lt(0, f))
    need(limits.far(f).sign(f) != -1)
    unit = limits.scale(f)
    need(unit != ONE and canonical(unit) != canonical(f))
    limits.above(lower(f / unit))
    return limits.following(relation, lt(0, lower(f / unit)), lt(3, x))


def _signs_of(limits: Limits, parts: list[Term]) -> list[Term]:
    signs = {t: limits.far(t).strict_sign(t) if is_core(t) else None for t in parts if t.op != "num"}
    return [lower(lt(0, sign * t)) for t, sign in signs.items() if sign] if all(signs.values()) else []


def never(work: Workings, claim: Term) -> Known:
    """That the claim fails for arbitrarily large x: for all of them, or for the even or the odd integers."""
    x = work.fresh(claim.args[1], claim)
    limits, formula = limits_in(work, x), lower(body_at(claim, x))

    def along(path: Term) -> Known:
        there = at(formula, x, path)
        fails = limits.eventually(negate(there))
        rules = [lemma("eventually_once", limits.function(there))]
        if path == x:
            return work.derive(negate(claim), fails, *rules)
        rules.append(lemma("eventually_composed", limits.function(formula), limits.function(path)))
        return work.derive(negate(claim), fails, limits.of(path).known, *rules)

    even = 2 * call("floor", x)
    return first_of(*(partial(along, path) for path in (x, even, even + 1)))
