"""What papers take for granted about a symbol, going by its letter: n counts, delta is small, the rest are positive."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from checkers.language.tokens import NAME
from checkers.scan.doubts import sides_of
from checkers.scan.problems import Hypothesis
from checkers.tex.formula import Reading
from checkers.tex.termwise import calls_in, sums_in

_COUNT = re.compile(r"[nmkdtijNMKT](_\w+)?'*")
_SMALL = re.compile(r"(delta|(var)?epsilon|p|q|gamma|alpha|beta|eta|theta|lambda)(_\w+)?'*")
_MOST_ORDERED = 4  # With more symbols than this, an order between two of them is a guess.


class Ranges:
    """What the hypotheses say of single names: each one's lower and upper ends, as text."""

    def __init__(self, hypotheses: Iterable[Hypothesis]) -> None:
        self.lower: defaultdict[str, list[str]] = defaultdict(list)
        self.upper: defaultdict[str, list[str]] = defaultdict(list)
        for hypothesis in (h for h in hypotheses if h.fact and " implies " not in h.text and "floor" not in h.text):
            pieces = re.split(r" (<=?|>=?|==) ", hypothesis.text)
            for left, relation, right in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
                for small, large in [(left, right)] * (">" not in relation) + [(right, left)] * ("<" not in relation):
                    if relation != "==" or (hypothesis.fact and hypothesis.fact.is_supposed):
                        self.lower[large].append(small)
                        self.upper[small].append(large)

    def is_stated(self, name: str) -> bool:
        return bool(self.lower[name] or self.upper[name])

    def allows_negative(self, name: str) -> bool:
        return any(end.startswith("-") for end in self.lower[name]) or any(n <= 0 for n in _numbers(self.upper[name]))

    def is_large(self, name: str) -> bool:
        return any(number >= 1 for number in _numbers(self.lower[name]))


def _numbers(texts: Iterable[str]) -> Iterator[Fraction]:
    for text in texts:
        with suppress(ValueError, ZeroDivisionError):
            yield Fraction(text)


def _proviso(text: str, *names: str) -> Hypothesis:
    return Hypothesis(text, dict.fromkeys(names, "real"))


def _scalable(claim: Reading) -> set[str]:
    """The names that a bound by 1 may be meant for. With a name of its own on each side, any link holds for some."""
    left, right = sides_of(claim.text, claim.sorts)
    subtracted = {name for name in claim.sorts if f"1 - {name}" in claim.text or f"1/{name})" in claim.text}
    return left | right if left <= right or right <= left else (left & right) | subtracted


def _begs_the_question(name: str, claim: Reading) -> bool:
    """Whether the link is about the sign of this name: it is all of the link, or an opaque term that stands once."""
    if re.fullmatch(rf"{re.escape(name)} [<>]=? 0|0 [<>]=? {re.escape(name)}", claim.text):
        return True
    term = re.search(rf"(^-?|[-+<>=] -?){re.escape(name)}($| [-+<>=])", claim.text)
    is_outermost = term and claim.text.count("(", 0, term.start()) == claim.text.count(")", 0, term.start())
    return bool(is_outermost) and name in claim.opaque and NAME.findall(claim.text).count(name) == 1


def usual(claim: Reading, hypotheses: Sequence[Hypothesis], unranged_only: bool = False) -> list[Hypothesis]:
    """The provisos on the symbols of a problem and on the link's own opaque parts, those that ask the most first."""
    items: list[Reading | Hypothesis] = [*hypotheses, claim]
    sorts = {name: sort for item in items for name, sort in item.sorts.items() if sort in ("real", "int")}
    integers = {name for item in items for name, sort in item.sorts.items() if sort == "int"}
    opaque = {name for item in items for name in item.opaque}
    scalable = _scalable(claim)
    ranges, strong, weak = Ranges(hypotheses), [], []
    for name in sorted(sorts.keys() - (opaque - claim.opaque.keys())):
        is_count, is_free = bool(_COUNT.fullmatch(name)) and name not in opaque, not ranges.upper[name]
        if is_count and is_free and name not in integers:
            strong.append(Hypothesis(f"{name} == floor({name})", {name: "int"}))
        if ranges.allows_negative(name) or ranges.is_large(name) or (unranged_only and ranges.lower[name]):
            continue
        if _begs_the_question(name, claim):
            continue
        if is_count and is_free:
            strong.append(_proviso(f"{name} >= 1", name))
        elif _SMALL.fullmatch(name) and is_free and name not in opaque and name in scalable:
            strong.append(_proviso(f"{name} < 1", name))
        for room in re.findall(rf"\((\d+) - (?:(\d+)\*)?{re.escape(name)}\)", claim.text) if is_free else ():
            if not is_count and name not in opaque:  # The bracket in (1 - 3*x) is meant to be positive.
                strong.append(_proviso(f"{name} < {Fraction(int(room[0]), int(room[1] or 1) or 1)}", name))
        weak.append(_proviso(f"{name} > 0", name))
    return list(dict.fromkeys([*strong, *weak, *_positive_terms(claim, hypotheses)]))


def _positive_terms(claim: Reading, hypotheses: Sequence[Hypothesis]) -> Iterator[Hypothesis]:
    """That the terms of a sum are positive unless they have a range, and so is a value that has to be."""
    stated, sums = " ".join(hypothesis.text for hypothesis in hypotheses), list(sums_in(claim.text))
    for name, start, end in calls_in(claim.text):
        if not (sort := claim.sorts.get(name, "")).endswith("-> real") or name.startswith("member_"):
            continue  # The set says what its members are, and it may well have negative ones.
        value = claim.text[start:end]
        around = [s for s in sums if s.start < start < s.end and s.variable in NAME.findall(value)]
        is_needed = claim.text.endswith(("/", "log(", "sqrt("), 0, start)
        is_term = bool(around) and sort.startswith("int") and not any(value in law for law in claim.facts)
        entry = re.escape(value)
        is_ranged = re.search(rf"(^|[( ]){entry} [<>=]|[<>]=? {entry}([ ,]|$)|abs\({entry}\)", stated)
        is_plain = all(other.variable not in NAME.findall(f"{s.low} {s.high}") for s in around for other in sums)
        if is_plain and (is_needed or (is_term and not is_ranged)):
            text = f"{value} > 0"
            for total in around:
                text = f"forall({text}, {total.variable}, {total.low}, {total.high})"
            yield Hypothesis(text, {})


def against(
    claim: Reading, witness: Mapping[str, str], names: Sequence[str], hypotheses: Sequence[Hypothesis]
) -> Iterator[Hypothesis]:
    """Further provisos on the names, which the witness breaks: a bound by 1, or an order that the link suggests."""
    values = {name: number for name in claim.sorts for number in _numbers([witness.get(name, "")])}
    ranges, (left, right) = Ranges(hypotheses), sides_of(claim.text, values)
    is_plain = "(" not in claim.text  # A proviso on all its names would only restate it.
    for name in (
        name for name in names if name in values.keys() & _scalable(claim) and not (is_plain and len(values) == 1)
    ):
        if values[name] < 1 and not any(end <= 1 for end in _numbers(ranges.upper[name])):
            yield _proviso(f"{name} >= 1", name)
        elif values[name] > 1 and not (ranges.is_large(name) or _COUNT.fullmatch(name)):
            yield _proviso(f"{name} <= 1", name)
        if f"1 - {name}" in claim.text and not ranges.is_stated(name):
            yield from (_proviso(f"{name} {relation} 1/2", name) for relation in ("<=", ">="))
    for small, large in permutations(values, 2):
        if len(values) > _MOST_ORDERED and f"({large} - {small})" not in claim.text:
            continue
        are_opposed = {small, large} <= left ^ right and (small in left) != (large in left)
        is_suggested = (
            are_opposed and not is_plain and bool(left & right or len(values) == 2)
        ) or f"{large} - {small}" in claim.text
        is_suggested &= claim.opaque.keys().isdisjoint((small, large)) or not are_opposed
        if values[small] > values[large] and is_suggested and (small in names or large in names):
            yield _proviso(f"{small} <= {large}", small, large)
