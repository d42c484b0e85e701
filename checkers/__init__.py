"""Machine-checks the steps of a mathematical argument for all values of its parameters."""

from checkers import by, facts
from checkers.language.errors import InputError
from checkers.proof.proof import Proof
from checkers.proof.steps import Definition, Premise, Step
from checkers.results import Curve, Figure
from checkers.runner.api import check, prove
from checkers.status import Status

__all__ = [
    "Curve",
    "Definition",
    "Figure",
    "InputError",
    "Premise",
    "Proof",
    "Status",
    "Step",
    "by",
    "check",
    "facts",
    "prove",
]
