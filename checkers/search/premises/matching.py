"""Matches a pattern with a term up to arithmetic. Unknown variables and functions have names that start with "?"."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

from checkers.kernel.canonical import Monomial, Polynomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.schemas import instantiated
from checkers.language.terms import BINDERS, ZERO, Symbol, Term, abstracted, num, substitute, var
from checkers.search.premises.shapes import RELATIONS, difference, head, quotient

MARK = "?"
Unknown = Term | Symbol
Binding = Mapping[Unknown, Term]

_MOST_PERMUTED = 4


def _unknown(atom: Term) -> Unknown | None:
    if atom.is_variable:
        return atom if atom.value.startswith(MARK) else None
    return atom.value if atom.op == "app" and atom.value.name.startswith(MARK) else None


@lru_cache(maxsize=1 << 15)
def unknowns(term: Term) -> tuple[Unknown, ...]:
    own = _unknown(term)
    return tuple(dict.fromkeys([*[own] * (own is not None), *(u for a in term.args for u in unknowns(a))]))  # type: ignore[list-item]


def filled(pattern: Term, binding: Binding) -> Term:
    return _filled(pattern, tuple((u, binding[u]) for u in unknowns(pattern) if u in binding))


@lru_cache(maxsize=1 << 15)
def _filled(pattern: Term, pairs: tuple[tuple[Unknown, Term], ...]) -> Term:
    values = {u: t for u, t in pairs if isinstance(u, Term)}
    functions = {u: t for u, t in pairs if isinstance(u, Symbol)}
    if functions:
        return instantiated(pattern, values, functions)
    return lower(substitute(pattern, values)) if values else pattern


def matches(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    """Each way found to extend the binding so that the two have one canonical form."""
    pattern, term = canonical(filled(pattern, binding)), canonical(term)
    if not unknowns(pattern) or pattern.sort != term.sort:
        yield from [binding] * (pattern == term)
    elif pattern.op in RELATIONS and pattern.op == term.op:
        yield from _polynomials(pattern, term, difference(pattern), difference(term), binding)
    elif not pattern.is_formula:
        yield from _polynomials(pattern, term, polynomial(pattern), polynomial(term), binding)
    elif head(pattern) == head(term) and len(pattern.args) == len(term.args):
        is_unordered = pattern.op in ("and", "or") and len(term.args) <= _MOST_PERMUTED
        for args in permutations(term.args) if is_unordered else [term.args]:
            yield from (found for found, _ in _arguments(list(zip(pattern.args, args, strict=True)), binding, 0))


def verbatim(pattern: Term, term: Term, binding: Binding) -> Binding | None:
    """The binding that makes the two the same, symbol for symbol."""
    if pattern.is_variable and unknowns(pattern):
        if pattern in binding:
            return binding if binding[pattern] == term else None
        return next(_bound(pattern, term, binding), None)
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)):
        return None
    for a, b in zip(pattern.args, term.args, strict=True):
        if (wider := verbatim(a, b, binding)) is None:
            return None
        binding = wider
    return binding


def atom_matches(pattern: Term, atom: Term, binding: Binding, misses: int = 0) -> Iterator[tuple[Binding, int]]:
    """For two atoms with one head. Up to `misses` arguments may differ; each match comes with how many do."""
    if len(pattern.args) == len(atom.args):
        orders = permutations(atom.args) if atom.op in ("inner", "min", "max") else [atom.args]
        for args in orders:
            yield from _arguments(list(zip(pattern.args, args, strict=True)), binding, misses)


def _arguments(pairs: Sequence[tuple[Term, Term]], binding: Binding, misses: int) -> Iterator[tuple[Binding, int]]:
    if not pairs:
        yield binding, 0
        return
    first = min(pairs, key=lambda pair: (sum(u not in binding for u in unknowns(pair[0])), pair[0].size))
    rest, is_matched = [pair for pair in pairs if pair is not first], False
    for wider in matches(*first, binding):
        is_matched = True
        yield from _arguments(rest, wider, misses)
    if misses and not is_matched:
        yield from ((found, missed + 1) for found, missed in _arguments(rest, binding, misses - 1))


def _polynomials(pattern: Term, term: Term, p: Polynomial, q: Polynomial, binding: Binding) -> Iterator[Binding]:
    """Bind some unknown, and then match the whole again."""
    seen = []
    for wider in _first_bindings(p, _rescaled(p, q, pattern.op) if pattern.is_formula else q, binding):
        if wider != binding and wider not in seen:
            seen.append(wider)
            yield from matches(pattern, term, wider)


def _rescaled(p: Polynomial, q: Polynomial, relation: str) -> Polynomial:
    """The normal form of a relation fixes its scale by a monomial, which may be another in the pattern."""
    known = sorted((m for m in p if m in q and m), key=len)
    scale = p[known[0]] / q[known[0]] if known else Fraction(1)
    return {m: c * scale for m, c in q.items()} if scale > 0 or relation == "eq" else q


def _first_bindings(p: Polynomial, q: Polynomial, binding: Binding) -> Iterator[Binding]:
    atoms = list(dict.fromkeys(atom for m in p for atom, _ in m if unknowns(atom)))
    others = list(dict.fromkeys(atom for m in q for atom, _ in m))
    bare = [atom for atom in atoms if _unknown(atom) is not None]
    if function := next((atom for atom in bare if atom.op == "app"), None):
        yield from _solved(function, p, q, binding)
    elif compound := min((atom for atom in atoms if atom not in bare), key=lambda t: t.size, default=None):
        for other in _joined_sums(compound, p, q) or (atom for atom in others if head(atom) == head(compound)):
            yield from (found for found, _ in atom_matches(compound, other, binding))
    elif len(bare) == 1:
        yield from _solved(bare[0], p, q, binding)
        if any(power > 1 for m in p for atom, power in m if atom == bare[0]):
            yield from (found for other in others for found in _bound(bare[0], other, binding))
    else:
        for x in bare:
            namesake = var(x.value.removeprefix(MARK), x.op)
            yield from _bound(x, namesake, binding) if namesake in others else ()
        yield from (found for other in others[:_MOST_PERMUTED] for found in _bound(bare[0], other, binding))


def _joined_sums(compound: Term, p: Polynomial, q: Polynomial) -> list[Term]:
    """The normal form takes a sum apart, but the sum of an unknown function stands for all the parts."""
    if compound.op != "sum" or _unknown(compound.args[0]) is None or ((compound, 1),) not in p:
        return []
    parts = [(m, a) for m in q for a, power in m if a.op == "sum" and power == 1 and a.random == compound.random]
    parts = [(m, a) for m, a in parts if a.args[1:] == parts[0][1].args[1:]]
    scale = p[((compound, 1),)]
    body = sum((num(q[m] / scale) * monomial_term(quotient(m, ((a, 1),)) or ()) * a.args[0] for m, a in parts), ZERO)
    return [parts[0][1].with_args([body, *parts[0][1].args[1:]])] if parts else []


def _solved(x: Term, p: Polynomial, q: Polynomial, binding: Binding) -> Iterator[Binding]:
    """Where p is linear in the unknown. A function takes the part that is random, or that varies with its arguments."""
    holding = [m for m in p if x in dict(m)]
    if len(holding) != 1 or dict(holding[0])[x] != 1:
        return
    factor = quotient(holding[0], ((x, 1),)) or ()
    known = {m: c for m, c in p.items() if not any(unknowns(atom) for atom, _ in m)}
    left = polynomial(polynomial_term(q) - polynomial_term(known)) if known else q
    if len(known) + 1 < len(p):
        left = {m: c for m, c in left.items() if _varies_like(x, m)}
    parts = {quotient(m, factor): c / p[holding[0]] for m, c in left.items()}
    if None not in parts and not any(unknowns(atom) for atom, _ in factor):
        yield from _bound(x, lower(polynomial_term(parts)), binding)  # type: ignore[arg-type]


def _varies_like(x: Term, monomial: Monomial) -> bool:
    return any((x.random and atom.random) or not atom.free.isdisjoint(x.args) for atom, _ in monomial)


def _bound(x: Term, value: Term, binding: Binding) -> Iterator[Binding]:
    """A value cannot mention the variable of a binder around it, unless a function takes that as an argument."""
    is_whole = (x.op if x.is_variable else x.value.sort) == "int"
    if value.sort != x.sort or (is_whole and not is_integer(value)):
        return
    indices = {v for v in value.free if v.value.startswith("#")}
    if x.is_variable:
        yield from [{**binding, x: value}] * (not indices)
    elif all(a.is_variable and not unknowns(a) for a in x.args) and indices <= set(x.args):
        yield from [{**binding, x.value: abstracted(value, *x.args)}] * (len(set(x.args)) == len(x.args))


def open_body(atom: Term) -> Term | None:
    """A binder's body, with an unknown for its variable."""
    if atom.op not in BINDERS:
        return None
    x = atom.args[1]
    return substitute(atom.args[0], {x: var(MARK + x.value, x.op)})
