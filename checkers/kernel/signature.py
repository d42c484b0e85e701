"""The names of a proof: constants, variables, definitions, arbitrary functions, quantities and random sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from checkers.kernel.capture import apart
from checkers.kernel.certificate import is_core
from checkers.kernel.domain import conditions, reached, unless_random
from checkers.kernel.domain import for_all as for_all
from checkers.kernel.lowering import integral, is_integer, lower
from checkers.kernel.obligations import assumptions, links, unsettled
from checkers.kernel.orders import orders_in, refuse_named_constant
from checkers.kernel.recurrences import as_cases, require_well_founded
from checkers.kernel.schemas import instantiated
from checkers.language.errors import InputError
from checkers.language.parser import Scope, checked_name
from checkers.language.terms import (
    BINDERS,
    OVER_OUTCOMES,
    Sort,
    Symbol,
    Term,
    abstracted,
    call,
    conj,
    conjuncts,
    eq,
    extent,
    implies,
    num,
    substitute,
    variables,
)

if TYPE_CHECKING:
    from checkers.kernel.statements import Statement


class Law(NamedTuple):
    sort: Sort  # of its entries
    words: str  # with a place for its parameter, if it has one
    is_finite: bool  # an entry has finitely many values


LAWS = {
    "sign": Law("int", "fair signs", True),
    "uniform": Law("int", "uniform on 1..{}", True),
    "bernoulli": Law("int", "Bernoulli({})", True),
    "geometric": Law("int", "geometric on 1, 2, ... with success probability {}", False),
    "normal": Law("real", "normal with mean 0 and variance {}", False),
    "exponential": Law("real", "exponential with rate {}", False),
    "laplace": Law("real", "Laplace with mean 0 and scale {}", False),
    "any": Law("real", "of one law", False),
}
UNREAD = "#any"  # the name of a stand-in for some value that reads no entry
MAX_EXPECTATIONS = 500
_RECENT_VALUES = 16


@dataclass(frozen=True)
class Declaration:
    """What a name means.

    definition   it equals `body` where `given` holds. Elsewhere it is 0, or false, and no fact says so
    recurrence   it equals `initial` where its first argument t is `start`, and `body` at t + 1, for t >= start
    source       entries at different indices are independent and share one `law`, whose parameter is `body`
    function     arbitrary: a step about it holds for every function
    variable     the same, for a random one about which hypotheses are read as holding almost surely
    quantity     one particular quantity with no formula. If random, it `reads` these sources, or else any
    """

    kind: Literal["definition", "recurrence", "source", "function", "variable", "quantity"]
    name: str
    parameters: tuple[Term, ...]
    sort: Sort
    random: bool
    body: Term | None = None
    given: tuple[Term, ...] = ()
    law: str = ""
    reads: tuple[str, ...] = ()
    start: int = 0
    initial: Term | None = None
    depends_on: tuple[Term, ...] = ()  # the fixed parameters of a quantity

    @property
    def texts(self) -> tuple[Term, ...]:
        return (*filter(None, [self.body, self.initial]), *self.given, *self.depends_on)

    @property
    def formula(self) -> Term | None:
        return as_cases(self, self.initial, self.body) if self.initial and self.body else self.body

    @property
    def draft(self) -> Symbol:
        """What the rule of a recurrence calls the name, before its further parameters are known."""
        return Symbol(self.name, self.sort, self.parameters, 0, self.random)


def described(declared: Declaration) -> str:
    """In words, what a source or an arbitrary function is."""
    if declared.kind == "source":
        return f"independent, {LAWS[declared.law].words.format(declared.body)}"
    values = {"int": " with integer values", "vector": " with vector values"}.get(declared.sort, "")
    return f"an arbitrary {'random ' * declared.random}{declared.kind}{values}"


def well_defined(symbol: Symbol) -> str:
    """The id of the step, if one is needed, that checks a definition."""
    return f"define-{symbol.name}"


class Signature:
    def __init__(self) -> None:
        self.terms: dict[str, Term] = {}  # the variables and the constants
        self.constant_names: list[str] = []
        self.symbols: dict[str, Symbol] = {}
        self.declarations: dict[Symbol, Declaration] = {}
        self.checked: set[Symbol] = set()  # the definitions that a step has to check
        self.statements: dict[str, Statement] = {}  # each may use only those before it
        self.positions: dict[str, int] = {}
        self._checks: dict[Symbol, list[str]] = {}
        self._beneath: dict[tuple[Symbol, ...], list[Term]] = {}  # until the next declaration
        self._recent: dict[tuple[tuple[int, int], ...] | None, Meanings] = {}

    def unused(self, name: str) -> str:
        name = checked_name(name)
        if name in self.terms or name in self.symbols:
            raise InputError(f"The name '{name}' is already declared.")
        return name

    def declare_variable(self, variable: Term, is_constant: bool = False) -> None:
        self.terms[self.unused(variable.value)] = variable
        self.constant_names += [variable.value] * is_constant

    def declare(self, declared: Declaration) -> Symbol:
        """Variables that its text mentions but does not list become further parameters."""
        name, body, given = self.unused(declared.name), declared.body, declared.given
        _check(declared)
        if any(source not in self.symbols or self.kind(self.symbols[source]) != "source" for source in declared.reads):
            raise InputError(f"'{name}' can read only sources that are declared before it.")
        if (body and any(map(self.is_constant, declared.parameters))) or len(set(declared.parameters)) < len(
            declared.parameters
        ):
            raise InputError(f"A parameter of '{name}' is a constant, or is repeated.")
        texts = declared.texts
        implicit = [v for v in self.free_variables(*texts) if v not in declared.parameters]
        symbol = Symbol(name, declared.sort, (*declared.parameters, *implicit), len(implicit), declared.random)
        if body and declared.kind == "recurrence":
            body = instantiated(body, {}, {declared.draft: abstracted(symbol(), *declared.parameters)}, keeps_form=True)
            require_well_founded(symbol, declared := replace(declared, body=body))
        self.symbols[name], self.declarations[symbol] = symbol, declared
        self._beneath.clear()
        if declared.formula and declared.kind != "source" and self.needs(declared.formula, given, declared.sort):
            self.checked.add(symbol)
            if well_defined(symbol) in self.statements:
                raise InputError(f"Two steps have the id '{well_defined(symbol)}'.")
        self._checks[symbol] = [*[well_defined(symbol)] * (symbol in self.checked), *self.checks_beneath(*texts)]
        return symbol

    def needs(self, body: Term, given: Iterable[Term], sort: Sort = "real") -> list[Term]:
        """What is left to show for a formula to be defined where `given` holds, and to be of its sort."""
        meanings = self.meanings_at()
        assumed = meanings.assumptions(given)
        whole = [integral(lower(body))] if sort == "int" and not is_integer(lower(body)) else []
        found = conditions(meanings.valued(body), assumed, meanings.domain, meanings)
        return [*unsettled((c.formula for c in found), assumed), *whole]

    def add(self, statement: Statement) -> None:
        if statement.id in self.statements:
            raise InputError(f"Two steps have the id '{statement.id}'.")
        if (statement.kind == "definition") != (statement.id in map(well_defined, self.checked)):
            raise InputError(f"The id '{statement.id}' is kept for the step that checks a definition.")
        self.statements[statement.id], self.positions[statement.id] = statement, len(self.positions)

    def kind(self, term: Term | Symbol) -> str:
        """That of the name which the term applies, or ""."""
        declared = self.declarations.get(term if isinstance(term, Symbol) else term.value) if _is_named(term) else None
        return declared.kind if declared else ""

    def is_arbitrary(self, symbol: Symbol) -> bool:
        return self.kind(symbol) in ("function", "variable")

    def arbitrary_in(self, *terms: Term) -> list[Symbol]:
        return list(filter(self.is_arbitrary, symbols_in(*self.beneath(*terms))))

    def scope(self, bound: Iterable[Term] = ()) -> Scope:
        local = {v.value: v for v in bound}
        symbols = {name: s for name, s in self.symbols.items() if name not in local} if local else self.symbols
        return Scope(self.terms | local, symbols, is_open=False)

    def meanings_at(self, values: Mapping[str, Fraction] | None = None) -> Meanings:
        """The definitions with the constants at these values, or with the constants left as names."""
        key = None if values is None else tuple(values[name].as_integer_ratio() for name in self.constant_names)
        if key not in self._recent:
            if len(self._recent) > _RECENT_VALUES:
                self._recent = {k: meanings for k, meanings in self._recent.items() if k is None}
            numbers = {self.terms[name]: num(values[name]) for name in self.constant_names} if values else {}
            if any(c.op == "int" and not is_integer(x) for c, x in numbers.items()):
                raise InputError("An integer constant has a value that is no integer.")
            self._recent[key] = Meanings(self, numbers)
        return self._recent[key]

    def free_variables(self, *terms: Term) -> list[Term]:
        return [v for v in variables(*terms) if not self.is_constant(v)]

    def is_constant(self, term: Term) -> bool:
        return term.value in self.constant_names and self.terms[term.value] == term

    def beneath(self, *terms: Term) -> list[Term]:
        """The terms, and the text of each definition and law that they reach."""
        if (names := tuple(symbols_in(*terms))) not in self._beneath:
            found: list[Term] = []
            pending, seen = list(names), set(names)
            for symbol in pending:
                if (declared := self.declarations.get(symbol)) and declared.body:
                    found += declared.texts
                    pending += (new := [s for s in symbols_in(*declared.texts) if s not in seen])
                    seen.update(new)
            self._beneath[names] = found
        return [*terms, *self._beneath[names]]

    def checks_beneath(self, *terms: Term) -> list[str]:
        """The steps that show the names in these terms to be well defined."""
        return list(dict.fromkeys(id for symbol in symbols_in(*terms) for id in self._checks.get(symbol, ())))


def _is_named(term: Term | Symbol) -> bool:
    return isinstance(term, Symbol) or term.op == "app"


def _is_recurrence(declared: Declaration) -> bool:
    first, rule = declared.initial, declared.body
    if not (first and rule and declared.parameters) or declared.draft in symbols_in(first, *declared.given):
        return False
    is_alike = (
        first.sort == rule.sort
        and declared.sort in ("real", "vector")
        and (declared.random or not (first.random or rule.random))
    )
    return is_alike and declared.given[:1] == (call("ge", declared.parameters[0], declared.start),)


def _check(declared: Declaration) -> None:
    name, body, law = declared.name, declared.body, declared.law
    refuse_named_constant(*declared.texts)
    if any(map(orders_in, declared.texts)):
        raise InputError(f"O(...), Omega(...) and Theta(...) belong in steps, and cannot define '{name}'.")
    if declared.kind == "recurrence" and not _is_recurrence(declared):
        raise InputError(f"'{name}' needs a first value that does not mention it, a rule of that sort, and its domain.")
    if (declared.initial and declared.kind != "recurrence") or (declared.depends_on and declared.kind != "quantity"):
        raise InputError(f"'{name}' is no recurrence or quantity.")
    if declared.kind in ("definition", "recurrence"):
        if any(h.random for h in declared.given):
            raise InputError(f"The domain of '{name}' cannot depend on a random quantity.")
        sorts = {"claim": ["bool"], "vector": ["vector"], "number": ["real", "int"]}
        if (
            body is None
            or (declared.kind == "definition" and declared.random != body.random)
            or declared.sort not in sorts[body.sort]
        ):
            raise InputError(f"The sort of '{name}' is not that of its formula.")
    elif declared.kind == "source":
        if (
            not declared.random
            or law not in LAWS
            or (LAWS[law].sort, "{}" in LAWS[law].words) != (declared.sort, body is not None)
        ):
            raise InputError(f"The law '{law}' takes {'a' if body is None else 'no'} parameter.")
        is_fixed = not body or (body.sort == "number" and not body.random and body.free.isdisjoint(declared.parameters))
        if not is_fixed or (body and law == "uniform" and not is_integer(lower(body))):
            raise InputError("A law's parameter cannot be random or mention an index, and a size must be an integer.")
    elif body or declared.given or (declared.reads and not declared.random):
        raise InputError(f"'{name}' has no formula.")


class Meanings:
    """Definitions and laws, with the constants at given values (or left as names)."""

    def __init__(self, signature: Signature, constants: Mapping[Term, Term], within: tuple[Symbol, ...] = ()) -> None:
        self.signature, self.constants, self._open = signature, constants, within
        self._assumed: dict[Term, tuple[Term, ...]] = {}
        self._loose: dict[Symbol, list[Term]] = {}
        self._finitary: dict[Term, bool] = {}
        self._finiteness: dict[Term, tuple[Term, ...]] = {}

    def valued(self, term: Term) -> Term:  # of whole texts only: in a part, a constant's name may be bound
        return substitute(term, self.constants) if self.constants else apart(term, self.signature)

    def assumptions(self, given: Iterable[Term]) -> tuple[Term, ...]:
        """What these hypotheses say, which includes that they are defined."""
        return conjuncts(*(formula for h in given for part in links(h) for formula in self._assumptions(part)))

    def _assumptions(self, hypothesis: Term) -> tuple[Term, ...]:
        if hypothesis not in self._assumed:
            parts = assumptions([self.valued(hypothesis)], self.domain)
            if hypothesis.random and "variable" in map(
                self.signature.kind, symbols_in(*self.signature.beneath(hypothesis))
            ):
                parts = tuple(eq(call("P", part), 1) if part.random else part for part in parts)
            self._assumed[hypothesis] = parts
        return self._assumed[hypothesis]

    def inner_needs(self, text: Term, as_sums: bool = False) -> Iterator[Term]:
        """What `assumptions` leaves out of a text's being defined: that it is so at each index and outcome.

        `as_sums` counts the faults in a finite range, so that a witness can be evaluated.
        """
        names, text = self.signature, self.valued(text)
        constants = tuple(map(names.terms.__getitem__, names.constant_names))
        for c in conditions(text, constants, self.domain, given_at=self.given_at):
            for need in map(c.at_once, unsettled([c.formula])) if c.bound else ():
                for binder in c.binders if as_sums and all(map(is_finite_range, c.binders)) else ():
                    need = eq(call("sum", call("ite", need, 0, 1), *binder.args[1:]), 0)
                indices = (x for x in names.free_variables(need) if x not in text.free)
                yield for_all(eq(call("P", need), 1) if c.means and need.random else need, *indices)

    def is_defined(self, term: Term) -> bool:
        return self.signature.kind(term) == "definition"

    def body(self, application: Term) -> Term:
        """A definition's formula, or a law's parameter, at these arguments."""
        declared = self.signature.declarations[application.value]
        if (template := declared.formula) is None:
            raise InputError(f"{application} has no formula.")
        return apart(_applied(self.valued(template), application), self.signature)

    def domain(self, application: Term) -> Term:
        declared = self.signature.declarations.get(application.value)
        pairs = zip(application.value.parameters, application.args, strict=True)
        integers = [integral(lower(arg)) for parameter, arg in pairs if parameter.op == "int"]
        return conj(
            *integers, *(_applied(f, application) for f in self.assumptions(declared.given if declared else ()))
        )

    def given_at(self, application: Term) -> list[Term]:
        """A name's hypotheses, as written, of which `domain` does not say that they are defined throughout."""
        if (symbol := application.value) not in self._loose:
            declared = self.signature.declarations.get(symbol)
            self._loose[symbol] = [h for h in declared.given if list(self.inner_needs(h))] if declared else []
        values = dict(zip(symbol.parameters, application.args, strict=True))
        return [substitute(self.valued(h), values) for h in self._loose[symbol]]

    def step_alone(self, symbol: Symbol) -> Term:
        """A recurrence's formula, with a stand-in that reads nothing in place of its earlier values."""
        earlier = Symbol(UNREAD, symbol.sort, (), random=symbol.random)()
        return instantiated(self.body(symbol()), {}, {symbol: abstracted(earlier, *symbol.parameters)})

    def is_finitary(self, term: Term) -> bool:
        """Whether the term reads only finitely many entries, each of finitely many values.

        It then has finitely many values, each with a positive probability: it is bounded, and what holds of it
        almost surely holds at every outcome.
        """
        if term.random and term not in self._finitary:
            kind, parts = self.signature.kind(term), term.args
            is_own = term.op != "app" or not term.value.random or term.value.name == UNREAD
            if not is_own and kind in ("definition", "recurrence"):
                is_own = True
                parts += (self.body(term.value()) if kind == "definition" else self.step_alone(term.value),)
            is_own = is_own or (kind == "source" and LAWS[self.signature.declarations[term.value].law].is_finite)
            is_finite = term.op not in BINDERS or is_finite_range(term)
            self._finitary[term] = is_own and is_finite and all(map(self.is_finitary, parts))
        return not term.random or self._finitary[term]

    def finiteness(self, term: Term) -> tuple[Term, ...]:
        """That each expectation in the term, or beneath its names, is finite, unless that is plain."""
        return () if is_core(term) else self._finite(self.valued(term))

    def _finite(self, term: Term) -> tuple[Term, ...]:
        if is_core(term):
            return ()
        if term not in self._finiteness:
            self._finiteness[term] = found = conjuncts(*self._expectations(lower(term)))
            if len(found) > MAX_EXPECTATIONS:
                raise InputError(f"Written out, {term} has more than {MAX_EXPECTATIONS} expectations, the limit.")
        return self._finiteness[term]

    def _expectations(self, term: Term) -> Iterable[Term]:
        for position, arg in enumerate(term.args):
            for need in self._finite(arg):
                if term.op in BINDERS and not position:
                    x = term.args[1]
                    yield for_all(implies(unless_random(extent(term, x)), need), x)
                else:
                    yield implies(unless_random(reached(term, position)), need)
        if term.op in OVER_OUTCOMES and not term.is_formula and term.op != "P" and not self.is_finitary(term.args[0]):
            yield call("integrable", term.args[0])
        if self.signature.kind(term) == "recurrence" and (symbol := term.value) not in self._open:
            inner = Meanings(self.signature, self.constants, (*self._open, symbol))
            for need in inner.finiteness(self.body(symbol())):
                unseen = zip(symbol.parameters[symbol.arity :], term.args[symbol.arity :], strict=True)
                yield substitute(
                    for_all(implies(self.domain(symbol()), need), *symbol.parameters[: symbol.arity]), dict(unseen)
                )
        for need in self.finiteness(self.body(term.value())) if self.is_defined(term) else ():
            pairs = list(zip(term.value.parameters, term.args, strict=True))
            yield substitute(
                for_all(need, *(p for p, arg in pairs if arg.random)), {p: a for p, a in pairs if not a.random}
            )


def is_finite_range(binder: Term) -> bool:
    return binder.args[1].op == "int" and [end.sort for end in binder.args[2:]] == ["number", "number"]


@lru_cache(maxsize=1 << 14)
def _applied(template: Term, application: Term) -> Term:
    return lower(substitute(lower(template), dict(zip(application.value.parameters, application.args, strict=True))))


def symbols_in(*terms: Term) -> list[Symbol]:
    return list(dict.fromkeys(symbol for term in terms for symbol in _symbols(term)))


@lru_cache(maxsize=1 << 16)
def _symbols(term: Term) -> tuple[Symbol, ...]:
    return (*symbols_in(*term.args), term.value) if term.op == "app" else tuple(symbols_in(*term.args))
