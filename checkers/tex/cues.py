"""What the words of a sentence say about its formulas: which are supposed, which claimed, which yet to be shown."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Literal

from checkers.tex.structure import Formula, Reference, Sentence

# "let" lasts to the end of its block, and "suppose" until another case begins. "if" and "for" govern what they lead to.
# "with" governs only its sentence. "since" gives a reason, and "goal" names what is yet to be shown.
Cue = Literal["let", "suppose", "if", "for", "with", "where", "then", "since", "goal", ""]
MARK = "§"  # Stands for a formula in a sentence's text.

_JUST_BEFORE = rf"(?=( [\w'-]+){{0,4}} {MARK})"
_CUES: dict[Cue, tuple[str, ...]] = {
    "goal": (
        r"(suffices|enough|sufficient|remains|wants?|needs?|wish|like|aim|goal is|order|have|going|left) to"
        r" (show|prove|verify|check|establish|ensure|guarantee|have|get|obtain)",
        r"(we|will|shall|now|first|next|must|us) (show|prove|verify|establish)",
        r"equality (\w+ ){0,2}(if and only if|only (if|when)|iff?|when(ever)?|for)",
        r"we (now )?claim|^ ?to (show|prove|see)|we (need|want|require)|whether|conjectured?",
    ),
    "then": (
        r"then|we (\w+ )?(have|get|obtain|find|see|conclude|deduce|know|arrive|(can|may) write)|one (has|gets|obtains)",
        r"thus|hence|therefore|so(?! that| large| small)|impl(y|ies|ying)|giv(es|ing)|yield(s|ing)?|follows|it holds",
        r"holds that|shows|leads?|becomes|reduces|(to|and) (get|obtain|find|conclude|deduce|arrive)",
        r"note that|notice|observe|equivalent(ly)?",
    ),
    "since": (r"since|because|recall(ing)?|using|uses?|used|due to|fact that|inequality",),
    "let": (
        r"let(ting)?(?! us)|fix|(we |and |now |^ ?|(?<=, ))(set|put|write|take|pick)(?= ?[,:]? ?§)|defin(e|ed|ing)",
        r"denot(e|es|ed|ing)|choos(e|ing)|chosen|throughout|consider|given( by)?|there (exists?|is|are)|for some",
    ),
    "suppose": (r"suppos(e|ing)|assum(e|ing|ption that)|case",),
    "if": (r"if|when(ever)?|provided|as long as|as soon as|unless|on the event",),
    "for": (rf"for (all|any|every|each)|for{_JUST_BEFORE}",),
    "with": (r"(with|having|setting|taking|putting|picking|writing|substituting|plugging( in)?)(?= ?:? ?§)",),
    "where": (r"where(?! (we|the (\w+ ){1,2}(in)?equalit|in the|the (\w+ )?(step|line)|\())|here(?= ?,? ?§)",),
}
_CUE = re.compile("|".join(rf"(?P<{cue}_>(?<!\w)({'|'.join(words)})(?!\w))" for cue, words in _CUES.items()))
_RESTRICTS = re.compile(r"(such that|so that|satisf\w+|s\.t\.|subject to) ?:? ?$")
_HAS_RANGE = re.compile(rf",? (for|if|when)( all| any)? {MARK}")
_JOINS = re.compile(r"[ ,]*(and|or)?( an?| any| all| every)?( [\w-]+){0,2} ?")
_EXISTENCE = re.compile(r"\bthere (?:exists?|is|are)\b.*?\b(such that|so that|for which|satisfying)")
SUPPOSING = ("let", "suppose", "if", "for", "with", "where")

NAMING = re.compile(r"\bthe (function|map|mapping|sequence|polynomial)s? $")
QUANTITY = re.compile(r"\b(probability|confidence|size|cardinality|measure|length|degree|error|radius)( is)?:? $")
NEW_CASE = re.compile(
    r"^\W*(case|step|part)\b|\b(otherwise|conversely|on the other hand|(other|remaining|second) case)\b"
)
STANDING = re.compile(
    r"\b(throughout|from now on|henceforth|in (what follows|the sequel|the rest|this paper)|always)\b"
)
HEDGE = re.compile(
    r"sufficiently|(large|small|close|big) enough|for (large|small|some)|suitabl|appropriate|without loss|w\.?l\.?o\.?g"
    r"|(absolute|universal|numerical) constant|there (exists?|is an?)|contradiction|up to (a )?(constant|log)|roughly"
    r"|approximate|heuristic|informal|ignor|neglect"
)
DENIAL = re.compile(
    r"\b(false|fails?|incorrect|wrong|not (true|hold|have|imply|the case)|cannot|impossible|would|solv\w+ for)\b"
)

STRUCTURE = re.compile(
    r"orthog|orthon|\bunit\b|normal|(?<!necessarily )independen|i\.i\.d|mean|unbiased|cent[e]?red|symmetric"
    r"|distribut|project|probabilit|eigen|correlat|gaussian|rademacher|bernoulli|uniform|simplex"
    r"|martingale|indicator|weights|linear"
)
SOLVING = re.compile(
    r"equation\b(?! \(ref)|solution|\bsolv|\broots?\b|only if|\biff\b"
    r"|condition|stationar|critical|requir|such that"
)
ILLUSTRATION = re.compile(
    r"for (example|instance)|e\.g\.|such as|experiment|simulation|illustrat|special case|typically|usually"
)


def text_of(sentence: Sentence) -> str:
    """In lower case, with MARK for each formula."""
    shown = (
        part.replace(MARK, "") if isinstance(part, str) else f" {MARK} " if isinstance(part, Formula) else "(ref)"
        for part in sentence.parts
        if isinstance(part, str | Formula | Reference)
    )
    return re.sub(rf"(?<={MARK}) (?=[,.;:-])", "", re.sub(r"\s+", " ", "".join(shown))).lower()


def cues_of(sentence: Sentence, are_ranges: Sequence[bool]) -> list[Cue]:
    """The cue that governs each formula. `are_ranges` says which only bound or define a symbol."""
    text, formulas = text_of(sentence), sentence.formulas
    if sentence.block.kind == "statement" and not sentence.is_item:
        text = _with_conclusion(text)
    waiting = deque(_CUE.finditer(text))
    cues: list[Cue] = []
    cue: Cue = ""
    outer: Cue = "then"  # What a quantifier leads back to, as in "Suppose that for all x, ...".
    start, last_verb = 0, max(text.rfind("then "), text.rfind("we "))
    for i, mark in enumerate(re.finditer(MARK, text)):
        has_cue = False
        while waiting and waiting[0].start() < mark.start():
            match = waiting.popleft()
            met = next(name for name in _CUES if match[f"{name}_"])
            if met in ("for", "if") and cue != "for":
                outer = cue if cue in ("goal", "since") or (met == "for" and cue in SUPPOSING) else "then"
            cue, start, has_cue = _next_cue(cue, met, match.group()), match.end(), True
        gap, is_display = text[start : mark.start()], bool(formulas[i].environment)
        lacks_conclusion = i == len(formulas) - 1 and last_verb < mark.start() and not {"then", ""} & {*cues}
        if (
            cue in ("for", "if")
            and not has_cue
            and "," in gap
            and _HAS_RANGE.match(text, mark.end())
            and cues[0] != cue
        ):
            cue = outer  # The second claim of "A for x < 1, and B for x > 1".
        elif _RESTRICTS.search(gap) or (not has_cue and re.search(r"\b(and|or|with|by|as)\W*$", gap)):
            pass
        elif cue in ("for", "if") and has_cue:
            cue = outer if "," in gap or (is_display and gap.strip(" :")) else cue
        elif cue in ("for", "if", "with") and not has_cue:
            continues = are_ranges[i] and _JOINS.fullmatch(gap) and not (is_display or lacks_conclusion)
            cue = cue if continues else "then" if cue == "with" else outer
        elif is_display and (cue == "since" or (cue in SUPPOSING and gap.strip() == "," and not has_cue)):
            cue = "then"
        cues.append(cue)
        start = mark.end()
    return cues


def _with_conclusion(text: str) -> str:
    """In a result, "there is a c such that" leads to the conclusion, unless the existence is itself supposed."""
    match = _EXISTENCE.search(text)
    if not match or re.search(r"\b(suppos|assum|if\b|let\b|where\b)", text[: match.start()].rpartition("then")[2]):
        return text
    return f"{text[: match.start(1)]}then{text[match.end(1) :]}"


def _next_cue(current: Cue, met: Cue, word: str) -> Cue:
    if current == "goal" and (met == "since" or word.startswith("equivalent")):
        return current
    if word == "inequality" and current in SUPPOSING:
        return current
    return current if word == "with" and current in ("let", "suppose", "if", "for") else met


def restricted(text: str) -> set[int]:
    """The places of the formulas that words such as "such that" lead to, directly or through "and"."""
    found: set[int] = set()
    for i, gap in enumerate(text.split(MARK)[:-1]):
        if _RESTRICTS.search(gap) or (i - 1 in found and re.fullmatch(r"[ ,]*(and)?[ ,]*", gap)):
            found.add(i)
    return found


def places_after(words: re.Pattern[str], text: str) -> set[int]:
    """The places of the formulas that these words lead to."""
    return {i for i, gap in enumerate(text.split(MARK)[:-1]) if words.search(gap)}


def alternatives(text: str) -> set[int]:
    """The places, among a sentence's formulas, of those that "or" joins. None of them need hold."""
    gaps = text.split(MARK)
    joined = (i for i, gap in enumerate(gaps[1:-1]) if re.search(r"(^|,) ?or\b(?!,? equivalently| in other)", gap))
    return {place for i in joined for place in (i, i + 1)} | {i for i, gap in enumerate(gaps[:-1]) if "either" in gap}
