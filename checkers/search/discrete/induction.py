"""Induction on an integer: first cases, then a step by z3, by the ratio of each side, or by their differences."""

from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.lowering import is_integer
from checkers.language.terms import Term, call, conj, eq, le, num
from checkers.numeric.solve import solve
from checkers.search.discrete.forms import DISCRETE, RELATIONS, at, atoms, slack
from checkers.search.discrete.ranges import bounds, cut, each_value
from checkers.search.discrete.unfolding import ratio, unfolded
from checkers.search.discrete.work import Solver, Work, first, only

_EXTRA_CASES = (0, 1, 2, 4, 8, 16, 64)
_STEP_UNITS = 700


class _Way(NamedTuple):
    """`step` gets the claim from itself at n - 1, wherever the condition holds."""

    condition: Term
    step: Solver


def by_induction(work: Work, goal: Goal) -> Certificate | None:
    starts = [(n, start) for n in _variables(goal) for start in _starts(goal, n)][:3]
    options = [(way, n, start) for n, start in starts for way in _ways(work, goal.claim, n)]
    options.sort(key=lambda option: _difficulty(option[0].condition))
    extras = _EXTRA_CASES if len(goal.claim.free) == 1 else _EXTRA_CASES[:4]
    for way, n, start in options:
        extra = next((e for e in extras if work.plausible(goal.assuming(le(start + (e + 1), n)), way.condition)), None)
        if extra is not None and (proof := _induction(work, goal, n, start, extra, way.step)):
            return proof
    return None


def _difficulty(condition: Term) -> tuple[int, int]:
    return len(atoms(DISCRETE, condition)), sum(bool(t.args[1].free) for t in atoms(["pow"], condition))


def _variables(goal: Goal) -> list[Term]:
    """The integers that count terms or factors."""
    counting = [t.args[-1].free for t in atoms(["sum", "prod"], goal.claim)]
    counting += [t.free for t in atoms(["factorial", "binomial"], goal.claim)]
    counting += [t.args[1].free - t.args[0].free for t in atoms(["pow"], goal.claim)]
    inside_sums = {v for t in atoms(["sum", "prod", "series"], goal.claim) for v in t.args[0].free - {t.args[1]}}
    found = [v for v in goal.variables if v.op == "int" and v not in inside_sums and any(v in c for c in counting)]
    return sorted(found, key=lambda v: -sum(v in t.args[0].free for t in atoms(["binomial"], goal.claim)))


def _starts(goal: Goal, n: Term) -> list[Term]:
    lower_bounds = (r for h in goal.hypotheses for r in solve(h, n) if r.slope.op == "num" and r.slope.value < 0)
    moving = [r.value + int(r.relation == "lt") for r in lower_bounds if r.value.free and is_integer(r.value)]
    least = bounds(goal)[n][0]
    return list(dict.fromkeys(map(canonical, moving))) or ([] if least is None else [num(least)])


def _induction(work: Work, goal: Goal, n: Term, start: Term, extra: int, step: Solver) -> Certificate | None:
    previous = at(goal.claim, n, n - 1)

    def cases(assuming: Goal) -> Certificate | None:
        added = set(assuming.hypotheses) - set(goal.hypotheses)
        base = only(
            lambda h: h not in added,
            lambda g: work.having(g, [(le(start, n), work.side)], lambda rest: each_value(work, rest, n, start, extra)),
        )
        later = only(lambda h: h not in added or h in goal.showing(previous).hypotheses or h == previous, step)
        recall = first(work.linear(), work.smt())
        return cut(work, assuming, n, start + extra, base, lambda g: work.having(g, [(previous, recall)], later))

    return work.by(goal, Certificate("induction", (n, start)), work.side, cases)


def _ways(work: Work, claim: Term, n: Term) -> list[_Way]:
    lemmas = unfolded([claim, at(claim, n, n - 1)]).lemmas
    direct = work.smt(*lemmas)
    ways = [_by_difference(work, claim, n), _by_ratio(work, claim, n)] if claim.op in RELATIONS else []
    # z3 alone is quick on small steps, and the only way where neither the ratio nor the slack is monotone.
    ways = [way and _Way(way.condition, way.step if claim.op == "eq" else first(direct, way.step)) for way in ways]
    return [*filter(None, ways), *([_Way(claim, direct)] if lemmas else [])]


def _by_difference(work: Work, claim: Term, n: Term) -> _Way | None:
    """The slack does not fall."""
    op = "eq" if claim.op == "eq" else "le"
    growth = call(op, slack(at(claim, n, n - 1)), slack(claim))
    [plain], lemmas = unfolded([growth])
    if atoms(["sum", "prod"], *growth.args) or not atoms(["factorial", "binomial"], claim):
        plain = call(op, 0, canonical(slack(plain)))
    if atoms(["sum", "prod"], plain):
        return None
    part = work.within(_STEP_UNITS)

    def grows(goal: Goal) -> Certificate | None:
        return (work.identity(lemmas)(goal) if op == "eq" else None) or part.rewriting(goal, lemmas, plain, rest)

    rest = only(lambda h: h != at(claim, n, n - 1), part.full)
    return _Way(plain, lambda goal: work.having(goal, [(growth, grows)], work.linear()))


def _by_ratio(work: Work, claim: Term, n: Term) -> _Way | None:
    """The smaller side grows by the smaller factor."""
    previous = at(claim, n, n - 1)
    (p, left_lemmas), (q, right_lemmas) = (ratio(side, n, -1) for side in claim.args)
    if atoms(DISCRETE, p, q) or not all(side.op != "num" or side.value for side in claim.args):
        return None
    rest = only(lambda h: h != previous, work.within(_STEP_UNITS).full)
    condition = eq(p, q) if claim.op == "eq" else le(p, q)
    facts: list[tuple[Term, Solver]] = [
        (eq(claim.args[0], p * previous.args[0]), work.identity(left_lemmas)),
        (eq(claim.args[1], q * previous.args[1]), work.identity(right_lemmas)),
    ]
    if claim.op != "eq":
        facts += [(call(claim.op, 0, p), rest), (le(0, previous.args[1]), work.side)]
    facts.append((condition, first(work.identity(()), rest) if claim.op == "eq" else rest))
    finish = work.polynomial([previous, *(fact for fact, _ in facts)], [*claim.args, *previous.args, p, q])
    return _Way(conj(*(fact for fact, _ in facts[2:])), lambda goal: work.having(goal, facts, finish))
