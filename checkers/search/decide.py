"""Decides one obligation: searches for a proof or a counterexample, and has the kernel judge what turns up."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from checkers.kernel.certificate import Certificate, Goal, Rejected, is_core
from checkers.kernel.derivation import expectation_in
from checkers.kernel.intervals import Undecided
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.orders import HIDDEN
from checkers.kernel.signature import symbols_in
from checkers.kernel.verdict import Evidence, Shows, Verdict, judge, routed
from checkers.language.terms import Term, binds, subterms
from checkers.search import strategy, theories
from checkers.search.atoms import ANALYTIC, atoms, function_atoms, open_atoms
from checkers.search.budget import Budget, OutOfTime
from checkers.search.relaxation import Hints, Route, bounds_a_stranger, has_new_name, route_to_arithmetic
from checkers.search.relevance import keeping
from checkers.search.witness.confirm import Prover
from checkers.search.witness.finder import Finder
from checkers.status import Status

# Budgets in units of about a millisecond. They do not depend on the time limit, which is only a backstop.
_QUICK_PROOF, _FULL_PROOF, _SECOND_PROOF = 60, 5000, 1000
_CROSS_CHECK, _GLANCE, _SHORT_SEARCH, _LONG_SEARCH, _DEEP_SEARCH = 1.5, 3, 16, 120, 500
_EMPTY_SEARCH, _EMPTY_PROOF, _SMALL_EMPTY_PROOF = 40, 150, 1500
_FIRST_MODELS, _AUTO_MODELS, _ALL_MODELS = 100, 1500, 5000
_INFERENCE, _SHORT_INFERENCE, _SHORT_AUTO_INFERENCE, _FINITE_INFERENCE = 6000, 300, 1800, 200
_DOUBTS = ((300, _SHORT_SEARCH), (1200, _LONG_SEARCH))  # after so much work on a proof, a search of this length
_MEANS = 2500
_FEW_VARIABLES = 4

# A search that meets a number or a term too large for it has merely failed.
_DEAD_ENDS = (Rejected, Undecided, ArithmeticError, LookupError, RecursionError, ValueError)

_ADVICE = {
    Kind.DEFINED: "Add a hypothesis that keeps it defined, or prove the condition as a step of its own",
    Kind.LINK: "Split the range into cases, add a middle term to the chain, or name a step that it follows from",
    Kind.CONDITION: "State the condition as a hypothesis, or prove it as a step of its own",
    Kind.FINITE: "Bound the quantity",
    Kind.EMPTY: "Check that the hypotheses and premises can hold together",
}


def decide(
    obligation: Obligation,
    seconds: float,
    stored: Evidence | None = None,
    effort: float = 1,
    hints: Hints | None = None,
) -> Verdict:
    """The kernel's verdict on the best evidence, stored or found. An open verdict says why and what to try."""
    hints = hints or Hints()
    replayed = judge(obligation, stored) if stored else None
    if HIDDEN in obligation.goal.claim.free:
        is_settled = replayed and replayed.evidence and replayed.status != Status.GAP
        return replayed if replayed and is_settled else _with_hidden_constant(obligation, seconds, effort, hints)
    if stored and replayed and replayed.evidence and replayed.status != Status.GAP:
        if obligation.literal in (None, obligation.goal) or not replayed.status.proved:
            return replayed
        route, stored = stored.route, None
    else:
        route, replayed = route_to_arithmetic(obligation.goal, obligation.context, hints), None
    search = _Search(obligation, route, seconds, effort, hints)
    try:
        verdict = search.run(stored, replayed)
    except OutOfTime:
        verdict, search.trouble = search.so_far, f"The time limit of {seconds:g} s ended the search"
    if verdict and verdict.status == Status.GAP and not hints.has_premises:
        verdict = None
    return verdict or judge(obligation, None, f"{search.trouble}. {_ADVICE[obligation.kind]}.")


def _with_hidden_constant(obligation: Obligation, seconds: float, effort: float, hints: Hints) -> Verdict:
    from checkers.search.theories.asymptotics.constants import settle

    budget = Budget.of(seconds, math.inf)

    def ordinary(instance: Obligation, share: float) -> Verdict:
        budget.spend(0)
        return decide(instance, budget.seconds_left, None, effort * share, hints)

    trouble = "No constant was found that serves the whole range, and no values along which every constant fails"
    try:
        with suppress(*_DEAD_ENDS):
            if verdict := settle(obligation, hints, budget, ordinary):
                return verdict
    except OutOfTime:
        trouble = f"The time limit of {seconds:g} s ended the search for the hidden constant"
    return judge(obligation, None, f"{trouble}. Bound each parameter that it may depend on, or write the constant out.")


def _prove_at_point(goal: Goal, budget: Budget) -> Certificate | None:
    if not theories.present(goal.terms):
        return strategy.prove(goal, budget)
    from checkers.search.theories import descent

    return descent.prove(goal, Budget(_FULL_PROOF, budget.deadline))


def _is_general(hypothesis: Term) -> bool:
    """Whether it speaks of many values or outcomes at once, and of more than that a mean is finite."""
    return not expectation_in(hypothesis) and any(binds(t) and not is_core(t) for t in subterms(hypothesis))


def _accepted(verdict: Verdict) -> Verdict | None:
    return verdict if verdict.evidence else None


class _Refuted(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class _DoubtingBudget(Budget):
    """As a proof takes more work, looks harder for a counterexample, and ends the proof if there is one."""

    def __init__(self, whole: Budget, refute: Callable[[float], Verdict | None]) -> None:
        super().__init__(whole.units, whole.deadline, whole)
        self.refute, self.doubts = refute, [(whole.units - work, units) for work, units in _DOUBTS]

    def spend(self, units: float) -> bool:
        if self.doubts and self.units < self.doubts[0][0] and (verdict := self.refute(self.doubts.pop(0)[1])):
            raise _Refuted(verdict)
        return super().spend(units)


class _Search:
    def __init__(self, obligation: Obligation, route: Route, seconds: float, effort: float, hints: Hints) -> None:
        self.obligation, self.budget, self.effort = obligation, Budget.of(seconds, math.inf), effort
        self.route, self.goal, self.hints = route, routed(obligation, route)[0], hints
        goal, literal = self.goal, obligation.literal
        self.on_goal = Finder(goal, _prove_at_point)
        self.on_literal = self.on_goal if literal == goal else Finder(literal, _prove_at_point) if literal else None
        self.so_far: Verdict | None = None  # stands unless the claim itself turns out to be false
        self.has_tried_theories = False
        self.inference: tuple[Budget, Iterator[Certificate | None]] | None = None
        self.trouble = "Neither a proof nor a counterexample was found"

    def part(self, units: float) -> Budget:
        """A share of the usual work. The shortest searches keep all of theirs."""
        return self.budget.part(max(min(units, _SHORT_SEARCH), units * self.effort))

    def run(self, stored: Evidence | None, verdict: Verdict | None) -> Verdict | None:
        verdict = verdict or (self.judged(stored) if stored else None)
        if self.obligation.kind == Kind.FINITE:
            return verdict or self.finite()
        if self.hints.is_optional and not verdict:
            if bounds_a_stranger(self.obligation.goal):
                return None
            if self.hints.is_auto or self.obligation.goal.claim.random:  # inference will place the premise
                return self.proved(strategy.linear, self.part(_QUICK_PROOF))
        if self.obligation.kind == Kind.EMPTY:
            self.trouble = "No point that satisfies the hypotheses was found, and no contradiction"
            return verdict or next(filter(None, self.emptiness()), None)
        self.so_far = verdict = self.first_verdict(verdict)
        literal = self.on_literal
        if literal is None or literal is self.on_goal:
            return verdict
        if verdict is None:
            return self.broken(literal, _DEEP_SEARCH) or self.broken(self.on_goal, _DEEP_SEARCH)
        if verdict.evidence and verdict.evidence.shows == Shows.COUNTERMODEL:
            return self.broken(literal, _SHORT_SEARCH) or self.broken(literal, _LONG_SEARCH) or verdict
        if verdict.status.proved and set(literal.goal.variables) <= set(self.goal.variables):
            # A false premise must not hide a false claim.
            return self.broken(literal, _CROSS_CHECK) or verdict
        return verdict

    def finite(self) -> Verdict | None:
        if verdict := self.proved(strategy.quick, self.part(_QUICK_PROOF)):
            return verdict
        from checkers.search.theories.probability.finiteness import prove

        def prover(goal: Goal) -> Certificate | None:
            return prove(goal, self.part(_SECOND_PROOF), self.obligation.context)

        # The facts of the outline can swamp a bound that the hypotheses give.
        verdict = (self.unabstracted(prover, recalls=False) if self.recalls else None) or self.unabstracted(prover)
        if verdict or self.hints.is_optional:
            return verdict
        return self.by_theories(_SECOND_PROOF) or (self.by_inference(_FINITE_INFERENCE) if self.hints.is_auto else None)

    def first_verdict(self, stored: Verdict | None) -> Verdict | None:
        """A countermodel of the scalar goal only shows that arithmetic is not enough."""
        verdict = stored or next(filter(None, self.attempts()), None)
        if (verdict and verdict.status != Status.GAP) or self.hints.is_optional:
            return verdict
        self.so_far = verdict
        if (
            self.on_literal is not self.on_goal
            and self.on_literal
            and (found := self.broken(self.on_literal, _SHORT_SEARCH))
        ):
            return found
        models = _AUTO_MODELS if self.hints.is_auto else _ALL_MODELS
        return self.beyond_arithmetic() or self.by_model(models) or verdict

    def beyond_arithmetic(self) -> Verdict | None:
        """Once only, however often it is asked for."""
        if self.has_tried_theories or self.hints.is_optional:
            return None
        self.has_tried_theories = True
        if self.has_names:
            verdict = (self.by_calculus() if self.recalls else None) or self.by_model(_FIRST_MODELS)
            verdict = verdict or self.about_means() or self.about_sums()
            return verdict or self.by_inference(_INFERENCE) or self.by_theories(_SECOND_PROOF)
        return self.by_model(_FIRST_MODELS) or self.by_theories(_FULL_PROOF)

    @property
    def has_names(self) -> bool:
        """Whether there are earlier steps or definitions that a proof could use."""
        context, hints = self.obligation.context, self.hints
        return bool(context and hints.has_premises and (hints.steps or hints.is_auto or self.route))

    @property
    def infers_first(self) -> bool:
        """A claim about names seldom follows by arithmetic alone, and most follow from a few premises."""
        return self.has_names and not self.hints.is_optional and bool(symbols_in(self.obligation.goal.claim))

    @property
    def recalls(self) -> bool:
        return any(step.rule == "recall" for step in self.route)

    def by_calculus(self) -> Verdict | None:
        """Under an integral, premises are used at each point, so the integrals go first."""
        obligation = self.obligation
        if not atoms(ANALYTIC, (obligation.literal or obligation.goal).claim):
            return None
        from checkers.search.theories import calculus

        return self.unabstracted(lambda goal: calculus.prove(goal, self.part(_FULL_PROOF), obligation.context))

    def by_inference(self, units: float) -> Verdict | None:
        """Go on from where the last call stopped, until so much work has been done in all."""
        from checkers.search.premises.inference import rounds

        def resumed(goal: Goal) -> Certificate | None:
            if self.inference is None and (context := self.obligation.context):
                self.inference = (whole := self.part(_INFERENCE)), rounds(goal, context, self.hints, whole)
            whole, attempts = self.inference or (self.budget, iter(()))
            enough = self.part(_INFERENCE).units - self.part(units).units
            for proof in attempts if whole.units > enough else ():
                if proof or whole.units <= enough:
                    return proof
            return None

        return self.unabstracted(resumed)

    def by_short_inference(self) -> Verdict | None:
        return self.by_inference(_SHORT_AUTO_INFERENCE if self.hints.is_auto else _SHORT_INFERENCE)

    def about_means(self) -> Verdict | None:
        """With each premise used as it is written, what is left is often the mean of an inequality."""
        if not any(t.op in ("E", "conditional", "known") for t in subterms(self.obligation.goal.claim)):
            return None
        return self.by_short_inference() or self.by_theories(_MEANS)

    def about_sums(self) -> Verdict | None:
        """A short inference goes first, since it relies on fewer premises."""
        from checkers.search.premises import quantified

        context = self.obligation.context
        is_unaided = self.hints.is_auto and not self.hints.steps  # inference must find the steps first
        if context is None or is_unaided or not quantified.is_about_sums(self.obligation.goal, context, self.hints):
            return None
        return self.by_short_inference() or self.unabstracted(
            lambda goal: quantified.prove(goal, context, self.hints, self.part(_FULL_PROOF))
        )

    def by_theories(self, units: float) -> Verdict | None:
        def prover(goal: Goal) -> Certificate | None:
            if not theories.present(goal.terms):
                return None
            from checkers.search.theories import descent

            return descent.prove(goal, self.part(units), self.obligation.context)

        return self.unabstracted(prover)

    def unabstracted(self, prover: Callable[[Goal], Certificate | None], recalls: bool = True) -> Verdict | None:
        """Try the goal as it is written, with the facts of the outline if it `recalls` them."""
        start = tuple(step for step in self.route if recalls and step.rule == "recall")
        with suppress(*_DEAD_ENDS):
            if proof := prover(routed(self.obligation, start)[0]):
                return _accepted(judge(self.obligation, Evidence(Shows.PROOF, proof, route=start)))
        return None

    def by_model(self, units: float) -> Verdict | None:
        """Refute a claim about arbitrary objects by particular ones."""
        if self.on_literal or self.obligation.kind == Kind.CONDITION:
            return None
        if self.hints.is_hasty and units > _DEEP_SEARCH:
            return None
        from checkers.search.models import refute

        with suppress(*_DEAD_ENDS):
            if evidence := refute(self.obligation, self.part(units), may_show_gap=units > _FIRST_MODELS):
                return _accepted(judge(self.obligation, evidence))
        return None

    def attempts(self) -> Iterator[Verdict | None]:
        goal, is_alone = self.goal, self.on_literal is self.on_goal
        if is_alone and atoms(ANALYTIC, goal.claim):  # these are cheaper to work out than to sample
            yield self.by_theories(_FULL_PROOF)
            self.has_tried_theories = not self.has_names
        if self.obligation.kind == Kind.DEFINED:
            yield self.without_premises(strategy.quick, _QUICK_PROOF)
        # With functions about, even a quick attempt at a proof costs more than a glance at the end points.
        glances_first = is_alone and bool(function_atoms([goal.claim]))
        if glances_first:
            yield self.broken(self.on_goal, _GLANCE)
        quick = partial(strategy.quick, lean=self.hints.has_premises)
        needs_premises = self.infers_first and not self.recalls and has_new_name(self.obligation.goal)
        if not (is_alone and open_atoms(goal.claim)):
            yield self.proved(strategy.linear if needs_premises else quick, self.part(_QUICK_PROOF))
        if (self.has_names or not is_alone) and not self.recalls and not self.hints.is_optional:
            yield self.by_calculus()
        if self.infers_first:
            yield self.broken(self.on_literal, _GLANCE) if self.on_literal else None
            yield self.by_short_inference()
            yield self.proved(quick, self.part(_QUICK_PROOF)) if needs_premises else None
        if self.route and goal.claim.op == "and":
            yield self.proved(strategy.part_by_part, self.part(2 * _QUICK_PROOF))
        if self.on_literal and not glances_first and not self.infers_first:
            yield self.broken(self.on_literal, _GLANCE)
        if not is_alone or not glances_first:
            yield self.broken(self.on_goal, _SHORT_SEARCH)
        if self.obligation.kind == Kind.DEFINED:
            yield self.without_premises(strategy.prove, _SECOND_PROOF)
        # An author who names premises has usually left only arithmetic.
        is_plain = is_core(self.obligation.goal.claim)
        is_routine = self.has_names and (is_alone or is_plain or self.obligation.kind == Kind.DEFINED)
        if not is_routine and not self.recalls:
            yield self.beyond_arithmetic()
        budget = _DoubtingBudget(self.part(_FULL_PROOF), lambda units: self.broken(self.on_goal, units))
        try:
            yield self.proved(strategy.prove, budget)
        except _Refuted as refuted:
            yield refuted.verdict
        if is_alone and glances_first and len(budget.doubts) == len(_DOUBTS):
            yield self.broken(self.on_goal, _SHORT_SEARCH)
        if self.obligation.kind != Kind.DEFINED:
            yield self.without_premises(strategy.prove, _SECOND_PROOF)
        if self.on_literal is None or is_alone:
            yield self.broken(self.on_goal, _LONG_SEARCH) or self.broken(self.on_goal, _DEEP_SEARCH)

    def emptiness(self) -> Iterator[Verdict | None]:
        # A point of the scalar goal takes each forall, class or law to hold, even if they contradict each other.
        if not self.on_literal and not self.hints.lemmas and any(map(_is_general, self.obligation.goal.hypotheses)):
            yield self.by_model(_FIRST_MODELS) or self.by_theories(_EMPTY_PROOF)
        yield self.broken(self.on_goal, _GLANCE)
        yield self.broken(self.on_goal, _SHORT_SEARCH)
        yield self.proved(strategy.quick, self.part(_QUICK_PROOF))
        yield self.broken(self.on_goal, _EMPTY_SEARCH)
        # Among few variables, a search that finds no point is good evidence that there is none.
        is_small = len(self.goal.variables) <= _FEW_VARIABLES
        yield self.proved(strategy.prove, self.part(_SMALL_EMPTY_PROOF if is_small else _EMPTY_PROOF))
        yield self.by_model(_DEEP_SEARCH)

    def judged(self, evidence: Evidence) -> Verdict | None:
        return _accepted(judge(self.obligation, replace(evidence, route=self.route)))

    def proved(self, prover: Prover, budget: Budget) -> Verdict | None:
        with suppress(*_DEAD_ENDS):
            if certificate := prover(self.goal, budget):
                return self.judged(Evidence(Shows.PROOF, certificate))
        return None

    def without_premises(self, prover: Prover, units: float) -> Verdict | None:
        """Premises that the claim does not need can swamp the search for its proof."""
        goal, literal = self.goal, self.obligation.literal
        if not literal or literal.claim != goal.claim or not set(literal.hypotheses) < set(goal.hypotheses):
            return None

        def lean(_: Goal, budget: Budget) -> Certificate | None:
            proof = prover(literal, budget)
            return proof and keeping(goal, literal.hypotheses, proof)

        return self.proved(lean, self.part(units))

    def broken(self, finder: Finder, units: float) -> Verdict | None:
        if self.hints.is_hasty and units >= _DEEP_SEARCH:
            return None
        stage = finder.glance if units <= _GLANCE else finder.search
        shows = Shows.COUNTEREXAMPLE if finder is self.on_literal else Shows.COUNTERMODEL
        with suppress(*_DEAD_ENDS):
            if found := stage(self.part(units)):
                return self.judged(Evidence(shows, found.certificate, found.witness))
        return None
