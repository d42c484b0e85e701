"""Runs a proof's Python from its source text, and forgets it again before the next proof is loaded."""

import ast
import importlib
import sys
import traceback
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from checkers.language.errors import InputError
from checkers.results import ProofResult, StepResult
from checkers.runner import api
from checkers.runner.files import INSTALLED

_GUARD = "__is_about_check__"
_MAX_COMPILED = 256

_borrowed: list[str] = []  # the modules that the last proof brought
_displaced: dict[str, ModuleType] = {}  # those that had the same names before


def is_authors(file_name: str, root: Path | None = None) -> bool:
    """Whether a file is neither ours, nor Python's, nor a library's."""
    path = Path(file_name)
    is_foreign = "site-packages" in path.parts or path.is_relative_to(Path(traceback.__file__).parent)
    is_ours = path.is_relative_to(INSTALLED / "checkers") or file_name.startswith("<")
    return not is_foreign and not is_ours and (root is None or path.is_relative_to(root))


class Sources:
    """One run of a proof's files, and the import hook for it. Bytecode is never used: it can hide a quick edit.

    `texts` gains each file as it is read. Given the texts of an earlier run, it repeats that run, whatever has been
    saved since.
    """

    def __init__(self, file: Path, texts: Mapping[str, bytes] | None = None) -> None:
        self.file, self.texts = file, dict(texts or {})
        self.root, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
        while (self.root / "__init__.py").is_file() and self.root.name.isidentifier():
            self.root, parts = self.root.parent, [self.root.name, *parts]
        self.module_name = ".".join(parts) or file.parent.name
        self.package = parts[0] if self.root != file.parent else ""

    def run(self) -> ModuleType:
        """Run the file as Python would, with its folder first on the path."""
        if self.package in {*sys.stdlib_module_names, "checkers"}:
            raise InputError(f"The folder would hide the Python package '{self.package}'. Rename it.")
        _forget(self.package)
        sys.path.insert(0, str(self.root))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()
        try:
            return importlib.import_module(self.module_name) if self.package else self._run_alone()
        finally:
            sys.meta_path.remove(self)
            sys.path.remove(str(self.root))
            if str(self.root) not in sys.path:
                sys.path.append(str(self.root))  # within reach of an audit's late imports, but hiding nothing

    def _run_alone(self) -> ModuleType:
        name = self.module_name
        module = ModuleType(name)
        module.__file__ = str(self.file)
        if name not in sys.modules and not self._namesake(name):
            sys.modules[name] = module
            _borrowed.append(name)
        _Loader(name, module.__file__, self.texts).exec_module(module)
        return module

    def _namesake(self, name: str) -> ModuleSpec | None:
        """The module that a file such as random.py would hide."""
        return PathFinder.find_spec(name, [entry for entry in sys.path if Path(entry).resolve() != self.root])

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if spec.origin == str(self.file) and not self.package:
            return self._namesake(name)
        if name.partition(".")[0] == self.package or is_authors(spec.loader.path, self.root):
            spec.loader = _Loader(name, spec.loader.path, self.texts)
            _borrowed.append(name)
        return spec


def _forget(package: str) -> None:
    """Drop the last proof's modules, and set aside any that would be imported in place of this package."""
    while _borrowed:
        sys.modules.pop(_borrowed.pop(), None)
    sys.modules.update(_displaced)
    _displaced.clear()
    _displaced.update({name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == package})


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, texts: dict[str, bytes]) -> None:
        super().__init__(name, path)
        self.texts = texts

    def exec_module(self, module: ModuleType) -> None:
        if self.path not in self.texts:
            self.texts[self.path] = self.get_data(self.path)
        vars(module)[_GUARD] = _is_about_check
        exec(_compiled(self.texts[self.path], self.path), vars(module))


@lru_cache(_MAX_COMPILED)
def _compiled(text: bytes, path: str) -> CodeType:
    """The code, less any top-level `assert` about `check`: the command does the checking, and reports a failure."""
    if b"assert" not in text:  # going through a syntax tree takes three times as long
        return compile(text, path, "exec", dont_inherit=True)
    tree = ast.parse(text, path)
    for statement in tree.body:
        if isinstance(statement, ast.Assert):
            parts = [part for part in ast.walk(statement.test) if isinstance(part, ast.Name | ast.Attribute)]
            names = ast.Constant(" ".join(map(ast.unparse, parts)))
            guard = ast.Call(ast.Name(_GUARD, ast.Load()), [names], [])
            statement.test = ast.copy_location(ast.BoolOp(ast.Or(), [guard, statement.test]), statement.test)
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _is_about_check(names: str) -> bool:
    """Whether one of the caller's names, such as `checkers.check`, is `check` or what it returned."""
    scope: dict[str, Any] = sys._getframe(1).f_globals
    for name in names.split():
        first, *attributes = name.split(".")
        value = scope.get(first)
        for attribute in attributes:
            value = getattr(value, attribute, None) if isinstance(value, ModuleType) else None
        if value is api.check or type(value) in (ProofResult, StepResult):
            return True
    return False
