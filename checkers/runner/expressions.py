"""Statements as sympy expressions, for users who want to work on them further."""

from typing import Any

from checkers.kernel.certificate import Goal
from checkers.language.errors import InputError
from checkers.language.terms import conj, implies
from checkers.numeric.symbolic import Converter
from checkers.proof.steps import Step


def to_sympy(statement: Step | Goal) -> Any:
    """`Implies(hypotheses, claim)`, or the claim alone if there are no hypotheses.

    sympy simplifies the sides, so the expression may be defined where the statement is not: x/x becomes 1.
    """
    if not isinstance(statement, Step | Goal):
        raise InputError(f"to_sympy takes a step of a proof, not {type(statement).__name__}.")
    given = statement.given if isinstance(statement, Step) else statement.hypotheses
    try:
        return Converter().expression(implies(conj(*given), statement.claim))
    except (TypeError, ValueError) as error:
        raise InputError(f"sympy cannot hold {statement.claim}: {error}.") from error
