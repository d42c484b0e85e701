"""Reads sums, products, integrals, maxima and limits. One whose range is not an interval is opaque."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.tex.formula import claims, shapes
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, lone, spelling, split, split_at
from checkers.tex.formula.tables import Blanks
from checkers.tex.formula.values import Value, added, call, numeral

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_WORDS = {"\\sum": "sum", "\\prod": "prod", "max": "maxof", "min": "minof"}
_INFINITIES = {"\\infty": "oo", "+ \\infty": "oo", "- \\infty": "-oo"}
_ONE = numeral("1")


def binder(reader: "Reader", nodes: Nodes, at: int) -> tuple[Value, int]:
    head = nodes[at]
    if head.text.endswith("int"):
        return _integral(reader, nodes, at)
    end = _body_end(reader, nodes, at)
    whole, body = nodes[at:end], nodes[at + 1 : end]
    if not body:
        raise reader.unknown(head)
    word = _WORDS.get(head.text, "")
    found = limits(reader, head) if word else None
    if not found and (index := _member(reader, head)):
        return _over_set(reader, word, whole, index), end
    if not found:
        return reader.quantity(whole, like=None if head.text.startswith("arg") else reader.attempt(body)), end
    index, low, high = found
    is_known = word in ("sum", "prod") or not (reader.is_scalar or high == "oo")
    return _bound(reader, word if is_known else "", whole, body, (index, "int"), (low, high)), end


def _member(reader: "Reader", head: Node) -> str:
    """The index of a sum or a maximum over a set, if it has just one. It is read as a position in a list of the set.

    For a maximum, the points at which the formulas' maxima are attained will do as that list. There are finitely many,
    unless the maximum depends on an outcome or an outer index.
    """
    subject = lone(split(head.sub, lambda node: node.is_relation or node.sign == ":")[0])
    is_fixed = not reader.is_random(head.sub[1:])
    is_extremum = head.text in ("max", "min") and not reader.bound and reader.law is None
    if not (head.text == "\\sum" or is_extremum) or head.sup or reader.is_scalar or not is_fixed:
        return ""
    return reader.name(subject) if subject and subject.kind == "letter" and not (subject.sub or subject.sup) else ""


def _over_set(reader: "Reader", word: str, whole: Nodes, index: str) -> Value:
    head = whole[0]
    over = head.sub if head.sub[1:] else (*head.sub, Node("sign", index))  # A bare index says which set by its letter.
    described = Blanks((), (index,), reader.name).emptied(over)
    with reader.averaging(None):
        size = reader.quantity((replace(head, kind="sign", text="#", sub=described),), "size", _ONE)
    ends = ("1", reader.counts(size).text if "(" not in size.text else f"floor({size.text})")
    if word != "sum":
        reader.add_law(size.text, f"{size.text} >= 1")
    for condition in split_at(head.sub, ":")[1:2]:
        with reader.binding(index, "int", ends, over), reader.averaging(None), suppress(Unreadable):
            reader.add_law(size.text.partition("(")[0], claims.condition(reader, condition))
    return _bound(reader, word, whole, whole[1:], (index, "int"), ends, over)


def _bound(
    reader: "Reader",
    word: str,
    whole: Nodes,
    body: Nodes,
    variable: tuple[str, str],
    ends: tuple[str, str],
    over: Nodes = (),
) -> Value:
    index = variable[0]
    was_hidden = index in reader.hidden
    reader.hidden.discard(index)
    with reader.binding(*variable, ends, over):
        value = reader.attempt(body)
    is_hidden = index in reader.hidden
    reader.hidden = reader.hidden | {index} if was_hidden else reader.hidden - {index}
    if value and word and not is_hidden and (word == "sum" or not value.is_vector):
        return replace(
            Value(f"{word}({value.text}, {index}, {', '.join(ends)})"),
            is_vector=value.is_vector,
            is_nonnegative=value.is_nonnegative and variable[1] == "int",
        )
    return reader.quantity(
        whole, like=value and replace(value, is_nonnegative=value.is_nonnegative and variable[1] == "int")
    )


def _body_end(reader: "Reader", nodes: Nodes, at: int) -> int:
    """The body is the next term, and runs on as far as later terms use the index."""
    end = shapes.term_end(nodes, at + 1)
    head = nodes[at + (nodes[at].text == "arg" and at + 1 < len(nodes))]
    later = end
    while later < len(nodes):
        start, later = later, shapes.term_end(nodes, later)
        if _is_under(reader, head, nodes[start:later], nodes[:at]):
            end = later
        elif any(shapes.is_binder(node) for node in nodes[start:later]):
            break
    return end


def _is_under(reader: "Reader", head: Node, term: Nodes, before: Nodes) -> bool:
    """After a minimum over w, w^* is another symbol, and w_t is either a coordinate of w or an iterate."""
    letters, indices = shapes.indices_of(head), {reader.name(index) for index in shapes.index_symbols(head)}
    if not shapes.mentions(term, letters):
        return False
    uses = [node for node in shapes.symbols_in(term) if node.text in letters]
    if any(reader.name(node) in indices for node in uses) or any(n.sub for n in shapes.index_symbols(head)):
        return True
    iterates = {node.text for node in shapes.symbols_in(before) if node.sub}
    return any(node.sub and node.text not in iterates for node in uses) and reader.choices.ask(
        reader.quoted(term), f"under {reader.quoted((head,))}", "a term of its own"
    )


def _end(reader: "Reader", nodes: Nodes) -> Value:
    return Value(_INFINITIES[spelling(nodes)]) if spelling(nodes) in _INFINITIES else reader.expression(nodes)


def limits(reader: "Reader", head: Node) -> tuple[str, str, str] | None:
    """The index and its ends, from i = 1 with n above, 1 <= i <= n, i >= 0 or i in [n]."""
    sides = split(head.sub, lambda node: node.is_relation)
    relations = " ".join(node.text for node in head.sub if node.is_relation)
    is_range = head.text in ("\\sum", "\\prod") or any(n.is_plain(*"ijklmn") for side in sides[1:2] for n in side)
    try:
        if relations == "=" and head.sup:
            subject, low, high = sides[0], _end(reader, sides[1]), _end(reader, head.sup)
        elif head.sup:
            return None
        elif relations in ("\\le \\le", "\\le <") and is_range:
            subject, low, high = sides[1], _end(reader, sides[0]), reader.counts(_end(reader, sides[2]))
            if relations.endswith("<") and high.text != "oo":
                high = added(high if reader.is_integer(high) else call("ceil", high), "-", _ONE)
        elif relations == "\\ge" and head.text in ("\\sum", "\\prod") and spelling(sides[1]).isdigit():
            subject, low, high = sides[0], _end(reader, sides[1]), Value("oo")
        elif relations in ("\\in", "=") and (ends := listed_range(sides[1])):
            subject, low, high = sides[0], *(_end(reader, end) for end in ends)
        else:
            return None
        index = lone(subject)
        if not index or not index.is_symbol or (index.text == "p" and not head.sup) or low.text.endswith("oo"):
            return None
        return reader.name(index), reader.counts(low).number, reader.counts(high).number
    except Unreadable:
        return None


def listed_range(nodes: Nodes) -> tuple[Nodes, Nodes] | None:
    """The ends of [n], {1, ..., n} or 1, 2, ..., n."""
    node = lone(nodes)
    if (
        node
        and node.is_fence("[")
        and node.close == "]"
        and not node.has_scripts
        and len(split_at(node.inside, ",")) == 1
    ):
        return (Node("number", "1"),), node.inside
    items = split_at(node.inside if node and node.is_fence("\\{") and not node.has_scripts else nodes, ",")
    spelt = [spelling(item) for item in items]
    if "\\dots" not in spelt[1:] or spelt.index("\\dots") < len(items) - 2:
        return None
    first = spelt[: spelt.index("\\dots")]
    if len(first) > 1 and not (first[0].isdigit() and first == [str(int(first[0]) + k) for k in range(len(first))]):
        return None
    return items[0], (Node("sign", "\\infty"),) if spelt[-1] == "\\dots" else items[-1]


def _integral(reader: "Reader", nodes: Nodes, at: int) -> tuple[Value, int]:
    head = nodes[at]
    body, variable, end = _integrand(nodes, at)
    whole = nodes[at:end]
    ends = [
        Value(_INFINITIES[spelling(s)]) if spelling(s) in _INFINITIES else reader.attempt(s)
        for s in (head.sub, head.sup)
    ]
    low, high = ends
    if not (variable and low and high) or head.text != "\\int" or reader.is_scalar:
        return reader.quantity(whole), end
    name = reader.name(variable)
    # In the integral of u dx, u may depend on x.
    if shapes.symbols_in(body) and name not in reader.free_names(body):
        return reader.quantity(whole), end
    return _bound(reader, "integral", whole, body or (Node("number", "1"),), (name, "real"), (low.text, high.text)), end


def _integrand(nodes: Nodes, at: int) -> tuple[Nodes, Node | None, int]:
    """The body, the variable of the differential, and where the integral ends."""
    pending = 1
    for k in range(at + 1, len(nodes)):
        node = nodes[k]
        pending += node.sign.endswith("int")
        if _is_differential(nodes[k : k + 2]) and not (pending := pending - 1):
            is_measure = k + 2 < len(nodes) and nodes[k + 2].is_fence("(")
            rest = k + 2 + is_measure
            if (
                is_measure
                or k == at + 1
                or (rest < len(nodes) and (nodes[rest].sign == "/" or _is_differential(nodes[rest : rest + 2])))
            ):
                return (), None, shapes.term_end(nodes, k)
            return nodes[at + 1 : k - (nodes[k - 1].sign == "\\cdot")], nodes[k + 1], rest
        if (
            node.kind == "command"
            and node.text == "frac"
            and _is_differential(node.inside[-2:])
            and not (pending := pending - 1)
        ):
            top = node.inside[:-2] or (Node("number", "1", node.start, node.start),)
            return (*nodes[at + 1 : k], replace(node, args=(top, node.args[1]))), node.inside[-1], k + 1
    return (), None, shapes.term_end(nodes, at + 1) if at + 1 < len(nodes) else len(nodes)


def _is_differential(pair: Nodes) -> bool:
    return len(pair) == 2 and pair[0].is_plain("d") and pair[1].kind == "letter" and not pair[1].sup
