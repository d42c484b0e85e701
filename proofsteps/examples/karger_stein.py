"""Recursive contraction finds a minimum cut of c edges with probability 4/(5k), in time of order n^2 log(n)."""

from checkers import Proof

proof = Proof("Karger-Stein recursive contraction", source="EcstasyH/AdvancedAlgorithm, lecture 2", auto=True)
proof.fix("c: int", "C: real")
proof.variables("i, j, k, m, n: int", "x: real", "T: real -> real")
proof.quantity("edges(i)", "the fewest edges on i vertices while the cut survives")
proof.quantity("success(k)", "the least chance of success on k levels")
proof.recurrence("p(1) == 1", "p(k + 1) == p(k) - p(k)^2/4")
proof.let("half(n)", "ceil(1 + n/sqrt(2))")
proof.let("B(x)", "2*C*x^2*log2(x)")

with proof.assuming("c >= 1"):
    proof.cite("degrees", "edges(i) >= i*c/2", ["i >= 2"], source="Each degree is at least c", refs="1")
    proof.step("once", "1 - c/edges(i) >= 1 - 2/i  # by 1", ["i >= 2"], refs="2")
    survival = """prod(1 - c/edges(i), i, m + 1, n) >= prod(1 - 2/i, i, m + 1, n)  # by 2
                                                    == m*(m - 1)/(n*(n - 1))"""
    proof.step("survival", survival, ["2 <= m <= n"], using=["degrees"], refs="3")
proof.step("half", "half(n) < n and half(n)*(half(n) - 1)/(n*(n - 1)) >= 1/2", ["n >= 7"], refs="4")

with proof.assuming("k >= 1"):
    tries = "success(1) == 1 and 1 - (1 - success(k)/2)^2 <= success(k + 1) <= 1"
    proof.cite("tries", tries, source="Two independent contractions, each surviving with probability 1/2")
    proof.step("range", "0 < p(k) <= 1", refs="6")
    proof.step("levels", "p(k) <= success(k) <= 1", using=["tries", "range"], induction=("k", 1), refs="5")
    proof.define("q(k)", "4/p(k) - 1", ["k >= 1"], using=["range"])
    proof.step("inverse", "q(1) == 3 and q(k + 1) == q(k) + 1 + 1/q(k)", using=["range"], refs="6")
    proof.step("unrolled", "q(k) == k + 2 + sum(1/q(i), i, 1, k - 1) >= k  # by 6", refs="7")
    proof.step("harmonic", "q(k) <= k + 2 + sum(1/i, i, 1, k - 1) <= k + 3 + log(k)", using=["unrolled"], refs="8")
    proof.step("rate", "4/(5*k) <= p(k) <= 4/k", using=["range", "unrolled", "harmonic"], refs="9")
    proof.step("found", "success(k) >= 4/(5*k)  # by 5 and 9", conclusion=True)

proof.assume("C > 0")
proof.step("recursion", "2*B(x/sqrt(2)) + C*x^2 <= B(x)", ["x > 6"], refs="10")
proof.step("small", "C <= B(x)", ["2 <= x <= 6"], refs="10")
proof.assume("forall(2 <= x <= 6 implies T(x) <= C, x)", "forall(x > 6 implies T(x) <= 2*T(x/sqrt(2)) + C*x^2, x)")
base = proof.step("base", "T(x) <= B(x)", ["2 <= x <= 6"], using=["small"])
climb = proof.step("climb", "T(x) <= B(x)", ["x > 6", "T(x/sqrt(2)) <= B(x/sqrt(2))"], using=["recursion"])
scale = proof.step("scale", "2 <= x/sqrt(2) <= 6*sqrt(2)^(j - 1) and j >= 1", ["j >= 0", "6 < x <= 6*sqrt(2)^j"])
given, cases = ["j >= 0", "2 <= x <= 6*sqrt(2)^j"], [step.when() for step in (base, climb, scale)]
scales = proof.step("scales", "T(x) <= B(x)", given, cases, induction=("j", 0), strong=True, refs="11")
proof.step("time", "T(x) <= B(x)", ["x >= 2"], using=[scales.at(j="ceil(2*log2(x))")], refs="11", conclusion=True)
