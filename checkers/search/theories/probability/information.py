"""Claims that one quantity is a function of another, or that several are independent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import combinations

from checkers.kernel.canonical import canonical, monomial_term
from checkers.kernel.certificate import Goal, Rejected
from checkers.language.terms import BINDERS, FALSE, Term, body_at, call, conj, conjuncts, eq, fresh, lt, same, subterms
from checkers.search.atoms import lemma
from checkers.search.context import Context
from checkers.search.discrete.stepping import peel
from checkers.search.plans import Plan, nested_at_most, split
from checkers.search.theories.probability.facts import Fact, derived, needed
from checkers.search.theories.probability.setting import Setting
from checkers.search.theories.probability.surely import surely
from checkers.search.theories.probability.terms import (
    at,
    bindings,
    is_alike,
    is_leaf,
    is_name,
    names_in,
    names_read,
    powers,
)

_DEEPEST = 8
_MOST_FACTORS = 5


def _plans(*sources: Iterator[Fact | None]) -> Iterator[Plan]:
    for source in sources:
        with suppress(Rejected):
            yield from (fact.plan for fact in source if fact)


def _known(goal: Goal, context: Context) -> Iterator[Plan]:
    setting = Setting(goal, context)
    yield from _plans(
        iter([setting.stated(goal.claim)]), _by_last_term(setting), _by_parts(setting), _by_others(setting)
    )


def _by_parts(setting: Setting) -> Iterator[Fact]:
    claim = setting.goal.claim
    term, given = claim.args
    stops = [
        s.formula.args[0]
        for s in setting.about([term], "known")
        if not is_name(s.formula.args[0]) and s.formula.args[0] != term
    ]
    stops += [t for t in subterms(term) if t != term and t not in stops and any(is_alike(t, stop) for stop in stops)]
    if (found := setting.instance("known_parts", term, given, *stops)) and claim not in conjuncts(*found.conditions):
        yield setting.axiom("known_parts", term, given, *stops)
    if given.op == "history":
        k = fresh("k", "int", claim.args)
        for binding in bindings(body := body_at(given, k), (k,), names_in(term)):
            if binding and is_alike(at(body, binding), term):
                yield setting.axiom("known_member", given, binding[k])


def _is_later(a: Term, b: Term) -> bool:
    """Whether both are terms of one sequence, and the first is plainly further on."""
    gap = (
        canonical(a.args[0] - b.args[0])
        if is_name(a) and a.value == b.value and a.args and a.args[0].sort == "number"
        else None
    )
    return gap is not None and gap.op == "num" and gap.value > 0


def _by_last_term(setting: Setting) -> Iterator[Fact]:
    """For a sum whose earlier terms a hypothesis covers, as in an induction."""
    total, given = setting.goal.claim.args
    if total.op == "sum" and setting.of((peeled := peel(total)).rest, "known"):
        cases = [(0 * total, lemma("sum_empty", total)), (peeled.rest + peeled.term, peeled.lemma)]
        sure = ((equal, surely(derived(eq(total, equal), rule))) for equal, rule in cases)
        plans = (setting.axiom("known_equal", total, equal, given, known=[fact]).plan for equal, fact in sure)
        yield Fact(setting.goal.claim, split(lt(total.args[3], total.args[2]), *plans))


def _by_others(setting: Setting) -> Iterator[Fact]:
    term, given = setting.goal.claim.args
    for stated in (s for s in setting.of(term, "known") if not _is_later(s.formula.args[1], given)):
        yield setting.axiom("known_through", term, stated.formula.args[1], given, known=[stated.fact])
    if not is_leaf(term):
        return
    for member in given.args if given.op == "joint" else ():
        yield setting.axiom("known_through", term, member, given)
    if term.op == "conditional":
        yield setting.axiom("known_through", term, term.args[1], given, known=[setting.axiom("tower", *term.args)])
    if found := setting.instance("definition", term):
        body, equation = setting.meanings.body(term), setting.axiom("definition", term)
        cases = [body] if body.op != "ite" or body.args[0].random else body.args[1:]
        for case in cases if found else ():
            sure = surely(equation, same(term, case))
            yield setting.axiom("known_equal", term, case, given, known=[sure])
    for stated in setting.of(term, "eq"):
        yield setting.axiom("known_equal", term, stated.formula.args[1], given)


prove_known = nested_at_most(_DEEPEST, _known)


def _independent(goal: Goal, context: Context) -> Iterator[Plan]:
    yield from _plans(*_independence(Setting(goal, context), goal.claim.args))


prove_independent = nested_at_most(_DEEPEST, _independent)


def _independence(setting: Setting, parts: tuple[Term, ...]) -> list[Iterator[Fact | None]]:
    ways = (_as_stated, _by_sources, _by_groups, _by_ranges, _by_carriers)
    return [way(setting, parts) for way in ways]


def _as_stated(setting: Setting, parts: tuple[Term, ...]) -> Iterator[Fact | None]:
    yield setting.stated(call("independent", *parts))


def _by_sources(setting: Setting, parts: tuple[Term, ...]) -> Iterator[Fact]:
    found = setting.instance("separate", *parts)
    if found and FALSE not in found.conditions:
        yield setting.axiom("separate", *parts)


def _grouped(setting: Setting, whole: Fact, parts: tuple[Term, ...], groups: list[list[Term]]) -> Fact:
    pairs = (t for part, group in zip(parts, groups, strict=True) for t in (part, call("joint", *group)))
    return setting.axiom("independent_groups", whole.formula, *pairs, known=[whole])


def _by_groups(setting: Setting, parts: tuple[Term, ...]) -> Iterator[Fact]:
    for stated in setting.about(parts, "independent"):
        members = stated.formula.args
        groups = [[m for m in members if _reads(part, m)] for part in parts]
        is_covered = all(
            names_read(p) <= names_read(call("joint", *g)) or _has_binder(*g)
            for p, g in zip(parts, groups, strict=True)
            if g
        )
        if all(groups) and is_covered and sum(map(len, groups)) == len({m for group in groups for m in group}):
            yield _grouped(setting, stated.fact, parts, groups)


def _has_binder(*terms: Term) -> bool:
    return any(t.op in BINDERS for t in subterms(*terms))


def _reads(part: Term, member: Term) -> bool:
    if member.op == "history":
        symbols = {name.value for name in names_in(member)}
        return member in subterms(part) or (_has_binder(part) and any(n.value in symbols for n in names_in(part)))
    return not names_read(member).isdisjoint(names_read(part))


def _spans(family: Term, term: Term) -> Iterator[tuple[Term, Term]]:
    """Ranges of the family's index that cover what the term reads of it."""
    if term.op in BINDERS and len(term.args) == 4:
        ends = [{term.args[1]: end} for end in term.args[2:]]
        yield from ((at(low, ends[0]), at(high, ends[1])) for low, high in _spans(family, term.args[0]))
    elif is_name(term):
        k = fresh("k", "int", [family, term])
        found = (b[k] for b in bindings(body_at(family, k), (k,), [term]) if b)
        yield from ((index, index) for index in found)
    elif term.random:
        yield from (span for arg in term.args for span in _spans(family, arg))


def _by_ranges(setting: Setting, parts: tuple[Term, ...]) -> Iterator[Fact]:
    for stated in setting.about(parts, "independent_terms") if len(parts) == 2 else ():
        family = stated.formula
        spans = [list(dict.fromkeys(_spans(family, part))) for part in parts]
        if all(spans):
            ends = [
                reduce(lambda a, b, op=op: call(op, a, b), dict.fromkeys(span[side] for span in each))  # type: ignore[misc]
                for each in spans
                for side, op in enumerate(("min", "max"))
            ]
            if not is_alike(ends[0], ends[2]):
                whole = setting.axiom("independent_ranges", family, *ends, known=[stated.fact])
                yield _grouped(setting, whole, parts, [[past] for past in whole.formula.args])


def _by_carriers(setting: Setting, parts: tuple[Term, ...]) -> Iterator[Fact]:
    """Where a hypothesis says what a name is a function of, show that to be independent instead."""
    tables = [
        {n: s.formula.args[1] for n in names_in(p) if n.free <= p.free for s in setting.of(n, "known")[:1]}
        for p in parts
    ]
    if any(tables):
        groups = [
            list(dict.fromkeys(table.get(n, n) for n in names_in(part) if n in names_read(part))) if table else [part]
            for part, table in zip(parts, tables, strict=True)
        ]
        carriers = [group[0] if len(group) == 1 else call("joint", *group) for group in groups]
        yield _grouped(setting, needed(call("independent", *carriers)), parts, [[c] for c in carriers])


def independence(setting: Setting, a: Term, b: Term) -> Fact | None:
    """That the two are independent, with a finished proof."""
    if not names_read(a).isdisjoint(n for n in names_read(b) if n.free <= b.free & a.free):
        return None
    for way in _independence(setting, (a, b)):
        with suppress(Rejected):
            if next(filter(None, way), None):
                return setting.checked(needed(call("independent", a, b)))
    return None


def independent_halves(setting: Setting, product: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to write a product of random atoms as the product, or the inner product, of two independent parts."""
    factors = list(powers(product).items())
    halves = [(product.args[0], product.args[1])] if product.op == "inner" else []
    for size in range(1, len(factors) // 2 + 1) if len(factors) <= _MOST_FACTORS else ():
        for some in combinations(factors, size):
            halves.append((monomial_term(some), monomial_term(f for f in factors if f not in some)))
    return (pair for pair in halves if all(t.random for t in pair) and independence(setting, *pair))


def prove_family(goal: Goal, context: Context) -> Iterator[Plan]:
    setting, family = Setting(goal, context), goal.claim
    if found := setting.stated(family):
        yield found.plan
    for stated in setting.about([family], "independent_terms"):
        yield setting.axiom("independent_images", stated.formula, family, known=[stated.fact]).plan
    if setting.instance("separate_terms", family):
        yield setting.axiom("separate_terms", family).plan


def may_be_family(setting: Setting, family: Term) -> bool:
    return bool(setting.about([family], "independent_terms") or setting.instance("separate_terms", family))


def may_share_law(setting: Setting, a: Term, b: Term) -> bool:
    found = a != b and a.sort == b.sort == "number" and setting.instance("renumbered", a, b)
    return bool(found and setting.is_plausible(conj(*found.conditions)))


def prove_same_law(goal: Goal, context: Context) -> Iterator[Plan]:
    setting = Setting(goal, context)
    yield (setting.stated(goal.claim) or setting.axiom("renumbered", *goal.claim.args)).plan
