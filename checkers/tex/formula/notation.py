"""What a document's symbols are, as far as its formulas show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from checkers.language.errors import InputError
from checkers.tex.formula import names, shapes
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import Node, Nodes, has_relation, has_sign, lists, lone, spelling, split, split_at

# One f(x) may be a product with a needless bracket. In this many formulas, it is a habit.
_HABIT = 2

_ORDERS = ("<", ">", "\\le", "\\ge")
_SET_SIGNS = ("\\subset", "\\subseteq", "\\supset", "\\cup", "\\cap", "\\setminus", "\\preceq", "\\succeq", "\\otimes")
_LOG_BASE = re.compile(
    r"(?:all\s+log(?:arithm)?s|\\log\W{0,3}\s+(?:denotes|means|is|stands\s+for))[^.]{0,50}?\b(?:base|binary)\W{0,4}(2|two|10|log)"
)
_RIVALS = {
    "functions": ("numbers",),
    "numbers": ("functions", "vectors", "others", "iterates"),
    "integers": ("functions", "vectors", "others", "random"),
    "vectors": ("functions", "others"),
    "random": ("constants", "others"),
    "constants": ("random",),
}
_NOUNS = {"random": "random variables?", "vectors": "vectors?", "others": "matri(?:x|ces)", "functions": "functions?"}
_LIST = r"\$[^$]{1,40}\$(?:(?:,|,? and) \$[^$]{1,40}\$){0,5}"
_DECLARATION = (
    r"{noun} ({list})|(?:[Ll]et|where|[Ii]f|that) ({list}) (?:be|is|are) (?:[\w-]+,? ){{0,3}}?{noun}\b(?! of \$)"
)


@dataclass(frozen=True)
class Notation:
    """Sets of names. `x_` stands for x with any subscript; `sequences` and `iterates` hold names with no subscript.

    `x^` among the `iterates` says only that x^{(t)} is no power. `constants` are not random. `others` are neither real
    numbers nor vectors: sets, matrices, complex numbers. `variables` holds `e` or `pi` if it is not the constant.
    `continuous` ones are never taken to be integers.
    `apart` holds the styled letters, such as `x_bf` and `varepsilon`, that the document uses beside the plain ones.
    `numbers` stand without a bracket somewhere, `reals` where only a real number can, and `applied` before a bracket
    that a product would not need. `is_declared` says that the user has given every name, so that nothing is inferred.
    """

    functions: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    constants: frozenset[str] = frozenset()
    unaveraged: frozenset[str] = (
        frozenset()
    )  # Each stands outside every expectation somewhere, with this very subscript.
    integers: frozenset[str] = frozenset()
    continuous: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    lengths: frozenset[str] = frozenset()  # Each is the upper end of some sum.
    sequences: frozenset[str] = frozenset()
    iterates: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    apart: frozenset[str] = frozenset()
    reals: frozenset[str] = frozenset()
    applied: frozenset[str] = frozenset()
    log_base: str | None = None
    is_declared: bool = False
    settled: frozenset[str] = frozenset()  # Declared one by one, whatever a formula suggests.

    def declaring(self, role: str, declared: Iterable[str]) -> "Notation":
        """With these names in the field `role`, and in none that contradicts it."""
        added = frozenset(declared)
        rivals: dict[str, Any] = {rival: getattr(self, rival) - added for rival in _RIVALS.get(role, ())}
        return replace(self, **rivals | {role: getattr(self, role) | added}, settled=self.settled | added)

    def name(self, node: Node) -> str:
        return names.symbol_name(node, self.apart)

    def has(self, group: frozenset[str], node: Node) -> bool:
        return bool(group) and (self.name(node) in group or names.family(node, self.apart) in group)


def infer_notation(formulas: Iterable[str], prose: str = "") -> Notation:
    """The notation of a document, from all its expanded formulas and its text. A broken formula shows nothing."""
    laid_out = []
    for latex in dict.fromkeys(formulas):
        with suppress(InputError):
            laid_out.append(layout(latex))
    prose = " ".join(prose.replace("~", " ").split())
    base = _LOG_BASE.search(prose.replace("All ", "all "))
    evidence = _Evidence(laid_out, _apart(laid_out))
    for role, node in _declared_in(prose):
        evidence.note(role, node)
        evidence.tally()
    return replace(evidence.notation(), log_base=("10" if base.group(1) == "10" else "2") if base else None)


def _declared_in(prose: str) -> Iterator[tuple[str, Node]]:
    """The symbols in phrases such as "the vector $w$" and "let $X$ and $Y$ be random variables"."""
    for role, noun in _NOUNS.items():
        for phrase in re.finditer(_DECLARATION.format(noun=noun, list=_LIST), prose):
            for latex in (phrase.group(1) or phrase.group(2)).split("$")[1::2]:
                with suppress(InputError):
                    subjects = split_at(layout(latex), *v.RELATIONS, ":")[0]
                    yield from ((role, part[0]) for part in split_at(subjects, ",") if lone(part) and not part[0].sup)


def with_formula(notation: Notation, nodes: Nodes) -> tuple[Notation, Notation]:
    """The notation extended by what one formula shows, and what it shows alone."""
    apart = notation.apart | _apart([nodes])
    evidence = _Evidence([nodes], apart)
    own, reals = evidence.notation(), evidence.names("real")
    if notation.is_declared:
        return replace(notation, apart=apart), Notation()
    own = replace(own, numbers=own.numbers | (evidence.names("bare") - notation.functions - own.applied))
    # Taking a constant to be random loses proofs. The reverse would prove false claims.
    averaged = evidence.names("averaged") - notation.constants - notation.integers - notation.indices - own.indices
    return replace(
        notation,
        functions=notation.functions | (own.functions - notation.settled),
        vectors=(notation.vectors - reals) | (own.vectors - notation.settled),
        random=notation.random | ((own.random | averaged) - notation.settled),
        indices=notation.indices | own.indices,
        lengths=notation.lengths | own.lengths,
        sequences=notation.sequences | own.sequences,
        variables=notation.variables | own.variables,
        others=(notation.others - reals) | (own.others - notation.settled),
        reals=notation.reals | reals,
        apart=apart,
    ), own


def _apart(formulas: list[Nodes]) -> frozenset[str]:
    styles = defaultdict(set)
    for nodes in formulas:
        for part in lists(nodes):
            for node, after in shapes.followed(part):
                if node.kind == "letter" and not shapes.statistic(node, after):
                    styles[names.plain_letter(node)].add(names.style(node))
    return frozenset(style for used in styles.values() if len(used) > 1 for style in used)


class _Evidence:
    """For each role, the number of formulas in which each symbol has it."""

    def __init__(self, formulas: list[Nodes], apart: frozenset[str]) -> None:
        self.apart = apart
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.seen: defaultdict[str, set[str]] = defaultdict(set)
        for nodes in formulas:
            self.visit(nodes, is_term=False, is_averaged=False, bound=set())
            outside = self.seen.pop("outside", set())
            if self.seen["averaged"]:
                self.seen["averaged"] -= outside
                self.seen["outside"] = outside
            self.tally()
        for nodes in formulas:
            self.updates(nodes)
            self.tally()

    def tally(self) -> None:
        for role, seen in self.seen.items():
            self.counts[role].update(seen)
        self.seen.clear()

    def names(self, role: str, at_least: int = 1) -> frozenset[str]:
        return frozenset(name for name, count in self.counts[role].items() if count >= at_least)

    def mostly(self, role: str, rival: str, weight: int = 1) -> frozenset[str]:
        """A long document reuses letters, so a role must outweigh its rival."""
        return frozenset(name for name, n in self.counts[role].items() if n >= weight * self.counts[rival][name])

    def notation(self) -> Notation:
        functions = self.names("functions") | self.names("applied", _HABIT)
        return Notation(
            functions=functions,
            numbers=self.names("numbers") - (functions - self.names("real")),
            reals=self.names("real"),
            applied=self.names("applied"),
            vectors=self.mostly("vectors", "real"),
            random=self.mostly("random", "outside"),
            constants=self.mostly("outside", "averaged") - self.names("random"),
            unaveraged=self.names("unaveraged"),
            indices=self.names("indices"),
            lengths=self.names("lengths"),
            sequences=self.names("sequences"),
            iterates=self.names("iterates") | self.names("raised", _HABIT),
            others=self.mostly("others", "real", _HABIT) | self.names("imaginary"),
            variables=self.mostly("variables", "real") & {"e", "pi"},
            apart=self.apart,
        )

    def family(self, node: Node) -> str:
        return names.family(node, self.apart)

    def note(self, role: str, node: Node | None) -> None:
        if node and node.is_symbol:
            self.seen[role].add(self.family(node))

    def real(self, nodes: Nodes) -> None:
        """The factors of a denominator, an exponent or a side of an inequality are real, if none is a transpose."""
        if any(shapes.is_transposed(node) or spelling(node.sup) == "T" for node in nodes):
            return
        for at, node in enumerate(nodes):
            is_operand = at and (nodes[at - 1].kind == "word" or nodes[at - 1].sign in ("\\nabla", "\\partial", "\\#"))
            rest = nodes[at + 1 : at + 3]
            reach = rest if node.text[:1].isupper() and rest and rest[0].is_symbol else rest[:1]
            if not is_operand and not any(map(shapes.is_bracket, reach)):
                self.note("real", node)

    def visit(self, nodes: Nodes, is_term: bool, is_averaged: bool, bound: set[str]) -> None:
        """`is_term` says that even a lone symbol here is a number, as in a numerator."""
        averages_rest = False
        if has_sign(nodes, *_ORDERS):
            for clause in split(nodes, lambda node: node.kind == "text" or node.sign in (",", ":", "\\quad", "\\mid")):
                for side in split_at(clause, *_ORDERS, "=", "&", "\\\\") if has_sign(clause, *_ORDERS) else ():
                    self.real(() if has_relation(side) else side)
        for at, (node, after) in enumerate(shapes.followed(nodes)):
            before = nodes[at - 1] if at else None
            averages_rest &= not (node.is_relation or node.sign in ("+", "-", ",", "\\\\"))
            is_operand = bool(before and shapes.statistic(before, node) not in ("", "indicator"))
            inner = is_averaged or averages_rest or is_operand
            if shapes.is_binder(node):
                bound = bound | shapes.indices_of(node)
                if node.text in ("\\sum", "\\prod") and node.sup:
                    self.seen["indices"] |= shapes.indices_of(node)
                    self.note("lengths", node.sup[0] if shapes.is_index(node.sup) else None)
            if kind := shapes.statistic(node, after):
                averages_rest |= kind in ("E", "Var") and not (
                    after and after.is_fence("(", "[", "\\{") and not after.sup
                )
                if kind in ("E", "Var") and after and after.args and not after.is_fence("\\|"):
                    self.note("random", lone(after.inside))
                continue
            if node.is_symbol:
                self.note("averaged" if inner else "outside", node)
                self.seen["unaveraged"].update([names.symbol_name(node, self.apart)] * (not inner))
                self.symbol(before, node, after, is_term or len(nodes) > 1)
                self.scripts(node, bound)
            self.typed(nodes[max(0, at - 2) : at], node, nodes[at + 1 : at + 4])
            is_arithmetic = node.kind == "command" and node.text in ("frac", "sqrt", "binom")
            self.real(node.args[-1] if is_arithmetic and not shapes.is_derivative(node) else ())
            for part in node.args:
                self.visit(part, is_arithmetic, inner, bound)
            if node.sup and not shapes.bracketed_script(node) and not shapes.is_transposed(node):
                self.visit(node.sup, True, inner, bound)

    def symbol(self, before: Node | None, node: Node, after: Node | None, is_among_others: bool) -> None:
        previous, following = (n.sign if n else "" for n in (before, after))
        self.note("bare", None if shapes.is_bracket(after) or node.sub or previous == "\\nabla" else node)
        if previous == "\\nabla" or "\\circ" in (previous, following):
            self.note("functions", node)
        elif after and shapes.is_bracket(after):
            if shapes.is_argument_list(after):
                self.note("functions", node)
            elif shapes.is_needless(after):
                self.note("applied", node)
        elif is_among_others or node.sup:
            is_listed = {previous, following} <= {"", ",", "=", ":=", ":", "\\in", "\\to", "\\dots", "."}
            beside_factor = any(n and n.kind != "sign" and n.kind != "text" for n in (before, after))
            is_measure = before is not None and before.is_plain("d")
            is_operator = node.font == "op" and after is not None and shapes.starts_factor(after)
            if not is_measure and not is_operator and (beside_factor or not is_listed or not (before or after)):
                self.seen["numbers"] |= {self.family(node), names.symbol_name(node, self.apart)}
        is_whole = (after is None or after.kind == "sign") and not (previous == "\\otimes" and node.is_plain(*"dkmn"))
        if (previous in (*_SET_SIGNS, "\\in") and is_whole) or following in _SET_SIGNS:
            self.note("others", node)
        if following in ("\\in", "\\sim") and not (before and before.kind != "sign"):
            self.note("variables", node)
        is_phase = after is not None and after.is_plain("t", "theta") and previous in v.SIGNS
        if node.is_plain("i") and (is_phase or (before and before.is_plain("pi"))):
            self.note("imaginary", node)

    def scripts(self, node: Node, bound: set[str]) -> None:
        stem = names.stem(node, self.apart)
        if node.sub and shapes.is_index(node.sub):
            letters = {n.text for n in node.sub if n.kind == "letter"}
            if letters & bound or (letters and shapes.is_sum(node.sub)):
                self.seen["sequences"].add(stem)
                self.seen["indices"] |= letters if shapes.is_sum(node.sub) else set()
        if node.text == "e":
            if any(n.is_plain("i") and after and after.kind != "sign" for n, after in shapes.followed(node.sup)):
                self.seen["imaginary"].add("i")
        elif spelling(node.sup) == "0":
            self.seen["raised"].add(stem)
        elif shapes.bracketed_script(node):
            self.seen["raised"].add(f"{stem}^")

    def typed(self, before: Nodes, node: Node, after: Nodes) -> None:
        """What norms, inner products, transposes and declarations say of their operands."""
        if node.is_fence("\\|") and spelling(node.sub) in ("", "2"):
            self.vector(node.inside)
        elif node.is_fence("\\langle") and len(parts := split_at(node.inside, ",")) == 2:
            self.vector(parts[0])
            self.vector(parts[1])
        elif shapes.is_transposed(node):
            self.vector((replace(node, sup=()),))
            if after and not (after[1:] and shapes.is_bracket(after[1])):
                self.vector(after[:1])
        elif node.sign == "\\nabla" and after[1:] and after[1].is_fence("("):
            self.vector(() if shapes.is_argument_list(after[1]) else after[1].inside)
        elif node.sign == ":" and before and has_sign(after, "\\to"):
            self.note("functions", before[-1])
        elif node.sign == "\\in" and before and after and after[0].font == "bb":
            space = after[0]
            if space.text == "C" or has_sign(space.sup, "\\cdot"):
                self.note("others", before[-1])
            elif space.text == "R" and space.sup and not names.mark(space):
                self.note("vectors", before[-1])

    def vector(self, nodes: Nodes) -> None:
        """In a sum that is a vector, the last factor of each term is one."""
        for term in split_at(nodes, "+", "-"):
            factors = split_at(term, "/")[0]
            if not factors:
                continue
            last = factors[-1]
            if last.is_symbol:
                self.note("others" if last.text[0].isupper() and last.font != "bf" else "vectors", last)
            elif shapes.is_bracket(last) and not shapes.is_argument_list(last):
                if shapes.is_sum(last.inside) or not (factors[1:] and factors[-2].is_symbol):
                    self.vector(last.inside)
            elif last.kind == "command" and last.text == "frac":
                self.vector(last.inside)

    def updates(self, nodes: Nodes) -> None:
        """An update such as x^{t+1} = x^t - g shows an iterate, and that g is a vector if x is."""
        ink = tuple(node for node in nodes if node.sign != "&")
        for row in split_at(ink, "\\\\", ",", "\\quad"):
            sides = split(row, lambda node: node.sign in ("=", ":=", "\\gets"))
            if len(sides) < 2 or not (new := lone(sides[0])) or not new.is_symbol or len(sides[1]) < 2:
                continue
            old, sign = sides[1][:2]
            if old.is_symbol and self.family(old) == self.family(new) and sign.sign in v.SIGNS:
                is_recurrence = any(node.text == new.text for node in sides[1][2:3])
                if (
                    shapes.is_sum(new.sup + old.sup)
                    and shapes.is_index(new.sup)
                    and shapes.is_index(old.sup)
                    and not is_recurrence
                ):
                    self.seen["iterates"].add(names.stem(new, self.apart))
                if self.family(new) in self.counts["vectors"]:
                    self.vector(sides[1])
