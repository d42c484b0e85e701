"""Finds the files of a document, in a folder or in an archive. An archive is read in memory and never unpacked."""

import gzip
import io
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from pathlib import Path

from checkers.language.errors import InputError
from checkers.tex.markdown import as_latex
from checkers.tex.tokens import Token, tokenize

SOURCE_BYTES = 10_000_000  # All the source that a document reads.
ARCHIVE_BYTES = 200_000_000  # An archive when unpacked, figures and all.
ARCHIVE_MEMBERS = 10_000
INPUTS = 5_000
_LATEX = (".tex", ".ltx", ".latex", ".sty")
_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_TYPICAL_INPUT_BYTES = 10_000


class Sources:
    """Names are relative to the main file's folder."""

    def __init__(self, path: Path) -> None:
        self.warnings: list[tuple[Token, str]] = []
        self.lines: dict[str, list[str]] = {}
        self._folder, self.main = path.parent, path.name
        self._parents: dict[str, str] = {}
        self._size = self._inputs = 0
        try:
            self._archive = _unpacked(path)
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
        if self._archive is not None:
            folder, self.main = posixpath.split(_main_of(self._archive, path))
            self._archive = {posixpath.relpath(name, folder or "."): data for name, data in self._archive.items()}
        elif not is_document(path):
            raise InputError(f"{path} is not a .tex file, a .md file or an archive of LaTeX source.")

    def main_tokens(self) -> list[Token]:
        text = self._text(self.main)
        return tokenize(as_latex(text) if self.main.lower().endswith(_MARKDOWN) else text, self.main)

    def load(self, command: str, name: str, place: Token) -> list[Token]:
        """The tokens of the file that a command asks for, or none and a warning."""
        is_package = command in (r"\usepackage", r"\RequirePackage")
        name = name.strip('"')
        names = [name + ".sty"] if is_package else [name + ".tex", name]
        folders = ("", posixpath.dirname(place.file))
        candidates = (posixpath.normpath(posixpath.join(folder, n)) for folder in folders for n in names)
        found = next(filter(self._exists, candidates), None)
        if is_package and (found is None or found in self.lines):
            return []
        if found is None:
            return self._left_out(place, f"The file {name} is missing")
        if posixpath.isabs(found):
            return self._left_out(place, f"The file {name} is named by an absolute path")
        if not self._is_latex(found):
            return self._left_out(place, f"The file {name} is not LaTeX source")
        if found in self._ancestors(place.file):
            return self._left_out(place, f"The file {name} includes itself")
        self._parents[found] = place.file
        try:
            return tokenize(self._text(found), found)
        except InputError as error:
            return self._left_out(place, str(error).rstrip("."))

    def _left_out(self, place: Token, cause: str) -> list[Token]:
        self.warnings.append((place, f"{cause}, so it is left out"))
        return []

    def _ancestors(self, name: str) -> list[str]:
        chain = [name]
        while chain[-1] in self._parents and self._parents[chain[-1]] not in chain:
            chain.append(self._parents[chain[-1]])
        return chain

    def _exists(self, name: str) -> bool:
        return name in self._archive if self._archive is not None else os.path.isfile(self._folder / name)

    def _is_latex(self, name: str) -> bool:
        """A link is judged by the file that it leads to."""
        real = name if self._archive is not None else (self._folder / name).resolve().name
        return real.lower().endswith(_LATEX)

    def _text(self, name: str) -> str:
        if self._archive is not None:
            data = self._archive[name]
        else:
            try:
                with (self._folder / name).open("rb") as file:
                    data = file.read(SOURCE_BYTES + 1)
            except OSError as error:
                raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        self._size, self._inputs = self._size + len(data), self._inputs + 1
        if self._size > SOURCE_BYTES or self._inputs > INPUTS:
            raise SourceLimit(f"The document has more than {SOURCE_BYTES:,} bytes of source, or {INPUTS:,} inputs.")
        if b"\0" in data:
            raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.")
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace"))
        self.lines[name] = text.split("\n")
        return text


class SourceLimit(Exception):
    """The whole document is refused, not just one of its files."""


def _unpacked(path: Path) -> dict[str, bytes] | None:
    """The files of an archive, with the content of those that are LaTeX. None if this is no archive."""
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as zipped:
            members = zipped.infolist()
            _check_size(path, sum(member.file_size for member in members), len(members))
            return {_name(m.filename): zipped.read(m) if _wanted(m.filename) else b"" for m in members}
    if not start.startswith(_GZIP) and start[257:262] != b"ustar":
        return None
    with gzip.open(path) if start.startswith(_GZIP) else path.open("rb") as packed:
        data = packed.read(ARCHIVE_BYTES + 1)
    _check_size(path, len(data), 1)
    if data[257:262] != b"ustar":
        return {"main.tex": data}  # arXiv sends a paper of one file as that file, compressed.
    files = {}
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        size = 0
        for count, member in enumerate(tar, 1):
            _check_size(path, size := size + member.size, count)
            if member.isfile() and (content := tar.extractfile(member)):
                files[_name(member.name)] = content.read() if _wanted(member.name) else b""
    return files


def _name(member: str) -> str:
    return posixpath.normpath("/" + member).lstrip("/") or "_"


def _wanted(name: str) -> bool:
    return name.lower().endswith(_LATEX)


def _check_size(path: Path, size: int, members: int) -> None:
    if size > ARCHIVE_BYTES or members > ARCHIVE_MEMBERS:
        raise InputError(f"{path} unpacks to more than {ARCHIVE_BYTES:,} bytes, or {ARCHIVE_MEMBERS:,} files.")


def _main_of(archive: dict[str, bytes], path: Path) -> str:
    """Of the files that begin a document, the one that holds or includes the most."""

    def rank(name: str) -> tuple[bool, int]:
        text = archive[name]
        inputs = len(re.findall(rb"(?m)^[^%\n]*?\\(?:input|include|subfile)\b", text))
        begins = re.search(rb"(?m)^[^%\n]*?\\document(?:class|style)(?!.*\{(?:standalone|subfiles)\})", text)
        return bool(begins), len(text) + _TYPICAL_INPUT_BYTES * inputs

    candidates = sorted(name for name in archive if _wanted(name) and not name.endswith(".sty"))
    if not candidates:
        raise InputError(f"{path} holds no .tex file.")
    return max(candidates, key=rank)


def is_document(path: Path) -> bool:
    """Whether the name is that of a main file, and not of an archive."""
    return path.suffix.lower() in _LATEX + _MARKDOWN
