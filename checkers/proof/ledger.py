"""The steps of a proof in order. A step can rest only on earlier ones, so no argument is circular."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from checkers.language.errors import InputError, suggestion
from checkers.language.terms import Symbol
from checkers.proof.names import Names, symbols_in
from checkers.proof.reading import several
from checkers.proof.steps import Definition, Premise, Step, Use

Using = Sequence[Step | Premise | Definition | str]


def well_defined(symbol: Symbol) -> str:
    """The id of the step, if one is needed, that checks a definition."""
    return f"define-{symbol.name}"


class Ledger:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.steps: dict[str, Step] = {}
        self.definitions: dict[str, Definition] = {}
        self.definitions_beneath: dict[str, frozenset[str]] = {}

    def add(self, step: Step, using: Using) -> Step:
        if not isinstance(step.id, str) or not step.id.strip():
            raise InputError("A step's first argument is its id, a short text.")
        items = [self._named(item, step.id) if isinstance(item, str) else item for item in several(using)]
        unfolds = tuple(item.symbol for item in items if isinstance(item, Definition))
        for symbol in unfolds:
            if symbol not in self.names.meanings:
                raise InputError(f"'{symbol.name}' has no defining formula in this proof.")
        uses = [use for item in items if not isinstance(item, Definition) for use in self._resolve(item)]
        # Under the other laws every outcome has a positive probability, so "almost surely" is "always".
        may_be_continuous = any(source.law == "any" for source in self.names.sources.values())
        is_random = any(t.random for t in (step.claim, *step.given))
        almost_surely = may_be_continuous and is_random and any(use.almost_surely for use in uses)
        step = replace(step, uses=tuple(uses), unfolds=unfolds, almost_surely=almost_surely)
        named = list(dict.fromkeys(self._adopt(use.step) for use in uses if use.step))
        # A step also rests on each name in it being well defined. Only checks that it would not reach are listed.
        defined = [id for s in symbols_in(*self.names.beneath(*step.terms)) if (id := well_defined(s)) in self.steps]
        reached = self._reached([*named, *defined])
        return self._store(replace(step, premises=(*named, *(id for id in defined if id not in {*reached, *named}))))

    def _reached(self, ids: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self.definitions_beneath[id] for id in ids))

    def _named(self, name: str, user: str) -> Step | Definition:
        if name == user:
            raise InputError(f"Step '{user}' uses itself. For an induction, write induction=(variable, start).")
        if found := self.steps.get(name) or self.definitions.get(name):
            return found
        if any(sign in name for sign in "<>="):
            raise InputError(f"'{name}' is no step's id. A hypothesis goes in given, and a claim in by.have(...).")
        raise InputError(f"No earlier step is called '{name}'.{suggestion(name, [*self.steps, *self.definitions])}")

    def _resolve(self, premise: object) -> list[Use]:
        if not isinstance(premise, Step | Premise):
            raise InputError(f"'using' takes steps, definitions and rules, not {type(premise).__name__}.")
        return (premise.at() if isinstance(premise, Step) else premise).resolve(self.names)

    def _adopt(self, premise: Step) -> str:
        """A fact from a library joins the proof when it is first used."""
        if self.steps.get(premise.id) is not premise:
            foreign = premise.names
            is_general = not (foreign.constants or foreign.meanings or foreign.sources or foreign.reads)
            if premise.kind != "cited" or premise.premises or not is_general:
                raise InputError(f"Step '{premise.id}' belongs to another proof.")
            self._store(premise)
        return premise.id

    def _store(self, step: Step) -> Step:
        if step.id in self.steps:
            raise InputError(f"Two steps have the id '{step.id}'.")
        self.steps[step.id] = step
        checks = (id for id in step.premises if self.steps[id].kind == "definition")
        self.definitions_beneath[step.id] = self._reached(step.premises).union(checks)
        return step
