"""LaTeX formulas and their readings."""

import random

import pytest

from checkers.language.errors import InputError
from checkers.language.parser import parse
from checkers.tex.formula import Notation, infer_notation, name_of, read_expression, read_links


def texts(latex, *document, prose=""):
    return [reading.text for reading in read_expression(latex, infer_notation(document, prose))]


def only(latex, *document):
    [reading] = read_expression(latex, infer_notation(document))
    return reading


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"3ab^2c \leq \tfrac12", "3*a*b^2*c <= 1/2"),
        (r"a - (b - c) - \frac{u+v}{2w}", "a - (b - c) - (u + v)/(2*w)"),
        (r"(-1)^{n} \cdot -x^2", "(-1)^n*(-x^2)"),
        (r"{x^2}^3 + 2^{2^n} + n^22^n", "(x^2)^3 + 2^(2^n) + n^2*2^n"),
        (r"\sqrt[3]{x} + {m \choose 2} + {a \over b}", "x^(1/3) + binomial(m, 2) + a/b"),
        (r"\log n \log\log n + \sin 2x", "log(n)*log(log(n)) + sin(2*x)"),
        (r"\log^2 t + \log(t)^3 + \lg t + \log_75", "log(t)^2 + log(t)^3 + log2(t) + log(5)/log(7)"),
        (r"\ln 1/\delta + \log n/\log m + \log n!", "log(1/delta) + log(n)/log(m) + log(factorial(n))"),
        (r"\mathrm{e}^{-u} + exp(u) + \cot u", "exp(-u) + exp(u) + 1/tan(u)"),
        (r"||a|-|b|| \le \bigl|a - b\bigr|", "abs(abs(a) - abs(b)) <= abs(a - b)"),
        (r"[y - 1]_+ + \min\{1,\, \lceil y \rceil\}", "max(y - 1, 0) + min(1, ceil(y))"),
        (r"12{,}500 + 3,000 + .5 + 5\%", "12500 + 3000 + 0.5 + 5/100"),
        (r"q(1-q) + \epsilon^{-2}(1+y)", "q*(1 - q) + epsilon^(-2)*(1 + y)"),
        (r"\sum_{j=1}^m j + j^2 + c", "sum(j + j^2, j, 1, m) + c"),
        (r"\sum_{0 \le j < m} a_{j+1} + \prod_{j \in [m]} j", "sum(a(j + 1), j, 0, m - 1) + prod(j, j, 1, m)"),
        (
            r"\int_1^\infty \frac{dt}{t^2} = \int_0^1 2u \,\mathrm{d}u",
            "integral(1/t^2, t, 1, oo) == integral(2*u, u, 0, 1)",
        ),
        (r"\Pr[|Z| > u] \le \mathbb{E} Z^2/u^2", "P(abs(Z) > u) <= E(Z^2/u^2)"),
        (r"\langle a, b\rangle \le \|a\|_2 \lVert b \rVert", "inner(a, b) <= norm(a)*norm(b)"),
        (r"\nabla h(y)^\top (z - y) \le \|z - y\|", "inner(grad(h, y), z - y) <= norm(z - y)"),
        (r"\begin{cases} 1 & \text{if $u > 0$} \\ -u & \text{otherwise}\end{cases}", "ite(u > 0, 1, -u)"),
        (r"u \in (0, 1]", "0 < u <= 1"),
        (r"0 < u, v < 1", "0 < u < 1 and 0 < v < 1"),
        (r"j = 1, 2, \dots, m", "j == floor(j) and 1 <= j <= m"),
        ("α₁ ≤ β² − 2·γ⁻¹", "alpha_1 <= beta^2 - 2*gamma^(-1)"),
        (r"\varepsilon < \epsilon + \mathcal{L} - L", "varepsilon < epsilon + L_cal - L"),
        (r"\underbrace{a + b}_{\ge 0} \overset{(i)}{\le} \textcolor{red}{c} \label{x}", "a + b <= c"),
        (r"u \le \underbrace{a}_\text{the best}", "u <= a"),
    ],
)
def test_a_formula_with_one_reading(latex, reading):
    assert texts(latex) == [reading]


@pytest.mark.parametrize(
    ("latex", "readings"),
    [
        (r"1/3m", ["1/(3*m)", "1/3*m"]),
        (r"\psi(u)", ["psi(u)", "psi*u"]),
        (r"R(m - 1)", ["R(m - 1)", "R*(m - 1)"]),
        (r"\operatorname{OPT}(1 + u)", ["OPT(1 + u)", "OPT*(1 + u)"]),
        (r"\pi(u + v) - \pi(u)", ["pi_(u + v) - pi_(u)", "pi*(u + v) - pi*u"]),
        (r"\log ab", ["log(a*b)", "log(a)*b"]),
        (r"\log T/m", ["log(T/m)", "log(T)/m"]),
        (r"\log(1 + u)^2", ["log(1 + u)^2", "log((1 + u)^2)"]),
        (r"\ln c \prod_{j=1}^m j", ["log(c*prod(j, j, 1, m))", "log(c)*prod(j, j, 1, m)"]),
        (r"z^{(j)}", ["z_at(j)", "z^j"]),
        (r"2\frac{1}{3}", ["2*(1/3)", "2 + 1/3"]),
        (r"2\cdot loss", ["2*loss", "2*l*o*s*s"]),
        (r"\mathbb{E}(U - V)^2", ["E(U - V)^2", "E((U - V)^2)"]),
    ],
)
def test_a_formula_with_two_readings_gets_both(latex, readings):
    assert texts(latex) == readings


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"u \lesssim v", "relation"),
        (r"u \overset{d}{=} v", "relation"),
        (r"\max_j (u + O(1))", "Asymptotic"),
        (r"u = 1 \pm v", "two formulas"),
        (r"u = 1.41\ldots", "dots"),
        (r"u \le 0,5", "list"),
        (r"{a + b}c", "Braces"),
        (r"2^10 \le u", "braces"),
        (r"u != \theta", "factorial"),
        (r"1e-6 \le u", "power of ten"),
        (r"e^{i\theta} = 1", "complex"),
        (r"u \star v", "no counterpart"),
        (r"[u] \le u", "integer or fractional part"),
        (r"\frac{u}{v", "missing"),
        ("{" * 500 + "}" * 500, "limit"),
        ("(" * 500 + "u" + ")" * 500, "limit"),
        (r"\log" * 2000 + " u", "limit"),
        (r"\sum_{j=1}^2" * 500 + " u", "limit"),
        ("+".join(f"{letter}(u)" for letter in "abcdfghjklmnpqrs"), "more than 16 readings"),
        ("u+" * 20_000, "limit"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_read_is_refused_with_the_cause(latex, cause):
    with pytest.raises(InputError, match=cause):
        read_expression(latex)


@pytest.mark.parametrize(
    ("latex", "name"),
    [
        (r"\hat{\theta}_{s,b}", "theta_hat_s_b"),
        (r"\widehat{\theta_s}", "theta_hat_s"),
        (r"K_{\text{min}}", "K_min"),
        (r"K_{\min}", "K_min"),
        (r"u^{\star}_j", "u_star_j"),
        (r"u_{j^*}", "u_j_star"),
        (r"m^{\prime\prime}", "m''"),
        (r"\texttt{sum}", "sum_"),
        (r"u^2", None),
    ],
)
def test_names(latex, name):
    assert name_of(latex) == name


def test_the_document_settles_what_one_formula_cannot():
    assert texts(r"c(u + 1)", r"c > 0") == ["c*(u + 1)"]
    assert texts(r"c(u + 1)", r"c(u) = 1", r"c(v) = 2") == ["c(u + 1)"]
    assert texts(r"c(u + 1)", prose="Let $c$ be a smooth function.") == ["c(u + 1)"]
    assert texts(r"z^t", r"z^{t+1} = z^t - g") == ["z_at(t)"]
    assert texts(r"z^t", r"z^{t+1} = z^t + z^{t-1}") == ["z^t"]
    assert texts(r"\log u + \ln u", prose="All logarithms are to base 2.") == ["log2(u) + log(u)"]
    assert texts(r"\varphi", r"\phi", r"\varphi") == ["varphi"]
    with pytest.raises(InputError, match="matrix"):
        texts("AB = BA", r"A \in \mathbb{R}^{d \times d}")
    declared = Notation().declaring("functions", ["c"]).declaring("numbers", ["c"])
    assert [r.text for r in read_expression("c(u + 1)", declared)] == ["c*(u + 1)"]


def test_equal_text_is_one_opaque_quantity_and_other_text_another():
    reading = only(r"\mathrm{KL}(p \| q) - \operatorname{KL}\left(p\,\Vert\, q\right) \le \mathrm{KL}(q \| p)")
    first, second = reading.opaque
    assert reading.text == f"{first} - {first} <= {second}"
    assert reading.depends[first] == ("KL", "p", "q")


def test_the_scalar_reading_has_opaque_norms_and_chances_with_their_ranges():
    scalar = only(r"\|w\| \mathbb{P}(Z > 0) \le \mathbb{E}[Z]").scalar
    norm, chance, mean = scalar.opaque
    assert scalar.text == f"{norm}*{chance} <= {mean}"
    assert scalar.facts == (f"{norm} >= 0", f"{chance} >= 0", f"{chance} <= 1")


def test_an_opaque_term_is_not_constant_in_the_index_of_its_sum():
    reading = only(r"\sum_{j=1}^m \ell(u_j, v)")
    [name] = reading.opaque
    assert (reading.text, reading.sorts[name]) == (f"sum({name}(j), j, 1, m)", "int -> real")
    assert list(reading.scalar.opaque) == [reading.scalar.text]


def test_sums_over_different_sets_share_no_terms():
    left, right = only(r"\sum_{j \in S} a_j = \sum_{j \in T} a_j").text.split(" == ")
    assert left.startswith("sum(") and left.split(",")[0] != right.split(",")[0]


def test_what_stands_only_under_an_expectation_is_random():
    assert only(r"\mathbb{E}[cU + V] = c").sorts == {"c": "real", "U": "random", "V": "random"}
    left, right = only(r"\mathbb{E}_\mu[U] = \mathbb{E}_\nu[U]").text.split(" == ")
    assert left != right
    assert only(r"\mathbb{E}\|w\|^2 \le 1").sorts == {"w": "random vector"}


def test_a_capital_before_a_vector_may_be_a_matrix():
    assert "A*" not in only(r"\|Aw\| \le \langle w, Aw \rangle").text


def test_the_links_of_a_display():
    latex = r"""
        u &\le a + b \\ &\quad - c && \text{(by \eqref{eq:one})} \\
          &= d \quad \text{for } d > 0 \\ &< 2, \\
       -v &:= 1 \tag{new}"""
    links = read_links(latex)
    assert [(k.readings[0].text, k.chain, k.row, k.condition) for k in links] == [
        ("u <= a + b - c", 0, 0, False),
        ("a + b - c == d", 0, 2, False),
        ("d < 2", 0, 3, False),
        ("d > 0", 1, 2, True),
        ("-v == 1", 2, 4, False),
    ]
    assert (links[0].latex, links[0].remarks) == (r"u \le a + b - c", (r"(by \eqref{eq:one})",))
    assert latex[slice(*links[0].span)] == r"\le"
    assert links[-1].defines


def test_a_fault_costs_only_its_links():
    assert [bool(k.readings) for k in read_links(r"a \le b \approx c \le d \le e \star f")] == [
        True,
        False,
        True,
        False,
    ]
    assert not any(k.readings for k in read_links(r"P(a \le b \le c"))
    assert not any(k.readings for k in read_links(r"a \le b \\ (c + d)"))


@pytest.mark.parametrize(
    ("first", "last", "are_outside"),
    [("a", "w^2", [False]), ("a", r"\hat w", [True]), ("w_0", "w_1", [True]), ("a", "w_1", [False, True])],
)
def test_a_minimum_does_not_run_on_over_another_symbol_with_its_letter(first, last, are_outside):
    [link] = read_links(rf"0 \le {first} - \min_w |w - 1| + {last}")
    assert [" + " in reading.scalar.text for reading in link.readings] == are_outside


def test_the_label_of_an_arrow_is_no_link():
    assert [k.right for k in read_links(r"a_n \xrightarrow[n \to \infty]{p > 1} b \le c")] == ["b", "c"]


def test_a_display_may_continue_the_one_before():
    [link] = read_links(r"\le 2u", before="u + 1")
    assert (link.readings[0].text, link.continues, link.span) == ("u + 1 <= 2*u", True, (0, 3))


def test_nesting_costs_no_more_than_its_size():
    latex = "u"
    for level in range(28):
        latex = [r"\left\|%s + v\right\|", r"\mathbb{E}[%s]", r"\langle %s, v\rangle", r"g(%s, v)"][level % 4] % latex
    assert len(read_expression(latex)) == 1


def test_any_text_gives_readings_that_parse_or_a_reason():
    pieces = r"""u f n 2 10 + - = \le \in ( ) [ ] { } | \| ^ _ ' , ! / & \\ \frac \sqrt \log \max \sum \int d
        \mathbb{E} \Pr
        \left \right \hat \text{if} \top \nabla \langle \rangle \dots \infty \{ \} \quad \begin{cases}
        \end{cases} \overset
        \mathbf \arg $ . _{j=1}^n \over \mathbb{N}""".split()  # noqa: SIM905
    draw = random.Random(1)
    read = 0
    for _ in range(1200):
        latex = " ".join(draw.choices(pieces, k=draw.randint(1, 7)))
        for link in read_links(draw.choice(["u = %s", r"%s \le u", r"u < \|%s\|"]) % latex):
            assert bool(link.readings) != bool(link.error)
            read += sum(parse(reading.scalar.text).is_formula for reading in link.readings)
    assert read > 100
