"""Proves an inequality as a weighted sum of known ones and of squared norms."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import FALSE, ONE, ZERO, Term, call, conj, eq, le, lt, negate
from checkers.numeric.samples import difference
from checkers.search.atoms import free_subterms, is_function, lemma
from checkers.search.context import Context
from checkers.search.plans import MAIN, Plan, linear, split
from checkers.search.theories.vectors import norms
from checkers.search.theories.vectors.forms import has_vector, leaves, norms_in
from checkers.search.theories.vectors.knowledge import Knowledge
from checkers.search.theories.vectors.ledger import Reason, as_multiple, by_scalars, linearly
from checkers.search.theories.vectors.parameters import Sampled, is_root
from checkers.search.theories.vectors.weights import Combination, Row, combination

_MOST_ROWS = 150


def by_squares(goal: Goal, levels: Iterable[Sequence[Lemma]], context: Context) -> Iterator[Plan]:
    """With ever more facts: first with norms only where they can be squared, then with each norm as a parameter."""
    gap, studied = difference(goal.claim), []
    for facts in levels:
        studied.append(known := Knowledge(goal, facts, context))
        _relate_functions(known)
        is_linear = not norms_in(gap) and all(t in known.space.unknowns for t in leaves(gap) if t.op == "inner")
        if is_linear and (plan := _attempt(known, known.rows(with_norms=False), {})):
            yield plan
            return
    for known in studied:
        # The norms that only a smooth function brings in have all been squared.
        if norms_in(*goal.terms, *known.relations) or not is_linear:
            ties = norms.ties(known)
            if plan := _attempt(known, known.rows(with_norms=True) | ties, ties):
                yield plan
                return


def _attempt(known: Knowledge, rows: dict[Term, Row], ties: Container[Term]) -> Plan | None:
    claim, parameters = known.ledger.goal.claim, known.parameters
    if not known.space.varies(claim) and parameters.holds(claim):
        return known.ledger.plan(by_scalars(claim, parameters.hypotheses))
    form = known.space.form(difference(claim))
    mentioned = {key for row in rows.values() for key in row.form}
    loose = [c for key, c in form.items() if isinstance(key, Term) and key != ONE and key not in mentioned]
    if len(rows) > _MOST_ROWS or not all(map(parameters.is_zero, loose)):
        return None
    with suppress(ArithmeticError):  # a coefficient is undefined or huge at a sample point
        if found := combination(form, list(rows.values()), claim.op == "lt", parameters):
            return _plan(known, list(rows), found, ties)
    if not Sampled(parameters).points and parameters.holds(FALSE):
        return known.ledger.plan(linearly([known.scalar(FALSE)]))
    return None


def _relate_functions(known: Knowledge) -> None:
    """Weights are rational in the parameters, which must know such facts as sqrt(a)^2 == a and a^(n + 1) == a*a^n."""
    terms = list(free_subterms(known.ledger.goal.claim, *known.relations))
    powers = [t for t in terms if t.op == "pow" and is_function(t) and not has_vector(t) and not known.space.varies(t)]
    equations = [eq(root * root, root.args[0]) for root in powers if is_root(root)]
    for high, low in permutations(powers, 2):
        if high.args[0] == low.args[0] and canonical(high.args[1] - low.args[1]) == ONE:
            equations.append(eq(high, high.args[0] * low))
    for t in (t for t in terms if t.op in ("abs", "min", "max") and is_core(t) and not known.space.varies(t)):
        equations += (eq(t, value) for value in (*t.args, -t.args[0])[:2])
    for equation in filter(known.parameters.holds, equations):
        known.assume(known.scalar(equation))
        known.learn(equation)


def _plan(known: Knowledge, relations: list[Term], found: Combination, ties: Container[Term]) -> Plan:
    parameters, ledger = known.parameters, known.ledger
    values = [*found.weights.values(), *(square.weight for square in found.squares), found.rest]
    divisors = dict.fromkeys(factor for value in values for factor in parameters.factors(value.bottom))
    # Where a weight is undefined, another proof is needed.
    doubtful = [eq(divisor, 0) for divisor in divisors if not parameters.holds(negate(eq(divisor, 0)))]
    parameters.hypotheses += map(negate, doubtful)
    ledger.goal = ledger.goal.assuming(*map(negate, doubtful))
    is_strict = ledger.goal.claim.op == "lt"

    def sign(weight: Term, may_be_strict: bool) -> Term:
        is_positive = is_strict and may_be_strict and parameters.holds(lt(0, weight))
        return lt(0, weight) if is_positive else le(0, weight)

    rest = parameters.term(found.rest)
    products: list[tuple[Term, Term, tuple[Lemma, ...]]] = [
        (parameters.term(weight), relations[i], ()) for i, weight in found.weights.items()
    ]
    for square in found.squares:
        v = known.space.term(square.vector)
        products.append((parameters.term(square.weight), le(0, call("inner", v, v)), (lemma("inner_positive", v),)))
    signs = {w: sign(w, relation.op == "lt") for w, relation, _ in products if relation.op != "eq"}
    all_signs = known.scalar(conj(sign(rest, True), *signs.values()))
    total, facts = rest, [all_signs]
    hidden: list[Term] = []
    for weight, relation, lemmas in products:
        if relation in ties:
            if relation.args[0].op == "pow":
                facts.append(vanishing := _tie(known, weight, relation))
                total, hidden = total + vanishing.args[0], [*hidden, vanishing.args[0]]
            continue
        gap = lower(difference(relation))
        part = lower(weight * gap)
        own = [part] * (weight.op != "num" and gap.op != "num")
        if relation.op == "eq":
            facts.append(ledger.add(eq(part, 0), as_multiple(relation, weight)))
        else:
            reason = linearly(
                [all_signs, *[relation] * (not lemmas)], lemma("product_sign", weight, gap), *lemmas, hidden=own
            )
            facts.append(ledger.add(call("lt" if relation.op == signs[weight].op == "lt" else "le", 0, part), reason))
        total, hidden = total + part, hidden + own
    identity = known.identity(eq(difference(ledger.goal.claim), total))
    plan = ledger.plan(linearly([*facts, identity], hidden=hidden))
    for case in reversed(doubtful):
        plan = split(case, MAIN, plan)
    return plan


def _tie(known: Knowledge, weight: Term, tie: Term) -> Term:
    """That the weight times inner(v, v) - norm(v)^2 is 0. The square is a product, which lowering leaves alone."""
    norm, inner = tie.args[0].args[0], tie.args[1]
    equation = eq(norm * norm, inner)
    positive = lemma("inner_positive", inner.args[0])
    known.ledger.add(equation, Reason((), (positive,), lambda of: linear(lemma("root_power", of(inner), 2))))
    return known.ledger.add(eq(weight * (inner - norm * norm), ZERO), as_multiple(equation, weight))
