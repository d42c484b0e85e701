"""The page's markup and geometry, and the notebook fragments."""

import math
from dataclasses import replace
from fractions import Fraction
from html.parser import HTMLParser
from itertools import combinations

import pytest

from checkers.report import graph, html, notebook, plot
from checkers.report.overview import Overview
from checkers.results import Curve, Figure, ProofResult, Slack


def elements(markup):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


def test_ids_are_unique_and_every_link_stays_on_the_page(hostile):
    found = elements(html.render(hostile))
    ids = [attributes["id"] for _, attributes in found if "id" in attributes]
    assert len(ids) == len(set(ids))
    assert {attributes["href"] for tag, attributes in found if tag == "a"} <= {"#", *(f"#{name}" for name in ids)}


def test_text_never_becomes_markup(hostile):
    for markup, scripts in (
        (html.render(hostile), 1),
        (notebook.proof_html(hostile), 0),
        (notebook.step_html(hostile.steps[1]), 0),
    ):
        tags = [tag for tag, _ in elements(markup)]
        assert (tags.count("script"), tags.count("img")) == (scripts, 0)
        assert "&lt;script&gt;" in markup


def test_steps_follow_the_sections(passing):
    order = [attributes["id"] for tag, attributes in elements(html.render(passing)) if tag == "article"]
    assert order[:5] == ["step-markov", "step-lemma2", "step-theorem1", "definition-q_star", "step-audit"]
    assert len(order) == len(passing.steps) + 1


def test_a_proof_without_steps_has_a_page():
    assert "There are no steps" in html.render(ProofResult("empty", "Empty", ()))


def test_a_notebook_shows_typeset_mathematics_and_the_witness(failing):
    fragment = notebook.step_html(failing.steps[2])
    assert "<math>" in fragment
    assert "x = 21/2" in fragment


def test_the_graph_collapses_auxiliary_steps_and_implied_edges(passing, failing):
    def edges(result):
        return {(edge.user, edge.premise) for edge in graph.layout(Overview(result)).edges}

    assert edges(passing) == {("theorem1", "lemma2"), ("theorem1", "audit"), ("lemma2", "markov")}
    assert edges(failing) - edges(passing) == {("theorem1", "glue"), ("glue", "tangent")}
    through_glue = replace(passing, steps=tuple(replace(s, is_result=s.id == "tangent") for s in passing.steps))
    assert ("theorem1", "tangent") in edges(through_glue)


def test_boxes_lie_inside_the_graph_and_apart(failing):
    drawn = graph.layout(Overview(replace(failing, steps=tuple(replace(s, is_result=True) for s in failing.steps))))
    assert len(drawn.nodes) == len(failing.steps)
    assert all(0 <= n.y <= drawn.height - n.height and 0 <= n.x <= drawn.width - graph.WIDTH for n in drawn.nodes)
    for a, b in combinations(drawn.nodes, 2):
        assert abs(a.x - b.x) > graph.WIDTH or a.y + a.height < b.y or b.y + b.height < a.y


@pytest.mark.parametrize("log_y", [False, True])
@pytest.mark.parametrize("heights", [(1, 2), (5, 5), (1e-280, 1e280), (1e-280, 2e-280), (1, math.inf, 0, math.nan, 3)])
def test_plots_stay_inside_their_frame(heights, log_y):
    points = tuple(enumerate(heights))
    drawn = plot.plot(Figure("", "x", "y", (Curve("", points),), tuple(("", *p) for p in points), log_y=log_y))
    assert len(drawn.y_ticks) >= 2
    assert all(plot.LEFT <= x <= plot.RIGHT and plot.TOP <= y <= plot.BOTTOM for _, x, y in drawn.marks)


def test_a_slack_bar_has_a_scale_of_ratios():
    assert plot.slack_bar(Fraction(4), Slack(Fraction(2), None)) == pytest.approx((33.3, 100))
    assert plot.slack_bar(Fraction(4), Slack(Fraction(0), Fraction(4))) == (0, 50)


def test_the_printed_sheets_hold_every_box_whole(passing):
    chain = tuple(
        replace(s, is_result=True, uses=(passing.steps[i - 1].id,) if i else ()) for i, s in enumerate(passing.steps)
    )
    drawn = graph.layout(Overview(replace(passing, steps=chain)))
    assert len(drawn.sheets) == 6
    for node in drawn.nodes:
        assert any(
            x <= node.x <= x + w - graph.WIDTH and y <= node.y <= y + h - node.height for x, y, w, h in drawn.sheets
        )
