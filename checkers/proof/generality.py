"""Where a citation about an arbitrary function is taken to hold of others too.

Until then it speaks of that one function, and `f(x) <= 1` is no contradiction.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import cast

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import lower
from checkers.kernel.statements import STEP, parameters_of
from checkers.language.terms import Symbol, Term, abstracted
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
            for symbol, value in _replacements(premise, lemma, names):
                if cited := [s.id for s in _may_rest_on(premise, names) if symbol in _cited_functions(s)]:
                    ids.update(cited)
                    functions[symbol] = value
    return ids, functions


def _steps(names: Names) -> dict[str, Step]:
    return cast(dict[str, Step], names.statements)


@lru_cache(maxsize=1 << 10)
def _cited_functions(step: Step) -> list[Symbol]:
    return step.names.arbitrary_in(*step.written) if step.kind == "cited" and not step.names.is_library else []


def _replacements(premise: Step, lemma: Lemma, names: Names) -> Iterator[tuple[Symbol, Term]]:
    known = parameters_of(premise)
    for name, value in zip(lemma.terms[::2], lemma.terms[1::2], strict=True):
        if isinstance(symbol := known[name.value], Symbol):
            is_kept = canonical(lower(value)) == canonical(abstracted(symbol(), *symbol.parameters))
            if premise.names is not names or not is_kept:
                yield symbol, value


def _beneath(names: Names, ids: Iterable[str]) -> list[Step]:
    wanted = set(ids)
    for step in reversed(_steps(names).values()):
        wanted.update(step.premises if step.id in wanted else ())
    return [step for step in _steps(names).values() if step.id in wanted]


def _may_rest_on(premise: Step, names: Names) -> list[Step]:
    """With `auto`, what another step's search has used is not known here."""
    if names.is_auto and premise.kind == "claim":
        return list(takewhile(lambda step: step is not premise, _steps(names).values()))
    return _beneath(names, [premise.id])
