"""Reads expectations, variances, probabilities and indicators."""

from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.language.tokens import NAME
from checkers.tex.formula import claims, shapes
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_relation, has_sign, lone
from checkers.tex.formula.values import Value

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_CHANCE = Value("", is_nonnegative=True)


def statistic(reader: "Reader", kind: str, nodes: Nodes, at: int) -> tuple[Value, int]:
    head, after = nodes[at], nodes[at + 1] if at + 1 < len(nodes) else None
    is_enclosed = after is not None and after.is_fence("(", "[", "\\{")
    if kind == "indicator" and head.sub and not (after and after.is_fence("(") and shapes.is_needless(after)):
        return _of_event(reader, kind, (head,), head.sub), at + 1
    whole: Nodes
    if after and is_enclosed and _is_whole_operand(reader, kind, head, after):
        whole, body, end = (head, replace(after, sup=(), text="[", close="]")), after.inside, at + 2
    elif after and kind in ("E", "Var") and shapes.starts_factor(after):
        end = _operand_end(nodes, at)
        whole, body, after = nodes[at:end], nodes[at + 1 : end], None
    else:
        raise Unreadable(f"{reader.quoted((head,))} is not applied to anything in brackets.")
    is_given = bool(head.has_scripts) or has_sign(body, "|", "\\mid")
    if kind in ("E", "Var"):
        value = _moment(reader, kind, whole, body, is_given)
    else:
        value = reader.quantity(whole, f"given_{kind}", _CHANCE) if is_given else _of_event(reader, kind, whole, body)
    return reader.scripted(value, after) if after else value, end


def _is_whole_operand(reader: "Reader", kind: str, head: Node, bracket: Node) -> bool:
    """Many authors write E(X - Y)^2 for the mean of the square."""
    if kind != "E" or not bracket.sup or (bracket.text == "[" and not shapes.is_sum(bracket.inside)):
        return True
    if len(bracket.inside) == 1:
        return True
    return reader.choices.ask(reader.quoted((head, bracket)), "a power of the mean", "the mean of a power")


def _operand_end(nodes: Nodes, at: int) -> int:
    end = shapes.term_end(nodes, at + 1)
    later = (
        k for k in range(at + 2, end) if shapes.statistic(nodes[k], None) == "E" and not shapes.is_binder(nodes[k - 1])
    )
    end = next(later, end)
    return end - (nodes[end - 1].sign == "\\cdot")


def _has_random(reader: "Reader", text: str) -> bool:
    return reader.notation.is_declared or any(
        reader.sorts.get(name, "").endswith("random") for name in NAME.findall(text)
    )


def _moment(reader: "Reader", kind: str, whole: Nodes, body: Nodes, is_given: bool) -> Value:
    """One that is conditional, or over a named law, is opaque."""
    bar = next((at for at, node in enumerate(body) if node.sign in ("|", "\\mid")), len(body))
    value = reader.attempt(body[:bar])
    like = _CHANCE if kind == "Var" else value
    if value and not (is_given or value.is_vector) and _has_random(reader, value.text):
        return Value(f"{kind}({value.text})", is_nonnegative=kind == "Var" or value.is_nonnegative)
    return reader.quantity(whole, f"given_{kind}" if is_given else kind, like)


def _of_event(reader: "Reader", kind: str, whole: Nodes, event: Nodes) -> Value:
    if (inner := lone(event)) and inner.is_fence("\\{", "(", "[") and not inner.has_scripts:
        event = inner.inside
    try:
        is_named = reader.notation.is_declared and not has_relation(event)
        text = reader.expression(event).text if is_named else claims.condition(reader, event)
    except Unreadable:
        return reader.quantity(whole, kind, _CHANCE)
    if _has_random(reader, text):
        return replace(_CHANCE, text=f"{kind}({text})")
    return reader.quantity(whole, kind, _CHANCE) if kind == "P" else replace(_CHANCE, text=f"ite({text}, 1, 0)")
