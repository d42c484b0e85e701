"""Proves that a function is in a class: from its parts where it is a sum or a composition, else by the definition."""

from collections.abc import Iterator, Sequence

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Goal, Lemma, Trace, is_core
from checkers.kernel.lemmas import instance, used
from checkers.kernel.lowering import lower
from checkers.kernel.signature import symbols_in
from checkers.language.terms import ONE, ORIGIN, ZERO, Term, abstracted, call, conjuncts, fresh, le, subterms
from checkers.search.atoms import free_subterms, lemma, replaced
from checkers.search.context import Context
from checkers.search.plans import MAIN, Plan, having, linear
from checkers.search.theories.convexity.facts import instances
from checkers.search.theories.convexity.functions import Function, classes
from checkers.search.theories.convexity.gradients import affine, composition, gradient_rules, quadratic
from checkers.search.theories.descent import Plans, arithmetic, at_once
from checkers.search.theories.vectors.knowledge import plain_parameters

# The classes that have a constant and rules for sums, with the first word of their axioms.
_GRADED = {"strongly_convex": "convex", "lipschitz": "lipschitz", "smooth": "smooth"}
_USUAL_CONSTANTS = (ONE, 2 * ONE, ONE / 4)  # of the losses in common use


def by_membership(goal: Goal, context: Context) -> Plans:
    claim, f = goal.claim, Function.of(goal.claim)
    if unfolding := _unfolded(claim, context):
        yield unfolding
    yield from _with_derivative(claim)
    if claim.op in _GRADED and f.body.sort == "number":
        yield from _by_parts(goal, context)
        yield from _by_composition(goal, context)
    elif claim.op == "differentiable":
        rules = list(gradient_rules(f, f.x))
        known = instances(goal, is_rich=False)
        yield _assuming([*rules, *known], conditions_of(rules))
    elif claim.op == "closed_convex":
        yield from _plain_set(f)
    yield from map(_by_conditions, _definitions(claim))


def _assuming(facts: Sequence[Lemma], needs: Sequence[Term] = ()) -> Plan:
    return having([(need, MAIN) for need in needs], arithmetic(*facts))


def conditions_of(rules: Sequence[Lemma]) -> list[Term]:
    """Those that are about all points or all terms."""
    formulas = [f for f in map(instance, rules) if f.op == "implies"]
    return [need for f in formulas for need in conjuncts(f.args[0]) if need.op.startswith("forall")]


def _by_conditions(fact: Lemma) -> Plan:
    """The last implication in the lemma ends in the claim."""
    needs = conjuncts(conjuncts(instance(fact))[-1].args[0])
    return having([(need, MAIN) for need in needs], linear(fact))


def _unfolded(claim: Term, context: Context) -> Plan | None:
    meanings = context.kernel and context.kernel.meanings
    names = [s() for s in symbols_in(claim.args[0]) if meanings and meanings.is_defined(s())]
    if not names:
        return None
    fact = used(written := lemma("written_out", claim, *names), Trace(context.kernel)).fact
    equal = conjuncts(fact)[0].args[1] if conjuncts(fact) else claim
    return _assuming([written], [equal]) if equal != claim else None


def _with_derivative(claim: Term) -> Plans:
    """Write out the gradient of a formula in one real variable."""
    f = Function.of(claim)
    slopes = [t for t in free_subterms(f.body) if t.op == "grad" and t.sort == "number" and is_core(t.args[0])]
    if slopes:
        values = {t: Function(derivative(*t.args[:2]), t.args[1]).at(t.args[2]) for t in slopes}
        fact = lemma("extensional", claim, other := claim.with_args([replaced(f.body, values), *claim.args[1:]]))
        yield _assuming([fact], [*conditions_of([fact]), other])


def _by_composition(goal: Goal, context: Context) -> Plans:
    """A function of one real, applied to an affine or a convex function."""
    claim, f = goal.claim, Function.of(goal.claim)
    if not (composed := composition(f)) or is_core(f.body):
        return
    (outer, inner), word = composed, _GRADED[claim.op]
    parts = quadratic(inner)
    if word == "convex" and (not parts or parts[0] != ZERO):
        fact = lemma(f.axiom_name("convex_of_convex"), outer.term, inner.term)
        weaker = f.axiom("convex_scale", ZERO, ONE, claim.args[2])
        yield _assuming([fact, weaker], [le(claim.args[2], 0), *conjuncts(instance(fact).args[0])])
    elif word != "convex" and parts and parts[0] == ZERO:
        size = call("norm" if f.x.op == "vector" else "abs", parts[1]) ** (2 if word == "smooth" else 1)
        given = _Parts(goal, context).given(outer)
        for a in [given] if given else _USUAL_CONSTANTS:
            fact = lemma(f.axiom_name(f"{word}_of_affine"), outer.term, *parts[1:], a)
            weaker = f.axiom(f"{word}_scale", a * size, ONE, claim.args[2])
            yield _assuming([fact, weaker], [lower(le(a * size, claim.args[2])), call(claim.op, *outer, a)])


def modulus(f: Function, goal: Goal, context: Context) -> Term | None:
    """The constant with which a sum of functions should be strongly convex."""
    return _Parts(goal.showing(call("strongly_convex", *f, 0)), context).whole(f)


def _definitions(claim: Term) -> Iterator[Lemma]:
    f, constants = Function.of(claim), claim.args[2:]
    is_formula = is_core(f.body) and not any(t.op in ("abs", "max", "min", "ite") for t in subterms(f.body))
    if claim.op == "strongly_convex":
        yield from [lemma("convex_by_slope", f.term, *constants)] * is_formula
        yield f.axiom("convex_by_chords", *constants)
    elif claim.op == "lipschitz" and f.body.sort == "vector":
        yield f.axiom("lipschitz_map_by_bounds", *constants)
    elif claim.op == "lipschitz":
        by_gradient = [f.axiom("lipschitz_by_gradient", *constants)]
        has_formula = is_formula or (f.body.op == "grad" and is_core(f.body.args[0]))
        yield from (*by_gradient * has_formula, f.axiom("lipschitz_by_bounds", *constants), *by_gradient)
    elif claim.op == "smooth":
        yield f.axiom("smooth_definition", *constants)
    elif claim.op == "increasing":
        by_slope = [lemma("increasing_by_slope", f.term)]
        has_formula = is_formula or any(t.op == "grad" and is_core(t.args[0]) for t in subterms(f.body))
        yield from (*by_slope * has_formula, lemma("increasing_by_order", f.term), *by_slope)
    elif claim.op == "subgradient":
        yield f.axiom("subgradient_by_bounds", *constants)


def _plain_set(f: Function) -> Plans:
    """A ball or a half-space."""
    if f.body.op == "le":
        low, high = f.body.args
        if low.op == "pow" and low.args[0].op == "inner" and (line := affine(low.args[0].args[0], f.x)):
            yield arithmetic(lemma("set_ball", -line[0] * line[1], high))
        elif (parts := quadratic(Function(lower(low - high), f.x))) and parts[0] == ZERO:
            yield arithmetic(lemma("set_half_space", parts[1], -parts[2]))


def _by_parts(goal: Goal, context: Context) -> Plans:
    claim, f = goal.claim, Function.of(goal.claim)
    parts = _Parts(goal, context)
    constant = parts.whole(f)
    is_circular = any(need.op == claim.op and Function.of(need).key == f.key for need in parts.needs)
    if constant is not None and not is_circular:
        last = f.axiom(f"{parts.word}_scale", constant, ONE, claim.args[2])
        bound = le(claim.args[2], constant) if claim.op == "strongly_convex" else le(constant, claim.args[2])
        steps = [(need, MAIN) for need in (lower(bound), *parts.needs)]
        yield having(steps, arithmetic(*parts.lemmas, last))


class _Parts:
    """Works out the constant with which a sum of functions is in a class, and notes what that rests on."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context, self.op = goal, context, goal.claim.op
        self.word, self.parameters = _GRADED[self.op], plain_parameters(goal, context)
        self.lemmas: list[Lemma] = []
        self.needs: list[Term] = []

    def given(self, f: Function) -> Term | None:
        for known in classes(self.goal.showing(call(self.op, *f, ZERO))):
            if known.claim.op == self.op and Function.of(known.claim).key == f.key:
                self.lemmas += known.lemmas
                return known.claim.args[2]
        return None

    def whole(self, f: Function) -> Term | None:
        if (constant := self.given(f)) is not None:
            return constant
        if parts := quadratic(f):
            return self.of_quadratic(f, *parts)
        groups: dict[Term, Term] = {}
        plain = ZERO
        for monomial, coefficient in polynomial(f.body).items():
            part = monomial_term(factor for factor in monomial if f.x in factor[0].free)
            c = polynomial_term({tuple(factor for factor in monomial if f.x not in factor[0].free): coefficient})
            if quadratic(Function(part, f.x)):
                plain += c * part
            else:
                groups[part] = groups.get(part, ZERO) + c
        if is_core(f.body) and len(groups) > 1:
            return None
        total, constant = Function(lower(plain), f.x), self.whole(Function(lower(plain), f.x))
        for part, c in groups.items():
            own = self.scaled(Function(lower(part), f.x), lower(c))
            if own is None or constant is None:
                return None
            addend = Function(lower(c * part), f.x)
            self.lemmas.append(total.axiom(f"{self.word}_add", addend.term, constant, own))
            total, constant = Function(lower(total.body + addend.body), f.x), lower(constant + own)
        return constant

    def of_quadratic(self, f: Function, a: Term, w: Term, b: Term) -> Term | None:
        self.lemmas.append(lemma(f.axiom_name("quadratic_classes"), a, w, b))
        if self.op == "smooth":
            self.lemmas.append(f.axiom("smooth_scale", 2 * call("abs", a), ONE, 2 * self.parameters.size(a)))
        if self.op == "lipschitz":
            return (
                lower(ZERO if w in (ORIGIN, ZERO) else call("norm" if w.sort == "vector" else "abs", w))
                if a == ZERO
                else None
            )
        return lower(2 * a if self.op == "strongly_convex" else 2 * self.parameters.size(a))

    def scaled(self, f: Function, c: Term) -> Term | None:
        if self.op == "strongly_convex" and not at_once(self.goal.showing(le(0, c)), self.context):
            f, c = Function(lower(-f.body), f.x), lower(-c)
            self.needs.append(le(0, c))
        if (own := self.single(f)) is None:
            return None
        constant = lower(c * own if self.op == "strongly_convex" else self.parameters.size(c) * own)
        self.lemmas.append(f.axiom(f"{self.word}_scale", own, c, constant))
        return constant

    def single(self, f: Function) -> Term | None:
        """For a function that is no sum of a few others."""
        if (constant := self.given(f)) is not None:
            return constant
        sign, body = (-1, f.body.args[0]) if f.body.op == "neg" else (1, f.body)
        if body.op == "sum" and not any(f.x in end.free for end in body.args[2:]):
            k = fresh("k", "int", [*self.goal.terms, body, f.x])
            term = Function(lower(sign * Function.of(body).at(k)), f.x)
            inner = _Parts(self.goal, self.context)
            if (each := inner.whole(term)) is None:
                return None
            self.needs.append(call("forall", call(self.op, *term, each), k, *body.args[2:]))
            name = f.axiom_name(f"{self.word}_terms")
            self.lemmas.append(lemma(name, abstracted(term.body, k, f.x), abstracted(each, k), *body.args[2:]))
            return lower(canonical(call("sum", each, k, *body.args[2:])))
        if self.op != "strongly_convex":
            return None
        if (composed := composition(f)) and (inner_parts := quadratic(composed[1])) and inner_parts[0] == ZERO:
            self.needs.append(call("strongly_convex", *composed[0], 0))
            self.lemmas.append(lemma(f.axiom_name("convex_of_affine"), composed[0].term, *inner_parts[1:]))
        else:
            self.needs.append(call("strongly_convex", *f, 0))
        return ZERO
