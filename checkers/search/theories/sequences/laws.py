"""The laws that are no comparison of terms: the largest term, Cauchy-Schwarz, products, and the order of summation."""

from collections.abc import Iterator
from itertools import combinations, islice, product

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal, Lemma, is_core
from checkers.kernel.logic import QUANTIFIERS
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
    extent,
    fresh,
    le,
    lt,
    num,
    renamed,
)
from checkers.search.atoms import RELATIONS, at, coefficient, index_for, is_inequality, lemma, replaced
from checkers.search.context import Context
from checkers.search.plans import MAIN, SIDE, Apply, Plan, Turn, by, having, split
from checkers.search.theories.quantifiers import with_witness
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, for_each
from checkers.search.theories.quantifiers.matching import guarded_parts, places, with_new_variable
from checkers.search.theories.sequences.closing import by_any_theory
from checkers.search.theories.sequences.ranges import Range, exposed, is_arbitrary, plain_terms, range_of, totals_in
from checkers.search.theories.sequences.signs import beneath, each, function_of, logarithm_of, sign_of
from checkers.search.theories.sequences.views import cancelled, gathered, slack

_MOST_BOUNDS = 2


def naming_maximum(goal: Goal, context: Context, then: Plan) -> Plan | None:
    """Go on with an index at which a maximum is attained."""
    known = Deductions(goal, context)
    named = {canonical(h.args[1]) for h in goal.hypotheses if h.op == "eq" and h.args[1].op == "maxof"}
    for largest in (t for t in totals_in(plain_terms(goal), "maxof") if canonical(t) not in named):
        low, high = largest.args[2:]
        if known.holds(lt(high, low)) or not is_integer(high):
            continue
        if not known.holds(le(low, high)):
            return split(le(low, high), then, then)
        known.use(lemma("maxof_attained", function_of(largest), low, high))
        if known.goal != goal:
            return known.then(with_witness(known.goal, known.goal.hypotheses[-1], then))
    return None


def unwrapped(known: Deductions, proof: Plan, finish: Plan) -> Iterator[Plan]:
    """Solve the claim for a sum that stands inside log, exp, abs, a root or a square."""
    claim = known.goal.claim
    if claim.op not in RELATIONS or claim.args[0].sort != "number":
        return
    whole = slack(claim)
    for outer in (a for m in polynomial(whole) for a, _ in m if a.op in ("log", "exp", "abs", "pow")):
        inside, factor = outer.args[0], coefficient(whole, outer)
        if not totals_in([inside], "sum") or factor is None or len(polynomial(factor)) != 1:
            continue
        bound, is_above = cancelled(-replaced(whole, {outer: ZERO}) / factor), min(polynomial(factor).values()) < 0
        if outer.op == "abs":
            if is_above and claim.op != "eq":
                yield having([(call(claim.op, side, bound), proof) for side in (inside, -inside)], finish)
        elif (value := _inverse(outer, bound)) and (
            not totals_in([value], "sum") or (is_above and outer.op == "pow" and len(polynomial(bound)) == 1)
        ):
            yield having([(call(claim.op, *(inside, value)[:: 1 if is_above else -1]), proof)], finish)


def _inverse(function: Term, value: Term) -> Term | None:
    if function.op == "pow":
        root = literal_integer(canonical(ONE / function.args[1]))
        return value**root if root and root > 0 else None
    return logarithm_of(value) if function.op == "exp" else call("exp", value)


def by_known_terms(known: Deductions, proof: Plan, finish: Plan) -> Iterator[Plan]:
    """Put formulas that bound the terms in their place, which leaves sums that the scalar tactics know."""
    claim, k = known.goal.claim, index_for(*known.goal.terms)
    for total in (t for t in totals_in([claim], "sum", "series") if is_arbitrary(t) and t.sort == "number"):
        body = lower(body_at(total, k))
        inside = beneath(known, renamed(total, k))
        for bound in islice(_formulas_for(body, inside.goal), _MOST_BOUNDS):
            other = call(total.op, bound, k, *total.args[2:])
            simpler = having([(replaced(claim, {total: other}), MAIN)], finish)
            if claim.op == "converges":
                for size in (bound, call("abs", bound)):
                    formula = lower(call("forall", le(call("abs", body), size), k, total.args[2], INFINITY))
                    fact = lemma("series_compare", abstracted(body, k), abstracted(size, k), total.args[2])
                    converges = call("converges", other.with_args([size, *other.args[1:]]))
                    yield having([(converges, MAIN)], _assuming(formula, known.afresh(k, proof), finish, fact))
                continue
            needs = [(call("converges", other), SIDE)] if total.op == "series" else []
            factor = coefficient(slack(claim), total) if is_inequality(claim) else None
            for order in ("le", "ge")[:: -1 if factor and sign_of(known, factor) else 1]:
                yield Apply(
                    "termwise",
                    (total, other, ONE, k),
                    (known.afresh(k, proof), having(needs, simpler) if needs else simpler),
                    data=(order,),
                )


def _formulas_for(body: Term, goal: Goal) -> Iterator[Term]:
    """The body with each term of a sequence replaced by a bound that is plain arithmetic."""
    terms = [t for t in exposed(body) if t.op == "app" and t.sort == "number"]
    bounds: dict[Term, list[Term]] = {t: [] for t in terms}
    for relation in (h for h in reversed(goal.hypotheses) if h.op in RELATIONS):
        for side, value in (relation.args, relation.args[::-1]):
            for t in (
                t for t in terms if is_core(value) and canonical(side) in (canonical(t), canonical(call("abs", t)))
            ):
                bounds[t] += [value] * (value != ZERO)
    formulas = (replaced(body, dict(zip(terms, values, strict=True))) for values in product(*bounds.values()))
    return filter(is_core, formulas)


def _assuming(formula: Term, proof: Plan, then: Plan, *facts: Lemma) -> Plan:
    """Prove a forall, and go on with the lemmas that rest on it."""
    return having([(formula, for_each(formula, proof))], _using(then, *facts))


def _using(then: Plan, *facts: Lemma) -> Plan:
    def propose(goal: Goal, context: Context) -> Iterator[Plan]:
        known = Deductions(goal, context)
        known.use(*facts)
        yield known.then(then)

    return by(propose, Turn.USE)


def _bodies(known: Deductions, k: Term) -> dict[Range, list[Term]]:
    """The terms of the goal's sums, as written and also multiplied out."""
    terms = [t for t in plain_terms(known.goal) if t not in known.derived]
    found: dict[Range, dict[Term, Term]] = {}
    for total in totals_in([*terms, *map(canonical, terms)], "sum"):
        if total.sort == "number" and is_arbitrary(total):
            body = lower(body_at(total, k))
            found.setdefault(range_of(total), {ONE: ONE}).setdefault(canonical(body), body)
    return {span: list(bodies.values()) for span, bodies in found.items()}


def _size(term: Term) -> Term:
    """Up to sign, and with roots squared: equal for terms that Cauchy-Schwarz may take for each other."""
    bare = replaced(term, {t: t.args[0] for t in exposed(term) if t.op == "abs"})
    parts = []
    for monomial, size in polynomial(bare).items():
        roots = [
            (a.args[0], p // 2) if a.op == "pow" and a.args[1] == num(1) / 2 and p % 2 == 0 else (a, p)
            for a, p in monomial
        ]
        parts.append(num(size) * monomial_term(roots))
    return cancelled(sum(parts, ZERO))


def by_cauchy(known: Deductions, proof: Plan, finish: Plan) -> Iterator[Plan]:
    k, whole = index_for(*known.goal.terms), known.goal.claim
    for span, bodies in _bodies(known, k).items() if totals_in([whole], "sum") else ():
        pairs = {_size(f * g): (f, g) for f, g in combinations(bodies, 2)}
        middles = [(h, _size(h**2)) for h in bodies]
        for t in (t for t in bodies if t.op == "inner"):
            middles.append((t, _size(call("inner", t.args[0], t.args[0]) * call("inner", t.args[1], t.args[1]))))
        for h, square in middles:
            if square in pairs and h not in (pair := pairs[square]):
                formula = call("forall", conj(le(0, pair[0]), le(0, pair[1]), le(h**2, pair[0] * pair[1])), k, *span)
                fact = lemma("sum_cauchy", *(abstracted(body, k) for body in (*pair, h)), *span)
                yield _assuming(lower(formula), proof, finish, fact)


def by_products(known: Deductions, proof: Plan, finish: Plan) -> Iterator[Plan]:
    """Compare two products factor by factor, or turn one into a sum of logarithms."""
    claim, k = known.goal.claim, index_for(*known.goal.terms)
    products = [t for t in totals_in([claim], "prod") if is_arbitrary(t)]
    sides = [totals_in([side], "prod") for side in claim.args] if claim.op in RELATIONS else [[], []]
    for a, b in ((a, b) for a in sides[0] for b in sides[1] if range_of(a) == range_of(b)):
        f, g = (lower(body_at(t, k)) for t in (a, b))
        if claim.op == "eq":
            yield _assuming(call("forall", eq(f, g), k, *a.args[2:]), proof, finish, lemma("extensional", a, b))
        else:
            formula = call("forall", conj(le(0, f), le(f, g)), k, *a.args[2:])
            yield _assuming(
                formula, proof, finish, lemma("prod_order", abstracted(f, k), abstracted(g, k), *a.args[2:])
            )
    for total, power in (
        (t, e) for side, other in ((0, 1), (1, 0)) for t in sides[side] for e in totals_in([claim.args[other]], "exp")
    ):
        yield _against_exp(claim, total, power.args[0], k, proof, finish)
    table, facts = {}, []
    for total in (with_new_variable(t, known.goal) for t in products):
        exponent = total.with_args([logarithm_of(total.args[0]), *total.args[1:]])
        if known.knows(each(total, eq(total.args[0], call("exp", exponent.args[0])))):
            table[total] = call("exp", call("sum", *exponent.args))
            facts.append(lemma("prod_exp", function_of(total), function_of(exponent), *total.args[2:]))
    if table and len(table) == len(products):
        yield having([(_through_exp(replaced(claim, table)), proof)], _using(finish, *facts))


def _against_exp(claim: Term, total: Term, exponent: Term, k: Term, proof: Plan, finish: Plan) -> Plan:
    """Share the exponent among the factors."""
    low, high = span = range_of(total)
    view = gathered(canonical(exponent), span, k, 0)
    f, g = lower(body_at(total, k)), view.term + cancelled(view.rest / (high - low + 1))
    powers = abstracted(call("exp", g), k), abstracted(g, k)
    if claim.op == "eq":
        formula = call("forall", eq(f, call("exp", g)), k, low, high)
        return _assuming(formula, proof, finish, lemma("prod_exp", abstracted(f, k), powers[1], low, high))
    small, large = (f, call("exp", g))[:: 1 if total in exposed(claim.args[0]) else -1]
    formula, plain = (
        call("forall", c, k, low, high) for c in (conj(le(0, small), le(small, large)), eq(*[call("exp", g)] * 2))
    )
    facts = (
        lemma("prod_order", abstracted(small, k), abstracted(large, k), low, high),
        lemma("prod_exp", *powers, low, high),
    )
    return _assuming(formula, proof, _assuming(plain, by_lemmas(), finish, *facts))


def _through_exp(term: Term) -> Term:
    """With log(exp(a)) as a, and exp(a)^b as exp(a*b)."""
    for t in exposed(term):
        if t.op in ("log", "pow") and t.args[0].op == "exp":
            inner = t.args[0].args[0]
            return _through_exp(replaced(term, {t: inner if t.op == "log" else call("exp", inner * t.args[1])}))
    return term


def _exchanged(total: Term, known: Deductions) -> Iterator[tuple[Term, Lemma]]:
    """The sum in the other order, or backwards, and the lemma that says so."""
    total = with_new_variable(total, known.goal)
    body, i, a, b = total.args
    for inner in (t for t in totals_in([body], "sum") if i in t.free):
        if (factor := coefficient(body, inner)) is not None and canonical(factor * inner) == canonical(body):
            j, (c, d) = fresh("j", "int", [*known.goal.terms, i]), inner.args[2:]
            term = factor * body_at(inner, j)
            both = abstracted(term, i, j)
            if i not in c.free | d.free:
                yield call("sum", call("sum", term, i, a, b), j, c, d), lemma("sum_exchange", both, a, b, c, d)
            elif (
                i not in c.free
                and i not in (n := canonical(d - i)).free
                and is_integer(b + n)
                and known.holds(le(a + n, c))
            ):
                yield call("sum", call("sum", term, i, j - n, b), j, c, b + n), lemma("sum_triangle", both, a, b, c, n)
    for arg in (x for p in places(body) for x in p.args if x and polynomial(x).get(((i, 1),)) == -1):
        n = canonical(arg + i)
        if is_integer(n) and i not in n.free:
            yield call("sum", at(body, i, n - i), i, n - b, n - a), lemma("sum_reverse", function_of(total), a, b, n)
            return


def by_reordering(known: Deductions, proof: Plan) -> Iterator[Plan]:
    claim = known.goal.claim
    if claim.op not in RELATIONS:
        return
    for total in (t for t in totals_in([slack(claim)], "sum") if t.sort == "number"):
        for other, fact in _exchanged(total, known):
            changed = call(claim.op, ZERO, replaced(slack(claim), {total: other}))
            yield having([(changed, proof)], _using(by(by_any_theory), fact))


def summed_hypotheses(known: Deductions, proof: Plan, finish: Plan) -> Iterator[Plan]:
    """Sum each relation that holds throughout a range, and the bound that a maximum puts on its terms."""
    goal, k = known.goal, index_for(*known.goal.terms)
    wholes = [h for h in goal.hypotheses if h.op in QUANTIFIERS and h.args[1].op == "int" and h not in known.derived]
    largest = totals_in([goal.claim], "maxof")
    spans = [
        *map(range_of, totals_in([goal.claim], "sum", "maxof")),
        *(range_of(h) for h in wholes if h.op == "forall"),
    ]
    for low, high in list(dict.fromkeys(spans))[:2]:
        inside, plan = Deductions(goal.assuming(le(low, k), le(k, high)), known.context), finish
        facts = [le(body_at(t, k), t) for t in largest if range_of(t) == (low, high)]
        for whole in wholes:
            guarded = guarded_parts(lower(body_at(whole, k)), lower(extent(whole, k)))
            facts += [part for guard, part in guarded if part.op in RELATIONS and inside.holds(guard)]
        for fact in facts:
            total = call("sum", fact.args[1] - fact.args[0], k, low, high)
            plan = Apply("termwise", (total, total, ZERO, k), (proof, plan), data=("eq" if fact.op == "eq" else "ge",))
        yield from [plan] * bool(facts)
