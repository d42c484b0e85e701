"""Each way in which the kernel computes with terms, against the oracle on random terms."""

from fractions import Fraction

import pytest
import z3
from flint import ctx, fmpq
from gmpy2 import mpq

from checkers.kernel.boxes import MEAN_VALUE, PLAIN, evaluator_over
from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.domain import conditions
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.field import MAX_ATOMS, Field
from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.smt import ENGINES, Query
from checkers.language.numbers import to_flint
from checkers.language.terms import call, conj, negate, substitute, subterms
from tests.soundness import cases
from tests.soundness.cases import M, N, X, Y
from tests.soundness.oracle import NOISE, Oracle, Undefined, same
from tests.soundness.properties import holds_on_random_cases


def contains(found, value):
    slack = 0 if isinstance(value, mpq) else NOISE * (1 + abs(value))
    if isinstance(found, fmpq):
        return abs(mpq(int(found.p), int(found.q)) - value) <= slack
    with ctx.workprec(1024):
        below, above = (to_flint(Fraction(*map(int, mpq(value + d).as_integer_ratio()))) for d in (-slack, slack))
        return not (found.lo > above or found.hi < below)


def random_box(rng, variables, widths=(0, "1/1000", "1/16", "1/2", 3, 40, None)):
    """A box, some of whose ends are infinite, and points of it that include its corners."""
    box, points = {}, [{} for _ in range(5)]
    for v in variables:
        centre = cases.number(rng, v.op)
        left, right = (None if (w := rng.choice(widths)) is None else Fraction(w) for _ in range(2))
        if v.op == "int":
            left, right = (None if w is None else w // 1 for w in (left, right))
        box[v] = (None if left is None else centre - left, None if right is None else centre + right)
        low, high = centre - (50 if left is None else left), centre + (50 if right is None else right)
        for point in points:
            x = rng.choice([low, high, centre, low + (high - low) * Fraction(rng.randint(0, 97), 97)])
            point[v] = x // 1 if v.op == "int" else x
    return box, points


def test_lowering_keeps_the_value():
    def check(rng):
        term, at = cases.term(rng), Oracle(cases.point(rng))
        assert is_core(lower(term)) and lower(lower(term)) == lower(term), term
        assert same(at.value(lower(term)), at.value(term)), (term, at.point)
        assert not is_integer(term) or at.value(term).denominator == 1, (term, at.point)
        return True

    holds_on_random_cases("lowering", 500, check)


def test_the_normal_form_keeps_value_and_truth():
    def check(rng):
        ops = rng.choice([cases.EVERYTHING, (*cases.FIELD, "sum")])
        term, formula, at = cases.term(rng, 4, ops), cases.formula(rng, 2, ops), Oracle(cases.point(rng))
        assert same(at.value(canonical(lower(term))), at.value(term)), (term, at.point)
        assert at.truth(canonical(lower(formula))) == at.truth(formula), (formula, at.point)
        return True

    holds_on_random_cases("normal form", 300, check)


def test_substitution_captures_nothing():
    def check(rng):
        term, point = cases.term(rng, 3, ("add", "mul", "sum", "prod")), cases.point(rng)
        values = {v: cases.term(rng, 1, ("add", "neg"), (N, X, cases.K, cases.J)) for v in (X, Y, N)}
        moved = {**point, **{v: Oracle(point).value(t) for v, t in values.items()}}
        assert same(Oracle(point).value(substitute(term, values)), Oracle(moved).value(term)), (term, values)
        return True

    holds_on_random_cases("substitution", 200, check)


def test_the_domain_is_exactly_where_a_formula_is_defined():
    def check(rng):
        formula, point = cases.formula(rng), cases.point(rng)
        needs = conditions(formula)
        claimed = Oracle(point).truth(conj(*(c.formula for c in needs if not c.bound)))
        try:
            Oracle(point, strict=True).truth(formula)
        except Undefined:
            assert not claimed or any(c.bound for c in needs), (formula, point)
        else:
            assert claimed, (formula, point)
        return True

    holds_on_random_cases("domains", 400, check)


def test_a_value_at_a_point_is_exact_or_enclosed():
    def check(rng):
        term, point = cases.term(rng, 4), cases.point(rng)
        with ctx.workprec(rng.choice([2, 8, 53, 64, 256])):
            found = Evaluator({v: to_flint(x) for v, x in point.items()}).value(lower(term))
        assert contains(found, Oracle(point).value(term)), (term, point, found)
        return True

    holds_on_random_cases("values at a point", 600, check, share=0.3)


def test_an_enclosure_holds_over_its_box():
    def check(rng):
        term, (box, points) = cases.term(rng), random_box(rng, (X, Y, N, M))
        with ctx.workprec(rng.choice([2, 8, 53, 64, 256])):
            found = evaluator_over(box).value(lower(term))
        for point in points:
            assert contains(found, Oracle(point).value(term)), (term, box, point, found)
        return True

    holds_on_random_cases("plain enclosures", 600, check, share=0.25)


@pytest.mark.parametrize("name", ["mean-value", "Taylor"])
def test_a_sharper_form_never_excludes_a_value_that_is_taken(name):
    def check(rng):
        variables = (X, rng.choice([Y, N])) if name == "mean-value" else (X,)
        term = lower(cases.term(rng, 3, cases.SMOOTH, variables))
        box, points = random_box(rng, variables, ("1/1000", "1/16", "1/4", 1))
        values = [Fraction(*map(int, mpq(Oracle(p).value(term)).as_integer_ratio())) for p in points]
        margin = Fraction(1, 2**200) * (1 + max(map(abs, values)))
        with ctx.workprec(rng.choice([16, 64, 256])):
            over = evaluator_over(box, MEAN_VALUE if name == "mean-value" else rng.choice([2, 3, 5, 8, 24]))
            assert over.truth(call("le", term, max(values) - margin)) is not True, (term, box)
            assert over.truth(call("lt", term, min(values) + margin)) is not False, (term, box)
            return evaluator_over(box, PLAIN).value(term) is not None and term.free

    holds_on_random_cases(f"{name} enclosures", 300, check, share=0.3)


def test_a_formula_settled_over_a_box_has_that_truth_at_its_points():
    def check(rng):
        formula, (box, points) = cases.formula(rng), random_box(rng, (X, Y, N, M))
        holds = evaluator_over(box, rng.choice([PLAIN, MEAN_VALUE, 4])).truth(lower(formula))
        assert holds is None or all(Oracle(p).truth(formula) == holds for p in points), (formula, box)
        return holds is not None

    holds_on_random_cases("truth over a box", 400, check, share=0.15)


def test_a_derivative_is_the_slope_wherever_it_is_claimed_to_exist():
    def check(rng):
        f, point, step = lower(cases.term(rng, 3, cases.SMOOTH, (X, X, X, Y, N))), cases.point(rng), Fraction(1, 2**60)
        at, sides = Oracle(point), [Oracle({**point, X: point[X] + h}) for h in (step, -step)]
        if X not in f.free or not at.truth(regularity(f, X, smooth=True)):
            return False
        if any(abs(at.value(part)) > 10**8 for part in subterms(f)):
            return False  # the step is too coarse for sin(x^x) at 20
        slope = at.value(derivative(f, X))
        for side, h in zip(sides, (step, -step), strict=True):
            quotient = (side.value(f) - at.value(f)) / mpq(h)
            assert abs(quotient - slope) <= (1 + abs(slope) + abs(at.value(f))) / 10**6, (f, point)
        return True

    holds_on_random_cases("derivatives", 500, check, share=0.25)


def test_a_function_has_no_jump_where_it_is_claimed_to_be_continuous():
    def check(rng):
        f, point = lower(cases.term(rng, 2, cases.EVERYTHING, (X, X, Y, N))), cases.point(rng)
        at, near = Oracle(point), Oracle({**point, X: point[X] + Fraction(rng.choice([1, -1]), 2**90)})
        if X not in f.free or not all(side.truth(regularity(f, X, smooth=False)) for side in (at, near)):
            return False
        assert abs(near.value(f) - at.value(f)) <= (1 + abs(at.value(f))) / 4 or at.value(f) == 0, (f, point)
        assert at.value(f) != 0 or abs(near.value(f)) < 0.999, (f, point)
        return True

    holds_on_random_cases("continuity", 400, check, share=0.15)


def test_a_rational_function_equals_its_term_where_the_divisors_are_nonzero():
    def check(rng):
        term, at = lower(cases.term(rng, 4, (*cases.FIELD, *cases.FIELD, "abs", "floor", "sum"))), cases.point(rng)
        field, oracle = Field(), Oracle(at)
        ratio = field.ratio(term)
        if any(oracle.value(divisor) == 0 for divisor in field.divisors):
            return False
        values = [oracle.value(atom) for atom in field.atoms]
        if not all(isinstance(x, mpq) for x in values):
            return False
        arguments = [fmpq(0)] * (MAX_ATOMS - len(values)) + [fmpq(str(x)) for x in reversed(values)]
        assert contains(ratio.top(*arguments) / ratio.bottom(*arguments), oracle.value(term)), (term, at)
        return True

    holds_on_random_cases("rational functions", 300, check, share=0.4)


@pytest.mark.parametrize("engine", ENGINES[:2])
def test_a_real_counterexample_satisfies_the_solver_query(engine):
    def check(rng):
        ops = (*cases.FIELD, *cases.FIELD, "abs", "min", "max", "floor", "ite", "sum", "binomial")
        at = Oracle(cases.point(rng))
        true = [f if at.truth(f) else negate(f) for f in (lower(cases.formula(rng, 3, ops)) for _ in range(2))]
        hidden = [t for t in subterms(*true) if rng.random() < 0.05]
        query = Query(Goal.of(true[:1], negate(true[1])), engine, hidden)
        values = {name: at.value(atom) for atom, name in query.atoms.items()}
        if not all(isinstance(x, mpq) for x in values.values()):
            return False
        pairs = [(z3.Real(name), z3.RealVal(str(x))) for name, x in values.items()]
        assertions = z3.And(*z3.parse_smt2_string(query.text))
        assert z3.is_true(z3.simplify(z3.substitute(assertions, *pairs))), (true, at.point)
        return True

    holds_on_random_cases(f"solver queries ({engine})", 100, check, share=0.4)
