"""What a scan leaves in its folder: the page, the findings, and the answers that make the next scan quick."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from checkers.language.errors import InputError
from checkers.runner.files import INSTALLED, read_text, write
from checkers.runner.store import DAMAGE
from checkers.scan.findings import FORMAT, Outcome, Scan
from checkers.scan.questions import Answer
from checkers.tex.structure import Notice

PAGE, FINDINGS, ANSWERS = "scan.html", "scan.json", "answers.json.gz"
_PROVER = ("language", "kernel", "theories", "numeric", "search", "proof")

Held = Counter[tuple[str, str, str]]  # How often each file, link and outcome occurs.


def folder_for(paper: Path) -> Path:
    return Path("reports", f"scan-{paper.stem.removesuffix('.tar')}")


def _prover_version() -> str:
    """A question that one prover left open may be settled by the next."""
    home = INSTALLED / "checkers"
    files = sorted(file for package in _PROVER for file in (home / package).rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def save(folder: Path, scan: Scan, answers: Mapping[str, Answer], timeout: float, page: str) -> None:
    data = {
        "prover": _prover_version(),
        "timeout": timeout,
        "answers": {key: answers[key].to_json() for key in sorted(answers)},
    }
    write(folder / ANSWERS, gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0))
    write(folder / FINDINGS, json.dumps(scan.to_json(), indent=1) + "\n")
    write(folder / PAGE, page)


def answers(folder: Path, timeout: float) -> dict[str, Answer]:
    """They only save time, so damage is passed over. What stayed open is asked again if it now has a better chance."""
    try:
        data = json.loads(gzip.decompress((folder / ANSWERS).read_bytes()))
        found = {key: Answer.from_json(answer) for key, answer in data["answers"].items()}
        is_current = data["prover"] == _prover_version() and data["timeout"] >= timeout
    except (*DAMAGE, OSError, EOFError, zlib.error):
        return {}
    return {key: answer for key, answer in found.items() if is_current or answer.is_settled}


def findings(folder: Path) -> Held:
    """The links of the stored scan, if there is one."""
    path = folder / FINDINGS
    if not path.exists():
        return Counter()
    text = read_text(path)
    try:
        data = json.loads(text)
        if data["format"] == FORMAT:
            return Counter((d["file"], link["latex"], link["outcome"]) for d in data["displays"] for link in d["links"])
    except DAMAGE:
        pass
    raise InputError(f"{path} is damaged, or has another format. Scan without --check to write it afresh.")


def losses(before: Held, scan: Scan) -> list[Notice]:
    """The links that held, or held on conditions, and that are still in the paper but now fare worse."""
    links = [(display.formula, link) for display in scan.displays for link in display.links]
    gone = before - Counter((formula.file, link.latex, link.outcome.value) for formula, link in links)
    lost = []
    for formula, link in links:
        better = {Outcome.HOLDS: (), Outcome.CONDITIONAL: (Outcome.HOLDS,)}
        for outcome in better.get(link.outcome, (Outcome.HOLDS, Outcome.CONDITIONAL)):
            if gone[key := (formula.file, link.latex, outcome.value)] > 0:
                gone[key] -= 1
                lost.append(
                    Notice(formula.file, formula.line, f"{link.latex} was '{outcome}', and is now '{link.outcome}'")
                )
                break
    return lost
