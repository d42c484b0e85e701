"""Reads claims and expressions. Text with two readings is refused, never guessed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count, islice, pairwise, product
from typing import Any

from checkers import messages
from checkers.language.errors import InputError, Misplaced, pointing_at
from checkers.language.operators import COMPLETIONS, OPERATORS, PLACEMENTS, SYNTAX, Operator, SortError, load_theories
from checkers.language.terms import INFINITY, MINUS_INFINITY, ORIGIN, PI, ZERO, Symbol, Term, fresh, var, variables
from checkers.language.tokens import KEYWORDS, Token, is_name, normal_name, tokenize

MAX_NESTING = 200
MAX_DIGITS = 1000
MAX_SIZE = 100_000

# No other operator's name is reserved: it means the operator only where it is called, and is not the user's function.
RESERVED = frozenset({
    "exp", "log", "log2", "log10", "sqrt", "abs", "floor", "ceil", "factorial", "sin", "cos", "tan", "atan",
    "sinh", "cosh", "tanh", "min", "max", "binomial", "sum", "prod", "ite",
})  # fmt: skip
_UNWRITTEN = {*SYNTAX, "series", "infprod", "lambda"} - {"ite"}
_SYNONYMS = {
    **dict.fromkeys(["choose", "binom", "comb"], "binomial"),
    **{
        "arctan": "atan",
        "arcsin": "asin",
        "arccos": "acos",
        "arctanh": "atanh",
        "artanh": "atanh",
        "ceiling": "ceil",
        "Pr": "P",
        "dot": "inner",
    },
    "minimizer": "minimiser",
}
_CONSTANTS = {"pi": PI, "e": Term("e")}
_SORTS = ("real", "int", "vector")
_VALUES = {**{sort: (sort, False) for sort in _SORTS}, "random": ("real", True), "random vector": ("vector", True)}
_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}
_NOT, _RELATION, _MINUS = 4, 5, 8
_POWER = {
    "iff": 1,
    "implies": 1,
    "or": 2,
    "and": 3,
    **dict.fromkeys(_RELATIONS, _RELATION),
    "+": 6,
    "-": 6,
    "*": 7,
    "/": 7,
    "^": 9,
}


@dataclass(frozen=True)
class Scope:
    """What names mean. In an open scope an undeclared name is a real variable."""

    names: Mapping[str, Term] = field(default_factory=dict)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    is_open: bool = True


def checked_name(name: str) -> str:
    """The name as formulas spell it, or an error if no formula could use it."""
    if not isinstance(name, str) or not is_name(name):
        raise InputError(f"{name!r} is not a name: use letters, digits and underscores, starting with a letter.")
    word = normal_name(name)
    if word in RESERVED or word in _CONSTANTS or word in KEYWORDS or word in ("oo", "ln", "π"):
        raise InputError(f"'{name}' has a fixed meaning in claims. Choose another name, such as '{name}_'.")
    return word


def declare(sorts: Mapping[str, str]) -> dict[str, Term | Symbol]:
    """Variables and arbitrary functions, from a table of names and sorts such as "int -> vector"."""
    return {checked_name(name): _declared(checked_name(name), sort) for name, sort in sorts.items()}


def _declared(name: str, sort: str) -> Term | Symbol:
    if sort == "set":  # of vectors: C(x) says that x is in it
        return Symbol(name, "bool", (var("x", "vector"),))
    *takes, gives = (" ".join(word.split()) for word in re.split("->|→|,", str(sort)))
    for word, known in [*((word, _SORTS) for word in takes), (gives, _VALUES)]:
        if word not in known:
            raise InputError(f"Variable {name!r} has the type {sort!r}.{messages.suggestion(word, known)}")
    value: Any = _VALUES[gives]
    if not takes and not value[1]:
        return var(name, gives)
    letters = {"int": _count_off("ijk"), "real": (points := _count_off("xyz")), "vector": points}
    return Symbol(name, value[0], tuple(var(next(letters[word]), word) for word in takes), random=value[1])


def _count_off(letters: str) -> Iterator[str]:
    return (letter + "'" * primes for primes in count() for letter in letters)


def parse(text: str, scope: Scope | None = None) -> Term:
    """A formula or an expression, whichever the text is."""
    return _Parser(text, scope or Scope()).whole(None)


def parse_claim(text: str, scope: Scope | None = None) -> Term:
    return _Parser(text, scope or Scope()).whole("f")


def parse_expression(text: str, scope: Scope | None = None) -> Term:
    return _Parser(text, scope or Scope()).whole("n")


class _Parser:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope
        self.tokens = tokenize(text)
        self.at = self.nesting = 0
        self.bound: dict[str, Term] = {}
        self.places: dict[Any, Token] = {}  # of the terms that may not stand everywhere

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def error(self, message: str, token: Token | None = None) -> InputError:
        return pointing_at(message, self.text, (token or self.token).position)

    def whole(self, kind: str | None) -> Term:
        term = self.operand(0, None)
        if self.token.text == ",":
            raise self.error("Unexpected comma. Write decimals with a point (0.5), and join claims with 'and'.")
        if self.token.kind != "end":
            raise self.error("This bracket closes nothing.")
        try:
            for op in {placed.op for placed in self.places}:
                PLACEMENTS[op](term)
        except Misplaced as error:
            raise self.error(str(error), self.places[error.term]) from None
        return self.of_kind(term, kind, self.tokens[0])

    def of_kind(self, term: Term, kind: str | None, start: Token) -> Term:
        if kind == "f" and not term.is_formula:
            raise self.error("Expected a claim with a relation such as <= or ==, but this is an expression.", start)
        if kind == "n" and term.is_formula:
            raise self.error("Expected a number, but this is a claim.", start)
        return term

    def operand(self, above: int, kind: str | None) -> Term:
        """Read operators that bind more tightly than `above`."""
        self.nesting += 1
        start = self.token
        self.check_depth(self.nesting)
        term = self.prefix()
        while (power := _POWER.get(self.token.text, 0)) > above:
            term = self.infix(self.of_kind(term, "f" if power < _NOT else "n", start), power)
            self.check_depth(term.depth)
        if (self.token.kind in ("number", "name") and self.token.text != "iff") or self.token.text in ("(", "not"):
            raise self.error(messages.missing_operator([token.text for token in self.tokens[: self.at + 1]]))
        if term.size > MAX_SIZE:
            raise self.error(f"Written out in full, this has more than {MAX_SIZE} operations, the limit.", start)
        self.nesting -= 1
        return self.of_kind(term, kind, start)

    def check_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.error(f"The formula nests more than {MAX_NESTING} brackets or operations deep, the limit.")

    def infix(self, left: Term, power: int) -> Term:
        if power == _RELATION:
            sides, relations = [left], []
            while self.token.text in _RELATIONS:
                relations.append(self.take())
                sides.append(self.operand(power, "n"))
            pairs = zip(relations, pairwise(sides), strict=True)
            links = tuple(self.built(_RELATIONS[sign.text], pair, sign) for sign, pair in pairs)
            return links[0] if len(links) == 1 else Term("and", links)
        word = (sign := self.take()).text
        if word in ("and", "or"):
            parts = (left, self.operand(power, "f"))
            return Term(word, tuple(p for part in parts for p in (part.args if part.op == word else (part,))))
        if word in ("implies", "iff"):
            right = self.operand(power, "f")
            if self.token.text == word == "implies":
                self.nesting += 1
                self.check_depth(self.nesting)
                right, self.nesting = self.infix(right, power), self.nesting - 1
            elif self.token.text in ("implies", "iff"):
                raise self.error("Beside 'implies' or another 'iff', 'iff' has two readings. Add brackets.")
            return Term(word, (left, right))
        return self.built(_ARITHMETIC[word], (left, self.operand(power - 1 if word == "^" else power, "n")), sign)

    def prefix(self) -> Term:
        token = self.take()
        if token.kind == "number":
            return self.number(token)
        if token.kind == "name":
            return self.name(token)
        if token.text == "(":
            inner = self.operand(0, None)
            self.close(token)
            return inner
        if token.text == "not":
            return Term("not", (self.operand(_NOT, "f"),))
        if token.text in ("-", "+"):
            inner = self.operand(_MINUS, "n")
            return Term("neg", (inner,)) if token.text == "-" else inner
        found = f"found '{token.text}'" if token.text else "the formula ends here"
        raise self.error(f"Expected a number, a name or a bracket, but {found}.", token)

    def close(self, opening: Token) -> None:
        if self.token.text == ",":
            raise self.error("Unexpected comma. Write decimals with a point (0.5).")
        if self.take().text != ")":
            raise self.error("This bracket is never closed.", opening)

    def number(self, token: Token) -> Term:
        exponent = token.text.lower().partition("e")[2] or "0"
        if len(token.text) > MAX_DIGITS or abs(int(exponent)) > MAX_DIGITS:
            raise self.error(
                f"A number may have at most {MAX_DIGITS} digits, and an exponent up to {MAX_DIGITS}.", token
            )
        if token.text[:1] == "0" and token.text[1:2].isdigit():
            raise self.error("A number cannot start with 0. Write thousands without a separator, as in 1000.", token)
        return Term("num", (), Fraction(token.text), token.text)

    def name(self, token: Token) -> Term:
        word, called = token.text, self.token.text == "("
        symbol = None if word in self.bound else self.scope.symbols.get(word)
        if symbol is not None:
            return self.application(symbol, token)
        known = self.bound.get(word) or _CONSTANTS.get(word) or self.scope.names.get(word)
        if called and (operators := _written(word if known else _SYNONYMS.get(word, word))):
            term = self.function(token, operators)
            # Where the usual word is the user's own function, the synonym has to stay.
            return Term(term.op, term.args, None, word) if operators[0].word in self.scope.symbols else term
        if word in RESERVED:
            raise self.error(f"'{word}' is a function: put its argument in brackets, as in {word}(x).", token)
        if word == "oo":
            raise self.error("'oo' can only be an end of a range, such as the upper end of a sum.", token)
        if known is not None:
            return known
        if called:
            known_words = [*self.scope.symbols, *(o.word for name, o in OPERATORS.items() if is_written(name))]
            raise self.error(messages.unknown_function(word, known_words), token)
        if not self.scope.is_open:
            nearest = messages.suggestion(word, [*self.scope.names, *self.scope.symbols, *self.bound])
            raise self.error(f"The name '{word}' is not declared.{nearest}", token)
        return var(word)

    def arguments(self, variable: Term | None = None, first: tuple[Term, ...] = ()) -> list[Term]:
        """`variable` is bound in the first two. `first` stands for the first, which is then one word."""
        opening, outer = self.take(), self.bound
        found = list(first)
        self.at += bool(first)
        while not found or (self.token.text == "," and self.take()):
            self.bound = {**outer, variable.value: variable} if variable and len(found) < 2 else outer
            words = [token.text for token in self.tokens[self.at : self.at + 3]]
            signed = words[0] in ("-", "+")
            if found and words[signed : signed + 2] in (["oo", ")"], ["oo", ","]):
                found.append(MINUS_INFINITY if words[0] == "-" else INFINITY)
                self.at += 1 + signed
            else:
                found.append(self.operand(0, None))
        self.bound = outer
        self.close(opening)
        return found

    def application(self, symbol: Symbol, token: Token) -> Term:
        found = self.arguments() if self.token.text == "(" else []
        if len(found) not in (symbol.arity, len(symbol.parameters)):
            raise self.error(f"'{symbol.name}' takes {symbol.arity} argument(s), not {len(found)}.", token)
        return self.built("app", [*found, *self.unwritten(symbol, len(found))], token, symbol)

    def unwritten(self, symbol: Symbol, written: int) -> list[Term]:
        return [self.bound.get(p.value, p) for p in symbol.parameters[written:]]

    def built(self, op: str, args: Sequence[Term], token: Token, symbol: Symbol | None = None) -> Term:
        """Where a vector is expected, 0 is the zero vector."""
        try:
            return Term(op, tuple(args), symbol)
        except SortError as error:
            for choice in islice(product(*((ORIGIN, a) if a == ZERO else (a,) for a in args)), 64):
                with suppress(SortError):
                    return Term(op, choice, symbol)
            undeclared = [v.value for v in variables(*args) if v.value not in {*self.scope.names, *self.bound}]
            raise self.error(messages.with_sort_hint(str(error), op, len(args), undeclared), token) from None

    def function(self, token: Token, operators: list[Operator]) -> Term:
        words = self.argument_words()
        operator = _taking(operators, len(words))
        if not operator.binds:
            term = self.built(operator.name, self.arguments(), token)
            self.places.update({term: token} if term.op in PLACEMENTS else {})
            return term
        sorts = {sort for takes, _ in operator.cases for sort in takes[1].split("|")}
        symbol = None if words[0] in self.bound else self.scope.symbols.get(words[0])
        if symbol and symbol.arity == 1 and "int" not in sorts:  # convex(f) is short for convex(f(x), x)
            rest = self.unwritten(symbol, 1)
            x = fresh(symbol.parameters[0].value, symbol.parameters[0].op, rest)
            return self.built(operator.name, self.arguments(first=(symbol(x, *rest), x)), token)
        if len(words) < 2 or not is_name(words[1]):
            raise self.error(messages.binder_form(token.text, sorts == {"int"}, "#f" in operator.latex), token)
        declared = self.bound.get(name := checked_name(words[1])) or self.scope.names.get(name)
        if ("vector" in sorts or operator.name == "diff") and not declared and not self.scope.is_open:
            raise self.error(f"The name '{name}' is not declared, so its sort is not known.", token)
        if sorts == {"real"} and operator.name not in ("integral", "diff") and declared and declared.op == "int":
            advice = f"Use a real variable, or forall(..., {name}, low, high) for a claim at each integer."
            raise self.error(f"'{operator.word}' ranges over the reals, but '{name}' is an integer. {advice}", token)
        variable = var(name, sorts.pop()) if len(sorts) == 1 else declared or var(name)
        args = COMPLETIONS.get(operator.name, list)(self.arguments(variable))
        args += [declared or variable] * (operator.name == "diff" and len(args) == 2)
        return self.built(_taking(operators, len(args)).name, args, token)

    def argument_words(self) -> list[str]:
        """Look ahead at each argument, if it is one word, since a body uses its variable before that is named."""
        depth = 0
        found: list[list[str]] = [[]]
        for token in islice(self.tokens, self.at + 1, None):
            depth += (token.text == "(") - (token.text == ")")
            if depth < 0:
                break
            if depth == 0 and token.text == ",":
                found.append([])
            else:
                found[-1].append(token.text)
        return [words[0] if len(words) == 1 else "" for words in found]


def _taking(operators: list[Operator], number: int) -> Operator:
    return next((o for o in operators if any(len(takes) == number for takes, _ in o.cases)), operators[0])


def is_written(operator: str) -> bool:
    """Whether a formula can call it by name."""
    return operator not in _UNWRITTEN


def _written(word: str) -> list[Operator]:
    load_theories()
    return [o for name, o in OPERATORS.items() if o.word == word and name not in _UNWRITTEN]
