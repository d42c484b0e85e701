"""The library of textbook facts, for a step's `using` list: `facts.markov.at(Y="X^2", t="4")`."""

from checkers.proof.library.normal import berry_esseen, normal_bounds, normal_cdf
from checkers.proof.library.probability import (
    bernstein,
    binomial_expectation,
    binomial_law,
    chebyshev,
    chernoff,
    chernoff_lower,
    chernoff_upper,
    hoeffding,
    markov,
    paley_zygmund,
    sign_sum_law,
)
from checkers.proof.library.samples import exchangeability, known_factor, mcdiarmid, total_expectation

__all__ = [
    "bernstein",
    "berry_esseen",
    "binomial_expectation",
    "binomial_law",
    "chebyshev",
    "chernoff",
    "chernoff_lower",
    "chernoff_upper",
    "exchangeability",
    "hoeffding",
    "known_factor",
    "markov",
    "mcdiarmid",
    "normal_bounds",
    "normal_cdf",
    "paley_zygmund",
    "sign_sum_law",
    "total_expectation",
]
