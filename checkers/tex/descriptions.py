"""What words say of a symbol: "be positive integers", "with values in [0, 1]", "is convex and L-smooth"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from checkers.tex.cues import MARK, text_of
from checkers.tex.formula import Notation, Reading, name_of, read_links
from checkers.tex.structure import Formula, Sentence

FUNCTION = "function"  # Stands for the sort of a function, which the formula that uses it settles.
NO_SCALAR = Reading("")

_LIST = rf"{MARK}(?:(?:,| and|, and) {MARK}){{0,8}}"
_NOUN = r"(?:integer|natural number|number|real|constant|scalar|parameter|random variable|vector|function|sequence)s?"
_STOP = r"\b(?:let|then|if|such|that|where|for|we|suppose|assume|fix|set|write)\b"
_SUBJECT_FIRST = re.compile(rf"(?P<list>{_LIST}) (?:be|is|are|denotes?) (?P<words>(?:(?!{_STOP})[^.;:]){{0,200}})")
_NOUN_FIRST = re.compile(
    rf"(?P<words>(?:(?<![\w-])[\w§-]+ ){{0,3}}(?:{_NOUN}|positive|non-?negative)) (?P<list>{_LIST})"
)
_PREPOSITION = re.compile(r"\b(of|in|on|to|from|at|over|by|than|between) $")
_SEQUENCE = re.compile(r"^(?:\\left)?(?:\(|\\\{)([^()]*?_[^()]*?)(?:\\right)?(?:\)|\\\})(?:_.*)?$")
_SIGNS = (
    (r"non-?negative|natural number|^the number of", r"\ge 0"),
    (r"non-?positive", r"\le 0"),
    (r"(?<![\w-])positive(?![ -](semi|def))", "> 0"),
    (r"(?<![\w-])negative", "< 0"),
    (r"non-?zero", r"\ne 0"),
    (r"\binteger|natural number|^the number of", r"\in \mathbb{Z}"),
)
_CLASSES = {"smooth": "smooth", "strongly convex": "strongly_convex", "lipschitz": "lipschitz"}
_WITH_CONSTANT = re.compile(rf"{MARK}-(smooth|strongly[ -]convex|lipschitz(?! (?:continuous )?gradient))")
_MOMENT = re.compile(
    rf"(?:with|and) (?P<moment>mean|expectation|variance) (?P<bound>at most )?(?P<value>{MARK}|zero)"
    r"|(?<![\w-])(?:zero[ -]mean|mean-zero|cente?red(?! (?:at|on|around)))"
)
_PLAIN_CLASS = re.compile(
    r"(?<![\w-])(?<!not )(?<!strongly )(?<!logarithmically )"
    r"(convex|concave|increasing|decreasing)\b(?! (?:set|comb|hull|on))"
)
_PLAIN_WORDS = re.compile(
    rf"\b(an?|and|of|with|values|in|real|any|every|all|each|some|two|arbitrary|fixed|given|differentiable|non-?\w+|positive"
    rf"|negative|{_NOUN}|convex|concave|smooth|lipschitz|strongly|not necessarily \w+|for|let|be|fix)\b|[^a-z]"
)


@dataclass(frozen=True)
class Described:
    """One thing that words say of the symbol in `formula`. With no reading, it is something that was not understood."""

    formula: Formula
    latex: str
    readings: tuple[Reading, ...] = ()


def described(sentence: Sentence, notation: Notation) -> Iterator[Described]:
    text, formulas = text_of(sentence), sentence.formulas

    def within(match: re.Match[str], name: str) -> list[Formula]:
        first = text.count(MARK, 0, match.start(name))
        return formulas[first : first + match[name].count(MARK)]

    for pattern in (_SUBJECT_FIRST, _NOUN_FIRST):
        at = 0
        while match := pattern.search(text, at):
            words, at = re.split(rf",? (?:and )?{MARK} (?:be|is|are)\b", match["words"])[0], match.end("list")
            is_object = pattern is _SUBJECT_FIRST and _PREPOSITION.search(text, 0, match.start())
            subjects = (
                []
                if is_object
                else [(f, symbol) for f in within(match, "list") for symbol in _symbols(f.latex, notation)]
            )
            for formula, symbol in subjects:
                yield from _said(formula, symbol, words, within(match, "words"), notation)
                if pattern is _SUBJECT_FIRST and _PLAIN_WORDS.sub("", words):
                    yield Described(formula, symbol)
            if re.search(r"(?<!not )(?<!necessarily )\bindependent\b(?! of)", words):
                yield from _independence(subjects, notation)


def _symbols(latex: str, notation: Notation) -> list[str]:
    """The symbols that a formula introduces: those in a list, or those that it bounds."""
    latex = _SEQUENCE.sub(r"\1", latex)
    links = read_links(latex, notation)
    firsts = {link.chain: link for link in reversed(links)}.values()
    sides = [link.left if name_of(link.left, notation) else link.right for link in reversed(firsts)]
    listed = re.split(r",(?![^{]*\})", re.split(r":|\\colon", latex)[0])
    return [side for side in dict.fromkeys(sides or listed) if name_of(side, notation)]


def _said(formula: Formula, symbol: str, words: str, inside: list[Formula], notation: Notation) -> Iterator[Described]:
    head = re.split(
        rf"\b(?:with|(?<!number )(?<!sequence )(?<!sequences )of|in|on|from|whose|which|to)\b|{MARK}(?!-)", words
    )[0]
    tails = [tail for pattern, tail in _SIGNS if re.search(pattern, head) and not re.search(r"\bnot\b|function", head)]
    for before, other in zip(words.split(MARK), inside, strict=False):
        if re.search(r"(^|values |variables? |numbers? |reals? )in $|supported on $", before):
            tails.append(rf"\in {other.latex}")
        elif bound := re.fullmatch(r"at (most|least) ", before):
            tails.append(rf"\{'le' if bound[1] == 'most' else 'ge'} {other.latex}")
    relations = [*(f"{symbol} {tail}" for tail in tails), *_moments(symbol, words, inside)]
    for link in (link for relation in relations for link in read_links(relation, notation)):
        yield Described(formula, link.latex, link.readings)
    name = name_of(symbol, notation) or ""
    for kind in _PLAIN_CLASS.findall(head):
        reading = Reading(f"{kind}({name})", {name: FUNCTION}, as_scalar=NO_SCALAR)
        yield Described(formula, rf"{symbol} \text{{ is {kind}}}", (reading,))
    for match in _WITH_CONSTANT.finditer(head):
        latex, kind = inside[head.count(MARK, 0, match.start())].latex, match[1].replace("-", " ")
        if constant := name_of(latex, notation) or latex * latex.isdigit():
            sorts = {name: FUNCTION} | ({} if constant.isdigit() else {constant: "real"})
            reading = Reading(f"{_CLASSES[kind]}({name}, {constant})", sorts, as_scalar=NO_SCALAR)
            yield Described(formula, rf"{symbol} \text{{ is }} {latex}\text{{-{kind}}}", (reading,))


def _moments(symbol: str, words: str, inside: list[Formula]) -> Iterator[str]:
    """What "a random variable with mean m and variance at most v" says."""
    for match in _MOMENT.finditer(words) if "random variable" in words and "condition" not in words else ():
        value = inside[words.count(MARK, 0, match.start())].latex if match["value"] == MARK else "0"
        statistic = r"\operatorname{Var}" if match["moment"] == "variance" else r"\mathbb{E}"
        if not re.search(r"[=<>]|\\[lg]e|\\in", value):
            yield rf"{statistic}[{symbol}] " + (r"\le " if match["bound"] else "= ") + value


def _independence(subjects: list[tuple[Formula, str]], notation: Notation) -> Iterator[Described]:
    for (formula, one), (_, other) in combinations([pair for pair in subjects if "_" not in pair[1]], 2):
        names = [name_of(symbol, notation) or "" for symbol in (one, other)]
        reading = Reading(f"independent({', '.join(names)})", dict.fromkeys(names, "random"), as_scalar=NO_SCALAR)
        yield Described(formula, rf"{one}, {other} \text{{ are independent}}", (reading,))
