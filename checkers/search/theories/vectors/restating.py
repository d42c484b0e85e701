"""Other forms of a relation that are linear in inner products: without abs, without a divisor, or squared."""

from checkers.kernel.canonical import polynomial, polynomial_term
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, call, num
from checkers.numeric.samples import difference
from checkers.search.theories.vectors.forms import has_inner, has_vector, leaves
from checkers.search.theories.vectors.parameters import Naming, is_size, normed


def pieces(relation: Term) -> list[Term]:
    """Inequalities that together say the same, where the smaller side is an abs or a max, or the larger a min."""
    if relation.op in ("lt", "le"):
        low, high = relation.args
        if low.op in ("abs", "max"):
            parts = (low.args[0], -low.args[0]) if low.op == "abs" else low.args
            return [piece for part in parts for piece in pieces(call(relation.op, part, high))]
        if high.op == "min":
            return [piece for part in high.args for piece in pieces(call(relation.op, low, part))]
    return [relation]


def cleared(relation: Term) -> Term | None:
    """A relation with a side that divides by an inner product, multiplied through."""
    for side in (0, 1):
        quotient, other = relation.args[side], relation.args[1 - side]
        if (
            quotient.op == "div"
            and has_inner(divisor := quotient.args[1])
            and (relation.op == "eq" or is_size(divisor))
        ):
            return lower(call(relation.op, *(quotient.args[0], other * divisor)[:: 1 - 2 * side]))
    return None


def sides_to_square(relation: Term) -> list[tuple[Term, Term, Term]]:
    """Each way to write it as low <= high, with at most one norm as a factor of each side, and its square."""
    if not any(map(normed, leaves(relation))):
        return []
    naming = Naming()
    groups: dict[Term | None, Term] = {}
    for monomial, coefficient in polynomial(naming.of(difference(relation))).items():
        norms = [(name, k) for name, k in monomial if normed(naming.back(name))]
        rest = naming.back(polynomial_term({tuple(f for f in monomial if f not in norms): coefficient}))
        if sum(k for _, k in norms) > 1 or any(has_vector(t) and not normed(t) for t in leaves(rest)):
            return []
        key = naming.back(norms[0][0]) if norms else None
        groups[key] = groups.get(key, ZERO) + rest
    parts = [(c * (n or num(1)), c**2 * (n.args[0] if n else 1)) for n, c in groups.items()]
    if not 1 <= len(parts) <= 2:
        return []
    parts += [(ZERO, ZERO)] * (2 - len(parts))
    ways = [(-low, high, call(relation.op, small, large)) for (low, small), (high, large) in (parts, parts[::-1])]
    return [(lower(low), lower(high), lower(squared)) for low, high, squared in ways]
