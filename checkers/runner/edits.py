"""Which steps an edit to a proof's files bears on. It only chooses what to answer first, and never gives a verdict."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from types import CellType, FunctionType

from checkers.language.terms import Term
from checkers.proof.names import Names
from checkers.proof.steps import Label, Step
from checkers.report.overview import Overview
from checkers.results import ProofResult

Steps = Mapping[str, Step]


def restated(before: Steps, after: Steps) -> list[str]:
    """The steps that are new, or that claim something else."""
    return [id for id, step in after.items() if id not in before or _statement(step) != _statement(before[id])]


def affected(before: Steps, after: Steps, old: ProofResult, new: ProofResult) -> list[str]:
    """The other steps whose hints, premises, definitions or constants changed. `new` need not have steps."""
    overview, first = Overview(old), set(restated(before, after))
    names = {name for name, _ in _meanings(old) ^ _meanings(new)}
    changed = first | (before.keys() - after.keys())
    changed |= {step.id for step in old.steps if names and names & overview.names_behind(step)}
    touched = {s.id for s in old.steps if changed & {s.id, *s.uses} or names.intersection(s.constants)}
    return [id for id in after if id not in first and (id in touched or _written(after[id]) != _written(before[id]))]


def _statement(step: Step) -> tuple[object, ...]:
    return step.kind, step.claim, step.given


def _meanings(result: ProofResult) -> set[tuple[str, object]]:
    definitions = ((d.id, (d.statement, d.given, d.description)) for d in result.definitions)
    return {*definitions, *((constant.name, constant.value) for constant in result.constants)}


def _written(step: Step) -> list[object]:
    return [_plain(getattr(step, field.name), ()) for field in fields(step)]


def _plain(value: object, within: tuple[int, ...]) -> object:
    """Data that is equal for two runs of the same Python, wherever in the file it has moved to."""
    if isinstance(value, Term | str | int | Fraction):
        return value
    if isinstance(value, Step):
        return value.id
    if isinstance(value, Label | Names) or id(value) in within:
        return None
    if isinstance(value, tuple | list | Mapping):
        parts = list(value.items() if isinstance(value, Mapping) else value)
    elif isinstance(value, FunctionType):
        parts = [value.__qualname__, *(cell.cell_contents for cell in value.__closure__ or () if cell != CellType())]
    else:
        parts = [getattr(value, field.name) for field in fields(value)] if is_dataclass(value) else []
    return [_plain(part, (*within, id(value))) for part in parts]
