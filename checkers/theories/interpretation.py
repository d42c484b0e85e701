"""What each operator beyond arithmetic comes to in a concrete model. One that is not here has no model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import combinations, product
from typing import TypeVar

from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import Rejected, is_core, require
from checkers.kernel.domain import for_all
from checkers.kernel.lowering import literal_integer
from checkers.kernel.models import INTERPRETATIONS, OUTCOME, Interpreter, Place, Value, folded, refolded, with_range
from checkers.kernel.signature import is_finite_range, symbols_in
from checkers.language.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    call,
    conj,
    disj,
    fresh,
    implies,
    in_range,
    le,
    subterms,
)

F = TypeVar("F", bound=Callable[..., Value | Term])
MAX_CASES = 4096
_JOINED = {"sum": ("add", ZERO), "prod": ("mul", ONE), "maxof": ("max", ZERO), "forall": ("and", TRUE)}


def interprets(names: str) -> Callable[[F], F]:
    def declared(function: F) -> F:
        INTERPRETATIONS.update(dict.fromkeys(names.split(), function))
        return function

    return declared


def _dot(u: Iterable[Term], v: Iterable[Term]) -> Term:
    return sum((a**2 if a == b and a.op != "num" else a * b for a, b in zip(u, v, strict=True)), ZERO)


def _minus(u: Value, v: Value) -> Value:
    return tuple(a - b for a, b in zip(u, v, strict=True))


def _at(body: Term, x: Value, point: Iterable[Term]) -> Term:
    return refolded(body, dict(zip(x, point, strict=True)))


@interprets("inner")
def _inner(model: Interpreter, term: Term, at: Place) -> Term:
    return _dot(*(model.value(a, at) for a in term.args))


@interprets("series infprod integral sup limit limit/4 diff tends eventually forall/2")
def _kept(model: Interpreter, term: Term, at: Place) -> Value | Term:
    if (ranged := with_range(term)) and model.indices(ranged, at) is not None:
        return model.value(ranged, at)
    x, body = model.bound(term, at)
    if term.op == "forall/2":
        return for_all(body[0], *x)
    return tuple(call(term.op, part, *x, *(model.one(end, at) for end in term.args[2:])) for part in body)


@interprets("sum prod maxof forall")
def _ranged(model: Interpreter, term: Term, at: Place) -> Value | Term:
    if (places := model.indices(term, at)) is None:
        [x], body = model.bound(term, at)
        kept = tuple(call(term.op, part, x, *(model.one(end, at) for end in term.args[2:])) for part in body)
        return for_all(implies(in_range(kept[0], x), body[0]), x) if term.op == "forall" else kept
    join, empty = _JOINED[term.op]
    parts = [model.value(term.args[0], place) for place in places] or [(empty,) * model.width(term)]
    return tuple(reduce(partial(folded, join), column) for column in zip(*parts, strict=True))


@interprets("strongly_convex smooth lipschitz increasing subgradient")
def _in_class(model: Interpreter, term: Term, at: Place) -> Term:
    """For a function that a formula gives, convexity at midpoints is convexity. Smoothness is that from both sides."""
    (x, fx), (y, fy) = model.bound(term, at), model.bound(term, at, "'")
    require(all(map(is_core, fx)), "a function has no formula")
    rest, apart = [model.value(a, at) for a in term.args[2:]], _dot(_minus(x, y), _minus(x, y))
    if term.op == "subgradient":
        return for_all(le(_at(fx[0], x, rest[0]) + _dot(rest[1], _minus(x, rest[0])), fx[0]), *x)
    if term.op == "increasing":
        return for_all(implies(le(*x, *y), le(*fx, *fy)), *x, *y)
    [[c]], bend = rest, fx[0] + fy[0] - 2 * _at(fx[0], x, ((a + b) / 2 for a, b in zip(x, y, strict=True)))
    if term.op == "strongly_convex":
        return for_all(le(c / 4 * apart, bend), *x, *y)
    if term.op == "smooth":
        return for_all(conj(le(-c / 4 * apart, bend), le(bend, c / 4 * apart)), *x, *y)
    return conj(folded("le", ZERO, c), for_all(le(_dot(_minus(fx, fy), _minus(fx, fy)), c**2 * apart), *x, *y))


@interprets("differentiable grad subgrad")
def _slope(model: Interpreter, term: Term, at: Place) -> Value | Term:
    x, [body] = model.bound(term, at)
    point = model.value(term.args[2], at) if term.args[2:] else x
    smooth = conj(*(regularity(body, coordinate, smooth=True) for coordinate in x))
    if term.op == "subgrad":
        model.needs += [model.one(call("strongly_convex", *term.args[:2], 0), at), _at(smooth, x, point)]
    else:
        model.needs.append(for_all(smooth, *x))
    return TRUE if term.is_formula else tuple(_at(derivative(body, coordinate), x, point) for coordinate in x)


@interprets("closed_convex proj")
def _half_space(model: Interpreter, term: Term, at: Place) -> Value | Term:
    x, [body] = model.bound(term, at)
    require(body.op == "le" and body.args[0] == x[0] and body.args[1].free.isdisjoint(x), "a set is no half-space")
    if term.is_formula:
        return TRUE
    first, *others = model.value(term.args[2], at)
    return folded("min", first, body.args[1]), *others


def _mean(weighted: Iterable[tuple[Term, Value]]) -> Value:
    chances, values = zip(*weighted, strict=True)
    return tuple(sum(map(Term.__mul__, chances, column), ZERO) for column in zip(*values, strict=True))


def _chance(weighted: Iterable[tuple[Term, Term]]) -> Term:
    return _mean((p, (folded("ite", holds, ONE, ZERO),)) for p, holds in weighted)[0]


@interprets("E P")
def _expected(model: Interpreter, term: Term, at: Place) -> Value | Term:
    if term.op == "P":
        return _chance(model.outcomes(partial(model.one, term.args[0]), at))
    return _mean(model.outcomes(partial(model.value, term.args[0]), at))


@interprets("average")
def _average(model: Interpreter, term: Term, at: Place) -> Value:
    row = model.one(term.args[1], at)

    def is_in_row(entry: Term) -> bool:
        if entry == OUTCOME or not entry.value.arity:
            return False
        require(None not in map(literal_integer, (row, entry.args[0])), "a row is not fixed")
        return entry.args[0] == row

    return _mean(model.outcomes(partial(model.value, term.args[0]), at, is_in_row))


@interprets("integrable bounded")
def _integrable(model: Interpreter, term: Term, _at: Place) -> Term:
    """A quantity has finitely many values unless it reads endlessly many entries, or one of an endless law."""
    names = model.meanings.signature
    texts = names.beneath(term)
    laws = {names.declarations[s].law for s in symbols_in(*texts) if names.kind(s) == "source"}
    endless = (t for t in subterms(*texts) if t.op in BINDERS and t.sort == "number" and not is_finite_range(t))
    is_finite = laws <= {"sign", "uniform", "bernoulli", "any"} and not (laws and any(t.random for t in endless))
    require(is_finite, "a quantity may have endlessly many values")
    return TRUE


@interprets("subgaussian")
def _subgaussian(model: Interpreter, term: Term, at: Place) -> Term:
    """By Hoeffding's lemma it is enough that no two values are more than 2*sigma apart."""
    x, sigma = term.args
    require(not sigma.random, "sigma is random")
    t, values = fresh("t", "real", [term]), [value for _, value in model.outcomes(partial(model.one, x), at)]
    width = 2 * folded("abs", model.one(sigma, at))
    is_narrow = conj(*(folded("le", folded("abs", a - b), width) for a, b in combinations(values, 2)))
    bounded = le(call("E", call("exp", t * (x - call("E", x)))), call("exp", t**2 * sigma**2 / 2))
    return disj(is_narrow, model.one(call("forall/2", bounded, t), at))


def _members(model: Interpreter, term: Term, at: Place) -> list[tuple[Term, Place]]:
    if term.op not in BINDERS:
        return [(arg, at) for arg in term.args]
    if (places := model.indices(term, at)) is None or any(end.random for end in term.args[2:]):
        raise Rejected("a family is too long")
    return [(term.args[0], place) for place in places]


def _code(model: Interpreter, term: Term, at: Place) -> Value:
    """Numbers that are the same at two outcomes just if the term is."""
    if term.op in ("joint", "history"):
        return tuple(x for member in _members(model, term, at) for x in _code(model, *member))
    return model.value(call("ite", term, 1, 0) if term.is_formula else term, at)


def _joint_law(model: Interpreter, members: Sequence[tuple[Term, Place]], at: Place) -> list[tuple[Term, list[Value]]]:
    law = list(model.outcomes(lambda o: [_code(model, t, own._replace(draws=o.draws)) for t, own in members], at))
    require(len(law) ** 2 <= MAX_CASES, "a law has too many values")
    return law


@interprets("independent independent_terms")
def _independent(model: Interpreter, term: Term, at: Place) -> Term:
    law, equations = _joint_law(model, _members(model, term, at), at), []
    for values in product(*map(dict.fromkeys, zip(*(codes for _, codes in law), strict=True))):
        hits = [(p, list(map(model.are_equal, codes, values))) for p, codes in law]
        each = (_chance((p, hit[i]) for p, hit in hits) for i in range(len(values)))
        equations.append(folded("eq", _chance((p, conj(*hit)) for p, hit in hits), reduce(Term.__mul__, each, ONE)))
        require(len(equations) <= MAX_CASES, "a law has too many values")
    return conj(*equations)


@interprets("known same_law conditional")
def _given(model: Interpreter, term: Term, at: Place) -> Value | Term:
    law, same = _joint_law(model, _members(model, term, at), at), model.are_equal
    if term.op == "known":
        pairs = ((same(f, g), x, y) for (p, (x, f)), (q, (y, g)) in combinations(law, 2) if ZERO not in (p, q))
        model.needs += [folded("lt", ZERO, p) for p, _ in law if p != ZERO]
        return conj(*(folded("implies", agree, same(x, y)) for agree, x, y in pairs if agree != FALSE))
    require(term.args[0].op not in ("joint", "history"), "a code has no particular value")
    if term.op == "same_law":
        require(term.args[1].op not in ("joint", "history"), "a code has no particular value")
        sides = ([_chance((p, same(codes[i], x)) for p, codes in law) for i in (0, 1)] for _, (x, _) in law)
        return conj(*(folded("eq", *pair) for pair in sides))
    here = _code(model, term.args[1], at)
    weighted = [(p * folded("ite", same(f, here), ONE, ZERO), x) for p, (x, f) in law]
    return tuple(total / sum((p for p, _ in weighted), ZERO) for total in _mean(weighted))
