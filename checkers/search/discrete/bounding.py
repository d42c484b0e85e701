"""Plans that put a value or a bound in place of a sum, a series or a factorial."""

from collections.abc import Iterator

from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import ZERO, Term, eq, le, lt, num
from checkers.numeric.samples import difference
from checkers.search.atoms import coefficient, index_for, lemma, replaced
from checkers.search.context import Context
from checkers.search.discrete.enumeration import EASY
from checkers.search.discrete.guesses import plausible
from checkers.search.monotony import weakening
from checkers.search.plans import MAIN, SIDE, Apply, Only, Plan, Turn, by, have, having, linear, restate, split
from checkers.search.refine import confirm


def by_value(goal: Goal, atom: Term, value: Term, proof: Plan) -> Plan:
    """Prove the claim with the atom's value in its place. `proof` shows that it has this value."""
    fact = eq(atom, value)
    rest = Only(lambda h: h != lower(fact), MAIN)
    return having([(fact, proof)], restate(replaced(goal.claim, {atom: value}), [lemma("assumed", atom, value)], rest))


def by_bound(goal: Goal, context: Context, atom: Term, bound: Term, side: int, proof: Plan) -> Plan:
    """Prove the claim with the bound in place of the atom. `proof` shows that it is a bound on that side."""
    weaker, factor = replaced(goal.claim, {atom: bound}), coefficient(difference(goal.claim), atom)
    if factor is None:
        comparison = weakening(goal.claim, atom, bound, side, context.samples.sign)
        if comparison is None:
            raise Rejected("the claim is not monotone in the atom")
        return have(weaker, MAIN, comparison.transfer(weaker, Only(lambda h: h != weaker, proof)))
    fact, scale = le(*(atom, bound)[::side]), num(-side) * factor
    finish = linear(lemma("product_sign", scale, difference(fact)))
    return having([(weaker, MAIN), (fact, proof), (le(0, scale), SIDE)], finish)


def unless_empty(goal: Goal, context: Context, total: Term, start: Term, plan: Plan) -> Plan:
    """The plan needs the range to reach the index before `start`. If it does not, the sum or product has no terms."""
    in_order = le(start, total.args[3] + 1)
    if confirm(goal.showing(in_order), context.budget):
        return plan
    return split(in_order, plan, by_value(goal, total, num(total.op == "prod"), linear(lemma("sum_empty", total))))


def signed_terms(total: Term, sign: int, then: Plan) -> Plan:
    """Go on with the knowledge that a sum or series has the sign that its terms have."""

    def propose(goal: Goal, _: Context) -> Iterator[Plan]:
        terms = (total, total, ZERO, index_for(*goal.terms, total))
        yield Apply("termwise", terms, (EASY, then), data=("ge" if sign > 0 else "le",))

    return by(propose, Turn.USE)


def by_order(goal: Goal, context: Context) -> Iterator[Plan]:
    """Two sides differ because one stays below the other."""
    if goal.claim.op == "not" and goal.claim.args[0].op == "eq":
        a, b = goal.claim.args[0].args
        yield from (having([(fact, MAIN)], linear()) for fact in (lt(a, b), lt(b, a)) if plausible(context, fact))
