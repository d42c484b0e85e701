"""The library of textbook facts, for a step's `using` list: `facts.markov.at(Y="X^2", t="4")`."""

from checkers.proof.library.probability import hoeffding, markov, paley_zygmund, sign_sum_law

__all__ = ["hoeffding", "markov", "paley_zygmund", "sign_sum_law"]
