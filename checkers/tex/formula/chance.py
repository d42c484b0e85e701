"""Reads expectations, variances, probabilities and indicators."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.language.tokens import NAME
from checkers.tex.formula import binders, claims, shapes
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_relation, has_sign, lone, spelling, split_at
from checkers.tex.formula.values import Value

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_CHANCE = Value("", is_nonnegative=True)


def statistic(reader: "Reader", kind: str, nodes: Nodes, at: int) -> tuple[Value, int]:
    head, after = nodes[at], nodes[at + 1] if at + 1 < len(nodes) else None
    is_enclosed = after is not None and after.is_fence("(", "[", "\\{")
    if kind == "indicator" and head.sub and not (after and after.is_fence("(") and shapes.is_needless(after)):
        return _indicator(reader, (head,), head.sub), at + 1
    whole: Nodes
    if after and is_enclosed and _is_whole_operand(reader, kind, head, after):
        whole, body, end = (head, replace(after, sup=(), text="[", close="]")), after.inside, at + 2
    elif after and kind in ("E", "Var") and shapes.starts_factor(after):
        end = _operand_end(nodes, at)
        whole, body, after = nodes[at:end], nodes[at + 1 : end], None
    else:
        raise Unreadable(f"{reader.quoted((head,))} is not applied to anything in brackets.")
    bar = next((k for k, node in enumerate(body) if node.sign in ("|", "\\mid")), len(body))
    law = (*head.sub, *head.sup, *body[bar:])
    if kind == "indicator":
        value = reader.quantity(whole, kind, _CHANCE) if law else _indicator(reader, whole, body)
    else:
        value = _mean(reader, kind, whole, body[:bar], law)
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
    return reader.notation.is_declared or any("random" in reader.sorts.get(name, "") for name in NAME.findall(text))


def _mean(reader: "Reader", kind: str, whole: Nodes, body: Nodes, law: Nodes) -> Value:
    """Under a named law or a condition, each random quantity has a name of its own, so one E serves for them all."""
    is_nested = reader.law is not None and spelling(reader.law) != spelling(law)
    with reader.averaging(law):
        value = _event(reader, body) if kind == "P" else reader.attempt(body)
    like = value if kind == "E" else _CHANCE
    is_plain = not (is_nested or (law and reader.notation.is_declared))
    if value and is_plain and not value.is_vector and _has_random(reader, value.text):
        return Value(f"{kind}({value.text})", is_nonnegative=kind != "E" or value.is_nonnegative)
    mean = reader.quantity(whole, f"given_{kind}" if law or is_nested else kind, like)
    if kind == "E" and reader.law == () and law and law[0].sign in ("|", "\\mid") and not reader.is_scalar:
        _add_tower_law(reader, mean, body)
    return mean


def _add_tower_law(reader: "Reader", mean: Value, body: Nodes) -> None:
    """The mean of a conditional mean is the plain one."""
    plain = reader.attempt(body)
    if (
        plain
        and not (plain.is_vector or mean.is_vector)
        and all(_has_random(reader, value.text) for value in (mean, plain))
    ):
        reader.add_law(mean.text.partition("(")[0], f"E({mean.text}) == E({plain.text})")


def _event(reader: "Reader", nodes: Nodes) -> Value | None:
    """Under an expectation, an event that cannot be read is that an opaque quantity is positive."""
    if (inner := lone(nodes)) and inner.is_fence("\\{", "(", "[") and not inner.has_scripts:
        nodes = inner.inside
    is_named = reader.notation.is_declared and not has_relation(nodes)
    with suppress(Unreadable):
        return reader.expression(nodes) if is_named else Value(claims.condition(reader, nodes))
    if reader.is_scalar or reader.law is None or not nodes:
        return None
    return _compound_event(reader, nodes) or Value(f"{reader.quantity(nodes, 'event').text} > 0")


def _compound_event(reader: "Reader", nodes: Nodes) -> Value | None:
    """A list, a union, an intersection or a complement of events, some of which cannot be read."""
    head = nodes[0]
    if head.sign in ("\\bigcup", "\\cup") and head.sub and len(nodes) == 2:
        return _somewhere(reader, head, nodes[1:])
    if head.sign == "\\exists":
        at = next((at for at, node in enumerate(nodes) if node.sign in (":", ",")), 0)
        return _somewhere(reader, replace(head, sub=nodes[1:at]), nodes[at + 1 :]) if at else None
    if any(node.sign in (*v.CONNECTIVES, "\\dots", "\\setminus") or node.sign.startswith("\\big") for node in nodes):
        return None
    listed, has_sets = split_at(nodes, ","), has_sign(nodes, "\\cup") != has_sign(nodes, "\\cap")
    if len(listed) > 1 and all(map(has_relation, listed)) and all(node.kind != "text" for node in nodes):
        return _joined(reader, listed, "and")
    if has_sets and all(len(part) == 1 for part in split_at(nodes, "\\cup", "\\cap")):
        return _joined(reader, split_at(nodes, "\\cup", "\\cap"), "or" if has_sign(nodes, "\\cup") else "and")
    if len(nodes) == 1 and spelling(head.sup) in ("c", "\\complement", "sf:c"):
        event = _event(reader, (replace(head, sup=()),))
    elif len(nodes) == 1 and head.accents[-1:] == ("bar",):
        event = _event(reader, (replace(head, accents=head.accents[:-1]),))
    else:
        return None
    return event and Value(f"not ({event.text})")


def _joined(reader: "Reader", parts: list[Nodes], word: str) -> Value | None:
    events = [event for part in parts if (event := _event(reader, part))]
    return Value(f" {word} ".join(f"({event.text})" for event in events)) if len(events) == len(parts) else None


def _somewhere(reader: "Reader", head: Node, body: Nodes) -> Value | None:
    """That the event happens at some index of a range."""
    if not (found := binders.limits(reader, replace(head, text="\\sum"))):
        return None
    index, low, high = found
    with reader.binding(index, "int", (low, high)):
        event = _event(reader, body)
    return Value(f"exists({event.text}, {index}, {low}, {high})") if event and index not in reader.hidden else None


def _indicator(reader: "Reader", whole: Nodes, event: Nodes) -> Value:
    value = _event(reader, event)
    if value and _has_random(reader, value.text):
        return replace(_CHANCE, text=f"indicator({value.text})")
    if value and reader.law is None:
        return replace(_CHANCE, text=f"ite({value.text}, 1, 0)")
    return reader.quantity(whole, "indicator", _CHANCE)
