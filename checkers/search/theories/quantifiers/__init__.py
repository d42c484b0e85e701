"""Using quantified hypotheses: instances of each forall, and a name for what an exists provides."""

from collections.abc import Iterator
from functools import partial

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, Term, call, conj, eq, extent, implies, negate
from checkers.search.atoms import atoms, lemma
from checkers.search.context import Context
from checkers.search.plans import MAIN, Apply, Plan, having, nested_at_most, only, split
from checkers.search.theories import present
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each
from checkers.search.theories.quantifiers.matching import guarded_parts, instantiate, with_new_variable

ROUNDS = 4  # an instance may hold terms that call for further instances
_MOST_NESTED = 3
OWN_MODULES = ("quantifiers", "sequences")


def facts_for(goal: Goal, _atoms: list[Term], context: Context) -> list[Lemma]:
    known = Deductions(goal, context)
    known.until_still(ROUNDS, [instantiate])
    return list(known.lemmas)


def propose(goal: Goal, context: Context) -> Iterator[Plan | None]:
    for h in goal.hypotheses:
        if h.op == "not" and h.args[0].op in QUANTIFIERS and (h.args[0].args[1].op == "int" or not h.random):
            yield with_witness(goal, h, MAIN)
            return
    yield from nested_at_most(_MOST_NESTED, _for_other_theories)(goal, context)


def _for_other_theories(goal: Goal, context: Context) -> Iterator[Plan]:
    """Put the instances where the other tactics see them. `sequences` does that itself."""
    if any(t.module not in OWN_MODULES for t in present(goal.terms)) and not atoms(["sum", "prod"], goal.claim):
        known = Deductions(goal, context)
        known.until_still(ROUNDS, [open_certainties, instantiate])
        if known.goal != goal:
            yield known.then(MAIN)


def with_witness(goal: Goal, denial: Term, then: Plan) -> Plan:
    """Go on with a new variable at which the denied forall fails, in place of the denial."""
    whole = with_new_variable(denial.args[0], goal)
    body, x = whole.args[:2]
    kept = [*(h for h in goal.hypotheses if h != denial), extent(whole, x), negate(body)]
    fails = having([(goal.claim, only(kept, then))], only([goal.claim, negate(goal.claim)], by_lemmas()))
    each = for_each(whole, split(body, Certificate("assumption"), fails))
    return split(goal.claim, Certificate("assumption"), having([(whole, each)], only([whole, denial], by_lemmas())))


def open_certainties(known: Deductions) -> None:
    """From P(forall(A)) == 1 to forall(P(A) == 1)."""
    for h in known.goal.hypotheses:
        if h.op != "eq" or h.args[1] != ONE or h.args[0].op != "P" or h.args[0].args[0].op not in QUANTIFIERS:
            continue
        event = h.args[0].args[0]
        whole = with_new_variable(event, known.goal)
        x = whole.args[1]
        for guard, part in guarded_parts(whole.args[0]) if not extent(whole, x).random else ():
            guard, part = (conj(), implies(guard, part)) if guard.random else (guard, part)
            is_sure = eq(call("P", part), 1) if part.random else part
            fact = lower(whole.with_args([implies(guard, is_sure), *whole.args[1:]]))
            if not known.knows(fact):
                known.show(fact, for_each(fact, _included(event, conj(extent(whole, x), guard), part, x)))


def use_certainties(known: Deductions) -> None:
    """A claim that need only hold almost surely may assume each event of probability 1."""
    if known.goal.claim.random and known.context.kernel and known.context.kernel.ignores_null_sets:
        sure = (h.args[0] for h in known.goal.hypotheses if h.op == "eq" and h.args[1] == ONE and h.args[0].op == "P")
        known.use(*(lemma("certain", *chance.args) for chance in sure))


def _included(event: Term, guard: Term, part: Term, x: Term) -> Plan:
    """The certain event implies its part at x, which is therefore certain too."""
    pointwise = by_lemmas(lemma("specialised", event, x))
    generally = partial(Apply, "generalise")
    if part.random:
        implied = eq(call("P", implies(event, part)), 1)
        finish = by_lemmas(lemma("inclusion", event, part), lemma("chance_bounds", part))
        return having([(implied, only([guard], generally(children=(pointwise,))))], finish)
    never = eq(call("P", negate(event)), 1)
    excluded = having(
        [(never, only([guard, negate(part)], generally(children=(pointwise,))))], by_lemmas(lemma("complement", event))
    )
    return split(part, Certificate("assumption"), excluded)
