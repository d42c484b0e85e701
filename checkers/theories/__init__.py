"""The operators and axioms of each part of mathematics. Trusted. Importing this fills the kernel's tables."""

from checkers.theories import (  # noqa: F401
    asymptotics,
    boundedness,
    calculus,
    conditioning,
    convexity,
    definitions,
    elementary,
    independence,
    interpretation,
    laws,
    limits,
    logic,
    probability,
    rows,
    special,
    sums,
    vectors,
)
