"""Every reading of a formula, or of each link of a display."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from checkers.language.errors import InputError
from checkers.language.parser import parse
from checkers.language.tokens import NAME
from checkers.tex.formula import claims, names, shapes
from checkers.tex.formula.context import Call, Choices, OnlyScalar
from checkers.tex.formula.expressions import Reader
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, lists, lone, source_of
from checkers.tex.formula.notation import Notation, with_formula
from checkers.tex.formula.statements import Statement, statements
from checkers.tex.formula.tables import Entry

MAX_READINGS = 16

_DEFINING = re.compile(r"(?<![:\w])def(?![:\w])|triangle|Delta|^\.$")
_NOTHING_KNOWN = Notation()
_RESTRICTING = ("", "and", "for", "for all", "for every", "for any", "for each", "if", "when", "whenever", "provided")


@dataclass(frozen=True)
class Reading:
    """A formula in the claim language, with the sort of each name.

    `opaque` gives the LaTeX of each name that stands for a part with no counterpart, and `facts` what is plain about
    those. `depends` gives the symbols within such a name or its subscript, and `calls` the function or sequence that
    it is a value of. `choices` answers each question that the notation left open. `entries` are the parts that a sum
    over their index would read as entries of a table.
    """

    text: str
    sorts: Mapping[str, str] = field(default_factory=dict)
    opaque: Mapping[str, str] = field(default_factory=dict)
    facts: tuple[str, ...] = ()
    depends: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    calls: Mapping[str, Call] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    as_scalar: "Reading | None" = None
    entries: tuple[Entry, ...] = ()

    @property
    def scalar(self) -> "Reading":
        """The same with real and integer names only. A vector is one of its coordinates, and a norm is opaque."""
        return self.as_scalar or self


@dataclass(frozen=True)
class Link:
    """One relation of a display. It has one reading, several if it is ambiguous, or none and an `error`.

    `chain` numbers its statement and `row` its row, both from 0. `lead` is the words before its statement. `span`
    is the place of its relation in the display, and `continues` says that its left side is that of an earlier one.
    """

    latex: str
    left: str
    relation: str
    right: str
    defines: bool = False
    chain: int = 0
    row: int = 0
    lead: str = ""
    condition: bool = False
    remarks: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    error: str = ""
    span: tuple[int, int] = (0, 0)
    continues: bool = False


def read_links(latex: str, notation: Notation = _NOTHING_KNOWN, before: str = "", beside: str = "") -> list[Link]:
    """The relations of an expanded display, from left to right.

    `before` is the side that it may continue. Its symbols mean what they do in the formula `beside`.
    """
    shift = 0
    try:
        found = statements(layout(latex))
        if before and found and found[0].nodes[0].is_relation:
            latex, shift = f"{before} {latex}", len(before) + 1
            found = statements(layout(latex))
        extended = with_formula(notation, layout(latex) + ((Node("sign", "\\\\"), *layout(beside)) if beside else ()))
    except InputError as error:
        return [Link(latex, "", "", "", error=str(error))]
    links = [link for number, statement in enumerate(found) for link in _links(latex, extended, statement, number)]
    return [
        replace(link, span=(link.span[0] - shift, link.span[1] - shift), continues=bool(shift) and at == 0)
        for at, link in enumerate(links)
    ]


def _links(latex: str, notations: tuple[Notation, Notation], statement: Statement, number: int) -> list[Link]:
    links, sides = [], statement.sides
    for at, relation in enumerate(statement.relations):
        pair = sides[at : at + 2]
        left, sign, right = (_written(latex, part) for part in (pair[0], (relation,), pair[1]))
        remarks = [relation.remark, *(words for count, words in statement.remarks if max(count, 1) == at + 1)]
        link = Link(
            f"{left} {sign} {right}".strip(),
            left,
            sign,
            right,
            defines=relation.text in (":=", "=:") or bool(_DEFINING.search(relation.remark)),
            chain=number,
            row=statement.rows.get(relation.start, 0),
            lead=statement.lead,
            condition=statement.is_condition,
            remarks=tuple(filter(None, remarks)),
            span=(relation.start, relation.end),
        )
        try:
            # A bracket with no partner may enclose the later relations, which are then no links.
            if any(has_sign(side, "(", "[", "\\langle") for side in sides[: at + 2]):
                raise InputError("A bracket here has no partner.")
            build = partial(claims.chain, sides=pair, relations=[relation], is_assumed=True)
            links.append(replace(link, readings=_readings(latex, notations, pair[0] + pair[1], build)))
        except InputError as error:
            links.append(replace(link, error=str(error)))
    return links


def _written(latex: str, nodes: Nodes) -> str:
    """The LaTeX of the nodes, without the marks of alignment and the remarks between them."""
    runs: list[list[Node]] = []
    for node in (node for node in nodes if node.end):
        gap = latex[runs[-1][-1].end : node.start] if runs else "&"
        if gap.strip(" \n") not in ("", "\\,", "\\;") or (runs and node.start < runs[-1][-1].end):
            runs.append([])
        runs[-1].append(node)
    return " ".join(" ".join(source_of(tuple(run), latex) or run[0].sign for run in runs).split())


def read_expression(
    latex: str, notation: Notation = _NOTHING_KNOWN, conditions: bool = False, is_assumed: bool = False
) -> tuple[Reading, ...]:
    """The readings of a whole expanded formula, with or without relations. Side conditions count only if asked for."""
    nodes = layout(latex)
    found = statements(nodes)
    main = [
        s
        for s in found
        if not s.is_condition and (s.relations or len(found) == 1 or not shapes.is_label(tuple(s.nodes)))
    ]
    given = [s for s in found if conditions and s.is_condition and s.lead in _RESTRICTING and s.relations]
    if not main:
        raise InputError("There is no formula here.")
    if any(s.lead.startswith("exists") for s in found):
        raise InputError("A claim cannot say that something exists.")
    ink = tuple(node for statement in main + given for node in statement.nodes)
    return _readings(latex, with_formula(notation, nodes), ink, lambda reader: _whole(reader, main, given, is_assumed))


def _whole(reader: Reader, main: list[Statement], given: list[Statement], is_assumed: bool) -> str:
    text = ""
    is_certain = is_assumed and not given and all(statement.lead in ("", "and") for statement in main)
    for statement in main:
        part = claims.chain(reader, statement.sides, statement.relations, is_certain)
        if text and not (statement.relations and main[0].relations):
            raise InputError("This is more than one formula.")
        if text and statement.lead == "iff":
            text = f"({text} implies {part}) and ({part} implies {text})"
        elif text and statement.lead not in ("", "and", "or", "implies"):
            raise InputError(f"The words '{statement.lead}' between two formulas have no counterpart in claims.")
        elif text and statement.lead == "implies" and " implies " in text:
            raise InputError("A chain of implications is more than one claim.")
        else:
            text = f"{text} {statement.lead or 'and'} {part}" if text else part
    hypotheses = " and ".join(claims.chain(reader, s.sides, s.relations, not is_assumed) for s in given)
    return f"{hypotheses} implies ({text})" if hypotheses else text


def name_of(latex: str, notation: Notation = _NOTHING_KNOWN) -> str | None:
    """The name of a lone symbol."""
    try:
        node = lone(layout(latex))
    except InputError:
        return None
    if node is None or not node.is_symbol or (node.sup and not names.mark(node)):
        return None
    return names.unreserved(notation.name(node))


def _readings(
    latex: str, notations: tuple[Notation, Notation], nodes: Nodes, build: Callable[[Reader], str]
) -> tuple[Reading, ...]:
    _check_definite(nodes)
    notation, own = notations
    try:
        return _enumerated(latex, notation, own, build)
    except Unreadable:
        # A long document may use a letter for a vector in one place and for a number in another.
        if notation.vectors == own.vectors:
            raise
        return _enumerated(latex, replace(notation, vectors=own.vectors), own, build)


def _check_definite(nodes: Nodes) -> None:
    """O(n) and a sign that may be either are not quantities, not even opaque ones: two of them may differ."""
    for part in lists(nodes):
        if has_sign(part, "\\unexpandable"):
            raise InputError("A macro here could not be expanded.")
        if has_sign(part, "loose script"):
            raise InputError("A script of more than one character needs braces, as in x^{10} or q_{max}.")
        if any(shapes.is_asymptotic(node, after) for node, after in shapes.followed(part)):
            raise InputError("Asymptotic notation does not say which constants it hides.")
    if any(has_sign(part, "\\pm", "\\mp") for part in lists(nodes, scripts=False)):
        raise InputError("A formula with \\pm is two formulas.")


def _enumerated(latex: str, notation: Notation, own: Notation, build: Callable[[Reader], str]) -> tuple[Reading, ...]:
    found: dict[str, Reading] = {}
    untried: list[dict[str, str]] = [{}]
    failure = None
    for answers in untried:
        choices = Choices(answers)
        try:
            full = scalar = _reading(Reader(latex, notation, own, choices, is_scalar=True), build)
            with suppress(OnlyScalar):
                full = _reading(Reader(latex, notation, own, choices, is_scalar=False), build)
            if not notation.is_declared:
                parse(scalar.text)
            found.setdefault(full.text, replace(full, as_scalar=scalar))
        except Unreadable as error:
            failure = failure or error
        untried += choices.untried
        if len(untried) > MAX_READINGS:
            raise InputError(f"This has more than {MAX_READINGS} readings. Unclear are: {', '.join(choices.answers)}.")
    # A reading that the claim language cannot express may still be the one that is meant.
    if failure:
        raise failure
    return tuple(found.values())


def _reading(reader: Reader, build: Callable[[Reader], str]) -> Reading:
    text = build(reader)
    laws = tuple(law for name in dict.fromkeys(NAME.findall(text)) for law in reader.facts.get(name, ()))
    used = [name for name in dict.fromkeys(NAME.findall(" ".join((text, *laws)))) if name in reader.sorts]
    sorts = {name: reader.sorts[name] for name in used}
    return Reading(
        text,
        {name: "int" if sort == "real" and name in reader.integers else sort for name, sort in sorts.items()},
        {name: reader.opaque[name] for name in used if name in reader.opaque},
        laws,
        {name: reader.depends[name] for name in used if name in reader.depends},
        {name: reader.calls[name] for name in used if name in reader.calls},
        reader.choices.answers,
        entries=tuple(entry for part, entry in reader.entries.items() if part in text),
    )
