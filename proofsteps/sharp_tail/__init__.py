"""The paper "The Sharp Tail of Uniform Stability", with a module for each part of the argument, in its order."""

from importlib import import_module

from proofsteps.sharp_tail.paper import proof

_ARGUMENT = ("signs", "construction", "banks", "stability", "clean_gap", "sampling", "theorem", "corollary")
for _part in (*_ARGUMENT, "central_range", "side_claims", "audit.steps", "picture"):
    import_module(f"{__name__}.{_part}")

__all__ = ["proof"]
