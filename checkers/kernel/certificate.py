"""Goals and certificates: plain data, which anyone may build and only `rules.check` believes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from checkers.kernel.lowering import lower
from checkers.language.codec import decode, encode
from checkers.language.operators import OPERATORS
from checkers.language.terms import Term, conj, conjuncts, implies, variables

if TYPE_CHECKING:
    from checkers.kernel.statements import Context

# What Python raises on data of the wrong shape or size.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Rejected(Exception):
    """A certificate does not prove its goal."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@lru_cache(maxsize=1 << 16)
def is_core(term: Term) -> bool:
    """Whether the term is real arithmetic alone: it holds no name, vector, quantifier or probability."""
    if term.value is not None:
        return term.op in ("num", "real", "int")
    return OPERATORS[term.op].is_scalar and all(map(is_core, term.args))


@dataclass(frozen=True)
class Goal:
    """For all values of the variables and every outcome, the hypotheses imply the claim. Build one with `Goal.of`."""

    hypotheses: tuple[Term, ...]
    claim: Term

    @staticmethod
    def of(hypotheses: Iterable[Term], claim: Term) -> Goal:
        assumed, claim = list(map(lower, hypotheses)), lower(claim)
        while claim.op == "implies":
            assumed.append(claim.args[0])
            claim = claim.args[1]
        return Goal(conjuncts(*assumed), claim)

    def assuming(self, *formulas: Term) -> Goal:
        return Goal.of([*self.hypotheses, *formulas], self.claim)

    def showing(self, claim: Term) -> Goal:
        return Goal.of(self.hypotheses, claim)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.hypotheses, self.claim)

    @property
    def variables(self) -> list[Term]:
        return variables(*self.terms)

    @property
    def formula(self) -> Term:
        return implies(conj(*self.hypotheses), self.claim)

    def to_json(self) -> list[str]:
        return [encode(t) for t in self.terms]

    @staticmethod
    def from_json(data: list[str]) -> Goal:
        *hypotheses, claim = map(decode, data)
        return Goal(tuple(hypotheses), claim)


class Lemma(NamedTuple):
    """An instance of an axiom or of an earlier step: see `lemmas`."""

    name: str
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Certificate:
    """One use of a rule, with a child for each goal that the rule leaves. `rules` says what the fields mean."""

    rule: str
    terms: tuple[Term, ...] = ()
    children: tuple[Certificate, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    data: tuple[int | str, ...] = ()

    def walk(self) -> Iterator[Certificate]:
        """This use of a rule and all beneath it, in preorder."""
        pending = [self]
        while pending:
            yield (step := pending.pop())
            pending += reversed(step.children)


@dataclass
class Trace:
    """What a certificate may rely on, and what it has relied on so far."""

    context: Context | None = None
    numeric: bool = False
    rules: set[str] = field(default_factory=set)
    queries: list[str] = field(default_factory=list)
    axioms: set[str] = field(default_factory=set)
    steps: set[str] = field(default_factory=set)
    replaced: set[tuple[str, str]] = field(default_factory=set)  # a step, and a function for which it puts another
    uses_context: bool = False
    almost_sure_facts: int = 0

    def include(self, other: Trace) -> None:
        self.numeric, self.uses_context = self.numeric or other.numeric, self.uses_context or other.uses_context
        self.rules, self.axioms, self.steps = (
            self.rules | other.rules,
            self.axioms | other.axioms,
            self.steps | other.steps,
        )
        self.replaced = self.replaced | other.replaced
        self.queries = other.queries + self.queries
        self.almost_sure_facts += other.almost_sure_facts


Rule = Callable[[Goal, Certificate, Trace], list[Goal]]
RULES: dict[str, Rule] = {}
# If what one of these leaves holds almost surely, so does its goal: it joins only countably many cases.
COUNTABLE: set[str] = set()


def rule(*, is_countable: bool) -> Callable[[Rule], Rule]:
    """Declares a rule: a function from a goal to the goals that, once proved, prove it."""

    def declared(function: Rule) -> Rule:
        RULES[function.__name__] = function
        COUNTABLE.update([function.__name__] * is_countable)
        return function

    return declared
