"""A.5 and Lemma 4: on a clean extreme, the ramp term is large."""

from checkers import by
from proofsteps.sharp_tail.paper import A5, EXTREMES, STANDING, assuming, proof, step

proof.section(A5)
proof.let("cap", "gamma*width(k)")
proof.let("slope(y)", "(1 + agree_gain)/2*y - (1 - agree_gain)/2")
proof.let("mix(y)", "agree_gain*cap*(1 + y)/2 - cap*(1 - y)/2")
proof.let("Other", "1 <= m <= d(l) and not (l == k and m == j)")
proof.define("rho(k, j)", "S(k, j)/n", "n >= 1", title="(n_+ - n_-)/n")

step("agree-gain", "x - x/scale_ratio >= agree_gain*x", "x >= 0", refs="(37)")
step("clean-gain", "x*slope(y) >= clean_gain*x", ["x >= 0", "y >= score_level"], refs=["(39)", "A.5"])

with assuming(*STANDING):
    step("reaches-cap", "gamma/2*(S(k, j) - t(k)) >= a(k, j) == cap >= 0", ["k >= 0", "S(k, j) >= s_star"], refs="A.5")
    step("off-ramp", "a(k, j) == 0", ["k >= 0", "S(k, j) < t(k)"])

    # Coordinate j of group k is the exceptional one, and coordinate m of group l is any other.
    with assuming("0 <= k <= K", "1 <= j <= d(k)", "S(k, j) >= s_star", "Quiet(k, j)"):
        step("larger-groups-silent", "a(l, m) == 0", ["k <= l <= K", "Other"], refs="A.5")
        step("smaller-groups-weak", "0 <= a(l, m) <= gamma*width(l) <= cap/scale_ratio", "0 <= l < k")
        step("others-weak", "0 <= a(l, m) <= cap/scale_ratio", ["0 <= l <= K", "Other"], refs="A.5")
        proof.let("vote", "a(l, m)*X(i, l, m)")
        with assuming("X(i, k, j) == 1"):
            step("rivals-agree", "-vote <= cap/scale_ratio", ["0 <= l <= K", "1 <= m <= d(l)"])
            step("maxima-agree", "top(vote) >= a(k, j)*X(i, k, j) == cap and top(-vote) <= cap/scale_ratio")
            step("sign-agrees", "H(i) >= cap - cap/scale_ratio >= agree_gain*cap", refs="(37)")
        with assuming("X(i, k, j) == -1"):
            proof.let("another", "ite(j == 1, 2, 1)")
            step("rivals-disagree", "-vote <= cap", ["0 <= l <= K", "1 <= m <= d(l)"])
            step("maxima-disagree", "top(vote) >= a(k, another)*X(i, k, another) == 0 and top(-vote) <= cap")
            step("sign-disagrees", "H(i) >= -cap", refs="(38)")
        step("either-sign", "H(i) >= mix(X(i, k, j))")
        step("ramp-total", "sum(H(i), i, 1, n) >= sum(mix(X(i, k, j)), i, 1, n)")
        step(
            "ramp-mean",
            """ramp_mean
               >= sum(mix(X(i, k, j)), i, 1, n)/n
               == mix(rho(k, j))
               == cap*slope(rho(k, j))
               >= clean_gain*cap                     # (24), clean-gain""",
            refs="(39)",
        )

    proof.section(EXTREMES)
    proof.let("gain", "clean_gain/scale_per_width*gamma*scale(k)")
    otherwise = [proof.steps["ramp-mean"].when(), by.have("not Clean(k)").when("ramp_mean < clean_gain*cap")]
    step("clean-gap", "ramp_mean >= clean_gain*cap == gain", ["0 <= k <= K", "Clean(k)"], otherwise, refs="(17)")
    step(
        "lemma4",
        "P(Clean(k)) >= clean_prob*decay(scale(k)) and (Clean(k) implies ramp_mean >= gain)",
        "0 <= k <= K",
        result=True,
        refs=["Lemma 4", "(16)", "(17)"],
        title="Clean extreme",
    )

    proof.section(A5)
    step("idle-readout", "H(i) == 0  # readout, off-ramp", "Idle or K < 0")
    step("idle-mean", "ramp_mean == 0", "Idle or K < 0", title="With no active ramp, the ramp term vanishes")
