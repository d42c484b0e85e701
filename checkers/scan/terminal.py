"""Findings as `file:line:` messages, which editors can follow."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from checkers.scan.findings import DisplayFinding, Given, LinkFinding, Outcome, Scan
from checkers.scan.problems import IS_INTEGER


def witness_text(witness: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness.items()) or "every point"


def spoken(claims: str) -> str:
    return IS_INTEGER.sub(r"\1 is an integer", claims)


def by_place(given: Iterable[Given]) -> list[list[Given]]:
    return [list(same) for _, same in groupby(given, lambda one: one.place)]


def link_name(display: DisplayFinding, number: int) -> str:
    name = f"({display.formula.labels[-1]})" if display.formula.labels else "the display"
    return f"link {number} of {name}" if len(display.links) > 1 else name


def headline(scan: Scan) -> str:
    count = scan.totals[Outcome.SUSPECT]
    return f"{count} suspect link{'s' * (count != 1)}" if count else "No suspect link"


def summary(scan: Scan) -> str:
    counts = ", ".join(f"{count} {outcome}" for outcome, count in scan.totals.items() if count)
    links, displays = sum(scan.totals.values()), len(scan.displays)
    return f"{links} link{'s' * (links != 1)} in {displays} display{'s' * (displays != 1)}{': ' * bool(counts)}{counts}"


def messages(scan: Scan, folder: str, is_verbose: bool) -> Iterator[str]:
    """Suspects, and links that rest on one; or every link. `folder` leads from the user's to the main file's."""
    for display in scan.displays:
        for number, link in enumerate(display.links, 1):
            rests_on_suspect = any(outcome == Outcome.SUSPECT for _, outcome in link.rests_on)
            if is_verbose or rests_on_suspect or link.outcome == Outcome.SUSPECT:
                place = f"{folder}{display.formula.file}:{display.formula.line}"
                yield f"{place}: {link.outcome}: {link_name(display, number)}. {link.reason}".rstrip()
                yield from (f"    {name:<10}{text}" for name, text in _details(link, folder))


def _details(link: LinkFinding, folder: str) -> Iterator[tuple[str, str]]:
    yield ("read as", link.reading) if link.reading else ("written", link.latex)
    yield from (("where", f"{name} is {latex}") for name, latex in link.opaque.items())
    if link.integers:
        yield "integers", ", ".join(link.integers)
    for same in by_place(link.given):
        yield "given", f"{spoken(', '.join(g.claim for g in same))}   ({folder * bool(same[0].line)}{same[0].place})"
    if link.provided:
        yield "provided", spoken(", ".join(link.provided))
    yield from (("rests on", f"{folder}{given.place}, which is {outcome}") for given, outcome in link.rests_on)
    if link.witness is not None:
        sides = f": the left side is {link.sides[0]}, the right {link.sides[1]}" if link.sides else ""
        yield "false at", witness_text(link.witness) + sides
    if link.repair:
        yield "repair", link.repair
    if link.hint:
        yield "try", link.hint


def weakest(link: LinkFinding) -> str:
    """The worst that a link rests on."""
    outcomes = {outcome for _, outcome in link.rests_on}
    worst = next(o for o in (Outcome.SUSPECT, Outcome.UNCHECKED, Outcome.CONDITIONAL, *Outcome) if o in outcomes)
    return f"{'an' if worst.startswith('u') else 'a'} {worst} formula"
