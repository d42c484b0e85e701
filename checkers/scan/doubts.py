"""Reasons to keep silent about a counterexample: the paper may well say more than was read."""

import re
from collections.abc import Iterable, Sequence

from checkers.language.tokens import NAME
from checkers.scan.premises import Surroundings
from checkers.scan.problems import BINDER, RELATION
from checkers.tex.facts import Fact, letters_of
from checkers.tex.formula import Reading

MOST_CONNECTED = 30
_INDICES = frozenset("ijkt")
_EXTREMUM = re.compile(r"\b(max|min)of\(")
_PIECEWISE = re.compile(r"\b(max|min|abs|floor|ceil|ite|maxof|minof)\(")


def sides_of(text: str, names: Iterable[str]) -> tuple[set[str], set[str]]:
    """Those of the names that are on the left of a relation, and those on its right."""
    depth, wanted = 0, set(names)
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if not depth and RELATION.match(text, at):
            return {*NAME.findall(text[:at])} & wanted, {*NAME.findall(text[at:])} & wanted
    return set(), wanted


def are_independent(reading: Reading) -> bool:
    """Whether any values of the link's opaque quantities can occur together, as those of f(x), |u| and |v| can."""
    scalar = reading.scalar
    left, right = sides_of(scalar.text, scalar.opaque.keys() - scalar.calls.keys())
    inside = [{name for name in scalar.depends.get(atom, ()) if name not in _INDICES} for atom in left | right]
    is_disjoint = sum(map(len, inside)) == len(set[str]().union(*inside))
    return reading.text == scalar.text or (left == right and is_disjoint and not BINDER.search(reading.text))


def doubt(around: Surroundings) -> str:
    """Why a counterexample would not make the link a suspect, if there is a reason."""
    target, reading = around.target, around.reading
    fact, link = target.fact, target.fact.link
    assert link
    left, right = sides_of(reading.text, reading.sorts)
    is_identity = link.relation == "=" and _are_alike(around, left, right) and not _PIECEWISE.search(reading.text)
    if link.continues or link.lead in ("implies", "iff", "or") or fact.role == "goal" or " != " in reading.text:
        return "it may not be claimed by itself"
    if around.is_confused:
        return "the hypotheses found contradict each other, so some belong to another case"
    if link.relation == "=" and target.chain == 1 and (fact.is_solved or not (fact.cue == "then" or fact.is_local)):
        return "it may be an equation to solve"
    if _unread_names(around) & (left ^ right) or _has_unrelated_entries(reading):
        return "it has quantities that were not read"
    connected = around.connected()
    if len(binding := around.binding(connected)) > MOST_CONNECTED:
        return "too many formulas bear on it"
    if loose := _loose(around, reading, connected) or _loose_entry(around, binding):
        return f"nothing that was read ties {loose} to the other side"
    if function := _unapplied(around):
        return f"the definition of {function} could not be applied"
    if target.cites and not is_identity and not (left == right and target.chain > 1):
        return "it rests on a source that was not read"
    # Where the same free quantities stand on both sides, only what is said of their coefficients matters.
    scalar = reading.scalar
    is_about_coefficients = (
        are_independent(reading) and len(set(map(frozenset, sides_of(scalar.text, scalar.opaque)))) == 1
    )
    numbers = frozenset(name.partition("_")[0].rstrip("'") for name in scalar.sorts if name not in scalar.opaque)
    own = numbers if is_about_coefficients else fact.letters
    letters = own.union(*(f.letters for f in around.ranges))
    for other in around.unread:
        if _may_matter(other, own, letters, is_identity) or (
            not is_about_coefficients and _describes(other, reading, is_identity)
        ):
            return f"{other.formula.file}:{other.formula.line} may say more about its symbols"
    return ""


def _are_alike(around: Surroundings, left: set[str], right: set[str]) -> bool:
    """Whether both sides have the same names, once updates and the proof's own definitions are written out."""
    for fact in (fact for fact in around.ranges if fact.role == "defined" and not around.readings[fact].opaque):
        reading = around.readings[fact]
        defined, body = sides_of(reading.text, reading.sorts)
        if fact.is_local and defined == {fact.subject} <= left ^ right:
            left, right = ((side - defined) | body if defined <= side else side for side in (left, right))
        elif defined <= body and reading.text.partition(" == ")[0] in around.reading.text:
            left, right = (side | body if defined <= side else side for side in (left, right))
    return left == right


def _has_unrelated_entries(reading: Reading) -> bool:
    """Whether an opaque table is used at several indices, or in a maximum. What was not read may relate its entries."""
    entries = (set(re.findall(rf"{re.escape(name)}\([^()]*\)", reading.text)) for name in reading.opaque)
    return any(len(found) > 1 or (found and _EXTREMUM.search(reading.text)) for found in entries)


def _describes(other: Fact, reading: Reading, is_identity: bool) -> bool:
    """Whether words say what a vector, function or random variable of the link is. An identity survives most such."""
    objects = [name for name, sort in reading.sorts.items() if sort not in ("real", "int")]
    named = [name for name in objects if other.role == "prose" and name.partition("_")[0] in other.letters]
    is_argument = any(
        re.search(rf"(?<!norm)\((\w+, )?{re.escape(name)}\)", reading.text.replace("inner(", "")) for name in named
    )
    return bool(named) and (not is_identity or other.is_structural or is_argument)


def _unread_names(around: Surroundings) -> set[str]:
    """The opaque quantities that have no definition in plain terms, and the names that are defined by such."""
    definitions = {f.subject: around.readings[f] for f in around.ranges if f.role == "defined"}
    unread = {
        name for reading in (around.reading, *definitions.values()) for name in reading.opaque
    } - definitions.keys()
    while more := {
        name for name, reading in definitions.items() if name not in unread and unread & reading.sorts.keys()
    }:
        unread |= more
    return unread


def _unapplied(around: Surroundings) -> str:
    """A function that the paper defines, but that is an arbitrary one here."""
    definitions = (f for f in (*around.readings, *around.unread) if f.role == "defined" and f.general and f.readings)
    defined = {call.function for f in definitions if (call := f.readings[0].scalar.calls.get(f.subject))}
    applied = {fact.subject for fact in around.ranges if fact.role == "defined"}
    scalar = around.reading.scalar
    values = (name for name in scalar.calls if name in scalar.opaque and name not in applied)
    return next((scalar.calls[name].function for name in values if scalar.calls[name].function in defined), "")


def _parameters(around: Surroundings, alone: bool) -> set[str]:
    """The numbers that the result or its proof introduces with a range, `alone` or not, and says no more of."""
    described = {letter for fact in around.unread if fact.role == "prose" for letter in fact.letters}
    introduced = (f for f in around.ranges if f.role == "assumed" and f.is_local and f.letters.isdisjoint(described))
    return {name for fact in introduced if not alone or fact.names == {fact.subject} for name in fact.names}


def _loose(around: Surroundings, reading: Reading, connected: Sequence[Fact]) -> str:
    """A name on one side only that no formula ties to the other side. Words may well do so."""
    left, right = sides_of(reading.text, reading.sorts)
    named = {fact.number for fact in around.target.named}
    given = [fact for fact in connected if fact.is_supposed or fact.number in named]
    is_bounded_by_number = not ((left and right) or around.target.fact.subject)
    free = _parameters(around, alone=not is_bounded_by_number) if left & right or is_bounded_by_number else set()
    for name in sorted((left ^ right) - free):
        other = right if name in left else left
        # An earlier row does not say what law a random variable has, or what a function is.
        groups = (
            around.readings[f].sorts.keys() for f in (connected if reading.sorts[name] in ("real", "int") else given)
        )
        if not any(name in group and group & other for group in groups):
            return name
    return ""


def _loose_entry(around: Surroundings, connected: Sequence[Fact]) -> str:
    """A value such as f(x) or a(t + 1), on one side only, that nothing defines or bounds."""
    scalar = around.reading.scalar
    left, right = sides_of(scalar.text, scalar.calls)
    named = {fact.number for fact in around.target.named}
    supposed = {
        name
        for fact in connected
        if fact.is_supposed or fact.number in named
        for name in around.atoms(fact)
        if len(fact.names) > 1
    }
    return next((scalar.opaque.get(name, name) for name in sorted((left ^ right) - supposed)), "")


def _may_matter(other: Fact, own: frozenset[str], near: frozenset[str], is_identity: bool) -> bool:
    if other.role == "prose":
        return other.is_hedge and not is_identity and bool(other.letters & own or not other.letters)
    if other.role == "goal" or other.letters.isdisjoint(own):
        return False
    if other.link and other.link.relation == r"\sim" and not letters_of(other.link.left).isdisjoint(own):
        return True
    if is_identity and not (other.link and other.link.relation in ("=", ":=")):
        return False
    if other.link and other.link.relation == r"\in" and other.link.right.startswith(r"\mathbb"):
        return False
    return other.letters <= near or (other.is_supposed and not is_identity)
