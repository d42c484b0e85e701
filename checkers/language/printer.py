"""Prints terms in the claim language, with the brackets that reading them back needs."""

from fractions import Fraction

from checkers.language.numbers import rational_text
from checkers.language.operators import OPERATORS
from checkers.language.terms import BINDERS, RELATIONS, Term

RELATION_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _MINUS, _POWER, _ATOM = range(10)
_INFIX = {"add": (" + ", _SUM), "sub": (" - ", _SUM), "mul": ("*", _PRODUCT), "div": ("/", _PRODUCT)}


def show(term: Term) -> str:
    return _within(term, _IMPLIES)


def written_arguments(application: Term) -> tuple[Term, ...]:
    """The arguments of a named quantity, less the implicit ones if they are unchanged."""
    arity = application.value.arity
    unchanged = application.args[arity:] == application.value.parameters[arity:]
    return application.args[:arity] if unchanged else application.args


def named_function(binder: Term) -> str | None:
    """The name f, if the binder is one such as convex(f(x), x), which is written convex(f)."""
    if binder.op not in BINDERS or any("int" in takes[1] for takes, _ in OPERATORS[binder.op].cases):
        return None
    if "#1" in OPERATORS[binder.op].latex:
        return None
    body, x = binder.args[:2]
    is_plain = body.op == "app" and body.value.arity == 1 and written_arguments(body) == (x,)
    return body.value.name if is_plain and x not in body.args[1:] else None


def chains(conjunction: Term) -> list[list[Term]]:
    """Group the conjuncts into runs of relations that share their middle terms."""
    runs: list[list[Term]] = []
    for part in conjunction.args:
        last = runs[-1][-1] if runs else None
        if last and last.op in RELATIONS and part.op in RELATIONS and last.args[1] == part.args[0]:
            runs[-1].append(part)
        else:
            runs.append([part])
    return runs


def _within(term: Term, least: int) -> str:
    text, level = _print(term)
    return text if level >= least else f"({text})"


def _chain(links: list[Term]) -> str:
    rest = "".join(f" {RELATION_SIGNS[link.op]} {show(link.args[1])}" for link in links[1:])
    return _within(links[0], _NOT) + rest


def _print(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if op == "num":
        text = term.spelling or rational_text(term.value)
        return text, _PRODUCT if "/" in text else _MINUS if term.value < 0 else _ATOM
    if term.is_variable:
        return term.value, _ATOM
    if op in _INFIX:
        sign, level = _INFIX[op]
        return _within(args[0], level) + sign + _within(args[1], level + 1), level
    if op == "neg":
        return "-" + _within(args[0], _POWER), _MINUS
    if op == "pow":
        if args[1].value == Fraction(1, 2) and not args[1].spelling:
            return f"sqrt({show(args[0])})", _ATOM
        return f"{_within(args[0], _ATOM)}^{_within(args[1], _POWER)}", _POWER
    if op in RELATIONS:
        return f"{show(args[0])} {RELATION_SIGNS[op]} {show(args[1])}", _RELATION
    if op in ("and", "or") and not args:
        return "0 == 0" if op == "and" else "0 == 1", _RELATION
    if op == "and":
        return " and ".join(map(_chain, chains(term))), _AND
    if op == "or":
        return " or ".join(_within(a, _AND) for a in args), _OR
    if op == "not":
        return "not " + _within(args[0], _NOT), _NOT
    if op in ("implies", "iff"):
        right = _within(args[1], _IMPLIES if op == args[1].op == "implies" else _OR)
        return f"{_within(args[0], _OR)} {op} {right}", _IMPLIES
    if op == "origin":
        return "0", _ATOM
    if op == "diff" and args[1] == args[2]:
        args = args[:2]
    word = term.value.name if op == "app" else term.spelling or OPERATORS[op].word
    if name := named_function(term):
        return f"{word}({', '.join([name, *map(show, args[2:])])})", _ATOM
    if op in ("series", "infprod"):
        return f"{'sum' if op == 'series' else 'prod'}({', '.join(map(show, args))}, oo)", _ATOM
    shown = written_arguments(term) if op == "app" else args
    return f"{word}({', '.join(map(show, shown))})" if shown else word, _ATOM
