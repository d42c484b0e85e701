"""Norms, and inner products that multiply each other, as parameters: what binds them to the vectors."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from checkers.kernel.canonical import canonical
from checkers.kernel.field import Ratio
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, Term, call, eq, le, num
from checkers.search.atoms import lemma
from checkers.search.theories.vectors.forms import MINUS, Form, combined, has_vector, norms_in, product
from checkers.search.theories.vectors.knowledge import Knowledge
from checkers.search.theories.vectors.ledger import linearly
from checkers.search.theories.vectors.parameters import atoms_in, is_size, normed
from checkers.search.theories.vectors.weights import Row

_TIE_PRICE = 1.0
_MOST_TRIANGLES, _MOST_SUBSETS, _LONGEST_PATH = 8, 200, 5


def ties(known: Knowledge) -> dict[Term, Row]:
    """For each norm or inner product that serves as a parameter, the equation with its form."""
    parameters, claim = known.parameters, known.ledger.goal.claim
    for formula in known.between_norms:
        known.assume(formula)
    for relation in known.relations if norms_in(claim) else ():
        square, bound = relation.args
        if relation.op == "le" and is_size(square) and square.op == "inner" and _is_plain_square(bound):
            known.assume(known.scalar(le(call("norm", square.args[0]), parameters.size(bound.args[0])), relation))
    terms = [claim, *known.relations, *parameters.hypotheses, *known.solved]
    norms = list({canonical(n): n for n in reversed(norms_in(*terms))}.values())[::-1]
    _relate(known, norms)
    for inequality in islice(_triangles(known, norms_in(claim), norms), _MOST_TRIANGLES):
        known.assume(inequality)
    tied = {n.args[0]: (n**2, parameters.ratio(n).power(2)) for n in norms}
    for term in (t for t in _inner_products(terms) if t not in known.space.unknowns):
        tied.setdefault(term, (term, parameters.ratio(term)))
    found = {}
    for inner, (written, value) in tied.items():
        constant: Form = {ONE: value}
        if form := combined(product(*map(known.space.vector, inner.args)), constant, MINUS):
            found[eq(written, inner)] = Row(form, False, False, _TIE_PRICE)
    return found


def _inner_products(terms: Sequence[Term]) -> Iterator[Term]:
    """Also those that scale a vector."""
    for atom in atoms_in(*terms):
        if atom.op == "inner" or normed(atom):
            yield from _inner_products(atom.args if atom.op == "inner" else [_vector(atom)])
            yield from [atom] * (atom.op == "inner")


def _is_plain_square(term: Term) -> bool:
    return term.op == "pow" and term.args[1] == num(2) and not has_vector(term)


def _vector(norm: Term) -> Term:
    return norm.args[0].args[0]


def _relate(known: Knowledge, norms: Sequence[Term]) -> None:
    """A norm is not free of its square, nor of the norm of a parallel vector."""
    parameters = known.parameters
    for norm in norms:
        square = norm.args[0]
        if square not in known.space.unknowns and canonical(square) in parameters.naming.names:
            known.assume(equation := known.scalar(eq(norm * norm, square)))
            known.learn(equation)
    for pair in combinations(norms, 2):
        for a, b in (pair[::-1], pair):
            if (multiple := known.space.coordinates(_vector(a), [_vector(b)])) and _is_defined(known, multiple):
                c = parameters.term(multiple[0])
                size = parameters.size(c)
                known.assume(
                    equation := known.scalar(eq(a, size * b), known.identity(eq(a.args[0], c * c * b.args[0])))
                )
                known.learn(equation)
                break


def _is_defined(known: Knowledge, values: Sequence[Ratio]) -> bool:
    return all(known.parameters.is_nonzero(Ratio.of(value.bottom, value.bottom**0)) for value in values)


def _triangles(known: Knowledge, wanted: Sequence[Term], norms: Sequence[Term]) -> Iterator[Term]:
    """The triangle inequality for each wanted norm whose vector is a combination of a few of the others."""
    for size in range(2, _LONGEST_PATH + 1):
        for norm in wanted:
            others = [_vector(n) for n in norms if canonical(n) != canonical(norm)]
            for path in islice(combinations(others, size), _MOST_SUBSETS):
                found = known.space.coordinates(_vector(norm), path)
                if found and not any(c.top.is_zero() for c in found) and _is_defined(known, found):
                    yield _along(known, norm, [*map(known.parameters.term, found)], path)


def _along(known: Knowledge, norm: Term, coefficients: Sequence[Term], path: Sequence[Term]) -> Term:
    (factor, *factors), (total, *steps) = coefficients, path
    sources = []
    for c, step in zip(factors, steps, strict=True):
        fact = lemma("triangle", factor, total, c, step)
        sources.append(known.ledger.add(known.ledger.instance(fact), linearly((), fact)))
        factor, total = ONE, lower(factor * total + c * step)
    first, *rest = (known.parameters.size(c) * call("norm", v) for c, v in zip(coefficients, path, strict=True))
    same = known.identity(eq(norm.args[0], call("inner", total, total)))
    return known.scalar(le(norm, sum(rest, first)), *sources, same)
