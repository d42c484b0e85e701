"""LaTeX that a user types in place of a claim. It must have one reading, with nothing opaque."""

from checkers.language.errors import InputError
from checkers.tex.formula.notation import Notation
from checkers.tex.formula.readings import Reading, read_expression
from checkers.tex.macros import expand_text
from checkers.tex.tokens import TexError, source


def expanded(latex: str, preamble: str = "") -> str:
    try:
        return source(expand_text(latex, preamble))
    except TexError as error:
        raise InputError(str(error)) from None


def only_reading(readings: tuple[Reading, ...]) -> Reading:
    if len(readings) > 1:
        listing = "".join(f"\n    {reading.text}    ({_reasons(reading)})" for reading in readings)
        advice = "Write \\cdot for a product, and brackets around a denominator or an argument."
        raise InputError(f"The formula has {len(readings)} readings:{listing}\n{advice}")
    if opaque := readings[0].opaque:
        raise InputError(
            f"Claims have no counterpart of {' or '.join(opaque.values())}. Write a variable in its place."
        )
    return readings[0]


def _reasons(reading: Reading) -> str:
    return "; ".join(f"{question}: {answer}" for question, answer in reading.choices.items())


def read_typed(latex: str, notation: Notation) -> Reading:
    return only_reading(read_expression(expanded(latex), notation, conditions=True))
