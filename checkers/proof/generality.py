"""Where a citation about an arbitrary function is taken to hold of others too.

Until then it speaks of that one function, and `f(x) <= 1` is no contradiction.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import cast

from checkers.kernel.certificate import Lemma
from checkers.kernel.statements import STEP, replacements
from checkers.language.terms import Symbol, Term
from checkers.proof.names import Names
from checkers.proof.steps import Step


def generalised_citations(step: Step, found: Iterable[Lemma]) -> tuple[set[str], dict[Symbol, Term]]:
    """The citations whose functions are replaced, in this step or beneath it, and what replaces those.

    `found` are the instances of earlier steps that search has added.
    """
    names, ids, functions = step.names, set[str](), dict[Symbol, Term]()
    if any(_cited_functions(each) for each in _steps(names).values() if each.kind == "cited"):
        found = list(found)
        below = _beneath(names, [*step.premises, *(lemma.name.removeprefix(STEP) for lemma in found)])
        own = (each for each in (*below, step) if each.names is names)
        written = (use.line.lemma for each in own for use in each.uses if use.step)
        for lemma in (*written, *found):
            premise = _steps(names)[lemma.name.removeprefix(STEP)]
            for symbol, value in replacements(premise, lemma.terms, names):
                if cited := [s.id for s in _may_rest_on(premise, names) if symbol in _cited_functions(s)]:
                    ids.update(cited)
                    functions[symbol] = value
    return ids, functions


def _steps(names: Names) -> dict[str, Step]:
    return cast(dict[str, Step], names.statements)


@lru_cache(maxsize=1 << 10)
def _cited_functions(step: Step) -> list[Symbol]:
    return step.names.arbitrary_in(*step.written) if step.kind == "cited" and not step.names.is_library else []


def _beneath(names: Names, ids: Iterable[str]) -> list[Step]:
    wanted = set(ids)
    for step in reversed(_steps(names).values()):
        wanted.update(step.premises if step.id in wanted else ())
    return [step for step in _steps(names).values() if step.id in wanted]


def _may_rest_on(premise: Step, names: Names) -> list[Step]:
    """With `auto`, what another step's search has used is not known here."""
    if names.is_auto and premise.kind == "claim" and premise.names is names:
        return list(takewhile(lambda step: step is not premise, _steps(names).values()))
    return _beneath(names, [premise.id])
