"""The atoms that have occurred, what each cost, and how far a formula strays from them and from the aims."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from checkers.kernel.certificate import Goal
from checkers.language.terms import Term, binds
from checkers.search.premises.indices import Indices
from checkers.search.premises.offers import HYPOTHESIS_COST
from checkers.search.premises.patterns import Heads, Pattern
from checkers.search.premises.shapes import (
    atoms_in,
    branches,
    depths,
    head,
    is_akin,
    is_general,
    is_named,
    is_trivial,
    literals,
    spans,
)

# Surcharges on an instance of a step
_NEW_ATOM_COST, _NEW_ARGUMENT_COST, _NEW_CONDITION_COST, _UNCONNECTED_COST = 0.25, 0.5, 0.3, 3
_MOST_NEW_ATOMS, _MOST_NEW_ARGUMENTS = 6, 2
_ASIDE_COST = 0.9  # for sharing no name with any aim
# Surcharges on an atom
_DEPTH_COST, _RANGE_COST = 0.25, 0.7
_CLEAR_GAIN = 0.35  # one that turns up again, cheaper by this, calls for its premises anew
_MOST_SIZE = 3000


class Ranking:
    def __init__(self, goal: Goal, indices: Indices) -> None:
        self.goal, self.indices = goal, indices
        self.costs: dict[Term, float] = {}
        self.by_head: dict[str, dict[Term, float]] = defaultdict(dict)
        self._variables = frozenset(goal.variables)
        self._aims: dict[frozenset[Term], Heads] = {}  # the names in each, and their heads
        self._arguments: set[Term] = set()
        self._atoms: dict[Term, list[Term]] = {}

    def known(self, name: str) -> Sequence[tuple[Term, float]]:
        """The atoms or relations with this head, cheapest first."""
        return sorted(self.by_head[name].items(), key=lambda pair: pair[1])

    def is_ours(self, term: Term) -> bool:
        return all(x in self.indices.ranges for x in term.free - self._variables)

    def atoms(self, term: Term) -> list[Term]:
        if (found := self._atoms.get(term)) is None:
            parts = [part for part, _ in literals(term) if not is_general(part)] if term.is_formula else [term]
            found = [a for part in parts for a in atoms_in(part) if self.is_ours(a) and a.size <= _MOST_SIZE]
            self._atoms[term] = found
        return found

    def _names(self, *terms: Term) -> frozenset[Term]:
        return frozenset(atom for term in terms for atom in self.atoms(term) if is_named(atom))

    def add_aim(self, claim: Term) -> None:
        if names := self._names(claim):
            self._aims[names] = frozenset(map(head, names))

    def add_atoms(self, term: Term, cost: float) -> dict[Term, float]:
        """Gives those that are new, or clearly cheaper than before."""
        costs = ((atom, cost + _DEPTH_COST * depths(term).get(atom, 0)) for atom in self.atoms(term))
        new = {atom: own for atom, own in costs if own + _CLEAR_GAIN < self.costs.get(atom, math.inf)}
        for atom, own in new.items():
            self.costs[atom] = self.by_head[head(atom)][atom] = own
            self._arguments.update(atom.args)
        return new

    def of_hypothesis(self, hypothesis: Term) -> float:
        """The names in a bound on a variable are seldom what the claim is about. An induction hypothesis is."""
        if hypothesis.op in ("lt", "le") and not hypothesis.random and any(a.is_variable for a in hypothesis.args):
            return HYPOTHESIS_COST + _RANGE_COST
        own, claimed = (set(map(head, self._names(t))) for t in (hypothesis, self.goal.claim))
        return HYPOTHESIS_COST / 2 if own and own == claimed else HYPOTHESIS_COST

    def of_conditions(self, pattern: Pattern) -> float:
        return _NEW_CONDITION_COST * any(not self.by_head[name] for name in pattern.assumes)

    def guess(self, pattern: Pattern, trigger: Term) -> float:
        """The least of `strays` for an instance, from the names alone, so that most steps need never be matched."""

        def of_part(heads: Heads) -> float:
            new = sum(not self.by_head[name] for name in heads)
            return _NEW_ATOM_COST * min(new, _MOST_NEW_ATOMS) + _aside(heads, self._aims.values())

        return min(map(of_part, pattern.beside[trigger]), default=_ASIDE_COST)

    def strays(self, formula: Term) -> dict[Term, float]:
        """How far each part that has an atom is from the aims."""
        found: dict[Term, float] = {}
        for span, parts in spans(formula).items():
            if any(map(self.atoms, span)) and not is_trivial(span[0]):
                cost = self.novelty(*span) + _aside(self._names(*span), self._aims)
                found |= {part: min(cost, found.get(part, cost)) for part in parts}
        return found

    def novelty(self, *terms: Term) -> float:
        atoms = {atom for term in terms for atom in self.atoms(term) if not branches(atom)}
        new = [atom for atom in atoms if atom not in self.costs]
        indices = {a for atom in new if not binds(atom) and atom.op in ("app", "pow") for a in atom.args if a.args}
        strange = min(len(indices - self._arguments - atoms), _MOST_NEW_ARGUMENTS)
        is_unconnected = len(new) == len(atoms) and any(atom.op == "app" or binds(atom) for atom in new)
        is_unconnected &= not any(is_akin(a, b) for a in new if a.op == "P" for b in self.by_head["P"])
        total = _NEW_ATOM_COST * min(len(new), _MOST_NEW_ATOMS) + _NEW_ARGUMENT_COST * strange
        return total + _UNCONNECTED_COST * is_unconnected


def _aside(names: frozenset[object], aims: Iterable[frozenset[object]]) -> float:
    """Nothing for what speaks of just the names in some aim."""
    share = 0.5 if len(names) == 1 else 1  # the sign or range of a name is often wanted
    return share * _ASIDE_COST * (1 - max((len(names & aim) / len(names | aim) for aim in aims), default=0.5))
