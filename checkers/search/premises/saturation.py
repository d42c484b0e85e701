"""Gathers premises into a pool, cheapest first.

An atom of the claim costs nothing. A premise costs a little more than the atom that calls for it, and more again if it
brings in new atoms or is not known to apply. Those new atoms then call for further premises. What a premise needs at
every index or outcome becomes a conjecture, which is tried after each round.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import MALFORMED, Goal, Lemma, Rejected, Trace
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.kernel.statements import STEP, Context, Instance
from checkers.language.terms import FALSE, TRUE, Term, body_at, conj, conjuncts, implies, negate, renamed
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.premises import patterns
from checkers.search.premises.catalogue import Catalogue
from checkers.search.premises.indices import Guard, Indices
from checkers.search.premises.matching import Binding
from checkers.search.premises.offers import (
    DEFINITION_COST,
    GUESS_COST,
    HYPOTHESIS_COST,
    INSIDE_COST,
    MOST_COST,
    STEP_COST,
    Conjecture,
    Offer,
    Premise,
    Queue,
    Rules,
)
from checkers.search.premises.patterns import Pattern
from checkers.search.premises.pool import Fact, Pool, is_evident
from checkers.search.premises.ranking import Ranking
from checkers.search.premises.shapes import (
    RELATIONS,
    conclusions,
    head,
    is_general,
    is_trivial,
    literals,
    sure_event,
)

_UNPROMPTED_COST, _SIBLING_COST, _CASE_COST, _MEMBER_COST = 2.3, 0.9, 0.05, 0.25
_REMOTE_COST, _OPEN_COST = 0.8, 0.3
_DOUBT_COSTS = (0.5, 0.8)  # the conditions of a step are tried once before each
_NEEDED_SHARE = 0.4  # of a step's cost, for its conditions about all indices or outcomes
_NEAR = 0.7  # an aim that costs less guides the choice of steps
_GUESS_LEAD, _GLUE_LEAD = 0.3, 0.6  # how far these may run ahead of the premises
_MATCH_UNITS, _LEMMA_UNITS, _SIZE_PER_UNIT = 0.3, 0.5, 40
_GLUE_PER_PREMISE, _PREMISES_PER_GUESS = 2, 2
_FACTS_BEFORE_RETRY, _GROWTH_BEFORE_RETRY = 5, 1.2
_UNFOLDINGS, _UNFOLDING_SHARE = ("definition", "written_out"), 0.4
_STATED = ("definition", "specialised")
# The other lemmas are guesses, which must not crowd these out.
_DIRECT = (*_STATED, "certain", "support", "maxof_member", "sum_first", "sum_last", "sum_shift", "sum_split", "")
_FROM_SOURCES = ("independent", "independent_terms", "integrable", "same_law", "redrawn", "split_at_row")

NO_INSTANCE = (Rejected, *MALFORMED)


class Saturation:
    def __init__(
        self, goal: Goal, kernel: Context, budget: Budget, steps: Catalogue, rules: Iterable[type[Rules]]
    ) -> None:
        self.goal, self.kernel, self.meanings, self.budget = goal, kernel, kernel.meanings, budget
        self.denial = conjuncts(negate(goal.claim))
        self.pool, self.indices = Pool(goal.hypotheses, self.denial, budget, kernel), Indices()
        self.ranking = Ranking(goal, self.indices)
        self.costs, self.known, self._atoms = self.ranking.costs, self.ranking.known, self.ranking.atoms
        self.premises: list[Premise] = []
        self.doubtful: list[tuple[Lemma, Guard]] = []  # instances of steps, with conditions that were not shown
        self._watchers: dict[str, list[tuple[Pattern, Term, float]]] = defaultdict(list)
        self._premises, self._guesses, self._glue = Queue(), Queue(), Queue()
        self._offered: dict[Offer, float] = {}
        self._instances: dict[Lemma, Instance] = {}
        self._seen: set[object] = set()
        self._conjectures: list[Conjecture] = []
        self._applies: dict[Term, tuple[bool | None, int]] = {}
        self._round = 0
        self._rules = [kind(self) for kind in rules]
        self._steps = steps
        self.relations = tuple(h for h in goal.hypotheses if h.op in RELATIONS or h.op == "not")
        self._premises.push(_UNPROMPTED_COST, self._offer_all)
        self.aim(goal.claim, (), 0)
        for hypothesis in goal.hypotheses:
            self._learn(hypothesis, (), self.ranking.of_hypothesis(hypothesis))
        # The other links of a chain tell what this one is about.
        self.notice(lower(self.meanings.valued(kernel.statement.claim)), _SIBLING_COST)

    def close(self) -> None:
        """The rules and queues refer back to it. Collecting those cycles would take a tenth of the time."""
        vars(self).clear()

    def is_first(self, *key: object) -> bool:
        size = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > size

    def _tell(self, event: Callable[[Rules], None]) -> None:
        for rules in self._rules:
            with suppress(*NO_INSTANCE):
                event(rules)

    def offer(self, cost: float, *facts: Lemma | Fact, guard: Guard = (), is_glue: bool = False) -> None:
        self._push(cost, Offer(facts, guard, is_glue=is_glue))

    def later(self, cost: float, make_offers: Callable[[], None], is_glue: bool = False) -> None:
        """Put off the work of making offers, none of which will cost less."""
        (self._glue if is_glue else self._guesses).push(cost, make_offers)

    def _push(self, cost: float, offer: Offer) -> None:
        if cost < self._offered.get(offer, MOST_COST):
            self._offered[offer] = cost
            is_direct = offer.is_step or offer.name in _DIRECT
            (self._glue if offer.is_glue else self._premises if is_direct else self._guesses).push(cost, offer)

    def watch(self, pattern: Pattern, cost: float) -> None:
        """Offer its instances at the atoms so far, and at those to come."""
        for trigger in pattern.triggers:
            self._watchers[head(trigger)].append((pattern, trigger, cost))
            for atom, own in self.ranking.by_head[head(trigger)].items():
                self._prompt(pattern, trigger, atom, max(cost, own) + _MEMBER_COST)

    def _prompt(self, pattern: Pattern, trigger: Term, atom: Term, cost: float, more: float = 0) -> None:
        self._premises.push(cost + more, partial(self._match, pattern, trigger, atom, cost))

    def _offer_all(self) -> None:
        for fact, cost in self._steps.as_written():
            self._push(cost + _UNPROMPTED_COST, Offer((fact,), is_step=True))

    def _call_for_steps(self, atom: Term, cost: float) -> None:
        for pattern, trigger, own in self._steps.about(atom):
            more = self.ranking.guess(pattern, trigger) * self._steps.share(pattern.name)
            self._prompt(pattern, trigger, atom, cost + (own + self.ranking.of_conditions(pattern)), more)

    def _call_by_form(self, claim: Term, cost: float) -> None:
        """The normal form takes a polynomial apart, so a step of plain arithmetic is also matched as it is written."""
        for pattern, binding, own in self._steps.by_form(claim):
            for fact, extra in patterns.instances(pattern, binding, claim, self.known):
                self._push(cost + own + extra, Offer((fact,), is_step=True))

    def _match(self, pattern: Pattern, trigger: Term, atom: Term, cost: float) -> None:
        """Variables that the atom leaves open keep their names, before other atoms are tried for them."""

        def complete(binding: Binding, own: float, known: patterns.Atoms) -> None:
            self.budget.spend(_MATCH_UNITS)
            for fact, extra in patterns.instances(pattern, binding, atom, known):
                self._push(own + extra, Offer((fact,), is_step=pattern.is_step))

        for binding, extra in patterns.bindings(trigger, atom, pattern.is_step):
            if binding or not extra or pattern.is_step:
                self._premises.push(cost + extra, partial(complete, binding, cost + extra, patterns.nothing_known))
                if len(binding) < len(pattern.defaults):
                    self._premises.push(cost + extra + _OPEN_COST, partial(complete, binding, cost + extra, self.known))

    def notice(self, term: Term, least: float) -> None:
        """Let the term's atoms call for premises."""
        for atom, cost in self.ranking.add_atoms(term, least).items():
            if self.meanings.signature.kind(atom) in ("definition", "recurrence"):
                self.offer(cost + self._unfolding_cost(atom, cost), lemma("definition", atom))
            self._tell(methodcaller("on_atom", atom, cost))
            self._premises.push(cost + STEP_COST, partial(self._call_for_steps, atom, cost + STEP_COST))
            for pattern, trigger, own in self._watchers[head(atom)]:
                self._prompt(pattern, trigger, atom, max(cost, own) + _MEMBER_COST)

    def _unfolding_cost(self, name: Term, cost: float) -> float:
        """Far from the claim, what the earlier steps say of a name is more to the point than its formula."""
        if not self.meanings.is_defined(name):
            return DEFINITION_COST + _REMOTE_COST * (cost > HYPOTHESIS_COST)
        if name.is_formula:
            return INSIDE_COST
        is_told = self.meanings.body(name).op != "app" and self._steps.speaks_of(name)
        return DEFINITION_COST + _REMOTE_COST * (cost > HYPOTHESIS_COST and is_told)

    def aim(self, claim: Term, guard: Guard, cost: float, within: Term | None = None) -> None:
        """Prepare to show the claim under the guard, perhaps as a case of the general claim `within`."""
        if not self.is_first("aim", claim, guard):
            return
        self.notice(claim, cost)
        if cost < _NEAR:
            self.ranking.add_aim(claim)
            self._premises.push(cost + STEP_COST, partial(self._call_by_form, claim, cost + STEP_COST))
        for conditions, part in conclusions(claim):
            for condition in conditions:
                self._learn(condition, guard, cost)
            for literal, holds in literals(part):
                self._aim_at(literal, holds, conjuncts(*guard, *conditions), cost, within)

    def _aim_at(self, literal: Term, holds: bool, guard: Guard, cost: float, within: Term | None) -> None:
        if self.meanings.is_defined(literal):
            body = self.meanings.body(literal)
            self.aim(body if holds else negate(body), guard, cost + INSIDE_COST, within)
        elif is_general(literal) and holds:
            self._want(literal, guard, cost)
        elif is_general(literal):
            self._use(literal, cost)
        elif literal.op in RELATIONS:
            self._may_hold(negate(literal) if holds and literal.op != "eq" else literal, cost)
            self._tell(lambda rules: rules.on_aim(literal, guard, cost, within) if holds else None)

    def _learn(self, formula: Term, guard: Guard, cost: float, source: str = "") -> None:
        """Of a step with several parts, those that stray further from the known atoms cost more."""
        parts, is_step = list(conclusions(formula)), source.startswith(STEP)
        is_stated = is_step or source in _STATED
        weighed = self.ranking.strays(formula) if is_stated and len(parts) > 1 else {}
        strays = [weighed.get(part, min(weighed.values(), default=0)) for _, part in parts]
        for (conditions, part), stray in sorted(zip(parts, strays, strict=True), key=lambda pair: pair[1]):
            own = cost + stray - min(strays)
            if self.ranking.is_ours(part) and self.is_first("premise", conditions, part):
                self.notice(part, own)
                self.premises.append(Premise(conditions, part, own, is_stated))
                self._tell(methodcaller("on_premise", self.premises[-1]))
            self.notice(whole := implies(conj(*conditions), part), own + INSIDE_COST)
            for literal, holds in (pair for pair in literals(whole) if self.ranking.is_ours(pair[0])):
                if is_general(literal) and holds:
                    self._use(literal, own)
                elif is_general(literal) and not (source == "specialised" and literal in conditions):
                    self._want(literal, guard, own * (_NEEDED_SHARE if is_step else 1))
                elif literal.op in _FROM_SOURCES and not holds and is_step:
                    self.notice(literal, own * _NEEDED_SHARE)
                elif holds and literal.op in RELATIONS:
                    self._may_hold(literal, own)

    def _may_hold(self, relation: Term, cost: float) -> None:
        if self.is_first("relation", canonical(relation)):
            self.ranking.by_head["relation"][relation] = cost
            self._tell(lambda rules: rules.on_relation(relation, cost))

    def _use(self, general: Term, cost: float) -> None:
        if not self.is_first("use", canonical(general)):
            return
        if event := sure_event(general):
            self.offer(cost + INSIDE_COST, lemma("certain", event))
        else:
            self.watch(patterns.of_binder(general), cost)
            self.offer(cost + GUESS_COST, patterns.member(general, self.indices.generic(general)))

    def _want(self, general: Term, guard: Guard, cost: float) -> None:
        guard = conjuncts(*self.indices.scope(general, *guard), *guard)
        if general.op in QUANTIFIERS:
            general = renamed(general, index := self.indices.generic(general, *guard))
            case, inside = lower(body_at(general, index)), self.indices.ranges[index]
        else:
            case, inside, guard = sure_event(general) or FALSE, (), tuple(g for g in guard if not g.random)
        if general not in self.goal.hypotheses and self.is_first("want", canonical(general), guard):
            self.aim(case, (*guard, *inside), cost + _CASE_COST, general)
            self._conjectures.append(Conjecture(guard, general, case, inside, cost))

    def grow(self, most: int) -> bool:
        """Admit so many more premises, and try the conjectures. Says whether anything was added."""
        self._round, size = self._round + 1, len(self.pool.facts)
        self._drain(self._guesses, 2 * most, INSIDE_COST + STEP_COST)
        self._drain(self._premises, most)
        reached = self._premises.heap[0][0] if self._premises.heap else MOST_COST
        self._drain(self._guesses, (most + 1) // _PREMISES_PER_GUESS, reached + _GUESS_LEAD)
        self._drain(self._glue, _GLUE_PER_PREMISE * most, reached + _GLUE_LEAD)
        self._try_conjectures(everything=len(self.pool.facts) == size)
        return len(self.pool.facts) > size

    def _drain(self, queue: Queue, most: int, dearest: float = MOST_COST) -> None:
        while queue.heap and queue.heap[0][0] <= dearest and most > 0 and self.budget.left > 0:
            cost, offer = queue.pop()
            with suppress(*NO_INSTANCE):
                if not isinstance(offer, Offer):
                    offer()
                elif ("in", offer.lemmas, offer.guard) not in self._seen:
                    self.budget.spend(_LEMMA_UNITS * (not offer.stage))
                    if (more := self._surcharge(offer, self._instance(offer.lemmas[-1]), cost)) is None:
                        most -= self._admit(offer, cost)
                    else:
                        queue.push(cost + more, replace(offer, stage=offer.stage + 1))

    def _instance(self, fact: Lemma | Fact) -> Instance:
        if isinstance(fact, Fact):
            return Instance((), fact.formula)
        found = self._instances[fact] = self._instances.get(fact) or lemmas.used(fact, Trace(self.kernel))
        if found.almost_surely and not self.kernel.ignores_null_sets:
            raise Rejected("it holds only almost surely")
        return found

    def _surcharge(self, offer: Offer, found: Instance, cost: float) -> float | None:
        """First for new atoms, then for conditions that are not known to hold. None when there is no more to add."""
        if offer.is_glue or (offer.stage and not offer.is_step):
            return None
        needs = conjuncts(*found.conditions)
        if not offer.stage:
            parts = [part for _, part in conclusions(found.fact) if self.ranking.is_ours(part) and not is_trivial(part)]
            if not parts or not all(map(self.ranking.is_ours, needs)):
                return MOST_COST
            self.budget.spend(found.fact.size / _SIZE_PER_UNIT)
            if offer.is_step:
                return min(self.ranking.strays(found.fact).values(), default=0) * self._steps.share(offer.name)
            is_unfolding = offer.name in _UNFOLDINGS and not any(t.is_formula for t in offer.terms)
            return self.ranking.novelty(*parts) * _UNFOLDING_SHARE if is_unfolding else 0
        needs = tuple(n for n in needs if not any(is_general(p) or p.op in _FROM_SOURCES for p, _ in literals(n)))
        needs = tuple(n for n in needs if not (n.random and self._is_a_case(n)))
        if False in (verdicts := [self.holds(need, tries_hard=bool(self._atoms(need))) for need in needs]):
            return MOST_COST
        unshown = tuple(need for need, verdict in zip(needs, verdicts, strict=True) if not verdict)
        if unshown and offer.stage <= (len(_DOUBT_COSTS) if any(map(self._atoms, unshown)) else 1):
            self.notice(conj(*(need for need in unshown if not need.random)), cost)
            return _DOUBT_COSTS[offer.stage - 1]
        self.doubtful += [(fact, unshown) for fact in offer.lemmas if unshown and isinstance(fact, Lemma)]
        return None

    def _is_a_case(self, event: Term) -> bool:
        """Whether a step's condition may be one side of a case split, or an event whose probability matters."""
        return bool(self.ranking.by_head["P"]) or all(atom in self.costs for atom in self._atoms(event))

    def holds(self, need: Term, tries_hard: bool = True) -> bool | None:
        """Whether it follows, or contradicts the hypotheses, with each generic index in its range."""
        if need in self.pool.facts or need == TRUE:
            return True
        guard = self.indices.scope(need)
        if need not in self._applies:
            self.budget.spend(_MATCH_UNITS)
            given = (*self.relations, *guard)
            is_shown = need in guard or is_evident(given, need)
            is_absurd = not is_shown and not need.random and is_evident(given, negate(need))
            self._applies[need] = is_shown if is_shown or is_absurd else None, -_FACTS_BEFORE_RETRY
        found, size = self._applies[need]
        is_due = len(self.pool.facts) >= max(size + _FACTS_BEFORE_RETRY, size * _GROWTH_BEFORE_RETRY)
        if found is None and tries_hard and is_due and all(atom in self.costs for atom in self._atoms(need)):
            found = self.pool.support(need, guard) is not None or None
            self._applies[need] = found, len(self.pool.facts)
        return found

    def _admit(self, offer: Offer, cost: float) -> bool:
        size = len(self.pool.facts)
        self.is_first("in", offer.lemmas, offer.guard)
        for fact in offer.lemmas:
            with suppress(*NO_INSTANCE):
                formula, name = self._instance(fact).formula, fact.name if isinstance(fact, Lemma) else ""
                self.pool.add(fact if isinstance(fact, Fact) else Fact(formula, fact))
                if offer.is_glue:
                    self._tell(methodcaller("on_glue", formula, cost))
                elif name == "definition" and offer.terms[0] in self.goal.hypotheses:
                    self._learn(self.meanings.body(offer.terms[0]), offer.guard, cost, name)
                elif name != "congruent":
                    self._learn(formula, offer.guard, cost, name)
        return len(self.pool.facts) > size and offer.name != "support"

    def _try_conjectures(self, everything: bool) -> None:
        """One that fails waits ever longer for its next try, unless it is near or a case of it has just been shown."""
        shown: set[frozenset[Term]] = set()
        for conjecture in self._conjectures[::-1]:
            is_due = everything or conjecture.cost < _NEAR or conjecture.next_round <= self._round
            if self.budget.left <= 0 or not (is_due or frozenset((*conjecture.guard, *conjecture.inside)) in shown):
                continue
            facts = self.pool.facts.values()
            among = [f for f in facts if not f.is_about_one_outcome] if sure_event(conjecture.claim) else facts
            case = conjecture.case, (*conjecture.guard, *conjecture.inside)
            if (core := self.pool.support(*case, among)) is None:
                conjecture.failures += 1
                conjecture.next_round = self._round + (conjecture.failures + 1) // 2
            else:
                self._conjectures.remove(conjecture)
                shown.add(frozenset(conjecture.guard))
                self.pool.add(Fact(implies(conj(*conjecture.guard), conjecture.claim), rests_on=core, case=case))

    def established(self, premise: Premise) -> Fact | None:
        """The premise without its conditions, throughout the range of each generic index, if they hold anyway."""
        claim, scope = premise.claim, self.indices.scope
        if unshown := [need for need in premise.conditions if not self.holds(need)]:
            # A bound on a variable is kept as a condition, since the first case of an induction lies outside it.
            if scope(claim) or any(self._atoms(need) or self.holds(need) is False for need in unshown):
                return None
            claim = implies(conj(*unshown), claim)
        denied = {self.pool.facts[formula] for formula in self.denial}
        among = [fact for fact in self.pool.facts.values() if denied.isdisjoint(fact.beneath)]
        if (core := self.pool.support(claim, scope(claim), among)) is None:
            return None
        case: tuple[Term, Guard] | None = claim, scope(claim)
        fact = Fact(claim, rests_on=core, case=case)
        while wider := self.indices.closed_once(claim):
            fact, claim = Fact(implies(conj(*scope(wider)), wider), rests_on=core, case=case), wider
            core, case = (fact,), None
        return fact
