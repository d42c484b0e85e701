import pytest

from checkers.tex.document import read_document
from checkers.tex.hypotheses import find_targets
from checkers.tex.instances import instances


@pytest.fixture
def targets(tmp_path):
    def find(text):
        (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
        return find_targets(read_document(tmp_path / "paper.tex"))[0]

    return find


def texts(facts):
    return {fact.readings[0].text for fact in facts if fact.readings and fact.role != "goal"}


def lemma(statement, proof):
    return rf"\begin{{lemma}}\label{{own}} {statement} \end{{lemma}} \begin{{proof}} {proof} \end{{proof}}"


LINK = r"\[ x + y \le 2z. \]"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (lemma(r"Let $0 < x < 1$. Then $y \le z$.", LINK), {"0 < x", "x < 1"}),
        (lemma(r"For $x \ge 1$, $y \le z$.", LINK), {"x >= 1"}),
        (lemma(r"Let $x$ and $y$ be positive integers.", LINK), {"x > 0", "y > 0", "x == floor(x)", "y == floor(y)"}),
        (
            lemma(r"Let $x$ be a random variable with mean $y$ and variance at most $z$.", LINK),
            {"E(x) == y", "Var(x) <= z"},
        ),
        (lemma(r"Let $x$ be a zero-mean random variable.", LINK), {"E(x) == 0"}),
        (lemma(r"The mean of $x$ is at most $3$.", LINK), set()),
        (lemma("Let $x > 1$.", "") + lemma("Let $y > 2$.", LINK), {"y > 2"}),
        (r"Throughout, $z \ge 2$. \section{Next}" + lemma("", LINK), {"z >= 2"}),
        (r"Let $x > 5$. \section{Next}" + lemma("Let $x > 0$.", LINK), {"x > 0"}),
        (r"For example, let $x = 100$." + lemma("", LINK), set()),
        (lemma("", r"If $x < 1$, we are done. Otherwise, " + LINK), set()),
        (lemma("", r"Case 1: $x < 1$. This is easy. Case 2: $x \ge 1$. Then" + LINK), {"x >= 1"}),
        (lemma("", r"Let $0 \le x \le 1$. That is easy. Let $x \in [1, 2]$. Then" + LINK), {"1 <= x <= 2"}),
        (lemma(r"One has $y \le z$ for $x \le 1$, and $y \le 2z$ for $x \ge 1$.", LINK), set()),
        (lemma(r"One has $y \le z$ for $x \le 1$, and $y \le 2z$ for $w \ge 1$.", LINK), {"x <= 1", "w >= 1"}),
        (lemma("", r"It suffices to show that $x \le z$. We have" + LINK), set()),
        (lemma("", r"We have either $x < 0$ or $y < 0$. So" + LINK), set()),
        (lemma("", r"Set $z = 2x$. Now set $z = 3x$. Then" + LINK), {"z == 3*x"}),
        (lemma("", r"We get \[ x + y \le 2z, \] where $z = x^2$ and since $y \le x$."), {"z == x^2", "y <= x"}),
        (lemma(r"There is a $z > 0$ such that for $x \ge 1$, $y \le z$.", LINK), {"z > 0", "x >= 1"}),
        (lemma(r"Suppose that there is a $z > 0$ such that $y \le z$.", LINK), {"z > 0", "y <= z"}),
        (lemma("", r"We get \[ x + y \le 2z \] with equality if and only if $x = 0$."), set()),
        ("Others treat the case $x = 2$.\n\nWe do not." + lemma("", LINK), set()),
        (r"Write $[x]_+ = \max\{0, x\}$." + lemma("", LINK), set()),
        (r"Let $z = 3x$." + lemma(r"The function $z = x^2$ is useful.", LINK), {"z == x^2"}),
        (
            "{\\bf Lemma 1.} Let $x > 1$.\n\n{\\bf Proof.} Let $z = 1$.\n\n"
            "{\\bf Lemma 2} (Main). Let $y > 2$. Then $x \\le z$.\n\n{\\bf Proof.} " + LINK,
            {"y > 2"},
        ),
        ("Proof. Let $z = 1$.\n\nLemma 2.1 gives" + LINK, {"z == 1"}),
        (lemma("Let $x > 2$.", "") + r"\section{Proof of Lemma \ref{own}}" + LINK, {"x > 2"}),
    ],
)
def test_what_is_in_force_at_a_link(targets, text, found):
    assert texts(targets(text)[-1].context) == found


@pytest.mark.parametrize(("words", "found"), [("which is", {"2*z >= 1 - p"}), ("with probability", set())])
def test_a_display_continues_the_one_before_unless_words_are_its_left_side(targets, words, found):
    made = targets(rf"We get \[ x \le 2z \] {words} \[ \ge 1 - p \]")[1:]
    assert texts(target.fact for target in made) == found


@pytest.mark.parametrize(
    "text",
    [
        r"We get \[ y \le 1 \] for $x \le 1$, and \[ y \le x \] for $x \ge 1$.",
        r"For $x \le 1$ we get \[ y \le 1, \] and for $x \ge 1$ we get \[ y \le x. \]",
    ],
)
def test_each_case_in_a_sentence_has_its_own_range(targets, text):
    ranges = [texts(fact for fact in target.context if fact.is_supposed) for target in targets(lemma("", text))]
    assert ranges == [{"x <= 1"}, {"x >= 1"}]


def test_a_lemma_never_supports_its_own_proof(targets):
    text = lemma(r"Then \[ x + y \le 2z. \label{goal} \]", r"By \eqref{goal} and Lemma \ref{own}," + LINK)
    later = text + r"\begin{lemma}\end{lemma}\begin{proof} By Lemma \ref{own}," + LINK + r"\end{proof}"
    assert not texts([*targets(text)[-1].context, *targets(text)[-1].named])
    assert texts(targets(later)[-1].named) == {"x + y <= 2*z"}


@pytest.mark.parametrize(
    ("lead", "roles"),
    [
        ("Suppose that", ["assumed"]),
        ("Suppose that for all $x$,", ["assumed"]),
        ("For all $x > 0$,", ["derived"]),
        ("If $x > 0$, then", ["derived"]),
        ("Choosing $z = 2x$,", ["derived"]),
        ("For the first claim,", ["derived"]),
        ("We want to show that", ["goal"]),
    ],
)
def test_words_give_a_display_its_role(targets, lead, roles):
    assert [target.fact.role for target in targets(lemma("", lead + LINK))] == roles


@pytest.mark.parametrize(
    ("given", "use", "found"),
    [
        (r"Define $h(u, v) = 2u - v^2$.", r"h(a + 1, 3)", {"2*(a + 1) - 3^2"}),
        (r"Let $w_t = 1/t$.", r"w_{t+1}", {"1/(t + 1)"}),
        (r"Let $w_t = w_{t-1}/2$.", r"w_{t+1} + w_3", {"w(t)/2", "w(2)/2"}),
        (r"Let $\mathbb{E}[X] = 0$.", r"\mathbb{E}[X^2]", set()),
        (r"Let $g(u) = 0$.", r"g(a)", set()),
    ],
)
def test_a_definition_is_applied_at_other_arguments(targets, given, use, found):
    target = targets(lemma(given, rf"\[ {use} \le 1 \]"))[-1]
    made = [i for fact in target.context for i in instances(fact, target.fact.latex, target.notation)]
    assert {text.partition(" == ")[2] for text in texts(made)} == found
