"""Standing assumptions, reasons, abbreviations, recurrences, strong induction and replacement."""

import pytest

from checkers import InputError, Proof, Status, by, check


def setting():
    proof = Proof("A draft")
    proof.fix("n: int", "L: real")
    proof.variables("i, j, s, t, z: int", "x, p: real")
    return proof


def passing(proof):
    return {step.id: step.status.passes for step in check(proof, jobs=1, timeout=60).steps}


def test_standing_assumptions_are_hypotheses_of_what_follows_and_end_with_their_block():
    proof = setting()
    proof.assume("L > 0")
    with proof.assuming("x >= 1"):
        proof.step("inside", "L*x >= L")
    proof.step("outside", "L*x >= L")
    inside, outside = check(proof, jobs=1).steps
    assert ([g.text for g in inside.given], inside.status) == (["L > 0", "x >= 1"], Status.DISCHARGED)
    assert ([g.text for g in outside.given], outside.status) == (["L > 0"], Status.REFUTED)


def test_a_definition_takes_only_the_standing_assumptions_that_it_needs():
    proof = setting()
    proof.assume("L > 0", "n >= 1", "p <= n")
    assert [str(h) for h in proof.define("share(x)", "x/n").given] == ["n >= 1"]
    assert proof.define("double", "2*L").given == ()


@pytest.mark.parametrize("declare", [lambda p: p.define("D", "n + p"), lambda p: p.source("B(i)", "bernoulli", "p")])
def test_no_name_depends_unseen_on_what_is_not_fixed(declare):
    with pytest.raises(InputError, match="would depend on p"):
        declare(setting())


def test_a_citation_about_a_fixed_parameter_does_not_contradict_itself():
    proof = setting()
    proof.quantity("m(t)", "the mean")
    mean = proof.cite("mean", "m(t) == L", source="Assumption 2")
    proof.step("true", "m(t) == m(t + 1)", using=[mean, mean.at(t="t + 1")])
    proof.step("false", "m(t) == m(t) + 1", using=[mean, mean.at(L="m(t) + 1")])
    assert passing(proof) == {"mean": True, "true": True, "false": False}


def test_each_link_shows_its_reason_and_uses_the_steps_that_it_names():
    proof = setting()
    proof.quantity("T", "the time")
    proof.cite("bound", "T <= n", source="a book", refs="(3)")
    proof.cite("other", "T >= 0", source="a book", refs="(33)")
    chain = """
        T <= n       # by (3)
          <= n + 1
          < n + 2    # plainly
    """
    proof.step("chain", chain)
    step = check(proof, jobs=1).step("chain")
    assert ([link.reason for link in step.links], step.uses, step.established) == (
        ["by (3)", "", "plainly"],
        ("bound",),
        True,
    )


def test_an_abbreviation_is_bracketed_and_may_bind_an_index():
    proof = setting()
    proof.let("rate", "L + 1")
    proof.let("total(u)", "sum(u*rate, j, 1, n)")
    assert str(proof.step("a", "2*rate <= total(j - 1)").claim) == "2*(L + 1) <= sum((j - 1)*(L + 1), j, 1, n)"
    with pytest.raises(InputError, match="takes 1 argument"):
        proof.step("b", "total(1, 2) > 0")


def test_a_recurrence_gives_its_first_value_and_its_rule_and_no_more():
    proof = setting()
    proof.recurrence("a(1) == L", "a(t + 1) == a(t)/2 + 1")
    proof.step("true", "a(t) <= 2", given=["t >= 1", "L <= 2"], induction=("t", 1))
    proof.step("false", "a(t) <= 1", given=["t >= 1", "L <= 1"], induction=("t", 1))
    proof.step("before", "a(0) == a(0)")
    found = passing(proof)
    assert (found["true"], found["false"], found["before"]) == (True, False, False)


@pytest.mark.parametrize(
    "rule", ["a(t + 1) + 1", "a(2*t) + 1", "sum(a(j), j, 1, t + 1) + 1", "sum(a(t), t, 1, n) + 1", "a(n) + 1"]
)
def test_a_recurrence_that_looks_ahead_is_refused(rule):
    with pytest.raises(InputError, match="at t or before"):
        setting().recurrence("a(1) == 0", f"a(t + 1) == {rule}")


def test_a_random_recurrence_reads_the_rows_so_far():
    proof = setting()
    proof.source("X(i)", "sign")
    proof.recurrence("S(0) == 0", "S(t + 1) == S(t) + X(t + 1)")
    for id, row in (("true", "t + 1"), ("false", "t"), ("first", "1")):
        proof.step(id, f"E(S(t)*X({row})) == 0", given=["t >= 1"], using=[by.independent("S(t)", f"X({row})")])
    found = passing(proof)
    assert (found["true"], found["false"], found["first"]) == (True, False, False)


def test_strong_induction_leaves_the_other_variables_free():
    proof = setting()
    proof.function("T(x)")
    proof.assume("forall(x <= 1 implies T(x) <= 1, x)", "forall(x > 1 implies T(x) <= T(x - 1), x)")
    hints = [by.member(str(h), x="x") for h in proof._standing]
    for id, bound in (("true", 1), ("false", 0)):
        earlier = f"forall(forall(j >= 0 and x <= j implies T(x) <= {bound}, x), j, 0, t - 1)"
        using = [*hints, by.member(earlier, j="t - 1", x="x - 1")]
        proof.step(id, f"T(x) <= {bound}", ["t >= 0", "x <= t"], using, induction=("t", 0), strong=True)
    assert passing(proof) == {"true": True, "false": False}


def test_replacement_copies_each_name_beneath_and_can_spare_a_test_point():
    proof = setting()
    proof.source("X(i)", "sign")
    proof.define("S", "sum(X(i), i, 1, n)")
    proof.define("loss(z)", "abs(S - X(z))")
    step = proof.step("a", "replaced(loss(z), s, z) >= 0 and replaced(X(1), s) <= 1")
    assert str(step.claim) == "loss'(s, z) >= 0 and X(ite(1 == s, 0, 1)) <= 1"
    assert [str(d.statement) for d in proof.definitions[-2:]] == [
        "sum(X(ite(i == s, 0, i)), i, 1, n)",
        "abs(S'(s) - X(z))",
    ]
