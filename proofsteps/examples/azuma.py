"""The Azuma-Hoeffding inequality. F(i) holds all that is known at time i."""

from checkers import Proof

proof = Proof("The Azuma-Hoeffding inequality")
proof.fix("n: int")
proof.variables("i, k: int", "t, x, b, s, a: real", "D, F: int -> random", "c: int -> real")
proof.let("S(k)", "sum(D(i), i, 1, k)")
proof.let("V(k)", "sum(c(i)^2, i, 1, k)")

proof.step("chord", "exp(t*x) <= cosh(t*b) + x/b*sinh(t*b)", ["abs(x) <= b", "b > 0"], refs="1")
proof.step("cosh", "cosh(s) <= exp(s^2/2)", refs="2")

proof.assume("n >= 1", "forall(known(D(i), F(i)) and known(F(i - 1), F(i)), i, 1, n)")
proof.assume("forall(conditional(D(i), F(i - 1)) == 0, i, 1, n)", "forall(abs(D(i)) <= c(i), i, 1, n)")
proof.assume("forall(c(i) > 0, i, 1, n)")
proof.let("Next(k)", "conditional(exp(t*D(k)), F(k - 1))")

proof.step("adapted", "known(S(k), F(k))", ["0 <= k <= n"], induction=("k", 0))
with proof.assuming("1 <= k <= n"):
    chord = proof.steps["chord"].at(x="D(k)", b="c(k)").when()
    proof.step("one-step", "Next(k) <= cosh(t*c(k)) <= exp(t^2*c(k)^2/2)", using=[chord, "cosh"], refs="3")
    past = proof.steps["adapted"].at(k="k - 1")
    proof.step("tower", "E(exp(t*S(k))) == E(exp(t*S(k - 1))*Next(k))", using=[past], refs="4")
    proof.step("growth", "E(exp(t*S(k))) <= exp(t^2*c(k)^2/2)*E(exp(t*S(k - 1)))", using=["one-step", "tower"])
    proof.step("exponents", "exp(t^2*c(k)^2/2)*exp(t^2*V(k - 1)/2) == exp(t^2*V(k)/2)")
proof.step("start", "E(exp(t*S(k))) == 1 == exp(t^2*V(k)/2)", ["k == 0"])
cases = [proof.steps[id].when() for id in ("start", "growth", "exponents")]
mgf = proof.step("mgf", "E(exp(t*S(k))) <= exp(t^2*V(k)/2)", ["0 <= k <= n"], cases, induction=("k", 0), refs="5")
chain = "P(S(n) >= a) <= exp(-t*a)*E(exp(t*S(n))) <= exp(-t*a + t^2*V(n)/2)"
markov = proof.step("markov", chain, ["t >= 0"], [mgf.at(k="n")], refs="6")
positive = proof.step("positive", "V(n) > 0")
claim = "P(S(n) >= a) <= exp(-a^2/(2*V(n)))"
proof.step("theorem", claim, ["a >= 0"], [positive, markov.at(t="a/V(n)")], refs="7", conclusion=True)
