"""An opaque quantity as a function of its indices, so that f_t(w_{t+1}) and f_T(w_{T+1}) are entries of one table."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from checkers.tex.formula import shapes
from checkers.tex.formula.nodes import Node, Nodes, split_at

_COMMA = Node("sign", ",")


class Entry(NamedTuple):
    """`equation` says which entry of `table` a quantity is. It matters only where some sum uses that table."""

    table: str
    sort: str
    equation: str
    integers: frozenset[str]


class Blanks:
    """Takes the indices out of formulas, and lists them in `arguments`.

    A subscript or an argument made of `counting` letters goes as a whole. One of the `bound` names goes wherever it is.
    """

    def __init__(self, counting: Collection[str], bound: Collection[str], name: Callable[[Node], str]) -> None:
        self.counting, self.bound, self.name = counting, bound, name
        self.arguments: list[str] = []
        self.letters: set[str] = set()

    def emptied(self, nodes: Nodes) -> Nodes:
        return tuple(self._node(node, before) for before, node in zip((None, *nodes), nodes, strict=False))

    def _node(self, node: Node, before: Node | None) -> Node:
        if node.is_symbol and (name := self.name(node)) in self.bound:
            return replace(self._blank(name), sup=self.emptied(node.sup))
        is_call = before is not None and before.is_symbol and node.is_fence("(")
        sub = self._listed(node.sub) if node.is_symbol else self.emptied(node.sub)
        if inside := node.is_symbol and shapes.bracketed_script(node):
            sup: Nodes = (replace(node.sup[0], args=(self._listed(inside),)),)
        else:
            sup = self.emptied(node.sup)
        return replace(node, sub=sub, sup=sup, args=tuple(map(self._listed if is_call else self.emptied, node.args)))

    def _listed(self, nodes: Nodes) -> Nodes:
        return tuple(node for part in split_at(nodes, ",") for node in (_COMMA, *self._item(part)))[1:]

    def _item(self, part: Nodes) -> Nodes:
        letters = {node.text for node in part if node.kind == "letter"}
        if not (part and shapes.is_index(part) and all(letter in self.counting for letter in letters)):
            return self.emptied(part)
        self.letters |= letters
        return (self._blank(position(part)),)

    def _blank(self, argument: str) -> Node:
        self.arguments += [argument] * (argument not in self.arguments)
        return Node("sign", f"#{self.arguments.index(argument)}")


def position(index: Nodes) -> str:
    """The text of a script for which `shapes.is_index` holds."""
    return "".join(
        f" {node.text} " if node.kind == "sign" else "*" * bool(before and before.kind == "number") + node.text
        for before, node in zip((None, *index), index, strict=False)
    )
