"""Gathers premises into a pool, cheapest first.

An atom of the claim costs nothing. A premise costs a little more than the atom that calls for it, and more again if it
brings in new atoms or is not known to apply. Those new atoms then call for further premises. Each range of a sum or a
quantifier has a generic index, and what is shown at that index holds throughout the range.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import MALFORMED, Goal, Lemma, Rejected, Trace
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.kernel.statements import Context, Instance
from checkers.language.terms import (
    FALSE,
    TRUE,
    Term,
    body_at,
    conj,
    conjuncts,
    extent,
    negate,
    renamed,
    var,
    variables,
)
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.premises import patterns
from checkers.search.premises.patterns import Pattern
from checkers.search.premises.pool import Fact, Pool
from checkers.search.premises.shapes import (
    RELATIONS,
    atoms_in,
    conclusions,
    head,
    is_general,
    literals,
    sure_event,
)

HYPOTHESIS_COST, INSIDE_COST, DEFINITION_COST, STEP_COST = 0.6, 0.3, 0.5, 0.8
_NEW_ATOM_COST, _MOST_NEW_ATOMS, _DOUBT_COST, _UNPROMPTED_COST = 0.3, 6, 1.3, 2.2
_MOST_COST, _MOST_SIZE = 12, 3000
_MATCH_UNITS, _LEMMA_UNITS = 0.15, 0.5
_GLUE_PER_PREMISE = 3

Guard = tuple[Term, ...]
NO_INSTANCE = (Rejected, *MALFORMED)


@dataclass(frozen=True)
class Offer:
    """Lemmas that may join the pool. Where the last asks for something general, that is tried under the guard."""

    lemmas: tuple[Lemma | Fact, ...]
    guard: Guard = ()
    is_step: bool = False
    is_glue: bool = False  # it says something of atoms that are there already, and calls for no further rule
    stage: int = 0  # how many of its surcharges have been added


@dataclass
class Conjecture:
    """The claim holds under the guard if the case does, throughout its range or at every outcome."""

    guard: Guard
    claim: Term
    case: Term
    inside: Guard
    next_round: int = 0
    failures: int = 0


@dataclass(frozen=True)
class Premise:
    """One part of what a lemma or hypothesis says."""

    conditions: Guard
    claim: Term
    cost: float
    is_stated: bool = False  # by an earlier step or a definition


class Rules:
    """Routine rules, which hear of all that turns up and may offer lemmas."""

    def __init__(self, gathered: Saturation) -> None:
        self.gathered, self.offer = gathered, gathered.offer

    def on_atom(self, atom: Term, cost: float) -> None: ...

    def on_premise(self, premise: Premise) -> None: ...

    def on_glue(self, formula: Term, cost: float) -> None: ...

    def on_relation(self, relation: Term, cost: float) -> None:
        """One that may hold."""

    def on_aim(self, relation: Term, guard: Guard, cost: float) -> None:
        """One that is to be shown."""


@dataclass
class _Queue:
    heap: list[tuple[float, int, Offer]] = field(default_factory=list)
    order: count[int] = field(default_factory=count)

    def push(self, cost: float, offer: Offer) -> None:
        if cost <= _MOST_COST:
            heapq.heappush(self.heap, (cost, next(self.order), offer))


class Saturation:
    def __init__(
        self, goal: Goal, kernel: Context, budget: Budget, steps: Iterable[Pattern], rules: Iterable[type[Rules]]
    ) -> None:
        self.goal, self.kernel, self.meanings, self.budget = goal, kernel, kernel.meanings, budget
        self.denial = conjuncts(negate(goal.claim))
        self.pool = Pool((*goal.hypotheses, *self.denial), budget, kernel)
        self.costs: dict[Term, float] = {}
        self.premises: list[Premise] = []
        self.ranges: dict[Term, Guard] = {}  # of each generic index
        self._variables = set(goal.variables)
        self._by_head: dict[object, list[tuple[Term, float]]] = defaultdict(list)
        self._watchers: dict[object, list[tuple[Pattern, Term]]] = defaultdict(list)
        self._generics: dict[tuple[object, ...], list[Term]] = defaultdict(list)
        self._premises, self._glue = _Queue(), _Queue()
        self._offered: dict[tuple[Lemma | Fact, ...], float] = {}
        self._seen: set[object] = set()
        self._conjectures: list[Conjecture] = []
        self._applies: dict[Term, bool | None] = {}
        self._round = 0
        self._rules = [kind(self) for kind in rules]
        steps = list(steps)
        for pattern in steps:
            self.watch(pattern)
        self.aim(goal.claim, (), 0)
        for hypothesis in goal.hypotheses:
            self._learn(hypothesis, (), HYPOTHESIS_COST)
        for pattern in steps:
            if None not in (own := pattern.defaults.values()) and all(t and t.op != "lambda" for t in own):
                self._offer_step(pattern.instance(pattern.defaults), pattern.cost + _UNPROMPTED_COST)  # type: ignore[arg-type]

    def is_first(self, *key: object) -> bool:
        size = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > size

    def known(self, name: object) -> Sequence[tuple[Term, float]]:
        return sorted(self._by_head[name], key=lambda pair: pair[1])

    def generic(self, binder: Term, guard: Guard = ()) -> Term:
        """An index for the binder's range, of which neither it nor the guard speaks."""
        sort, taken = binder.args[1].op, binder.free.union(*(g.free for g in guard))
        is_ranged = sort == "int" and len(binder.args) > 2
        indices = self._generics[sort, *map(canonical, binder.args[2:] if is_ranged else ())]
        if (index := next((x for x in indices if x not in taken), None)) is None:
            indices.append(index := var(f"i#{len(self.ranges)}", sort))
            self.ranges[index] = conjuncts(lower(extent(binder, index))) if is_ranged else ()
            self._variables.add(index)
        return index

    def scope(self, *terms: Term) -> Guard:
        """That each generic index in the terms is in its range."""
        ranges = (self.ranges[x] for x in variables(*terms) if x in self.ranges)
        return conjuncts(*(f for own in ranges for f in (*self._outer_scope(own, terms), *own)))

    def _outer_scope(self, own: Guard, terms: Sequence[Term]) -> Guard:
        inner = frozenset[Term]().union(*(t.free for t in terms))
        outer = [x for x in variables(*own) if x not in inner and x in self.ranges]
        return self.scope(*terms, *outer) if outer else ()

    def offer(self, cost: float, *facts: Lemma | Fact, guard: Guard = (), is_glue: bool = False) -> None:
        self._push(cost, Offer(facts, guard, is_glue=is_glue))

    def _offer_step(self, fact: Lemma, cost: float) -> None:
        self._push(cost, Offer((fact,), is_step=True))

    def _push(self, cost: float, offer: Offer) -> None:
        key = (*offer.lemmas, *offer.guard)
        if cost < self._offered.get(key, _MOST_COST):  # type: ignore[arg-type]
            self._offered[key] = cost  # type: ignore[index]
            (self._glue if offer.is_glue else self._premises).push(cost, offer)

    def watch(self, pattern: Pattern) -> None:
        """Offer its instances at the atoms so far, and at those to come."""
        for trigger in pattern.triggers:
            self._watchers[head(trigger)].append((pattern, trigger))
            for atom, cost in list(self._by_head[head(trigger)]):
                self._match(pattern, trigger, atom, cost)

    def _match(self, pattern: Pattern, trigger: Term, atom: Term, cost: float) -> None:
        self.budget.spend(_MATCH_UNITS)
        with suppress(*NO_INSTANCE):
            for fact, extra in patterns.instances(pattern, trigger, atom, self.known):
                if pattern.is_step:
                    self._offer_step(fact, cost + STEP_COST + pattern.cost + extra)
                else:
                    self.offer(max(cost, pattern.cost) + DEFINITION_COST + extra, fact)

    def notice(self, term: Term, cost: float) -> None:
        """Let the term's atoms call for premises."""
        new = [atom for atom in self._atoms(term) if atom not in self.costs]
        for atom in new:
            self.costs[atom] = cost
            self._by_head[head(atom)].append((atom, cost))
        for atom in new:
            if self.meanings.is_defined(atom):
                self.offer(cost + DEFINITION_COST, lemma("definition", atom))
            elif self.meanings.signature.kind(atom) == "recurrence":
                self.offer(cost + _DOUBT_COST * (cost > HYPOTHESIS_COST) + DEFINITION_COST, lemma("definition", atom))
            for rules in self._rules:
                with suppress(*NO_INSTANCE):
                    rules.on_atom(atom, cost)
            for pattern, trigger in list(self._watchers[head(atom)]):
                self._match(pattern, trigger, atom, cost)

    def _atoms(self, term: Term) -> list[Term]:
        parts = [part for part, _ in literals(term) if not is_general(part)] if term.is_formula else [term]
        return [a for part in parts for a in atoms_in(part) if a.free <= self._variables and a.size <= _MOST_SIZE]

    def aim(self, claim: Term, guard: Guard, cost: float) -> None:
        """Prepare to show the claim under the guard."""
        if not self.is_first("aim", claim, guard):
            return
        self.notice(claim, cost)
        for conditions, part in conclusions(claim):
            inner = conjuncts(*guard, *conditions)
            for condition in conditions:
                self._learn(condition, guard, cost)
            for literal, holds in literals(part):
                if self.meanings.is_defined(literal):
                    body = self.meanings.body(literal)
                    self.aim(body if holds else negate(body), inner, cost + INSIDE_COST)
                elif is_general(literal):
                    self._want(literal, inner, cost) if holds else self._use(literal, cost)
                elif literal.op in RELATIONS:
                    self._may_hold(negate(literal) if holds and literal.op != "eq" else literal, cost)
                    for rules in self._rules if holds else ():
                        with suppress(*NO_INSTANCE):
                            rules.on_aim(literal, inner, cost)

    def _learn(self, formula: Term, guard: Guard, cost: float, is_stated: bool = False) -> None:
        for conditions, part in conclusions(formula):
            if part.free <= self._variables and self.is_first("premise", conditions, part):
                self.notice(part, cost)
                self.premises.append(premise := Premise(conditions, part, cost, is_stated))
                for rules in self._rules:
                    with suppress(*NO_INSTANCE):
                        rules.on_premise(premise)
        self.notice(formula, cost + INSIDE_COST)
        for literal, holds in (pair for pair in literals(formula) if pair[0].free <= self._variables):
            if is_general(literal):
                self._use(literal, cost) if holds else self._want(literal, guard, cost)
            elif holds and literal.op in RELATIONS:
                self._may_hold(literal, cost)

    def _may_hold(self, relation: Term, cost: float) -> None:
        if self.is_first("relation", canonical(relation)):
            self._by_head[relation.op].append((relation, cost))
            for rules in self._rules:
                rules.on_relation(relation, cost)

    def _use(self, general: Term, cost: float) -> None:
        if not self.is_first("use", canonical(general)):
            return
        if event := sure_event(general):
            self.offer(cost + INSIDE_COST, lemma("certain", event))
        else:
            self.watch(replace(patterns.of_binder(general), cost=cost))
            self.offer(cost + _DOUBT_COST, patterns.member(general, self.generic(general, self.scope(general))))

    def _want(self, general: Term, guard: Guard, cost: float) -> None:
        guard = conjuncts(*self.scope(general, *guard), *guard)
        if general.op in QUANTIFIERS:
            general = renamed(general, index := self.generic(general, guard))
            case, inside = lower(body_at(general, index)), self.ranges[index]
        else:
            case, inside, guard = sure_event(general) or FALSE, (), tuple(g for g in guard if not g.random)
        if general not in self.goal.hypotheses and self.is_first("want", canonical(general), guard):
            self.aim(case, (*guard, *inside), cost + INSIDE_COST)
            self._conjectures.append(Conjecture(guard, general, case, inside, self._round))

    def grow(self, most: int) -> bool:
        """Admit so many more premises, and try the conjectures. Says whether there were any."""
        self._round += 1
        self._applies = {need: found for need, found in self._applies.items() if found is not None}
        admitted = self._drain(self._premises, most) + self._drain(self._glue, _GLUE_PER_PREMISE * most)
        self._try_conjectures(everything=not admitted)
        return bool(admitted)

    def _drain(self, queue: _Queue, most: int) -> int:
        admitted = 0
        while queue.heap and admitted < most and self.budget.left > 0:
            cost, _, offer = heapq.heappop(queue.heap)
            if ("in", offer.lemmas, offer.guard) in self._seen:
                continue
            with suppress(*NO_INSTANCE):
                self.budget.spend(_LEMMA_UNITS * (not offer.stage))
                found = self._instance(offer.lemmas[-1])
                if (more := self._surcharge(offer, found)) is None:
                    self.is_first("in", offer.lemmas, offer.guard)
                    admitted += self._admit(offer, found, cost)
                else:
                    queue.push(cost + more, replace(offer, stage=offer.stage + 1))
        return admitted

    def _instance(self, fact: Lemma | Fact) -> Instance:
        if isinstance(fact, Fact):
            return Instance((), fact.formula)
        found = lemmas.used(fact, Trace(self.kernel))
        if found.almost_surely and not self.kernel.ignores_null_sets:
            raise Rejected("it holds only almost surely")
        return found

    def _surcharge(self, offer: Offer, found: Instance) -> float | None:
        """First for new atoms, then for conditions that are not known to hold. None when there is no more to add."""
        if offer.is_glue or offer.stage > offer.is_step:
            return None
        needs = conjuncts(*found.conditions)
        if not offer.stage:
            parts = [part for _, part in conclusions(found.fact) if part.free <= self._variables]
            if not parts or not all(need.free <= self._variables for need in needs):
                return _MOST_COST
            new = {atom for part in parts for atom in self._atoms(part) if atom not in self.costs}
            return _NEW_ATOM_COST * min(len(new), _MOST_NEW_ATOMS) * (1 if offer.is_step else 1 / 3)
        verdicts = [self.holds(need) for need in needs]
        return _MOST_COST if False in verdicts else _DOUBT_COST * min(verdicts.count(None), 2) ** 0.5

    def holds(self, need: Term) -> bool | None:
        """Whether it follows, or is contradicted, with each generic index in its range."""
        if need in self.pool.facts or need == TRUE:
            return True
        if need not in self._applies:
            found, guard = None, self.scope(need)
            if not is_general(need) and all(atom in self.costs for atom in self._atoms(need)):
                if self.pool.support(need, guard) is not None:
                    found = True
                elif not need.random and self.pool.support(negate(need), guard) is not None:
                    found = False
            self._applies[need] = found
        return self._applies[need]

    def _admit(self, offer: Offer, found: Instance, cost: float) -> bool:
        size = len(self.pool.facts)
        for fact in offer.lemmas:
            with suppress(*NO_INSTANCE):
                formula = self._instance(fact).formula
                self.pool.add(fact if isinstance(fact, Fact) else Fact(formula, fact))
                if offer.is_glue:
                    for rules in self._rules:
                        rules.on_glue(formula, cost)
                elif fact is offer.lemmas[-1] or fact.name != "congruent":  # type: ignore[union-attr]
                    is_stated = offer.is_step or (
                        isinstance(fact, Lemma) and fact.name in ("definition", "specialised")
                    )
                    self._learn(formula, offer.guard, cost, is_stated)
        return len(self.pool.facts) > size

    def _try_conjectures(self, everything: bool) -> None:
        """One that fails waits ever longer for its next try. Inner ones come first in the list."""
        for conjecture in list(self._conjectures):
            if self.budget.left <= 0 or (conjecture.next_round > self._round and not everything):
                continue
            facts = self.pool.facts.values()
            among = [f for f in facts if not f.is_about_one_outcome] if sure_event(conjecture.claim) else facts
            guard = (*conjecture.guard, *conjecture.inside)
            if (core := self.pool.support(conjecture.case, guard, among)) is None:
                conjecture.failures += 1
                conjecture.next_round = self._round + (conjecture.failures + 1) // 2
            else:
                self._conjectures.remove(conjecture)
                self.pool.derive(conjecture.guard, conjecture.claim, core)

    def established(self, premise: Premise) -> Fact | None:
        """The premise without its conditions, and for each generic index throughout its range, if they hold."""
        claim = premise.claim
        if not all(map(self.holds, premise.conditions)):
            return None
        among = [f for f in self.pool.facts.values() if not any(g.formula in self.denial for g in f.beneath)]
        if (core := self.pool.support(claim, self.scope(claim), among)) is None:
            return None
        fact = Fact(claim, rests_on=core)
        while inner := [x for x in self.ranges if x in claim.free]:
            own = self.ranges[x := inner[-1]]
            ends = [f.args[f.args[0] == x] for f in own]
            claim = Term("forall", (claim, x, *ends)) if len(ends) == 2 else lower(_for_all(own, claim, x))
            fact = Fact(_guarded(self.scope(claim), claim), rests_on=core)
            core = (fact,)
        return fact


def _guarded(guard: Guard, claim: Term) -> Term:
    return Term("implies", (conj(*guard), claim)) if guard else claim


def _for_all(guard: Guard, claim: Term, x: Term) -> Term:
    return Term("forall/2", (_guarded(guard, claim), x))
