"""The lesson "Algorithmic stability and generalization", with a module for each part."""

from proofsteps.stability_lesson import conventions, example, exercise, lab, mean_predictor
from proofsteps.stability_lesson.lesson import proof

__all__ = ["conventions", "example", "exercise", "lab", "mean_predictor", "proof"]
