"""The rules of inference that a step's `using` list can name, as in `by.independent("A", "B")`."""

from checkers.proof.events import (
    certain,
    complement,
    disjoint,
    equivalent,
    inclusion,
    independent,
    symmetry,
    uniform,
    union_bound,
)
from checkers.proof.indexed import (
    bounded,
    first_term,
    last_term,
    member,
    partial_sum,
    shift,
    split,
    telescope,
    termwise,
)
from checkers.proof.logic import cases, have

__all__ = [
    "bounded",
    "cases",
    "certain",
    "complement",
    "disjoint",
    "equivalent",
    "first_term",
    "have",
    "inclusion",
    "independent",
    "last_term",
    "member",
    "partial_sum",
    "shift",
    "split",
    "symmetry",
    "telescope",
    "termwise",
    "uniform",
    "union_bound",
]
