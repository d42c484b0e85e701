"""Pairs brackets and bars, and puts each script on its base."""

from dataclasses import replace

from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, has_relation, lone
from checkers.tex.formula.shapes import is_sum

_INFIX = {"\\over": "frac", "\\choose": "binom"}
_LAYOUT = ("&", "\\\\", "\\quad")


def arranged(loose: list[Node]) -> Nodes:
    """A bracket with no partner stays a sign."""
    for at, node in enumerate(loose):
        if node.sign in _INFIX:
            parts = _paired(loose[:at]), _paired(loose[at + 1 :])
            return (Node("command", _INFIX[node.text], loose[0].start, loose[-1].end, parts),)
    return _paired(loose)


def _paired(loose: list[Node]) -> Nodes:
    done: list[Node] = []
    opened: list[int] = []
    for node in _ungrouped(loose):
        if done and (joined := _joined(done[-1], node)):
            done[-1] = joined
        elif (partner := _partner(node, done, opened)) is not None:
            del opened[opened.index(partner) :]
            done[partner:] = [_fence(done[partner], done[partner + 1 :], node)]
        else:
            if node.sign in v.OPENING or (node.sign in v.BARS and node.side not in ("r", "m")):
                opened.append(len(done))
            done.append(node)
    return tuple(done)


def _ungrouped(loose: list[Node]) -> list[Node]:
    """Braces leave no ink, so they group nothing, except the argument of a function and a base with its own script."""
    flat: list[Node] = []
    for node, after in zip(loose, [*loose[1:], None], strict=False):
        if node.kind != "group":
            flat.append(node)
            continue
        inside = node.inside
        before = next((n for n in reversed(flat[-3:]) if n.sign not in ("^", "_")), None)
        is_argument = before and before.kind == "function" and inside and not (lone(inside) and inside[0].args)
        script = after.sign if after and after.sign in ("^", "_") else ""
        is_base = script and (not inside or (inside[-1].sup if script == "^" else inside[-1].sub))
        if is_argument or is_base or _may_be_bracket(flat[-1] if flat else None, inside, after):
            flat.append(node)
        elif len(inside) == 1:
            flat.append(replace(inside[0], start=node.start, end=node.end))
        else:
            flat += inside
    return flat


def _may_be_bracket(before: Node | None, inside: Nodes, after: Node | None) -> bool:
    """Whether the formula would change if these braces were meant as brackets, as in {a + b}c."""
    if not is_sum(inside) or has_relation(inside):
        return False
    binds_before = before and (
        before.kind not in ("sign", "text") or before.sign in ("-", "/", "*", "\\cdot", *v.CLOSING)
    )
    binds_after = after and (after.kind not in ("sign", "text", "note") or after.sign in ("^", "/", "*", "\\cdot", "("))
    return bool(binds_before or binds_after)


def _joined(last: Node, node: Node) -> Node | None:
    """The two as one node, if the second is a script on the first or the rest of its token."""
    if last.sign in v.OPENING:
        return None
    if node.sign == "'":
        return replace(last, primes=last.primes + 1, end=node.end)
    if node.sign in ("^", "_") and node.args:
        script = node.inside
        primes = next((at for at, n in enumerate(script) if n.sign not in ("\\prime", "'")), len(script))
        if node.text == "^" and not last.sup:
            count = primes + sum(n.primes for n in script[:primes])
            return replace(last, sup=script[primes:], primes=last.primes + count, end=node.end)
        return replace(last, sub=script, end=node.end) if node.text == "_" and not last.sub else None
    if (last.sign, node.sign) in v.DIGRAPHS:
        return replace(last, text=v.DIGRAPHS[last.sign, node.sign], end=node.end)
    if last.sign == node.sign == "." or (last.sign, node.sign) == ("\\dots", "."):
        return replace(last, text="\\dots", end=node.end)
    return None


def _partner(node: Node, done: list[Node], opened: list[int]) -> int | None:
    """The place of the bracket that this node closes."""
    if node.sign in v.CLOSING:
        bracket = next((at for at in reversed(opened) if done[at].text not in v.BARS), None)
        return bracket if bracket is not None and node.text in v.OPENING[done[bracket].text] else None
    if node.sign not in v.BARS or node.side in ("l", "m") or not opened or done[opened[-1]].text != node.text:
        return None
    if node.side == "r":
        return opened[-1]
    last = next(n for n in reversed(done) if n.sign not in _LAYOUT)
    ends_operand = last.kind != "function" and (last.kind != "sign" or last.text in ("!", "\\cdot", "\\infty"))
    is_placeholder = last.sign != "\\cdot" or len(done) == opened[-1] + 2
    return opened[-1] if ends_operand and is_placeholder and done[opened[-1]].side != "l" else None


def _fence(opening: Node, inside: list[Node], closing: Node) -> Node:
    content = tuple(n for n in inside if n.sign not in _LAYOUT and n.kind != "note")
    fence = Node("fence", opening.text, opening.start, closing.end, (content,), close=closing.text)
    if opening.text == "|" and (bars := lone(content)) and bars.is_fence("|") and not bars.has_scripts:
        return replace(fence, text="\\|", close="\\|", args=bars.args)
    return replace(fence, after_space=opening.after_space)
