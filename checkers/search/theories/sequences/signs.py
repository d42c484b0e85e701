"""The signs of sums and products, read off their terms, and one term against the whole."""

from functools import partial
from itertools import islice

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    eq,
    implies,
    in_range,
    le,
    lt,
    negate,
)
from checkers.search.atoms import lemma
from checkers.search.plans import Only, Plan, Turn, by
from checkers.search.theories.quantifiers import ROUNDS, open_certainties, use_certainties
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each
from checkers.search.theories.quantifiers.matching import instantiate, occurrences, places, with_new_variable
from checkers.search.theories.sequences.closing import by_arithmetic
from checkers.search.theories.sequences.ranges import exposed, plain_terms, totals_in

_MOST_MEMBERS = 3
_DEEPEST = 4  # equations and sums that are followed in a row
POSITIVE, NONNEGATIVE, UNKNOWN = 2, 1, 0


def each(total: Term, claim: Term) -> Term:
    """The claim, which is about the total's index, throughout its range."""
    return lower(call("forall", claim, *(*total.args[1:], INFINITY)[:3]))


def function_of(total: Term, body: Term | None = None) -> Term:
    return abstracted(total.args[0] if body is None else body, total.args[1])


def logarithm_of(term: Term) -> Term:
    return term.args[0] if term.op == "exp" else call("log", term)


def beneath(known: Deductions, total: Term) -> Deductions:
    """What the hypotheses say of one term of a total, whose index must be new to the goal."""
    inside = Deductions(
        known.goal.assuming(in_range(total, total.args[1])).showing(eq(*[total.args[0]] * 2)), known.context
    )
    inside.is_focused = True
    inside.until_still(ROUNDS, [instantiate, open_certainties, use_certainties])
    return inside


def _sign_of_terms(known: Deductions, total: Term, depth: int) -> tuple[int, Plan]:
    """The sign that all its terms have, which is -1 if they are at most 0, and a proof for one of them."""
    body, k = total.args[:2]
    inside = Deductions(Goal((), le(0, body)), known.context)
    sign = UNKNOWN if totals_in([body], "sum", "prod") else sign_of(inside, body)
    if sign != POSITIVE and not (sign and body.op != "pow"):
        inside = beneath(known, total)
        sign = sign_of(inside, body, depth) or -bool(total.op == "sum" and sign_of(inside, -body, depth))
    read = {p for h in (body, *(h for h in inside.goal.hypotheses if k in h.free)) for p in places(h)}
    routine = by(by_arithmetic, Turn.SIDE)
    nearby = Only(lambda h: all(p in read or None in p.args for p in places(h)), routine)
    return sign, inside.then(by(lambda _goal, _context: (nearby, routine), Turn.SIDE))


def learn_sign(known: Deductions, total: Term, depth: int = _DEEPEST) -> None:
    if canonical(total) in known.examined:
        return
    known.examined.add(canonical(total))
    total = with_new_variable(total, known.goal)
    body, _, low, *high = total.args
    weak = each(total, le(0, body))
    if known.knows(weak) and (total.op == "series" or known.holds(le(0, total))):
        return
    sign, proof = _sign_of_terms(known, total, depth)
    signed = each(total, le(body, 0) if sign < 0 else (lt if sign == POSITIVE else le)(0, body))
    if sign:
        known.show(signed, for_each(signed, proof))
    if sign == POSITIVE:
        known.show(weak, _from(signed, weak))
    if sign and total.op == "prod":
        _learn_of_product(known, total, signed, sign)
    elif sign and total.op == "sum":
        ordered = [function_of(total, ZERO), function_of(total)][:: 1 if sign > 0 else -1]
        known.conclude(le(0, -total if sign < 0 else total), lemma("sum_order", *ordered, low, *high, low, *high))
        if sign == POSITIVE and is_integer(low):
            first = lemma("sum_member", function_of(total), low, *high, low), lemma("specialised", signed, low)
            known.conclude(implies(le(low, *high), lt(0, total)), *first)


def _learn_of_product(known: Deductions, total: Term, signed: Term, sign: int) -> None:
    body, k, low, high = total.args
    if sign == POSITIVE:
        exponent = call("sum", logarithm_of(body), k, low, high)
        equal = each(total, eq(body, call("exp", exponent.args[0])))
        known.show(equal, _from(signed, equal, lemma("exp_log", body)))
        written = lemma("prod_exp", function_of(total), function_of(exponent), low, high)
        known.conclude(lt(0, total), written, lemma("exp_positive", exponent))
    else:
        ordered = each(total, conj(le(0, body), le(body, body)))
        known.show(ordered, _from(signed, ordered))
        known.conclude(le(0, total), lemma("prod_order", function_of(total), function_of(total), low, high))


def _from(source: Term, formula: Term, *facts: Lemma) -> Plan:
    """One forall from another over the same range and variable."""
    return for_each(formula, by_lemmas(lemma("specialised", source, source.args[1]), *facts))


def learn_members(known: Deductions, total: Term) -> None:
    """At the indices that occur, a term is at most the maximum, and at most the sum if no term is negative."""
    total = with_new_variable(total, known.goal)
    body, _, low, *high = total.args
    found = (n for p in occurrences(known) for n in p.indices)
    within = [n for n in dict.fromkeys(found) if known.holds(lower(in_range(total, n)))]
    if total.op == "maxof":
        indices = within[: _MOST_MEMBERS + 1] or [low] * is_integer(low)
        known.use(*(lemma("maxof_member", function_of(total), low, *high, n) for n in indices))
    elif known.knows(each(total, le(0, body))) and high:
        wanted = (n for n in within if _bears_on_claim(known, total, n))
        known.use(*(lemma("sum_member", function_of(total), low, *high, n) for n in islice(wanted, _MOST_MEMBERS)))
    elif known.knows(each(total, le(0, body))):
        ends = [low - 1, *(t.args[3] for t in totals_in(plain_terms(known.goal), "sum")), *within]
        known.use(*(lemma("partial_sum", function_of(total), low, end) for end in ends))


def _bears_on_claim(known: Deductions, total: Term, n: Term) -> bool:
    """Whether the term at n occurs already, or else the claim speaks both of that index and of the sum."""
    claim, term = canonical(known.goal.claim), canonical(body_at(total, n))
    present = {p for t in plain_terms(known.goal) for p in places(canonical(t))}
    names = (h.args[0] for h in known.goal.hypotheses if h.op == "eq" and canonical(h.args[1]) == canonical(total))
    is_spoken_of = not {canonical(total), *map(canonical, names)}.isdisjoint(exposed(claim))
    return present.issuperset(places(term)) or (is_spoken_of and any(n in p.indices for p in places(claim)))


def sign_of(known: Deductions, term: Term, depth: int = _DEEPEST) -> int:
    """POSITIVE or NONNEGATIVE, if the term's form and the hypotheses make that plain."""
    if term.op in ("sum", "prod") and term.sort == "number" and depth:
        learn_sign(known, term, depth - 1)
    if known.holds(lt(0, term)):
        return POSITIVE
    found = max(_by_form(known, term, depth), NONNEGATIVE * known.holds(le(0, term)))
    if found == NONNEGATIVE and known.knows(negate(eq(term, 0))):
        return POSITIVE
    if found == POSITIVE or term.op not in ("app", "real") or not depth:
        return found
    values = [h.args[1] for h in known.goal.hypotheses if h.op == "eq" and canonical(h.args[0]) == canonical(term)]
    return max([found, *(sign_of(known, value, depth - 1) for value in values)])


def _by_form(known: Deductions, term: Term, depth: int) -> int:
    sign, op, args = partial(sign_of, known, depth=depth), term.op, term.args
    if op in ("exp", "pi"):
        return POSITIVE
    if op == "pow":
        is_even, base = (literal_integer(args[1]) or 1) % 2 == 0, sign(args[0])
        return max(base * (base == POSITIVE or args[1].op == "num" or sign(args[1]) > 0), NONNEGATIVE * is_even)
    if op in ("abs", "P") or (op in ("inner", "mul") and args[0] == args[1]):
        return NONNEGATIVE
    if op in ("mul", "div", "min", "ite"):
        left, right = map(sign, args[-2:])
        return min(left, right) * (op != "div" or right == POSITIVE)
    if op in ("add", "max"):
        left, right = map(sign, args)
        return max(left, right) if op == "max" or min(left, right) else UNKNOWN
    return sign(args[0] - ONE) if op == "log" else UNKNOWN
