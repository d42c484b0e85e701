"""What to tell the author of a step that search could not prove."""

from contextlib import closing, suppress
from dataclasses import replace

from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.obligations import Obligation
from checkers.kernel.statements import STEP
from checkers.kernel.verdict import Evidence, Shows, judge, routed
from checkers.language.terms import TRUE, Term, conj, substitute, var
from checkers.search.budget import Budget, OutOfTime
from checkers.search.explain import spoken
from checkers.search.premises.inference import Inference, infer
from checkers.search.premises.saturation import NO_INSTANCE
from checkers.search.relaxation import Hints, step_instances

_UNITS, _DOUBT_UNITS = 2000, 400
_GENERAL = 'Add a middle term to the chain, or say where a premise is to be used, as in step.at(k="k + 1").'


def advice(obligation: Obligation, hints: Hints, seconds: float) -> str:
    """An earlier step that would close it, or else the condition that the nearest premise lacks."""
    kernel, budget = obligation.context, Budget.of(seconds, _UNITS + _DOUBT_UNITS)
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
            return _unmet(search) or _GENERAL
    return _GENERAL


def _unmet(search: Inference) -> str:
    search.gather()
    indices = search.gathered.indices
    for fact, needs in search.gathered.doubtful:
        if needs := tuple(need for need in needs if not search.gathered.holds(need)):
            names = {x: var("i" + "'" * (1 + n), x.op) for n, x in enumerate(indices.ranges)}
            need, scope = (spoken(substitute(conj(*t), names)) for t in (needs, indices.scope(*needs)))
            where = f" wherever {scope}" if indices.scope(*needs) else ""
            return (
                f"The nearest premise is {_as_written(fact, names)}, which needs {need}{where}. "
                "That is not shown: state it as a hypothesis, or prove it as a step of its own."
            )
    return ""


def _as_written(fact: Lemma, names: dict[Term, Term]) -> str:
    pairs = zip(fact.terms[::2], fact.terms[1::2], strict=True)
    values = ", ".join(f"{name} = {substitute(value, names)}" for name, value in pairs)
    return repr(fact.name.removeprefix(STEP)) + f" at {values}" * bool(values)
