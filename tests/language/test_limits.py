"""Huge input ends in a refusal that names the limit, or stays small."""

import pytest

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected
from checkers.kernel.evaluate import truth_at
from checkers.kernel.field import Field
from checkers.kernel.lowering import lower
from checkers.language.codec import encode
from checkers.language.errors import InputError
from checkers.language.parser import parse, parse_claim


def nested(template, core, times):
    for _ in range(times):
        core = template.format(core)
    return core


TOO_LARGE = {
    "length": "x" * 20_001 + " > 0",
    "10,000 brackets": nested("({})", "x", 10_000) + " > 0",
    "9,000 open brackets": "(" * 9000,
    "signs": "-" * 9000 + "x > 0",
    "nots": "not " * 4000 + "x > 0",
    "tower": "2^" * 5000 + "2 > 0",
    "long sum": "x+" * 5000 + "x > 0",
    "digits": "9" * 1001 + " > 0",
    "exponent": "1e999999999999 > 0",
    "doubling function": nested("tan({})", "x", 100) + " > 0",
    "doubling chain": nested("ite(0 < {} < 1, 0, 1)", "x", 40) + " > 0",
}


@pytest.mark.parametrize("text", TOO_LARGE.values(), ids=TOO_LARGE)
def test_input_beyond_a_limit_is_refused(text):
    with pytest.raises(InputError, match=r"limit|at most"):
        parse_claim(text)


@pytest.mark.parametrize(
    "text",
    [nested("({})", "1", 190), nested("abs({})", "1", 190), "9" * 1000, f"max({', '.join(['1'] * 5000)})", "1e1000"],
    ids=["brackets", "functions", "digits", "arguments", "exponent"],
)
def test_input_within_the_limits_is_evaluated(text):
    assert truth_at(lower(parse(f"{text} > 0")), {})[0] is True


@pytest.mark.parametrize("text", ["9^9^9^9 > 10^100", "factorial(10^30) > 1", "binomial(10^30, 10^29) > 1"])
def test_an_astronomical_number_is_enclosed_not_computed(text):
    assert truth_at(lower(parse(text)), {}) == (True, True)


@pytest.mark.parametrize(
    "text", ["(1 + x)^100000", nested("({})^64", "2*x", 12), nested("(1/({})^64)", "x", 12), "(a+b+c+d+f+g+h+i)^64"]
)
def test_a_huge_power_is_not_expanded(text):
    term = lower(parse(text))
    assert len(encode(canonical(term))) < 10_000
    try:
        ratio = Field().ratio(term)
    except Rejected as refusal:
        assert "too large" in str(refusal)
    else:
        assert len(ratio.top) == 1


def test_a_huge_power_is_not_reduced_by_an_equation():
    field = Field()
    left, right, power = (lower(parse(text)) for text in ("r^4", "a + b + c + d", "r^2048"))
    field.learn(left, right)
    assert len(field.reduced(field.ratio(left).top)) == 4
    with pytest.raises(Rejected, match="too large"):
        field.reduced(field.ratio(power).top)


@pytest.mark.parametrize(("n", "holds"), [(100, True), (100_000, None)])
def test_nested_sums_share_one_limit(n, holds):
    assert truth_at(lower(parse(f"sum(sum(1/j, j, 1, i), i, 1, {n}) >= 0")), {})[0] is holds
