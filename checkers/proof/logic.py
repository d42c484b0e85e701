"""Rules of logic: intermediate claims and case splits."""

from checkers.language.errors import InputError
from checkers.language.terms import TRUE, Term, conj, disj
from checkers.proof.names import Names
from checkers.proof.reading import Written
from checkers.proof.reasoning import Working, rule
from checkers.proof.steps import Premise, Step, Use


def have(claim: Written) -> Premise:
    """Prove a claim from the premises before this one, then use it. It may be a forall(...) or P(...) == 1."""

    def work(w: Working) -> tuple[Term, list[Term]]:
        formula = w.head(w.event(claim))
        return formula, [formula]

    return rule("the intermediate claim", work)


def cases(*premises: Step | Premise) -> Premise:
    """Use each step where its hypotheses hold, and prove that these cases cover the range."""
    if not all(isinstance(p, Step | Premise) for p in premises):
        raise InputError("by.cases takes steps, one for each case.")

    def resolve(names: Names) -> list[Use]:
        each = [(p.at() if isinstance(p, Step) else p).resolve(names) for p in premises]
        cover = disj(*(conj(*(c for use in uses for c in use.conditions)) for uses in each))
        return [*(use.conditional() for uses in each for use in uses), Use("the cases' cover", TRUE, (cover,))]

    return Premise(resolve)
