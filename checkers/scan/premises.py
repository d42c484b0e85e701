"""Chooses, from all that is in force at a link, the hypotheses and formulas that bear on it."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from checkers.tex.facts import Fact, names_of
from checkers.tex.formula import Reading
from checkers.tex.hypotheses import Target
from checkers.tex.instances import instances

if TYPE_CHECKING:
    from checkers.scan.problems import Hypothesis

MOST_RANGES, MOST_PREMISES, MOST_INSTANCES = 14, 6, 8
_DEFINITION_DEPTH = 3
_ROWS_BEFORE = 2
_SHARED_SYMBOL, _NEARNESS = 0.3, 3  # What a symbol inside a quantity is worth beside the whole; and being just before.


class Surroundings:
    """The facts in force at a link, under one reading of it. `readings` is nearest first."""

    def __init__(self, target: Target, reading: Reading) -> None:
        self.target, self.reading = target, reading
        self.live = {fact.number for fact in target.context}
        rows = [fact for fact in target.context if fact.formula is target.fact.formula][:_ROWS_BEFORE]
        facts: dict[int, Fact] = {}
        for fact in (*rows, *target.named, *target.context):
            facts.setdefault(fact.number, fact)
        settled = {f: r for f in facts.values() if f.role != "goal" and (r := self._settled(f))}
        # Of hypotheses that say the same, the nearest will do.
        said = {(r.text, f.conditions): f for f, r in reversed(settled.items()) if f.is_supposed}
        repeated = {f for f in settled if f.is_supposed}.difference(said.values())
        self.readings = {f: f.readings[0] for f in self._instances(list(settled))} | settled
        self.readings = {fact: reading for fact, reading in self.readings.items() if fact not in repeated}
        self.unread = [fact for fact in facts.values() if fact not in settled]
        self.met: set[Fact] = set()  # Conditions that are no longer in force, but follow from what is.
        self.restated: dict[tuple[Fact, int], list[Hypothesis]] = {}  # Under the link's sums or means, given `met`.
        self.is_confused = False  # Some hypotheses contradicted the rest, so the scopes were misjudged.
        self.names = names_of(reading)
        self.ranges = self.ranges_of(self.names)
        self.bounds = [fact for fact in self.ranges if self.atoms(fact) <= self.names]

    def lapsed(self, fact: Fact) -> list[Fact]:
        """The conditions under which the fact was stated that are not known to hold here."""
        return [c for c in fact.conditions if c.number not in self.live and c not in self.met]

    def drop(self, fact: Fact) -> None:
        del self.readings[fact]
        self.ranges, self.bounds = ([f for f in facts if f is not fact] for facts in (self.ranges, self.bounds))

    def atoms(self, fact: Fact) -> set[str]:
        """The numbers in a fact, where all that is not a number counts as one."""
        reading = self.readings[fact]
        return set(reading.scalar.sorts if reading.scalar.text else reading.sorts)

    def _settled(self, fact: Fact) -> Reading | None:
        """The one reading of the fact that agrees with the choices made for the link."""
        choices = self.reading.choices
        agreeing = [r for r in fact.readings if all(choices.get(k, v) == v for k, v in r.choices.items())]
        lapsed = (c for c in fact.conditions if c.number not in self.live and c.cue in ("if", "suppose"))
        return agreeing[0] if len(agreeing) == 1 and all(len(c.readings) == 1 for c in lapsed) else None

    def _instances(self, facts: Sequence[Fact]) -> list[Fact]:
        """An index that the text singles out, as in "let t be the first time", does not stand for every index."""
        target = self.target
        singled = {f.latex for f in target.context if f.role == "prose"} | {
            f.subject for f in facts if f.role == "defined"
        }
        general = (f for f in facts if f.general and f.general.isdisjoint(singled) and f.letters - f.general)
        related = (f for f in general if f.subject not in f.general and not f.letters.isdisjoint(target.fact.letters))
        found: dict[str, Fact] = {}
        for fact in [*related, *(f for f in facts if f.general and not f.letters - f.general and f.role == "defined")]:
            for instance in instances(fact, target.fact.latex, target.notation) if len(found) < MOST_INSTANCES else ():
                found.setdefault(
                    instance.latex.partition("=")[0] if fact.role == "defined" else instance.latex, instance
                )
        return [fact for fact in found.values() if not self._only_renames(fact)]

    def _only_renames(self, instance: Fact) -> bool:
        """Whether it defines a quantity as just another that is opaque, as an integral defines the gamma function."""
        scalar, own = instance.readings[0].scalar, self.reading.scalar.sorts
        value = scalar.text.partition(" == ")[2]
        return (
            value in scalar.opaque
            and value not in own
            and instance.role == "defined"
            and "sum(" not in instance.readings[0].text
        )

    def ranges_of(self, names: set[str]) -> list[Fact]:
        """The hypotheses that bound or define these names, and then the names in those."""
        names, found = set(names), dict[Fact, None]()
        bounded = Counter(fact.subject for fact in self.readings if fact.is_supposed and fact.subject)
        for _ in range(_DEFINITION_DEPTH):
            for fact in self.readings:
                atoms = self.atoms(fact)
                is_shorthand = fact.is_local and bounded[fact.subject] > 1 and set() < atoms - {fact.subject} <= names
                if fact.is_supposed and (fact.subject in names or (atoms and atoms <= names) or is_shorthand):
                    found[fact] = None
            names.update(name for fact in found for name in self.atoms(fact))
        return list(found)[:MOST_RANGES]

    def quantities(self, reading: Reading, is_full: bool) -> list[frozenset[str]]:
        """Each quantity in a reading, as the names by which another formula may know it."""
        if not is_full:
            return [frozenset([name]) for name in (reading.scalar if reading.scalar.text else reading).sorts]
        named = (frozenset([name, reading.opaque.get(name, name).replace(" ", "")]) for name in reading.sorts)
        return [*named, *(frozenset([entry.table]) for entry in reading.entries)]

    def premises(self, is_full: bool = False) -> list[Fact]:
        """The other formulas that share the most with the link, or with those chosen before, best first."""
        own = {fact: self.quantities(reading, is_full) for fact, reading in self.readings.items()}
        defined = (quantity for fact in self.ranges if fact.role == "defined" for quantity in own[fact])
        met = set[str]().union(*self.quantities(self.reading, is_full), *defined)
        rest = [fact for fact in self.readings if fact not in self.ranges]
        named = {fact.number for fact in self.target.named}
        # Displays count more than the formulas in the text between them.
        formulas = sorted(dict.fromkeys(fact.formula for fact in rest), key=lambda formula: not formula.environment)
        inline = [formula for formula in formulas if not formula.environment]
        places = {f: i for i, f in enumerate(formulas)} | {f: 1 + i // 2 for i, f in enumerate(inline)}
        chosen: list[Fact] = []

        def merit(fact: Fact) -> float:
            shared = sum(not quantity.isdisjoint(met) for quantity in own[fact]) / max(len(own[fact]), 1)
            shared += _SHARED_SYMBOL * len(fact.names & self.names) / max(len(fact.names), 1)
            return shared * (1 + (fact.number in named) + _NEARNESS / (1 + places[fact.formula]))

        while len(chosen) < 2 * MOST_PREMISES:
            merits = {fact: merit(fact) for fact in rest if fact not in chosen}
            best = max(merits, key=merits.__getitem__, default=None)
            if best is None or not merits[best]:
                break
            chosen.append(best)
            met.update(*own[best])
        return self._useful(chosen, is_full)[:MOST_PREMISES]

    def _useful(self, facts: list[Fact], is_full: bool) -> list[Fact]:
        """Without those that hang on an opaque quantity that occurs nowhere else, and so say next to nothing."""
        readings = [self.reading, *(self.readings[fact] for fact in (*facts, *self.ranges))]
        uses = Counter(name for reading in readings for name in set[str]().union(*self.quantities(reading, is_full)))

        def dangles(fact: Fact) -> bool:
            reading = self.readings[fact] if is_full else self.readings[fact].scalar
            entries = {e.equation.partition(" == ")[0] for e in reading.entries if uses[e.table] > 1}
            lone = (q for q in self.quantities(reading, is_full) if all(uses[name] == 1 for name in q))
            return any(name in reading.opaque and name not in entries for quantity in lone for name in quantity)

        kept = [fact for fact in facts if not dangles(fact)]
        return kept if len(kept) == len(facts) else self._useful(kept, is_full)

    def with_ranges(self, premises: Sequence[Fact]) -> list[Fact]:
        names = self.names.union(*map(self.atoms, premises))
        return list(dict.fromkeys([*self.ranges, *self.ranges_of(names), *premises]))

    def connected(self) -> list[Fact]:
        """Every fact that a chain of shared quantities ties to the link."""
        atoms, found = {*self.reading.scalar.sorts, *self.reading.sorts}, dict[Fact, None]()
        while more := [f for f, r in self.readings.items() if f not in found and atoms & {*r.scalar.sorts, *r.sorts}]:
            found |= dict.fromkeys(more)
            atoms.update(name for fact in more for name in self.atoms(fact))
        return list(found)

    def binding(self, facts: Sequence[Fact], is_full: bool = False) -> list[Fact]:
        """Without those that any point can meet, by the choice of a number that occurs nowhere else."""
        kept = list(facts)
        while True:
            uses = Counter(name for fact in kept for name in fact.names)
            objects = Counter(
                name for r in (self.reading, *map(self.readings.__getitem__, kept)) for name in _objects(r)
            )
            free = [
                fact
                for fact in kept
                if fact.subject not in self.names
                and uses[fact.subject] == 1
                and all(objects[name] == 1 for name in _objects(self.readings[fact]) if is_full)
                and self.readings[fact].scalar.text.count(fact.subject) == 1
                and not any(fact.subject in law for law in self.readings[fact].scalar.facts)
            ]
            if not free:
                return kept
            kept = [fact for fact in kept if fact not in free]


def _objects(reading: Reading) -> list[str]:
    return [name for name, sort in reading.sorts.items() if sort not in ("real", "int")]
