"""Massart's lemma: the mean of the largest of K sums of fair signs."""

from checkers import Proof

proof = Proof("Massart's finite-class lemma")
proof.fix("n, K: int", "M: real")
proof.variables("i, h: int", "t, s: real", a="int, int -> real")
proof.source("sigma(i)", "sign")
proof.assume("n >= 1", "K >= 1", "M > 0", "forall(sum(a(h, i)^2, i, 1, n)/n <= M^2, h, 1, K)")
proof.let("W(h)", "sum(sigma(i)*a(h, i), i, 1, n)/n")
proof.let("R", "E(maxof(W(h), h, 1, K))")

with proof.assuming("t > 0"):
    proof.step("jensen", "exp(t*R) <= E(exp(t*maxof(W(h), h, 1, K)))", refs="1")
    proof.step("increasing", "exp(t*maxof(W(h), h, 1, K)) == maxof(exp(t*W(h)), h, 1, K)", refs="2")
    proof.step("union", "E(maxof(exp(t*W(h)), h, 1, K)) <= sum(E(exp(t*W(h))), h, 1, K)", refs="3")
    proof.step("one-sign", "E(exp(s*sigma(i))) == cosh(s) <= exp(s^2/2)", refs="4")
    proof.step("product", "E(exp(t*W(h))) == prod(E(exp(t*sigma(i)*a(h, i)/n)), i, 1, n)", refs="5")
    chain = "E(exp(t*W(h))) <= exp(t^2*sum(a(h, i)^2, i, 1, n)/(2*n^2)) <= exp(t^2*M^2/(2*n))"
    proof.step("mgf", chain, ["1 <= h <= K"], ["one-sign", "product"], refs="6")
    chain = """
        exp(t*R) <= E(maxof(exp(t*W(h)), h, 1, K))  # jensen, increasing
                 <= sum(E(exp(t*W(h))), h, 1, K)    # union
                 <= K*exp(t^2*M^2/(2*n))            # mgf
    """
    proof.step("together", chain, refs="7")
    bound = proof.step("logarithms", "R <= log(K)/t + t*M^2/(2*n)", using=["together"], refs="8")

proof.step("alone", "R == E(W(1)) == 0", ["K == 1"])
best = bound.at(t="sqrt(2*n*log(K))/M").when("K >= 2")
proof.step("theorem", "R <= M*sqrt(2*log(K)/n)", using=[best, proof.steps["alone"].when()], refs="9", conclusion=True)
