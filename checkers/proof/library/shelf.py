"""A proof whose steps any other proof may use."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from checkers.language.terms import Term, abstracted
from checkers.proof.ledger import Using
from checkers.proof.logic import rule
from checkers.proof.proof import Proof
from checkers.proof.steps import Premise, Step
from checkers.proof.working import Working
from checkers.results import LEMMA_PREFIX, requirement_note


class Shelf(Proof):
    """Its names are all arbitrary, so that each step means the same in every proof."""

    def __init__(self, title: str, /, **sorts: str) -> None:
        super().__init__(title)
        self.names.is_library = True
        self.section("Textbook facts")
        self.variables(**sorts)

    def fact(
        self,
        id: str,
        title: str,
        claim: str,
        given: Sequence[str] = (),
        using: Using = (),
        *,
        source: str = "",
        requires: Sequence[str] = (),
        induction: tuple[str, str] | None = None,
    ) -> Step:
        """`requires` lists the hypotheses that are checked from the sources, such as independence."""
        needs = tuple(map(self.names.claim, requires))
        step = self._draft(id, "claim", claim, given, {"title": title}, source=source, requires=needs)
        frame = sys._getframe(1 + id.startswith(LEMMA_PREFIX))
        label = replace(
            step.label, notes=requirement_note(map(str, needs)), file=frame.f_code.co_filename, line=frame.f_lineno
        )
        start = induction and (self.names.variable(induction[0]), self.names.expression(induction[1]))
        return self._ledger.add(replace(step, label=label, induction=start), using)

    def lemma(
        self,
        name: str,
        title: str,
        claim: str,
        given: Sequence[str] = (),
        using: Using = (),
        induction: tuple[str, str] | None = None,
    ) -> Step:
        """A step that serves only the facts. Its id cannot meet one of the user's."""
        return self.fact(LEMMA_PREFIX + name, title, claim, given, using, induction=induction)


def axiom(name: str, *terms: str) -> Premise:
    """An instance of one of the kernel's axioms. Write a function as "i -> body"."""

    def read(w: Working, text: str) -> Term:
        *variables, body = text.split(" -> ")
        return abstracted(w.read(body), *map(w.names.variable, variables))

    return rule(f"a condition of {name}", lambda w: w.use(name, *(read(w, text) for text in terms)))
