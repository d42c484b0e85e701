"""Formulas derived from a goal's hypotheses, each with its reason, and the plan that proves those which a proof needs.

All of them are proved after the rule `abstract`, so each reason is given the function that abstracts a term.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from checkers.kernel import lemmas as axioms
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma, Trace
from checkers.kernel.logic import abstraction
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, conj, conjuncts, eq, le
from checkers.search.atoms import lemma
from checkers.search.context import Context
from checkers.search.plans import SIDE, Apply, Plan, Turn, by, having, linear, nonlinear, only
from checkers.search.theories.vectors.parameters import Naming, atoms_in, is_size, normed

Abstract = Callable[[Term], Term]


class Reason(NamedTuple):
    sources: tuple[Term, ...]
    lemmas: tuple[Lemma, ...]
    plan: Callable[[Abstract], Plan]


def _sizes(terms: Iterable[Term]) -> tuple[Lemma, ...]:
    return tuple(lemma("inner_positive", normed(t) or t.args[0]) for t in atoms_in(*terms) if is_size(t))


def linearly(sources: Iterable[Term], *lemmas: Lemma, hidden: Iterable[Term] = ()) -> Reason:
    return Reason(tuple(sources), lemmas, lambda of: linear(hidden=[lower(of(t)) for t in hidden]))


def as_multiple(equation: Term, factor: Term) -> Reason:
    """The factor times the difference of the equation's sides is 0."""
    return Reason(
        (equation,), (), lambda of: nonlinear([of(equation)], [lower(of(t)) for t in (factor, *equation.args)])
    )


def by_scalars(formula: Term, sources: Sequence[Term]) -> Reason:
    """It follows whatever the values of the norms, inner products and opaque terms, if no norm is negative."""

    def plan(of: Abstract) -> Plan:
        naming = Naming()
        *assumed, claim = map(naming.of, (*sources, formula))
        roots = []
        for name, term in list(naming.legend.items()):
            assumed += [le(0, name)] * is_size(term)
            if normed(term):
                square = of(term.args[0])
                roots += [lemma("root_sign", square, Fraction(1, 2)), lemma("root_power", square, 2)]
                assumed += [eq(name**2, naming.of(term.args[0]))] if canonical(term.args[0]) in naming.names else []
        general = Goal.of(assumed, claim)
        pairs = [t for name, term in naming.legend.items() for t in (name, of(term))]
        proof = only(general.hypotheses, SIDE)
        return Apply("instance", (general.formula, *pairs), (proof, linear(*roots))) if pairs else SIDE

    return Reason(tuple(sources), _sizes((*sources, formula)), plan)


def by_algebra(equations: Sequence[Term], nonzero: Sequence[Term]) -> Reason:
    """An identity, once the equations are used as rewrites in order. `nonzero` shows that no divisor vanishes."""
    sizes = _sizes(nonzero)

    def plan(of: Abstract) -> Plan:
        def conditions(goal: Goal, _context: Context) -> Iterator[Plan]:
            missing = conj(*(part for part in conjuncts(goal.claim) if part not in goal.hypotheses))
            known = [of(t) for t in (*nonzero, *(conjuncts(axioms.instance(size))[0] for size in sizes))]
            yield having([(missing, only(known, SIDE))], Certificate("assumption"))

        rewrites = tuple(lemma("assumed", *map(of, equation.args)) for equation in equations)
        return Apply("algebra", (eq(0, 0),), (by(conditions, Turn.SIDE), Certificate("evaluate")), rewrites)

    return Reason((*equations, *nonzero), sizes, plan)


class Ledger:
    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.reasons: dict[Term, Reason] = {}

    def add(self, formula: Term, reason: Reason) -> Term:
        if (formula := lower(formula)) not in (*self.goal.hypotheses, *reason.sources):
            self.reasons.setdefault(formula, reason)
        return formula

    def instance(self, fact: Lemma) -> Term:
        return axioms.used(fact, Trace(self.context.kernel)).formula

    def plan(self, last: Reason) -> Plan:
        """The goal's claim holds for this reason."""
        needed: dict[Term, Reason] = {}

        def visit(reason: Reason) -> None:
            for source in reason.sources:
                if source in self.reasons and source not in needed:
                    visit(self.reasons[source])
                    needed[source] = self.reasons[source]

        visit(last)
        facts = tuple(dict.fromkeys(fact for reason in (*needed.values(), last) for fact in reason.lemmas))
        of = abstraction(self.goal.assuming(*map(self.instance, facts)))[1].of

        def from_sources(reason: Reason) -> Plan:
            return only(map(of, (*reason.sources, *map(self.instance, reason.lemmas))), reason.plan(of))

        steps = [(of(formula), from_sources(reason)) for formula, reason in needed.items()]
        then = Apply("have", tuple(f for f, _ in steps), (*(plan for _, plan in steps), from_sources(last)))
        return Apply("have", children=(Apply("abstract", children=(then,)),), lemmas=facts)
