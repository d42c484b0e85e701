"""The paper "The Sharp Tail of Uniform Stability", with a module for each part of the argument."""

from proofsteps.sharp_tail import central_range, corollary, picture, side_claims
from proofsteps.sharp_tail.audit import steps as audits
from proofsteps.sharp_tail.paper import proof

__all__ = ["audits", "central_range", "corollary", "picture", "proof", "side_claims"]
