"""(14) and (15): the risk is L/2 for every sample, so the gap is a sum of three empirical means."""

from checkers import by
from proofsteps.sharp_tail import construction as learner
from proofsteps.sharp_tail import signs, stability
from proofsteps.sharp_tail.construction import PREDICTOR
from proofsteps.sharp_tail.paper import CENTERING, STANDING, proof

proof.section(CENTERING)

RAMP_MEAN = "sum(H(i), i, 1, n)/n"
MEMORY_MEAN = "sum(b(J(i))*Sigma(i), i, 1, n)/n"

_MEMORY, _SIGN = "average(b(J(n + 1))*Sigma(n + 1), n + 1)", "average(U(n + 1), n + 1)"
_centered = proof.step(
    "centered",
    f"average(H(n + 1), n + 1) == 0 and {_MEMORY} == 0 and {_SIGN} == 0",
    given=STANDING,
    using=[by.symmetry("average(H(n + 1), n + 1)", "X"), by.symmetry(_MEMORY, "Sigma"), by.symmetry(_SIGN, "U")],
    refs=["A.3"],
    title="Given the sample, each term is centered on a fresh input",
)
risk = proof.step(
    "risk",
    "R == L/2",
    given=STANDING,
    using=[
        learner.h,
        stability.bounded.at(z="n + 1"),
        _centered,
        by.termwise(f"R == average({PREDICTOR.format(z='n + 1')}, n + 1)"),
    ],
    refs=["(14)"],
)
gap = proof.step(
    "gap-identity",
    f"G == ramp_weight*{RAMP_MEAN} + {MEMORY_MEAN} + sign_weight*L*V(n)/n",
    given=STANDING,
    using=[
        learner.G,
        learner.R_S,
        learner.h,
        signs.V,
        risk,
        stability.bounded.at(z="i"),
        by.termwise(f"sum(loss(i), i, 1, n) == sum({PREDICTOR.format(z='i')}, i, 1, n)"),
    ],
    result=True,
    refs=["(15)"],
    title="The gap as three empirical means",
)
