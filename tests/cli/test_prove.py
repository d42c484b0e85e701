import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("argv", "status", "witness"),
    [
        (["-x^2<=0"], "discharged", None),
        (["n^2 >= n", "--int", "n"], "discharged", None),
        (["--given", "-1<x<1", "x^2 > 0"], "refuted", {"x": "0"}),
        (["x/x == 1"], "undefined", {"x": "0"}),
        (["x > 5", "--given", "x > 1", "--given", "x < 0"], "vacuous", None),
    ],
)
def test_one_claim(cli, argv, status, witness):
    ended = cli("prove", *argv, "--json")
    assert (ended.json["status"], ended.json["witness"], ended.status) == (status, witness, status != "discharged")
    assert cli("prove", *argv).out.startswith(status)


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["prove"], "Give a claim"),
        (["prove", "1/2n > 0"], "1/(2*n)"),
        (["prove", "(" * 5000 + "x" + ")" * 5000], "nests more than"),
        (["prove", "x > 0", "--file", "f"], "With --file"),
        (["proof"], "Did you mean 'prove'"),
    ],
)
def test_bad_usage(cli, argv, cause):
    ended = cli(*argv)
    assert ended.status == 2 and cause in ended.err


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [("9^9^9^9 < 0", ("discharged", "verified")), ("(1+x)^100000 >= 1 + 100000*x", ("refuted", "undefined"))],
)
def test_huge_claims_end_in_an_answer(cli, claim, wrong):
    assert cli("prove", claim, "--given", "x >= 0", "--timeout", "0.5", "--json").json["status"] not in wrong


def test_a_json_list_is_refused_as_a_whole(cli):
    Path("f.jsonl").write_text(json.dumps([{"claim": "x^2 >= 0"}], indent=1))
    assert "a line of its own" in cli("prove", "--file", "f.jsonl").err


def test_bad_lines_are_numbered_and_the_rest_decided(cli):
    lines = [
        '\ufeff{"id": "a", "vars": {"n": "int"}, "given": ["n ≥ 0"], "claim": "n^2 >= n", "source": "mine"}',
        "",
        '{"id": "b", "claim": "x^2 >= 0"',
        '{"id": "c", "vars": {"x": "real"}, "claim": "y > 0"}',
        '{"id": "d", "Given": ["x > 1"], "claim": "x > 0"}',
        '{"id": "e", "given": [7], "claim": ["x > 0"]}',
        "[" * 100_000,
        '{"id": 7, "given": "x == 0", "claim": "x > 0"}',
    ]
    Path("f.jsonl").write_bytes("\r\n".join(lines).encode())
    ended = cli("prove", "--file", "f.jsonl", "--json")
    answers = [json.loads(line) for line in ended.out.splitlines()]
    assert [a["id"] for a in answers] == ["a", "3", "c", "d", "e", "7", 7]
    assert [a["status"] for a in answers] == ["discharged", *["unknown"] * 5, "refuted"]
    assert [a["line"] for a in answers if "error" in a] == [3, 4, 5, 6, 7]
    assert ended.status == 2 and "line 5: There is no field 'Given'" in ended.err
    assert answers[-1]["witness"] == {"x": "0"} and all("seconds" in a for a in answers)
