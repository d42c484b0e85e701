"""A proof's folder of reports."""

from pathlib import Path

from checkers.language.errors import InputError
from checkers.report import json_report, markdown
from checkers.results import ProofResult
from checkers.runner import store
from checkers.runner.files import read_text, write

REPORT = "report.json"


def read_report(folder: Path) -> ProofResult:
    text = read_text(folder / REPORT)
    try:
        return json_report.load(text)
    except ValueError as error:
        raise InputError(f"{folder / REPORT}: {error}") from None


def write_reports(folder: Path, result: ProofResult, records: store.Records) -> None:
    from checkers.report import html

    # All are made before any is written, so that Ctrl-C is unlikely to fall between two of them.
    contents: dict[str, str | bytes] = {
        store.FILE_NAME: store.render(result, records),
        "report.html": html.render(result),
        "report.md": markdown.render(result),
        REPORT: json_report.render(result),
    }
    for name, content in contents.items():
        write(folder / name, content)
