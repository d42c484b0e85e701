"""Solves f = 0 for a variable, where that takes only inverse functions. Each answer is a guess."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from checkers.kernel.canonical import Polynomial, canonical, polynomial, polynomial_term
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.terms import ONE, ZERO, Term, call

_LEAST_EXPONENT = Fraction(1, 8)


class Root(NamedTuple):
    """An upper bound where `slope` is positive and a lower bound where it is negative; or one solution."""

    value: Term
    slope: Term
    relation: str


def coefficients(f: Term, atom: Term) -> dict[int, Term]:
    """The coefficient of each power of a canonical atom."""
    parts: dict[int, Polynomial] = {}
    for monomial, coefficient in polynomial(f).items():
        rest = tuple(factor for factor in monomial if factor[0] != atom)
        parts.setdefault(dict(monomial).get(atom, 0), {})[rest] = coefficient
    return {power: polynomial_term(part) for power, part in parts.items()}


def atoms_of(f: Term) -> list[Term]:
    """The canonical atoms in which f is a polynomial."""
    return list(dict.fromkeys(atom for monomial in polynomial(f) for atom, _ in monomial))


@lru_cache(maxsize=1 << 14)
def linear_parts(f: Term, x: Term) -> tuple[Term, Term] | None:
    """(a, b) with f = a*x + b, both free of x."""
    parts = coefficients(f, x)
    is_linear = 1 in parts and parts.keys() <= {0, 1} and all(x not in part.free for part in parts.values())
    return (parts[1], parts.get(0, ZERO)) if is_linear else None


@lru_cache(maxsize=1 << 14)
def roots(f: Term, x: Term) -> tuple[Term, ...]:
    """Values of x at which f is zero, where f is a polynomial with a plain root in the one atom that holds x."""
    moving = [atom for atom in atoms_of(f) if x in atom.free]
    if len(moving) == 2 and x in moving and (inverse := moving[moving[0] == x]).op == "div":
        parts = coefficients(f, inverse)
        if parts.keys() <= {0, 1} and linear_parts(inverse.args[1], x):
            return roots(parts[1] + parts.get(0, ZERO) * inverse.args[1], x)
    if len(moving) != 1:
        return ()
    [atom] = moving
    values = _polynomial_roots(coefficients(f, atom))
    return tuple(dict.fromkeys(root for value in values for root in _inverted(atom, lower(value), x)))


def _polynomial_roots(parts: dict[int, Term]) -> list[Term]:
    least, most = min(parts), max(parts)
    found = [ZERO] if least else []
    if len(parts) == 2:
        root = canonical(-parts[least] / parts[most]) ** Fraction(1, most - least)
        found += [root, -root] if (most - least) % 2 == 0 else [root]
    elif len(parts) == 3 and most - least == 2:
        a, b, c = parts[most], parts[most - 1], parts[least]
        radical = canonical(b * b - 4 * a * c) ** Fraction(1, 2)
        found += [(radical - b) / (2 * a), (-radical - b) / (2 * a)]
    return found


def _inverted(atom: Term, value: Term, x: Term) -> tuple[Term, ...]:
    """The x at which the atom has this value."""
    if atom == x:
        return (value,)
    holders = [i for i, a in enumerate(atom.args) if x in a.free]
    if len(holders) != 1 or _is_out_of_reach(atom, holders[0], value):
        return ()
    steps = undone(atom, holders[0], Root(value, ONE, "eq"))
    return tuple(root for inner, rest in steps for root in roots(inner - lower(rest.value), x))


def _is_out_of_reach(atom: Term, position: int, value: Term) -> bool:
    """Whether the atom never has the value, or only at a power of it too high to be of use."""
    if value.op == "num" and value.value <= 0:
        is_exponential = atom.op == "exp" or (atom.op == "pow" and position == 1)
        return is_exponential or atom.op == ("pow" if value.value else "div")
    exponent = atom.args[-1]
    return atom.op == "pow" and exponent.op == "num" and abs(exponent.value) < _LEAST_EXPONENT and bool(value.free)


def _log(t: Term) -> Term:
    return ZERO if t == ONE else t.args[0] if t.op == "exp" else call("log", t)


def undone(side: Term, position: int, other: Root) -> list[tuple[Term, Root]]:
    """Undo the side's outermost operation: its argument at `position`, with what that is then compared to."""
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
            return [moved(_log(t))]
        case "log", _:
            return [moved(ONE if t == ZERO else call("exp", t))]
        case "abs", _:
            return either_sign(t)
        case "atan" | "sin", _ if t == ZERO and other.relation == "eq":
            return [moved(t)]
        case "pow", 1:
            return [moved(ZERO if t == ONE else _log(t) / call("log", c), call("log", c))]
        case "pow", 0:
            k, root = literal_integer(c), t if t in (ZERO, ONE) else t ** canonical(1 / c)
            if k and k % 2 == 0:
                return either_sign(root) if k > 0 else []
            return [moved(-((-t) ** (1 / c)) if k and t.op == "num" and t.value < 0 else root, c)]
    return []
