"""Factorials and binomials: cancellation, the edges of Pascal's triangle, and Stirling's bounds."""

from functools import partial
from math import factorial, prod

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import is_integer, literal_integer
from checkers.language.terms import ONE, ZERO, Term, call, conj, conjuncts, eq, le, lt, num, variables
from checkers.numeric.solve import solve
from checkers.search.discrete.forms import RELATIONS, atoms, coefficient, quotient, replaced, slack
from checkers.search.discrete.ranges import bounds, cut, each_value
from checkers.search.discrete.sums import by_value
from checkers.search.discrete.unfolding import binomials, unfolded
from checkers.search.discrete.work import Solver, Work, first, only
from checkers.search.hints import lemma

_ORDERS = (0, 1, 2, 4)
_FIRST_CASES = 8


def inside_triangle(work: Work, goal: Goal, then: Solver) -> Certificate | None:
    """Take cases until 0 <= k <= n in each binomial(n, k) that is left."""
    for binomial in (t for t in atoms(["binomial"], goal.claim) if t.free):
        n, k = binomial.args
        for condition in (le(0, k), le(k, n)):
            if condition not in goal.hypotheses and not work.linear()(goal.showing(condition)):
                return _at_edge(work, goal, binomial, condition, then)
    return then(goal)


def _at_edge(work: Work, goal: Goal, binomial: Term, condition: Term, then: Solver) -> Certificate | None:
    def again(rest: Goal) -> Certificate | None:
        return work.linear()(rest) or inside_triangle(work, rest, then)

    def vanishes(rest: Goal) -> Certificate | None:
        claim = replaced(rest.claim, {binomial: ZERO})
        return work.rewriting(rest, [lemma("binomial_outside", *binomial.args)], claim, again)

    outside = first(lambda g: _solved(work, g, slack(condition) + 1, work.full), vanishes)
    return work.by(goal, Certificate("split", (condition,)), again, outside)


def _solved(work: Work, goal: Goal, zero: Term, then: Solver) -> Certificate | None:
    """Eliminate a variable by an equation `zero == 0` that the hypotheses imply."""
    for v in variables(zero):
        for root in solve(eq(zero, 0), v):
            if is_integer(value := canonical(root.value)):
                return work.by(goal, Certificate("substitution", (v, value)), work.linear(), then)
    return None


def by_polynomial(work: Work, goal: Goal) -> Certificate | None:
    """binomial(n, k) for a small fixed k is a polynomial in n."""
    for binomial in (t for t in atoms(["binomial"], goal.claim) if t.free and goal.claim.op in RELATIONS):
        n, k = binomial.args[0], literal_integer(binomial.args[1])
        if k is not None and 0 <= k <= _FIRST_CASES:
            value = prod((n - i for i in range(k)), start=ONE) / factorial(k)
            return by_value(work, goal, binomial, value, partial(by_cancelling, work))
    return None


def by_cancelling(work: Work, goal: Goal) -> Certificate | None:
    """Reduce neighbouring factorials to the least, which then cancels or is just a positive number."""

    def solve(inside: Goal) -> Certificate | None:
        [claim], lemmas = unfolded([inside.claim])
        if not lemmas:
            return work.smt()(inside)
        identity = work.identity(lemmas)(inside) if claim.op == "eq" else None
        return identity or work.rewriting(inside, lemmas, claim, first(work.smt(), lambda g: _by_quotient(work, g)))

    return inside_triangle(work, goal, solve) if goal.claim.op in RELATIONS else None


def _by_quotient(work: Work, goal: Goal) -> Certificate | None:
    small, large = goal.claim.args
    if not atoms(["factorial"], goal.claim):
        return work.full(goal)
    if ZERO in (small, large) or atoms(["factorial"], share := quotient(small, large)):
        return None
    facts: list[tuple[Term, Solver]] = [
        (eq(small, share * large), work.identity(())),
        (lt(0, large), work.side),
        (call(goal.claim.op, share, 1), work.full),
    ]
    return work.having(goal, facts, work.polynomial([fact for fact, _ in facts], [small, large, share]))


def by_stirling(work: Work, goal: Goal) -> Certificate | None:
    if goal.claim.op not in ("lt", "le"):
        return None

    def solve(inside: Goal) -> Certificate | None:
        [claim], lemmas = unfolded([inside.claim], [binomials])
        return work.rewriting(inside, lemmas, claim, in_logs) if lemmas else in_logs(inside)

    def in_logs(rest: Goal) -> Certificate | None:
        return _with_bounds(work, rest, rest.claim, [], []) or _taking_logs(work, rest)

    return inside_triangle(work, goal, solve)


def _taking_logs(work: Work, goal: Goal) -> Certificate | None:
    lemmas: list[Lemma] = [lemma("log_order", *goal.claim.args[:: 1 if goal.claim.op == "lt" else -1])]
    positive: list[Term] = []

    def logarithm(t: Term) -> Term:
        if t.op in ("mul", "div"):
            a, b = t.args[0], t.args[1] if t.op == "mul" else t.args[1] ** -1
            lemmas.extend([lemma("log_mul", a, b), lemma("product_sign", a, b)])
            return logarithm(a) + logarithm(b)
        if t.op == "exp":
            lemmas.extend([lemma("log_exp", *t.args), lemma("exp_positive", *t.args)])
            return t.args[0]
        if t.op == "pow":
            lemmas.extend([lemma("log_pow", *t.args), lemma("pow_sign", *t.args)])
            if t.args[1].op == "num":
                return t.args[1] * logarithm(t.args[0])
            positive.append(t.args[0])
            return t.args[1] * call("log", t.args[0])
        if t.op == "factorial":
            lemmas.append(lemma("factorial_positive", *t.args))
        elif t == ONE:
            lemmas.append(lemma("log_one"))
            return ZERO
        positive.append(t)
        return call("log", t)

    claim = goal.claim.with_args(map(logarithm, goal.claim.args))
    needs = [lt(0, t) for t in positive]
    return _with_bounds(work, goal, claim, lemmas, needs) if work.plausible(goal, conj(*needs)) else None


def _with_bounds(work: Work, goal: Goal, claim: Term, lemmas: list[Lemma], needs: list[Term]) -> Certificate | None:
    """Prove the goal from `claim`, in which Stirling's bounds stand in for each log(factorial(u))."""
    logs = [t for t in atoms(["log"], claim) if t.args[0].op == "factorial" and t.free]
    weights = {t: coefficient(slack(claim), t) for t in logs}
    if any(t.free for t in atoms(["factorial"], replaced(claim, dict.fromkeys(logs, ZERO)))):
        return None
    signs = {t: work.sign(goal, weight) if weight else 0 for t, weight in weights.items()}
    if not logs or not all(signs.values()):
        return None
    sizes = [signs[t] * (weights[t] or ZERO) for t in logs]
    counts = [t.args[0].args[0] for t in logs]
    again = partial(_with_bounds, work, claim=claim, lemmas=lemmas, needs=needs)
    for count in counts:
        if not work.plausible(goal, le(1, count)):
            return cut(work, goal, count, ZERO, partial(_solved, work, zero=count, then=work.full), again)
    for order in _ORDERS:
        stirling = [lemma("stirling", count, order) for count in counts]
        ends = [conjuncts(Goal.of((), instance(fact)).claim) for fact in stirling]
        table = {
            t: below.args[0] if signs[t] > 0 else above.args[1] for t, (below, above) in zip(logs, ends, strict=True)
        }
        weaker = le(*replaced(claim, table).args)
        if work.plausible(goal, weaker):
            side = conj(*needs, *(le(1, count) for count in counts), *(lt(0, size) for size in sizes))
            facts: list[tuple[Term, Solver]] = [
                (side, work.each(work.side)),
                (weaker, partial(_without_powers_in_logs, work)),
            ]
            scaled = [
                lemma("product_sign", size, signs[t] * (t - table[t])) for t, size in zip(logs, sizes, strict=True)
            ]
            return work.having(goal, facts, work.linear(*lemmas, *stirling, *scaled))
    return _after_first_cases(work, goal, again)


def _without_powers_in_logs(work: Work, goal: Goal) -> Certificate | None:
    """For the factorial of a power, such as 2^n."""
    powers = [t.args[0] for t in atoms(["log"], goal.claim) if t.args[0].op == "pow" and t.args[0].args[1].free]
    if not powers:
        return work.full(goal)
    claim = replaced(goal.claim, {call("log", p): p.args[1] * call("log", p.args[0]) for p in powers})
    # That the powers are defined and whole has done its work, and would only burden the search for reals.
    rest = only(lambda h: h.op in ("lt", "le") or set(powers).isdisjoint(atoms(["pow"], h)), work.full)
    return work.rewriting(goal, [lemma("log_pow", *p.args) for p in powers], claim, rest)


def _after_first_cases(work: Work, goal: Goal, then: Solver) -> Certificate | None:
    """Stirling's series is poor at the smallest arguments."""
    [n, *others] = variables(goal.claim)
    low = bounds(goal)[n][0]
    if others or n.op != "int" or low is None or low >= _FIRST_CASES:
        return None
    start = num(low)
    return cut(work, goal, n, start + _FIRST_CASES, lambda g: each_value(work, g, n, start, _FIRST_CASES), then)
