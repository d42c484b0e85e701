"""What a step says, and what an instance of it gives to a later step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import require
from checkers.kernel.domain import conditions
from checkers.kernel.lowering import integral, lower
from checkers.kernel.obligations import links
from checkers.kernel.orders import GIVEN, HIDDEN, orders_in, read, refuse_named_constant
from checkers.kernel.schemas import instantiated
from checkers.kernel.signature import Meanings, Signature, for_all, symbols_in
from checkers.language.errors import InputError
from checkers.language.terms import (
    BINDERS,
    ONE,
    Symbol,
    Term,
    abstracted,
    call,
    conj,
    conjuncts,
    eq,
    fresh,
    implies,
    le,
    renamed,
    subterms,
)

STEP = "step:"  # a lemma of this name and an id is an instance of that step


@dataclass(frozen=True, eq=False)
class Statement:
    """For all values of its variables and all arbitrary functions, its hypotheses imply its claim.

    That is so at every outcome or, with `almost_surely`, at all but a null set that may depend on those values.
    """

    id: str
    kind: Literal["claim", "definition", "tested", "cited"]
    claim: Term
    given: tuple[Term, ...]
    names: Signature = field(repr=False)
    requires: tuple[Term, ...] = ()  # further hypotheses, such as independence, that are checked from the sources
    almost_surely: bool = False
    may_be_empty: bool = False

    def __post_init__(self) -> None:
        refuse_named_constant(*self.written)
        for hypothesis in self.given:
            read(hypothesis, GIVEN, None)
        for large in (t for t in links(self.claim) if t.op == "eventually"):
            for h in (h for h in conjuncts(*self.given) if large.args[1] in h.free):
                if (h.op == "eq" and h.free & large.free) or set(symbols_in(h)) & set(symbols_in(large)):
                    raise InputError(
                        f"In {large} only {large.args[1]} grows, and {h} speaks of just one value of it. "
                        "Write the value into the claim, or the hypothesis with forall or eventually."
                    )

    @property
    def written(self) -> tuple[Term, ...]:
        return (*self.given, *self.requires, self.claim)

    @property
    def unsaid(self) -> tuple[str, ...]:
        """The functions that are taken to be differentiable with no hypothesis that says so of the whole function."""
        classes = (h.args[:2] for h in conjuncts(*self.given) if h.op in ("smooth", "differentiable"))
        said = [body.value for body, x in classes if body.args == (x,)]
        needs = () if self.kind == "definition" else differentiability(self.written, self.names)
        return tuple(symbol.name for symbol in symbols_in(*needs) if symbol not in said)

    def finite(self, meanings: Meanings) -> tuple[Term, ...]:
        """That the claim's expectations are finite. The check of a definition does not say so."""
        return () if self.kind == "definition" else meanings.finiteness(meanings.valued(self.claim))

    def presumed(self, meanings: Meanings) -> tuple[Term, ...]:
        """An expectation of an arbitrary random quantity is finite by hypothesis: each use has to show it."""
        return tuple(f for f in self.finite(meanings) if any(s.random for s in self.names.arbitrary_in(f)))

    def hypotheses(self, meanings: Meanings) -> tuple[Term, ...]:
        return conjuncts(*self.stated(meanings), *self.presumed(meanings))

    def stated(self, meanings: Meanings) -> tuple[Term, ...]:
        """A hypothesis holds where it is defined and true, and its expectations are finite."""
        finite = (f for h in self.given for f in meanings.finiteness(meanings.valued(h)))
        given = [read(h, GIVEN, None) for h in self.given]
        size = [le(1, GIVEN)] * any(GIVEN in t.free for t in (*given, read(self.claim, HIDDEN)))
        stated = (*size, *given, *self.requires, *differentiability(self.written, self.names))
        return conjuncts(*meanings.assumptions(stated), *finite)


def differentiability(terms: Sequence[Term], names: Signature) -> tuple[Term, ...]:
    """Writing grad says that each arbitrary function in it is differentiable, in the arguments that vary."""
    meanings = names.meanings_at()

    @cache
    def said(term: Term, x: Term) -> tuple[Term, ...]:
        if x not in term.free:
            return ()
        if meanings.is_defined(term):
            return said(meanings.body(term), x)
        found = [f for arg in term.args for f in said(arg, x)]
        if term.op == "app" and names.is_arbitrary(symbol := term.value) and symbol.sort == "real":
            varying = (p for p, arg in zip(symbol.parameters, term.args, strict=True) if x in arg.free)
            found += (
                for_all(call("differentiable", symbol(), p), *symbol.parameters) for p in varying if p.op != "int"
            )
        return conjuncts(*found)

    return conjuncts(*(f for t in names.beneath(*terms) for slope in _gradients(t) for f in said(*slope.args[:2])))


@lru_cache(maxsize=1 << 16)
def _gradients(term: Term) -> tuple[Term, ...]:
    return tuple(dict.fromkeys([*(g for arg in term.args for g in _gradients(arg)), *[term] * (term.op == "grad")]))


def definition_claim(symbol: Symbol, body: Term) -> Term:
    """What the step that checks a definition shows to be defined."""
    return call("implies", body, symbol()) if body.is_formula else eq(symbol(), body)


class Instance(NamedTuple):
    """The fact holds wherever the conditions do."""

    conditions: tuple[Term, ...]
    fact: Term
    almost_surely: bool = False

    @property
    def formula(self) -> Term:
        formula = self.fact
        for condition in reversed(self.conditions):
            formula = implies(condition, formula)
        return formula

    def valued(self, meanings: Meanings) -> Instance:
        *needs, fact = (lower(meanings.valued(t)) for t in (*self.conditions, self.fact))
        return Instance(tuple(needs), fact, self.almost_surely)


@dataclass(frozen=True, eq=False)
class Context:
    """What the proof of an obligation may use. Each of the `facts` holds wherever all that is `assumed` does."""

    statement: Statement
    meanings: Meanings
    assumed: tuple[Term, ...] = ()
    facts: tuple[Term, ...] = ()
    ignores_null_sets: bool = False
    includes_itself: bool = False  # only in the search for a contradiction

    def may_use(self, id: str) -> bool:
        signature, own = self.meanings.signature, self.statement.id
        if id not in signature.positions or signature.statements.get(own) is not self.statement:
            return False
        return signature.positions[id] < signature.positions[own] + self.includes_itself


def parameters_of(statement: Statement) -> dict[str, Term | Symbol]:
    """What an instance may replace."""
    names = statement.names
    functions = {s.name: s for s in names.arbitrary_in(*statement.written)}
    hidden = {"O": GIVEN} if any(map(orders_in, statement.given)) else {}
    return {**hidden, **{v.value: v for v in names.free_variables(*statement.written)}, **functions}


def replacements(statement: Statement, terms: Sequence[Term], user: Signature) -> Iterator[tuple[Symbol, Term]]:
    """Each function for which an instance puts another, and that other. One of another proof is never kept."""
    for name, value in zip(terms[::2], terms[1::2], strict=True):
        if symbol := statement.names.symbols.get(name.value):
            is_kept = canonical(lower(value)) == canonical(abstracted(symbol(), *symbol.parameters))
            if statement.names is not user or not is_kept:
                yield symbol, value


def instance_of_step(statement: Statement, terms: Sequence[Term], user: Signature) -> Instance:
    """`terms` are, in turn, a variable with the name of a variable or a function, and what replaces that."""
    known, names, id = parameters_of(statement), statement.names, statement.id
    pairs = [(known[name.value], term) for name, term in zip(terms[::2], terms[1::2], strict=True)]
    values = {p: term for p, term in pairs if isinstance(p, Term)}
    functions = {p: term for p, term in pairs if isinstance(p, Symbol)}
    if names is not user:
        is_general = not names.constant_names and all(map(names.is_arbitrary, symbols_in(*statement.written)))
        require(is_general, f"the step {id!r} belongs to another proof")
        for name in sorted(name for name, p in known.items() if isinstance(p, Symbol) and p not in functions):
            raise InputError(f"Say what '{name}' is in '{id}', as in .at({name}=\"...\").")
    for p, term in pairs if statement.almost_surely else ():
        if term.random and not p.random and not (isinstance(p, Term) and p.op == "int"):
            name = p.value if isinstance(p, Term) else p.name
            raise InputError(f"'{id}' holds almost surely for each fixed {name}, so a random term cannot replace it.")
    meanings = names.meanings_at()

    def hides_function(term: Term) -> bool:
        return any(s in functions for s in symbols_in(*names.beneath(term)[1:]))

    writing = Writing(meanings, lambda t: t.op == "app" and hides_function(t.value()))

    def instance(term: Term) -> Term:
        term = lower(writing.of(lower(term))) if functions and hides_function(term) else lower(term)
        if functions and hides_function(term):
            raise InputError(
                f"A function cannot be replaced beneath a name in {term} that has a law built on it, "
                "or a domain that depends on an index or an outcome."
            )
        return instantiated(term, values, functions)

    # The step has also been checked to be defined, which says that its series and expectations converge.
    claim = statement.claim
    if any(map(orders_in, statement.written)):
        values.setdefault(GIVEN, GIVEN if any(map(orders_in, statement.given)) else ONE)
        claim = read(claim, call("hidden_constant", user.positions[id], GIVEN))
    needs = [*(integral(t) for v, t in values.items() if v.op == "int"), *map(instance, statement.hypotheses(meanings))]
    if statement.kind in ("cited", "tested"):  # its source does not take what is undefined to be 0
        inner = (need for h in (*statement.given, *statement.requires) for need in meanings.inner_needs(h))
        needs += map(instance, meanings.assumptions(inner))
    converge = conditions(claim) if any(t.op in BINDERS for t in subterms(claim)) else []
    settled = [c.formula for c in converge if c.formula.op == "converges" and not c.bound]
    fact = instance(conj(*settled, *statement.finite(meanings), claim))
    for condition in writing.conditions:  # writing one out may add others
        needs.append(instance(condition))
    return Instance((conj(*needs),), fact, statement.almost_surely)


class Writing:
    """Rewrites parts of a term, also inside sums and probabilities: at first, the `chosen` names by their formulas.

    A rewrite is made only if its condition, which joins `conditions`, is the same at every index and outcome.
    """

    def __init__(self, meanings: Meanings, chosen: Callable[[Term], bool]) -> None:
        self.meanings, self.chosen = meanings, chosen
        self.conditions: list[Term] = []
        self._done: dict[tuple[Term, frozenset[Term]], Term] = {}

    def of(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        if (term, bound) not in self._done:
            self._done[term, bound] = self._rewritten(term, bound) if term.args or term.op == "app" else term
        return self._done[term, bound]

    def _rewritten(self, term: Term, bound: frozenset[Term]) -> Term:
        signature, inner = self.meanings.signature, bound
        if term.op in BINDERS:
            # A formula that is written out may mention constants, which the variable must not capture.
            if signature.is_constant(x := term.args[1]):
                term = renamed(term, fresh(x.value, x.op, [term.args[0], *signature.terms.values()]))
            inner = bound | {term.args[1]}
        term = term.with_args(self.of(arg, inner) for arg in term.args)
        condition, equal = self.equal(term)
        if equal is term or condition.random or not condition.free.isdisjoint(bound):
            return term
        self.conditions += [condition] * (condition not in self.conditions)
        return self.of(equal, bound)

    def equal(self, term: Term) -> tuple[Term, Term]:
        """A condition, and what the term equals under it."""
        if self.meanings.is_defined(term) and self.chosen(term):
            return self.meanings.domain(term), self.meanings.body(term)
        return conj(), term
