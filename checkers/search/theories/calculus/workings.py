"""Facts proved one after another under fixed hypotheses, and the certificate that they add up to.

A limit or an integral is worked out before anything can be claimed of it, so these tactics reason forwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace, is_core
from checkers.kernel.logic import opened
from checkers.kernel.lowering import lower
from checkers.kernel.signature import symbols_in
from checkers.kernel.statements import Context as KernelContext
from checkers.language.terms import (
    Operand,
    Term,
    body_at,
    conj,
    conjuncts,
    eq,
    extent,
    fresh,
    implies,
    le,
    lt,
    negate,
    substitute,
)
from checkers.numeric.samples import Samples
from checkers.search import strategy, theories
from checkers.search.atoms import ANALYTIC, lemma, replaced
from checkers.search.budget import Budget
from checkers.search.context import Context
from checkers.search.inspection import by_inspection
from checkers.search.refine import confirm
from checkers.search.relaxation import Hints
from checkers.search.relevance import keeping
from checkers.search.theories import descent

VALUED = ANALYTIC - {"tends", "eventually"}
SIDE_UNITS, MAIN_UNITS = 200, 2000
_ASSUMPTION = Certificate("assumption")
T = TypeVar("T")


class Stuck(Rejected):
    """This line of reasoning has failed."""


class Undetermined(Stuck):
    """It depends on whether the formula holds."""

    def __init__(self, formula: Term) -> None:
        self.formula = formula


@dataclass(frozen=True, eq=False)
class Known:
    """`proof` proves `goal`, which is the formula under some of the hypotheses and the formulas of `needs`."""

    formula: Term
    goal: Goal
    proof: Certificate
    needs: tuple[Known, ...] = ()


@lru_cache(maxsize=1 << 14)
def has_calculus(term: Term) -> bool:
    return term.op in ANALYTIC or any(map(has_calculus, term.args))


def first_of(*attempts: Callable[[], T]) -> T:
    """The first that is not stuck. If all are, a case distinction that one asked for comes before other failures."""
    failure: Rejected = Stuck()
    for attempt in attempts:
        try:
            return attempt()
        except Rejected as error:
            failure = failure if isinstance(failure, Undetermined) else error
    raise failure


def need(condition: object) -> None:
    if not condition:
        raise Stuck


def _from_premises(goal: Goal, kernel: KernelContext, budget: Budget) -> Certificate | None:
    """Under an integral, a proof file's step may use at each point the steps that it names."""
    from checkers.search.premises.inference import infer

    steps, is_auto = getattr(kernel.statement, "premises", ()), getattr(kernel.statement.names, "is_auto", False)
    has_definitions = "definition" in map(kernel.meanings.signature.kind, symbols_in(goal.claim))
    hints = Hints(steps=tuple(steps), is_auto=is_auto)
    return infer(goal, kernel, hints, budget) if steps or is_auto or has_definitions else None


class Workings:
    """`reason` proves a formula about limits and integrals. Any other goes to the engine."""

    def __init__(self, hypotheses: Iterable[Term], context: Context, reason: Callable[[Workings, Term], Known]) -> None:
        self.hypotheses, self.context, self.reason = conjuncts(*map(lower, hypotheses)), context, reason
        self.ordinary = tuple(h for h in self.hypotheses if not has_calculus(h))
        self.plain = tuple(filter(is_core, self.ordinary))
        self.known = {
            canonical(h): Known(h, Goal.of([h], h), _ASSUMPTION) for h in self.hypotheses if h.op != "implies"
        }
        self.results: dict[object, Any] = {}

    def once(self, key: object, work: Callable[[], T]) -> T:
        """Remembers the result or the failure. Work that comes round to itself is stuck."""
        if key not in self.results:
            need(self.context.budget.spend(0.5) and self.context.budget.left > 0)
            self.results[key] = Stuck()
            try:
                self.results[key] = work()
            except Rejected as error:
                self.results[key] = error
        if isinstance(result := self.results[key], Rejected):
            raise result
        return result  # type: ignore[no-any-return]

    def fresh(self, like: Term, *others: Term) -> Term:
        return fresh(like.value.strip("#0123456789") or "x", "real", [*self.hypotheses, *others])

    def about(self, *terms: Term) -> Context:
        """Sample points for the variables of these terms."""
        return self.context.at(Goal(self.plain, conj(*(t if t.is_formula else eq(t, t) for t in terms))))

    def samples(self, *terms: Term) -> Samples:
        return self.about(*terms).samples

    def sign(self, term: Term) -> int:
        """A guess: 1, -1, or 0 if the term vanishes."""
        need(is_core(term := lower(term)))
        samples = self.samples(term)
        if (sign := samples.strict_sign(term)) or samples.sign(term) == 0:
            return sign or 0
        need(any(samples.signs(term)))
        raise Undetermined(lt(0, term) if 1 in samples.signs(term) else lt(term, 0))

    def assuming(self, *formulas: Term) -> Workings:
        wider = conjuncts(*self.hypotheses, *map(lower, formulas))
        return self.once(wider, lambda: Workings(wider, self.context, self.reason))

    def note(self, known: Known) -> Known:
        for part in conjuncts(known.formula):
            self.known.setdefault(canonical(part), known)
        return known

    def prove(self, formula: Term, units: float = SIDE_UNITS) -> Known:
        formula = lower(formula)
        if (known := self.known.get(canonical(formula))) is not None:
            return known if known.formula == formula else self.derive(formula, known)
        if has_calculus(formula):
            return self.note(self.once(formula, lambda: self.reason(self, formula)))
        return self.note(self.once((formula, units), lambda: self._by_engine(formula, units)))

    def _by_engine(self, formula: Term, units: float) -> Known:
        if formula.op in ("forall", "forall/2"):
            return self.everywhere(formula, lambda inner, _: self.prove(inner, units))
        budget, goal = self.context.budget.part(units), Goal.of(self.plain, formula)
        proof = by_inspection(goal) if is_core(formula) else None
        if not proof and is_core(formula) and self.context.at(goal).samples.allows(goal.claim):
            proof = (descent.prove if theories.present(goal.terms) else strategy.prove)(goal, budget)
        if not proof and not all(map(is_core, (formula, *self.ordinary))):
            goal = Goal.of(self.ordinary, formula)
            kernel = self.context.kernel
            if kernel and not is_core(formula) and units > SIDE_UNITS:
                proof = _from_premises(goal, kernel, self.context.budget.part(units))
            proof = proof or descent.prove(goal, self.context.budget.part(2 * units), kernel)
        if not proof:
            raise Stuck
        return Known(formula, goal, proof)

    def about_names(self, fact: Lemma) -> Known:
        """As `axiom`, for one that speaks of the proof's definitions."""
        instance = lemmas.used(fact, Trace(self.context.kernel))
        needs = tuple(map(self.prove, conjuncts(*instance.conditions)))
        goal = Goal.of((known.formula for known in needs), instance.fact)
        if not (proof := confirm(goal.assuming(instance.formula), self.context.budget)):
            raise Stuck
        return Known(instance.fact, goal, Certificate("have", children=(proof,), lemmas=(fact,)), needs)

    def derive(self, formula: Term, *reasons: Known | Lemma) -> Known:
        """By logic and linear arithmetic, from these facts and axioms alone."""
        needs = tuple(r for r in reasons if isinstance(r, Known))
        goal = Goal.of((known.formula for known in needs), formula)
        proof = confirm(goal, self.context.budget, lemmas=[r for r in reasons if isinstance(r, Lemma)])
        if not proof:
            raise Stuck
        return self.note(Known(lower(formula), goal, proof, needs))

    def axiom(self, name: str, *terms: Operand, units: float = SIDE_UNITS) -> Known:
        """Its conclusion, once its conditions are proved."""
        instance = lemmas.parts(fact := lemma(name, *terms), None)
        conditions = sorted(conjuncts(*instance.conditions), key=has_calculus)
        return self.derive(instance.fact, fact, *(self.prove(condition, units) for condition in conditions))

    def certificate(self, known: Known) -> Certificate:
        """For the known formula under all the hypotheses."""
        order: dict[Term, Known] = {}

        def visit(fact: Known) -> None:
            for earlier in fact.needs:
                if earlier.formula not in order:
                    visit(earlier)
                    order.setdefault(earlier.formula, earlier)

        visit(known)
        goal, proofs = Goal.of(self.hypotheses, known.formula), []
        steps = [fact for fact in order.values() if fact.formula not in self.hypotheses]
        for fact in steps:
            proofs.append(keeping(goal.showing(fact.formula), fact.goal.hypotheses, fact.proof))
            goal = goal.assuming(fact.formula)
        last = keeping(goal, known.goal.hypotheses, known.proof)
        return Certificate("have", tuple(fact.formula for fact in steps), (*proofs, last)) if steps else last

    def supposing(self, assumption: Term, work: Callable[[Workings], Known], *using: Known) -> Known:
        """That the assumption implies what the work shows."""
        facts = [known.formula for known in using]
        known = work(inner := self.assuming(*facts, assumption))
        formula = lower(implies(assumption, known.formula))
        return Known(formula, Goal.of([*self.hypotheses, *facts], formula), inner.certificate(known), using)

    def by_cases(self, case: Term, formula: Term, units: float = MAIN_UNITS) -> Known:
        cases = (self.supposing(c, lambda inner: inner.prove(formula, units)) for c in (case, negate(case)))
        return self.derive(formula, *cases)

    def everywhere(self, formula: Term, work: Callable[[Term, Term], Known]) -> Known:
        """A forall. The work shows its body at a fresh variable, and is given both."""
        x = fresh(formula.args[1].value, formula.args[1].op, (*self.hypotheses, formula))
        known = work(lower(implies(extent(formula, x), body_at(formula, x))), x)
        rule = "generalise_surely" if formula.random else "generalise"
        proof = self.certificate(self.derive(opened(formula, self.hypotheses, formula.random), known))
        return self.note(Known(formula, Goal.of(self.hypotheses, formula), Certificate(rule, children=(proof,))))

    def instance(self, general: Known, values: dict[Term, Term]) -> Known:
        """The hypotheses must not mention the variables."""
        formula = lower(substitute(general.formula, values))
        goal, pairs = Goal.of(self.hypotheses, formula), [t for pair in values.items() for t in pair]
        inner = self.assuming(*goal.hypotheses)
        ending = inner.assuming(formula)
        given = [Known(h, Goal.of([h], h), _ASSUMPTION) for h in ending.hypotheses]
        proofs = inner.certificate(general), ending.certificate(ending.derive(goal.claim, *given))
        return Known(formula, goal, Certificate("instance", (general.formula, *pairs), proofs))

    def replacing(self, term: Term, atom: Term, value: Term, equal: Known) -> tuple[Term, Known]:
        """The term with the value for the atom, and that it is equal or equivalent."""
        y = fresh("y", "real", [*self.hypotheses, term, value])
        pattern = replaced(term, {atom: y})
        new = lower(substitute(pattern, {y: value}))
        links = [implies(pattern, new), implies(new, pattern)] if term.is_formula else [eq(pattern, new)]
        general = lower(implies(eq(y, value), conj(*links)))
        empty = Goal.of((), general)
        closing = confirm(Goal.of([eq(value, value)], substitute(empty.claim, {y: value})), self.context.budget)
        proof = Certificate("substitution", (y, value), (_ASSUMPTION, closing or _ASSUMPTION))
        instance = self.instance(Known(general, empty, proof), {y: atom})
        return new, self.derive(substitute(conj(*links), {y: atom}), instance, equal)

    def opaquely(self, formula: Term, atoms: Sequence[Term], facts: Sequence[Known], units: float) -> Known:
        """From the facts, with a variable standing for each atom."""
        names: dict[Term, Term] = {}
        for atom in atoms:
            names[atom] = fresh("y", "real", [*self.hypotheses, formula, *atoms, *names.values()])
        told = (replaced(part, names) for part in conjuncts(*(fact.formula for fact in facts)))
        general = implies(conj(*(part for part in told if not has_calculus(part))), replaced(formula, names))
        need(not has_calculus(general))
        return self.derive(formula, self.instance(self.prove(general, units), {y: a for a, y in names.items()}), *facts)

    def is_at_most(self, a: Term, b: Term) -> bool:
        """A guess at whether a <= b, where that is the same throughout. An end may be infinite."""
        if "oo" in a.sort or "oo" in b.sort:
            return a.sort == "-oo" or b.sort == "oo"
        truths = set(self.samples(a, b).truths(le(a, b))) - {None}
        if len(truths) > 1 and not self.samples(a, b).allows(le(b, a)):
            raise Undetermined(le(a, b))
        return False not in truths
