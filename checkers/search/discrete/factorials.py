"""Factorials and binomials: cancellation, the edges of Pascal's triangle, and Stirling's bounds."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from math import factorial, prod

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import is_integer, literal_integer
from checkers.language.terms import ONE, ZERO, Term, call, conj, conjuncts, eq, le, lt, num, variables
from checkers.numeric.samples import difference
from checkers.numeric.solve import solve
from checkers.search import tuned
from checkers.search.atoms import (
    DISCRETE,
    RELATIONS,
    atoms,
    coefficient,
    is_inequality,
    lemma,
    open_atoms,
    quotient,
    replaced,
    transcendentals,
)
from checkers.search.context import Context
from checkers.search.discrete.bounding import by_bound, by_value
from checkers.search.discrete.enumeration import bounds, cut, each_value
from checkers.search.discrete.guesses import direction, plausible, sign_of, suffices
from checkers.search.discrete.neighbours import binomials, known_values, unfolded
from checkers.search.plans import (
    MAIN,
    SIDE,
    Apply,
    Only,
    Plan,
    Tactic,
    by,
    first,
    having,
    identity,
    linear,
    nonlinear,
    restate,
    smt,
    split,
)
from checkers.search.real import cases, signs
from checkers.search.refine import confirm


def by_known_values(goal: Goal, context: Context) -> Iterator[Plan]:
    """Evaluate the factorials and binomials of numbers."""
    [claim], lemmas = unfolded([goal.claim], [known_values])
    if lemmas and claim.op in RELATIONS:
        yield restate(claim, lemmas, MAIN)


def inside_triangle(goal: Goal, context: Context, then: Tactic) -> Iterator[Plan | None]:
    """Take cases until 0 <= k <= n in each binomial(n, k) that is left."""
    again = by(lambda g, c: chain([linear()], inside_triangle(g, c, then)))
    for binomial in (t for t in atoms(["binomial"], goal.claim) if t.free):
        n, k = binomial.args
        for condition in (le(0, k), le(k, n)):
            if condition not in goal.hypotheses and not confirm(goal.showing(condition), context.budget):
                zero = [lemma("binomial_outside", n, k)]
                vanishes = restate(replaced(goal.claim, {binomial: ZERO}), zero, first(again, MAIN))
                yield split(condition, again, first(*_solved(difference(condition) + 1), vanishes))
                return
    yield from then(goal, context)


def _solved(zero: Term) -> list[Apply]:
    """Eliminate a variable by an equation `zero == 0` that the hypotheses imply."""
    solutions = ((v, canonical(root.value)) for v in variables(zero) for root in solve(eq(zero, 0), v))
    return [Apply("substitution", pair, (linear(), MAIN)) for pair in solutions if is_integer(pair[1])][:1]


def by_polynomial(goal: Goal, context: Context) -> Iterator[Plan]:
    """binomial(n, k) for a small fixed k is a polynomial in n."""
    for binomial in (t for t in atoms(["binomial"], goal.claim) if t.free and goal.claim.op in RELATIONS):
        n, k = binomial.args[0], literal_integer(binomial.args[1])
        if k is not None and 0 <= k <= tuned.FEW_CASES:
            value = prod((n - i for i in range(k)), start=ONE) / factorial(k)
            yield by_value(goal, binomial, value, by(by_cancelling))
            return


def by_cancelling(goal: Goal, context: Context) -> Iterator[Plan | None]:
    """Reduce neighbouring factorials to the least, which then cancels or is just a positive number."""
    if goal.claim.op in RELATIONS:
        yield from inside_triangle(goal, context, _cancelled)


def _cancelled(goal: Goal, context: Context) -> Iterator[Plan]:
    [claim], lemmas = unfolded([goal.claim])
    # z3 gets nowhere with what is left if that holds other functions.
    by_z3 = [] if any(t.op not in DISCRETE for t in transcendentals(claim)) else [smt()]
    if not lemmas:
        yield from (by(_by_quotient), *by_z3)
        return
    if claim.op == "eq":
        yield identity(lemmas)
    yield restate(claim, lemmas, first(by(_by_quotient), *by_z3))


def _by_quotient(goal: Goal, context: Context) -> Iterator[Plan]:
    small, large = goal.claim.args
    if not open_atoms(goal.claim):
        yield MAIN
    elif ZERO not in (small, large) and not atoms(["factorial"], share := quotient(small, large)):
        facts = [(call(goal.claim.op, share, 1), MAIN), (eq(small, share * large), identity()), (lt(0, large), SIDE)]
        yield having(facts, nonlinear([fact for fact, _ in facts], [small, large, share]))
    elif is_inequality(goal.claim):
        form = context.form(difference(goal.claim))
        if form and not any(open_atoms(f) and f.op not in DISCRETE for f, _ in form.factors):
            yield from signs.by_factors(goal, context)


def by_stirling(goal: Goal, context: Context) -> Iterator[Plan | None]:
    if is_inequality(goal.claim):
        yield from cases.zero_bases(goal, context)
        yield from inside_triangle(goal, context, _as_factorials)


def _as_factorials(goal: Goal, context: Context) -> Iterator[Plan]:
    [claim], lemmas = unfolded([goal.claim], [binomials])
    in_logs = by(lambda g, c: chain(_with_bounds(g, c, g.claim, [], []), _taking_logs(g, c), _one_by_one(g, c)))
    yield restate(claim, lemmas, in_logs) if lemmas else in_logs


def _taking_logs(goal: Goal, context: Context) -> Iterator[Plan]:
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
    if plausible(context, conj(*needs)):
        yield from _with_bounds(goal, context, claim, lemmas, needs)


def _one_by_one(goal: Goal, context: Context) -> Iterator[Plan]:
    """Where the sides are not positive products: the simplest bound for a factorial in which the claim is monotone."""
    found = [t for t in atoms(["factorial"], goal.claim) if t.free]
    for atom in found if len(found) == 1 else ():
        [count], side = atom.args, direction(goal, context, atom)
        fact = lemma("stirling", count, 0)
        below, above = conjuncts(Goal.of((), instance(fact)).claim)
        estimate, logarithm = above.args[1] if side > 0 else below.args[0], call("log", atom)
        bound, positive = call("exp", estimate), context.assuming(le(1, count))
        if side and suffices(goal, positive, atom, bound):
            order = lemma("exp_order", *(estimate, logarithm)[::side])
            proof = linear(fact, order, lemma("exp_log", atom))
            plan = by_bound(goal, positive, atom, bound, side, proof)
            yield plan if plausible(context, le(1, count)) else cut(count, ZERO, first(*_solved(count)), plan)
            return


def _with_bounds(goal: Goal, context: Context, claim: Term, lemmas: list[Lemma], needs: list[Term]) -> Iterator[Plan]:
    """Prove the goal from `claim`, in which Stirling's bounds stand in for each log(factorial(u))."""
    logs = [t for t in atoms(["log"], claim) if t.args[0].op == "factorial" and t.free]
    weights = {t: coefficient(difference(claim), t) for t in logs}
    if any(t.free for t in atoms(["factorial"], replaced(claim, dict.fromkeys(logs, ZERO)))):
        return
    signs = {t: sign_of(context, weight) if weight else 0 for t, weight in weights.items()}
    if not logs or not all(signs.values()):
        return
    sizes = [signs[t] * (weights[t] or ZERO) for t in logs]
    counts = [t.args[0].args[0] for t in logs]
    again = by(partial(_with_bounds, claim=claim, lemmas=lemmas, needs=needs))
    for count in counts:
        if not plausible(context, le(1, count)):
            yield cut(count, ZERO, first(*_solved(count)), again)
            return
    for order in tuned.STIRLING_ORDERS:
        stirling = [lemma("stirling", count, order) for count in counts]
        ends = [conjuncts(Goal.of((), instance(fact)).claim) for fact in stirling]
        table = {
            t: below.args[0] if signs[t] > 0 else above.args[1] for t, (below, above) in zip(logs, ends, strict=True)
        }
        weaker = le(*replaced(claim, table).args)
        if plausible(context, weaker):
            side = conj(*needs, *(le(1, count) for count in counts), *(lt(0, size) for size in sizes))
            facts: list[tuple[Term, Plan]] = [
                (side, SIDE),
                (weaker, _without_powers_in_logs(weaker)),
            ]
            scaled = [
                lemma("product_sign", size, signs[t] * (t - table[t])) for t, size in zip(logs, sizes, strict=True)
            ]
            yield having(facts, linear(*lemmas, *stirling, *scaled))
            return
    yield from _after_first_cases(goal, again)


def _without_powers_in_logs(claim: Term) -> Plan:
    """For the factorial of a power, such as 2^n."""
    powers = [t.args[0] for t in atoms(["log"], claim) if t.args[0].op == "pow" and t.args[0].args[1].free]
    if not powers:
        return MAIN
    claim = replaced(claim, {call("log", p): p.args[1] * call("log", p.args[0]) for p in powers})
    # That the powers are defined and whole has done its work, and would only burden the search for reals.
    rest = Only(lambda h: is_inequality(h) or set(powers).isdisjoint(atoms(["pow"], h)), MAIN)
    return restate(claim, [lemma("log_pow", *p.args) for p in powers], rest)


def _after_first_cases(goal: Goal, then: Plan) -> Iterator[Plan]:
    """Stirling's series is poor at the smallest arguments."""
    [n, *others] = variables(goal.claim)
    low = bounds(goal)[n][0]
    if not others and n.op == "int" and low is not None and low < tuned.FEW_CASES:
        yield cut(n, num(low + tuned.FEW_CASES), each_value(n, num(low), tuned.FEW_CASES), then)
