"""Views of formulas: their atoms, the literals that they assert, and the bounds that they come to."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from checkers.kernel.canonical import Monomial, Polynomial, canonical, polynomial, polynomial_term
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.signature import symbols_in
from checkers.language.operators import OPERATORS
from checkers.language.terms import CONNECTIVES, ONE, Term, binds, conjuncts

RELATIONS = ("lt", "le", "eq")
AT_AN_END = 2
_MOST_BOUNDS = 8


def head(atom: Term) -> str:
    """What two atoms must share to match."""
    return f"{atom.value.name}()" if atom.op == "app" else atom.op


@lru_cache(maxsize=1 << 15)
def difference(relation: Term) -> Polynomial:
    return polynomial(relation.args[1] - relation.args[0])


def is_trivial(claim: Term) -> bool:
    return claim.op in ("le", "eq") and not difference(claim)


def _factors(p: Polynomial) -> list[Term]:
    return [atom for monomial in p for atom, _ in monomial]


@lru_cache(maxsize=1 << 15)
def atoms_in(term: Term) -> tuple[Term, ...]:
    """In canonical form, outermost first. None is a variable, or lies under a binder or a probability."""
    if term.op in CONNECTIVES:
        return tuple(dict.fromkeys(atom for part in term.args for atom in atoms_in(part)))
    top = _outermost(term)
    beneath = (inner for atom in top for arg in _outer_arguments(atom) for inner in atoms_in(arg))
    return tuple(dict.fromkeys([*top, *beneath]))


def _outermost(term: Term) -> list[Term]:
    if term.op in CONNECTIVES:
        return [atom for part in term.args for atom in _outermost(part)]
    if term.op in RELATIONS:
        top = _factors(difference(term))
    else:
        top = _factors(polynomial(term)) if term.sort in ("number", "vector") else [canonical(term)]
    return [atom for atom in top if atom.args or atom.op == "app"]


def _outer_arguments(atom: Term) -> tuple[Term, ...]:
    return atom.args[2:] if binds(atom) else () if atom.op == "converges" else atom.args


@lru_cache(maxsize=1 << 15)
def literals(formula: Term, holds: bool = True) -> tuple[tuple[Term, bool], ...]:
    """The parts that are no connectives, each with whether the formula asserts it or denies it."""
    if formula.op not in CONNECTIVES:
        return ((formula, holds),)
    flips = (formula.op == "not" or (formula.op == "implies" and not i) for i in range(len(formula.args)))
    return tuple(found for a, flip in zip(formula.args, flips, strict=True) for found in literals(a, holds != flip))


def conclusions(formula: Term, conditions: tuple[Term, ...] = ()) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """Each part that the formula asserts, after the conditions under which it does."""
    for part in conjuncts(formula):
        if part.op == "implies":
            yield from conclusions(part.args[1], conjuncts(*conditions, part.args[0]))
        else:
            yield conditions, part


@lru_cache(maxsize=1 << 13)
def spans(formula: Term) -> Mapping[tuple[Term, ...], tuple[Term, ...]]:
    """What the formula relates, and by which of its parts: each part, and any two members of a chain."""
    found: dict[tuple[Term, ...], tuple[Term, ...]] = {}
    chain: dict[Term, tuple[Term, ...]] = {}  # each member, and the links since
    for _, part in conclusions(formula):
        found[part,] = (part,)
        sides = part.args if part.op in RELATIONS else ()
        if len(new := [side for side in sides if side not in chain]) == 1:
            chain = {member: (*links, part) for member, links in chain.items()}
            found |= {(member, *new): links for member, links in chain.items() if member not in sides}
            chain[new[0]] = ()
        else:
            chain = dict.fromkeys(sides, (part,))
    return found


def is_named(atom: Term) -> bool:
    return atom.op == "app" or binds(atom) or not OPERATORS[atom.op].is_scalar


def is_akin(a: Term, b: Term) -> bool:
    """Whether both are probabilities of events about the same random names."""
    own, others = ({s for s in symbols_in(t) if s.random} for t in (a, b))
    return a.op == b.op == "P" and own == others


@lru_cache(maxsize=1 << 15)
def depths(term: Term) -> Mapping[Term, int]:
    """How far from the point each atom is: 1 as an argument of a name, and more at the end of a range."""
    found = dict.fromkeys(atoms_in(term), 0)
    for atom in filter(is_named, atoms_in(term)):
        for inner in (a for arg in _outer_arguments(atom) for a in atoms_in(arg)):
            found[inner] = max(found[inner], AT_AN_END if binds(atom) else 1)
    return found | dict.fromkeys(_outermost(term), 0)


def sure_event(formula: Term) -> Term | None:
    """A, if the formula is P(A) == 1."""
    is_sure = formula.op == "eq" and formula.args[0].op == "P" and formula.args[1] == ONE
    return formula.args[0].args[0] if is_sure else None


def is_general(formula: Term) -> bool:
    """Whether it is proved at an arbitrary index or outcome."""
    return formula.op in QUANTIFIERS or sure_event(formula) is not None


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    powers = dict(monomial)
    for atom, power in divisor:
        powers[atom] = powers.get(atom, 0) - power
    return None if any(n < 0 for n in powers.values()) else tuple((atom, n) for atom, n in powers.items() if n)


def lower_bounds(relation: Term) -> list[Term]:
    """Terms that are all nonnegative if the relation holds, with no absolute value or maximum subtracted."""
    if relation.op not in RELATIONS or relation.args[0].sort != "number":
        return []
    gap = relation.args[1] - relation.args[0]
    pending, found = [gap, -gap] if relation.op == "eq" else [gap], list[Term]()
    while pending and len(found) < _MOST_BOUNDS:
        p = polynomial(pending.pop())
        kinks = (m for m, c in p.items() if len(m) == 1 == m[0][1] and m[0][0].op in _KINKS[c < 0])
        if (kink := next(kinks, None)) is None:
            found.append(polynomial_term(p))
        else:
            rest = polynomial_term({m: c for m, c in p.items() if m != kink})
            pending += [rest + p[kink] * branch for branch in branches(kink[0][0])]
    return found


_KINKS = {True: ("abs", "max"), False: ("min",)}


def branches(atom: Term) -> tuple[Term, ...]:
    """The values among which an absolute value, a minimum, a maximum or a choice picks."""
    if atom.op == "abs":
        return atom.args[0], -atom.args[0]
    return atom.args[-2:] if atom.op in ("min", "max", "ite") else ()
