"""The comments with which an author helps a scan, such as `% proofsteps: assume $T \\ge 3$`."""

import re
from dataclasses import dataclass

from checkers.language.errors import InputError
from checkers.messages import suggestion

VERBS = ("assume", "declare", "use", "dismiss")
# What a symbol may be declared to be, with the field of `Notation` that lists such symbols.
KINDS = {
    "integer": "integers",
    "number": "numbers",
    "function": "functions",
    "vector": "vectors",
    "random": "random",
    "sequence": "sequences",
    "iterate": "iterates",
}


@dataclass(frozen=True)
class Instruction:
    """`items` are formulas, symbols, labels or the numbers of links. `detail` is a kind of symbol, or a reason."""

    verb: str
    items: tuple[str, ...]
    detail: str = ""


def instruction(text: str) -> Instruction:
    """Raises InputError, naming the cause."""
    verb, _, rest = text.strip().partition(" ")
    verb, rest = verb.lower().rstrip(":"), rest.strip()
    if verb not in VERBS:
        raise InputError(f"There is no instruction '{verb}'.{suggestion(verb, VERBS)}")
    if verb == "dismiss":
        numbers = re.match(r"(?:links? )?((?:\d+\b[ ,]*)*):? *(.*)", rest)
        return (
            Instruction(verb, tuple(re.findall(r"\d+", numbers[1])), numbers[2]) if numbers else Instruction(verb, ())
        )
    if not rest:
        raise InputError(f"Say what to {verb}.")
    if verb == "assume":
        return Instruction(verb, formulas_in(rest))
    if verb == "use":
        return Instruction(verb, tuple(re.sub(r"\\\w*ref|[{},]", " ", rest).split()))
    symbols, _, kind = re.sub(r"( variables?|s)$", "", rest.rstrip(".")).rpartition(" ")
    if kind not in KINDS or not symbols:
        raise InputError(f"Write 'declare $x$ KIND', where KIND is one of: {', '.join(KINDS)}.")
    listed = ",".join(formulas_in(re.sub(r":|\b(is|are|as)( an?)?$", "", symbols)))
    return Instruction(verb, tuple(s.strip() for s in re.split(r",(?![^{]*\})", listed) if s.strip()), KINDS[kind])


def formulas_in(text: str) -> tuple[str, ...]:
    """What stands between dollar signs, or else the whole text."""
    return tuple(re.findall(r"\$+([^$]+)\$+", text)) or (text.strip(),)
