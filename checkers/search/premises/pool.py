"""The premises gathered so far, what follows from them by linear arithmetic, and the certificate for that."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import z3

from checkers.kernel.certificate import Certificate, Goal, Lemma, Trace
from checkers.kernel.rules import apply
from checkers.kernel.smt import Query, ask_lasting
from checkers.kernel.statements import STEP, Context
from checkers.language.terms import FALSE, TRUE, Term, binds, conjuncts, negate, subterms
from checkers.search import tuned
from checkers.search.budget import Budget
from checkers.search.premises.shapes import RELATIONS, is_general
from checkers.search.relevance import keeping

_CHECK_EFFORT = 300_000
_START_UNITS, _CHECK_UNITS, _FACTS_PER_UNIT = 8, 0.5, 80
_LINEAR = ("linear", tuned.LINEAR_EFFORT)


@dataclass(frozen=True, eq=False)
class Fact:
    """A hypothesis of the goal, an instance of a lemma, a formula with its own `proof`, or one that rests on others."""

    formula: Term
    lemma: Lemma | None = None
    proof: Certificate | None = None
    rests_on: tuple[Fact, ...] | None = None
    case: tuple[Term, tuple[Term, ...]] | None = None  # the claim that those show, and the guard under which they do

    @property
    def is_hypothesis(self) -> bool:
        return not self.lemma and not self.proof and self.rests_on is None

    @cached_property
    def beneath(self) -> tuple[Fact, ...]:
        """The hypotheses and lemmas that it comes from."""
        return (self,) if self.rests_on is None else tuple(dict.fromkeys(f for g in self.rests_on for f in g.beneath))

    @cached_property
    def is_about_one_outcome(self) -> bool:
        return any(f.is_hypothesis and f.formula.random for f in self.beneath)

    @cached_property
    def steps(self) -> frozenset[str]:
        names = (f.lemma.name for f in self.beneath if f.lemma)
        return frozenset(name.removeprefix(STEP) for name in names if name.startswith(STEP))


class _Encoder(Query):
    """Keeps what the kernel says about integers with the relation that it comes from, so that a core is complete."""

    def __init__(self) -> None:
        self.gaps: dict[Term, str] = {}
        super().__init__(Goal((), FALSE), "linear")

    def _formula(self, formula: Term) -> str:
        text = super()._formula(formula)
        if formula.op in RELATIONS and self.preamble and self.preamble[-1].startswith("(assert"):
            self.gaps[formula], self.preamble[-1] = self.preamble[-1].removeprefix("(assert ")[:-1], ""
        return text

    def whole(self, formula: Term) -> str:
        text, read = self.encode(formula), subterms(formula, enter=lambda t: t.op != "app" and not binds(t))
        return f"(and {text} {' '.join(self.gaps[t] for t in read if t in self.gaps)})"


@lru_cache(maxsize=1 << 14)
def is_evident(hypotheses: tuple[Term, ...], claim: Term) -> bool:
    """By linear arithmetic. The steps of a section ask much the same."""
    return ask_lasting(Query(Goal(hypotheses, claim), "linear"), _CHECK_EFFORT) == "unsat"


class Pool:
    def __init__(self, hypotheses: Iterable[Term], denial: Iterable[Term], budget: Budget, kernel: Context) -> None:
        self.budget, self.kernel = budget, kernel
        self.facts: dict[Term, Fact] = {}
        self._encoder, self._z3, self._sent = _Encoder(), z3.Context(), 0
        self._switches: dict[Term, str] = {}
        self._unsent: list[str] = []
        self._run("(set-option :produce-unsat-cores true)(set-option :produce-models false)(set-logic QF_LRA)")
        budget.spend(_START_UNITS)
        self._plain_hypotheses = [fact for h in hypotheses if not (fact := self.add(Fact(h))).formula.random]
        for formula in denial:
            self.add(Fact(formula))

    def add(self, fact: Fact) -> Fact:
        self._switch(fact.formula)
        return self.facts.setdefault(fact.formula, fact)

    def _switch(self, formula: Term) -> str:
        if formula not in self._switches:
            text, name = self._encoder.whole(formula), f"s{len(self._switches)}"
            self._switches[formula] = name
            self._unsent.append(f"(declare-const {name} Bool)(assert (=> {name} {text}))")
        return self._switches[formula]

    def _run(self, script: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(self._z3.ref(), script)).strip()

    def support(
        self, claim: Term, guard: Sequence[Term] = (), among: Iterable[Fact] | None = None
    ) -> tuple[Fact, ...] | None:
        """Some of the facts from which the claim follows where the guard holds."""
        facts = list(self.facts.values() if among is None else among)
        own = [self._switch(formula) for formula in (*guard, negate(claim))]
        names = " ".join([*own, *(self._switches[fact.formula] for fact in facts)])
        limit = "(set-option :reproducible-resource-limit {})"
        script = [*self._encoder.preamble[self._sent :], *self._unsent, limit.format(_CHECK_EFFORT)]
        self._sent, self._unsent = len(self._encoder.preamble), []
        self.budget.spend(_CHECK_UNITS + len(self._switches) / _FACTS_PER_UNIT)
        try:
            if self._run("".join([*script, f"(check-sat-assuming ({names}))", limit.format(0)])) != "unsat":
                return None
            core = set(self._run("(get-unsat-core)")[1:-1].split())
        except z3.Z3Exception:
            return None
        return tuple(fact for fact in facts if self._switches[fact.formula] in core)

    def leanest(
        self, claim: Term, guard: Sequence[Term], core: tuple[Fact, ...], named: Collection[str]
    ) -> tuple[Fact, ...]:
        """The core without the earlier steps that it can do without. Routine rules may replace one not `named`."""
        core = tuple(self.lean(fact, named) for fact in core)
        for id in sorted({id for fact in core for id in fact.steps}):
            if len(rest := [fact for fact in core if id not in fact.steps]) < len(core):
                routine = (f for f in self.facts.values() if (f.lemma or f.proof) and not f.steps and id not in named)
                among = dict.fromkeys([*rest, *routine, *self._plain_hypotheses])
                core = smaller if (smaller := self.support(claim, guard, among)) is not None else core
        return core

    def lean(self, fact: Fact, named: Collection[str]) -> Fact:
        if fact.rests_on is None or not fact.steps:
            return fact
        if fact.case is None:
            return replace(fact, rests_on=tuple(self.lean(f, named) for f in fact.rests_on))
        return replace(fact, rests_on=self.leanest(*fact.case, fact.rests_on, named), case=None)

    def certificate(self, goal: Goal, facts: Sequence[Fact], finish: Callable[[Goal], Certificate]) -> Certificate:
        """Establish the facts from the goal's hypotheses, and finish from them."""
        shown = [fact for fact in facts if fact.proof or fact.rests_on is not None]
        lemmas = tuple(fact.lemma for fact in facts if fact.lemma)
        if not shown and not lemmas:
            return finish(goal)
        start = Certificate("have", tuple(fact.formula for fact in shown), lemmas=lemmas)
        *parts, rest = apply(goal, start, Trace(self.kernel))
        proofs = (*map(self._proof, parts, shown), finish(rest))
        return Certificate("have", start.terms, proofs, lemmas)

    def linear_proof(self, goal: Goal, facts: Sequence[Fact], guard: Iterable[Term] = ()) -> Certificate:
        def finish(rest: Goal) -> Certificate:
            wanted = conjuncts(*guard, *(fact.formula for fact in facts if not fact.lemma))
            lemmas = tuple(fact.lemma for fact in facts if fact.lemma)
            proof = Certificate("smt", lemmas=lemmas, data=_LINEAR)
            return keeping(rest, tuple(h for h in rest.hypotheses if h in wanted), proof)

        return self.certificate(goal, [fact for fact in facts if not fact.lemma], finish)

    def _proof(self, goal: Goal, fact: Fact) -> Certificate:
        guard = Goal.of((), fact.formula).hypotheses
        wanted = {*guard, *(f.formula for f in fact.beneath if f.is_hypothesis)}
        small = Goal(tuple(h for h in goal.hypotheses if h in wanted), goal.claim)
        if fact.proof:
            return keeping(goal, guard, fact.proof)
        if not is_general(small.claim) or small.claim == TRUE:
            return keeping(goal, small.hypotheses, self.linear_proof(small, fact.rests_on or (), guard))
        rule = "generalise_surely" if small.claim.random and small.claim.args[1].op != "int" else "generalise"
        [inner] = apply(small, Certificate(rule), Trace(self.kernel))
        proof = Certificate(rule, children=(self.linear_proof(inner, fact.rests_on or (), guard),))
        return keeping(goal, small.hypotheses, proof)
