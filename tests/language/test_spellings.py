"""Other spellings are accepted by their meaning, and nothing is suggested merely for being spelt alike."""

import pytest

from checkers import InputError, Proof, Status, prove
from checkers.language.parser import parse


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("choose(5, 2)", "binomial(5, 2)"),
        ("⌈x⌉ - ⌊⌈x⌉/2⌋", "ceil(x) - floor(ceil(x)/2)"),
        ("x > 0 ⇔ y > 0", "x > 0 iff y > 0"),
    ],
)
def test_another_spelling(typed, meant):
    assert parse(typed) == parse(meant)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("lg(x)", "log2.x. or log10"),
        ("x mod 2", r"mod\(a, b\)"),
        ("n choose k", "binomial"),
        ("sgn(x)", r"ite\(x > 0"),
        ("⌈x⌋", "does not match"),
        ("x > 0 iff y > 0 implies z > 0", "two readings"),
    ],
)
def test_advice_goes_by_meaning(typed, advice):
    with pytest.raises(InputError, match=advice):
        parse(typed)


def test_iff_and_mod_mean_what_they_say():
    assert prove("x > 0 iff 2*x > 0") and prove("0 <= mod(n, 3) <= 2", integers="n")
    assert prove("x > 0 iff x^2 > 0").status == Status.REFUTED


def test_an_option_of_another_call_is_not_suggested_for_itself():
    proof = Proof("Options")
    proof.cite("cited", "1 > 0", source="a book", conclusion=True)
    assert proof.conclusions == ["cited"]
    with pytest.raises(InputError, match=r"is for proof\.step"):
        proof.define("one", "1", conclusion=True)


@pytest.mark.parametrize("total", ["1/x + 1/x", "sum(1/x, k, 1, 2)", "sum(1/(k*x), k, 1, 9)", "prod(1 + 1/x, k, 1, 2)"])
def test_a_hypothesis_holds_only_where_the_terms_of_its_sums_are_defined(total):
    assert prove("x != 0", given=f"{total} <= 5")


def test_no_witness_leaves_a_later_term_of_a_hypothesis_undefined():
    assert prove("x != 2", given="sum(1/(x - k), k, 1, 3) <= 5", timeout=60).status != Status.REFUTED
    assert prove("x != 0", given="sum(1/x, k, 1, n) <= 5", integers="n").status == Status.REFUTED  # the sum is empty
