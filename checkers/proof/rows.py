"""Conditions on which rows a quantity reads. A row is all entries, of every source, with one first index.

Rows are independent and share one law, so a formula keeps its law when they are renumbered one to one. That one
quantity is another with its rows renumbered is checked by walking the two formulas side by side.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from checkers.kernel.lowering import integral
from checkers.language.errors import InputError
from checkers.language.terms import BINDERS, FALSE, TRUE, Term, body_at, call, conj, eq, implies, in_range, negate
from checkers.proof.independence import Read, Reader
from checkers.proof.names import Names, same

Ranges = tuple[tuple[Term, ...], ...]


class _Move(NamedTuple):
    """Where one formula reads the row `old`, the other reads `new`."""

    old: Term
    new: Term
    ranges: Ranges
    is_free: Term  # no enclosing average(...) draws this row afresh


def _throughout(formula: Term, ranges: Ranges) -> Term:
    for index_and_ends in reversed(ranges):
        formula = call("forall", formula, *index_and_ends)
    return formula


class _Walk:
    """`needs` gathers the conditions under which the formulas walked differ in nothing but their free rows."""

    def __init__(self, names: Names) -> None:
        self.names, self.reader = names, Reader(names)
        self.needs: list[Term] = []

    def moves(self, a: Term, b: Term, ranges: Ranges = (), averaged: tuple[Term, ...] = ()) -> Iterator[_Move]:
        if not a.random and not b.random and a.is_formula == b.is_formula:
            self._agree(a, b, ranges)
        elif self._is_named(a) or self._is_named(b):
            for parts in zip(self._opened(a), self._opened(b), strict=True):
                yield from self.moves(*parts, ranges, averaged)
        elif (a.op, a.value, len(a.args)) != (b.op, b.value, len(b.args)):
            raise InputError(f"{b} is not {a} with other rows: write the two alike.")
        elif a.op == "app" and a.value.random:
            yield self._entry(a, b, ranges, averaged)
        elif a.op == "average":
            self._agree(a.args[1], b.args[1], ranges)
            yield from self.moves(a.args[0], b.args[0], ranges, (*averaged, a.args[1]))
        elif a.op in BINDERS:
            if len(a.args) != 4:
                raise InputError(f"Rows cannot be renumbered inside the endless {a}.")
            for ends in zip(a.args[2:], b.args[2:], strict=True):
                self._agree(*ends, ranges)
            index = self.reader.index(a.args[1])
            yield from self.moves(body_at(a, index), body_at(b, index), (*ranges, (index, *a.args[2:])), averaged)
        else:
            for parts in zip(a.args, b.args, strict=True):
                yield from self.moves(*parts, ranges, averaged)

    def _is_named(self, term: Term) -> bool:
        return self.reader.meanings.is_defined(term) and term.value.random

    def _opened(self, term: Term) -> tuple[Term, Term]:
        """A domain and a formula. Outside its domain every name has the same value."""
        meanings = self.reader.meanings
        return (meanings.domain(term), meanings.body(term)) if self._is_named(term) else (TRUE, term)

    def _agree(self, a: Term, b: Term, ranges: Ranges) -> None:
        if a.random or b.random:
            raise InputError(f"The index or range {a if a.random else b} is random, so its rows cannot be told.")
        if a != b:
            self.needs.append(_throughout(same(a, b), ranges))

    def _entry(self, a: Term, b: Term, ranges: Ranges, averaged: tuple[Term, ...]) -> _Move:
        if a.value not in self.names.sources or not a.value.arity or a.args[0].random or b.args[0].random:
            raise InputError(f"{a} is not an entry in a fixed row of a source.")
        old, new = a.args[0], b.args[0]
        for others in zip(a.args[1:], b.args[1:], strict=True):
            self._agree(*others, ranges)
        for row in averaged:
            self._agree(eq(old, row), eq(new, row), ranges)
        return _Move(old, new, ranges, conj(*(negate(eq(old, row)) for row in averaged)))


def _one_to_one(a: Term, b: Term, walk: _Walk) -> Term:
    # Two walks, so that a read inside a sum can be compared with itself at another index.
    pairs = product(list(walk.moves(a, b)), list(walk.moves(a, b)))
    kept = [
        _throughout(implies(conj(x.is_free, y.is_free), same(eq(x.old, y.old), eq(x.new, y.new))), x.ranges + y.ranges)
        for x, y in pairs
    ]
    return conj(*walk.needs, *kept)


def renumbered(equation: Term, names: Names) -> Term:
    """For Y == W, a condition under which W is Y with its rows renumbered one to one."""
    return _one_to_one(equation.args[0], equation.args[1], _Walk(names))


def of_one_law(total: Term, names: Names) -> Term:
    """For a sum, a condition under which each term is the first with its rows renumbered one to one."""
    walk = _Walk(names)
    index = walk.reader.index(total.args[1])
    return call(
        "forall", _one_to_one(body_at(total, total.args[2]), body_at(total, index), walk), index, *total.args[2:]
    )


def resampled(each: Term, names: Names) -> Term:
    """For forall(Y == W(i), i, 1, m): Y reads only the rows 1 to m, and W(i) is Y with row 0 in place of row i."""
    walk = _Walk(names)
    index = walk.reader.index(each.args[1])
    original, changed = body_at(each, index).args
    moved = []
    for old, new, ranges, is_free in walk.moves(original, changed):
        is_swapped = conj(integral(old), in_range(each, old), eq(new, call("ite", eq(old, index), 0, old)))
        moved.append(_throughout(implies(is_free, is_swapped), ranges))
    return call("forall", conj(*walk.needs, *moved), index, *each.args[2:])


def apart_from_row(split: Term, names: Names) -> Term:
    """For average(X, r) == Y, a condition under which X does not read row r and Y reads no other."""
    (known, row), fresh = split.args[0].args, split.args[1]

    def each(reads: Iterable[Read], is_in_row: bool) -> Iterator[Term]:
        for read in reads:
            if not read.indices or (first := read.indices[0]) is None:
                yield FALSE
            else:
                yield _throughout(eq(first, row) if is_in_row else negate(eq(first, row)), read.ranges)

    reader = Reader(names)
    return conj(*each(reader.reads(known), False), *each(reader.reads(fresh), True))
