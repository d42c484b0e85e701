"""What the random tests share: running a property, and finding that a goal is false."""

from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from checkers.kernel.certificate import Rejected
from checkers.kernel.intervals import Undecided
from tests.soundness.cases import SCALE, count, seeds
from tests.soundness.oracle import Oracle, Unsure

GRID = {"int": [0, 1, 2, 3, -1], "real": [Fraction(x) for x in (0, 1, "1/2", -1, 2, "3/2", "-1/2")]}


def is_false(claim):
    """A malformed goal counts, since no rule accepts one."""
    if not all(t.is_formula for t in claim.terms):
        return True
    for values in islice(product(*(GRID[v.op] for v in claim.variables)), 400):
        with suppress(Unsure):
            if not Oracle(dict(zip(claim.variables, values, strict=True))).truth(claim.formula):
                return True
    return False


def holds_on_random_cases(name, quick, check, share=0.5):
    """`check` asserts the property, and returns whether the case put it to the test."""
    checked = 0
    for rng in seeds(name, quick):
        with suppress(Unsure, Undecided, Rejected):
            checked += bool(check(rng))
    count(name, checked, share * quick * SCALE)
