"""Plans: certificates with holes for the search to fill, and the usual ways of putting them together."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, conj, conjuncts, implies, substitute
from checkers.numeric.samples import Samples
from checkers.search.real.forms import Range, size
from checkers.search.real.normal import Normal

Plan = Certificate
_SMALL = 12

MAIN = Plan("main")  # a goal that needs an idea
SIDE = Plan("side")  # a goal that is expected to be routine, and is left until the main ones are proved
USE = Plan("use")  # as SIDE, but it also sees what the plan's main goals have shown


class Ranked(NamedTuple):
    """A move, with a guess at how hard the goals that it leaves are. A function builds it only if it is tried."""

    weight: float
    plan: Plan | Callable[[], Plan]


def glue(facts: Iterable[Term], lemmas: Iterable[Lemma] = (), hidden: Iterable[Term] = ()) -> Plan:
    """The claim follows from these facts and lemmas by linear arithmetic."""
    return only(facts, Plan("glue", tuple(dict.fromkeys(t for t in hidden if t.args)), lemmas=tuple(lemmas)))


def only(hypotheses: Iterable[Term], then: Plan) -> Plan:
    """Go on with just these of the hypotheses."""
    return Plan("only", conjuncts(*map(lower, hypotheses)), (then,))


def have(fact: Term, proof: Plan, then: Plan) -> Plan:
    return Plan("have", (fact,), (proof, then)) if conjuncts(fact) else then


def split(formula: Term, holds: Plan = MAIN, fails: Plan = MAIN) -> Plan:
    return Plan("split", (formula,), (holds, fails))


def under(hypotheses: Sequence[Term], then: Plan = MAIN) -> Plan:
    """Go on with other hypotheses, which follow from the present ones."""
    return have(conj(*hypotheses), SIDE, only(hypotheses, then))


def narrowed(claim: Term, hypotheses: Iterable[Term], over: Range) -> Plan:
    """Go on with just these hypotheses, or just the small ones, if they seem to be enough."""
    goal = Goal.of(hypotheses, claim)
    lighter = Goal(tuple(h for h in goal.hypotheses if h in over.hypotheses or size(h) <= _SMALL), goal.claim)
    return next((under(g.hypotheses) for g in (lighter, goal) if over.atlas.supports(g)), MAIN)


def restate(relation: Term, lemmas: Iterable[Lemma], then: Plan) -> Plan:
    return Plan("algebra", (relation,), (SIDE, then), tuple(lemmas))


def rewrite(claim: Term, relation: Term, cloud: Samples, then: Plan, extra: Sequence[Lemma] = ()) -> Plan:
    """Restate the claim as a relation whose sides have the same difference once both are normalised."""
    if claim == relation:
        return then
    return restate(relation, Normal.over([*claim.args, *relation.args], cloud, extra).lemmas, then)


def generalise(general: Goal, values: Mapping[Term, Term], finish: Plan) -> Plan:
    """Prove a goal in new variables, and then its hypotheses at these values. `finish` may assume its claim there."""
    premise, result = (lower(substitute(f, values)) for f in (conj(*general.hypotheses), general.claim))
    pairs = [t for pair in values.items() for t in pair]
    detach = have(result, glue([premise, implies(premise, result)]), finish)
    return Plan("instance", (general.formula, *pairs), (only(general.hypotheses, MAIN), have(premise, SIDE, detach)))


def done(proof: Certificate | None) -> list[Plan]:
    """A finished proof as a move, if there is one."""
    return [Plan("done", children=(proof,))] if proof else []
