"""The facts that are worth knowing of each expectation before any inequality is looked for."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from checkers.kernel.canonical import canonical, monomial_term
from checkers.kernel.certificate import Lemma, Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    BINDERS,
    ONE,
    ZERO,
    Term,
    abstracted,
    binds,
    body_at,
    call,
    conj,
    conjuncts,
    eq,
    fresh,
    implies,
    le,
    negate,
    subterms,
    times,
)
from checkers.numeric.roots import atoms_of
from checkers.search.atoms import lemma
from checkers.search.discrete.stepping import peel
from checkers.search.plans import MAIN, Apply, Only, linear
from checkers.search.theories.probability import information, laws
from checkers.search.theories.probability.facts import Fact, at_an_index, certain_event, derived, knowing
from checkers.search.theories.probability.setting import Setting
from checkers.search.theories.probability.surely import surely
from checkers.search.theories.probability.terms import (
    cancelled,
    combination,
    indicator,
    is_alike,
    leaves,
    mean,
    moments,
    names_in,
    powers,
    swapped,
)

MOST_MOMENTS = 14


def wanted(setting: Setting) -> list[Term]:
    """The claim's moments, and those of the hypotheses."""
    plain = (h for h in setting.goal.hypotheses if h.op in ("lt", "le", "eq", "not") and not certain_event(h))
    return list(dict.fromkeys([*moments([setting.goal.claim]), *moments(plain)]))[:MOST_MOMENTS]


def new_facts(setting: Setting) -> list[Fact]:
    """Each with a finished proof."""
    known, found = {canonical(h) for h in setting.goal.hypotheses}, []
    for fact in _candidates(setting):
        parts = set(map(canonical, conjuncts(fact.formula)))
        if not parts <= known and (proved := setting.checked(fact, once=True)):
            known |= parts
            found.append(proved)
    return found


def _candidates(setting: Setting) -> Iterator[Fact]:
    yield from _named_means(setting)
    present = wanted(setting)
    for stated in setting.about(present, "lt", "le", "eq"):
        if stated.lemmas and not stated.formula.random and set(moments([stated.formula])) & set(present):
            yield stated.fact
    yield from _sums_of_means(setting)
    yield from _totals_of_chances(setting)
    for moment in present:
        for way in _WAYS[moment.op]:
            with suppress(Rejected):
                yield from way(setting, moment)
    for a, b in combinations([m.args[0] for m in present if m.op == "E"], 2):
        if information.may_share_law(setting, a, b):
            yield setting.axiom("same_mean", a, b)
        if (peeled := _last_term_apart(a, b) or _last_term_apart(b, a)) is not None:
            same = surely(derived(eq(a, b), *peeled))
            yield setting.axiom("mean_equal", a, b, known=[same])
    for a, b in permutations([m.args[0] for m in present if m.op == "E"], 2):
        with suppress(Rejected):
            yield from _by_freezing(setting, a, b)


def _named_means(setting: Setting) -> Iterator[Fact]:
    """What a name in the claim stands for, if that is a mean."""
    for name in subterms(setting.goal.claim, enter=lambda t: not binds(t)):
        if not name.random and setting.meanings.is_defined(name) and setting.meanings.body(name).op in ("E", "P"):
            yield setting.axiom("definition", name)


def _outside_binders(setting: Setting) -> Iterator[Term]:
    plain = (canonical(t) for t in setting.goal.terms if t.op in ("lt", "le", "eq") and not certain_event(t))
    return subterms(*plain, enter=lambda t: t.op not in BINDERS)


def _sums_of_means(setting: Setting) -> Iterator[Fact]:
    """Add up what a hypothesis says of each mean in a sum."""
    totals = [t for t in _outside_binders(setting) if t.op == "sum" and not t.random and moments([eq(t.args[0], 0)])]
    for total in totals:
        (inside, k, term), ends = setting.inside(total), total.args[2:]
        for stated in (s for s in inside.about([term], "eq", "le") if not s.formula.random and k in s.formula.free):
            relation = stated.formula
            sides = [call("sum", side, k, *ends) for side in relation.args]
            parts = [t for t in atoms_of(sides[0] - sides[1]) if t.op == "sum" and moments([eq(t.args[0], 0)])]
            if total in parts and set(parts) <= set(totals) and relation.args[0].sort == "number":
                each = Fact(call("forall", relation, k, *ends), at_an_index(k, ends, stated.fact))
                terms = sides if relation.op == "eq" else [*(abstracted(t, k) for t in relation.args), *ends, *ends]
                yield setting.axiom("extensional" if relation.op == "eq" else "sum_order", *terms, known=[each])


def _totals_of_chances(setting: Setting) -> Iterator[Fact]:
    """A sum or product of chances that a uniform law gives."""
    for total in _outside_binders(setting):
        if total.op in ("sum", "prod") and total.args[0].op in ("E", "P"):
            (inside, k, term), ends = setting.inside(total), total.args[2:]
            for fact in laws.of_uniform(inside, term):
                each = Fact(call("forall", fact.formula, k, *ends), at_an_index(k, ends, fact))
                plain = call(total.op, chance := fact.formula.args[1], k, *ends)
                yield setting.axiom("extensional", total, plain, known=[each])
                if k not in chance.free:
                    count = canonical(ends[1] - ends[0] + 1)
                    value = chance**count if total.op == "prod" else cancelled(count * chance)
                    yield Fact(eq(plain, value), Only(is_core, MAIN))


def _last_term_apart(whole: Term, parts: Term) -> list[Lemma] | None:
    """Why exp of a sum equals a product of exp of its earlier terms and of its last, if it does."""
    both = [factor.args[0] for factor in powers(parts) if factor.op == "exp"]
    if whole.op != "exp" or len(both) != 2:
        return None
    for total in (m for m in combination(whole.args[0])[1] if m.op == "sum"):
        rest, last, rule = peel(total)
        if is_alike(swapped(whole.args[0], {total: rest + last}), both[0] + both[1]):
            joined = call("exp", both[0] + both[1])
            return [rule, lemma("exp_add", *both), lemma("congruent", whole, joined)]
    return None


def _by_definitions(setting: Setting, moment: Term) -> Iterator[Fact]:
    names = [n.value() for n in names_in(moment) if setting.meanings.is_defined(n)]
    if (
        names
        and not moment.random
        and not is_alike(*(found := setting.axiom("written_out", moment, *names)).formula.args)
    ):
        yield found


def _of_sum(setting: Setting, moment: Term) -> Iterator[Fact]:
    inside = moment.args[0]
    if inside.op == "sum":
        yield setting.axiom(
            "mean_sum" + "_vectors" * (inside.sort == "vector"), abstracted(*inside.args[:2]), *inside.args[2:]
        )
    total = inside.args[0] if inside.op in ("pow", "inner") else inside
    if total.op == "sum" and is_alike(inside, times(total, total)) and _is_family(setting, total):
        suffix = "_vectors" * (total.sort == "vector")
        yield setting.axiom("variance_terms" + suffix, abstracted(*total.args[:2]), *total.args[2:])
    if inside.op == "maxof" and setting.is_plausible(eq(*inside.args[2:])):
        yield _of_single_term(setting, inside)
    if inside.op == "prod" and _is_family(setting, inside):
        yield setting.axiom("independent_product", abstracted(*inside.args[:2]), *inside.args[2:])
    if inside.op == "exp" and any(t.op == "prod" for t in subterms(setting.goal.claim)):
        yield from _as_product(setting, inside)


def _as_product(setting: Setting, power: Term) -> Iterator[Fact]:
    """The mean of exp of a sum of independent terms."""
    if total := _as_sum(power.args[0]):
        factor, ends = abstracted(call("exp", total.args[0]), total.args[1]), total.args[2:]
        product = call("prod", factor.args[0], *total.args[1:])
        equal = surely(setting.axiom("prod_exp", factor, abstracted(*total.args[:2]), *ends), eq(power, product))
        same = setting.axiom("mean_equal", power, product, known=[equal])
        apart = setting.axiom("independent_product", factor, *ends)
        yield derived(eq(mean(power), apart.formula.args[1].args[1]), same, apart)


def _of_single_term(setting: Setting, largest: Term) -> Fact:
    (_, k, each), ends = setting.inside(largest), largest.args[2:]
    terms, only = abstracted(each, k), body_at(largest, ends[0])
    same = Fact(le(each, only), Apply("substitution", (k, ends[0]), (linear(),)))
    below = Fact(call("forall", same.formula, k, *ends), at_an_index(k, ends, same))
    rules = lemma("maxof_member", terms, *ends, ends[0]), lemma("maxof_bound", terms, *ends, only)
    return setting.axiom("mean_equal", largest, only, known=[surely(derived(eq(largest, only), below, *rules))])


def _as_sum(term: Term) -> Term | None:
    """A multiple of a sum, as a sum."""
    fixed, parts = combination(term)
    if fixed != ZERO or len(parts) != 1 or (total := next(iter(parts))).op != "sum":
        return None
    k = fresh("k", "int", [term])
    return call("sum", parts[total] * body_at(total, k), k, *total.args[2:])


def _is_family(setting: Setting, total: Term) -> bool:
    return information.may_be_family(setting, call("independent_terms", *total.args))


def _of_inner(setting: Setting, moment: Term) -> Iterator[Fact]:
    if (inside := moment.args[0]).op == "inner":
        yield from (setting.axiom("mean_inner", u, v) for u, v in permutations(inside.args) if not v.random)


def _of_independent(setting: Setting, moment: Term) -> Iterator[Fact]:
    inside = moment.args[0]
    if inside.op == "exp" and len(parts := combination(inside.args[0])[1]) > 1:
        m, c = next(iter(parts.items()))
        a, b = call("exp", c * m), call("exp", canonical(inside.args[0] - c * m))
        if information.independence(setting, a, b):
            both, same = setting.axiom("independent_factors", a, b), setting.axiom("mean_equal", inside, a * b)
            yield derived(eq(moment, mean(a) * mean(b)), both, same)
    for a, b in information.independent_halves(setting, inside):
        yield setting.axiom("independent_factors", a, b)
        return


def _of_event(setting: Setting, moment: Term) -> Iterator[Fact]:
    event = moment.args[0]
    if (every := event.args[0] if event.op == "not" else event).op == "forall":
        _, k, case = setting.inside(every)
        yield setting.axiom("complement", every)
        yield setting.axiom("union_terms", abstracted(negate(case), k), *every.args[2:])
        if information.may_be_family(setting, call("independent_terms", case, k, *every.args[2:])):
            yield setting.axiom("independent_events", abstracted(case, k), *every.args[2:])
    if event.op in ("and", "or") and len(event.args) > 1:
        parts = event.args if event.op == "and" else tuple(map(negate, event.args))
        if information.independence(setting, parts[0], conj(*parts[1:])):
            yield setting.axiom("product", parts[0], conj(*parts[1:]))
    if event.op in ("lt", "le"):
        yield from _of_maximum(setting, event)


def _of_maximum(setting: Setting, event: Term) -> Iterator[Fact]:
    """A maximum is large if some term is, and small if every term is."""
    for largest, sign in combination(event.args[1])[1].items():
        if largest.op == "maxof" and sign.op == "num":
            _, k, term = setting.inside(largest)
            ends, small = largest.args[2:], negate(event) if sign.value > 0 else event
            case = swapped(small, {largest: term})
            every, j = call("forall", case, k, *ends), fresh("j", "int", [*setting.goal.terms, k])
            other = call("forall", negate(eq(body_at(largest, j), largest)), j, *ends)
            forth = Fact(
                implies(small, every),
                at_an_index(k, ends, derived(case, lemma("maxof_member", abstracted(term, k), *ends, k))),
            )
            each = derived(other.args[0], lemma("specialised", every, j))
            none = Fact(implies(conj(every, negate(small)), other), at_an_index(j, ends, each))
            same = call("iff", event, negate(every) if sign.value > 0 else every)
            both = surely(
                derived(lower(same), forth, none, setting.axiom("maxof_attained", abstracted(term, k), *ends))
            )
            equal = setting.axiom("mean_equal", *map(indicator, same.args))
            chances = [setting.axiom("mean_indicator", side) for side in same.args]
            yield derived(
                eq(*(call("P", side) for side in same.args)), Fact(equal.formula, knowing([both], equal.plan)), *chances
            )


def _by_tower(setting: Setting, moment: Term) -> Iterator[Fact]:
    """E(W*X) is E(W*conditional(X, F)), for a known W. The latter occurs, or a hypothesis speaks of it."""
    inside = moment.args[0]
    for factor, rest in _splits(inside):
        if factor.op == "conditional":
            yield _tower(setting, rest, *factor.args)
            continue
        for stated in setting.about([factor], "eq", "le"):
            for side in (s for s in stated.formula.args if s.op == "conditional" and is_alike(s.args[0], factor)):
                same = _tower(setting, rest, *side.args)
                other = stated.formula.args[stated.formula.args[0] == side]
                ends = [times(rest, t) for t in stated.formula.args]
                rule = (
                    "mean_order"
                    if stated.formula.op == "le"
                    else "mean_equal" + "_vectors" * (ends[0].sort == "vector")
                )
                related = setting.axiom(rule, *ends)
                yield derived(
                    call(
                        stated.formula.op,
                        *(moment if t == side else mean(times(rest, other)) for t in stated.formula.args),
                    ),
                    same,
                    related,
                )


def _splits(product: Term) -> Iterator[tuple[Term, Term]]:
    if product.op == "inner":
        yield from ((a, b) for a, b in permutations(product.args) if a.random)
    factors = powers(product)
    for atom, power in factors.items():
        yield atom**power, monomial_term(f for f in factors.items() if f[0] != atom)


def _tower(setting: Setting, factor: Term, x: Term, given: Term) -> Fact:
    whole, part = times(factor, x), times(factor, call("conditional", x, given))
    tower = setting.axiom("tower", whole, given)
    if factor == ONE:
        return tower
    out = setting.axiom("known_out", factor, x, given)
    same = setting.axiom("mean_equal" + "_vectors" * (whole.sort == "vector"), *out.formula.args, known=[surely(out)])
    return derived(eq(mean(whole), mean(part)), tower, same)


def _of_conditional(setting: Setting, moment: Term) -> Iterator[Fact]:
    x, given = moment.args
    if not setting.goal.claim.random:
        return
    yield from (s.fact for s in setting.about([moment], "eq", "le") if moment in moments([s.formula]))
    one = ONE if x.sort == "number" else None
    if one:
        yield setting.axiom("known_out", x, one, given)
    for factor, rest in _splits(x):
        if rest.random:
            yield setting.axiom("known_out", factor, rest, given)
    if information.independence(setting, x, given):
        yield setting.axiom("independent_out", x, given)
    if x.op == "conditional":
        yield setting.axiom("nested_tower", *x.args, given)
    for stated in setting.about([x], "eq"):
        for side in (s for s in stated.formula.args if s.op == "conditional" and is_alike(s.args[1], given)):
            if set(names_in(side.args[0])) <= set(names_in(x)):
                yield stated.fact


def _by_freezing(setting: Setting, a: Term, b: Term) -> Iterator[Fact]:
    """E(f(X, Y)) is E(g(X)), where g is the mean over an independent Y."""
    kept, both = leaves(b), leaves(a)
    is_named = any(t.random and setting.meanings.is_defined(t) and not t.value.random for t in subterms(b))
    if len(kept) != 1 or len(both) != 2 or kept[0] not in both or not is_named:
        return
    x, y = kept[0], both[both[0] == kept[0]]
    if information.independence(setting, y, x):
        c, d = (fresh(name, "vector" if t.sort == "vector" else "real", [a, b]) for name, t in (("c", x), ("d", y)))
        frozen = setting.axiom(
            "frozen", abstracted(swapped(a, {x: c, y: d}), c, d), abstracted(swapped(b, {x: c}), c), x, y, x
        )
        same = setting.axiom(
            "mean_equal" + "_vectors" * (a.sort == "vector"), *frozen.formula.args, known=[surely(frozen)]
        )
        yield derived(eq(mean(a), mean(b)), same, setting.axiom("tower", a, x))


_WAYS = {
    "E": (_by_definitions, _of_sum, _of_inner, _of_independent, laws.values, laws.of_uniform, _by_tower),
    "P": (_by_definitions, _of_event, laws.values, laws.of_uniform),
    "conditional": (_of_conditional,),
}
