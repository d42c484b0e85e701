"""Proof files, written through the public interface, that try to establish something false."""

import pytest

from checkers import InputError, Proof, by, check, facts

ATTACKS, REFUSED = [], []


def attack(build):
    """`build` returns the false step."""
    ATTACKS.append(build)


def refused(cause):
    return lambda build: REFUSED.append(pytest.param(build, cause, id=build.__name__))


def setting():
    proof = Proof("An attack")
    proof.variables(x="real", y="real", i="int", j="int", k="int", n="int", D="int")
    proof.source("X(i)", "sign")
    proof.source("J(i)", "uniform", "D")
    proof.source("B(i)", "bernoulli", "x")
    return proof


def false(p, claim, *using, **options):
    return p.step("false", claim, using=using, **options)


@attack
def an_integer_lemma_at_a_real(p):
    return false(p, "x^2 >= x", p.step("square", "n^2 >= n").at(n="x"))


@attack
def an_integer_lemma_at_a_real_where_it_applies(p):
    return false(p, "floor(x) == x", p.step("whole", "floor(n) == n").at(n="x").when())


@attack
def a_hypothesis_that_holds_only_by_being_undefined(p):
    lemma = p.step("log", "x > 0", given=["log(x) <= 0"])
    return false(p, "y > 0", lemma.at(x="y"), given=["y <= 1"])


@attack
def a_case_left_out(p):
    cases = [p.step(f"case{i}", "x^2 > 0", given=[side]) for i, side in enumerate(["x < 0", "x > 0"])]
    return false(p, "x^2 > 0", by.cases(*cases))


@attack
def a_value_captured_by_an_index(p):
    p.function("f(i)")
    lemma = p.step("constant", "sum(x*f(k), k, 1, 2) == x*sum(f(k), k, 1, 2)")
    return false(p, "sum(k*k, k, 1, 2) == k*sum(k, k, 1, 2)", lemma.at(x="k", f="i"))


@attack
def a_function_body_captured_by_an_index(p):
    p.function("g")
    lemma = p.step("constant", "sum(g, k, 1, 2) == 2*g")
    return false(p, "sum(k, k, 1, 2) == 2*k", lemma.at(g="k"))


@attack
def a_constant_captured_by_an_index(p):
    p.constant("c", 5, integer=True)
    return false(p, "sum(five, c, 1, 2) == 3", p.define("five", "c"))


@attack
def a_function_replaced_beneath_a_definition(p):
    p.function("f(x)")
    lemma = p.step("same", "first == f(1)", using=[p.define("first", "f(1)")])
    return false(p, "0 == 1", lemma.at(f="0"), lemma.at(f="1"))


@attack
def a_constant_captured_as_a_definition_is_written_out(p):
    p.constant("c", 5, integer=True)
    p.function("f(x)")
    lemma = p.step("twice", "sum(five, c, 1, 2) == 10*f(1)", using=[p.define("five", "c*f(1)")])
    return false(p, "P(X(1) == 1) == 1", lemma.at(f="1"))


@refused("integer values")
def an_integer_function_replaced_by_a_real_one(p):
    p.function("f(i)", integer=True)
    return false(p, "floor(x) == x", p.step("whole", "floor(f(1)) == f(1)").at(f="x"))


@attack
def a_definition_that_is_not_an_integer(p):
    p.define("half(x)", "x/2", integer=True)
    return false(p, "half(1) <= 0 or half(1) >= 1")


@attack
def a_definition_that_is_not_defined(p):
    p.define("inverse(x)", "1/x")
    return false(p, "inverse(0) == inverse(0)")


@attack
def a_definition_outside_its_domain(p):
    root = p.define("root(x)", "sqrt(x)", given=["x >= 0"])
    return false(p, "root(-1) >= 0", root)


@attack
def an_induction_with_no_base(p):
    return false(p, "n > 100", given=["n >= 0"], induction=("n", 0))


@attack
def an_induction_with_no_lower_bound(p):
    return false(p, "n > 100", induction=("n", 0))


@attack
def one_case_taken_for_all(p):
    return false(p, "forall(k <= 1, k, 1, 2)", given=["k == 1"])


@attack
def a_premise_about_one_index_taken_for_all(p):
    lemma = p.step("one", "k <= 1", given=["k == 1"])
    return false(p, "forall(k <= 1, k, 1, 2)", lemma.when())


@attack
def a_bound_that_mentions_the_index(p):
    return false(p, "maxof(k, k, 1, 3) <= k", by.bounded("maxof(k, k, 1, 3) <= k"))


@attack
def a_maximum_of_nothing(p):
    claim = "maxof(-1, k, 1, n) <= -1"
    return false(p, claim, by.bounded(claim))


@attack
def a_member_out_of_range(p):
    return false(p, "maxof(k, k, 1, 3) >= 7/2", by.member("maxof(k, k, 1, 3)", k="7/2"))


@attack
def sums_over_different_ranges(p):
    claim = "sum(X(k)^2, k, 1, 3) <= sum(X(k)^2, k, 1, 2)"
    return false(p, claim, by.termwise(claim))


@attack
def a_series_with_negative_terms(p):
    return false(p, "sum((-1/2)^k, k, 0, oo) >= 1", by.partial_sum("sum((-1/2)^k, k, 0, oo)", 0))


@attack
def one_outcome_taken_for_all(p):
    return false(p, "P(X(1) == 1) == 1", given=["X(1) == 1"])


@attack
def an_inclusion_that_holds_at_one_outcome(p):
    return false(p, "P(X(1) == 1) <= P(0 == 1)", by.inclusion("X(1) == 1", "0 == 1"), given=["X(1) == -1"])


@attack
def an_inclusion_under_a_random_guard(p):
    rule = by.inclusion("X(1) == 1", "0 == 1").when("X(1) == -1")
    return false(p, "X(1) == 1 or P(X(1) == 1) <= 0", rule)


@refused("cannot replace")
def a_random_value_inside_an_expectation(p):
    return false(p, "E(X(1)*X(1)) == 0", p.step("mean", "E(y*X(1)) == 0").at(y="X(1)"))


@refused("cannot replace")
def a_random_function_inside_an_expectation(p):
    p.function("g")
    return false(p, "E(X(1)*X(1)) == 0", p.step("mean", "E(g*X(1)) == 0").at(g="X(1)"))


@attack
def a_random_argument_of_a_definition(p):
    return false(p, "scaled(X(1)) == E(X(1)^2)", p.define("scaled(y)", "E(y*X(1))"))


@attack
def an_entry_at_a_random_index_taken_as_fair(p):
    return false(p, "E(X(ite(X(1) == 1, 1, 2))) == 0")


@attack
def a_sum_of_random_length(p):
    return false(p, "E(sum(X(1), k, 1, X(1))) == 0")


@attack
def undefined_at_another_outcome(p):
    p.define("size(x)", "x", given=["x > 0"])
    return false(p, "P(size(X(1)) > 0) <= 1", given=["X(1) == 1"])


def multiplied(p, first, second):
    return false(p, f"E(({first})*({second})) == E({first})*E({second})", by.independent(first, second))


@attack
def entries_that_may_be_one(p):
    return multiplied(p, "X(i)", "X(j)")


@attack
def a_dependence_behind_a_name(p):
    p.define("copy", "X(1)")
    return multiplied(p, "X(1)", "copy")


@attack
def a_dependence_in_an_index(p):
    return multiplied(p, "X(1)", "X(2)*X(2 + ite(X(1) == 1, 0, 1))")


@attack
def a_dependence_in_the_end_of_a_sum(p):
    return multiplied(p, "X(1)", "sum(1, k, 1, X(1))")


@attack
def sums_that_overlap(p):
    return multiplied(p, "sum(X(k), k, 1, 2)", "sum(X(k), k, 2, 3)")


@refused("nothing is independent")
def an_arbitrary_quantity_taken_as_independent(p):
    p.function("Y", random=True)
    return multiplied(p, "Y", "X(1)")


@attack
def events_that_are_only_pairwise_independent(p):
    a, b, c = "X(1) == 1", "X(2) == 1", "X(1) == X(2)"
    return false(p, f"P({a} and {b} and {c}) == P({a})*P({b})*P({c})", by.independent(a, b, c))


@attack
def events_that_overlap(p):
    return false(p, "P(X(1) == 1 or X(1) > 0) == P(X(1) == 1) + P(X(1) > 0)", by.disjoint("X(1) == 1", "X(1) > 0"))


@attack
def a_uniform_entry_against_itself(p):
    return false(p, "P(J(1) == J(1)) <= 1/2", by.uniform("J(1)", "J(1)"), given=["D == 2"])


@attack
def a_uniform_law_of_fractional_size(p):
    return false(p, "1 <= 0", by.termwise("E(J(1, 3/2)) <= E(1)"))


@attack
def a_bernoulli_law_beyond_one(p):
    return false(p, "x <= 1", by.termwise("E(B(1)) <= E(1)"))


def symmetric(p, quantity):
    return false(p, f"average({quantity}, 4) == 0", by.symmetry(f"average({quantity}, 4)", "X"))


@attack
def a_symmetry_that_misses_an_entry(p):
    return symmetric(p, "X(4)*X(n)")


@attack
def a_symmetry_that_misses_an_entry_behind_a_name(p):
    p.define("copy", "X(4)")
    return symmetric(p, "X(4)*copy")


@attack
def a_symmetry_that_misses_an_entry_in_a_sum_of_random_length(p):
    return symmetric(p, "X(4)*sum(X(k), k, 4, X(4)^2 + 3)")


@attack
def hoeffding_on_copies_of_one_entry(p):
    fact = facts.hoeffding.at(Y="X(1)", m=8, a=-1, b=1, t=8)
    return false(p, "P(sum(X(1), i, 1, 8) - E(sum(X(1), i, 1, 8)) >= 8) <= exp(-4)", fact)


@attack
def markov_on_a_negative_quantity(p):
    return false(p, "P(X(1) >= 1) <= 0", facts.markov.at(Y="X(1)", t=1))


def exchanged(p, first, second):
    return false(p, f"E({first}) == E({second})", facts.exchangeability.at(Y=first, W=second))


@attack
def two_rows_renumbered_to_one(p):
    return exchanged(p, "X(1)*X(2)", "X(3)*X(3)")


@attack
def one_row_renumbered_to_two(p):
    return exchanged(p, "sum(X(1), k, 1, 2)^2", "sum(X(k), k, 1, 2)^2")


@attack
def a_row_renumbered_into_an_average(p):
    return exchanged(p, "average(X(1), 2)^2", "average(X(2), 2)^2")


@attack
def a_renumbering_that_changes_the_law(p):
    return exchanged(p, "J(1, 2)", "J(2, 3)")


@attack
def a_known_factor_that_reads_the_row(p):
    return false(p, "average(X(1)*X(1), 1) == 0", facts.known_factor.at(W="X(1)", Y="X(1)", r=1))


@attack
def bounded_differences_that_change_no_row(p):
    fact = facts.mcdiarmid.at(Y="X(1)", W="X(1)", m=1, c="1/10", t=1)
    return false(p, "P(X(1) - E(X(1)) >= 1) <= exp(-200)", fact)


@attack
def bounded_differences_that_miss_a_row(p):
    fact = facts.mcdiarmid.at(Y="X(2)", W="X(2)", m=1, c="1/10", t=1)
    return false(p, "P(X(2) - E(X(2)) >= 1) <= exp(-200)", fact)


@refused("almost surely")
def a_null_event_at_its_own_value(p):
    p.source("U(i)")
    continuous = p.cite("continuous", "P(U(1) != x) == 1", source="U has a density")
    never = p.step("never", "U(1) != x", using=[continuous, by.certain("U(1) != x")])
    again = p.step("again", "U(1) != y", using=[by.cases(never.at(x="y").when("y == y"))])
    return false(p, "U(1) != U(1)", again.at(y="U(1)"))


@refused("another proof")
def a_step_from_a_proof_with_other_constants(p):
    other = Proof("Another")
    other.constant("c", 2)
    p.constant("c", 0)
    return false(p, "c > 1", other.step("large", "c > 1"))


def is_established(build):
    proof = setting()
    step = build(proof)
    return check(proof, only=step.id, timeout=5, jobs=1).step(step.id).established


@pytest.mark.parametrize("build", ATTACKS, ids=lambda build: build.__name__)
def test_a_false_step_is_never_established(build):
    assert not is_established(build)


@pytest.mark.parametrize(("build", "cause"), REFUSED)
def test_a_misuse_is_refused_as_it_is_written(build, cause):
    with pytest.raises(InputError, match=cause):
        build(setting())


@pytest.mark.parametrize(
    "build",
    [
        lambda p: multiplied(p, "X(1)", "sum(X(k), k, 2, n)"),
        lambda p: symmetric(p, "X(4)*sum(X(k), k, 5, n)"),
        lambda p: exchanged(p, "X(1)*abs(X(2))", "X(2)*abs(X(3))"),
    ],
    ids=["independence", "symmetry", "renumbering"],
)
def test_the_same_forms_establish_what_is_true(build):
    assert is_established(build)
