"""Turns a step, at given values of the constants, into obligations for the kernel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from checkers.kernel.certificate import Goal
from checkers.kernel.domain import conditions
from checkers.kernel.lowering import integral, lower
from checkers.kernel.obligations import Kind, Obligation, link_goals, links, range_goal, unsettled
from checkers.kernel.verdict import Shows, Verdict
from checkers.language.terms import (
    ONE,
    OVER_OUTCOMES,
    Term,
    body_at,
    conj,
    conjuncts,
    disj,
    fresh,
    implies,
    in_range,
    le,
    substitute,
    subterms,
)
from checkers.proof.abstraction import Abstraction, computable
from checkers.proof.names import Meanings, symbols_in
from checkers.proof.steps import Step


@dataclass(frozen=True)
class Check:
    """An obligation and its place in a step."""

    obligation: Obligation
    label: str  # what it is about, for a CONDITION
    formula: Term  # what it has to show, in the proof's own names
    link: int | None = None  # None if it bears on every link
    owners: tuple[str | None, ...] = ()  # for each hypothesis of the goal, the step that supplied it
    quoted: frozenset[str | None] = frozenset()  # the steps whose facts met earlier conditions word for word
    legend: Mapping[Term, Term] = field(default_factory=dict)  # what each stand-in variable stands for


def step_links(step: Step) -> tuple[Term, ...]:
    """The parts with a verdict each. The links of an induction lean on each other, so they share one."""
    return (step.claim,) if step.induction else links(step.claim)


def constants_of(step: Step) -> tuple[str, ...]:
    """The constants that can change the step's status."""
    mentioned = {v.value for t in step.names.beneath(*step.terms) for v in t.free if step.names.is_constant(v)}
    return tuple(name for name in step.names.constants if name in mentioned or name in step.audit_reads)


def plan(step: Step, values: Mapping[str, Fraction]) -> tuple[Check, ...]:
    """All that the kernel must settle. A cited or tested step is only checked to be defined and not vacuous."""
    return tuple(_Planner(step, step.names.meanings_at(values)).checks())


def unneeded(step: Step, checks: Sequence[Check], verdicts: Sequence[Verdict]) -> tuple[str, ...]:
    """The named steps that no proof found for this one relied on."""
    needed: set[str | None] = set()
    for check, verdict in zip(checks, verdicts, strict=True):
        if check.obligation.kind == Kind.EMPTY:
            continue
        if verdict.evidence is None or verdict.evidence.shows != Shows.PROOF:
            return ()
        root = verdict.evidence.certificate
        needed |= check.quoted
        needed.update([check.owners[int(i)] for i in root.data] if root.rule == "keep" else check.owners)
    return tuple(dict.fromkeys(use.step.id for use in step.uses if use.step and use.step.id not in needed))


def _opened(formula: Term, context: tuple[Term, ...]) -> Term:
    """A formula that implies this one if it holds for all values and outcomes that `context` leaves free.

    The facts from premises hold for all of those too, so they may speak of the index that is opened here.
    """
    if formula.op == "and":
        return conj(*(_opened(part, context) for part in formula.args))
    if formula.op == "implies":
        return implies(formula.args[0], _opened(formula.args[1], (*context, formula.args[0])))
    if formula.op == "forall":
        index = fresh(formula.args[1].value, "int", (*context, formula))
        return disj(formula, _opened(implies(in_range(formula, index), body_at(formula, index)), (*context, formula)))
    if formula.op == "eq" and formula.args[0].op == "P" and formula.args[1] == ONE and not _any_random(context):
        return disj(formula, _opened(formula.args[0].args[0], (*context, formula)))
    return formula


def _any_random(terms: Sequence[Term]) -> bool:
    return any(t.random for t in terms)


class _Planner:
    def __init__(self, step: Step, meanings: Meanings) -> None:
        self.step, self.meanings = step, meanings
        self.assumed = meanings.assumptions(step.given)
        self.context = self.assumed  # what restricts the variables and the outcome
        self.facts: dict[Term, str | None] = {}
        self.quoted: frozenset[str | None] = frozenset()

    def valued(self, term: Term) -> Term:
        return substitute(term, self.meanings.constants)

    def learn(self, fact: Term, owner: str | None = None) -> None:
        for part in conjuncts(lower(fact)):
            self.facts.setdefault(part, owner)

    def checks(self) -> Iterator[Check]:
        step = self.step
        if step.induction:
            index, start = step.induction
            yield from self.condition("the induction's lower bound", [le(self.valued(start), index)])
            statement = implies(conj(*self.assumed), lower(self.valued(step.claim)))
            earlier = lower(substitute(statement, {index: index - 1}))
            self.context += (earlier, index)
            self.learn(earlier)
        for use in step.uses:
            yield from self.condition(use.label, [self.valued(c) for c in use.conditions])
            self.learn(self.valued(use.fact), use.step.id if use.step else None)
        for position, link in enumerate(step_links(step)):
            yield from self.link(position, link)
        if self.assumed and not step.may_be_empty:
            yield self.check(Kind.EMPTY, self.empty_range(), "", conj(*step.given), with_facts=False)

    def empty_range(self) -> Goal:
        """Where the hypotheses cannot be computed, the premises say what is known of the names in them."""
        if literal := computable(range_goal(self.assumed), self.meanings):
            return literal
        named = set(symbols_in(*self.assumed))
        facts = (
            self.valued(implies(conj(*use.conditions), part))
            for use in self.step.uses
            for part in conjuncts(use.fact)
            if (symbols := symbols_in(part)) and named.issuperset(symbols)
        )
        return range_goal([*self.assumed, *facts])

    def condition(self, label: str, formulas: list[Term]) -> Iterator[Check]:
        needs = unsettled(map(lower, formulas), self.assumed)
        self.quoted |= {self.facts[need] for need in needs if need in self.facts}
        if needs := [need for need in needs if need not in self.facts]:
            yield self.check(Kind.CONDITION, Goal.of(self.assumed, conj(*needs)), label, conj(*needs))

    def link(self, position: int, link: Term) -> Iterator[Check]:
        is_definition = self.step.kind == "definition"
        term = self.valued(link)
        goals = link_goals(self.assumed, term, self.meanings.domain)
        if Kind.DEFINED in goals:
            # What is needed inside P(...) is needed at every outcome, not only at those that the hypotheses allow.
            needs = conditions(term, named=self.meanings.domain)
            is_leaky = _any_random(self.context) and any(c.bound and c.formula.random for c in needs)
            goal = goals[Kind.DEFINED]
            if is_leaky and any(t.op in OVER_OUTCOMES for t in subterms(term)):
                goal = Goal.of((h for h in goal.hypotheses if not h.random), goal.claim)
                yield self.check(Kind.DEFINED, goal, "", goal.claim, position, with_facts=False)
            else:
                yield self.check(Kind.DEFINED, goal, "", goal.claim, position)
        if is_definition and term.op == "eq" and term.args[0].value.sort == "int":
            yield from self.condition("that the value is an integer", [integral(lower(term.args[1]))])
        if self.step.kind == "claim":
            yield self.check(Kind.LINK, goals[Kind.LINK], "", link, position)

    def check(
        self, kind: Kind, goal: Goal, label: str, formula: Term, link: int | None = None, with_facts: bool = True
    ) -> Check:
        abstraction = Abstraction(self.meanings, self.step.unfolds)
        claim = abstraction.of(_opened(goal.claim, (*self.context, *goal.hypotheses)))
        owners: dict[Term, str | None] = {}
        for fact, owner in [*((h, None) for h in goal.hypotheses), *(self.facts.items() if with_facts else ())]:
            for part in conjuncts(lower(abstraction.of(fact))):
                owners.setdefault(part, owner)
        abstract = Goal.of([*owners, *abstraction.facts], claim)
        literal = None if kind == Kind.CONDITION else computable(goal, self.meanings)
        supplied = tuple(map(owners.get, abstract.hypotheses))
        return Check(
            Obligation(kind, abstract, literal), label, formula, link, supplied, self.quoted, abstraction.legend
        )
