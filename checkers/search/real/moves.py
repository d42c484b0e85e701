"""Which moves are tried on a goal, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from checkers.kernel.certificate import Goal, Rejected
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference
from checkers.search.budget import Budget
from checkers.search.hints import constant_bounds, function_atoms
from checkers.search.real import cases, changes, estimates, premises, products, signs, slopes
from checkers.search.real.bisection import Bisection, box_of
from checkers.search.real.forms import Atlas, Range, is_relation, transcendentals
from checkers.search.real.line import LOCAL_WEIGHT, Line
from checkers.search.real.plans import MAIN, SIDE, Plan, Ranked, done, only
from checkers.search.refine import EFFORT, by_smt, degree
from checkers.search.relevance import plain_part

Moves = Iterator[Plan | None]
Solver = Callable[..., list[Plan]]
_WIDTH = 5


def _guarded(*sources: Iterable[Plan]) -> Iterator[Plan]:
    """A source that meets a term too large to handle just ends."""
    for source in sources:
        with suppress(Rejected):
            yield from source


def _by_weight(sources: Iterable[Iterable[Ranked]], enough: float) -> Iterator[Ranked]:
    """A move that is light enough is tried before any later source is consulted."""
    found: list[Ranked] = []
    for source in sources:
        with suppress(Rejected):
            found.extend(source)
        found.sort(key=lambda move: move.weight)
        if found and found[0].weight < enough:
            yield found.pop(0)
    yield from found


def _lighter(moves: Iterable[Ranked], limit: float) -> Iterator[Ranked]:
    return (move for move in moves if move.weight < limit)


def _best_first(*sources: Iterable[Ranked], enough: float = 0) -> Iterator[Plan]:
    seen = set()
    for _, move in islice(_by_weight(sources, enough), _WIDTH):
        with suppress(Rejected):
            plan = move if isinstance(move, Plan) else move()
            if plan not in seen:
                seen.add(plan)
                yield plan


def _solved(goal: Goal, budget: Budget, units: float, rounds: int, effort: int = EFFORT) -> list[Plan]:
    constants = filter(None, (constant_bounds(atom) for atom in function_atoms([goal.claim]) if not atom.free))
    return done(by_smt(goal, budget.part(units), constants, rounds, effort=effort, linear_first=False))


def _routine(goal: Goal, budget: Budget) -> Iterator[Plan]:
    """z3 on a side condition, first without the hypotheses that are most likely to distract it."""
    yield from done(products.by_signs(goal, budget))
    effort = EFFORT // 4 if goal.claim.op == "and" or len(transcendentals(goal.claim)) > 1 else EFFORT
    if (plain := plain_part(goal)) != goal:
        yield from (only(plain.hypotheses, plan) for plan in _solved(plain, budget, 20, 2, effort))
    yield from _solved(goal, budget, 10 + effort / 500, 3, effort)


def _easy(goal: Goal, budget: Budget) -> Iterator[Plan]:
    """z3 on a small algebraic claim, or on a bound for a single function."""
    claim, hard = goal.claim, transcendentals(goal.claim)
    is_small = len(goal.variables) + len(function_atoms(goal.terms)) <= 4 or degree(goal.terms) <= 2
    if not hard and is_small and claim.op != "and":
        yield from done(products.by_signs(goal, budget))
        yield from _solved(goal, budget, 50, 3)
    elif len(hard) == 1 and is_relation(claim) and len(atoms_of(difference(claim))) == 1:
        yield from _solved(goal, budget, 20, 2)


def for_goal(goal: Goal, atlas: Atlas, is_side: bool) -> Moves:
    """Moves from best to worst. The engine stops at the first that works, so each is worked out only on demand."""
    hole, solver = SIDE if is_side else MAIN, partial(_solved, goal, atlas.budget)
    if plans := list(cases.new_parts(goal, hole)):
        yield from plans
        return
    yield from _guarded((_routine if is_side else _easy)(goal, atlas.budget))
    yield from cases.nearby_hypotheses(goal, atlas)
    over = atlas.range(goal)
    if any(atom.op in cases.OPAQUE for atom in function_atoms(goal.terms)):
        yield from _guarded(cases.named_atoms(goal, over, cases.OPAQUE))
        yield from solver(400, 4, 4 * EFFORT)
        return
    if not over.cloud.allows(goal.claim):
        return
    if not over.cloud or not goal.claim.args:
        yield from solver(100, 6)
        yield from _guarded(cases.contraposed(goal, over), cases.alternatives(goal, over))
    elif is_relation(goal.claim):
        yield from _for_inequality(goal, over, solver)
    else:
        exact = signs.identity(goal, over) if goal.claim.op == "eq" else ()
        yield from _guarded(exact, cases.fixed_variables(goal, over), cases.connectives(goal, over, hole))
        yield from solver(100, 6)
    yield from (None, None)
    yield from solver(600, 14, 10 * EFFORT)


def _for_inequality(goal: Goal, over: Range, solver: Solver) -> Moves:
    f = difference(goal.claim)
    yield from _guarded(
        signs.identity(goal, over) if over.cloud.sign(f) == 0 else (),
        cases.idle_hypotheses(goal, over),
        cases.fixed_variables(goal, over),
        cases.two_sided(goal),
        changes.named_bases(goal, over),
        cases.zero_bases(goal, over),
        cases.branchings(goal, over),
        cases.named_atoms(goal, over, frozenset({"floor"})),
    )
    line = Line(goal, over, 500) if len(goal.variables) == 1 and f.free else None
    if line:
        yield from _guarded(line.enclosure())
    form, before = over.form(f), over.weight(f)
    if form is None or not signs.is_normal(goal, form):
        factoring = [Ranked(0.8 * before, plan) for plan in _guarded(signs.by_factors(goal, over))]
        # Some moves do better on the claim as written, before its arguments are taken apart.
        rivals = (
            [_lighter(signs.logarithms(goal, over), before)] if before > 12 or transcendentals(*goal.hypotheses) else []
        )
        if before > 20 and not line:
            rivals += [estimates.root_sums(goal, over), _lighter(estimates.estimates(goal, over), 0.6 * before)]
        yield from _best_first(factoring, *rivals)
    elif not line:
        if not transcendentals(*goal.terms) and len(goal.variables) + len(function_atoms(goal.terms)) <= 4:
            yield from solver(300, 1, 15 * EFFORT)
        if degree([f]) > 1 and (over.cloud.strict_sign(f) or not transcendentals(f)):
            yield from _guarded(products.termwise(goal, over))
    yield from _best_first(
        premises.eliminations(goal, over),
        () if line else estimates.root_sums(goal, over),
        _lighter(signs.logarithms(goal, over), before),
        slopes.slides(goal, over),
        line.expansions() if line else (),
        signs.exponentials(goal, over),
        signs.squares(goal, over),
        line.cuts() if line else changes.absorbing(goal, over),
        () if line or (before < 20 and len(f.free) < 3) else _lighter(estimates.estimates(goal, over), 0.6 * before),
        enough=min(before / 3, LOCAL_WEIGHT + 1) if line else before / 3,
    )
    yield from _guarded(cases.integer_slack(goal))
    yield from _best_first(
        slopes.turning_points(goal, over),
        estimates.estimates(goal, over),
        changes.inverting(goal, over),
        signs.logarithms(goal, over),
        () if line else changes.reciprocals(goal, over),
        enough=before / 3,
    )
    yield from solver(100, 6)
    yield from _guarded(cases.alternatives(goal, over), cases.least_integers(goal, over), cases.contraposed(goal, over))
    if not line and over.cloud.strict_sign(f) and len(goal.variables) <= 4:
        yield None
        yield from filter(None, [Bisection(goal, box_of(goal, over), over.budget.part(700)).plan()])
