"""The lesson's parts and variables. It numbers nothing, so each part's short name serves as its label."""

from checkers import Proof

CONVENTIONS = "Replacement and deletion"
EXPECTED_GAP = "The expected gap"
HIGH_PROBABILITY = "The high-probability bound"
MEAN_PREDICTOR = "The mean predictor"
EXAMPLE = "The worked example"
LAB = "The lab"
EXERCISE = "The exercise"

proof = Proof(
    "Algorithmic stability and generalization",
    source="A public lesson of that title",
    labels=["Stability", "Expected gap", "High probability", "Mean predictor", "Example", "Lab", "Exercise"],
    sections=[CONVENTIONS, EXPECTED_GAP, HIGH_PROBABILITY, MEAN_PREDICTOR, EXAMPLE, LAB, EXERCISE],
)
step, define, assuming = proof.step, proof.define, proof.assuming

proof.variables("n, i, j, k, s: int", "beta, delta, sigma, p, u, v, w, x, y, z, Phi: real")


def rounds_to(quantity: str, printed: str) -> str:
    """The claim that the quantity is within half a unit of the decimal's last digit."""
    return f"abs({quantity} - {printed}) <= 5e-{len(printed.partition('.')[2]) + 1}"
