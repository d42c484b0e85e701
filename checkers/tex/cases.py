"""Which suppositions are cases, and which formulas each one governs."""

import re
from collections.abc import Iterable, Sequence

from checkers.tex import cues
from checkers.tex.facts import Fact
from checkers.tex.structure import Formula, Sentence


def _bounds(fact: Fact) -> set[tuple[str, str]]:
    """The smaller and the larger side of each inequality that is supposed."""
    pieces = re.split(r" ([<>])=? ", fact.readings[0].text) if fact.role == "assumed" and fact.readings else []
    triples = zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False)
    return {(left, right) if sign == "<" else (right, left) for left, sign, right in triples}


def opposed(facts: Iterable[Fact], among: Iterable[Fact]) -> set[Formula]:
    """The formulas that suppose the reverse of an inequality in the facts, as x <= b does of x >= b."""
    flipped = {(large, small) for fact in facts for small, large in _bounds(fact)}
    return {other.formula for other in among if flipped and flipped & _bounds(other)}


def part_cases(facts: Sequence[Fact]) -> None:
    """In "A for x <= 1, and B for x >= 1", each range governs only the claim beside it."""
    ranges = [fact for fact in facts if fact.cue in ("for", "if") and not fact.formula.environment]
    rivals = opposed(ranges, ranges)
    order = [fact for fact in facts if fact.formula in rivals or fact.role in ("derived", "goal")]
    claim = None
    for fact in reversed(order) if order and order[0].formula in rivals else order:
        if fact.formula in rivals:
            fact.only_for = claim or fact.formula
        else:
            claim = fact.formula


def is_special_case(sentence: Sentence) -> bool:
    """Outside a proof, a case is seldom closed by another. The text just moves on."""
    return not sentence.block.is_in_proof and bool(re.search(r"\bcase\b", cues.text_of(sentence)))


def is_case(fact: Fact) -> bool:
    """Whether what is derived under a supposition depends on it. "With k = 10" only says how a result is applied."""
    is_choice = fact.cue == "with" and fact.link and fact.link.relation == "=" and not fact.link.condition
    return fact.is_supposed and fact.cue in ("suppose", "if", "for", "with") and not is_choice


def restricts(condition: Fact, supposition: Fact) -> bool:
    """Whether a condition in the same sentence limits a supposition, and is not just one more beside it."""
    if condition.cue == "for":
        return condition.subject != supposition.subject and condition.subject in supposition.names
    return condition.cue == "if" and (supposition.role == "defined" or supposition.cue in ("then", ""))


def governs(condition: Fact, fact: Fact, beside: Sequence[Fact]) -> bool:
    """Where several rows of a display have conditions, each governs only its own row."""
    if condition.only_for:
        return condition.only_for is fact.formula
    if not (condition.link and fact.link and condition.link.condition and condition.formula is fact.formula):
        return True
    rows = {f.link.row for f in beside if f.link and f.link.condition and f.is_supposed and f.formula is fact.formula}
    return len(rows) < 2 or condition.link.row == fact.link.row
