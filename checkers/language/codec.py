"""Terms as exact prefix text, for certificates: `(le (log $x) %n)`.

`$` marks a real variable, `%` an integer, `^` a vector and `@` a name.
"""

from collections.abc import Mapping
from functools import lru_cache

from checkers.language.numbers import rational_text, read_rational
from checkers.language.terms import Symbol, Term, num, var

MAX_DEPTH = 1000

_SORTS = {"$": "real", "%": "int", "^": "vector"}
_SIGILS = {sort: sigil for sigil, sort in _SORTS.items()}


@lru_cache(maxsize=1 << 16)
def encode(term: Term) -> str:
    if term.op == "num":
        return rational_text(term.value)
    if term.is_variable:
        return f"{_SIGILS[term.op]}{term.value}"
    head = f"@{term.value.name}" if term.op == "app" else term.op
    return f"({' '.join([head, *map(encode, term.args)])})"


@lru_cache(maxsize=1 << 12)
def _leaf(word: str) -> Term:
    return var(word[1:], _SORTS[word[0]]) if word[0] in _SORTS else num(read_rational(word))


def decode(text: str, symbols: Mapping[str, Symbol] | None = None) -> Term:
    """The inverse of `encode`, given the names. Raises ValueError on damaged text."""
    open_terms: list[tuple[str, list[Term]]] = [("", [])]
    try:
        for word in text.replace(")", " )").split():
            if word[0] == "(":
                open_terms.append((word[1:], []))
            elif word == ")":
                op, args = open_terms.pop()
                symbol = (symbols or {})[op[1:]] if op.startswith("@") else None
                open_terms[-1][1].append(Term("app" if symbol else op, tuple(args), symbol))
            else:
                open_terms[-1][1].append(_leaf(word))
        [(_, [term])] = open_terms
    except (LookupError, AttributeError, TypeError, ZeroDivisionError) as error:
        raise ValueError("not an encoded term") from error
    if term.depth > MAX_DEPTH:
        raise ValueError("an encoded term nests too deeply")
    return term
