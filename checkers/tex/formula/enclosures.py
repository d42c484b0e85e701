"""Reads what brackets and bars enclose: groups, absolute values, floors, norms and inner products."""

from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.tex.formula import shapes
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, lone, spelling, split_at
from checkers.tex.formula.values import Value, call, numeral

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_NONNEGATIVE = Value("", is_nonnegative=True)


def fence(reader: "Reader", node: Node) -> Value:
    if node.text in ("|", "\\|"):
        return reader.scripted(_size(reader, replace(node, sup=())), replace(node, sub=()))
    if node.text == "\\langle":
        return reader.scripted(_inner(reader, replace(node, sup=())), replace(node, sub=()))
    if node.text in ("\\lfloor", "\\lceil"):
        return reader.scripted(call(node.text[2:], reader.expression(node.inside)), node)
    if node.text + node.close not in ("()", "[]", "\\{\\}"):
        raise Unreadable("An interval is not a number.")
    if spelling(node.sub) == "+":
        return reader.scripted(call("max", reader.expression(node.inside), numeral("0")), replace(node, sub=()))
    if spelling(node.sup) == "+":
        return reader.scripted(call("max", reader.expression(node.inside), numeral("0")), replace(node, sup=()))
    if node.sub or node.primes:
        return reader.quantity((node,))
    if node.text != "(" and shapes.is_needless(node) and not any(n.kind == "fence" for n in node.inside):
        raise Unreadable(f"{reader.quoted((node,))} may be a set, or an integer or fractional part.")
    return reader.scripted(reader.expression(node.inside), node)


def _is_transparent(reader: "Reader", nodes: Nodes) -> bool:
    """The claim language has no random vectors, so what is made from one is opaque."""
    return not reader.is_scalar and not reader.is_random(nodes)


def _size(reader: "Reader", node: Node) -> Value:
    is_norm = node.text == "\\|"
    value = reader.attempt(node.inside) if spelling(node.sub) in ("", "2" * is_norm) else None
    if value and not value.is_vector and not is_norm:
        return call("abs", value)
    if value and value.is_vector and _is_transparent(reader, (node,)):
        return replace(_NONNEGATIVE, text=f"norm({value.text})")
    return reader.quantity((node,), "norm" if is_norm else "abs", _NONNEGATIVE)


def _inner(reader: "Reader", node: Node) -> Value:
    parts = [] if node.sub else split_at(node.inside, ",")
    return _inner_of(reader, parts, (node,))


def _inner_of(reader: "Reader", parts: list[Nodes], whole: Nodes) -> Value:
    values = [value for part in parts if (value := reader.attempt(part)) and value.is_vector]
    if len(values) == len(parts) == 2 and _is_transparent(reader, whole):
        return Value(f"inner({values[0].text}, {values[1].text})")
    return reader.quantity(whole, "inner")


def transposed(reader: "Reader", nodes: Nodes, start: int, at: int | None = None) -> tuple[Value, int]:
    """The product from `start`, whose first factor ends with the transposed node."""
    at = start if at is None else at
    end = shapes.run_end(nodes, at + 1)
    left, right = (*nodes[start:at], replace(nodes[at], sup=())), nodes[at + 1 : end]
    if not right or shapes.is_transposed(right[-1]) or (right[-1].is_symbol and right[-1].text[0].isupper()):
        raise Unreadable(f"{reader.quoted(nodes[start:end])} is a matrix or a row.")
    if (head := lone(left)) and head.is_symbol and head.text[0].isupper():
        return reader.quantity(nodes[start:end], like=Value("", is_vector=True)), end
    has_more = any(shapes.is_transposed(node) for node in right)
    return _inner_of(reader, [] if has_more else [left, right], nodes[start:end]), end
