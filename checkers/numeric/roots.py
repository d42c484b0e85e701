"""Solves f = 0 for a variable, where that takes only inverse functions. Each answer is a guess."""

from fractions import Fraction
from functools import lru_cache

from checkers.kernel.canonical import Polynomial, canonical, polynomial, polynomial_term
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, ZERO, Term, call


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
    u, v = atom.args[0], atom.args[-1]
    is_positive = value.op != "num" or value.value > 0
    logarithm = ZERO if value == ONE else value.args[0] if value.op == "exp" else call("log", value)
    match atom.op:
        case "exp" if is_positive:
            return roots(u - logarithm, x)
        case "log":
            return roots(u - (ONE if value == ZERO else call("exp", value)), x)
        case "div" if value != ZERO:
            return roots(v - 1 / value, x)
        case "abs":
            return roots(u - value, x) + roots(u + value, x)
        case "atan" | "sin" if value == ZERO:
            return roots(u, x)
        case "pow" if v.op == "num" and abs(v.value) < Fraction(1, 8) and value.free:
            return ()
        case "pow" if x not in v.free and (is_positive or value == ZERO):
            return roots(u - (value if value in (ZERO, ONE) else lower(value ** canonical(1 / v))), x)
        case "pow" if x not in u.free and is_positive:
            return roots(v - (ZERO if value == ONE else logarithm / call("log", u)), x)
    return ()
