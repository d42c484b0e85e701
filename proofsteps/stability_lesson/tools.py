"""A sum in which one term may be larger than the rest, as after one example is replaced."""

from checkers import by
from proofsteps.stability_lesson.lesson import TOOLS, proof

proof.section(TOOLS)

_hit = proof.define("hit(s, j)", "ite(j == s, 1, 0)")
_SINGLE = "sum(hit(s, j), j, 1, n)"
_single = proof.step(
    "one-index",
    f"{_SINGLE} == ite(1 <= s <= n, 1, 0)",
    given=["n >= 0"],
    using=[_hit, by.last_term(_SINGLE)],
    induction=("n", 0),
)

proof.function("change(j)")
_EACH = "forall(abs(change(j)) <= ite(j == s, y, x), j, 1, n)"
_BOUNDS = "sum(x + (y - x)*hit(s, j), j, 1, n)"
one_larger = proof.step(
    "one-larger-term",
    "abs(sum(change(j), j, 1, n)) <= (n - 1)*x + y",
    given=["1 <= s <= n", _EACH],
    using=[
        by.member(_EACH, j="j"),
        _hit,
        _single,
        by.termwise(f"sum(change(j), j, 1, n) <= {_BOUNDS}"),
        by.termwise(f"sum(-change(j), j, 1, n) <= {_BOUNDS}"),
    ],
)
