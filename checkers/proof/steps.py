"""Steps, and premises made from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from checkers.language.terms import Symbol, Term, conj, implies
from checkers.proof.instantiation import instantiate
from checkers.proof.names import Names
from checkers.proof.reading import Written

# Yields, for each instance tried, what names it and whether the statement held there.
Audit = Callable[[Mapping[str, Fraction]], Iterable[tuple[Mapping[str, object], bool]]]


@dataclass(frozen=True)
class Use:
    """A fact that holds wherever its conditions do."""

    label: str
    fact: Term
    conditions: tuple[Term, ...] = ()
    step: Step | None = None
    almost_surely: bool = False  # it may fail with probability 0, at outcomes that depend on the variables

    def under(self, guard: Term) -> Use:
        return replace(
            self, fact=implies(guard, self.fact), conditions=tuple(implies(guard, c) for c in self.conditions)
        )

    def conditional(self) -> Use:
        return replace(self, fact=implies(conj(*self.conditions), self.fact), conditions=())


@dataclass(frozen=True)
class Premise:
    """An entry of a step's `using` list. Its text is read when the step is made."""

    resolve: Callable[[Names], list[Use]]

    def when(self, guard: Written = None) -> Premise:
        """Use the premise only where `guard` holds or, with no guard, only where its own hypotheses do."""
        if guard is None:
            return Premise(lambda names: [use.conditional() for use in self.resolve(names)])
        return Premise(lambda names: [use.under(names.claim(guard)) for use in self.resolve(names)])


@dataclass(frozen=True)
class Label:
    """How a step or definition appears to the reader."""

    refs: tuple[str, ...] = ()
    title: str = ""
    notes: tuple[str, ...] = ()
    section: str = ""
    file: str = ""
    line: int = 0


@dataclass(frozen=True, eq=False)
class Step:
    id: str
    kind: Literal["claim", "definition", "tested", "cited"]
    claim: Term
    given: tuple[Term, ...]
    names: Names = field(repr=False)
    label: Label = Label()
    uses: tuple[Use, ...] = field(default=(), repr=False)
    unfolds: tuple[Symbol, ...] = ()
    premises: tuple[str, ...] = ()  # the ids of the steps that it rests on directly
    induction: tuple[Term, Term] | None = None
    is_result: bool = False
    may_be_empty: bool = False
    almost_surely: bool = False
    source: str = ""
    independent: Term | None = None  # a sum whose terms must be independent wherever the step is used
    shape: tuple[Callable[[Term, Names], Term], Term] | None = None  # a condition from `rows`, and what it is about
    instances: tuple[Mapping[str, Fraction], ...] = ()
    audit: Audit | None = None
    audit_reads: tuple[str, ...] = ()

    @property
    def terms(self) -> list[Term]:
        """Every formula that checking the step involves."""
        supplied = (t for use in self.uses for t in (use.fact, *use.conditions))
        return [self.claim, *self.given, *(self.induction or ()), *supplied]

    def at(self, /, **values: Written) -> Premise:
        """This step with terms for its variables and functions. Its hypotheses must then be proved."""

        def resolve(names: Names) -> list[Use]:
            fact, conditions = instantiate(self, values, names)
            return [Use(f"a hypothesis of '{self.id}'", fact, conditions, self, self.almost_surely)]

        return Premise(resolve)

    def when(self, guard: Written = None) -> Premise:
        return self.at().when(guard)


@dataclass(frozen=True, eq=False)
class Definition:
    """A named quantity, event or source. In a `using` list, it shows the solver what a defined name stands for."""

    symbol: Symbol
    statement: Term
    given: tuple[Term, ...]
    label: Label
    description: str = ""  # for a name that has no defining formula

    def __str__(self) -> str:
        return str(self.symbol())
