"""Finds the premises of a proof: instances of earlier steps, definitions and routine rules.

inference      the entry point: ever more premises, and ever stronger provers on the best of them
saturation, offers, indices, ranking     gathers premises, nearest to the claim first
catalogue, patterns, matching     the instances of a step or a quantifier that speak of a given atom
algebra, events     the routine rules for products of bounds, and for probabilities and means
indexed, termwise, closed_forms     those for sums, products and maxima
pool           the premises so far, what follows from them linearly, and the certificate for that
quantified     the named steps as forall hypotheses, for the theory of sums
advice         the hint for a step that fails
shapes         views of formulas that these share
"""
