"""Steps, and premises made from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from checkers.kernel.derivation import Outline
from checkers.kernel.statements import Statement
from checkers.language.terms import TRUE, Symbol, Term
from checkers.proof.instances import use_step
from checkers.proof.names import Names
from checkers.proof.reading import Written
from checkers.proof.working import Use, Working

# Yields, for each instance tried, what names it and whether the statement held there.
Audit = Callable[[Mapping[str, Fraction]], Iterable[tuple[Mapping[str, object], bool]]]


@dataclass(frozen=True)
class Premise:
    """An entry of a step's `using` list. Its text is read when the step is made."""

    work: Callable[[Working], object]  # adds lines to the step's outline

    def resolve(self, names: Names, taken: Iterable[Term] = ()) -> list[Use]:
        """`taken` restricts the step's variables, so an index cannot be named like one of them."""
        self.work(working := Working(names, tuple(taken)))
        return working.uses

    def when(self, guard: Written = None) -> Premise:
        """Use the premise only where `guard` holds or, with no guard, only where its own hypotheses do."""

        def work(w: Working) -> None:
            formula = TRUE if guard is None else w.event(guard)
            uses = self.resolve(w.names, (*w.taken, formula))
            w.uses += (use.conditional() if guard is None else use.under(formula) for use in uses)

        return Premise(work)


@dataclass(frozen=True)
class Label:
    """How a step or definition appears to the reader."""

    refs: tuple[str, ...] = ()
    title: str = ""
    notes: tuple[str, ...] = ()
    section: str = ""
    file: str = ""
    line: int = 0
    reasons: tuple[tuple[int, str], ...] = ()  # the author's, each with the number of its link

    def reason(self, link: int, links: int) -> str:
        return "; ".join(text for number, text in self.reasons if min(number, links - 1) == link)


@dataclass(frozen=True, eq=False)
class Step(Statement):
    names: Names = field(repr=False)
    label: Label = Label()
    uses: tuple[Use, ...] = field(default=(), repr=False)
    unfolds: tuple[Symbol, ...] = ()
    premises: tuple[str, ...] = ()  # the ids of the steps that it rests on directly
    citations: tuple[str, ...] = ()  # those beneath it, if it is the first to bring them together
    generalised: tuple[str, ...] = ()  # the functions in those for which others are put, here or beneath
    induction: tuple[Term, Term] | None = None
    strong: tuple[Term, ...] | None = None  # see Outline
    is_result: bool = False
    declared: int = 0  # how many names had been declared, since a later one can change what its text means
    source: str = ""
    instances: tuple[Mapping[str, Fraction], ...] = ()
    audit: Audit | None = None
    audit_reads: tuple[str, ...] = ()

    @property
    def outline(self) -> Outline:
        return Outline(tuple(use.line for use in self.uses), self.induction, self.strong)

    @property
    def terms(self) -> list[Term]:
        """Every formula that checking the step involves."""
        supplied = (t for use in self.uses for t in (use.fact, *use.conditions))
        return [self.claim, *self.given, *self.requires, *(self.induction or ()), *supplied]

    def at(self, /, **values: Written) -> Premise:
        """This step with terms for its variables and functions. Its hypotheses must then be proved."""
        return Premise(lambda working: use_step(working, self, values))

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
