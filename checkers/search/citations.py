"""Looks for a contradiction among citations, each of which is taken to hold for every value of its variables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from checkers.kernel import lemmas
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace, is_core
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Obligation
from checkers.kernel.rules import apply
from checkers.kernel.statements import STEP, Context, Statement, parameters_of
from checkers.kernel.verdict import Evidence, Shows, Verdict, judge
from checkers.language.errors import InputError
from checkers.language.terms import ORIGIN, Symbol, Term, abstracted, call, conjuncts, eq, num, subterms, var
from checkers.search import strategy
from checkers.search.budget import Budget, OutOfTime
from checkers.search.relaxation import Hints, along, route_to_arithmetic

_VALUES = (1, 0, 2, 10, -1)
_MOST_POINTS, _MOST_INSTANCES = 60, 12  # tried and kept, for each citation
_UNITS, _EFFORT = 80, 400_000


def contradiction(
    obligation: Obligation, ids: Sequence[str], used: Sequence[Lemma], functions: Mapping[Symbol, Term], seconds: float
) -> Verdict:
    """`used` are the instances that a step has taken. Others are tried at small values, and at the citations' own.

    Only the `functions` are replaced: by what they are mapped to, and by constants.
    """
    context, budget = obligation.context, Budget.of(seconds, _UNITS)
    with suppress(Rejected, OutOfTime, InputError):
        if context and (proof := _absurdity(obligation.goal, context, ids, used, functions, budget)):
            return judge(obligation, Evidence(Shows.PROOF, proof))
    return judge(obligation, None)


def _absurdity(
    goal: Goal,
    context: Context,
    ids: Sequence[str],
    used: Sequence[Lemma],
    functions: Mapping[Symbol, Term],
    budget: Budget,
) -> Certificate | None:
    cited = [context.meanings.signature.statements[id] for id in ids]
    written = (lower(context.meanings.valued(t)) for statement in cited for t in statement.written)
    numbers = dict.fromkeys([*_VALUES, *(t.value + 1 for t in subterms(*written) if t.op == "num")])
    found = {fact: lemmas.used(fact, Trace(context)).formula for fact in used}
    for statement in cited:
        known = parameters_of(statement)
        put = {p.name: value for p, value in functions.items() if known.get(p.name) == p}
        for kept in [{}, put] if put else [put]:
            varied = {name: p for name, p in known.items() if isinstance(p, Term) or (name in put and not kept)}
            found |= islice(_instances(statement, varied, kept, list(map(num, numbers)), context), _MOST_INSTANCES)
    # What holds of a random entry holds with probability 1, and so at each of its values.
    sure = {
        fact: eq(call("P", f), 1)
        for fact, f in found.items()
        if f.random and not any(h.random for h in goal.hypotheses)
    }
    each = [
        Certificate("generalise", children=(Certificate("smt", lemmas=(fact,), data=("linear", _EFFORT)),))
        for fact in sure
    ]
    start = Certificate("have", tuple(sure.values()))
    rest = apply(goal, start, Trace(context))[-1]
    definitions = [
        s for s, declared in context.meanings.signature.declarations.items() if declared.kind == "definition"
    ]
    route = route_to_arithmetic(rest, context, Hints((), definitions, tuple(found)))
    for step in route:
        [rest] = apply(rest, step, Trace(context))
    proof = strategy.quick(rest, budget)
    return proof and Certificate("have", start.terms, (*each, along(route, proof)))


def _instances(
    statement: Statement,
    parameters: Mapping[str, Term | Symbol],
    put: Mapping[str, Term],
    numbers: list[Term],
    context: Context,
) -> Iterator[tuple[Lemma, Term]]:
    """Those whose hypotheses are not plainly false, all variables alike first and then one changed at a time."""
    points = [dict.fromkeys(parameters, x) for x in numbers]
    bases = [point for point in points if _instance(statement, parameters, put, point, context)] or points[:1]
    changed = ({**base, name: x} for base in bases for x in numbers for name in parameters)
    seen = set()
    for point in islice((*bases[:1], *islice(changed, 2 * len(parameters)), *bases[1:], *changed), _MOST_POINTS):
        if (found := _instance(statement, parameters, put, point, context)) and found[1] not in seen:
            seen.add(found[1])
            yield found


def _instance(
    statement: Statement,
    parameters: Mapping[str, Term | Symbol],
    put: Mapping[str, Term],
    point: Mapping[str, Term],
    context: Context,
) -> tuple[Lemma, Term] | None:
    terms = [t for name, value in put.items() for t in (var(name), value)]
    for name, p in parameters.items():
        value = ORIGIN if (p() if isinstance(p, Symbol) else p).sort == "vector" else point[name]
        terms += [var(name), abstracted(value, *p.parameters) if isinstance(p, Symbol) else value]
    with suppress(Rejected, InputError):
        instance = lemmas.used(fact := Lemma(STEP + statement.id, tuple(terms)), Trace(context))
        if not any(is_core(f) and truth_at(f, {})[0] is False for f in conjuncts(*instance.conditions)):
            return fact, instance.formula
    return None
