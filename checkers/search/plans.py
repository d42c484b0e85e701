"""Plans: certificates with holes for the engine to fill, and the usual ways of putting them together.

A tactic is a function `propose(goal, context)` that yields plans, best first. It works each out only when asked, since
the engine stops at the first that succeeds. It may yield None as a pause: what follows waits until the search widens.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import NamedTuple, TypeVar

from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected
from checkers.kernel.intervals import Undecided
from checkers.kernel.lowering import lower
from checkers.language.errors import InputError
from checkers.language.terms import Term, conj, conjuncts, eq, implies, substitute
from checkers.numeric.samples import Samples
from checkers.search import tuned
from checkers.search.atoms import size
from checkers.search.context import Context
from checkers.search.inspection import by_inspection
from checkers.search.instances import sign_lemmas
from checkers.search.real.rewriting import Rewriter
from checkers.search.refine import by_smt, confirm

T = TypeVar("T")


@dataclass(frozen=True)
class Apply:
    """A kernel rule, with a plan for each goal that it leaves. The last plan serves for any further goals."""

    rule: str
    terms: tuple[Term, ...] = ()
    children: tuple[Plan, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    data: tuple[int | str, ...] = ()
    apart: bool = False  # each goal but the last does without the facts that those before it show


class Turn(IntEnum):
    """The holes of a plan are filled in this order, so that the likeliest to fail comes first."""

    MAIN = 0
    USE = 1
    SIDE = 2
    GLUE = 3


@dataclass(frozen=True)
class Hole:
    """A goal for all of the engine's tactics or, if one is named here, for that one alone."""

    turn: Turn
    tactic: Tactic | None = None


@dataclass(frozen=True)
class Only:
    """Go on with just some of the hypotheses: those listed, or those that pass a test."""

    wanted: tuple[Term, ...] | Callable[[Term], bool]
    then: Plan


@dataclass(frozen=True)
class Beneath:
    """While the plan's holes are being filled, its tactic counts in `context.nesting`."""

    tactic: Tactic
    then: Plan


Plan = Apply | Hole | Only | Beneath | Certificate
Tactic = Callable[[Goal, Context], Iterable[Plan | None]]

MAIN = Hole(Turn.MAIN)  # a goal that needs an idea
SIDE = Hole(Turn.SIDE)  # a goal that is expected to be routine
USE = Hole(Turn.USE)  # as SIDE, but it also sees what the plan's main goals have shown


class Ranked(NamedTuple):
    """A plan, with a guess at how hard the goals that it leaves are. A function builds it only if it is tried."""

    weight: float
    plan: Plan | Callable[[], Plan]


def best_first(*sources: Iterable[Ranked], enough: float = 0, limit: float = math.inf) -> Iterator[Plan | None]:
    """The lightest few, with a pause before those above `limit`.

    The first that is lighter than `enough` is tried before any other is worked out.
    """
    for weight, plan in islice(_by_weight(sources, enough), tuned.RANKING_WIDTH):
        if weight > limit:
            limit = math.inf
            yield None
        with suppress(Rejected):
            yield plan() if callable(plan) else plan


def _by_weight(sources: Iterable[Iterable[Ranked]], enough: float) -> Iterator[Ranked]:
    found: list[Ranked] = []
    for ranked in in_turn(*sources):
        if ranked.weight < enough:
            enough = 0
            yield ranked
        else:
            found.append(ranked)
    yield from sorted(found, key=lambda ranked: ranked.weight)


def in_turn(*sources: Iterable[T]) -> Iterator[T]:
    """A source that meets a term or a number too large to handle just ends."""
    for source in sources:
        with suppress(Rejected, Undecided, InputError, ArithmeticError, RecursionError):
            yield from source


def nested_at_most(times: int, tactic: Tactic) -> Tactic:
    """For a tactic that would apply to its own subgoals for ever."""

    def propose(goal: Goal, context: Context) -> Iterator[Plan | None]:
        for plan in tactic(goal, context) if context.nesting(tactic) < times else ():
            yield plan and Beneath(tactic, plan)

    return propose


def by(tactic: Tactic, turn: Turn = Turn.MAIN) -> Plan:
    """Whichever of the tactic's plans works, for the goal that this one is laid over."""
    return Hole(turn, tactic)


def first(*plans: Plan) -> Plan:
    return by(lambda goal, context: plans)


def done(proof: Certificate | None) -> list[Plan]:
    """A finished proof as a plan, if there is one."""
    return [proof] if proof else []


@dataclass(frozen=True)
class _Query:
    engine: str
    lemmas: tuple[Lemma, ...]
    hidden: tuple[Term, ...] = ()

    def __call__(self, goal: Goal, context: Context) -> list[Plan]:
        lemmas = (*self.lemmas, *sign_lemmas(goal.claim))
        return done(
            (None if self.lemmas else by_inspection(goal))
            or confirm(goal, context.budget, self.engine, lemmas, self.hidden)
        )


def linear(*lemmas: Lemma, hidden: Iterable[Term] = ()) -> Plan:
    """The claim follows from the hypotheses and these lemmas by linear arithmetic. Hidden terms are unknowns."""
    return by(_Query("linear", lemmas, tuple(dict.fromkeys(t for t in hidden if t.args))), Turn.GLUE)


def glue(facts: Iterable[Term], lemmas: Iterable[Lemma] = (), hidden: Iterable[Term] = ()) -> Plan:
    """As `linear`, from these of the hypotheses alone."""
    return only(facts, linear(*lemmas, hidden=hidden))


def nonlinear(facts: Iterable[Term], hidden: Iterable[Term]) -> Plan:
    """As `glue`, where the claim needs products of the facts."""
    unknowns = (t.args[0] if t.op == "neg" else t for t in hidden if t.op not in ("num", "abs"))
    return only(facts, by(_Query("nlsat", (), tuple(unknowns)), Turn.GLUE))


def smt(*lemmas: Lemma) -> Plan:
    """The claim follows by z3, given these lemmas and any that its spurious models call for."""

    def propose(goal: Goal, context: Context) -> list[Plan]:
        return done(by_inspection(goal) or by_smt(goal, context.budget, tuned.WITH_LEMMAS, lemmas))

    return by(propose, Turn.USE)


def only(hypotheses: Iterable[Term], then: Plan) -> Plan:
    return Only(conjuncts(*map(lower, hypotheses)), then)


def have(fact: Term, proof: Plan, then: Plan) -> Plan:
    """Unless `proof` is SIDE, the fact is hidden from the MAIN and SIDE holes of `then`, which it would distract."""
    return Apply("have", (fact,), (proof, then)) if conjuncts(fact) else then


def having(facts: Sequence[tuple[Term, Plan]], then: Plan) -> Plan:
    """Prove each fact from the goal's own hypotheses, and go on with them all in sight."""
    return Apply("have", tuple(fact for fact, _ in facts), (*(plan for _, plan in facts), then), apart=True)


def split(formula: Term, holds: Plan = MAIN, fails: Plan = MAIN) -> Plan:
    return Apply("split", (formula,), (holds, fails))


def under(hypotheses: Sequence[Term], then: Plan = MAIN) -> Plan:
    """Go on with other hypotheses, which follow from the present ones."""
    return have(conj(*hypotheses), SIDE, only(hypotheses, then))


def narrowed(claim: Term, hypotheses: Iterable[Term], context: Context, then: Plan = MAIN) -> Plan:
    """Go on with just these hypotheses, or just the small ones, if they seem to be enough."""
    goal = Goal.of(hypotheses, claim)
    small = tuple(h for h in goal.hypotheses if h in context.hypotheses or size(h) <= tuned.SMALL_HYPOTHESIS)
    return next((under(g.hypotheses, then) for g in (Goal(small, goal.claim), goal) if context.supports(g)), then)


def restate(relation: Term, lemmas: Iterable[Lemma], then: Plan) -> Plan:
    """Go on with a relation whose sides have the same difference, by the lemmas, which are equations."""
    return Apply("algebra", (relation,), (SIDE, then), tuple(lemmas))


def identity(lemmas: Iterable[Lemma] = ()) -> Plan:
    return restate(eq(0, 0), lemmas, SIDE)


def rewrite(claim: Term, relation: Term, samples: Samples, then: Plan) -> Plan:
    """As `restate`, by the laws of the elementary functions."""
    if claim == relation:
        return then
    return restate(relation, Rewriter.over([*claim.args, *relation.args], samples).lemmas, then)


def generalise(general: Goal, values: Mapping[Term, Term], finish: Plan, proof: Plan = MAIN) -> Plan:
    """Prove a goal in new variables, and then its hypotheses at these values. `finish` may assume its claim there."""
    premise, result = (lower(substitute(f, values)) for f in (conj(*general.hypotheses), general.claim))
    pairs = [t for pair in values.items() for t in pair]
    detach = have(result, glue([premise, implies(premise, result)]), finish)
    return Apply("instance", (general.formula, *pairs), (only(general.hypotheses, proof), have(premise, SIDE, detach)))
