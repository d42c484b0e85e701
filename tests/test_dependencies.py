"""pyproject.toml declares what the product imports, and nothing else."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
OURS = ("checkers", "proofsteps")


def distribution(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported():
    for file in (file for package in OURS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["second-opinion"]]
    # checkers.testing is for a user's own tests.
    declared += [name for name in project["optional-dependencies"]["test"] if distribution(name) == "pytest"]
    providers = packages_distributions()
    modules = set(imported()) - sys.stdlib_module_names - set(OURS)
    assert {distribution(providers.get(name, [name])[0]) for name in modules} == set(map(distribution, declared))
