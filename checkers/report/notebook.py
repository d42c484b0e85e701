"""HTML fragments for Jupyter's `_repr_html_`. They hold no script, and their style reaches nothing else."""

from checkers.report.overview import Overview
from checkers.report.templating import fill, trusted_text
from checkers.results import ProofResult, StepResult

_MAX_STEPS = 30  # a longer proof shows only its failures and conclusions


def step_html(step: StepResult) -> str:
    return fill("notebook.html", style=trusted_text("shared.css"), overview=None, steps=[step])


def proof_html(result: ProofResult) -> str:
    overview = Overview(result)
    chosen = result.steps if len(result.steps) <= _MAX_STEPS else (*overview.failures, *overview.conclusions)
    steps = overview.named(step.id for step in chosen)
    return fill("notebook.html", style=trusted_text("shared.css"), overview=overview, steps=steps)
