"""Sums and products whose terms are all alike, or all but one."""

from collections.abc import Mapping
from functools import partial

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ONE, ZERO, Term, call, conj, disj, eq, implies, le, negate, renamed, substitute, var
from checkers.search import tuned
from checkers.search.atoms import free_subterms, lemma
from checkers.search.premises.indexed import rewritten
from checkers.search.premises.offers import INSIDE_COST, Rules
from checkers.search.premises.pool import Fact
from checkers.search.premises.shapes import difference

_USUAL, _SPECIAL = var("usual#"), var("special#")
_K, _FIRST, _LAST, _PLACE = (var(name, "int") for name in ("k#", "first#", "last#", "place#"))
_ALIKE = call("prod", _USUAL, _K, _FIRST, _LAST)
_BUT_ONE = call("prod", call("ite", eq(_K, _PLACE), _SPECIAL, _USUAL), _K, _FIRST, _LAST)
_POWER = implies(le(_FIRST - 1, _LAST), eq(_ALIKE, _USUAL ** (_LAST - _FIRST + 1)))
_IS_INSIDE = conj(le(_FIRST, _PLACE), le(_PLACE, _LAST))
_POWER_BUT_ONE = implies(_IS_INSIDE, eq(_BUT_ONE, _SPECIAL * _USUAL ** (_LAST - _FIRST)))


class ClosedForms(Rules):
    def on_atom(self, atom: Term, cost: float) -> None:
        if atom.op in ("sum", "prod") and atom.sort == "number":
            rule = self._all_but_one if atom.op == "sum" else self._product
            self.gathered.later(cost + INSIDE_COST, partial(rule, atom, cost + INSIDE_COST))

    def _product(self, total: Term, cost: float) -> None:
        body, k, first, last = total.args
        values = {_USUAL: body, _SPECIAL: ONE, _FIRST: first, _LAST: last, _PLACE: ONE}
        formula, proof = _POWER, _equal_factors()
        if body.op == "ite" and body.args[0].op == "eq" and (place := _solution(body.args[0], k)):
            values |= {_SPECIAL: body.args[1], _USUAL: body.args[2], _PLACE: place}
            formula, proof = _POWER_BUT_ONE, _equal_but_one()
        if is_integer(first) and is_integer(last) and not any(k in t.free for t in values.values()):
            condition, equation = lower(substitute(formula, values)).args
            self.offer(cost, Fact(disj(negate(condition), equation), proof=_instance(formula, proof, values)))

    def _all_but_one(self, total: Term, cost: float) -> None:
        """If the term chooses by whether k == t, it is its usual value and a jump at t."""
        total = renamed(total, k := self.indices.generic(total))
        choices = ((t, _solution(t.args[0], k)) for t in free_subterms(total.args[0]) if t.op == "ite")
        choice, place = next(((t, place) for t, place in choices if place), (None, None))
        if choice is None or place is None:
            return
        special, usual = choice.args[1:] if choice.args[0].op == "eq" else choice.args[:0:-1]
        body, choice = total.args[0], canonical(choice)
        (there, to_there), (plain, to_plain) = (rewritten(body, choice, t) for t in (special, usual))
        (there, there_at), (plain_there, plain_at) = (rewritten(t, k, place) for t in (there, plain))
        jump, spike = canonical(there - plain_there), call("ite", eq(k, place), 1, 0)
        if k in jump.free:
            return
        count = total.with_args([spike, *total.args[1:]])
        scaled = ((spike, ONE), (spike, ZERO), (count, ONE))
        products = (lemma("congruent", call("mul", jump, a), call("mul", jump, b)) for a, b in scaled)
        glue = (*to_there, *to_plain, *there_at, *plain_at, *products, lemma("sum_single", *total.args[2:], place))
        self.offer(cost, *glue, lemma("extensional", total, total.with_args([plain + jump * spike, *total.args[1:]])))


def _solution(test: Term, k: Term) -> Term | None:
    """The one index at which an equation holds."""
    equation = test.args[0] if test.op == "not" else test
    if equation.op != "eq" or abs(slope := difference(equation).get(((k, 1),), 0)) != 1:
        return None
    place = canonical(k - slope * (equation.args[1] - equation.args[0]))
    return place if k not in place.free and is_integer(place) else None


def _by_solver(*facts: Lemma) -> Certificate:
    return Certificate("smt", lemmas=facts, data=("smt" if facts else "linear", tuned.LINEAR_EFFORT))


def _instance(formula: Term, proof: Certificate, values: Mapping[Term, Term]) -> Certificate:
    return Certificate("instance", (formula, *(t for pair in values.items() for t in pair)), (proof, _by_solver()))


def _by_induction(step: Certificate) -> Certificate:
    return Certificate("induction", (_LAST, _FIRST - 1), (_by_solver(), step))


def _equal_factors() -> Certificate:
    count = _LAST - _FIRST + 1
    peeled = lemma("sum_empty", _ALIKE), lemma("sum_last", _ALIKE)
    return _by_induction(_by_solver(*peeled, lemma("pow_sign", _USUAL, count), lemma("pow_next", _USUAL, count - 1)))


def _equal_but_one() -> Certificate:
    """Either the last factor is the special one and the others are alike, or the induction applies."""
    before = {x: x for x in (_USUAL, _SPECIAL, _FIRST, _PLACE)} | {_LAST: _LAST - 1}
    alike, rest = (substitute(t, before) for t in (_ALIKE, _BUT_ONE))
    agree = implies(eq(_LAST, _PLACE), call("forall", eq(rest.args[0], _USUAL), *rest.args[1:]))
    facts = (
        lemma("sum_last", _BUT_ONE),
        lemma("extensional", rest, alike),
        lemma("pow_next", _USUAL, _LAST - _FIRST - 1),
    )
    proofs = (
        Certificate("generalise", children=(_by_solver(),)),
        _instance(_POWER, _equal_factors(), before),
        _by_solver(*facts),
    )
    return _by_induction(Certificate("have", (agree, substitute(_POWER, before)), proofs))
