"""From a statement, and an outline of its proof that anyone may propose, to the obligations that settle it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from checkers.kernel import lemmas
from checkers.kernel.certificate import Goal, Lemma, Trace, is_core, require
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import integral, is_integer, lower
from checkers.kernel.obligations import Kind, Obligation, link_goals, links, range_goal, unsettled
from checkers.kernel.orders import HIDDEN, orders_in, read
from checkers.kernel.signature import Meanings, for_all, well_defined
from checkers.kernel.statements import Context, Statement, definition_claim
from checkers.language.parser import MAX_SIZE
from checkers.language.terms import (
    OVER_OUTCOMES,
    TRUE,
    Term,
    call,
    conj,
    conjuncts,
    fresh,
    implies,
    le,
    substitute,
    subterms,
)


class Line(NamedTuple):
    """Where the guard holds, prove the lemma's conditions and learn its fact. Or learn it wherever they hold."""

    lemma: Lemma
    guard: Term = TRUE
    is_conditional: bool = False


class Outline(NamedTuple):
    lines: tuple[Line, ...] = ()
    induction: tuple[Term, Term] | None = None  # an integer variable, and a lower bound on it
    strong: tuple[Term, ...] | None = None  # assume the step at every smaller value, and all values of these too


@dataclass(frozen=True)
class Derivation:
    """The statement holds if the obligations do. For a cited one they only say: defined, and not vacuous."""

    obligations: tuple[Obligation, ...]
    context: Context
    trace: Trace  # what the outline relies on

    @cached_property
    def presumptions(self) -> dict[Term, Obligation]:
        """For each mean that is finite by hypothesis, that the written hypotheses make it so. None has to be proved."""
        statement, meanings = self.context.statement, self.context.meanings
        context = replace(self.context, assumed=statement.stated(meanings), facts=())
        return {
            f: Obligation(Kind.FINITE, Goal.of(context.assumed, f), None, context) for f in statement.presumed(meanings)
        }

    def absurdity(self) -> Obligation:
        """That the steps so far contradict each other in its range. A citation counts itself among them."""
        statement, meanings = self.context.statement, self.context.meanings
        is_own = statement.kind in ("cited", "tested")
        given = () if is_own or statement.may_be_empty else statement.hypotheses(meanings)
        context = Context(statement, meanings, ignores_null_sets=True, includes_itself=is_own)
        return Obligation(Kind.ABSURD, range_goal(given), None, context)


def statement_links(statement: Statement, outline: Outline) -> tuple[Term, ...]:
    """The parts with a verdict each. The links of an induction lean on each other, so they share one."""
    return (statement.claim,) if outline.induction else links(statement.claim)


def derive(statement: Statement, outline: Outline, values: Mapping[str, Fraction]) -> Derivation:
    """Raises Rejected, or one of MALFORMED, if the outline does not apply."""
    deriver = _Deriver(statement, statement.names.meanings_at(values))
    return Derivation(tuple(deriver.obligations(outline)), deriver.context, deriver.trace)


def challenge(statement: Statement, values: Mapping[str, Fraction]) -> Obligation | None:
    """A cited or tested claim as plain arithmetic, if it is that, for a search for counterexamples."""
    meanings = statement.names.meanings_at(values)
    goals = link_goals(statement.hypotheses(meanings), meanings.valued(statement.claim), meanings.domain)
    literal = computable(goals[Kind.LINK].assuming(*_all_defined(statement, meanings)), meanings)
    return None if literal is None else Obligation(Kind.LINK, literal, literal, link=0)


def _all_defined(statement: Statement, meanings: Meanings) -> list[Term]:
    """A witness must leave each hypothesis defined at every index."""
    return [need for h in statement.given for need in meanings.inner_needs(h, as_sums=True)]


def expectation_in(formula: Term) -> Term | None:
    """X, if the formula says no more than that E(X) is finite, somewhere or for all values of something."""
    if formula.op == "implies" or formula.op in QUANTIFIERS:
        return expectation_in(formula.args[formula.op == "implies"])
    return formula.args[0] if formula.op == "integrable" else None


def computable(goal: Goal, meanings: Meanings) -> Goal | None:
    """The goal with every definition written out, if that leaves only arithmetic."""
    done: dict[Term, Term] = {}

    def unfold(term: Term) -> Term:
        if term not in done:
            inner = term if is_core(term) else term.with_args(map(unfold, term.args))
            is_small = len(done) < MAX_SIZE and inner.size < MAX_SIZE
            done[term] = unfold(meanings.body(inner)) if is_small and meanings.is_defined(inner) else inner
        return done[term]

    if any(t.random or t.op in OVER_OUTCOMES for t in subterms(*goal.terms, enter=lambda t: not is_core(t))):
        return None
    unfolded = Goal.of(map(unfold, goal.hypotheses), unfold(goal.claim))
    return unfolded if all(is_core(t) and t.size <= 10 * MAX_SIZE for t in unfolded.terms) else None


class _Deriver:
    def __init__(self, statement: Statement, meanings: Meanings) -> None:
        self.statement, self.meanings = statement, meanings
        self.given = statement.hypotheses(meanings)
        ignores_null_sets = statement.almost_surely or all(map(meanings.is_finitary, statement.written))
        self.context = Context(statement, meanings, self.given, (), ignores_null_sets)
        self.trace = Trace(self.context)
        self.known = set(self.given)
        self.all_defined = _all_defined(statement, meanings)

    def obligations(self, outline: Outline) -> Iterator[Obligation]:
        statement, valued = self.statement, self.meanings.valued
        for id in statement.names.checks_beneath(*statement.written):
            if id != statement.id or statement.kind != "definition":
                require(self.context.may_use(id), f"the step {id!r} does not come before this one")
                self.trace.steps.add(id)
        if outline.induction:
            yield from self.induction(outline.induction[0], valued(outline.induction[1]), outline.strong)
        # The facts are numbered as the lines are. One more, the last, says that the claim's expectations are finite.
        for number, line in enumerate(outline.lines):
            yield from self.line(number, line)
        finite = statement.finite(self.meanings)
        # A later step learns them as written, also one that a constant's value makes vanish.
        yield from self.needed([*finite, *map(valued, statement.finite(statement.names.meanings_at()))])
        self.learn(conj(*finite))
        for position, link in enumerate(statement_links(statement, outline)):
            yield from self.link(position, valued(link))
        if statement.kind == "definition":
            yield from self.definition()
        if self.given and not statement.may_be_empty:
            literal = computable(range_goal([*self.given, *self.all_defined]), self.meanings)
            yield Obligation(Kind.EMPTY, literal or range_goal(self.given), literal, self.context)

    def is_bounded(self, need: Term) -> bool:
        return (quantity := expectation_in(need)) is not None and self.meanings.is_finitary(quantity)

    def learn(self, fact: Term) -> None:
        self.known.update(conjuncts(fact))
        self.context = replace(self.context, facts=(*self.context.facts, fact))

    def needed(self, formulas: Iterable[Term], line: int | None = None) -> Iterator[Obligation]:
        needs = [f for f in unsettled(map(lower, formulas), self.given) if f not in self.known]
        finite = [f for f in needs if expectation_in(f)]
        if rest := [f for f in needs if f not in finite]:
            yield Obligation(Kind.CONDITION, Goal.of(self.context.assumed, conj(*rest)), None, self.context, line=line)
        for need in finite:
            yield Obligation(Kind.FINITE, Goal.of(self.context.assumed, need), None, self.context, line=line)

    def induction(self, n: Term, start: Term, others: tuple[Term, ...] | None) -> Iterator[Obligation]:
        varying, claim = {n, *(others or ())}, lower(self.meanings.valued(self.statement.claim))
        require(n.op == "int" and varying.isdisjoint(start.free), "not an integer with a fixed lower bound")
        require(all(x.is_variable for x in varying) and n not in (others or ()), "not other variables")
        require(not self.statement.almost_surely or all(x.op == "int" for x in varying), "too many null sets")
        require(not orders_in(self.statement.claim), "a hidden constant could grow at each turn of an induction")
        m = n - 1 if others is None else fresh(n.value, "int", [*self.given, claim, start, *varying])
        hypotheses = [substitute(h, {n: m}) for h in self.given if others is None or not varying.isdisjoint(h.free)]
        finite = [h for h in hypotheses if others is None and expectation_in(h)]
        before = conj(*(h for h in hypotheses if h not in finite))
        yield from self.needed([le(start, n), *(implies(before, h) for h in finite)])
        earlier = lower(implies(before, substitute(claim, {n: m})))
        if others is not None:
            earlier = call("forall", for_all(earlier, *others), m, start, n - 1)
        self.context = replace(self.context, assumed=conjuncts(*self.given, earlier))
        self.known.update(conjuncts(earlier))

    def line(self, number: int, line: Line) -> Iterator[Obligation]:
        found, guard = (
            lemmas.used(line.lemma, self.trace).valued(self.meanings),
            lower(self.meanings.valued(line.guard)),
        )
        require(self.context.ignores_null_sets or not found.almost_surely, "a premise holds only almost surely")
        needs = tuple(f for f in conjuncts(*found.conditions) if not self.is_bounded(f))
        if line.is_conditional:
            guard = conj(guard, *(f for f in needs if not expectation_in(f)))
            needs = tuple(filter(expectation_in, needs))
        yield from self.needed([implies(guard, need) for need in needs], number)
        self.learn(conj(implies(guard, found.fact), *(implies(guard, f) for f in needs if expectation_in(f))))

    def link(self, position: int, link: Term) -> Iterator[Obligation]:
        claim = read(link, HIDDEN)
        for kind, goal in link_goals(self.context.assumed, link, self.meanings.domain, self.meanings).items():
            goal = goal.showing(claim) if kind == Kind.LINK and claim != link else goal
            if kind == Kind.DEFINED or self.statement.kind == "claim":
                own = [h for h in goal.hypotheses if h in self.given or h not in self.context.assumed]
                literal = computable(Goal.of([*own, *self.all_defined], goal.claim), self.meanings)
                yield Obligation(kind, goal, literal, self.context, link=position)

    def definition(self) -> Iterator[Obligation]:
        """The statement is the one that checks a definition. A name that is declared an integer is always one."""
        statement, names = self.statement, self.statement.names
        [symbol] = (s for s in names.checked if well_defined(s) == statement.id)
        body, given = names.declarations[symbol].formula or TRUE, names.declarations[symbol].given
        require(statement.written == (*given, definition_claim(symbol, body)), "not the definition's check")
        if symbol.sort == "int" and not is_integer(lower(body)):
            require(not statement.almost_surely, "a name must be an integer at every outcome")
            require(self.given == self.meanings.assumptions(given), "a domain cannot assume a finite expectation")
            yield from self.needed([integral(lower(self.meanings.valued(body)))])
