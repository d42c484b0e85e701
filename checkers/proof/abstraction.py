"""Stands a variable in for each named quantity, so that the kernel sees arithmetic alone."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.lowering import is_integer
from checkers.language.terms import (
    BINDERS,
    OVER_OUTCOMES,
    Symbol,
    Term,
    conj,
    eq,
    implies,
    lt,
    subterms,
    var,
)
from checkers.proof.known import known
from checkers.proof.names import Meanings, same

_OPAQUE = OVER_OUTCOMES | {"app", "maxof", "forall"}


class Abstraction:
    """`facts` gathers what is always true of the quantities met, and the definitions of those in `unfolds`."""

    def __init__(self, meanings: Meanings, unfolds: Collection[Symbol]) -> None:
        self.meanings, self.unfolds = meanings, unfolds
        self.stand_ins: dict[Term, Term] = {}
        self.legend: dict[Term, Term] = {}
        self.facts: list[Term] = []
        self._done: dict[Term, Term] = {}

    def of(self, term: Term, is_canonical: bool = False) -> Term:
        if is_core(term):
            return term
        if term not in self._done:
            self._done[term] = self._replaced(term, is_canonical)
        return self._done[term]

    def _replaced(self, term: Term, is_canonical: bool) -> Term:
        if not _is_opaque(term):
            return term.with_args(self.of(a, is_canonical) for a in term.args)
        atom = term if is_canonical else canonical(term)
        if not _is_opaque(atom):
            return self.of(atom, is_canonical=True)
        if atom not in self.stand_ins:
            # No text can hold this name, so it is nobody's variable.
            stand_in = var(f"@{len(self.stand_ins)}", "int" if is_integer(atom) else "real")
            earlier = list(self.stand_ins)
            self.stand_ins[atom], self.legend[stand_in] = lt(0, stand_in) if atom.is_formula else stand_in, term
            for fact in (*known(atom, self.meanings, self.unfolds), *_congruences(atom, earlier)):
                self.facts.append(self.of(fact))
        return self.stand_ins[atom]


@lru_cache(maxsize=1 << 14)
def _is_opaque(term: Term) -> bool:
    """A sum is not, if the named quantities inside it are the same in all of its terms."""
    if term.op == "converges":
        return _is_opaque(term.args[0])
    if term.op in _OPAQUE or term.op not in BINDERS:
        return term.op in _OPAQUE
    return any(term.args[1] in t.free and _is_opaque(t) for t in subterms(term.args[0]))


def _congruences(atom: Term, earlier: list[Term]) -> Iterator[Term]:
    for other in earlier:
        if atom.op == other.op == "app" and atom.value == other.value:
            pairs = [(a, b) for a, b in zip(atom.args, other.args, strict=True) if a != b]
            if not any(canonical(a - b).op == "num" for a, b in pairs):
                yield implies(conj(*(eq(a, b) for a, b in pairs)), same(atom, other))


def computable(goal: Goal, meanings: Meanings) -> Goal | None:
    """The goal with every definition written out, if that leaves only arithmetic."""
    done: dict[Term, Term] = {}

    def unfold(term: Term) -> Term:
        if term not in done:
            inner = term.with_args(map(unfold, term.args))
            done[term] = unfold(meanings.body(inner)) if meanings.is_defined(inner) else inner
        return done[term]

    if any(t.random or t.op in OVER_OUTCOMES for t in subterms(*goal.terms)):
        return None
    unfolded = Goal.of(map(unfold, goal.hypotheses), unfold(goal.claim))
    return unfolded if all(map(is_core, unfolded.terms)) else None
