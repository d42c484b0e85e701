"""Solves a relation for one variable. Branches and signs are guessed, so a root is only a place to look."""

from functools import lru_cache

from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, call, conjuncts, negate
from checkers.numeric.roots import Root, atoms_of, coefficients, roots, undone

_MAX_BRANCHES = 8


@lru_cache(maxsize=1 << 12)
def solve(formula: Term, v: Term) -> tuple[Root, ...]:
    if formula.op not in ("lt", "le", "eq") or v not in formula.free:
        return ()
    found = _solved(formula.args[0] - formula.args[1], Root(ZERO, ONE, formula.op), v)
    return tuple(root._replace(value=lower(root.value), slope=lower(root.slope)) for root in found)


def _solved(side: Term, other: Root, v: Term) -> list[Root]:
    """Solve `side` against the other side of the relation, keeping the form in which it is written."""
    if side == v:
        return [other]
    holders = [i for i, a in enumerate(side.args) if v in a.free]
    if len(holders) == 1:
        return [root for inner, rest in undone(side, holders[0], other) for root in _solved(inner, rest, v)]
    if side.op not in ("add", "sub", "mul", "div"):
        return []
    moving = [atom for atom in atoms_of(side) if v in atom.free]
    parts = coefficients(side, moving[0]) if len(moving) == 1 else {}
    target = other.value - parts.pop(0, ZERO)
    if len(parts) == 1:
        [(power, c)] = parts.items()
        if (inner := moving[0] ** power) != side:
            return _solved(inner, Root(target / c, other.slope * c, other.relation), v)
    return [other._replace(value=x) for x in roots(lower(side - other.value), v)] if other.relation == "eq" else []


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
