"""`slack`: how far each constant can move alone."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping
from fractions import Fraction

from checkers.cli import options
from checkers.cli.output import complain, emit, progress_bar, say
from checkers.constants.ends import End
from checkers.constants.slack import FILE_NAME, Range, as_json, slack, store_slack
from checkers.language.errors import InputError
from checkers.language.tokens import normal_name
from checkers.messages import suggestion
from checkers.report.overview import number
from checkers.results import ProofResult
from checkers.runner import settings, store
from checkers.runner.checker import Checker, Values
from checkers.runner.loading import Loaded, load
from checkers.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("proof", metavar="PROOF", help="a bundled proof or a .py file")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a constant (default: all)")
    options.add_changes(parser)
    options.add_limits(parser)


def run(arguments: Namespace) -> int:
    settings.check_limits(arguments.timeout, arguments.jobs)
    loaded = load(arguments.proof)
    names = constant_names(loaded, arguments.names) or list(loaded.proof.names.constants)
    (values,) = settings.values_for([loaded.proof], settings.changes(arguments.constants, arguments.set))
    with checker_for(loaded, arguments) as checker:
        if (result := passing_result(checker, values, arguments.json)) is None:
            return 1
        with progress_bar("slack") as progress:
            found = slack(checker, values, names, progress)
    if arguments.json:
        emit({name: as_json(ends) for name, ends in found.items()})
    else:
        _say(found, values)
    if values == loaded.proof.values():
        folder = settings.REPORTS / loaded.name
        try:
            store_slack(folder, result, found)
        except InputError as error:
            complain(f"warning: {error}")
        else:
            if not arguments.json:
                say(f"\nWrote {folder / FILE_NAME}. The next run_all shows it in report.html.")
    return 0


def constant_names(loaded: Loaded, typed: Iterable[str]) -> list[str]:
    known = loaded.proof.names.constants
    if not known:
        raise InputError(f'{loaded.name} has no constants. Declare one with proof.constant("share", "1/4").')
    names = list(dict.fromkeys(normal_name(name.strip()) for name in typed))
    for name in names:
        if name not in known:
            raise InputError(f"There is no constant '{name}'.{suggestion(name, known)}")
    return names


def checker_for(loaded: Loaded, arguments: Namespace) -> Checker:
    """It adapts no old proofs, so whatever passes here also passes a run from nothing."""
    stored = store.cached(settings.REPORTS / loaded.name)
    return Checker(loaded, jobs=arguments.jobs, timeout=arguments.timeout, stored=stored)


def passing_result(checker: Checker, values: Values, as_json: bool) -> ProofResult | None:
    """The result at the starting values. If it fails, says so instead."""
    with progress_bar(checker.loaded.name) as progress:
        result = checker.run(values, progress=progress).result
    if result.passes:
        return result
    failing = ", ".join(f"{step.id} ({step.status})" for step in result.steps if not step.status.passes)
    message = f"The proof must pass at the starting values, but fails at: {failing}. run_all gives the details."
    complain(message)
    if as_json:
        emit({"error": message})
    return None


def shown(value: Fraction) -> str:
    text = number(value)
    return f"{text} ({float(value):.6g})" if "/" in text and 1e-300 < abs(value) < 1e300 else text


def _say(found: Mapping[str, Range], values: Values) -> None:
    width = max(len(_place(end)) for ends in found.values() for end in ends)
    for name, ends in found.items():
        say(f"{name} = {shown(values[name])}")
        for side, end in zip(("lowest", "highest"), ends, strict=True):
            say(f"  {side:<9}{_place(end):<{width}}  {_reason(end)}")


def _place(end: End) -> str:
    return shown(end.value) if end.limit else "no limit found"


def _reason(end: End) -> str:
    if end.limit is None:
        return f"passes at {number(end.value)}"
    doubt = ", so the true limit may lie farther out" if end.limit.status == Status.UNKNOWN else ""
    return f"{end.limit.step}: {end.limit.status} at {number(end.limit.value)}{doubt}"
