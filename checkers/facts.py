"""The library of textbook facts, for a step's `using` list: `facts.markov.at(Y="X^2", t="4")`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from checkers.proof.library.binomial import binomial_expectation, binomial_law, sign_sum_law
    from checkers.proof.library.concentration import bernstein, chernoff_lower, chernoff_upper, hoeffding
    from checkers.proof.library.martingales import azuma
    from checkers.proof.library.normal import berry_esseen, normal_bounds, normal_cdf
    from checkers.proof.library.samples import exchangeability, known_factor, mcdiarmid, total_expectation
    from checkers.proof.library.single import chebyshev, chernoff, markov, paley_zygmund

__all__ = [
    "azuma",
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
# A module's proofs are read only when one of its facts is asked for.
_HOMES = {
    "azuma": "martingales",
    **dict.fromkeys(["binomial_expectation", "binomial_law", "sign_sum_law"], "binomial"),
    **dict.fromkeys(["bernstein", "chernoff_lower", "chernoff_upper", "hoeffding"], "concentration"),
    **dict.fromkeys(["berry_esseen", "normal_bounds", "normal_cdf"], "normal"),
    **dict.fromkeys(["exchangeability", "known_factor", "mcdiarmid", "total_expectation"], "samples"),
    **dict.fromkeys(["chebyshev", "chernoff", "markov", "paley_zygmund"], "single"),
}


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'checkers.facts' has no attribute '{name}'")
        return getattr(import_module(f"checkers.proof.library.{_HOMES[name]}"), name)
