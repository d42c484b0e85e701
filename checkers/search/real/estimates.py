"""Replaces a function by a Taylor or Padé approximant that bounds it. The bound is proved like any other goal."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.parser import Scope, parse
from checkers.language.terms import Term, fresh, le, substitute, var
from checkers.search.hints import free_subterms, is_function
from checkers.search.real.forms import Range, replaced
from checkers.search.real.plans import MAIN, USE, Plan, Ranked, generalise, have
from checkers.search.real.samples import difference

_U, _V = var("u"), var("v")
_APPROXIMANTS = {
    "exp": "1; 1 + u; 1/(1 - u); 1 + u + u^2/2; 1 + u + u^2; (2 + u)/(2 - u); 1 + u + u^2/2 + u^3/6",
    "log": "0; u - 1; 1 - 1/u; 2*(u - 1)/(u + 1); (u - 1/u)/2; (u - 1)*(3 - u)/2; (u - 1)*(u + 5)/(4*u + 2)",
    "sin": "u; u - u^3/6",
    "cos": "1 - u^2/2; 1 - u^2/2 + u^4/24",
    "atan": "u; u - u^3/3; u/(1 + u^2)",
    "pow": "1; u; 1 + v*(u - 1); exp(v*(u - 1))",
}
_CONDITIONS = {
    "exp": "u >= 0; u <= 0; u <= 1; u < 1; u < 2",
    "log": "u > 0; u >= 1; u <= 1",
    **dict.fromkeys(["sin", "cos", "atan"], "u >= 0; u <= 0"),
    "pow": "u > 0; u >= 0; u >= 1; u <= 1; v >= 0; v <= 0; v >= 1; v <= 1",
}


@cache
def _terms(text: str) -> list[Term]:
    return [lower(parse(part, Scope({"u": _U, "v": _V}))) for part in text.split(";")]


def _with_bound(goal: Goal, over: Range, atom: Term, template: Term, side: int, weaker: Term) -> Plan:
    """Prove the bound for all arguments, under as few conditions as will do."""
    names = {v: fresh(f"_{v.value}", "real", goal.terms) for v in (_U, _V)}
    moving = {v: arg for v, arg in zip((_U, _V), atom.args, strict=False) if arg.free}
    renaming = dict(zip((_U, _V), atom.args, strict=False)) | {v: names[v] for v in moving}
    pattern = atom.with_args(renaming[v] for v in (_U, _V)[: len(atom.args)])
    bound = le(*(substitute(template, renaming), pattern)[::side])
    valid = [
        c for c in _terms(_CONDITIONS[atom.op]) if c.free <= set(moving) and over.cloud.allows(substitute(c, moving))
    ]
    choices = [valid] if atom.op == "pow" else [c for size in range(3) for c in combinations(valid, size)]
    for conditions in choices:
        general = Goal.of([substitute(c, renaming) for c in conditions], bound)
        cloud = over.atlas.range(general).cloud
        if cloud.allows(general.claim) and all(v.is_finite() or atom.op == "exp" for v in cloud.values(pattern)):
            break
    return have(weaker, MAIN, generalise(general, {names[v]: arg for v, arg in moving.items()}, USE))


def _subadditive(goal: Goal, over: Range, atom: Term) -> Iterator[Ranked]:
    """A root of a sum is at most the sum of the roots."""
    base, c = atom.args
    if c.op == "num" and 0 < c.value < 1 and base.op == "add" and all(over.cloud.sign(t) == 1 for t in base.args):
        weaker = replaced(goal.claim, atom, base.args[0] ** c + base.args[1] ** c)
        if over.cloud.allows(weaker):
            u, v = (fresh(name, "real", goal.terms) for name in ("_u", "_v"))
            general = Goal.of([le(0, u), le(0, v)], le((u + v) ** c, u**c + v**c))
            plan = have(weaker, MAIN, generalise(general, dict(zip((u, v), base.args, strict=True)), USE))
            yield Ranked(over.weight(difference(weaker)), plan)


def estimates(goal: Goal, over: Range) -> Iterator[Ranked]:
    cloud = over.cloud
    for atom in [t for t in free_subterms(goal.claim) if is_function(t) and t.free and t.op in _APPROXIMANTS][:6]:
        over.budget.spend(2)
        if atom.op == "pow":
            yield from _subadditive(goal, over, atom)
        for template in _terms(_APPROXIMANTS[atom.op]):
            estimate = lower(substitute(template, dict(zip((_U, _V), atom.args, strict=False))))
            side = cloud.sign(atom - estimate)
            if side and cloud.is_finite(estimate):
                weaker = replaced(goal.claim, atom, estimate)
                is_weaker = cloud.sign(difference(goal.claim) - difference(weaker)) == 1
                if is_weaker and cloud.allows(weaker) and cloud.is_finite(difference(weaker)):
                    plan = partial(_with_bound, goal, over, atom, template, side, weaker)
                    yield Ranked(over.weight(difference(weaker)) + 3, plan)
                    break
