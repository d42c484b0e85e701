"""What one pass over a formula knows and records: the names it meets, and the choices it has to make."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from checkers.language.tokens import NAME
from checkers.tex.formula import names, shapes
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, source_of, split, walk
from checkers.tex.formula.notation import Notation
from checkers.tex.formula.tables import Blanks, Entry
from checkers.tex.formula.values import Value

_QUOTED_LENGTH = 60
_MOST_INDICES = 4  # of a table
_SHIFTED = re.compile(rf"({NAME.pattern})(?: [-+] \d+)?")


class OnlyScalar(Unreadable):
    """There may still be a scalar reading."""


class Call(NamedTuple):
    """A function or sequence, and the text of what it is applied to."""

    function: str
    arguments: tuple[str, ...]


@dataclass
class Choices:
    """The answers of one reading. A question with none yet gets its first, and the others are kept for later."""

    answers: dict[str, str]
    untried: list[dict[str, str]] = field(default_factory=list)

    def ask(self, question: str, first: str, second: str) -> bool:
        """Whether the answer is the first."""
        if question not in self.answers:
            self.untried.append(self.answers | {question: second})
            self.answers[question] = first
        return self.answers[question] == first


class Context:
    """`notation` includes what the formula itself shows, which is `own`. A scalar pass makes only real names."""

    def __init__(self, latex: str, notation: Notation, own: Notation, choices: Choices, is_scalar: bool) -> None:
        self.latex, self.notation, self.own, self.choices, self.is_scalar = latex, notation, own, choices, is_scalar
        self.sorts: dict[str, str] = {}
        self.integers = set(notation.integers)
        self.opaque: dict[str, str] = {}
        self.facts: dict[str, tuple[str, ...]] = {}
        self.depends: dict[str, tuple[str, ...]] = {}
        self.calls: dict[str, Call] = {}
        self.entries: dict[str, Entry] = {}
        self.first_terms: dict[str, str] = {}  # For each family of names, the first that had to be asked about.
        self.bound: dict[str, str] = {}
        self.ends: dict[str, tuple[str, str]] = {}
        # Bound names that some opaque quantity hides. Their sum or integral must be opaque too.
        self.hidden: set[str] = set()
        # For the index of a sum over a set, which stands for a position in it: how the set is described.
        self.ranges: dict[str, Nodes] = {}
        self.law: Nodes | None = None
        self.depth = 0

    def quoted(self, nodes: Nodes) -> str:
        text = " ".join(source_of(nodes, self.latex).split())
        return text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "..."

    def name(self, node: Node) -> str:
        return names.unreserved(self.notation.name(node))

    def declare(self, name: str, sort: str) -> str:
        if self.sorts.setdefault(name, sort) != sort:
            raise Unreadable(f"{name} is used both as {self.sorts[name]} and as {sort}.")
        return name

    def check_alike(self, left: Value, right: Value) -> None:
        """What is added to a vector is one too. Only a scalar pass, which takes a coordinate, need not know."""
        if left.is_vector != right.is_vector and "0" not in (left.text, right.text) and not self.is_scalar:
            raise OnlyScalar(f"Of {left.text} and {right.text}, only one is known to be a vector.")

    def counts(self, value: Value) -> Value:
        """Notes that n is an integer, where n or n + 1 ends a sum or stands under a factorial."""
        found = _SHIFTED.fullmatch(value.text)
        if found and not self.notation.is_declared and found.group(1) not in self.notation.continuous:
            self.integers.add(found.group(1))
        return value

    def is_integer(self, value: Value) -> bool:
        found = _SHIFTED.fullmatch(value.text)
        return found.group(1) in self.integers if found else value.text.isdigit()

    @contextmanager
    def binding(self, name: str, sort: str, ends: tuple[str, str], over: Nodes = ()) -> Iterator[None]:
        outer, ranges, outer_ends = self.bound, self.ranges, self.ends
        self.bound, self.ends = outer | {name: sort}, outer_ends | {name: ends}
        self.ranges = {index: nodes for index, nodes in (ranges | {name: over}).items() if nodes}
        try:
            yield
        finally:
            self.bound, self.ranges, self.ends = outer, ranges, outer_ends

    @contextmanager
    def averaging(self, law: Nodes | None) -> Iterator[None]:
        """The inside of an expectation. `law` is its subscript and its condition."""
        outer, self.law = self.law, law
        try:
            yield
        finally:
            self.law = outer

    def is_random(self, nodes: Nodes) -> bool:
        free = (node for node in shapes.symbols_in(nodes) if self.name(node) not in self.bound)
        return any(self.notation.has(self.notation.random, n) or (self.law and self.is_drawn(n)) for n in free)

    def is_drawn(self, node: Node) -> bool:
        """Whether it is the x of an expectation over x, or over x ~ D. A lone t, k or n is a time."""
        law = self.law or ()
        subject = split(law, lambda n: n.is_relation or n.sign in ("|", "\\mid"))[0]
        is_time = node.is_plain(*"tkn") and not has_sign(law, "\\sim")
        return not is_time and any(self.name(n) == self.name(node) for n in subject if n.is_symbol)

    def may_be_random(self, nodes: Nodes) -> bool:
        """Under an expectation, a part is fixed only if the formula has all its symbols outside too."""
        fixed = self.own.constants | self.notation.indices | self.notation.integers
        free = (node for node in shapes.symbols_in(nodes) if self.name(node) not in self.bound)
        return (
            self.law is not None
            and not self.notation.is_declared
            and not all(self.notation.has(fixed, node) and not self.is_other_term(node) for node in free)
        )

    def is_doubtful(self, symbol: Node) -> bool:
        """Whether a symbol that is not known to be random has to be taken as such here."""
        if self.is_random((symbol,)):
            return False
        return self.is_other_term(symbol) or (self.is_vector(symbol) and self.may_be_random((symbol,)))

    def is_other_term(self, node: Node) -> bool:
        """Whether it is averaged, and only other terms of its sequence are not: x_{k+1} in E[x_{k+1}] <= x_k."""
        notation = self.notation
        is_term = bool(node.sub) and names.stem(node, notation.apart) in notation.sequences
        is_inferred = not (notation.is_declared or notation.has(notation.settled, node))
        is_averaged = self.law is not None and notation.name(node) not in self.own.unaveraged
        return is_term and is_inferred and is_averaged and not notation.has(notation.random, node)

    def needs_own_name(self, nodes: Nodes) -> bool:
        """Whether this is another quantity here than elsewhere: under a named law, or in a sum over a set."""
        return bool(self.law and self.is_random(nodes)) or any(name in self.ranges for name in self.free_names(nodes))

    def is_vector(self, node: Node) -> bool:
        is_bold = not self.notation.is_declared and (node.font == "bf" or "vec" in node.accents)
        return (is_bold and node.text[0].islower()) or self.notation.has(self.notation.vectors, node)

    def sort_of(self, is_vector: bool, is_random: bool) -> str:
        words = ["random"] * is_random + ["vector"] * is_vector
        return " ".join(words) if words and not self.is_scalar else "real"

    def free_names(self, nodes: Nodes) -> tuple[str, ...]:
        indices = (index for node in walk(nodes) if shapes.is_binder(node) for index in shapes.index_symbols(node))
        hidden = {self.name(index) for index in indices if not shapes.mentions(nodes, {index.text})}
        return tuple(name for name in dict.fromkeys(map(self.name, shapes.symbols_in(nodes))) if name not in hidden)

    def add_law(self, name: str, law: str) -> None:
        """Notes what is plain about an opaque quantity, at every index of the sums around it."""
        for index, (low, high) in reversed(self.ends.items()):
            if index in NAME.findall(law):
                if self.bound[index] != "int":
                    return
                law = f"forall({law}, {index}, {low}, {high})"
        self.facts[name] = tuple(dict.fromkeys((*self.facts.get(name, ()), law)))

    def quantity(self, nodes: Nodes, kind: str = "", like: Value | None = None, name: str = "") -> Value:
        """An opaque quantity, which is a vector or nonnegative if `like` is. A `name` says that it is a symbol."""
        like = like or Value("")
        label = kind.removeprefix("given_")
        is_opaque, name = not name, name or names.opaque_name(nodes, label)
        is_mean = kind in ("E", "P", "Var") or (label in ("E", "P", "Var") and self.law is None)
        is_random = not is_mean and self.is_random(nodes)
        may_vary = self.may_be_random(nodes) if is_opaque else self.is_doubtful(nodes[0])
        is_doubtful = not (is_mean or is_random) and (kind == "event" or may_vary)
        setting = (self.law or ()) if is_random or is_doubtful else ()
        indexing = (*nodes, *setting)
        setting = (*(node for index in self.free_names(indexing) for node in self.ranges.get(index, ())), *setting)
        if (setting or is_doubtful) and not self.is_scalar:
            name, is_opaque = f"{name.replace(chr(39), '_prime')}_{names.digest(setting)}", True
        free = dict.fromkeys(self.free_names(nodes) + self.free_names(setting))
        text, sort = name, self.sort_of(like.is_vector, is_random or is_doubtful)
        indices = [index for index in free if index in self.bound]
        table = None if self.is_scalar else self.table(nodes, setting, label, sort)
        if table and indices:
            name, sort, text, is_opaque = table.table, table.sort, table.equation, True
            self.integers |= table.integers
            for letter in table.integers:
                self.declare(letter, "real")
        else:
            self.hidden.update(indices)
            self.note_entry(name, table)
        if like.is_nonnegative and (table or not indices):
            for bound in (">= 0", *["<= 1"] * (label in ("P", "indicator"))):
                self.add_law(name, f"{text} {bound}")
        if is_opaque:
            self.opaque.setdefault(name, source_of(nodes, self.latex))
        if others := tuple(other for other in free if other != name):
            self.depends[name] = others
        self.declare(name, sort)
        return replace(Value(text), is_vector=like.is_vector, is_nonnegative=like.is_nonnegative)

    def table(self, nodes: Nodes, setting: Nodes, label: str, sort: str) -> Entry | None:
        """The quantity as a function of its indices, with the text of that entry for an equation."""
        inner = {index for node in walk(nodes) if shapes.is_binder(node) for index in shapes.indices_of(node)}
        notation = self.notation
        counting = (notation.indices | notation.lengths | self.bound.keys()) - inner - self.ranges.keys()
        bound = self.bound.keys() & {*self.free_names(nodes), *self.free_names(setting)}
        blanks = Blanks(() if "real" in self.bound.values() else counting - notation.continuous, bound, self.name)
        pattern = (*blanks.emptied(nodes), Node("sign", sort, args=(blanks.emptied(setting),)))
        sorts = [self.bound.get(argument, "int") for argument in blanks.arguments]
        if not 0 < len(sorts) <= _MOST_INDICES or ("real" in sorts and (sorts[1:] or sort != "real")):
            return None
        label = "member" if pattern[0].sign == "#0" and len(nodes) == 1 else label
        name = f"{names.opaque_name(pattern[:-1], label)[: -names.DIGEST_LENGTH]}{names.digest(pattern)}"
        text = f"{name}({', '.join(blanks.arguments)})"
        return Entry(name, f"{', '.join(sorts)} -> {sort}", text, frozenset(blanks.letters - self.bound.keys()))

    def note_entry(self, text: str, table: Entry | None) -> None:
        """Notes that the text, which stands outside any sum over its indices, is this entry."""
        if table and self.bound.keys().isdisjoint(NAME.findall(f"{text} {table.equation}")):
            self.entries[text] = table._replace(equation=f"{text} == {table.equation}")
