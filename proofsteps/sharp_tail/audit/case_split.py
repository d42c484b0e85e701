"""Tries every scale and each of Section 6's three cases on a grid that lies on and beside each boundary."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from flint import arb, ctx, fmpq

from proofsteps.sharp_tail.audit.learner import (
    CONSTRUCTION,
    Constants,
    Problem,
    Scale,
    Trials,
    defines_learner,
    is_nonnegative,
)

T = TypeVar("T")

READS = (
    *CONSTRUCTION,
    *("bank_decay", "stray_bound", "clean_prob", "clean_gain", "offset", "distinct_prob", "central_prob"),
    *("tail_level", "tail_prob", "tail_rate", "scale_share", "memory_share", "c0", "c1", "n0"),
)
_BESIDE = (fmpq(999_999, 1_000_000), 1, fmpq(1_000_001, 1_000_000))
_RANGES = (fmpq(1), fmpq(7, 3))


class Case(NamedTuple):
    """Besides the sampling term, the gap is at least `gap` with probability at least factor*exp(-exponent)."""

    name: str
    gap: fmpq
    factor: fmpq
    exponent: fmpq
    has_share: bool  # (22), or the memory term's share of min(L, gamma*p)


def _ends(items: Sequence[T]) -> Sequence[T]:
    """All of a short list. Other constants can make a long one, whose middle adds no new kind of boundary."""
    return items if len(items) <= 6 else [*items[:3], *items[-3:]]


def sizes(c: Constants) -> list[int]:
    """n0, and the sizes from there on at which a scale appears or the range of p reaches a boundary."""
    n0 = max(int(c["n0"]), 1)
    first = Problem(c, n0, fmpq(1), fmpq(0))
    present = len(first.scales())
    edges = [first.scale(k).level / c["scale_cap"] for k in range(present, present + 3)]
    edges += (p / c["c0"] for p in (1, first.scale(0).level) if c["c0"] > 0)
    return sorted({n for n in (n0, *(int(edge.ceil()) - below for edge in edges for below in (0, 1))) if n >= n0})


def problems(c: Constants) -> Iterator[Problem]:
    for n in sizes(c):
        shares = [1 / scale.level for scale in _ends(Problem(c, n, fmpq(1), fmpq(0)).scales())]
        shares += [fmpq(0), fmpq(1), *([c["memory_range"] / c["memory_gamma"]] if c["memory_gamma"] else [])]
        for share in sorted({x * nudge for x in shares for nudge in _BESIDE if 0 <= x * nudge <= 1}):
            yield from (Problem(c, n, L, share * L) for L in _RANGES)


def levels(problem: Problem, scales: Sequence[Scale]) -> list[fmpq]:
    top = problem.constants["c0"] * problem.n
    edges = [problem.scale(len(scales)).level, *(scale.level for scale in _ends(scales))]
    edges += [problem.L / problem.gamma] if problem.gamma else []
    return [p for p in (fmpq(1), top, *(edge * nudge for edge in edges for nudge in _BESIDE[:2])) if 1 <= p <= top]


def case_at(problem: Problem, scales: Sequence[Scale], p: fmpq) -> Case:
    c, gamma, c_mem = problem.constants, problem.gamma, problem.c_mem
    saturated = min(problem.L, gamma * p)
    if reached := [scale for scale in scales if scale.level <= p]:
        width, level, _ = reached[-1]
        return Case(
            "main",
            c["ramp_weight"] * c["clean_gain"] * gamma * width + c_mem,
            c["clean_prob"] * c["distinct_prob"] * c["tail_prob"],
            c["bank_decay"] * level + c["tail_rate"] * p,
            level >= c["scale_share"] * (saturated / gamma if gamma else p),
        )
    has_share = c_mem >= c["memory_share"] * saturated
    if p < problem.scale(0).level:
        return Case("small p", c_mem, (1 - c["stray_bound"]) * c["distinct_prob"] * c["central_prob"], 0, has_share)
    return Case("no scale", c_mem, c["distinct_prob"] * c["tail_prob"], c["tail_rate"] * p, has_share)


def _is_stable_and_bounded(problem: Problem, scales: Sequence[Scale]) -> bool:
    c, L, gamma = problem.constants, problem.L, problem.gamma
    change = 2 * c["ramp_weight"] * (gamma if scales else 0) + 2 * problem.c_mem
    cap = max((problem.amplitude(scale, problem.n) for scale in scales), default=0)
    offset = 2 * c["ramp_weight"] * cap + problem.c_mem + c["sign_weight"] * L
    return bool(change <= gamma and offset <= c["offset"] * L <= L / 2)


def _reaches_theorem(problem: Problem, p: fmpq, case: Case) -> bool:
    c, L, ratio = problem.constants, problem.L, p / problem.n
    sampling = c["sign_weight"] * c["tail_level"] * L
    is_wide = is_nonnegative(case.gap - c["c1"] * problem.gamma * p, sampling - c["c1"] * L, ratio)
    is_wide = is_wide or is_nonnegative(case.gap - c["c1"] * L, sampling, ratio)
    with ctx.workprec(256):
        return is_wide and bool(arb(case.factor).log() >= case.exponent - p)


def cases_hold(c: Constants) -> Trials:
    """At each point the learner is stable and bounded, and the case that applies gives (5)."""
    for problem in problems(c) if defines_learner(c) else ():
        scales = problem.scales()
        is_admissible = _is_stable_and_bounded(problem, scales)
        for p in levels(problem, scales):
            case = case_at(problem, scales, p)
            point = {"n": problem.n, "L": problem.L, "gamma": problem.gamma, "p": p, "case": case.name}
            yield point, is_admissible and case.has_share and _reaches_theorem(problem, p, case)
