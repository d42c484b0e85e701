"""Conditions on which rows a quantity reads. A row is all entries, of every source, with one first index.

Rows are independent and share one law, so a formula keeps its law when they are renumbered one to one. That one
quantity is another with its rows renumbered is checked by walking the two formulas side by side.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from checkers.kernel.certificate import Rejected
from checkers.kernel.domain import HELD_FIXED
from checkers.kernel.lemmas import checker
from checkers.kernel.lowering import integral, lower
from checkers.kernel.signature import Meanings, is_finite_range
from checkers.kernel.statements import Instance
from checkers.language.errors import InputError
from checkers.language.terms import (
    BINDERS,
    FALSE,
    OVER_OUTCOMES,
    TRUE,
    Term,
    body_at,
    call,
    conj,
    disj,
    eq,
    implies,
    le,
    lt,
    negate,
    same,
)
from checkers.theories.independence import Ranges, Read, Reader, throughout
from checkers.theories.probability import over_outcomes

over_outcomes("same_law", "number number -> claim", latex=r"#1 \overset{d}{=} #2")
over_outcomes(
    "redrawn",
    "number number number number -> claim",
    latex=r"#2\text{ is }#1\text{ with row }#3\text{ of }#4\text{ drawn again}",
)
over_outcomes(
    "split_at_row",
    "number number number -> claim",
    latex=r"#2\text{ reads only row }#3\text{, and }#1\text{ only others}",
)


class _Move(NamedTuple):
    """Where one formula reads the row `old`, the other reads `new`."""

    old: Term
    new: Term
    ranges: Ranges
    is_free: Term  # no enclosing average(...) draws this row afresh


class _Walk:
    """`needs` gathers the conditions under which the formulas walked differ in nothing but their free rows."""

    def __init__(self, meanings: Meanings, *terms: Term) -> None:
        self.signature, self.reader = meanings.signature, Reader(meanings, *terms)
        self.needs: list[Term] = []
        self.seen: set[object] = set()

    def all_moves(self, a: Term, b: Term) -> list[_Move]:
        self.seen = set()
        return list(self.moves(a, b))

    def moves(self, a: Term, b: Term, ranges: Ranges = (), averaged: tuple[Term, ...] = ()) -> Iterator[_Move]:
        if not self.reader.is_new((a, b, ranges, averaged), self.seen):
            return
        if not a.random and not b.random and a.sort == b.sort:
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
        elif a.op in BINDERS or a.op in OVER_OUTCOMES:
            if a.op in OVER_OUTCOMES or not is_finite_range(a):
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
            self.needs.append(throughout(same(a, b), ranges))

    def _entry(self, a: Term, b: Term, ranges: Ranges, averaged: tuple[Term, ...]) -> _Move:
        if self.signature.kind(a) != "source" or not a.value.arity or a.args[0].random or b.args[0].random:
            raise InputError(f"{a} is not an entry in a fixed row of a source.")
        old, new = a.args[0], b.args[0]
        for others in zip(a.args[1:], b.args[1:], strict=True):
            self._agree(*others, ranges)
        for row in averaged:
            self._agree(eq(old, row), eq(new, row), ranges)
        return _Move(old, new, ranges, conj(*(negate(eq(old, row)) for row in averaged)))


@checker
def renumbered(meanings: Meanings, a: Term, b: Term) -> Instance:
    """Two quantities have the same law if one is the other with its rows renumbered one to one."""
    walk = _Walk(meanings, a, b)
    # Two walks, so that a read inside a sum can be compared with itself at another index.
    kept = [
        throughout(implies(conj(x.is_free, y.is_free), same(eq(x.old, y.old), eq(x.new, y.new))), x.ranges + y.ranges)
        for x, y in product(walk.all_moves(a, b), walk.all_moves(a, b))
    ]
    return Instance((conj(*walk.needs, *kept),), call("same_law", a, b))


@checker
def resampled(meanings: Meanings, original: Term, changed: Term, i: Term, m: Term) -> Instance:
    """redrawn(Y, W, i, m): Y reads only the rows 1 to m, and W is Y with row 0 in place of row i."""
    if i.random or m.random:
        raise InputError("The row that is drawn again, or the number of rows, is random.")
    walk, moved = _Walk(meanings, original, changed, i, m), []
    for old, new, ranges, is_free in walk.all_moves(original, changed):
        is_swapped = conj(integral(old), le(1, old), le(old, m), eq(new, call("ite", eq(old, i), 0, old)))
        moved.append(throughout(implies(is_free, is_swapped), ranges))
    return Instance((conj(*walk.needs, *moved),), call("redrawn", original, changed, i, m))


@checker
def apart_from_row(meanings: Meanings, known: Term, drawn: Term, row: Term) -> Instance:
    """split_at_row(W, Y, r): W does not read row r, and Y reads no other."""
    if row.random:
        raise InputError(f"The row {row} is random.")

    def each(reads: Iterable[Read], is_in_row: bool) -> Iterator[Term]:
        for read in reads:
            if not read.indices or (first := read.indices[0]) is None:
                yield FALSE
            else:
                yield throughout(eq(first, row) if is_in_row else negate(eq(first, row)), read.ranges)

    reader = Reader(meanings, known, drawn, row)
    return Instance(
        (conj(*each(reader.reads(known), False), *each(reader.reads(drawn), True)),),
        call("split_at_row", known, drawn, row),
    )


def _avoids_row(meanings: Meanings, mean: Term, claim: Term) -> Term:
    row = lower(mean.args[1])

    def is_elsewhere(read: Read) -> Term:
        if not read.indices:
            return TRUE
        if (first := read.indices[0]) is None:  # with finitely many values, it is enough to equal its own average
            holds = call("ite", claim, 1, 0)
            return eq(call("P", eq(holds, call("average", holds, row))), 1) if meanings.is_finitary(claim) else FALSE
        ends = next((ends for index, *ends in read.ranges if index == first), None)
        apart = disj(lt(row, ends[0]), lt(ends[1], row)) if ends else negate(eq(first, row))
        return throughout(apart, read.ranges) if any(index in apart.free for index, *_ in read.ranges) else apart

    try:
        return FALSE if row.random else conj(*map(is_elsewhere, Reader(meanings, claim, row).reads(claim)))
    except (Rejected, InputError):  # what it reads cannot be listed
        return FALSE


HELD_FIXED["average"] = _avoids_row
