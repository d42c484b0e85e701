"""All that is known of a goal's sequences and sums without an idea."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Rejected, Trace
from checkers.language.errors import InputError
from checkers.language.terms import ORIGIN, Term, call, eq, implies, num
from checkers.search.atoms import lemma
from checkers.search.context import Context
from checkers.search.theories.quantifiers import ROUNDS, open_certainties, use_certainties
from checkers.search.theories.quantifiers.deductions import Deductions
from checkers.search.theories.quantifiers.matching import guarded_parts, instantiate, occurrences, with_new_variable
from checkers.search.theories.sequences.neighbours import order_terms, scale_sums
from checkers.search.theories.sequences.ranges import exposed, is_arbitrary, plain_terms, relate, totals_in
from checkers.search.theories.sequences.signs import beneath, learn_members, learn_sign

_MOST_TOTALS = 12


def studied(goal: Goal, context: Context, is_wide: bool = False) -> Deductions:
    known = Deductions(goal, context)
    _open_recurrences(known)
    for total in (with_new_variable(t, goal) for t in totals_in([goal.claim], "sum")):
        # A name in a term may stand for a formula with parts that are the same in every term.
        read = occurrences(beneath(known, total))
        known.wanted += [p for p in read if all(a and total.args[1] not in a.free for a in p.args)]
    known.until_still(ROUNDS, [open_certainties, use_certainties, relate, partial(instantiate, is_wide=is_wide)])
    learn_first_values(known, exposed(*plain_terms(known.goal)))
    order_terms(known)
    scale_sums(known)
    before = occurrences(known)
    for total in _totals(known.goal):
        if total.op != "maxof":
            learn_sign(known, total)
        learn_members(known, total)
    if totals_in(plain_terms(goal), "series"):
        relate(known)
    if len(occurrences(known)) > len(before):
        known.until_still(ROUNDS, [instantiate, relate])
    return known


def _totals(goal: Goal) -> list[Term]:
    terms = plain_terms(goal)
    written = [
        t for t in terms if t == goal.claim or not any(a.op == "sum" and a.args[0].op in ("add", "sub") for a in t.args)
    ]
    found = totals_in([*written, *map(canonical, terms)], "sum", "prod", "maxof", "series")
    distinct: dict[Term, Term] = {}
    for total in (t for t in found if t.sort == "number" and (is_arbitrary(t) or t.op == "maxof")):
        distinct.setdefault(canonical(total), total)
    return list(distinct.values())[:_MOST_TOTALS]


def _open_recurrences(known: Deductions) -> None:
    """One step of each recursive definition that the claim reads."""
    if kernel := known.context.kernel:
        named = (t for t in exposed(known.goal.claim) if kernel.meanings.signature.kind(t) == "recurrence")
        known.use(*(lemma("definition", t) for t in named))


def learn_first_values(known: Deductions, terms: Iterable[Term]) -> None:
    """The value of each term that starts a recurrence, which the first case of an induction reaches back to."""
    if kernel := known.context.kernel:
        signature = kernel.meanings.signature
        read = (t for t in terms if signature.kind(t) == "recurrence")
        first = (t for t in read if t.args[0] == num(signature.declarations[t.value].start))
        for fact in (lemma("definition", t) for t in dict.fromkeys(first)):
            with suppress(Rejected, InputError):
                for guard, rule in guarded_parts(lemmas.used(fact, Trace(kernel)).formula):
                    if rule.op == "eq" and rule.args[1].op == "ite":  # the other case would read the term before it
                        start = rule.args[0], rule.args[1].args[1]
                        known.conclude(implies(guard, eq(*start)), fact)
                        if start[1] == ORIGIN:  # so that arithmetic alone knows its length
                            known.use(lemma("congruent", *(call("inner", v, v) for v in start)))
