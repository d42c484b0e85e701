"""No format may show more than was established."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from html import unescape

import pytest

from checkers import Proof, check, facts
from checkers.report import html, json_report, markdown, notebook, terminal
from checkers.report.overview import Overview, decimal
from checkers.results import ClaimResult, Failure, Formula, LinkResult, SourceDisplay
from checkers.status import Status

FORMATS = [terminal.summary, markdown.render, html.render, notebook.proof_html]
FINITE = "E(X^2) is finite"


def changed(result, id, **fields):
    return replace(result, steps=tuple(replace(s, **fields) if s.id == id else s for s in result.steps))


def part(page, start, end):
    """The words between two pieces of markup."""
    markup = page.partition(start)[2].partition(end)[0].partition(">")[2]
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup)).split())


@pytest.mark.parametrize("status", [status for status in Status if status.passes])
def test_a_blocked_step_is_blocked_wherever_its_status_is_shown(failing, status):
    links = (LinkResult(Formula("a <= b", ""), status),) * 2
    result = changed(failing, "theorem1", status=status, links=links)
    text, page = markdown.render(result), html.render(result)
    assert json.loads(json_report.render(result))["coverage"]["Theorem 1"]["state"] == "blocked"
    for shown in ("| Theorem 1 | blocked |", "The main bound** (blocked)", "| blocked | 1 |", "`a <= b`: blocked"):
        assert shown in text
    assert "Theorem 1 ⊘ blocked" in part(page, 'id="coverage"', "</section>")
    assert status not in part(page, 'id="step-theorem1"', "</article>")
    assert "1 blocked" in terminal.summary(result) and "Theorem 1: not established" in terminal.summary(result)


@pytest.fixture(scope="module")
def checked():
    proof = Proof("Letters")
    proof.variables(x="real")
    proof.constant("a", 2)
    proof.define("t", "x^2", notes=["Row 0 is a fresh point."])
    proof.define("b", "t + a")
    proof.step("first", "1 < 2")
    proof.step("main", "b == b", using=[facts.markov.at(Y="1", t="1").when()], conclusion=True)
    proof.table("big", lambda: [{"n": 2**16384, "x": Fraction(1, 2**16384)}], {"x": r"\frac1n"})
    return check(proof, timeout=600), check(proof, only="first", timeout=600)


@pytest.mark.parametrize("render", FORMATS)
def test_a_partial_report_says_so(checked, render):
    whole, partial = checked
    assert "Partial" not in render(whole).partition("<script>")[0]
    text = render(json_report.load(json_report.render(partial)))
    assert "Letters (partial)" in text and "Partial check: 1 step passes, and 2 of 3 left unchecked" in text


def test_the_letters_of_a_library_fact_are_its_own(checked):
    overview = Overview(checked[0])
    assert "t" in overview.steps["markov"].statement.text
    assert overview.definitions_in(overview.steps["markov"]) == []
    assert [d.id for d in overview.definitions_in(overview.steps["main"])] == ["b"]


def test_a_conclusion_comes_with_the_conventions_that_it_needs(checked):
    conclusions = markdown.render(checked[0]).partition("## Conclusions")[2].partition("\n## ")[0]
    assert "`b := t + a`" in conclusions and "Row 0 is a fresh point." in conclusions


def test_a_table_holds_huge_numbers_and_has_typeset_headings(checked):
    [row] = json_report.load(json_report.render(checked[0])).tables[0].rows
    assert len(row["n"]) == 4933 and row["n"].endswith(str(2**16384 % 10**9)) and row["x"] == f"1/{row['n']}"
    assert r"| n | $`\frac1n`$ |" in markdown.render(checked[0])
    assert "<th><math><mfrac>" in html.render(checked[0])


def test_the_first_screen_says_which_conclusion_rests_on_which_fact(passing):
    page = html.render(replace(passing, conclusions=("lemma2", "theorem1")))
    assert "Markov's inequality for Lemma 2, Theorem 1 ≈ tested (3) audit for Theorem 1" in part(
        page, "<aside", "</aside>"
    )
    assert "It rests on markov , (3) audit" in part(page, 'id="verdict"', "<aside")


def test_a_refuted_conclusion_shows_its_witness_or_speaks_of_none(failing):
    result = replace(failing, conclusions=("tangent",))
    assert "x = 21/2" in part(html.render(result), "<h2>Conclusions", "<aside")
    assert "x = 21/2" in markdown.render(result).partition("## Conclusions")[2].partition("\n## ")[0]
    closed = changed(result, "tangent", failure=Failure("2 < 1", "It is false.", {}))
    assert "witness" not in part(html.render(closed), "<h2>Conclusions", "<aside")


def test_a_shortened_list_links_to_the_whole_one(failing):
    blocked = [s.id for s in failing.steps if s.id.startswith("small")]
    result = replace(
        failing, steps=tuple(replace(s, blocked_by=("tangent",)) if s.id in blocked else s for s in failing.steps)
    )
    page = html.render(result)
    assert 'and <a href="#step-tangent">8 more</a>' in page
    assert all(id in part(page, 'id="step-tangent"', "</article>") for id in blocked)


@pytest.mark.parametrize(
    ("value", "shown"), [("7/353", "≈ 0.0198300"), ("3/32", "= 0.09375"), ("0.021", ""), ("7", "")]
)
def test_a_fraction_has_a_decimal_beside_it(value, shown):
    assert decimal(Fraction(value)) == shown


@pytest.mark.parametrize("render", FORMATS)
@pytest.mark.parametrize("id", ["theorem1", "small-3"])
def test_what_is_assumed_appears_in_every_format(passing, render, id):
    text = render(changed(passing, id, assumes=(FINITE,)))
    assert FINITE in text and "All 18 steps pass, 1 with assumptions" in text


def test_a_verdict_carries_its_assumptions_and_its_kind(passing):
    result = changed(passing, "theorem1", assumes=(FINITE,), almost_surely=True)
    verdict = f"roved almost surely, given 1 cited fact and 1 tested statement, assuming that {FINITE}"
    assert all(verdict in render(result) for render in FORMATS[:3])
    assert FINITE in terminal.summary(result, since=result)
    claim = ClaimResult(**vars(replace(result.steps[-1], almost_surely=False)))
    assert all(FINITE in shown and "at every outcome" in shown for shown in (str(claim), claim._repr_html_()))


@pytest.mark.parametrize("render", FORMATS)
def test_a_step_that_differs_from_its_source_says_so_and_the_source_stays_text(passing, render):
    latex = r"a &\le \text{<img src=x>} \label{eq:a} \\ &< \unknown{b}"
    display = SourceDisplay("(5)", "main.tex", 12, "differs", "The second link is strict.", latex, "align")
    text = render(changed(passing, "theorem1", displays=(display,)))
    assert all(words in text for words in ("differs", "main.tex:12", "The second link is strict."))
    if "<math" in text:
        assert "<mtable" in text and "<img" not in text and "eq:a" not in text
