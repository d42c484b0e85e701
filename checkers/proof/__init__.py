"""Proofs, steps and premises, and how they become obligations for the kernel. Trusted, so kept small.

A step holds for all values of its variables and for every outcome of the random sources. Each premise gives it a
fact at the price of conditions, which are proved from the step's hypotheses and the facts before it.
"""
