"""Looks for a small change that makes a false link provable."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice

from checkers.scan.problems import Hypothesis, question
from checkers.scan.questions import GLANCE, Oracle
from checkers.status import Status
from checkers.tex.formula import Reading

_MOST_EDITS, _MOST_BOUNDED = 24, 2
_DIGITS = 3
_FARTHEST = 1 << 20  # Times the witness, or its share.
_RELATION = re.compile(r" ([<>]=?|==) ")
_NUMERAL = re.compile(r"(?<=/)\d+(?![\w.])|(?<![\w.^'])\d+(?=[*/])")
_FACTOR_ONE = re.compile(r"(?<![\w.^/'])1\*|/1(?![\d.^])")
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def repair(claim: Reading, hypotheses: Sequence[Hypothesis], witness: Mapping[str, str], oracle: Oracle) -> str:
    """In words, or nothing. The kernel has proved the repaired link."""
    names = [name for name in claim.sorts if name in witness and name not in claim.opaque]

    def holds(reading: Reading, *more: Hypothesis) -> bool:
        asked = question(reading, [*hypotheses, *more])
        return (
            oracle.ask(replace(asked, effort=GLANCE)).status != Status.REFUTED
            and oracle.ask(asked).holds
            and oracle.confirm(asked).holds
        )

    for name in names if len(names) <= _MOST_BOUNDED and " == " not in claim.text else ():
        for relation in (">=", "<=")[: 1 if dict(question(claim, hypotheses).sorts).get(name) == "int" else 2]:
            bound = _threshold(claim, hypotheses, name, relation, witness[name], oracle)
            if bound and holds(claim, bound):
                return f"holds if {bound.text}"
    for text in islice(dict.fromkeys(_edits(claim.text)), _MOST_EDITS):
        if holds(replace(claim, text=text)):
            return f"holds as {text}"
    return ""


def _threshold(
    claim: Reading, hypotheses: Sequence[Hypothesis], name: str, relation: str, value: str, oracle: Oracle
) -> Hypothesis | None:
    """The widest range beyond the witness in which a glance finds no counterexample."""
    try:
        bad = Fraction(value)
    except ValueError:
        return None
    is_integer = dict(question(claim, hypotheses).sorts).get(name) == "int"

    def rounded(number: Fraction) -> Fraction:
        return Fraction(round(number)) if is_integer else Fraction(f"{float(number):.{_DIGITS}g}")

    def bound(number: Fraction) -> Hypothesis:
        return Hypothesis(f"{name} {relation} {Decimal(number.numerator) / number.denominator:f}", {name: "real"})

    def status(number: Fraction) -> Status:
        return oracle.ask(question(claim, [*hypotheses, bound(number)], GLANCE)).status

    good, factor = max(bad, Fraction(1)) if relation == ">=" else bad, Fraction(2)
    while (found := status(good := rounded(good * factor if relation == ">=" else good / factor))) == Status.REFUTED:
        bad, factor = good, factor**2
        if factor > _FARTHEST or good <= 0:
            return None
    if found == Status.VACUOUS or (relation == "<=" and good <= 0):
        return None
    while min(bad, good) < (middle := rounded((bad + good) / 2)) < max(bad, good):
        bad, good = (middle, good) if status(middle) == Status.REFUTED else (bad, middle)
    return bound(good)


def _edits(text: str) -> Iterator[str]:
    """The usual slips, undone: a wrong sign, a wrong numeral, a lost factor, a reversed relation."""
    relations = [m for m in _RELATION.finditer(text) if text.count("(", 0, m.start()) == text.count(")", 0, m.start())]
    if len(relations) != 1:
        return
    left, relation, right = text[: relations[0].start()], relations[0][1], text[relations[0].end() :]
    start = f"{left} {relation} "
    signs = [
        start + right[: m.start()] + (" - " if "+" in m[0] else " + ") + right[m.end() :]
        for m in re.finditer(" [-+] ", right)
    ]
    yield from signs if relation == "==" else ()
    # Terms that were only copied from the left side are not where the slip is.
    copied = max((m.end() for m in re.finditer(" [-+] ", right) if left.startswith(right[: m.end()])), default=0)
    for is_doubled in (True, False):
        for match in _NUMERAL.finditer(right, copied):
            number = int(match[0])
            changed = 2 * number if is_doubled else number + 1 if number % 2 else number // 2
            yield start + _FACTOR_ONE.sub("", f"{right[: match.start()]}{changed}{right[match.end() :]}")
    factors = (
        ("sqrt(2)*{}", "2*{}") if "<" in relation else ("{}/sqrt(2)", "{}/2") if ">" in relation else ("2*{}", "{}/2")
    )
    yield from (start + factor.format(f"({right})") for factor in factors)
    yield from signs
    if relation in _REVERSED:
        yield f"{left} {_REVERSED[relation]} {right}"
