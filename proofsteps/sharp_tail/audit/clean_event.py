"""Table 1: the probability of the clean event, from exact binomial tails and Arb enclosures."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cache

from flint import arb, ctx, fmpq, fmpz

from proofsteps.sharp_tail.audit.learner import Constants, Problem, Scale, Trials

SIZES = (4096, 8192, 16384, 32768, 65536)
_PRINTED = Context(prec=12)
_GUARD_BITS = 256


@dataclass(frozen=True)
class CleanEvent:
    """One scale at one n. `exact` is (34) and `union` is (35), each divided by exp(-p_k/2)."""

    n: int
    scale: Scale
    q_star: arb
    bank: fmpz  # d_k
    q_ratio: arb
    exact: arb
    union: arb


def _ratios(n: int, low: int, high: int) -> tuple[fmpz, fmpz, fmpz]:
    """(a, b, s): binomial(n, high) is a/b times binomial(n, low), and the levels from low up to high add to s/b."""
    if high - low > 32:
        middle = (low + high) // 2
        (a, b, s), (c, d, t) = _ratios(n, low, middle), _ratios(n, middle, high)
        return a * c, b * d, s * d + a * t
    a, b, s = 1, 1, 0
    for k in range(low, high):
        a, b, s = a * (n - k), b * (k + 1), (s + a) * (k + 1)
    return fmpz(a), fmpz(b), fmpz(s)


@cache
def count_outcomes(n: int, low: int, high: int) -> fmpz:
    """How many strings of n signs have at least `low` and fewer than `high` plus signs."""
    _, denominator, total = _ratios(n, low, high)
    return fmpz.bin_uiui(n, low) * total // denominator


def clean_events(constants: Constants, n: int) -> list[CleanEvent]:
    """Every scale that (8) allows at gamma = 0."""
    problem = Problem(constants, n, fmpq(1), fmpq(0))
    scales, k_star = problem.scales(), problem.k_star
    upper = count_outcomes(n, k_star, n + 1)
    # d_k is below 1/q_star, so this many bits reach beyond its units digit.
    with ctx.workprec(n - upper.bit_length() + _GUARD_BITS):
        q_star = arb(upper) / arb(2) ** n
        lowered = [arb(upper + count_outcomes(n, k_star - int(s.width), k_star)) / arb(2) ** n for s in scales]
        units = [arb(-constants["bank_decay"] * s.level).exp() for s in scales]
        banks = [_settled_floor(constants["bank_size"] * unit / q_star) for unit in units]
        strays = [d * q for d, q in zip(banks, lowered, strict=True)]
        log_silent = [d * (-q).log1p() for d, q in zip(banks, lowered, strict=True)]
        events = []
        for k, scale in enumerate(scales):
            crossings = banks[k] * q_star / units[k]
            exact = crossings * arb(sum(log_silent[k:])).exp() / (1 - lowered[k])
            union = crossings * (1 - sum(strays[k:]))
            events.append(CleanEvent(n, scale, q_star, banks[k], lowered[k] / q_star, exact, union))
    return events


def _settled_floor(x: arb) -> fmpz:
    if (whole := x.floor().unique_fmpz()) is None:
        raise ArithmeticError(f"The enclosure {x} does not settle its floor.")
    return whole


def printed(x: arb) -> str:
    """Rounded to the nearest 12 significant digits, on which the whole enclosure must agree."""
    low, high = (_PRINTED.divide(Decimal(int(q.p)), Decimal(int(q.q))) for q in (x.lower().fmpq(), x.upper().fmpq()))
    if low != high:
        raise ArithmeticError(f"The enclosure {x} does not settle {_PRINTED.prec} digits.")
    places = _PRINTED.prec - 1 - low.adjusted()
    return f"{low:.{places}f}" if places >= 0 else f"{low:.{_PRINTED.prec - 1}e}"


def table_rows(constants: Constants) -> Iterator[dict[str, int | str]]:
    for event in (event for n in SIZES for event in clean_events(constants, n)):
        with ctx.workprec(_GUARD_BITS):
            row = {
                "log_q_star": printed(event.q_star.log()),
                "log_d_k": printed(arb(event.bank).log()),
                "q_ratio": printed(event.q_ratio),
                "exact_34": printed(event.exact),
                "union_35": printed(event.union),
            }
        yield {"n": event.n, "p_k": int(event.scale.level), **row}


def bounds_hold(constants: Constants) -> Trials:
    """(34) >= (35) >= (16), and (26), in each row. Arb's comparisons are true only when they are certain."""
    for event in (event for n in SIZES for event in clean_events(constants, n)):
        is_tail_bounded = event.q_ratio <= constants["tail_growth"] ** int(event.scale.width)
        holds = event.exact >= event.union >= constants["clean_prob"] and is_tail_bounded
        yield {"n": event.n, "p_k": event.scale.level}, holds
