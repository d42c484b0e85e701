"""Reads relations: chains, membership of intervals and number sets, conditions and cases."""

import re
from typing import TYPE_CHECKING

from checkers.tex.formula import binders, names, shapes
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, lone, spelling, split, split_at
from checkers.tex.formula.values import Value

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_SIGNS_OF_SETS = {
    "": "",
    "plus": ">= 0",
    "plus_plus": "> 0",
    "gt_0": "> 0",
    "ge_0": ">= 0",
    "0": ">= 0",
    "ge_1": ">= 1",
}
# Equal in law, or only conjectured.
_QUALIFIED = re.compile(r"(\\\w+)?[{ ]*([dDpP?]|law)[} ]*")


def chain(reader: "Reader", sides: list[Nodes], relations: list[Node], is_assumed: bool = False) -> str:
    """Only an assumption that n is in a set of integers makes n an integer. A claim or a condition has to say so."""
    if not relations:
        return reader.expression(sides[0]).text
    last = relations[-1]
    if not last.has_scripts and (
        last.text == "\\in" or (last.text == "=" and binders.listed_range(sides[-1]) and has_sign(sides[-1], ","))
    ):
        member = _member(reader, reader.expression(sides[-2]), sides[-1], is_assumed)
        return f"{chain(reader, sides[:-1], relations[:-1])} and {member}" if relations[1:] else member
    for relation in relations:
        if relation.text not in v.ORDERS or relation.has_scripts or _QUALIFIED.fullmatch(relation.remark):
            raise Unreadable(f"The relation {reader.quoted((relation,))} has no counterpart in claims.")
    values = [reader.quantity(side) if shapes.is_label(side) else reader.expression(side) for side in sides]
    if any(value.is_vector for value in values) and not reader.is_scalar:
        values = [_as_vector(reader, side, value) for side, value in zip(sides, values, strict=True)]
    text = values[0].text
    for left, relation, right in zip(values, relations, values[1:], strict=False):
        reader.check_alike(left, right)
        word = v.ORDERS[relation.text]
        if word not in ("==", "!=") and (left.is_vector or right.is_vector):
            raise Unreadable("Vectors have no order.")
        if word == "!=" and reader.is_scalar and (left.is_vector or right.is_vector):
            raise Unreadable("That two vectors differ says nothing of one coordinate.")
        text += f" {word} {right.text}"
    return text


def _as_vector(reader: "Reader", side: Nodes, value: Value) -> Value:
    """A value such as w(t) that equals a vector is the opaque vector that it is inside a norm."""
    is_call = len(side) == 2 and side[0].is_symbol and side[1].is_fence("(") and not reader.notation.is_declared
    return reader.quantity(side, "vector", Value("", is_vector=True)) if is_call and not value.is_vector else value


def _member(reader: "Reader", value: Value, nodes: Nodes, is_assumed: bool) -> str:
    x, node = value.number, lone(nodes)
    if ends := binders.listed_range(nodes):
        first = reader.expression(ends[0])
        last = None if spelling(ends[1]) == "\\infty" else reader.expression(ends[1])
        for end in filter(None, (first, last)) if is_assumed else ():
            reader.counts(end)
        return _integer(reader, value, is_assumed, f"{first.number} <= {x}" + (f" <= {last.number}" if last else ""))
    if node and node.kind == "letter" and node.font in ("bb", "bf") and node.text in "NZR":
        return _number_set(reader, value, node, is_assumed)
    if node and node.kind == "fence" and not node.has_scripts:
        items = split_at(node.inside, ",")
        if node.text == "\\{" and not has_sign(node.inside, "\\dots"):
            return "(" + " or ".join(f"{x} == {reader.expression(item).number}" for item in items) + ")"
        if node.text in "([" and len(items) == 2:
            low, high = (None if has_sign(item, "\\infty") else reader.expression(item).number for item in items)
            start = f"{low} {'<' if node.text == '(' else '<='} " if low else ""
            if low or high:
                return start + x + (f" {'<' if node.close == ')' else '<='} {high}" if high else "")
    raise Unreadable(f"{reader.quoted(nodes)} is not an interval or a set of numbers.")


def _number_set(reader: "Reader", value: Value, node: Node, is_assumed: bool) -> str:
    script = names.script_name(node.sub + node.sup, set()) if node.has_scripts else ""
    if node.text == "N" and script in ("plus", "star"):
        script = "ge_1"
    if script not in _SIGNS_OF_SETS:
        raise Unreadable(f"{reader.quoted((node,))} is not a set of numbers.")
    x, sign = value.text, _SIGNS_OF_SETS[script] or ">= 0" * (node.text == "N")
    if node.text == "R":
        return f"{x} {sign or '== ' + x}"
    return _integer(reader, value, is_assumed, sign and f"{x} {sign}")


def _integer(reader: "Reader", value: Value, is_assumed: bool, bounds: str) -> str:
    if bounds and reader.is_integer(reader.counts(value) if is_assumed else value):
        return bounds
    whole = reader.counts(value).text if is_assumed else value.text
    return f"{whole} == floor({whole})" + (f" and {bounds}" if bounds else "")


def _word(node: Node) -> str:
    """The connective that a node is, if any. Words such as "if" only introduce a condition."""
    if node.kind == "text":
        return node.text.strip(" ~,.").lower()
    return {",": "and", "\\land": "and", "\\wedge": "and", "\\lor": "or", "\\vee": "or"}.get(node.sign, "")


def condition(reader: "Reader", nodes: Nodes) -> str:
    """Chains joined by commas, "and" and "or"."""
    nodes = _trimmed(tuple(node for node in nodes if _word(node) not in ("if", "for", "when")))
    if has_sign(nodes, "\\wedge", "\\vee") and sum(node.is_relation for node in nodes) < 2:
        raise Unreadable("A wedge here may be a minimum.")
    alternatives = []
    for alternative in split(nodes, lambda node: _word(node) == "or"):
        parts = []
        for part in filter(None, split(alternative, lambda node: _word(node) == "and")):
            relations = [node for node in part if node.is_relation]
            if not relations:
                raise Unreadable(f"{reader.quoted(part)} is not a relation.")
            parts.append(chain(reader, split(part, lambda node: node.is_relation), relations))
        if not parts:
            raise Unreadable("A condition is missing.")
        alternatives.append(" and ".join(parts))
    return " or ".join(alternatives)


def _trimmed(nodes: Nodes) -> Nodes:
    ink = [at for at, node in enumerate(nodes) if node.sign not in (",", ".", ";", ":", "\\quad", "&")]
    return tuple(node for node in nodes[ink[0] : ink[-1] + 1] if node.sign not in ("\\quad", "&")) if ink else ()


def cases(reader: "Reader", table: Node) -> Value:
    """The last case applies wherever no other does."""
    if table.text not in v.CASES:
        raise Unreadable("A matrix or table is not a number.")
    rows = [row for row in split_at(table.inside, "\\\\") if _trimmed(row)]
    try:
        cuts = [next((at for at, n in enumerate(row) if n.sign == "&" or n.kind == "text"), 0) for row in rows]
        values = [reader.expression(_trimmed(row[:cut])).number for row, cut in zip(rows, cuts, strict=True)]
        tests = [condition(reader, row[cut:]) for row, cut in zip(rows[:-1], cuts, strict=False)]
    except Unreadable:
        return reader.quantity((table,), "cases")
    if len(rows) < 2:
        return reader.quantity((table,), "cases")
    return Value(
        "".join(f"ite({test}, {value}, " for test, value in zip(tests, values, strict=False))
        + values[-1]
        + ")" * len(tests)
    )
