"""What every discrete move needs: to apply a rule and close the goals that it leaves, and to test a guess first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from flint import arb

from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected
from checkers.kernel.lowering import lower
from checkers.kernel.rules import Trace, apply
from checkers.language.terms import Term, conjuncts, eq, le, num
from checkers.numeric.space import Witness
from checkers.search.budget import Budget
from checkers.search.discrete.forms import RELATIONS, atoms, coefficient, open_atoms, replaced, sign_facts, slack
from checkers.search.discrete.unfolding import known_values, unfolded
from checkers.search.hints import lemma
from checkers.search.refine import by_smt, confirm
from checkers.search.relevance import keeping
from checkers.search.trivial import by_inspection
from checkers.search.witness.confirm import Prover
from checkers.search.witness.doubt import doubtful_point, sampled

Solver = Callable[[Goal], Certificate | None]

_DOUBT_UNITS, _SMT_UNITS, _SIDE_UNITS = 6, 100, 300


@dataclass(frozen=True)
class Work:
    budget: Budget
    prove: Prover

    def within(self, units: float) -> "Work":
        return replace(self, budget=self.budget.part(units))

    def by(self, goal: Goal, step: Certificate, *solvers: Solver) -> Certificate | None:
        """Apply the rule, and give each goal that it leaves to its solver. The last solver takes all the rest."""
        if not self.budget.spend(0.5):
            return None
        try:
            left = apply(goal, step, Trace())
        except Rejected:
            return None
        proofs = []
        for i, subgoal in reversed(list(enumerate(left))):  # the likeliest to fail comes last
            if (proof := solvers[min(i, len(solvers) - 1)](subgoal)) is None:
                return None
            proofs.append(proof)
        return replace(step, children=tuple(reversed(proofs)))

    def step(self, step: Certificate, *solvers: Solver) -> Solver:
        return lambda goal: self.by(goal, step, *solvers)

    def having(self, goal: Goal, facts: Sequence[tuple[Term, Solver]], finish: Solver) -> Certificate | None:
        """Prove each fact from the goal's own hypotheses, then the goal from them all."""
        alone = [only(set(goal.showing(fact).hypotheses).__contains__, solver) for fact, solver in facts]
        return self.by(goal, Certificate("have", tuple(fact for fact, _ in facts)), *alone, finish)

    def rewriting(self, goal: Goal, lemmas: Iterable[Lemma], claim: Term, then: Solver) -> Certificate | None:
        return self.by(goal, Certificate("algebra", (claim,), lemmas=tuple(lemmas)), self.each(self.side), then)

    def identity(self, lemmas: Iterable[Lemma]) -> Solver:
        return lambda goal: self.rewriting(goal, lemmas, eq(0, 0), by_inspection)

    def each(self, solver: Solver) -> Solver:
        """Solve the parts of a conjunction one by one."""

        def solve(goal: Goal) -> Certificate | None:
            if goal.claim.op != "and":
                return solver(goal)
            return self.linear()(goal) or self.by(goal, Certificate("both"), solver)

        return solve

    def linear(self, *lemmas: Lemma) -> Solver:
        return lambda goal: (
            by_inspection(goal) or confirm(goal, self.budget, "linear", (*lemmas, *sign_facts(goal.claim)))
        )

    def smt(self, *lemmas: Lemma) -> Solver:
        return lambda goal: (
            by_inspection(goal)
            or by_smt(goal, self.budget.part(_SMT_UNITS), (*lemmas, *sign_facts(*goal.terms)), rounds=3)
        )

    def polynomial(self, facts: Sequence[Term], hidden: Sequence[Term]) -> Solver:
        """From the facts alone, with the hidden terms as unknowns."""
        wanted = set(conjuncts(*map(lower, facts)))
        unknowns = [t.args[0] if t.op == "neg" else t for t in hidden if t.op not in ("num", "abs")]
        return only(wanted.__contains__, lambda goal: confirm(goal, self.budget, "nlsat", hidden=unknowns))

    def side(self, goal: Goal) -> Certificate | None:
        """A side condition, which should be easy."""
        return self.within(_SIDE_UNITS).full(goal)

    def full(self, goal: Goal) -> Certificate | None:
        """Every move there is, without the hypotheses on sums and factorials that the claim does not mention."""
        [claim], lemmas = unfolded([goal.claim], [known_values])
        if lemmas and claim.free and claim.op in RELATIONS:
            return self.rewriting(goal, lemmas, claim, self.full)
        own = set(open_atoms(goal.claim))

        def solve(small: Goal) -> Certificate | None:
            proof = self.smt()(small) if sign_facts(small.claim) else None
            return proof or (self.prove(small, self.budget) if self.budget.left > 0 else None)

        return only(lambda h: own.issuperset(open_atoms(h)), solve)(goal)

    def doubt(self, goal: Goal, claim: Term) -> Witness | None:
        """A point where the claim fails under the goal's hypotheses."""
        return doubtful_point(_plain(goal).showing(claim), self.budget.part(_DOUBT_UNITS))

    def plausible(self, goal: Goal, claim: Term) -> bool:
        if claim.op == "converges":  # near the edge of convergence, numbers mislead
            return sum((margin > 0) - (margin < 0) for [margin] in self.values(goal, [claim])) >= 0
        return self.budget.left > 0 and self.doubt(goal, claim) is None

    def values(self, goal: Goal, terms: Sequence[Term]) -> list[list[arb]]:
        """The terms' values at a few points of the goal's range, its corners among them."""
        return sampled(_plain(goal).hypotheses, terms, self.budget.part(_DOUBT_UNITS))

    def direction(self, goal: Goal, atom: Term) -> int:
        """1 if the inequality needs an upper bound on the atom, -1 if a lower one, 0 if that is not clear."""
        factor = coefficient(slack(goal.claim), atom) if goal.claim.op in ("lt", "le") else None
        return -self.sign(goal, factor) if factor else 0

    def sign(self, goal: Goal, term: Term) -> int:
        """The sign that the term seems to keep, or 0."""
        signs = {(x > 0) - (x < 0) for [x] in self.values(goal, [term])} - {0}
        return signs.pop() if len(signs) == 1 else 0

    def is_defined(self, goal: Goal, *terms: Term) -> bool:
        return all(x.is_finite() for row in self.values(goal, terms) for x in row)

    def suffices(self, goal: Goal, atom: Term, bound: Term) -> bool:
        return self.plausible(goal, replaced(goal.claim, {atom: bound}))

    def bounding(self, goal: Goal, atom: Term, bound: Term, side: int, solver: Solver) -> Certificate | None:
        """Prove the claim with the bound in place of the atom. `solver` proves that it is a bound on that side."""
        weaker, factor = replaced(goal.claim, {atom: bound}), coefficient(slack(goal.claim), atom)
        if factor is None:
            return None
        fact = le(atom, bound) if side > 0 else le(bound, atom)
        finish = self.linear(lemma("product_sign", num(-side) * factor, slack(fact)))
        return self.having(goal, [(le(0, num(-side) * factor), self.side), (fact, solver), (weaker, self.full)], finish)


def _plain(goal: Goal) -> Goal:
    return Goal(tuple(h for h in goal.hypotheses if not atoms(["series"], h)), goal.claim)


def only(wanted: Callable[[Term], bool], solver: Solver) -> Solver:
    """Forget the other hypotheses first."""

    def solve(goal: Goal) -> Certificate | None:
        kept = tuple(h for h in goal.hypotheses if wanted(h))
        proof = solver(Goal(kept, goal.claim))
        return proof and keeping(goal, kept, proof)

    return solve


def first(*solvers: Solver) -> Solver:
    return lambda goal: next(filter(None, (solver(goal) for solver in solvers)), None)
