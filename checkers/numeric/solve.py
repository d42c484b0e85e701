"""Solves a relation for one variable. Branches and signs are guessed, so a root is only a place to look."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from checkers.kernel.canonical import Monomial, Polynomial, monomial_term, polynomial, polynomial_term
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.terms import ONE, ZERO, Term, call, conjuncts, negate

_MAX_BRANCHES = 8


class Root(NamedTuple):
    """An upper bound where `slope` is positive and a lower bound where it is negative; or one solution."""

    value: Term
    slope: Term
    relation: str


@lru_cache(maxsize=1 << 12)
def solve(formula: Term, v: Term) -> tuple[Root, ...]:
    if formula.op not in ("lt", "le", "eq") or v not in formula.free:
        return ()
    found = _solved(formula.args[0] - formula.args[1], Root(ZERO, ONE, formula.op), v)
    return tuple(root._replace(value=lower(root.value), slope=lower(root.slope)) for root in found)


def _solved(side: Term, other: Root, v: Term) -> list[Root]:
    """Solve `side` against the other side of the relation."""
    if side == v:
        return [other]
    holders = [i for i, a in enumerate(side.args) if v in a.free]
    steps = _undone(side, holders[0], other) if len(holders) == 1 else _collected(side, other, v)
    return [root for inner, rest in steps for root in _solved(inner, rest, v)]


def _undone(side: Term, position: int, other: Root) -> list[tuple[Term, Root]]:
    inner, c, t = side.args[position], side.args[position - 1], other.value

    def moved(value: Term, factor: Term = ONE) -> tuple[Term, Root]:
        return inner, Root(value, other.slope * factor, other.relation)

    def either_sign(size: Term) -> list[tuple[Term, Root]]:
        is_band = other.relation == "eq" or (other.slope.op == "num" and other.slope.value > 0)
        return [moved(size), moved(-size, -ONE)] if is_band else []

    match side.op, position:
        case "add", _:
            return [moved(t - c)]
        case "sub", _:
            return [moved(c - t, -ONE) if position else moved(t + c)]
        case "neg", _:
            return [moved(-t, -ONE)]
        case "mul", _:
            return [moved(t / c, c)]
        case "div", _:
            return [moved(c / t, -c) if position else moved(t * c, c)]
        case "exp", _:
            return [moved(ZERO if t == ONE else call("log", t))]
        case "log", _:
            return [moved(ONE if t == ZERO else call("exp", t))]
        case "abs", _:
            return either_sign(t)
        case "pow", 1:
            return [moved(call("log", t) / call("log", c), call("log", c))]
        case "pow", 0:
            k, root = literal_integer(c), t if t in (ZERO, ONE) else t ** (1 / c)
            if k and k % 2 == 0:
                return either_sign(root) if k > 0 else []
            return [moved(-((-t) ** (1 / c)) if k and t.op == "num" and t.value < 0 else root, c)]
    return []


def _collected(side: Term, other: Root, v: Term) -> list[tuple[Term, Root]]:
    """Where the variable occurs more than once: a side that is linear in one atom, or an equation quadratic in it."""
    if side.op not in ("add", "sub", "mul", "div"):
        return []
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in polynomial(side).items():
        moving = tuple(f for f in monomial if v in f[0].free)
        groups.setdefault(moving, {})[tuple(f for f in monomial if f not in moving)] = coefficient
    target = other.value - polynomial_term(groups.pop((), {}))
    if not groups or any(len(m) != 1 for m in groups) or len({m[0][0] for m in groups}) != 1:
        return []
    factors = {m[0][1]: polynomial_term(p) for m, p in groups.items()}
    atom = next(iter(groups))[0][0]
    if len(groups) == 1 and (inner := monomial_term(next(iter(groups)))) != side:
        [c] = factors.values()
        return [(inner, Root(target / c, other.slope * c, other.relation))]
    if other.relation == "eq" and set(factors) == {1, 2}:
        a, b = factors[2], factors[1]
        root = (b * b + 4 * a * target) ** Fraction(1, 2)
        return [(atom, other._replace(value=(-b + r) / (2 * a))) for r in (root, -root)]
    return []


def ways_to_hold(formula: Term) -> list[tuple[Term, ...]]:
    """The first few conjunctions of a disjunctive normal form."""
    op, args = formula.op, formula.args
    if op == "implies":
        return ways_to_hold(call("or", negate(args[0]), args[1]))
    if op == "not" and args[0].op in ("and", "or"):
        return ways_to_hold(Term("or" if args[0].op == "and" else "and", tuple(map(negate, args[0].args))))
    if op == "not" and args[0].op == "implies":
        return ways_to_hold(call("and", args[0].args[0], negate(args[0].args[1])))
    if op == "or":
        return [way for a in args for way in ways_to_hold(a)][:_MAX_BRANCHES]
    if op != "and":
        return [(formula,)]
    ways: list[tuple[Term, ...]] = [()]
    for arg in args:
        ways = [conjuncts(*a, *b) for b in ways_to_hold(arg) for a in ways][:_MAX_BRANCHES]
    return ways
