"""Moment generating functions, and what Chernoff's method makes of them: tails, and the mean of a maximum."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal, Rejected
from checkers.language.terms import ZERO, Term, abstracted, call, conj, eq, fresh, le, lt, negate, subterms
from checkers.numeric.roots import atoms_of, coefficients, linear_parts
from checkers.search.atoms import lemma, quotient, replaced
from checkers.search.context import Context
from checkers.search.plans import MAIN, SIDE, Plan, by, first, linear, split
from checkers.search.theories.descent import arithmetic
from checkers.search.theories.probability import information, laws
from checkers.search.theories.probability.facts import (
    DIRECT,
    Fact,
    at_an_index,
    certainly,
    derived,
    general,
    given,
    knowing,
    needed,
)
from checkers.search.theories.probability.setting import Setting, Stated
from checkers.search.theories.probability.surely import at_every_outcome
from checkers.search.theories.probability.terms import (
    at,
    bindings,
    cancelled,
    combination,
    exponent_of,
    finite,
    indicator,
    is_alike,
    mean,
    moments,
    names_in,
)

_EXACT_MEANS = ("normal", "laplace")  # laws whose first parameter is the mean

_SCALED_BELOW = "u <= exp(w) and z == c + w implies exp(c)*u <= exp(z)"
_SCALED_ABOVE = "exp(w) <= u and z == c + w implies exp(z) <= exp(c)*u"
_PRODUCT_BELOW = "0 <= u <= exp(w) and 0 <= v <= exp(z) implies u*v <= exp(w + z)"
_SHARE = "a <= x <= b implies 0 <= (x - a)/(b - a) <= 1 and t*x == t*a + (x - a)/(b - a)*(t*(b - a))"
_CHORD = "0 <= q <= 1 implies exp(q*h) <= 1 - q + q*exp(h)"
_GAUSSIAN = "0 <= p <= 1 implies 1 - p + p*exp(h) <= exp(p*h + h^2/8)"
_TANGENT = "t > 0 and exp(t*(x - b)) <= s implies x <= b + (s - 1)/t"


class Light(NamedTuple):
    """The fact says that E(exp(exponent)) is finite, and at most exp(level)."""

    level: Term
    fact: Fact


def exp(term: Term) -> Term:
    return call("exp", term)


def _light(exponent: Term, level: Term, *parts: Fact, then: Plan | None = None) -> Light:
    formula = conj(finite(exp(exponent)), le(mean(exp(exponent)), exp(level)))
    return Light(level, Fact(formula, given(parts, then or first(linear(), arithmetic()))))


def _shifted(setting: Setting, known: Light, core: Term, exponent: Term) -> Light:
    """From a bound for `core` to one for an exponent that exceeds it by what is not random."""
    if (shift := canonical(exponent - core)) == ZERO:
        return known
    equal = exp(shift) * exp(core)
    scaled = derived(finite(equal), known.fact, lemma("bounded_factor", exp(shift), exp(core)))
    steps = (
        setting.axiom("integrable_dominated", exp(exponent), equal, known=[scaled]),
        setting.axiom("mean_equal", exp(exponent), equal),
    )
    larger = general(_SCALED_BELOW, u=mean(exp(core)), w=known.level, c=shift, z=shift + known.level)
    return _light(exponent, shift + known.level, *steps, larger)


def bound(setting: Setting, exponent: Term) -> Light | None:
    """A bound on the mean of exp(exponent), from the laws or ranges of the independent parts of the exponent."""
    with suppress(Rejected):
        return next(_bounds(setting, exponent), None)
    return None


def _bounds(setting: Setting, exponent: Term) -> Iterator[Light]:
    parts = combination(exponent)[1]
    for core, known in _as_stated(setting, parts):
        yield _shifted(setting, known, core, exponent)
    if not parts:
        return
    (atom, t), *others = parts.items()
    if others:
        a, b = t * atom, canonical(exponent - t * atom)
        if (
            (left := bound(setting, a))
            and (right := bound(setting, b))
            and (apart := information.independence(setting, exp(a), exp(b)))
        ):
            yield _product(setting, exponent, (a, left), (b, right), apart)
        return
    for core, known in _of_atom(setting, atom, t):
        yield _shifted(setting, known, core, exponent)


def _as_stated(setting: Setting, parts: dict[Term, Term]) -> Iterator[tuple[Term, Light]]:
    """From a hypothesis about a multiple of the exponent's random part."""
    whole = sum((c * m for m, c in parts.items()), ZERO)
    for stated in setting.about([whole], "subgaussian"):
        x, sigma = stated.formula.args
        if (t := _multiple(parts, x)) is not None:
            known = setting.axiom("subgaussian_mgf", x, sigma, t, known=[stated.fact])
            yield (core := t * (x - mean(x))), _light(core, t**2 * sigma**2 / 2, known)
    for stated in setting.statements:
        if stated.formula.op == "le" and (small := stated.formula.args[0]).op == "E" and small.args[0].op == "exp":
            yield from _from_bound(setting, stated, parts)


def _from_bound(setting: Setting, stated: Stated, parts: dict[Term, Term]) -> Iterator[tuple[Term, Light]]:
    """A hypothesis E(exp(t*X)) <= b(t), perhaps for all t."""
    for instance in _scaled_to(stated, stated.formula.args[0].args[0], parts):
        power, high = instance.formula.args[0].args[0], instance.formula.args[1]
        finites = (s for s in setting.statements if s.formula.op == "integrable" and s.formula.args[0].op == "exp")
        known = next(
            (
                found
                for s in finites
                for found in _scaled_to(s, s.formula.args[0], parts)
                if is_alike(found.formula, finite(power))
            ),
            None,
        )
        if known and setting.is_plausible(instance.guard):
            level = high.args[0] if high.op == "exp" else call("log", high)
            yield power.args[0], _light(power.args[0], level, instance.fact, known.fact)


def _scaled_to(stated: Stated, power: Term, parts: dict[Term, Term]) -> Iterator[Stated]:
    """The instances at which the random part of the power's exponent has these parts."""
    for binding in bindings(
        power, tuple(v for v in stated.variables if v.op == "int"), [name for m in parts for name in names_in(m)]
    ):
        own = combination(at(power.args[0], binding))[1]
        if own.keys() == parts.keys():
            m = next(iter(own))
            lines = ((v, linear_parts(own[m], v)) for v in stated.variables if v.op == "real")
            full = {**binding, **{v: canonical(quotient(parts[m] - line[1], line[0])) for v, line in lines if line}}
            if all(is_alike(at(own[m], full), parts[m]) for m in own):
                yield stated.at(full)


def _multiple(parts: dict[Term, Term], x: Term) -> Term | None:
    """t, if the parts are those of t*x."""
    own = combination(x)[1]
    if not own or own.keys() != parts.keys():
        return None
    t = canonical(parts[m := next(iter(own))] / own[m])
    return t if all(is_alike(t * own[m], parts[m]) for m in own) else None


def _product(
    setting: Setting, exponent: Term, left: tuple[Term, Light], right: tuple[Term, Light], apart: Fact
) -> Light:
    (a, low), (b, high) = left, right
    both = setting.axiom("independent_factors", exp(a), exp(b), known=[apart, low.fact, high.fact])
    steps = [
        setting.axiom("integrable_dominated", exp(exponent), exp(a) * exp(b), known=[both]),
        setting.axiom("mean_equal", exp(exponent), exp(a) * exp(b)),
        *(setting.axiom("mean_order", ZERO, exp(x), known=[light.fact]) for x, light in (left, right)),
        general(_PRODUCT_BELOW, u=mean(exp(a)), v=mean(exp(b)), w=low.level, z=high.level),
    ]
    return _light(exponent, low.level + high.level, *steps)


def _of_atom(setting: Setting, x: Term, t: Term) -> Iterator[tuple[Term, Light]]:
    for law in (law for law in laws.stated(setting, x) if law.formula.args[0] == x):
        known = laws.use(setting, law, "mgf", *[ZERO] * (law.formula.op == "normal"), t)
        value = canonical(known.formula.args[1].args[1])
        if law.formula.op == "normal":
            yield t * x, _light(t * x, law.formula.args[1] * t + law.formula.args[2] * t**2 / 2, known)
        elif all(
            setting.is_plausible(need.formula)
            for need in known.parts
            if isinstance(need, Fact) and need.formula.op == "lt"
        ):
            yield t * x, _light(t * x, call("log", value), known)
    if x.op == "sum" and not any(end.random for end in x.args[2:]):
        yield from _of_sum(setting, x, t)
    if x.op == "abs" and (up := bound(setting, t * x.args[0])) and (down := bound(setting, -t * x.args[0])):
        both = exp(t * x.args[0]) + exp(-t * x.args[0])
        total = setting.axiom("integrable_linear", *both.args, 1, 1, known=[up.fact, down.fact])
        own = setting.axiom("integrable_dominated", exp(t * x), both, known=[total])
        below = setting.axiom("mean_order", exp(t * x), both, known=[own, total])
        yield t * x, _light(t * x, call("log", exp(up.level) + exp(down.level)), below, then=arithmetic())
    lows, highs = setting.limits(x)
    if lows and highs:
        yield t * x, _hoeffding(setting, x, t, lows[0], highs[0])


def _of_sum(setting: Setting, total: Term, t: Term) -> Iterator[tuple[Term, Light]]:
    inside, k, body = setting.inside(total)
    ends, factor = total.args[2:], exp(t * body)
    if information.may_be_family(setting, call("independent_terms", factor, k, *ends)) and (
        each := bound(inside, t * body)
    ):
        sign = inside.axiom("mean_order", ZERO, factor, known=[each.fact])
        light = Fact(
            call("forall", conj(each.fact.formula, sign.formula), k, *ends),
            at_an_index(k, ends, derived(conj(each.fact.formula, sign.formula), sign)),
        )
        bodies = [abstracted(f, k) for f in (factor, t * body, mean(factor), exp(each.level), each.level)]
        product = call("prod", factor, k, *ends)
        same = derived(eq(product, exp(t * total)), setting.axiom("prod_exp", *bodies[:2], *ends))
        sure = Fact(
            certainly(eq(exp(t * total), product)),
            at_every_outcome(setting.goal.showing(certainly(eq(exp(t * total), product))), setting.context, same.plan),
        )
        steps = [
            apart := setting.axiom("independent_product", bodies[0], *ends),
            setting.axiom("integrable_equal", product, exp(t * total), known=[apart, sure]),
            setting.axiom("mean_equal", exp(t * total), product, known=[sure]),
            setting.axiom("prod_order", *bodies[2:4], *ends),
            setting.axiom("prod_exp", *bodies[3:], *ends),
        ]
        found = _light(t * total, call("sum", each.level, k, *ends), *steps)
        yield t * total, Light(found.level, Fact(found.fact.formula, knowing([light], found.fact.plan)))


def _hoeffding(setting: Setting, x: Term, t: Term, low: Term, high: Term) -> Light:
    """Hoeffding's lemma: exp lies below its chord, and the chord's mean below a Gaussian."""

    def on_chord(point: Term) -> tuple[Term, Fact]:
        share = (point - low) / (high - low)
        return share, general(_SHARE, a=low, b=high, x=point, t=t)

    h, (q, within), (p, mean_within) = t * (high - low), on_chord(x), on_chord(mean(x))
    chord, level = exp(t * low) * (1 - q + q * exp(h)), t * mean(x) + h**2 / 8
    below = le(exp(t * x), chord)
    steps = within, general(_CHORD, q=q, h=h), general(_SCALED_ABOVE, u=1 - q + q * exp(h), w=q * h, c=t * low, z=t * x)
    ranged = needed(certainly(conj(le(low, x), le(x, high))))
    pointwise = given([lemma("certain", ranged.formula.args[0].args[0]), *steps], linear())
    sure = knowing([ranged], by(lambda goal, context: [at_every_outcome(goal, context, pointwise)]))
    return _light(
        t * x,
        level,
        setting.axiom("mean_order", exp(t * x), chord, known=[Fact(certainly(below), sure)]),
        setting.axiom("mean_order", low, x),
        setting.axiom("mean_order", x, high),
        mean_within,
        general(_GAUSSIAN, p=p, h=h),
        general(_SCALED_BELOW, u=1 - p + p * exp(h), w=p * h + h**2 / 8, c=t * low, z=level),
    )


def prove_subgaussian(goal: Goal, context: Context) -> Iterator[Plan]:
    setting, (x, sigma) = Setting(goal, context), goal.claim.args
    if found := setting.stated(goal.claim):
        yield found.plan
    rule = setting.axiom("subgaussian_by_mgf", x, sigma)
    yield rule.plan


def by_bounds(setting: Setting) -> Iterator[Plan]:
    """Bound each moment generating function in the claim."""
    found = []
    own = moments([setting.goal.claim])
    equal = (h for h in setting.goal.hypotheses if h.op == "eq" and canonical(h.args[0]) in own)
    for moment in dict.fromkeys([*own, *moments(equal)]):
        exponent = exponent_of(moment.args[0]) if moment.op == "E" else None
        light = exponent and bound(setting, exponent)
        if exponent and light and canonical(light.fact.formula.args[1]) not in map(canonical, setting.goal.hypotheses):
            found += [light.fact, setting.axiom("mean_equal", moment.args[0], exp(exponent))]
    if found:
        yield knowing(found, MAIN)


def _branches(event: Term) -> list[Term]:
    """Terms of which one is at least 0 whenever the event happens."""
    if event.op == "or":
        return [branch for part in event.args for branch in _branches(part)]
    if event.op == "not" and event.args[0].op == "and":
        return [branch for part in event.args[0].args for branch in _branches(negate(part))]
    if event.op not in ("lt", "le"):
        raise Rejected("not a tail")
    slack = event.args[1] - event.args[0]
    sizes = [m for m in combination(slack)[1] if m.op == "abs"]
    return [replaced(slack, {sizes[0]: sign * sizes[0].args[0]}) for sign in (1, -1)] if sizes else [slack]


def _logarithm(bound: Term, shares: int) -> Term:
    """The logarithm of one share of the bound, or a little less."""
    terms = polynomial(bound)
    if len(terms) == 1:
        [(monomial, c)] = terms.items()
        if c >= shares and monomial and (exponent := exponent_of(monomial_term(monomial))):
            written = (t.args[0] for t in subterms(bound) if t.op == "exp" and is_alike(t.args[0], exponent))
            return next(written, exponent)
    return call("log", bound / shares)


def by_chernoff(setting: Setting) -> Iterator[Plan]:
    """For P(Z >= 0) <= exp(-q), Markov's inequality for exp(t*Z), at the t that is best if Z is Gaussian."""
    claim = setting.goal.claim
    chances = [m for m in moments([claim]) if m.op == "P"]
    parts = coefficients(claim.args[1] - claim.args[0], chances[0]) if claim.op == "le" and len(chances) == 1 else {}
    if parts.keys() != {0, 1} or parts[1].op != "num":
        return
    is_upper, event = parts[1].value < 0, chances[0].args[0]
    rare = event if is_upper else negate(event)
    slacks = _branches(rare)
    limit = (
        claim.args[1]
        if is_upper and is_alike(claim.args[0], chances[0])
        else canonical(parts[0] / abs(parts[1].value) + (not is_upper))
    )
    level, facts, powers = _logarithm(limit, len(slacks)), [], []
    for slack in slacks:
        t = quotient(2 * level, _drift(setting, slack))
        if t.random or not (light := bound(setting, t * slack)):
            return
        small = Fact(le(light.level, level), MAIN)
        facts += [light.fact, small, setting.axiom("exp_order", level, light.level)]
        powers.append(exp(t * slack))
    signs = [Fact(le(0, quotient(2 * level, _drift(setting, slack))), SIDE) for slack in slacks]
    markov = setting.axiom("mean_order", indicator(rare), sum(powers, ZERO))
    chance = [setting.axiom("mean_indicator", rare), setting.axiom("complement", event)]
    yield given([*facts, *signs], given([markov, *chance], arithmetic()))


def _drift(setting: Setting, slack: Term) -> Term:
    """Its mean, where one that nothing tells is taken for 0."""
    known = expected(setting, slack)
    return cancelled(replaced(known, {m: ZERO for m in atoms_of(known) if m.op == "E"}))


def expected(setting: Setting, term: Term) -> Term:
    """A guess at the mean, with the values that the hypotheses and the laws give."""
    result = canonical(mean(term))
    for moment in (m for m in atoms_of(result) if m.op == "E"):
        result = replaced(result, {moment: _value(setting, moment.args[0])})
    return result


def _value(setting: Setting, x: Term) -> Term:
    for stated in setting.about([x], "eq", "le"):
        if not stated.formula.random and any(is_alike(side, mean(x)) for side in stated.formula.args):
            return stated.formula.args[is_alike(stated.formula.args[0], mean(x))]
    for law in (law for law in laws.stated(setting, x) if law.formula.args[0] == x and law.formula.op in _EXACT_MEANS):
        return law.formula.args[1]
    if x.op == "sum":
        inside, k, body = setting.inside(x)
        each = expected(inside, body)
        count = x.args[3] - x.args[2] + 1
        return mean(x) if moments([each]) else call("sum", each, k, *x.args[2:]) if k in each.free else count * each
    known = setting.instance("written_out", mean(x))
    return known.fact.args[1] if known else mean(x)


def by_soft_maximum(setting: Setting) -> Iterator[Plan]:
    """For E(maxof(X(k))) <= b: each t*(X(k) - b) is at most the sum of all exp(t*(X(j) - b)), less 1."""
    claim = setting.goal.claim
    if claim.op != "le" or claim.args[0].op != "E" or (largest := claim.args[0].args[0]).op != "maxof":
        return
    (inside, k, body), limit, ends = setting.inside(largest), claim.args[1], largest.args[2:]
    count = ends[1] - ends[0] + 1
    count, sides = canonical(count), 2 if body.op == "abs" else 1
    t = 2 * call("log", sides * count) / limit
    exponent = t * (body - limit)
    if not (each := bound(inside, exponent)):
        return
    total = call("sum", exp(exponent), k, *ends)
    small = Fact(le(exp(each.level), 1 / count), MAIN)
    light = conj(finite(exp(exponent)), le(mean(exp(exponent)), 1 / count))
    lights = Fact(
        call("forall", light, k, *ends), at_an_index(k, ends, Fact(light, knowing([each.fact, small], linear())))
    )
    roof = limit + (total - 1) / t
    j = fresh("j", "int", [*setting.goal.terms, k])
    term = at(body, {k: j})
    member = setting.axiom("sum_member", abstracted(exp(exponent), k), *ends, j)
    tangent = general(_TANGENT, t=t, x=term, b=limit, s=total)
    under = Fact(
        call("forall", le(term, roof), j, *ends), at_an_index(j, ends, derived(le(term, roof), member, tangent))
    )
    pointwise = setting.axiom("maxof_bound", abstracted(term, j), *ends, roof, known=[under])
    sure = Fact(
        certainly(le(largest, roof)), by(lambda goal, context: [at_every_outcome(goal, context, pointwise.plan)])
    )
    steps = [
        setting.axiom("mean_order", largest, roof, known=[sure]),
        setting.axiom("mean_sum", abstracted(exp(exponent), k), *ends),
        setting.axiom("sum_order", abstracted(mean(exp(exponent)), k), abstracted(1 / count, k), *ends, *ends),
    ]
    usual = knowing([Fact(lt(0, t), SIDE)], knowing([lights], given(steps, arithmetic())))
    if sides == 2:
        yield usual
        return
    only_term = at(body, {k: ends[0]})
    alone = Fact(certainly(le(largest, only_term)), DIRECT)
    yield split(le(count, 1), knowing([setting.axiom("mean_order", largest, only_term, known=[alone])], MAIN), usual)
