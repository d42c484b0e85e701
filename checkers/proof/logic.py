"""Rules of logic: intermediate claims and case splits."""

from collections.abc import Callable

from checkers.kernel.derivation import expectation_in
from checkers.language.errors import InputError
from checkers.language.terms import conj, disj
from checkers.proof.instances import from_sources
from checkers.proof.reading import Written
from checkers.proof.steps import Premise, Step
from checkers.proof.working import Working


def rule(label: str, work: Callable[[Working], object]) -> Premise:
    """The label says, in a message, what the rule's conditions are about."""

    def labelled(w: Working) -> None:
        w.label = label
        work(w)

    return Premise(labelled)


def have(claim: Written) -> Premise:
    """Prove a claim from the premises before this one, then use it. It may be a forall(...) or P(...) == 1."""

    def work(w: Working) -> None:
        from_sources(w, formula := w.head(w.event(claim)))
        w.use("restated", formula)

    return rule("the intermediate claim", work)


def cases(*premises: Step | Premise) -> Premise:
    """Use each step where its hypotheses hold, and prove that these cases cover the range."""
    if not all(isinstance(p, Step | Premise) for p in premises):
        raise InputError("by.cases takes steps, one for each case.")

    def work(w: Working) -> None:
        each = [(p.at() if isinstance(p, Step) else p).resolve(w.names, w.taken) for p in premises]
        w.uses += (use.conditional() for uses in each for use in uses)
        needs = ([c for use in uses for c in use.conditions if not expectation_in(c)] for uses in each)
        with w.aside():
            w.use("restated", disj(*(conj(*conditions) for conditions in needs)))

    return rule("the cases' cover", work)
