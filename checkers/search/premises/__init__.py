"""Finds the premises of a proof: instances of earlier steps, definitions and routine rules.

inference      the entry point: ever more premises, and ever stronger provers on the best of them
saturation, offers, indices     gathers premises, nearest to the claim first
patterns, matching     the instances of a step or a quantifier that speak of a given atom
algebra, indexed, events     the routine rules: for products; for sums and maxima; for probabilities and means
pool           the premises so far, what follows from them linearly, and the certificate for that
quantified     the named steps as forall hypotheses, for the theory of sums
advice         the hint for a step that fails
shapes         views of formulas that these share
"""
