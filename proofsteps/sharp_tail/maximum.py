"""Lemma 3 and A.2: the symmetrized maximum, for any number of groups of any sizes."""

from checkers import Premise, by
from proofsteps.sharp_tail.paper import A2, CENTERING, proof

proof.section(A2)

proof.function("size(k)", integer=True, title="The number of coordinates in group k")
proof.function("alpha(k, j)", title="The vector a of Lemma 3")
proof.function("beta(k, j)", title="The vector a' of Lemma 3")
proof.function("epsilon(k, j)", title="The sign vector x of Lemma 3")


def _maximum(term: str) -> str:
    return f"maxof(maxof({term}, j, 1, size(k)), k, 0, c)"


def _M(amplitude: str, sign: str = "") -> str:
    return _maximum(f"{amplitude}(k, j)*({sign}epsilon(k, j))")


def _H(amplitude: str, flip: str = "") -> str:
    return f"({_M(amplitude, flip)} - {_M(amplitude, '-' + flip)})"


_NORM = _maximum("abs(alpha(k, j))")
_DISTANCE = _maximum("abs(alpha(k, j) - beta(k, j))")
_SIZES = "forall(size(k) >= 1, k, 0, c)"
_SIGNS = "forall(forall(epsilon(k, j) == 1 or epsilon(k, j) == -1, j, 1, size(k)), k, 0, c)"
_VECTORS = ["c >= 0", _SIZES, _SIGNS]


def _coordinate(k: str, j: str, *maxima: str) -> list[Premise]:
    return [by.member(_SIZES, k=k), *(by.member(whole, k=k, j=j) for whole in (_SIGNS, *maxima))]


_range = proof.step(
    "maximum-range",
    f"abs({_M('alpha')}) <= {_NORM}",
    given=_VECTORS,
    using=[
        *_coordinate("k", "j", _NORM),
        by.bounded(f"{_M('alpha')} <= {_NORM}"),
        *_coordinate("0", "1", _NORM, _M("alpha")),
    ],
    refs=["A.2"],
)
_lipschitz = proof.step(
    "maximum-lipschitz",
    f"abs({_M('alpha')} - {_M('beta')}) <= {_DISTANCE}",
    given=_VECTORS,
    using=[
        *_coordinate("k", "j", _DISTANCE, _M("alpha"), _M("beta")),
        by.bounded(f"{_M('alpha')} <= {_M('beta')} + {_DISTANCE}"),
        by.bounded(f"{_M('beta')} <= {_M('alpha')} + {_DISTANCE}"),
    ],
    refs=["A.2"],
)

proof.section(CENTERING)

lemma3 = proof.step(
    "lemma3",
    f"{_H('alpha', '-')} == -{_H('alpha')}"
    f" and abs{_H('alpha')} <= 2*{_NORM}"
    f" and abs({_H('alpha')} - {_H('beta')}) <= 2*{_DISTANCE}",
    given=_VECTORS,
    using=[
        by.member(_SIGNS, k="k", j="j"),
        _range,
        _range.at(epsilon="-epsilon(k, j)"),
        _lipschitz,
        _lipschitz.at(epsilon="-epsilon(k, j)"),
    ],
    result=True,
    refs=["Lemma 3", "(13)"],
    title="Symmetrized maximum",
    notes=["Proved for all vectors: the paper's hypothesis that they are nonnegative is not needed."],
)
