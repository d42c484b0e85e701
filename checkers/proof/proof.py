"""The `Proof` that a proof file builds."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from checkers.kernel.lowering import is_integer, lower
from checkers.kernel.signature import LAWS, Declaration, described, well_defined
from checkers.kernel.statements import definition_claim
from checkers.language.errors import InputError, suggestion
from checkers.language.parser import declare
from checkers.language.terms import Sort, Symbol, call
from checkers.language.tokens import tokenize
from checkers.proof.ledger import Ledger, Using
from checkers.proof.names import Constant, Names
from checkers.proof.reading import Written, exact_number, file_beside, several, text_of
from checkers.proof.steps import Audit, Definition, Label, Step
from checkers.results import Figure

Row = Mapping[str, int | str]


class Labels(TypedDict, total=False):
    """`refs` are the source's own labels, such as "(33)". `notes` are remarks for the referee."""

    refs: Sequence[str]
    title: str
    notes: Sequence[str]


@dataclass(frozen=True)
class TableSpec:
    name: str
    rows: Callable[[], Iterable[Row]]
    label: Label
    headings: Mapping[str, str]


class Proof:
    """An argument: its names, then steps that each use only earlier ones.

    `labels` lists all that the source numbers, for the coverage table. `sections` gives the source's order.
    `tex` is the source's LaTeX, relative to the proof file: a step's `refs` may then be its labels.
    """

    def __init__(
        self,
        title: str,
        source: str = "",
        labels: Sequence[str] = (),
        sections: Sequence[str] = (),
        *,
        tex: str | Path | None = None,
    ) -> None:
        self.title, self.source_text = title, source
        self.tex = None if tex is None else file_beside(sys._getframe(1).f_code.co_filename, tex)
        self.labels, self.sections = several(labels), list(several(sections))
        self.names = Names()
        self._ledger = Ledger(self.names)
        self.steps: Mapping[str, Step] = self._ledger.steps
        self.conclusions: list[str] = []
        self.tables: list[TableSpec] = []
        self.figures: list[Callable[[Mapping[str, Fraction]], Figure]] = []
        self._section = ""

    @property
    def definitions(self) -> list[Definition]:
        return list(self._ledger.definitions.values())

    def section(self, title: str) -> None:
        """What follows belongs to this section of the source."""
        self._section = title
        if title not in self.sections:
            self.sections.append(title)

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

    def variables(self, /, **sorts: str) -> None:
        """Give each name a sort, such as "real", "int", "vector", "random" or "int -> real"."""
        for name, meant in declare(sorts).items():
            if name in self.names.constants or meant not in (self.names.terms.get(name), self.names.symbols.get(name)):
                self.names.declare_sorted(meant)
                if isinstance(meant, Symbol):
                    self._register(meant, {})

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
        if name in (token.text for token in tokenize(text_of(body, self.names.scope())) if token.kind == "name"):
            raise InputError(f"'{name}' cannot be defined by itself. Use proof.quantity, and cite its recurrence.")
        term, hypotheses = self.names.read(body), tuple(map(self.names.claim, several(given)))
        self.names.require_declared_randomness(term, *hypotheses)
        is_whole = integer or is_integer(lower(term))
        sort: Sort = "bool" if term.is_formula else "vector" if term.sort == "vector" else "int" if is_whole else "real"
        symbol = self.names.declare(Declaration("definition", name, parameters, sort, term.random, term, hypotheses))
        if symbol in self.names.checked:
            label = replace(self._label({}), title=f"{name} is well defined")
            check = Step(
                well_defined(symbol), "definition", definition_claim(symbol, term), hypotheses, self.names, label=label
            )
            if self._ledger.add(check, using).almost_surely and sort == "int" and not is_integer(lower(term)):
                raise InputError(
                    f"'{name}' must be an integer at every outcome, but its premises hold only almost surely."
                )
        return self._register(symbol, labels)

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
            self.names.declare(Declaration("source", name, indices, LAWS[law].sort, True, term, law=law)), labels
        )

    def function(
        self, signature: str, *, integer: bool = False, random: bool = False, **labels: Unpack[Labels]
    ) -> None:
        """An arbitrary function. A step about it holds for every function, and `at` can put one in its place."""
        name, parameters = self.names.signature(signature)
        self._register(
            self.names.declare(Declaration("function", name, parameters, "int" if integer else "real", random)), labels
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
        """A particular real quantity that has no formula here. It is random if it reads `sources`, or if `random`."""
        name, parameters = self.names.signature(signature)
        if not all(isinstance(s, Definition) and self.names.kind(s.symbol) == "source" for s in several(sources)):
            raise InputError("'sources' takes what proof.source returned.")
        reads = tuple(source.symbol.name for source in several(sources))
        if reads and random is False:
            raise InputError(f"'{name}' reads a source, so it is random.")
        symbol = self.names.declare(
            Declaration("quantity", name, parameters, "real", bool(random or reads), reads=reads)
        )
        self.names.undeclared.update([symbol] * (random is None and not reads))
        return self._register(symbol, labels, description)

    def step(
        self,
        id: str,
        claim: Written,
        given: Sequence[Written] = (),
        using: Using = (),
        *,
        induction: tuple[str, Written] | None = None,
        result: bool = False,
        conclusion: bool = False,
        may_be_empty: bool = False,
        **labels: Unpack[Labels],
    ) -> Step:
        """A claim to prove from `given` and the premises in `using`.

        `induction=("n", 1)` proves n >= 1 and assumes the step at n - 1. A `result` is a lemma or theorem of the
        source, and a `conclusion` a headline result. A case of a split `may_be_empty`.
        """
        step = self._draft(id, "claim", claim, given, labels, is_result=result or conclusion, may_be_empty=may_be_empty)
        if induction is not None:
            if len(several(induction)) != 2:
                raise InputError('Write induction=(variable, lower bound), as in induction=("n", 1).')
            index, start = self.names.variable(induction[0]), self.names.expression(induction[1])
            if index.op != "int" or index in start.free:
                raise InputError("Induction needs an integer variable, and a lower bound that does not mention it.")
            step = replace(step, induction=(index, start))
        step = self._ledger.add(step, using)
        self.conclusions += [id] * conclusion
        return step

    def cite(
        self,
        id: str,
        claim: Written,
        given: Sequence[Written] = (),
        using: Using = (),
        *,
        source: str,
        independent: Written = None,
        requires: Sequence[Written] = (),
        conclusion: bool = False,
        instances: Sequence[Mapping[str, Written]] = (),
        **labels: Unpack[Labels],
    ) -> Step:
        """A claim taken from `source`. Wherever it is used, the terms of the sum `independent` must be so.

        `requires` lists other such hypotheses, which are checked from the sources: same_law(Y, W), for one.
        """
        total = None if independent is None else self.names.expression(independent)
        if total is not None and (total := lower(total)).op != "sum":
            raise InputError("'independent' takes a finite sum, such as sum(Y(i), i, 1, n).")
        needs = (
            *([call("independent_terms", *total.args)] if total else []),
            *map(self.names.claim, several(requires)),
        )
        step = self._draft(id, "cited", claim, given, labels, source=source, requires=needs, is_result=conclusion)
        step = self._ledger.add(self._with_instances(step, instances), using)
        self.conclusions += [id] * conclusion
        return step

    def test(
        self,
        id: str,
        claim: Written,
        given: Sequence[Written] = (),
        using: Using = (),
        *,
        instances: Sequence[Mapping[str, Written]] = (),
        audit: Audit | None = None,
        reads: Sequence[str] = (),
        **labels: Unpack[Labels],
    ) -> Step:
        """A claim that is only tried: on `instances`, which may also set constants, or by the code `audit`.

        `audit` is given the constants named in `reads`.
        """
        if bool(instances) == (audit is not None):
            raise InputError("A tested step needs either instances or an audit.")
        self.values({name: self.values().get(name) for name in several(reads)})
        step = self._draft(id, "tested", claim, given, labels, audit=audit, audit_reads=several(reads))
        return self._ledger.add(self._with_instances(step, instances), using)

    def table(
        self,
        name: str,
        rows: Callable[[], Iterable[Row]],
        headings: Mapping[str, str] | None = None,
        **labels: Unpack[Labels],
    ) -> None:
        """A table for the report, computed by `rows`. `headings` gives LaTeX to show for the names of columns."""
        self.tables.append(TableSpec(name, rows, self._label(labels), dict(headings or {})))

    def figure(self, draw: Callable[[Mapping[str, Fraction]], Figure]) -> None:
        """An illustration for the report, drawn from the constants' values."""
        self.figures.append(draw)

    def _register(self, symbol: Symbol, labels: Labels, description: str | None = None) -> Definition:
        declared = self.names.declarations[symbol]
        is_formula = declared.kind == "definition"
        words = description if description is not None else "" if is_formula else described(declared)
        statement = declared.body if is_formula and declared.body else symbol()
        definition = self._ledger.definitions[symbol.name] = Definition(
            symbol, statement, declared.given, self._label(labels), words
        )
        return definition

    def _label(self, labels: Labels) -> Label:
        for key in labels.keys() - Labels.__annotations__.keys():
            known = [*Labels.__annotations__, "given", "using", "induction", "result", "conclusion"]
            if key in known:
                raise InputError(f"The option '{key}' is for proof.step, and means nothing here.")
            raise InputError(f"There is no option '{key}'.{suggestion(key, known)}")
        frame = sys._getframe()
        while frame.f_back and frame.f_globals is globals():
            frame = frame.f_back
        refs, notes = (tuple(map(str, several(texts))) for texts in (labels.get("refs", ()), labels.get("notes", ())))
        return Label(refs, str(labels.get("title", "")), notes, self._section, frame.f_code.co_filename, frame.f_lineno)

    def _draft(self, id: str, kind: Any, claim: Written, given: Sequence[Written], labels: Labels, **rest: Any) -> Step:
        hypotheses = tuple(map(self.names.claim, several(given)))
        return Step(id, kind, self.names.claim(claim), hypotheses, self.names, label=self._label(labels), **rest)

    def _with_instances(self, step: Step, instances: Sequence[Mapping[str, Written]]) -> Step:
        free = {
            v.value: Constant(v.value, Fraction(0), integer=v.op == "int")
            for v in self.names.free_variables(*step.written)
        }
        known = free | self.names.constants
        for instance in several(instances):
            for name in sorted(instance.keys() - known.keys()):
                raise InputError(f"Step '{step.id}' has no variable or constant '{name}'.{suggestion(name, known)}")
            for name in sorted(free.keys() - instance.keys()):
                raise InputError(f"An instance of '{step.id}' gives no value for '{name}'.")
        exact = ({name: known[name].checked(x) for name, x in instance.items()} for instance in several(instances))
        return replace(step, instances=tuple(exact))
