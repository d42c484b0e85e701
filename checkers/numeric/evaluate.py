"""Fast approximate values of terms and margins of formulas. They steer the search and prove nothing.

Numbers are Arb balls, which neither overflow nor hide cancellation. What is undefined or too costly is NaN.
A formula's margin is a float: positive where it holds, and +-TIE where the balls cannot tell the sides apart.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import arb

from checkers.kernel.lowering import literal_integer
from checkers.language.numbers import to_flint
from checkers.language.terms import Term, variables

PRECISION = 192
TIE = 1e-300
NAN = arb.nan()

MAX_BITS = 1 << 14
_SERIES_TERMS = 200
_NEGLIGIBLE = arb(2) ** -100
_LARGEST = arb(2) ** MAX_BITS
_FAR = arb(2) ** 40
_OPPOSITE_SIGNS = 50.0


class Meter:
    """Counts operations, and limits those that sums may take at one point."""

    def __init__(self, allowance: int) -> None:
        self.allowance, self.count = allowance, 0
        self.was_short = False

    def allows(self, more: int = 0) -> bool:
        is_enough = self.count + more <= self.allowance
        self.was_short |= not is_enough
        return is_enough

    def read(self) -> float:
        """The budget units used since the last reading."""
        count, self.count = self.count, 0
        return count / 1000


class Program:
    """Terms compiled to straight-line code. Margins are ratios of the two sides if `relative`, else differences."""

    def __init__(self, terms: Sequence[Term], inputs: Sequence[Term], meter: Meter, relative: bool = True) -> None:
        self.meter, self.relative = meter, relative
        self.slots = {v: i for i, v in enumerate(inputs)}
        self.registers: list[Any] = [NAN] * len(inputs)
        self.steps: list[tuple[Callable[[Any, Any], Any], int, int, int]] = []
        self.outputs = [self._slot(t) for t in terms]
        meter.count += 6 * len(self.registers)

    def __call__(self, values: Sequence[arb]) -> list[Any]:
        r = self.registers
        r[: len(values)] = values
        for operation, out, a, b in self.steps:
            r[out] = operation(r[a], r[b])
        self.meter.count += len(self.steps) + 2
        return [r[i] for i in self.outputs]

    def _constant(self, value: Any) -> int:
        self.registers.append(value)
        return len(self.registers) - 1

    def _step(self, operation: Callable[[Any, Any], Any], a: int, b: int) -> int:
        self.steps.append((operation, self._constant(NAN), a, b))
        return len(self.registers) - 1

    def _slot(self, term: Term) -> int:
        if term not in self.slots:
            start = len(self.steps)
            self.slots[term] = self._compile(term)
            if not term.free and term.op not in _LOOPS and len(self.steps) == start + 1 and _is_plain(term):
                operation, out, a, b = self.steps.pop()
                self.registers[out] = operation(self.registers[a], self.registers[b])
        return self.slots[term]

    def _compile(self, term: Term) -> int:
        op = term.op
        if op in ("num", "pi"):
            return self._constant(ball(term.value) if op == "num" else arb.pi())
        if op in _LOOPS:
            return self._loop(term.args[0] if op == "converges" else term, _LOOPS[op])
        args = [self._slot(a) for a in term.args]
        if op in ("and", "or"):
            out = self._constant(math.inf if op == "and" else -math.inf)
            for arg in args:
                out = self._step(_both if op == "and" else _either, out, arg)
            return out
        if op in ("lt", "le", "eq"):
            self.meter.count += 4
            return self._step(lambda a, b: _margin(op, a, b, self.relative), *args)
        if op == "ite":
            return self._step(_chosen, args[0], self._step(lambda a, b: (a, b), *args[1:]))
        if op == "pow" and (k := literal_integer(term.args[1])) is not None:
            return self._step(lambda a, _: a**k if a.is_finite() else NAN, *args)
        return self._step(_OPERATIONS[op], args[0], args[-1])

    def _loop(self, binder: Term, run: Callable[..., Any]) -> int:
        body, index, *ends = binder.args
        outer = [v for v in variables(body) if v != index]
        inner = Program([body], [index, *outer], self.meter)
        sources = [self._slot(v) for v in outer]

        def operation(low: arb, high: arb) -> Any:
            values = [self.registers[i] for i in sources]
            return run(lambda k: inner([k, *values])[0], whole(-low, -1), whole(high), self.meter)

        return self._step(operation, self._slot(ends[0]), self._slot(ends[-1]))


def _is_plain(term: Term) -> bool:
    return term.op not in _LOOPS and term.op not in ("and", "or", "ite") and all(map(_is_plain, term.args))


def ball(value: Fraction | int) -> arb:
    return arb(to_flint(value))


def fraction(x: arb) -> Fraction | None:
    """The centre of the ball, unless it is too large or too small to write down."""
    if not x.is_finite():
        return None
    mantissa, exponent = map(int, x.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) <= MAX_BITS else None


def whole(x: arb, sign: int = 1) -> int | None:
    """`sign` times the floor. A ball that holds an integer is taken to be that integer."""
    if not abs(x) < _LARGEST:
        return None
    return sign * int(x.upper().floor().mid().unique_fmpz())


def _margin(op: str, a: arb, b: arb, relative: bool) -> float:
    gap = b - a
    if not gap.is_finite():
        return math.nan
    holds = gap > 0
    if not (holds or gap < 0):
        return -TIE if op == "lt" else TIE
    if relative and a * b > 0:
        size = float((abs(gap) / (abs(a) if holds == (a > 0) else abs(b))).mid().log1p())
    else:
        size = float(abs(gap).mid().log1p()) + (_OPPOSITE_SIGNS if relative and not (a == 0 or b == 0) else 0)
    size = max(size, 2 * TIE)
    return size if holds and op != "eq" else -size


def _both(a: float, b: float) -> float:
    if a != a or b != b:
        return a if a < 0 else b if b < 0 else math.nan
    return min(a, b)


def _either(a: float, b: float) -> float:
    return -_both(-a, -b)


def _chosen(margin: float, branches: tuple[arb, arb]) -> arb:
    return branches[0] if margin > 0 else branches[1] if margin < 0 else NAN


def _power(a: arb, b: arb) -> arb:
    if a == 0:
        return arb(1) if b == 0 else arb(0) if b > 0 else NAN
    if a < 0 and b.is_integer():
        return (-a) ** b if (b / 2).is_integer() else -((-a) ** b)
    return a**b if a.is_finite() and b.is_finite() else NAN


def _floor(a: arb, _: arb) -> arb:
    return a.upper().floor() if a.rad() < _NEGLIGIBLE else a.floor()


def _binomial(n: arb, k: arb) -> arb:
    if not n >= 0:
        return NAN
    if k < 0 or k > n:
        return arb(0)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


Body = Callable[[arb], arb]


def _finite(join: Callable[[arb, arb], arb], start: int) -> Callable[..., arb]:
    def run(body: Body, low: int | None, high: int | None, meter: Meter) -> arb:
        if low is None or high is None or not meter.allows(4 * (high - low)):
            return NAN
        total = arb(start)
        for k in range(low, high + 1):
            total = join(total, body(arb(k)))
            if not meter.allows() or not total.is_finite():
                return NAN
        return total

    return run


def _convergence(body: Body, low: int | None, *_: object) -> float:
    """Positive if far terms fall faster than 1/k, or alternate as they fall. Divergence is never sure."""
    if low is None:
        return math.nan
    near, following, far = (body(k + abs(low)) for k in (_FAR, _FAR + 1, _FAR * _FAR))
    if abs(near) < _NEGLIGIBLE and not abs(far) > abs(near):
        return 1.0
    needed = 2 if near * following < 0 else 2.1 * _FAR
    return 1.0 if abs(far) * needed < abs(near) else -TIE if near.is_finite() and far.is_finite() else math.nan


def _series(body: Body, low: int | None, _: object, meter: Meter) -> arb:
    if low is None or _convergence(body, low) < 0:
        return NAN
    total, small = arb(0), 0
    for k in range(low, low + _SERIES_TERMS):
        term = body(arb(k))
        total += term
        small = small + 1 if abs(term) < _NEGLIGIBLE * abs(total) or (term == 0 and k > low + 16) else 0
        if small == 3:
            return total + arb(0, (_NEGLIGIBLE * abs(total) * _FAR).upper())
        if not meter.allows() or not total.is_finite():
            return NAN
    return total + _rest(body, low)


def _rest(body: Body, low: int) -> arb:
    """The later terms, in blocks that grow by a tenth. That is accurate only if they fall like a power."""
    first, second, third = (abs(body(arb(low + times * _SERIES_TERMS))) for times in (1, 2, 4))
    if not (third <= second < first and abs(body(arb(low + _SERIES_TERMS + 2))) < first):
        return NAN
    rest, done = arb(0), _SERIES_TERMS
    for _block in range(_SERIES_TERMS // 2):
        half = done // 20
        rest += half * (body(arb(low + done + half - 1)) + body(arb(low + done + half)))
        done += 2 * half
    error = abs(rest) / 50 if first * third > 0.95 * second * second else _SERIES_TERMS * first
    return rest + arb(0, (error + first + 20 * done * abs(body(arb(low + done)))).upper())


_LOOPS: dict[str, Callable[..., Any]] = {
    "sum": _finite(operator.add, 0),
    "prod": _finite(operator.mul, 1),
    "series": _series,
    "infprod": lambda *_: NAN,
    "converges": _convergence,
}

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": _power,
    "neg": lambda a, _: -a,
    "not": lambda a, _: -a,
    "implies": lambda a, b: _either(-a, b),
    "abs": lambda a, _: abs(a),
    "min": arb.min,
    "max": arb.max,
    "exp": lambda a, _: a.exp(),
    "log": lambda a, _: a.log(),
    "sin": lambda a, _: a.sin() if a.is_finite() else NAN,
    "cos": lambda a, _: a.cos() if a.is_finite() else NAN,
    "atan": lambda a, _: a.atan() if a.is_finite() else NAN,
    "floor": _floor,
    "factorial": lambda a, _: (a + 1).gamma(),
    "binomial": _binomial,
}
