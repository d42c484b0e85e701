"""Replaces a function by a Taylor or Padé approximant that bounds it. The bound is proved like any other goal."""

import gzip
import json
import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, combinations, islice, product
from pathlib import Path
from typing import Any

from flint import ctx

from checkers.encoding import read_certificate
from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.language.codec import encode
from checkers.language.parser import Scope, parse
from checkers.language.terms import ONE, ZERO, Term, call, conj, le, lt, substitute, var
from checkers.numeric.roots import coefficients
from checkers.numeric.samples import PRECISION, difference
from checkers.search import tuned
from checkers.search.atoms import atoms, free_subterms, function_atoms, is_function, lemma, replaced, transcendentals
from checkers.search.budget import Budget
from checkers.search.context import Context, Shared
from checkers.search.monotony import weakening
from checkers.search.plans import MAIN, SIDE, USE, Plan, Ranked, done, generalise, glue, have
from checkers.search.refine import by_smt

STORE = Path(__file__).with_name("approximants.json.gz")  # written by .ci/approximants.py

_U, _V = var("u"), var("v")
_APPROXIMANTS = {
    "exp": "0; 1; 1 + u; 1/(1 - u); 1 + u + u^2/2; 1 + u + u^2; (2 + u)/(2 - u); 1 + u + u^2/2 + u^3/6",
    "log": "0; u - 1; 1 - 1/u; 2*(u - 1)/(u + 1); (u - 1/u)/2; (u - 1)*(3 - u)/2; (u - 1)*(u + 5)/(4*u + 2)",
    "sin": "u; u - u^3/6",
    "cos": "1 - u^2/2; 1 - u^2/2 + u^4/24",
    "atan": "u; u - u^3/3; u/(1 + u^2)",
    "pow": "1; u; 1 + v*(u - 1); exp(v*(u - 1))",
}
_CONDITIONS = {
    "exp": "u < 2; u <= 1; u < 1; u <= 0; u >= 0",
    "log": "u > 0; u >= 1; u <= 1",
    **dict.fromkeys(["sin", "cos", "atan"], "u >= 0; u <= 0"),
    "pow": "u > 0; u >= 0; u >= 1; u <= 1; v >= 0; v <= 0; v >= 1; v <= 1",
}


@cache
def _terms(text: str) -> list[Term]:
    return [lower(parse(part, Scope({"u": _U, "v": _V}))) for part in text.split(";")]


def candidates(atom: Term) -> list[Term]:
    """Terms that bound the function on part of its domain, the simplest first."""
    arguments = dict(zip((_U, _V), atom.args, strict=False))
    templates = _terms(_APPROXIMANTS[atom.op]) if atom.op in _APPROXIMANTS and atom.free else []
    return [lower(substitute(template, arguments)) for template in templates]


def _bound(op: str, template: Term, side: int) -> Term:
    return lower(le(*(template, call(op, *(_U, _V)[: 1 + (op == "pow")]))[::side]))


@cache
def _general_goal(bound: Term, conditions: tuple[Term, ...]) -> Goal:
    """The bound for all arguments, under as few of the conditions as seem to do."""
    with ctx.workprec(PRECISION):
        context = Shared(Budget(math.inf, math.inf)).at(Goal((), bound))
        for condition in conditions[::-1]:
            if context.supports(Goal(fewer := tuple(c for c in conditions if c != condition), bound)):
                conditions = fewer
    return Goal(conditions, bound)


def general_goals() -> list[Goal]:
    """Each approximant as a bound from either side, under each choice of conditions. Many are false."""
    goals = (
        _general_goal(_bound(op, template, side), chosen)
        for op, text in _APPROXIMANTS.items()
        for template, side in product(_terms(text), (1, -1))
        for size in range(len(_terms(_CONDITIONS[op])) + 1)
        for chosen in combinations(_terms(_CONDITIONS[op]), size)
    )
    return list(dict.fromkeys(goals))


@cache
def searched_proof(goal: Goal) -> Certificate | None:
    from checkers.search import schedule
    from checkers.search.engine import Engine

    engine = Engine([schedule.propose], Budget(tuned.APPROXIMANT_UNITS, math.inf))
    engine.shared.open_tactics = (searched_proof,)
    return engine.prove(goal)


@cache
def stored_proofs() -> dict[str, dict[str, Any]]:
    """What `searched_proof` finds for the `general_goals`. The kernel checks one at each use, like any other."""
    return dict(json.loads(gzip.decompress(STORE.read_bytes())))


@cache
def _general_proof(goal: Goal) -> Certificate | None:
    stored = stored_proofs().get(encode(goal.formula))
    return read_certificate(stored) if stored else searched_proof(goal)


def _with_bound(goal: Goal, context: Context, atom: Term, template: Term, side: int, weaker: Term) -> Plan:
    arguments = dict(zip((_U, _V), atom.args, strict=False))
    moving = {v: arg for v, arg in arguments.items() if arg.free}
    fixed = {v: arg for v, arg in arguments.items() if not arg.free}
    conditions = (c for c in _terms(_CONDITIONS[atom.op]) if c.free <= set(moving))
    general = _general_goal(
        lower(substitute(_bound(atom.op, template, side), fixed)),
        tuple(c for c in conditions if context.samples.allows(substitute(c, moving))),
    )
    if (proof := _general_proof(general)) is None:
        raise Rejected("the bound is not proved")
    finish = _substituted(goal, context, atom, lower(substitute(template, arguments)), -side, weaker)
    return have(weaker, MAIN, generalise(general, moving, finish, proof))


def root_sums(goal: Goal, context: Context) -> Iterator[Ranked]:
    """A root of a sum is at most the sum of the roots."""
    samples = context.samples
    for atom in (t for t in free_subterms(goal.claim) if t.op == "pow" and t.free):
        base, c = atom.args
        parts = [lower(polynomial_term({m: size})) for m, size in polynomial(base).items()]
        facts = [*(le(0, part) for part in parts), lt(0, c), le(c, 1)]
        if not 1 < len(parts) <= tuned.MAX_PARTS or c == ONE or not samples.allows(conj(*facts)):
            continue
        total = sum((part**c for part in parts), ZERO)
        weaker = replaced(goal.claim, {atom: total})
        if samples.sign(difference(goal.claim) - difference(weaker)) == 1 and samples.allows(weaker):
            lemmas = [lemma("root_subadditive", a, b, c) for a, b in zip(accumulate(parts), parts[1:], strict=False)]
            bound = have(conj(*facts), SIDE, glue(facts, lemmas))
            plan = have(weaker, MAIN, have(le(atom, total), bound, _substituted(goal, context, atom, total, 1, weaker)))
            yield Ranked(tuned.SEPARATING_GAIN * context.weight(difference(weaker)), plan)


def _substituted(goal: Goal, context: Context, atom: Term, estimate: Term, side: int, weaker: Term) -> Plan:
    """The claim, from its weaker form and that the estimate lies on this side of the atom."""
    parts = coefficients(difference(goal.claim), canonical(atom))
    if parts.keys() - {0, 1} or 1 not in parts or any(canonical(atom) in function_atoms([p]) for p in parts.values()):
        comparison = weakening(goal.claim, atom, estimate, side, context.samples.sign)
        return comparison.transfer(weaker, USE) if comparison else USE
    scale, gap = lower(-side * parts[1]), side * (estimate - atom)
    facts = [weaker, le(*(atom, estimate)[::side]), le(0, scale)]
    return have(facts[-1], SIDE, glue(facts, [lemma("product_sign", scale, gap)]))


def _weaker_claims(goal: Goal, context: Context) -> Iterator[tuple[Term, bool, Callable[[], Plan]]]:
    """For each function, the claim with the simplest bound that seems to do; whether that is 0; and the plan."""
    samples = context.samples
    found = [t for t in free_subterms(goal.claim) if is_function(t) and t.free and t.op in _APPROXIMANTS]
    for atom in () if context.nesting(searched_proof) else found[: tuned.MAX_PARTS]:
        context.budget.spend(tuned.PROBE_UNITS)
        for template, estimate in zip(_terms(_APPROXIMANTS[atom.op]), candidates(atom), strict=True):
            side = samples.sign(atom - estimate)
            if side and samples.is_finite(estimate):
                weaker = replaced(goal.claim, {atom: estimate})
                if (
                    samples.allows(weaker)
                    and samples.sign(difference(goal.claim) - difference(weaker)) == 1
                    and samples.is_finite(difference(weaker))
                ):
                    is_dropped = template == ZERO and atom.op == "exp"
                    if not is_dropped or weakening(goal.claim, atom, estimate, -side, samples.sign):
                        yield weaker, is_dropped, partial(_with_bound, goal, context, atom, template, side, weaker)
                        break


def estimates(goal: Goal, context: Context) -> Iterator[Ranked]:
    for weaker, is_dropped, plan in _weaker_claims(goal, context):
        yield Ranked((context.weight(difference(weaker)) + tuned.APPROXIMANT_WEIGHT) / (1 + is_dropped), plan)


def to_algebra(goal: Goal, context: Context) -> Iterator[Plan]:
    """Where one bound leaves no function but roots."""
    if len(transcendentals(goal.claim)) == 1:
        yield from islice(
            (plan() for weaker, _, plan in _weaker_claims(goal, context) if not transcendentals(weaker)), 1
        )


def by_tangents(goal: Goal, context: Context) -> Iterator[Plan]:
    """z3, where the claim needs of exp or log only a tangent: at 0 or 1, or at the argument of a second such atom."""
    found = transcendentals(goal.claim)
    if (
        len(found) not in (1, 2)
        or {t.op for t in found} not in ({"exp"}, {"log"})
        or len(goal.variables) > tuned.FEW_ATOMS
    ):
        return
    atom, samples = found[0], context.samples
    anchor = ZERO if atom.op == "exp" else ONE
    other, value = (found[1], found[1]) if found[1:] else (atom.with_args([anchor]), 1 - anchor)
    [u], [v] = atom.args, other.args
    of_exp, of_log = (value * (1 + u - v), value / (1 - u + v)), (value + u / v - 1, value + 1 - v / u)
    for estimate, points in zip(of_exp if atom.op == "exp" else of_log, ((u, v), (v, u)), strict=True):
        weaker = le(*replaced(goal.claim, {atom: estimate}).args)
        if (
            samples.sign(atom - estimate)
            and samples.allows(weaker)
            and samples.sign(difference(goal.claim) - difference(weaker)) != -1  # or it bounds from the wrong side
            and not any(t.free for t in atoms(["log"], canonical(weaker)))
        ):
            lemmas = [lemma(f"{atom.op}_tangent", *points), lemma("congruent", atom, other)]
            lemmas.append(lemma("exp_zero" if atom.op == "exp" else "log_one"))
            yield from done(by_smt(goal, context.budget, tuned.BRIEF._replace(rounds=1), lemmas, linear_first=False))
