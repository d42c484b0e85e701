"""What stands under a sum, a mean, a limit or a name has to be defined there too."""

import pytest

from checkers import by, check
from checkers.kernel.certificate import Lemma
from checkers.kernel.lemmas import parts
from checkers.language.terms import subterms
from tests.kernel.world import status_of, world


@pytest.mark.parametrize(
    "claim",
    [
        "forall(2*k <= O(k) and 1/(k - k) == 0, k, 1, 5)",
        "x > 0 implies 5*x <= O(x) and log(-x) <= log(-x)",
        "-2 <= O(-1) or 1/0 == 0",
        "0 <= 0*O(-1) or 1/0 == 0",
        "0 <= (-1)^O(1)",
    ],
)
def test_what_follows_a_hidden_constant_has_to_be_defined(claim):
    proof = world()
    proof.step("order", claim)
    assert not check(proof, jobs=1, timeout=60).step("order").status.passes


@pytest.mark.parametrize(
    "given", ["forall(1/(x - k) >= 0, k, 0, 1)", "P(1/(S + x) >= 0) == 1", "sup(-1/(x - y), y, 0, 1) <= 0"]
)
def test_a_citation_is_not_used_where_its_hypothesis_is_undefined(given):
    proof = world()
    proof.variables(y="real")
    proof.source("S", "sign")
    proof.cite("beyond", "x > 1", [given], source="Otherwise it divides by 0")
    [needs] = parts(Lemma("step:beyond", ()), proof.names.meanings_at()).conditions
    assert "not" in {t.op for t in subterms(needs)}


def test_a_model_leaves_a_hypothesis_defined_at_every_outcome():
    proof = world()
    proof.source("S", "sign")
    given = ["P(1/(S + x) >= 0) == 1"]
    beyond = proof.cite("beyond", "x > 1", given, source="Otherwise it divides by 0")
    proof.step("use", "x > 1", ["x >= 2"], using=[beyond])
    proof.step("own", "x > 1", given)
    found = check(proof, jobs=1, timeout=60)
    assert found.step("beyond").status == "cited" and found.step("use").status.proved
    assert found.step("own").status != "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("E(S/(S + 1)) == 1/4", ["S + 1 != 0"], "undefined"),
        ("S + 1 != 0 implies E(S/(S + 1)) == 1/4", [], "undefined"),
        ("S*x != 0 implies E(S/x) == 0", [], "discharged"),
        ("P(S > 0 and S/(S + 1) > 0) == 1/2", [], "discharged"),
    ],
)
def test_what_holds_at_one_outcome_does_not_make_a_mean_defined(claim, given, status):
    proof = world()
    proof.source("S", "sign")
    proof.step("mean", claim, given)
    assert check(proof, jobs=1, timeout=60).step("mean").status == status


@pytest.mark.parametrize("mean", ["average(1/(S(1) + 1), 1)", "conditional(1/(S(1) + 1), S(2))"])
@pytest.mark.parametrize(("guard", "given"), [("", ["S(1) + 1 != 0"]), ("S(1) + 1 != 0 implies ", [])])
def test_what_holds_at_one_outcome_does_not_make_a_partial_mean_defined(mean, guard, given):
    proof = world()
    proof.source("S(k)", "sign")
    proof.step("mean", f"{guard}{mean} == {mean}", given)
    assert not check(proof, jobs=1, timeout=60).step("mean").status.passes


def test_a_bound_variable_does_not_capture_a_constant_in_a_domain():
    proof = world()
    proof.define("ratio(x)", "x/c", given=["c >= 1"])
    proof.define("Positive", "forall(c >= 1 implies ratio(c) > 0, c)")
    proof.step("either", "Positive or not Positive")
    assert "define-Positive" in proof.steps
    assert not check(proof, jobs=1, timeout=60).step("define-Positive").status.passes


@pytest.mark.parametrize(("claim", "given"), [("0*{} + S(1) == 1", "x == x"), ("S(1) == 1", "0*{} == 0")])
def test_what_a_mean_needs_beneath_a_derivative_is_no_fact(claim, given):
    proof, slope = world(), "diff(x*ite(S(1) + 1 != 0, average(1/(S(1) + 1), 2), 0), x, 0)"
    proof.source("S(k)", "sign")
    proof.step("false", claim.format(slope), [given.format(slope)])
    assert not check(proof, jobs=1, timeout=60).step("false").status.passes


def test_a_name_that_is_defined_almost_surely_need_not_be_at_a_random_argument():
    proof = world()
    proof.define(
        "D(x)", "1/(N - x)", using=[proof.cite("no-atom", "P(N != x) == 1", source="a book"), by.certain("N != x")]
    )
    proof.define("Shifted(x)", "D(x + 1)")
    for id, name in enumerate(["D(x)", "D(N + 1)", "D(N)", "Shifted(N - 1)"]):
        proof.step(f"square-{id}", f"{name}^2 >= 0")
    assert [step.status.passes for step in check(proof, jobs=1, timeout=60).steps] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("divisor", "mean", "status"),
    [
        ("S(2) + 1", "average(S(1)/({}), 1)", "discharged"),
        ("sum(S(k), k, 1, n)", "average(S(n + 1)/({}), n + 1)", "discharged"),
        ("sum(S(k), k, 1, 2)", "average(1/({}), 2)", "undefined"),
        ("S(2) + 1", "conditional(S(1)/({}), S(2))", "discharged"),
    ],
)
@pytest.mark.parametrize("is_guard", [False, True])
def test_what_a_partial_mean_holds_fixed_may_be_assumed(divisor, mean, status, is_guard):
    proof = world()
    proof.source("S(k)", "sign")
    claim, nonzero = " == ".join([mean.format(divisor)] * 2), f"{divisor} != 0"
    proof.step("mean", f"{nonzero} implies {claim}" if is_guard else claim, [] if is_guard else [nonzero])
    assert check(proof, jobs=1, timeout=60).step("mean").status == status


@pytest.mark.parametrize(
    ("term", "given", "status"),
    [
        ("average(1/(S(k) + 1), n)", ["k != n", "S(k) + 1 != 0"], "discharged"),
        ("average(1/(S(k) + 1), n)", ["k >= n", "n == 1", "S(k) + 1 != 0"], "undefined"),
        ("average(1/(S(k) + S(n) + 2), n)", ["k < n", "S(k) == 1", "S(n) >= -1"], "discharged"),
        ("average(1/(S(k) + S(n) + 2), n)", ["k < n", "S(n) == 1"], "undefined"),
        ("average(1/(S(k) + 1), n)", ["k != n", "S(k) + S(n) >= 2", "S(n) <= 1"], "discharged"),
        ("average(ite(S(n) > 0, 1/(S(k) + 1), 0), n)", ["k != n", "S(k) == 1"], "discharged"),
        ("average(1/sum(S(k), k, 1, n), m)", ["m > n", "sum(S(k), k, 1, n) != 0"], "discharged"),
        ("average(1/sum(S(2*k), k, 1, n), m)", ["m <= 1", "sum(S(2*k), k, 1, n) != 0"], "discharged"),
        ("average(average(1/(S(k) + 1), n), m)", ["k != n", "k != m", "S(k) == 1"], "discharged"),
        ("average(average(1/(S(k) + 1), n), m)", ["k != n", "S(k) == 1"], "undefined"),
        ("average(1/N, n)", ["N != 0"], "discharged"),
        ("1/(S(1) + 1) + E(1/(S(2)^2 + 1))", ["S(1) == 1"], "discharged"),
        ("conditional(1/(S(k) + 1), S(n))", ["known(S(k), S(n))", "S(k) == 1"], "discharged"),
        ("limit(x*E(1/(S(1) + 1)), x, 0)", ["S(1) == 1"], "undefined"),
    ],
)
def test_the_hypotheses_may_say_what_a_partial_mean_holds_fixed(term, given, status):
    proof = world()
    proof.variables(m="int")
    proof.source("S(k)", "sign")
    proof.step("mean", f"{term} == {term}", given)
    assert check(proof, jobs=1, timeout=60).step("mean").status == status


def test_a_limit_has_a_side():
    proof = world()
    proof.step("neither", "limit(floor(x), x, 0, 0) == 0")
    assert check(proof, jobs=1, timeout=60).step("neither").status == "undefined"


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("sup(min(1, 1/(N - x)^2), x, -oo, oo) <= 1", False),
        ("P(forall(1/(N - x)^2 >= 0, x)) <= 1", False),
        ("forall(P(1/(N - x) >= 0) <= 1, x)", True),
        ("forall(1/(N^2 + x^2 + 1) > 0, x)", True),
        ("forall(D(x)^2 >= 0, x)", False),
        ("forall(D(k)^2 >= 0, k)", True),
        ("forall(P(D(x) >= 0) <= 1, x)", True),
    ],
)
def test_what_is_defined_almost_surely_at_each_point_need_not_be_at_all(claim, passes):
    proof = world()
    no_atom = [proof.cite("no-atom", "P(N != x) == 1", source="a book"), by.certain("N != x")]
    proof.define("D(x)", "1/(N - x)", using=no_atom)
    proof.step("all", claim, using=no_atom)
    assert check(proof, jobs=1, timeout=60).step("all").status.passes == passes


@pytest.mark.parametrize(
    "given",
    [
        "sum(one(3 - k), k, 1, n) >= 0",
        "sum(0*log(3 - k), k, 1, n) >= 0",
        "sum(sum(0*log(3 - m), m, 1, k), k, 1, n) >= 0",
        "not sum(0/(3 - k), k, 1, n) < 0",
        "sup(-sqrt(2 - x), x, 0, n) <= 5",
    ],
)
def test_a_witness_leaves_a_hypothesis_defined_at_every_index(given):
    proof = world()
    proof.define("one(k)", "1", given=["k >= 1"])
    proof.step("own", "n <= 2", [given])
    proof.cite("cited", "n <= 2", [given], source="Otherwise it is undefined")
    proof.step("false", "n <= 1", [given])
    report = check(proof, jobs=1, timeout=2)
    assert report.step("own").status != "refuted" and report.step("cited").status != "refuted"
    assert report.step("false").status == "refuted"


def test_what_a_citation_requires_is_defined_at_every_outcome():
    proof = world()
    proof.source("S", "sign")
    proof.cite("beyond", "x > 1", requires=["P(1/(S + x) >= 0) == 1"], source="Otherwise it divides by 0")
    [needs] = parts(Lemma("step:beyond", ()), proof.names.meanings_at()).conditions
    assert "not" in {t.op for t in subterms(needs)}


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("diff(x + sqrt(-x^2), x, 0) == 1", [], "undefined"),
        ("diff(x + 0/floor(x + 1), x, 0) == 1", [], "undefined"),
        ("diff(diff(x^2 + 0*sqrt(x), x), x, 0) == 2", [], "undefined"),
        ("diff(1/x, x) < 0", ["x != 0"], "discharged"),
        ("diff(diff(sqrt(x), x), x) < 0", ["x > 0"], "discharged"),
    ],
)
def test_a_derivative_needs_its_body_on_both_sides(claim, given, status):
    assert status_of(world(), claim, given) == status


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("one(3) == 1", [], "undefined"),
        ("two(3) == 2", [], "undefined"),
        ("one(n) == 1", ["n <= 1"], "discharged"),
        ("one(n) == 1", ["forall(1/(k - 2) <= 5, k, 1, n)"], "discharged"),
        ("n <= 1", ["one(n) == 1"], "gap"),
    ],
)
def test_the_domain_of_a_name_is_defined_at_every_index(claim, given, status):
    proof = world()
    proof.define("one(n)", "1", given=["forall(1/(k - 2) <= 5, k, 1, n)"])
    proof.define("two(n)", "2", given=["one(n) == 1"])
    assert status_of(proof, claim, given) == status


@pytest.mark.parametrize(
    ("claim", "is_undefined"),
    [
        ("ite(S(1) > 5, E(1/(S(2) + 1)), 0) == 0", False),
        ("ite(S(1) > 0, E(1/(S(2) + 1)), 0) <= 1", True),
        ("ite(N == 0, E(1/(S(2) + 1)), 0) <= 1", True),
        ("S(2 + S(1)) == 1 implies average(1/(S(2 + S(1)) + 1), 7) <= 1", False),
        ("S(2 + S(1)) == 1 implies average(1/(S(2 + S(1)) + 1), 3) <= 1", True),
    ],
)
def test_a_mean_is_undefined_only_where_its_guard_lets_it_be_reached(claim, is_undefined):
    proof = world()
    proof.source("S(k)", "sign")
    assert (status_of(proof, claim) == "undefined") == is_undefined


@pytest.mark.parametrize(
    ("domain", "given"),
    [("forall(0*log(k - 2) <= k, k, 1, n)", ["forall(0 <= k, k, 1, n)"]), ("forall(0*log(k - 2) <= 1, k, 1, n)", [])],
)
def test_a_hypothesis_does_not_excuse_what_cancels_in_a_domain(domain, given):
    proof = world()
    proof.define("one(n)", "1", given=[domain])
    assert not status_of(proof, "one(n) == 1", given).passes


@pytest.mark.parametrize("part", ["x + 1/2^70", "x^2*(x + 1/2^70)", "x + exp(-10^4)"])
def test_a_limit_keeps_a_side_on_which_its_body_is_defined_close_enough(part):
    assert world().names.read(f"limit(abs(x)/x + 0*log({part}), x, 0)").op == "limit"
