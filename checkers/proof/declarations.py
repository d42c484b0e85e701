"""The part of a `Proof` that declares names and standing assumptions."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from typing import Literal, TypedDict, Unpack

from checkers.kernel.certificate import is_core
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.kernel.signature import LAWS, Declaration, described, symbols_in, well_defined
from checkers.kernel.statements import definition_claim
from checkers.language.errors import InputError
from checkers.language.parser import checked_name, declare, parse_expression
from checkers.language.terms import ORIGIN, ZERO, Sort, Symbol, Term, call, variables
from checkers.language.tokens import tokenize
from checkers.messages import suggestion
from checkers.proof.ledger import Ledger, Using
from checkers.proof.names import SIGNATURE, Constant, Names
from checkers.proof.reading import Written, exact_number, several
from checkers.proof.replacement import Replacement
from checkers.proof.shorthand import Abbreviation
from checkers.proof.steps import Definition, Label, Step

_EQUATION = re.compile(r"\s*([^\s(]+)\s*\(([^(),]*)(,[^()]*)?\)\s*(?:==|:=|=)(.*)", re.DOTALL)


class Labels(TypedDict, total=False):
    """`refs` are the source's own labels, such as "(33)". `notes` are remarks for the referee."""

    refs: Sequence[str]
    title: str
    notes: Sequence[str]


class Declarations:
    def __init__(self) -> None:
        self.names = Names()
        replacement = Replacement(self.names, self._define_copy)
        self.names.resolve_replaced = replacement.resolved
        self._ledger = Ledger(self.names, replacement.side_condition)
        self._section = ""
        self._standing: list[Term] = []
        self._checked_with: dict[Symbol, Using] = {}

    @property
    def definitions(self) -> list[Definition]:
        return list(self._ledger.definitions.values())

    def constant(
        self,
        name: str,
        value: Written,
        role: str = "",
        *,
        integer: bool = False,
        low: Written = None,
        high: Written = None,
    ) -> str:
        """A rational that `--set` can change. `low` and `high` bound the optimiser's search. Returns the name."""
        ends = (None if end is None else exact_number(end) for end in (low, high))
        constant = Constant(self.names.unused(name), Fraction(0), role, integer, *ends)
        self.names.constants[constant.name] = replace(constant, value=constant.checked(value))
        self.names.declare_variable(constant.term, is_constant=True)
        return constant.name

    def values(self, changes: Mapping[str, Written] | None = None) -> dict[str, Fraction]:
        """Each constant's value, after these changes."""
        values = {name: constant.value for name, constant in self.names.constants.items()}
        for name, written in (changes or {}).items():
            if name not in values:
                raise InputError(f"The proof has no constant '{name}'.{suggestion(name, values)}")
            values[name] = self.names.constants[name].checked(written)
        return values

    def variables(self, /, *groups: str, **sorts: str) -> None:
        """Give each name a sort: `variables(n="int")`, or `variables("i, j: int", "f: vector -> real")`."""
        for name, meant in declare(_sorts(groups) | sorts).items():
            if name in self.names.constants or meant not in (self.names.terms.get(name), self.names.symbols.get(name)):
                self.names.declare_sorted(meant)
                if isinstance(meant, Symbol):
                    self._register(meant, {})

    def fix(self, /, *groups: str, **sorts: str) -> None:
        """As `variables`, for the parameters of the setting. No later name may depend, unseen, on any other."""
        self.variables(*groups, **sorts)
        declared = (meant for meant in declare(_sorts(groups) | sorts).values() if isinstance(meant, Term))
        self.names.fixed += [v for v in declared if v not in self.names.fixed]

    def assume(self, *hypotheses: Written) -> None:
        """Standing assumptions: hypotheses of every step from here on, or to the end of an `assuming` block."""
        self._standing += map(self.names.claim, hypotheses)

    @contextmanager
    def assuming(self, *hypotheses: Written) -> Iterator[None]:
        """Standing assumptions for the steps in a `with` block."""
        before = list(self._standing)
        self.assume(*hypotheses)
        try:
            yield
        finally:
            self._standing = before

    def let(self, signature: str, text: Written) -> None:
        """An abbreviation, such as `let("top(u)", "maxof(u, j, 1, n)")`. It is written out wherever it is used."""
        if (match := SIGNATURE.fullmatch(signature)) is None:
            raise InputError(f"Write a name and its parameters, such as f(x, y), not {signature!r}.")
        parameters = tuple(checked_name(p.strip()) for p in match[2].split(",")) if match[2] else ()
        self.names.abbreviations[self.names.unused(match[1])] = Abbreviation(parameters, self.names.text(text))

    def define(
        self,
        signature: str,
        body: Written,
        given: Sequence[Written] = (),
        using: Using = (),
        *,
        integer: bool = False,
        **labels: Unpack[Labels],
    ) -> Definition:
        """Name a quantity or an event, on the domain `given`. Other variables that it mentions are passed along."""
        name, parameters = self.names.signature(signature)
        if name in (token.text for token in tokenize(self.names.text(body)) if token.kind == "name"):
            raise InputError(f"'{name}' cannot be defined by itself. For a recursive definition, use proof.recurrence.")
        term, hypotheses = self.names.read(body), tuple(map(self.names.claim, several(given)))
        is_whole = integer or is_integer(lower(term))
        sort: Sort = "bool" if term.is_formula else "vector" if term.sort == "vector" else "int" if is_whole else "real"
        domain = (*hypotheses, *self._bearing_on(term, hypotheses, parameters))
        return self._define(Declaration("definition", name, parameters, sort, term.random, term, domain), using, labels)

    def recurrence(
        self, first: str, rule: str, given: Sequence[Written] = (), using: Using = (), **labels: Unpack[Labels]
    ) -> Definition:
        """Define a sequence, random or not: `recurrence("p(1) == 1", "p(k + 1) == p(k) - p(k)^2/4")`."""
        a, b = (_EQUATION.fullmatch(self.names.text(text)) for text in (first, rule))
        index = b and re.fullmatch(r"\s*([^\s+]+)\s*\+\s*1\s*", b[2])
        start = a and literal_integer(lower(parse_expression(a[2])))
        if not (a and b and index) or start is None or a[1] != b[1] or (a[3] or "").split() != (b[3] or "").split():
            raise InputError('Write a first value and a rule, as in recurrence("x(0) == 1", "x(t + 1) == 2*x(t)").')
        name, parameters = self.names.signature(f"{b[1]}({index[1]}{b[3] or ''})")
        domain = (call("ge", parameters[0], start), *map(self.names.claim, several(given)))
        declared = self._rule(
            Declaration(
                "recurrence",
                name,
                parameters,
                "real",
                False,
                None,
                domain,
                start=start,
                initial=self.names.expression(a[4]),
            ),
            b[4],
        )
        extra = (h for text in declared.texts[:2] for h in self._bearing_on(text, domain, parameters))
        return self._define(replace(declared, given=tuple(dict.fromkeys((*domain, *extra)))), using, labels)

    def _rule(self, declared: Declaration, text: str) -> Declaration:
        """Read a rule that mentions its own name, whose sort and randomness are not known until it has been read."""
        first, scope = declared.initial or ZERO, self.names.scope()

        def read(draft: Declaration) -> Declaration:
            body = parse_expression(text, replace(scope, symbols={**scope.symbols, draft.name: draft.draft}))
            if (body.random or first.random) and not draft.random:
                return read(replace(draft, random=True))
            return replace(draft, body=body)

        if first == ZERO:
            with suppress(InputError):
                if (found := read(declared)).texts[0].sort == "number":
                    return found
            return read(replace(declared, sort="vector", initial=ORIGIN))
        return read(replace(declared, sort="vector" if first.sort == "vector" else "real"))

    def _define(self, declared: Declaration, using: Using, labels: Labels) -> Definition:
        self.names.require_declared_randomness(*declared.texts)
        symbol = self._declare(declared)
        self._checked_with[symbol] = using
        if symbol in self.names.checked and (formula := self.names.declarations[symbol].formula):
            label = replace(self._label({}), title=f"{symbol.name} is well defined")
            check = Step(
                well_defined(symbol),
                "definition",
                definition_claim(symbol, formula),
                declared.given,
                self.names,
                label=label,
            )
            if self._ledger.add(check, using).almost_surely and symbol.sort == "int" and not is_integer(lower(formula)):
                raise InputError(
                    f"'{symbol.name}' must be an integer at every outcome, but its premises hold only almost surely."
                )
        return self._register(symbol, labels)

    def _define_copy(self, original: Symbol, name: str, parameters: tuple[Term, ...], body: Term) -> Symbol:
        declared = replace(self.names.declarations[original], name=name, parameters=parameters, body=body)
        title = f"{original.name} with observation {parameters[0]} replaced"
        return self._define(declared, self._checked_with[original], {"title": title}).symbol

    def _declare(self, declared: Declaration) -> Symbol:
        known = (*declared.parameters, *self.names.fixed)
        for v in (v for v in self.names.free_variables(*declared.texts) if self.names.fixed and v not in known):
            raise InputError(
                f"'{declared.name}' would depend on {v}, which is not among the fixed parameters "
                f"({', '.join(map(str, self.names.fixed))}). List {v} among its arguments if it does."
            )
        return self.names.declare(declared)

    def _bearing_on(self, body: Term, given: Sequence[Term], parameters: Sequence[Term]) -> list[Term]:
        """The standing assumptions that a definition may need in order to be defined."""
        needs = self.names.beneath(*self.names.needs(body, given)) if self._standing else []
        allowed = {*parameters, *self.names.fixed, *variables(body, *given)}
        usable = [h for h in self._standing if not h.random and allowed.issuperset(self.names.free_variables(h))]
        named, linked = set(symbols_in(*needs)), set(self.names.free_variables(*needs))
        for _ in usable:
            linked.update(*(self.names.free_variables(h) for h in usable if is_core(lower(h)) and linked & h.free))
        return [
            h
            for h in usable
            if h not in given and (linked & h.free if is_core(lower(h)) else named.intersection(symbols_in(h)))
        ]

    def source(
        self,
        signature: str,
        law: Literal["sign", "uniform", "bernoulli", "geometric", "normal", "exponential", "laplace", "any"] = "any",
        parameter: Written = None,
        **labels: Unpack[Labels],
    ) -> Definition:
        """Independent entries with one law, whose parameter is a size, probability, variance, rate or scale."""
        if law not in LAWS:
            raise InputError(f"There is no law '{law}'.{suggestion(law, LAWS)}")
        name, indices = self.names.signature(signature)
        term = None if parameter is None else self.names.expression(parameter)
        return self._register(
            self._declare(Declaration("source", name, indices, LAWS[law].sort, True, term, law=law)), labels
        )

    def function(
        self, signature: str, *, integer: bool = False, random: bool = False, **labels: Unpack[Labels]
    ) -> None:
        """An arbitrary function. A step about it holds for every function, and `at` can put one in its place."""
        name, parameters = self.names.signature(signature)
        self._register(
            self._declare(Declaration("function", name, parameters, "int" if integer else "real", random)), labels
        )

    def quantity(
        self,
        signature: str,
        description: str,
        sources: Sequence[Definition] = (),
        *,
        random: bool | None = None,
        **labels: Unpack[Labels],
    ) -> Definition:
        """A particular real quantity that has no formula here. It depends on the fixed parameters.

        It is random if it reads `sources`, or if `random`.
        """
        name, parameters = self.names.signature(signature)
        if not all(isinstance(s, Definition) and self.names.kind(s.symbol) == "source" for s in several(sources)):
            raise InputError("'sources' takes what proof.source returned.")
        reads = tuple(source.symbol.name for source in several(sources))
        if reads and random is False:
            raise InputError(f"'{name}' reads a source, so it is random.")
        symbol = self._declare(
            Declaration(
                "quantity",
                name,
                parameters,
                "real",
                bool(random or reads),
                reads=reads,
                depends_on=tuple(self.names.fixed),
            )
        )
        self.names.undeclared.update([symbol] * (random is None and not reads))
        return self._register(symbol, labels, description)

    def _register(self, symbol: Symbol, labels: Labels, description: str | None = None) -> Definition:
        declared = self.names.declarations[symbol]
        is_formula = declared.kind in ("definition", "recurrence")
        words = description if description is not None else "" if is_formula else described(declared)
        statement = declared.body if is_formula and declared.body else symbol()
        definition = self._ledger.definitions[symbol.name] = Definition(
            symbol, statement, declared.given, self._label(labels), words
        )
        return definition

    def _label(self, labels: Labels) -> Label:
        for key in labels.keys() - Labels.__annotations__.keys():
            known = [*Labels.__annotations__, "given", "using", "induction", "strong", "result", "conclusion"]
            if key in known:
                raise InputError(f"The option '{key}' is for proof.step, and means nothing here.")
            raise InputError(f"There is no option '{key}'.{suggestion(key, known)}")
        frame = sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        refs, notes = (tuple(map(str, several(texts))) for texts in (labels.get("refs", ()), labels.get("notes", ())))
        return Label(refs, str(labels.get("title", "")), notes, self._section, frame.f_code.co_filename, frame.f_lineno)


def _sorts(groups: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for group in groups:
        names, colon, sort = str(group).partition(":")
        if not colon:
            raise InputError(f'Write names and their sort, as in "i, j: int", not {group!r}.')
        found |= dict.fromkeys(names.replace(",", " ").split(), sort.strip())
    return found
