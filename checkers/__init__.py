"""Machine-checks the steps of a mathematical argument for all values of its parameters."""

# Nothing is imported until it is used, not even `typing`: a command must first get ready for Ctrl-C, and for a file
# such as ./random.py that would hide one of Python's own modules.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from checkers import by, facts
    from checkers.language.errors import InputError
    from checkers.proof.proof import Proof
    from checkers.proof.steps import Definition, Premise, Step
    from checkers.results import Curve, Figure
    from checkers.runner.api import check, prove
    from checkers.runner.expressions import to_sympy
    from checkers.status import Status

__version__ = "0.1.0"
__all__ = [
    "Curve",
    "Definition",
    "Figure",
    "InputError",
    "Premise",
    "Proof",
    "Status",
    "Step",
    "by",
    "check",
    "facts",
    "prove",
    "to_sympy",
]
_HOMES = {
    **dict.fromkeys(["Curve", "Figure"], "results"),
    **dict.fromkeys(["Definition", "Premise", "Step"], "proof.steps"),
    **dict.fromkeys(["check", "prove"], "runner.api"),
    "InputError": "language.errors",
    "Proof": "proof.proof",
    "Status": "status",
    "to_sympy": "runner.expressions",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in _HOMES:
            return getattr(import_module(f"checkers.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"checkers.{name}")
        raise AttributeError(f"module 'checkers' has no attribute '{name}'")
