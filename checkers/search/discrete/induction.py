"""Induction on an integer: first cases, then a step by z3, by the ratio of each side, or by their differences."""

from collections.abc import Iterator
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import is_integer
from checkers.language.terms import ZERO, Term, call, conj, eq, le, num
from checkers.numeric.samples import difference, relations
from checkers.numeric.solve import solve
from checkers.search import tuned
from checkers.search.atoms import DISCRETE, RELATIONS, at, atoms, function_atoms, is_root, replaced
from checkers.search.context import Context
from checkers.search.discrete.enumeration import bounds, cut, each_value
from checkers.search.discrete.guesses import is_defined, plausible
from checkers.search.discrete.neighbours import ratio, unfolded
from checkers.search.plans import (
    MAIN,
    SIDE,
    Apply,
    Only,
    Plan,
    Turn,
    by,
    first,
    having,
    identity,
    linear,
    nonlinear,
    only,
    restate,
    smt,
)


class _Way(NamedTuple):
    """`step` gets the claim from itself at n - 1, wherever the condition holds."""

    condition: Term
    step: Plan


def by_induction(goal: Goal, context: Context) -> Iterator[Plan]:
    options = [(way, n, start) for n, start in _beginnings(goal, context) for way in _ways(goal.claim, n)]
    options.sort(key=lambda option: _difficulty(option[0].condition))
    extras = tuned.EXTRA_BASE_CASES if len(goal.claim.free) == 1 else tuned.EXTRA_BASE_CASES[:4]
    for way, n, start in options:
        later = ((extra, context.assuming(le(start + (extra + 1), n))) for extra in extras)
        sides = [difference(relation) for relation in relations(way.condition)]
        extra = next((e for e, there in later if plausible(there, way.condition) and is_defined(there, *sides)), None)
        if extra is not None:
            yield _induction(goal, n, start, extra, way.step)


def by_plain_induction(goal: Goal, context: Context) -> Iterator[Plan]:
    """z3 alone on the step is the only way where neither the ratio nor the slack is monotone."""
    for n, start in _beginnings(goal, context)[:2]:
        if lemmas := unfolded([goal.claim, at(goal.claim, n, n - 1)]).lemmas:
            yield _induction(goal, n, start, 0, smt(*lemmas))


def _beginnings(goal: Goal, context: Context) -> list[tuple[Term, Term]]:
    return [(n, start) for n in _variables(goal) for start in _starts(goal, context, n)][: tuned.MAX_INDUCTIONS]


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


def _starts(goal: Goal, context: Context, n: Term) -> list[Term]:
    lower_bounds = (r for h in goal.hypotheses for r in solve(h, n) if r.slope.op == "num" and r.slope.value < 0)
    moving = [r.value + int(r.relation == "lt") for r in lower_bounds if r.value.free and is_integer(r.value)]
    least = bounds(goal)[n][0]
    found = list(dict.fromkeys(map(canonical, moving)))
    rivals = [*found, *([] if least is None else [num(least)])]
    tight = [start for start in found if not any(context.samples.sign(other - start) == 1 for other in rivals)]
    return tight or rivals[len(found) :]


def _induction(goal: Goal, n: Term, start: Term, extra: int, step: Plan) -> Plan:
    previous, last = at(goal.claim, n, n - 1), start + extra
    base = only([*goal.hypotheses, le(n, last)], having([(le(start, n), SIDE)], each_value(n, start, extra)))
    kept = [*goal.showing(previous).hypotheses, le(last + 1, n), previous]
    later = having([(previous, by(lambda g, c: [linear(), smt()], Turn.GLUE))], only(kept, step))
    return Apply("induction", (n, start), (SIDE, cut(n, last, base, later)))


def _ways(claim: Term, n: Term) -> list[_Way]:
    ways = filter(None, [_by_difference(claim, n), _by_ratio(claim, n)] if claim.op in RELATIONS else [])
    if claim.op == "eq":
        return list(ways)
    direct = smt(*unfolded([claim, at(claim, n, n - 1)]).lemmas)
    return [_Way(way.condition, first(way.step, direct)) for way in ways]


def _by_difference(claim: Term, n: Term) -> _Way | None:
    """The slack does not fall."""
    op = "eq" if claim.op == "eq" else "le"
    growth = call(op, difference(at(claim, n, n - 1)), difference(claim))
    [plain], lemmas = unfolded([growth])
    expanded = canonical(difference(plain))
    if atoms(["sum", "prod"], expanded):
        return None
    if atoms(["factorial", "binomial"], claim) and any(t.op == "exp" or is_root(t) for t in function_atoms([claim])):
        return None  # nothing would cancel
    if atoms(["factorial", "binomial"], claim):  # expanding would hide the common factor
        plain = replaced(plain, dict.fromkeys(atoms(["sum", "prod"], plain), ZERO))
    else:
        plain = call(op, 0, expanded)
    grows = restate(plain, lemmas, Only(lambda h: h != at(claim, n, n - 1), MAIN))
    return _Way(plain, having([(growth, first(identity(lemmas), grows) if op == "eq" else first(grows))], linear()))


def _by_ratio(claim: Term, n: Term) -> _Way | None:
    """The smaller side grows by the smaller factor."""
    previous = at(claim, n, n - 1)
    (p, left_lemmas), (q, right_lemmas) = (ratio(side, n, -1) for side in claim.args)
    if atoms(DISCRETE, p, q) or not all(side.op != "num" or side.value for side in claim.args):
        return None
    rest = Only(lambda h: h != previous, MAIN)
    condition = eq(p, q) if claim.op == "eq" else le(p, q)
    facts: list[tuple[Term, Plan]] = [
        (eq(claim.args[0], p * previous.args[0]), identity(left_lemmas)),
        (eq(claim.args[1], q * previous.args[1]), identity(right_lemmas)),
    ]
    if claim.op != "eq":
        facts += [(call(claim.op, 0, p), rest), (le(0, previous.args[1]), SIDE)]
    facts.append((condition, first(identity(()), rest) if claim.op == "eq" else rest))
    finish = nonlinear([previous, *(fact for fact, _ in facts)], [*claim.args, *previous.args, p, q])
    return _Way(conj(*(fact for fact, _ in facts[2:])), having(facts, finish))
