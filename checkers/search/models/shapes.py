"""The shapes of model to try, simplest first: a dimension, small integers, a family of functions, a sample space."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import islice, product
from typing import NamedTuple

from flint import fmpq

from checkers.kernel.certificate import is_core
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.lowering import literal_integer
from checkers.kernel.signature import Signature, symbols_in
from checkers.language.terms import BINDERS, ONE, Symbol, Term, conj, subterms, var, variables

_SMALL_INTEGERS = (1, 2, 0, 3, 4, -1, 6, 10)
_TOPS = (2, 3, 4, 6, 10)
_MOST_TRIED, _SIMPLEST = 1500, 4  # of the choices of integers
_ABOUT_INFORMATION = frozenset({"independent", "independent_terms", "conditional", "known"})


class Functions(Enum):
    AFFINE = auto()
    CLIPPED = auto()  # linear in one argument, with a slope that another gives, clipped to [-1, 1]
    QUADRATIC = auto()
    KINKED = auto()  # at 0, and where two arguments are equal
    KINKED_TWICE = auto()  # at -1 and 1


class Sequences(Enum):
    TABLE = auto()
    CONSTANT = auto()
    ARITHMETIC = auto()
    HALVING = auto()


class Law(NamedTuple):
    """Random names, as they are first read, take the partitions in turn, and are constant on cells."""

    chances: tuple[Term, ...]
    partitions: tuple[str, ...]
    is_adapted: bool = False  # they go by their index instead, so that later terms know more


class Shape(NamedTuple):
    dimension: int
    integers: Mapping[Term, int]  # the rest are left to the search for numbers
    sequences: Sequences
    functions: Functions
    law: Law
    data: Mapping[Symbol, int]  # for a function of several points, the one that is clipped


_P, _Q, _HALF = var("chance.p"), var("chance.q"), ONE / 2
_CERTAIN = Law((ONE,), ("0",))
_COIN, _BENT_COIN, _DIE = Law((_HALF,) * 2, ("01",)), Law((_P, 1 - _P), ("01",)), Law((_P, _Q, 1 - _P - _Q), ("012",))
_TWO_BENT_COINS = (_P * _Q, _P * (1 - _Q), (1 - _P) * _Q, (1 - _P) * (1 - _Q))
_FILTRATIONS = (Law((_HALF,) * 2, ("00", "01"), True), Law((ONE / 4,) * 4, ("0000", "0011", "0123"), True))
_SEVERAL_COINS = (
    Law((ONE / 4,) * 4, ("0011", "0101", "0110")),  # any two of these are independent
    Law(_TWO_BENT_COINS, ("0011", "0101", "0000", "0000")),
    Law((ONE / 4,) * 4, ("0011", "0123", "0123")),
    Law((ONE / 4,) * 4, ("0011", "0011", "0101")),
    Law((ONE / 8,) * 8, ("00001111", "00110011", "01010101")),
)


def open_names(terms: Sequence[Term], names: Signature) -> list[Symbol]:
    """Those to which a model gives values."""
    reached = symbols_in(*names.beneath(*terms))
    declared = ((s, names.declarations[s]) for s in reached)
    return [s for s, d in declared if d.kind in ("function", "variable", "quantity") or d.law == "any"]


def shapes(demanded: Sequence[Term], names: Signature) -> list[tuple[int, Shape]]:
    """Each with its rank, the sum of the ranks of its parts."""
    parts, symbols = list(subterms(*names.beneath(*demanded))), open_names(demanded, names)
    takes = {p.op for s in symbols if names.kind(s) != "source" for p in s.parameters}
    dimensions = [1, 2, 3] if any(t.sort == "vector" for t in parts) else [1]
    functions = list(Functions) if takes - {"int"} else [Functions.AFFINE]
    if not (data := {s: _data(s, parts) for s in symbols if sum(p.op != "int" for p in s.parameters) > 1}):
        functions = [family for family in functions if family != Functions.CLIPPED]
    laws = [_CERTAIN]
    if any(s.random for s in symbols):
        ops = {t.op for t in parts}
        coins = () if ops.isdisjoint(_ABOUT_INFORMATION) else _SEVERAL_COINS
        in_time = () if ops.isdisjoint(("conditional", "known")) or "int" not in takes else _FILTRATIONS
        laws = [_COIN, *in_time, *coins[:1], _BENT_COIN, *coins[1:], _DIE]
    integers = _integers(demanded)
    indexed = [(rank, (choice, Sequences.TABLE)) for rank, choice in enumerate(integers)]
    if "int" in takes:
        closed = [Sequences.CONSTANT, Sequences.ARITHMETIC, Sequences.HALVING]
        indexed += [(2 + rank, (choice, kind)) for rank, kind in enumerate(closed) for choice in ({}, *integers[1:2])]
    elif integers != [{}]:
        indexed.append((3, ({}, Sequences.TABLE)))
    # Where there is much else to choose, the line nearly always does.
    spread = 1 + (len(indexed) > 1) + (len(functions) > 1) + (len(laws) > 1)
    found = [
        (spread * (d - 1) ** 2 + i + j + k, Shape(d, *indexing, family, law, data))
        for d, (i, indexing), (j, family), (k, law) in product(
            dimensions, indexed, enumerate(functions), enumerate(laws)
        )
    ]
    return sorted(found, key=lambda pair: pair[0])


def _data(symbol: Symbol, parts: Sequence[Term]) -> int:
    """Of its arguments but the integers, one in which no class or gradient varies it. A real one is best."""
    binders = (t for t in parts if t.op in BINDERS and t.op != "forall/2" and t.args[1].op != "int")
    uses = [(t.args[1], use) for t in binders for use in subterms(t.args[0]) if use.value == symbol]
    places = [i for i, p in enumerate(symbol.parameters) if p.op != "int"]
    costs = [(any(x in use.args[i].free for x, use in uses), symbol.parameters[i].op != "real") for i in places]
    return costs.index(min(costs))


def _indices(term: Term) -> Iterator[Term]:
    if term.op == "app":
        yield from (arg for arg, p in zip(term.args, term.value.parameters, strict=True) if p.op == "int")
    elif term.op in BINDERS:
        yield from term.args[2:]


def _integers(demanded: Sequence[Term]) -> list[dict[Term, int]]:
    """Values for the integers that index or count something: the least few, then the fullest up to each top."""
    used = variables(*(index for t in subterms(*demanded) for index in _indices(t)))
    unknowns = [v for v in variables(*demanded) if v.op == "int" and v in used]
    own = [f for f in demanded if is_core(f) and f.free and f.free <= set(unknowns)]

    def values(v: Term) -> list[int]:
        bounds = [f for f in own if f.free == {v}]
        near = (n + step for t in subterms(*bounds) if (n := literal_integer(t)) is not None for step in (0, 1, -1))
        allowed = (n for n in dict.fromkeys([*_SMALL_INTEGERS, *near]) if _allows(bounds, {v: n}))
        return list(islice(allowed, max(3, len(_SMALL_INTEGERS) + 1 - len(unknowns))))

    axes = [list(enumerate(values(v))) for v in unknowns]
    ranked = sorted(islice(product(*axes), _MOST_TRIED), key=lambda choice: sum(rank for rank, _ in choice))
    choices = [{v: n for v, (_, n) in zip(unknowns, choice, strict=True)} for choice in ranked]
    least = list(islice((c for c in choices if _allows(own, c)), _SIMPLEST))
    by_size = sorted(choices, key=lambda c: -sum(c.values()))
    fullest = [
        next((c for c in by_size if max(c.values(), default=0) <= top and _allows(own, c)), None) for top in _TOPS
    ]
    found = [*least[:1], fullest[0], *least[1:3], *fullest[1:], *least[3:]]
    return [c for i, c in enumerate(found) if c is not None and c not in found[:i]]


def _allows(constraints: Sequence[Term], values: Mapping[Term, int]) -> bool:
    return Evaluator({v: fmpq(n) for v, n in values.items()}).truth(conj(*constraints)) is not False
