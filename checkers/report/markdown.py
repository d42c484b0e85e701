"""The report as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Iterator

from checkers.report.overview import (
    MEANINGS,
    Overview,
    columns,
    decimal,
    display_latex,
    judgement,
    label,
    number,
    one_line,
    place,
    standing,
    witness_text,
)
from checkers.results import DefinitionResult, ProofResult, StepResult

# Markup anywhere in a line, the starts of automatic links and emoji, and what would open a block at its start.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[\w+-]+:)|(?<=www)\.|^[-+=]")


def render(result: ProofResult) -> str:
    overview = Overview(result)
    blocks = [f"# {_text(overview.title)}", _text(result.source), f"**{overview.headline}.**"]
    blocks += [
        f"Changed: {_code(f'{c.name} = {number(c.value)}')}, declared {number(c.declared)}." for c in overview.changed
    ]
    differing = _names(item for item, _ in overview.differences)
    blocks.append(f"**Differs from the source:** {differing}." if differing else "")
    totals = [(word, str(count), MEANINGS[word]) for word, count in overview.standings.items()]
    blocks.append(_table(("Status", "Steps", "Meaning"), totals))
    parts = {
        "Failures": (block for step in overview.failures for block in _failure(overview, step)),
        "Conclusions": (block for step in overview.conclusions for block in _conclusion(overview, step)),
        "Notes": _notes(overview),
        "Constants": _constants(result),
        "Coverage of the source's labels": _coverage(overview),
        "Tables": _tables(result),
        "Definitions and steps": _sections(overview),
    }
    for title, part in parts.items():
        if content := [block for block in part if block]:
            blocks += [f"## {title}", *content]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", one_line(text).strip())
    return re.sub(r"^([0-9]+)([.)])(?= |$)", r"\1\\\2", escaped)


def _code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text else ""


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Cells are Markdown already, but a bar splits a cell even inside code."""
    top = list(heads)
    lines = [top, ["---"] * len(top), *([re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if len(lines) > 2 else ""


def _fields(fields: dict[str, str], indent: str = "") -> str:
    return "\n".join(f"{indent}- {name}: {text}" for name, text in fields.items() if text)


def _names(steps: Iterable[StepResult | DefinitionResult]) -> str:
    return ", ".join(_text(label(step)) for step in steps)


def _given(item: StepResult | DefinitionResult) -> str:
    return ", ".join(_code(g.text) for g in item.given)


def _range(step: StepResult) -> str:
    integers = f"integer {', '.join(map(_code, step.integers))}" if step.integers else ""
    return "; ".join(part for part in (_given(step), integers) if part)


def _titled(item: StepResult | DefinitionResult) -> str:
    return _text(label(item)) + (f": {_text(item.title)}" if item.title else "")


def _failure(overview: Overview, step: StepResult) -> Iterator[str]:
    failure = step.failure
    yield f"### {_text(label(step))}: {step.status}"
    yield _fields(
        {
            "Where": _code(place(step)),
            "Claim": _code(step.statement.text),
            "For": _range(step),
            "What broke": _code(failure.where) if failure and failure.where != step.statement.text else "",
            "Why": _text(failure.message) if failure else "",
            **_witness(step),
            "Failing beneath it": _names(overview.named(step.blocked_by)),
            "Blocks": _names(overview.blocks(step)),
        }
    )


def _witness(step: StepResult) -> dict[str, str]:
    sides = (step.failure and step.failure.sides) or ()
    return {"Witness": _code(witness_text(step)), "Left and right side": " and ".join(map(_code, sides))}


def _conclusion(overview: Overview, step: StepResult) -> Iterator[str]:
    verdict = overview.verdict(step)
    yield f"### {_titled(step)}"
    yield f"**{_text(verdict[0].upper() + verdict[1:])}.**"
    yield f"For {_range(step)}:" if _range(step) else ""
    yield f"```math\n{one_line(step.statement.latex)}\n```" if step.statement.latex else _code(step.statement.text)
    values = [_code(f"{c.name} = {number(c.value)}") for c in overview.constants_in(step)]
    yield f"With {', '.join(values)}." if values else ""
    yield _fields(_witness(step))
    used = [f"- {_meaning(d)}" + (f" ({_text(d.title)})" if d.title else "") for d in overview.definitions_in(step)]
    yield from ["Here:", "\n".join(used)] if used else []
    notes = _noted([*overview.conventions(step), step])
    yield from ["Conventions and notes:", notes] if notes else []
    rows = [
        (standing(s), _text(label(s)), _text(s.title) or _code(s.statement.text), _text(s.source or s.method))
        for s in overview.named(step.rests_on)
    ]
    yield _table(("Rests on", "Step", "Statement", "Source or test"), rows)


def _meaning(definition: DefinitionResult) -> str:
    return f"{_code(definition.statement.text)} {_text(definition.description)}".strip()


def _notes(overview: Overview) -> Iterator[str]:
    yield _noted(item for section in overview.sections for item in _items(section.definitions, section.steps))


def _noted(items: Iterable[StepResult | DefinitionResult]) -> str:
    return "\n".join(f"- **{_text(label(item))}**: {_text(note)}" for item in items for note in item.notes)


def _items(*groups: Iterable[StepResult | DefinitionResult]) -> list[StepResult | DefinitionResult]:
    return [item for group in groups for item in group]


def _constants(result: ProofResult) -> Iterator[str]:
    rows = [(_code(c.name), f"{number(c.value)} {decimal(c.value)}".strip(), _text(c.role)) for c in result.constants]
    yield _table(("Constant", "Value", "Role"), rows)


def _coverage(overview: Overview) -> Iterator[str]:
    if overview.result.labels:
        yield f"**Missing: {_text(', '.join(overview.missing))}.**" if overview.missing else "No label is missing."
    rows = [
        (
            _text(row.label),
            row.state + (f", assuming that {_text('; '.join(row.assumes))}" if row.assumes else ""),
            ", ".join(_code(item.id) for item in _items(row.definitions, row.steps)),
        )
        for row in overview.coverage
    ]
    yield _table(("Label", "Weakest status", "Definitions and steps"), rows)


def _tables(result: ProofResult) -> Iterator[str]:
    yield from (f"**Warning.** {_text(warning)}" for warning in result.warnings)
    for table in result.tables:
        names = columns(table)
        yield f"### {_text(table.title or table.name)}"
        yield _text(table.caption)
        heads = (f"${_code(table.headings[n].latex)}$" if n in table.headings else _text(n) for n in names)
        yield _table(heads, ([_text(str(row.get(name, ""))) for name in names] for row in table.rows))


def _sections(overview: Overview) -> Iterator[str]:
    for section in overview.sections:
        yield f"### {_text(section.title)}" if section.title else ""
        for definition in section.definitions:
            yield f"**{_titled(definition)}** (definition)"
            yield _fields(
                {
                    "Defines": _meaning(definition),
                    "For": _given(definition),
                    "Depends on": ", ".join(map(_code, definition.depends_on)),
                    "Sorts": _text("; ".join(definition.sorts)),
                    "Note": _text(" ".join(definition.notes)),
                }
            )
            yield from _displays(definition)
        for step in section.steps:
            yield f"**{_titled(step)}** ({standing(step)})"
            yield _step(overview, step)
            yield from _displays(step)


def _displays(item: StepResult | DefinitionResult) -> Iterator[str]:
    for d in item.displays:
        yield f"Source {_text(d.label)}, {_code(f'{d.file}:{d.line}')}: **{d.agreement}**. {_text(d.detail)}".rstrip()
        yield f"```math\n{one_line(display_latex(d))}\n```" if d.text else ""


def _step(overview: Overview, step: StepResult) -> str:
    links = (
        [
            f"\n  - {_code(k.formula.text)}: {standing(step, k.status)}" + f" ({_text(k.reason)})" * bool(k.reason)
            for k in step.links
        ]
        if len(step.links) > 1 or any(k.reason for k in step.links)
        else []
    )
    return _fields(
        {
            "Claim": _code(step.statement.text) + "".join(links),
            "For": _range(step),
            "Sense": judgement(step),
            "Assumes": _text("; ".join(step.assumes)),
            "Also labelled": _text(", ".join(step.refs[1:])),
            "Method": _text(step.method),
            "Axioms": _text(", ".join(step.axioms)),
            "Source": _text(step.source),
            "Uses": _names(overview.named(step.uses)),
            "Named but not needed": _text(", ".join(step.unneeded)),
            "Blocked by": _names(overview.named(step.blocked_by)),
            "Warning": _text("; ".join(step.warnings)),
        }
    )
