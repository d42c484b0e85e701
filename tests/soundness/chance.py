"""The oracle's sample spaces. Each entry of a source is an axis, with nodes and weights.

A law without atoms is a fine quadrature rule that reaches far into its tails. A quantity has a mean if the outermost
nodes add nothing to it. If not, those nodes get negative weights: E stays linear, as the kernel reads it, and is no
longer monotone. The uniform law also has an outcome of probability 0.
"""

import math
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from tests.soundness.oracle import Unsure

FIRST_AXIS = 4  # those before it are for quantifiers
_FINE, _COARSE = (6001, 3e-3), (201, 5e-2)  # the nodes of a law without atoms, and the error that they leave
_MOST_OUTCOMES = 100_000


class TooFine(Exception):
    """A second law without atoms was read, which needs coarser rules."""


class Rule(NamedTuple):
    nodes: np.ndarray
    weights: np.ndarray
    is_far: np.ndarray


def _rule(nodes, weights, is_far=False):
    nodes, weights, is_far = np.broadcast_arrays(np.array(nodes, float), weights, is_far)
    return Rule(nodes, weights / weights.sum(), is_far)


@cache
def rule(law, parameter, size):
    s = np.linspace(-1, 1, size) + math.sqrt(2) / 100 / size  # so that no node is a round number
    match law:
        case "sign":
            return _rule([-1, 1], 1)
        case "bernoulli":
            return _rule([0, 1], np.array([1 - parameter, parameter]))
        case "uniform":
            return _rule(range(1, int(parameter) + 1), 1)
        case "geometric":
            return _rule(k := np.arange(1, 150), (1 - parameter) ** (k - 1), k > 130)
        case "normal":
            return _rule((x := np.sinh(3.3 * s)) * parameter**0.5, np.exp(-(x**2) / 2) * np.cosh(3.3 * s), abs(x) > 12)
        case "exponential":
            return _rule((x := np.exp(9 * s - 4)) / parameter, np.exp(-x) * x, x > 110)
        case "laplace":
            return _rule((x := np.sinh(5.7 * s)) * parameter, np.exp(-abs(x)) * np.cosh(5.7 * s), abs(x) > 110)
        case "cauchy":
            return _rule(np.sinh(40 * s), 1 / np.cosh(40 * s), abs(s) > 0.6)
    assert law == "flat", f"the oracle has no law {law}"
    return _rule([*(s[:-1] + 1) / 2, 0.5], np.array([*np.ones(size - 1), 0]))


class Space:
    """`laws` says which law each source of any law has."""

    def __init__(self, names, laws, is_fine=True):
        self.names, self.laws, self.is_fine = names, laws, is_fine
        self.axes, self.rules, self.renumbered, self.read = {}, {}, {}, set()
        self.tolerance = 1e-8

    def entry(self, declared, args, parameter):
        if any(np.size(x) > 1 for x in args):
            choices = [np.unique(x) for x in args]
            if len(args) > 1 or len(choices[0]) > 3:
                raise Unsure
            return sum((args[0] == i) * self.entry(declared, [i], parameter) for i in choices[0])
        index = [float(np.ravel(x)[0]) for x in args]
        key = (declared.name, *(self.renumbered.get(row, row) for row in index[:1]), *index[1:])
        if key not in self.axes:
            law, (size, error) = self.laws.get(declared.name, declared.law), _FINE if self.is_fine else _COARSE
            self.read.add(law)
            found, axis = rule(law, parameter, size), FIRST_AXIS + len(self.axes)
            if math.prod(len(r.nodes) for r in (found, *self.rules.values())) > _MOST_OUTCOMES:
                raise TooFine if self.is_fine else Unsure
            self.tolerance = error if len(found.nodes) > 10 else self.tolerance
            self.axes[key], self.rules[axis] = axis, Rule(*(x.reshape(-1, *[1] * axis) for x in found))
        return self.rules[self.axes[key]].nodes

    def axes_of(self, *values):
        shape = np.broadcast_shapes(*map(np.shape, values))[::-1]
        return [axis for axis in range(FIRST_AXIS, len(shape)) if shape[axis] > 1]

    def row(self, row):
        if np.size(row) > 1:
            raise Unsure
        return {axis for key, axis in self.axes.items() if key[1:2] == (float(np.ravel(row)[0]),)}

    def weights(self, axes, far=1):
        weights = math.prod(self.rules[axis].weights for axis in axes)
        return weights if far == 1 else weights * np.where(sum(self.rules[axis].is_far for axis in axes), far, 1)

    def mean(self, x, axes=None, far=1):
        axes = [axis for axis in self.axes_of(x) if axes is None or axis in axes]
        weights = self.weights(axes, far)
        terms = np.where(weights == 0, 0, x * weights)
        total, size = (t.sum(tuple(-1 - axis for axis in axes), keepdims=True) for t in (terms, abs(terms)))
        total = np.where(abs(total) < 1e-11 * size, 0, total)
        return total.reshape(total.shape[-FIRST_AXIS:]) if not self.axes_of(total) else total

    def has_mean(self, x):
        if not any(self.rules[axis].is_far.any() for axis in self.axes_of(x)):
            return np.True_
        whole, near = self.mean(abs(x)), self.mean(abs(x), far=0)
        share = np.where(np.isfinite(whole), (whole - near) / (whole + 1e-300), 1)
        if np.any((share > 1e-4) & (share < 0.05)):
            raise Unsure
        return share < 0.05

    def extended(self, x, far):
        """The weight of the far nodes."""
        return 1 if np.all(self.has_mean(x)) else far

    def almost_surely(self, holds):
        return self.mean(1.0 * ~np.asarray(holds)) == 0

    def is_free_of(self, x, axes):
        return np.bool_(all(np.ptp(x, axis=-1 - axis).max() == 0 for axis in self.axes_of(x) if axis in axes))

    def groups(self, x, given):
        """For each outcome, flattened: its value, its weights and the number of its group."""
        axes = self.axes_of(x, given)
        arrays = np.broadcast_arrays(x, given, self.weights(axes), self.weights(axes, self.extended(x, -5)))
        if math.prod(arrays[0].shape[-FIRST_AXIS:]) > 1:
            raise Unsure
        x, given, weights, signed = map(np.ravel, arrays)
        return arrays[0].shape, x, weights, signed, np.unique(given, return_inverse=True)[1]


def code(*values, seed=1.0):
    """A number between 1 and 3 that tells these values from others, but for accidents."""
    flat = [x for value in values for x in (value if isinstance(value, tuple) else [value])]
    return reduce(
        lambda so_far, x: 2 + np.sin(seed * 917.3 * so_far + 1213.7 * np.round(1.0 * x, 9)), flat, np.float64(1)
    )


def _coordinatewise(function):
    def meaning(world, term):
        x, *rest = map(world.value, term.args)
        return (
            tuple(function(world.space, c, *rest) for c in x)
            if isinstance(x, tuple)
            else function(world.space, x, *rest)
        )

    return meaning


def _members(world, term):
    if term.op in ("history", "independent_terms"):
        return [inner.value(term.args[0]) for inner in world.indices(term)]
    return list(map(world.value, term.args))


def _independent(world, term):
    tests = [code(x, seed=1.0 + i) for i, x in enumerate(_members(world, term))]
    return abs(world.space.mean(math.prod(tests)) - math.prod(map(world.space.mean, tests))) < 1e-10


def _conditional(space, x, given):
    shape, x, weights, signed, group = space.groups(x, code(given))
    return np.nan_to_num(np.bincount(group, x * signed) / np.bincount(group, weights))[group].reshape(shape)


def _known(world, term):
    _, x, weights, _, group = world.space.groups(*(code(value) for value in _members(world, term)))
    x, group = x[weights > 0], group[weights > 0]
    return np.bool_(len(np.unique(x + 1j * group)) == len(np.unique(group)))


def _integrable(world, term):
    x = world.value(term.args[0])
    return world.space.has_mean(sum(map(abs, x), np.float64(0)) if isinstance(x, tuple) else x)


def _bounded(world, term):
    x, space = world.value(term.args[0]), world.space
    size = sum(map(abs, x), np.float64(0)) if isinstance(x, tuple) else abs(x)
    whole, near = (np.max(np.where(space.weights(space.axes_of(size), far) > 0, size, 0)) for far in (1, 0))
    return np.isfinite(whole) & (whole <= 1.02 * near)


def _law(transform, is_in_range):
    """From the characteristic function, and the range of the parameters."""

    def meaning(world, term):
        x, *parameters = map(world.value, term.args)
        if world.space.axes_of(*parameters) or not np.all(is_in_range(*parameters)):
            return np.False_
        errors = [abs(world.space.mean(np.exp(1j * t * x)) - transform(t, *parameters)) for t in (0.3, 1.1)]
        return np.maximum(*errors) < 3e-3

    return meaning


def _subgaussian(world, term):
    (x, sigma), space = map(world.value, term.args), world.space
    if space.axes_of(sigma) or not np.all(space.has_mean(x)):
        return np.False_
    for t in (0.125, -0.125, 0.5, -0.5, 1, -1, 2, -2):
        light = np.exp(t * (x - space.mean(x)))
        if not np.all(space.has_mean(light) & (space.mean(light) <= np.exp(t**2 * sigma**2 / 2) * (1 + 1e-5))):
            return np.False_
    return np.True_


def _redrawn(world, term):
    (y, w, i, m), space = map(world.value, term.args), world.space
    space.renumbered = {float(i): 0.0}
    try:
        moved = world.where({}).value(term.args[0])
    finally:
        space.renumbered = {}
    inside = set().union(*map(space.row, range(1, math.floor(m) + 1)))
    return space.is_free_of(y, space.rules.keys() - inside) & np.allclose(moved, w)


def _split_at_row(world, term):
    (w, y, row), space = map(world.value, term.args), world.space
    return space.is_free_of(w, space.row(row)) & space.is_free_of(y, space.rules.keys() - space.row(row))


def _same_law(world, term):
    x, y = (world.space.mean(code(value)) for value in _members(world, term))
    return abs(x - y) < 1e-10


def _average(world, term):
    """The row is drawn afresh inside, so it keeps its number there."""
    space, row, outside = world.space, world.value(term.args[1]), world.space.renumbered
    space.renumbered = {old: new for old, new in outside.items() if np.any(old != row)}
    try:
        x = world.where({}).value(term.args[0])
    finally:
        space.renumbered = outside
    return space.mean(x, space.row(row), space.extended(x, -4))


def _variance(space, x):
    return space.mean(square := (x - space.mean(x)) ** 2, far=space.extended(square, -3))


MEANINGS = {
    "P": _coordinatewise(lambda space, holds: space.mean(1.0 * holds)),
    "E": _coordinatewise(lambda space, x: space.mean(x, far=space.extended(x, -3))),
    "Var": _coordinatewise(_variance),
    "average": _average,
    "conditional": _coordinatewise(_conditional),
    **dict.fromkeys(["joint", "history"], lambda world, term: code(*_members(world, term))),
    **dict.fromkeys(["independent", "independent_terms"], _independent),
    **{"known": _known, "integrable": _integrable, "bounded": _bounded, "subgaussian": _subgaussian},
    **{"redrawn": _redrawn, "split_at_row": _split_at_row, "same_law": _same_law},
    "normal": _law(lambda t, a, b: np.exp(1j * t * a - b * t**2 / 2), lambda _, b: b >= 0),
    "laplace": _law(lambda t, a, b: np.exp(1j * t * a) / (1 + (b * t) ** 2), lambda _, b: b > 0),
    "exponential": _law(lambda t, r: r / (r - 1j * t), lambda r: r > 0),
    "geometric": _law(lambda t, p: p / (np.exp(-1j * t) - 1 + p), lambda p: 0 < p <= 1),
}
