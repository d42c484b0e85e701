"""Asks z3 within a budget, and reads back models and unsatisfiable cores."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import z3

from checkers.kernel.smt import Query, is_unsatisfiable, solve
from checkers.language.numbers import read_rational
from checkers.language.terms import Term
from checkers.search.budget import Budget

_START_UNITS, _LINEAR_UNITS = 5, 2.5
_CHARACTERS_PER_UNIT = 1000
_EFFORT_PER_UNIT = {"linear": 2000, "smt": 250, "nlsat": 1000}
_MAX_SECONDS = 1.0
_MAX_REMEMBERED = 1 << 12


class Answer(NamedTuple):
    status: str
    units: float
    values: Mapping[str, Fraction]  # after `sat`, by z3's names
    core: Sequence[int] = ()  # after `unsat`, the positions of the hypotheses needed, if those were asked for

    def model(self, query: Query) -> dict[Term, Fraction]:
        return {atom: self.values[name] for atom, name in query.atoms.items() if name in self.values}


_answers: dict[tuple[str, str, int, bool], Answer] = {}


def _answer(status: str, solver: z3.Solver, query: Query) -> Answer:
    statistics = solver.statistics()
    effort = statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
    values = {}
    if status == "sat":
        model = solver.model()
        for name in (d for d in model.decls() if d.name().startswith("v")):
            value = model[name]
            value = value.approx(20) if isinstance(value, z3.AlgebraicNumRef) else value
            if isinstance(value, z3.RatNumRef):
                values[name.name()] = read_rational(value.as_string())
    return Answer(status, _START_UNITS + effort / _EFFORT_PER_UNIT[query.engine], values)


def _as_the_kernel_will(query: Query, effort: int, seconds: float) -> Answer:
    return _answer(*solve(query, effort, seconds), query)


def _with_switches(query: Query, effort: int, seconds: float) -> Answer:
    *hypotheses, negated_claim = query.assertions
    switched = [f"(declare-const h{i} Bool)(assert (=> h{i} {h}))" for i, h in enumerate(hypotheses)]
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.set("rlimit", effort, "timeout", max(1, int(1000 * seconds)))
    try:
        solver.from_string("\n".join([*query.preamble, *switched, f"(assert {negated_claim})"]))
        status = str(solver.check(*(z3.Bool(f"h{i}", context) for i in range(len(hypotheses)))))
    except z3.Z3Exception:
        status = "unknown"
    core = [int(switch.decl().name()[1:]) for switch in solver.unsat_core()] if status == "unsat" else []
    return _answer(status, solver, query)._replace(core=sorted(core))


def ask(query: Query, effort: int, budget: Budget, for_core: bool = False) -> Answer:
    """The kernel need not repeat a query that is refuted here, unless it was asked `for_core`."""
    key = (query.text, query.engine, effort, for_core)
    answer = _answers.get(key)
    if answer is None:
        run: Callable[[Query, int, float], Answer] = _with_switches if for_core else _as_the_kernel_will
        answer = run(query, effort, max(0.001, min(budget.seconds_left, _MAX_SECONDS)))
        if answer.status == "unknown":
            answer = answer._replace(units=_START_UNITS + effort / _EFFORT_PER_UNIT[query.engine])
        if len(_answers) >= _MAX_REMEMBERED:
            _answers.clear()
        if budget.seconds_left > 0:
            _answers[key] = answer
    budget.spend(answer.units)  # also when remembered, so that no result depends on earlier work
    return answer


def refutes(query: Query, effort: int, budget: Budget) -> bool:
    """For when no model is wanted. A linear query needs no time limit, and is cheaper this way."""
    if query.engine != "linear":
        return ask(query, effort, budget).status == "unsat"
    budget.spend(_LINEAR_UNITS + len(query.text) / _CHARACTERS_PER_UNIT)
    return is_unsatisfiable(query, effort)
