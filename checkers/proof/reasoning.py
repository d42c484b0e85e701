"""What the rules in `by` share: reading their text, and looking through a name to the formula that it stands for."""

from collections.abc import Callable

from checkers.kernel.lowering import lower
from checkers.language.errors import InputError
from checkers.language.terms import Term, body_at, call, conj, eq, fresh, negate
from checkers.proof.names import Names
from checkers.proof.reading import Written
from checkers.proof.steps import Premise, Use


class Working:
    """One application of a rule. The definitions that it looks through join its fact."""

    def __init__(self, names: Names) -> None:
        self.names, self.meanings = names, names.meanings_at()
        self.equations: list[Term] = []
        self.ignores_null_sets = False

    def read(self, written: Written) -> Term:
        return lower(self.names.read(written))

    def event(self, written: Written) -> Term:
        return lower(self.names.claim(written))

    def number(self, written: Written) -> Term:
        return lower(self.names.expression(written))

    def head(self, term: Term, *ops: str) -> Term:
        """The term with names at its top replaced by their meaning. With `ops`, it must then be one of those."""
        if term.op == "not":
            term = negate(self.head(term.args[0]))
        elif self.meanings.is_defined(term):
            self.equations.append(self.meanings.equation(term))
            term = self.head(self.meanings.body(term))
        if ops and term.op not in ops:
            raise InputError(f"This rule needs {' or '.join(f'{op}(...)' for op in ops)}, but got {term}.")
        return term


def rule(label: str, work: Callable[[Working], tuple[Term, list[Term]]]) -> Premise:
    """A premise from a function that returns a fact and its conditions."""

    def resolve(names: Names) -> list[Use]:
        working = Working(names)
        fact, conditions = work(working)
        meanings = [Use("a definition", conj(*working.equations))] if working.equations else []
        return [*meanings, Use(label, fact, tuple(conditions), almost_surely=working.ignores_null_sets)]

    return Premise(resolve)


def surely(event: Term) -> Term:
    return eq(call("P", event), 1)


def for_each(binder: Term, formula: Term) -> Term:
    """The formula for every value of the binder's index."""
    return call("forall", formula, *binder.args[1:])


def avoiding(binder: Term, other: Term) -> Term:
    """The binder, with its index renamed if `other` has a free variable of that name."""
    if binder.args[1] not in other.free:
        return binder
    index = fresh(binder.args[1].value, "int", [binder.args[0], other])
    return call(binder.op, body_at(binder, index), index, *binder.args[2:])
