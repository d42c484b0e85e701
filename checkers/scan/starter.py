"""A proof file made from a scan: one step for each link that was read, with the hypotheses found for it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from checkers.language.tokens import NAME
from checkers.scan.findings import LinkFinding, Outcome, Scan
from checkers.scan.problems import IS_INTEGER
from checkers.scan.terminal import witness_text

_HEAD = '''"""A proof started from a paper. Compare each step with its display: the readings are a machine's."""

from checkers import Proof
'''


def starter(scan: Scan, paper: str) -> str:
    links = [(d.formula, i, link) for d in scan.displays for i, link in enumerate(d.links, 1)]
    steps = [link for _, _, link in links if link.reading and link.outcome != Outcome.ASSUMED]
    # A proof file gives each name one sort, so a letter that the paper uses in two ways gets two names.
    usual = {name: sort for (name, sort), _ in Counter(p for s in steps for p in s.sorts.items()).most_common()[::-1]}
    sorts = {_name(name, sort, usual): sort for step in steps for name, sort in step.sorts.items()}
    title = "".join(part for part in scan.document.title if isinstance(part, str)).strip() or scan.document.main
    lines = [_HEAD, f"proof = Proof({title!r}, tex={paper!r})", "proof.variables(**{"]
    lines += [f"    {name!r}: {sort!r}," for name, sort in sorted(sorts.items())]
    lines.append("})")
    written: dict[int, tuple[str, str, list[str]]] = {}  # the id, claim and hypotheses of each step so far
    taken: Counter[str] = Counter()
    for formula, number, link in links:
        label = formula.labels[-1] if formula.labels else f"{formula.file}:{formula.line}"
        lines += ["", _comment(f"{formula.file}:{formula.line}: {link.outcome}: {link.latex}")]
        if link.reading and link.outcome != Outcome.ASSUMED:
            stem = re.sub(r"[^A-Za-z0-9]+", "-", f"{label}-{number}").strip("-")
            taken[stem] += 1
            id = stem + f"-{taken[stem]}" * (taken[stem] > 1)
            lines += _step(id, link, formula.labels[-1:], usual, written)
    return "\n".join(lines) + "\n"


def _name(name: str, sort: str, usual: Mapping[str, str]) -> str:
    return (
        name if usual.get(name, sort) == sort else f"{name.replace(chr(39), '_prime')}_{re.sub(r'[ >-]+', '_', sort)}"
    )


def _comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)


def _step(
    id: str,
    link: LinkFinding,
    refs: Sequence[str],
    usual: Mapping[str, str],
    written: dict[int, tuple[str, str, list[str]]],
) -> Iterator[str]:
    """An earlier link that this one needs is a premise, and brings its hypotheses along."""

    def renamed(text: str) -> str:
        return NAME.sub(
            lambda name: _name(name[0], link.sorts[name[0]], usual) if name[0] in link.sorts else name[0], text
        )

    claim, using = renamed(link.reading or ""), []
    given = [renamed(text) for text in (*link.laws, *link.provided) if " is read as" not in text]
    for found in link.given:
        earlier, earlier_claim, hypotheses = written.get(found.number, ("", "", []))
        is_premise = earlier_claim == renamed(found.claim)
        given += hypotheses if is_premise else [renamed(found.claim)]
        using += [earlier] * is_premise
    given = [text for text in dict.fromkeys(given) if not IS_INTEGER.fullmatch(text)]
    written[link.number] = id, claim, given
    yield from (_comment(f"{name} stands for {latex}") for name, latex in link.opaque.items())
    if link.provided:
        yield _comment(f"Not found in the paper: {', '.join(link.provided)}")
    if link.witness is not None:
        yield _comment(f"False at {witness_text(link.witness)}")
    options = {"given": given, "using": using, "refs": list(refs)}
    yield from ("proof.step(", f"    {id!r},", f"    {claim!r},")
    yield from (f"    {name}={value!r}," for name, value in options.items() if value)
    yield ")"
