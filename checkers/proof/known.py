"""What a step knows of a named quantity, probability or sum without any premise."""

from collections.abc import Collection, Iterator

from checkers.kernel.lowering import integral, lower
from checkers.language.terms import BINDERS, TRUE, Symbol, Term, call, conj, disj, eq, fresh, implies, le, lt, num
from checkers.proof.names import Meanings, same


def known(atom: Term, meanings: Meanings, unfolds: Collection[Symbol]) -> Iterator[Term]:
    """True statements about a canonical atom. `unfolds` are the definitions that the step names."""
    if atom.op == "P":
        yield conj(le(0, atom), le(atom, 1))
    if atom.op in ("sum", "prod", "maxof"):
        yield implies(lt(atom.args[3], atom.args[2]), eq(atom, int(atom.op == "prod")))
    if atom.op == "app" and atom.value in meanings.names.sources:
        yield _support(atom, meanings)
    if atom.op == "app":
        if atom.value in unfolds:
            yield meanings.equation(atom)
        return
    rewriting = _Rewriting(meanings, unfolds)
    if (rewritten := rewriting.of(atom, frozenset())) != atom:
        yield implies(conj(*rewriting.conditions), same(atom, lower(rewritten)))


def _support(entry: Term, meanings: Meanings) -> Term:
    source = meanings.names.sources[entry.value]
    if source.law == "uniform" and source.parameter:
        size = meanings.at(source.parameter, entry)
        return implies(conj(integral(size), le(1, size)), conj(le(1, entry), le(entry, size)))
    return TRUE if source.law == "any" else disj(eq(entry, 1), eq(entry, -1 if source.law == "sign" else 0))


class _Rewriting:
    """Writes out definitions and laws inside a sum or a probability, where the solver cannot reach them.

    A rewrite is made only if its condition is the same at every index and outcome.
    """

    def __init__(self, meanings: Meanings, unfolds: Collection[Symbol]) -> None:
        self.meanings, self.unfolds = meanings, unfolds
        self.conditions: list[Term] = []

    def of(self, term: Term, bound: frozenset[Term]) -> Term:
        inner = bound | {term.args[1]} if term.op in BINDERS else bound
        term = term.with_args(self.of(arg, inner) for arg in term.args)
        condition, equal = self._equal(term)
        if equal is term or condition.random or not condition.free.isdisjoint(bound):
            return term
        self.conditions.append(condition)
        return self.of(equal, bound)

    def _equal(self, term: Term) -> tuple[Term, Term]:
        """A condition, and what the term equals under it."""
        if term.op == "app" and term.value in self.unfolds and not any(arg.random for arg in term.args):
            return self.meanings.domain(term), self.meanings.body(term)
        if term.op not in ("P", "E"):
            return TRUE, term
        body = call("ite", term.args[0], 1, 0) if term.op == "P" else term.args[0]
        if body.op == "sum" and not any(end.random for end in body.args[2:]):
            return TRUE, call("sum", call("E", body.args[0]), *body.args[1:])
        entries = list(dict.fromkeys(_random_parts(body)))
        if not entries:
            return TRUE, body
        entry = entries[0]
        source = self.meanings.names.sources.get(entry.value) if entry.op == "app" else None
        if len(entries) > 1 or source is None or source.law == "any" or any(arg.random for arg in entry.args):
            return TRUE, term
        if source.parameter is None:
            return TRUE, (_with(body, entry, num(1)) + _with(body, entry, num(-1))) / 2
        x = self.meanings.at(source.parameter, entry)
        if source.law == "bernoulli":
            return conj(le(0, x), le(x, 1)), x * _with(body, entry, num(1)) + (1 - x) * _with(body, entry, num(0))
        value = fresh("value", "int", [body])
        total = (x + 1) * x / 2 if body == entry else call("sum", _with(body, entry, value), value, 1, x)
        return conj(integral(x), le(1, x)), total / x


def _random_parts(term: Term) -> Iterator[Term]:
    """The random names, sums and averages that the term does arithmetic on."""
    if term.random and (term.op in ("app", "average") or term.op in BINDERS):
        yield term
    elif term.random:
        yield from (part for arg in term.args for part in _random_parts(arg))


def _with(term: Term, entry: Term, value: Term) -> Term:
    if term == entry:
        return value
    return term.with_args(_with(arg, entry, value) for arg in term.args) if term.random else term
