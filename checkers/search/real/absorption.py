"""A variable that a hypothesis bounds by its own logarithm, as in n <= a*log(n), gets a bound without it."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, call, conj, le, lt, variables
from checkers.numeric.roots import linear_parts
from checkers.numeric.samples import difference
from checkers.search.atoms import atoms, coefficient, is_inequality, lemma, replaced
from checkers.search.context import Context
from checkers.search.plans import MAIN, SIDE, Plan, glue, have, only


def own_logarithms(goal: Goal, context: Context) -> Iterator[Plan]:
    """From c*x <= a*log(x) + b, by the tangent to the logarithm whose slope takes up half of c*x."""
    for h in filter(is_inequality, goal.hypotheses):
        for log in (t for t in atoms(["log"], h) if len(h.free) > 1):
            for x in variables(*log.args):
                f, inner = lower(difference(h)), linear_parts(log.args[0], x)
                a, line = coefficient(f, log), linear_parts(replaced(f, {log: ZERO}), x)
                if not (a and line and inner) or x in a.free or x not in goal.claim.free:
                    continue
                [u], point = log.args, lower(canonical(lower(-2 * a * inner[0] / line[0])))
                signs = [lt(0, a), lt(0, point), lt(0, u)]
                if not all(map(context.samples.allows, signs)):
                    continue
                tangent = call("log", point) + u / point - 1
                top = lower(a * (call("log", point) - 1 + inner[1] / point) + line[1])
                bound, scaled = le(-line[0] * x / 2, top), le(a * log, top - line[1] - line[0] * x / 2)
                others = [other for other in goal.hypotheses if other != h and x not in other.free]
                if context.supports(Goal.of([*others, bound], goal.claim)):
                    rest = only([*others, bound], MAIN)
                    product = glue([le(log, tangent), *signs], [lemma("product_sign", a, tangent - log)])
                    steps = have(
                        le(a * log, a * tangent), product, have(scaled, SIDE, have(bound, glue([h, scaled]), rest))
                    )
                    yield have(conj(*signs), SIDE, have(le(log, tangent), only(signs, SIDE), steps))
