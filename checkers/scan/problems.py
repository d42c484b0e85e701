"""Writes a link and the facts around it as a question for the prover."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from checkers.language.tokens import NAME
from checkers.scan.findings import Given
from checkers.scan.premises import Surroundings
from checkers.scan.questions import EFFORT, Effort, Question
from checkers.tex.descriptions import FUNCTION
from checkers.tex.facts import Fact
from checkers.tex.formula import Reading
from checkers.tex.formula.tables import Entry
from checkers.tex.termwise import at_every_outcome, for_every_term, heads_in, laws_in

IS_INTEGER = re.compile(r"([\w']+) == floor\(\1\)")
BINDER = re.compile(r"\b(sum|prod|maxof|minof|integral|limit|sup|inf|diff)\(")
RELATION = re.compile(r" (?:[<>=!]=|[<>]) ")
_NUMBERS = {"real", "int"}


@dataclass(frozen=True)
class Hypothesis:
    """With no `fact`, it is a proviso of ours. `laws` are true of its opaque parts, as that no norm is negative."""

    text: str
    sorts: Mapping[str, str] = field(compare=False)
    fact: Fact | None = None
    laws: tuple[str, ...] = ()
    opaque: Mapping[str, str] = field(default_factory=dict, compare=False)
    entries: tuple[Entry, ...] = ()

    def as_given(self) -> Given:
        assert self.fact
        fact, formula = self.fact, self.fact.formula
        claimed = tuple(part.number for part in fact.links or [fact] if part.role == "derived")
        label = formula.labels[-1] if formula.labels else ""
        return Given(self.text, fact.latex, formula.file, formula.line, fact.number, label, claimed)


def question(claim: Reading, hypotheses: Sequence[Hypothesis], effort: Effort = EFFORT) -> Question:
    sorts, given = dict(claim.sorts), list(claim.facts)
    for hypothesis in hypotheses:
        sorts |= {name: sort for name, sort in hypothesis.sorts.items() if sorts.get(name, "real") == "real"}
        integer = IS_INTEGER.fullmatch(hypothesis.text)
        if not (integer and sorts.get(integer[1]) == "int"):
            given += [*hypothesis.laws, hypothesis.text]
    for entry in entries_in_use(claim, hypotheses):
        sorts |= {name: "int" for name in entry.integers if sorts.get(name, "real") == "real"}
        given.append(entry.equation)
    text = claim.text
    for hypothesis in hypotheses:
        if hypothesis.fact and hypothesis.fact.role == "defined":
            text, given = _unfolded(hypothesis, text, given)
    used = set(NAME.findall(" ".join([text, *given])))
    return Question(
        text, tuple(dict.fromkeys(given)), tuple(sorted(item for item in sorts.items() if item[0] in used)), effort
    )


def entries_in_use(claim: Reading, hypotheses: Sequence[Hypothesis]) -> list[Entry]:
    """The parts that stand alone in one formula, and are terms of a sum in another."""
    parts: list[Reading | Hypothesis] = [claim, *hypotheses]
    tables = {item for part in parts for item in part.sorts.items()}
    return [e for e in dict.fromkeys(e for part in parts for e in part.entries) if (e.table, e.sort) in tables]


def _unfolded(definition: Hypothesis, claim: str, given: list[str]) -> tuple[str, list[str]]:
    """Writes the value of a defined function out, since the prover makes more of that than of an equation."""
    left, _, body = definition.text.partition(" == ")
    value = re.compile(rf"(?<![\w']){re.escape(left)}(?![\w'(])")
    is_call = (
        left.endswith(")") and "->" in definition.sorts.get(left.partition("(")[0], "") and " implies " not in left
    )
    is_simple = body and not (" == " in body or body in definition.opaque or value.search(body) or BINDER.search(body))
    if not ((is_call or left in definition.opaque) and is_simple and value.search(claim)) or BINDER.search(claim):
        return claim, given
    # An opaque name is gone once it is written out. A function is still there, and must keep that value.
    rest = [text for text in given if text != definition.text]
    is_needed = is_call or any(BINDER.search(text) and value.search(text) for text in rest)
    claim, *rest = (text if BINDER.search(text) else value.sub(lambda _: f"({body})", text) for text in (claim, *rest))
    return claim, rest + [definition.text] * is_needed


def informative(claim: Reading, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Those that shared names tie to the claim, less any with a side of which nothing else speaks."""
    equations = [entry.equation for entry in entries_in_use(claim, hypotheses)]
    groups = [*(set(h.sorts) for h in hypotheses), *({*NAME.findall(equation)} for equation in equations)]
    tied = set(claim.sorts)
    while more := [group for group in groups if group & tied and group - tied]:
        tied.update(*more)
    parts: list[Reading | Hypothesis] = [claim, *hypotheses]
    texts = [claim.text, *claim.facts, *(text for h in hypotheses for text in (h.text, *h.laws))]
    uses = Counter(NAME.findall(" ".join([*texts, *equations])))
    integers = {name for part in parts for name, sort in part.sorts.items() if sort == "int"}

    def is_idle(hypothesis: Hypothesis) -> bool:
        sides = RELATION.split(hypothesis.text)
        return len(sides) == 2 and any(uses[s] == 1 and s in hypothesis.sorts.keys() - integers for s in sides)

    kept = [hypothesis for hypothesis in hypotheses if hypothesis.sorts.keys() & tied and not is_idle(hypothesis)]
    return kept if len(kept) == len(hypotheses) else informative(claim, kept)


def scalar_hypotheses(around: Surroundings, facts: Sequence[Fact]) -> list[Hypothesis]:
    """With norms, expectations and the like as opaque numbers."""
    readable = (fact for fact in facts if around.readings[fact].scalar.text)
    return [_hypothesis(fact, [r.scalar for r in _parts(around, fact)]) for fact in readable]


def full_hypotheses(around: Surroundings, facts: Sequence[Fact]) -> tuple[list[Hypothesis], list[Fact]]:
    """With vectors, sequences and expectations as such; and the facts that give a name another sort than the link."""
    sorts, found, left_out = dict(around.reading.sorts), [], []
    heads, laws = heads_in(around.target.fact.latex), laws_in(around.target.fact.latex)
    for fact in sorted(facts, key=lambda fact: FUNCTION in around.readings[fact].sorts.values()):
        if (key := (fact, len(around.met))) not in around.restated:
            termwise = [_termwise(around, fact, head, index) for head, index in heads.items() if index in fact.names]
            averaged = (_averaged(around, fact, law) for law in laws)
            around.restated[key] = [*filter(None, termwise)] or [*filter(None, averaged)]
        for hypothesis in around.restated[key] or [_with_function(_hypothesis(fact, _parts(around, fact)), sorts)]:
            pairs = [{sort, sorts.get(name, sort)} for name, sort in hypothesis.sorts.items()]
            if all((len(pair) == 1 or pair == _NUMBERS) and FUNCTION not in pair for pair in pairs):
                sorts = dict(hypothesis.sorts) | sorts
                found.append(hypothesis)
            else:
                left_out.append(fact)
    return found, left_out


def _conditions(around: Surroundings, fact: Fact, index: str = "") -> list[Fact]:
    """Those that a fact needs: the ones no longer in force, and the ones on an index that is to vary."""
    lapsed = [c for c in fact.conditions if (c in around.lapsed(fact) and not _is_index_range(c)) or index in c.names]
    lapsed += [f for f in around.readings if index and f.is_supposed and f.subject == index and f.cue == "let"]
    needed = (c for c in lapsed if len(c.readings) == 1 and (c.cue in ("if", "suppose") or _limits(c, fact)))
    return [c for c in needed if c.readings[0].scalar.text and not (index and IS_INTEGER.fullmatch(c.readings[0].text))]


def _limits(condition: Fact, fact: Fact) -> bool:
    """A range such as k = 1, ..., n limits only what is said of k, and so does a choice such as k = n/2."""
    is_choice = condition.subject and condition.link and (condition.link.relation == "=" or "dots" in condition.latex)
    return condition.subject in fact.names if is_choice else not condition.names.isdisjoint(fact.names)


def _parts(around: Surroundings, fact: Fact) -> list[Reading]:
    return [around.readings[fact], *(condition.readings[0] for condition in _conditions(around, fact))]


def _is_index_range(condition: Fact) -> bool:
    """A paper takes for granted that the index of an iterate that it writes down is 0 or more, or 1 or more."""
    texts = (reading.text for reading in condition.readings)
    return condition.cue == "for" and any(
        re.fullmatch(r"[ijkt] >= [01]|[01] <= [ijkt]|([ijkt]) == floor\(\1\)", t) for t in texts
    )


def _hypothesis(fact: Fact, parts: Sequence[Reading]) -> Hypothesis:
    claim, *conditions = parts
    text = " and ".join(dict.fromkeys(f"({c.text})" if " implies " in c.text else c.text for c in conditions))
    sorts = {name: "real" if sort == "int" else sort for c in conditions for name, sort in c.sorts.items()}
    laws = tuple(law for part in parts for law in part.facts)
    opaque = {name: latex for part in parts for name, latex in part.opaque.items()}
    entries = tuple(entry for part in parts for entry in part.entries)
    text = f"{text} implies {claim.text}" if text else claim.text
    return Hypothesis(text, sorts | dict(claim.sorts), fact, laws, opaque, entries)


def _with_function(hypothesis: Hypothesis, sorts: Mapping[str, str]) -> Hypothesis:
    """Words such as "f is convex" take the name and the sort that f has in the formulas."""
    for name in (name for name, sort in hypothesis.sorts.items() if sort == FUNCTION):
        for used in (used for used in (name, f"{name}_of") if "->" in sorts.get(used, "")):
            others = {other: sort for other, sort in hypothesis.sorts.items() if other != name}
            text = hypothesis.text.replace(f"({name}", f"({used}", 1)
            return replace(hypothesis, text=text, sorts=others | {used: sorts[used]})
    return hypothesis


def _averaged(around: Surroundings, fact: Fact, law: tuple[str, str]) -> Hypothesis | None:
    """A fact with no mean in it, about quantities that the link takes a mean of."""
    reading, target = around.readings[fact], around.target
    if not reading.scalar.text or re.search(r"\b(E|P|Var)[(_]", reading.text) or _conditions(around, fact):
        return None
    choices = {**reading.choices, **around.reading.choices}
    surely = at_every_outcome(fact.latex, law, target.fact.formula.latex, target.notation, choices)
    if not (surely and any("random" in around.reading.sorts.get(name, "") for name in surely.sorts)):
        return None
    if not fact.is_supposed and len(sides := RELATION.split(surely.text)) == 2 and " != " not in surely.text:
        # "Taking expectations" of a derived formula. The prover gets there sooner if it is given the means.
        are_random = (any("random" in surely.sorts.get(name, "") for name in NAME.findall(side)) for side in sides)
        means = (f"E({side})" if is_random else side for side, is_random in zip(sides, are_random, strict=True))
        surely = replace(surely, text=RELATION.findall(surely.text)[0].join(means))
    return _hypothesis(fact, [surely])


def _termwise(around: Surroundings, fact: Fact, head: str, index: str) -> Hypothesis | None:
    """A fact about one term, for every index of a sum."""
    is_general = index in fact.general or fact.is_instance or not fact.is_supposed
    if fact.subject == index or not is_general or not around.readings[fact].scalar.text:
        return None
    relations = [part.latex for part in (fact, *_conditions(around, fact, index))]
    choices = {**around.readings[fact].choices, **around.reading.choices}
    reading = for_every_term(relations, head, around.target.notation, choices)
    return _hypothesis(fact, [reading]) if reading else None
