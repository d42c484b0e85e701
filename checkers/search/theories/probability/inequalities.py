"""A pool of standard inequalities between means, from which the claim may follow by arithmetic.

They are ranges and comparisons, products of constraints, and Markov's, Jensen's and Cauchy and Schwarz's.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, product

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical, monomial_term
from checkers.kernel.certificate import Rejected
from checkers.kernel.domain import conditions
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    ONE,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    eq,
    fresh,
    implies,
    le,
    lt,
    subterms,
    times,
)
from checkers.search.plans import Plan, split
from checkers.search.theories.descent import arithmetic, at_once
from checkers.search.theories.probability.facts import Fact, derived, general, knowing
from checkers.search.theories.probability.means import FACT_UNITS, Means, is_opaque
from checkers.search.theories.probability.setting import Outcomes, Setting
from checkers.search.theories.probability.terms import (
    combination,
    is_alike,
    is_leaf,
    mean,
    moments,
    powers,
    slacks,
    swapped,
)

_FEW_BODIES = 6
_POOL_UNITS, _PRUNING_UNITS = 150, 40
_MOST_FACTS = 40
_MARKOV_POWERS = (1, 2, 4, 6)


def from_pool(means: Means) -> Iterator[Plan | None]:
    """Add kind after kind of standard facts, until the claim follows."""
    setting, pool, by_kind = means.setting, dict[Term, Fact](), {}
    is_pointwise = setting.goal.claim.random and not means.given
    for kind in (
        [_ranges]
        if is_pointwise
        else [_ranges, _comparisons, _products, _tangents, _squares, _centred_squares, _strict]
    ):
        with suppress(Rejected):
            new = {canonical(fact.formula): fact for fact in kind(means)}
            by_kind[kind] = list(new.values())
            pool, is_new = new | pool, len(pool) < _MOST_FACTS and bool(new.keys() - pool.keys())
            while is_new and (some := _enough(means, list(pool.values()))) is not None:
                proved = [setting.checked(fact, FACT_UNITS) for fact in some]
                if all(proved):
                    yield knowing(filter(None, proved), arithmetic(*means.indicators))
                    return
                for fact in (fact for fact, proof in zip(some, proved, strict=True) if not proof):
                    del pool[canonical(fact.formula)]
    for kind in (_ranges, _tangents, _squares) if is_pointwise else (_tangents, _squares):
        if by_kind.get(kind):
            facts = (setting.checked(fact, FACT_UNITS) for fact in (*by_kind.get(_ranges, ()), *by_kind[kind]))
            yield knowing(filter(None, facts), arithmetic(*means.indicators))


def _enough(means: Means, facts: list[Fact]) -> list[Fact] | None:
    """A few of the facts from which the claim follows at once."""
    goal, context = means.setting.goal, means.setting.context

    def follows(some: list[Fact], units: float) -> bool:
        return at_once(goal.assuming(*(f.formula for f in some)), context, means.indicators, units) is not None

    if not follows(facts, _POOL_UNITS):
        return None
    size = max(1, len(facts) // 2)
    while size and len(facts) > 1:
        start = 0
        while start < len(facts):
            fewer = facts[:start] + facts[start + size :]
            facts, start = (fewer, start) if fewer and follows(fewer, _PRUNING_UNITS) else (facts, start + size)
        size //= 2
    return facts


def _true(means: Means, terms: Iterable[Term]) -> Iterator[Fact]:
    """The mean of each term that looks as if it is never negative."""
    for term in dict.fromkeys(map(lower, terms)):
        if canonical(term).random and means.outcomes.allows(le(0, term)):
            yield means.at_least_zero(term)


def _slacks(means: Means) -> list[Term]:
    return [slack for stated in means.constraints for slack in slacks(stated.formula)]


def _events(means: Means) -> list[Term]:
    return [body for body in means.bodies if body.op == "ite" and body.args[1:] == (ONE, ZERO)]


def _ranges(means: Means) -> Iterator[Fact]:
    yield from (means.at_least_zero(slack) for slack in _slacks(means) if means.has(slack))
    others = [body for body in means.bodies if body not in _events(means)]
    yield from _true(
        means,
        (
            term
            for body in others
            for term in (body, -body, 1 - body, 1 + body)
            if term in (body, -body) or not means.outcomes.allows(le(0, term - 1))
        ),
    )
    for stated in means.constraints:
        if stated.formula.op == "lt" and means.has(slack := slacks(stated.formula)[0]) and not means.given:
            yield _unless_positive(means, slack, -ONE)
    for body in others if not means.given else ():
        if body.op == "exp":
            yield _unless_positive(means, body, -ONE)


def _unless_positive(means: Means, term: Term, other: Term) -> Fact:
    """A term that is never negative, and has mean 0, vanishes; and then the other is not negative."""
    vanishes, rest = means.setting.axiom("mean_zero", term), means.at_least_zero(other)
    return Fact(implies(le(mean(term), 0), rest.formula), knowing([vanishes], rest.plan))


def _comparisons(means: Means) -> Iterator[Fact]:
    bodies = means.bodies[: 2 * _FEW_BODIES]
    sides = [*bodies, *(1 - event for event in _events(means))]
    lower_ones = [*sides, *(-body for body in bodies if body not in _events(means))]
    is_signed = {t: means.outcomes.sign(t) for t in lower_ones}
    pairs = [(a, b) for a in lower_ones for b in sides if a != b and (is_signed[a], is_signed[b]) != (-1, 1)]
    found = {(a, b) for a, b in pairs if means.outcomes.allows(le(a, b))}
    yield from _true(means, (b - a for a, b in pairs if (a, b) in found))
    few = sides if len(bodies) <= _FEW_BODIES else []
    triples = (
        (a, b, c) for a in few for b, c in combinations(few, 2) if a not in (b, c) and not {(a, b), (a, c)} & found
    )
    yield from _true(means, (b + c - a for a, b, c in triples if canonical(b + c).random))


def _products(means: Means) -> Iterator[Fact]:
    known = _slacks(means)
    signed = [body for body in means.bodies if means.outcomes.sign(body) == 1]
    pairs = [*combinations_with_replacement(known, 2), *product(known, signed)]
    yield from (means.at_least_zero(a * b) for a, b in pairs if means.has(a * b))
    for flag, slack in _sides(means):
        yield from (means.at_least_zero(term) for term in _markov(means, flag, slack))
        rest = (c for c in known if is_alike(_random(c), -_random(slack)) or is_alike(_random(c), _random(slack)))
        yield from _true(
            means,
            (
                c - flag * canonical(c - sign * slack)
                for c in rest
                for sign in (1, -1)
                if means.has(c) and not canonical(c - sign * slack).random
            ),
        )


def _random(term: Term) -> Term:
    return canonical(term - combination(term)[0])


def _sides(means: Means) -> Iterator[tuple[Term, Term]]:
    """The indicator of each inequality and of its opposite, with a term that is then not negative."""
    for flag in _events(means):
        if (event := flag.args[0]).op in ("lt", "le"):
            slack = event.args[1] - event.args[0]
            yield from ((flag, slack), (1 - flag, -slack))


def _markov(means: Means, flag: Term, slack: Term) -> Iterator[Term]:
    """Terms g(R) - g(t)*flag that look never negative, where the flag says that R >= t."""
    fixed, parts = combination(slack)
    size, found = _random(slack), []
    for r, t in dict.fromkeys([(size, -fixed), (size - mean(size), canonical(-fixed - mean(size)))]):
        for k in _MARKOV_POWERS if not t.random else ():
            [(atom, c), *more] = parts.items()
            whole = (c * atom.args[0]) ** k if atom.op == "abs" and not more and r == size and k % 2 == 0 else r**k
            found += [whole - t**k * flag] * means.has(whole)
    atom, c = next(iter(parts.items()), (ONE, ONE))
    for body in (b for b in means.bodies if b.op != "ite" and b != atom):
        at_edge = canonical(lower(swapped(body, {atom: atom - slack / c})))
        found += [body - at_edge * flag] * (not at_edge.random)
    is_monotone = any(s.formula.op == "increasing" for s in means.setting.statements)
    return (term for term in found if (is_monotone and is_opaque(term)) or means.outcomes.allows(le(0, term)))


def _tangents(means: Means) -> Iterator[Fact]:
    """Jensen's inequality, chords and Taylor polynomials, for each body that is a function of another."""
    setting = means.setting
    for body in means.bodies:
        inner = (
            t
            for t in (*subterms(body, enter=lambda t: not is_leaf(t)), *means.bodies)
            if t.random and t.sort == "number"
        )
        for u in dict.fromkeys(t for t in inner if t != body):
            x = fresh("x", "real", [body])
            if (f := swapped(body, {u: x})).random:
                continue
            if means.has(u) or means.given:
                yield from _chords(means, body, u, abstracted(f, x))
            if means.has(u) and not means.given:
                with suppress(Rejected):
                    yield from _jensen(means, body, u, abstracted(f, x))
            if body.op == "exp" and u == body.args[0] and means.has(u**2):
                yield from _true(means, (1 + u + c * u**2 - body for c in (ONE / 2, call("exp", 1) - 2, ONE)))
    for stated in (s for s in setting.statements if s.formula.op == "strongly_convex" and not means.given):
        yield from _by_subgradient(means, stated.formula)
    for u in (m.args[0] for m in moments([setting.goal.claim]) if m.op == "E" and m.sort == "vector"):
        along = setting.axiom("mean_inner", u, mean(u))
        square, size = call("inner", u, u), lower(call("norm", u))
        for roof in (square + call("inner", mean(u), mean(u))) / 2, size * call("norm", mean(u)):
            if means.has(roof):
                below = means.at_least_zero(roof - call("inner", u, mean(u)))
                yield derived(le(call("inner", mean(u), mean(u)), mean(roof)), along, below)


def _chords(means: Means, body: Term, u: Term, f: Term) -> Iterator[Fact]:
    lows, highs = means.setting.limits(u)
    for low, high in zip(lows[:1], highs[:1], strict=False):
        gap = (high - u) * body_at(f, low) + (u - low) * body_at(f, high) - (high - low) * body
        yield from _true(means, (gap, -gap))


def _jensen(means: Means, body: Term, u: Term, f: Term) -> Iterator[Fact]:
    """By the tangent at the mean. If that is at an end of u's range, u is constant."""
    setting, centre = means.setting, mean(u)
    value, slope = body_at(f, centre), body_at(abstracted(derivative(*f.args), f.args[1]), centre)
    lows, highs = setting.limits(u)
    ranged = [
        setting.axiom("mean_order", *pair) for pair in (*((c, u) for c in lows[:1]), *((u, c) for c in highs[:1]))
    ]
    is_signed = means.outcomes.sign(u) == 1
    inner = setting.goal.assuming(*(fact.formula for fact in ranged), *[lt(0, centre)] * is_signed)
    gap = body - value - slope * (u - centre)
    outcomes = Outcomes(Setting(inner, setting.context), [gap], means.constraints)
    for sign in (s for s in (1, -1) if outcomes.allows(le(0, s * gap))):
        fact = means.at_least_zero(sign * gap)
        plan = fact.plan
        if is_signed and conditions(slope):
            constant = knowing([setting.axiom("mean_zero", u)], means.at_least_zero(sign * (body - value)).plan)
            plan = knowing([means.at_least_zero(u)], split(le(centre, 0), constant, plan))
        yield Fact(fact.formula, knowing(ranged, plan))


def _by_subgradient(means: Means, convex: Term) -> Iterator[Fact]:
    f, x, _ = convex.args
    for point in dict.fromkeys(
        t.args[0] for t in subterms(means.setting.goal.claim) if t.op == "E" and t.sort == x.sort
    ):
        centre = mean(point)
        if means.has(value := body_at(convex, point)):
            slope = call("subgrad", f, x, centre)
            along = [means.setting.axiom("mean_inner", point, slope)] if x.op == "vector" else []
            below = means.at_least_zero(value - body_at(convex, centre) - times(slope, point - centre))
            yield derived(le(body_at(convex, centre), mean(value)), *along, below)


def _roots(means: Means) -> dict[Term, Term]:
    """Terms whose squares, in the form given, have means that occur."""
    found = {}
    for body in means.bodies:
        factors = powers(body)
        if all(power % 2 == 0 for power in factors.values()):
            found[root := monomial_term((atom, power // 2) for atom, power in factors.items())] = body
            found[call("abs", root)] = body
        for atom in factors:
            if atom.op in ("abs", "exp") or atom in _events(means):
                square = (
                    atom.args[0] ** 2
                    if atom.op == "abs"
                    else call("exp", 2 * atom.args[0])
                    if atom.op == "exp"
                    else atom
                )
                found[atom] = square
        if body.op == "abs" and len(inner := powers(body.args[0])) == 1 and max(inner.values()) > 1:
            found[body] = body.args[0] ** 2
    return {root: square for root, square in found.items() if means.has(square)}


def _named(means: Means, term: Term) -> Term | None:
    """An equal term whose mean occurs."""
    if means.has(term):
        return term
    return next((body for body in means.bodies if means.outcomes.allows(eq(body, term))), None)


def _squares(means: Means) -> Iterator[Fact]:
    roots = _roots(means) if not means.given else {}
    for f, square in roots.items():
        if f not in _events(means) and (plain := _named(means, f)):
            yield means.at_least_zero(square - 2 * mean(plain) * plain + mean(plain) ** 2)
    yield from _pairs(means, roots, is_centred=False)
    for flag, slack in _sides(means) if roots else ():
        known = [slack, *(c for c in _slacks(means) if means.has(c))]
        yield from (
            means.at_least_zero(flag * c) for c in known if means.has(c) and set(combination(c)[1]) <= roots.keys()
        )


def _centred_squares(means: Means) -> Iterator[Fact]:
    return _pairs(means, _roots(means) if not means.given else {}, is_centred=True)


def _pairs(means: Means, roots: dict[Term, Term], is_centred: bool) -> Iterator[Fact]:
    for f, g in combinations(roots, 2):
        is_cut = (f in _events(means)) != (g in _events(means)) and means.has(f) and means.has(g)
        both = _named(means, f * g) or (f * g if is_cut else None)
        if both and not is_alike(roots[f], roots[g]) and (not is_centred or (means.has(f) and means.has(g))):
            yield _cauchy_schwarz(means, (f, g), (roots[f], roots[g], both), is_centred)


def _cauchy_schwarz(means: Means, pair: tuple[Term, Term], products: tuple[Term, Term, Term], is_centred: bool) -> Fact:
    """From the means of three squares. The last two serve where g vanishes."""
    f, g = pair
    same = [
        means.setting.axiom("mean_equal", u * v, p)
        for (u, v), p in zip(((f, f), (g, g), (f, g)), products, strict=True)
        if not is_alike(u * v, p)
    ]
    shifts = [mean(f) ** 2, mean(g) ** 2, mean(f) * mean(g)] if is_centred else [ZERO] * 3
    a, b, c = (mean(p) - shift for p, shift in zip(products, shifts, strict=True))
    f, g = (t - mean(t) for t in pair) if is_centred else pair
    raw = mean(f**2), mean(g**2), mean(f * g)
    squares = [means.at_least_zero(t**2) for t in (b * f - c * g, 2 * c * f - (a + 1) * g, g)]
    equal = [derived(eq(x, y), *same) for x, y in zip(raw, (a, b, c), strict=True)]
    rule = general(_DISCRIMINANT, a=a, b=b, c=c, x=raw[0], y=raw[1], z=raw[2])
    return derived(le(c**2, a * b), *squares, *equal, rule)


_DISCRIMINANT = (
    "x == a and y == b and z == c and y >= 0 and b^2*x - 2*b*c*z + c^2*y >= 0 and "
    "4*c^2*x - 4*c*(a + 1)*z + (a + 1)^2*y >= 0 implies c^2 <= a*b"
)


def _strict(means: Means) -> Iterator[Fact]:
    """Where Markov's inequality for a strict event is an equality, the event has probability 0."""
    for flag, slack in _sides(means) if not means.given else ():
        is_strict = (next(t for t in subterms(flag) if t.op == "ite" and t in _events(means)).args[0].op == "lt") == (
            flag.op == "ite"
        )
        yield from (_unless_positive(means, term, -flag) for term in _markov(means, flag, slack) if is_strict)


def from_premises(setting: Setting) -> Iterator[Plan]:
    """The claim follows from the means of what earlier steps say at each outcome."""
    goal = setting.goal
    if goal.claim.random or not (sure := [h for h in goal.hypotheses if h.random and h.op in ("le", "lt", "eq")]):
        return
    means = Means(setting)
    facts = [means.at_least_zero(slack) for h in sure for slack in slacks(h) if means.has(slack)]
    if facts and (some := _enough(means, facts)):
        yield knowing(some, arithmetic(*means.indicators))
