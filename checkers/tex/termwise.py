"""States a fact for every index of a sum, or at every outcome of a mean, in the names that those give their terms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from checkers.language.errors import InputError
from checkers.tex.formula import Link, Notation, Reading, read_links, shapes
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import lists, source_of, walk


class Sum(NamedTuple):
    """A sum, product or maximum in a claim, and where it starts and ends in the text."""

    body: str
    variable: str
    low: str
    high: str
    start: int
    end: int


def sums_in(claim: str) -> Iterator[Sum]:
    """Innermost first."""
    opened: list[tuple[re.Match[str], list[int]]] = []
    for token in re.finditer(r"(\b(?:sum|prod|maxof|minof))?\(|[),]", claim):
        if token[0].endswith("("):
            opened.append((token, [token.end() - 1]))
            continue
        opened[-1][1].append(token.start())
        if token[0] == ")":
            opening, cuts = opened.pop()
            if opening[1]:
                body, variable, low, high = (claim[cuts[i] + 1 : cuts[i + 1]].strip() for i in range(4))
                yield Sum(body, variable, low, high, opening.start(), token.end())


def calls_in(claim: str) -> Iterator[tuple[str, int, int]]:
    """Each name that is applied to something, and where that starts and ends in the text."""
    opened: list[re.Match[str]] = []
    for token in re.finditer(r"([\w']*)\(|\)", claim):
        if token[0] != ")":
            opened.append(token)
        elif (opening := opened.pop())[1]:
            yield opening[1], opening.start(), token.end()


def heads_in(latex: str) -> dict[str, str]:
    """The LaTeX of a sum over each range that occurs, with its index."""
    heads = {}
    with suppress(InputError):
        for node in walk(layout(latex)):
            if shapes.is_binder(node) and len(indices := shapes.indices_of(node)) == 1:
                upper = f"^{{{source_of(node.sup, latex)}}}" * bool(node.sup)
                heads[rf"\sum_{{{source_of(node.sub, latex)}}}{upper}"] = indices.pop()
    return heads


def laws_in(latex: str) -> list[tuple[str, str]]:
    """The LaTeX of the scripts and of the condition of each kind of expectation that occurs."""
    laws = []
    with suppress(InputError):
        for head, after in (pair for part in lists(layout(latex)) for pair in shapes.followed(part)):
            if shapes.statistic(head, after) == "E":
                scripts = (f"{mark}{{{source_of(s, latex)}}}" for mark, s in (("_", head.sub), ("^", head.sup)) if s)
                inside = after.inside if after and after.kind == "fence" else ()
                bar = next((at for at, node in enumerate(inside) if node.sign in ("|", "\\mid")), len(inside))
                laws.append(("".join(scripts), source_of(inside[bar:], latex)))
    return list(dict.fromkeys(laws))


def at_every_outcome(
    relation: str, law: tuple[str, str], beside: str, notation: Notation, choices: Mapping[str, str]
) -> Reading | None:
    """The relation between the random quantities that the formula `beside` averages under this law, if it has any."""
    links = read_links(rf"\Pr{law[0]}\left[{relation} {law[1]}\right] = 1", notation, beside=beside)
    reading = _only_reading(links, choices)
    found = reading and re.fullmatch(r"P\((?!event_)(.*)\) == 1", reading.text)
    return replace(reading, text=found[1], as_scalar=None) if reading and found else None


def _only_reading(links: Sequence[Link], choices: Mapping[str, str]) -> Reading | None:
    readings = [r for link in links for r in link.readings if all(choices.get(k, v) == v for k, v in r.choices.items())]
    return readings[0] if len(readings) == 1 else None


def for_every_term(
    relations: Sequence[str], head: str, notation: Notation, choices: Mapping[str, str]
) -> Reading | None:
    """That the first relation holds at each index at which the others do. None if that cannot be read in one way."""
    parts = [_under(latex, head, notation, choices) for latex in relations]
    found = [part for part in parts if part]
    if len(found) < len(parts):
        return None
    (claim, first, _), *conditions = found
    guard = " and ".join(text for text, _, _ in conditions)
    return Reading(
        f"forall({guard}{' implies ' * bool(guard)}{claim}, {first.variable}, {first.low}, {first.high})",
        {name: sort for _, _, reading in reversed(found) for name, sort in reading.sorts.items()},
        {name: latex for _, _, reading in found for name, latex in reading.opaque.items()},
        tuple(law for _, _, reading in found for law in reading.facts),
        entries=tuple(entry for _, _, reading in found for entry in reading.entries),
    )


def _under(latex: str, head: str, notation: Notation, choices: Mapping[str, str]) -> tuple[str, Sum, Reading] | None:
    """Reads the relation as part of a sum, and takes it out again."""
    links = read_links(latex, notation)
    if len(links) != 1:
        return None
    left, relation, right = links[0].left, links[0].relation, links[0].right
    is_member = relation == r"\in"
    summed = rf"{head} \left({left}\right) {relation} {head} \left({right}\right)"
    links = read_links(rf"{head} \mathbb{{1}}\{{{latex}\}} = 0" if is_member else summed, notation)
    if not (reading := _only_reading(links, choices)):
        return None
    text = reading.text
    sums = list(sums_in(text))
    first, last = next((s for s in sums if s.start == 0), None), next((s for s in sums if s.end == len(text)), None)
    if first and is_member and (member := re.fullmatch(r"ite\((.*), 1, 0\)|indicator\((.*)\)", first.body)):
        return member[1] or member[2], first, reading
    if first and last and re.fullmatch(r" [<>=!]=? ", between := text[first.end : last.start]):
        return f"{first.body}{between}{last.body}", first, reading
    return None
