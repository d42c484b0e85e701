"""Proves an inequality as a weighted sum of known ones and of squared norms."""

from collections.abc import Iterable, Iterator

from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import FALSE, ZERO, Term, call, conj, eq, le, lt, negate
from checkers.numeric.samples import difference
from checkers.search.atoms import free_subterms, lemma
from checkers.search.context import Context
from checkers.search.plans import MAIN, Plan, linear, split
from checkers.search.theories.vectors import norms
from checkers.search.theories.vectors.forms import leaves, norms_in
from checkers.search.theories.vectors.knowledge import Knowledge
from checkers.search.theories.vectors.ledger import Reason, as_multiple, by_scalars, linearly
from checkers.search.theories.vectors.parameters import Sampled, atoms_in, is_root, normed
from checkers.search.theories.vectors.weights import Combination, combination

_MOST_ROWS = 150


def by_squares(goal: Goal, facts: Iterable[Lemma], context: Context) -> Iterator[Plan]:
    """First with norms only where they can be squared, and then with each norm as a parameter."""
    known = Knowledge(goal, facts, context)
    gap, is_strict = difference(goal.claim), goal.claim.op == "lt"
    known.space.form(gap)
    _square_roots(known)
    needs_ties = bool(norms_in(gap)) or any(t.op == "inner" and t not in known.space.unknowns for t in leaves(gap))
    for with_ties in (True,) if needs_ties else (False, True):
        ties = norms.ties(known) if with_ties else {}
        if not known.space.varies(goal.claim) and known.parameters.holds(goal.claim):
            yield known.ledger.plan(by_scalars(goal.claim, known.parameters.hypotheses))
            return
        rows = known.rows(with_ties) | ties
        if (with_ties and not ties and not needs_ties) or len(rows) > _MOST_ROWS:
            return
        if found := combination(known.space.form(gap), list(rows.values()), is_strict, known.parameters):
            yield _plan(known, list(rows), found, set(ties))
            return
        if not Sampled(known.parameters).points and known.parameters.holds(FALSE):
            yield known.ledger.plan(linearly([known.scalar(FALSE)]))
            return


def _square_roots(known: Knowledge) -> None:
    parameters = known.parameters
    for root in [t for t in free_subterms(known.ledger.goal.claim) if is_root(t) and not known.space.varies(t)]:
        if not any(map(normed, atoms_in(root))) and parameters.holds(le(0, root.args[0])):
            known.assume(equation := known.scalar(eq(root * root, root.args[0])))
            known.learn(equation)


def _plan(known: Knowledge, relations: list[Term], found: Combination, ties: set[Term]) -> Plan:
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
    products = [(parameters.term(weight), relations[i], ()) for i, weight in found.weights.items()]
    for square in found.squares:
        v = known.space.term(square.vector)
        products.append((parameters.term(square.weight), le(0, call("inner", v, v)), (lemma("inner_positive", v),)))
    signs = {w: sign(w, relation.op == "lt") for w, relation, _ in products if relation.op != "eq"}
    all_signs = known.scalar(conj(sign(rest, True), *signs.values()))
    total, facts, hidden = rest, [all_signs], []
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
