"""Premises that search finds: instances of named steps, definitions, routine rules and, with auto, the steps too."""

from checkers import Proof, check


def sequence(auto=False):
    proof = Proof("A sequence", auto=auto)
    proof.variables(n="int", k="int", x="real")
    proof.constant("rate", 2)
    proof.quantity("a(k)", "a sequence", random=False)
    proof.cite("positive", "a(k) >= 0", given=["k >= 1"], source="the setting")
    proof.cite("growth", "a(k + 1) <= rate*a(k)", given=["k >= 1"], source="the setting")
    return proof


def test_a_bare_premise_is_used_where_and_as_it_applies():
    proof = sequence()
    proof.step("twice", "a(n + 2) <= 4*a(n)", given=["n >= 1"], using=["growth", "positive"])
    step = check(proof, jobs=1).step("twice")
    assert step.status.proved
    assert (step.uses, step.unneeded) == (("growth",), ("positive",))


def test_a_premise_is_not_used_outside_its_range():
    proof = sequence()
    proof.step("early", "a(n + 1) <= 2*a(n)", given=["n >= 0"], using=["growth"])
    assert not check(proof, jobs=1).step("early").status.passes


def test_only_auto_uses_a_step_that_is_not_named():
    for auto in (False, True):
        proof = sequence(auto)
        proof.step("total", "sum(a(k + 1), k, 1, n) <= 2*sum(a(k), k, 1, n)", given=["n >= 1"])
        step = check(proof, jobs=1).step("total")
        assert (step.status.proved, step.uses) == (auto, ("growth",) * auto)
