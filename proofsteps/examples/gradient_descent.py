"""Gradient descent converges linearly on a function that lies between two quadratics at each point."""

from checkers import Proof

proof = Proof("Gradient descent, smooth and strongly convex")
proof.fix("alpha, beta: real", "x1, xs: vector")
proof.variables("t: int", "u, y: vector", f="vector -> real")
proof.let("gap(u, y)", "f(y) - f(u) - inner(grad(f, u), y - u)")
proof.assume("0 < alpha <= beta", "differentiable(f)")
proof.assume("forall(forall(alpha/2*norm(y - u)^2 <= gap(u, y) <= beta/2*norm(y - u)^2, y), u)")

proof.recurrence("x(1) == x1", "x(t + 1) == x(t) - grad(f, x(t))/beta")
proof.let("g(t)", "grad(f, x(t))")
proof.define("D(t)", "norm(x(t) - xs)^2", given=["t >= 1"])
proof.let("model", "inner(g(t), x(t + 1) - x(t)) + beta/2*norm(x(t + 1) - x(t))^2")
proof.let("gain", "norm(g(t))^2/(2*beta)")

with proof.assuming("t >= 1"):
    upper = proof.step("upper", "f(x(t + 1)) - f(x(t)) <= model", refs="1")
    update = proof.step("update", "model == -gain", refs="2")
    lower = proof.step("lower", "f(x(t)) - f(y) <= inner(g(t), x(t) - y) - alpha/2*norm(x(t) - y)^2", refs="3")
    progress = proof.step(
        "progress",
        "f(x(t + 1)) - f(y) <= inner(g(t), x(t) - y) - gain - alpha/2*norm(x(t) - y)^2",
        using=[upper, update, lower],
        refs="4",
    )
    expand = proof.step("expand", "D(t + 1) == D(t) - 2/beta*inner(g(t), x(t) - xs) + norm(g(t))^2/beta^2", refs="6")

proof.assume("minimiser(f, xs)")
with proof.assuming("t >= 1"):
    angle = proof.step("angle", "inner(g(t), x(t) - xs) >= gain + alpha/2*D(t)", using=[progress], refs="5")
    shrink = proof.step("shrink", "D(t + 1) <= (1 - alpha/beta)*D(t)", using=[angle, expand], refs="7")

with proof.assuming("t >= 0"):
    unroll = proof.step("unroll", "D(t + 1) <= (1 - alpha/beta)^t*D(1)", using=[shrink], induction=("t", 0), refs="8")
    proof.step("rate", "D(t + 1) <= exp(-t*alpha/beta)*D(1)", using=[unroll], refs="9")
