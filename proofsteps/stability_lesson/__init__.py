"""The lesson "Algorithmic stability and generalization", with a module for each part, in its order."""

from importlib import import_module

from proofsteps.stability_lesson.lesson import proof

for _part in ("conventions", "expected_gap", "high_probability", "mean_predictor", "example", "exercise", "lab"):
    import_module(f"{__name__}.{_part}")

__all__ = ["proof"]
