"""The boundaries that keep the trusted code small, read from the source."""

import ast
import sys
from pathlib import Path

import pytest

import checkers

ROOT = Path(checkers.__file__).parent.parent
MAY_IMPORT = {
    "language": set(),
    "theories": {"language", "kernel"},
    "kernel": {"language", "status"},
    "numeric": {"language", "kernel"},
    "search": {"language", "kernel", "theories", "numeric", "encoding", "status", "results"},
    "tex": {"language"},
    "proof": {"by", "facts", "language", "kernel", "tex", "status", "results"},
    "runner": {
        "language",
        "kernel",
        "numeric",
        "search",
        "tex",
        "proof",
        "report",
        "typesetting",
        "encoding",
        "status",
        "results",
    },
    "constants": {"language", "kernel", "numeric", "search", "proof", "runner", "report", "status", "results"},
    "scan": {"language", "search", "tex", "runner", "report", "status"},
    "report": {"status", "results"},
}


def nodes(folder, word=""):
    """Every syntax node, with its file, of the files under the folder that hold the word."""
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        if word in (text := file.read_text(encoding="utf-8")):
            name = file.relative_to(ROOT).as_posix()
            yield from ((name, node) for node in ast.walk(ast.parse(text)))


def imports(folder):
    for file, node in nodes(folder):
        if isinstance(node, ast.Import):
            yield from ((file, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from ((file, [*node.module.split("."), alias.name]) for alias in node.names)


def calls(folder, name):
    called = ((file, node.func) for file, node in nodes(folder, name) if isinstance(node, ast.Call))
    return {file for file, f in called if name in (getattr(f, "id", None), getattr(f, "attr", None))}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_beneath_it(layer):
    allowed = {layer, "messages", *MAY_IMPORT[layer]}
    ours = [(file, path) for file, path in imports(f"checkers/{layer}") if path[0] in ("checkers", "proofsteps")]
    assert not [(file, path) for file, path in ours if path[0] != "checkers" or path[1] not in allowed]


def test_the_messages_that_trusted_code_shows_are_text_alone():
    assert not [path for file, path in imports("checkers") if file == "checkers/messages.py" and path[0] == "checkers"]
    found = (node for file, node in nodes("checkers", "The wording of refusals") if isinstance(node, ast.FunctionDef))
    assert {ast.unparse(function.returns) for function in found} == {"str"}


def test_results_import_nothing_of_ours_but_status():
    ours = {path[1] for file, path in imports("checkers") if file == "checkers/results.py" and path[0] == "checkers"}
    assert ours == {"status"}


@pytest.mark.parametrize("layer", ["language", "kernel", "theories"])
def test_trusted_code_uses_no_library_but_flint_and_z3(layer):
    libraries = {path[0] for _, path in imports(f"checkers/{layer}")} - sys.stdlib_module_names
    assert libraries <= {"checkers", "flint", "z3"}


def test_the_kernel_computes_with_no_float():
    assert not calls("checkers/kernel", "float")
    assert not [file for file, node in nodes("checkers/kernel") if isinstance(getattr(node, "value", None), float)]
    from_math = {path[-1] for _, path in imports("checkers/kernel") if path[0] == "math"}
    assert from_math <= {"comb", "factorial", "gcd", "isqrt", "lcm", "prod"}


def test_only_the_kernel_makes_verdicts():
    assert calls("checkers", "Verdict") | calls("proofsteps", "Verdict") == {"checkers/kernel/verdict.py"}


def test_the_encoded_proofs_use_only_the_public_interface():
    ours = [(file, path) for file, path in imports("proofsteps") if path[0] == "checkers"]
    assert not [(file, path) for file, path in ours if len(path) > 1 and path[1] not in checkers.__all__]
