"""Replaces a function by a Taylor or Padé approximant that bounds it. The bound is proved like any other goal."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import accumulate

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.parser import Scope, parse
from checkers.language.terms import ONE, ZERO, Term, conj, fresh, le, lt, substitute, var
from checkers.numeric.roots import coefficients
from checkers.numeric.samples import difference
from checkers.search.atoms import free_subterms, function_atoms, is_function, lemma, replaced
from checkers.search.context import Context
from checkers.search.monotony import weakening
from checkers.search.plans import MAIN, SIDE, USE, Plan, Ranked, generalise, glue, have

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


def _with_bound(goal: Goal, context: Context, atom: Term, template: Term, side: int, weaker: Term) -> Plan:
    """Prove the bound for all arguments, under as few conditions as will do."""
    names = {v: fresh(f"_{v.value}", "real", goal.terms) for v in (_U, _V)}
    moving = {v: arg for v, arg in zip((_U, _V), atom.args, strict=False) if arg.free}
    renaming = dict(zip((_U, _V), atom.args, strict=False)) | {v: names[v] for v in moving}
    pattern = atom.with_args(renaming[v] for v in (_U, _V)[: len(atom.args)])
    bound = le(*(substitute(template, renaming), pattern)[::side])
    valid = [
        c
        for c in _terms(_CONDITIONS[atom.op])
        if c.free <= set(moving) and context.samples.allows(substitute(c, moving))
    ]

    def general(conditions: Iterable[Term]) -> Goal:
        return Goal.of([substitute(c, renaming) for c in conditions], bound)

    for condition in valid[::-1]:
        if context.supports(general(fewer := [c for c in valid if c != condition])):
            valid = fewer
    estimate = lower(substitute(template, dict(zip((_U, _V), atom.args, strict=False))))
    finish = _substituted(goal, context, atom, estimate, -side, weaker)
    return have(weaker, MAIN, generalise(general(valid), {names[v]: arg for v, arg in moving.items()}, finish))


def root_sums(goal: Goal, context: Context) -> Iterator[Ranked]:
    """A root of a sum is at most the sum of the roots."""
    samples = context.samples
    for atom in (t for t in free_subterms(goal.claim) if t.op == "pow" and t.free):
        base, c = atom.args
        parts = [lower(polynomial_term({m: size})) for m, size in polynomial(base).items()]
        facts = [*(le(0, part) for part in parts), lt(0, c), le(c, 1)]
        if not 1 < len(parts) <= 6 or c == ONE or not samples.allows(conj(*facts)):
            continue
        total = sum((part**c for part in parts), ZERO)
        weaker = replaced(goal.claim, {atom: total})
        if samples.sign(difference(goal.claim) - difference(weaker)) == 1 and samples.allows(weaker):
            lemmas = [lemma("root_subadditive", a, b, c) for a, b in zip(accumulate(parts), parts[1:], strict=False)]
            bound = have(conj(*facts), SIDE, glue(facts, lemmas))
            plan = have(weaker, MAIN, have(le(atom, total), bound, _substituted(goal, context, atom, total, 1, weaker)))
            yield Ranked(0.4 * context.weight(difference(weaker)), plan)


def _substituted(goal: Goal, context: Context, atom: Term, estimate: Term, side: int, weaker: Term) -> Plan:
    """The claim, from its weaker form and that the estimate lies on this side of the atom."""
    parts = coefficients(difference(goal.claim), canonical(atom))
    if parts.keys() - {0, 1} or 1 not in parts or any(canonical(atom) in function_atoms([p]) for p in parts.values()):
        comparison = weakening(goal.claim, atom, estimate, side, context.samples.sign)
        return comparison.transfer(weaker, USE) if comparison else USE
    scale, gap = lower(-side * parts[1]), side * (estimate - atom)
    facts = [weaker, le(*(atom, estimate)[::side]), le(0, scale)]
    return have(facts[-1], SIDE, glue(facts, [lemma("product_sign", scale, gap)]))


def estimates(goal: Goal, context: Context) -> Iterator[Ranked]:
    samples = context.samples
    for atom in [t for t in free_subterms(goal.claim) if is_function(t) and t.free and t.op in _APPROXIMANTS][:6]:
        context.budget.spend(2)
        for template, estimate in zip(_terms(_APPROXIMANTS[atom.op]), candidates(atom), strict=True):
            side = samples.sign(atom - estimate)
            if side and samples.is_finite(estimate):
                weaker = replaced(goal.claim, {atom: estimate})
                is_weaker = samples.sign(difference(goal.claim) - difference(weaker)) == 1
                if is_weaker and samples.allows(weaker) and samples.is_finite(difference(weaker)):
                    plan = partial(_with_bound, goal, context, atom, template, side, weaker)
                    is_dropped = template == ZERO and atom.op == "exp"
                    yield Ranked((context.weight(difference(weaker)) + 3) / (1 + is_dropped), plan)
                    break
