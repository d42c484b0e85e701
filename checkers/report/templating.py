"""The templates' environment, in which every value is escaped."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from checkers.report import graph, overview, plot
from checkers.report.mathml import as_written, typeset
from checkers.results import DefinitionResult, StepResult
from checkers.status import Status

_SIGNS = {"discharged": "✓", "verified": "✓", "tested": "≈", "cited": "§", "unknown": "?", overview.BLOCKED: "⊘"}


def asset(name: str) -> bytes:
    return files("checkers.report").joinpath("templates", name).read_bytes()


def trusted_text(name: str) -> Markup:
    """One of our own style sheets or scripts, with the line ends that a browser will see."""
    return Markup("\n".join(asset(name).decode().splitlines()))


def _anchor(item: StepResult | DefinitionResult) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]", lambda match: f".{ord(match[0]):x}.", item.id)
    return f"{'step' if isinstance(item, StepResult) else 'definition'}-{safe}"


def _tone(word: str) -> str:
    """The class that colours a status."""
    if word == overview.BLOCKED:
        return word
    return "proved" if Status(word).proved else "trusted" if Status(word).trusted else "failed"


def _words(item: StepResult | DefinitionResult) -> str:
    """What the search box looks in. Paths, and the names of other steps, would only give false matches."""
    words = [*item.refs, item.id, item.title, item.statement.text, *(g.text for g in item.given), *item.notes]
    if isinstance(item, DefinitionResult):
        return " | ".join(filter(None, [*words, item.description]))
    words += [overview.standing(item), item.method, item.source, *item.assumes, *item.warnings, *item.axioms]
    return " | ".join(filter(None, words))


@cache
def environment() -> Environment:
    env = Environment(
        loader=FunctionLoader(lambda name: re.sub(r"(?m)^ +", "", asset(name).decode())),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.filters.update(
        anchor=_anchor,
        as_written=lambda display: as_written(overview.display_latex(display), is_display=True),
        columns=overview.columns,
        counted=overview.counted,
        decimal=overview.decimal,
        judgement=overview.judgement,
        label=overview.label,
        number=overview.number,
        place=overview.place,
        sign=lambda status: _SIGNS.get(status, "✗"),
        standing=overview.standing,
        state=lambda step: _tone(overview.standing(step)),
        tone=_tone,
        typeset=typeset,
        witness=overview.witness_text,
        words=_words,
    )
    env.globals.update(meanings=overview.MEANINGS, plotting=plot, node_width=graph.WIDTH)
    return env


def fill(template: str, **values: object) -> str:
    text = environment().get_template(template).render(**values)
    return text.encode(errors="replace").decode()  # a lone surrogate could not be saved
