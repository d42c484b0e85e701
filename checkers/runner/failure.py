"""Explains a verdict that fails: where, why, at which values; and draws a link, whether or not it fails."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from flint import arb, ctx, fmpq

from checkers.kernel.certificate import Goal, Rejected, is_core
from checkers.kernel.evaluate import Evaluator, truth_at
from checkers.kernel.intervals import Undecided, span
from checkers.kernel.lowering import lower
from checkers.kernel.models import Model
from checkers.kernel.obligations import Kind
from checkers.kernel.orders import GIVEN, HIDDEN, orders_in
from checkers.kernel.verdict import Evidence, Shows, Verdict, routed
from checkers.language.terms import RELATIONS, Term, conjuncts, substitute, subterms, variables
from checkers.numeric.evaluate import PRECISION, Meter, Program
from checkers.proof.plan import Check, named_steps, step_links
from checkers.proof.steps import Step
from checkers.results import Failure, Figure
from checkers.search.budget import Budget
from checkers.search.explain import spoken
from checkers.search.relaxation import Hints, legend, route_to_arithmetic
from checkers.search.relevance import relevant
from checkers.status import Status

_DIGITS = (12, 30, 60)
_SHORT_EXACT_BITS = 64
_SHORT_NAME, _MOST_VALUES = 40, 12
_OPEN_PART_UNITS, _ESTIMATE_OPERATIONS = 2000, 100_000


def failure_of(step: Step, check: Check, verdict: Verdict) -> Failure:
    evidence = verdict.evidence
    if check.obligation.kind == Kind.ABSURD:
        return Failure(str(step.claim), _absurdity(step))
    if verdict.status == Status.VACUOUS:
        with_premises = check.obligation.literal != check.obligation.goal and step.uses
        message = f"No values satisfy the hypotheses{' together with the premises' if with_premises else ''}."
        return Failure(", ".join(map(str, step.given)), f"{message} The step would hold whatever it claimed.")
    if evidence and evidence.model and (verdict.status != Status.GAP or _meets_premises(step)):
        return _in_model(step, check, verdict.status, evidence.model)
    if evidence and evidence.model:  # it may break a premise that search was to use, so it shows nothing
        return Failure(str(check.formula), _message(step, check.obligation.kind, Status.GAP, check.formula))
    if evidence and HIDDEN in check.obligation.goal.variables:
        return _along_family(check.formula, evidence.witness)
    kind, need = check.obligation.kind, _need(check, evidence)
    if evidence and _is_apartness(need) and ("#" in str(need) or "independen" in check.label):
        message = "Two of the quantities may read the same entry of a source, so they are not shown to be independent."
        return Failure(check.label, message, _witness(step, check, evidence))
    where = f"{check.label}: {need}" if check.link is None else str(step_links(step)[check.link])
    if evidence is None:
        opening = f"It is not shown to be defined, which needs {need}. " if kind == Kind.DEFINED else ""
        return Failure(where, opening + verdict.reason)
    sides = _sides(check, evidence) if kind == Kind.LINK else None
    message = _message(step, kind, verdict.status, need)
    if not _can_occur(step, check, evidence):
        return Failure(where, message)
    message += " The witness satisfies them and breaks it." * (verdict.status == Status.GAP and kind != Kind.CONDITION)
    return Failure(where, message, _witness(step, check, evidence), sides)


def _along_family(link: Term, witness: Mapping[Term, Term]) -> Failure:
    """Why no one hidden constant serves, and which variables it would have to depend on."""
    shown = {"constant given" if v == GIVEN else v.value: str(value) for v, value in witness.items()}
    moving = [v for v in variables(*witness) if witness[v].free]
    if not moving:
        return Failure(str(link), "False at the witness, whatever the hidden constant is.", shown)
    inside = variables(*orders_in(link))
    names = ", ".join(v.value for v in [v for v in moving if v not in inside] or moving)
    k = variables(*witness.values())[0]
    message = f"No one constant serves: each fails at the witness once {k} is large enough. It would depend on {names}."
    return Failure(str(link), message, shown)


def _in_model(step: Step, check: Check, status: Status, model: Model) -> Failure:
    from checkers.search.models.telling import Telling

    told, obligation = Telling(check.obligation, model), check.obligation
    need, values = spoken(told.broken_part(conjuncts(check.formula))), None
    with suppress(Undecided, Rejected):
        if obligation.kind == Kind.LINK and (sides := told.sides(_written_sides(check.formula, told.claim))):
            values = _told_apart(*sides, {})
    message = f"{_message(step, obligation.kind, status, need)} {told.remarks()}".rstrip()
    where = f"{check.label}: {need}" if check.link is None else str(step_links(step)[check.link])
    return Failure(where, message, told.witness(), values)


def with_open_part(failure: Failure, check: Check, seconds: float, hints: Hints) -> Failure:
    """Add what the search learnt about a link that stays open, where that can be said in the author's names."""
    from checkers.search.diagnosis import diagnosis

    route = route_to_arithmetic(check.obligation.goal, check.obligation.context, hints)
    if legend(check.obligation, route) or failure.where != str(check.formula):
        return failure
    sentences = diagnosis(routed(check.obligation, route)[0], Budget.of(seconds, _OPEN_PART_UNITS))
    return replace(failure, message=" ".join([failure.message, *sentences]))


def picture(step: Step, values: Mapping[str, Fraction], check: Check, verdict: Verdict) -> Figure | None:
    """Both sides of a link that can be computed."""
    from checkers.search.illustrate import figure

    literal, evidence = check.obligation.literal, verdict.evidence
    if (
        literal is None
        or HIDDEN in literal.variables
        or (sides := _written_sides(check.formula, literal.claim)) is None
    ):
        return None
    written = substitute(check.formula, step.names.meanings_at(values).constants)
    if written.op in RELATIONS and is_core(lower(written)):
        sides = written.args[0], written.args[1]
    return figure(literal, sides, evidence.witness if evidence and evidence.shows == Shows.COUNTEREXAMPLE else None)


def _message(step: Step, kind: Kind, status: Status, need: Term) -> str:
    if status == Status.REFUTED:
        return "False at the witness, which satisfies the hypotheses."
    if status == Status.UNDEFINED:
        return f"It is defined only where {need}, and that fails at the witness, which satisfies the hypotheses."
    if kind == Kind.CONDITION:
        return "This is needed here, but does not follow from the step's hypotheses and the premises before it."
    subject = f"It is defined only where {need}, which" if kind == Kind.DEFINED else "It"
    named = "the premises named" if step.uses or named_steps(step) else "the hypotheses alone"
    named = "the earlier steps" if step.names.is_auto else named
    return f"{subject} is not shown to follow from {named}, though it may be true."


def _can_occur(step: Step, check: Check, evidence: Evidence) -> bool:
    """Whether the witness gives values only to what is free to take them. A sum of squares is not, nor is P(A)."""
    if evidence.shows != Shows.COUNTERMODEL:
        return True
    legend, goal = _legend(check, evidence), _broken_goal(check, evidence)
    held = (legend[v] for v in relevant(goal).variables if v in legend)
    return all(map(_is_free(step), held)) and (check.link is None or _meets_premises(step))


def _meets_premises(step: Step) -> bool:
    """Whether the outline holds all that the step may use, so that a witness satisfies that too."""
    in_outline = {use.step.id for use in step.uses if use.step}
    return not step.names.is_auto and in_outline.issuperset(named_steps(step))


def _is_free(step: Step) -> Callable[[Term], bool]:
    return lambda atom: step.names.kind(atom) in ("function", "quantity") and all(map(is_core, atom.args))


def with_advice(failure: Failure, check: Check, seconds: float, hints: Hints) -> Failure:
    from checkers.search.premises.advice import advice

    return replace(failure, message=f"{failure.message} {advice(check.obligation, hints, seconds)}".rstrip())


def _is_apartness(formula: Term) -> bool:
    """Whether it only says that indices differ, which is what independence comes to."""
    parts = formula.args[:1] if formula.op == "forall" else formula.args
    return formula.op == "ne" or (formula.op in ("and", "or", "forall") and all(map(_is_apartness, parts)))


def _broken_goal(check: Check, evidence: Evidence) -> Goal:
    literal = check.obligation.literal
    return (
        literal if literal and evidence.shows == Shows.COUNTEREXAMPLE else routed(check.obligation, evidence.route)[0]
    )


def _legend(check: Check, evidence: Evidence) -> Mapping[Term, Term]:
    return legend(check.obligation, evidence.route)


def _absurdity(step: Step) -> str:
    advice = (
        "A citation holds for every value of its variables. If a letter stands for one fixed number, declare it with "
        "proof.fix before the quantities. If a quantity is random, give proof.quantity sources=[...] or random=True."
    )
    if functions := ", ".join(step.generalised):
        return (
            f"This step puts something else for {functions} in what rests on {', '.join(step.citations)}, so that is "
            f"cited of every function. It then cannot hold, and would prove anything. If it is about one particular "
            f"{functions}, do not replace that. Otherwise add the hypotheses that the source puts on {functions}."
        )
    if step.citations == (step.id,):
        return f"This citation contradicts itself, so it would prove anything. {advice}"
    return f"What is cited in {', '.join(step.citations)} cannot hold here, so it would prove anything. {advice}"


def _need(check: Check, evidence: Evidence | None) -> Term:
    """The part of a condition that the witness breaks, or else all of it."""
    needs = conjuncts(check.formula)
    if evidence and len(parts := conjuncts(_broken_goal(check, evidence).claim)) == len(needs):
        for need, part in zip(needs, parts, strict=True):
            if truth_at(substitute(part, evidence.witness), {})[0] is False:
                return spoken(need)
    return spoken(check.formula)


def _witness(step: Step, check: Check, evidence: Evidence) -> dict[str, str]:
    """Every variable, the named quantities in the claim, and as many of the others as are easy to read."""
    values, legend = evidence.witness, _legend(check, evidence)
    # The link that broke need not mention every variable of the step; any value will do for the rest.
    shown = {v.value: "1" for v in step.names.free_variables(*step.given, step.claim)}
    shown |= {v.value: str(value) for v, value in values.items() if v not in legend and "#" not in v.value}
    in_claim = _broken_goal(check, evidence).claim.free
    for v in sorted((v for v in legend if v in values), key=lambda v: v not in in_claim):
        name = str(spoken(legend[v]))
        # Indices with a # are the engine's own, and a quantifier's truth says nothing about where it fails.
        if evidence.shows == Shows.COUNTERMODEL and not _is_free(step)(legend[v]):
            continue
        if "#" in name or any(
            t.op in ("forall", "forall/2", "integrable") for t in subterms(legend[v], enter=lambda t: t.is_formula)
        ):
            continue
        if v in in_claim or (len(name) <= _SHORT_NAME and len(shown) < _MOST_VALUES):
            is_true = truth_at(Term("lt", (-values[v], values[v])), {})[0]
            shown[name] = str(bool(is_true)).lower() if legend[v].is_formula else str(values[v])
    return shown


def _written_sides(link: Term, claim: Term) -> tuple[Term, Term] | None:
    """The sides of a goal's claim, in the order in which the author wrote the link that it comes from."""
    while link.op == "implies" or (link.op in ("forall", "forall/2") and claim.op != "forall"):
        link = link.args[link.op == "implies"]
    relation = claim.args[0] if claim.op == "not" else claim
    if link.op not in RELATIONS or relation.op not in RELATIONS:
        return None
    left, right = relation.args
    return (right, left) if link.op in ("gt", "ge") else (left, right)


def _sides(check: Check, evidence: Evidence) -> tuple[str, str] | None:
    sides = _written_sides(check.formula, _broken_goal(check, evidence).claim)
    with suppress(Undecided):
        return sides and _told_apart(*sides, evidence.witness)
    return None


def _told_apart(left: Term, right: Term, witness: Mapping[Term, Term]) -> tuple[str, str]:
    """Both values, to as many digits as it takes to see them differ."""
    a, b = (_roundings(substitute(side, witness)) for side in (left, right))
    return next((pair for pair in zip(a, b, strict=True) if pair[0] != pair[1]), (a[0], b[0]))


def _roundings(term: Term) -> list[str]:
    with suppress(Undecided), ctx.workprec(2048):
        value = Evaluator({}).value(term)
        if isinstance(value, fmpq) and value.q == 1 and value.height_bits() <= _SHORT_EXACT_BITS:
            return [str(value) for _ in _DIGITS]
        return [_decimal(span(value).ball, digits) for digits in _DIGITS]
    # The kernel bounds an infinite series but gives it no value, so this one is only an estimate.
    with ctx.workprec(PRECISION):
        [estimate] = Program([term], [], Meter(_ESTIMATE_OPERATIONS))([])
        return [f"about {_decimal(estimate, digits)}" for digits in _DIGITS]


def _decimal(ball: arb, digits: int) -> str:
    if abs(ball) < fmpq(1, 10**100) and ball.contains(0):
        return "0"
    if not ball.is_finite() or ball.rel_accuracy_bits() < 4:
        raise Undecided
    mantissa, e, exponent = str(ball.str(digits, radius=False)).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent
