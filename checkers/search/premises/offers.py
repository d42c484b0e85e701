"""Lemmas that wait to join the pool, and the routine rules that offer them."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from checkers.kernel.certificate import Lemma
from checkers.language.terms import Term
from checkers.search.premises.indices import Guard
from checkers.search.premises.pool import Fact

if TYPE_CHECKING:
    from checkers.search.premises.saturation import Saturation

# What each kind of move adds to the cost of the atom that calls for it.
HYPOTHESIS_COST, INSIDE_COST, DEFINITION_COST, RULE_COST, STEP_COST, GUESS_COST = 0.6, 0.15, 0.5, 0.6, 0.15, 1.5
AIMED_COST, MOST_COST = 0.1, 12


@dataclass(frozen=True)
class Offer:
    """The last lemma is the point, and the others serve it. What it asks in general is tried under the guard."""

    lemmas: tuple[Lemma | Fact, ...]
    guard: Guard = ()
    is_step: bool = False
    is_glue: bool = False  # it relates atoms that are there already, and calls for no premise
    stage: int = 0  # how many of its surcharges have been added

    @property
    def name(self) -> str:
        return last.name if isinstance(last := self.lemmas[-1], Lemma) else ""

    @property
    def terms(self) -> tuple[Term, ...]:
        return last.terms if isinstance(last := self.lemmas[-1], Lemma) else ()


@dataclass(frozen=True)
class Premise:
    """One part of what a lemma or hypothesis says."""

    conditions: Guard
    claim: Term
    cost: float
    is_stated: bool = False  # by an earlier step or a definition


@dataclass(eq=False)
class Conjecture:
    """The claim holds under the guard if the case does, for an index `inside` its range or at every outcome."""

    guard: Guard
    claim: Term
    case: Term
    inside: Guard
    cost: float
    next_round: int = 0
    failures: int = 0


class Queue:
    """Cheapest first. An entry that is a function makes offers of its own when its turn comes."""

    def __init__(self) -> None:
        self.heap: list[tuple[float, int, Offer | Callable[[], None]]] = []
        self._order = count()

    def push(self, cost: float, entry: Offer | Callable[[], None]) -> None:
        if cost < MOST_COST:
            heapq.heappush(self.heap, (cost, next(self._order), entry))

    def pop(self) -> tuple[float, Offer | Callable[[], None]]:
        cost, _, entry = heapq.heappop(self.heap)
        return cost, entry


class Rules:
    """Routine rules, which hear of all that turns up and may offer lemmas."""

    def __init__(self, gathered: Saturation) -> None:
        self.gathered, self.offer, self.indices = gathered, gathered.offer, gathered.indices

    def on_atom(self, atom: Term, cost: float) -> None:
        """One that has not occurred before."""

    def on_premise(self, premise: Premise) -> None:
        """One that has joined the pool."""

    def on_glue(self, formula: Term, cost: float) -> None:
        """Glue that has joined the pool."""

    def on_relation(self, relation: Term, cost: float) -> None:
        """One that may hold."""

    def on_aim(self, relation: Term, guard: Guard, cost: float, within: Term | None) -> None:
        """One that is to be shown, perhaps as a case of a general claim."""
