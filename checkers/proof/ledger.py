"""The steps of a proof in order. A step can rest only on earlier ones, so no argument is circular."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import cast

from checkers.kernel.signature import symbols_in, well_defined
from checkers.kernel.statements import parameters_of
from checkers.language.errors import InputError
from checkers.language.terms import ONE, TRUE, Symbol, Term, subterms
from checkers.messages import suggestion
from checkers.proof.instances import adopt
from checkers.proof.names import Names
from checkers.proof.reading import several
from checkers.proof.steps import Definition, Premise, Step
from checkers.proof.working import Use, Working

Using = Sequence[Step | Premise | Definition | str] | Step | Premise | Definition


class Ledger:
    def __init__(self, names: Names, side_condition: Callable[..., Term]) -> None:
        self.names, self.side_condition = names, side_condition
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
        premises = [item for item in items if not isinstance(item, Definition)]
        uses = [replace(use, premise=i) for i, item in enumerate(premises) for use in self._resolve(item, taken)]
        if step.kind != "definition" and (apart := self.side_condition(*step.written)) != TRUE:
            working = Working(self.names)
            working.label, working.is_private = "that the row replaced is no test point", True
            working.use("restated", apart)
            uses.append(replace(working.uses[0], premise=len(premises)))
        self.names.require_declared_randomness(*step.written, *(use.fact for use in uses if not use.is_private))
        step = replace(step, uses=tuple(uses), unfolds=unfolds, declared=len(self.names.symbols))
        bare = (item.id for item in premises if isinstance(item, Step))
        named = list(dict.fromkeys([*(use.step.id for use in uses if use.step), *bare]))
        # A step also rests on each name in it being well defined. Only checks that it would not reach are listed.
        defined = [id for s in symbols_in(*self.names.beneath(*step.terms)) if (id := well_defined(s)) in self.steps]
        reached = self._reached([*named, *defined])
        ids = (*named, *(id for id in defined if id not in {*reached, *named}))
        step = replace(step, premises=ids)
        step = replace(step, almost_surely=self._is_almost_sure(step), citations=self._joined(step, ids))
        self.names.add(step)
        checks = (id for id in ids if self.steps[id].kind == "definition")
        self.definitions_beneath[step.id] = self._reached(ids).union(checks)
        return step

    def _is_almost_sure(self, step: Step) -> bool:
        if all(map(self.names.meanings_at().is_finitary, step.written)):
            return False
        kinds = map(self.names.kind, symbols_in(*self.names.beneath(*step.written)))
        if "variable" in kinds or any(use.instance.almost_surely for use in step.uses):
            return True
        # What search will find is not known yet. It may include a conditional mean, or an event of probability 1.
        inside = subterms(*self.names.beneath(*step.written)) if self.names.is_auto and step.kind == "claim" else ()
        return any(t.op == "average" for t in inside) or (
            self.names.is_auto and any(h.op == "eq" and h.args[0].op == "P" and h.args[1] == ONE for h in step.given)
        )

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
        if isinstance(premise, Premise):
            return premise.resolve(self.names, taken)
        if premise.names is not self.names and any(isinstance(p, Symbol) for p in parameters_of(premise).values()):
            adopt(Working(self.names), premise)  # a library's fact says nothing until search says what it is about
            return []
        return [replace(use, bare=premise.id) for use in premise.at().resolve(self.names, taken)]
