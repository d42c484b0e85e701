"""The means that a goal speaks of, and claims that are the mean of one inequality."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    ZERO,
    Term,
    abstracted,
    call,
    eq,
    fresh,
    le,
    num,
    substitute,
    subterms,
)
from checkers.search.atoms import lemma, replaced
from checkers.search.plans import MAIN, Plan, linear
from checkers.search.theories.probability.facts import Fact, certain_event, given, knowing
from checkers.search.theories.probability.identities import wanted
from checkers.search.theories.probability.setting import Outcomes, Setting
from checkers.search.theories.probability.terms import (
    combination,
    indicator,
    leaves,
    mean,
    moments,
    powers,
    slacks,
    swapped,
)

_MOST_HYPOTHESES, _MOST_ADDED = 6, 3  # that are tried with the claim, in all and at once

FACT_UNITS = 900


def body_of(moment: Term) -> Term:
    return indicator(moment.args[0]) if moment.op == "P" else moment.args[0]


class Means:
    """The expectations of a goal or, if its claim has some, its conditional expectations given one quantity."""

    def __init__(self, setting: Setting) -> None:
        self.setting, found = setting, wanted(setting)
        own = moments([setting.goal.claim])
        self.given = next((m.args[1] for m in own if m.op == "conditional" and setting.goal.claim.random), None)
        self.moments = [m for m in found if (m.args[1] if m.op == "conditional" else None) == self.given]
        self.bodies = list(dict.fromkeys(canonical(body_of(m)) for m in self.moments if m.sort == "number"))
        self.constraints = setting.constraints(self.bodies)
        self.indicators = [lemma("mean_indicator", m.args[0]) for m in self.moments if m.op == "P"]

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(
            self.setting,
            [
                *self.bodies,
                *(m for m in self.moments if m.op == "E" and m.sort == "number" and m.args[0] in leaves(m.args[0])),
            ],
            self.constraints,
        )

    def mean(self, term: Term) -> Term:
        return call("conditional", term, self.given) if self.given else mean(term)

    def at_least_zero(self, term: Term) -> Fact:
        if self.given:
            return self.setting.axiom("conditional_order", ZERO, term, self.given)
        return self.setting.axiom("mean_order", ZERO, term)

    def has(self, term: Term) -> bool:
        return all(m in self.bodies for m in combination(term)[1])

    def inside(self, term: Term) -> tuple[Term, list[Fact]]:
        """A random term whose mean is this one, and the facts that say so."""
        total, facts = ZERO, []
        for monomial, coefficient in polynomial(term).items():
            single = [
                atom for atom, power in monomial if power == 1 and (atom in self.moments or _is_sum_of_means(atom))
            ]
            chosen = max(single, key=lambda atom: atom.size, default=None)
            rest = num(coefficient) * monomial_term(f for f in monomial if f[0] != chosen)
            if chosen and chosen.op == "sum":
                body = _without_mean(chosen.args[0])
                facts.append(self.setting.axiom("mean_sum", abstracted(body, chosen.args[1]), *chosen.args[2:]))
                total += rest * chosen.with_args([body, *chosen.args[1:]])
            else:
                total += rest * body_of(chosen) if chosen else rest
        return total, facts


def _is_sum_of_means(atom: Term) -> bool:
    return atom.op == "sum" and any(factor.op == "E" and factor.sort == "number" for factor in powers(atom.args[0]))


def _without_mean(product: Term) -> Term:
    factors = powers(product)
    chosen = max((a for a in factors if a.op == "E" and a.sort == "number"), key=lambda a: a.size)
    return monomial_term((a, power - (a == chosen)) for a, power in factors.items()) * chosen.args[0]


def pointwise(means: Means, is_sampled: bool) -> Iterator[Plan]:
    """The claim, less some hypotheses and a tangent, is the mean of what is never negative."""
    claim = means.setting.goal.claim
    if claim.op not in ("le", "eq") or claim.args[0].sort != "number" or (claim.random and not means.given):
        return
    named = {
        h.args[0]: h.args[1]
        for h in means.setting.goal.hypotheses
        if h.op == "eq" and h.args[0].op == "app" and h.args[1].op in ("E", "P")
    }
    own, facts = means.inside(replaced(claim.args[1] - claim.args[0], named))
    if not own.random:
        return
    if claim.op == "eq":
        if (
            means.given is None
            and is_sampled != is_opaque(own)
            and (not is_sampled or means.outcomes.allows(eq(own, 0)))
        ):
            yield given([*facts, *means.indicators, means.setting.axiom("mean_equal", own, ZERO)], linear())
        return
    if not is_sampled:
        yield from [given([*facts, *means.indicators, means.at_least_zero(own)], linear())] * is_opaque(own)
        return
    usable = (
        h for h in means.setting.goal.hypotheses if not certain_event(h) and set(moments([h])) & set(means.moments)
    )
    others = [means.inside(slack) for h in list(usable)[:_MOST_HYPOTHESES] for slack in slacks(h)[: 1 + (h.op == "eq")]]
    for count in range(_MOST_ADDED + 1):
        for some in combinations(others, count):
            rest = own - sum((term for term, _ in some), ZERO)
            for term in dict.fromkeys([rest, *[_less_tangent(means, rest)] * (not count)]):
                if term.random and means.outcomes.allows(le(0, term)):
                    more = (fact for _, each in some for fact in each)
                    plan = given([*facts, *more, *means.indicators, means.at_least_zero(term)], linear())
                    if proved := means.setting.checked(Fact(claim, plan), FACT_UNITS):
                        yield proved.plan
                    return


def is_opaque(term: Term) -> bool:
    """Whether it holds parts between which samples know of no relation."""
    return any(
        t.random
        and (t.op in ("sum", "prod", "maxof", "inner", "forall") or (t.op == "app" and any(a.random for a in t.args)))
        for t in subterms(term)
    )


def _less_tangent(means: Means, term: Term) -> Term:
    """The term less its linear part at the means, which has mean 0."""
    points = {
        x: fresh(f"x{i}", "real", [term])
        for i, x in enumerate(leaves(term))
        if x.sort == "number" and x in means.bodies
    }
    centre = {v: means.mean(x) for x, v in points.items()}
    with suppress(Rejected):
        plain = swapped(term, points)
        if not plain.random and not means.given:
            return term - sum(
                (lower(substitute(derivative(plain, v), centre)) * (x - centre[v]) for x, v in points.items()), ZERO
            )
    return term


def both_ways(setting: Setting) -> Iterator[Plan]:
    """An equation between means, as two inequalities."""
    claim = setting.goal.claim
    if claim.op == "eq" and claim.args[0].sort == "number" and not claim.random and moments([claim]):
        yield knowing([Fact(le(*sides), MAIN) for sides in (claim.args, claim.args[::-1])], linear())


def without_absolute_value(setting: Setting) -> Iterator[Plan]:
    """abs(u) <= b is two claims, each of which may be one mean."""
    claim = setting.goal.claim
    if claim.op == "le" and (small := claim.args[0]).op in ("abs", "max") and moments([le(0, small)]):
        sides = (small.args[0], -small.args[0]) if small.op == "abs" else small.args
        yield knowing([Fact(le(side, claim.args[1]), MAIN) for side in sides], linear())
