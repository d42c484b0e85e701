"""The wording of refusals, and advice on what was meant. Each is text for an error that is raised whatever it says."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_LISTED = 10
_NOT_LATEX = "Write plain text, not LaTeX: theta, sqrt(x), a/b, <=."
_HINTS = {
    "|": "Write abs(x) or norm(x) for |x|, 'or' between claims, and P(A and B)/P(B) for P(A | B).",
    "!": "Write factorial(n) for n!.",
    "&": "Write 'and' between claims.",
    "\\": _NOT_LATEX,
    "√": "Write sqrt(x).",
    "%": "Write 5/100 for 5%, and mod(a, b) for a remainder.",
    **dict.fromkeys(["=<", "=>"], "Write <= or >= for a relation, and 'implies' between claims."),
    **dict.fromkeys(["<>", "/="], "Write != for 'is not equal to'."),
    "//": "Write floor(a/b).",
    **dict.fromkeys("[]{}", "Use round brackets, and write a range as 0 <= x <= 1."),
}
_ADVICE = {
    "lg": "Authors differ on the base of 'lg'. Write log2(x) or log10(x).",
    "mod": "Write mod(a, b) for the remainder of a divided by b.",
    "choose": "Write binomial(n, k).",
    **dict.fromkeys(["sgn", "sign"], "Write ite(x > 0, 1, ite(x < 0, -1, 0))."),
    **{"cot": "Write cos(x)/sin(x).", "sec": "Write 1/cos(x).", "csc": "Write 1/sin(x).", "coth": "Write 1/tanh(x)."},
    **{"log1p": "Write log(1 + x).", "expm1": "Write exp(x) - 1.", "exp2": "Write 2^x.", "pow": "Write x^y."},
    **{"cbrt": "Write x^(1/3).", "sinc": "Write sin(x)/x.", "logb": "Write log(x)/log(b)."},
}
_SIGNS = {"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "pow": "^"}
_SIGNS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}

UNESCAPED = (
    "Python reads a backslash here as a control character, since the string is not raw. "
    f"{_NOT_LATEX} If a space is meant, type one."
)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message: the nearest of `known`, or all if they are few and none is close."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1, cutoff=0.5):
        return f" Did you mean '{close[0]}'?"
    if len(names) > _LISTED:
        return f" The nearest valid name is '{get_close_matches(name, names, n=1, cutoff=0)[0]}'."
    return f" Valid here: {', '.join(map(repr, names))}." if names else ""


def unexpected(found: str) -> str:
    return f"Unexpected character{'s' * (len(found) > 1)} {found!r}. {_HINTS.get(found, '')}".strip()


def missing_operator(words: Sequence[str]) -> str:
    """It is missing before the last of the words."""
    left, right = words[-2:]
    if right in ("mod", "choose"):
        return _ADVICE[right]
    fix = f"Did you mean {left}*{right}?"
    if len(words) >= 4 and words[-3] == "/" and ")" not in left and "(" not in right:
        fix = f"Write {words[-4]}/({left}*{right}) or {words[-4]}/{left}*{right}."
    return f"An operator is missing here. {fix}"


def unknown_function(word: str, known: Sequence[str]) -> str:
    """Only a near miss is suggested: a function that is merely spelt alike would change the claim unseen."""
    close = [name for name in known if name.lower() == word.lower() or sorted(name) == sorted(word)]
    close += [name for name in known if len(name) == len(word) > 2 and sum(map(str.__ne__, name, word)) == 1]
    close += get_close_matches(word, known, n=1, cutoff=0.8)
    nearest = f"Did you mean '{close[0]}'?" if close else "Declare it if it is a function of your own."
    return f"Unknown function '{word}'. {_ADVICE.get(word, nearest)} For a product, write {word}*(...)."


def binder_form(word: str, has_index: bool, takes_function: bool) -> str:
    shape = (
        "(body, k, low, high), with a name for the index k"
        if has_index
        else "(body, x, ...), with a name for the variable x"
    )
    short = f", or declare a function f and write {word}(f, ...)" * takes_function
    return f"Write {word}{shape}{short}."


def wrong_sorts(word: str, cases: Iterable[Sequence[str]], found: Sequence[str], takes_function: bool) -> str:
    def listed(sorts: Sequence[str]) -> str:
        if takes_function and len(sorts) > 1:  # the body and its variable are written as one function
            sorts = [f"{sorts[1]} -> {sorts[0].replace('number', 'real')}", *sorts[2:]]
        return f"({', '.join(sorts)})".replace("*", ", ...")

    return f"'{_SIGNS.get(word, word)}' takes {' or '.join(dict.fromkeys(map(listed, cases)))}, not {listed(found)}."


def with_sort_hint(message: str, op: str, arguments: int, undeclared: Sequence[str]) -> str:
    if "vector" in message and undeclared:
        return f"{message} '{undeclared[0]}' is not declared, so it is real."
    return message + " For another base, write log(x)/log(b)." * (op == "log" and arguments == 2)
