"""A.6 and Lemma 5: a sum of signs is not too concentrated, in each of three ranges of p."""

from checkers import by, facts
from proofsteps.sharp_tail.paper import A6, SHARP_TAIL, assuming, proof, step

proof.section(A6)

# Small p: the atoms are small, so nearly half of the law lies above a low threshold.
step(
    "central-masses",
    "2*m*mass(2*m, m) == (2*m - 1)*mass(2*m - 2, m - 1) and mass(2*m - 1, m) == mass(2*m, m)",
    "m >= 1",
)
step("no-signs", "mass(0, 0) == 1")
masses = proof.steps["central-masses"].when()
step("central-binomial", "mass(2*m, m)^2*(2*m + 1) <= 1", "m >= 0", ["no-signs", masses], induction=("m", 0))
with assuming("n >= 1"):
    step("peak-atom", "mass(n, c) == mass(2*c, c) <= 1/sqrt(n)", "n <= 2*c <= n + 1")
    step("atoms-fall", "mass(n, c) == mass(n, c - 1)*(n - c + 1)/c <= mass(n, c - 1)", "(n + 1)/2 <= c <= n")
    step("upper-atoms", "mass(n, c) <= 1/sqrt(n)", "n/2 <= c <= n", induction=("c", 0))
    step("largest-atom", "mass(n, c) == mass(n, n - c) <= 1/sqrt(n)", "0 <= c <= n", refs="A.6")
    step(
        "central-levels",
        "upper(n, c) >= upper(n, m) - (c - m)/sqrt(n)",
        "0 <= m <= c <= n",
        [proof.steps["largest-atom"].at(c="c - 1").when("c > m"), proof.steps["top-level"].at(m="n", c="c - 1")],
        induction=("c", "m"),
    )
    step(
        "attainable-values",
        "ceil(n/2) <= ceil((n + x)/2) <= n and (ceil((n + x)/2) - ceil(n/2))/sqrt(n) <= (x/2 + 1)/sqrt(n)",
        "0 <= x <= n",
        refs="A.6",
        title="At most x/2 + 1 attainable values lie in [0, x)",
    )
    step("central-window", "tail(n, x) >= tail(n, 0) - (x/2 + 1)/sqrt(n) >= 1/2 - (x/2 + 1)/sqrt(n)", "0 <= x <= n")

proof.let("central", "(1 - central_level)/2 - 3/(2*sqrt(n))")
with assuming("n >= n0"):
    step(
        "central-threshold",
        "central >= central_prob",
        refs="(43)",
        notes='"For all sufficiently large n" means n >= 6400 at the paper\'s values, with equality there. This fixes '
        "n0. The statement of (43) holds from n = 63: see the steps central-needs-6400 and central-from-63.",
    )
    step(
        "central-probability",
        """P(V(n) >= central_level*sqrt(n)) == tail(n, central_level*sqrt(n))
           >= 1/2 - 1/(2*sqrt(n)) - (central_level/2 + 1/sqrt(n))
           == central
           >= central_prob""",
        using=proof.steps["central-window"].at(x="central_level*sqrt(n)"),
        refs="(43)",
    )

# Larger p: the moments of a block, the Paley-Zygmund bound, and many blocks at once.
with assuming("m >= 0"):
    step("second-moment", "E(V(m)^2) == m", induction=("m", 0), refs="A.6")
    step("one-more-sign", "V(m) == ite(m >= 1, V(m - 1) + U(m), 0)")
    proof.let("expanded(x)", "x^4 + 4*x^3*U(m) + 6*x^2 + 4*x*U(m) + 1")
    step(
        "next-moment",
        "E(V(m)^4) == E(expanded(V(m - 1))) == E(V(m - 1)^4) + 6*(m - 1) + 1",
        "m >= 1",
        ["one-more-sign", by.termwise("E(V(m)^4) == E(expanded(V(m - 1)))")],
    )
    step("no-moment", "E(V(m)^4) == E(0) == 0", "m == 0", by.termwise("E(V(m)^4) == E(0)"))
    both = [proof.steps[id].when() for id in ("no-moment", "next-moment")]
    step("fourth-moment", "E(V(m)^4) == 3*m^2 - 2*m <= 3*m^2", using=both, induction=("m", 0), refs="A.6")
proof.let("level(m)", "sqrt(block_level*m)")
step(
    "block-two-sided",
    "P(abs(V(m)) >= level(m)) >= (1 - block_level)^2/3 >= pz_prob  # second-moment, fourth-moment",
    "m >= 1",
    [
        facts.paley_zygmund.at(Y="V(m)^2", theta="block_level"),
        by.inclusion("V(m)^2 > block_level*E(V(m)^2)", "abs(V(m)) >= level(m)"),
    ],
    refs="(40)",
)
step(
    "block-one-sided",
    "tail(m, level(m)) >= P(abs(V(m)) >= level(m))/2 >= pz_prob/2 >= 1/block_odds  # law-mirrored, (40)",
    "m >= 1",
    refs="A.6",
)
proof.let("Block(m, c)", "sum(U(i + m), i, 1, c)")
proof.let("Both", "V(m) >= x and Block(m, c) >= y")
with assuming("m >= 0", "c >= 0"):
    step("block-law", "P(Block(m, c) >= y) == tail(c, y)", using=facts.sign_sum_law.at(Y="U(i + m)", m="c", t="y"))
    step("two-blocks", "V(m + c) == V(m) + sum(U(i), i, m + 1, m + c) == V(m) + Block(m, c)")
    step(
        "joined-blocks",
        """tail(m + c, x + y) == P(V(m + c) >= x + y)
           >= P(Both)
           == P(V(m) >= x)*P(Block(m, c) >= y)
           == tail(m, x)*tail(c, y)""",
        title="Two blocks of signs reach their thresholds independently",
    )
with assuming("c >= 0", "m >= 0", "q >= 0"):
    # The c signs that are left over come first, and then q blocks of m signs.
    proof.let("Blocks(c, m, y)", "V(c) >= 0 and forall(V(c + j*m) - V(c + (j - 1)*m) >= y, j, 1, q)")
    step("blocks-add", "V(c + q*m) >= q*y", "Blocks(c, m, y)", induction=("q", 0))
    with assuming("tail(m, y) >= x > 0"):
        proof.let("so_far", "tail(c + (q - 1)*m, (q - 1)*y)")
        step(
            "next-block",
            "tail(c + q*m, q*y) >= so_far*tail(m, y) >= x^(q - 1)/2*x == x^q/2",
            ["q >= 1", "so_far >= x^(q - 1)/2"],
            proof.steps["joined-blocks"].at(m="c + (q - 1)*m", x="(q - 1)*y", c="m"),
        )
        step("no-block", "tail(c + q*m, q*y) == tail(c, 0) >= 1/2 == x^q/2", "q == 0")
        both = [proof.steps[id].when() for id in ("no-block", "next-block")]
        step("every-block", "tail(c + q*m, q*y) >= x^q/2", using=both, induction=("q", 0))
with assuming("n >= n0", "1 <= q <= n/2"):
    proof.let("length", "floor(n/q)")
    step("block-partition", "length >= 1 and 0 <= n - q*length <= q - 1", refs="A.6")
    block_sum = step("block-sum", "q*level(length) >= sqrt(block_level*n*q/2)", refs="(41)")
    step(
        "block-threshold",
        "V(n) >= q*level(length) >= sqrt(block_level*n*q/2)  # block-sum",
        "Blocks(n - q*length, length, level(length))",
        proof.steps["blocks-add"].at(c="n - q*length", m="length", y="level(length)"),
        refs="(41)",
    )
    every = proof.steps["every-block"].at(m="length", c="n - q*length", y="level(length)", x="1/block_odds")
    step(
        "block-probability",
        "tail(n, q*level(length)) >= (1/block_odds)^q/2",
        using=["block-one-sided", every],
        refs="(42)",
    )

proof.let("threshold", "tail_level*sqrt(n*p)")
proof.let("Sampling", "V(n) >= threshold")
proof.let("chance", "tail_prob*exp(-tail_rate*p)")
proof.let("block", "block_length*log(block_odds)")
proof.let("count", "floor(p/block)")
with assuming("n >= n0"):
    # Other constants can empty the first two ranges, which does no harm.
    with assuming("1 <= p < p0"):
        claim = "central_level*sqrt(n) >= threshold and central_prob >= chance"
        step("small-p-arithmetic", claim, may_be_empty=True, refs="A.6")
        claim = "P(Sampling) >= P(V(n) >= central_level*sqrt(n)) >= central_prob >= chance  # small-p-arithmetic"
        step("small-p", claim, may_be_empty=True, refs="A.6")
    with assuming("p0 <= p < 2*block"):
        step("middle-p-arithmetic", "level(n) >= threshold and 1/block_odds >= chance", may_be_empty=True, refs="A.6")
        claim = "P(Sampling) == tail(n, threshold) >= tail(n, level(n)) >= 1/block_odds >= chance"
        step("middle-p", claim + "  # tail-decreases", may_be_empty=True, refs="A.6")
    with assuming("2*block <= p <= n"):
        step("block-count", "1 <= p/(2*block) <= count <= p/block <= n/2", refs="A.6")
        claim = "sqrt(block_level*n*q/2) >= sqrt(block_level/(4*block))*sqrt(n*p) >= threshold"
        step("large-p-threshold", claim, "q >= p/(2*block)", refs="A.6")
        step(
            "large-p-chance", "(1/block_odds)^q/2 >= exp(-p/block_length)/2 >= chance", "1 <= q <= p/block", refs="A.6"
        )
        proof.let("blocks_level", "count*level(floor(n/count))")
        step(
            "blocks-suffice", "blocks_level >= sqrt(block_level*n*count/2) >= threshold", using=block_sum.at(q="count")
        )
        step(
            "large-p",
            """P(Sampling) == tail(n, threshold)
               >= tail(n, blocks_level)      # tail-decreases
               >= (1/block_odds)^count/2     # (42)
               >= chance""",
            refs="A.6",
        )

    proof.section(SHARP_TAIL)
    step(
        "lemma5",
        "P(Sampling) >= chance and (p < p0 implies P(Sampling) >= central_prob)",
        "1 <= p <= n",
        by.cases(*(proof.steps[id] for id in ("small-p", "middle-p", "large-p"))),
        result=True,
        refs=["Lemma 5", "(20)"],
        title="Rademacher lower tail",
    )
