"""The `read` command."""

import json

from checkers.cli.main import main


def test_one_formula(capsys):
    assert main(["read", r"\sum_{j=1}^m \half^j < 1", "--preamble", r"\def\half{(1/2)}"]) == 0
    assert capsys.readouterr().out == "sum((1/2)^j, j, 1, m) < 1\n  m: int\n"


def test_both_readings_are_named(capsys):
    assert main(["read", "1/3m"]) == 1
    message = capsys.readouterr().err
    assert "1/(3*m)" in message and "1/3*m" in message


def test_a_file_answers_each_line(tmp_path, capsys):
    lines = [
        json.dumps({"id": "a", "latex": r"\eps^2", "preamble": r"\newcommand{\eps}{\varepsilon}"}),
        "",
        json.dumps({"id": "b", "latex": r"\mathrm{KL}(p, q)"}),
        json.dumps({"id": "c", "latex": r"\again", "preamble": r"\def\again{\again\again}"}),
        r'{"latex": "\le"}',
    ]
    file = tmp_path / "formulas.jsonl"
    file.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert main(["read", "--file", str(file), "--json"]) == 2
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(a["id"], a["reading"]) for a in answers] == [("a", "epsilon^2"), ("b", None), ("c", None), ("5", None)]
    assert [bool(a["error"]) for a in answers] == [False, True, True, True]
