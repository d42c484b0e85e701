"""Says why a search failed."""

from checkers.kernel.certificate import Goal
from checkers.language.terms import Term
from checkers.search import schedule, tuned
from checkers.search.budget import Budget
from checkers.search.engine import Engine
from checkers.search.plans import MAIN, Apply
from checkers.search.relevance import relevant


def open_cases(goal: Goal, budget: Budget) -> list[tuple[Term, ...]]:
    """The conditions of each case, in the best line of attack, that has no proof."""
    engine = Engine([schedule.propose], budget)
    return [()] if engine.prove(goal, most=1) else _open_cases(engine, goal, 0)


def _open_cases(engine: Engine, goal: Goal, depth: int) -> list[tuple[Term, ...]]:
    choices = engine.choices.get(relevant(goal))
    laid = choices.laid[0] if choices and choices.laid and depth < tuned.MAX_DEPTH else None
    rule = laid.plan.rule if laid and isinstance(laid.plan, Apply) else "keep"
    if laid is None or rule not in ("split", "keep", "algebra", "have"):
        return [()]
    holes = [hole for hole in laid.holes() if hole.plan == MAIN]
    if rule != "split":
        is_restated = len(holes) == 1 and set(holes[0].goal.hypotheses) <= set(goal.hypotheses)
        is_restated = is_restated and holes[0].goal.variables == laid.goal.variables
        return _open_cases(engine, holes[0].goal, depth + 1) if is_restated else [()]
    failed = [hole.goal for hole in holes if not (hole.proof or engine.prove(hole.goal, most=0))]
    added = [tuple(h for h in case.hypotheses if h not in goal.hypotheses) for case in failed]
    found = [
        own + rest for own, case in zip(added, failed, strict=True) for rest in _open_cases(engine, case, depth + 1)
    ]
    is_whole = not found or len(holes) != 2 or (len(failed) == 2 and found == added)
    return [()] if is_whole else found
