"""What is said of one link, over all its readings."""

import re
from collections.abc import Sequence
from dataclasses import replace

from checkers.scan.attempts import Attempts, finding_of
from checkers.scan.findings import LinkFinding, Outcome
from checkers.scan.questions import Oracle
from checkers.tex.formula import Reading
from checkers.tex.hypotheses import Target

MOST_READINGS = 4
_KINDS = {"a function": "function", "a factor": "number", "an index": "iterate", "a power": "number"}
_INTEGERS = re.compile(r"mathb[bf] ?\{?[NZ]|dots|^(\\left)?\[[^,]*\]$")


def at_sight(target: Target) -> LinkFinding | None:
    """The finding on a link that needs no prover."""
    fact = target.fact
    reading = fact.readings[0] if len(fact.readings) == 1 else None
    if fact.is_supposed:
        kind = "a definition" if fact.role == "defined" else "an assumption"
        return replace(finding_of(fact, reading, Outcome.ASSUMED), reason=f"The text makes it {kind}.")
    if fact.link and fact.link.relation == r"\in" and _INTEGERS.search(fact.link.right):
        return LinkFinding(fact.latex, None, Outcome.UNREAD, "That a number is an integer is not checked.")
    if not fact.readings or len(fact.readings) > MOST_READINGS:
        error = (fact.link and fact.link.error) or f"It has more than {MOST_READINGS} readings"
        return LinkFinding(fact.latex, None, Outcome.UNREAD, f"{error.rstrip('.')}.", hint=_declaration(fact.readings))
    return None


def check_link(target: Target, oracle: Oracle) -> LinkFinding:
    """A link that holds under every reading holds, and one that is false under every reading is a suspect."""
    readings = target.fact.readings
    found = [Attempts(target, reading, oracle).finding() for reading in readings]
    if len(found) > 1:
        proved = [
            (r, f) for r, f in zip(readings, found, strict=True) if f.outcome in (Outcome.HOLDS, Outcome.CONDITIONAL)
        ]
        if all(f.outcome == found[0].outcome != Outcome.UNCHECKED for f in found):
            given = tuple(dict.fromkeys(given for f in found for given in f.given))
            provided = tuple(dict.fromkeys(proviso for f in found for proviso in f.provided))
            found = [
                replace(
                    found[0],
                    given=given,
                    provided=provided,
                    reason=f"{found[0].reason} The same goes for its other readings.",
                )
            ]
        elif proved:
            reading, best = min(proved, key=lambda pair: len(pair[1].provided))
            choices = tuple(f"{symbol} is read as: {choice}" for symbol, choice in reading.choices.items())
            reason = "Proved under one of its readings."
            found = [
                replace(
                    best,
                    outcome=Outcome.CONDITIONAL,
                    provided=choices + best.provided,
                    reason=reason,
                    hint=_declaration([reading]),
                )
            ]
        else:
            reason = f"It can be read in {len(found)} ways: {'; or '.join(r.text for r in readings)}."
            found = [LinkFinding(target.fact.latex, None, Outcome.UNREAD, reason, hint=_declaration(readings))]
    if target.dismissal is not None and found[0].outcome == Outcome.SUSPECT:
        reason = f"A comment dismisses its counterexample{': ' * bool(target.dismissal)}{target.dismissal.rstrip('.')}."
        return replace(found[0], outcome=Outcome.UNCHECKED, reason=reason)
    return found[0]


def _declaration(readings: Sequence[Reading]) -> str:
    """The comment that would choose between the readings, or confirm the only one."""
    for asked in (asked for reading in readings for asked in reading.choices):
        kinds = [
            _KINDS.get(choice) for choice in dict.fromkeys(r.choices[asked] for r in readings if asked in r.choices)
        ]
        if (name := asked.removeprefix("the superscript of ")).isidentifier() and all(kinds):
            return ", or ".join(f"% proofsteps: declare {name} {kind}" for kind in kinds)
    return "Add brackets, or a \\cdot, so that it has one reading" * bool(readings)
