"""Claims that hold with probability 1, and hypotheses that do."""

from collections.abc import Iterator

from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.logic import opened
from checkers.kernel.lowering import lower
from checkers.kernel.signature import for_all
from checkers.language.terms import Term, binds, call, conj, conjuncts, implies, in_range, subterms
from checkers.search.context import Context
from checkers.search.plans import MAIN, SIDE, Apply, Only, Plan, Turn, by, done, having, linear, split
from checkers.search.theories.descent import _innermost, arithmetic, at_once
from checkers.search.theories.probability.facts import Fact, certainly, derived, knowing
from checkers.search.theories.probability.setting import Setting, Stated
from checkers.search.theories.probability.terms import swapped

_POINTWISE_UNITS = 120
_MOST_INDICATORS = 3


def prove_certain(goal: Goal, context: Context) -> Iterator[Plan]:
    yield at_every_outcome(goal, context, by(_at_an_outcome, Turn.MAIN))


def at_every_outcome(goal: Goal, context: Context, then: Plan) -> Plan:
    """For a claim P(A) == 1, go on with A."""
    kernel, fixed = context.kernel, tuple(h for h in goal.hypotheses if not h.random)
    # Nothing random may be assumed before the outcome is chosen, so the outline's facts are recalled afterwards.
    lines = tuple(i for i, f in enumerate(kernel.facts) if any(p.random and p in goal.hypotheses for p in conjuncts(f)))
    then = Apply("recall", children=(then,), data=lines) if lines else then
    inner = _innermost(opened(goal.claim, fixed))
    return Only(fixed, Apply("generalise", children=(having([(inner, then)], linear()),)))


def _at_an_outcome(goal: Goal, context: Context) -> Iterator[Plan]:
    setting = Setting(goal, context)
    yield from done(at_once(goal, context, instances(setting), _POINTWISE_UNITS))
    yield knowing(unveiled(setting), _by_cases(goal.claim, SIDE if goal.claim.op == "eq" else MAIN))


def _by_cases(claim: Term, then: Plan) -> Plan:
    """Take each value of each indicator in turn."""
    flags = [t for t in subterms(claim, enter=lambda t: not binds(t)) if t.op == "ite" and t.random]
    if not 0 < len(flags) <= _MOST_INDICATORS:
        return then
    event, *values = flags[-1].args
    cases = (lower(swapped(claim, {flags[-1]: value})) for value in values)
    return split(event, *(having([(case, _by_cases(case, then))], arithmetic()) for case in cases))


def instances(setting: Setting) -> list[Lemma]:
    return list(dict.fromkeys(step for s in setting.constraints([setting.goal.claim]) for step in s.lemmas))


def unveiled(setting: Setting) -> list[Fact]:
    """What the hypotheses say under P(...) == 1, as hypotheses that the other theories can use."""
    hidden = (s for s in setting.statements if any(step.name == "certain" for step in s.lemmas))
    facts = (_in_general(s) for s in hidden if all(v.op == "int" for v in s.variables) or not s.formula.random)
    return [fact for fact in facts if fact.formula not in setting.goal.hypotheses]


def _in_general(stated: Stated) -> Fact:
    formula, guards = stated.formula, list(conjuncts(stated.guard))
    for x in reversed(stated.variables):
        lows, highs = ([g for g in guards if g.op == "le" and g.args[side] == x] for side in (1, 0))
        own = [g for g in guards if x in g.free]
        guards = [g for g in guards if x not in g.free]
        ranged = (
            call("forall", formula, x, lows[0].args[0], highs[0].args[1]) if x.op == "int" and lows and highs else None
        )
        if ranged and set(own) == set(conjuncts(in_range(ranged, x))):
            formula = ranged
        else:
            formula = for_all(implies(conj(*own), formula), x)
    closing = Apply("have", children=(linear(),), lemmas=stated.lemmas)
    return Fact(
        implies(conj(*guards), formula), Apply("generalise", children=(closing,)) if stated.variables else closing
    )


def surely(fact: Fact, event: Term | None = None) -> Fact:
    """That the fact, or an event that plainly follows from it, has probability 1."""
    then = derived(event or fact.formula, fact).plan
    return Fact(
        certainly(event or fact.formula), by(lambda goal, context: [at_every_outcome(goal, context, then)], Turn.SIDE)
    )
