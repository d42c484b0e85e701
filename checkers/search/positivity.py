"""The lemmas from which linear arithmetic gets the sign of a term out of the signs of its parts."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from checkers.kernel.canonical import Monomial, monomial_term, polynomial
from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import ONE, PI, ZERO, Term, conjuncts, variables
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference, relations
from checkers.search import tuned
from checkers.search.atoms import atoms, is_inequality, lemma
from checkers.search.budget import Budget
from checkers.search.instances import constant_bounds
from checkers.search.refine import by_linear


def monomial_lemmas(m: Monomial) -> Iterator[Lemma]:
    for i, (atom, k) in enumerate(m):
        if atom.op == "div":
            yield lemma("pow_sign", atom.args[1], -1)
        if k > 1:
            yield from (lemma("pow_sign", atom, k), *([lemma("square_sign", atom)] if k == 2 else []))
        if i:
            yield lemma("product_sign", lower(monomial_term(m[:i])), lower(atom**k))


@lru_cache(maxsize=1 << 14)
def _for_sign(term: Term) -> tuple[Lemma, ...]:
    """A product is taken as written, unless expanding it leaves terms of one sign."""
    parts = polynomial(term)
    if term.op in ("mul", "div", "pow") and len({c > 0 for c in parts.values()}) > 1:
        a, b = term.args
        if term.op == "pow":
            return (*_for_sign(a), lemma("pow_sign", a, b), *([lemma("square_sign", a)] if b.value == 2 else []))
        factor, inverse = (b, []) if term.op == "mul" else (ONE / b, [lemma("pow_sign", b, -1)])
        joined = [] if "num" in (a.op, b.op) else [lemma("product_sign", a, factor)]
        return (*_for_sign(a), *_for_sign(b), *inverse, *joined)
    found = [fact for m in parts for fact in monomial_lemmas(m)]
    for atom in atoms_of(term):
        if atom.op in ("div", "pow"):
            found += _for_sign(atom.args[atom.op == "div"])
        elif atom.op == "log":
            [u] = atom.args
            found += [lemma("log_one"), lemma("log_order", 1, u), lemma("log_order", u, 1)]
        elif atom.op == "exp" and len({c > 0 for c in parts.values()}) > 1:
            found += [*_for_above_one(atom), *_for_sign(-atom.args[0])]
    if term.op == "div" and term.args[1].op in ("mul", "pow"):
        found += _for_sign(term.args[1])
    return tuple(dict.fromkeys(found))


def _for_above_one(term: Term) -> Iterator[Lemma]:
    a, b = (*term.args, ONE, ONE)[:2]
    if term.op == "div" and b.op != "num":
        yield from (*_for_sign(ONE / b), *_for_sign(b), lemma("pow_next", b, -1), lemma("product_sign", 1 - b, 1 / b))
    if term.op in ("mul", "div"):
        b = b if term.op == "mul" else ONE / b
        yield from (*_for_above_one(a), *(_for_above_one(b) if term.op == "mul" else ()))
        yield from [] if "num" in (a.op, b.op) else [lemma("product_sign", a - 1, b - 1)]
    elif term.op == "pow":
        yield from (*_for_above_one(a), lemma("pow_beside_one", a, b))
    elif term.op == "exp":
        yield from (*_for_sign(a), lemma("exp_zero"), lemma("exp_order", 0, a), lemma("exp_order", a, 0))
    elif term.op == "add":
        yield from _for_sign(term)


@lru_cache(maxsize=1 << 14)
def _for_side(side: Term) -> tuple[Lemma, ...]:
    logs = (fact for atom in atoms(["log"], side) for fact in _for_above_one(atom.args[0]))
    return (*_for_sign(side), *logs)


def _lower_bounds(goal: Goal) -> Iterator[Lemma]:
    """A variable may owe its sign to a bound that is a product."""
    wanted = list(variables(goal.claim))
    for x in wanted:
        for h in goal.hypotheses:
            if is_inequality(h) and h.args[1] == x and h.args[0].op in ("mul", "div", "pow", "log"):
                yield from (*_for_side(h.args[0]), *([lemma("integer_gap", x)] if x.op == "int" else []))
                wanted += [y for y in variables(h) if y not in wanted]


def _asserted(formula: Term) -> Iterable[Term]:
    """Of the ways for a power to be defined, the first is the usual one."""
    return relations(formula.args[0] if formula.op == "or" and formula.args else formula)


def is_about_signs(claim: Term) -> bool:
    return all(ZERO in relation.args for part in conjuncts(claim) for relation in _asserted(part))


def by_signs(goal: Goal, budget: Budget, lean: bool = False) -> Certificate | None:
    """One linear query."""
    found: dict[Lemma, None] = {}
    for relation in (r for part in conjuncts(goal.claim) if part not in goal.hypotheses for r in _asserted(part)):
        a, b = relation.args
        found |= dict.fromkeys(_for_side(b if a == ZERO else a if b == ZERO else difference(relation)))
        found |= dict.fromkeys(_for_above_one(b) if a == ONE else ())
    found |= dict.fromkeys(_lower_bounds(goal))
    found |= dict.fromkeys(filter(None, [constant_bounds(PI)] * bool(atoms(["pi"], goal.claim))))
    return by_linear(goal, budget, found if len(found) <= tuned.MAX_SIGN_LEMMAS else (), lean)
