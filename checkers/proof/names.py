"""The names of a proof: constants, variables, defined quantities, arbitrary functions and random sources."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from checkers.kernel.signature import Declaration, Signature, symbols_in
from checkers.language.errors import InputError
from checkers.language.parser import Scope, checked_name, parse, parse_claim, parse_expression
from checkers.language.terms import OVER_OUTCOMES, Symbol, Term, subterms, var
from checkers.messages import suggestion
from checkers.proof.reading import Written, exact_number, text_of
from checkers.proof.shorthand import Abbreviation, without_reasons, written_out

SIGNATURE = re.compile(r"\s*([^\s(]+)\s*(?:\((.*)\))?\s*")


@dataclass(frozen=True)
class Constant:
    """`low` and `high` only guide the optimiser."""

    name: str
    value: Fraction
    role: str = ""
    integer: bool = False
    low: Fraction | None = None
    high: Fraction | None = None

    @property
    def term(self) -> Term:
        return var(self.name, "int" if self.integer else "real")

    def checked(self, written: Written) -> Fraction:
        try:
            value = exact_number(written)
        except InputError as error:
            raise InputError(f"Constant '{self.name}': {error}") from error
        if self.integer and value.denominator != 1:
            raise InputError(f"Constant '{self.name}' must be an integer, not {value}.")
        return value


def _unchanged(term: Term) -> Term:
    return term


class Names(Signature):
    """A signature, with what is needed to read a proof file against it."""

    def __init__(self) -> None:
        super().__init__()
        self.constants: dict[str, Constant] = {}
        self.is_library = False  # other proofs may use its steps
        self.is_auto = False  # whether a step may use earlier steps that it does not name
        self.undeclared: set[Symbol] = set()  # quantities of which the author has not said whether they are random
        self.fixed: list[Term] = []  # the parameters that stay the same throughout
        self.abbreviations: dict[str, Abbreviation] = {}
        self.resolve_replaced: Callable[[Term], Term] = _unchanged
        self._claims: dict[tuple[str, int], Term] = {}

    def declare_sorted(self, meant: Term | Symbol) -> None:
        """A variable or an arbitrary function, as `parser.declare` gives them."""
        if isinstance(meant, Term):
            self.declare_variable(meant)
        else:
            kind: Literal["variable", "function"] = "variable" if meant.random else "function"
            self.declare(Declaration(kind, meant.name, meant.parameters, meant.sort, meant.random))

    def text(self, written: Written) -> str:
        """Plain text in the claim language, whatever the author wrote."""
        return written_out(without_reasons(text_of(written, self.scope())), self.abbreviations)

    def read(self, written: Written, bound: Iterable[Term] = (), reader: Callable[[str, Scope], Term] = parse) -> Term:
        term = reader(text := self.text(written), self.scope(bound))
        return self.resolve_replaced(term) if "replaced" in text else term

    def claim(self, written: Written) -> Term:
        # Hypotheses recur in step after step. A new symbol can change what a text means, by taking the name P or E.
        key = self.text(written), len(self.symbols)
        if key not in self._claims:
            self._claims[key] = self.read(key[0], reader=parse_claim)
        return self._claims[key]

    def expression(self, written: Written, bound: Iterable[Term] = ()) -> Term:
        return self.read(written, bound, parse_expression)

    def unused(self, name: str) -> str:
        if (name := super().unused(name)) in self.abbreviations:
            raise InputError(f"The name '{name}' is already declared.")
        return name

    def variable(self, name: str) -> Term:
        if name not in self.terms or name in self.constants:
            known = self.terms.keys() - self.constants.keys()
            how = f'To declare it, write proof.variables({name}="real"), or "int" for an index.'
            raise InputError(f"'{name}' is not a declared variable.{suggestion(name, known)} {how}")
        return self.terms[name]

    def signature(self, text: str) -> tuple[str, tuple[Term, ...]]:
        """The name and parameters in a text such as "d(k)"."""
        match = SIGNATURE.fullmatch(text)
        if match is None:
            raise InputError(f"Write a name and its parameters, such as f(x, y), not {text!r}.")
        parameters = tuple(self.variable(checked_name(p.strip())) for p in match[2].split(",")) if match[2] else ()
        if len(set(parameters)) < len(parameters):
            raise InputError(f"A parameter is repeated in {text!r}.")
        return self.unused(match[1]), parameters

    def require_declared_randomness(self, *terms: Term) -> None:
        """P or E of what is not random is almost always a slip, and would prove that a variance is 0."""
        for term in subterms(*terms) if self.undeclared else ():
            if term.op in OVER_OUTCOMES and not any(arg.random for arg in term.args):
                for symbol in (s for s in symbols_in(*self.beneath(term.args[0])) if s in self.undeclared):
                    raise InputError(
                        f"Nothing in {term} is random, because '{symbol.name}' is not declared to be. Give "
                        "proof.quantity either sources=[...] or random=True if it is, and random=False if it is not."
                    )
