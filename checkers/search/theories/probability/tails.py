"""Chernoff's method: tails, and the mean of a maximum."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Rejected
from checkers.language.terms import ZERO, Term, abstracted, call, conj, fresh, le, lt, negate, subterms
from checkers.numeric.roots import atoms_of, coefficients
from checkers.search.atoms import quotient, replaced
from checkers.search.plans import MAIN, SIDE, Plan, by, linear, split
from checkers.search.theories.descent import arithmetic
from checkers.search.theories.probability import laws
from checkers.search.theories.probability.exponential import bound, exp
from checkers.search.theories.probability.facts import (
    DIRECT,
    Fact,
    at_an_index,
    certainly,
    derived,
    general,
    given,
    knowing,
)
from checkers.search.theories.probability.setting import Setting
from checkers.search.theories.probability.surely import at_every_outcome
from checkers.search.theories.probability.terms import (
    at,
    cancelled,
    combination,
    exponent_of,
    finite,
    indicator,
    is_alike,
    mean,
    moments,
)

_EXACT_MEANS = ("normal", "laplace")  # laws whose first parameter is the mean

_TANGENT = "t > 0 and exp(t*(x - b)) <= s implies x <= b + (s - 1)/t"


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
