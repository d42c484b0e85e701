"""Independence, read off from the declared sources: quantities that read different entries are independent."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import NamedTuple

from checkers.language.errors import InputError
from checkers.language.terms import BINDERS, Symbol, Term, body_at, call, conj, disj, eq, negate, var
from checkers.proof.names import Names


class Read(NamedTuple):
    """Entries of a source. An index is None if it could be anything; `ranges` binds the indices of enclosing sums."""

    source: Symbol
    indices: tuple[Term | None, ...]
    ranges: tuple[tuple[Term, ...], ...]


class Reader:
    """Lists the entries that terms may read, never using a bound index's name twice."""

    def __init__(self, names: Names) -> None:
        self.names, self.meanings, self.counter = names, names.meanings_at(), count(1)

    def index(self, like: Term) -> Term:
        return var(f"{like.value}#{next(self.counter)}", "int")

    def reads(self, term: Term, ranges: tuple[tuple[Term, ...], ...] = ()) -> Iterator[Read]:
        if not term.random:
            return
        for arg in term.args[2:] if term.op in BINDERS else term.args:
            yield from self.reads(arg, ranges)
        if term.op in BINDERS:
            index, ends = self.index(term.args[1]), term.args[2:]
            if len(ends) == 2 and not any(end.random for end in ends):
                yield from self.reads(body_at(term, index), (*ranges, (index, *ends)))
            else:
                # A random index counts as any index.
                yield from self.reads(body_at(term, _ANY_INDEX), ranges)
        elif term.op == "app" and term.value.random and term != _ANY_INDEX:
            yield from self._named(term, ranges)

    def _named(self, term: Term, ranges: tuple[tuple[Term, ...], ...]) -> Iterator[Read]:
        symbol = term.value
        if symbol in self.names.sources:
            yield Read(symbol, tuple(None if a.random else a for a in term.args[: symbol.arity]), ranges)
        elif symbol in self.names.meanings:
            yield from self.reads(self.meanings.body(term), ranges)
        elif symbol in self.names.reads:
            yield from (Read(source, (None,) * source.arity, ()) for source in self.names.reads[symbol])
        else:
            raise InputError(f"'{symbol.name}' could be any random quantity, so nothing is independent of it.")


_ANY_INDEX = Symbol("#any", "int", (), random=True)()


def apart(a: Read, b: Read) -> Term:
    """The condition that two reads of one source never meet."""
    pairs = zip(a.indices, b.indices, strict=True)
    formula = disj(*(negate(eq(i, j)) for i, j in pairs if i is not None and j is not None))
    for index_and_ends in reversed(a.ranges + b.ranges):
        formula = call("forall", formula, *index_and_ends)
    return formula


def _disjoint(left: Sequence[Read], right: Sequence[Read]) -> Term:
    return conj(*(apart(a, b) for a in left for b in right if a.source == b.source))


def independent(terms: Sequence[Term], names: Names) -> Term:
    """A condition under which the terms are mutually independent."""
    reader = Reader(names)
    return conj(*(_disjoint(a, b) for a, b in combinations([list(reader.reads(t)) for t in terms], 2)))


def independent_terms(total: Term, names: Names) -> Term:
    """A condition under which the terms of a sum are mutually independent."""
    reader, (_, index, low, high) = Reader(names), total.args
    first, later = reader.index(index), reader.index(index)
    pairwise = _disjoint(list(reader.reads(body_at(total, first))), list(reader.reads(body_at(total, later))))
    return call("forall", call("forall", pairwise, later, first + 1, high), first, low, high)
