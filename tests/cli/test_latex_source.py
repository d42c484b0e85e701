"""LaTeX in place of claims, and a paper's displays beside the steps that encode them."""

import json
from pathlib import Path

import pytest

from checkers import InputError, Proof, prove
from checkers.runner.assemble import proof_result
from checkers.runner.claims import read_claim
from checkers.runner.examine import Finding
from checkers.runner.loading import Loaded
from checkers.status import Status

PAPER = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}\newcommand{\half}{\frac12}
\begin{document}
\begin{lemma}\label{lem:mean} For $x > 0$ we have $xy \le x^2 + y^2$. \end{lemma}
\begin{align}
  xy &\le \half (x^2 + y^2) \\ &\le x^2 + y^2 \label{eq:mean}
\end{align}
\begin{equation} \rho := 3x \label{eq:rho} \end{equation}
\begin{equation} \log\frac{x}{y} \le 8(\rho + 1) \label{eq:log} \end{equation}
\begin{equation} x \le 1/2y \label{eq:slash} \end{equation}
\begin{equation} x \le z \label{eq:other} \end{equation}
\begin{equation} (x + y)^2 = x^2 + 2xy + y^2 \label{eq:square} \end{equation}
\end{document}
"""
PROOF = r"""from checkers import Proof
proof = Proof("Means", tex="paper.tex")
proof.variables(x="real", y="real")
proof.step("mean", r"xy \le \frac{x^2 + y^2}{2} \le x^2 + y^2", refs=["eq:mean"])
"""


@pytest.fixture
def proof(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    proof = Proof("Means", tex=tmp_path / "paper.tex")
    proof.variables(x="real", y="real")
    proof.constant("c", 8)
    proof.define("rho", "3*x", refs=["eq:rho"])
    return proof


def assembled(proof, **changes):
    return proof_result(Loaded(proof), proof.values(changes), dict.fromkeys(proof.steps, Finding(Status.UNKNOWN)))


@pytest.mark.parametrize(
    ("claim", "label", "agreement", "detail"),
    [
        ("x*y <= (x^2 + y^2)/2 <= y^2 + x^2", "eq:mean", "agrees", ""),
        ("x^2/2 + y^2/2 >= y*x", "eq:mean", "agrees", "No step states link 2"),
        ("x*y <= x^2 + y^2", "eq:mean", "agrees", "joins the ends"),
        ("x*y <= (x^2 + y^2)/3", "eq:mean", "differs", "the display has x*y <= 1/2*(x^2 + y^2)"),
        ("x*y < (x^2 + y^2)/2", "eq:mean", "differs", ""),
        ("x*y >= (x^2 + y^2)/2", "eq:mean", "differs", ""),
        ("log(x/y) <= c*(3*x + 1)", "eq:log", "agrees", ""),
        ("log(x) - log(y) <= 8*(rho + 1)", "eq:log", "not compared", "not written alike"),
        ("x <= y/2", "eq:slash", "not compared", "x <= 1/(2*y) or x <= 1/2*y"),
        ("x <= y", "eq:other", "not compared", "'z' is not declared"),
        ("(x - y)^2 == x^2 - 2*x*y + y^2", "eq:square", "not compared", ""),
        ("x*y <= x^2 + y^2", "lem:mean", "agrees", "statement"),
        ("x*y <= x^2 + 2*y^2", "lem:mean", "not compared", "statement"),
    ],
)
def test_a_claim_is_compared_with_its_display(proof, claim, label, agreement, detail):
    proof.step("s", claim, refs=[label])
    [display] = assembled(proof).step("s").displays
    assert display.agreement == agreement
    assert detail in display.detail


def test_a_changed_constant_differs_from_the_display(proof):
    proof.step("s", "log(x/y) <= c*(rho + 1)", refs=["eq:log"])
    assert assembled(proof, c=9).step("s").displays[0].agreement == "differs"


def test_coverage_definitions_and_misspelt_labels(proof):
    proof.step("s", "x <= x", refs=["eq:meen"])
    result = assembled(proof)
    assert result.labels[:3] == ("lem:mean", "eq:mean", "eq:rho")
    [display] = result.definitions[0].displays
    assert (display.agreement, display.file, display.line) == ("agrees", "paper.tex", 8)
    assert "Did you mean 'eq:mean'?" in result.step("s").warnings[0]


def test_check_notices_a_changed_display_but_not_its_layout(cli):
    Path("means.py").write_text(PROOF)
    assert "means.py:2: There is no file 'paper.tex'" in cli("run_all", "means.py").err
    Path("paper.tex").write_text(PAPER)
    run = ("run_all", "means.py", "--out", "out", "--jobs", "1")
    assert cli(*run).status == 0
    [report] = Path("out").rglob("report.json")
    assert json.loads(report.read_text())["steps"][0]["displays"][0]["agreement"] == "agrees"
    Path("paper.tex").write_text("\n\n" + PAPER.replace(r"\half (x^2 + y^2) \\ &", r"\tfrac{1}{2}\left(x^2+y^2\right)"))
    assert cli(*run, "--check").status == 0
    Path("paper.tex").write_text(PAPER.replace(r"\frac12", r"\frac13"))
    changed = cli(*run, "--check")
    assert changed.status == 1
    assert "eq:mean (paper.tex:5)" in changed.out


def test_a_proof_file_reads_latex_by_its_declarations():
    proof = Proof("Names")
    proof.variables(δ="real", L="real", k="int", n="int", q_star="real")
    proof.function("a(k)")
    proof.define("g(k, n)", r"\frac{k}{n}", given=[r"n \ge 1"])
    step = proof.step("s", r"L(1 - \delta) q^* \le \sum_{k=1}^n a_k + g(1, n)")
    assert str(step.claim) == "L*(1 - δ)*q_star <= sum(a(k), k, 1, n) + g(1, n)"


def test_a_proof_file_reads_vectors_and_expectations():
    proof = Proof("Sorts")
    proof.variables(w="int -> vector", v="vector", L="real", t="int", U="random")
    step = proof.step("s", r"\|w_{t+1} - Lv\|^2 + v^\top w_t \le \mathbb{E}[U^2] + \Pr(U > L)")
    assert str(step.claim) == "norm(w(t + 1) - L*v)^2 + inner(v, w(t)) <= E(U^2) + P(U > L)"


def test_prove_reads_latex_with_the_help_of_its_hypotheses():
    assert prove(r"c(1 + u^2) \ge c", given=["c > 0"])
    assert prove(r"u^2 \le u \quad \text{for } u \in [0, 1]")
    assert prove(r"m^2 \ge m", given=[r"m \in \mathbb{Z}"]).integers == ("m",)
    assert prove(r"m^2 \ge m").status == Status.REFUTED
    assert prove(r"u \in \mathbb{N}", given=["u > 0"]).status == Status.REFUTED


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (r"c(1 + u) \ge 0", r"(?s)c\(1 \+ u\) >= 0.*c\*\(1 \+ u\) >= 0"),
        (r"\mathrm{KL}(p, q) \ge 0", "no counterpart"),
        ("\\sqrt{u} \\le \theta", "raw string"),
        ("{u + 1}*v >= 0", "round brackets"),
    ],
)
def test_prove_refuses_latex_that_it_would_have_to_guess(claim, message):
    with pytest.raises(InputError, match=message):
        prove(claim)


def test_prove_takes_sorts_from_latex():
    step = read_claim(r"\mathbb{E}[U] + \|w\| \ge \sum_{j=1}^m a_j", [r"U \ge 0"], {})
    assert str(step.claim) == "E(U) + norm(w) >= sum(a(j), j, 1, m)"
    assert step.given[0].random
