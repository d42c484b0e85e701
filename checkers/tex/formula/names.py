"""Names in the claim language for symbols and for opaque quantities."""

import re
from collections.abc import Set
from dataclasses import replace
from hashlib import sha256

from checkers.language.parser import RESERVED
from checkers.language.tokens import KEYWORDS
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, lone, spelling, walk

DIGEST_LENGTH = 6
_LABEL_LENGTH = 16
_RESERVED = {*RESERVED, *KEYWORDS, "e", "pi", "oo", "ln"}
_SIGN_WORDS = {**v.MARKS, "/": "over", ",": "", "\\le": "le", "\\ge": "ge", "<": "lt", ">": "gt", ":": "to"}


def style(node: Node) -> str:
    """A letter with its font, which is the name that it gets if the document also uses the plain letter."""
    return node.text if node.font in ("", "rm", "op") else f"{node.text}_{node.font}"


def plain_letter(node: Node) -> str:
    return node.text.removeprefix("var") if node.kind == "letter" and node.text != "varpi" else node.text


def mark(node: Node) -> str:
    """The superscript, if it is part of the name, as in x^* and x^{\\mathrm{opt}}."""
    script = node.sup
    if script and all(n.sign in v.MARKS for n in script):
        return "_".join(v.MARKS[n.text] for n in script)
    word = lone(script)
    return word.text if word and word.kind in ("word", "function") and not word.has_scripts else ""


def stem(node: Node, apart: Set[str]) -> str:
    """The name without the subscript."""
    letter = style(node) if style(node) in apart else plain_letter(node)
    return "_".join(filter(None, (letter, *node.accents, mark(node))))


def family(node: Node, apart: Set[str]) -> str:
    """One name for x_1, x_k and x_{k+1}, which is not that of x."""
    return stem(node, apart) + "_" * bool(node.sub) + "'" * node.primes


def symbol_name(node: Node, apart: Set[str]) -> str:
    """The name of a symbol, leaving out a superscript that is no part of it."""
    name = stem(node, apart) + (f"_{script_name(node.sub, apart)}" if node.sub else "")
    return name + "'" * node.primes


def unreserved(name: str) -> str:
    return name + "_" * (name in _RESERVED)


def script_name(script: Nodes, apart: Set[str]) -> str:
    parts: list[str] = []
    joins = False
    for node in script:
        if node.is_symbol and (not node.sup or mark(node)):
            part = symbol_name(replace(node, primes=0), apart) + "_prime" * node.primes
        elif node.kind in ("number", "function") and not node.has_scripts:
            part = node.text.replace(".", "p")
        elif node.sign in _SIGN_WORDS:
            part = _SIGN_WORDS[node.text]
        else:
            return digest(script)
        is_character = len(part) == 1
        parts.append(parts.pop() + part if joins and is_character else part)
        joins = is_character
    return "_".join(filter(None, parts)) or digest(script)


def digest(nodes: Nodes) -> str:
    return sha256(spelling(nodes).encode(errors="replace")).hexdigest()[:DIGEST_LENGTH]


def opaque_name(nodes: Nodes, kind: str = "") -> str:
    """Equal text gives an equal name: a few of its words, to be recognised by, and a digest of it all."""
    words = [
        kind,
        *(n.text.lstrip("\\") for n in walk(nodes) if n.is_symbol or n.text in v.BINDERS or n.kind == "function"),
    ]
    label = ""
    for word in dict.fromkeys(filter(re.compile(r"[A-Za-z]\w*", re.ASCII).fullmatch, words)):
        if len(label) + len(word) < _LABEL_LENGTH:
            label += f"{word}_"
    return f"{label or 'q_'}{digest(nodes)}"
