"""Guesses how far one constant can move, so that the checker has only to confirm it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from checkers.constants.model import constraints
from checkers.proof.proof import Proof

_PRECISION = Fraction(1, 10**13)
_ROUNDS, _HALVINGS = 12, 70
_SETTLED = Fraction(1, 10**6)


@dataclass(frozen=True)
class Estimate:
    limit: Fraction
    step: str


def estimate(
    proof: Proof, ids: Sequence[str], values: Mapping[str, Fraction], name: str, ladder: Sequence[Fraction]
) -> Estimate | None:
    """The first limit that these steps seem to set, as the constant moves from its value through `ladder`."""
    good, is_integer = values[name], proof.names.constants[name].integer
    models = [c for c in constraints(proof.steps[id] for id in ids) if name in c.names]
    for rung in ladder:
        found, bad = None, rung
        for _ in range(_ROUNDS):
            cuts = [cut for model in models if (cut := model.broken({**values, name: bad}))]
            # What seems to fail where the steps are known to pass is a fault of the approximation.
            if not (cuts := [cut for cut in cuts if not cut.margin(values) < 0]):
                break
            inside, outside = good, bad
            for _ in range(_HALVINGS):
                if abs(outside - inside) <= (1 if is_integer else _PRECISION * abs(inside)):
                    break
                middle = Fraction((inside + outside) // 2) if is_integer else (inside + outside) / 2
                if failing := [cut for cut in cuts if not cut.margin({**values, name: middle}) >= 0]:
                    outside, cuts = middle, failing
                else:
                    inside = middle
            found, moved, bad = Estimate(inside, cuts[0].constraint.step), abs(bad - inside), inside
            if inside == good or moved <= _SETTLED * abs(inside):
                break
        if found:
            return found
        good = rung
    return None
