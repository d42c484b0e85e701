import json
from dataclasses import replace

import pytest

from checkers.report.json_report import load, render
from checkers.results import Failure


def untypeset(item, field="statement"):
    plain = {field: replace(getattr(item, field), latex="")}
    if hasattr(item, "given"):
        plain["given"] = tuple(replace(g, latex="") for g in item.given)
    return replace(item, **plain)


def test_has_the_fields_of_format_1(failing):
    report = json.loads(render(failing))
    steps = {step["id"]: step for step in report["steps"]}
    assert (report["format"], report["proof"], report["constants"]) == (1, "draft", {"share": "19/1000"})
    assert steps["tangent"]["witness"] == {"x": "21/2"}
    assert (steps["tangent"]["given"], steps["tangent"]["refs"]) == (["x >= 1"], ["(1)"])
    assert steps["theorem1"]["witness"] is None
    assert steps["theorem1"]["blocked_by"] == ["tangent", "glue"]
    assert report["definitions"][0]["refs"] == ["(2)"]
    assert report["tables"]["table1"][0] == {"n": 4, "ratio": "1.5"}
    assert (report["totals"]["refuted"], sum(report["totals"].values())) == (1, 18)


def test_coverage_gives_the_weakest_status_and_the_missing_labels(passing):
    report = json.loads(render(passing))
    states = {label: row["state"] for label, row in report["coverage"].items()}
    assert [states[label] for label in ("(1)", "(2)", "(3)", "Table 1")] == [
        "verified",
        "definition",
        "tested",
        "table",
    ]
    assert report["missing_labels"] == ["(4)"]


@pytest.mark.parametrize("name", ["passing", "failing", "hostile"])
def test_loading_loses_only_pictures_slack_and_latex(name, request):
    result = request.getfixturevalue(name)
    steps = tuple(
        replace(untypeset(s), figure=None, links=tuple(untypeset(k, "formula") for k in s.links)) for s in result.steps
    )
    definitions = tuple(map(untypeset, result.definitions))
    assert load(render(result)) == replace(result, steps=steps, definitions=definitions, figures=(), slack={})


def test_a_false_claim_without_variables_keeps_its_empty_witness(failing):
    result = replace(failing, steps=(replace(failing.steps[2], failure=Failure("2 < 1", "False.", {})),))
    assert load(render(result)).steps[0].failure.witness == {}


def test_a_bom_and_crlf_change_nothing(passing):
    text = render(passing)
    assert load("\ufeff" + text.replace("\n", "\r\n")) == load(text)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:500], "not valid JSON"),
        (lambda text: "[]", "top level should be an object"),
        (lambda text: "[" * 100_000, "nests too deeply"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
        (lambda text: text.replace('"steps": [\n', '"stops": [\n'), "steps is missing"),
        (lambda text: text.replace('"status": "cited"', '"status": "fine"'), r"steps\[0\].status is 'fine'"),
        (lambda text: text.replace('"uses": ["markov"]', '"uses": [3]'), r"uses\[0\] should be text"),
        (lambda text: text.replace('"19/1000"', '"19/0"'), "constants.share"),
        (lambda text: text.replace('"2.35138", ', ""), "two values"),
    ],
)
def test_damage_is_named(failing, damage, cause):
    with pytest.raises(ValueError, match=cause):
        load(damage(render(failing)))
