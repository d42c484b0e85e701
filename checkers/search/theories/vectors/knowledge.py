"""Sorts hypotheses and instances of axioms into equations between vectors, facts about parameters, and rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma, Rejected
from checkers.kernel.logic import Abstraction
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, ORIGIN, ZERO, Term, call, conj, conjuncts, eq, implies, le, lt, negate
from checkers.numeric.samples import difference
from checkers.search.atoms import RELATIONS, coefficient, free_subterms, lemma, replaced
from checkers.search.context import Context
from checkers.search.theories.vectors.forms import (
    Space,
    has_inner,
    has_vector,
    leaves,
    linear_unknowns,
    norms_in,
)
from checkers.search.theories.vectors.ledger import Ledger, by_algebra, by_scalars, linearly
from checkers.search.theories.vectors.parameters import Parameters, is_root, normed
from checkers.search.theories.vectors.restating import cleared, pieces, sides_to_square
from checkers.search.theories.vectors.weights import Row, squares_of

# Of two proofs, the one from cheaper rows is taken.
_HYPOTHESIS_PRICE, _FACT_PRICE, _PRICE_PER_ENTRY = 1.0, 1.5, 0.1


class _Rule(NamedTuple):
    """A hypothesis or a lemma gives the formula, where the conditions hold."""

    conditions: tuple[Term, ...]
    formula: Term
    sources: tuple[Term, ...]
    lemmas: tuple[Lemma, ...]


def _rules(formula: Term, so_far: _Rule) -> Iterator[_Rule]:
    for part in conjuncts(formula):
        if part.op == "implies":
            yield from _rules(part.args[1], so_far._replace(conditions=so_far.conditions + conjuncts(part.args[0])))
        elif part.op == "eq" and part.args[1].op == "ite":  # as a recurrence is defined
            name, (test, yes, no) = part.args[0], part.args[1].args
            yield from _rules(conj(implies(test, eq(name, yes)), implies(negate(test), eq(name, no))), so_far)
        else:
            yield from (so_far._replace(formula=piece) for piece in pieces(part))


def _is_arithmetic(formula: Term) -> bool:
    return all(t.sort == "number" for t in leaves(formula))


def _is_relation(formula: Term) -> bool:
    return formula.op in RELATIONS and formula.args[0].sort == "number"


def plain_parameters(goal: Goal, context: Context) -> Parameters:
    """With the hypotheses that hold no inner product."""
    return Parameters([h for h in goal.hypotheses if _is_arithmetic(h) and not has_inner(h)], context)


class Knowledge:
    def __init__(self, goal: Goal, facts: Iterable[Lemma], context: Context) -> None:
        self.ledger, self.plain = Ledger(goal, context), plain_parameters(goal, context)
        self.pending = [rule for h in goal.hypotheses for rule in _rules(h, _Rule((), h, (h,), ()))]
        for fact in facts:
            self._await(fact)
        self._restated: dict[Term, list[Term]] = {}
        stated = [rule.formula for rule in self.pending if _is_relation(rule.formula) or _is_arithmetic(rule.formula)]
        between_vectors = [r.formula for r in self.pending if r.formula.op == "eq" and not _is_relation(r.formula)]
        linear = [form for formula in stated for form in self._forms_of(formula)]
        self.parameters = Parameters([], context)
        self.space = Space(self.parameters, linear_unknowns([goal.claim, *linear, *between_vectors]))
        self.claims: dict[Term, Term] = {}  # the opaque ones that are known, by canonical form
        self.relations: dict[Term, float] = {}  # with the price of each
        self.solved: list[Term] = []  # equations for basis vectors, each in terms of those not solved for before it
        self.between_norms: list[Term] = []  # facts that matter only once norms are parameters
        self._equations: dict[tuple[Term, Term], Term] = {}
        self._settle(about_vectors=False)
        self._settle()
        while self._find_zero_vector() or self._find_equal_atoms():
            self._settle()

    def _await(self, fact: Lemma) -> None:
        self.ledger.context.budget.spend(0.5)
        with suppress(Rejected):
            formula = self.ledger.instance(fact)
            self.pending += _rules(formula, _Rule((), formula, (), (fact,)))

    def _forms_of(self, formula: Term) -> list[Term]:
        """The forms of a relation that are worth having: with no inner product in a divisor, and squared."""
        if formula not in self._restated:
            found = [formula]
            if _is_relation(formula):
                ways = sides_to_square(formula)
                squared = next((s for low, _, s in ways if formula.op == "eq" or self.plain.holds(le(0, low))), None)
                found = [cleared(formula) or formula, *filter(None, [squared, _without_root(formula)])]
            self._restated[formula] = found
        return self._restated[formula]

    def _settle(self, about_vectors: bool = True) -> None:
        """Use each rule whose conditions hold. Parameters come first, since everything else is read through them."""
        while True:
            waiting, before = self.pending, len(self.pending)
            self.pending = []
            for rule in waiting:
                is_due = about_vectors or not (rule.conditions or self._varies(rule.formula))
                if not is_due or (reasons := self._established(rule.conditions)) is None:
                    self.pending.append(rule)
                else:
                    formula = self.ledger.add(rule.formula, linearly((*rule.sources, *reasons), *rule.lemmas))
                    with suppress(Rejected):
                        self._admit(formula, _FACT_PRICE if rule.lemmas else _HYPOTHESIS_PRICE)
            if len(self.pending) == before:
                return

    def _varies(self, formula: Term) -> bool:
        return not _is_arithmetic(formula) or self.space.varies(formula)

    def _established(self, conditions: Sequence[Term]) -> list[Term] | None:
        found = []
        for condition in conditions:
            if known := self.claims.get(canonical(condition)):
                found.append(known)
            elif condition.op == "eq" and self._are_equal(*condition.args):
                found.append(self.identity(condition))
            elif not self._varies(condition) and self.parameters.holds(condition):
                found.append(self.scalar(condition))
            else:
                return None
        return found

    def _are_equal(self, a: Term, b: Term) -> bool:
        with suppress(Rejected):
            return self.space.are_equal(a, b)
        return False

    def _admit(self, formula: Term, price: float) -> None:
        if self.claims.setdefault(canonical(formula), formula) is not formula and not _is_relation(formula):
            return
        if formula.op == "eq" and not _is_relation(formula):
            self._solve(formula)
        forms = self._forms_of(formula) if _is_arithmetic(formula) else []
        for form in forms:
            if form != formula:
                divisors = [h for h in self.ledger.goal.hypotheses if h.op == "not" and _is_arithmetic(h)]
                self.ledger.add(form, by_scalars(form, [formula, *self.plain.hypotheses, *divisors]))
            if self.space.varies(form):
                self.relations |= {form: price} if _is_relation(form) else {}
            elif price == _FACT_PRICE and norms_in(form):
                self.between_norms.append(form)
            else:
                self.assume(form)
        if formula.op == "eq":
            self.learn(_without_root(formula) or formula if _is_relation(formula) else None)

    def assume(self, formula: Term) -> None:
        """A fact about the parameters."""
        self.parameters.hypotheses += [formula] * (formula not in self.parameters.hypotheses)

    def learn(self, equation: Term | None) -> None:
        if (
            equation in self.parameters.hypotheses
            and equation
            and (used := self.parameters.learn(difference(equation)))
        ):
            self.scalar(used)
            self.space.forget()

    def _solve(self, equation: Term) -> None:
        rewrites = [*self._parameter_equations(), *reversed(self.solved)]
        if solution := self.space.solve(equation):
            doubled = self.ledger.add(eq(2 * difference(equation), ORIGIN), linearly([equation]))
            reason = by_algebra([*rewrites, doubled], [*self.parameters.hypotheses])
            self.solved.append(self.ledger.add(eq(*solution), reason))

    def _parameter_equations(self) -> list[Term]:
        return [lower(eq(*pair)) for pair in self.parameters.equations()]

    def scalar(self, formula: Term, *sources: Term) -> Term:
        """Note that it follows from these and what is known of the parameters."""
        return self.ledger.add(formula, by_scalars(lower(formula), [*sources, *self.parameters.hypotheses]))

    def identity(self, formula: Term) -> Term:
        """Note that this equation holds, by what is known of the vectors and the parameters."""
        found, rewrites = Abstraction(), []
        found.of(formula := lower(formula))
        for atom in found.stand_ins if self.solved else ():
            if atom.op == "inner" and (values := [self._value(v) for v in atom.args]) != list(atom.args):
                known = [eq(v, value) for v, value in zip(atom.args, values, strict=True)]
                equal = call("inner", *values)
                rewrites.append(self.ledger.add(eq(atom, equal), linearly(known, lemma("congruent", atom, equal))))
        vectors = reversed(self.solved) if formula.args[0].sort == "vector" else ()
        # A norm is known by its argument, so it is rewritten after the inner products are.
        early, late = (
            [e for e in self._parameter_equations() if has_vector(e.args[0]) == is_late] for is_late in (0, 1)
        )
        return self.ledger.add(formula, by_algebra([*early, *vectors, *rewrites, *late], [*self.parameters.hypotheses]))

    def _value(self, atom: Term) -> Term:
        if atom not in self.space.basis or self.space.basis.index(atom) not in self.space.values:
            return atom
        return self.identity(eq(atom, self.space.term(self.space.vector(atom)))).args[1]

    def _find_zero_vector(self) -> bool:
        """A row that says that a squared norm is at most 0 is an equation, which no finite weight could stand for."""
        for relation, row in self.rows(with_norms=True).items():
            if row.form and all(isinstance(key, tuple) for key in row.form):
                diagonal = [c for (i, j), c in row.form.items() if i == j]  # type: ignore[misc]
                is_square = len(row.form) == len(diagonal) * (len(diagonal) + 1) // 2
                if is_square and len(squares := squares_of(row.form, self.parameters) or []) == 1:
                    weight, v = self.parameters.term(squares[0].weight), self.space.term(squares[0].vector)
                    if self.parameters.holds(lt(weight, 0) if row.is_signed else negate(eq(weight, 0))):
                        square = call("inner", v, v)
                        equal = self.identity(eq(difference(relation), weight * square))
                        vanishes = self.scalar(eq(square, 0), relation, equal)
                        del self.relations[relation]
                        self._solve(self.ledger.add(eq(v, ORIGIN), linearly([vanishes], lemma("inner_positive", v))))
                        return True
        return False

    def _find_equal_atoms(self) -> bool:
        """One function has equal values at arguments that are equal by the equations."""
        atoms = [*self.space.basis, *sorted(self.space.unknowns, key=str)]
        before = len(self._equations)
        for a, b in combinations([t for t in atoms if t.op in ("app", "grad", "subgrad", "proj") and t.args], 2):
            shared = 2 * (a.op in BINDERS)
            if (a.op, a.value, a.args[:shared]) == (b.op, b.value, b.args[:shared]) and (a, b) not in self._equations:
                pairs = zip(a.args[shared:], b.args[shared:], strict=True)
                if all(x == y or self._are_equal(x, y) for x, y in pairs):
                    self._equations[a, b] = eq(a, b)
                    self._await(lemma("congruent", a, b))
        return len(self._equations) > before

    def rows(self, with_norms: bool) -> dict[Term, Row]:
        found = {}
        for relation, price in self.relations.items():
            with suppress(Rejected):
                if with_norms or not any(map(normed, leaves(relation))):
                    form = self.space.form(difference(relation))
                    price += _PRICE_PER_ENTRY * len(form)
                    found[relation] = Row(form, relation.op != "eq", relation.op == "lt", price)
        return {relation: row for relation, row in found.items() if row.form}


def _without_root(equation: Term) -> Term | None:
    """What an equation with one square root of parameters says once that is squared away."""
    if equation.op != "eq":
        return None
    gap = difference(equation)
    roots = [t for t in free_subterms(gap) if is_root(t) and not has_vector(t)]
    if len(roots) != 1 or (slope := coefficient(gap, roots[0])) is None:
        return None
    return lower(eq(replaced(gap, {roots[0]: ZERO}) ** 2, slope**2 * roots[0].args[0]))
