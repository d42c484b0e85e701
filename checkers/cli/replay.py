"""`replay`: re-checks a report's certificates with the kernel alone."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from checkers.cli import options
from checkers.cli.output import emit, progress_bar, say
from checkers.language.errors import InputError
from checkers.messages import suggestion
from checkers.report.overview import Overview, counted
from checkers.report.terminal import assumptions
from checkers.runner.replay import replay
from checkers.runner.reports import REPORT
from checkers.runner.settings import REPORTS, check_limits


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="REPORT_DIR", help="such as reports/draft")
    options.add_queries(parser)
    options.add_limits(parser)


def run(arguments: Namespace) -> int:
    check_limits(arguments.timeout, arguments.jobs)
    options.wants_queries(arguments)
    folder = arguments.folder.parent if arguments.folder.name == REPORT else arguments.folder
    if not (folder / REPORT).is_file():
        near = [str(path.parent) for place in (folder, folder.parent, REPORTS) for path in place.glob(f"*/{REPORT}")]
        raise InputError(f"There is no {REPORT} in '{folder}'.{suggestion(str(folder), near)}")
    with progress_bar(str(folder)) as progress:
        outcome = replay(folder, arguments.timeout, arguments.jobs, progress)
    second, report = options.use_queries(arguments, outcome.queries, outcome.records), outcome.report
    if arguments.json:
        faults = [{"step": step or None, "message": message} for step, message in outcome.faults]
        verdict: dict[str, object] = {
            "confirmed": not faults,
            "passes": report.passes,
            "statements_checked": bool(report.formal),
            "certificates": outcome.accepted,
        }
        verdict |= {"assumes": {step.id: step.assumes for step in report.steps if step.assumes}}
        emit({"proof": report.name, **verdict, "faults": faults, **options.opinion_json(second)})
    else:
        say(f"{report.name}: the kernel accepts {counted(outcome.accepted, 'certificate')}")
        for step, message in outcome.faults:
            say(f"FAULT  {step}: {message}" if step else f"FAULT  {message}")
        overview = Overview(report)
        on_trial = any(s.status.trusted or s.formal.get("kind") in ("cited", "tested") for s in report.steps)
        trusted = " Cited and tested steps are not tried again." * on_trial
        if not report.formal:
            trusted += (
                " The certificates have format 1, so only their goals are confirmed, not that these are what"
                " the statements say. Run the proof again for a report that can be confirmed in full."
            )
        confirmed = f"The report is confirmed. {overview.headline}: {overview.tally}.{trusted}"
        say("The report is NOT confirmed." if outcome.faults else confirmed)
        for line in assumptions(overview):
            say(line)
        options.say_opinion(second)
    return int(bool(outcome.faults or not report.passes or (second and second.disagreed)))
