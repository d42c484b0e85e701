"""Turns expanded LaTeX into nodes: commands take their arguments, and what leaves no ink is dropped."""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from checkers.language.errors import InputError
from checkers.language.tokens import MAX_LENGTH
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.brackets import arranged
from checkers.tex.formula.nodes import Node, Nodes, has_relation, lone

MAX_DEPTH = 40
_TOO_DEEP = f"The formula nests more than {MAX_DEPTH} groups and brackets deep, the limit."
_REMEMBERED = 1 << 14

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|%[^\n]*|[^\s\u200b-\u200d\u2060\ufeff]", re.DOTALL)
_NUMBER = re.compile(r"(?:\d{1,3}(?:(?:\{,\}|\\,)\d{3}|,000)+(?!\d)|\d+)(?:\.\d+)?|\.\d+", re.ASCII)
_SMALL_DIGITS = re.compile("⁻?[⁰¹²³⁴-⁹]+|[₀-₉]+")
_LENGTH = re.compile(r"\s*-?[\d.]+\s*(?:pt|em|ex|mu|mm|cm|in)")
_ROW_GAP = re.compile(rf"\*?(?:\s*\[(?:{_LENGTH.pattern}|[-\d.]*\\[a-z]+)\s*\])?")
_LETTERS = re.compile("[a-zA-Z]+")
_TYPED_FUNCTION = re.compile(r"(?:log|exp|sinh?|cosh?|tanh|min|max)(?![a-zA-Z])|(?:ln|tan|sqrt)(?=\s*(?:\(|\\left))")
# Plain text mixed into LaTeX: x^10, q_star, "and", !=.
_LOOSE_SCRIPT = re.compile(r"[_^]\d\d+(?![\d^])|_[a-z](?!d|log|exp|sin|cos)[a-z]{2,}(?![a-z_^(])")
_TYPED_WORD = re.compile(r"(?<=\s)(?:(?:and|or|for|implies)(?=\s)|!=)")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:(?:\\?_|-|\.(?=\w\w))[A-Za-z0-9]+)*")


@lru_cache(maxsize=_REMEMBERED)
def layout(latex: str) -> Nodes:
    if len(latex) > MAX_LENGTH:
        raise InputError(f"The formula has {len(latex)} characters; the limit is {MAX_LENGTH}.")
    nodes = level = arranged(_Scanner(latex, 0, len(latex), 0).until(""))
    for _ in range(MAX_DEPTH + 1):
        level = tuple(inner for node in level for part in (*node.args, node.sub, node.sup) for inner in part)
        if not level:
            return nodes
    raise InputError(_TOO_DEEP)


class _Scanner:
    def __init__(self, latex: str, start: int, end: int, depth: int) -> None:
        self.latex, self.at, self.end, self.depth = latex, start, end, depth

    def peek(self) -> re.Match[str] | None:
        while (token := _TOKEN.search(self.latex, self.at, self.end)) and token.group()[0] == "%":
            self.at = token.end()
        return token

    def take(self) -> re.Match[str]:
        token = self.peek()
        if token is None:
            raise InputError("The formula ends where a command still needs its argument.")
        self.at = token.end()
        return token

    def skip(self, text: str) -> bool:
        token = self.peek()
        return bool(token and token.group() == text and self.take())

    def match(self, pattern: re.Pattern[str], start: int) -> str:
        found = pattern.match(self.latex, start, self.end)
        self.at = found.end() if found else self.at
        return found.group() if found else ""

    def until(self, closing: str) -> list[Node]:
        """The nodes up to a closing token, with brackets and scripts still loose."""
        nodes: list[Node] = []
        after_space = False
        while (token := self.peek()) and token.group() != closing:
            if token.group() in v.FONT_SWITCHES:
                self.take()
                return nodes + _in_font(self.deeper(closing), v.FONT_SWITCHES[token.group()], token.start(), self.at)
            found = self.item(is_argument=False)
            nodes += [replace(found[0], after_space=True), *found[1:]] if found and after_space else found
            after_space = token.group() in v.SPACES
        if closing and not self.skip(closing):
            raise InputError(f"A closing {closing} is missing.")
        return nodes

    def deeper(self, closing: str | None) -> list[Node]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        nodes = self.item(is_argument=True) if closing is None else self.until(closing)
        self.depth -= 1
        return nodes

    def loose_argument(self) -> list[Node]:
        return self.deeper("}" if self.skip("{") else None)

    def argument(self) -> Nodes:
        return arranged(self.loose_argument())

    def verbatim(self) -> tuple[int, int]:
        """Where the next argument starts and ends."""
        token = self.take()
        if token.group() != "{":
            return token.span()
        depth = 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self.take().group(), 0)
        return token.end(), self.at - 1

    def words(self) -> str:
        return self.latex[slice(*self.verbatim())]

    def item(self, is_argument: bool) -> list[Node]:
        token = self.take()
        text, start = v.SYNONYMS.get(token.group(), token.group()), token.start()
        script: Nodes
        if text == "{":
            inside = arranged(self.deeper("}"))
            return [Node("group", "", start, self.at, (inside,))]
        if text == "}":
            raise InputError("A } closes nothing.")
        if text in ("^", "_"):
            is_loose = bool(_LOOSE_SCRIPT.match(self.latex, start, self.end)) and not self.latex.endswith(
                "log", 0, start
            )
            script = (Node("sign", "loose script"),) if is_loose else ()
            script += self.argument()
            return [Node("sign", text, start, self.at, (script,))]
        if small := self.match(_SMALL_DIGITS, start):
            digits = unicodedata.normalize("NFKC", small)
            script = (
                *[Node("sign", "-", start, start)] * (small[0] == "⁻"),
                Node("number", digits.lstrip("−"), start, self.at),
            )
            return [Node("sign", "_" if small[0] >= "₀" else "^", start, self.at, (script,))]
        if not is_argument and (digits := self.match(_NUMBER, start)):
            return [Node("number", re.sub(r"[^\d.]", "", digits), start, self.at)]
        if not is_argument and (name := self.match(_TYPED_FUNCTION, start)):
            return [Node("function", name, start, self.at)]
        if not is_argument and (name := self.match(_TYPED_WORD, start)):
            return [Node("sign" if name == "!=" else "text", name, start, self.at)]
        if text.isascii() and text.isalnum():
            return [Node("number" if text.isdigit() else "letter", text, start, self.at)]
        if text in v.SPACES or text in v.INVISIBLE:
            return []
        if text in v.SIZES:
            return self.delimiter(v.SIZES[text], start)
        if text in v.SIDED_BARS:
            return [Node("sign", v.SIDED_BARS[text][0], start, self.at, side=v.SIDED_BARS[text][1])]
        if text == "\\\\":
            self.match(_ROW_GAP, self.at)
        found = self.symbol(text, start) or self.structure(text, start) or self.dressing(text, start)
        return [Node("sign", text, start, self.at)] if found is None else found

    def delimiter(self, side: str, start: int) -> list[Node]:
        if self.skip("."):
            return []
        angles = {"<": "\\langle", ">": "\\rangle"}
        found = self.deeper(None)
        found = list(found[0].inside) if found and found[0].kind == "group" else found
        return [replace(n, text=angles.get(n.text, n.text), start=start, side=side or n.side) for n in found]

    def symbol(self, text: str, start: int) -> list[Node] | None:
        name = text[1:]
        if text in v.LETTERS:
            return [Node("letter", name, start, self.at)]
        if text in v.OPERATOR_NAMES:
            return [Node("word", name, start, self.at, font="op")]
        if text != "\\sqrt" and (name in v.FUNCTIONS or name in v.RECIPROCALS):
            return [Node("function", name, start, self.at)]
        if text in v.ACCENTS:
            inside = self.argument()
            if (node := lone(inside)) and node.is_symbol and not any(n.kind == "number" for n in node.sup):
                return [replace(node, accents=(*node.accents, v.ACCENTS[text]), start=start, end=self.at)]
            return [Node("command", v.ACCENTS[text], start, self.at, (inside,))]
        return None

    def structure(self, text: str, start: int) -> list[Node] | None:
        if text in v.FRACTIONS or text in v.BINOMIALS:
            parts = self.argument(), self.argument()
            return [Node("command", "frac" if text in v.FRACTIONS else "binom", start, self.at, parts)]
        if text == "\\sqrt":
            degree = [arranged(self.deeper("]"))] if self.skip("[") else []
            radicand = self.argument()
            return [Node("command", "sqrt", start, self.at, (radicand, *degree))]
        if text in ("\\overset", "\\stackrel", "\\underset"):
            return self.stacked(text, start)
        if text == "\\xrightarrow":
            if self.skip("["):
                self.deeper("]")
            self.verbatim()
            return [Node("sign", "\\to", start, self.at)]
        if text in v.NOTES or text in ("\\intertext", "\\shortintertext"):
            self.skip("*")
            words = self.words()
            note = Node("note", words if text == "\\tag" else self.latex[start : self.at], start, self.at)
            return [note] if text in v.NOTES else [row := Node("sign", "\\\\", start, start), note, row]
        return None

    def stacked(self, command: str, start: int) -> list[Node]:
        low, high = self.verbatim()
        base = self.argument()
        if (node := lone(base)) and node.kind == "sign" and node.text not in v.BINDERS:
            return [replace(node, remark=self.latex[low:high], start=start, end=self.at)]
        script = arranged(self.within(low, high))
        if node and command == "\\underset" and (node.kind != "letter" or node.font):
            return [replace(node, sub=script, start=start, end=self.at)]
        return [Node("command", command, start, self.at, (base, script))]

    def within(self, start: int, end: int) -> list[Node]:
        return _Scanner(self.latex, start, end, self.depth).deeper("")

    def dressing(self, text: str, start: int) -> list[Node] | None:
        """Commands that may leave nothing."""
        if text in v.TEXTS:
            return self.text(v.FONTS[text], start)
        if text in v.FONTS or text == "\\mathop":
            self.skip("*")
            return _in_font(self.loose_argument(), v.FONTS.get(text, "op"), start, self.at)
        if text == "\\begin":
            return self.environment(start)
        if text in v.DROPPED or text in ("\\hspace", "\\mspace"):
            self.skip("*")
            self.verbatim()
            return [Node("sign", "\\quad", start, self.at)] if text == "\\hspace" and self.is_wide(start) else []
        if text in ("\\kern", "\\mkern", "\\hskip", "\\mskip"):
            return [] if self.match(_LENGTH, self.at) else None
        if text == "\\MoveEqLeft":
            self.match(re.compile(r"\[[\d.]*\]"), self.at)
            return []
        if text not in (*v.WRAPPERS, "\\textcolor", "\\underbrace", "\\overbrace"):
            return None
        if text == "\\textcolor":
            self.verbatim()
        inside = self.loose_argument()
        while text.endswith("brace") and (self.skip("_") or self.skip("^")):
            if self.words() in v.FONTS:  # As in _\text{remark}, with no braces around it.
                self.verbatim()
        return [Node("group", "", start, self.at, (arranged(inside),))] if len(inside) > 1 else inside

    def is_wide(self, start: int) -> bool:
        return not re.search(r"-|pt|mm", self.latex[start : self.at])

    def text(self, font: str, start: int) -> list[Node]:
        low, high = self.verbatim()
        words = self.latex[low:high]
        if words.strip() in ("", ".", ",", ";"):
            return [Node("sign", words.strip(), start, self.at)] if words.strip() else []
        if _WORD.fullmatch(words) and (font == "tt" or words.lower() not in v.PROSE_WORDS):
            return [_named(re.sub(r"\W+", "_", words.replace("\\", "")), font, start, self.at)]
        first = _LETTERS.match(words.lstrip(" ~(,"))
        is_condition = bool(first and first.group() in (*v.CONDITION_WORDS, "and"))
        if words.count("$") % 2 or not (is_condition or re.fullmatch(r"\s*\$[^$]*\$\s*", words)):
            return [Node("text", words, start, self.at)]
        nodes: list[Node] = []
        for number, part in enumerate(words.split("$")):
            if number % 2:
                nodes += self.within(low, low + len(part))
            elif part.strip():
                nodes.append(Node("text", part, low, low + len(part)))
            low += len(part) + 1
        return nodes

    def environment(self, start: int) -> list[Node]:
        name = self.words().strip().rstrip("*")
        if name.endswith("ed") or name == "array":
            self.match(re.compile(r"\[[tbc]\]"), self.at)
        if name in v.WITH_COLUMNS:
            self.verbatim()
        body = self.deeper("\\end")
        self.verbatim()
        if name in v.DISPLAYS:
            return body
        return [Node("table", name, start, self.at, (arranged(body),))]


def _named(name: str, font: str, start: int, end: int) -> Node:
    if font != "tt" and (name in v.FUNCTIONS or name in v.RECIPROCALS):
        return Node("function", name, start, end)
    return Node("letter" if len(name) == 1 else "word", name, start, end, font=font)


def _in_font(nodes: list[Node], font: str, start: int, end: int) -> list[Node]:
    if len(nodes) == 1 and nodes[0].kind == "group":
        nodes = list(nodes[0].inside)
    is_word = all(n.kind in ("letter", "word", "number", "function") or n.sign == "\\_" for n in nodes)
    if len(nodes) > 1 and is_word and nodes[0].kind != "number" and not any(n.has_scripts for n in nodes):
        name = "".join(n.text.lstrip("\\") for n in nodes)
        return [Node("text", name, start, end) if name in v.PROSE_WORDS else _named(name, font, start, end)]
    if font in ("bf", "bb") and [n.text for n in nodes] == ["1"]:
        return [Node("word", "indicator", start, end, font="op")]
    styled = [replace(n, font=n.font or font) if n.is_symbol else n for n in nodes]
    if len(styled) == 1 or has_relation(tuple(styled)):
        return [replace(styled[0], start=start, end=end)] if len(styled) == 1 else styled
    return [Node("group", "", start, end, (arranged(styled),))]
