"""The relations that a sentence states, each with the part that it plays."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal

from checkers.language.errors import InputError
from checkers.language.parser import parse_claim
from checkers.tex import cues
from checkers.tex.cues import SUPPOSING, Cue
from checkers.tex.descriptions import described
from checkers.tex.formula import Link, Notation, Reading, name_of, read_links, shapes
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import lone, split_at, walk
from checkers.tex.structure import Block, Formula, Sentence

# A "goal" is yet to be shown, so it supports nothing. A "prose" fact is something said in words about its letters.
Role = Literal["assumed", "defined", "derived", "goal", "prose"]

_DIRECTIONS = {"=": "=", ":=": "=", "<": "<", ">": ">"} | {
    rf"\{w}e{end}": rf"\{w}e" for w in "lg" for end in ("", "q", "qslant")
}
_SHORT_CHAIN = 2  # links
_SHORT_RANGE = 70  # characters of LaTeX
_NOT_LETTERS = re.compile(
    r"\\(?:text\w*|math(?:rm|bb|tt|sf)|operatorname\*?|mbox|label|tag\*?|\w*ref|begin|end) ?(?:\{[^{}]*\}|\w)"
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon phi chi psi omega"
    " ell Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega Pi"
)
_LETTER = re.compile(rf"\\(?:var)?({_GREEK.replace(' ', '|')})(?![a-zA-Z])|\\[a-zA-Z]+|([^\W\d_e])")
_RELATION = r" (?:[<>=!]=|[<>]) "
_NUMERAL = re.compile(r"[-\d./()]+")
_INDEX_LETTERS = frozenset("ijknst")
_FAMILY = re.compile(
    r"(?P<stem>[^\s,_$(<>=]+(?: ?[a-zA-Z])?)_\{?[01]\}? ?,(?:[^,]*,)? ?\\[lc]?dots ?,? ?(?P=stem)_(?:\{[^{}]*\}|\\?\w+)"
)


@dataclass(eq=False)
class Fact:
    """`subject` is the name that it bounds or defines. It holds for all values of the names in `general`."""

    latex: str
    readings: tuple[Reading, ...]
    role: Role
    formula: Formula
    cue: Cue = ""
    link: Link | None = None
    number: int = 0
    conditions: tuple[Fact, ...] = ()
    only_for: Formula | None = None  # It is the range of one among several cases in a sentence.
    general: frozenset[str] = frozenset()
    is_standing: bool = False
    is_hedge: bool = False
    is_structural: bool = False  # Words beside it, such as "orthogonal", may make an identity true.
    is_instance: bool = False
    links: tuple[Fact, ...] = ()  # If it joins the two ends of a chain, the links of that.
    is_solved: bool = False  # The words suggest an equation to solve, not an identity.
    is_local: bool = False  # It stands in a result or a proof.
    letters: frozenset[str] = field(init=False)
    names: frozenset[str] = field(init=False)
    subject: str = field(init=False)

    def __post_init__(self) -> None:
        self.letters = letters_of(self.latex)
        self.names = frozenset(name for reading in self.readings for name in names_of(reading))
        self.subject = _subject(self.readings[0]) if self.readings else ""

    @property
    def is_supposed(self) -> bool:
        return self.role in ("assumed", "defined")


@lru_cache(maxsize=1 << 12)
def letters_of(latex: str) -> frozenset[str]:
    """The letters in a formula, whether or not it can be read."""
    return frozenset(greek or latin for greek, latin in _LETTER.findall(_NOT_LETTERS.sub(" ", latex))) - {""}


def names_of(reading: Reading) -> set[str]:
    return {
        *reading.sorts,
        *reading.scalar.sorts,
        *(name for inner in reading.scalar.depends.values() for name in inner),
    }


def _subject(reading: Reading) -> str:
    sides = re.split(_RELATION, reading.scalar.text)
    order = sides[1:2] if len(sides) == 3 else sides[:2]
    return next((side for side in order if side in reading.scalar.sorts), "")


def facts_of(sentence: Sentence, notation: Notation, before: str) -> list[Fact]:
    """In the order written. `before` is the left side for a display that starts with a relation."""
    parts = [_as_family(part) if isinstance(part, Formula) else part for part in sentence.parts]
    families = {part for part in parts if isinstance(part, Formula)}.difference(sentence.formulas)
    sentence = replace(sentence, parts=list(parts))
    formulas, links, text = sentence.formulas, [], cues.text_of(sentence)
    in_words = cues.places_after(cues.QUANTITY, text)  # The left side of "with probability \ge 1 - p" is a word.
    for place, formula in enumerate(formulas):
        is_display = bool(formula.environment)
        left = before if is_display and place not in in_words else ""
        links.append([] if formula.error else read_links(formula.latex, notation, before=left))
        before = last_side(formula, links[-1]) if is_display else before
    are_ranges = [
        len(f.latex) < _SHORT_RANGE and _bounds_a_name(found) for f, found in zip(formulas, links, strict=True)
    ]
    cue_of = dict(zip(formulas, cues.cues_of(sentence, are_ranges), strict=True))
    restricted = {formulas[i] for i in cues.restricted(text)}
    for place in cues.places_after(cues.NAMING, text):
        if not cue_of[formulas[place]] and len(links[place]) == 1 and links[place][0].relation == "=":
            cue_of[formulas[place]] = "let"
    facts: list[Fact] = []
    quantified: set[str | None] = set()
    for (formula, cue), found, is_range in zip(cue_of.items(), links, are_ranges, strict=True):
        facts += _with_roles(formula, found, cue, sentence.block, is_range, formula in restricted)
        quantified.update(name_of(link.left, notation) for link in found if (_cue_in_display(link) or cue) == "for")
        quantified.update(
            name_of(symbol, notation) for symbol in formula.latex.split(",") if cue == "for" and not found
        )
    quantified.update(fact.subject for fact in facts if fact.cue == "for")
    for said in described(sentence, notation):
        cue = cue_of[said.formula] or "let"
        is_claimed = cue in ("then", "since") and "mathbb" not in said.latex
        role: Role = "goal" if cue == "goal" else "derived" if is_claimed else "assumed"
        facts.append(Fact(said.latex, said.readings, role if said.readings else "prose", said.formula, cue))
    if cues.HEDGE.search(text):
        mentioned = " ".join(f.latex for f in formulas if not f.environment)
        facts.append(Fact(mentioned, (), "prose", (formulas or [Formula("", "", 0, 0)])[0], "let", is_hedge=True))
    is_denied, is_example, is_standing = (bool(p.search(text)) for p in (cues.DENIAL, cues.ILLUSTRATION, cues.STANDING))
    is_solving, is_structural = bool(cues.SOLVING.search(text)), bool(cues.STRUCTURE.search(text))
    alternatives = {formulas[i] for i in cues.alternatives(text)}
    for fact in facts:
        if fact.formula in alternatives:
            fact.role, fact.readings = ("goal", fact.readings) if fact.formula.environment else ("assumed", ())
        # In a proof, "suppose a_t < 1" is a case or an inductive hypothesis, and says nothing of a_{t+1}.
        is_particular = fact.cue in ("if", "for") or (
            sentence.block.is_in_proof and fact.role != "defined" and (fact.link or fact.cue != "let")
        )
        fact.general = frozenset(filter(None, quantified) if fact.cue != "for" else ())
        fact.general |= frozenset() if is_particular and fact.formula not in families else _parameters(fact, notation)
        fact.is_solved, fact.is_structural = is_solving, is_structural
        fact.is_local = sentence.block.kind in ("statement", "proof")
        fact.is_standing = is_standing and not is_example and fact.cue not in ("for", "if")
        if fact.role == "derived" and (is_denied or (is_example and not fact.formula.environment)):
            fact.role = "goal"
        elif is_example and fact.is_supposed:
            fact.role, fact.cue = "assumed", "with"
    return facts


def ends_of_chains(facts: Sequence[Fact], notation: Notation) -> Iterator[Fact]:
    """What each chain says of its first and last sides, which is what later formulas use."""
    derived = (fact for fact in facts if fact.link and fact.role != "goal" and not fact.link.condition)
    for _, run in groupby(derived, lambda fact: (fact.formula, fact.link and fact.link.chain)):
        chain = list(run)
        links = [fact.link for fact in chain if fact.link]
        relations = {_DIRECTIONS.get(link.relation, "") for link in links} - {"="}
        strict = relations & {"<", ">"}
        if (
            len(chain) > _SHORT_CHAIN
            and chain[-1].role == "derived"
            and (relations <= {"<", r"\le"} or relations <= {">", r"\ge"})
        ):
            relation = min(strict or relations or "=")
            for link in read_links(f"{links[0].left} {relation} {links[-1].right}", notation)[:1]:
                yield replace(chain[-1], latex=link.latex, readings=link.readings, link=None, links=tuple(chain))


def _as_family(formula: Formula) -> Formula:
    """What is said of x_1, ..., x_n is said of each x_i."""
    latex = formula.latex if formula.environment else _FAMILY.sub(r"\g<stem>_i", formula.latex)
    return formula if latex == formula.latex else replace(formula, latex=latex)


def _parameters(fact: Fact, notation: Notation) -> frozenset[str]:
    """The arguments of a function that is defined, and the indices in anything that is supposed."""
    if not (fact.is_supposed and fact.readings):
        return frozenset()
    try:
        nodes = layout(fact.latex)
    except InputError:
        return frozenset()
    scripts = (script for node in walk(nodes) if node.is_symbol for script in (node.sub, shapes.bracketed_script(node)))
    indices = {n.text for script in scripts for part in split_at(script, ",") if shapes.is_index(part) for n in part}
    found = indices & (_INDEX_LETTERS | {index for index in notation.indices if index.islower()})
    if fact.role == "defined" and nodes[2:] and shapes.is_bracket(nodes[1]) and nodes[2].is_relation:
        arguments = map(lone, split_at(nodes[1].inside, ",", ";", "\\|", "|"))
        used = {notation.name(node) for node in walk(nodes[3:]) if node.is_symbol}
        names = {notation.name(node) for node in arguments if node and node.kind == "letter" and not node.sup}
        is_function = names <= used and not shapes.statistic(nodes[0], nodes[1])
        found |= names if is_function else set()
    return frozenset(found)


def last_side(display: Formula, links: Sequence[Link]) -> str:
    main = [link for link in links if not link.condition]
    return main[-1].right if main else display.latex.rstrip(" .,")


def _bounds_a_name(links: Sequence[Link]) -> bool:
    return all(_subject(link.readings[0]) if link.readings else link.relation == r"\in" for link in links)


def _with_roles(
    formula: Formula, links: Sequence[Link], cue: Cue, block: Block, is_range: bool, is_restricted: bool
) -> Iterator[Fact]:
    in_proof = block.is_in_proof
    firsts = {link.chain: link for link in reversed(links)}
    for link in links:
        if link.relation == r"\in" and re.fullmatch(r"\\mathbb ?\{?R\}?", link.right) and not formula.environment:
            continue
        if not formula.environment and _explains_notation(link):
            continue
        own = _cue_in_display(link) or cue
        fact = Fact(link.latex, link.readings, "derived", formula, own, link)
        scalar = link.readings[0].scalar.text if link.readings else ""
        value = scalar.removeprefix(f"{fact.subject} == ")
        names_left = bool(fact.subject) and value != scalar
        # "T = 100" and "K = M" are far more often an example or a case than a definition.
        is_special = names_left and (bool(_NUMERAL.fullmatch(value)) or value in fact.names) and not formula.environment
        is_special &= not (link.readings and (link.readings[0].scalar.opaque or link.readings[0].scalar.calls))
        is_mentioned, first = own == "" and not in_proof, firsts[link.chain]
        if link.defines:
            fact.role, fact.cue = "defined", own if own in SUPPOSING else "let"
        elif own == "goal" or (is_special and own in ("", "since")):
            fact.role = "goal"
        elif first is not link and (first.relation == "=" or first.defines) and block.kind != "assumption":
            fact.cue = "then"
        elif (
            in_proof
            and own in ("let", "where", "with")
            and formula.environment
            and not (names_left or link.condition or is_restricted or not link.readings)
        ):
            # Too often the words govern something else, and a claim taken for an assumption goes unchecked.
            fact.cue = ""
        elif own in SUPPOSING or block.kind in ("assumption", "definition"):
            is_case = own in ("if", "for", "suppose") or (
                is_special and ((own == "with" and value not in fact.names) or not (in_proof or block.name))
            )
            fact.role = "defined" if names_left and not is_case else "assumed"
            fact.cue = (
                "with"
                if is_special and is_case and own != "suppose" and own != "if" and block.kind != "statement"
                else own
            )
        elif is_mentioned and names_left and first is link and block.kind != "statement":
            fact.role = "defined"
        elif is_mentioned and is_range and not formula.environment and len(fact.names) == 1 and not names_left:
            fact.role = "assumed"
        yield fact


def _explains_notation(link: Link) -> bool:
    """Whether it only says what the reader knows, as [x]_+ = max(0, x) does."""
    left, _, right = link.readings[0].text.partition(" == ") if len(link.readings) == 1 else ("", "", "")
    return left.startswith(("max(", "min(")) and sorted(re.split(r"[(), ]+", left)) == sorted(
        re.split(r"[(), ]+", right)
    )


def _cue_in_display(link: Link) -> Cue:
    word = link.lead.partition(" ")[0]
    if word == "or":
        return "goal"
    if word in ("implies", "iff"):
        return "then"
    if word in ("where", "with"):
        return "where"
    if link.condition:
        return "since" if word in ("since", "because", "as", "by", "using") else "for" if "for" in link.lead else "with"
    return ""


def typed_facts(text: str, place: Formula, notation: Notation) -> list[Fact]:
    """A hypothesis that the user typed, in the claim language or in LaTeX. Raises InputError."""
    links = read_links(text.replace("<=", r"\le ").replace(">=", r"\ge ").replace("==", "="), notation)
    if not re.search(r"[\\{]", text):
        try:
            sorts = {
                v.value: "int" if f"{v.value} == floor({v.value})" in text and " or " not in text else "real"
                for v in parse_claim(text).free
            }
            return [Fact(text, (Reading(text, sorts),), "assumed", place, "let", is_standing=True)]
        except InputError:
            if not links or not all(link.readings for link in links):
                raise
    if not links or not all(link.readings for link in links):
        cause = next((link.error for link in links if link.error), "It has no relation such as <=")
        raise InputError(f"Cannot read the hypothesis '{text}'. {cause.rstrip('.')}.")
    return [Fact(link.latex, link.readings, "assumed", place, "let", link, is_standing=True) for link in links]
