"""Which moves are tried on a goal, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from checkers.kernel.certificate import Goal, Rejected
from checkers.search.hints import function_atoms
from checkers.search.real import cases, changes, estimates, signs, slopes
from checkers.search.real.bisection import Bisection, box_of
from checkers.search.real.forms import Atlas, Range, is_relation, transcendentals
from checkers.search.real.line import Line
from checkers.search.real.plans import MAIN, SIDE, Plan, Ranked, done
from checkers.search.real.samples import difference
from checkers.search.refine import EFFORT, by_smt

Moves = Iterator[Plan | None]
Solver = Callable[[float, int], list[Plan]]
_WIDTH = 4


def _guarded(*sources: Iterable[Plan]) -> Iterator[Plan]:
    """A source that meets a term too large to handle just ends."""
    for source in sources:
        with suppress(Rejected):
            yield from source


def _best_first(*sources: Iterable[Ranked]) -> Iterator[Plan]:
    found: list[Ranked] = []
    for source in sources:
        with suppress(Rejected):
            found.extend(source)
    seen = set()
    for _, move in sorted(found, key=lambda ranked: ranked.weight):
        with suppress(Rejected):
            plan = move if isinstance(move, Plan) else move()
            if plan not in seen:
                seen.add(plan)
                yield plan
        if len(seen) > _WIDTH:
            return


def for_goal(goal: Goal, atlas: Atlas, is_side: bool, lean: bool) -> Moves:
    """Moves from best to worst. The engine stops at the first that works, so each is worked out only on demand."""
    budget = atlas.budget

    def solver(units: float, rounds: int, effort: int = EFFORT) -> list[Plan]:
        return done(by_smt(goal, budget.part(units), rounds=rounds, lean=lean, effort=effort, linear_first=False))

    is_algebraic = not transcendentals(goal.claim)
    if is_side or is_algebraic:
        yield from solver(60, 3)
    over = atlas.range(goal)
    if any(atom.op in cases.OPAQUE for atom in function_atoms(goal.terms)):
        yield from _guarded(cases.named_atoms(goal, over, cases.OPAQUE))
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
        yield from _guarded(
            exact, cases.fixed_variables(goal, over), cases.connectives(goal, over, SIDE if is_side else MAIN)
        )
        yield from solver(100, 6)
    yield from (None, None)
    yield from solver(600, 14, 10 * EFFORT)


def _for_inequality(goal: Goal, over: Range, solver: Solver) -> Moves:
    f = difference(goal.claim)
    yield from _guarded(
        signs.identity(goal, over) if over.cloud.sign(f) == 0 else (),
        cases.fixed_variables(goal, over),
        cases.zero_bases(goal, over),
        cases.branchings(goal, over),
        cases.named_atoms(goal, over, frozenset({"floor"})),
    )
    line = Line(goal, over, 500) if len(goal.variables) == 1 else None
    if line:
        yield from _guarded(line.enclosure())
    form = over.form(f)
    is_normal = form is not None and signs.is_normal(goal, form)
    factoring = [] if is_normal else [Ranked(over.weight(f), plan) for plan in _guarded(signs.by_factors(goal, over))]
    if factoring:
        yield from _best_first(factoring, signs.logarithms(goal, over))
    yield from _best_first(
        slopes.slides(goal, over),
        () if factoring else signs.logarithms(goal, over),
        signs.exponentials(goal, over),
        signs.squares(goal, over),
        line.cuts() if line else changes.simplifying(goal, over),
    )
    yield from solver(100, 6)
    yield from _best_first(
        estimates.estimates(goal, over),
        slopes.turning_points(goal, over),
        changes.simplifying(goal, over) if line else (),
        changes.reciprocals(goal, over),
    )
    yield from _guarded(cases.alternatives(goal, over), cases.least_integers(goal, over), cases.contraposed(goal, over))
    if not line and over.cloud.strict_sign(f) and len(goal.variables) <= 4:
        yield None
        yield from filter(None, [Bisection(goal, box_of(goal, over), over.budget.part(700)).plan()])
