"""What linear arithmetic has to be told: products of bounds, equal arguments, and the order of exp, log and powers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from checkers.kernel.canonical import Monomial, Polynomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Certificate, Lemma
from checkers.kernel.lowering import is_integer, literal_integer
from checkers.language.terms import ONE, ZERO, Term, binds, call, disj, eq, le
from checkers.search import tuned
from checkers.search.atoms import free_subterms, is_function, lemma
from checkers.search.instances import constant_bounds, first_lemmas
from checkers.search.premises.offers import Rules
from checkers.search.premises.pool import Fact
from checkers.search.premises.saturation import Saturation
from checkers.search.premises.shapes import RELATIONS, branches, difference, head, literals, quotient
from checkers.search.relaxation import facts_about

_PAIR_COST, _PRODUCT_COST, _NEW_MONOMIAL_COST = 0.3, 0.4, 0.7
_MOST_DEGREE, _MOST_MONOMIALS, _MOST_PAIRED, _MOST_FACTOR = 6, 12, 10, 3
_PRODUCT_UNITS = 0.03
_FITTING_SHARE = 0.4  # of the cost, for glue that brings in no new monomial
_BY_SOLVER = Certificate("smt", data=("nlsat", tuned.EFFORT))


class Functions(Rules):
    def on_atom(self, atom: Term, cost: float) -> None:
        alike = [(t, c) for t, c in self.gathered.known(head(atom)) if t != atom][:_MOST_PAIRED]
        if is_function(atom) and not binds(atom):
            bounds = [] if atom.free else filter(None, [constant_bounds(atom)])
            for fact in (*first_lemmas([atom]), *bounds):
                self.offer(cost, fact, is_glue=True)
        if atom.op == "pow" and is_integer(atom.args[1]) and literal_integer(atom.args[1]) is None:
            self.offer(cost + _PAIR_COST, lemma("pow_exponent_order", atom.args[0], 0, atom.args[1]), is_glue=True)
        for fact in facts_about(atom, [], self.gathered.kernel, ()):
            if (fact.name, atom.op) != ("written_out", "integrable"):
                self.offer(cost, fact, is_glue=fact.name in ("chance_bounds", "sum_empty", "finitary", "congruent"))
        for other, other_cost in alike:
            for fact in _about_pair(atom, other):
                self.offer(_FITTING_SHARE * (max(cost, other_cost) + _PAIR_COST), fact, is_glue=True)


def _about_pair(a: Term, b: Term) -> Iterator[Lemma]:
    if a.op in ("exp", "log"):
        yield from (lemma(f"{a.op}_order", *a.args, *b.args), lemma(f"{a.op}_order", *b.args, *a.args))
    elif a.op == "pow":
        for (x, m), (y, n) in ((a.args, b.args), (b.args, a.args)):
            if x == y:
                yield lemma("pow_next", x, m) if canonical(n - m) == ONE else lemma("pow_exponent_order", x, m, n)
            elif m == n:
                yield lemma("pow_base_order", x, y, m)
    elif a.op == "floor":
        yield lemma("integer_gap", a - b)
        yield lemma("integer_gap", b - a)
    elif len(a.args) == len(b.args) and not branches(a) and (not binds(a) or a.args[:2] == b.args[:2]):
        pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x != y and x.sort == y.sort == "number"]
        if not any(canonical(x - y).op == "num" for x, y in pairs):
            yield lemma("congruent", a, b)


def _cancelled(whole: Monomial) -> Iterator[Fact]:
    """The monomial without a divisor and a factor that equals it, such as the length max(n, 0) of a sum."""
    for inverse in (atom for atom, _ in whole if atom.op == "div"):
        divisor = inverse.args[1]
        for factor, _ in whole:
            is_length = factor.op == "max" and factor.args == (divisor, ZERO)
            if (is_length or factor == divisor) and (rest := quotient(whole, ((inverse, 1), (factor, 1)))) is not None:
                equation = eq(factor * inverse * (others := monomial_term(rest)), others)
                proof = replace(_BY_SOLVER, terms=() if others in (ONE, factor, inverse) else (others,))
                yield Fact(disj(le(divisor, 0) if is_length else eq(divisor, 0), equation), proof=proof)


class Products(Rules):
    """Multiplies a relation by whatever turns one of its monomials into a monomial that occurs."""

    def __init__(self, gathered: Saturation) -> None:
        super().__init__(gathered)
        self.monomials: dict[Monomial, float] = {}
        self.stated: set[Monomial] = set()  # those that glue has not brought in
        self.holding: dict[Monomial, list[tuple[Term, float]]] = defaultdict(list)
        self.factors: dict[Monomial, list[tuple[Term, float]]] = defaultdict(list)  # sums, written beside it
        self.multiples: dict[Monomial, list[Monomial]] = defaultdict(list)

    def on_atom(self, atom: Term, cost: float) -> None:
        for branch in branches(atom):
            self._take(eq(atom, branch), cost + _PRODUCT_COST)
        if atom.op == "div":
            divisor = atom.args[1]
            cancels = Fact(disj(eq(divisor, 0), unit := eq(divisor * atom, 1)), proof=_BY_SOLVER)
            signs = lemma("product_sign", divisor, -atom), lemma("product_sign", -divisor, atom)
            self.offer(cost, cancels, *signs, is_glue=True)
            self._take(unit, cost)

    def on_glue(self, formula: Term, cost: float) -> None:
        for relation, holds in literals(formula):
            if relation.op in RELATIONS and relation.args[0].sort == "number":
                self._notice(difference(relation), cost)
                if holds and any(is_function(a) for m in difference(relation) for a, _ in m if len(m) == 1 == m[0][1]):
                    self._take(relation, cost + _PRODUCT_COST)

    def on_relation(self, relation: Term, cost: float) -> None:
        self.stated.update(difference(relation))
        self._take(relation, cost)

    def _take(self, relation: Term, cost: float) -> None:
        p = difference(relation)
        if relation.args[0].sort != "number" or not self.gathered.is_first("factor", canonical(relation)):
            return
        self._notice(p, cost)
        for monomial in filter(None, p if len(p) <= _MOST_MONOMIALS else ()):
            self.holding[monomial].append((relation, cost))
            for whole in self.multiples[monomial]:
                self._multiply(relation, quotient(whole, monomial) or (), max(cost, self.monomials[whole]))
            for factor, own in self.factors[monomial]:
                self._times(relation, factor, max(cost, own))
        for a, b in (t.args for t in free_subterms(relation) if t.op == "mul" and t.sort == "number"):
            self._beside(a, b, cost)
            self._beside(b, a, cost)
        for divisor in dict.fromkeys(a.args[1] for m in p for a, _ in m if a.op == "div"):
            self._times(relation, divisor, cost + _PRODUCT_COST)

    def _beside(self, factor: Term, other: Term, cost: float) -> None:
        """A factor such as 1 - q may have a sign, which its monomials lose."""
        if not 1 < len(polynomial(factor)) <= _MOST_FACTOR or not self.gathered.is_first("beside", factor, other):
            return
        self.offer(cost + _PRODUCT_COST, lemma("product_sign", factor, other), is_glue=True)
        for monomial in filter(None, polynomial(other)):
            self.factors[monomial].append((factor, cost))
            for relation, own in self.holding[monomial]:
                self._times(relation, factor, max(cost, own))

    def _notice(self, p: Polynomial, cost: float) -> None:
        for whole in [m for m in p if m not in self.monomials]:
            self.monomials[whole] = cost
            factors = [atom for atom, power in whole for _ in range(power)]
            if not 2 <= len(factors) <= _MOST_DEGREE:
                continue
            for fact in _cancelled(whole):
                self.offer(cost, fact, is_glue=True)
            rest = monomial_term(quotient(whole, ((factors[0], 1),)) or ())
            sign = lemma("square_sign", rest) if rest == factors[0] else lemma("product_sign", factors[0], rest)
            self.offer(cost + _PRODUCT_COST, sign, is_glue=True)
            parts = (part for size in range(1, len(factors)) for part in combinations(factors, size))
            for part in dict.fromkeys(parts):
                divisor = tuple((atom, part.count(atom)) for atom in dict.fromkeys(part))
                self.multiples[divisor].append(whole)
                for relation, own in list(self.holding[divisor]):
                    self._multiply(relation, quotient(whole, divisor) or (), max(cost, own))

    def _multiply(self, relation: Term, factor: Monomial, cost: float) -> None:
        self._times(relation, monomial_term(factor), cost)

    def _times(self, relation: Term, factor: Term, cost: float) -> None:
        self.gathered.later(
            _FITTING_SHARE * (cost + _PRODUCT_COST), partial(self._product, relation, factor, cost), is_glue=True
        )

    def _product(self, relation: Term, factor: Term, cost: float) -> None:
        self.gathered.budget.spend(_PRODUCT_UNITS)
        gap = polynomial_term(difference(relation))
        new = sum(0 if m in self.stated else 0.5 if m in self.monomials else 1 for m in polynomial(gap * factor) if m)
        cost = cost + _PRODUCT_COST + _NEW_MONOMIAL_COST * new if new else _FITTING_SHARE * (cost + _PRODUCT_COST)
        if relation.op == "eq":
            # With 2 added to each side, neither product folds away.
            self.offer(cost, lemma("congruent", call("mul", gap + 2, factor), call("mul", 2, factor)), is_glue=True)
        else:
            self.offer(cost, lemma("product_sign", gap, factor), is_glue=True)
