"""Finds a proof by name or by file, runs its Python, and shows any mistake at the author's own line."""

import importlib
import linecache
import pkgutil
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from checkers.language.errors import InputError, suggestion
from checkers.proof.proof import Proof
from checkers.runner.files import missing

INSTALLED = Path(__file__).parents[2]
_BUNDLE = "proofsteps"
_borrowed: list[str] = []  # the modules that the last proof file brought from its own folder


@dataclass(frozen=True)
class Loaded:
    proof: Proof
    name: str = "proof"
    root: Path = INSTALLED  # what its file names are relative to
    target: str = ""  # what to load to get it again

    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned worker loads the proof afresh, since a proof may hold functions that do not pickle."""
        return (load, (self.target,)) if self.target else (Loaded, (self.proof, self.name, self.root))


def bundled() -> list[str]:
    folders = importlib.import_module(_BUNDLE).__path__
    return sorted(module.name for module in pkgutil.iter_modules(folders) if module.ispkg)


def load(target: str) -> Loaded:
    """A bundled proof, a .py file, or a folder that is a package."""
    if target in bundled():
        return Loaded(_proof_in(lambda: importlib.import_module(f"{_BUNDLE}.{target}"), target), target, target=target)
    path = Path(target)
    file = path / "__init__.py" if path.is_dir() else path
    if file.suffix.lower() != ".py":
        hint = suggestion(target, [*bundled(), *(p.name for p in Path().glob("*.py"))])
        raise InputError(f"'{target}' is neither a bundled proof nor a .py file.{hint}")
    if path.is_dir() and not file.is_file():
        raise InputError(f"The folder '{target}' has no __init__.py. Name the proof file itself.")
    if not file.is_file():
        raise missing(file)
    file = file.resolve()
    root, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    name = file.parent.name if file.stem == "__init__" else file.stem
    return Loaded(_proof_in(lambda: _run_file(file, root, ".".join(parts) or name), target), name, root, str(file))


def _run_file(file: Path, root: Path, name: str) -> ModuleType:
    """Run the file as Python would, with its folder first on the path, but from the source alone."""
    while _borrowed:
        sys.modules.pop(_borrowed.pop(), None)
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    # Bytecode is stamped to the second, so it could hide a quick edit.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
    try:
        if root != file.parent:
            return importlib.import_module(name)
        module = ModuleType(name)
        module.__file__ = str(file)
        sys.modules.setdefault(name, module)
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
        return module
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        # The folder stays within reach of an audit's late imports, but can no longer shadow ours.
        sys.path[:] = [*(entry for entry in sys.path[1:] if entry != str(root)), str(root)]
        new = {n: getattr(m, "__file__", None) for n, m in list(sys.modules.items()) if n not in before}
        _borrowed.extend(n for n, file_name in new.items() if file_name and is_authors(file_name, root))


def is_authors(file_name: str, root: Path | None = None) -> bool:
    """Whether a file is neither ours, nor Python's, nor a library's."""
    path = Path(file_name)
    is_foreign = "site-packages" in path.parts or path.is_relative_to(Path(traceback.__file__).parent)
    is_ours = path.is_relative_to(INSTALLED / "checkers") or file_name.startswith("<")
    return not is_foreign and not is_ours and (root is None or path.is_relative_to(root))


def _proof_in(run: Callable[[], ModuleType], target: str) -> Proof:
    try:
        with redirect_stdout(sys.stderr):
            names = vars(run())
    except (Exception, SystemExit) as error:
        raise InputError(_located(error, target)) from None
    proofs = list({id(value): value for value in names.values() if isinstance(value, Proof)}.values())
    proof = proofs[0] if len(proofs) == 1 else names.get("proof")
    if not isinstance(proof, Proof):
        raise InputError(f'{target} must have a variable called proof, as in: proof = Proof("A title")')
    if not proof.steps:
        raise InputError(f"The proof in {target} has no steps. If other modules add them, import those modules.")
    return proof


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
