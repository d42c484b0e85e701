r"""Typesets terms as LaTeX, in the author's form.

Only commands that amsmath, MathJax and GitHub all know are used. Brackets around a long formula have a fixed size
rather than `\left` and `\right`, so that a line may break inside them.
"""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from checkers.language.numbers import rational_text
from checkers.language.operators import OPERATORS
from checkers.language.printer import chains, named_function, written_arguments
from checkers.language.terms import BINDERS, CONNECTIVES, RELATIONS, Term

# _OPEN is a sum or the like, whose body would swallow a factor on its right.
_IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _MINUS, _OPEN, _SLASH, _PRODUCT, _POWER, _ATOM = range(12)
_LONG = 70  # characters of LaTeX
_SHORT_EXPONENT = 28

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_LETTERS = {
    **{letter: "\\" + name for letter, name in _GREEK.items()},
    **{name: "\\" + name for name in (*_GREEK.values(), "epsilon", "phi", "ell")},
    "eps": r"\varepsilon",
}
_ACCENTS = ("hat", "bar", "tilde")
_SIGNS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "oo": r"\infty", "-oo": r"-\infty", "origin": "0"}
# Juxtaposed digits, mixed fractions and words would read as something else.
_DOT_BEFORE = re.compile(r"[0-9.]|\\(frac|mathrm|text)")
_DOT_AFTER = re.compile(r"\\(mathrm|text)\{[^{}]*\}'*$")
_FENCE = re.compile(r"([^#]*?)(\\l[a-zA-Z]+|\\\{|\[) ?#\*? ?(\\r[a-zA-Z]+|\\\}|\])")  # a layout such as \max\{#*\}
_BIG = {"sum": r"\sum", "series": r"\sum", "prod": r"\prod", "infprod": r"\prod"}


class _Piece(NamedTuple):
    text: str
    level: int = _ATOM
    tall: bool = False


def latex(term: Term) -> str:
    return _set(term, False).text


def latex_name(name: str) -> str:
    """A letter with a subscript where the name reads as one (`q_star`, `c1`), else an upright word."""
    bare = name.rstrip("'")
    primes = name[len(bare) :]
    match = re.fullmatch(r"([^\W\d_]+)(?:_([^\W_]+)|([0-9]+))?", bare)
    if match is None or (letter := _letter(match[1])) is None:
        return _word(bare) + primes
    index = match[2] or match[3]
    if index in _ACCENTS:
        return rf"\{index}{{{letter}}}{primes}"
    return letter + primes + (f"_{{{_subscript(index)}}}" if index else "")


def _letter(name: str) -> str | None:
    return name if len(name) == 1 and name.isascii() else _LETTERS.get(name)


def _subscript(index: str) -> str:
    if index == "star":
        return r"\star"
    return index if re.fullmatch(r"[0-9]+|[a-z]{2}", index) else _letter(index) or _word(index)


def _word(name: str) -> str:
    safe = re.sub(r"[^\w\u0300-\u036f]", "?", name).replace("_", r"\_")
    return rf"\mathrm{{{safe}}}" if name.isascii() else rf"\text{{{safe}}}"


def _joined(separator: str, parts: list[_Piece], level: int) -> _Piece:
    return _Piece(separator.join(p.text for p in parts), level, any(p.tall for p in parts))


def _fenced(inner: _Piece, left: str = "(", right: str = ")", head: str = "") -> _Piece:
    sizes = ("", "") if not inner.tall else (r"\left", r"\right") if len(inner.text) < _LONG else (r"\biggl", r"\biggr")
    gap = " " if left[-1].isalpha() else ""
    return _Piece(f"{head}{sizes[0]}{left}{gap}{inner.text}{sizes[1]}{right}", _ATOM, inner.tall)


def _within(term: Term, least: int, small: bool) -> _Piece:
    piece = _set(term, small)
    return piece if piece.level >= least else _fenced(piece)


def _listed(terms: tuple[Term, ...], small: bool) -> _Piece:
    return _joined(", ", [_set(t, small) for t in terms], _IMPLIES)


def _script(term: Term) -> str:
    return _set(term, True).text


def _set(term: Term, small: bool) -> _Piece:
    """`small` is set inside exponents and limits, where a quotient takes a slash."""
    return _remembered(id(term), term, small)


@lru_cache(maxsize=1 << 12)
def _remembered(_identity: int, term: Term, small: bool) -> _Piece:
    """A layout may try its argument in both sizes. Equal terms may spell their numbers differently."""
    op, args = term.op, term.args
    if op == "num":
        return _number(term, small)
    if term.is_variable:
        return _Piece(latex_name(term.value))
    if op in _CONSTANTS:
        return _Piece(_CONSTANTS[op])
    if op == "app":
        name, shown = latex_name(term.value.name), written_arguments(term)
        return _fenced(_listed(shown, small), head=name) if shown else _Piece(name)
    if op in RELATIONS or op in CONNECTIVES or op in ("iff", "forall", "exists"):
        return _formula(term, small)
    if op in ("add", "sub"):
        sides = [_within(args[0], _SUM, small), _within(args[1], _OPEN, small)]
        return _joined(" + " if op == "add" else " - ", sides, _SUM)
    if op == "neg":
        inner = _within(args[0], _OPEN, small)
        return _Piece("-" + inner.text, _MINUS, inner.tall)
    if op == "mul":
        return _product(args[0], args[1], small)
    if op == "div":
        return _quotient(args[0], args[1], small)
    if op == "pow":
        return _power(args[0], args[1], small)
    return _big_operator(term, small) if op in _BIG or op == "maxof" else _function(term, small)


def _number(term: Term, small: bool) -> _Piece:
    text = term.spelling or rational_text(abs(term.value))
    sign = "-" if term.value < 0 and not term.spelling else ""
    top, _, bottom = text.partition("/")
    mantissa, _, exponent = text.lower().partition("e")
    if bottom:
        piece = _Piece(text, _SLASH) if small else _Piece(rf"\frac{{{top}}}{{{bottom}}}", _PRODUCT, True)
    elif exponent:
        power = f"10^{{{int(exponent)}}}"
        piece = _Piece(power, _POWER) if mantissa == "1" else _Piece(rf"{mantissa} \times {power}", _SLASH)
    else:
        piece = _Piece(text)
    return _Piece(sign + piece.text, _MINUS, piece.tall) if sign else piece


def _is_open(term: Term, small: bool) -> bool:
    """Whether the term ends in a sum's body or a slash's divisor, which a further factor would seem to join."""
    if term.op in ("neg", "mul"):
        return _is_open(term.args[-1], small)
    is_quotient = term.op == "div" or (term.op == "num" and not term.spelling and term.value.denominator != 1)
    return (term.op in BINDERS and _set(term, small).level == _OPEN) or (small and is_quotient)


def _left_factor(term: Term, small: bool) -> _Piece:
    return _fenced(_set(term, small)) if _is_open(term, small) else _within(term, _MINUS, small)


def _product(a: Term, b: Term, small: bool) -> _Piece:
    left, right = _left_factor(a, small), _set(b, small)
    if right.level < _OPEN or right.level == _SLASH:
        right = _fenced(right)
    needs_dot = _DOT_BEFORE.match(right.text) or _DOT_AFTER.search(left.text)
    separator = r" \cdot " if needs_dot else " " if a.op == "num" else r"\,"
    return _joined(separator, [left, right], min(left.level, right.level, _PRODUCT))


def _quotient(a: Term, b: Term, small: bool) -> _Piece:
    if small:
        top = _left_factor(a, small)
        return _joined("/", [top, _within(b, _POWER, small)], min(top.level, _SLASH))
    return _Piece(rf"\frac{{{latex(a)}}}{{{latex(b)}}}", _PRODUCT, True)


def _power(base: Term, exponent: Term, small: bool) -> _Piece:
    if exponent.value == Fraction(1, 2) and not exponent.spelling:
        return _function(Term("sqrt", (base,)), small)
    inner = _within(base, _ATOM, small)
    text = f"{{{inner.text}}}" if "'" in inner.text and not inner.text.endswith(")") else inner.text
    return _Piece(f"{text}^{{{_script(exponent)}}}", _POWER, inner.tall)


def _big_operator(term: Term, small: bool) -> _Piece:
    body, index, low, *high = term.args
    top = _script(high[0]) if high else _CONSTANTS["oo"]
    if term.op == "maxof":
        head = rf"\max_{{{_script(low)} \le {_script(index)} \le {top}}}"
    else:
        head = f"{_BIG[term.op]}_{{{_script(index)}={_script(low)}}}^{{{top}}}"
    return _Piece(f"{head} {_within(body, _OPEN, small).text}", _OPEN, True)


def _function(term: Term, small: bool) -> _Piece:
    op, args = term.op, term.args
    if op == "exp":
        exponent = _script(args[0])
        if len(exponent) <= _SHORT_EXPONENT and not re.search(r"[\^]|\\(sum|prod|sqrt|begin|mathrm)", exponent):
            return _Piece(f"e^{{{exponent}}}", _POWER)
    if op == "factorial":
        inner = _within(args[0], _ATOM, small)
        return _Piece(inner.text + "!", _POWER, inner.tall)
    if op == "ite":
        return _cases(term, small)
    is_short_quotient = op in ("log", "sqrt") and args[0].op == "div" and args[0].depth == 2
    inner = _listed(args, small or is_short_quotient)
    if op == "sqrt":
        return _Piece(rf"\sqrt{{{inner.text}}}", _POWER, inner.tall)
    return _laid_out(term, inner, small)


def _laid_out(term: Term, listed: _Piece, small: bool) -> _Piece:
    """As the table of operators says: a name before the arguments, brackets around them, or a place for each."""
    layout = OPERATORS[term.op].latex
    if term.op == "diff" and term.args[1] != term.args[2]:
        layout = rf"\left.{layout}\right|_{{#2 = #3}}"
    name = named_function(term)
    if "#" not in layout:
        shown = [_Piece(latex_name(name)), *(_set(a, small) for a in term.args[2:])] if name else [listed]
        return _fenced(_joined(", ", shown, _IMPLIES), head=layout)
    if fence := _FENCE.fullmatch(layout):
        return _fenced(listed, fence[2], fence[3], fence[1])
    is_open = term.op in BINDERS and not term.is_formula and not name and layout[-1] not in ")]"
    parts = [_within(a, _OPEN, small) if is_open and not i else _set(a, small) for i, a in enumerate(term.args)]
    if layout.startswith(r"\binom"):
        parts = [_set(a, True) for a in term.args]

    def filled(place: re.Match[str]) -> str:
        if place[1] == "s":  # the side from which a limit is taken
            return {1: "+", -1: "-"}.get(term.args[3].value) or _script(term.args[3])
        if place[1] == "f":  # a binder's body as a function
            return latex_name(name) if name else rf"({parts[1].text} \mapsto {parts[0].text})"
        is_script = layout[: place.start()].endswith(("_{", "^{"))
        return _script(term.args[int(place[1]) - 1]) if is_script else parts[int(place[1]) - 1].text

    level = _RELATION if term.is_formula else _OPEN if is_open else _ATOM
    is_tall = is_open or layout.startswith(r"\binom") or any(part.tall for part in parts)
    return _Piece(re.sub("#([1-9fs])", filled, layout), _IMPLIES if layout.endswith(": #1") else level, is_tall)


def _cases(term: Term, small: bool) -> _Piece:
    condition, then, otherwise = term.args
    if then.op == otherwise.op == "num" and (then.value, otherwise.value) == (1, 0):
        return _fenced(_set(condition, small), r"\{", r"\}", r"\mathbf{1}")
    rows = []
    while term.op == "ite":
        rows.append(rf"{_script(term.args[1])} & \text{{if }} {_script(term.args[0])}")
        term = term.args[2]
    body = r" \\ ".join([*rows, rf"{_script(term)} & \text{{otherwise}}"])
    return _Piece(rf"\begin{{cases}} {body} \end{{cases}}", _OPEN, True)


def _chain(links: list[Term], small: bool) -> _Piece:
    parts = [_within(links[0], _NOT, small)]
    for link in links[1:]:
        parts += [_Piece(_SIGNS[link.op]), _set(link.args[1], small)]
    return _joined(" ", parts, _RELATION)


def _formula(term: Term, small: bool) -> _Piece:
    op, args = term.op, term.args
    if op in RELATIONS:
        return _joined(f" {_SIGNS[op]} ", [_set(a, small) for a in args], _RELATION)
    if not args:
        return _Piece(r"\text{true}" if op == "and" else r"\text{false}")
    if op == "and":
        return _joined(r" \;\text{ and }\; ", [_chain(run, small) for run in chains(term)], _AND)
    if op == "or":
        # A reader should not need to know that "and" binds more tightly.
        parts = [_within(a, _AND if a.op == "and" and len(chains(a)) == 1 else _NOT, small) for a in args]
        return _joined(r" \;\text{ or }\; ", parts, _OR)
    if op in ("implies", "iff"):
        right = _within(args[1], _OR if "iff" in (op, args[1].op) else _IMPLIES, small)
        return _joined(rf" \{op} ", [_within(args[0], _OR, small), right], _IMPLIES)
    if op == "not":
        return _joined("", [_Piece(r"\text{not }"), _within(args[0], _ATOM, small)], _NOT)
    body, index, low, high = args
    head = rf"\{op}\, {_script(index)} \in \{{{_script(low)}, \dots, {_script(high)}\}}"
    return _joined(r" : ", [_Piece(head), _set(body, small)], _IMPLIES)
