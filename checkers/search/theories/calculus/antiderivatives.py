"""Proposes antiderivatives. Powers times exponentials, the usual case, are done here; sympy does the rest."""

from collections.abc import Callable
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.terms import ONE, PI, ZERO, Term, call
from checkers.numeric.roots import coefficients, linear_parts
from checkers.numeric.samples import Samples
from checkers.search.atoms import atoms, replaced
from checkers.search.theories.calculus.laws import summands
from checkers.search.theories.calculus.workings import Stuck, need

Sign = Callable[[Term], int]
_MAX_DEGREE = 8


class Shape(NamedTuple):
    """factor * base^power * exp(exponent), where only the exponent varies beside the base."""

    factor: Term
    power: Term
    exponent: Term

    def times(self, other: "Shape") -> "Shape":
        return Shape(self.factor * other.factor, self.power + other.power, self.exponent + other.exponent)

    def to(self, c: Term) -> "Shape":
        return Shape(self.factor**c if self.factor != ONE else ONE, self.power * c, self.exponent * c)


def shape(f: Term, x: Term, base: Term) -> Shape:
    if x not in f.free:
        return Shape(f, ZERO, ZERO)
    if canonical(f) == canonical(base):
        return Shape(ONE, ONE, ZERO)
    a, b = (f.args or (f,))[0], (f.args or (f,))[-1]
    match f.op:
        case "mul" | "div":
            return shape(a, x, base).times(shape(b, x, base).to(ONE if f.op == "mul" else -ONE))
        case "neg":
            return shape(-ONE, x, base).times(shape(a, x, base))
        case "exp":
            return Shape(ONE, ZERO, a)
        case "pow" if x not in b.free:
            return shape(a, x, base).to(b)
        case "pow" if x not in a.free:
            return Shape(ONE, ZERO, b * call("log", a))
    raise Stuck


def normal_shape(f: Term, x: Term, base: Term) -> Shape:
    return Shape(*(canonical(lower(part)) for part in shape(f, x, base)))


def _with_logarithm(f: Term, x: Term, sign: Sign) -> Term:
    """x^p*log(x)^n, by parts."""
    log = call("log", x)
    parts = coefficients(f, log)
    need(len(parts) == 1)
    [(n, rest)] = parts.items()
    factor, p, exponent = normal_shape(lower(rest), x, x)
    need(exponent == ZERO and n <= _MAX_DEGREE and sign(p + 1))
    area = ZERO
    for k in range(n + 1):
        area = (x ** canonical(p + 1) * log**k - k * area) / (p + 1)
    return factor * area


def _of_power(f: Term, x: Term, sign: Sign) -> Term:
    if call("log", x) in atoms(["log"], f):
        return _with_logarithm(f, x, sign)
    lines = [t.args[t.op == "div"] for t in atoms(["pow", "div"], f) if linear_parts(t.args[t.op == "div"], x)]
    base = next((line for line in lines if line != x), x)
    factor, p, exponent = normal_shape(f, x, base)
    need(exponent == ZERO and (line := linear_parts(base, x)))
    area = base ** canonical(p + 1) / (p + 1) if sign(p + 1) else call("log", base)
    return factor * area / line[0]  # type: ignore[index]


def _of_exponential(f: Term, x: Term, sign: Sign) -> Term:
    """x^n*exp(a*x^2 + b*x + c), by parts."""
    factor, p, exponent = normal_shape(f, x, x)
    parts, n = coefficients(exponent, x), literal_integer(p)
    need(parts.keys() <= {0, 1, 2} and all(x not in c.free for c in parts.values()) and x in exponent.free)
    if n is None or not 0 <= n <= _MAX_DEGREE:
        raise Stuck
    a, b, c, wave = parts.get(2, ZERO), parts.get(1, ZERO), parts.get(0, ZERO), call("exp", exponent)
    need(sign(a) < 0 if a != ZERO else sign(b))
    areas: list[Term] = []
    for k in range(n + 1):
        if a == ZERO:
            areas.append((x**k * wave - k * sum(areas[-1:], ZERO)) / b)
        elif k:
            areas.append((x ** (k - 1) * wave - b * areas[-1] - (k - 1) * sum(areas[-2:-1], ZERO)) / (2 * a))
        else:
            root = call("sqrt", canonical(-a))
            height = ONE if (top := canonical(c - b * b / (4 * a))) == ZERO else call("exp", top)
            areas.append(call("sqrt", PI) * height / (2 * root) * call("erf", root * canonical(x + b / (2 * a))))
    return factor * areas[-1]


def antiderivative(f: Term, x: Term, sign: Sign, inside: Samples) -> Term:
    """`sign` guesses that of a term free of x, and `inside` are points of the range."""
    area, rest = ZERO, ZERO
    for part in summands(f, x) if f.op in ("add", "sub") or not atoms(["pow"], f) or atoms(["exp"], f) else [f]:
        try:
            area += (_of_exponential if _has_exponential(part, x) else _of_power)(part, x, sign)
        except Stuck as error:
            if type(error) is not Stuck:
                raise
            rest += part
    if rest != ZERO:
        from checkers.numeric import symbolic

        whole, area = (f, ZERO) if atoms(["div"], lower(rest)) else (lower(rest), area)
        positive = frozenset(t for t in symbolic.fixed_parts(whole, x) if inside.strict_sign(t) == 1)
        if (found := symbolic.antiderivative(whole, x, positive)) is None:
            raise Stuck
        area += found
    logs = atoms(["log"], area := lower(area))
    return replaced(area, {t: call("log", -t.args[0]) for t in logs if inside.sign(t.args[0]) == -1})


def _has_exponential(f: Term, x: Term) -> bool:
    return any(x in t.args[-1].free for t in atoms(["exp", "pow"], f))
