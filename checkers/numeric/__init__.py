"""Fast approximate numbers for proof search, counterexample search, pictures and the optimiser. None is trusted.

operations, binders    each operator on balls; estimates of sums and series
evaluate, margins      terms compiled for one point after another; how far a formula is from failing
roots, solve           an equation, or a relation, solved for one variable
samples                points that cover a range, and the values of terms at all of them
space, candidates      a range as bounds on each variable in turn; values worth trying
chart                  points that keep their place in a range while constants move
symbolic, precise      sympy and mpmath
"""
