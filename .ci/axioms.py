"""Writes docs/axioms.md from the kernel's tables or, with --check, fails unless the page is current."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path

from checkers.language import operators

PAGE = Path(__file__).parent.parent / "docs" / "axioms.md"
OPENING = """\
# Rules and axioms

Every proof is made of what this page lists, and each step of a report names the axioms that it used.
`python .ci/axioms.py` writes the page from the kernel's tables. [Trust](trust.md) says how they are tested.

An operator outside its domain has the value 0, so an axiom carries every condition that it needs. It holds for all
values of its parameters, whose first letters give their sorts:

| Letters | Sort |
|---|---|
| `i j k m n` | An integer |
| `u v w` | A vector |
| `A B C` | An event or other claim |
| `U V` | A random vector |
| `X Y Z W` | A random number |
| Any other | A real number |

A parameter such as `f(k)` is any function. What text cannot say is a short program: a *built* lemma makes its
statement from the terms that it is given, and a *checker* also reads the proof's definitions and sources.
An axiom marked *a.s.* may fail with probability 0. One marked *numeric* rests on an interval enclosure.
"""


class Homes(dict[str, str]):
    """The table of axioms, noting which theory adds each."""

    def __init__(self) -> None:
        self.theory: dict[str, str] = {}

    def __setitem__(self, head: str, text: str) -> None:
        frame = inspect.currentframe()
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        self.theory[head] = frame.f_globals["__name__"] if frame else ""
        super().__setitem__(head, text)

    def update(self, axioms: Mapping[str, str]) -> None:  # type: ignore[override]
        for head, text in axioms.items():
            self[head] = text


def escaped(text: str) -> str:
    """For Markdown, outside the text's own code spans."""
    parts = text.split("`")
    return "`".join(part if i % 2 else re.sub(r"([*|<_])", r"\\\1", part) for i, part in enumerate(parts))


def prose(thing: object) -> str:
    if not (text := inspect.getdoc(thing)):
        raise SystemExit(f"{thing} has no docstring for the page of axioms.")
    return escaped(" ".join(text.split()))


def introduction(theory: str) -> Iterator[str]:
    """The theory's docstring. A paragraph that is laid out in columns stays so."""
    for paragraph in (inspect.getdoc(sys.modules[theory]) or "").split("\n\n"):
        yield f"```text\n{paragraph}\n```" if "   " in paragraph else escaped(paragraph)


def table(heading: str, rows: list[str]) -> list[str]:
    return ["\n".join([f"| {heading} |", "|---|---|", *rows])] if rows else []


def page() -> str:
    if operators.AXIOMS:
        raise SystemExit("The theories were loaded before the page could note their axioms.")
    operators.AXIOMS = axioms = Homes()
    operators.load_theories()
    lemmas, rules = import_module("checkers.kernel.lemmas"), import_module("checkers.kernel.rules").RULES

    def label(head: str, *marks: str) -> str:
        name = head.split()[0]
        said = [*marks, *["a.s."] * (name in lemmas.ALMOST_SURE), *["numeric"] * (name in lemmas.NUMERIC)]
        return f"`{head}`" + "".join(f" *{mark}*" for mark in said)

    def program(name: str, function: Callable[..., object], kind: str) -> str:
        parameters = list(inspect.signature(function).parameters.values())[kind == "checker" :]
        head = " ".join([name, *(p.name + "..." * (p.kind == p.VAR_POSITIONAL) for p in parameters)])
        return f"| {label(head, kind)} | {prose(function)} |"

    programs = [
        (n, f, kind) for kind, t in (("built", lemmas.BUILT), ("checker", lemmas.CHECKERS)) for n, f in t.items()
    ]
    parts = [OPENING.rstrip(), "## Rules", "A rule takes a goal to the goals that, once proved, prove it."]
    parts += table("Rule | What it does", [f"| `{name}` | {prose(rules[name])} |" for name in sorted(rules)])
    for theory in sorted({*axioms.theory.values(), *(f.__module__ for _, f, _ in programs)}):
        rows = [f"| {label(head)} | `{text}` |" for head, text in axioms.items() if axioms.theory[head] == theory]
        rows += [program(*entry) for entry in programs if entry[1].__module__ == theory]
        parts += [f"## {theory.rpartition('.')[2].capitalize()}", *introduction(theory)]
        parts += table("Axiom and parameters | Statement", rows)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    text = page()
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(text, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != text:
        raise SystemExit("docs/axioms.md is out of date. Run python .ci/axioms.py.")
