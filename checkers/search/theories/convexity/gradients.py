"""The rules that differentiate a formula, down to its arbitrary functions."""

from collections.abc import Iterator

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Lemma, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, ONE, ORIGIN, ZERO, Term, abstracted, call, fresh, num
from checkers.search.atoms import lemma
from checkers.search.theories.convexity.functions import Function


def quadratic(f: Function) -> tuple[Term, Term, Term] | None:
    """a, w and b, if the function is a*norm(x)^2 + inner(w, x) + b."""
    x = f.x
    a, w, b = ZERO, ORIGIN if x.op == "vector" else ZERO, ZERO
    for monomial, coefficient in polynomial(f.body).items():
        varying = [factor for factor in monomial if x in factor[0].free]
        c = polynomial_term({tuple(factor for factor in monomial if factor not in varying): coefficient})
        atom, power = varying[0] if len(varying) == 1 else (ONE, 0)
        if not varying:
            b += c
        elif (atom, power) == (x, 2) or (atom.op, atom.args, power) == ("inner", (x, x), 1):
            a += c
        elif (atom, power) == (x, 1):
            w += c
        elif atom.op == "inner" and power == 1 and x in atom.args and x not in (other := _other(atom, x)).free:
            w = c * other if w == ORIGIN else w + c * other
        else:
            return None
    return lower(a), lower(w), lower(b)


def _other(inner: Term, x: Term) -> Term:
    return inner.args[inner.args[0] == x]


def affine(point: Term, x: Term) -> tuple[Term, Term] | None:
    """a and w, if the point is a*x + w."""
    if point.sort != x.sort:
        return None
    rest = canonical(Function(point, x).at(0 * x))
    parts = polynomial(point - rest)
    slopes = {tuple(factor for factor in m if factor != (x, 1)): c for m, c in parts.items() if (x, 1) in m}
    a = polynomial_term(slopes)
    return (lower(a), lower(rest)) if len(slopes) == len(parts) and x not in a.free else None


def _outermost(f: Function) -> tuple[Function, Function] | None:
    """g and h, if the function is g(h(x)) with g a function of one real."""
    body, x = f
    varying = [i for i, arg in enumerate(body.args) if x in arg.free]
    if body.op in BINDERS or len(varying) != 1 or (inner := body.args[varying[0]]).sort != "number" or inner == x:
        return None
    t = fresh("t", "real", [body])
    return Function(body.with_args(t if arg is inner else arg for arg in body.args), t), Function(inner, x)


def gradient_rules(f: Function, u: Term) -> Iterator[Lemma]:
    """Lemmas that show f to be differentiable and give its gradient at u, if its arbitrary functions are."""
    body, x = f
    varying = [arg for arg in body.args if x in arg.free]
    if coefficients := quadratic(f):
        yield lemma(f.axiom_name("gradient_quadratic"), *coefficients, u)
    elif is_core(body) and x.op == "real":
        yield lemma("gradient_elementary", call("grad", body, x, u))
    elif body.op in ("add", "sub", "neg", "mul") or (body.op == "div" and x not in body.args[1].free):
        a, b = (num(-1), *body.args) if body.op == "neg" else body.args
        parts = [Function(part, x) for part in (a, -b if body.op == "sub" else ONE / b if body.op == "div" else b)]
        yield from (fact for part in parts for fact in gradient_rules(part, u))
        yield parts[0].axiom("gradient_add" if body.op in ("add", "sub") else "gradient_mul", parts[1].term, u)
    elif body.op == "sum" and not any(x in end.free for end in body.args[2:]) and body.args[1] != x:
        yield lemma(f.axiom_name("gradient_terms"), abstracted(body.args[0], body.args[1], x), *body.args[2:], u)
    elif composed := composition(f):
        outer, inner = composed
        yield from gradient_rules(outer, inner.at(u))
        yield from gradient_rules(inner, u)
        yield lemma(f.axiom_name("gradient_chain"), outer.term, inner.term, u)
    elif body.op == "app" and len(varying) == 1 and varying[0] != x and (line := affine(varying[0], x)):
        outer = Function(body.with_args(x if arg is varying[0] else arg for arg in body.args), x)
        yield outer.axiom("gradient_affine", *line, u)


def composition(f: Function) -> tuple[Function, Function] | None:
    """The outer function takes in all the arithmetic that it can, since log(1 + exp(t)) is smooth and log is not."""
    found = _outermost(f)
    while found and is_core(found[0].body) and (further := _outermost(found[1])) and is_core(further[0].body):
        found = Function(found[0].at(further[0].body), further[0].x), further[1]
    return found
