"""Bounds on moment generating functions."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Rejected
from checkers.language.terms import ZERO, Term, abstracted, call, conj, eq, le
from checkers.numeric.roots import linear_parts
from checkers.search.atoms import lemma, quotient
from checkers.search.context import Context
from checkers.search.plans import MAIN, Plan, by, first, linear
from checkers.search.theories.descent import arithmetic
from checkers.search.theories.probability import information, laws
from checkers.search.theories.probability.facts import (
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
    combination,
    exponent_of,
    finite,
    is_alike,
    mean,
    moments,
    names_in,
)

_SCALED_BELOW = "u <= exp(w) and z == c + w implies exp(c)*u <= exp(z)"
_SCALED_ABOVE = "exp(w) <= u and z == c + w implies exp(z) <= exp(c)*u"
_PRODUCT_BELOW = "0 <= u <= exp(w) and 0 <= v <= exp(z) implies u*v <= exp(w + z)"
_SHARE = "a <= x <= b implies 0 <= (x - a)/(b - a) <= 1 and t*x == t*a + (x - a)/(b - a)*(t*(b - a))"
_CHORD = "0 <= q <= 1 implies exp(q*h) <= 1 - q + q*exp(h)"
_GAUSSIAN = "0 <= p <= 1 implies 1 - p + p*exp(h) <= exp(p*h + h^2/8)"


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
