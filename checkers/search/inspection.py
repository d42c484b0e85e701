"""Proofs that need no solver."""

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.evaluate import truth_at
from checkers.language.terms import ZERO, Term, conjuncts, num
from checkers.search.relevance import keeping


def _is_plainly_true(formula: Term) -> bool:
    return not formula.free and truth_at(formula, {}) == (True, False)


def is_evident(formula: Term, goal: Goal) -> bool:
    """Whether the `assumption` rule accepts the formula."""
    return canonical(formula) in map(canonical, goal.hypotheses) or _is_plainly_true(canonical(formula))


def by_inspection(goal: Goal) -> Certificate | None:
    """The claim is among the hypotheses, or the goal evaluates to true, or it gives the sign of a square or exp."""
    known = {canonical(h): h for h in reversed(goal.hypotheses)}
    parts = [canonical(part) for part in conjuncts(goal.claim)]
    if all(part in known or _is_plainly_true(part) for part in parts):
        return keeping(goal, tuple(dict.fromkeys(known[p] for p in parts if p in known)), Certificate("assumption"))
    if not goal.claim.free and truth_at(goal.claim, {})[0]:
        return keeping(goal, (), Certificate("evaluate"))
    for h in goal.hypotheses:
        if not h.free and truth_at(h, {})[0] is False:
            return keeping(goal, (h,), Certificate("evaluate"))
    return _by_sign(goal)


def _by_sign(goal: Goal) -> Certificate | None:
    if goal.claim.op not in ("lt", "le") or goal.claim.args[0] != ZERO:
        return None
    side = goal.claim.args[1]
    if side.op == "pow" and side.args[1] == num(2) and goal.claim.op == "le":
        fact = Lemma("square_sign", side.args[:1])
    elif side.op == "exp" and goal.claim.op == "lt":
        fact = Lemma("exp_positive", side.args)
    else:
        return None
    return keeping(goal, (), Certificate("have", children=(Certificate("assumption"),), lemmas=(fact,)))
