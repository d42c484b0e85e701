"""The stored report. It holds meaning only: no timings, pictures, slack or typesetting."""

import json
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

from checkers.report.overview import Overview
from checkers.results import (
    ConstantResult,
    DefinitionResult,
    Failure,
    Formula,
    LinkResult,
    ProofResult,
    SourceDisplay,
    StepResult,
    Table,
)
from checkers.status import Status

FORMAT = 1  # fields are only added: an older report has no `formal`, nor what goes with it

# Fields that are stored under their own names, as text or as lists of text.
_STEP_TEXTS = ("title", "section", "method", "source", "file")
_STEP_LISTS = (
    "integers", "uses", "unneeded", "rests_on", "blocked_by", "constants", "notes", "warnings", "obligations"
)  # fmt: skip
_DEFINITION_TEXTS = ("title", "section", "description")
_KINDS = {str: "text", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}

T = TypeVar("T")


def render(result: ProofResult) -> str:
    overview = Overview(result)
    report = {
        "format": FORMAT,
        "proof": result.name,
        "title": result.title,
        "source": result.source,
        "passes": result.passes,
        "left_out": result.left_out,
        "totals": {status.value: overview.totals.get(status, 0) for status in Status},
        "conclusions": result.conclusions,
        "constants": {c.name: str(c.value) for c in result.constants},
        "constant_details": {c.name: {"declared": str(c.declared), "role": c.role} for c in result.constants},
        "formal": result.formal,
        "sections": result.sections,
        "labels": result.labels,
        "missing_labels": overview.missing,
        "coverage": {
            row.label: {
                "state": row.state,
                "steps": [s.id for s in row.steps],
                "definitions": [d.id for d in row.definitions],
            }
            for row in overview.coverage
        },
        "steps": [step_json(step) for step in result.steps],
        "definitions": [
            {
                **_heading(d),
                **{name: getattr(d, name) for name in (*_DEFINITION_TEXTS, "notes", "depends_on", "sorts", "formal")},
            }
            for d in result.definitions
        ],
        "tables": {t.name: [dict(row) for row in t.rows] for t in result.tables},
        "table_details": {t.name: {"title": t.title, "refs": t.refs, "caption": t.caption} for t in result.tables},
    }
    return _layout(report, 0) + "\n"


def _layout(value: Any, depth: int) -> str:
    """One line for each field of a step, which keeps the file short and its diffs readable."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    is_flat = not any(isinstance(v, dict | list | tuple) for v in inner)
    if depth >= 3 or not inner or (depth == 2 and is_flat):
        return json.dumps(value)
    if isinstance(value, dict):
        items, ends = [f"{json.dumps(key)}: {_layout(v, depth + 1)}" for key, v in value.items()], "{}"
    else:
        items, ends = [_layout(v, depth + 1) for v in value], "[]"
    indent = "\n" + " " * depth
    return ends[0] + ",".join(f"{indent} {item}" for item in items) + indent + ends[1]


def _heading(item: StepResult | DefinitionResult) -> dict[str, Any]:
    heading = {
        "id": item.id,
        "refs": item.refs,
        "statement": item.statement.text,
        "given": [g.text for g in item.given],
    }
    return heading | ({"displays": [vars(display) for display in item.displays]} if item.displays else {})


def step_json(step: StepResult) -> dict[str, Any]:
    failure = step.failure
    return {
        **_heading(step),
        "status": step.status.value,
        "established": step.established,
        "is_result": step.is_result,
        **{name: getattr(step, name) for name in _STEP_TEXTS},
        "line": step.line,
        "links": [
            {
                "statement": k.formula.text,
                "status": k.status.value,
                "method": k.method,
                **({"reason": k.reason} if k.reason else {}),
            }
            for k in step.links
        ],
        **{name: getattr(step, name) for name in _STEP_LISTS},
        **{name: getattr(step, name) for name in ("assumes", "almost_surely", "axioms", "formal")},
        "witness": dict(failure.witness) if failure and failure.witness is not None else None,
        "failure": failure and {"where": failure.where, "message": failure.message, "sides": failure.sides},
    }


class _Object:
    """A JSON object whose fields are checked as they are read, so that an error can say where the damage is."""

    def __init__(self, data: object, path: str) -> None:
        self.path = path
        self.data: dict[str, Any] = _checked(data, dict, path or "the top level")

    def at(self, name: str) -> str:
        return f"{self.path}.{name}".lstrip(".")

    def get(self, name: str, kind: type[T]) -> T:
        if name not in self.data:
            raise _damaged(f"{self.at(name)} is missing")
        return _checked(self.data[name], kind, self.at(name))

    def child(self, name: str) -> "_Object":
        return _Object(self.get(name, dict), self.at(name))

    def each(self, name: str, read: Callable[["_Object"], T]) -> tuple[T, ...]:
        return tuple(read(_Object(item, f"{self.at(name)}[{i}]")) for i, item in enumerate(self.get(name, list)))

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(_checked(item, str, f"{self.at(name)}[{i}]") for i, item in enumerate(self.get(name, list)))

    def rational(self, name: str) -> Fraction:
        text = self.get(name, str)
        if not re.fullmatch(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000})?", text):
            raise _damaged(f"{self.at(name)} is {text[:40]!r}, not an exact number such as 3/32")
        return Fraction(text)

    @property
    def status(self) -> Status:
        text = self.get("status", str)
        if text not in list(Status):
            raise _damaged(f"{self.at('status')} is {text[:40]!r}, which is not a status")
        return Status(text)

    @property
    def statement(self) -> Formula:
        return Formula(self.get("statement", str), "")

    @property
    def given(self) -> tuple[Formula, ...]:
        return tuple(Formula(text, "") for text in self.texts("given"))

    @property
    def displays(self) -> tuple[SourceDisplay, ...]:
        return self.each("displays", _display) if "displays" in self.data else ()


def _display(data: _Object) -> SourceDisplay:
    texts = {name: data.get(name, str) for name in ("label", "file", "agreement", "detail", "text", "environment")}
    return SourceDisplay(line=data.get("line", int), **texts)


def _damaged(cause: str) -> ValueError:
    return ValueError(f"The report is damaged: {cause}.")


def _checked(value: object, kind: type[T], path: str) -> T:
    if not isinstance(value, kind):
        raise _damaged(f"{path} should be {_KINDS[kind]}")
    return value


def load(text: str) -> ProofResult:
    """The result that `render` stored, without pictures, slack or LaTeX. Raises ValueError, naming the cause."""
    try:
        report = _Object(json.loads(text.removeprefix("\ufeff")), "")
    except json.JSONDecodeError as error:
        raise _damaged(f"it is not valid JSON ({error})" if text.strip() else "the file is empty") from None
    except RecursionError:
        raise _damaged("it nests too deeply") from None
    if (found := report.get("format", int)) != FORMAT:
        raise ValueError(f"The report has format {found}, but this version of proofsteps reads only format {FORMAT}.")
    return ProofResult(
        name=report.get("proof", str),
        title=report.get("title", str),
        source=report.get("source", str),
        steps=report.each("steps", _step),
        definitions=report.each("definitions", _definition),
        constants=tuple(_constant(report, name) for name in report.get("constants", dict)),
        tables=tuple(_table(report, name) for name in report.get("tables", dict)),
        sections=report.texts("sections"),
        labels=report.texts("labels"),
        conclusions=report.texts("conclusions"),
        formal=report.get("formal", dict) if "formal" in report.data else {},
        left_out=report.get("left_out", int) if "left_out" in report.data else 0,
    )


def _step(data: _Object) -> StepResult:
    fields: dict[str, Any] = {name: data.get(name, str) for name in ("id", *_STEP_TEXTS)}
    fields |= {name: data.texts(name) for name in ("refs", *_STEP_LISTS)}
    if "formal" in data.data:
        fields |= {"assumes": data.texts("assumes"), "axioms": data.texts("axioms"), "formal": data.get("formal", dict)}
        fields["almost_surely"] = None if data.get("almost_surely", object) is None else data.get("almost_surely", bool)
    return StepResult(
        statement=data.statement,
        given=data.given,
        displays=data.displays,
        status=data.status,
        is_result=data.get("is_result", bool),
        line=data.get("line", int),
        links=data.each(
            "links",
            lambda link: LinkResult(
                link.statement,
                link.status,
                link.get("method", str),
                link.get("reason", str) if "reason" in link.data else "",
            ),
        ),
        failure=None if data.get("failure", object) is None else _failure(data),
        **fields,
    )


def _failure(step: _Object) -> Failure:
    failure, witness, sides = step.child("failure"), None, None
    if step.get("witness", object) is not None:
        witness = {name: step.child("witness").get(name, str) for name in step.get("witness", dict)}
    if failure.get("sides", object) is not None:
        values = failure.texts("sides")
        if len(values) != 2:
            raise _damaged(f"{failure.at('sides')} should hold two values")
        sides = (values[0], values[1])
    return Failure(failure.get("where", str), failure.get("message", str), witness, sides)


def _definition(data: _Object) -> DefinitionResult:
    fields: dict[str, Any] = {name: data.get(name, str) for name in ("id", *_DEFINITION_TEXTS)}
    fields |= {name: data.texts(name) for name in ("refs", "notes")}
    if "formal" in data.data:
        fields |= {"depends_on": data.texts("depends_on"), "formal": data.get("formal", dict)}
    if "sorts" in data.data:
        fields["sorts"] = data.texts("sorts")
    return DefinitionResult(statement=data.statement, given=data.given, displays=data.displays, **fields)


def _constant(report: _Object, name: str) -> ConstantResult:
    details = report.child("constant_details").child(name)
    value = report.child("constants").rational(name)
    return ConstantResult(name, value, details.rational("declared"), details.get("role", str))


def _table(report: _Object, name: str) -> Table:
    details = report.child("table_details").child(name)
    rows = report.child("tables").each(name, lambda row: row.data)
    return Table(name, details.get("title", str), rows, details.texts("refs"), details.get("caption", str))
