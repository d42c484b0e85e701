"""`scan`: checks the displays of a paper as it is written."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from checkers.cli.options import add_limits
from checkers.cli.output import complain, emit, progress_bar, say
from checkers.runner.settings import check_limits
from checkers.scan import page, stored, terminal
from checkers.scan.findings import Outcome
from checkers.scan.run import TIMEOUT, scan_document
from checkers.tex.document import read_document
from checkers.tex.sources import is_document


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paper", type=Path, metavar="PAPER", help="the main .tex file, a .md file or a source archive")
    parser.add_argument(
        "--assume", action="append", default=[], metavar="TEXT", help="a hypothesis for the whole paper, as in 'T >= 3'"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="for the page and results (default: reports/scan-NAME)")
    parser.add_argument("--all", action="store_true", help="print every link, not just the suspects")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail also if a link that held no longer does"
    )
    add_limits(parser, TIMEOUT, "one question about a link")


def run(arguments: Namespace) -> int:
    check_limits(arguments.timeout, arguments.jobs)
    paper: Path = arguments.paper
    folder: Path = arguments.out or stored.folder_for(paper)
    document = read_document(paper)
    before = stored.findings(folder) if arguments.check else None
    answers = stored.answers(folder, arguments.timeout)
    with progress_bar(paper.name) as progress:
        scan, answers = scan_document(document, arguments.assume, answers, arguments.jobs, arguments.timeout, progress)
    prefix = f"{paper.parent}/" if is_document(paper) and paper.parent != Path() else ""
    for warning in scan.warnings:
        complain(f"{prefix * bool(warning.line)}{warning}")
    losses = stored.losses(before, scan) if before else []
    if not arguments.check:
        stored.save(folder, scan, answers, arguments.timeout, page.render(scan))
    if arguments.json:
        emit(scan.to_json() | ({"losses": [vars(loss) for loss in losses]} if arguments.check else {}))
    else:
        for message in terminal.messages(scan, prefix, arguments.all):
            say(message)
        for loss in losses:
            say(f"{prefix}{loss.file}:{loss.line}: changed: {loss.message}.")
        say(f"{terminal.summary(scan)}.")
        if not arguments.check:
            say(f"Read it beside the paper: {folder / stored.PAGE}")
    return 1 if scan.totals[Outcome.SUSPECT] or losses else 0
