"""A claim about sums or means may hold term by term, and a bound on a maximum holds for each term."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from checkers.kernel import lemmas
from checkers.kernel.canonical import Monomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Lemma, Trace
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    ONE,
    ZERO,
    Term,
    body_at,
    call,
    conj,
    conjuncts,
    eq,
    le,
    negate,
    num,
    renamed,
    subterms,
    variables,
)
from checkers.search.atoms import lemma, replaced
from checkers.search.premises.indexed import MEANS, RANGED, bounded, nonnegative, varies
from checkers.search.premises.indices import Guard
from checkers.search.premises.offers import (
    AIMED_COST,
    DEFINITION_COST,
    GUESS_COST,
    INSIDE_COST,
    RULE_COST,
    Rules,
)
from checkers.search.premises.pool import is_evident
from checkers.search.premises.shapes import atoms_in, lower_bounds, quotient

_MOST_UNFOLDINGS, _MOST_EXCEPTIONS = 4, 2


class Termwise(Rules):
    def on_aim(self, relation: Term, guard: Guard, cost: float, within: Term | None) -> None:
        def is_open(atom: Term) -> bool:
            """In a case of a general claim, only what differs from case to case is taken apart."""
            if within is None or within.op in QUANTIFIERS:
                return within is None or within.args[1] in atom.free
            return atom.op == "maxof"

        for form, case in self._unfoldings(relation, is_open):
            for bound in lower_bounds(form):
                for extra, (fact, *glue) in self._by_terms(bound, (*guard, *case), is_open):
                    own = cost + extra + AIMED_COST + RULE_COST * (within is not None and fact.name != "maxof_bound")
                    self.offer(own, fact, guard=(*guard, *case))
                    for product in glue:
                        self.offer(own, product, is_glue=True)

        if within is None and any(atom.op == "E" for atom in atoms_in(relation)):
            self.gathered.later(cost + DEFINITION_COST, partial(self._through_means, relation, guard, cost))

    def _through_means(self, relation: Term, guard: Guard, cost: float) -> None:
        """The mean of a name may be a sum of means."""
        kernel, facts, form = self.gathered.kernel, [], relation
        for _ in range(_MOST_UNFOLDINGS):
            values = {}
            for atom in (atom for atom in atoms_in(form) if atom.op == "E"):
                names = (atom.args[0].value(),) if self._hides_sum(atom.args[0]) else ()
                facts.append(fact := lemma("written_out", atom, *names))
                values[atom] = conjuncts(lemmas.used(fact, Trace(kernel)).fact)[0].args[1]
            form = form.with_args(replaced(canonical(side), values) for side in form.args)
        if any(atom.op == "sum" and atom not in atoms_in(relation) for atom in atoms_in(form)):
            self.offer(cost + DEFINITION_COST, *dict.fromkeys(facts), is_glue=True)
            self.gathered.aim(form, guard, cost + INSIDE_COST)

    def _hides_sum(self, name: Term) -> bool:
        meanings = self.gathered.meanings
        if name.sort != "number" or not meanings.is_defined(name):
            return False
        return any(a.op == "sum" or self._hides_sum(a) for m in polynomial(meanings.body(name)) for a, _ in m)

    def _unfoldings(self, relation: Term, is_open: Callable[[Term], bool]) -> Iterator[tuple[Term, Guard]]:
        """With more and more of the names that hide a sum or the like written out, and each choice made."""
        meanings = self.gathered.meanings
        pending: list[tuple[Term, Guard, int]] = [(relation, (), 0)]
        while pending:
            form, case, depth = pending.pop(0)
            top = [a for bound in lower_bounds(form) for m in polynomial(bound) for a, _ in m if is_open(a)]
            names = [a for a in top if self._hides_binder(a, _MOST_UNFOLDINGS - depth - 1)]
            choice = next((a for a in top if a.op == "ite" and _has_binder(a)), None)
            if not depth or not (names or choice):
                yield form, case
            if depth < _MOST_UNFOLDINGS and choice:
                for test, value in zip((choice.args[0], negate(choice.args[0])), choice.args[1:], strict=True):
                    pending.append((replaced(form, {choice: value}), (*case, test), depth + 1))
            elif names:
                pending.append((replaced(form, {a: meanings.body(a) for a in names}), case, depth + 1))

    def _hides_binder(self, atom: Term, depth: int) -> bool:
        if depth < 0 or not self.gathered.meanings.is_defined(atom):
            return False
        top = [a for m in polynomial(self.gathered.meanings.body(atom)) for a, _ in m]
        is_shown = any(a.op in (*RANGED, *MEANS) or (a.op == "ite" and _has_binder(a)) for a in top)
        return is_shown or (atom.random and any(self._hides_binder(a, depth - 1) for a in top))

    def _by_terms(
        self, bound: Term, guard: Guard, is_open: Callable[[Term], bool]
    ) -> Iterator[tuple[float, list[Lemma]]]:
        p = polynomial(bound)
        groups: dict[tuple[object, ...], list[tuple[Monomial, Term]]] = defaultdict(list)
        for m, c in p.items():
            if len(m) == 1 == m[0][1] and m[0][0].op == "maxof" and c < 0 and is_open(m[0][0]):
                yield 0, [bounded(m[0][0], canonical(m[0][0] - bound / num(c)))]
            if whole := next((a for a, power in m if a.op in ("sum", *MEANS) and power == 1 and is_open(a)), None):
                groups[whole.op, *whole.args[1 + (whole.op == "sum") :]].append((m, whole))
        for group in groups.values():
            like, rest = group[0][1], polynomial_term({m: c for m, c in p.items() if m not in dict(group)})
            if like.op != "sum" and rest.random and len(groups) > 1:
                continue
            if like.op == "sum":
                like = renamed(like, index := self.indices.generic(like, *guard, bound))
            inside = (body_at(whole, index) if like.op == "sum" else whole.args[0] for _, whole in group)
            factors = (num(p[m]) * monomial_term(quotient(m, ((whole, 1),)) or ()) for m, whole in group)
            term = sum((a * b for a, b in zip(factors, inside, strict=True)), ZERO)
            if like.op != "sum":
                yield 0, [nonnegative(like, term + rest)]
                continue
            divisors, term = _common_divisors(like, term)
            even, odd = _divided(_without(rest, divisors), count := canonical(like.args[3] - like.args[2] + 1))
            crowded = GUESS_COST * any(atom.op == "sum" for atom in atoms_in(rest))
            shares = [(0.0, ZERO if odd == ZERO else odd / count, list[Lemma]())]
            for place in islice(self._exceptions(like, term), _MOST_EXCEPTIONS * (odd != ZERO)):
                spike = call("ite", eq(index, place), 1, 0)
                scaled = ((spike, ONE), (spike, ZERO), (like.with_args([spike, *like.args[1:]]), ONE))
                glue = [lemma("congruent", call("mul", odd, a), call("mul", odd, b)) for a, b in scaled]
                shares.append((INSIDE_COST, odd * spike, [*glue, lemma("sum_single", *like.args[2:], place)]))
            for extra, share, glue in shares:
                total = like.with_args([term + even + share, *like.args[1:]])
                if divisors:
                    glue += [lemma("product_sign", monomial_term(divisors), total)]
                yield extra + crowded, [nonnegative(like, total.args[0]), *glue]

    def _exceptions(self, total: Term, term: Term) -> Iterator[Term]:
        """The variables that name one index of the sum, whose term may take all that the others do not share."""
        given = self.gathered.goal.hypotheses
        singled = (t for t in subterms(*given) if t.op == "eq")
        for x in variables(term, *singled):
            if x.op == "int" and x not in self.indices.ranges and all(x not in end.free for end in total.args[2:]):
                is_inside = is_evident(self.gathered.relations, conj(le(total.args[2], x), le(x, total.args[3])))
                yield from [x] * is_inside


def _without(term: Term, divisors: Monomial) -> Term:
    """The term over the divisors, which are all of the form 1/x."""
    times = monomial_term((atom.args[1], power) for atom, power in divisors)
    parts = ((c, m, quotient(m, divisors)) for m, c in polynomial(term).items())
    return sum((num(c) * (monomial_term(m) * times if q is None else monomial_term(q)) for c, m, q in parts), ZERO)


def _common_divisors(whole: Term, term: Term) -> tuple[Monomial, Term]:
    """A factor such as 1/n that all of the term has, and the rest."""
    p = polynomial(term)
    own = (f for f in next(iter(p), ()) if f[0].op == "div" and not varies(whole, f[0]) and not f[0].random)
    common = tuple(f for f in own if all(quotient(m, (f,)) is not None for m in p))
    return common, polynomial_term({quotient(m, common) or (): c for m, c in p.items()})


def _has_binder(*terms: Term) -> bool:
    return any(t.op in (*RANGED, *MEANS) for t in subterms(*terms))


def _divided(total: Term, count: Term) -> tuple[Term, Term]:
    """The quotient and the remainder. A part that the normal form took out of a sum goes back as it was."""
    exact, share, left = polynomial(lower(call("max", count, 0))), ZERO, ZERO
    for m, c in polynomial(total).items():
        ways = ((quotient(m, by), scale) for d in (exact, polynomial(count)) if len(d) == 1 for by, scale in d.items())
        whole = next((num(c / scale) * monomial_term(q) for q, scale in ways if q is not None), None)
        share, left = (share, left + num(c) * monomial_term(m)) if whole is None else (share + whole, left)
    return share, left
