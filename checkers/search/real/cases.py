"""Moves of logic: connectives, equations, and case splits that remove abs, min, max, floor and zero bases."""

from collections.abc import Iterator, Sequence

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import FALSE, ONE, ZERO, Term, call, conj, fresh, le, lt, negate
from checkers.numeric.roots import linear_parts
from checkers.numeric.samples import Samples, difference
from checkers.search.atoms import (
    DISCRETE,
    atoms,
    floors_of,
    free_subterms,
    function_atoms,
    is_inequality,
    is_root,
    lemma,
    named,
    replaced,
)
from checkers.search.context import Context
from checkers.search.monotony import weakening
from checkers.search.plans import MAIN, SIDE, USE, Apply, Plan, generalise, glue, have, linear, only, restate, split
from checkers.search.real.factoring import weight
from checkers.search.real.rewriting import branch_lemmas, branches


def connectives(goal: Goal, context: Context, hole: Plan = MAIN) -> Iterator[Plan]:
    """Reduce a claim that is no inequality to inequalities."""
    claim = goal.claim
    if claim.op == "and":
        yield Apply("both", children=(only(goal.hypotheses, hole),))
    elif claim.op == "eq":
        a, b = claim.args
        yield have(conj(le(a, b), le(b, a)), hole, glue([le(a, b), le(b, a)]))
    elif claim.op == "not" and claim.args[0].op == "eq":
        a, b = claim.args[0].args
        yield from (have(fact, hole, glue([fact])) for fact in (lt(a, b), lt(b, a)) if context.samples.allows(fact))
        for x in goal.variables:
            yield from (split(le(x, z)) for z in context.zeros(a - b, x) if context.samples.divides(le(x, z)))
    elif claim.op == "or" and claim.args:
        yield from (have(part, hole, glue([part])) for part in claim.args if context.samples.allows(part))
        first, *rest = claim.args
        others = rest[0] if len(rest) == 1 else call("or", *rest)
        yield split(first, glue([first]), have(others, hole, glue([others])))
    elif claim.op == "not" and claim.args[0].op == "and":
        earlier, denial = conj(*claim.args[0].args[:-1]), negate(claim.args[0].args[-1])
        yield split(earlier, have(denial, hole, glue([denial])), glue([negate(earlier)]))


def _refuting(goal: Goal, h: Term) -> Plan:
    others = [g for g in goal.hypotheses if g != h]
    denial = [] if goal.claim == FALSE else [negate(goal.claim)]
    contradiction = have(negate(h), only([*others, *denial], MAIN), glue([h, negate(h)]))
    return split(goal.claim, SIDE, contradiction) if denial else contradiction


def contraposed(goal: Goal, context: Context) -> Iterator[Plan]:
    """Deny the claim and refute a hypothesis that is harder than it."""
    floor = weight(difference(goal.claim)) if is_inequality(goal.claim) and context.samples else -1
    hard = [h for h in goal.hypotheses[::-1] if is_inequality(h) and weight(difference(h)) > floor]
    for h in sorted(hard, key=lambda h: -weight(difference(h)))[:2]:
        yield _refuting(goal, h)


def fixed_variables(goal: Goal, context: Context) -> Iterator[Plan]:
    """Replace a variable that can have only one value, and first one that an equation gives outright."""
    for h in (h for h in goal.hypotheses if h.op == "eq"):
        for x, value in (h.args, h.args[::-1]):
            if x.is_variable and x not in value.free and (x.op == "real" or is_integer(value)):
                yield _fixing(x, value)
                return
    for x in sorted(goal.variables, key=lambda x: sum(x in h.free for h in goal.hypotheses)):
        for value in context.marks(x):
            if context.samples.sign(x - value) == 0 and (x.op == "real" or is_integer(value)):
                yield _fixing(x, value)
                return


def _fixing(x: Term, value: Term) -> Plan:
    return Apply("substitution", (x, value), (SIDE, MAIN))


def signed_bases(goal: Goal, context: Context) -> Iterator[Plan]:
    """Bound an integer power of a base that may be negative by the same power of its size."""
    claim, samples = goal.claim, context.samples
    for power in atoms(["pow"], claim):
        base, n = power.args
        if n.free and is_integer(n) and base.free and samples.divides(le(0, base)):
            larger = call("abs", base) ** n
            comparison = weakening(claim, power, larger, 1, samples.sign)
            if comparison and samples.allows(weaker := comparison.image(claim)):
                yield have(weaker, MAIN, comparison.transfer(weaker, linear(lemma("pow_abs", base, n))))
                return


def zero_bases(goal: Goal, context: Context) -> Iterator[Plan]:
    """Set aside the points at which a power cannot be written with exp and log."""
    for atom in function_atoms([goal.claim]):
        if atom.op == "pow" and not is_root(atom) and context.samples.strict_sign(atom.args[0]) != 1:
            base, exponent = atom.args
            for condition in (lt(0, base), lt(0, exponent)):
                if context.samples.divides(condition):
                    yield split(condition)
                    return


def branchings(goal: Goal, context: Context) -> Iterator[Plan]:
    """Remove an abs, min, max or ite: one whose branch is always the worse for the claim, or else the innermost."""
    claim, samples = goal.claim, context.samples
    atoms = [t for t in free_subterms(claim) if t.op in ("abs", "min", "max", "ite")]
    parts = {atom: [replaced(claim, {atom: branch}) for branch in branches(atom)] for atom in atoms}
    taking_both = [t for t in atoms if all(samples.sign(t - b) != 0 for b in branches(t))]
    are_weaker = {t: all(samples.sign(difference(p) - difference(claim)) in (0, 1) for p in parts[t]) for t in atoms}
    with_either = [t for t in atoms if are_weaker[t] and (t in taking_both or t.op != "abs")]
    for atom in (with_either or taking_both)[:1]:
        a, b = branches(atom)
        condition = atom.args[0] if atom.op == "ite" else le(a, b) if atom.op == "min" else le(b, a)
        cases = list(zip(parts[atom], branch_lemmas(atom), strict=True))
        proved, left = ([restate(part, [equation], hole) for part, equation in cases] for hole in (USE, MAIN))
        if with_either:
            yield have(conj(*parts[atom]), MAIN, split(condition, *proved))
        else:
            yield from (have(part, MAIN, USE) for part in parts[atom] if samples.allows(part))
        yield split(condition, *left)


def floors(goal: Goal, context: Context) -> Iterator[Plan]:
    """An integer is at most floor(u) just if it is at most u. Otherwise floor(u) lies between u - 1 and u."""
    claim, f = goal.claim, difference(goal.claim)
    found = [t for t in function_atoms([claim]) if t.op == "floor" and t.free][::-1]
    for atom in found if is_integer(f) else ():
        slope, rest = linear_parts(replaced(f, {atom: (y := fresh("y", "real", [f]))}), y) or (ZERO, ZERO)
        if slope in (ONE, -ONE):
            [u], gap = atom.args, lower(f - int(claim.op == "lt"))
            fact = le(0, u + rest - int(claim.op == "lt")) if slope == ONE else lt(u, rest + int(claim.op == "le"))
            yield have(fact, MAIN, glue([fact], [lemma("floor_bounds", u), lemma("integer_gap", gap + 1)]))
            return
    for atom in found:
        for bound, side in ((atom.args[0], 1), (atom.args[0] - 1, -1)):
            weaker = replaced(claim, {atom: bound})
            if context.samples.allows(weaker) and context.samples.is_finite(difference(weaker)):
                comparison = weakening(claim, atom, bound, side, context.samples.sign)
                if comparison and context.samples.allows(conj(*comparison.needs)):
                    yield have(weaker, MAIN, comparison.transfer(weaker, linear(lemma("floor_bounds", *atom.args))))
                    return


def _naming(goal: Goal, atom: Term, facts: Sequence[Term]) -> Plan:
    name = fresh("_whole", "int", goal.terms) if is_integer(atom) else fresh("_value", "real", goal.terms)
    *hypotheses, claim = (named(t, {atom: name}) for t in (*goal.hypotheses, *facts, goal.claim))
    return generalise(Goal.of(hypotheses, claim), {name: atom}, USE)


def named_floors(goal: Goal, context: Context) -> Iterator[Plan]:
    """Stand a new integer in for the outermost floor, keeping its bounds."""
    for atom in floors_of(*goal.terms)[-1:]:
        signs = [fact for fact in (le(1, atom), le(0, atom)) if context.samples.allows(fact)][:1]
        yield _naming(goal, atom, [le(atom, atom.args[0]), lt(atom.args[0], atom + 1), *signs])


def named_atoms(goal: Goal, context: Context) -> Iterator[Plan]:
    """Stand a new variable in for the outermost sum or factorial."""
    for atom in atoms(DISCRETE, *goal.terms)[-1:]:
        yield _naming(goal, atom, [le(1, atom)] if atom.op == "factorial" else [])


def _looks_like_domain(h: Term) -> bool:
    is_sign = is_inequality(h) and h.args[0] == ZERO and h.args[1].op in ("mul", "div", "pow")
    return is_sign or h.op in ("or", "implies", "not")


def idle_hypotheses(goal: Goal, context: Context) -> Iterator[Plan]:
    """Forget the conditions of a domain that follow from the other hypotheses."""
    plain = tuple(h for h in goal.hypotheses if not _looks_like_domain(h))
    if plain != goal.hypotheses:
        samples = context.at(Goal(plain, goal.formula)).samples
        needed = tuple(h for h in goal.hypotheses if h in plain or not _is_implied(h, samples))
        if needed != goal.hypotheses and context.supports(Goal(needed, goal.claim)):
            yield only(needed, MAIN)


def _is_implied(h: Term, samples: Samples) -> bool:
    if h.op == "not" and h.args[0].op == "eq":
        return bool(samples.strict_sign(difference(h.args[0])))
    return samples.allows(h) and 2 * samples.truths(h).count(True) > len(samples)


def nearby_hypotheses(goal: Goal, context: Context) -> Iterator[Plan]:
    """Among many hypotheses, those about the claim's own variables, or their neighbours, may be enough."""
    near = goal.claim.free
    for _ in range(2):
        local = Goal(tuple(h for h in goal.hypotheses if h.free <= near), goal.claim)
        if len(goal.variables) < len(near) + 2:
            return
        if context.supports(local):
            yield only(local.hypotheses, USE)
            return
        near = near.union(*(h.free for h in goal.hypotheses if h.free & near))


def two_sided(goal: Goal) -> Iterator[Plan]:
    """Write a hypothesis abs(u) <= b as two, and likewise max(u, v) <= b and b <= min(u, v)."""
    old, new = [], []
    for h in filter(is_inequality, goal.hypotheses):
        for side, ops in enumerate((("abs", "max"), ("min",))):
            if h.args[side].op in ops:
                old.append(h)
                new += [h.with_args((b, h.args[1]) if side == 0 else (h.args[0], b)) for b in branches(h.args[side])]
    if old:
        yield have(conj(*new), glue(old), only([*(h for h in goal.hypotheses if h not in old), *new], MAIN))
