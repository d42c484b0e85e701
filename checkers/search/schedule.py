"""The tactic for scalar goals: which of the others is tried when."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from checkers.kernel.certificate import Goal
from checkers.language.terms import ZERO, conj, conjuncts
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import (
    ANALYTIC,
    DISCRETE,
    atoms,
    floors_of,
    function_atoms,
    is_inequality,
    is_root,
    is_scalar,
    open_atoms,
    transcendentals,
)
from checkers.search.context import Context
from checkers.search.discrete import binomial_rows, enumeration, factorials, finite_sums, products
from checkers.search.discrete.bounding import by_order
from checkers.search.discrete.induction import by_induction, by_plain_induction
from checkers.search.discrete.infinite_series import by_series
from checkers.search.inspection import is_evident
from checkers.search.instances import sign_lemmas
from checkers.search.plans import (
    MAIN,
    USE,
    Apply,
    Only,
    Plan,
    Ranked,
    Tactic,
    best_first,
    done,
    have,
    in_turn,
    nested_at_most,
)
from checkers.search.positivity import by_signs
from checkers.search.real import (
    absorption,
    approximants,
    cases,
    chains,
    elimination,
    monomials,
    new_variables,
    signs,
    slopes,
    squares,
)
from checkers.search.real.bisection import Bisection, box_of
from checkers.search.real.one_variable import OneVariable
from checkers.search.refine import by_linear, by_smt, degree
from checkers.search.routine import by_solver

Plans = Iterator[Plan | None]

# Each tactic in its turn, with how deeply it may nest, and for which claims about finite sums or factorials.
_ON_FINITE: list[tuple[Tactic, int, str]] = [
    (finite_sums.by_writing_out, 3, "sums"),
    (finite_sums.by_shifting, 2, "sums"),
    (enumeration.by_short_range, 3, "any"),
    (binomial_rows.by_binomial_theorem, 2, "sums"),
    (binomial_rows.by_tilting, 1, "sums"),
    (finite_sums.by_terms, 2, "sums"),
    (factorials.by_polynomial, 3, "any"),
    (factorials.by_cancelling, 2, "no sums"),
    (finite_sums.by_integral, 2, "exponent"),
    (products.by_telescoping, 2, "sums"),
    (binomial_rows.by_tilting, 1, "no sums"),
    (by_induction, 1, "any"),
    (finite_sums.by_closed_form, 2, "sums"),
    (finite_sums.by_whole_series, 2, "sums"),
    (finite_sums.by_integral, 2, "sums"),
    (products.by_sum_of_factors, 2, "sums"),
    (finite_sums.by_simpler_terms, 1, "sums"),
    (factorials.by_stirling, 3, "no sums"),
    (chains.substitutions, 3, "inequality"),
    (cases.branchings, 2, "inequality"),
    (by_plain_induction, 1, "any"),
    (enumeration.by_range, 2, "any"),
]
_ON_INTEGERS: list[tuple[Tactic, int]] = [
    (enumeration.by_short_range, 3),
    (by_induction, 2),
    (enumeration.by_gaps, 1),
    (enumeration.by_range, 2),
    (by_plain_induction, 1),
]
_NESTING = 3  # of the other tactics that could recur


def propose(goal: Goal, context: Context) -> Plans:
    if not is_scalar(goal):
        return
    yield from in_turn(new_variables.unshifted(goal, context))
    if atoms(ANALYTIC, goal.claim):
        yield from by_solver(goal, context, tuned.SHORT)
    elif open_atoms(goal.claim):
        yield from _on_discrete_atoms(goal, context)
    elif any(x.op == "int" for x in goal.claim.free):
        yield from _on_integers(goal, context)
    else:
        yield from _on_reals(goal, context)


def _each(goal: Goal, context: Context, *tactics: tuple[Tactic, int]) -> Plans:
    """Each tactic comes with how deeply it may nest."""
    for tactic, times in tactics:
        yield from in_turn(nested_at_most(times, tactic)(goal, context))


def _on_discrete_atoms(goal: Goal, context: Context) -> Plans:
    """Sums, series and factorials."""
    claim, own = goal.claim, set(open_atoms(goal.claim))
    present = {t.op for t in own}
    if claim.op == "and":
        yield from done(by_linear(goal, context.budget))
        yield Apply("both", children=(MAIN,))
        return
    yield from factorials.by_known_values(goal, context)
    if not own.issuperset(open_atoms(*goal.hypotheses)):
        yield Only(lambda h: own.issuperset(open_atoms(h)), MAIN)
    if (sign_lemmas(claim) and (not is_inequality(claim) or ZERO in claim.args)) or not own.isdisjoint(
        open_atoms(*goal.hypotheses)
    ):
        yield from done(by_smt(goal, context.budget, tuned.WITH_LEMMAS))
    yield from _each(goal, context, (by_order, _NESTING))
    if len(claim.free) == 1 and floors_of(claim) and "series" not in present:
        # Evaluation settles a floor at once, where naming it would lead to a long search.
        yield from in_turn(enumeration.by_short_range(goal, context))
    if is_inequality(claim) and "series" not in present:
        yield from in_turn(
            cases.fixed_variables(goal, context),
            enumeration.by_residues(goal, context),
            cases.named_floors(goal, context) if floors_of(claim) else (),
            cases.signed_bases(goal, context),
            new_variables.named_parts(goal, context),
            cases.branchings(goal, context) if not present & {"sum", "prod"} else (),
        )
    if "series" in present:
        yield from _each(goal, context, (by_series, _NESTING))
    else:
        kinds = {"sums" if present & {"sum", "prod"} else "no sums", *["inequality"] * is_inequality(claim)}
        # The step of an induction would have such an exponent too, and be no easier.
        if any(t.args[1].free - {s.args[1]} for s in own if s.op == "sum" for t in atoms(["pow"], s.args[0])):
            kinds.add("exponent")
        yield from _each(goal, context, *(row[:2] for row in _ON_FINITE if row[2] in ("any", *kinds)))
    yield None
    yield from _with_opaque_atoms(goal, context)


def _with_opaque_atoms(goal: Goal, context: Context) -> Plans:
    yield from in_turn(cases.named_atoms(goal, context))
    yield from by_solver(goal, context, tuned.ON_OPAQUE)


def _on_integers(goal: Goal, context: Context) -> Plans:
    """Tactics for reals go first, and more of them if the claim seems to hold between the integers too."""
    as_reals = _on_reals(goal, context)
    yield from islice(as_reals, 1)
    if forgetting := list(enumeration.as_reals(goal, context)):
        yield from chain(islice(as_reals, 1), forgetting)
    yield from _each(goal, context, *_ON_INTEGERS)
    yield from as_reals


def _on_reals(goal: Goal, context: Context) -> Plans:
    claim = goal.claim
    if len(left := [part for part in conjuncts(claim) if not is_evident(part, goal)]) < len(conjuncts(claim)):
        yield have(conj(*left), MAIN, USE)
        return
    if claim.op == "and":
        yield from done(by_signs(goal, context.budget))
        yield from cases.connectives(goal, context, USE)
    yield from in_turn(cases.idle_hypotheses(goal, context), _easy(goal, context))
    yield from cases.nearby_hypotheses(goal, context)
    if atoms(DISCRETE, *goal.hypotheses):
        yield Only(lambda h: not atoms(DISCRETE, h), MAIN)
    if atoms(DISCRETE, *goal.terms):
        yield from factorials.by_known_values(goal, context)
        yield from _with_opaque_atoms(goal, context)
        return
    samples = context.samples
    if not samples.allows(claim):
        return
    if not samples or not claim.args:
        yield from by_solver(goal, context, tuned.MEDIUM)
        yield from in_turn(cases.contraposed(goal, context))
    elif is_inequality(claim):
        yield from _on_inequality(goal, context)
    else:
        exact = signs.vanishing(goal, context) if claim.op == "eq" else ()
        yield from in_turn(exact, cases.fixed_variables(goal, context), cases.connectives(goal, context))
        yield from by_solver(goal, context, tuned.MEDIUM)
    yield from (None, None)
    yield from by_solver(goal, context, tuned.LAST_RESORT)


def _has_few_atoms(goal: Goal) -> bool:
    return len(goal.variables) + len(function_atoms(goal.terms)) <= tuned.FEW_ATOMS


def _easy(goal: Goal, context: Context) -> Plans:
    """z3 on a small algebraic claim, or on a bound for a single function."""
    claim, hard = goal.claim, transcendentals(goal.claim)
    is_single = len(hard) == 1 and is_inequality(claim) and len(atoms_of(difference(claim))) == 1
    is_algebraic = not hard and (_has_few_atoms(goal) or degree(goal.terms) <= 2) and claim.op != "and"
    if claim.op == "eq" and floors_of(claim):
        yield from by_solver(goal, context, tuned.SHORT)
    if not claim.free or not (is_single or is_algebraic):
        return
    yield from done(by_signs(goal, context.budget))
    has_high_roots = any(is_root(t) and t.free and t.args[1].value.denominator > 2 for t in function_atoms([claim]))
    if len(goal.variables) > 1 and not has_high_roots:
        yield from by_solver(goal, context, tuned.BRIEF if is_single else tuned.SHORT)
    elif is_algebraic and not has_high_roots:
        yield from by_solver(goal, context, tuned.SHORT._replace(rounds=1))


def _lighter(plans: Iterable[Ranked], limit: float) -> Iterator[Ranked]:
    return (ranked for ranked in plans if ranked.weight < limit)


def _on_polynomial(goal: Goal, context: Context) -> Plans:
    """The claim in its normal form, with its atoms as unknowns. z3 is quick only on very few of them."""
    f = difference(goal.claim)
    is_algebraic = not transcendentals(f)
    suits_z3 = not transcendentals(*goal.terms) and _has_few_atoms(goal)
    suits_squares = is_algebraic and len(f.free) >= tuned.FEW_ATOMS - 1 and squares.is_balanced(f)
    if suits_z3 and not (suits_squares and len(f.free) == tuned.FEW_ATOMS):
        yield from by_solver(goal, context, tuned.ON_POLYNOMIAL)
    if degree([f]) > 1 and (context.samples.strict_sign(f) or is_algebraic):
        yield from monomials.termwise(goal, context)
    if suits_squares:
        yield from squares.sums_of_squares(goal, context)
    if suits_z3:
        yield from by_solver(goal, context, tuned.ON_POLYNOMIAL)


def _on_inequality(goal: Goal, context: Context) -> Plans:
    f, samples = difference(goal.claim), context.samples
    yield from in_turn(
        signs.vanishing(goal, context) if samples.sign(f) == 0 else (),
        cases.fixed_variables(goal, context),
        cases.two_sided(goal),
        new_variables.named_bases(goal, context),
        absorption.own_logarithms(goal, context),
        chains.links(goal, context),
        chains.shares(goal, context) if len(f.free) > tuned.FEW_ATOMS else (),
        islice(chains.substitutions(goal, context), 2),
        slopes.two_points(goal, context),
        new_variables.named_parts(goal, context),
        cases.signed_bases(goal, context),
        cases.zero_bases(goal, context),
        cases.branchings(goal, context),
        cases.floors(goal, context),
        cases.named_floors(goal, context),
    )
    yield from in_turn(approximants.by_tangents(goal, context), approximants.to_algebra(goal, context))
    line = OneVariable(goal, context) if len(goal.variables) == 1 and f.free else None
    if line:
        yield from in_turn(line.enclosure())
    form, before = context.form(f), context.weight(f)

    def approximations() -> Iterator[Ranked]:
        return _lighter(approximants.estimates(goal, context), tuned.APPROXIMANT_GAIN * before)

    if form is None or not signs.is_normal(goal, form):
        factoring = [Ranked(tuned.FACTORING_GAIN * before, p) for p in in_turn(signs.by_factors(goal, context)) if p]
        # Some tactics do better on the claim as written, before its arguments are taken apart.
        rivals = []
        if before > tuned.LIGHT or transcendentals(*goal.hypotheses):
            rivals.append(_lighter(signs.logarithms(goal, context), before))
        if any(is_root(side) and side.free for side in goal.claim.args) and ZERO not in goal.claim.args:
            rivals.append(signs.squaring(goal, context, as_written=True))
        if before > tuned.HEAVY and not line:
            rivals += [approximants.root_sums(goal, context), approximations()]
        yield from best_first(factoring, *rivals)
    elif not line:
        yield from in_turn(_on_polynomial(goal, context))
    enough = tuned.CLEAR_GAIN * before
    yield from best_first(
        elimination.eliminations(goal, context),
        () if line else approximants.root_sums(goal, context),
        _lighter(signs.logarithms(goal, context), before),
        slopes.slides(goal, context),
        line.expansions() if line else (),
        signs.exponentials(goal, context),
        signs.squaring(goal, context),
        line.cuts() if line else new_variables.absorbing(goal, context),
        () if line or (before < tuned.HEAVY and len(f.free) < 3) else approximations(),
        enough=min(enough, tuned.LOCAL_WEIGHT + 1) if line else enough,
        limit=tuned.SETBACK * max(before, 2 * tuned.HEAVY),
    )
    if 2 < len(f.free) <= tuned.FEW_ATOMS:
        yield from in_turn(chains.shares(goal, context))
    yield from best_first(
        slopes.turning_points(goal, context),
        approximants.estimates(goal, context),
        signs.logarithms(goal, context),
        enough=enough,
    )
    yield from by_solver(goal, context, tuned.MEDIUM)
    if not line and not transcendentals(f) and not squares.is_balanced(f):
        yield from in_turn(squares.sums_of_squares(goal, context))
    yield from in_turn(cases.contraposed(goal, context))
    if not line and samples.strict_sign(f) and len(goal.variables) <= tuned.FEW_ATOMS:
        yield None
        yield from filter(None, [Bisection(goal, box_of(goal, context), context.budget.part(tuned.BOX_UNITS)).plan()])
