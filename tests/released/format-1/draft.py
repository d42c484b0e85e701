"""A proof file for the first release. The files beside it are what that release stored for it."""

from checkers import Proof, by, facts

proof = Proof("Written for the first release", labels=["(1)", "(2)"])
proof.constant("share", "1/4", "the slope")
proof.constant("least", 16, integer=True)
proof.variables(x="real", t="real", n="int", i="int", norm="real", zeta="real", O="real")
proof.source("X(i)", "sign")
proof.function("Gamma(x)")
proof.quantity("T(n)", "the running time")

total = proof.define("S", "sum(X(i), i, 1, n)", given=["n >= 1"])
proof.define("inverse(x)", "1/(x^2 + 1)")
tangent = proof.step("tangent", "log(x) <= share*x + 1", given=["x > 0"], refs=["(1)"])
proof.step("size", "log(n) + 3 <= n/2", given=["n >= least"], using=[tangent.at(x="n")], refs=["(2)"])
proof.step("words", "norm^2 + zeta^2 + O^2 + Gamma(x)^2 >= 0")
proof.step("series", "sum(1/2^i, i, 0, oo) <= 2")
start = proof.cite("start", "T(0) == 0", source="a book")
rule = proof.cite("rule", "T(n) <= T(n - 1) + 2", given=["n >= 1"], source="a book")
proof.step("linear", "T(n) <= 2*n", given=["n >= 0"], using=[start, rule.when()], induction=("n", 0))
proof.step("bound", "S <= n", given=["n >= 1"], using=[total, by.termwise("S <= sum(1, i, 1, n)")])
proof.step(
    "tail",
    "P(S >= t) <= exp(-t^2/(2*n))",
    given=["n >= 1", "t >= 0"],
    using=[total, facts.hoeffding.at(Y="X(i)", m="n", a=-1, b=1)],
    conclusion=True,
)
proof.test("small", "E(S^2) == n", given=["n >= 1"], instances=[{"n": 3}])
