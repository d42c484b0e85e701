"""What is known of a goal's sums, products and maxima without an idea: their signs, their parts and their members."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.terms import INFINITY, ONE, ZERO, Term, abstracted, call, conj, eq, in_range, le, lt, negate
from checkers.search.atoms import lemma
from checkers.search.context import Context
from checkers.search.plans import Plan, Turn, by
from checkers.search.theories.quantifiers import ROUNDS, open_certainties, use_certainties
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each
from checkers.search.theories.quantifiers.matching import instantiate, occurrences, with_new_variable
from checkers.search.theories.sequences.closing import by_arithmetic
from checkers.search.theories.sequences.neighbours import order_terms, scale_sums
from checkers.search.theories.sequences.ranges import is_arbitrary, plain_terms, relate, totals_in

_DEEPEST = 2  # sums within sums whose signs are looked for
_MOST_MEMBERS, _MOST_TOTALS = 3, 12
_MOST_EQUATIONS = 3  # followed in a row
POSITIVE, NONNEGATIVE, UNKNOWN = 2, 1, 0


def studied(goal: Goal, context: Context, is_wide: bool = False, depth: int = 0) -> Deductions:
    known = Deductions(goal, context)
    steps = [open_certainties, use_certainties, relate, partial(instantiate, is_wide=is_wide)]
    known.until_still(ROUNDS - is_wide, steps)
    order_terms(known)
    scale_sums(known)
    if depth < _DEEPEST:
        before = known.goal
        for total in _totals(known.goal, depth):
            _learn_sign(known, total, depth)
        for series in totals_in(plain_terms(known.goal), "series") if not depth else ():
            _learn_partial_sums(known, series)
        if known.goal != before:
            known.until_still(ROUNDS, [instantiate])
    return known


def _totals(goal: Goal, depth: int) -> list[Term]:
    """Beneath a sum, only those that read its index are new."""
    terms = plain_terms(goal)
    found = totals_in([*terms, *map(canonical, terms)], "sum", "prod", "maxof")
    wanted = (t for t in found if t.sort == "number" and is_arbitrary(t))
    return list({canonical(t): t for t in wanted if not depth or t.free & goal.claim.free}.values())[:_MOST_TOTALS]


def each(total: Term, claim: Term) -> Term:
    """The claim, which is about the total's index, throughout its range."""
    return call("forall", claim, *total.args[1:])


def function_of(total: Term, body: Term | None = None) -> Term:
    return abstracted(total.args[0] if body is None else body, total.args[1])


def _learn_sign(known: Deductions, total: Term, depth: int) -> None:
    total = with_new_variable(total, known.goal)
    body, k, low, high = total.args
    if total.op == "maxof":
        known.use(*(lemma("maxof_member", function_of(total), low, high, n) for n in _members(known, total, low)))
        return
    if known.knows(each(total, le(0, body))):
        known.use(*_members_below(known, total))
        return
    if known.holds(lt(high, low)):
        return
    inside = studied(known.goal.assuming(in_range(total, k)).showing(le(0, body)), known.context, depth=depth + 1)
    proof = inside.then(by(by_arithmetic, Turn.SIDE))
    sign = sign_of(inside, body)
    if not sign:
        if total.op == "sum" and sign_of(inside, -body) and not known.knows(below := each(total, le(body, 0))):
            known.show(below, for_each(below, proof))
            known.use(lemma("sum_order", function_of(total), function_of(total, ZERO), low, high, low, high))
        return
    signed, weak = each(total, (lt if sign == POSITIVE else le)(0, body)), each(total, le(0, body))
    known.show(signed, for_each(signed, proof))
    if sign == POSITIVE:
        known.show(weak, _from(signed, weak))
    if total.op == "sum":
        known.conclude(
            le(0, total), lemma("sum_order", function_of(total, ZERO), function_of(total), low, high, low, high)
        )
        if sign == POSITIVE and is_integer(low):
            first = lemma("sum_member", function_of(total), low, high, low), lemma("specialised", signed, low)
            known.conclude(call("implies", le(low, high), lt(0, total)), *first)
        known.use(*_members_below(known, total))
    elif sign == POSITIVE:
        logarithm = logarithm_of(body)
        equal = each(total, eq(body, call("exp", logarithm)))
        known.show(equal, _from(signed, equal, lemma("exp_log", body)))
        exponent = call("sum", logarithm, k, low, high)
        facts = lemma("prod_exp", function_of(total), function_of(exponent), low, high), lemma("exp_positive", exponent)
        known.conclude(lt(0, total), *facts)
    else:
        ordered = each(total, conj(le(0, body), le(body, body)))
        known.show(ordered, _from(signed, ordered))
        known.conclude(le(0, total), lemma("prod_order", function_of(total), function_of(total), low, high))


def _learn_partial_sums(known: Deductions, series: Term) -> None:
    """Nonnegative terms make a convergent series at least each partial sum, the empty one too."""
    series = with_new_variable(series, known.goal)
    body, k, low = series.args
    signed = lower(call("forall", le(0, body), k, low, INFINITY))
    inside = studied(known.goal.assuming(le(low, k)).showing(le(0, body)), known.context, depth=1)
    if is_arbitrary(series) and not known.knows(signed) and sign_of(inside, body):
        known.show(signed, for_each(signed, inside.then(by(by_arithmetic, Turn.SIDE))))
        ends = [t.args[3] for t in totals_in(plain_terms(known.goal), "sum")]
        for high in (low - 1, *ends, *indices_within(known, series)):
            known.use(lemma("partial_sum", function_of(series), low, high))
        relate(known)
        for total in _totals(known.goal, 0):
            _learn_sign(known, total, 0)


def logarithm_of(term: Term) -> Term:
    return term.args[0] if term.op == "exp" else call("log", term)


def _from(source: Term, formula: Term, *facts: Lemma) -> Plan:
    """One forall from another over the same range and variable."""
    return for_each(formula, by_lemmas(lemma("specialised", source, source.args[1]), *facts))


def _members_below(known: Deductions, total: Term) -> Iterator[Lemma]:
    for n in _members(known, total) if total.op == "sum" else ():
        yield lemma("sum_member", function_of(total), *total.args[2:], n)


def indices_within(known: Deductions, total: Term) -> list[Term]:
    """The indices that occur in the goal and are known to lie in the range."""
    found = (canonical(a) for p in occurrences(known.goal) for a in p.args if a and is_integer(a))
    return [n for n in dict.fromkeys(found) if known.holds(lower(in_range(total, n)))]


def _members(known: Deductions, total: Term, *otherwise: Term) -> list[Term]:
    """Sums are compared with their first and last terms by peeling, if at all."""
    ends = [canonical(end) for end in total.args[2:]]
    found = [n for n in indices_within(known, total) if total.op == "maxof" or n not in ends or n in _asked(known)]
    return list(islice(found, _MOST_MEMBERS + (total.op == "maxof"))) or [n for n in otherwise if is_integer(n)]


def _asked(known: Deductions) -> set[Term]:
    return {canonical(a) for p in occurrences(Goal((), known.goal.claim)) for a in p.args if a}


def sign_of(known: Deductions, term: Term, equations: int = _MOST_EQUATIONS) -> int:
    """POSITIVE or NONNEGATIVE, if the term's form and the hypotheses make that plain."""
    if known.holds(lt(0, term)):
        return POSITIVE
    found = max(_by_form(known, term, equations), NONNEGATIVE * known.holds(le(0, term)))
    if found == NONNEGATIVE and known.knows(negate(eq(term, 0))):
        return POSITIVE
    if found == POSITIVE or term.op not in ("app", "real") or not equations:
        return found
    values = (h.args[1] for h in known.goal.hypotheses if h.op == "eq" and canonical(h.args[0]) == canonical(term))
    return max([found, *(sign_of(known, value, equations - 1) for value in values)])


def _by_form(known: Deductions, term: Term, equations: int) -> int:
    sign, op, args = partial(sign_of, known, equations=equations), term.op, term.args
    if op in ("exp", "pi"):
        return POSITIVE
    if op == "pow":
        is_even = (literal_integer(args[1]) or 1) % 2 == 0
        base = sign(args[0])
        return max(base * (base == POSITIVE or args[1].op == "num" or sign(args[1]) > 0), NONNEGATIVE * is_even)
    if op in ("abs", "P") or (op == "inner" and args[0] == args[1]):
        return NONNEGATIVE
    if op in ("mul", "div", "min", "ite"):
        left, right = map(sign, args[-2:])
        return (
            NONNEGATIVE
            if op == "mul" and args[0] == args[1] and not left
            else min(left, right) * (op != "div" or right == POSITIVE)
        )
    if op in ("add", "max"):
        left, right = map(sign, args)
        return max(left, right) if op == "max" or min(left, right) else UNKNOWN
    return sign(args[0] - ONE) if op == "log" else UNKNOWN
