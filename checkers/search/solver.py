"""Asks z3 within a budget, and reads back models and unsatisfiable cores."""

import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import z3

from checkers.kernel.smt import Query, ask_lasting, solve
from checkers.language.numbers import read_rational
from checkers.language.terms import Term
from checkers.search import tuned
from checkers.search.budget import Budget

_satisfiable: deque[str] = deque(maxlen=8)  # one tactic after another comes to the same linear query


class SolverAnswer(NamedTuple):
    status: str
    values: Mapping[str, Fraction] = {}  # after `sat`, by z3's names
    core: Sequence[int] = ()  # after `unsat`, the positions of the hypotheses needed, if those were asked for

    def model(self, query: Query) -> dict[Term, Fraction]:
        return {atom: self.values[name] for atom, name in query.atoms.items() if name in self.values}


class _Session:
    """z3 for one search. Its models depend on what it was asked before, so no other search may share it."""

    def __init__(self) -> None:
        self.answers: dict[tuple[str, str, int, bool], SolverAnswer] = {}
        self._spent = 0

    @cached_property
    def _incremental(self) -> z3.Solver:
        """Made only when it is needed, since a context costs more than most queries."""
        return z3.SimpleSolver(ctx=z3.Context())

    def run(
        self, query: Query, effort: int, budget: Budget, for_core: bool = False, wants_model: bool = True
    ) -> SolverAnswer:
        switches = [f"h{i}" for i in range(len(query.assertions) - 1) if for_core]
        text = _switched(query) if for_core else query.text
        context = self._incremental.ctx
        solver = z3.Tactic("qfnra-nlsat", context).solver() if query.engine == "nlsat" else self._incremental
        solver.set("rlimit", effort, "timeout", _milliseconds(budget))
        solver.push()
        try:
            solver.add(z3.parse_smt2_string(text, ctx=context))
            status = str(solver.check(*(z3.Bool(switch, context) for switch in switches)))
            core = [int(switch.decl().name()[1:]) for switch in solver.unsat_core()] if status == "unsat" else []
            answer = SolverAnswer(
                status, _values(solver.model()) if status == "sat" and wants_model else {}, sorted(core)
            )
        except z3.Z3Exception:
            answer = SolverAnswer("unknown")
        before, self._spent = self._spent, _effort(solver)
        used = effort if answer.status == "unknown" else self._spent - before
        if answer.status == "unknown":
            del self._incremental  # z3 has crashed in a context where it was once cut short
            self._spent = 0
        else:
            solver.pop()
        used *= wants_model  # a shared solver's effort depends on its history
        budget.spend(tuned.MODEL_UNITS + used / tuned.EFFORT_PER_UNIT[query.engine])
        return answer


@lru_cache(maxsize=2)  # searches nest, and each z3 takes 17 MB
def _for_models(search: Budget) -> _Session:
    return _Session()


@cache
def _for_statuses() -> _Session:
    return _Session()


def _milliseconds(budget: Budget) -> int:
    return max(1, int(1000 * min(budget.seconds_left, tuned.MAX_QUERY_SECONDS)))


def _effort(solver: z3.Solver) -> int:
    """All that the solver's context has spent."""
    statistics = solver.statistics()
    return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118


def _values(model: z3.ModelRef) -> dict[str, Fraction]:
    values = {}
    for declaration in model.decls():
        if (name := declaration.name()).startswith("v"):
            value = model[declaration]
            value = value.approx(20) if isinstance(value, z3.AlgebraicNumRef) else value
            if isinstance(value, z3.RatNumRef):
                values[name] = read_rational(value.as_string())
    return values


def ask(query: Query, effort: int, budget: Budget, for_core: bool = False) -> SolverAnswer:
    """With a model or, if asked for, a core. An `unsat` here is no promise that the kernel's z3 will agree."""
    session, key = _for_models(budget.root), (query.text, query.engine, effort, for_core)
    if key not in session.answers:
        session.answers[key] = session.run(query, effort, budget, for_core)
    return session.answers[key]


def probe(query: Query, budget: Budget) -> str:
    """A cheap try at a status alone, with so small a share of the kernel's effort that a replay is sure to agree."""
    is_linear = query.engine == "linear"
    if query.engine == "smt":  # which is slow to fail in the kernel's solver
        status = _for_statuses().run(query, tuned.PROBE_EFFORT, budget, wants_model=False).status
        return ask_lasting(query, tuned.EFFORT) if status == "unsat" else status
    budget.spend((tuned.LINEAR_UNITS if is_linear else tuned.PROBE_UNITS) + len(query.text) / tuned.CHARACTERS_PER_UNIT)
    if is_linear and query.text in _satisfiable:
        return "sat"
    status = ask_lasting(query, tuned.LINEAR_EFFORT if is_linear else tuned.PROBE_EFFORT, _milliseconds(budget))
    if is_linear and status == "sat":
        _satisfiable.append(query.text)
    return status


def afresh(query: Query, effort: int, budget: Budget) -> SolverAnswer:
    """In a z3 of its own, which is how the kernel settles a query that its lasting z3 does not."""
    status, solver = solve(query, effort, _milliseconds(budget) / 1000)
    used = effort if status == "unknown" else _effort(solver)
    budget.spend(tuned.FRESH_UNITS + used / tuned.EFFORT_PER_UNIT[query.engine])
    return SolverAnswer(status, _values(solver.model()) if status == "sat" else {})


def answer(query: Query, effort: int, budget: Budget, wants_model: bool = False) -> SolverAnswer:
    """By the cheapest means. The kernel's z3 will agree with an `unsat`."""
    status = probe(query, budget)
    if status not in ("sat", "unsat"):
        return afresh(query, effort, budget)
    found = ask(query, effort, budget) if status == "sat" and wants_model else SolverAnswer(status)
    return found if found.status == status else SolverAnswer("unknown")


@cache
def _for_cores() -> Callable[[str], str]:
    context = z3.Context()

    def run(script: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), script)).strip()

    run(f"(set-option :produce-unsat-assumptions true)(set-option :reproducible-resource-limit {tuned.LINEAR_EFFORT})")
    return run


def needed(query: Query, budget: Budget) -> Sequence[int]:
    """The positions of the hypotheses that a refuted query needs."""
    if query.engine != "linear":
        return ask(query, tuned.EFFORT, budget, for_core=True).core
    # Each is left out in turn, from the last. z3's cores only save checks, so its history does not show in the result.
    budget.spend(tuned.PROBE_UNITS + len(query.text) / tuned.CHARACTERS_PER_UNIT)
    run, kept = _for_cores(), list(range(len(query.assertions) - 1))
    core = set(kept)
    try:
        run(f"(push){_switched(query)}")
        for i in kept[::-1]:
            fewer = [j for j in kept if j != i]
            if i not in core:
                kept = fewer
            elif run(f"(check-sat-assuming ({' '.join(f'h{j}' for j in fewer)}))") == "unsat":
                kept, core = fewer, set(map(int, re.findall(r"\d+", run("(get-unsat-assumptions)"))))
        run("(pop)")
    except z3.Z3Exception:
        _for_cores.cache_clear()
    return kept


def _switched(query: Query) -> str:
    *hypotheses, negated_claim = query.assertions
    switched = (f"(declare-const h{i} Bool)(assert (=> h{i} {h}))" for i, h in enumerate(hypotheses))
    return "\n".join([*query.preamble, *switched, f"(assert {negated_claim})"])
