"""Applies a definition, or a fact stated for all values, at the arguments with which another formula uses it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from checkers.language.errors import InputError
from checkers.tex.facts import Fact
from checkers.tex.formula import Notation, read_links, shapes
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import Node, Nodes, lists, lone, source_of, spelling, split_at, walk

MOST_INSTANCES = 4  # of one fact
_SEPARATORS = (",", ";", "|", "\\|", "\\mid")
_LETTER = re.compile(r"\\[a-zA-Z]+|.")

Binding = dict[str, Nodes]


def instances(fact: Fact, latex: str, notation: Notation) -> list[Fact]:
    """The fact at the arguments and indices that occur in `latex`."""
    try:
        pattern, ground = layout(fact.latex), layout(latex)
    except InputError:
        return []
    bound = {index for node in walk(pattern) if shapes.is_binder(node) for index in shapes.indices_of(node)}
    matcher = _Matcher(fact.general - bound, notation)
    options: dict[frozenset[str], dict[str, Binding]] = {}
    for trigger, use in product(_applications(pattern), list(_applications(ground))):
        binding: Binding = {}
        if matcher.application(trigger, use, binding) and binding:
            options.setdefault(frozenset(binding), {})[repr(sorted((k, spelling(v)) for k, v in binding.items()))] = (
                binding
            )
    chosen: list[frozenset[str]] = []
    for names in sorted(options, key=lambda names: (-len(names), sorted(names))):
        chosen += [names] * all(names.isdisjoint(other) for other in chosen)
    found = []
    for parts in islice(product(*(options[names].values() for names in chosen)), MOST_INSTANCES**2):
        binding = {name: value for part in parts for name, value in part.items()}
        is_trivial = len({spelling(value) for value in binding.values()}) < len(binding) and len(parts) > 1
        is_same = all(
            matcher.variable(lone(value)) == name and not value[0].has_scripts for name, value in binding.items()
        )
        if not (is_trivial or is_same or any(shapes.mentions(value, bound) for value in binding.values())):
            with suppress(InputError):
                found.append(_instance(fact, matcher, binding, latex))
    return found[:MOST_INSTANCES]


def _applications(nodes: Nodes) -> Iterator[tuple[Node, Node | None]]:
    """Each symbol with its brackets, and each with a script by itself."""
    for part in lists(nodes):
        for node, after in shapes.followed(part):
            if node.is_symbol and shapes.is_bracket(after):
                yield node, after
            if node.is_symbol and (node.sub or shapes.bracketed_script(node)):
                yield node, None


class _Matcher:
    def __init__(self, variables: frozenset[str], notation: Notation) -> None:
        self.variables, self.notation = variables, notation

    def variable(self, node: Node | None) -> str:
        name = self.notation.name(node) if node and node.kind == "letter" else ""
        return name if name in self.variables else ""

    def application(self, trigger: tuple[Node, Node | None], use: tuple[Node, Node | None], binding: Binding) -> bool:
        (head, brackets), (other, arguments) = trigger, use
        if brackets and arguments:
            return self.alike(head, other, binding) and self.run(brackets.inside, arguments.inside, binding)
        if brackets or arguments or not shapes.is_index(split_at(other.sub or other.sup[0].inside, ",")[0]):
            return False
        if not shapes.bracketed_script(head) and not any(node.kind == "sign" for node in head.sup + other.sup):
            head, other = replace(head, sup=()), replace(other, sup=())
        return self.alike(head, other, binding)

    def alike(self, one: Node, other: Node, binding: Binding) -> bool:
        def bare(node: Node) -> str:
            return spelling((replace(node, args=(), sub=(), sup=()),))

        ours, theirs = (*one.args, one.sub, one.sup), (*other.args, other.sub, other.sup)
        same = bare(one) == bare(other) and len(ours) == len(theirs)
        return same and all(self.run(a, b, binding) for a, b in zip(ours, theirs, strict=True))

    def run(self, pattern: Nodes, ground: Nodes, binding: Binding) -> bool:
        ours, theirs = split_at(pattern, *_SEPARATORS), split_at(ground, *_SEPARATORS)
        return len(ours) == len(theirs) and all(self.part(a, b, binding) for a, b in zip(ours, theirs, strict=True))

    def part(self, pattern: Nodes, ground: Nodes, binding: Binding) -> bool:
        if (name := self.variable(lone(pattern))) and not pattern[0].sup:
            return bool(ground) and spelling(binding.setdefault(name, ground)) == spelling(ground)
        if len(pattern) != len(ground):
            return False
        pairs = zip(pattern, ground, strict=True)
        return all(
            self.part((a,), (b,), binding) if self.variable(a) and not a.sup else self.alike(a, b, binding)
            for a, b in pairs
        )


def _instance(fact: Fact, matcher: _Matcher, binding: Binding, ground: str) -> Fact:
    """Raises InputError if it cannot be read in just one way."""
    latex = _substituted(fact.latex, matcher, binding, ground)
    links = read_links(latex, matcher.notation)
    settled = fact.readings[0].choices if fact.readings else {}
    # A bracket that the substitution brought in encloses a factor.
    readings = [
        reading
        for reading in (links[0].readings if len(links) == 1 else ())
        if all(settled.get(symbol, "a factor") == choice for symbol, choice in reading.choices.items())
    ]
    if len(readings) != 1:
        raise InputError(f"The instance {latex} cannot be read.")
    conditions = [
        c if c.names.isdisjoint(binding) else replace(_instance(c, matcher, binding, ground), number=0)
        for c in fact.conditions
    ]
    return replace(fact, latex=latex, readings=tuple(readings), conditions=tuple(conditions), is_instance=True)


def _offset(nodes: Nodes) -> int | None:
    """The -2 of t - 2."""
    found = re.fullmatch(r"[-+] \d{1,9}", spelling(nodes[1:]))
    return int(found[0].replace(" ", "")) if found else None


def _shifted(value: Nodes, piece: Nodes, ground: str) -> str:
    """The index t + 1 at t = k + 1 is k + 2, and at t = 0 it is 1, as the paper would write them."""
    outer, inner = _offset(piece), _offset(value)
    if outer is not None and re.fullmatch(r"\d{1,9}", spelling(value)):
        return str(int(spelling(value)) + outer)
    if outer is None or inner is None:
        return ""
    return source_of(value[:1], ground) + (f"{inner + outer:+}" if inner + outer else "")


def _substituted(latex: str, matcher: _Matcher, binding: Binding, ground: str) -> str:
    edits: list[tuple[int, int, str]] = []
    for part in lists(layout(latex)):
        pieces = split_at(part, *_SEPARATORS)
        wholes: Sequence[Node | None] = [lone(piece) for piece in pieces]
        for node in (node for node in part if matcher.variable(node) in binding):
            value, end = binding[matcher.variable(node)], node.end
            piece = next(piece for piece in pieces if node in piece)
            if not node.sup and (shifted := _shifted(value, piece, ground)):
                edits.append((node.start, piece[-1].end, f" {shifted} "))
                continue
            if node.sup:
                letter = _LETTER.match(latex, node.start)
                if node.font or node.accents or node.sub or node.primes or not letter:
                    raise InputError("The letter cannot be told from its scripts.")
                end = letter.end()
            text = source_of(value, ground)
            is_whole = node in wholes and not node.sup
            if not is_whole and (len(value) > 1 or value[0].sup or not value[0].is_symbol):
                text = rf"\left({text}\right)"
            is_enclosed = latex[: node.start].rstrip().endswith(tuple("{([,;|")) or not is_whole
            edits.append(
                (node.start, end, f" {text} " if is_enclosed and latex[node.start - 1] not in "^_" else f"{{{text}}}")
            )
    for start, end, text in sorted(edits, reverse=True):
        latex = latex[:start] + text + latex[end:]
    return " ".join(latex.split())
