"""The names of a proof: constants, variables, defined quantities, arbitrary functions and random sources."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from checkers.kernel.lowering import integral, lower
from checkers.kernel.obligations import assumptions, links
from checkers.language.errors import InputError, suggestion
from checkers.language.parser import Scope, checked_name, parse, parse_claim, parse_expression
from checkers.language.terms import Symbol, Term, conj, conjuncts, eq, implies, num, substitute, var, variables
from checkers.proof.reading import Written, exact_number, text_of

_RECENT_VALUES = 16
_SIGNATURE = re.compile(r"\s*([^\s(]+)\s*(?:\((.*)\))?\s*")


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


@dataclass(frozen=True)
class Meaning:
    """A definition. Outside its domain the quantity is 0, or false, and no fact says so."""

    body: Term
    domain: tuple[Term, ...]


@dataclass(frozen=True)
class Source:
    """Entries at different indices are independent and share one law, whose parameter is a size or a probability."""

    law: Literal["sign", "uniform", "bernoulli", "any"]
    parameter: Term | None = None


@dataclass
class Names:
    constants: dict[str, Constant] = field(default_factory=dict)
    terms: dict[str, Term] = field(default_factory=dict)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    meanings: dict[Symbol, Meaning] = field(default_factory=dict)
    sources: dict[Symbol, Source] = field(default_factory=dict)
    arbitrary: set[Symbol] = field(default_factory=set)  # a step about one of these holds for every function
    reads: dict[Symbol, tuple[Symbol, ...]] = field(default_factory=dict)  # the sources of an undefined quantity
    _claims: dict[tuple[str, int], Term] = field(default_factory=dict)
    _recent: dict[tuple[Fraction, ...] | None, Meanings] = field(default_factory=dict)

    def meanings_at(self, values: Mapping[str, Fraction] | None = None) -> Meanings:
        """The definitions with the constants at these values, or with the constants left as names."""
        key = None if values is None else tuple(values[name] for name in self.constants)
        if key not in self._recent:
            if len(self._recent) > _RECENT_VALUES:
                self._recent.clear()
            numbers = {c.term: num(values[name]) for name, c in self.constants.items()} if values is not None else {}
            self._recent[key] = Meanings(self, numbers)
        return self._recent[key]

    def unused(self, name: str) -> str:
        name = checked_name(name)
        if name in self.terms or name in self.symbols:
            raise InputError(f"The name '{name}' is already declared.")
        return name

    def scope(self, bound: Iterable[Term] = ()) -> Scope:
        local = {v.value: v for v in bound}
        symbols = {name: s for name, s in self.symbols.items() if name not in local} if local else self.symbols
        return Scope(self.terms | local, symbols, is_open=False, in_proof=True)

    def read(self, written: Written) -> Term:
        return parse(text_of(written), self.scope())

    def claim(self, written: Written) -> Term:
        # Hypotheses recur in step after step. A new symbol can change what a text means, by taking the name P or E.
        key = text_of(written), len(self.symbols)
        if key not in self._claims:
            self._claims[key] = parse_claim(key[0], self.scope())
        return self._claims[key]

    def expression(self, written: Written, bound: Iterable[Term] = ()) -> Term:
        return parse_expression(text_of(written), self.scope(bound))

    def variable(self, name: str) -> Term:
        if name not in self.terms or name in self.constants:
            known = self.terms.keys() - self.constants.keys()
            how = f'To declare it, write proof.variables({name}="real").'
            raise InputError(f"'{name}' is not a declared variable.{suggestion(name, known)} {how}")
        return self.terms[name]

    def signature(self, text: str) -> tuple[str, tuple[Term, ...]]:
        """The name and parameters in a text such as "d(k)"."""
        match = _SIGNATURE.fullmatch(text)
        if match is None:
            raise InputError(f"Write a name and its parameters, such as f(x, y), not {text!r}.")
        parameters = tuple(self.variable(checked_name(p.strip())) for p in match[2].split(",")) if match[2] else ()
        if len(set(parameters)) < len(parameters):
            raise InputError(f"A parameter is repeated in {text!r}.")
        return self.unused(match[1]), parameters

    def free_variables(self, *terms: Term) -> list[Term]:
        return [v for v in variables(*terms) if not self.is_constant(v)]

    def is_constant(self, term: Term) -> bool:
        return term.value in self.constants and self.constants[term.value].term == term

    def beneath(self, *terms: Term) -> list[Term]:
        """The terms, and the text of each definition and law that they reach."""
        found = list(terms)
        seen: set[Symbol] = set()
        for term in found:
            for symbol in (s for s in _symbols(term) if s not in seen):
                seen.add(symbol)
                if symbol in self.meanings:
                    found += (self.meanings[symbol].body, *self.meanings[symbol].domain)
                elif symbol in self.sources and (parameter := self.sources[symbol].parameter):
                    found.append(parameter)
        return found


class Meanings:
    """Definitions and laws, with the constants at given values (or left as names)."""

    def __init__(self, names: Names, constants: Mapping[Term, Term]) -> None:
        self.names, self.constants = names, constants
        self._assumed: dict[Term, tuple[Term, ...]] = {}

    def assumptions(self, given: Iterable[Term]) -> tuple[Term, ...]:
        """What these hypotheses say, which includes that they are defined."""
        return conjuncts(*(formula for h in given for part in links(h) for formula in self._assumptions(part)))

    def _assumptions(self, hypothesis: Term) -> tuple[Term, ...]:
        if hypothesis not in self._assumed:
            self._assumed[hypothesis] = assumptions([substitute(hypothesis, self.constants)], self.domain)
        return self._assumed[hypothesis]

    def at(self, template: Term, application: Term) -> Term:
        return _applied(substitute(template, self.constants), application)

    def is_defined(self, term: Term) -> bool:
        return term.op == "app" and term.value in self.names.meanings

    def body(self, application: Term) -> Term:
        return self.at(self.names.meanings[application.value].body, application)

    def domain(self, application: Term) -> Term:
        meaning = self.names.meanings.get(application.value)
        pairs = zip(application.value.parameters, application.args, strict=True)
        integers = [integral(lower(arg)) for parameter, arg in pairs if parameter.op == "int"]
        return conj(*integers, *(self.at(f, application) for f in (meaning.domain if meaning else ())))

    def equation(self, application: Term) -> Term:
        """The definition as a fact."""
        return implies(self.domain(application), same(application, self.body(application)))


@lru_cache(maxsize=1 << 14)
def _applied(template: Term, application: Term) -> Term:
    return lower(substitute(lower(template), dict(zip(application.value.parameters, application.args, strict=True))))


def symbols_in(*terms: Term) -> list[Symbol]:
    return list(dict.fromkeys(symbol for term in terms for symbol in _symbols(term)))


@lru_cache(maxsize=1 << 16)
def _symbols(term: Term) -> tuple[Symbol, ...]:
    return (*symbols_in(*term.args), term.value) if term.op == "app" else tuple(symbols_in(*term.args))


def same(a: Term, b: Term) -> Term:
    return conj(implies(a, b), implies(b, a)) if a.is_formula else eq(a, b)
