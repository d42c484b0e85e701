"""Which hypotheses can bear on a claim."""

from collections.abc import Iterator
from functools import lru_cache

from checkers.kernel.canonical import polynomial
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.evaluate import truth_at
from checkers.language.terms import Term, le
from checkers.search.atoms import function_atoms


def keeping(goal: Goal, hypotheses: tuple[Term, ...], proof: Certificate) -> Certificate:
    """Turn a proof from some of the goal's hypotheses, in the order given, into a proof of the goal."""
    if hypotheses == goal.hypotheses:
        return proof
    positions = [goal.hypotheses.index(h) for h in hypotheses]
    if proof.rule == "keep":
        positions, proof = [positions[int(i)] for i in proof.data], proof.children[0]
    return Certificate("keep", children=(proof,), data=tuple(positions))


def _directions(formula: Term, x: Term) -> Iterator[int]:
    """1 or -1 if a large or a small x satisfies the formula, whatever the other variables are; else 0."""
    if x not in formula.free:
        return
    if formula.op == "implies" and x not in formula.args[0].free:
        yield from _directions(formula.args[1], x)
    elif formula.op == "and":
        for part in formula.args:
            yield from _directions(part, x)
    elif formula.op == "not" and formula.args[0].op == "eq":
        yield from (0 for side in _directions(le(*formula.args[0].args), x) if not side)
    elif formula.op in ("lt", "le"):
        for monomial, coefficient in polynomial(formula.args[1] - formula.args[0]).items():
            if any(x in atom.free for atom, _ in monomial):
                yield 0 if monomial != ((x, 1),) else 1 if coefficient > 0 else -1
    else:
        yield 0


def _is_idle(x: Term, mentions: list[Term]) -> bool:
    """Whether some value of x always satisfies the hypotheses that mention it."""
    if len(mentions) == 1 and mentions[0].op == "eq" and x.op == "real":
        left, right = mentions[0].args
        return (left == x and x not in right.free) or (right == x and x not in left.free)
    if all(h.free == {x} for h in mentions):
        return True
    return {d for h in mentions for d in _directions(h, x)} in ({1}, {-1}, set())


@lru_cache(maxsize=1 << 14)
def _is_trivial(h: Term) -> bool:
    """What a substitution leaves of a bound, such as 0 <= 0."""
    if h.op in ("le", "eq") and h.args[0] == h.args[1]:
        return True
    return any(not part.free and truth_at(part, {}) == (True, False) for part in (h.args if h.op == "or" else [h]))


def relevant(goal: Goal) -> Goal:
    """Drop the hypotheses that only define or bound other quantities, and those not linked to the claim."""
    if not goal.claim.free:
        return goal
    kept = [h for h in goal.hypotheses if not _is_trivial(h)]
    others = [x for x in goal.variables if x not in goal.claim.free]
    while True:
        before = len(kept)
        for x in others:
            if (mentions := [h for h in kept if x in h.free]) and _is_idle(x, mentions):
                kept = [h for h in kept if x not in h.free]
        if len(kept) == before:
            break
    linked = goal.claim.free
    while (wider := linked.union(*(h.free for h in kept if h.free & linked))) != linked:
        linked = wider
    return Goal(tuple(h for h in kept if h.free <= linked), goal.claim)


def plain_part(goal: Goal) -> Goal:
    """Keep the relations that bring in no function which the claim lacks. Most side conditions need no more."""
    known = set(function_atoms([goal.claim]))
    plain = (h for h in goal.hypotheses if h.op not in ("or", "implies") and known.issuperset(function_atoms([h])))
    return relevant(Goal(tuple(plain), goal.claim))
