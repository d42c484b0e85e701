"""Proves a goal from premises that it finds itself: earlier steps, definitions and routine rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache

from checkers.kernel import lemmas
from checkers.kernel.certificate import Certificate, Goal, Trace, is_core
from checkers.kernel.logic import Abstraction, abstraction
from checkers.kernel.lowering import lower
from checkers.kernel.rules import apply
from checkers.kernel.signature import Meanings, symbols_in
from checkers.kernel.statements import Context, Statement
from checkers.language.terms import FALSE, Term, binds, conjuncts, subterms
from checkers.search import strategy
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.premises import quantified
from checkers.search.premises.algebra import Functions, Products
from checkers.search.premises.catalogue import Catalogue
from checkers.search.premises.closed_forms import ClosedForms
from checkers.search.premises.events import Events
from checkers.search.premises.indexed import Inside, Ranges
from checkers.search.premises.pool import Fact
from checkers.search.premises.saturation import NO_INSTANCE, Saturation
from checkers.search.premises.shapes import is_general
from checkers.search.premises.termwise import Termwise
from checkers.search.relaxation import Hints, along, route_to_arithmetic
from checkers.search.relevance import keeping
from checkers.search.theories import descent

_RULES = (Functions, Products, Inside, Termwise, Ranges, ClosedForms, Events)
# How many premises each round admits. After some rounds the best few go to a stronger prover, with so much work.
_ROUNDS = (3, 5, 8, 10, 12, 15, 18, 22, 26, 30, 35, 40, 50, 60)
_QUICK_AFTER = {3: (8, 40), 5: (16, 150), 8: (30, 300)}
_BRIEF_UNITS, _SHORT_SIZE = 40, 60
_WRITTEN_OUT_BEFORE = {3: _BRIEF_UNITS, 6: 300, 10: 1500}
_THEORIES_AFTER, _THEORIES_STEPS, _THEORIES_UNITS = 9, 5, 1800
_FULL_AFTER = {7: (12, 300), 8: (5, 400), 10: (12, 800), 12: (24, 1000)}

Prover = Callable[[Goal, Budget], Certificate | None]


def infer(goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> Certificate | None:
    """A certificate, or None when the premises or the budget run out."""
    return next(filter(None, rounds(goal, kernel, hints, budget)), None)


def rounds(goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> Iterator[Certificate | None]:
    """As `infer`, with a pause after each attempt that fails."""
    if len(parts := conjuncts(goal.claim)) < 2:
        yield from _for_one_claim(goal, kernel, hints, budget)
        return
    proofs = []
    for part in apply(goal, Certificate("both"), Trace(kernel)):
        small = Goal(tuple(h for h in part.hypotheses if h not in parts or h in goal.hypotheses), part.claim)
        plain = strategy.linear(small, budget)
        for proof in [plain] if plain else rounds(small, kernel, hints, budget):
            if proof:
                proofs.append(keeping(part, small.hypotheses, proof))
                break
            yield None
        else:
            return
    yield Certificate("both", children=tuple(proofs))


@lru_cache(maxsize=1)
def _proved_for(_step: Statement, _meanings: Meanings) -> dict[tuple[object, ...], tuple[Certificate, float]]:
    """The links of a chain often need the same thing to be defined. Its work is charged each time."""
    return {}


def _for_one_claim(goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> Iterator[Certificate | None]:
    proved, key = _proved_for(kernel.statement, kernel.meanings), (goal, replace(hints, lines=()))
    before = budget.left
    if key in proved and proved[key][1] < before:
        budget.spend(proved[key][1])
        yield proved[key][0]
    with closing((search := Inference(goal, kernel, hints, budget)).gathered):
        for proof in search.attempts():
            if proof:
                proved[key] = proof, before - budget.left
            yield proof


def _is_short(claim: Term) -> bool:
    return claim.size <= _SHORT_SIZE and not any(map(binds, subterms(claim)))


class Inference:
    def __init__(self, goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> None:
        self.goal, self.kernel, self.hints, self.budget = goal, kernel, hints, budget
        self.catalogue = Catalogue(kernel, hints)
        self.gathered = Saturation(goal, kernel, budget, self.catalogue, _RULES)
        self.pool = self.gathered.pool
        self.tried: set[tuple[object, ...]] = set()

    def attempts(self) -> Iterator[Certificate | None]:
        for turn, most in enumerate(_ROUNDS, 1):
            if self.budget.left <= 0:
                return
            if turn not in _WRITTEN_OUT_BEFORE or not self._add_written_out(_WRITTEN_OUT_BEFORE[turn]):
                self.gathered.grow(most)
            core = self.pool.support(FALSE)
            yield None if core is None else self._by_contradiction(self.pool.leanest(FALSE, (), core, self.hints.steps))
            if turn in _QUICK_AFTER:
                yield self._with_best(self._quick, *_QUICK_AFTER[turn])
            if turn == _THEORIES_AFTER and self.hints.is_auto:
                yield self._by_theories()
            if turn in _FULL_AFTER:
                yield self._with_best(self._full, *_FULL_AFTER[turn])

    def gather(self) -> None:
        """As many premises as the budget allows, with no attempt at the goal."""
        for most in _ROUNDS:
            self.gathered.grow(most)

    def _by_theories(self) -> Certificate | None:
        """Treat the nearest steps as if they had been named."""
        if not quantified.is_about_sums(self.goal, self.kernel, self.hints):
            return None
        signature = self.kernel.meanings.signature
        found = dict.fromkeys(id for fact in self.pool.facts.values() for id in sorted(fact.steps))
        nearest = tuple(id for id in found if signature.statements[id].names is signature)[:_THEORIES_STEPS]
        # A bound that telescopes speaks of the next term too, and so may have strayed too far to be gathered.
        nearest += tuple(id for id in self.catalogue.latest_about(self.goal.claim) if id not in nearest)

        def attempt(steps: tuple[str, ...]) -> Certificate | None:
            return quantified.prove(self.goal, self.kernel, Hints(steps=steps), self.budget.part(_THEORIES_UNITS))

        proof = attempt(nearest)
        for id in reversed(nearest) if proof else ():
            if leaner := attempt(fewer := tuple(other for other in nearest if other != id)):
                nearest, proof = fewer, leaner
        return proof

    def _add_written_out(self, units: float) -> bool:
        """If the claim is plain arithmetic once its names are written out, the scalar prover may do it unaided."""
        signature = self.kernel.meanings.signature
        names = [s() for s in symbols_in(*signature.beneath(*self.goal.terms)) if signature.kind(s) == "definition"]
        plain, facts = {t: t for t in self.goal.terms if is_core(t)}, []
        with suppress(*NO_INSTANCE):
            for term in (t for t in self.goal.terms if not is_core(t) and not t.random):
                found = lemmas.used(fact := lemma("written_out", term, *names), Trace(self.kernel))
                if is_core(equal := conjuncts(found.fact)[0].args[1]):
                    plain[term] = equal
                    facts.append(Fact(found.formula, fact))
            if facts and self.goal.claim in plain and (units > _BRIEF_UNITS or _is_short(plain[self.goal.claim])):
                goal = Goal.of((plain[h] for h in self.goal.hypotheses if h in plain), plain[self.goal.claim])
                if proof := strategy.prove(goal, self.budget.part(units)):
                    for shown in (*facts, Fact(goal.formula, proof=proof)):
                        self.pool.add(shown)
                    return True
        return False

    def _by_contradiction(self, core: Sequence[Fact]) -> Certificate:
        goal, denial = self.goal, [f for f in self.gathered.denial if f not in self.goal.hypotheses]
        rest = [fact for fact in core if not (fact.is_hypothesis and fact.formula in denial)]
        if not any(f.is_hypothesis and f.formula in denial for fact in rest for f in fact.beneath):
            return self.pool.linear_proof(goal, rest)
        step = Certificate("split", (goal.claim,))
        _, denied = apply(goal, step, Trace(self.kernel))
        return Certificate("split", step.terms, (Certificate("assumption"), self.pool.linear_proof(denied, core)))

    def _best(self, most: int) -> list[Fact]:
        """The cheapest premises that are known to apply, and that do not rest on the claim's being false."""
        found: dict[Term, Fact] = {}
        stated = (p for p in self.gathered.premises if p.is_stated and not is_general(p.claim))
        for premise in sorted(stated, key=lambda premise: premise.cost):
            if len(found) == most:
                break
            if premise.claim not in self.goal.hypotheses and (fact := self.gathered.established(premise)):
                found.setdefault(fact.formula, fact)
        return list(found.values())

    def _with_best(self, prover: Prover, most: int, units: float) -> Certificate | None:
        facts = self._best(most)
        if (proof := self._from(facts, prover, units)) is None:
            return None
        if (fewer := self._kept(facts, proof)) != facts and (leaner := self._from(fewer, prover, units)):
            facts, proof = fewer, leaner
        else:
            for id in sorted({id for fact in facts for id in fact.steps}):
                fewer = [fact for fact in facts if id not in fact.steps]
                if len(fewer) < len(facts) and (leaner := self._from(fewer, prover, units / 2)):
                    facts, proof = fewer, leaner
        return self.pool.certificate(self.goal, [self.pool.lean(f, self.hints.steps) for f in facts], lambda _: proof)

    def _kept(self, facts: list[Fact], proof: Certificate) -> list[Fact]:
        """Those that the proof keeps once it is down to arithmetic, if it says."""
        goal, made = self.goal.assuming(*(fact.formula for fact in facts)), Abstraction()
        while proof.rule in ("have", "abstract") and not proof.terms:
            made = abstraction(goal)[1] if proof.rule == "abstract" else made
            [goal], [proof] = apply(goal, proof, Trace(self.kernel)), proof.children
        if proof.rule != "keep":
            return facts
        kept = {goal.hypotheses[int(i)] for i in proof.data}
        return [fact for fact in facts if not kept.isdisjoint(conjuncts(lower(made.of(fact.formula))))]

    def _from(self, facts: Sequence[Fact], prover: Prover, units: float) -> Certificate | None:
        key = (prover.__name__, *(fact.formula for fact in facts))  # the method would keep this search in a cycle
        if key in self.tried:
            return None
        self.tried.add(key)
        with suppress(*NO_INSTANCE):
            if proof := prover(self.goal.assuming(*(fact.formula for fact in facts)), self.budget.part(units)):
                return proof
        return None

    def _quick(self, goal: Goal, budget: Budget) -> Certificate | None:
        route = route_to_arithmetic(goal, self.kernel, Hints())
        for step in route:
            [goal] = apply(goal, step, Trace(self.kernel))
        proof = strategy.quick(goal, budget)
        return proof and along(route, proof)

    def _full(self, goal: Goal, budget: Budget) -> Certificate | None:
        return descent.prove(goal, budget, self.kernel)
