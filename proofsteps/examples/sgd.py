"""Stochastic subgradient descent on a convex risk R, with one fresh example xi(t) for each step."""

from checkers import Proof, by

proof = Proof("SGD, convex with bounded subgradients")
proof.fix("T: int", "L: real", "x1, xs: vector")
proof.variables("t, s: int", "u, w: vector", "z, r, b: real", eta="int -> real")
proof.variables(f="real, vector -> real", G="real, vector -> vector")
proof.source("xi(t)")
proof.define("R(w)", "E(f(xi(1), w))")
proof.recurrence("x(1) == x1", "x(t + 1) == x(t) - eta(t)*G(xi(t), x(t))")
proof.let("g(t)", "G(xi(t), x(t))")
proof.define("D(t)", "norm(x(t) - xs)^2", given=["t >= 1"])
proof.let("D1", "norm(x1 - xs)^2")
proof.let("H", "sum(eta(t), t, 1, T)")
proof.let("Q", "sum(eta(t)^2, t, 1, T)")
proof.let("mean", "sum(eta(t)*x(t), t, 1, T)/H")
proof.assume("T >= 1", "forall(eta(t) > 0, t, 1, oo)", "forall(integrable(f(xi(1), w)), w)")
proof.assume("forall(convex(f(z, w), w) and forall(subgradient(f(z, w), w, u, G(z, u)) and norm(G(z, u)) <= L, u), z)")

rise = proof.step("rise", "f(z, u) - f(z, w) <= inner(G(z, u), u - w) <= L*norm(u - w)")
risk = proof.step("risk", "R(u) - R(w) <= L*norm(u - w)", using=rise.at(z="xi(1)"))
proof.let("steep(r)", "forall(forall(r <= L*norm(u - w), w), u)")
rises = proof.step("rises", "forall(steep(f(z, u) - f(z, w)), z) and steep(R(u) - R(w))", using=[rise, risk])
finite = proof.step("slopes", "forall(lipschitz(f(z, w), w, L), z) and lipschitz(R, L)", using=rises)  # finite means

with proof.assuming("t >= 1"):
    proof.step("expand", "D(t + 1) == D(t) - 2*eta(t)*inner(g(t), x(t) - xs) + eta(t)^2*norm(g(t))^2", refs="1")
    proof.step("below", "inner(g(t), x(t) - xs) >= f(xi(t), x(t)) - f(xi(t), xs)", refs="2")
    claim = "D(t) - D(t + 1) >= 2*eta(t)*(f(xi(t), x(t)) - f(xi(t), xs)) - eta(t)^2*L^2"
    proof.step("progress", claim, using=["expand", "below"], refs="3")
    past = proof.step("past", "known(x(t), history(xi(s), s, 1, t - 1))", induction=("t", 1))
    proof.step("fresh", "E(f(xi(t), x(t))) == E(R(x(t))) and E(f(xi(t), xs)) == R(xs)", using=[past, finite], refs="4")
    claim = "E(D(t)) - E(D(t + 1)) >= 2*eta(t)*(E(R(x(t))) - R(xs)) - eta(t)^2*L^2"
    proof.step("mean-progress", claim, using=["progress", "fresh"], refs="5")
ends = proof.step("ends", "D(1) == D1 and D(T + 1) >= 0")
chain = "2*sum(eta(t)*(E(R(x(t))) - R(xs)), t, 1, T) - L^2*Q <= sum(E(D(t)) - E(D(t + 1)), t, 1, T)"
proof.step("telescope", chain + " == E(D(1)) - E(D(T + 1)) <= D1", using=["mean-progress", ends, finite], refs="6")
chain = "R(b*u + (1 - b)*w) <= E(b*f(xi(1), u) + (1 - b)*f(xi(1), w)) == b*R(u) + (1 - b)*R(w)"
chords = proof.step("chords", chain, ["0 <= b <= 1"])
each = by.have("forall(forall(forall(0 <= b <= 1 implies R(b*u + (1 - b)*w) <= b*R(u) + (1 - b)*R(w), b), w), u)")
proof.step("convex", "convex(R(w), w) and H > 0", using=[chords.when(), each])
proof.step("jensen", "H*R(mean) <= sum(eta(t)*R(x(t)), t, 1, T)", using=["convex"], refs="7")
chain = "H*E(R(mean)) <= E(sum(eta(t)*R(x(t)), t, 1, T)) == sum(eta(t)*E(R(x(t))), t, 1, T)"
proof.step("mean-jensen", chain, using=["jensen", finite])
claim = "E(R(mean)) - R(xs) <= (D1 + L^2*Q)/(2*H)"
proof.step("general", claim, using=["convex", "telescope", "mean-jensen"], refs="8", conclusion=True)
proof.assume("r > 0", "L > 0", "D1 == r^2", "forall(eta(t) == r/(L*sqrt(T)), t, 1, T)")
proof.step("totals", "H == r*sqrt(T)/L and Q == r^2/L^2")
proof.step("rate", "E(R(mean)) - R(xs) <= r*L/sqrt(T)", using=["totals", "general"], refs="9", conclusion=True)
