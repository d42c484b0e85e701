"""Proves a goal with z3, adding true lemmas until no spurious model is left."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import literal_integer
from checkers.kernel.smt import Query
from checkers.language.terms import Term, conjuncts
from checkers.search import solver, tuned
from checkers.search.atoms import free_subterms, function_atoms
from checkers.search.budget import Budget
from checkers.search.instances import Critic, first_lemmas
from checkers.search.relevance import keeping, relevant


def degree(terms: Iterable[Term]) -> int:
    """The highest degree that z3 would meet, counting 1/x as a product."""
    return max(map(_degree, terms), default=0)


@lru_cache(maxsize=1 << 14)
def _degree(term: Term) -> int:
    found: dict[Term, int] = {}
    for t in free_subterms(term):
        parts = [found.get(a, 1) for a in t.args]
        if t.op == "mul" or (t.op == "div" and parts[1]):
            found[t] = sum(parts) + (t.op == "div")
        elif t.op == "pow" and (k := literal_integer(t.args[1])) is not None:
            found[t] = parts[0] * abs(k) + (k < 0)
        elif t.is_formula or t.op in ("add", "sub", "neg", "div", "abs", "min", "max", "ite"):
            found[t] = max(parts, default=0)
        else:
            found[t] = int(t.op != "num")
    return max(found.values(), default=0)


def confirm(
    goal: Goal,
    budget: Budget,
    engine: str = "linear",
    lemmas: Sequence[Lemma] = (),
    hidden: Sequence[Term] = (),
    effort: int = tuned.LINEAR_EFFORT,
) -> Certificate | None:
    """One query, exactly as given."""
    query = Query(goal.assuming(*map(instance, lemmas)), engine, hidden)
    is_proved = solver.answer(query, effort, budget).status == "unsat"
    return Certificate("smt", tuple(hidden), lemmas=tuple(lemmas), data=(engine, effort)) if is_proved else None


class Refinement:
    """The lemmas chosen so far for one goal. With `lean`, a proof keeps only the hypotheses that it needs."""

    def __init__(self, goal: Goal, budget: Budget, extra: Iterable[Lemma], lean: bool, effort: int) -> None:
        self.goal, self.budget, self.lean, self.effort = goal, budget, lean, effort
        self.lemmas = dict.fromkeys(extra)
        self.proof: Certificate | None = None
        self._add(())

    def _add(self, lemmas: Iterable[Lemma]) -> bool:
        before = len(self.lemmas)
        self.lemmas |= dict.fromkeys(lemmas)
        self.atoms = function_atoms([*self.goal.terms, *map(instance, self.lemmas)])
        self.lemmas |= dict.fromkeys(first_lemmas(self.atoms))
        self.budget.spend(tuned.RULE_UNITS * (len(self.lemmas) - before))
        return len(self.lemmas) > before

    def run(self, engine: str, wants_model: bool) -> tuple[solver.SolverAnswer, Query]:
        """Sets `proof` if z3 refutes the negated goal."""
        full = self.goal.assuming(*map(instance, self.lemmas))
        effort = tuned.LINEAR_EFFORT if engine == "linear" else self.effort
        query = Query(full, engine)
        self.budget.spend(tuned.SMALL_UNITS * len(full.hypotheses))
        answer = solver.answer(query, effort, self.budget, wants_model)
        if answer.status == "unsat":
            proof = Certificate("smt", lemmas=tuple(self.lemmas), data=(engine, effort))
            self.proof = (self.lean and engine != "nlsat" and self._trimmed(full, query, effort)) or proof
        return answer, query

    def _trimmed(self, full: Goal, query: Query, effort: int) -> Certificate | None:
        """The proof from the hypotheses that it needs."""
        core = {full.hypotheses[i] for i in solver.needed(query, self.budget)}
        small = Goal(tuple(h for h in self.goal.hypotheses if h in core), self.goal.claim)
        core -= set(small.hypotheses)
        used = [lemma for lemma in self.lemmas if not core.isdisjoint(conjuncts(instance(lemma)))]
        proof = confirm(small, self.budget, query.engine, used, effort=4 * effort)
        return proof and keeping(self.goal, small.hypotheses, proof)

    def models(self, rounds: int, wants_all: bool = False) -> Iterator[dict[Term, Fraction]]:
        """Each spurious model in turn. Sets `proof` if it runs out of them."""
        for turn in range(rounds):
            highest = degree([*self.goal.terms, *map(instance, self.lemmas)])
            if highest > tuned.MAX_DEGREE or len(self.lemmas) > tuned.MAX_LEMMAS or self.budget.left <= 0:
                return
            can_refine = bool(self.atoms) or any(x.op == "int" for x in self.goal.variables)
            wants_model = wants_all or (can_refine and turn < rounds - 1)
            is_small = len(self.atoms) + len(self.goal.variables) <= tuned.NLSAT_ATOMS
            engines = ["linear"] if highest <= 1 else ["nlsat", "smt"] if is_small else ["smt", "nlsat"]
            answer, query = self.run(engines[0], wants_model)
            if answer.status == "unknown" and (self.budget.left > 0 or engines[-1] == "nlsat"):
                answer, query = self.run(engines[-1], wants_model)
            if answer.status != "sat" or not wants_model:
                return
            model = answer.model(query)
            yield model
            critic = Critic(self.goal.terms, self.atoms, model)
            added = self._add([*critic.structural(), *(critic.constants() if turn else ())])
            if not added or turn >= 2:
                added |= self._add([*critic.constants(), *critic.products()])
            if (not added or turn >= 3) and not (self._add(critic.pointwise()) or added):
                return


def by_linear(goal: Goal, budget: Budget, extra: Iterable[Lemma] = (), lean: bool = False) -> Certificate | None:
    """Treat each product as an atom of its own."""
    refinement = Refinement(goal, budget, extra, lean, tuned.EFFORT)
    refinement.run("linear", wants_model=False)
    return refinement.proof


def by_smt(
    goal: Goal,
    budget: Budget,
    attempt: tuned.Attempt,
    extra: Iterable[Lemma] = (),
    lean: bool = False,
    linear_first: bool = True,
) -> Certificate | None:
    """A linear query, then some rounds of refinement. The `extra` lemmas are given to z3 from the start."""
    budget = budget.part(attempt.units)
    extra = tuple(extra)
    small = Goal(tuple(h for h in goal.hypotheses if degree([h]) <= tuned.MAX_DEGREE), goal.claim)
    small = small if extra else relevant(small)
    if linear_first and (proof := by_linear(goal, budget, extra, lean)):
        return proof
    refinement = Refinement(small, budget, extra, lean, attempt.effort)
    for _ in refinement.models(attempt.rounds):
        pass
    return refinement.proof and keeping(goal, small.hypotheses, refinement.proof)


def candidate_points(goal: Goal, budget: Budget, rounds: int = 4) -> Iterator[dict[Term, Fraction]]:
    """Values of the variables that break a relaxation of the goal, each closer than the last. None is checked."""
    for model in Refinement(goal, budget, (), False, tuned.EFFORT).models(rounds, wants_all=True):
        yield {x: model.get(x, Fraction(0)) for x in goal.variables}
