"""Fast approximate numbers for proof search, counterexample search, pictures and the optimiser. None is trusted."""
