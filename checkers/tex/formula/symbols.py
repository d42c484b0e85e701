"""Reads a symbol: a variable, an entry of a sequence, an iterate, or a function before its bracket."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from checkers.tex.formula import chance, names, shapes, tables
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.context import Call
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, spelling, split_at
from checkers.tex.formula.values import Value, raised

if TYPE_CHECKING:
    from checkers.tex.formula.expressions import Reader

_SHORTEST_WORD = 3
_SAYABLE = re.compile(r"[A-Z][aeiou][a-z]+|(?=.*[aeiou])[A-Za-z][a-z]{3,}")


def symbol(reader: "Reader", nodes: Nodes, at: int) -> tuple[Value, int]:
    node, end = _word(reader, nodes, at)
    after = nodes[end] if end < len(nodes) else None
    if end > at + 1 and (kind := shapes.statistic(replace(node, font=""), after)):
        return chance.statistic(reader, kind, (*nodes[: end - 1], node, *nodes[end:]), end - 1)
    if _is_applied_operator(reader, node, nodes[end : end + 2]):
        return reader.quantity(nodes[at : end + 2]), end + 2
    if after and shapes.is_bracket(after) and _is_function(reader, node, after):
        return _call(reader, node, after), end + 1
    if after and shapes.starts_factor(after) and not shapes.is_bracket(after) and _is_operator(reader, node, after):
        end = shapes.term_end(nodes, at) if node.sub else shapes.run_end(nodes, end)
        return reader.quantity(nodes[at:end]), end
    return _variable(reader, node), end


def _is_applied_operator(reader: "Reader", node: Node, rest: Nodes) -> bool:
    """In Tf(x), a capital that is nowhere a number may act on the function."""
    notation = reader.notation
    if node.kind != "letter" or not node.text[0].isupper() or len(rest) < 2 or not rest[1].is_fence("("):
        return False
    if not notation.has(notation.functions, rest[0]) or notation.has(notation.reals, node) or notation.is_declared:
        return False
    return not reader.choices.ask(f"{reader.name(node)} before a function", "a factor", "an operator")


def _is_operator(reader: "Reader", node: Node, after: Node) -> bool:
    """A word such as tr may act on what follows it."""
    if node.kind != "word" or node.font == "tt":
        return False
    return not reader.notation.has(reader.notation.numbers, node) if node.font == "op" else after.is_symbol


def _word(reader: "Reader", nodes: Nodes, at: int) -> tuple[Node, int]:
    """Letters typed together may be a word, as in loss or err."""
    if at and _are_typed_together(nodes[at - 1], nodes[at]):
        return nodes[at], at + 1
    end = at + 1
    while end < len(nodes) and _are_typed_together(nodes[end - 1], nodes[end]):
        end += 1
    word = "".join(node.text for node in nodes[at:end]) if end > at + 1 else ""
    is_called = end < len(nodes) and nodes[end].is_fence("(", "[")
    notation = reader.notation
    is_named = word in notation.numbers or word in notation.functions
    is_clear = is_named and (notation.is_declared or f"\\{word}" not in v.LETTERS)
    is_clear |= is_called and (shapes.is_argument_list(nodes[end]) or word == "Var") and _looks_like_word(word)
    if is_clear or (_looks_like_word(word) and reader.choices.ask(word, "one name", "a product of letters")):
        return replace(nodes[end - 1], kind="word", text=word, start=nodes[at].start, font="tt"), end
    return nodes[at], at + 1


def _are_typed_together(first: Node, second: Node) -> bool:
    are_plain = all(n.kind == "letter" and len(n.text) == 1 and not (n.font or n.accents) for n in (first, second))
    return are_plain and first.end == second.start and not first.has_scripts


def _looks_like_word(letters: str) -> bool:
    """A product repeats no letter, and is seldom easy to say unless it runs in alphabetical order."""
    if f"\\{letters}" in v.LETTERS or letters in ("abs", "Pr", "eps"):
        return True
    if len(letters) < _SHORTEST_WORD or not letters.isalpha():
        return False
    is_sayable = _SAYABLE.fullmatch(letters) and list(letters.lower()) != sorted(letters.lower())
    return len(set(letters)) < len(letters) or bool(is_sayable)


def _is_function(reader: "Reader", node: Node, bracket: Node) -> bool:
    notation, own = reader.notation, reader.own
    if shapes.is_argument_list(bracket) or node.text in v.OPERATOR_WORDS:
        return True
    if reader.name(node) in reader.bound or (node.text == "e" and node.sup and not names.mark(node)):
        return False
    if notation.is_declared:
        return notation.name(node) not in notation.numbers and not node.is_plain("e", "pi")
    if notation.has(notation.settled, node):
        return notation.has(notation.functions, node)
    is_function, is_needless = notation.has(notation.functions, node), shapes.is_needless(bracket)
    is_number = notation.has(notation.numbers, node) or notation.has(notation.integers, node)
    is_applied_here = notation.has(own.applied, node)
    is_number_here = notation.name(node) in own.numbers or (node.is_plain("e", "pi") and not is_applied_here)
    is_inverse = spelling(node.sup) == "- 1"
    if is_function and (is_needless or (not is_number_here and (is_applied_here or is_inverse or not is_number))):
        return True
    if not is_needless and not is_function and _is_root_or_reciprocal(node.sup):
        return False
    is_lone = len(bracket.inside) == 1 and is_needless
    if not is_lone and (is_number_here or (is_number and not is_function)):
        return False
    asked = reader.name(node)
    if names.stem(node, notation.apart) in notation.sequences:  # The terms of a sequence are all of one kind.
        asked = reader.first_terms.setdefault(names.family(node, notation.apart), asked)
    return (node.kind == "word" and is_needless) or reader.choices.ask(asked, "a function", "a factor")


def _is_root_or_reciprocal(exponent: Nodes) -> bool:
    """Only a number is raised to such a power. The power -1 may be an inverse function."""
    is_negative = len(exponent) > 1 and exponent[0].sign == "-" and spelling(exponent) != "- 1"
    return is_negative or any(node.sign == "/" or node.text == "frac" for node in exponent)


def _call(reader: "Reader", node: Node, bracket: Node) -> Value:
    """A power of f(x) is one of the value. f^2(x) and f^{-1}(x) are other functions."""
    bare = replace(bracket, sup=())
    if bracket.sub or bracket.primes or shapes.bracketed_script(bracket) or names.mark(bracket):
        return reader.quantity((node, bracket))
    arguments = [reader.attempt(part) for part in split_at(bracket.inside, ",", ";")]
    known = [argument for argument in arguments if argument]
    is_inverse = spelling(node.sup) == "- 1" and not reader.notation.is_declared
    is_simple = len(known) == len(arguments) and (is_inverse or not (node.sup and not names.mark(node)))
    name = (
        function_name(reader, node).replace("'", "_prime") + "_inverse" if is_inverse else function_name(reader, node)
    )
    if is_simple and reader.notation.is_declared:
        text = f"{name}({', '.join(argument.text for argument in known)})"
        return reader.scripted(Value(text, is_vector=name in reader.notation.vectors), bracket)
    is_fixed = not (reader.is_random((node, bare)) or reader.may_be_random((node, bare))) and not set(
        reader.free_names((node,))
    ) & set(reader.bound)
    if (
        is_simple
        and len(known) == 1
        and is_fixed
        and not reader.is_scalar
        and reader.sorts.get(name, _sort(known[0])) == _sort(known[0])
    ):
        value = Value(f"{reader.declare(name, _sort(known[0]))}({known[0].text})")
        reader.note_entry(value.text, reader.table((node, bare), (), "", "real"))
    else:
        value = reader.quantity((node, bare))
        if is_simple:
            reader.calls[value.text] = Call(name, tuple(argument.text for argument in known))
    return reader.scripted(value, bracket)


def _sort(argument: Value) -> str:
    return "vector -> real" if argument.is_vector else "real -> real"


def function_name(reader: "Reader", node: Node) -> str:
    """A letter that is also used as a number has another name as a function."""
    name = reader.name(node)
    is_shared = (
        reader.notation.name(node) in reader.notation.numbers | reader.own.numbers and not reader.notation.is_declared
    )
    return name.replace("'", "_prime") + "_of" if is_shared else name


def _variable(reader: "Reader", node: Node) -> Value:
    notation, name = reader.notation, reader.name(node)
    base = node if names.mark(node) else replace(node, sup=())
    if name in reader.bound:
        value = reader.quantity((base,), name=name) if name in reader.ranges else Value(name)
    elif base.is_plain("e", "pi") and _is_constant(reader, node):
        value = Value(node.text, is_nonnegative=True)
    elif notation.has(notation.others, node) or (node.font == "bf" and node.text[0].isupper()):
        raise Unreadable(f"{reader.quoted((node,))} is not a real number: it seems to be a set, a matrix or complex.")
    elif index := _upper_index(reader, node):
        return _entry(reader, node, index, replace(base, sub=()) if not node.sub else None)
    elif (
        node.sub
        and notation.is_declared
        and name not in notation.numbers
        and names.stem(node, notation.apart) in notation.functions
    ):
        value = _call(reader, replace(base, sub=()), Node("fence", "(", args=(node.sub,), close=")"))
    elif node.sub:
        is_entry = names.stem(node, notation.apart) in notation.sequences and not node.primes
        value = _entry(reader, base, node.sub, replace(base, sub=()) if is_entry else None)
    elif reader.needs_own_name((base,)) or reader.is_doubtful(base):
        value = reader.quantity((base,), like=Value("", is_vector=reader.is_vector(node)), name=name)
    else:
        is_vector = reader.is_vector(node)
        value = Value(reader.declare(name, reader.sort_of(is_vector, reader.is_random((base,)))), is_vector=is_vector)
    return raised(value, reader.expression(node.sup)) if base.sup != node.sup else value


def _is_constant(reader: "Reader", node: Node) -> bool:
    if node.font or node.text not in reader.notation.variables:
        return node.font in ("", "rm", "op")
    return bool(node.text == "e" and node.sup) or reader.choices.ask(node.text, "the constant", "a variable")


def _upper_index(reader: "Reader", node: Node) -> Nodes:
    """The superscript, if it counts iterates."""
    if not node.sup or names.mark(node):
        return ()
    stem, iterates = names.stem(node, reader.notation.apart), reader.notation.iterates
    inside = shapes.bracketed_script(node)
    if inside and (stem in iterates or f"{stem}^" in iterates or shapes.is_argument_list(node.sup[0])):
        return inside
    if not inside and not (shapes.is_index(node.sup) and stem in iterates | reader.own.iterates):
        return ()
    is_clear = stem in iterates and spelling(node.sup) not in ("2", "3")
    if inside and not shapes.is_index(inside) and not shapes.is_needless(node.sup[0]):
        return ()
    if stem in reader.notation.settled:
        return (inside or node.sup) * (stem in iterates)
    if is_clear or reader.choices.ask(f"the superscript of {stem}", "an index", "a power"):
        return inside or node.sup
    return ()


def _entry(reader: "Reader", node: Node, index: Nodes, sequence: Node | None) -> Value:
    """A symbol with an index: a(t + 1) if it is an entry of a sequence, and otherwise a name of its own."""
    notation = reader.notation
    is_upper = index is not node.sub
    name = reader.name(node)
    if is_upper:
        name = f"{name.replace(chr(39), '_prime')}_at_{names.script_name(index, notation.apart)}"
    like = Value("", is_vector=reader.is_vector(node))
    letters = {n.text for n in index if n.kind == "letter"}
    counts = is_upper or letters <= notation.indices | notation.integers | set(reader.bound)
    if not (sequence and shapes.is_index(index) and counts) or any(reader.bound.get(n) == "real" for n in letters):
        return reader.quantity((node,), like=like, name=name)
    stem = reader.name(sequence)
    if stem in notation.numbers | notation.functions | notation.vectors | reader.own.numbers or is_upper:
        stem = stem.replace("'", "_prime") + ("_at" if is_upper else "_seq")
    position = tables.position(index)
    reader.integers |= letters
    if reader.is_scalar or reader.needs_own_name((node,)) or reader.is_doubtful(node):
        reader.calls[name] = Call(stem, (position,))
        return reader.quantity((node,), like=like, name=name)
    for letter in letters - set(reader.bound):
        reader.declare(letter, "real")
    sort = reader.sort_of(like.is_vector, notation.has(notation.random, node))
    return replace(like, text=f"{reader.declare(stem, f'int -> {sort}')}({position})")
