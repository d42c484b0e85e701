"""With `auto`, search may use the library's facts. Those that it does use join the proof, ahead of every step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from checkers.language.terms import subterms
from checkers.proof.names import Names
from checkers.proof.steps import Step
from checkers.results import LEMMA_PREFIX

_FIRST = -1  # the position of a fact that any step may use


@cache
def library() -> dict[str, Step]:
    """The facts and the steps that prove them, premises first."""
    from checkers import facts  # most proofs never need it

    shelves = (fact.names for name in facts.__all__ if isinstance(fact := getattr(facts, name), Step))
    steps = (step for names in dict.fromkeys(shelves) for step in names.statements.values())
    return {step.id: step for step in steps if isinstance(step, Step)}


@contextmanager
def library_in_reach(step: Step) -> Iterator[None]:
    """For as long as a step about chance is being checked."""
    names = step.names
    is_wanted = names.is_auto and any(t.op in ("P", "E") for t in subterms(*names.beneath(*step.written)))
    before = dict(names.statements), dict(names.positions)
    try:
        _put_first(names, [id for id in library() if not id.startswith(LEMMA_PREFIX)] if is_wanted else ())
        yield
    finally:
        for table, old in zip((names.statements, names.positions), before, strict=True) if is_wanted else ():
            table.clear()  # type: ignore[attr-defined]
            table.update(old)  # type: ignore[attr-defined]


def join(names: Names, ids: Iterable[str]) -> None:
    """Put first those of these steps that are the library's, and the steps that prove them."""
    found = {id for id in ids if id not in names.statements or names.statements[id].names is not names}
    for fact in reversed(library().values()) if names.is_auto and found else ():
        found.update(fact.premises if fact.id in found else ())
    _put_first(names, found)


def _put_first(names: Names, ids: Iterable[str]) -> None:
    """A step of the proof's own keeps its id."""
    foreign = {id for id in ids if id not in names.statements or names.statements[id].names is not names}
    if names.is_auto and foreign:
        wanted = foreign | {id for id, position in names.positions.items() if position == _FIRST}
        first = {id: fact for id, fact in library().items() if id in wanted and names.statements.get(id, fact) is fact}
        statements = {**first, **names.statements}
        names.statements.clear()
        names.statements.update(statements)
        names.positions.update(dict.fromkeys(first, _FIRST))
