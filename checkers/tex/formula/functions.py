"""Reads the standard functions, with or without brackets, and derivatives."""

from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.language.parser import RESERVED
from checkers.tex.formula import enclosures, shapes, symbols
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, lone, spelling, split_at
from checkers.tex.formula.values import Value, call, divided, multiplied, numeral, raised

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader


def applied(reader: "Reader", nodes: Nodes, at: int) -> tuple[Value, int]:
    head = nodes[at]
    if at + 1 == len(nodes):
        raise Unreadable(f"{reader.quoted((head,))} lacks its argument.")
    if head.text in ("min", "max"):
        return _extremum(reader, head, nodes[at + 1]), at + 2
    first = nodes[at + 1]
    if first.kind == "group" and (inner := lone(first.inside)) and not first.has_scripts:
        nodes = (*nodes[: at + 1], first := inner, *nodes[at + 2 :])
    outside = None
    if first.is_fence("(", "[", "\\{") and _is_whole_argument(reader, head, nodes, at + 1):
        argument, end, outside = reader.expression(first.inside), at + 2, first
    elif first.kind == "group" and (first.has_scripts or shapes.is_sum(first.inside)):
        raise Unreadable(f"Braces leave no mark, so {reader.quoted((head, first))} has two readings. Use brackets.")
    elif first.kind == "group":
        argument, end = reader.expression(first.inside), at + 2
    else:
        argument, end = _bare_argument(reader, nodes, at)
    is_power = not head.sup or (head.sup[0].sign not in ("-", "*") and not shapes.bracketed_script(head))
    name = v.FUNCTIONS.get(head.text) or v.RECIPROCALS[head.text]
    is_known = name in RESERVED or name == "ln" or not reader.is_scalar
    if not is_power or not is_known or head.primes or spelling(head.sub) == "+" or (head.sub and name != "log"):
        return reader.quantity(nodes[at:end]), end
    value = _logarithm(reader, head, argument) if name in ("log", "ln") else call(name, argument)
    value = divided(numeral("1"), value) if head.text in v.RECIPROCALS else value
    value = raised(value, reader.expression(head.sup)) if head.sup else value
    return reader.scripted(value, outside) if outside else value, end


def _logarithm(reader: "Reader", head: Node, argument: Value) -> Value:
    usual = reader.notation.log_base if head.text == "log" else None
    base = reader.expression(head.sub) if head.sub else Value(usual or "e")
    if base.text in ("e", "2", "10"):
        return call("log" + base.text.strip("e"), argument)
    return divided(call("log", argument), call("log", base))


def _is_whole_argument(reader: "Reader", head: Node, nodes: Nodes, at: int) -> bool:
    """In log(1 + x)^2 and log(n + 1)!, the bracket may belong to the power or the factorial."""
    bracket = nodes[at]
    if has_sign(nodes[at + 1 : at + 2], "!"):
        return False
    if not bracket.sup or (len(bracket.inside) == 1 and shapes.is_needless(bracket)):
        return True
    return reader.choices.ask(reader.quoted((head, bracket)), "a power of the value", "a power of the argument")


def _bare_argument(reader: "Reader", nodes: Nodes, head: int) -> tuple[Value, int]:
    """log x y may be log(x)*y, and log x/y may be log(x/y). Another function or a written product ends it."""
    value, at = reader.factor(nodes, head + 1)
    if nodes[head + 1].kind == "function" or nodes[head + 1].sign in v.BINDERS:
        return value, at
    question = reader.quoted(nodes[head : shapes.run_end(nodes, at + 1)])
    while at < len(nodes):
        node, last = nodes[at], nodes[at - 1]
        is_slash = node.sign == "/"
        following = nodes[at + is_slash : at + is_slash + 1]
        if not following or following[0].kind == "function" or (is_slash and following[0].sign in v.BINDERS):
            break
        if not (is_slash or shapes.starts_factor(node)) or shapes.statistic(node, None):
            break
        is_multiple = last.kind == "number" and not last.has_scripts and node.kind == "letter" and not node.after_space
        is_clear = value.text == "1" if is_slash else is_multiple and at == head + 2 and node.start == last.end
        if not is_clear and not reader.choices.ask(
            question, "all in the argument", "only the first factor in the argument"
        ):
            break
        factor, after = reader.factor(nodes, at + is_slash)
        if is_slash:
            factor, after = reader.denominator(factor, nodes, at, after)
        value, at = divided(value, factor) if is_slash else multiplied(value, factor), after
    return value, at


def _extremum(reader: "Reader", head: Node, bracket: Node) -> Value:
    if bracket.kind == "group" and (inner := lone(bracket.inside)):
        bracket = inner
    if not (bracket.is_fence("(", "[", "\\{") or bracket.kind == "group") or head.has_scripts:
        raise Unreadable(f"{reader.quoted((head, bracket))} does not say what it ranges over.")
    parts = split_at(bracket.inside, ",", ";")
    values = [reader.attempt(part) for part in parts if not has_sign(part, "\\dots")]
    known = [value for value in values if value and not value.is_vector]
    if len(known) != len(parts) or len(parts) < 2:
        return reader.scripted(reader.quantity((head, replace(bracket, sup=()))), bracket)
    return reader.scripted(call(head.text, *known), bracket)


def derivative(reader: "Reader", nodes: Nodes, at: int) -> tuple[Value, int]:
    """A gradient is a vector. Any other derivative is opaque, with all that it may act on."""
    head, rest = nodes[at], nodes[at + 1 : at + 3]
    if head.sign != "\\nabla":
        end = shapes.term_end(nodes, at)
        return reader.quantity(nodes[at:end], "d"), end
    if head.sup or not rest or any(node.sup and not shapes.is_transposed(node) for node in rest[1:]):
        raise reader.unknown(head)
    is_call = len(rest) == 2 and rest[0].is_symbol and rest[1].is_fence("(")
    end = at + 2 + is_call
    if shapes.is_transposed(nodes[end - 1]):
        return enclosures.transposed(reader, nodes, at, end - 1)
    if is_call and not (
        reader.is_scalar or head.sub or rest[0].sup or reader.is_random(rest) or reader.may_be_random(rest)
    ):
        point, name = reader.attempt(rest[1].inside), symbols.function_name(reader, rest[0])
        if point and point.is_vector and not set(reader.free_names(rest[:1])) & set(reader.bound):
            text = f"grad({reader.declare(name, 'vector -> real')}, {point.text})"
            reader.note_entry(text, reader.table(nodes[at:end], (), "grad", "vector"))
            return Value(text, is_vector=True), end
    return reader.quantity(nodes[at:end], "grad", Value("", is_vector=True)), end
