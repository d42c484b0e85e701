"""What to tell the author of a step that search could not prove."""

from contextlib import closing, suppress
from dataclasses import replace

from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.obligations import Obligation
from checkers.kernel.statements import STEP
from checkers.kernel.verdict import Evidence, Shows, judge, routed
from checkers.language.terms import FALSE, TRUE, Term, conj, substitute, var
from checkers.search.budget import Budget, OutOfTime
from checkers.search.explain import spoken
from checkers.search.premises.inference import Inference, infer
from checkers.search.premises.saturation import NO_INSTANCE
from checkers.search.premises.shapes import conclusions
from checkers.search.relaxation import Hints, step_instances

_UNITS, _DOUBT_UNITS = 2000, 400
_GENERAL = 'Add a middle term to the chain, or say where a premise is to be used, as in step.at(k="k + 1").'
_NOT_SHOWN = "That is not shown: state it as a hypothesis, or prove it as a step of its own."


def advice(obligation: Obligation, hints: Hints, seconds: float) -> str:
    """An earlier step that would close it, or else the condition that the nearest premise lacks."""
    kernel, budget = obligation.context, Budget.of(seconds, 2 * _UNITS + _DOUBT_UNITS)
    if kernel is None:
        return ""
    lines = tuple(i for i in hints.lines if kernel.facts[i] != TRUE)
    start = (Certificate("recall", data=lines),) * bool(lines)
    goal = routed(obligation, start)[0]
    with suppress(OutOfTime, *NO_INSTANCE):
        proof = None if hints.is_auto else infer(goal, kernel, replace(hints, is_auto=True), budget.part(_UNITS))
        if proof and judge(obligation, evidence := Evidence(Shows.PROOF, proof, route=start)).status.proved:
            ids = [repr(id) for id in dict(step_instances(evidence)) if id not in hints.steps]
            if ids:
                return f"It follows with {' and '.join(ids)}: add {'that' if len(ids) == 1 else 'those'} to `using`."
        with closing((search := Inference(goal, kernel, hints, budget.part(_DOUBT_UNITS))).gathered):
            search.gather()
            return _unmet(search) or _not_finite(search, budget.part(_UNITS)) or _GENERAL
    return _GENERAL


def _unmet(search: Inference) -> str:
    indices = search.gathered.indices
    for fact, needs in search.gathered.doubtful:
        needs = tuple(need for need in needs if not search.gathered.holds(need))
        if needs and (not _is_a_guess(fact, search) or search.pool.support(FALSE, needs) is not None):
            names = {x: var("i" + "'" * (1 + n), x.op) for n, x in enumerate(indices.ranges)}
            need, scope = (spoken(substitute(conj(*t), names)) for t in (needs, indices.scope(*needs)))
            where = f" wherever {scope}" if indices.scope(*needs) else ""
            return f"The nearest premise is {_as_written(fact, names)}, which needs {need}{where}. " + _NOT_SHOWN
    return ""


def _is_a_guess(fact: Lemma, search: Inference) -> bool:
    """A library fact that was not named, or a further instance of a step that already applies."""
    signature, id = search.kernel.meanings.signature, fact.name.removeprefix(STEP)
    if signature.statements[id].names is not signature and id not in search.hints.steps:
        return True
    doubtful = {other for other, _ in search.gathered.doubtful}
    return any(f.lemma and f.lemma.name == fact.name and f.lemma not in doubtful for f in search.pool.facts.values())


def _not_finite(search: Inference, budget: Budget) -> str:
    """A step that writes the mean of an arbitrary quantity can be used only where that mean is shown to be finite."""
    signature = search.kernel.meanings.signature
    for fact in search.pool.facts.values():
        own = [id for id in fact.steps if fact.lemma and signature.statements[id].names is signature]
        conditions = dict.fromkeys(c for each, _ in conclusions(fact.formula) for c in each) if own else ()
        finite = (c for c in conditions if c.op == "integrable" and c.free <= set(search.goal.variables))
        if needs := [c for c in finite if search.pool.support(c) is None]:
            if not infer(search.goal.assuming(*needs), search.kernel, search.hints, budget):
                return ""
            return f"It follows from {own[0]!r} given {spoken(conj(*needs))}. " + _NOT_SHOWN
    return ""


def _as_written(fact: Lemma, names: dict[Term, Term]) -> str:
    pairs = zip(fact.terms[::2], fact.terms[1::2], strict=True)
    values = ", ".join(f"{name} = {substitute(value, names)}" for name, value in pairs)
    return repr(fact.name.removeprefix(STEP)) + f" at {values}" * bool(values)
