"""The dependency graph: which steps it shows, and where. Conclusions stand on the left, premises to their right."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from textwrap import wrap

from checkers.report.overview import Overview, label
from checkers.results import StepResult

WIDTH = 136
_COLUMN_GAP, _ROW_GAP, _MARGIN, _LINE, _PADDING = 32, 14, 4, 14, 12
_LINE_LENGTH = 21
_MAX_FAILURES = 12
_SWEEPS = 6
_PRINTED_COLUMNS, _PRINTED_HEIGHT = 4, 800  # what a sheet of paper holds at full size


@dataclass(frozen=True)
class Node:
    step: StepResult
    lines: tuple[str, ...]
    x: int
    y: int
    height: int
    beneath: tuple[str, ...]  # the other nodes that it rests on


@dataclass(frozen=True)
class Edge:
    user: str
    premise: str
    path: str


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    width: int
    height: int

    @property
    def sheets(self) -> list[tuple[int, int, int, int]]:
        """Windows that cover the graph and each fit on paper. Neighbours overlap, so that lines can be followed."""
        column = WIDTH + _COLUMN_GAP
        width = min(self.width, _PRINTED_COLUMNS * column - _COLUMN_GAP + 2 * _MARGIN)
        height = min(self.height, _PRINTED_HEIGHT)
        lefts = range(0, self.width - width + (_PRINTED_COLUMNS - 1) * column, (_PRINTED_COLUMNS - 1) * column)
        tops = range(0, self.height - height + _PRINTED_HEIGHT - WIDTH, _PRINTED_HEIGHT - WIDTH)
        return [(x, y, width, min(height, self.height - y)) for y in tops for x in lefts]


class _Slot:
    """A place in a column, for a node or for the edges that pass through on their way to one."""

    def __init__(self, column: int, height: int) -> None:
        self.column, self.height, self.middle = column, height, 0.0
        self.left: list[_Slot] = []
        self.right: list[_Slot] = []

    @property
    def x(self) -> int:
        return _MARGIN + self.column * (WIDTH + _COLUMN_GAP)


def collapse(overview: Overview) -> dict[str, list[str]]:
    """For each step that the graph shows, all the shown steps beneath it. Premises come first."""
    steps = overview.result.steps
    chosen = {s.id for s in (*overview.conclusions, *overview.failures[:_MAX_FAILURES])}
    chosen |= {s.id for s in steps if s.is_result or s.status.trusted or overview.is_small}
    beneath: dict[str, set[str]] = {}
    for step in steps:
        beneath[step.id] = chosen.intersection(step.uses).union(*(beneath.get(name, ()) for name in step.uses))
    shown = [s.id for s in steps if s.id in chosen]
    return {name: [other for other in shown[:i] if other in beneath[name]] for i, name in enumerate(shown)}


def layout(overview: Overview) -> Graph:
    beneath = collapse(overview)
    # An edge is left out where a longer path says the same.
    premises = {n: [p for p in below if not any(p in beneath[q] for q in below)] for n, below in beneath.items()}
    # Side remarks that are only cited or tested would draw long edges across the argument.
    used = {name for below in beneath.values() for name in below}.union(s.id for s in overview.conclusions)
    premises |= {name: [] for name in beneath if name not in used and overview.steps[name].status.trusted}
    lines = {name: _lines(overview.steps[name]) for name in beneath}
    slots: dict[str, _Slot] = {}
    for name in reversed(beneath):
        column = 1 + max((slot.column for user, slot in slots.items() if name in premises[user]), default=-1)
        slots[name] = _Slot(column, _PADDING + _LINE * (len(lines[name]) + 1))
    routes = _routes(slots, premises)
    first = [slots[step.id] for step in overview.conclusions]
    everything = list(dict.fromkeys([*first, *slots.values(), *(slot for r in routes.values() for slot in r)]))
    height = _arrange(everything)
    nodes = [
        Node(overview.steps[name], lines[name], s.x, round(s.middle - s.height / 2), s.height, tuple(beneath[name]))
        for name, s in sorted(slots.items(), key=lambda item: (item[1].column, item[1].middle))
    ]
    edges = [Edge(user, premise, _path(route)) for (user, premise), route in routes.items()]
    return Graph(tuple(nodes), tuple(edges), max((n.x for n in nodes), default=0) + WIDTH + _MARGIN, height)


def _lines(step: StepResult) -> tuple[str, ...]:
    """The label, if there is one, then the title or the id."""
    name = step.title or ("" if (label(step),) == step.refs[:1] else step.id)
    texts = [(ref, 1) for ref in step.refs[:1]] + [(name, 3)]
    return tuple(line for text, most in texts for line in wrap(text, _LINE_LENGTH, max_lines=most, placeholder="…"))


def _routes(slots: dict[str, _Slot], premises: dict[str, list[str]]) -> dict[tuple[str, str], list[_Slot]]:
    """The slots along each edge. Edges to the same premise share their way."""
    passes: dict[tuple[str, int], _Slot] = {}
    routes = {}
    for user, names in premises.items():
        for name in names:
            between = range(slots[user].column + 1, slots[name].column)
            route = [slots[user], *(passes.setdefault((name, c), _Slot(c, 0)) for c in between), slots[name]]
            for a, b in pairwise(route):
                a.right.append(b)
                b.left.append(a)
            routes[user, name] = route
    return routes


def _arrange(slots: list[_Slot]) -> int:
    """Move each slot towards its neighbours, column by column, to and fro. Returns the height of the whole."""
    linked = [s for s in slots if s.left or s.right]
    columns = [[s for s in linked if s.column == c] for c in sorted({s.column for s in linked})]
    for column in columns:
        _stack(column, [0.0] * len(column))
    for sweep in range(2 * _SWEEPS + 1):
        for column in columns[::-1] if sweep % 2 else columns:
            wishes = {s: fmean(n.middle for n in (s.right if sweep % 2 else s.left) or [s]) for s in column}
            column.sort(key=wishes.__getitem__)
            _stack(column, [wishes[s] for s in column])
    top = min((s.middle - s.height / 2 for s in linked), default=0) - _MARGIN
    for slot in linked:
        slot.middle -= top
    bottom = max((s.middle + s.height / 2 + 3 * _ROW_GAP for s in linked), default=_MARGIN)
    # Steps with no edge fill rows at the foot.
    alone, per_row = [s for s in slots if not (s.left or s.right)], max(len(columns), 3)
    for row in (alone[i : i + per_row] for i in range(0, len(alone), per_row)):
        for position, slot in enumerate(row):
            slot.column, slot.middle = position, bottom + slot.height / 2
        bottom += max(slot.height for slot in row) + _ROW_GAP
    return round(max((s.middle + s.height / 2 for s in slots), default=0)) + _MARGIN


def _stack(column: list[_Slot], wishes: list[float]) -> None:
    """Place the slots in order without overlap, nearest to their wishes (by pooling adjacent violators)."""
    offsets = [0.0]
    for a, b in pairwise(column):
        offsets.append(offsets[-1] + (a.height + b.height) / 2 + _ROW_GAP)
    pools: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        pools.append([wish - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    shifts = [shift for pool in pools for shift in [fmean(pool)] * len(pool)]
    for slot, shift, offset in zip(column, shifts, offsets, strict=True):
        slot.middle = shift + offset


def _path(route: list[_Slot]) -> str:
    parts = [f"M{route[0].x + WIDTH} {round(route[0].middle)}"]
    for a, b in pairwise(route):
        bend = b.x - _COLUMN_GAP // 2
        parts.append(f"H{a.x + WIDTH}C{bend} {round(a.middle)} {bend} {round(b.middle)} {b.x} {round(b.middle)}")
    return "".join(parts)
