"""Text as people type it is read one way, or refused with the cause."""

import pytest

from checkers.language.codec import encode
from checkers.language.errors import InputError
from checkers.language.parser import Scope, declare, parse, parse_claim


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("2^3^2", "(pow 2 (pow 3 2))"),
        ("-x^2", "(neg (pow $x 2))"),
        ("2^-x*y", "(mul (pow 2 (neg $x)) $y)"),
        ("8/4/2", "(div (div 8 4) 2)"),
        ("1/2*n", "(mul (div 1 2) $n)"),
        ("a - b - c", "(sub (sub $a $b) $c)"),
        ("0.1 + 1e-6 + .5 + 2.", "(add (add (add 1/10 1/1000000) 1/2) 2)"),
        ("a < b <= c", "(and (lt $a $b) (le $b $c))"),
        ("not a < b or a < c and b < c", "(or (not (lt $a $b)) (and (lt $a $c) (lt $b $c)))"),
        ("S + N + E + I + gamma + beta", "(add (add (add (add (add $S $N) $E) $I) $gamma) $beta)"),
        ("lambda*e", "(mul $lambda (e))"),
        ("sum(k, k, k, oo)", "(sum %k %k $k (oo))"),
        ("sum(sum(j*k, j, 1, k), k, 1, j)", "(sum (sum (mul %j %k) %j 1 %k) %k 1 $j)"),
    ],
)
def test_precedence_and_scope(text, tree):
    assert encode(parse(text)) == tree


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2·x ≤ 3×y − π", "2*x <= 3*y - pi"),
        ("x ≥ 1 ∧ y ≠ 2 ∨ ¬ x = y", "x >= 1 and y != 2 or not x == y"),
        ("x**2 + ln(x)", "x^2 + log(x)"),
        ("x² + y⁻¹ + 2^x²", "x^2 + y^-1 + 2^(x^2)"),
        ("\ufeff x\u00a0+\u202f1\t<\r\n2\u200b ", "x + 1 < 2"),
        ("µ + ϵ + x₁ + f′", "μ + ε + x1 + f'"),
        ("x +\nupper +\n  u +\ttheta", "x + upper + u + theta"),
        ("1e−3", "1e-3"),
        ("sum(k, k, 1, ∞)", "sum(k, k, 1, oo)"),
    ],
)
def test_typed_forms_read_as_their_plain_twins(typed, plain):
    assert parse(typed) == parse(plain)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2x < 1", "Did you mean 2*x?"),
        ("1/2n < 1", "Write 1/(2*n) or 1/2*n"),
        ("(x)(y) < 1", "operator is missing"),
        ("x(y + 1) < 1", "write x*(...)"),
        ("x²^3 < 1", "two readings"),
        ("x² ³ < 1", "two readings"),
        ("x < 0,5", "decimals with a point"),
        ("x < max(y, 1,000)", "without a separator"),
        ("|x| < 1", "abs(x)"),
        ("n! > 1", "factorial(n)"),
        ("x =< 1", "Write <= or >="),
        ("x > 1 => x > 0", "'implies'"),
        ("x <> 1", "Write !="),
        ("x // 2 < 1", "floor(a/b)"),
        ("x \\le 1", "not LaTeX"),
        ("\nu^2 >= 0", "not LaTeX"),
        ("x \times x >= 0", "not LaTeX"),
        ("\theta_1 > 0", "not LaTeX"),
        ("2*\rho > 0", "not LaTeX"),
        ("\alpha > 0", "not LaTeX"),
        ("\beta > 0", "not LaTeX"),
        ("\varepsilon > 0", "not LaTeX"),
        ("① > 0", "Unexpected character"),
        ("log x < 1", "put its argument in brackets"),
        ("log(x, 2) < 1", "log(x)/log(b)"),
        ("exq(x) < 1", "Did you mean 'exp'?"),
        ("(x < 1", "never closed"),
        ("x) < 1", "closes nothing"),
        ("x < oo", "upper end of a sum"),
        ("sum(k, 1, 2, 3) < 1", "a name for the index"),
        ("sum(1, pi, 2, 3) < 1", "fixed meaning"),
        ("(x < 1) + 1 < 2", "Expected a number"),
        ("x + 1", "Expected a claim"),
        ("", "the formula ends here"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError) as refusal:
        parse_claim(text)
    assert cause in str(refusal.value)


def test_the_caret_is_under_the_fault():
    with pytest.raises(InputError) as refusal:
        parse("y + 2x")
    shown, caret = str(refusal.value).splitlines()[-2:]
    assert shown[caret.index("^")] == "x"


def test_a_closed_scope_names_the_nearest_variable():
    with pytest.raises(InputError, match="Did you mean 'delta'"):
        parse("detla > 0", Scope(declare({"delta": "real"}), is_open=False))


@pytest.mark.parametrize("name", ["e", "pi", "π", "log", "ln", "oo", "and", "2x", "x y", "⑴", ""])
def test_a_name_that_no_formula_could_use_cannot_be_declared(name):
    with pytest.raises(InputError):
        declare({name: "real"})
