"""The earlier steps that a goal may use, by the names in them. Each is made a pattern only when asked for."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from checkers.kernel.certificate import MALFORMED, Lemma, Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.kernel.signature import symbols_in
from checkers.kernel.statements import STEP, Context, Statement
from checkers.language.terms import Term, subterms
from checkers.search.premises import patterns
from checkers.search.premises.matching import Binding, verbatim
from checkers.search.premises.patterns import Pattern
from checkers.search.premises.shapes import RELATIONS, head, is_named, literals
from checkers.search.relaxation import Hints

_AGE_COST, _UNNAMED_COST, _TESTED_COST, _FUNCTION_COST, _LIBRARY_COST = 0.06, 0.1, 2, 0.8, 0.2
_NAMED_SHARE = 0.5


class Catalogue:
    def __init__(self, kernel: Context, hints: Hints) -> None:
        self.kernel, self.named = kernel, {*hints.steps, *hints.favoured}
        signature = kernel.meanings.signature
        ids = filter(kernel.may_use, signature.statements if hints.is_auto else hints.steps)
        self._statements = [signature.statements[id] for id in ids]
        self._by_head: dict[str, list[Statement]] = defaultdict(list)
        self._triggers: dict[str, list[tuple[Pattern, Term, float]]] = {}
        for statement in self._statements:
            for name in _heads(statement):
                self._by_head[name].append(statement)

    def speaks_of(self, atom: Term) -> bool:
        return any(s.kind != "definition" and atom.value in symbols_in(s.claim) for s in self._by_head[head(atom)])

    def latest_about(self, claim: Term) -> list[str]:
        """The last of the author's steps that speaks of every name in the claim, if there is one."""
        signature, names = self.kernel.meanings.signature, set(symbols_in(claim))
        own = (s for s in self._statements if s.names is signature and s.kind != "definition")
        return [s.id for s in own if names and names <= set(symbols_in(s.claim))][-1:]

    def about(self, atom: Term) -> list[tuple[Pattern, Term, float]]:
        """Each pattern with a trigger that the atom may match, and its cost."""
        if (name := head(atom)) not in self._triggers:
            found = (pair for statement in self._by_head[name] for pair in self._patterns(statement))
            self._triggers[name] = [(p, t, cost) for p, cost in found for t in p.triggers if head(t) == name]
        return self._triggers[name]

    def by_form(self, claim: Term) -> Iterator[tuple[Pattern, Binding, float]]:
        """Each step of plain arithmetic with a side that is written like one of the claim's."""
        sides = [side for part, _ in literals(claim) if part.op in RELATIONS for side in part.args]
        for statement in dict.fromkeys(s for side in sides if side.args for s in self._by_head[side.op]):
            for pattern, cost in self._patterns(statement) if is_core(lower(statement.claim)) else ():
                found = (verbatim(own, side, {}) for own in pattern.sides for side in sides)
                yield from ((pattern, binding, cost) for binding in found if binding)

    def share(self, lemma: str) -> float:
        """Of the usual surcharges. A step that the author names is wanted, whatever else it speaks of."""
        return _NAMED_SHARE if lemma.removeprefix(STEP) in self.named else 1

    def as_written(self) -> Iterator[tuple[Lemma, float]]:
        for statement in self._statements:
            found = ((patterns.as_written(pattern), cost) for pattern, cost in self._patterns(statement))
            yield from ((lemma, cost) for lemma, cost in found if lemma)

    def _patterns(self, statement: Statement) -> Iterator[tuple[Pattern, float]]:
        """The steps that the author names cost least, and then the latest."""
        signature, is_wanted = self.kernel.meanings.signature, statement.id in self.named
        own, is_ours = signature.positions.get(self.kernel.statement.id, 0), statement.names is signature
        age = _UNNAMED_COST + _AGE_COST * math.log2(max(1, own - signature.positions[statement.id]))
        cost = 0 if is_wanted else (age if is_ours else _LIBRARY_COST) + _TESTED_COST * (statement.kind == "tested")
        for replaces_functions in (False, True) if statement.kind != "definition" else ():
            with suppress(Rejected, *MALFORMED):
                if found := patterns.of_step(statement, self.kernel.meanings, replaces_functions):
                    yield found, cost + _FUNCTION_COST * (replaces_functions and is_ours and not is_wanted)


@lru_cache(maxsize=1 << 12)
def _heads(statement: Statement) -> tuple[str, ...]:
    """All that its triggers can have. Those of a step about names are names, unless these stand for any function."""
    claimed, assumed = (list(subterms(*map(lower, t))) for t in ([statement.claim], statement.given))
    terms = [t for t in (*claimed, *(t for t in assumed if t.op == "app")) if t.args or t.op == "app"]
    is_about_names = any(t.op == "app" for t in claimed) and not statement.names.arbitrary_in(statement.claim)
    return tuple(dict.fromkeys(head(t) for t in terms if is_named(t) or not is_about_names))
