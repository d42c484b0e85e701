"""Facts about one random quantity Y. Each is the mean of an inequality that holds at every outcome."""

from checkers.proof.library.shelf import Shelf

CONCENTRATION = "Boucheron, Lugosi and Massart, Concentration Inequalities (2013)"

shelf = Shelf("Facts about one random quantity", t="real", theta="real")
shelf.function("Y", random=True)

markov = shelf.fact(
    "markov",
    "Markov's inequality",
    "t*P(Y >= t) <= E(Y)",
    ["P(Y >= 0) == 1", "t >= 0"],
    source=f"{CONCENTRATION}, Section 2.1",
)
chebyshev = shelf.fact(
    "chebyshev",
    "Chebyshev's inequality",
    "P(abs(Y - E(Y)) >= t) <= E((Y - E(Y))^2)/t^2",
    ["t > 0"],
    source=f"{CONCENTRATION}, Section 2.1",
)
chernoff = shelf.fact(
    "chernoff",
    "Chernoff's bound",
    "P(Y >= t) <= exp(-theta*t)*E(exp(theta*Y))",
    ["theta >= 0"],
    source=f"{CONCENTRATION}, Section 2.2",
)
paley_zygmund = shelf.fact(
    "paley-zygmund",
    "The Paley-Zygmund inequality",
    "P(Y > theta*E(Y))*E(Y^2) >= (1 - theta)^2*E(Y)^2",
    ["P(Y >= 0) == 1", "0 <= theta <= 1"],
    source="Paley and Zygmund, On some series of functions (3), Proc. Cambridge Philos. Soc. 28 (1932)",
)
