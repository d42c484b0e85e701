"""What it takes for a model to break an obligation, as a goal in plain arithmetic."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Rejected, is_core, require
from checkers.kernel.lowering import literal_integer, lower
from checkers.kernel.models import Interpreter, Model, Place, folded
from checkers.kernel.obligations import Kind, Obligation, unsettled
from checkers.kernel.orders import HIDDEN
from checkers.kernel.signature import Signature, is_finite_range, symbols_in
from checkers.kernel.statements import Context
from checkers.language.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    body_at,
    call,
    conj,
    conjuncts,
    disj,
    eq,
    fresh,
    negate,
    var,
)


def context_of(obligation: Obligation) -> Context:
    if obligation.context is None:
        raise Rejected("a model is of the names of a proof")
    return obligation.context


def is_particular(obligation: Obligation) -> bool:
    """Whether it speaks of a `quantity`. The one that is meant may differ from a model's, which shows only a gap."""
    context = context_of(obligation)
    names = context.meanings.signature
    return "quantity" in map(names.kind, symbols_in(*names.beneath(*obligation.goal.terms, *context.statement.written)))


def demands(obligation: Obligation) -> tuple[Term, ...]:
    """All that is written is defined, also at each index; the hypotheses hold; and, last, the claim does not."""
    context, goal = context_of(obligation), obligation.goal
    statement, meanings = context.statement, context.meanings
    require(HIDDEN not in goal.variables, "one model cannot rule out every constant")
    texts = (*statement.given, *statement.requires, *[statement.claim] * (obligation.kind == Kind.LINK))
    needs = unsettled((need for t in texts for need in meanings.inner_needs(t)), goal.hypotheses)
    premises = context.facts if obligation.kind != Kind.EMPTY and is_particular(obligation) else ()
    while goal.claim.op == "forall/2":
        x = goal.claim.args[1]
        goal = goal.showing(body_at(goal.claim, fresh(x.value, x.op, (*goal.terms, *texts))))
    return *conjuncts(*goal.hypotheses, *map(lower, (*needs, *premises))), negate(goal.claim)


def recurrence_in(hypothesis: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
    """(t, low, a(t + c), F), if it says that a(t + c) equals F, or is below or above it, for each t from low on."""
    if hypothesis.op == "eq" and hypothesis.args[0].op == "P" and hypothesis.args[1] == ONE:
        hypothesis = hypothesis.args[0].args[0]
    if hypothesis.op != "forall/2" or hypothesis.args[0].op != "implies":
        return
    (guard, relation), t = hypothesis.args[0].args, hypothesis.args[1]
    if t.op != "int" or guard.op != "le" or guard.args[1] != t or t in guard.args[0].free or guard.random:
        return
    for term, rule in (relation.args, relation.args[::-1]) if relation.op in ("eq", "le", "lt") else ():
        is_sequence = term.op == "app" and len(term.args) == 1 and term.value.sort != "int"
        if is_sequence and _offset(term.args[0], t) is not None and (term.random or not rule.random):
            yield t, guard.args[0], term, rule


def _offset(index: Term, origin: Term) -> int | None:
    return literal_integer(canonical(index - origin)) if index.sort == "number" else None


def reads_only_earlier(rule: Term, t: Term, term: Term, order: tuple[Term, ...], names: Signature) -> bool:
    """Whether the rule reads these sequences only below the term's index, or at it and earlier in order."""

    def visit(part: Term, tops: Mapping[Term, Term]) -> bool:
        if part.op in BINDERS:
            index, top = part.args[1], part.args[3] if is_finite_range(part) else part.args[1]
            inner = {**tops, index: tops.get(top, top) if top != index else index}
            return index != t and visit(part.args[0], inner) and all(visit(end, tops) for end in part.args[2:])
        if part.op == "app" and part.value() in order:
            steps = _offset(tops.get(part.args[0], part.args[0]), term.args[0])
            return steps is not None and (steps, order.index(part.value())) < (0, order.index(term.value()))
        beneath = symbols_in(*names.beneath(part.value())) if part.op == "app" else ()
        is_plain = not any(s() in order or names.kind(s) == "source" for s in beneath)
        return is_plain and all(visit(arg, tops) for arg in part.args)

    return visit(rule, {})


def up_to_horizon(demanded: tuple[Term, ...], model: Model, names: Signature) -> tuple[Term, ...]:
    """Past the horizon, one hypothesis for each continued sequence can be met by taking it as the definition."""
    require(len(set(model.continued)) == len(model.continued), "a sequence is continued twice")
    found = list(demanded)
    for sequence in model.continued:
        require(names.is_arbitrary(sequence.value) and sequence == sequence.value(), "not an arbitrary sequence")
        for position, hypothesis in enumerate(found[:-1]):
            rules = (r for r in recurrence_in(hypothesis) if r[2].value == sequence.value)
            if rule := next((r for r in rules if reads_only_earlier(r[3], r[0], r[2], model.continued, names)), None):
                t, low, term, _ = rule
                relation = (hypothesis.args[0].args[0] if hypothesis.op == "eq" else hypothesis).args[0].args[1]
                start = call("forall", relation, t, low, canonical(model.horizon + t - term.args[0]))
                found[position] = eq(call("P", start), 1) if hypothesis.op == "eq" else start
                break
    return tuple(found)


def failure(interpreter: Interpreter, demanded: tuple[Term, ...]) -> tuple[Term, ...]:
    """That the demands are met, together, at some outcome that has a positive chance. The claim's part is last."""
    demanded = up_to_horizon(demanded, interpreter.model, interpreter.meanings.signature)
    fixed = [interpreter.one(t, Place()) for t in demanded if not t.random]
    found = interpreter.outcomes(partial(interpreter.one, conj(*(t for t in demanded if t.random))), Place())
    somewhere = disj(*(conj(folded("lt", ZERO, p), holds) for p, holds in found))
    return *interpreter.needs, *([*fixed, somewhere] if demanded[-1].random else [somewhere, *fixed])


def unquantified(formula: Term, inside: Callable[[Term, bool], Term], is_asserted: bool = True) -> Term:
    """The formula with each outermost forall replaced, according to whether it has to hold or to fail."""
    if formula.op == "forall/2":
        return inside(formula, is_asserted)
    if formula.op not in ("and", "or", "not", "implies"):
        return formula
    flips = [formula.op in ("not", "implies") and not i for i in range(len(formula.args))]
    parts = (unquantified(a, inside, is_asserted != flip) for a, flip in zip(formula.args, flips, strict=True))
    return folded(formula.op, *parts)


def model_goal(obligation: Obligation, model: Model) -> Goal:
    """If this goal holds, the model breaks the obligation. A forall that is to fail does so at the model's value."""
    require(model.dimension >= 1 and all(is_core(p) and not p.free for p in model.chances), "not a model")
    interpreter, numbers = Interpreter(model, context_of(obligation).meanings), count()

    def opened(formula: Term, is_asserted: bool) -> Term:
        x = formula.args[1]
        is_given = not is_asserted and x in model.values
        value = interpreter.given(x, (), 0)[0] if is_given else var(f"{x.value}#{next(numbers)}", x.op)
        return unquantified(lower(body_at(formula, value)), opened, is_asserted)

    return Goal.of((), unquantified(conj(*failure(interpreter, demands(obligation))), opened))
