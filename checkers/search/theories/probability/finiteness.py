"""Shows that an expectation is finite: its term is bounded, or is dominated by terms that are known to have one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from checkers.kernel.canonical import canonical, monomial_term
from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.kernel.statements import Context as KernelContext
from checkers.language.terms import ONE, ZERO, Term, abstracted, body_at, call, conjuncts, fresh, le, subterms
from checkers.numeric.roots import linear_parts
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.context import Context, Shared
from checkers.search.plans import Plan
from checkers.search.theories.probability import exponential, information, laws
from checkers.search.theories.probability.facts import DIRECT, Fact, certainly, derived, needed
from checkers.search.theories.probability.setting import Outcomes, Setting
from checkers.search.theories.probability.surely import surely
from checkers.search.theories.probability.terms import (
    combination,
    exponent_of,
    finite,
    is_alike,
    is_name,
    leaves,
    names_in,
    powers,
    swapped,
)

_LINEAR_GROWTH = ("abs", "max", "min", "floor", "ceil", "ite")
_FACTORS = (1, 4)  # by which a sum of known terms may be multiplied to dominate another
_MOST_KNOWN = 6
_DEEPEST = 6
_STEP_UNITS = 0.5


def prove(goal: Goal, budget: Budget, kernel: KernelContext | None) -> Certificate | None:
    """By this module's tactic alone, which soon gives up where nothing bounds the term."""
    return Setting(goal, Shared(budget, kernel).at(goal)).proof(goal, DIRECT, budget.left)


def prove_finite(goal: Goal, context: Context) -> Iterator[Plan]:
    if fact := Finiteness(Setting(goal, context)).of(goal.claim.args[0]):
        yield fact.plan


def prove_bounded(goal: Goal, context: Context) -> Iterator[Plan]:
    if fact := bounded(Setting(goal, context), goal.claim.args[0]):
        yield fact.plan


def bounded(setting: Setting, term: Term) -> Fact | None:
    """The term is built by continuous operations from parts that the hypotheses bound."""
    claim = call("bounded", term)
    if found := setting.stated(claim) or _bounded_by_hypothesis(setting, term):
        return found
    limited = [t for s in setting.statements if s.formula.random for t in _subjects(s.formula) if t.op != "ite"]
    inner = subterms(term, enter=lambda t: t.random)
    stops = [t for t in inner if t != term and not is_name(t) and any(is_alike(t, u) for u in limited)]
    stops += [t for t in limited if setting.meanings.is_defined(t) and is_name(t) and t.value != term.value]
    for chosen in [[], stops] if stops else [[]]:
        known = setting.instance("bounded_parts", term, *chosen)
        needs = conjuncts(*known.conditions) if known else (claim,)
        if claim not in needs and all(_could_be_shown(setting, need) for need in needs):
            return setting.axiom("bounded_parts", term, *chosen)
    if term.sort == "vector":
        return _bounded_vector(setting, term)
    return _bounded_by_number(setting, term)


def _bounded_vector(setting: Setting, vector: Term) -> Fact | None:
    square = call("inner", vector, vector)
    for size in (square, lower(call("norm", vector))):
        for high in setting.limits(size)[1][:1]:
            known = setting.axiom("bounded_by", square, 0, high if size == square else high**2)
            return setting.axiom("bounded_norm", vector, known=[known])
    return None


def _subjects(relation: Term) -> Iterator[Term]:
    for side in relation.args if relation.op in ("lt", "le") else ():
        yield from [side.args[0] if side.op == "abs" else side] * side.random


def _could_be_shown(setting: Setting, need: Term) -> bool:
    if need.op in QUANTIFIERS:
        setting, _, body = setting.inside(need)
        return all(_could_be_shown(setting, part) for part in conjuncts(body))
    return bounded(setting, need.args[0]) is not None if need.op == "bounded" else setting.is_plausible(need)


def _bounded_by_hypothesis(setting: Setting, term: Term) -> Fact | None:
    lows, highs = setting.limits(term) if term.sort == "number" and term.random else ([], [])
    return setting.axiom("bounded_by", term, lows[0], highs[0]) if lows and highs else None


def _bounded_by_number(setting: Setting, term: Term) -> Fact | None:
    """For what is not continuous everywhere, such as 1/X where X >= 1: try the sizes of the hypotheses' constants."""
    if term.op in ("add", "sub", "neg"):
        return None
    constraints = setting.constraints([term])
    if term.op == "app" and not any(term in subterms(s.formula) for s in constraints):
        return None
    ends = [end for leaf in leaves(term) if leaf.sort == "number" for side in setting.limits(leaf) for end in side[:1]]
    at_ends = [
        lower(call("abs", swapped(term, dict.fromkeys(leaves(term), end)))) for end in ends if len(leaves(term)) == 1
    ]
    sizes = [
        call("abs", side) for s in constraints for side in s.formula.args if side.sort == "number" and not side.random
    ]
    outcomes = Outcomes(setting, [term], constraints)
    for size in (ONE, sum(at_ends, ONE), sum(sizes, ONE)):
        if outcomes.allows(le(call("abs", term), size)):
            return setting.checked(setting.axiom("bounded_by", term, -size, size))
    return None


def _unscaled(term: Term) -> Term:
    """Y, for a*Y + b as it is written."""
    random = [arg for arg in term.args if arg.random]
    return random[0] if term.op in ("add", "sub", "neg", "mul") and len(random) == 1 else term


class Finiteness:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.found: dict[Term, Fact | None] = {}
        self.depth = 0

    def of(self, term: Term) -> Fact | None:
        key = canonical(term := lower(term))
        if key not in self.found and self.depth < _DEEPEST and self.setting.context.budget.spend(_STEP_UNITS):
            self.found[key] = None
            self.depth += 1
            with suppress(Rejected):
                self.found[key] = next(filter(None, self._ways(term, key)), None)
            self.depth -= 1
            if self.found[key] is None and self.depth:
                del self.found[key]  # it may have failed only because another term was still open
        return self.found.get(key)

    def _ways(self, term: Term, plain: Term) -> Iterator[Fact | None]:
        setting, claim = self.setting, finite(term)
        if setting.meanings.is_finitary(term):
            yield derived(claim, lemma("finitary", term))
        yield setting.stated(claim)
        if known := bounded(setting, term):
            yield derived(claim, known, lemma("bounded_factor", term, ONE))
        if term.op in ("add", "sub") and all(arg.random for arg in term.args):
            signs = {term.args[0]: ONE, term.args[1]: ONE if term.op == "add" else -ONE}
            yield self._linear(claim, ZERO, signs) if len(signs) == 2 else None
        elif (inner := _unscaled(term)) != term and any(setting.stated(finite(t)) for t in subterms(inner) if t.random):
            y = fresh("y", "real", [term]) if inner.sort == "number" else None
            if y and (line := linear_parts(swapped(term, {inner: y}), y)):
                yield self._linear(claim, line[1], {inner: line[0]})
        fixed, parts = combination(term)
        is_product = fixed == ZERO and list(parts.values()) == [ONE]
        if is_product:
            yield from (derived(claim, fact) for fact in self._of_product(plain) if fact)
        else:
            yield self._linear(claim, fixed, parts)
        if term.sort == "number":
            yield self._dominated(term)

    def _linear(self, claim: Term, fixed: Term, parts: dict[Term, Term], known: Fact | None = None) -> Fact | None:
        """A combination of terms with finite means. The first may be `known` to have one."""
        total = fixed if fixed != ZERO else 0 * claim.args[0]
        suffix, steps = "_vectors" * (total.sort == "vector"), [derived(claim, lemma("finitary", total))]
        for i, (part, coefficient) in enumerate(parts.items()):
            if (fact := known if known and not i else self.of(part)) is None:
                return None
            scaled = lemma("bounded_factor", coefficient, part)
            steps.append(
                derived(claim, fact, scaled, lemma("integrable_linear" + suffix, total, coefficient * part, 1, 1))
            )
            total += coefficient * part
        return derived(claim, *steps)

    def _of_product(self, term: Term) -> Iterator[Fact | None]:
        setting, factors = self.setting, powers(term)
        for stated in setting.about([term], "integrable"):
            fixed, parts = combination(whole := stated.formula.args[0])
            if (c := parts.get(term)) and c.op == "num" and whole.sort == term.sort:
                rest = {whole: 1 / c, **{m: -d / c for m, d in parts.items() if m != term}}
                yield self._linear(finite(term), -fixed / c, rest, stated.fact)
        small = {atom: fact for atom in factors if len(factors) > 1 and (fact := bounded(setting, atom))}
        if small and len(small) < len(factors):
            a, b = (monomial_term(f for f in factors.items() if (f[0] in small) == side) for side in (True, False))
            yield (other := self.of(b)) and setting.axiom("bounded_factor", a, b, known=[other])
        if factors == {term: 1}:
            yield from self._of_atom(term)
        if exponent := exponent_of(term):
            yield self._by_law(term, exponent)
        for a, b in information.independent_halves(setting, term):
            if (left := self.of(a)) and (right := self.of(b)):
                yield setting.axiom("independent_factors", a, b, known=[left, right])
        yield from self._by_squares(term, factors)
        for stated in setting.about([term], "integrable"):
            if information.may_share_law(setting, stated.formula.args[0], term):
                yield setting.checked(setting.axiom("same_mean", stated.formula.args[0], term, known=[stated.fact]))

    def _by_law(self, term: Term, exponent: Term) -> Fact | None:
        light = exponential.bound(self.setting, exponent)
        return light and self._below(term, light.fact, call("exp", exponent))

    def _of_atom(self, atom: Term) -> Iterator[Fact | None]:
        setting, op, args = self.setting, atom.op, atom.args
        if op in ("sum", "maxof") and not any(end.random for end in args[2:]):
            inside, _, body = setting.inside(atom)
            if Finiteness(inside).of(body):
                each = abstracted(args[0] if op == "sum" else call("abs", args[0]), args[1])
                total = setting.axiom("integrable_sum" + "_vectors" * (atom.sort == "vector"), each, *args[2:])
                yield total if op == "sum" else setting.axiom("integrable_maxof", abstracted(*args[:2]), *args[2:])
        elif op == "prod":
            yield setting.checked(setting.axiom("independent_product", abstracted(*args[:2]), *args[2:]))
        elif op in ("conditional", "average"):
            rule = "tower" if op == "conditional" else "average_tower"
            yield (inner := self.of(args[0])) and setting.axiom(rule, *args, known=[inner])
        elif op == "abs":
            yield (inner := self.of(args[0])) and setting.axiom("integrable_abs", args[0], known=[inner])
        elif op in _LINEAR_GROWTH and atom.sort == "number":
            yield self._under(atom, sum((call("abs", a) for a in args if not a.is_formula), ONE))
        elif op == "pow" and args[1].op == "num" and 0 < args[1].value < 1:
            if (
                args[0].op == "inner"
                and args[0].args[0] == args[0].args[1]
                and (inner := setting.stated(finite(args[0].args[0])))
            ):
                yield derived(finite(atom), inner, lemma("integrable_norm", args[0].args[0]))
            yield self._under(atom, 1 + call("abs", args[0]))
        elif setting.meanings.is_defined(atom) and not any(arg.random for arg in args):
            body = setting.meanings.body(atom)
            yield (inner := self.of(body)) and derived(finite(atom), inner, lemma("integrable_name", atom))
        elif op == "inner":
            for a, b in (args, args[::-1]):
                if (small := bounded(setting, a)) and (inner := self.of(b)):
                    yield setting.axiom("bounded_factor", a, b, known=[small, inner])
        elif op == "app" and atom.sort == "number":
            yield from self._by_slope(atom)
        if atom.sort == "vector" and (inner := self.of(call("norm", atom))):
            yield derived(finite(atom), inner, lemma("integrable_norm", atom))
        for stated in setting.of(atom, "subgaussian"):
            yield setting.axiom("subgaussian_mgf", *stated.formula.args, 0, known=[stated.fact])

    def _by_slope(self, value: Term) -> Iterator[Fact | None]:
        """A Lipschitz function is within a multiple of the point's size of its value at 0."""
        for stated in self.setting.at_random_points([value], "lipschitz"):
            body, x, slope = stated.formula.args
            if x in body.args and not slope.random:
                point, suffix = value.args[body.args.index(x)], "_real" * (x.op == "real")
                start, distance = body_at(stated.formula, 0 * point), call("abs" if suffix else "norm", point)
                if is_alike(body_at(stated.formula, point), value) and (base := self.of(start)):
                    bound, rise = slope * distance, value - start
                    rule = lemma("lipschitz_bound" + suffix, abstracted(body, x), slope, point, 0 * point)
                    below = surely(derived(le(call("abs", rise), call("abs", bound)), stated.fact, rule))
                    if roof := self.of(bound):
                        rest = self.setting.axiom("integrable_dominated", rise, bound, known=[roof, below])
                        yield derived(finite(value), base, rest, lemma("integrable_linear", rise, start, 1, 1))

    def _by_squares(self, term: Term, factors: dict[Term, int]) -> Iterator[Fact | None]:
        """|a*b| is at most a^2 + b^2."""
        if term.op == "inner" and term.args[0] != term.args[1]:
            yield self._under(term, sum((call("inner", u, u) for u in term.args), ZERO))
        elif term.sort == "number" and len(factors) == 2:
            yield self._under(term, sum((atom ** (2 * power) for atom, power in factors.items()), ZERO))
        elif term.op == "pow" and term.args[0].op == "abs" and factors.get(term.args[0], 1) % 2 == 0:
            yield self._under(term, term.args[0].args[0] ** term.args[1])
        elif term.op == "pow" and term.args[0].op == "sum" and factors.get(total := term.args[0]) == 2:
            inside, _, body = self.setting.inside(total)
            if Finiteness(inside).of(body**2):
                yield self.setting.axiom("integrable_square_sum", abstracted(*total.args[:2]), *total.args[2:])

    def _under(self, term: Term, bound: Term) -> Fact | None:
        """The term's size is plainly at most the bound."""
        return (fact := self.of(bound)) and self._below(term, fact, bound)

    def _below(self, term: Term, fact: Fact, bound: Term) -> Fact:
        if is_alike(term, bound):
            return fact
        return self.setting.axiom("integrable_dominated", term, bound, known=[fact])

    def _dominated(self, term: Term) -> Fact | None:
        """Look, at sample values, for a multiple of the known terms that is larger."""
        setting, names = self.setting, {name.value for name in names_in(term)}
        known = {s.formula.args[0]: s.fact for s in setting.about([term], "integrable")}
        known |= {
            t.args[0]: f for f in laws.finite_means(setting, term) for t in conjuncts(f.formula) if t.op == "integrable"
        }
        known = {t: f for t, f in known.items() if t.sort == "number" and names & {n.value for n in names_in(t)}}
        if self.depth > 2 and not laws.stated(setting, term):
            known = {t: f for t, f in known.items() if len(combination(t)[1]) == 1}
        sizes = [call("abs", t) for t in sorted(known, key=lambda t: t.size)[:_MOST_KNOWN]]
        if not sizes:
            return None
        outcomes = Outcomes(setting, [term, *sizes], setting.constraints([term, *sizes]))
        fixed = subterms(term, *sizes, enter=lambda t: t.random or t.op in ("add", "sub", "mul", "neg"))
        scale = sum(
            (t**2 for t in fixed if not t.random and t.sort == "number" and (t.is_variable or t.op == "E")), ONE
        )
        groups = [*combinations(sizes, 1), *combinations(sizes, 2), *[tuple(sizes)] * (len(sizes) > 2)]
        bounds = [c * sum(g, ONE) for c in _FACTORS for g in groups]
        bounds += [b for g in groups if scale != ONE for b in (4 * sum(g, scale), 4 * scale * sum(g, ONE))]
        if not outcomes.allows(le(call("abs", term), 16 * scale * sum(sizes, ONE))):
            return None
        for t, fact in known.items():
            self.found[canonical(t)] = fact
        for bound in (b for b in bounds if outcomes.allows(le(call("abs", term), b))):
            if below := setting.checked(needed(certainly(le(call("abs", term), call("abs", bound))))):
                return (roof := self.of(bound)) and setting.axiom(
                    "integrable_dominated", term, bound, known=[roof, below]
                )
            break
        return None
