"""What the declarations of a proof say: a definition's formula, and a source's law."""

from collections.abc import Iterator

from checkers.kernel.certificate import require
from checkers.kernel.lemmas import checker
from checkers.kernel.lowering import integral
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import Instance, Writing
from checkers.language.terms import TRUE, Term, binds, call, conj, disj, eq, fresh, implies, le, num, same


def law_of(entry: Term, meanings: Meanings) -> str:
    """The name of its law, if the term is an entry of a source, or else ""."""
    return meanings.signature.declarations[entry.value].law if meanings.signature.kind(entry) == "source" else ""


@checker
def definition(meanings: Meanings, name: Term) -> Instance:
    """Within its domain, a name equals its formula."""
    require(meanings.signature.kind(name) in ("definition", "recurrence"), "not a defined name")
    return Instance((meanings.domain(name),), same(name, meanings.body(name)))


@checker
def support(meanings: Meanings, entry: Term) -> Term:
    """A sign is 1 or -1, a Bernoulli entry 1 or 0, and a uniform one between 1 and its size."""
    law = law_of(entry, meanings)
    require(law in ("sign", "bernoulli", "uniform"), "not an entry with finitely many values")
    if law != "uniform":
        return disj(eq(entry, 1), eq(entry, -1 if law == "sign" else 0))
    size = meanings.body(entry)
    return implies(conj(integral(size), le(1, size)), conj(le(1, entry), le(entry, size)))


@checker
def finitary(meanings: Meanings, quantity: Term) -> Term:
    """A quantity that reads finitely many entries, each of finitely many values, has a finite expectation."""
    require(meanings.is_finitary(quantity), "it may have infinitely many values")
    return call("integrable", quantity)


@checker
def written_out(meanings: Meanings, term: Term, *names: Term) -> Instance:
    """Inside a term, these names equal their formulas, and P or E of what reads one entry is a sum over its law."""
    symbols = {name.value for name in names}
    writing = _WithLaws(meanings, lambda t: t.value in symbols and not any(arg.random for arg in t.args))
    equal = writing.of(term)
    return Instance((conj(*writing.conditions),), same(term, equal))


class _WithLaws(Writing):
    def equal(self, term: Term) -> tuple[Term, Term]:
        if term.op not in ("P", "E") or term.sort != "number":
            return super().equal(term)
        body = call("ite", term.args[0], 1, 0) if term.op == "P" else term.args[0]
        if body.op == "sum" and not any(end.random for end in body.args[2:]):
            return TRUE, call("sum", call("E", body.args[0]), *body.args[1:])
        entries = list(dict.fromkeys(_random_parts(body)))
        if not entries:
            return TRUE, body
        entry, law = entries[0], law_of(entries[0], self.meanings)
        if len(entries) > 1 or law not in ("sign", "bernoulli", "uniform") or any(arg.random for arg in entry.args):
            return TRUE, term
        if law == "sign":
            return TRUE, (_with(body, entry, num(1)) + _with(body, entry, num(-1))) / 2
        x = self.meanings.body(entry)
        if law == "bernoulli":
            return conj(le(0, x), le(x, 1)), x * _with(body, entry, num(1)) + (1 - x) * _with(body, entry, num(0))
        value = fresh("value", "int", [body])
        total = (x + 1) * x / 2 if body == entry else call("sum", _with(body, entry, value), value, 1, x)
        return conj(integral(x), le(1, x)), total / x


def _random_parts(term: Term) -> Iterator[Term]:
    """The random names, sums and averages that the term does arithmetic on."""
    if term.random and (term.op == "app" or binds(term)):
        yield term
    elif term.random:
        yield from (part for arg in dict.fromkeys(term.args) for part in _random_parts(arg))


def _with(term: Term, entry: Term, value: Term) -> Term:
    if term == entry:
        return value
    return term.with_args(_with(arg, entry, value) for arg in term.args) if term.random else term
