"""A small proof with a variable of each sort, to which tests add steps."""

from checkers import Proof, check

HEAVY = "exp(N^2)"  # its mean is infinite


def world():
    proof = Proof("Leaks")
    proof.constant("c", 0)
    proof.variables("x: real", "k, n: int", "u, v: vector", X="random", f="real -> real")
    proof.source("N", "normal", 1)
    return proof


def status_of(proof, claim, given=()):
    proof.step("claim", claim, given)
    return check(proof, jobs=1, timeout=60).step("claim").status
