"""The displays of a proof's LaTeX source that have changed since a report was stored."""

from collections.abc import Iterator

from checkers.language.errors import InputError
from checkers.results import DefinitionResult, ProofResult, StepResult

_LAYOUT = ("&", "\\\\", "\\quad", ",", ".", ";")


def changed_displays(stored: ProofResult, current: ProofResult) -> Iterator[tuple[str, str]]:
    """Each label whose display is not what it was, and how. Only steps and definitions that both have count."""
    old, new = _items(stored), _items(current)
    changes = {}
    for key in (key for key in new if key in old):
        before, after = ({d.label: d for d in side[key].displays} for side in (old, new))
        for label in before.keys() & set(new[key].refs):
            was, now = before[label], after.get(label)
            if now is None:
                changes[label] = f"{label} is no longer in the source"
            elif was.text != now.text and _ink(was.text) != _ink(now.text):
                changes[label] = f"{label} ({now.file}:{now.line}): {was.text} -> {now.text}"
    yield from sorted(changes.items())


def _items(result: ProofResult) -> dict[tuple[str, str], StepResult | DefinitionResult]:
    return {**{("step", s.id): s for s in result.steps}, **{("definition", d.id): d for d in result.definitions}}


def _ink(latex: str) -> str:
    from checkers.tex.formula.layout import layout  # slow to import
    from checkers.tex.formula.nodes import spelling

    try:
        return spelling(tuple(node for node in layout(latex) if node.sign not in _LAYOUT and node.kind != "note"))
    except InputError:
        return latex
