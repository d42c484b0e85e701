"""A formula as it is typeset: letters, numbers, brackets and fractions with their scripts, and no meaning yet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from checkers.language.errors import InputError
from checkers.tex.formula.vocabulary import RELATIONS

Nodes: TypeAlias = tuple["Node", ...]
Kind: TypeAlias = Literal[
    "letter", "word", "number", "function", "sign", "group", "fence", "command", "text", "note", "table"
]


class Unreadable(InputError):
    """A part has no counterpart in the claim language. A quantity that encloses it becomes opaque."""


@dataclass(frozen=True, slots=True)
class Node:
    """A `sign` is any token with no structure: +, a relation, a comma, an unknown command, an unmatched bracket.

    `text` is a fence's opening bracket and `close` its closing one. `args` are the lists that a node encloses.
    """

    kind: Kind
    text: str
    start: int = 0
    end: int = 0
    args: tuple[Nodes, ...] = ()
    sub: Nodes = ()
    sup: Nodes = ()
    primes: int = 0
    font: str = ""
    accents: tuple[str, ...] = ()
    close: str = ""
    side: str = ""
    remark: str = ""
    after_space: bool = False

    @property
    def sign(self) -> str:
        return self.text if self.kind == "sign" else ""

    @property
    def is_symbol(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def is_relation(self) -> bool:
        return self.sign in RELATIONS

    @property
    def has_scripts(self) -> bool:
        return bool(self.sub or self.sup or self.primes)

    @property
    def inside(self) -> Nodes:
        return self.args[0]

    def is_fence(self, *openings: str) -> bool:
        return self.kind == "fence" and self.text in openings

    def is_plain(self, *letters: str) -> bool:
        """Whether this is one of these letters, with nothing on it."""
        return self.kind == "letter" and self.text in letters and not (self.has_scripts or self.accents)


def spelling(nodes: Nodes) -> str:
    """The same text for formulas that differ only in spacing, bracket sizes and synonyms."""
    return " ".join(map(_spelling, nodes))


def _spelling(node: Node) -> str:
    head = ":".join((*node.accents, *[node.font] * (node.font not in ("", "rm", "op")), node.text))
    inside = "".join(f"{{{spelling(part)}}}" for part in node.args)
    scripts = "".join(f"{mark}{{{spelling(part)}}}" for mark, part in (("_", node.sub), ("^", node.sup)) if part)
    return head + inside + node.close + "'" * node.primes + scripts


def lists(nodes: Nodes, scripts: bool = True) -> Iterator[Nodes]:
    """This list and every list within it."""
    yield nodes
    for node in nodes:
        for part in (*node.args, node.sub, node.sup) if scripts else node.args:
            if part:
                yield from lists(part, scripts)


def walk(nodes: Nodes) -> Iterator[Node]:
    return (node for part in lists(nodes) for node in part)


def split(nodes: Nodes, is_separator: Callable[[Node], bool]) -> list[Nodes]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if is_separator(node):
            parts.append([])
        else:
            parts[-1].append(node)
    return [tuple(part) for part in parts]


def split_at(nodes: Nodes, *signs: str) -> list[Nodes]:
    return split(nodes, lambda node: node.sign in signs)


def has_sign(nodes: Nodes, *signs: str) -> bool:
    return any(node.sign in signs for node in nodes)


def has_relation(nodes: Nodes) -> bool:
    return any(node.is_relation for node in nodes)


def lone(nodes: Nodes) -> Node | None:
    return nodes[0] if len(nodes) == 1 else None


def source_of(nodes: Nodes, latex: str) -> str:
    return latex[min(n.start for n in nodes) : max(n.end for n in nodes)].strip() if nodes else ""
