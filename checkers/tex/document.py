"""Reads a paper into sections, theorems, proofs, sentences and formulas."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from checkers.language.errors import InputError
from checkers.tex.macros import Expander
from checkers.tex.sources import SourceLimit, Sources
from checkers.tex.structure import Block, Directive, Document, Formula, Kind, Notice, Part, Reference, Sentence
from checkers.tex.tokens import (
    DIRECTIVE,
    END_DIRECTIVE,
    PARAGRAPH,
    TexError,
    Token,
    group,
    optional,
    skip_space,
    source,
    tokenize,
)

DEEPEST_BLOCK = 100
_DISPLAY = re.compile(
    r"(equation|align|gather|multline|eqnarray|x*alignat|flalign|displaymath|dmath|IEEEeqnarray|empheq)\*?"
)
_TAKES_ARGUMENT = re.compile("alignat|IEEE|empheq")
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r".*proof.*|pf|prf|dem(o|onstration)?|preuve|beweis|solution", "proof"),
    (r"ass(um.*|m|u|p)?|asm.*|hyp.*|condition|setting|convention|notation", "assumption"),
    (r"def.*|dfn", "definition"),
    (r".*(theorem|thm|lemma|proposition|corollary).*|theo|lem|prop|cor.?|claim|fact|observation|conj.*", "statement"),
    (r"rem(ark)?s?|rmk|ex(ample|ercise)?|note|abstract|(sub|wrap)?figure|table|algorithm.*|problem|question", "aside"),
)
_PROOF_HEADING = re.compile(r"\s*Proof( of [A-Z]|\s*[.:(]|\s*$)")
_RESULT_HEADING = re.compile(r"\s*(Theorem|Lemma|Proposition|Corollary) [A-Z]?[\d.]*\d\s*(\.(?!\d)|[:(])")
_SKIPPED_ENVIRONMENTS = ("tikzpicture", "thebibliography", "picture", "tikzcd")
_LEVELS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4}
_REFERENCE = re.compile(r"\\(eq|[cC]|[aA]uto|v|name|eqn|thm|lem)?ref")
_CITATION = re.compile(r"\\[a-z]*[cC]ite[a-z]*")
_NOT_PROSE = re.compile(
    r"\\(index|includegraphics|[vh]space|uses|lean|bibliography(style)?|author|date|thanks|footnote(text)?|todo|marginpar"
    r"|lstinputlisting|documentclass|(this)?pagestyle|theoremstyle|pageref|set(counter|length)|addcontentsline)"
)
_SIGNS = {"~": " ", "{": "", "}": "", "&": " ", r"\\": " ", r"\ ": " ", r"\,": " ", r"\dots": "…", r"\ldots": "…"}
_ACCENTS = {r"\'": "\u0301", r"\`": "\u0300", r"\"": "\u0308", r"\^": "\u0302", r"\~": "\u0303", r"\H": "\u030b"}
_ABBREVIATION = re.compile(
    r"(?i)(\b(i\.e|e\.g|cf|eqs?|eqn|resp|al|thm|lem|prop|fig|sec|vs|def)|(\b[a-z]\.)+[a-z]|\.\.)\.$"
)
_FULL_STOP = re.compile(
    r"(?<!\\right)(?<!\\[bB]ig)\.(\s|[~&}]|\\[,;! \\]|\\(label|tag|end)\*?\{[^{}]*\}|\\(qedhere|nonumber|notag))*$"
)


def read_document(path: Path) -> Document:
    """Reads a `.tex` file, a Markdown file or an archive. Raises InputError if it cannot be read at all."""
    try:
        sources = Sources(path)
        expander = Expander(sources.load)
        tokens = expander.expand(sources.main_tokens())
    except SourceLimit as error:
        raise InputError(str(error)) from None
    except TexError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    document = Document(sources.main, expand=lambda latex: source(expander.expand(tokenize(latex))))
    troubles = sources.warnings + [(at, why) for at, why in expander.warnings if not at.file.endswith(".sty")]
    document.warnings += dict.fromkeys(Notice(at.file, at.line, why) for at, why in troubles)
    _Reader(document, tokens, sources.lines).read()
    return document


def _kind_of(name: str) -> Kind | None:
    return next((kind for pattern, kind in _KINDS if re.fullmatch(pattern, name.lower().rstrip("*"))), None)


class _Reader:
    def __init__(self, document: Document, tokens: Sequence[Token], lines: dict[str, list[str]]) -> None:
        self.document, self.tokens, self.lines = document, tokens, lines
        self.at = 0
        self.block = Block("document")
        self.environments: dict[Block, str] = {}
        self.theorem_names: dict[str, str] = {}
        self.last_statement: Block | None = None
        self.sentence = Sentence(self.block, 0)
        self.words: list[str] = []
        self.is_title = False

    def read(self) -> None:
        self.document.blocks.append(self.block)
        self.read_preamble()
        self.read_text()
        self.end_sentence()
        statements = {label: block for block in self.document.statements for label in block.labels}
        for block in self.document.blocks:
            words = " ".join(part for part in block.title if isinstance(part, str))
            named = [statements.get(part.label) for part in block.title if isinstance(part, Reference)]
            if any(named) and (block.kind == "proof" or re.search(r"(?i)\bproofs?\b", words)):
                block.proves = next(filter(None, named))

    def read_preamble(self) -> None:
        """Notes the title and the kinds of theorem, and moves to the body."""
        body, directives = None, []
        for at, token in enumerate(self.tokens):
            self.at = at + 1
            if token.text == r"\begin" and body is None and self.name() == "document":
                body = self.at
            elif token.text == DIRECTIVE and body is None:
                directives.append(self.directive(token))
            elif token.text in (r"\title", r"\icmltitle"):
                self.options()
                self.document.title = self.parts_of(self.argument())
            elif token.text == r"\newtheorem":
                self.options()
                name = self.name()
                self.options()
                self.theorem_names[name] = re.sub(r"\\[a-z]+|[{}]", "", self.name()).strip()
        self.at = body or 0
        self.sentence.parts += directives if body else ()

    def read_text(self) -> None:
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            self.at += 1
            if token.text == "$":
                is_double = self.at < len(self.tokens) and self.tokens[self.at].text == "$"
                self.at += is_double
                self.formula(token, "$$" if is_double else "", "$")
            elif token.text[0] == "\\" and token.text not in _SIGNS:
                self.command(token)
            else:
                self.words.append(_SIGNS.get(token.text, token.text))
                following = self.tokens[self.at].text if self.at < len(self.tokens) else " "
                if token.text in ".?!" and following in " }" and not _ABBREVIATION.search("".join(self.words[-12:])):
                    self.end_sentence()

    def command(self, token: Token) -> None:
        text = token.text
        if text in (r"\[", r"\("):
            self.formula(token, *(("displaymath", r"\]") if text == r"\[" else ("", r"\)")))
        elif _REFERENCE.fullmatch(text) or _CITATION.fullmatch(text):
            self.options()
            for label in self.name().split(","):
                self.add(Reference(label.strip(), is_citation="ite" in text))
        elif text == r"\label":
            self.block.labels.append(self.name())
        elif _NOT_PROSE.fullmatch(text) or text in (r"\title", r"\newtheorem"):
            self.options()
            self.argument()
        elif text in _ACCENTS:
            self.words.append(unicodedata.normalize("NFC", self.name() + _ACCENTS[text]))
        elif not token.is_word:
            self.words.append(text[1:] if text[1:] in "%&$#_{}" else "")
        elif not self.is_title:
            self.structure(token)

    def structure(self, token: Token) -> None:
        text = token.text
        if text == DIRECTIVE:
            self.add(self.directive(token))
        elif text == r"\begin":
            self.begin(token, self.name())
        elif text == r"\end":
            self.end(token, self.name())
        elif text in _LEVELS:
            self.section(_LEVELS[text])
        elif text in (PARAGRAPH, r"\item", r"\paragraph"):
            self.end_sentence()
            if text == PARAGRAPH and self.is_typed and self.block.kind == "statement":
                self.enter(self.block.parent or self.block)
            self.sentence.paragraph += 1
            self.sentence.is_item |= text != PARAGRAPH
        elif text in (r"\qed", r"\endproof") and self.is_typed:
            self.enter(self.block.parent or self.block)

    def options(self) -> list[Token]:
        """Passes a star and any optional arguments, and returns the last."""
        after = skip_space(self.tokens, self.at)
        if after < len(self.tokens) and self.tokens[after].text == "*":
            self.at = after + 1
        last: list[Token] = []
        while (found := optional(self.tokens, self.at))[0] is not None:
            last, self.at = found[0], found[1]
        return last

    def argument(self) -> list[Token]:
        try:
            tokens, self.at = group(self.tokens, self.at)
        except TexError:
            return []
        return tokens

    def name(self) -> str:
        return source(self.argument())

    def parts_of(self, title: Sequence[Token]) -> list[Part]:
        if self.is_title:
            return []
        reader = _Reader(Document(""), title, self.lines)
        reader.is_title = True
        reader.read_text()
        reader.end_sentence()
        return [part for sentence in reader.document.sentences for part in sentence.parts]

    def directive(self, token: Token) -> Directive:
        start = self.at
        while self.at < len(self.tokens) and self.tokens[self.at].text != END_DIRECTIVE:
            self.at += 1
        self.at += 1
        return Directive(source(self.tokens[start : self.at - 1]), token.file, token.line)

    def add(self, part: Part | None) -> None:
        if words := re.sub(" +", " ", "".join(self.words)):
            self.sentence.parts.append(words)
        self.words.clear()
        self.sentence.parts += [part] if part else []

    def end_sentence(self) -> None:
        self.add(None)
        sentence = self.sentence
        if not any(not isinstance(part, str) or part.strip() for part in sentence.parts):
            sentence.parts.clear()
            return
        self.sentence = Sentence(self.block, sentence.paragraph)
        is_bare = (self.block.kind in ("document", "chapter", "section") or self.is_typed) and not self.is_title
        if is_bare and (block := self.headed_by(sentence)):
            self.open(block)
            sentence.block = self.block
        self.document.sentences.append(sentence)

    @property
    def is_typed(self) -> bool:
        """Whether this is a result or a proof with a heading typed by hand, and so with nothing to mark its end."""
        return self.block.kind in ("statement", "proof") and self.block not in self.environments

    def headed_by(self, sentence: Sentence) -> Block | None:
        words = sentence.parts[0] if isinstance(sentence.parts[0], str) else ""
        if _PROOF_HEADING.match(words):
            named: list[Part] = [part for part in sentence.parts if isinstance(part, Reference)]
            return Block("proof", "Proof", title=named[:1])
        starts_paragraph = all(last.paragraph != sentence.paragraph for last in self.document.sentences[-1:])
        return Block("statement") if starts_paragraph and _RESULT_HEADING.match(words) else None

    def enter(self, block: Block) -> None:
        self.end_sentence()
        self.block = block
        self.sentence = Sentence(block, self.sentence.paragraph + 1)

    def open(self, block: Block) -> None:
        self.end_sentence()
        if self.is_typed and block.kind != "aside":
            self.block = self.block.parent or self.block
        if sum(1 for _ in self.block.outward()) > DEEPEST_BLOCK:
            raise InputError(f"The document nests environments more than {DEEPEST_BLOCK} deep.")
        block.parent = self.block
        if block.kind == "proof":
            block.proves = self.block if self.block.kind == "statement" else self.last_statement
        elif block.kind == "statement":
            self.last_statement = block
        self.document.blocks.append(block)
        self.enter(block)

    def section(self, level: int) -> None:
        self.options()
        title = self.parts_of(self.argument())
        self.enter(next(b for b in self.block.outward() if b.kind == "document" or 0 < b.level < level))
        self.open(Block("chapter" if level == 1 else "section", title=title, level=level))

    def begin(self, token: Token, name: str) -> None:
        if _DISPLAY.fullmatch(name) or name == "math":
            if _TAKES_ARGUMENT.search(name):
                self.options()
                self.argument()
            return self.formula(token, "" if name == "math" else name, r"\end")
        if name in _SKIPPED_ENVIRONMENTS:
            ends = (at for at in range(self.at, len(self.tokens)) if self.tokens[at].text == r"\end")
            self.at = next((at for at in ends if self.environment_at(at) == name), self.at)
            return None
        title, written = self.options(), name
        if name.startswith("restatable"):
            name = self.name()
            self.argument()
        called = self.theorem_names.get(name) or name.rstrip("*").capitalize()
        if kind := _kind_of(called) or _kind_of(name) or ("statement" if name in self.theorem_names else None):
            if (
                kind == "proof"
                and name != "proof"
                and self.tokens[self.at : self.at + 1]
                and self.tokens[self.at].text == "{"
            ):
                title = self.argument()
            self.open(Block(kind, "Proof" if kind == "proof" else called, title=self.parts_of(title)))
            self.environments[self.block] = written
        return None

    def end(self, token: Token, name: str) -> None:
        if name == "document" and token.file == self.document.main:
            self.at = len(self.tokens)
        elif block := next((b for b in self.block.outward() if self.environments.get(b) == name), None):
            self.last_statement = block if block.kind == "statement" else self.last_statement
            self.enter(block.parent or block)
        elif name in ("itemize", "enumerate", "description"):
            self.end_sentence()
            self.sentence.is_item = True

    def environment_at(self, at: int) -> str:
        """The name after the `begin` or `end` that stands here."""
        return "".join(token.text for token in self.tokens[at + 1 : at + 40]).partition("}")[0].strip(" {")

    def formula(self, opening: Token, environment: str, closing: str) -> None:
        body: list[Token] = []
        last = self.read_formula(body, environment, closing)
        error = "" if last else "The formula is never closed"
        if error:
            self.document.warnings.append(Notice(opening.file, opening.line, error))
        latex = source(t for t in body if t.text != PARAGRAPH)
        last = last or (body or [opening])[-1]
        end_line = max(opening.line, last.line) if last.file == opening.file else opening.line
        labels = tuple(label.strip() for label in re.findall(r"\\label ?\{([^{}]*)\}", latex))
        typed = "\n".join(self.lines.get(opening.file, [])[opening.line - 1 : end_line]) if environment else ""
        if environment or (latex and not error):
            self.add(Formula(latex, opening.file, opening.line, end_line, environment, labels, typed, error))
        following = source(self.tokens[self.at : self.at + 4])
        if _FULL_STOP.search(latex[-200:]) or (environment and re.match("[A-Z][a-z]", following)):
            self.end_sentence()

    def read_formula(self, body: list[Token], environment: str, closing: str) -> Token | None:
        """Fills the body, and returns the closing token. What cannot be inside a formula ends a broken one."""
        depth = 0
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            text = token.text
            name = self.environment_at(self.at) if text in (r"\begin", r"\end") else ""
            if text == closing == r"\end" and name == (environment or "math"):
                self.at += 1
                self.argument()
                return token
            is_outer = name and (_DISPLAY.fullmatch(name) or _kind_of(name) or name in self.theorem_names)
            if (
                is_outer
                or name == "document"
                or text in (r"\[", *_LEVELS)
                or (text == PARAGRAPH and closing == "$" and (not environment or depth))
            ):
                return None
            self.at += 1
            is_double = text == "$" and self.at < len(self.tokens) and self.tokens[self.at].text == "$"
            if text == closing != r"\end" and (text != "$" or (is_double if environment else depth <= 0)):
                self.at += environment == "$$"
                return token
            if text == DIRECTIVE:
                self.add(self.directive(token))
            else:
                depth += (text == "{") - (text == "}")
                body.append(token)
        return None
