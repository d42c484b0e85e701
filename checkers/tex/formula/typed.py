"""LaTeX that a user types in place of a claim. It must have one reading, with nothing opaque."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from checkers.language.errors import InputError, pointing_at
from checkers.language.parser import Scope
from checkers.language.tokens import KEYWORDS, NAME
from checkers.tex.formula.notation import Notation, infer_notation
from checkers.tex.formula.readings import Reading, read_expression
from checkers.tex.formula.vocabulary import SYNONYMS
from checkers.tex.macros import expand_text
from checkers.tex.marks import is_latex
from checkers.tex.tokens import TexError, source

# What Python makes of \alpha, \beta, \frac, \varepsilon, \theta, \rho and \nu in an ordinary string.
_ESCAPED = re.compile(
    r"[\a\b\f\v]|\t(?:heta|au|imes|frac|ext|ilde|an|op?\b)|\r[a-z]|\n(?:(?:u|eq|eg|abla|ot)(?![a-z])|e )"
)
_SHOWN_LENGTH = 200
_ROLES = {
    "": ("numbers",),
    "real": ("numbers", "constants", "continuous"),
    "int": ("numbers", "integers"),
    "random": ("numbers", "random"),
    "vector": ("vectors",),
    "real->real": ("functions",),
    "vector->real": ("functions",),
    "int->real": ("sequences",),
    "int->vector": ("sequences", "vectors"),
    "int->random": ("sequences", "random"),
}


def expanded(latex: str, preamble: str = "") -> str:
    if escaped := _ESCAPED.search(latex):
        advice = 'In Python write a raw string, as in r"\\theta", and in JSON write each backslash twice.'
        raise pointing_at(f"A backslash here has become a control character. {advice}", latex, escaped.start())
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


def _read(latex: str, notation: Notation, is_assumed: bool = False) -> Reading:
    try:
        return only_reading(read_expression(expanded(latex), notation, conditions=True, is_assumed=is_assumed))
    except InputError as error:
        raise InputError(f"In the LaTeX {' '.join(latex.split())[:_SHOWN_LENGTH]}: {error}") from None


def declared_notation(scope: Scope) -> Notation:
    functions = [name for name, symbol in scope.symbols.items() if symbol.arity]
    variables = [name for name in (*scope.names, *scope.symbols) if name not in functions]
    sorts = {name: meant.sort for name, meant in scope.names.items()} | {
        name: s.sort for name, s in scope.symbols.items()
    }
    vectors = frozenset(_spelt_out(name) for name, sort in sorts.items() if sort == "vector")
    numbers, applied = (frozenset(map(_spelt_out, group)) for group in (variables, functions))
    return Notation(numbers=numbers, functions=applied, vectors=vectors, apart=numbers | applied, is_declared=True)


def with_declared_names(text: str, declared: Collection[str]) -> str:
    """\\delta is the name δ, where only that is declared."""
    spellings = {_spelt_out(name): name for name in declared} | {name: name for name in declared}
    return NAME.sub(lambda name: spellings.get(name.group(), name.group()), text)


def _spelt_out(name: str) -> str:
    return "".join(SYNONYMS.get(letter, letter).lstrip("\\") for letter in name)


def declared_text(latex: str, scope: Scope) -> str:
    """LaTeX in a proof file, where the declarations say what each name is."""
    return with_declared_names(_read(latex, declared_notation(scope)).text, [*scope.names, *scope.symbols])


def plain_problem(texts: Sequence[str], sorts: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """A claim and its hypotheses as plain text, and the sorts with those that their LaTeX shows."""
    notation = infer_notation(expanded(text) for text in texts if is_latex(text))
    plain = " ".join(text for text in texts if not is_latex(text))
    named = {name.group() for name in NAME.finditer(plain) if not plain.startswith("(", name.end())} - KEYWORDS
    # One formula's habits are too few to go by.
    notation = replace(
        notation, functions=notation.functions - notation.applied, apart=notation.apart | frozenset(sorts)
    )
    for name, sort in (dict.fromkeys(named, "") | dict(sorts)).items():
        for role in _ROLES.get(str(sort).replace(" ", ""), ()):
            is_entry = "->" in str(sort) and role in ("vectors", "random")
            notation = notation.declaring(role, [_spelt_out(name) + "_" * is_entry])
    readings = [_read(text, notation, at > 0) if is_latex(text) else None for at, text in enumerate(texts)]
    found: dict[str, str] = {}
    for name, sort in (item for reading in readings if reading for item in reading.sorts.items()):
        name = with_declared_names(name, [*named, *sorts])
        found[name] = sort if found.get(name, "real") == "real" else found[name]
    claims = [with_declared_names(r.text, [*named, *sorts]) if r else t for r, t in zip(readings, texts, strict=True)]
    return claims, {name: sort for name, sort in found.items() if sort != "real"} | dict(sorts)
