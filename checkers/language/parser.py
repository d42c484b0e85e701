"""Reads claims and expressions. Text with two readings is refused, never guessed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from checkers.language.errors import InputError, pointing_at, suggestion
from checkers.language.terms import BINDERS, INFINITY, PI, Symbol, Term, var
from checkers.language.tokens import KEYWORDS, Token, is_name, normal_name, tokenize

MAX_NESTING = 200
MAX_DIGITS = 1000
MAX_SIZE = 100_000

# One letter for each argument: n for a number, f for a formula. "+" repeats the last.
FUNCTIONS = {
    **dict.fromkeys(["exp", "log", "log2", "log10", "sqrt", "abs", "floor", "ceil", "factorial"], "n"),
    **dict.fromkeys(["sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"], "n"),
    **{"min": "nn+", "max": "nn+", "binomial": "nn", "sum": "nnnn", "prod": "nnnn", "ite": "fnn"},
}
PROOF_FUNCTIONS = {"P": "f", "E": "n", "average": "nn", "maxof": "nnnn", "forall": "fnnn", "exists": "fnnn"}
_CONSTANTS = {"pi": PI, "e": Term("e")}
_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow"}
_NOT, _RELATION, _MINUS = 4, 5, 8
_POWER = {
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
    in_proof: bool = False


def checked_name(name: str) -> str:
    """The name as formulas spell it, or an error if no formula could use it."""
    if not isinstance(name, str) or not is_name(name):
        raise InputError(f"{name!r} is not a name: use letters, digits and underscores, starting with a letter.")
    word = normal_name(name)
    if word in FUNCTIONS or word in _CONSTANTS or word in KEYWORDS or word in ("oo", "ln", "π"):
        raise InputError(f"'{name}' has a fixed meaning in claims. Choose another name, such as '{name}_'.")
    return word


def declare(sorts: Mapping[str, str]) -> dict[str, Term]:
    """Variables from a table of names and sorts."""
    for name, sort in sorts.items():
        if sort not in ("real", "int"):
            raise InputError(f"Variable {name!r} has the type {sort!r}.{suggestion(str(sort), ['real', 'int'])}")
    return {checked_name(name): var(checked_name(name), sort) for name, sort in sorts.items()}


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
        self.functions = FUNCTIONS | PROOF_FUNCTIONS if scope.in_proof else FUNCTIONS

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
        if self.token.kind in ("number", "name") or self.token.text in ("(", "not"):
            raise self.missing_operator()
        if term.size > MAX_SIZE:
            raise self.error(f"Written out in full, this has more than {MAX_SIZE} operations, the limit.", start)
        self.nesting -= 1
        return self.of_kind(term, kind, start)

    def check_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.error(f"The formula nests more than {MAX_NESTING} brackets or operations deep, the limit.")

    def missing_operator(self) -> InputError:
        left, right = self.tokens[self.at - 1].text, self.token.text
        fix = f"Did you mean {left}*{right}?"
        if self.at >= 3 and self.tokens[self.at - 2].text == "/" and ")" not in left and "(" not in right:
            top = self.tokens[self.at - 3].text
            fix = f"Write {top}/({left}*{right}) or {top}/{left}*{right}."
        return self.error(f"An operator is missing here. {fix}")

    def infix(self, left: Term, power: int) -> Term:
        if power == _RELATION:
            sides, relations = [left], []
            while self.token.text in _RELATIONS:
                relations.append(_RELATIONS[self.take().text])
                sides.append(self.operand(power, "n"))
            links = tuple(Term(op, pair) for op, pair in zip(relations, pairwise(sides), strict=True))
            return links[0] if len(links) == 1 else Term("and", links)
        word = self.take().text
        if word in ("and", "or"):
            parts = (left, self.operand(power, "f"))
            return Term(word, tuple(p for part in parts for p in (part.args if part.op == word else (part,))))
        if word == "implies":
            return Term(word, (left, self.operand(power - 1, "f")))
        return Term(_ARITHMETIC[word], (left, self.operand(power - 1 if word == "^" else power, "n")))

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
        if called and word in self.functions:
            return self.function(token)
        if word in FUNCTIONS:
            raise self.error(f"'{word}' is a function: put its argument in brackets, as in {word}(x).", token)
        if word == "oo":
            raise self.error("'oo' can only be the upper end of a sum or product.", token)
        known = self.bound.get(word) or _CONSTANTS.get(word) or self.scope.names.get(word)
        if known is not None:
            return known
        if called:
            nearest = suggestion(word, [*self.functions, *self.scope.symbols])
            raise self.error(f"Unknown function '{word}'.{nearest} For a product, write {word}*(...).", token)
        if not self.scope.is_open:
            nearest = suggestion(word, [*self.scope.names, *self.scope.symbols, *self.bound])
            raise self.error(f"The name '{word}' is not declared.{nearest}", token)
        return var(word)

    def arguments(self, may_be_infinite: bool = False, index: Term | None = None) -> list[tuple[Term, Token]]:
        opening, outer = self.take(), self.bound
        found: list[tuple[Term, Token]] = []
        while not found or (self.token.text == "," and self.take()):
            self.bound = {**outer, index.value: index} if index and len(found) < 2 else outer
            start = self.token
            if may_be_infinite and len(found) == 3 and start.text == "oo" and self.tokens[self.at + 1].text == ")":
                found.append((INFINITY, self.take()))
            else:
                found.append((self.operand(0, None), start))
        self.bound = outer
        self.close(opening)
        return found

    def application(self, symbol: Symbol, token: Token) -> Term:
        found = self.arguments() if self.token.text == "(" else []
        if len(found) not in (symbol.arity, len(symbol.parameters)):
            raise self.error(f"'{symbol.name}' takes {symbol.arity} argument(s), not {len(found)}.", token)
        unwritten = [self.bound.get(p.value, p) for p in symbol.parameters[len(found) :]]
        return symbol(*(self.of_kind(term, "n", start) for term, start in found), *unwritten)

    def function(self, token: Token) -> Term:
        word, kinds = token.text, self.functions[token.text]
        found = self.arguments(word in ("sum", "prod"), self.index(token) if word in BINDERS else None)
        if kinds.endswith("+"):
            kinds = "n" * max(2, len(found))
        if len(found) != len(kinds):
            hint = " For another base, write log(x)/log(b)." if word == "log" else ""
            raise self.error(f"'{word}' takes {len(kinds)} argument(s), not {len(found)}.{hint}", token)
        return Term(word, tuple(self.of_kind(t, kind, start) for (t, start), kind in zip(found, kinds, strict=True)))

    def index(self, binder: Token) -> Term:
        """Look ahead for a binder's index, which the body uses before it is named."""
        depth = 0
        for position in range(self.at, len(self.tokens) - 2):
            token, name, after = self.tokens[position : position + 3]
            depth += (token.text == "(") - (token.text == ")")
            if depth == 0 or (depth == 1 and token.text == ","):
                if depth == 1 and name.kind == "name" and after.text == ",":
                    return var(checked_name(name.text), "int")
                break
        raise self.error(f"Write {binder.text}(body, k, low, high), with a name for the index k.", binder)
