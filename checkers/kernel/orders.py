"""Reads O, Omega and Theta: a claim with one of them, as a claim with a constant in it.

A statement says: for each GIVEN constant there is a HIDDEN one, such that for all values of the variables and all
arbitrary functions the hypotheses, read with the first, imply the claim, read with the second. Both are at least 1.
A reading only grows weaker with its constant, so one constant serves for every occurrence.
"""

from functools import lru_cache
from itertools import pairwise

from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import lower
from checkers.language.errors import InputError, Misplaced
from checkers.language.terms import ONE, RELATIONS, ZERO, Term, call, conj, disj, eq, le, lt, subterms, var

ORDERS = ("O", "Omega", "Theta")
GIVEN, HIDDEN = var("K#"), var("C#")

Ends = tuple[Term | None, Term | None]  # the least and the most that an expression can be; None is no bound

_NO_MEANING = "{}(...) has no clear meaning here. "
_WHERE = "It may be added, scaled or put in an exponent on one side of <=, >= or ==, in a claim that is asserted."


@lru_cache(maxsize=1 << 16)
def orders_in(term: Term) -> tuple[Term, ...]:
    return (*[term] * (term.op in ORDERS), *(found for arg in term.args for found in orders_in(arg)))


def refuse_named_constant(*texts: Term) -> None:
    """A statement that named a step's constant could ask it to exceed itself."""
    if any(t.op == "hidden_constant" for t in subterms(*texts)):
        raise InputError(
            "A step or a definition cannot name a hidden constant. Write O(...), Omega(...) or Theta(...)."
        )


def _as_exponential(term: Term) -> Term:
    is_exponential = term.op == "pow" and orders_in(term.args[1]) and not orders_in(term.args[0])
    return call("exp", call("mul", call("log", term.args[0]), term.args[1])) if is_exponential else term


def _refusal(term: Term, advice: str = _WHERE) -> Misplaced:
    return Misplaced(_NO_MEANING.format(orders_in(term)[0].op) + advice, orders_in(term)[0])


def read(formula: Term, constant: Term, on_the_left: Term | None = GIVEN) -> Term:
    """With one on each side of a relation, the left side's constant is arbitrary, and the right's may depend on it."""
    op, args = formula.op, formula.args
    if not orders_in(formula):
        return formula
    if op in RELATIONS and op != "ne":
        signs = (le(0, order.args[0]) for order in orders_in(formula))
        return conj(_relation(formula, constant, on_the_left), *signs)
    for link, following in pairwise(args) if op == "and" else ():
        is_chain = {link.op, following.op} <= RELATIONS and link.args[1] == following.args[0]
        if is_chain and orders_in(link.args[1]) and not orders_in(following.args[1]):
            raise _refusal(link.args[1], "A chain cannot go on from an unknown constant to a definite bound.")
    asserted = {"and": range(len(args)), "or": range(len(args)), "implies": [1], "forall": [0], "forall/2": [0]}
    for position, arg in enumerate(args):
        if orders_in(arg) and position not in asserted.get(op, ()):
            raise _refusal(arg)
    if op not in asserted:
        raise _refusal(formula)
    return formula.with_args(read(arg, constant, on_the_left) for arg in args)


def _relation(relation: Term, constant: Term, on_the_left: Term | None) -> Term:
    (left, right), op = relation.args, relation.op
    if not orders_in(right):
        if op == "eq":
            raise _refusal(left, "Write it on the right of ==.")
        left, right, op = right, left, {"l": "g", "g": "l"}[op[0]] + op[1]
    if orders_in(left) and on_the_left is None:
        raise _refusal(left, "In a hypothesis it may stand on one side only.")
    if op != "eq":
        _check_direction(_as_exponential(right), op[0] == "l")
    sides, wide_sides = (_ends(left, on_the_left or constant, floor) for floor in (ZERO, -ONE))
    bounds, wide_bounds = (_ends(right, constant, floor) for floor in (ZERO, -ONE))
    parts = []
    for end in {"l": [1], "g": [0], "e": [end for end in (0, 1) if bounds[end]]}[op[0]]:
        side, bound, wide_side, wide_bound = sides[end], bounds[end], wide_sides[end], wide_bounds[end]
        if not (side and bound and wide_side and wide_bound):
            raise _refusal(right if side else left, "It gives no bound in this direction.")
        parts.append(call(op if op != "eq" else ("ge", "le")[end], side, bound))
        if bound != wide_bound:  # an exponential is never 0, so an end that moves with that floor is not reached
            is_open = [call("ne", side, wide_side)] * (side != wide_side)
            parts.append(disj(eq(bound, wide_bound), call(("gt", "lt")[end], side, bound), *is_open))
    if not parts:
        raise _refusal(right, "It gives no bound in either direction.")
    return conj(*parts)


def _sign(term: Term) -> int:
    """That of a number, or 0 if it is not plain."""
    return next((s for s in (1, -1) if not term.free and truth_at(lt(0, lower(s * term)), {})[0]), 0)


def _has_minus(factor: Term) -> bool:
    if factor.op in ("neg", "mul", "div"):
        return sum(map(_has_minus, factor.args), factor.op == "neg") % 2 == 1
    return _sign(factor) < 0


def _check_direction(term: Term, is_upper: bool) -> None:
    """`n >= O(g)` is often meant as "for some large constant", and as it stands it says only that n >= -C*g."""
    if term.op == "O" and not is_upper:
        raise _refusal(term, "It is an upper bound. For a lower one write Omega(...), or subtract it.")
    if term.op == "Omega" and is_upper:  # else exp(-Omega(n)) <= x would say only that 0 <= x
        raise _refusal(term, "It gives no bound in this direction.")
    if term.op not in ("add", "sub", "neg", "mul", "div", "exp"):
        return
    flips = term.op == "neg" or (
        term.op in ("mul", "div") and any(_has_minus(a) for a in term.args if not orders_in(a))
    )
    for position, arg in enumerate(term.args):
        if orders_in(arg):
            _check_direction(_as_exponential(arg), is_upper != (flips or (term.op, position) == ("sub", 1)))


def _ends(term: Term, constant: Term, floor: Term) -> Ends:
    """`floor` is the low end of an exponential whose exponent has none."""
    term = _as_exponential(term)
    op, args = term.op, term.args
    holders = [position for position, arg in enumerate(args) if orders_in(arg)]
    if not orders_in(term):
        return term, term
    if op in ORDERS and not holders:
        most = constant * args[0]
        return -most if op == "O" else args[0] / constant, None if op == "Omega" else most
    if op in ("add", "sub"):
        first, second = (_ends(t, constant, floor) for t in (args[0], args[1] if op == "add" else call("neg", args[1])))
        low, high = (a and b and a + b for a, b in zip(first, second, strict=True))
        return low, high
    if term.sort != "number" or (op, holders) not in [
        ("neg", [0]),
        ("exp", [0]),
        ("div", [0]),
        ("mul", [0]),
        ("mul", [1]),
    ]:
        raise _refusal(args[holders[-1]])
    low, high = _ends(args[holders[0]], constant, floor)
    if op == "exp":
        return call("exp", low) if low else floor, high and call("exp", high)
    factor = -ONE if op == "neg" else 1 / args[1] if op == "div" else args[1 - holders[0]]
    if sign := _sign(factor):
        scaled = low and factor * low, high and factor * high
        return scaled if sign > 0 else (scaled[1], scaled[0])
    if low is None or high is None:
        raise _refusal(term, "Move the factor inside it.")
    if low == -high:
        return call("abs", factor) * low, call("abs", factor) * high
    return call("min", factor * low, factor * high), call("max", factor * low, factor * high)
