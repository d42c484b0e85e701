"""Reads what brackets and bars enclose: groups, absolute values, floors, norms and inner products."""

from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.tex.formula import shapes
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, lone, spelling, split_at
from checkers.tex.formula.values import Value, added, call, multiplied, negated, numeral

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
    is_quotient = len(node.inside) == 1 and node.inside[0].text == "frac" and not node.sup
    if node.text != "(" and (is_quotient or shapes.is_needless(node)) and all(n.kind != "fence" for n in node.inside):
        raise Unreadable(f"{reader.quoted((node,))} may be a set, or an integer or fractional part.")
    return reader.scripted(reader.expression(node.inside), node)


def _size(reader: "Reader", node: Node) -> Value:
    kind = spelling(node.sub)
    if node.text == "|":
        value = None if kind else reader.attempt(node.inside)
        if value and not value.is_vector:
            return call("abs", value)
    else:
        is_matrix = kind == "F"
        is_euclidean = is_matrix or (kind in ("", "2") and not _has_matrix(node.inside))
        value = _vector(reader, node.inside, is_matrix) if is_euclidean else None
    if value and not reader.is_scalar:
        return replace(_NONNEGATIVE, text=f"norm({value.text})")
    return reader.quantity((node,), "abs" if node.text == "|" else "norm", _NONNEGATIVE)


def _has_matrix(nodes: Nodes) -> bool:
    lasts = (term[-1] for term in split_at(nodes, "+", "-") if term)
    is_hessian = any(node.sign == "\\nabla" and node.sup for node in nodes)
    return is_hessian or any(shapes.is_transposed(n) or (n.is_symbol and n.text[0].isupper()) for n in lasts)


def _vector(reader: "Reader", nodes: Nodes, is_matrix: bool) -> Value | None:
    """A sum that must be a vector. A term that is not known to be one is an opaque vector."""
    if not nodes or has_sign(nodes, "\\dots", ",") or all(node.kind == "sign" for node in nodes):
        return None
    if any(map(shapes.is_binder, nodes)):
        value = None if is_matrix else reader.attempt(nodes)
        return value if value and value.is_vector else None
    total, at = None, 0
    while at < len(nodes):
        sign = nodes[at].sign if nodes[at].sign in ("+", "-") else ""
        start, at = at + len(sign), shapes.term_end(nodes, at)
        term = _vector_term(reader, nodes[start:at], is_matrix)
        total = added(total, sign, term) if total else negated(term) if sign == "-" else term
    return total


def _vector_term(reader: "Reader", nodes: Nodes, is_matrix: bool) -> Value:
    if not nodes:
        raise Unreadable("An operator lacks its second operand.")
    value = None if is_matrix else reader.attempt(nodes)
    if value and value.is_vector:
        return value
    first = nodes[0]
    is_step = first.kind == "letter" and len(first.text) > 1 and reader.notation.has(reader.notation.reals, first)
    is_simple = not any(node.args for node in (*first.sub, *first.sup))
    has_factor = (first.kind == "number" or is_step) and is_simple and nodes[1:] and nodes[1].kind != "fence"
    factor = reader.attempt(nodes[:1]) if has_factor and shapes.starts_factor(nodes[1]) else None
    rest = reader.quantity(nodes[bool(factor) :], "matrix" if is_matrix else "vector", Value("", is_vector=True))
    return multiplied(factor, rest) if factor else rest


def _inner(reader: "Reader", node: Node) -> Value:
    parts = split_at(node.inside, ",") if spelling(node.sub) in ("", "F") else []
    return _inner_of(reader, parts, (node,))


def _inner_of(reader: "Reader", parts: list[Nodes], whole: Nodes) -> Value:
    is_matrix = any(map(_has_matrix, parts))
    values = [value for part in parts if (value := _vector(reader, part, is_matrix))]
    if len(values) == len(parts) == 2 and not reader.is_scalar:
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
