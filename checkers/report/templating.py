"""The templates' environment, in which every value is escaped."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from checkers.report import graph, overview, plot
from checkers.report.mathml import typeset
from checkers.results import DefinitionResult, StepResult
from checkers.status import Status

_SIGNS = {Status.DISCHARGED: "✓", Status.VERIFIED: "✓", Status.TESTED: "≈", Status.CITED: "§", Status.UNKNOWN: "?"}


def asset(name: str) -> bytes:
    return files("checkers.report").joinpath("templates", name).read_bytes()


def trusted_text(name: str) -> Markup:
    """One of our own style sheets or scripts, with the line ends that a browser will see."""
    return Markup("\n".join(asset(name).decode().splitlines()))


def _anchor(item: StepResult | DefinitionResult) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]", lambda match: f".{ord(match[0]):x}.", item.id)
    return f"{'step' if isinstance(item, StepResult) else 'definition'}-{safe}"


def _tone(status: Status) -> str:
    return "proved" if status.proved else "trusted" if status.trusted else "failed"


def _state(step: StepResult) -> str:
    return "blocked" if step.status.passes and step.blocked_by else _tone(step.status)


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
        columns=overview.columns,
        counted=overview.counted,
        label=overview.label,
        number=overview.number,
        place=overview.place,
        sign=lambda status: _SIGNS.get(status, "✗"),
        state=_state,
        tone=_tone,
        typeset=typeset,
        witness=overview.witness_text,
    )
    env.globals.update(meanings=overview.MEANINGS, plotting=plot, node_width=graph.WIDTH)
    return env


def fill(template: str, **values: object) -> str:
    text = environment().get_template(template).render(**values)
    return text.encode(errors="replace").decode()  # a lone surrogate could not be saved
