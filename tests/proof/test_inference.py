"""Premises that search finds: instances of named steps, definitions, routine rules and, with auto, the steps too."""

import pytest

from checkers import Proof, check
from checkers.kernel.lowering import lower
from checkers.proof.adoption import join
from checkers.proof.plan import plan
from checkers.runner.examine import Job, examine
from checkers.search.premises import inference
from checkers.search.premises.catalogue import Catalogue
from checkers.search.relaxation import Hints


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


def test_a_named_instance_that_serves_beside_a_definition_is_not_called_unneeded():
    proof = Proof("Definitions", auto=True)
    proof.variables("n, k: int", "x: real")
    proof.define("a(k)", "2^k")
    proof.define("b(k)", "a(k) + 1")
    tangent = proof.step("tangent", "exp(x) >= 1 + x")
    proof.step("bound", "exp(a(n)) >= b(n)", "n >= 1", tangent.at(x="a(n)"))
    step = check(proof, jobs=1).step("bound")
    assert (step.status.proved, step.uses, step.unneeded) == (True, ("tangent",), ())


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


def test_only_and_the_constants_follow_what_was_found():
    proof = sequence(auto=True)
    proof.step("once", "a(n + 1) <= 2*a(n)", given=["n >= 1"])
    result = check(proof, jobs=1, only=["once"])
    assert [step.id for step in result.steps] == ["growth", "once"]
    assert result.step("once").constants == ("rate",)


def test_a_step_that_rests_on_a_false_one_is_blocked_by_it():
    proof = Proof("A slip", auto=True)
    proof.variables(x="real")
    proof.quantity("g(x)", "a quantity", random=False)
    proof.step("unproved", "g(x) >= 1")
    proof.step("later", "g(2) >= 0")
    assert check(proof, jobs=1).step("later").blocked_by == ("unproved",)


def test_a_stored_proof_is_replayed_without_search_but_not_beyond_the_steps_named(monkeypatch):
    def twice(using):
        proof = sequence()
        return proof.step("twice", "a(n + 2) <= 4*a(n)", given=["n >= 1"], using=using), proof.values()

    step, values = twice(["growth"])
    records = examine(step, Job(values, 100), {}).records
    monkeypatch.setattr(inference, "rounds", lambda *_: iter(()))
    assert not examine(step, Job(values, 100), {}).status.passes
    assert examine(step, Job(values, 100, records), {}).status.proved
    assert not examine(twice(["positive"])[0], Job(values, 100, records), {}).status.passes


def test_a_library_fact_that_search_finds_joins_the_report():
    proof = Proof("Signs", auto=True)
    proof.variables(n="int", i="int", x="real")
    proof.source("U(i)", "sign")
    proof.step("law", "P(sum(U(i), i, 1, n) >= x) == sum(binomial(n, i), i, ceil((n + x)/2), n)/2^n", ["n >= 1"])
    finding = examine(proof.steps["law"], Job({}, 100), {})
    assert finding.status.proved and list(proof.steps) == ["law"]
    join(proof.names, finding.basis.steps)
    assert list(proof.steps)[-1] == "law" and "sign-sum-law" in proof.steps


def alone(claim, given, effort):
    """The finding for one claim about a sequence a(k), Bernoulli entries B(i) and signs U(i)."""
    proof = Proof("One claim", auto=True)
    proof.variables("n, i, k, s: int", "x, y: real")
    proof.quantity("a(k)", "a sequence", random=False)
    proof.source("B(i)", "bernoulli", "1/3")
    proof.source("U(i)", "sign")
    return examine(proof.step("claim", claim, given), Job({}, 100, effort=effort), {})


EXCEPTION = ["1 <= s <= n", "forall(a(i) <= ite(i == s, y, x), i, 1, n)"]
KINDS = [
    ("sum(ite(i == s, a(i), 0), i, 1, n) == a({})", "s", "n", ["1 <= s <= n"]),
    ("sum(U(ite(i == s, 0, i)), i, 1, n) == sum(U(i), i, 1, n) + U(0) - U({})", "s", "1", ["1 <= s <= n"]),
    ("sum(a(i), i, 1, n)/n <= x + (y - x{})/n", "", " - 1", EXCEPTION),
    ("prod(a(0), i, 1, n) == a(0)^(n{})", "", " + 1", ["n >= 0"]),
    ("prod(ite(i == s, a(1), a(0)), i, 1, n) == a(1)*a(0)^(n{})", " - 1", "", ["1 <= s <= n"]),
    ("sum({0}(i)^2, i, 1, n) == sum({0}(i), i, 1, n)", "B", "U", []),
    ("average(B(1)*B({}), 0) == B(1)/3", "0", "1", []),
]


@pytest.mark.parametrize(("claim", "true", "false", "given"), KINDS)
def test_a_routine_rule_proves_its_kind_and_no_near_miss(claim, true, false, given):
    assert alone(claim.format(true), given, effort=1).status.proved
    assert not alone(claim.format(false), given, effort=0.03).status.passes


def test_a_step_of_arithmetic_is_matched_as_it_is_written():
    proof = sequence(auto=True)
    proof.variables("y, z: real")
    proof.step("powers", "(x + y)^5 + z^7 > 3", ["x >= 0", "y >= 0", "z >= 3"])
    step = proof.step("use", "(a(1) + a(2))^5 + (a(3) + 3)^7 > 3")
    kernel = plan(step, proof.values())[0].context
    found = Catalogue(kernel, Hints(is_auto=True)).by_form(lower(step.claim))
    assert [sorted(map(str, binding.values())) for _, binding, _ in found] == [["a(1)", "a(2)", "a(3) + 3"]]


def test_uses_holds_no_step_that_the_cases_of_a_sum_can_do_without():
    proof = sequence(auto=True)
    proof.step("double", "2*a(k) >= a(k + 1)", given=["k >= 1"])
    proof.step("total", "sum(a(k + 1), k, 1, n) <= 2*sum(a(k), k, 1, n)", given=["n >= 1"])
    assert check(proof, jobs=1).step("total").uses in [("growth",), ("double",)]


def test_a_proof_does_not_depend_on_what_the_worker_did_before():
    def evidence(first):
        proof, known = sequence(auto=True), {}
        proof.step("twice", "a(n + 2) <= 4*a(n)", given=["n >= 1"])
        proof.step("mean", "sum(a(k + 2), k, 1, n)/n <= 4*sum(a(k), k, 1, n)/n", given=["n >= 1"])
        findings = [examine(proof.steps[id], Job(proof.values(), 100), known) for id in (*first, "mean")]
        assert findings[-1].status.proved
        return [record.evidence for record in findings[-1].records]

    assert evidence([]) == evidence(["twice", "mean"])


def status(step, effort=1):
    return examine(step, Job({}, 100, effort=effort), {}).status


def test_the_mean_of_a_name_that_holds_an_indicator_is_a_probability():
    proof = Proof("Pulls", auto=True)
    proof.fix("m, n: int")
    proof.variables("i: int")
    proof.assume("m >= 1")
    proof.source("X(i)", "bernoulli", "1/3")
    proof.define("S", "sum(X(i), i, 1, m)/m")
    proof.define("N", "m + (n - 2*m)*indicator(S >= 1/2)")
    assert status(proof.step("true", "E(N) == m + (n - 2*m)*P(S >= 1/2)")).proved
    assert not status(proof.step("false", "E(N) == m + (n - 2*m)*P(S > 1/2)"), effort=0.03).passes


def perceptron(auto):
    proof = Proof("Perceptron", auto=auto)
    proof.fix("R, gamma: real", "u: vector", "M: int", "x: int -> vector", "y: int -> real")
    proof.variables("t: int")
    proof.recurrence("w(1) == 0", "w(t + 1) == w(t) + y(t)*x(t)")
    proof.assume("gamma > 0", "R > 0", "norm(u) == 1", "M >= 1")
    each = ["norm(x(t)) <= R", "y(t) == 1 or y(t) == -1", "y(t)*inner(u, x(t)) >= gamma", "y(t)*inner(w(t), x(t)) <= 0"]
    proof.assume(*(f"forall({claim}, t, 1, M)" for claim in each))
    return proof


def test_an_induction_reaches_back_to_the_first_value_of_a_recurrence():
    proof = perceptron(auto=False)
    chain = "norm(w(t + 1))^2 == norm(w(t))^2 + 2*y(t)*inner(w(t), x(t)) + norm(x(t))^2 <= norm(w(t))^2 + R^2"
    growth = proof.step("growth", chain, "1 <= t <= M")
    assert status(proof.step("true", "norm(w(M + 1))^2 <= M*R^2", using=growth)).proved
    assert not status(proof.step("false", "norm(w(M + 1))^2 <= (M - 1)*R^2", using=growth), effort=0.03).passes


def test_standing_assumptions_do_not_swamp_a_sum_of_earlier_steps():
    proof = Proof("Projected gradient descent", auto=True)
    proof.fix("D, G, eta: real", "T: int", "u, x1: vector", "K: set", "g: int -> vector")
    proof.variables("t: int", "v, z: vector")
    proof.assume("D > 0", "G > 0", "eta > 0", "T >= 1", "closed_convex(K)", "K(u)", "forall(norm(g(t)) <= G, t)")
    proof.assume("forall(forall(K(v) and K(z) implies norm(v - z) <= D, v), z)")
    proof.recurrence("x(1) == x1", "x(t + 1) == proj(K, x(t) - eta*g(t))")
    drop = "(norm(x(t) - u)^2 - norm(x(t + 1) - u)^2)/(2*eta)"
    proof.step("round", f"inner(g(t), x(t) - u) <= {drop} + eta*G^2/2", "t >= 1")
    regret = "sum(inner(g(t), x(t) - u), t, 1, T) <= norm(x1 - u)^2/(2*eta) + eta*G^2*T/2"
    assert status(proof.step("regret", regret)).proved


def advice_on(step):
    return examine(step, Job({}, 100, effort=0.05, wants_open_part=True), {}).failure.message


def test_advice_does_not_blame_an_instance_beside_the_range():
    proof = perceptron(auto=True)
    chain = "inner(w(t + 1), u) == inner(w(t), u) + y(t)*inner(x(t), u) >= inner(w(t), u) + gamma"
    proof.step("progress", chain, "1 <= t <= M")
    assert "Add a middle term" in advice_on(proof.step("hurried", "inner(w(M + 1), u) >= M*gamma"))


def test_advice_names_the_mean_that_a_premise_takes_to_be_finite():
    proof = Proof("Chebyshev", auto=True)
    proof.fix("mu, s: real", "X: random")
    proof.variables("eps: real")
    proof.assume("E(X) == mu")
    proof.cite("tail", "P(abs(X - mu) >= eps) <= E(X^4)/eps^4 <= s/eps^4", "eps > 0", source="the setting")
    message = advice_on(proof.step("use", "P(abs(X - mu) >= eps) <= s/eps^4", "eps > 0"))
    assert "It follows from 'tail' given integrable(X^4)." in message
