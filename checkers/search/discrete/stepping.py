"""The two moves from one integer to the next: taking an end off a sum, and induction."""

from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, body_at, le
from checkers.search.atoms import lemma
from checkers.search.plans import Apply, Plan, split


class Peeled(NamedTuple):
    """By the lemma, a sum or product that is not empty is the rest with the term."""

    rest: Term
    term: Term
    lemma: Lemma


def peel(total: Term, last: bool = True) -> Peeled:
    body, index, low, high = total.args
    ends = (low, canonical(high - 1)) if last else (canonical(low + 1), high)
    term = lower(body_at(total, canonical(high if last else low)))
    return Peeled(total.with_args([body, index, *ends]), term, lemma("sum_last" if last else "sum_first", total))


def joined(total: Term, a: Term, b: Term) -> Term:
    """As the sum or product joins its terms."""
    return a * b if total.op == "prod" else a + b


def induct(n: Term, start: Term, glue: Plan, base: Plan, step: Plan) -> Plan:
    """`base` gets the goal with `start` for n, and `step` gets it above that, given itself at n - 1."""
    return Apply(
        "induction", (n, start), (glue, split(le(n, start), Apply("substitution", (n, start), (glue, base)), step))
    )
