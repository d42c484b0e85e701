"""The `Proof` that a proof file builds."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Unpack

from checkers.kernel.lowering import lower
from checkers.kernel.obligations import links
from checkers.language.errors import InputError
from checkers.language.terms import Term, call
from checkers.messages import suggestion
from checkers.proof.declarations import Declarations, Labels
from checkers.proof.ledger import Using
from checkers.proof.names import Constant
from checkers.proof.reading import Written, file_beside, several
from checkers.proof.shorthand import reasons_in
from checkers.proof.steps import Audit, Label, Step
from checkers.results import Figure

Row = Mapping[str, int | str]


@dataclass(frozen=True)
class TableSpec:
    name: str
    rows: Callable[[], Iterable[Row]]
    label: Label
    headings: Mapping[str, str]


class Proof(Declarations):
    """An argument: its names, then steps that each use only earlier ones.

    `labels` lists all that the source numbers, for the coverage table. `sections` gives the source's order.
    `tex` is the source's LaTeX, relative to the proof file: a step's `refs` may then be its labels.
    With `auto`, a step may use any earlier step or library fact without naming it.
    """

    def __init__(
        self,
        title: str,
        source: str = "",
        labels: Sequence[str] = (),
        sections: Sequence[str] = (),
        *,
        tex: str | Path | None = None,
        auto: bool = False,
    ) -> None:
        self.title, self.source_text = title, source
        self.tex = None if tex is None else file_beside(sys._getframe(1).f_code.co_filename, tex)
        self.labels, self.sections = several(labels), list(several(sections))
        super().__init__()
        self.names.is_auto = bool(auto)
        self.steps: Mapping[str, Step] = self._ledger.steps
        self.conclusions: list[str] = []
        self.tables: list[TableSpec] = []
        self.figures: list[Callable[[Mapping[str, Fraction]], Figure]] = []

    def section(self, title: str) -> None:
        """What follows belongs to this section of the source."""
        self._section = title
        if title not in self.sections:
            self.sections.append(title)

    def step(
        self,
        id: str,
        claim: Written,
        given: Sequence[Written] = (),
        using: Using = (),
        *,
        induction: tuple[str, Written] | None = None,
        strong: bool = False,
        result: bool = False,
        conclusion: bool = False,
        may_be_empty: bool = False,
        **labels: Unpack[Labels],
    ) -> Step:
        """A claim to prove from `given` and the premises in `using`.

        `induction=("n", 1)` proves n >= 1 and assumes the step at n - 1 or, if `strong`, at every smaller n and
        every value of the other variables that are not fixed. A `result` is a lemma or theorem of the
        source, and a `conclusion` a headline result. A case of a split `may_be_empty`.
        """
        step = self._draft(id, "claim", claim, given, labels, is_result=result or conclusion, may_be_empty=may_be_empty)
        if induction is not None:
            if len(several(induction)) != 2:
                raise InputError('Write induction=(variable, lower bound), as in induction=("n", 1).')
            index, start = self.names.variable(induction[0]), self.names.expression(induction[1])
            if index.op != "int" or index in start.free:
                raise InputError("Induction needs an integer variable, and a lower bound that does not mention it.")
            step = replace(
                step, induction=(index, start), strong=self._left_free(step, index, start) if strong else None
            )
        elif strong:
            raise InputError("strong=True needs induction=(variable, lower bound).")
        step = self._ledger.add(step, [*several(using), *self._named_in(step.label.reasons, several(using))])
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

    def _draft(self, id: str, kind: Any, claim: Written, given: Sequence[Written], labels: Labels, **rest: Any) -> Step:
        hypotheses = (*self._standing, *(h for h in map(self.names.claim, several(given)) if h not in self._standing))
        term, label = self.names.claim(claim), replace(self._label(labels), reasons=self._reasons(claim))
        return Step(id, kind, term, hypotheses, self.names, label=label, **rest)

    def _reasons(self, claim: Written) -> tuple[tuple[int, str], ...]:
        """A reason belongs to the last link that has been written in full before it."""
        found, link = [], 0
        for before, reason in reasons_in(claim if isinstance(claim, str) else ""):
            with suppress(InputError):
                link = len(links(self.names.claim(before))) - 1
            found.append((link, reason))
        return tuple(found)

    def _named_in(self, reasons: Iterable[tuple[int, str]], using: Sequence[object]) -> list[Step]:
        """The earlier steps whose id or label the reasons mention."""
        text = " ".join(reason for _, reason in reasons)

        def is_named(step: Step) -> bool:
            names = (name for name in (step.id, *step.label.refs) if name in text)
            return any(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text) for name in names)

        return [s for s in self.steps.values() if text and is_named(s) and s not in using and s.id not in using]

    def _left_free(self, step: Step, index: Term, start: Term) -> tuple[Term, ...]:
        """What holds almost surely for each real x does not for all at once, so there only integers are left free."""
        others = [
            v for v in self.names.free_variables(*step.written) if v not in (index, *start.free, *self.names.fixed)
        ]
        is_plain = all(map(self.names.meanings_at().is_finitary, step.written))
        return tuple(v for v in others if is_plain or v.op == "int")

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
