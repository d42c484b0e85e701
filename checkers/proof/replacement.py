"""`replaced(Y, s)`: the same quantity with observation s replaced by the spare observation, row 0.

Each random name beneath Y gets a primed copy, an ordinary definition that the report shows. `replaced(Y, s, z)`
leaves alone the entries that are read through the variable z, such as those of a test point.
"""

from collections.abc import Callable

from checkers.kernel.domain import conditions, for_all
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import unsettled
from checkers.kernel.signature import symbols_in
from checkers.language.errors import InputError
from checkers.language.operators import form
from checkers.language.terms import (
    BINDERS,
    TRUE,
    Symbol,
    Term,
    call,
    conj,
    eq,
    fresh,
    negate,
    num,
    renamed,
    substitute,
    subterms,
)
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


def _unless_averaged(row: Term, average: Term, is_copy: bool) -> Term:
    """The row that an average draws afresh is not replaced. A copy leaves a test point to `side_condition`."""
    own = lower(average.args[1])
    if own.random or own == num(SPARE_ROW):
        raise InputError(f"replaced(...) cannot enter {average}: its row is random, or is the spare row {SPARE_ROW}.")
    return row if is_copy and _is_test_point(own) else call("ite", eq(own, row), SPARE_ROW, row)


class Replacement:
    def __init__(self, names: Names, define: Define) -> None:
        self.names, self.define = names, define
        self.copies: dict[tuple[Symbol, frozenset[Term]], Symbol] = {}
        self.conditions: dict[Symbol, Term] = {}  # for each name, in its parameters

    def side_condition(self, *texts: Term) -> Term:
        """That no copy in these texts, or beneath their names, replaces a test point that it averages over."""
        found: list[Term] = []
        context = (*texts, *map(self.names.terms.__getitem__, self.names.constant_names))
        for text in (t for t in texts if any(self._condition_at(s()) != TRUE for s in symbols_in(t))):
            usual = conditions(text, context)
            needs = (c.formula for c in conditions(text, context, self._condition_at) if c not in usual)
            for need in unsettled(needs):
                found.append(for_all(need, *(x for x in self.names.free_variables(need) if x not in text.free)))
        return conj(*found)

    def _condition_at(self, application: Term) -> Term:
        symbol = application.value
        if symbol not in self.conditions:
            self.conditions[symbol] = TRUE  # a recurrence mentions itself
            if (declared := self.names.declarations.get(symbol)) and declared.formula:
                self.conditions[symbol] = self.side_condition(declared.formula, *declared.given)
        return lower(substitute(self.conditions[symbol], dict(zip(symbol.parameters, application.args, strict=True))))

    def _test_points(self, quantity: Term) -> list[Term]:
        rows = (lower(t.args[1]) for t in subterms(*self.names.beneath(quantity)) if t.op == "average")
        return list(filter(_is_test_point, rows))

    def resolved(self, term: Term) -> Term:
        """The term with no `replaced` left in it."""
        term = term.with_args(map(self.resolved, term.args))
        if term.op != "replaced":
            return term
        quantity, row, *kept = term.args
        if row.random or not all(z.is_variable for z in kept):
            raise InputError(f"In {term}, the row cannot be random, and what is left alone must be a variable.")
        if lower(row) in self._test_points(quantity):
            raise InputError(f"In {term}, row {row} is a test point that is averaged over, and cannot be replaced.")
        return self._changed(quantity, row, frozenset(kept))

    def _changed(self, term: Term, row: Term, kept: frozenset[Term], is_copy: bool = False) -> Term:
        if not term.random:
            return term
        if term.op in BINDERS and term.args[1] in row.free | kept:
            term = renamed(term, fresh(term.args[1].value, term.args[1].op, [term.args[0], row, *kept]))
        if term.op == "average":
            row = _unless_averaged(row, term, is_copy)
        term = term.with_args(self._changed(arg, row, kept, is_copy) for arg in term.args)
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
            changed, name = self._changed(body, s, kept, is_copy=True), symbol.name + "'"
            while name in self.names.symbols or name in self.names.terms:
                name += "'"
            copy = self.define(symbol, name, (s, *symbol.parameters[: symbol.arity]), changed)
            apart = (negate(eq(s, own)) for own in self._test_points(symbol()))
            self.copies[symbol, kept], self.conditions[copy] = copy, conj(*apart, self._condition_at(symbol()))
        return self.copies[symbol, kept]
