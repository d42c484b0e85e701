"""Counterexample search: a point where a goal's hypotheses hold and its claim fails, with a certificate.

numeric      approximate values and margins
solving      a relation solved for one variable
space        the hypotheses as a range for each variable in turn
candidates   values worth trying
hunt, descent     simple points, random points and minimisation
models       points from z3
confirm      from a point to a certificate
finder       the order in which all this is tried
"""
