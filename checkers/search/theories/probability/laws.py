"""What a named law says of the moments and tails that occur."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.kernel.signature import is_finite_range
from checkers.language.terms import ONE, ZERO, Term, abstracted, body_at, call, eq, fresh, lt, subterms
from checkers.numeric.roots import coefficients, roots
from checkers.search.atoms import lemma, replaced
from checkers.search.context import Context
from checkers.search.plans import Plan
from checkers.search.theories.probability.facts import Fact, derived, knowing
from checkers.search.theories.probability.setting import Outcomes, Setting
from checkers.search.theories.probability.terms import (
    combination,
    exponent_of,
    indicator,
    is_name,
    leaves,
    powers,
    swapped,
)

NAMED = ("normal", "exponential", "laplace", "geometric")
_HIGHEST_MOMENT = 12
_MOST_THRESHOLDS = 4


def stated(setting: Setting, term: Term) -> list[Fact]:
    """The laws of the quantities in the term, from a hypothesis or a source."""
    found = [s.fact for s in setting.about([term], *NAMED) if set(leaves(s.formula.args[0])) <= set(leaves(term))]
    entries = (leaf for leaf in leaves(term) if is_name(leaf) and setting.instance("law_of_entry", leaf))
    return [*found, *(setting.axiom("law_of_entry", entry) for entry in entries)]


def normal_law(setting: Setting, term: Term) -> Fact | None:
    """normal(term, ...), for a linear combination of independent normal quantities."""
    if own := setting.of(term, "normal"):
        return own[0].fact
    fixed, parts = combination(term)
    if not parts:
        return None
    (atom, scale), *others = parts.items()
    if others:
        a, b = scale * atom, canonical(term - scale * atom)
        if (left := normal_law(setting, a)) and (right := normal_law(setting, b)):
            both = (*left.formula.args, *right.formula.args)
            return setting.axiom("normal_pair", both[0], both[3], *both[1:3], *both[4:], known=[left, right])
        return None
    if (fixed, scale) != (ZERO, ONE):
        return (law := normal_law(setting, atom)) and _affine(setting, law, scale, fixed)
    if atom.op == "sum" and is_finite_range(atom):
        inside, k, body = setting.inside(atom)
        if law := normal_law(inside, body):
            return setting.axiom("normal_terms", *(abstracted(t, k) for t in law.formula.args), *atom.args[2:])
    return next(
        (law for law in stated(setting, atom) if law.formula.op == "normal" and law.formula.args[0] == atom), None
    )


def _affine(setting: Setting, law: Fact, scale: Term, shift: Term, *wanted: Term) -> Fact:
    x, centre, variance = law.formula.args
    wanted = wanted or (canonical(scale * centre + shift), canonical(scale**2 * variance))
    return setting.axiom("normal_affine", x, centre, variance, scale, shift, *wanted, known=[law])


def prove_law(goal: Goal, context: Context) -> Iterator[Plan]:
    setting, (x, *parameters) = Setting(goal, context), goal.claim.args
    yield from (
        derived(goal.claim, law).plan for law in stated(setting, x) if canonical(law.formula) == canonical(goal.claim)
    )
    if goal.claim.op == "normal" and (law := normal_law(setting, x)):
        yield derived(goal.claim, _affine(setting, law, ONE, ZERO, *parameters)).plan


def _laws_in(setting: Setting, term: Term) -> list[Fact]:
    """Also of a sum of normal quantities."""
    found = stated(setting, term)
    if setting.has_laws:
        sums = (normal_law(setting, leaf) for leaf in leaves(term) if leaf.op == "sum")
        found += filter(None, sums)
    return found


def finite_means(setting: Setting, term: Term) -> Iterator[Fact]:
    """Means that are known to be finite, and may dominate the term."""
    for law in _laws_in(setting, term):
        x = law.formula.args[0]
        exponents = (t.args[1].value for t in subterms(canonical(term)) if t.op == "pow" and t.args[1].op == "num")
        degree = (
            2 * -(-int(max([1, *exponents]) + 1) // 2)
            if term.op != "pow" or term.args[0] != x
            else powers(term).get(x, 2)
        )
        with suppress(Rejected):
            yield from _moments(setting, law, x ** max(degree, 1))
            yield from _generating(setting, law, term)
    for light in setting.about([term], "subgaussian"):
        yield setting.axiom("subgaussian_variance", *light.formula.args, known=[light.fact])


def values(setting: Setting, moment: Term) -> Iterator[Fact]:
    """Facts that give the value of an expectation or a probability."""
    inside = moment.args[0]
    for light in setting.about([inside], "subgaussian") if moment.op == "E" and inside.op == "pow" else ():
        yield setting.axiom("subgaussian_variance", *light.formula.args, known=[light.fact])
    found = _laws_in(setting, inside)
    if moment.op == "P" and len(leaves(inside)) > 1 and setting.has_laws and inside.op in ("lt", "le"):
        found += filter(None, [normal_law(setting, _random_part(inside.args[1] - inside.args[0]))])
    for law in found:
        with suppress(Rejected):
            if moment.op == "P":
                yield from _tails(setting, law, inside)
                continue
            yield from _moments(setting, law, inside)
            yield from _generating(setting, law, inside)
            if inside.op == "abs" and law.formula.op in ("normal", "laplace"):
                yield use(setting, law, "deviation")
            if law.formula.op == "exponential" and inside.op == "abs":
                yield use(setting, law, "tail", ZERO)


def of_uniform(setting: Setting, moment: Term) -> Iterator[Fact]:
    """The chance that a uniform entry has a value, or has not. It may be written as the mean of an indicator."""
    event = moment.args[0]
    if moment.op == "E" and event.op == "ite" and event == indicator(event.args[0]):
        event = event.args[0]
    equation = event.args[0] if event.op == "not" else event
    difference = equation.args[0] - equation.args[1] if equation.op == "eq" else ZERO
    for entry, c in combination(difference)[1].items():
        if c.op == "num" and setting.instance("uniform_value", entry, value := canonical(entry - difference / c)):
            exact = setting.axiom("uniform_value", entry, value)
            size = exact.formula.args[1]
            rules = (lemma("complement", equation), lemma("mean_indicator", event))
            yield derived(eq(moment, size if event == equation else 1 - size), exact, *rules)
            return


def _random_part(term: Term) -> Term:
    return canonical(term - combination(term)[0])


def use(setting: Setting, law: Fact, what: str, *more: Term | int) -> Fact:
    return setting.axiom(f"{law.formula.op}_{what}", *law.formula.args, *more, known=[law])


def _moments(setting: Setting, law: Fact, term: Term) -> Iterator[Fact]:
    x, name = law.formula.args[0], law.formula.op
    factors = powers(term) if canonical(x) in powers(x) else {x: sum(powers(term).values())}
    if len(factors) == 1 and (degree := factors.get(canonical(x), factors.get(x, 0))) and degree <= _HIGHEST_MOMENT:
        if name == "geometric":
            yield use(setting, law, "moments")
        else:
            yield from (use(setting, law, "moments", n - (name == "normal")) for n in range(1, degree + 1))


def _generating(setting: Setting, law: Fact, term: Term) -> Iterator[Fact]:
    """For exp of a polynomial in the quantity."""
    x, name = law.formula.args[0], law.formula.op
    parts = coefficients(exponent, canonical(x)) if (exponent := exponent_of(term)) else {}
    if not parts or any(part.random for part in parts.values()) or max(parts, default=0) > 1 + (name == "normal"):
        return
    known = use(setting, law, "mgf", *[parts.get(2, ZERO)] * (name == "normal"), parts.get(1, ZERO))
    yield known
    core = known.formula.args[0].args[0]
    if canonical(core) != canonical(term):
        yield setting.axiom("mean_equal", term, call("exp", parts.get(0, ZERO)) * core)


def _tails(setting: Setting, law: Fact, event: Term) -> Iterator[Fact]:
    """The event's indicator is a combination of those of X > t, for the values t at which it changes."""
    x = law.formula.args[0]
    y = fresh("y", "real", setting.goal.terms)
    first = next(iter(combination(x)[1].items()))
    plain = canonical(lower(swapped(canonical(event), {first[0]: (y - canonical(x - first[0] * first[1])) / first[1]})))
    if plain.random:
        return
    relations = (t.args[1] - t.args[0] for t in subterms(plain) if t.op in ("lt", "le", "eq"))
    cuts = list(dict.fromkeys(canonical(t) for r in relations for side in _sides(r) for t in roots(lower(side), y)))
    if law.formula.op == "geometric":
        cuts += [t - 1 for t in cuts]
    if not 0 < len(cuts) <= _MOST_THRESHOLDS:
        return
    outcomes = Outcomes(setting, cuts, ())
    ranks = {t: sum(outcomes.sign(t - other) == 1 for other in cuts) for t in cuts}
    cuts.sort(key=ranks.__getitem__)
    between = [b if law.formula.op == "geometric" else (a + b) / 2 for a, b in pairwise(cuts)]
    probes = [cuts[0] - 1, *between, cuts[-1] + 1]
    holds = [_mostly(outcomes, lower(call("lambda", plain, y)), probe) for probe in probes]
    jumps = {t: after - before for t, (before, after) in zip(cuts, pairwise(holds), strict=True) if after != before}
    cuts, steps = list(jumps), (indicator(lt(t, x)) * jump for t, jump in jumps.items())
    tails = [use(setting, law, "tail", t) for t in cuts]
    tails += [use(setting, law, "moments")] if law.formula.op == "geometric" else []
    same = setting.axiom("mean_equal", indicator(event), sum(steps, ZERO + holds[0]))
    chances = [setting.axiom("mean_indicator", a) for a in (event, *(lt(t, x) for t in cuts))]
    yield from tails
    yield from chances
    yield Fact(same.formula, knowing(tails, same.plan))


def _sides(difference: Term) -> list[Term]:
    """With each sign for an absolute value."""
    sizes = [t for t in subterms(difference) if t.op == "abs"]
    return [replaced(difference, {sizes[0]: sign * sizes[0].args[0]}) for sign in (1, -1)] if sizes else [difference]


def _mostly(outcomes: Outcomes, event: Term, point: Term) -> int:
    samples, scalar = outcomes.samples(body_at(event, point))
    truths = samples.truths(scalar)
    return int(truths.count(True) > truths.count(False))
