"""The tactic for any goal: open it, let the theories work on it, and take what is left down to arithmetic."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace
from checkers.kernel.logic import abstraction, opened
from checkers.kernel.rules import apply
from checkers.kernel.statements import Context as KernelContext
from checkers.language.errors import InputError
from checkers.language.terms import Term, conj, implies
from checkers.search import schedule, strategy
from checkers.search.atoms import is_scalar
from checkers.search.budget import Budget
from checkers.search.context import Context
from checkers.search.engine import Engine
from checkers.search.plans import MAIN, Apply, Plan, Turn, by, done, have, in_turn, linear
from checkers.search.relaxation import Route, accepted, along, known_facts
from checkers.search.theories import providers

_QUICK_UNITS, _RICH_UNITS = 60, 150
_ROUTE_UNITS, _FACT_UNITS = 1, 0.3

Plans = Iterator[Plan | None]


def prove(goal: Goal, budget: Budget, kernel: KernelContext | None = None) -> Certificate | None:
    """A certificate for a goal about anything, or None when the plans or the budget run out."""
    return Engine([propose], budget, kernel).prove(goal)


def propose(goal: Goal, context: Context) -> Plans:
    own = _in_rotation(in_turn(tactic(goal, context)) for tactic in providers("propose", goal.terms))
    if is_scalar(goal):
        yield from _in_rotation([own, schedule.propose(goal, context)])
        return
    yield from done(at_once(goal, context))
    if parts := list(in_turn(opening(goal, context))):
        yield from _in_rotation([iter(parts), own])
        return
    if more := further_facts(goal, context):
        yield from done(at_once(goal, context, more, _RICH_UNITS))
    yield from _in_rotation([own, in_turn(_by_scalar_tactics(goal, context, more))])


def _in_rotation(sources: Iterable[Plans]) -> Plans:
    """Each source's best plan, then each one's second best, and so on. One that pauses misses a turn."""
    active, ended = list(sources), object()
    while active:
        is_paused = True
        for source in list(active):
            if (plan := next(source, ended)) is ended:
                active.remove(source)
            elif plan is not None:
                is_paused = False
                yield plan  # type: ignore[misc]
        yield from [None] * (is_paused and bool(active))


def opening(goal: Goal, _context: Context) -> Plans:
    """Prove a conjunction part by part, a forall at a fresh variable, and P(A) == 1 at every outcome."""
    if goal.claim.op == "and":
        yield Apply("both", children=(MAIN,))
        return
    for rule, surely in (("generalise", False), ("generalise_surely", True)):
        if (wider := opened(goal.claim, goal.hypotheses, surely)) != goal.claim:
            yield Apply(rule, children=(have(_innermost(wider), MAIN, linear()),))
            return


def _innermost(formula: Term) -> Term:
    """An opened formula, without the quantified forms that it keeps as alternatives."""
    if formula.op == "and":
        return conj(*map(_innermost, formula.args))
    if formula.op == "implies":
        return implies(formula.args[0], _innermost(formula.args[1]))
    if formula.op == "or" and formula.args and opened(formula.args[0], (), surely=True) != formula.args[0]:
        rest = formula.args[1:]
        return _innermost(rest[0] if len(rest) == 1 else Term("or", rest))
    return formula


def further_facts(goal: Goal, context: Context) -> tuple[Lemma, ...]:
    """What each theory's `facts_for` has to say."""
    atoms = list(abstraction(goal)[1].stand_ins)
    found: list[Lemma] = []
    for provider in providers("facts_for", goal.terms):
        with suppress(Rejected, InputError):
            found.extend(provider(goal, atoms, context))
    return tuple(accepted(dict.fromkeys(found), context.kernel))


def descended(goal: Goal, context: Context, lemmas: Iterable[Lemma] = ()) -> tuple[Route, Goal]:
    """The route that assumes these lemmas and the facts about each atom, and the scalar goal that it leaves."""
    lemmas = tuple(lemmas)
    facts = tuple(dict.fromkeys(chain(lemmas, known_facts(goal, context.kernel, (), lemmas))))
    route = (*[Certificate("have", lemmas=facts)] * bool(facts), Certificate("abstract"))
    context.budget.spend(_ROUTE_UNITS + _FACT_UNITS * len(facts))
    for step in route:
        [goal] = apply(goal, step, Trace(context.kernel))
    return route, goal


def at_once(
    goal: Goal, context: Context, lemmas: Iterable[Lemma] = (), units: float = _QUICK_UNITS
) -> Certificate | None:
    """A proof by a few rounds of z3 from these lemmas and the facts about each atom, if there is one."""
    with suppress(Rejected, InputError):
        route, scalar = descended(goal, context, lemmas)
        if proof := strategy.quick(scalar, context.budget.part(units)):
            return along(route, proof)
    return None


def _by_scalar_tactics(goal: Goal, context: Context, lemmas: Iterable[Lemma], then: Plan = MAIN) -> Plans:
    for step in reversed(descended(goal, context, lemmas)[0]):
        then = Apply(step.rule, children=(then,), lemmas=step.lemmas)
    yield then


def arithmetic(*lemmas: Lemma, turn: Turn = Turn.USE) -> Plan:
    """The claim follows from the hypotheses and these lemmas by scalar reasoning alone, with no further theory."""

    def plans(goal: Goal, context: Context) -> Plans:
        yield from done(at_once(goal, context, lemmas))
        yield from _by_scalar_tactics(goal, context, lemmas)

    return by(plans, turn)
