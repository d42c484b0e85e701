"""Finds a proof by name or by file, and shows any mistake in it at the author's own line."""

import linecache
import sys
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from checkers.language.errors import InputError
from checkers.messages import suggestion
from checkers.proof.proof import Proof
from checkers.runner.files import INSTALLED as INSTALLED
from checkers.runner.files import missing
from checkers.runner.sources import Sources, is_authors

_BUNDLE = INSTALLED / "proofsteps"
_EXAMPLES = _BUNDLE / "examples"


@dataclass(frozen=True)
class Loaded:
    proof: Proof
    name: str = "proof"
    root: Path = INSTALLED  # what its file names are relative to
    target: str = ""  # what to load to get it again
    texts: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # of each file that was run

    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned worker runs the same texts again, since a proof file may hold things that do not pickle."""
        if self.target:
            return _load_again, (self.target, self.texts)
        return Loaded, (self.proof, self.name, self.root)


def bundled() -> dict[str, Path]:
    """The proofs that are checked when none is named."""
    return {file.parent.name: file for file in sorted(_BUNDLE.glob("*/__init__.py")) if file.parent != _EXAMPLES}


def load(target: str) -> Loaded:
    """A .py file, a folder that is a package, or a bundled proof or example."""
    return run(Sources(find(target)))


def find(target: str) -> Path:
    """The file to run. A folder of the user's own comes before a bundled proof of the same name."""
    path = Path(target)
    named = {file.stem: file for file in _EXAMPLES.glob("[!_]*.py")} | bundled()
    if target in named and not any(path.glob("*.py")):
        return named[target]
    file = path / "__init__.py" if path.is_dir() else path
    if file.suffix.lower() != ".py":
        hint = suggestion(target, [*named, *(p.name for p in Path().glob("*.py"))])
        raise InputError(f"'{target}' is neither a bundled proof nor a .py file.{hint}")
    if path.is_dir() and not file.is_file():
        raise InputError(f"The folder '{target}' has no __init__.py. Name the proof file itself.")
    if not file.is_file():
        raise missing(file)
    return file.resolve()


def _load_again(target: str, texts: Mapping[str, bytes]) -> Loaded:
    return run(Sources(Path(target), texts))


def run(sources: Sources) -> Loaded:
    file = sources.file
    place = file.parent if file.stem == "__init__" else file
    target = str(_shown(str(place)))
    try:
        with redirect_stdout(sys.stderr):
            names = vars(sources.run())
    except (Exception, SystemExit) as error:
        linecache.clearcache()  # the file may have been edited since it was last shown
        raise InputError(_located(error, target)) from None
    proofs = list({id(value): value for value in names.values() if isinstance(value, Proof)}.values())
    proof = proofs[0] if len(proofs) == 1 else names.get("proof")
    if not isinstance(proof, Proof):
        raise InputError(f'{target} must have a variable called proof, as in: proof = Proof("A title")')
    if not proof.steps:
        raise InputError(f"The proof in {target} has no steps. If other modules add them, import those modules.")
    return Loaded(proof, file.stem if place == file else place.name, sources.root, str(file), sources.texts)


def _located(error: BaseException, target: str) -> str:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        text = (error.text or "").rstrip()
        caret = " " * ((error.offset or 1) - 1 - (len(text) - len(text.lstrip()))) + "^"
        place = f"{_shown(error.filename)}:{error.lineno}"
        return f"{place}: {type(error).__name__}: {error.msg}\n    {text.lstrip()}\n    {caret}"
    what = "The file calls exit()." if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}"
    if isinstance(error, AttributeError) and error.name:
        what += "." + suggestion(error.name, (name for name in dir(error.obj) if not name.startswith("_")))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_authors(frame.filename)]
    if not frames:
        return f"{target}: {error if isinstance(error, InputError) else what}"
    frame = frames[-1]
    if isinstance(error, InputError):
        return f"{_shown(frame.filename)}:{_line_of_formula(frame, str(error))}: {error}"
    return f"{_shown(frame.filename)}:{frame.lineno}: {what}\n    {frame.line}{_underline(frame)}"


def _line_of_formula(frame: traceback.FrameSummary, message: str) -> int:
    """In a call that spans lines, the one that holds the formula which the message shows."""
    first, lines = frame.lineno or 1, message.splitlines()
    formula = lines[-2].strip() if len(lines) > 2 else None
    span = range(first, (frame.end_lineno or first) + 1)
    return next((n for n in span if formula and formula in linecache.getline(frame.filename, n)), first)


def _underline(frame: traceback.FrameSummary) -> str:
    line = linecache.getline(frame.filename, frame.lineno or 0)
    before = line.encode()[: frame.colno or 0].decode(errors="ignore").lstrip()
    return f"\n    {' ' * len(before)}^"


def _shown(file_name: str) -> Path:
    path = Path(file_name)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
