"""Reads sums, products and powers. Where notation allows two readings, it asks."""

from dataclasses import replace

from checkers.language.errors import InputError
from checkers.tex.formula import binders, chance, claims, enclosures, functions, shapes, symbols
from checkers.tex.formula import vocabulary as v
from checkers.tex.formula.context import Context
from checkers.tex.formula.layout import MAX_DEPTH
from checkers.tex.formula.nodes import Node, Nodes, Unreadable, has_sign, spelling
from checkers.tex.formula.values import Value, added, call, divided, multiplied, negated, numeral, raised

_EXPLANATIONS = {
    "line break": "Only a gap or a line break parts this from its neighbour, so the two may be one expression.",
    "!=": "!= may be a factorial before an equals sign. Write \\ne, or n! = 6.",
    ",": "A list is not a number.",
    "\\infty": "Infinity is not a number.",
    **dict.fromkeys((*v.OPENING, *v.CLOSING, *v.BARS), "A bracket or bar here has no partner."),
}


def _is_unknown_quantity(nodes: Nodes, at: int) -> bool:
    """An unknown macro is a quantity only where no operator or function could stand."""
    neighbours = nodes[max(at - 1, 0) : at] + nodes[at + 1 : at + 2]
    is_macro = nodes[at].sign[1:].isalpha() and nodes[at].sign not in (*v.OPERATIONS, *v.CLOSING, *v.NOT_QUANTITIES)
    return is_macro and nodes[at].sign[0] == "\\" and all(node.sign in ("+", "-", "/", "\\cdot") for node in neighbours)


class Reader(Context):
    def expression(self, nodes: Nodes) -> Value:
        if not nodes:
            raise Unreadable("An expression is missing.")
        if nodes[-1].sign == "\\dots":
            raise Unreadable("The dots leave the rest unsaid.")
        if has_sign(nodes, "\\dots") and not has_sign(nodes, ","):
            return self.quantity(nodes, "dots")
        sign = nodes[0].sign if nodes[0].sign in v.SIGNS and not nodes[0].has_scripts else ""
        total, at = self.product(nodes, len(sign))
        total = negated(total) if sign == "-" else total
        while at < len(nodes):
            if nodes[at].has_scripts:
                raise self.unknown(nodes[at])
            term, after = self.product(nodes, at + 1)
            self.check_alike(total, term)
            total, at = added(total, nodes[at].text, term), after
        return total

    def attempt(self, nodes: Nodes) -> Value | None:
        try:
            return self.expression(nodes)
        except Unreadable:
            return None

    def unknown(self, node: Node) -> Unreadable:
        doubt = ", or is a macro that is not defined" * node.sign[1:].isalpha()
        return Unreadable(
            _EXPLANATIONS.get(node.sign) or f"{self.quoted((node,))} has no counterpart in claims{doubt}."
        )

    def product(self, nodes: Nodes, start: int) -> tuple[Value, int]:
        """The term that starts here, and where it ends."""
        value, at = self.factor(nodes, start)
        while at < len(nodes) and nodes[at].sign not in v.SIGNS:
            last, operation = nodes[at - 1], nodes[at].sign
            is_written = operation in ("\\cdot", "*", "/") and not nodes[at].has_scripts
            if operation == "*" and self.notation.has(self.notation.functions, last):
                raise Unreadable("* beside a function may be a convolution.")
            factor, after = self.factor(nodes, at + is_written)
            if operation == "/":
                factor, after = self.denominator(factor, nodes, at, after)
                value = divided(value, factor)
            elif factor.is_vector and self.may_be_matrix(last):
                value = self.quantity(nodes[start:after], like=Value("", is_vector=True))
            elif not is_written and self.is_mixed_number(last, nodes[at]) and at == start + 1:
                value = added(value, "+", factor)
            else:
                value = multiplied(value, factor)
            at = after
        return value, at

    def denominator(self, value: Value, nodes: Nodes, slash: int, at: int) -> tuple[Value, int]:
        while at < len(nodes) and shapes.starts_factor(nodes[at]):
            question = self.quoted(nodes[slash : shapes.run_end(nodes, at)])
            if not self.choices.ask(question, "all in the denominator", "only the first factor in the denominator"):
                break
            factor, at = self.factor(nodes, at)
            value = multiplied(value, factor)
        return value, at

    def may_be_matrix(self, node: Node) -> bool:
        letters = shapes.symbols_in(node.inside) if node.kind == "fence" and node.text in "([" else [node]
        numbers = self.notation.numbers if self.notation.is_declared else self.notation.continuous
        return any(n.is_symbol and n.text[0].isupper() and self.name(n) not in numbers for n in letters)

    def is_mixed_number(self, whole: Node, fraction: Node) -> bool:
        digits = [spelling(part) for part in ((whole,), *fraction.args)]
        if fraction.text != "frac" or fraction.has_scripts or not all(map(str.isdigit, digits)):
            return False
        return not self.choices.ask(self.quoted((whole, fraction)), "a product", "a mixed number")

    def factor(self, nodes: Nodes, at: int) -> tuple[Value, int]:
        if at >= len(nodes):
            raise Unreadable("An operator lacks its second operand.")
        node = nodes[at]
        if node.sign in v.SIGNS and not node.has_scripts and not has_sign(nodes[at + 1 : at + 2], *v.SIGNS):
            value, at = self.factor(nodes, at + 1)
            return negated(value) if node.text == "-" else value, at
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise InputError(f"The formula nests more than {MAX_DEPTH} operations deep, the limit.")
            value, at = self.operand(nodes, at)
        finally:
            self.depth -= 1
        if at < len(nodes) and nodes[at].sign == "!" and not has_sign(nodes[at + 1 : at + 2], "!"):
            return self.scripted(call("factorial", self.counts(value)), nodes[at]), at + 1
        if at < len(nodes) and nodes[at].sign == "\\%":
            return divided(value, numeral("100")), at + 1
        return value, at

    def operand(self, nodes: Nodes, at: int) -> tuple[Value, int]:
        node = nodes[at]
        if shapes.is_binder(node):
            return binders.binder(self, nodes, at)
        if node.kind == "function":
            return functions.applied(self, nodes, at)
        if node.sign in ("\\nabla", "\\partial") or shapes.is_derivative(node):
            return functions.derivative(self, nodes, at)
        if self.is_transposed(nodes, at):
            return enclosures.transposed(self, nodes, at)
        if kind := shapes.statistic(node, nodes[at + 1] if at + 1 < len(nodes) else None):
            return chance.statistic(self, kind, nodes, at)
        if node.is_symbol:
            return symbols.symbol(self, nodes, at)
        if self.is_compound_function(nodes[at : at + 2]):
            return self.quantity(nodes[at : at + 2]), at + 2
        if node.kind == "fence":
            return enclosures.fence(self, node), at + 1
        if node.kind == "number":
            self.check_number(nodes, at)
            return self.scripted(numeral(node.text), node), at + 1
        if node.kind == "table":
            return claims.cases(self, node), at + 1
        if node.sign == "\\{" and at + 2 == len(nodes) and nodes[-1].text == "array":
            return claims.cases(self, replace(nodes[-1], text="cases")), at + 2
        if node.sign == "\\#" and at + 1 < len(nodes):
            return self.quantity(nodes[at : at + 2], "count", numeral("1")), at + 2
        if node.kind == "group" and shapes.is_sum(node.inside):
            raise Unreadable(f"Braces leave no mark, so {self.quoted(nodes)} has two readings. Use brackets.")
        if node.kind == "group":
            return self.scripted(self.expression(node.inside), node), at + 1
        if node.kind == "command":
            return self.scripted(self.command(node), node), at + 1
        if _is_unknown_quantity(nodes, at):
            return self.scripted(self.quantity((replace(node, sup=()),)), replace(node, sub=())), at + 1
        raise self.unknown(node)

    def is_compound_function(self, pair: Nodes) -> bool:
        """Whether the second is the argument of the first, as in (f + g)(x)."""
        if len(pair) < 2 or not pair[1].is_fence("(") or not (pair[0].is_fence("(") or pair[0].kind == "command"):
            return False
        bare = [
            n
            for part in pair[0].args
            for n, after in shapes.followed(part)
            if n.is_symbol and not shapes.is_bracket(after)
        ]
        if not bare or pair[0].text in ("sqrt", "binom"):
            return False
        is_argument = shapes.is_argument_list(pair[1]) or (shapes.is_label(pair[1:]) and pair[1].inside[0].is_symbol)
        notation = self.notation
        return is_argument or any(
            notation.has(notation.functions, n) and not notation.has(notation.numbers, n) for n in bare
        )

    def check_number(self, nodes: Nodes, at: int) -> None:
        node, rest = nodes[at], nodes[at + 1 : at + 4]
        if rest and rest[0].kind == "number" and not node.has_scripts:
            raise Unreadable(f"{self.quoted(nodes[at : at + 2])} may be one number or two.")
        is_shaped = [n.text for n in rest[:2]] == ["e", "-"] and rest[-1].kind == "number"
        if is_shaped and rest[-1].start == node.end + len("e-") and not rest[-1].has_scripts:
            raise Unreadable(f"{self.quoted((node, *rest))} may be a power of ten. Write 10^{{-6}} or 2e - 1.")

    def is_transposed(self, nodes: Nodes, at: int) -> bool:
        node = nodes[at]
        if spelling(node.sup) != "T" or node.kind == "number" or node.text == "e":
            return shapes.is_transposed(node)
        inside = shapes.symbols_in(node.inside) if node.args else [node]
        if any(self.is_vector(n) or n.font == "bf" for n in inside):
            return True
        if not (
            nodes[at + 1 :]
            and (nodes[at + 1].is_symbol or shapes.is_bracket(nodes[at + 1]) or nodes[at + 1].sign == "\\nabla")
        ):
            return False
        return not self.choices.ask(self.quoted((node,)), "a power", "a transpose")

    def command(self, node: Node) -> Value:
        if node.text not in ("frac", "binom", "sqrt"):
            return self.quantity((replace(node, sup=(), sub=()),))
        first, *rest = map(self.expression, node.args)
        if node.text == "frac":
            return divided(first, rest[0])
        if node.text == "binom":
            return call("binomial", self.counts(first), self.counts(rest[0]))
        return raised(first, divided(numeral("1"), rest[0])) if rest else call("sqrt", first)

    def scripted(self, base: Value, node: Node) -> Value:
        """The base, raised to the node's superscript."""
        if node.sub or node.primes:
            raise self.unknown(node)
        return raised(base, self.expression(node.sup)) if node.sup else base
