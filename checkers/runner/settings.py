"""What a user can set for a run: limits, and values for the constants."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from checkers.language.errors import InputError
from checkers.language.tokens import normal_name
from checkers.messages import suggestion
from checkers.runner.files import read_text

if TYPE_CHECKING:
    from checkers.proof.proof import Proof

TIMEOUT = 30.0  # seconds for one obligation of a proof
CLAIM_TIMEOUT = 10.0  # seconds for all of a single claim
MAX_TIMEOUT = 1_000_000
REPORTS = Path("reports")

_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+,\d+\s*")


def check_limits(timeout: float, jobs: int | None = None) -> None:
    if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
        raise InputError(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds, not {timeout!r}.")
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"The number of jobs must be a whole number from 1 up, not {jobs!r}.")


def changes(file: Path | None, assignments: Iterable[str]) -> dict[str, str]:
    """The text of each new value: those in the file, and then each NAME=VALUE."""
    found = read_constants(file) if file else {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not (name.strip() and equals and value.strip()):
            raise InputError(f"Write --set NAME=VALUE, such as --set share=1/4, not '{assignment}'.")
        found[normal_name(name.strip())] = _plain(name.strip(), value)
    return found


def values_for(proofs: Iterable["Proof"], changed: Mapping[str, str]) -> list[dict[str, Fraction]]:
    """The constants of each proof after the changes, each of which must apply to some proof."""
    proofs = list(proofs)
    known = [name for proof in proofs for name in proof.names.constants]
    for name in changed:
        if name not in known:
            titles = " or ".join(f'"{proof.title}"' for proof in proofs)
            raise InputError(f"There is no constant '{name}' in {titles}.{suggestion(name, known)}")
    return [proof.values({n: x for n, x in changed.items() if n in proof.names.constants}) for proof in proofs]


def read_constants(path: Path) -> dict[str, str]:
    import tomllib

    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        table = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}{_toml_mistake(text, str(error))}") from None
    if not table:
        raise InputError(f'{path} sets no constant. Write one on each line, as in: share = "1/4"')
    for name, value in table.items():
        if isinstance(value, bool) or not isinstance(value, str | int):
            kind = "a table; list the constants without a heading" if isinstance(value, dict) else f"{value}"
            raise InputError(f"{path}: '{name}' must be a number such as 0.021 or \"3/32\", but is {kind}.")
    return {normal_name(name.strip()): _plain(name, str(value)) for name, value in table.items()}


def _plain(name: str, value: str) -> str:
    if not value.strip():
        raise InputError(f"Constant '{name}' has no value.")
    if _DECIMAL_COMMA.fullmatch(value):
        raise InputError(f"Constant '{name}': {_comma_advice(value.strip())}")
    return value


def _comma_advice(value: str) -> str:
    point = f"Write {value.replace(',', '.')}, with a point"
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", value):
        return f"the comma in {value} has two readings. {point} for a decimal comma, or {value.replace(',', '')}."
    return f"{value} has a decimal comma. {point}."


def _toml_mistake(text: str, message: str) -> str:
    """Where the mistake is and, for the usual ones, how to mend it."""
    place, lines = re.search(r"at line (\d+)", message), text.rstrip("\n").split("\n")
    if not place and "end of document" not in message:
        return f" is not valid TOML: {message}."
    number = min(int(place[1]), len(lines)) if place else len(lines)
    line = lines[number - 1].strip()
    name, equals, value = (part.strip() for part in line.partition("#")[0].partition("="))
    if "overwrite" in message:
        advice = f"'{name}' is set twice."
    elif _DECIMAL_COMMA.fullmatch(value):
        advice = f"Constant '{name}': {_comma_advice(value)}"
    elif re.search("[“”‘’„]", value):
        advice = 'These quotation marks are curly. Use straight ones, as in "3/32".'
    elif equals and re.fullmatch(r"[-−+*/^().\d ]+", value):
        advice = f'Put the value in quotation marks: {name} = "{value}"'
    else:
        advice = f'This is not valid TOML: {message.partition(" (at ")[0]}. Write each line as: name = "3/32"'
    return f":{number}: {advice}\n    {line}"
