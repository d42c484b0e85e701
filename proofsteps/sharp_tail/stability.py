"""Section 4, A.2 and A.3: the symmetrized maximum; the learner is stable, bounded and centered."""

from checkers import by
from proofsteps.sharp_tail.paper import A2, A3, CENTERING, STANDING, assuming, proof, step

proof.section(A2)
proof.function("size(k)", integer=True, title="The number of coordinates in group k")
proof.function("alpha(k, j)", title="The vector a of Lemma 3")
proof.function("beta(k, j)", title="The vector a' of Lemma 3")
proof.function("epsilon(k, j)", title="The sign vector x of Lemma 3")
proof.let("largest(u)", "maxof(maxof(u, j, 1, size(k)), k, 0, c)")
proof.let("M(u, v)", "largest(u(k, j)*v)")
proof.let("Sym(u, v)", "M(u, v) - M(u, -v)")
proof.let("signs", "epsilon(k, j)")
proof.let("distance", "largest(abs(alpha(k, j) - beta(k, j)))")

with assuming("c >= 0", "forall(size(k) >= 1, k, 0, c)", "forall(forall(abs(signs) == 1, j, 1, size(k)), k, 0, c)"):
    step("maximum-range", "abs(M(alpha, signs)) <= largest(abs(alpha(k, j)))", refs="A.2")
    step("maximum-lipschitz", "abs(M(alpha, signs) - M(beta, signs)) <= distance", refs="A.2")

    proof.section(CENTERING)
    lemma3 = step(
        "lemma3",
        """Sym(alpha, -signs) == -Sym(alpha, signs)
        and abs(Sym(alpha, signs)) <= 2*largest(abs(alpha(k, j)))
        and abs(Sym(alpha, signs) - Sym(beta, signs)) <= 2*distance""",
        using=[
            proof.steps[id].at(epsilon=x) for id in ("maximum-range", "maximum-lipschitz") for x in ("signs", "-signs")
        ],
        result=True,
        refs=["Lemma 3", "(13)"],
        title="Symmetrized maximum",
        notes="Proved for all vectors: the paper's hypothesis that they are nonnegative is not needed.",
    )

proof.section(A3)
proof.let("change(u)", "abs(u - replaced(u, s, z))")  # when observation s is replaced, at the test input z
proof.let("ramp_mean", "sum(H(i), i, 1, n)/n")
proof.let("memory_mean", "sum(b(J(i))*Sigma(i), i, 1, n)/n")
step("stability-budget", "2*ramp_weight*gamma + 2*memory_gamma*gamma <= gamma", "gamma >= 0", refs="A.3")
step(
    "offset",
    "2*ramp_weight*L/scale_per_width + memory_range*L + sign_weight*L <= offset*L <= L/2",
    "L > 0",
    refs="A.3",
)
proof.let("swap", "X(0, k, j) - X(s, k, j)")
step("new-score", "replaced(S(k, j), s) == S(k, j) + swap", "1 <= s <= n")
step("score-change", "change(S(k, j)) == abs(swap) <= 2", "1 <= s <= n", refs="A.3")

with assuming(*STANDING):
    step("ramp-lipschitz", "abs(ramp(k, x) - ramp(k, y)) <= gamma/2*abs(x - y)", "k >= 0", refs="A.3")
    step("memory-size", "abs(b(j)) <= c_mem")
    step(
        "readout",
        "abs(H(z)) <= 2*top(abs(a(l, m))) and change(H(z)) <= 2*top(change(a(l, m)))",
        "K >= 0",
        lemma3.at(alpha="a(k, j)", beta="replaced(a(k, j), s)", epsilon="X(z, k, j)", size="d(k)", c="K"),
        title="Lemma 3 for the learner's amplitudes",
    )
    with assuming("1 <= s <= n"):
        slope = proof.steps["ramp-lipschitz"].at(x="S(k, j)", y="replaced(S(k, j), s)")
        step("one-amplitude", "change(a(k, j)) <= gamma/2*change(S(k, j)) <= gamma  # score-change", "k >= 0", slope)
        step("amplitude-change", "top(change(a(l, m))) <= gamma", refs="(27)")
        step("ramp-change", "change(ramp_weight*H(z)) <= 2*ramp_weight*gamma  # readout, (27)", refs="A.3")
        step("memory-change", "change(b(j)) <= 2*c_mem <= 2*memory_gamma*gamma", refs="(28)")
        step(
            "stable",
            "change(loss(z)) <= change(h(z)) <= change(ramp_weight*H(z)) + change(b(J(z))) <= gamma",
            result=True,
            refs=["(4)", "A.3"],
            title="Uniform stability, for every sample, replacement and test input",
            notes="Adding (27) and (28) as A.3 says would give 3*gamma/2. "
            "What is added is (28) and the consequence of (27) for the term H/4, which is the step ramp-change.",
        )

    step("amplitude-range", "0 <= a(k, j) <= gamma*width(k) <= gamma*width(K)", "0 <= k <= K")
    step(
        "largest-cap",
        "top(abs(a(l, m))) <= gamma*width(K) == gamma*scale(K)/scale_per_width <= L/scale_per_width",
        "K >= 0",
        refs="(29)",
    )
    step("ramp-range", "abs(H(z)) <= 2*L/scale_per_width  # readout, (29)", refs="A.3")
    step("swing", "abs(h(z) - L/2) <= ramp_weight*abs(H(z)) + abs(b(J(z))) + sign_weight*L <= offset*L")
    step("prediction-range", "0 <= (1/2 - offset)*L <= h(z) <= (1/2 + offset)*L <= L", refs="A.3")
    step("bounded", "0 <= loss(z) == h(z) <= L", result=True, refs="A.3", title="The loss is the prediction, in [0, L]")

    proof.section(CENTERING)
    proof.let("fresh(u)", "average(u, n + 1)")
    step(
        "centered",
        "fresh(H(n + 1)) == 0 and fresh(b(J(n + 1))*Sigma(n + 1)) == 0 and fresh(U(n + 1)) == 0",
        using=[
            by.symmetry("fresh(H(n + 1))", "X"),
            by.symmetry("fresh(b(J(n + 1))*Sigma(n + 1))", "Sigma"),
            by.symmetry("fresh(U(n + 1))", "U"),
        ],
        refs="A.3",
        title="Given the sample, each term is centered on a fresh input",
    )
    step("risk", "R == fresh(h(n + 1)) == L/2", refs="(14)")
    step(
        "gap-identity",
        "G == ramp_weight*ramp_mean + memory_mean + sign_weight*L*V(n)/n  # (14)",
        using=by.termwise("sum(loss(i), i, 1, n) == sum(predictor(i), i, 1, n)"),
        result=True,
        refs="(15)",
        title="The gap as three empirical means",
    )
