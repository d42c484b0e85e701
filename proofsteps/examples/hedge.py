"""The regret of exponential weights over d experts and T rounds, for losses z(t, j) >= 0."""

from checkers import Proof

proof = Proof("The regret of Hedge", source="Percy Liang's CS229T notes, Theorem egLocalNorms", auto=True)
proof.fix("d, T: int", "eta: real")
proof.variables("t, s, j, u: int", "a: real", "z: int, int -> real")
proof.assume("d >= 1", "T >= 1", "eta > 0", "forall(forall(z(t, j) >= 0, j, 1, d), t, 1, T)")
proof.define("L(t, j)", "sum(z(s, j), s, 1, t - 1)")
proof.define("W(t)", "sum(exp(-eta*L(t, j)), j, 1, d)")
proof.define("w(t, j)", "exp(-eta*L(t, j))/W(t)")
proof.define("m(t)", "sum(w(t, j)*z(t, j), j, 1, d)")
proof.define("v(t)", "sum(w(t, j)*z(t, j)^2, j, 1, d)")
proof.let("regret", "sum(m(t), t, 1, T) - sum(z(t, u), t, 1, T)")

proof.step("weights", "W(t) > 0 and w(t, u) > 0 and sum(w(t, j), j, 1, d) == 1", refs="1")
with proof.assuming("1 <= t <= T"):
    proof.step("ratio", "W(t + 1)/W(t) == sum(w(t, j)*exp(-eta*z(t, j)), j, 1, d)", refs="2")
proof.step("parabola", "exp(-a) <= 1 - a + a^2", ["a >= 0"], refs="3")
with proof.assuming("1 <= t <= T"):
    proof.step("shrink", "W(t + 1)/W(t) <= 1 - eta*m(t) + eta^2*v(t)  # by 1, 2 and 3", refs="4")
    proof.step("round", "log(W(t + 1)) - log(W(t)) <= -eta*m(t) + eta^2*v(t)  # by 4", refs="5")
proof.step("start", "W(1) == d", refs="6")
upper = "log(W(T + 1)) - log(d) <= -eta*sum(m(t), t, 1, T) + eta^2*sum(v(t), t, 1, T)  # telescope 5, with 6"
proof.step("upper", upper, refs="7")

proof.assume("1 <= u <= d")
proof.step("lower", "log(W(T + 1)) >= -eta*sum(z(t, u), t, 1, T)  # keep one term", refs="8")
proof.step("general", "regret <= log(d)/eta + eta*sum(v(t), t, 1, T)  # by 7 and 8", refs="9", conclusion=True)

proof.assume("forall(forall(z(t, j) <= 1, j, 1, d), t, 1, T)", "d >= 2", "eta == sqrt(log(d)/T)")
proof.step("tuned", "regret <= 2*sqrt(T*log(d))  # by 9 and 1", refs="10", conclusion=True)
