"""Whether a claim says what a display of the paper says. This informs the reader and decides no status."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from random import Random

from flint import arb, fmpq

from checkers.kernel.canonical import canonical
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import links
from checkers.language.errors import InputError
from checkers.language.parser import parse_claim
from checkers.language.terms import BINDERS, Term, num, substitute, subterms, var, variables
from checkers.numeric.evaluate import Meter, Program
from checkers.proof.names import Names
from checkers.tex.formula import Link, Notation, read_links
from checkers.tex.formula.typed import declared_notation, only_reading, with_declared_names

AGREES, DIFFERS, NOT_COMPARED = "agrees", "differs", "not compared"

_MAX_UNFOLDED_SIZE = 5000
_POINTS = 12
_OPERATIONS = 20_000
_FLIPPED = {"gt": "lt", "ge": "le"}
_RELATIONS = ("lt", "le", "eq", "ne")


@dataclass(frozen=True)
class Relation:
    """A link in normal form, with > and >= turned round. `covers` numbers the links of the display that it joins."""

    op: str
    left: Term
    right: Term
    text: str
    covers: tuple[int, ...] = ()

    def is_same(self, other: "Relation") -> bool:
        if self.op != other.op:
            return False
        if (self.left, self.right) in other.orientations:
            return True
        # Two identities, or two facts about numbers, are equivalent however little they have in common.
        mine, theirs = (canonical(lower(Term(r.op, (r.left, r.right)))) for r in (self, other))
        return mine == theirs and bool(mine.free)

    @property
    def orientations(self) -> list[tuple[Term, Term]]:
        return [(self.left, self.right), *[(self.right, self.left)] * (self.op in ("eq", "ne"))]


class Display:
    """The links of a display, read with a proof's names and the values of its constants."""

    def __init__(self, latex: str, names: Names, values: Mapping[str, Fraction], notation: Notation) -> None:
        self.names = names
        self.values = {constant.term: num(values[name]) for name, constant in names.constants.items()}
        scope = names.scope()
        self.declared = [*scope.names, *scope.symbols]
        own = declared_notation(scope)
        own = replace(own, apart=own.apart | notation.apart, log_base=notation.log_base)
        self.links = [link for link in read_links(latex, own) if not link.condition]
        self.problem = "" if self.links else "The display has no relation."
        terms = [self._read(link, number) for number, link in enumerate(self.links, 1)]
        self.relations = [r for number, term in enumerate(terms, 1) if term for r in self.normal(term, (number,))]
        for first, last in combinations(range(len(terms)), 2):
            if self.links[first].chain == self.links[last].chain and (whole := _joined(terms[first : last + 1])):
                self.relations += self.normal(whole, tuple(range(first + 1, last + 2)))

    def _read(self, link: Link, number: int) -> Term | None:
        try:
            if link.error:
                raise InputError(link.error)
            text = with_declared_names(only_reading(link.readings).text, self.declared)
            return parse_claim(text, self.names.scope())
        except InputError as error:
            cause = " or ".join(r.text for r in link.readings) if link.readings[1:] else str(error).splitlines()[0]
            self.problem = (
                self.problem
                or f"Link {number} of the display {'may be' if link.readings[1:] else 'is not read:'} {cause}"
            )
            return None

    def normal(self, claim: Term, covers: tuple[int, ...] = ()) -> list[Relation]:
        """Nothing, unless the claim is a chain of relations."""
        found = []
        for link in links(claim):
            if (op := _FLIPPED.get(link.op, link.op)) not in _RELATIONS:
                return []
            sides = [canonical(lower(substitute(self._unfolded(side), self.values))) for side in link.args]
            left, right = reversed(sides) if link.op in _FLIPPED else sides
            found.append(Relation(op, left, right, str(link), covers))
        return found

    def _unfolded(self, term: Term) -> Term:
        done: dict[Term, Term] = {}

        def visit(t: Term) -> Term:
            if t not in done:
                done[t] = new = t.with_args(map(visit, t.args))
                if self.names.kind(t) == "definition" and (formula := self.names.declarations[t.value].body):
                    with suppress(InputError):
                        body = substitute(visit(formula), dict(zip(t.value.parameters, new.args, strict=True)))
                        done[t] = body if body.size <= _MAX_UNFOLDED_SIZE else new
            return done[t]

        return visit(term)

    def covered_by(self, claim: Term) -> set[int]:
        return {n for mine in self.normal(claim) for r in self.relations if mine.is_same(r) for n in r.covers}

    def compare(self, claim: Term, stated: set[int]) -> tuple[str, str]:
        """The agreement and a sentence on it. `stated` numbers the links that any step with this label states."""
        mine = self.normal(claim)
        if not mine:
            return NOT_COMPARED, "The claim is not a chain of relations."
        for relation in mine:
            if not any(relation.is_same(other) for other in self.relations):
                return self._mismatch(relation, stated - self.covered_by(claim))
        everything, covered = set(range(1, len(self.links) + 1)), self.covered_by(claim)
        is_joined = not all(any(m.is_same(r) for r in self.relations if len(r.covers) == 1) for m in mine)
        if covered == everything:
            return AGREES, "It joins the ends of the chain." * is_joined
        rest = f" No step states {_numbered(everything - stated)}." if everything - stated else ""
        return AGREES, f"It {'joins' if is_joined else 'states'} {_numbered(covered)} of {len(everything)}.{rest}"

    def _mismatch(self, mine: Relation, stated_elsewhere: set[int]) -> tuple[str, str]:
        if self.problem:
            return NOT_COMPARED, self.problem
        candidates = [r for r in self.relations if not stated_elsewhere.issuperset(r.covers)]
        if not candidates:
            return NOT_COMPARED, "Other steps state the display, and this one says something else."
        nearest = max(candidates, key=lambda r: (_likeness(mine, r)[0], -len(r.covers), _likeness(mine, r)[1]))
        if not _likeness(mine, nearest)[0] and not (_letters(mine) and _letters(mine) == _letters(nearest)):
            return NOT_COMPARED, f"No link of the display resembles {mine.text}."
        for other in self.relations:
            if other.op == mine.op and any(_may_be_equal(mine.left - mine.right, a - b) for a, b in other.orientations):
                return (
                    NOT_COMPARED,
                    f"{mine.text} and {other.text} are not written alike, though no sample tells them apart.",
                )
        return DIFFERS, f"The claim has {mine.text}, and the display has {nearest.text}."


def _joined(terms: Sequence[Term | None]) -> Term | None:
    """The relation between the ends of a chain, if it runs one way."""
    chain = [term for term in terms if term and term.op in (*_FLIPPED, "lt", "le", "eq")]
    ops = {term.op for term in chain} - {"eq"}
    if len(chain) < len(terms) or not (ops <= {"lt", "le"} or ops <= {"gt", "ge"}):
        return None
    op = next((op for op in ("lt", "gt", "le", "ge") if op in ops), "eq")
    return Term(op, (chain[0].args[0], chain[-1].args[1]))


def _letters(relation: Relation) -> frozenset[Term]:
    return relation.left.free | relation.right.free


def _likeness(a: Relation, b: Relation) -> tuple[int, int]:
    """How many sides the two share, and how many parts."""
    parts, others = (set(subterms(r.left, r.right)) for r in (a, b))
    return len({a.left, a.right} & {b.left, b.right}), len(parts & others) - len(parts ^ others)


def _may_be_equal(a: Term, b: Term) -> bool:
    """Whether no sample tells the two apart. Each function value or expectation is a variable of its own."""
    standing_in: dict[Term, Term] = {}

    def plain(term: Term) -> Term:
        if term.op in ("app", "E", "P") or (term.op in BINDERS and any(t.op == "app" for t in subterms(term))):
            return standing_in.setdefault(term, var(f"?{len(standing_in)}"))
        return term.with_args(map(plain, term.args))

    difference = lower(plain(a) - plain(b))
    inputs, draw = variables(difference), Random(0)
    for point in range(_POINTS):
        # Half the points are below 1, where probabilities and their logarithms are defined.
        scale = 20 if point % 2 else 101
        values = [arb(draw.randint(2, 9) if v.op == "int" else fmpq(draw.randint(1, 100), scale)) for v in inputs]
        [value] = Program([difference], inputs, Meter(_OPERATIONS))(values)
        if value.is_finite() and not value.contains(0):
            return False
    return True


def _numbered(numbers: set[int]) -> str:
    return f"link{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)))}"
