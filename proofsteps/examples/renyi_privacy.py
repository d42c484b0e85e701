"""A bound on the Rényi divergence gives (eps, delta)-privacy, and so does Gaussian noise."""

from checkers import Proof

proof = Proof("From Rényi privacy to approximate privacy")
proof.variables("y, z, m, alpha, eps, tau, sigma, D, delta: real", p="real -> real", q="real -> real", S="real -> real")
proof.let("mass(m)", "exp((1 - alpha)*m) - exp(eps - alpha*m)")
proof.let("shape(m)", "alpha*exp((1 - alpha)*m) - (alpha - 1)*exp(-alpha*m)")
proof.let("top", "eps - log(1 - 1/alpha)")
proof.let("c", "exp((1 - alpha)*eps)*(1 - 1/alpha)^alpha/(alpha - 1)")
proof.let("Z(y)", "log(p(y)/q(y))")
proof.let("rho", "D^2/(2*sigma^2)")
proof.let("N(y, m)", "exp(-(y - m)^2/(2*sigma^2))/sqrt(2*pi*sigma^2)")
total = "integral({}, y, -oo, oo)".format
P, Q, renyi = total("S(y)*p(y)"), total("S(y)*q(y)"), total("p(y)^alpha*q(y)^(1 - alpha)")
excess, moment = total("p(y)*max(0, 1 - exp(eps - Z(y)))"), total("p(y)*exp((alpha - 1)*Z(y))")
proof.assume("forall(0 <= S(y) <= 1, y)")  # S is the event's indicator

with proof.assuming("alpha > 1", "eps >= 0"):
    height = proof.step("height", "mass(top) == c", refs="6")
    bump = proof.step("bump", "shape(m) <= 1")
    peak = proof.step("peak", "mass(z) == c*shape(z - top) <= c == mass(top)", using=[bump.at(m="z - top")], refs="5")
    hinge = proof.step("hinge", "max(0, 1 - exp(eps - z)) <= c*exp((alpha - 1)*z)", using=[peak, height], refs="7")
    densities = "forall(p(y) > 0, y)", "forall(q(y) > 0, y)", f"{total('p(y)')} == 1", f"{total('q(y)')} == 1"
    with proof.assuming(*densities, f"converges({P})", f"converges({Q})", f"{renyi} <= exp((alpha - 1)*tau)"):
        proof.step("change", f"{Q} == {total('p(y)*S(y)*exp(-Z(y))')}", refs="1")
        weighted = total("p(y)*S(y)*(1 - exp(eps - Z(y)))")
        linear = proof.step("linear", f"{P} - exp(eps)*{Q} == {weighted}", refs="2")
        above = proof.step("above", f"{weighted} <= {excess}", refs="3")
        order = proof.step("order", f"{moment} == {renyi} <= exp((alpha - 1)*tau)", refs="4")
        chain = f"{P} - exp(eps)*{Q} <= {excess} <= c*{moment} <= c*exp((alpha - 1)*tau)"
        general = proof.step("general", chain, using=[linear, above, order, hinge], refs="8")
    small = proof.step("small", "c*exp((alpha - 1)*tau) <= exp((alpha - 1)*(tau - eps))", refs="11")

first, second = total("S(y)*N(y, 0)"), total("S(y)*N(y, D)")
measurable = f"converges({first})", f"converges({second})"
proof.assume("sigma > 0")
unit = proof.step("unit", f"{total('N(y, m)')} == 1")
with proof.assuming("alpha > 1"):
    mixed = "N(y, 0)^alpha*N(y, D)^(1 - alpha)"
    proof.step("square", f"{mixed} == exp(alpha*(alpha - 1)*rho)*N(y, (1 - alpha)*D)", refs="9")
    divergence = proof.step("divergence", f"{total(mixed)} == exp(alpha*(alpha - 1)*rho)", refs="10")
    facts = unit.at(m="0"), unit.at(m="D"), divergence, general.at(p="N(x, 0)", q="N(x, D)", tau="alpha*rho")
    with proof.assuming("eps >= 0", *measurable):
        bound = f"{first} <= exp(eps)*{second} + exp((alpha - 1)*(alpha*rho - eps))"
        noise = proof.step("noise", bound, using=[*facts, small.at(tau="alpha*rho")])

proof.assume("D != 0", "0 < delta < 1", "eps == rho + 2*sqrt(rho*log(1/delta))", *measurable)
best = noise.at(alpha="1 + sqrt(log(1/delta)/rho)")
proof.step("gaussian", f"{first} <= exp(eps)*{second} + delta", using=[best], refs="12")
