"""Builds a step's outline, line by line. The rules in `by` are derived here from the axioms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from checkers.kernel import lemmas
from checkers.kernel.certificate import Lemma, Rejected
from checkers.kernel.derivation import Line
from checkers.kernel.lowering import lower
from checkers.kernel.statements import Instance
from checkers.language.errors import InputError
from checkers.language.terms import TRUE, Operand, Term, as_term, conj, conjuncts, extent, fresh, implies, negate
from checkers.proof.names import Names
from checkers.proof.reading import Written

if TYPE_CHECKING:
    from checkers.proof.steps import Step


@dataclass(frozen=True)
class Use:
    """A line of an outline, with what it is for and what the kernel will make of it."""

    label: str
    line: Line
    instance: Instance
    step: Step | None = None
    is_private: bool = False  # only the later lines of its own premise need its fact
    is_glue: bool = False  # its conditions follow from the earlier lines of its own premise
    premise: int = 0  # its place in the `using` list
    bare: str = ""  # the step, if that entry is just a step. Its line stays only if it applies as it is written

    @property
    def conditions(self) -> tuple[Term, ...]:
        needs = () if self.line.is_conditional else conjuncts(*self.instance.conditions)
        return tuple(implies(self.line.guard, need) for need in needs)

    @property
    def fact(self) -> Term:
        return implies(conj(self.line.guard, *self.instance.conditions * self.line.is_conditional), self.instance.fact)

    def under(self, guard: Term) -> Use:
        return replace(self, line=self.line._replace(guard=conj(guard, self.line.guard)))

    def conditional(self) -> Use:
        return replace(self, line=self.line._replace(is_conditional=True), is_private=False)


class Working:
    """One premise, as it is turned into lines."""

    def __init__(self, names: Names, taken: tuple[Term, ...] = ()) -> None:
        self.names, self.meanings, self.taken = names, names.meanings_at(), taken
        self.uses: list[Use] = []
        self.label, self.guard, self.is_private = "", TRUE, False

    def read(self, written: Written) -> Term:
        return lower(self.names.read(written))

    def event(self, written: Written) -> Term:
        return lower(self.names.claim(written))

    def number(self, written: Written) -> Term:
        return lower(self.names.expression(written))

    def instance(self, name: str, *terms: Operand) -> Instance:
        try:
            return lemmas.parts(Lemma(name, tuple(map(as_term, terms))), self.meanings)
        except Rejected as error:
            raise InputError(f"This rule does not apply to {terms[0]}: {error}.") from error

    def use(self, name: str, *terms: Operand, is_conditional: bool = False, step: Step | None = None) -> Term:
        """Add an instance of an axiom, and return its fact."""
        line = Line(Lemma(name, tuple(map(as_term, terms))), self.guard, is_conditional)
        self.uses.append(use := Use(self.label, line, self.instance(name, *terms), step, self.is_private))
        return use.instance.fact

    @contextmanager
    def aside(self, guard: Term = TRUE, is_private: bool = True) -> Iterator[None]:
        """Lines that serve only the rest of this premise, and only where the guard holds."""
        before = self.guard, self.is_private
        self.guard, self.is_private = conj(self.guard, lower(guard)), is_private or self.is_private
        yield
        self.guard, self.is_private = before

    @contextmanager
    def each(self, binder: Term, index: Term) -> Iterator[None]:
        with self.aside(extent(binder, index)):
            yield

    def index(self, binder: Term, *others: Term) -> Term:
        """A variable for a binder's range. It keeps the author's name if it can, since premises may speak of that."""
        return fresh(binder.args[1].value, binder.args[1].op, [binder, *others, self.guard, *self.taken])

    def conclude(self, fact: Term) -> None:
        """What follows from this premise's lines by linear arithmetic."""
        self.use("restated", fact)
        self.uses[-1] = replace(self.uses[-1], is_glue=True)

    def head(self, term: Term, *ops: str) -> Term:
        """The term with names at its top replaced by their meaning. With `ops`, it must then be one of those."""
        if term.op == "not":
            term = negate(self.head(term.args[0]))
        elif self.meanings.is_defined(term):
            self.use("definition", term, is_conditional=True)
            term = self.head(self.meanings.body(term))
        if ops and term.op not in ops:
            raise InputError(f"This rule needs {' or '.join(f'{op}(...)' for op in ops)}, but got {term}.")
        return term
