"""With a convex Lipschitz loss and a ridge penalty, changing one example changes each loss by O(1/n)."""

from checkers import Proof

proof = Proof("Regularised empirical risk minimisation is stable")
proof.fix("n, j: int", "lam, G: real", "w, w', z': vector")
proof.variables("i: int", "u, z: vector", l="vector, vector -> real", S="int -> vector")
proof.assume("lam > 0", "1 <= j <= n")
proof.assume("forall(convex(l(u, z), u) and lipschitz(l(u, z), u, G), z)")

# The second sample has z' in place of S(j).
proof.define("F(u)", "sum(l(u, S(i)), i, 1, n)/n + lam/2*norm(u)^2")
proof.define("F'(u)", "sum(l(u, ite(i == j, z', S(i))), i, 1, n)/n + lam/2*norm(u)^2")
proof.let("d", "norm(w - w')")
proof.let("swap", "(l(w', S(j)) - l(w, S(j)) + l(w, z') - l(w', z'))/n")

strong = proof.step("strong", "strongly_convex(F, lam) and strongly_convex(F', lam)", refs="1")
cancel = proof.step("cancel", "F(u) - F'(u) == (l(u, S(j)) - l(u, z'))/n", refs="3")

proof.assume("minimiser(F, w)", "minimiser(F', w')")
growth = proof.step("growth", "F(w') - F(w) >= lam/2*d^2 and F'(w) - F'(w') >= lam/2*d^2", using=[strong], refs="2")
added = proof.step("added", "lam*d^2 <= swap", using=[growth, cancel], refs="4")
near = proof.step("near", "abs(l(w, z) - l(w', z)) <= G*d")
slope = proof.step("slope", "lam*d^2 <= 2*G*d/n", using=[added, near.at(z="S(j)"), near.at(z="z'")], refs="5")
close = proof.step("close", "d <= 2*abs(G)/(lam*n)", using=[slope], refs="6")  # in dimension 0, G may be < 0
proof.step("stable", "abs(l(w, z) - l(w', z)) <= G*d <= 2*G^2/(lam*n)", using=[near, close], refs="7")
