"""Ways to spread a quantity over the terms of a sum: as the steps of a potential, on one index, in proportion to a
sum of known size, or equally."""

from collections.abc import Iterator
from itertools import islice, permutations
from operator import itemgetter
from typing import NamedTuple

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import is_integer
from checkers.kernel.signature import symbols_in
from checkers.language.terms import (
    BINDERS,
    ONE,
    ORIGIN,
    ZERO,
    Term,
    call,
    conj,
    eq,
    le,
    num,
    subterms,
    variables,
)
from checkers.search.atoms import RELATIONS, at, coefficient, lemma
from checkers.search.theories.quantifiers.deductions import Deductions, is_quantified
from checkers.search.theories.quantifiers.matching import places
from checkers.search.theories.sequences.ranges import (
    Range,
    exposed,
    gap,
    totals_in,
)
from checkers.search.theories.sequences.views import cancelled, gathered, is_linear_in, slack

_MOST_WEIGHTS = 3


class Spread(NamedTuple):
    """What is added to each term, and the lemmas that give its sum."""

    share: Term
    lemmas: tuple[Lemma, ...] = ()
    only_at: Term | None = None  # the one index that gets a share
    left: Term = ZERO  # what the shares leave of the rest, which must not be negative


def _weights(known: Deductions, span: Range, k: Term) -> list[Term]:
    """Terms whose sum a hypothesis compares with 1."""
    found = []
    for h in known.goal.hypotheses:
        if h.op in RELATIONS and h not in known.derived and h.args[0].sort == "number" and is_linear_in(slack(h), span):
            term, rest, *_ = gathered(slack(h), span, k, 0)
            count = canonical(call("sum", ONE, k, *span))
            if count.op == "max" and (constant := coefficient(rest, count)):
                term, rest = term + constant, canonical(rest - constant * count)
            found += [(rest.size, cancelled(-term / rest))] * (
                len(polynomial(rest)) == 1 and (h.op == "eq" or len(totals_in([h], "sum")) == 1)
            )
    return list(dict.fromkeys(weight for _, weight in sorted(found, key=itemgetter(0))))[:_MOST_WEIGHTS]


def _reindexed(term: Term, old: Term, new: Term) -> Term:
    """With each index of a sequence that is near `old` moved along to be as near `new`."""
    if term.op == "app":
        near = [
            a.sort == "number" and p.op == "int" and gap(old, a) is not None
            for a, p in zip(term.args, term.value.parameters, strict=True)
        ]
        if any(near):
            return term.with_args(
                canonical(a - old + new) if is_near else a for a, is_near in zip(term.args, near, strict=True)
            )
    return term if term.op in BINDERS else term.with_args(_reindexed(a, old, new) for a in term.args)


def _potentials(rest: Term, span: Range, k: Term) -> Iterator[tuple[Term, Term]]:
    """Functions of k whose steps may be added to the terms, each with the part of the rest that it leaves."""
    low, high = span
    start = _reindexed(rest, low, k)
    if (end := _reindexed(rest, high + 1, k)) != rest:
        fixed = sum(
            (
                num(c) * monomial_term(m)
                for m, c in polynomial(end).items()
                if k not in monomial_term(m).free and not places(monomial_term(m))
            ),
            ZERO,
        )
        yield end - fixed, fixed
    elif start != rest:
        parts = [num(c) * monomial_term(m) for m, c in polynomial(start).items()]
        yield (
            -sum((p for p in parts if k in p.free), 0 * rest),
            sum((p for p in parts if k not in p.free and not places(p)), 0 * rest),
        )
    if any(index.free & high.free for p in places(rest) for index in p.indices):
        yield from _at_each_length(rest, span, k)


def _by_first_terms(known: Deductions, term: Term, rest: Term, low: Term) -> Term:
    """With x(1) for the variable from which a recurrence x starts, if the terms read x."""
    table = {}
    if kernel := known.context.kernel:
        signature = kernel.meanings.signature
        for symbol in (s for s in symbols_in(*signature.beneath(term)) if signature.kind(s) == "recurrence"):
            declared = signature.declarations[symbol]
            if symbol.arity == 1 and low == num(declared.start) and declared.initial and declared.initial.is_variable:
                table[declared.initial] = symbol(low)

    def within(t: Term) -> Term:
        """A name passes that variable along unseen, and keeps it."""
        return t if t.op == "app" or t.op in BINDERS else table.get(t) or t.with_args(map(within, t.args))

    return within(rest) if table else rest


def _at_each_length(rest: Term, span: Range, k: Term) -> Iterator[tuple[Term, Term]]:
    """The rest as it would be if the sum stopped before k."""
    low, high = span
    ends = (t.args[3] for t in totals_in([rest], "sum", "prod", "maxof"))
    for n in variables(*(high.free & rest.free).difference(low.free, *(end.free for end in ends))):
        if n.op == "int" and polynomial(high).get(((n, 1),)) == 1:
            yield at(rest, n, canonical(k - 1 - high + n)), ZERO


def _telescoping(potentials: Iterator[tuple[Term, Term]], rest: Term, span: Range, k: Term) -> Iterator[Spread]:
    low, high = span
    for potential, left in potentials if rest.sort == "number" and is_integer(low + high) else ():
        steps = at(potential, k, k + 1) - potential + cancelled(_growing(left, high) / (high - low + 1))
        used = at(potential, k, high + 1) - at(potential, k, low) + _growing(left, high)
        telescoped = lemma("sum_telescope", call("sum", potential, k, low, high), 1)
        yield Spread(steps, (telescoped,), left=canonical(rest - used))


def spreads(known: Deductions, term: Term, rest: Term, span: Range, k: Term) -> Iterator[Spread]:
    low, high = span
    count, weights = canonical(high - low + 1), _weights(known, span, k)
    if (restated := _by_first_terms(known, term, rest, low)) != rest:
        yield from _telescoping(islice(_potentials(restated, span, k), 1), rest, span, k)
    yield from _telescoping(_potentials(rest, span, k), rest, span, k)
    tests = [t for u in (term, *filter(is_quantified, known.goal.hypotheses)) for t in subterms(u) if t.op == "eq"]
    tested = [n for t in tests if all(map(is_integer, t.args)) for n in t.args if n.free <= known.goal.claim.free]
    tested += [n for t in exposed(term) if t.op == "ite" for n in _picked(t.args[0], k)]
    if canonical(rest) not in (ZERO, ORIGIN):
        yield from _on_one_index(known, rest, span, k, tested)
        yield from (Spread(cancelled(rest * weight)) for weight in weights)
        yield Spread(cancelled(rest / count))
    yield from _telescoping(_at_each_length(rest, span, k), rest, span, k)
    yield Spread(0 * term)
    yield from _on_one_index(known, rest, span, k, [a for p in places(rest) for a in p.indices if a.free])
    if any(t.op in ("log", "exp") for t in subterms(term)):
        pairs = list(permutations(weights, 2)) or [p for w in weights for p in ((w, ONE / count), (ONE / count, w))]
        yield from (Spread(cancelled(rest * weights[0]) + a - b) for a, b in pairs)


def _picked(test: Term, k: Term) -> Iterator[Term]:
    for equation in (t for t in subterms(test) if t.op == "eq" and t.args[0].sort == "number"):
        if slope := polynomial(slack(equation)).get(((k, 1),)):
            yield k - slack(equation) / slope


def _on_one_index(known: Deductions, rest: Term, span: Range, k: Term, indices: list[Term]) -> Iterator[Spread]:
    for n in dict.fromkeys(map(canonical, indices)):
        if is_integer(n) and k not in n.free and known.holds(conj(le(span[0], n), le(n, span[1]))):
            yield Spread(call("ite", eq(k, n), 1, 0) * rest, (lemma("sum_single", *span, n),), n)


def _growing(part: Term, high: Term) -> Term:
    """What grows with the number of terms, and so is shared equally among them."""
    return sum(
        (num(c) * monomial_term(m) for m, c in polynomial(part).items() if monomial_term(m).free & high.free), ZERO
    )
