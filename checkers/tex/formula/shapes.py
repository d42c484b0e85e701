"""Patterns that both the reader and the study of a document's notation look for."""

from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.nodes import Node, Nodes, has_relation, has_sign, lone, split_at, walk

_INDEX_LETTERS = frozenset({*"abdhijklmnpqrstuvHIJKLMNT", "ell", "tau"})


def is_bracket(node: Node | None) -> bool:
    return bool(node and node.is_fence("(", "["))


def is_sum(nodes: Nodes) -> bool:
    return has_sign(nodes[1:], "+", "-")


def is_needless(bracket: Node) -> bool:
    """Whether a product would have been written without this bracket, as for the (x) and (n/2) of f(x) and f(n/2)."""
    inside = bracket.inside
    if len(inside) == 1:
        return not (bracket.sup and (inside[0].sup or inside[0].kind == "command")) and inside[0].text != "frac"
    return not (bracket.sup or has_sign(inside, "+", "-") or any(n.sign in v.BINDERS for n in inside))


def is_argument_list(bracket: Node) -> bool:
    """Whether the bracket cannot be a factor."""
    inside = bracket.inside
    marks = has_sign(inside, ",", ";", "|", "\\|", "\\mid", "\\cup", "\\cap", "\\setminus") or has_relation(inside)
    return marks or all(node.kind == "sign" for node in inside)


def is_transposed(node: Node) -> bool:
    script = lone(node.sup)
    return bool(script and (script.sign == "\\top" or (script.text in ("T", "t") and script.font)))


def is_index(script: Nodes) -> bool:
    """Whether a subscript has the form of a position in a sequence: 0, t, t + 1, 2k."""
    for term in split_at(script, "+", "-"):
        letters = term[1:] if term and term[0].kind == "number" and term[0].text.isdigit() else term
        if len(letters) > 1 or not term or not all(n.is_plain(*_INDEX_LETTERS) and not n.font for n in letters):
            return False
    return not any(node.has_scripts for node in script)


def bracketed_script(node: Node) -> Nodes:
    """The i of x^{(i)}."""
    script = lone(node.sup)
    return script.inside if script and script.is_fence("(") and not script.has_scripts else ()


def statistic(node: Node, after: Node | None) -> str:
    """E, P, Var or indicator, if this symbol is that operator."""
    if node.kind == "number" and node.text == "1":
        return "indicator" if node.sub or (after and after.kind == "fence" and has_relation(after.inside)) else ""
    if not node.is_symbol or node.accents or node.primes:
        return ""
    if node.kind == "word":
        names = {"pr": "P", "prob": "P", "var": "Var", "indicator": "indicator"}
        return names.get(node.text.lower(), "") if node.font != "tt" else ""
    encloses = after is not None and after.is_fence("(", "[", "\\{")
    is_event = after is not None and encloses and has_relation(after.inside)
    if node.text == "E" and node.font != "cal":
        return "E" if node.font in ("bb", "op") or (after and encloses and (node.font or after.text == "[")) else ""
    if node.text == "P":
        return "P" if is_event or (encloses and node.font in ("bb", "op")) else ""
    if node.text == "V":
        return "Var" if encloses and node.font == "bb" else ""
    return "indicator" if node.text == "I" and (is_event or (node.font == "bb" and (encloses or node.sub))) else ""


def is_asymptotic(node: Node, after: Node | None) -> bool:
    is_name = node.text in ("O", "o", "Omega", "Theta", "poly", "polylog", "negl")
    return node.is_symbol and is_name and is_bracket(after)


def is_binder(node: Node) -> bool:
    if node.kind == "word":
        return node.text.lower().replace("_", "") in v.BINDER_WORDS
    return node.sign in v.BINDERS or (node.kind == "function" and node.text in ("min", "max") and bool(node.sub))


def index_symbols(binder: Node) -> list[Node]:
    """The symbols that a sum or a maximum runs over."""
    if binder.text in ("\\int", "\\iint", "\\iiint", "\\oint"):
        return []
    sides = split_at(split_at(binder.sub, "\\\\", ":")[0], *v.RELATIONS)
    subject = sides[1:-1] if len(sides) > 2 and sides[0][:1] and sides[0][0].kind == "number" else sides[:1]
    return [node for side in subject for node in side if node.kind == "letter"]


def indices_of(binder: Node) -> set[str]:
    return {node.text for node in index_symbols(binder)}


def mentions(nodes: Nodes, letters: set[str]) -> bool:
    """Whether one of the letters occurs free: before any sum or maximum that runs over it."""
    for node in nodes:
        if is_binder(node):
            letters = letters - indices_of(node)
        if node.kind == "letter" and node.text in letters:
            return True
        if letters and any(mentions(part, letters) for part in (*node.args, node.sub, node.sup)):
            return True
    return False


def symbols_in(nodes: Nodes) -> list[Node]:
    return [node for node in walk(nodes) if node.is_symbol]


def is_label(nodes: Nodes) -> bool:
    """Whether this is a mark such as (a), (2) or (*)."""
    node = lone(nodes)
    return bool(node and node.is_fence("(") and len(node.inside) == 1 and not (node.has_scripts or node.inside[0].args))


def followed(nodes: Nodes) -> list[tuple[Node, Node | None]]:
    return list(zip(nodes, (*nodes[1:], None), strict=False))


def starts_factor(node: Node) -> bool:
    return node.kind != "sign" or node.text in (*v.BINDERS, "\\nabla", "\\partial", "\\#")


def run_end(nodes: Nodes, at: int) -> int:
    """Where the factors that stand side by side from here end."""
    return next((end for end in range(at, len(nodes)) if not starts_factor(nodes[end])), len(nodes))


def term_end(nodes: Nodes, at: int) -> int:
    """Where the next + or - stands that parts two terms."""
    ends = (end for end in range(at + 1, len(nodes)) if nodes[end].sign in v.SIGNS)
    return next((end for end in ends if nodes[end - 1].sign not in v.OPERATIONS), len(nodes))


def is_derivative(node: Node) -> bool:
    if node.kind != "command" or node.text != "frac" or not all(node.args):
        return False
    top, bottom = node.args
    return top[0].text == bottom[0].text in ("d", "\\partial") and len(bottom) > 1 and bottom[1].is_symbol
