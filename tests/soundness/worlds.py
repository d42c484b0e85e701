"""What terms beyond scalars mean, written a second time on numpy. It shares nothing with the kernel but the terms.

A value is an array, and a vector a tuple of arrays. Each variable that a quantifier binds, and each entry of a source,
has an axis of its own. A quantifier over reals or vectors reads a grid, which is enough for the `specimens`.
"""

import math
import operator
from functools import cache, reduce
from statistics import NormalDist

import numpy as np

from checkers.language.terms import Term, subterms
from tests.soundness import chance
from tests.soundness.oracle import Unsure

NUMBERS = (0, 1, -1, 2, 0.5)
VECTORS = ((0, 0), (1, 0), (0, 1), (-1, 2), (0.5, -1))
NEAR, STEP, TOLERANCE = 2.0**-6, 2.0**-12, 1e-8
INTEGERS = range(-4, 10)
_MOST_TERMS, _SERIES_TERMS = 40, 48


def _where(is_defined, function):
    return lambda *xs: np.where(is_defined(*xs), function(*xs), 0.0)


_ELEMENTWISE = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")},
    **{name: getattr(np, name) for name in ("exp", "sin", "cos", "abs", "floor", "ceil", "cosh", "tanh")},
    **{"atan": np.arctan, "min": np.minimum, "max": np.maximum, "ite": np.where, "not": np.logical_not},
    "div": _where(lambda _, b: b != 0, np.divide),
    "log": _where(lambda a: a > 0, np.log),
    "sqrt": _where(lambda a: a >= 0, np.sqrt),
    "pow": _where(lambda a, b: (a > 0) | ((a == 0) & (b >= 0)) | ((a < 0) & (np.floor(b) == b)), np.float_power),
    "factorial": np.vectorize(lambda n: math.gamma(n + 1) if n >= 0 and n == int(n) else 0.0),
    "erf": np.vectorize(math.erf),
    "normal_cdf": np.vectorize(NormalDist().cdf),
    "indicator": lambda a: np.where(a, 1.0, 0.0),
    "iff": operator.eq,
    "pi": lambda: np.float64(math.pi),
}
_FOLDS = {"sum": (np.add, 0.0), "prod": (np.multiply, 1.0), "maxof": (np.maximum, 0.0)}
_FOLDS |= {"forall": (np.logical_and, True), "exists": (np.logical_or, False)}


@cache
def grid(dimension):
    """The coordinates of the special points, of points just beside them, and of some far away. None is the line."""
    size = 1 if dimension is None else dimension
    if not size:
        return ()
    special = [(x,) for x in NUMBERS] if size == 1 else VECTORS
    units = [sign * row for row in np.eye(size) for sign in (1, -1)]
    points = [
        *special,
        *(np.add(p, NEAR * u) for p in special for u in units),
        *(r * u for r in (3, 64) for u in units),
    ]
    return tuple(np.array(column, float) for column in zip(*points, strict=True))


@cache
def _is_estimated(term):
    return any(t.op in ("P", "E", "average", "conditional") for t in subterms(term))


def each(function, *values):
    """On numbers, or on each coordinate of the vectors among them."""
    if not (vectors := [v for v in values if isinstance(v, tuple)]):
        return function(*values)
    return tuple(function(*(v[i] if isinstance(v, tuple) else v for v in values)) for i in range(len(vectors[0])))


def dot(u, v):
    return sum(map(operator.mul, u, v), np.float64(0)) if isinstance(u, tuple) else u * v


def minus(u, v):
    return each(operator.sub, u, v)


def every(truths):
    return reduce(np.logical_and, truths, np.True_)


def at_most(a, b, tolerance=TOLERANCE):
    if np.isnan(difference := a - b).any():
        raise Unsure
    return np.where(np.isinf(difference), difference < 0, difference <= tolerance * (1 + abs(a) + abs(b)))


def _fixed(x):
    if np.size(x) != 1 and np.ptp(x) != 0:
        raise Unsure
    return float(np.ravel(x)[0])


class World:
    """`meant` has a value for each variable, and for each undeclared name a function, or a world and a term."""

    def __init__(self, meant, dimension, space, depth=0):
        self.meant, self.dimension, self.space, self.depth = meant, dimension, space, depth
        self.known = {}

    def where(self, values, deeper=0):
        return World({**self.meant, **values}, self.dimension, self.space, self.depth + deeper)

    def value(self, term):
        if term not in self.known:
            self.known[term] = self.computed(term)
        return self.known[term]

    def computed(self, term):
        op, args = term.op, term.args
        if op == "num":
            return np.float64(term.value)
        if term.is_variable:
            return self.meant[term]
        if op in ("and", "or", "implies"):
            return self.connected(op, args)
        if op in ("le", "lt", "ge", "gt", "eq", "ne"):
            return self.compared(op, *args)
        if op in _ELEMENTWISE:
            return each(_ELEMENTWISE[op], *map(self.value, args))
        if op in chance.MEANINGS:
            return chance.MEANINGS[op](self, term)
        if op in _FOLDS and (op in ("forall", "exists") or args[3].op != "oo"):
            join, empty = _FOLDS[op]
            terms = [inner.value(args[0]) for inner in self.indices(term)]
            nothing = (np.float64(0),) * self.dimension if term.sort == "vector" else np.array(empty)
            return reduce(lambda a, b: each(join, a, b), terms) if terms else nothing
        method = getattr(self, f"of_{op.partition('/')[0]}", None)
        assert method, f"the oracle has no meaning for {op}"
        return method(term)

    def connected(self, op, args):
        so_far = np.True_
        for position, arg in enumerate(args):
            is_negated = op == "or" or (op == "implies" and position)
            if not np.any(so_far := so_far & (self.value(arg) != is_negated)):
                break
        return so_far if op == "and" else ~so_far

    def compared(self, op, a, b):
        if op == "eq" and a.op == "P" and b.value == 1:
            return self.space.almost_surely(self.value(a.args[0]))
        x, y = map(self.value, (b, a) if op in ("ge", "lt") else (a, b))
        tolerance = self.space.tolerance if _is_estimated(a) or _is_estimated(b) else TOLERANCE
        if op not in ("eq", "ne"):
            return at_most(x, y, tolerance) == (op in ("le", "ge"))
        pairs = zip(x, y, strict=True) if isinstance(x, tuple) else [(x, y)]
        return every(at_most(p, q, tolerance) & at_most(q, p, tolerance) for p, q in pairs) == (op == "eq")

    def indices(self, binder):
        low = math.ceil(_fixed(self.value(binder.args[2])))
        is_endless = len(binder.args) < 4 or binder.args[3].op == "oo"
        length = _SERIES_TERMS if binder.sort == "number" else len(INTEGERS)
        high = low + length - 1 if is_endless else math.floor(_fixed(self.value(binder.args[3])))
        if high - low > _MOST_TERMS and not is_endless:
            raise Unsure
        return [self.where({binder.args[1]: np.float64(k)}) for k in range(low, high + 1)]

    def limit(self, series):
        terms = [_fixed(inner.value(series.args[0])) for inner in self.indices(series)]
        if 1e-10 < (last := max(map(abs, terms[-4:]))) < 0.1:
            raise Unsure
        return np.float64(sum(terms)) if last < 0.1 else None

    def of_sum(self, term):
        return self.limit(term) or np.float64(0)

    of_series = of_sum

    def of_converges(self, term):
        return np.bool_(self.limit(term.args[0]) is not None)

    def of_hidden_constant(self, term):
        """The least that a certificate could choose, were the step at position a `a*y <= O(x)` given `y <= O(x)`."""
        return each(lambda a, given: np.maximum(1, abs(a) * given), *map(self.value, term.args))

    def of_origin(self, _):
        return (np.float64(0),) * self.dimension

    def of_inner(self, term):
        return dot(*map(self.value, term.args))

    def of_norm(self, term):
        return np.sqrt(dot(*[self.value(term.args[0])] * 2))

    def of_app(self, term):
        symbol, args = term.value, list(map(self.value, term.args))
        if callable(self.meant.get(symbol)):
            return self.meant[symbol](args)
        if symbol in self.meant:
            world, body = self.meant[symbol]
            for arg in args:
                world, body = world.where({body.args[1]: arg}), body.args[0]
            return World(world.meant, self.dimension, self.space, self.depth).value(body)
        declared = self.space.names.declarations[symbol]
        inner = self.where(dict(zip(symbol.parameters, args, strict=True)))
        if declared.kind == "source":
            return self.space.entry(declared, args, declared.body and _fixed(inner.value(declared.body)))
        whole = (np.floor(x) == x for p, x in zip(symbol.parameters, args, strict=True) if p.op == "int")
        if not np.any(is_inside := every([*whole, *map(inner.value, declared.given)])):
            return np.float64(0)
        if declared.kind == "recurrence" and _fixed(args[0]) > declared.start:
            return inner.where({symbol.parameters[0]: args[0] - 1}).value(declared.body)
        return np.where(is_inside, inner.value(declared.initial or declared.body), 0.0)

    def over(self, variable, claim):
        """Whether the claim, a function of a deeper world and a point, holds at each point of the grid."""
        if self.depth >= chance.FIRST_AXIS:
            raise Unsure
        columns = grid(self.dimension if variable.op == "vector" else None)
        point = tuple(column.reshape(-1, *[1] * self.depth) for column in columns)
        holds = np.asarray(claim(self.where({}, 1), point if variable.op == "vector" else point[0]))
        return holds.all(-1 - self.depth, keepdims=True) if holds.ndim > self.depth else holds

    def of_forall(self, term):
        body, x = term.args
        if x.op == "int":
            return every(self.where({x: np.float64(k)}).value(body) for k in INTEGERS)
        return self.over(x, lambda world, p: world.at(term, p))

    def at(self, binder, point):
        return self.where({binder.args[1]: point}).value(binder.args[0])

    def at_pairs(self, term, claim):
        """The claim is a function of the binder's function and two points."""
        x = term.args[1]
        return self.over(x, lambda w, p: w.over(x, lambda v, q: claim(lambda r: v.at(term, r), p, q)))

    def directions(self, point):
        if not isinstance(point, tuple):
            return [1.0]
        return [tuple(float(i == j) for j in range(len(point))) for i in range(len(point))]

    def beside(self, term, point, direction, step):
        return self.at(term, each(lambda x, d: x + step * d, point, direction))

    def slope(self, term, point):
        def along(d):
            near, far = (self.beside(term, point, d, h) - self.beside(term, point, d, -h) for h in (STEP, 2 * STEP))
            return (8 * near - far) / (12 * STEP)

        slopes = tuple(map(along, self.directions(point)))
        return slopes if isinstance(point, tuple) else slopes[0]

    def sides(self, term, point, d, step=2.0**-22):
        """The slopes to the left and to the right."""
        here = self.at(term, point)
        return [(self.beside(term, point, d, h) - here) / h for h in (-step, step)]

    def of_differentiable(self, term):
        def is_flat(world, p):
            pairs = (world.sides(term, p, d) for d in world.directions(p))
            return every(at_most(a, b, 1e-3) & at_most(b, a, 1e-3) for a, b in pairs)

        return self.over(term.args[1], is_flat)

    def of_grad(self, term):
        is_defined = self.value(Term("differentiable", term.args[:2]))
        return each(lambda x: np.where(is_defined, x, 0.0), self.slope(term, self.value(term.args[2])))

    def of_subgrad(self, term):
        point, is_defined = self.value(term.args[2]), self.value(Term("convex", term.args[:2]))
        ends = (np.round(np.broadcast_arrays(*self.sides(term, point, d)), 4) for d in self.directions(point))
        shortest = tuple(np.where(is_defined, np.clip(0, *pair), 0.0) for pair in ends)
        return shortest if isinstance(point, tuple) else shortest[0]

    def of_strongly_convex(self, term, sign=1):
        a = self.value(term.args[2]) if term.args[2:] else 0

        def is_below_chord(f, p, q):
            between = each(lambda x, y: x / 4 + 3 * y / 4, p, q)
            return at_most(sign * f(between) + 3 / 32 * a * dot(*[minus(p, q)] * 2), sign * (f(p) / 4 + 3 * f(q) / 4))

        return self.at_pairs(term, is_below_chord)

    of_convex = of_strongly_convex

    def of_concave(self, term):
        return self.of_strongly_convex(term, -1)

    def of_lipschitz(self, term):
        def size(v):
            return np.sqrt(dot(v, v))

        a = self.value(term.args[2])
        return self.at_pairs(term, lambda f, p, q: at_most(size(minus(f(p), f(q))), a * size(minus(p, q))))

    def of_smooth(self, term):
        f, x, a = term.args
        return self.value(Term("differentiable", (f, x))) & self.value(
            Term("lipschitz", (Term("grad", (f, x, x)), x, a))
        )

    def of_increasing(self, term, sign=1):
        return self.at_pairs(term, lambda f, p, q: (p > q) | at_most(sign * f(p), sign * f(q)))

    def of_decreasing(self, term):
        return self.of_increasing(term, -1)

    def of_subgradient(self, term):
        u = self.value(term.args[2])
        w = self.value(term.args[3]) if term.args[3:] else each(lambda x: 0 * x, u)
        here = self.at(term, u)
        return self.over(term.args[1], lambda world, p: at_most(here + dot(w, minus(p, u)), world.at(term, p)))

    of_minimiser = of_subgradient

    def of_closed_convex(self, term):
        def is_no_edge(world, p):
            beside = (world.beside(term, p, d, h) for d in world.directions(p) for h in (STEP**2, -(STEP**2)))
            return world.at(term, p) | every(map(np.logical_not, beside))

        def has_middle(f, p, q):
            return ~(f(p) & f(q)) | f(each(lambda x, y: (x + y) / 2, p, q))

        is_empty = self.over(term.args[1], lambda world, p: ~world.at(term, p))
        return ~is_empty & self.over(term.args[1], is_no_edge) & self.at_pairs(term, has_middle)

    def of_proj(self, term):
        """The nearest of the points that could be nearest in the unit ball, the half-space or the origin."""
        u, origin = tuple(map(_fixed, self.value(term.args[2]))), self.of_origin(term)
        if not np.all(self.value(Term("closed_convex", term.args[:2]))):
            return origin
        candidates = [u, origin, (*origin[:1], *u[1:]), tuple(x / (math.hypot(*u) or 1) for x in u)]
        inside = (p for p in candidates if np.all(self.at(term, tuple(map(np.float64, p)))))
        return tuple(map(np.float64, min(inside, key=lambda p: math.dist(p, u))))
