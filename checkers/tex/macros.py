"""Expands an author's macros. A token that a macro makes has the place of the call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from checkers.tex.stream import Stream
from checkers.tex.tokens import SPACE, TexError, Token, source, tokenize

TOKENS_PER_CALL = 100_000  # What one call in the text may expand to, with the calls inside it.
TOKENS_PER_DOCUMENT = 10_000_000
BROKEN = r"\unexpandable"  # Stands where a macro could not be expanded.

# An author who redefines these changes how they look, not what they mean.
_FIXED = frozenset(
    "\\" + name
    for name in """begin end label ref eqref cref Cref autoref input include left right frac sqrt sum prod int le leq ge
    geq log ln exp min max sup inf cite item section subsection chapter paragraph par [ ] ( ) \\ text tag footnote
    maketitle title author operatorname mathbb mathcal mathrm mathbf newtheorem""".split()  # noqa: SIM905
)
_FIXED_ENVIRONMENTS = ("proof", "equation", "align", "document", "cases")
_TESTS = frozenset(
    r"\if" + name
    for name in ("", "x", "num", "dim", "odd", "case", "cat", "defined", "csname", "vmode", "hmode", "inner", "pdf")
)
_STANDARD = r"""\def\ensuremath#1{#1}\def\xspace{}\def\protect{}\def\relax{}\def\texorpdfstring#1#2{#1}
\def\long{}\def\global{}\def\makeatletter{}\def\makeatother{}\def\mathchoice#1#2#3#4{#1}
\def\mathpalette#1#2{#1{}{#2}}\def\raisebox#1#2{{#2}}\def\scalebox#1#2{{#2}}\def\resizebox#1#2#3{{#3}}
\def\addtocounter#1#2{}\def\stepcounter#1{}\def\refstepcounter#1{}
\newcommand\textcolor[3][]{#3}\newcommand\color[2][]{}"""

Loader = Callable[[str, str, Token], list[Token]]


@dataclass(frozen=True)
class Parameter:
    """Mandatory by default; or optional with a `default`; or a `star`; or ended by the tokens `until`."""

    default: tuple[Token, ...] | None = None
    star: bool = False
    until: tuple[str, ...] = ()


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    primitive: bool = False  # Made by \let from a command that is not a macro, so never expanded again.


@cache
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(tokenize(text))


class Expander:
    """Holds the definitions met so far. `load(command, name, place)` gives the tokens of a file that is asked for."""

    def __init__(self, load: Loader = lambda command, name, place: []) -> None:
        self.macros: dict[str, Macro] = {}
        self.warnings: list[tuple[Token, str]] = []
        self._switches = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True}
        self._load = load
        self._made = 0
        self._stream = Stream()
        commands: dict[str, Callable[[Token], None]] = {
            "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd": self._new_command,
            "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": self._document_command,
            "def gdef edef xdef": self._def,
            "let": self._let,
            "DeclareMathOperator": self._operator,
            "DeclarePairedDelimiter DeclarePairedDelimiterX": self._delimiter,
            "newenvironment renewenvironment": self._environment,
            "newif": self._new_switch,
            "else": lambda _: self._skip_branch(r"\fi"),
            "fi": lambda _: None,
            "csname": self._csname,
            "expandafter": self._expand_after,
            "IfBooleanTF IfNoValueTF IfValueTF": self._choose,
            "ifthenelse ifstrempty ifblank ifstrequal": self._compare,
            "@ifstar": self._if_star,
            "input include subfile usepackage RequirePackage import subimport": self._input,
        }
        self._commands = {"\\" + name: action for names, action in commands.items() for name in names.split()}
        self.expand(_tokens(_STANDARD))

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """The tokens with every known macro expanded. What fails leaves `BROKEN` and a warning."""
        self._stream = Stream(tokens)
        waiting = self._stream.waiting
        done: list[Token] = []
        floor, start, spent, caller = len(waiting), 0, 0, Token(SPACE)
        while waiting:
            token = waiting.pop()
            if token.text[0] != "\\":
                done.append(token)
                continue
            if len(waiting) < floor:
                floor, start, spent, caller = len(waiting), len(done), self._made, token
            try:
                made = self._step(token, done)
            except TexError as error:
                self.warnings.append((token, f"{token.text}: {error}"))
                done.append(token._replace(text=BROKEN))
                continue
            floor = min(floor, len(waiting)) if made is not None else floor
            if token.text in self._commands and self._commands[token.text] == self._input:
                floor = len(waiting)
            self._made += len(made) + 1 if made is not None else 0
            if self._made > TOKENS_PER_DOCUMENT:
                raise TexError(f"the macros expand to more than {TOKENS_PER_DOCUMENT:,} tokens")
            if self._made - spent > TOKENS_PER_CALL:
                self.warnings.append((caller, f"{caller.text} expands to more than {TOKENS_PER_CALL:,} tokens"))
                self._disarm(token.text)
                del waiting[floor:], done[start:]
                done.append(caller._replace(text=BROKEN))
            elif made:
                self._stream.push(made)
        return done

    def _disarm(self, name: str) -> None:
        """A macro that calls itself would run away again at each use. One that only wraps it is innocent."""
        if name in self.macros and any(token.text == name for token in self.macros[name].body):
            self.macros[name] = Macro((Token(BROKEN),))

    def _step(self, token: Token, done: list[Token]) -> list[Token] | None:
        """Acts on a command, and returns what it expands to if it is a macro."""
        text = token.text
        if text in (r"\begin", r"\end") and self._stream.peek() == "{":
            name = self._stream.name()
            if macro := self.macros.get(f"{text}{{{name}}}"):
                made = self._call(macro, token)
                if source(macro.body).startswith((r"\[", r"\]", "$")) or any(t.text == text for t in macro.body):
                    return made
            done.extend(token._replace(text=part) for part in (text, "{", *name, "}"))
        elif macro := self.macros.get(text):
            if not macro.primitive:
                return self._call(macro, token)
            done.append(token._replace(text=macro.body[0].text))
        elif text in self._commands:
            self._commands[text](token)
        elif text in self._switches:
            if not self._switches[text]:
                self._skip_branch(r"\else", r"\fi")
        elif text in _TESTS:
            self._test(text)
        elif (switch := r"\if" + text[1:].removesuffix("true").removesuffix("false")) in self._switches:
            self._switches[switch] = text.endswith("true")
        else:
            done.append(token)
        return None

    def _call(self, macro: Macro, call: Token) -> list[Token]:
        for text in macro.prefix:
            self._stream.take(text)
        arguments = [self._argument(parameter, call) for parameter in macro.parameters]
        made: list[Token] = []
        body = iter(macro.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in tuple("123456789"[: len(arguments)]):
                made.extend(arguments[int(token.text) - 1])
            else:
                made.append(Token(token.text, call.file, call.line))
        return made

    def _argument(self, parameter: Parameter, call: Token) -> list[Token]:
        if parameter.star:
            return [call._replace(text=r"\BooleanTrue")] if self._stream.take("*") else []
        if parameter.default is not None:
            given = self._stream.optional()
            return [call._replace(text=token.text) for token in parameter.default] if given is None else given
        return self._stream.until(*parameter.until) if parameter.until else self._stream.argument()

    def _define(self, name: str, macro: Macro) -> None:
        is_layout = any("@" in t.text and t.is_word and t.text != r"\@ifstar" for t in macro.body)
        if name not in _FIXED and not is_layout:
            self.macros[name] = macro

    def _parameters(self) -> tuple[Parameter, ...]:
        count = source(self._stream.optional() or []) or "0"
        if count not in tuple("0123456789"):
            raise TexError("the number of arguments must be a digit")
        default = self._stream.optional()
        first = () if default is None else (Parameter(tuple(default)),)
        return first + (Parameter(),) * (int(count) - len(first))

    def _new_command(self, token: Token) -> None:
        self._stream.take("*")
        name, parameters = self._stream.name(), self._parameters()
        body = tuple(self._stream.argument())
        if token.text != r"\providecommand" or name not in self.macros:
            self._define(name, Macro(body, parameters))

    def _document_command(self, _: Token) -> None:
        name, letters, body = self._stream.name(), Stream(self._stream.argument()), self._stream.argument()
        kinds = {"m": Parameter(), "s": Parameter(star=True), "o": Parameter(_tokens(r"\NoValue"))}
        parameters = []
        while letters.peek():
            letter = letters.next().text
            if letter != "O" and letter not in kinds:
                return
            parameters.append(kinds.get(letter) or Parameter(tuple(letters.argument())))
        self._define(name, Macro(tuple(body), tuple(parameters)))

    def _choose(self, token: Token) -> None:
        value, yes, no = self._stream.name(), self._stream.argument(), self._stream.argument()
        tests = {r"\IfBooleanTF": bool(value), r"\IfNoValueTF": value == r"\NoValue"}
        self._stream.push(yes if tests.get(token.text, value != r"\NoValue") else no)

    def _compare(self, token: Token) -> None:
        """Decides whether two texts are equal, which is how macros test for an empty argument."""
        stream, test = self._stream, token.text
        if test == r"\ifthenelse":
            stream = Stream(written := self._stream.argument())
            if (test := stream.peek()) not in (r"\equal", r"\isempty"):
                self._stream.push([token._replace(text=r"\undecided"), Token("{"), *written, Token("}")])
                return
            stream.next()
        first = self._spelt(stream.argument()).strip()
        second = self._spelt(stream.argument()).strip() if test.endswith("equal") else ""
        yes, no = self._stream.argument(), self._stream.argument()
        self._stream.push(yes if first == second else no)

    def _spelt(self, tokens: Sequence[Token]) -> str:
        return source(part for t in tokens for part in (self.macros[t.text].body if t.text in self.macros else [t]))

    def _if_star(self, _: Token) -> None:
        starred, plain = self._stream.argument(), self._stream.argument()
        self._stream.push(starred if self._stream.take("*") else plain)

    def _def(self, _: Token) -> None:
        name = self._stream.next().text
        parts: list[list[str]] = [[]]
        while (text := self._stream.next().text) != "{":
            if text == "#":
                self._stream.next()
                parts.append([])
            else:
                parts[-1].append(text)
        parameters = tuple(Parameter(until=tuple(part)) for part in parts[1:])
        self._define(name, Macro(tuple(self._stream.until("}")), parameters, tuple(parts[0])))

    def _let(self, _: Token) -> None:
        name = self._stream.next().text
        self._stream.take("=")
        other = self._stream.next()
        if other.text in (r"\relax", r"\undefined"):
            self.macros.pop(name, None)
        else:
            alias = Macro((other,), primitive=other.text not in self._commands)
            self._define(name, self.macros.get(other.text, alias))

    def _operator(self, _: Token) -> None:
        start = r"\operatorname*{" if self._stream.take("*") else r"\operatorname{"
        self._define(self._stream.name(), Macro((*_tokens(start), *self._stream.argument(), Token("}"))))

    def _delimiter(self, token: Token) -> None:
        name = self._stream.name()
        extended = token.text.endswith("X")
        count = len(self._parameters()) if extended else 1
        left, right = self._stream.argument(), self._stream.argument()
        inside = self._stream.argument() if extended else _tokens("#1")
        # The star and the size come first, so the author's parameters move up by two.
        moved = [
            t._replace(text=str(int(t.text) + 2)) if i and inside[i - 1].text == "#" and t.text in "1234567" else t
            for i, t in enumerate(inside)
            if t.text != r"\delimsize"
        ]
        body = (Token(r"\left"), *(left or [Token(".")]), *moved, Token(r"\right"), *(right or [Token(".")]))
        self._define(name, Macro(body, (Parameter(star=True), Parameter(()), *(Parameter(),) * count)))

    def _environment(self, _: Token) -> None:
        self._stream.take("*")
        name, parameters = self._stream.name(), self._parameters()
        opening, closing = tuple(self._stream.argument()), tuple(self._stream.argument())
        if name not in _FIXED_ENVIRONMENTS:
            self.macros[rf"\begin{{{name}}}"] = Macro(opening, parameters)
            self.macros[rf"\end{{{name}}}"] = Macro(closing)

    def _new_switch(self, _: Token) -> None:
        self._switches[self._stream.next().text] = False

    def _test(self, text: str) -> None:
        """Decides the tests on definitions and on empty arguments. Any other takes its first branch."""
        if text == r"\ifdefined":
            holds = self._stream.next().text in self.macros
        elif text == r"\ifx":
            pair = self._stream.next(), self._stream.next()
            first, second = (self.macros.get(t.text) if t.is_word else t.text for t in pair)
            holds = first == second
        elif text == r"\if" and self._stream.take(r"\relax") and self._stream.take(r"\detokenize"):
            holds = not self._stream.argument()
        else:
            return
        if not holds:
            self._skip_branch(r"\else", r"\fi")

    def _skip_branch(self, *ends: str) -> None:
        waiting, depth = self._stream.waiting, 0
        for at in range(len(waiting) - 1, -1, -1):
            text = waiting[at].text
            if not depth and text in ends:
                del waiting[at:]
                return
            depth += (text in _TESTS or text in self._switches) - (text == r"\fi")

    def _csname(self, token: Token) -> None:
        self._stream.push([token._replace(text="\\" + (source(self._stream.until(r"\endcsname")) or "relax"))])

    def _expand_after(self, _: Token) -> None:
        first = self._stream.next()
        if self._stream.peek() == r"\csname":
            self._csname(self._stream.next())
        self._stream.push([first])

    def _input(self, token: Token) -> None:
        self._stream.optional()
        folder = self._stream.name() + "/" if token.text.endswith("import") else ""
        if self._stream.peek() == "{":
            written = self._stream.argument()
        else:
            written = [self._stream.next()]
            while self._stream.waiting and self._stream.waiting[-1].text[0] not in " \\}":
                written.append(self._stream.next())
        for name in reversed(self._spelt(written).split(",")):
            self._stream.push(self._load(token.text, folder + name.strip(), token))


def expand_text(latex: str, preamble: str = "") -> list[Token]:
    """The tokens of a formula, with the macros that the preamble defines expanded."""
    expander = Expander()
    expander.expand(tokenize(preamble))
    expander.warnings.clear()
    tokens = expander.expand(tokenize(latex))
    if expander.warnings:
        raise TexError(expander.warnings[0][1])
    return tokens
