"""Rules that draw a conclusion about a sum or a series from a goal about its terms.

Each leaves that goal, at a fresh integer k, and then the original goal with the conclusion as a hypothesis.
"""

from checkers.kernel.certificate import Certificate, Goal, require, rule
from checkers.kernel.lowering import integral, lower
from checkers.language.terms import Term, body_at, call, conj, implies, in_range, le, negate, substitute


def _require_fresh(k: Term, goal: Goal, *terms: Term) -> None:
    require(k.op == "int" and all(k not in t.free for t in (*goal.terms, *terms)), "the index is not fresh")


@rule(is_countable=True)
def termwise(goal: Goal, step: Certificate, _trace: object) -> list[Goal]:
    """If each term of A is related to c times that of B, so is A to c*B. terms: A, B, c, k. data: le, ge or eq."""
    a, b, c, k = map(lower, step.terms)
    [relation] = map(str, step.data)
    require(a.op == b.op and a.op in ("sum", "series") and a.args[2:] == b.args[2:], "not sums over one range")
    require(relation in ("le", "ge", "eq") and not c.is_formula, "not a comparison")
    _require_fresh(k, goal, a, b, c)
    result = call(relation, a, c * b)
    if a.op == "series":
        converges = call("converges", a)
        result = conj(converges, result) if relation == "eq" else implies(converges, result)
        result = implies(call("converges", b), result)
    each = call(relation, body_at(a, k), c * body_at(b, k))
    return [goal.assuming(in_range(a, k)).showing(each), goal.assuming(result)]


@rule(is_countable=True)
def majorant(goal: Goal, step: Certificate, _trace: object) -> list[Goal]:
    """If T >= 0 and |a(k)| <= T(k) - T(k + 1), the series converges, to at most T(low) in size. terms: it, T, k."""
    series, tail, k = map(lower, step.terms)
    require(series.op == "series" and not tail.is_formula, "not a series and a bound")
    _require_fresh(k, goal, series)
    low = series.args[2]
    each = conj(le(0, tail), le(call("abs", body_at(series, k)), tail - substitute(tail, {k: k + 1})))
    bound = implies(integral(low), le(call("abs", series), substitute(tail, {k: low})))
    return [goal.assuming(in_range(series, k)).showing(each), goal.assuming(call("converges", series), bound)]


@rule(is_countable=True)
def divergence(goal: Goal, step: Certificate, _trace: object) -> list[Goal]:
    """A series diverges if from some index on c*|a(k)| >= 1, or c*k*a(k) >= 1. terms: it, the index, c, k.

    data: 0 for the first, the term test; 1 for the second, a comparison with the harmonic series.
    """
    series, start, c, k = map(lower, step.terms)
    require(series.op == "series" and not start.is_formula and not c.is_formula, "not a series and two numbers")
    _require_fresh(k, goal, series, start, c)
    size = k * body_at(series, k) if step.data[0] else call("abs", body_at(series, k))
    return [goal.assuming(le(start, k)).showing(le(1, c * size)), goal.assuming(negate(call("converges", series)))]
