"""Independence, read off from the declared sources: quantities that read different entries are independent."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import NamedTuple

from checkers.kernel.certificate import require
from checkers.kernel.lemmas import ALMOST_SURE, checker
from checkers.kernel.lowering import integral
from checkers.kernel.signature import UNREAD, Meanings, is_finite_range
from checkers.kernel.statements import Instance
from checkers.language.errors import InputError
from checkers.language.terms import (
    BINDERS,
    OVER_OUTCOMES,
    ZERO,
    Symbol,
    Term,
    body_at,
    call,
    conj,
    disj,
    eq,
    implies,
    le,
    negate,
    num,
    substitute,
    var,
)
from checkers.theories.definitions import law_of

MAX_PARTS = 20_000
Ranges = tuple[tuple[Term, ...], ...]  # the index and the ends of each enclosing sum


class Read(NamedTuple):
    """Entries of a source. An index is None if it could be anything."""

    source: Symbol
    indices: tuple[Term | None, ...]
    ranges: Ranges


class Reader:
    """Lists the entries that parts of these terms may read, never using a bound index's name twice."""

    def __init__(self, meanings: Meanings, *terms: Term) -> None:
        self.meanings, self.counter, self.visits = meanings, count(1), 0
        self.taken = {v.value for term in terms for v in term.free}

    def index(self, like: Term) -> Term:
        return var(next(name for n in self.counter if (name := f"{like.value}#{n}") not in self.taken), "int")

    def is_new(self, part: object, seen: set[object]) -> bool:
        self.visits += 1
        if self.visits > MAX_PARTS:
            raise InputError(f"Written out, these quantities have more than {MAX_PARTS} random parts, the limit.")
        size = len(seen)
        seen.add(part)
        return len(seen) > size

    def reads(self, term: Term) -> list[Read]:
        return list(dict.fromkeys(self._reads(term, (), set())))

    def _reads(self, term: Term, ranges: Ranges, seen: set[object]) -> Iterator[Read]:
        if not term.random or not self.is_new((term, ranges), seen):
            return
        for arg in term.args[2:] if term.op in BINDERS else term.args:
            yield from self._reads(arg, ranges, seen)
        if term.op in BINDERS and is_finite_range(term) and not any(end.random for end in term.args[2:]):
            index = self.index(term.args[1])
            yield from self._reads(body_at(term, index), (*ranges, (index, *term.args[2:])), seen)
        elif term.op in BINDERS:
            # A random index counts as any index.
            anything = Symbol(UNREAD, "vector" if term.args[1].op == "vector" else "int", (), random=True)
            yield from self._reads(body_at(term, anything()), ranges, seen)
        elif self.meanings.is_defined(term) and term.value.random:
            yield from self._reads(self.meanings.body(term), ranges, seen)
        elif self.meanings.signature.kind(term) == "recurrence" and term.value.random:
            # It reads what its formula does at any step so far.
            symbol, start = term.value, self.meanings.signature.declarations[term.value].start
            t = Symbol(UNREAD, "int", (), random=True)() if term.args[0].random else self.index(symbol.parameters[0])
            step = substitute(
                self.meanings.step_alone(symbol), dict(zip(symbol.parameters, (t, *term.args[1:]), strict=True))
            )
            if step.op == "ite" and not t.random:
                yield from self._reads(step.args[1], ranges, seen)
                yield from self._reads(step.args[2], (*ranges, (t, num(start + 1), term.args[0])), seen)
            else:
                yield from self._reads(step, ranges, seen)
        elif term.op == "app" and term.value.random and term.value.name != UNREAD:
            yield from self._named(term, ranges)
        else:
            require(term.op not in OVER_OUTCOMES or term.op == "average", f"it is not known what {term} reads")

    def _named(self, term: Term, ranges: Ranges) -> Iterator[Read]:
        symbol, signature = term.value, self.meanings.signature
        if signature.kind(term) == "source":
            yield Read(symbol, tuple(None if a.random else a for a in term.args[: symbol.arity]), ranges)
        elif signature.kind(term) == "quantity" and (names := signature.declarations[symbol].reads):
            yield from (
                Read(source, (None,) * source.arity, ()) for source in map(signature.symbols.__getitem__, names)
            )
        else:
            raise InputError(f"'{symbol.name}' could be any random quantity, so nothing is independent of it.")


def throughout(formula: Term, ranges: Ranges) -> Term:
    for index_and_ends in reversed(ranges):
        formula = call("forall", formula, *index_and_ends)
    return formula


def _apart(a: Read, b: Read) -> Term:
    """The condition that two reads of one source never meet."""
    pairs = zip(a.indices, b.indices, strict=True)
    return throughout(
        disj(*(negate(eq(i, j)) for i, j in pairs if i is not None and j is not None)), a.ranges + b.ranges
    )


def _disjoint(left: Sequence[Read], right: Sequence[Read]) -> Term:
    return conj(*(_apart(a, b) for a in left for b in right if a.source == b.source))


@checker
def separate(meanings: Meanings, *terms: Term) -> Instance:
    """Events or quantities are mutually independent if no two read the same entry."""
    reads = list(map(Reader(meanings, *terms).reads, terms))
    return Instance((conj(*(_disjoint(a, b) for a, b in combinations(reads, 2))),), call("independent", *terms))


@checker
def separate_terms(meanings: Meanings, family: Term) -> Instance:
    """The terms of a family are mutually independent if no two read the same entry."""
    require(family.op == "independent_terms", "not a family")
    reader, (_, index, low, high) = Reader(meanings, family), family.args
    require(not low.random and not high.random, "the range is random")
    first, later = reader.index(index), reader.index(index)
    pairwise = _disjoint(reader.reads(body_at(family, first)), reader.reads(body_at(family, later)))
    return Instance((throughout(pairwise, ((first, low, high), (later, first + 1, high))),), family)


@checker
def uniform(meanings: Meanings, entry: Term, value: Term) -> Term:
    """An entry that is uniform on 1..D equals a value independent of it with probability at most 1/D."""
    if law_of(entry, meanings) != "uniform" or any(a.random for a in entry.args):
        raise InputError(f"{entry} is not a fixed entry of a uniform source.")
    size = meanings.body(entry)
    return implies(
        conj(integral(size), le(1, size), call("independent", entry, value)), le(call("P", eq(entry, value)), 1 / size)
    )


@checker
def uniform_value(meanings: Meanings, entry: Term, value: Term) -> Term:
    """That probability is exactly 1/D, if the value is almost surely one of 1..D."""
    at_most, size = uniform(meanings, entry, value), meanings.body(entry)
    is_possible = eq(call("P", conj(integral(value), le(1, value), le(value, size))), 1)
    return implies(conj(at_most.args[0], is_possible), eq(*at_most.args[1].args))


@checker
def symmetry(meanings: Meanings, quantity: Term, row: Term, signs: Term) -> Term:
    """The average over a row is 0 if changing the signs in that row of a source changes the quantity's sign."""
    require(law_of(signs, meanings) == "sign" and signs.args, "not a source of signs")
    if row.random:
        raise InputError(f"The row {row} is random.")
    source = signs.value
    flipped, others = _flip(quantity, source, row)
    in_row = Read(source, (row, *[None] * (source.arity - 1)), ())
    unaffected = _disjoint(Reader(meanings, quantity, row).reads(others), [in_row])
    is_odd = eq(call("P", eq(flipped, -quantity)), 1)
    return implies(conj(unaffected, is_odd, call("integrable", quantity)), eq(call("average", quantity, row), 0))


ALMOST_SURE.add("symmetry")


def _flip(term: Term, source: Symbol, row: Term) -> tuple[Term, Term]:
    """The term with the row's visible entries negated, and the term with those entries gone."""
    if term.op == "app" and term.value == source and term.args[0] == row and not any(a.random for a in term.args):
        return -term, ZERO
    hides_row = term.op in BINDERS and (term.args[1] in row.free or any(end.random for end in term.args[2:]))
    if term.op == "app" or term.op in OVER_OUTCOMES or not term.random or hides_row:
        return term, term
    parts = [_flip(arg, source, row) for arg in term.args]
    return term.with_args(p[0] for p in parts), term.with_args(p[1] for p in parts)
