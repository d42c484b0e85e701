"""Search for claims about probabilities and expectations.

facts, terms, setting    plans made of axioms; views of random terms; what the hypotheses say, and sample outcomes
surely                   P(A) == 1
finiteness               integrable(X) and bounded(X)
information              known(X, F) and independence
laws, exponential, tails the named laws; moment generating functions; Chernoff's method
identities               equations between the means that occur
means, inequalities      means of inequalities that hold at each outcome
"""

from collections.abc import Iterator

from checkers.kernel.certificate import Goal
from checkers.search.context import Context
from checkers.search.plans import MAIN, Plan, done, in_turn
from checkers.search.theories.descent import at_once
from checkers.search.theories.probability import (
    exponential,
    finiteness,
    identities,
    inequalities,
    information,
    laws,
    surely,
    tails,
)
from checkers.search.theories.probability.facts import PROVERS, kind, knowing
from checkers.search.theories.probability.means import Means, both_ways, pointwise, without_absolute_value
from checkers.search.theories.probability.setting import Setting
from checkers.search.theories.probability.terms import moments

PROVERS.update(
    {
        "certain": surely.prove_certain,
        "integrable": finiteness.prove_finite,
        "bounded": finiteness.prove_bounded,
        "known": information.prove_known,
        "independent": information.prove_independent,
        "independent_terms": information.prove_family,
        "same_law": information.prove_same_law,
        "subgaussian": exponential.prove_subgaussian,
        **dict.fromkeys(laws.NAMED, laws.prove_law),
    }
)


def propose(goal: Goal, context: Context) -> Iterator[Plan | None]:
    if kind(goal.claim) in PROVERS:
        yield from PROVERS[kind(goal.claim)](goal, context)
        if kind(goal.claim) != "certain":
            return
    if goal.claim.op == "and":
        return
    setting = Setting(goal, context)
    hidden = [fact for fact in surely.unveiled(setting) if goal.claim.random or not fact.formula.random]
    if goal.claim.random and not moments([goal.claim]):
        yield from done(at_once(goal, context, surely.instances(setting)))
    yield from in_turn(inequalities.from_premises(setting))
    if facts := hidden or identities.new_facts(setting):
        yield knowing(facts, MAIN)
        return
    means = Means(setting)
    yield from in_turn(
        without_absolute_value(setting),
        tails.by_chernoff(setting),
        tails.by_soft_maximum(setting),
        pointwise(means, is_sampled=True),
        exponential.by_bounds(setting),
        inequalities.from_pool(means),
        pointwise(means, is_sampled=False),
        both_ways(setting),
    )
