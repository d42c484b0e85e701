"""The terminal summary and the Markdown report."""

from dataclasses import replace
from fractions import Fraction

import pytest
from markdown_it import MarkdownIt

from checkers.report import markdown, terminal
from checkers.report.overview import Overview, number, one_line
from checkers.status import Status


def test_summary_gives_the_trust_base_of_a_conclusion(passing):
    lines = terminal.summary(passing).splitlines()
    assert lines[1] == "All 18 steps pass: 15 discharged, 1 verified, 1 tested, 1 cited"
    assert lines[-3:] == [
        "Theorem 1: proved, given 1 cited fact and 1 tested statement",
        "  cited   markov: Markov's inequality",
        "  tested  (3) audit: n^2 >= n",
    ]


def test_summary_does_not_repeat_a_trust_base(passing):
    lines = terminal.summary(replace(passing, conclusions=("lemma2", "theorem1"))).splitlines()
    assert lines[-2:] == ["  all that Lemma 2 rests on", "  tested  (3) audit: n^2 >= n"]


def test_summary_explains_failures_with_root_causes_first(failing):
    text = terminal.summary(replace(failing, steps=failing.steps[::-1]))
    root = text[text.index("REFUTED") : text.index("GAP")]
    for part in ("(1)", "draft.py:7", "log(x) <= share*x + 1", "x = 21/2", "2.35138", "1.1995", "Theorem 1"):
        assert part in root
    assert "share = 0.019 (declared 1/4)" in text
    assert "Theorem 1: not established" in text


@pytest.mark.parametrize("status", [s for s in Status if not s.proved])
def test_a_conclusion_without_a_proof_is_never_called_proved(passing, status):
    assert Overview(passing).verdict(replace(passing.steps[-1], status=status)).startswith(f"{status}:")


def test_without_declared_conclusions_the_last_step_is_one(passing):
    result = replace(passing, conclusions=(), steps=tuple(replace(s, is_result=False) for s in passing.steps))
    assert [step.id for step in Overview(result).conclusions] == ["theorem1"]


def test_summary_holds_no_control_character(hostile):
    text = terminal.summary(hostile)
    assert all(line.isprintable() for line in text.split("\n"))
    assert r"\x1b[2J # g" in text


@pytest.mark.parametrize("text", ["0.021", "-0.05", "3/32", "1/2", "6400", "1/75", "12.04"])
def test_numbers_are_exact(text):
    assert Fraction(number(Fraction(text))) == Fraction(text)


def test_markdown_has_totals_trust_base_coverage_and_steps_in_section_order(passing):
    text = markdown.render(passing)
    for part in ("| discharged | 15 |", "| cited | markov | Markov's inequality | A book |", "**Missing: (4).**"):
        assert part in text
    assert "| 8 | 1.25 |" in text
    assert "- **(1) tangent**: The draft omits the range." in text
    assert "  - `0 <= log(x)`: verified" in text
    assert text.index("### Results") < text.index("### Bounds")


def test_markdown_keeps_text_as_text(hostile):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.render(hostile))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert [token.tag for token in tokens].count("h1") == 2  # one heading, opened and closed
    marked = [child.content for child in inline if "<script>" in child.content]
    assert len(marked) > 20
    assert all(one_line(hostile.title) in content for content in marked)


@pytest.mark.parametrize("source", ["1. First", "- item", "    indented", "===", "> quote", "```"])
def test_markdown_text_opens_no_block(passing, source):
    tokens = MarkdownIt().parse(markdown.render(replace(passing, source=source)))
    assert (tokens[3].type, tokens[4].children[0].content) == ("paragraph_open", source.strip())
