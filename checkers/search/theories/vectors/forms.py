"""Terms as linear forms in the inner products of a few vectors and in other unknowns, such as function values."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected, require
from checkers.kernel.field import Ratio
from checkers.language.terms import ONE, ORIGIN, Term
from checkers.search.theories.vectors.parameters import NOUGHT, UNIT, Parameters, atoms_in, is_atom, normed

Vector = dict[int, Ratio]  # by position in the basis
Key = Term | tuple[int, int]  # ONE, an unknown, or the inner product of two basis vectors
Form = dict[Key, Ratio]
K = TypeVar("K")


def combined(a: dict[K, Ratio], b: dict[K, Ratio], factor: Ratio = UNIT) -> dict[K, Ratio]:
    """a + factor*b."""
    total = dict(a)
    for key, value in b.items():
        part = value if factor is UNIT else value.times(factor)
        total[key] = total[key].plus(part) if key in total else part
    return {key: value for key, value in total.items() if not value.top.is_zero()}


def negative(value: Ratio) -> Ratio:
    return Ratio(-value.top, value.bottom)


MINUS = negative(UNIT)


def product(u: Vector, v: Vector) -> Form:
    total: Form = {}
    for i, factor in u.items():
        total = combined(total, {(min(i, j), max(i, j)): value for j, value in v.items()}, factor)
    return total


def expanded(term: Term) -> Term:
    """An opaque term with its linearity used, as the kernel's abstraction sees it."""
    is_opaque = is_atom(term) and term.op != "inner" and normed(term) is None
    return canonical(term) if is_opaque else term


@lru_cache(maxsize=1 << 14)
def leaves(term: Term) -> frozenset[Term]:
    """The atoms on which the term does arithmetic."""
    if (term := expanded(term)) == ORIGIN or is_atom(term):
        return frozenset([term]) - {ORIGIN}
    return frozenset().union(*map(leaves, term.args))


def linear_unknowns(formulas: Sequence[Term]) -> set[Term]:
    """Atoms in which all the formulas are linear together. Of two that multiply, the likelier one is taken."""
    barred: set[Term] = set()
    products: list[tuple[frozenset[Term], frozenset[Term]]] = []
    order: dict[Term, None] = {}
    seen: set[Term] = set()

    def visit(term: Term) -> None:
        if (term := expanded(term)) in seen:
            return
        seen.add(term)
        if term.sort == "vector":
            barred.update(leaves(term))
        elif v := normed(term):
            visit(v)
        elif is_atom(term):
            barred.update(*map(leaves, term.args if term.op == "inner" else ()))
            order[term] = None
        else:
            if term.op == "mul":
                products.append((leaves(term.args[0]), leaves(term.args[1])))
            elif not term.is_formula and term.op not in ("add", "sub", "neg"):
                barred.update(leaves(term.args[1] if term.op == "div" else term))
            for arg in term.args:
                visit(arg)

    for formula in formulas:
        visit(formula)
    defined = {expanded(side) for f in formulas if f.op == "eq" and has_inner(f) for side in f.args}
    chosen: set[Term] = set()
    for atom in sorted(order, key=lambda t: (t.op != "inner", t not in defined, -_likelihood(t), t.is_variable)):
        if atom not in barred and atom.op != "int":
            partners = (b for pair in products for a, b in (pair, pair[::-1]) if atom in a)
            if all(atom not in others and others.isdisjoint(chosen) for others in partners):
                chosen.add(atom)
    return chosen


def _likelihood(atom: Term) -> int:
    return has_vector(atom) + (atom.op in ("grad", "subgrad", "E"))


@lru_cache(maxsize=1 << 14)
def has_vector(term: Term) -> bool:
    return term.sort == "vector" or any(map(has_vector, term.args))


def has_inner(term: Term) -> bool:
    return any(t.op == "inner" for t in leaves(term))


def norms_in(*terms: Term) -> list[Term]:
    """Also those that scale a vector."""
    found = []
    for atom in atoms_in(*terms):
        if (v := normed(atom)) or atom.op == "inner":
            found += [*norms_in(*([v] if v else atom.args)), *[atom] * bool(v)]
    return list(dict.fromkeys(found))


class Space:
    """Reads terms modulo the equations between vectors that it has been given."""

    def __init__(self, parameters: Parameters, unknowns: Iterable[Term]) -> None:
        self.parameters, self.unknowns = parameters, frozenset(unknowns)
        self.basis: list[Term] = []
        self.values: dict[int, Vector] = {}  # of the basis vectors that have been solved for
        self._vectors: dict[Term, Vector] = {}
        self._forms: dict[Term, Form] = {}

    def varies(self, term: Term) -> bool:
        return not self.unknowns.isdisjoint(leaves(term))

    def coefficient(self, term: Term) -> Ratio:
        require(not self.varies(term), "not linear")
        return self.parameters.ratio(term)

    def vector(self, term: Term) -> Vector:
        if term not in self._vectors:
            self._vectors[term] = self._vector(expanded(term))
        return self._vectors[term]

    def _vector(self, term: Term) -> Vector:
        op, args = term.op, term.args
        if op in ("add", "sub"):
            return combined(self.vector(args[0]), self.vector(args[1]), UNIT if op == "add" else MINUS)
        if op in ("neg", "mul", "div"):
            v, *rest = args if args[0].sort == "vector" else args[::-1]
            factor = MINUS if op == "neg" else self.coefficient(rest[0]).power(1 if op == "mul" else -1)
            return combined({}, self.vector(v), factor)
        if term == ORIGIN:
            return {}
        if term not in self.basis:
            self.basis.append(term)
        return self.values.get(index := self.basis.index(term), {index: UNIT})

    def form(self, term: Term) -> Form:
        """Raises Rejected if the term is not linear."""
        if term not in self._forms:
            self._forms[term] = self._form(expanded(term))
        return self._forms[term]

    def _form(self, term: Term) -> Form:
        op, args = term.op, term.args
        if not self.varies(term):
            return combined({}, {ONE: self.parameters.ratio(term)})
        if op == "inner":
            return product(*map(self.vector, args))
        if op in ("add", "sub"):
            return combined(self.form(args[0]), self.form(args[1]), UNIT if op == "add" else MINUS)
        if op in ("neg", "mul", "div"):
            part, *rest = args if op == "div" or self.varies(args[0]) else args[::-1]
            factor = MINUS if op == "neg" else self.coefficient(rest[0]).power(1 if op == "mul" else -1)
            return combined({}, self.form(part), factor)
        if term not in self.unknowns:
            raise Rejected("not linear")
        return {term: UNIT}

    def are_equal(self, a: Term, b: Term) -> bool:
        gap = self.vector(a - b) if a.sort == "vector" else self.form(a - b)
        return all(map(self.parameters.is_zero, gap.values()))

    def solve(self, equation: Term) -> tuple[Term, Term] | None:
        """Eliminate a basis vector, by choice one that stands alone on a side. Returns it and its value."""
        gap, alone = self.vector(equation.args[0] - equation.args[1]), [*map(expanded, equation.args)]
        for i in sorted(
            gap, key=lambda i: (not gap[i].top.is_constant(), self.basis[i] not in alone, -self.basis[i].size)
        ):
            if self.parameters.is_nonzero(gap[i]):
                value = combined({}, {j: c for j, c in gap.items() if j != i}, negative(gap[i].power(-1)))
                for j, old in self.values.items():
                    self.values[j] = combined({k: c for k, c in old.items() if k != i}, value, old.get(i, NOUGHT))
                self.values[i] = value
                self.forget()
                return self.basis[i], self.term(value)
        return None

    def forget(self) -> None:
        self._vectors.clear()
        self._forms.clear()

    def term(self, v: Vector) -> Term:
        parts = [self.parameters.term(c) * self.basis[i] for i, c in v.items()]
        return sum(parts[1:], parts[0]) if parts else ORIGIN

    def coordinates(self, v: Term, others: Sequence[Term]) -> list[Ratio] | None:
        """The coefficients with which the others add up to v, if they do and are independent."""
        # Each of the others carries a marker, at a negative position, through the elimination.
        rows = [self.vector(w) | {-1 - k: UNIT} for k, w in enumerate(others)] + [self.vector(v)]
        for k in range(len(others)):
            pivot = max(rows[k])
            if pivot < 0:
                return None
            for j in (j for j in range(k + 1, len(rows)) if pivot in rows[j]):
                rows[j] = combined(rows[j], rows[k], negative(rows[j][pivot].times(rows[k][pivot].power(-1))))
        if max(rows[-1], default=-1) >= 0:
            return None
        return [negative(rows[-1].get(-1 - k, NOUGHT)) for k in range(len(others))]
