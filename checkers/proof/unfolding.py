"""Writes out the definitions that are built on an arbitrary function, so that `at` can replace that function."""

from collections.abc import Collection

from checkers.language.errors import InputError
from checkers.language.terms import BINDERS, Symbol, Term, body_at, fresh
from checkers.proof.names import Names, symbols_in


class Unfolding:
    """`domains` gathers the conditions under which each name that was written out equals its formula."""

    def __init__(self, names: Names, replaced: Collection[Symbol]) -> None:
        self.names, self.meanings, self.replaced = names, names.meanings_at(), replaced
        self.domains: list[Term] = []

    def of(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        if not self._hides_function(term):
            return term
        if term.op in BINDERS:
            # A formula that is written out may mention constants, which the index must not capture.
            index = fresh(term.args[1].value, "int", [term, *(c.term for c in self.names.constants.values())])
            term, bound = Term(term.op, (body_at(term, index), index, *term.args[2:])), bound | {index}
        term = term.with_args(self.of(arg, bound) for arg in term.args)
        if term.op != "app" or not self._hides_function(term.value()):
            return term
        domain = self.meanings.domain(term)
        if not self.meanings.is_defined(term) or domain.random or not domain.free.isdisjoint(bound):
            raise InputError(
                f"A function cannot be replaced beneath {term}, which has a law built on it, "
                "or a domain that depends on an index or an outcome."
            )
        self.domains.append(self.of(domain))
        return self.of(self.meanings.body(term), bound)

    def _hides_function(self, term: Term) -> bool:
        return bool(self.replaced) and any(s in self.replaced for s in symbols_in(*self.names.beneath(term)[1:]))
