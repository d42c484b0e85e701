"""Splits a display into its statements: chains of relations, with their conditions and remarks."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from checkers.tex.formula import shapes
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, has_relation, has_sign, lone, split, split_at

_GAPS = ("&", "\\quad")
_PUNCTUATION = (",", ";", ".")
_REASONS = ("since", "because", "by", "as", "using", "exists")
# A stand-in for whatever a line break may have cut off. No side that holds it can be read.
BREAK = Node("sign", "line break")


@dataclass
class Statement:
    """`lead` is the words or connective before it. A condition restricts or justifies the statement beside it."""

    nodes: list[Node]
    lead: str = ""
    is_condition: bool = False
    after: str = ""
    has_own_left: bool = False
    is_closed: bool = False
    rows: dict[int, int] = field(default_factory=dict)
    remarks: list[tuple[int, str]] = field(default_factory=list)

    @property
    def sides(self) -> list[Nodes]:
        return split(tuple(self.nodes), lambda node: node.is_relation)

    @property
    def relations(self) -> list[Node]:
        return [node for node in self.nodes if node.is_relation]

    def absorb(self, other: "Statement") -> None:
        # An operator is often repeated after a line break.
        repeated = other.after == "\\\\" and self.nodes[-1].sign == other.nodes[0].sign != "-"
        self.remarks += [(len(self.relations) + count - repeated, words) for count, words in other.remarks]
        self.nodes += other.nodes[repeated:]
        self.rows |= other.rows
        self.is_closed = other.is_closed


def statements(nodes: Nodes) -> list[Statement]:
    if (table := lone(tuple(n for n in nodes if n.sign not in _PUNCTUATION))) and table.text == "array":
        nodes = table.inside
    found: list[Statement] = []
    main: Statement | None = None
    lead = ""
    for number, row in enumerate(split_at(nodes, "\\\\")):
        if row and all(node.sign in ("\\dots", *_GAPS, *_PUNCTUATION) for node in row):
            main = None if has_sign(row, "\\dots") else main
            continue
        if main and row and all(node.kind == "note" for node in row):
            main.is_closed = True
        pieces, remarks, lead = _pieces(_with_phrases(row), number, lead)
        for at, piece in enumerate(_listed(pieces)):
            if at == 0 and main and _continues(main, piece):
                main.absorb(piece)
                continue
            before = main if at == 0 else found[-1] if found else None
            if before and _may_continue(before, piece):
                before.nodes.append(BREAK)
                piece.nodes.insert(0, BREAK)
            found.append(piece)
            main = main if piece.is_condition or (at and not piece.relations) else piece
        if main:
            main.remarks += [(len(main.relations), words) for words in remarks]
    return found


def _is_infix(node: Node) -> bool:
    return node.is_relation or node.sign in v.OPERATIONS


def _is_reference(node: Node) -> bool:
    return bool(re.match(r"\\\w*ref\b", node.text))


def _with_phrases(row: Nodes) -> Nodes:
    """Words that an operator acts on are a quantity: \\text{training loss} \\le 1."""
    ink = [node for node in row if node.sign not in _GAPS and (node.kind != "note" or _is_reference(node))]
    phrases = set()
    for before, node, after in zip([None, *ink], ink, [*ink[1:], None], strict=False):
        words = re.findall("[A-Za-z]+", node.text) if node.kind in ("text", "note") else []
        is_prose = not words or node.text.strip().startswith("(") or words[0].lower() in v.PROSE_WORDS
        if not is_prose and (neighbour := before or after) and _is_infix(neighbour):
            phrases.add(node)
    return tuple(replace(n, kind="command", text=f"text {n.text.strip()}") if n in phrases else n for n in row)


def _pieces(row: Nodes, number: int, lead: str) -> tuple[list[Statement], list[str], str]:
    """The runs of mathematics in a row, its remarks, and the words that are left over for the next row."""
    pieces: list[Statement] = []
    remarks: list[str] = []
    after, is_condition = "\\\\", False
    for at, node in enumerate(row):
        if node.kind in ("note", "text"):
            remarks.append(node.text.strip())
        if node.kind == "text" or node.sign in v.CONNECTIVES:
            words = v.CONNECTIVES.get(node.sign) or " ".join(re.findall("[a-z]+", node.text.lower()))
            is_set_off = after in _GAPS
            lead, after = f"{lead} {words}".strip(), "words"
            first = words.partition(" ")[0]
            is_condition |= first in v.CONDITION_WORDS or first in _REASONS or "for all" in words
            is_condition |= (
                node.kind == "text" and is_set_off and bool(pieces) and first not in (*v.PROSE_WORDS, "i", "")
            )
            is_condition &= first not in ("implies", "iff", "then", "we")
        elif node.sign in _PUNCTUATION or (node.sign == ":" and is_condition):
            after = after if after == "words" else ","
            if pieces:
                pieces[-1].is_closed = True
        elif node.sign in _GAPS:
            after = "\\quad" if after == "," else after or node.text
        elif node.kind != "note":
            is_aside = bool(after and pieces and node.is_fence("(", "[") and not _is_infix(pieces[-1].nodes[-1]))
            if is_aside and (has_relation(node.inside) or any(n.kind == "text" for n in node.inside)):
                inner, said, _ = _pieces(node.inside, number, "")
                pieces += [replace(piece, is_condition=True, after="words") for piece in inner]
                remarks += said
                continue
            joins = pieces and not pieces[-1].is_closed and after in _GAPS
            if after and not (joins and (_is_infix(node) or _is_infix(pieces[-1].nodes[-1]))):
                # In "for all x, claim", the condition ends where a statement is set off from it.
                is_condition &= not (after == "\\quad" and all(piece.is_condition for piece in pieces) and pieces)
                pieces.append(Statement([], lead, is_condition, after))
            piece = pieces[-1]
            if node.is_relation:
                piece.has_own_left |= bool(piece.nodes) and row[at - 1].sign == "&" and not piece.relations
                piece.rows[node.start] = number
            piece.nodes.append(node)
            after = lead = ""
    return pieces, remarks, lead if lead in ("and", "or", "implies", "iff", "where") else ""


def _continues(main: Statement, piece: Statement) -> bool:
    first = piece.nodes[0]
    if first.is_relation:
        return piece.lead not in ("implies", "iff")
    if piece.after != "\\\\" or main.is_closed:
        return False
    if first.sign == "-" and main.relations and piece.relations:
        return _is_infix(main.nodes[-1])
    return _is_infix(first) or _is_infix(main.nodes[-1])


def _may_continue(before: Statement, piece: Statement) -> bool:
    """Whether only a gap parts the two, so that they may be one product or difference."""
    if before.is_closed or piece.lead or piece.after in (",", "words") or piece.is_condition != before.is_condition:
        return False
    if not (before.relations and piece.relations):
        return not shapes.is_label(tuple(piece.nodes))
    return piece.nodes[0].sign == "-" and not piece.has_own_left


def _listed(pieces: list[Statement]) -> list[Statement]:
    """Gives "a, b > 0" and "0 < a, b < 1" a statement for each name, and keeps "t = 1, ..., T" together."""
    runs: list[list[Statement]] = []
    for piece in pieces:
        if runs and piece.after == "," and not piece.lead:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [statement for run in runs for statement in _distributed(run)]


def _is_name(nodes: Nodes) -> bool:
    return len(nodes) == 1 and (nodes[0].is_symbol or nodes[0].sign == "\\dots")


def _distributed(run: list[Statement]) -> list[Statement]:
    first, last = run[0], run[-1]
    if len(run) > 1 and _is_shared_range(first, last) and all(_is_name(tuple(p.nodes)) for p in run[1:-1]):
        names = [first.nodes[-1], *(piece.nodes[0] for piece in run[1:])]
        shared = replace(first, rows=first.rows | last.rows)
        return [
            replace(shared, nodes=[*first.nodes[:-1], name, *last.nodes[1:]], remarks=[], is_closed=True)
            for name in names
            if name.is_symbol
        ]
    found: list[Statement] = []
    waiting: list[Statement] = []
    for piece in run:
        if not piece.relations:
            waiting.append(piece)
            continue
        if found and any(not _is_name(tuple(p.nodes)) for p in waiting):
            _extend(found[-1], waiting)
        elif waiting and not piece.nodes[0].is_relation:
            rest = piece.nodes[len(piece.sides[0]) :]
            subjects = [p for p in waiting if p.nodes[0].sign != "\\dots"]
            if all(_is_name(tuple(p.nodes)) for p in waiting) == _is_name(piece.sides[0]):
                found += [replace(p, nodes=[*p.nodes, *rest], rows=piece.rows) for p in subjects]
        found.append(piece)
        waiting = []
    if not found:
        found, waiting = waiting[:1], waiting[1:]
    _extend(found[-1], waiting)
    return found


def _extend(statement: Statement, items: list[Statement]) -> None:
    for item in items:
        statement.nodes += [Node("sign", ",", item.nodes[0].start, item.nodes[0].start), *item.nodes]


def _is_shared_range(first: Statement, last: Statement) -> bool:
    if len(first.relations) != 1 or len(last.relations) != 1:
        return False
    rising = all(
        a.text in ("<", "\\le") and b.text in ("<", "\\le") for a, b in pairwise(first.relations + last.relations)
    )
    starts_with_number = all(node.kind == "number" or node.sign == "-" for node in first.sides[0])
    return rising and starts_with_number and _is_name(first.sides[1]) and _is_name(last.sides[0])
