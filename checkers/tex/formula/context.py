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
from checkers.tex.formula.values import Value

_QUOTED_LENGTH = 60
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
        self.bound: dict[str, str] = {}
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
    def binding(self, name: str, sort: str, over: Nodes = ()) -> Iterator[None]:
        outer, ranges = self.bound, self.ranges
        self.bound = outer | {name: sort}
        self.ranges = {index: nodes for index, nodes in (ranges | {name: over}).items() if nodes}
        try:
            yield
        finally:
            self.bound, self.ranges = outer, ranges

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
            and not all(self.notation.has(fixed, node) for node in free)
        )

    def needs_own_name(self, nodes: Nodes) -> bool:
        """Whether this is another quantity here than elsewhere: under a named law, or in a sum over a set."""
        return bool(self.law and self.is_random(nodes)) or any(name in self.ranges for name in self.free_names(nodes))

    def is_vector(self, node: Node) -> bool:
        is_bold = not self.notation.is_declared and (node.font == "bf" or "vec" in node.accents)
        return (is_bold and node.text[0].islower()) or self.notation.has(self.notation.vectors, node)

    def sort_of(self, is_vector: bool, is_random: bool) -> str:
        return "real" if self.is_scalar else "vector" if is_vector else "random" if is_random else "real"

    def free_names(self, nodes: Nodes) -> tuple[str, ...]:
        indices = {index for node in walk(nodes) if shapes.is_binder(node) for index in shapes.indices_of(node)}
        hidden = {index for index in indices if not shapes.mentions(nodes, {index})}
        return tuple(dict.fromkeys(self.name(n) for n in shapes.symbols_in(nodes) if n.text not in hidden))

    def quantity(self, nodes: Nodes, kind: str = "", like: Value | None = None, name: str = "") -> Value:
        """An opaque quantity, which is a vector or nonnegative if `like` is. A `name` says that it is a symbol."""
        like = like or Value("")
        is_opaque, name = not name, name or names.opaque_name(nodes, kind.removeprefix("given_"))
        is_mean = kind in ("E", "P", "Var") or (kind.removeprefix("given_") in ("E", "P", "Var") and self.law is None)
        is_random = not is_mean and self.is_random(nodes)
        is_doubtful = not (is_mean or is_random) and (kind == "event" or (is_opaque and self.may_be_random(nodes)))
        setting = tuple(node for index in self.free_names(nodes) for node in self.ranges.get(index, ()))
        setting += (self.law or ()) if is_random or is_doubtful else ()
        if (setting or is_doubtful) and not self.is_scalar:
            name, is_opaque = f"{name.replace(chr(39), '_prime')}_{names.digest(setting)}", True
        free = tuple(
            other for other in dict.fromkeys(self.free_names(nodes) + self.free_names(setting)) if other != name
        )
        text, sort = name, self.sort_of(like.is_vector, is_random or is_doubtful)
        indices = [index for index in free if index in self.bound]
        if len(indices) == 1 and not self.is_scalar and (self.bound[indices[0]] == "int" or sort == "real"):
            # g_{t,i} as a sequence in t is not g_{t,i} as a sequence in i.
            name = f"{name}_at{f'_{indices[0]}' * (len(free) > 1)}".replace("'", "_prime")
            text, sort, is_opaque = f"{name}({indices[0]})", f"{self.bound[indices[0]]} -> {sort}", True
        else:
            self.hidden.update(indices)
            if like.is_nonnegative:
                is_chance = kind.removeprefix("given_") in ("P", "indicator")
                self.facts[name] = (f"{name} >= 0", *[f"{name} <= 1"] * is_chance)
        if is_opaque:
            self.opaque[name] = source_of(nodes, self.latex)
        if free:
            self.depends[name] = free
        self.declare(name, sort)
        return replace(Value(text), is_vector=like.is_vector, is_nonnegative=like.is_nonnegative)
