import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from math_core import LatexToMathML

from checkers.kernel.lowering import lower
from checkers.language.parser import Scope, parse
from checkers.language.terms import Symbol, var
from checkers.language.tokens import NAME, normal_name
from checkers.report.mathml import typeset
from checkers.results import Formula
from checkers.typesetting import latex, latex_name

N, R = var("n", "int"), var("r")
SCOPE = Scope({"n": N}, {"q": Symbol("q", "real", (R, N), implicit=1)})


def mathml(text):
    return LatexToMathML().convert_with_local_state(text, displaystyle=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7*exp(-p/2) <= x < 1", r"7 e^{-p/2} \le x < 1"),
        ("floor(a/b)", r"\left\lfloor \frac{a}{b}\right\rfloor"),
        ("sqrt(p/n)*log(1/delta)", r"\sqrt{p/n}\,\log(1/\delta)"),
        ("a - (b - c)", "a - (b - c)"),
        ("a - -b", "a - (-b)"),
        ("-(a + b)", "-(a + b)"),
        ("(-a)^2", "(-a)^{2}"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("exp(x)^2", "(e^{x})^{2}"),
        ("x'^2", "{x'}^{2}"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("share*x", r"\mathrm{share} \cdot x"),
        ("2^(a/(b*c))", r"2^{a/(b\,c)}"),
        ("2^(-a/b*c)", r"2^{(-a/b)\,c}"),
        ("2^(a/b/c)", "2^{(a/b)/c}"),
        ("factorial(2*n)", "(2 n)!"),
        ("0.021 + 2.5e-6", r"0.021 + 2.5 \times 10^{-6}"),
        ("sum(k + 1, k, 0, oo)", r"\sum_{k=0}^{\infty} (k + 1)"),
        ("sum(k, k, 1, n)*x", r"\left(\sum_{k=1}^{n} k\right)\,x"),
        ("maxof(k, k, 1, n)", r"\max_{1 \le k \le n} k"),
        ("P(x > 0) == E(ite(x > 0, 1, 0))", r"\mathbb{P}(x > 0) = \mathbb{E}[\mathbf{1}\{x > 0\}]"),
        ("q(1) <= q(1, 2*n)", r"q(1) \le q(1, 2 n)"),
        ("(a > 0 implies b > 0) implies c > 0", r"(a > 0 \implies b > 0) \implies c > 0"),
    ],
)
def test_keeps_the_authors_form_and_meaning(text, expected):
    assert latex(parse(text, SCOPE)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("q_star", r"q_{\star}"),
        ("c1", "c_{1}"),
        ("gamma", r"\gamma"),
        ("γ_k'", r"\gamma'_{k}"),
        ("c_mem", r"c_{\mathrm{mem}}"),
        ("mu_hat", r"\hat{\mu}"),
        ("stray_bound", r"\mathrm{stray\_bound}"),
        ("input", r"\mathrm{input}"),
    ],
)
def test_names(name, expected):
    assert latex_name(name) == expected


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.text("aBé1_γΣℓ变٣\u0302'′", min_size=1, max_size=5).filter(NAME.fullmatch))
def test_every_legal_name_is_valid_latex(name):
    assert mathml(latex(var(normal_name(name)) ** 2)).startswith("<math>")


_SHAPES = [
    *("({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "({})^({})", "min({}, {})", "binomial({}, {})"),
    *("sum({}, k, {}, oo)", "prod({}, k, 1, {})", "maxof({}, k, 1, {})", "average({}, {})", "ite({} < 1, {}, 2)"),
    *("P(exists({} != 0, j, 1, {}))", "P(forall({} >= 0 or not {} == 1 and x > 0, j, 1, n))", "E({})", "-({})"),
    *(f"{f}({{}})" for f in ("exp", "log2", "sqrt", "abs", "ceil", "factorial", "atan", "tanh", "q")),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(["x'", "n", "3", "0.5", "1e-6", "pi", "e", "stray_bound", "q_star"]),
    lambda inner: st.builds(str.format, st.sampled_from(_SHAPES), inner, inner),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(EXPRESSIONS, EXPRESSIONS)
def test_cutting_a_formula_into_lines_loses_no_symbol(left, right):
    def symbols(markup):
        return re.sub(r"<[^>]*>|&ApplyFunction;", "", str(markup))

    claim = parse(f"{left} <= {right}", SCOPE)
    for term in (claim, lower(claim)):
        assert symbols(typeset(Formula("unread", latex(term)))) == symbols(mathml(latex(term)))


def test_unreadable_latex_falls_back_to_escaped_text():
    assert typeset(Formula("a < b", r"\nonsense{")) == "<code>a &lt; b</code>"
