"""Reads and writes the user's files."""

import os
from pathlib import Path

from checkers.language.errors import InputError
from checkers.messages import suggestion

INSTALLED = Path(__file__).parents[2]


def missing(path: Path) -> InputError:
    neighbours = [str(path.with_name(p.name)) for p in path.parent.glob(f"*{path.suffix}")] if path.name else []
    return InputError(f"There is no file '{path}'.{suggestion(str(path), neighbours)}")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise missing(path) from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one move, so that neither Ctrl-C nor a second run can leave half of it."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
