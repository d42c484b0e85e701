"""Counterexample search: a point where a goal's hypotheses hold and its claim fails, with a certificate.

hunt, descent     simple points, random points, corners and minimisation
polish       from a counterexample to a simpler one
doubt        numerical tests of a guess
models       points from z3
confirm      from a point to a certificate
finder       the order in which all this is tried
"""
