"""The steps of a proof in order. A step can rest only on earlier ones, so no argument is circular."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from checkers.kernel.signature import symbols_in, well_defined
from checkers.language.errors import InputError, suggestion
from checkers.language.terms import Term
from checkers.proof.names import Names
from checkers.proof.reading import several
from checkers.proof.steps import Definition, Premise, Step
from checkers.proof.working import Use

Using = Sequence[Step | Premise | Definition | str]


class Ledger:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.steps = cast(dict[str, Step], names.statements)
        self.definitions: dict[str, Definition] = {}
        self.definitions_beneath: dict[str, frozenset[str]] = {}
        self.citations_beneath: dict[str, frozenset[str]] = {}

    def add(self, step: Step, using: Using) -> Step:
        if not isinstance(step.id, str) or not step.id.strip():
            raise InputError("A step's first argument is its id, a short text.")
        items = [self._named(item, step.id) if isinstance(item, str) else item for item in several(using)]
        unfolds = tuple(item.symbol for item in items if isinstance(item, Definition))
        for symbol in unfolds:
            if self.names.kind(symbol) not in ("definition", "recurrence"):
                raise InputError(f"'{symbol.name}' has no defining formula in this proof.")
        taken = (*step.given, *step.requires, *([step.claim, step.induction[0]] if step.induction else []))
        premises = (item for item in items if not isinstance(item, Definition))
        uses = [replace(use, premise=i) for i, item in enumerate(premises) for use in self._resolve(item, taken)]
        self.names.require_declared_randomness(*step.written, *(use.fact for use in uses if not use.is_private))
        step = replace(step, uses=tuple(uses), unfolds=unfolds, declared=len(self.names.symbols))
        named = list(dict.fromkeys(use.step.id for use in uses if use.step))
        # A step also rests on each name in it being well defined. Only checks that it would not reach are listed.
        defined = [id for s in symbols_in(*self.names.beneath(*step.terms)) if (id := well_defined(s)) in self.steps]
        reached = self._reached([*named, *defined])
        ids = (*named, *(id for id in defined if id not in {*reached, *named}))
        step = replace(step, premises=ids, almost_surely=self._is_almost_sure(step), citations=self._joined(step, ids))
        self.names.add(step)
        checks = (id for id in ids if self.steps[id].kind == "definition")
        self.definitions_beneath[step.id] = self._reached(ids).union(checks)
        return step

    def _is_almost_sure(self, step: Step) -> bool:
        if all(map(self.names.meanings_at().is_finitary, step.written)):
            return False
        kinds = map(self.names.kind, symbols_in(*self.names.beneath(*step.written)))
        return "variable" in kinds or any(use.instance.almost_surely for use in step.uses)

    def _joined(self, step: Step, premises: Sequence[str]) -> tuple[str, ...]:
        """The author's own citations that may contradict each other here, and have not met beneath this step."""
        parts = [self.citations_beneath.get(id, frozenset()) for id in premises]
        is_about_names = step.kind == "cited" and symbols_in(*step.written)
        self.citations_beneath[step.id] = found = frozenset([step.id] if is_about_names else []).union(*parts)
        is_new = found not in parts or not found.isdisjoint(premises)
        return tuple(sorted(found)) if is_new else ()

    def _reached(self, ids: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self.definitions_beneath.get(id, ()) for id in ids))

    def _named(self, name: str, user: str) -> Step | Definition:
        if name == user:
            raise InputError(f"Step '{user}' uses itself. For an induction, write induction=(variable, start).")
        if found := self.steps.get(name) or self.definitions.get(name):
            return found
        if any(sign in name for sign in "<>="):
            raise InputError(f"'{name}' is no step's id. A hypothesis goes in given, and a claim in by.have(...).")
        raise InputError(f"No earlier step is called '{name}'.{suggestion(name, [*self.steps, *self.definitions])}")

    def _resolve(self, premise: object, taken: Sequence[Term]) -> list[Use]:
        if not isinstance(premise, Step | Premise):
            raise InputError(f"'using' takes steps, definitions and rules, not {type(premise).__name__}.")
        return (premise.at() if isinstance(premise, Step) else premise).resolve(self.names, taken)
