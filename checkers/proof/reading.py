"""Reads what a proof file supplies: formulas as text, LaTeX or sympy expressions, and exact numbers."""

from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

from checkers.kernel.lowering import lower
from checkers.language.errors import InputError
from checkers.language.numbers import rational_text
from checkers.language.parser import RESERVED, Scope, checked_name, parse_expression
from checkers.messages import suggestion
from checkers.tex.marks import is_latex

# Text, an integer, a Fraction or a sympy expression.
Written: TypeAlias = Any

_INFIX = {
    **{"Add": "+", "Mul": "*", "Pow": "^", "And": "and", "Or": "or", "Implies": "implies"},
    **{"LessThan": "<=", "StrictLessThan": "<", "GreaterThan": ">=", "StrictGreaterThan": ">"},
    **{"Equality": "==", "Unequality": "!="},
}
_RENAMED = {"Abs": "abs", "Min": "min", "Max": "max", "ceiling": "ceil", "Not": "not"}
_NUMBERS = {"Pi": "pi", "Exp1": "e", "Infinity": "oo"}


def text_of(written: Written, scope: Scope | None = None) -> str:
    """The formula as plain text. LaTeX is read with the names that `scope` declares, if one is given."""
    if isinstance(written, str):
        if not (scope and is_latex(written)):
            return written
        from checkers.tex.formula.typed import declared_text  # slow to import

        return declared_text(written, scope)
    if isinstance(written, bool) or type(written).__name__ in ("BooleanTrue", "BooleanFalse"):
        raise InputError(
            f"The formula was evaluated to {written} before it got here. Write it as text, "
            "or build it with sympy's Eq, Le or Lt and evaluate=False."
        )
    if isinstance(written, float) or getattr(written, "is_Float", False):
        raise InputError(f'The float {written} is not exact. Put it in quotation marks, as in "0.1" or "1/3".')
    if isinstance(written, int | Fraction):
        return rational_text(written)
    if not hasattr(written, "free_symbols"):
        raise InputError(f"Expected a formula as text or a sympy expression, not {type(written).__name__}.")
    return _sympy_text(written)


def _sympy_text(expression: Any) -> str:
    kind, args = type(expression).__name__, expression.args
    if expression.is_Symbol:
        return checked_name(expression.name)
    if getattr(expression, "is_Rational", False):
        return rational_text(Fraction(expression.p, expression.q))
    if kind in _NUMBERS:
        return _NUMBERS[kind]
    if kind in ("Sum", "Product") and len(args) == 2:
        return f"{'sum' if kind == 'Sum' else 'prod'}({', '.join(map(text_of, (args[0], *args[1])))})"
    if kind == "Pow" and getattr(args[1], "is_Rational", False) and (args[1].p, args[1].q) == (1, 2):
        return f"sqrt({text_of(args[0])})"
    if kind in _INFIX:
        return f" {_INFIX[kind]} ".join(f"({text_of(a)})" for a in args)
    if kind in _RENAMED or kind in RESERVED or type(type(expression)).__name__ == "UndefinedFunction":
        return f"{_RENAMED.get(kind, kind)}({', '.join(map(text_of, args))})"
    raise InputError(f"sympy's {kind} has no counterpart in the claim language.")


def exact_number(written: Written) -> Fraction:
    """A rational such as "3/32", "0.021" or 6400."""
    if isinstance(written, Fraction):
        return written
    term = lower(parse_expression(text_of(written, Scope())))
    if term.op != "num":
        raise InputError(f"{term} is not a rational number such as 3/32 or 0.021. Other values can be defined.")
    return Fraction(term.value)


def several(items: Any) -> tuple[Any, ...]:
    """A list as it is; a single item, which is an easy slip, as a list of one."""
    return tuple(items) if isinstance(items, list | tuple) else (items,)


def file_beside(proof_file: str, name: str | Path) -> Path:
    """A file that a proof names. Outside a file, as in a notebook, it is looked for in the current folder."""
    path = (Path(proof_file).parent if Path(proof_file).is_file() and "ipykernel" not in proof_file else Path()) / name
    if not path.is_file():
        raise InputError(
            f"There is no file '{name}'.{suggestion(str(name), (p.name for p in path.parent.glob('*.tex')))}"
        )
    return path.resolve()
