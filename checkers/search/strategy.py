"""The entry points of the search for scalar proofs. Tactics and z3 are loaded only once inspection has failed."""

from collections.abc import Iterable

from checkers.kernel.certificate import Certificate, Goal, Lemma, Trace
from checkers.kernel.rules import apply
from checkers.search import tuned
from checkers.search.atoms import transcendentals
from checkers.search.budget import Budget
from checkers.search.inspection import by_inspection
from checkers.search.relevance import keeping, plain_part


def quick(goal: Goal, budget: Budget, extra: Iterable[Lemma] = (), lean: bool = True) -> Certificate | None:
    """Only inspection, and a few rounds of z3. A `lean` proof keeps only the hypotheses that it needs."""
    if proof := by_inspection(goal):
        return proof
    from checkers.search.positivity import by_signs, is_about_signs
    from checkers.search.refine import by_smt

    if not extra and is_about_signs(goal.claim) and (proof := by_signs(goal, budget, lean)):
        return proof
    return by_smt(goal, budget, tuned.ON_CALCULUS if _is_calculus(goal) else tuned.QUICK, extra, lean)


def linear(goal: Goal, budget: Budget) -> Certificate | None:
    """One linear query, and the hypotheses that it needs."""
    from checkers.search.refine import by_linear

    return by_inspection(goal) or by_linear(goal, budget, lean=True)


def _is_calculus(goal: Goal) -> bool:
    """A function that no hypothesis mentions, in few variables: z3 seldom finds the lemmas that this needs."""
    is_small = len(goal.variables) <= tuned.FEW_ATOMS and len(goal.hypotheses) <= tuned.FEW_HYPOTHESES
    return is_small and not set(transcendentals(goal.claim)) <= set(transcendentals(*goal.hypotheses))


def part_by_part(goal: Goal, budget: Budget) -> Certificate | None:
    """As `quick`, for a conjunction whose parts need different premises, of which some need none."""
    proofs = []
    for part in apply(goal, Certificate("both"), Trace()):
        plain = plain_part(part)
        proof = quick(plain, budget)
        if (proof := keeping(part, plain.hypotheses, proof) if proof else quick(part, budget)) is None:
            return None
        proofs.append(proof)
    return Certificate("both", children=tuple(proofs))


def prove(goal: Goal, budget: Budget) -> Certificate | None:
    """A certificate for the goal, or None when the plans or the budget run out."""
    if proof := by_inspection(goal):
        return proof
    from checkers.search import schedule
    from checkers.search.engine import Engine
    from checkers.search.refine import by_linear

    proof = None if _is_calculus(goal) else by_linear(goal, budget, lean=True)
    return proof or Engine([schedule.propose], budget).prove(goal)
