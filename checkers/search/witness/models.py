"""Candidate points from z3, for goals with many constraints or a narrow failure.

z3 sees only polynomials. So the variables inside other functions are fixed first, and it solves for the rest.
"""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction

import z3

from checkers.kernel.canonical import MAX_DEGREE
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.kernel.smt import Query
from checkers.language.numbers import read_rational
from checkers.language.terms import (
    CONNECTIVES,
    FALSE,
    TRUE,
    ZERO,
    Term,
    conj,
    conjuncts,
    eq,
    le,
    lt,
    negate,
    num,
    substitute,
    subterms,
    variables,
)
from checkers.numeric.candidates import simplest
from checkers.numeric.evaluate import Meter, Program, fraction
from checkers.numeric.solve import solve
from checkers.numeric.space import Witness, closed_value
from checkers.search.budget import Budget
from checkers.search.refine import degree

_POLYNOMIAL = CONNECTIVES | {"lt", "le", "eq", "add", "sub", "mul", "div", "neg", "abs", "min", "max", "ite"}
_EFFORT_PER_UNIT = 2000
_MAX_EFFORT = 60_000
_MAX_DEGREE = 12  # beyond this z3 can run for seconds without counting its work
_WOBBLE = Fraction(1, 10**12)
_ALLOWANCE = 50_000


class Models:
    """The goal's failure as a system of constraints, less the variables that an equation defines."""

    def __init__(self, goal: Goal) -> None:
        self.unknowns = goal.variables
        self.defined: Witness = {}
        self.formulas = list(conjuncts(*goal.hypotheses, negate(goal.claim)))
        while definition := next(_definitions(self.formulas), None):
            formula, value = definition
            self.defined = {v: substitute(t, value) for v, t in self.defined.items()} | value
            self.formulas = list(conjuncts(*(lower(substitute(f, value)) for f in self.formulas if f != formula)))
        self.inner = variables(*_atoms(self.formulas))

    def relaxed(self, budget: Budget) -> Witness | None:
        """Values for the inner variables, from a model that knows little about the functions."""
        atoms = _atoms(self.formulas)
        known = [f for atom in atoms for f in _facts(atom)]
        model = _model([*self.formulas, *known], budget, [a for a in atoms if a.op == "floor"])
        return None if model is None else {v: model.get(v, ZERO) for v in self.inner}

    def completed(self, fixed: Witness, budget: Budget) -> Witness | None:
        """A point with the given values of the inner variables."""
        formulas = [lower(substitute(f, fixed)) for f in self.formulas]
        meter = Meter(_ALLOWANCE)
        closed = [t for t in subterms(*formulas, enter=lambda t: bool(t.free)) if t.is_formula and not t.free]
        atoms = _atoms(f for f in formulas if f.free)
        values = Program([*closed, *atoms], [], meter)([])
        budget.spend(meter.read() + 0.1 * len(formulas))
        truths = {f: FALSE if margin < 0 else TRUE for f, margin in zip(closed, values, strict=False)}
        # Both of two opposite changes to each irrational must do, so that the rounding cannot matter.
        rng, above, below = random.Random(0), dict(truths), dict(truths)
        for atom, value in zip(atoms, values[len(closed) :], strict=True):
            if atom.is_formula:
                continue
            centre = fraction(value)
            if centre is None:
                above[atom] = below[atom] = ZERO
            elif value.is_exact() or closed_value(atom).op == "num":
                above[atom] = below[atom] = num(centre) if value.is_exact() else closed_value(atom)
            else:
                reach = abs(centre) * _WOBBLE * rng.randrange(100, 1000) / 100
                above[atom], below[atom] = (num(_near(centre + side * reach)) for side in (1, -1))
        both_ways = conjuncts(*(lower(_replaced(f, table)) for f in formulas for table in (above, below)))
        model = None if FALSE in both_ways else _model(both_ways, budget, [])
        if model is None:
            return None
        free = {v: fixed.get(v) or model.get(v, ZERO) for v in self.unknowns if v not in self.defined}
        return free | {v: closed_value(substitute(t, free)) for v, t in self.defined.items()}


def _definitions(formulas: list[Term]) -> Iterator[tuple[Term, Witness]]:
    for formula in (f for f in formulas if f.op == "eq"):
        for v in sorted(variables(formula), key=lambda v: v not in formula.args):
            found = solve(formula, v)
            if len(found) == 1 and found[0].slope.op == "num" and (v.op == "real" or is_integer(found[0].value)):
                yield formula, {v: found[0].value}


def _is_polynomial(term: Term) -> bool:
    if term.op == "pow":
        return 0 < abs(literal_integer(term.args[1]) or 0) <= MAX_DEGREE
    return term.op in _POLYNOMIAL or term.op == "num" or term.is_variable


def _atoms(formulas: Iterable[Term]) -> list[Term]:
    return [t for t in subterms(*formulas, enter=_is_polynomial) if not _is_polynomial(t)]


def _facts(atom: Term) -> list[Term]:
    if not atom.free and not atom.is_formula and (x := fraction(Program([atom], [], Meter(_ALLOWANCE))([])[0])):
        return [eq(atom, _near(x))]
    if atom.op == "exp":
        return [lt(0, atom), le(1 + atom.args[0], atom)]
    if atom.op == "floor":
        return [le(atom, atom.args[0]), lt(atom.args[0], atom + 1)]
    if atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].value == Fraction(1, 2):
        return [le(0, atom), eq(atom * atom, atom.args[0])]
    return []


def _near(x: Fraction) -> Fraction:
    reach = abs(x) * _WOBBLE / 1000
    return simplest(x - reach, x + reach) if x else x


def _replaced(term: Term, table: dict[Term, Term]) -> Term:
    return table[term] if term in table else term.with_args(_replaced(a, table) for a in term.args)


def _model(formulas: Iterable[Term], budget: Budget, whole_atoms: list[Term]) -> Witness | None:
    constraints = conjuncts(conj(*formulas))
    if degree(constraints) > _MAX_DEGREE:
        return None
    query = Query(Goal(constraints, FALSE), "smt")
    names = {t: name for t, name in query.atoms.items() if t.is_variable}
    integers = [name for t, name in query.atoms.items() if t.op == "int" or t in whole_atoms]
    context = z3.Context()
    for solver, whole in ((z3.SimpleSolver(ctx=context), integers), (z3.Tactic("qfnra-nlsat", context).solver(), [])):
        solver.set("rlimit", int(min(_MAX_EFFORT, max(5, budget.left) * _EFFORT_PER_UNIT)))
        solver.set("timeout", max(1, int(1000 * budget.seconds_left)))
        solver.from_string(query.text + "".join(f"(assert (is_int {name}))" for name in whole))
        answer = solver.check()
        budget.spend(3 + solver.statistics().get_key_value("rlimit count") / _EFFORT_PER_UNIT)
        if answer == z3.sat:
            model = solver.model()
            return {v: _value(model.eval(z3.Real(name, context), True), v) for v, name in names.items()}
        if answer == z3.unsat:
            break
    return None


def _value(number: z3.ExprRef, v: Term) -> Term:
    if z3.is_algebraic_value(number):
        rough = read_rational(number.approx(30).as_string())
        coefficients = [read_rational(c.as_string()) for c in number.poly()]
        if len(coefficients) == 3 and v.op == "real":
            c, b, a = coefficients
            root = num((b * b - 4 * a * c) / (4 * a * a)) ** Fraction(1, 2)
            return -b / (2 * a) + root if rough > -b / (2 * a) else -b / (2 * a) - root
    else:
        rough = read_rational(number.as_string())
    return num(round(rough) if v.op == "int" else rough)
