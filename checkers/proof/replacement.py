"""`replaced(Y, s)`: the same quantity with observation s replaced by the spare observation, row 0.

Each random name beneath Y gets a primed copy, an ordinary definition that the report shows. `replaced(Y, s, z)`
leaves alone the entries that are read through the variable z, such as those of a test point.
"""

from collections.abc import Callable

from checkers.kernel.lowering import lower
from checkers.language.errors import InputError
from checkers.language.operators import form
from checkers.language.terms import BINDERS, Symbol, Term, call, eq, fresh, num, renamed, subterms
from checkers.proof.names import Names

SPARE_ROW = 0
form(
    "replaced",
    "number number number* -> number; vector number number* -> vector; claim number number* -> claim",
    latex=r"\mathrm{replaced}",
    binds=None,
    outcomes="some",
    is_scalar=False,
    expansion=None,
    domain="",
    enclosure=None,
)

# Declares a copy of a name, from its own name, its parameters and its formula.
Define = Callable[[Symbol, str, tuple[Term, ...], Term], Symbol]


def _is_test_point(row: Term) -> bool:
    return (number := lower(row)).op == "num" and number.value < 0


def _unless_averaged(row: Term, average: Term) -> Term:
    """An average draws its own row afresh, so that one is not replaced. A test point is no observation."""
    own = lower(average.args[1])
    if own.random or own == num(SPARE_ROW):
        raise InputError(f"replaced(...) cannot enter {average}: its row is random, or is the spare row {SPARE_ROW}.")
    return row if _is_test_point(own) else call("ite", eq(own, row), SPARE_ROW, row)


class Replacement:
    def __init__(self, names: Names, define: Define) -> None:
        self.names, self.define = names, define
        self.copies: dict[tuple[Symbol, frozenset[Term]], Symbol] = {}

    def resolved(self, term: Term) -> Term:
        """The term with no `replaced` left in it."""
        term = term.with_args(map(self.resolved, term.args))
        if term.op != "replaced":
            return term
        quantity, row, *kept = term.args
        if row.random or not all(z.is_variable for z in kept):
            raise InputError(f"In {term}, the row cannot be random, and what is left alone must be a variable.")
        averaged = (lower(t.args[1]) for t in subterms(*self.names.beneath(quantity)) if t.op == "average")
        if _is_test_point(row) and lower(row) in averaged:
            raise InputError(f"In {term}, row {row} is a test point that is averaged over, and cannot be replaced.")
        return self._changed(quantity, row, frozenset(kept))

    def _changed(self, term: Term, row: Term, kept: frozenset[Term]) -> Term:
        if not term.random:
            return term
        if term.op in BINDERS and term.args[1] in row.free | kept:
            term = renamed(term, fresh(term.args[1].value, term.args[1].op, [term.args[0], row, *kept]))
        if term.op == "average" and term.args[1] not in kept:
            row = _unless_averaged(row, term)
        term = term.with_args(self._changed(arg, row, kept) for arg in term.args)
        if term.op != "app" or not term.value.random:
            return term
        symbol: Symbol = term.value
        kind = self.names.kind(term)
        if kind == "source":
            if not symbol.arity or term.args[0] in kept:
                return term
            return symbol(call("ite", eq(term.args[0], row), SPARE_ROW, term.args[0]), *term.args[1:])
        if kind != "definition":
            raise InputError(f"replaced(...) needs a formula in the entries of sources, and '{symbol.name}' has none.")
        pairs = zip(symbol.parameters, term.args, strict=True)
        copy = self._copy(symbol, row, frozenset(p for p, arg in pairs if arg in kept))
        values = dict(zip(symbol.parameters, term.args, strict=True))
        return copy(row, *(values.get(p, p) for p in copy.parameters[1:]))

    def _copy(self, symbol: Symbol, row: Term, kept: frozenset[Term]) -> Symbol:
        if (symbol, kept) not in self.copies:
            free = (
                v for v in (row, *self.names.terms.values()) if v.op == "int" and self.names.terms.get(v.value) == v
            )
            s = next(
                (v for v in free if v not in (*symbol.parameters, *self.names.fixed) and not self.names.is_constant(v)),
                None,
            )
            if s is None or (body := self.names.declarations[symbol].body) is None:
                raise InputError("replaced(...) needs an integer variable for the row. Declare one, such as s.")
            changed, name = self._changed(body, s, kept), symbol.name + "'"
            while name in self.names.symbols or name in self.names.terms:
                name += "'"
            self.copies[symbol, kept] = self.define(symbol, name, (s, *symbol.parameters[: symbol.arity]), changed)
        return self.copies[symbol, kept]
