"""The geometry of pictures: figures and slack bars, in the coordinates of their SVG."""

import math
from dataclasses import dataclass
from fractions import Fraction

from checkers.results import Figure, Slack

WIDTH, HEIGHT = 420, 240
LEFT, RIGHT, TOP, BOTTOM = 62, 402, 12, 200
SLACK_REACH = 3  # a slack bar spans this many doublings to each side of the value
_MAX_TICKS = 6
_LARGEST = 1e300
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Plot:
    curves: tuple[tuple[str, str], ...]  # label and SVG path
    marks: tuple[tuple[str, float, float], ...]
    x_ticks: tuple[tuple[str, float], ...]
    y_ticks: tuple[tuple[str, float], ...]


class _Axis:
    def __init__(self, values: list[float], is_log: bool, start: int, end: int) -> None:
        self.is_log, self.start, self.end = is_log, start, end
        low, high = self.scaled(min(values)), self.scaled(max(values))
        is_flat = high - low <= 1e-9 * max(abs(low), abs(high), 1 / _LARGEST)
        padding = max(abs(low) / 10, 0.5) if is_flat else (high - low) / 30
        self.low, self.high = low - padding, high + padding

    def scaled(self, value: float) -> float:
        return math.log10(value) if self.is_log else value

    def position(self, value: float) -> float:
        return round(self.start + (self.scaled(value) - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    def ticks(self) -> tuple[tuple[str, float], ...]:
        if not self.is_log:
            values = _round_numbers(self.low, self.high)
        elif self.high - self.low >= 2:
            values = [10.0**k for k in _round_numbers(self.low, self.high, 1) if abs(k) <= 300]
        else:
            powers = range(math.floor(self.low), math.ceil(self.high))
            values = [v for k in powers for m in (1, 2, 5) if self.low <= math.log10(v := m * 10.0**k) <= self.high]
            values = values if len(values) > 1 else _round_numbers(10**self.low, 10**self.high)
        return tuple((_tick(v, self.is_log), self.position(v)) for v in values)


def _round_numbers(low: float, high: float, least_step: float = 0) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / _MAX_TICKS))
    step = max(least_step, next(m * unit for m in (1, 2, 5, 10, 20) if (high - low) / (m * unit) <= _MAX_TICKS))
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _tick(value: float, is_log: bool) -> str:
    if value == 0 or 1e-3 <= abs(value) < (1e4 if is_log else 1e5):
        return f"{value:.10g}".replace("-", "−")
    mantissa, exponent = f"{value:.6e}".split("e")
    factor = f"{float(mantissa):g}·".replace("-", "−")
    return f"{'' if factor == '1·' else factor}10{str(int(exponent)).translate(_RAISED)}"


def plot(figure: Figure) -> Plot | None:
    """None if no point can be drawn. A curve has a gap at each point that its axes cannot show."""

    def fits(x: float, y: float) -> bool:
        return all((0 if is_log else -_LARGEST) < v < _LARGEST for v, is_log in ((x, figure.log_x), (y, figure.log_y)))

    marks = [mark for mark in figure.marks if fits(*mark[1:])]
    points = [p for curve in figure.curves for p in curve.points if fits(*p)] + [mark[1:] for mark in marks]
    if not points:
        return None
    across = _Axis([x for x, _ in points], figure.log_x, LEFT, RIGHT)
    up = _Axis([y for _, y in points], figure.log_y, BOTTOM, TOP)
    curves = []
    for curve in figure.curves:
        parts, pen = [], "M"
        for x, y in curve.points:
            if fits(x, y):
                parts.append(f"{pen}{across.position(x):g} {up.position(y):g}{'h0' if pen == 'M' else ''}")
            pen = "L" if fits(x, y) else "M"
        curves.append((curve.label, "".join(parts)))
    placed = tuple((text, across.position(x), up.position(y)) for text, x, y in marks)
    return Plot(tuple(curves), placed, across.ticks(), up.ticks())


def slack_bar(value: Fraction, slack: Slack) -> tuple[float, float]:
    """The ends of the checked range in percent of a bar whose middle is the value, on a scale of ratios."""

    def reach(end: Fraction | None) -> float:
        if end == value:
            return 0
        if end is None or end * value <= 0:
            return 50
        ratio = min(max(end / value, value / end), Fraction(2**SLACK_REACH))
        return round(50 * math.log2(ratio) / SLACK_REACH, 1)

    return 50 - reach(slack.low), 50 + reach(slack.high)
