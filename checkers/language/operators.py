"""The one table of operators. Terms, the parser, the printers, the evaluators and the kernel all read it.

It starts with the syntax that the kernel itself understands. Each theory adds its own with `function`,
`abbreviation` or `form`. No field has a default, so that nothing about an operator is ever guessed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from checkers import messages
from checkers.language.errors import InputError

if TYPE_CHECKING:
    from checkers.language.terms import Term

# Text in the claim language about the arguments a, b, c and d, or a function of them. "" is the true claim.
Template: TypeAlias = "str | Callable[..., Term]"
# Given a binder and a variable: the values of that variable at which the binder reads its body.
Extent: TypeAlias = "Callable[[Term, Term], Term]"
# The outcomes at which an operator reads its arguments. With "all", as in P(...), the result is not random.
Outcomes = Literal["one", "some", "all"]


class SortError(InputError):
    """An operator was given the wrong number or sorts of arguments."""


class Derivative(NamedTuple):
    """An operator that has one is continuous on its domain, and differentiable at its points `where`."""

    formula: str  # also in da and db, the derivatives of the arguments
    where: str
    series: Callable[[Any], Any] | None  # the operator on one of Arb's power series, if that is rigorous


@dataclass(frozen=True, kw_only=True)
class Operator:
    """Outside its domain an operator has the value 0."""

    name: str  # after a slash comes what tells it from another that is written the same
    signature: str  # "number number -> number; vector vector -> vector". With | for a choice and * for any number
    latex: str  # a function's name, or a layout with #1, #2, ...; "" if the typesetter has one of its own
    binds: Extent | None  # a binder's arguments are its body, its variable and the rest
    outcomes: Outcomes
    is_scalar: bool  # it belongs to real arithmetic, and is never hidden from the arithmetic rules
    expansion: Callable[..., Term] | None  # an equal term in other operators
    domain: Template
    enclosure: Callable[..., Any] | None  # from the arguments' values; for a binder, from an evaluator and the term
    derivative: Derivative | None
    axioms: Mapping[str, str]  # see `kernel.lemmas`

    @cached_property
    def word(self) -> str:
        return self.name.partition("/")[0]

    @property
    def cases(self) -> list[tuple[list[str], str]]:
        return [(takes.split(), gives.strip()) for takes, gives in (c.split("->") for c in self.signature.split(";"))]


OPERATORS: dict[str, Operator] = {}
BINDERS: set[str] = set()
OVER_OUTCOMES: set[str] = set()
AXIOMS: dict[str, str] = {}  # each statement, under its name and parameters
COMPLETIONS: dict[str, Callable[[list[Term]], list[Term]]] = {}  # from a binder's written arguments to all of them
PLACEMENTS: dict[str, Callable[[Term], object]] = {}  # given a whole text that holds the operator, may raise Misplaced


def load_theories() -> None:
    """Fill the table. The theories are written in terms of the language, so it cannot import them as it loads."""
    import_module("checkers.theories")


def declare(operator: Operator) -> None:
    if OPERATORS.setdefault(operator.name, operator) is not operator or operator.domain is None:
        raise ValueError(f"The operator {operator.name} is declared twice, or has no domain.")
    BINDERS.update([operator.name] if operator.binds else [])
    OVER_OUTCOMES.update([operator.name] if operator.outcomes != "one" else [])
    AXIOMS.update(operator.axioms)


def function(
    name: str,
    arity: int,
    *,
    latex: str,
    domain: Template,
    enclosure: Callable[..., Any],
    derivative: Derivative | None,
    axioms: Mapping[str, str],
) -> None:
    """A real function of real numbers."""
    signature = f"{'number ' * arity}-> number"
    own: dict[str, Any] = {
        "latex": latex,
        "domain": domain,
        "enclosure": enclosure,
        "derivative": derivative,
        "axioms": axioms,
    }
    declare(Operator(name=name, signature=signature, binds=None, outcomes="one", is_scalar=True, expansion=None, **own))


def form(
    name: str,
    signature: str,
    *,
    latex: str,
    binds: Extent | None,
    outcomes: Outcomes,
    is_scalar: bool,
    expansion: Callable[..., Term] | None,
    domain: Template,
    enclosure: Callable[..., Any] | None,
) -> None:
    """Any other operator. The kernel refuses to differentiate it."""
    own: dict[str, Any] = {
        "latex": latex,
        "binds": binds,
        "outcomes": outcomes,
        "is_scalar": is_scalar,
        "expansion": expansion,
    }
    declare(
        Operator(name=name, signature=signature, domain=domain, enclosure=enclosure, derivative=None, axioms={}, **own)
    )


def abbreviation(name: str, signature: str, *, latex: str, domain: Template, expansion: Callable[..., Term]) -> None:
    """Notation for a term in other operators, which is all that the kernel's rules see."""
    rest: dict[str, Any] = {"binds": None, "outcomes": "one", "is_scalar": False, "enclosure": None}
    form(name, signature, latex=latex, domain=domain, expansion=expansion, **rest)


def matches(takes: list[str], sorts: tuple[str, ...]) -> bool:
    pattern = "".join(f"(({word.rstrip('*')}) ){'*' * word.endswith('*')}" for word in takes)
    return re.fullmatch(pattern, "".join(f"{sort} " for sort in sorts)) is not None


@cache
def result_sort(name: str, sorts: tuple[str, ...]) -> str:
    if name not in OPERATORS:
        raise SortError(f"There is no operator '{name}'.")
    cases = OPERATORS[name].cases
    for takes, gives in cases:
        if matches(takes, sorts):
            return gives
    takes_function = "#f" in OPERATORS[name].latex
    raise SortError(messages.wrong_sorts(OPERATORS[name].word, [takes for takes, _ in cases], sorts, takes_function))


_ALIKE = "number number -> {0}; vector vector -> {1}"

# The kernel evaluates and differentiates these itself. Only a quotient and a power can be undefined: see `domain`.
SYNTAX = {
    **dict.fromkeys(["add", "sub"], _ALIKE.format("number", "vector")),
    "neg": "number -> number; vector -> vector",
    "mul": "number number -> number; number vector -> vector; vector number -> vector",
    "div": "number number -> number; vector number -> vector",
    "pow": "number number -> number",
    **dict.fromkeys(["lt", "le", "gt", "ge"], "number number -> claim"),
    **dict.fromkeys(["eq", "ne"], _ALIKE.format("claim", "claim")),
    **dict.fromkeys(["and", "or"], "claim* -> claim"),
    "not": "claim -> claim",
    **dict.fromkeys(["implies", "iff"], "claim claim -> claim"),
    "ite": "claim number number -> number; claim vector vector -> vector",
    **{"pi": "-> number", "e": "-> number", "origin": "-> vector", "oo": "-> oo", "-oo": "-> -oo"},
}
for _name, _signature in SYNTAX.items():
    _rest: dict[str, Any] = {"binds": None, "outcomes": "one", "expansion": None, "enclosure": None}
    form(
        _name, _signature, latex="", is_scalar=_name not in ("gt", "ge", "ne", "iff", "e", "origin"), domain="", **_rest
    )
