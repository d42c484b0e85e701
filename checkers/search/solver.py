"""Asks z3 within a budget, and reads back models and unsatisfiable cores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import z3

from checkers.kernel.smt import Query, solve
from checkers.language.numbers import read_rational
from checkers.language.terms import Term
from checkers.search.budget import Budget

_START_UNITS = 4
_EFFORT_PER_UNIT = {"linear": 2000, "smt": 300, "nlsat": 1000}
_MAX_SECONDS = 1.0
_MAX_REMEMBERED = 1 << 14
_refuted: dict[tuple[str, str, int], float] = {}


@dataclass
class Answer:
    """`core` holds the positions of the assertions that an `unsat` needs, where that was asked for."""

    status: str
    query: Query
    solver: z3.Solver | None = None
    core: Sequence[int] = ()

    @cached_property
    def model(self) -> dict[Term, Fraction]:
        """After `sat`, a value for each numeric atom that z3 gave one."""
        assert self.solver is not None
        model = self.solver.model()
        found = {declaration.name(): model[declaration] for declaration in model.decls()}
        values = {atom: _rational(found.get(name)) for atom, name in self.query.atoms.items() if not atom.is_formula}
        return {atom: value for atom, value in values.items() if value is not None}


def _rational(value: z3.ExprRef | None) -> Fraction | None:
    if isinstance(value, z3.AlgebraicNumRef):
        value = value.approx(20)
    return read_rational(value.as_string()) if isinstance(value, z3.RatNumRef) else None


def _units(solver: z3.Solver, query: Query) -> float:
    effort = float(solver.statistics().get_key_value("rlimit count"))
    return _START_UNITS + effort / _EFFORT_PER_UNIT[query.engine]


def _seconds(budget: Budget) -> float:
    return max(0.001, min(budget.seconds_left, _MAX_SECONDS))


def ask(query: Query, effort: int, budget: Budget) -> Answer:
    """Run the query just as the kernel will, which then need not run it again."""
    key = (query.text, query.engine, effort)
    if key in _refuted:
        budget.spend(_refuted[key])  # the same as the first time, so that no answer depends on earlier work
        return Answer("unsat", query)
    status, solver = solve(query, effort, _seconds(budget))
    units = _units(solver, query)
    if status == "unsat" and len(_refuted) < _MAX_REMEMBERED:
        _refuted[key] = units
    budget.spend(units)
    return Answer(status, query, solver)


def ask_for_core(query: Query, effort: int, budget: Budget) -> Answer:
    """As `ask`, with a switch on each hypothesis. An `unsat` from here has yet to be confirmed by `ask`."""
    *hypotheses, negated_claim = query.assertions
    switched = [f"(declare-const h{i} Bool)(assert (=> h{i} {h}))" for i, h in enumerate(hypotheses)]
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.set("rlimit", effort, "timeout", max(1, int(1000 * _seconds(budget))))
    solver.from_string("\n".join([*query.preamble, *switched, f"(assert {negated_claim})"]))
    status = str(solver.check(*(z3.Bool(f"h{i}", context) for i in range(len(hypotheses)))))
    core = sorted(int(switch.decl().name()[1:]) for switch in solver.unsat_core()) if status == "unsat" else []
    budget.spend(_units(solver, query))
    return Answer(status, query, solver, core)
