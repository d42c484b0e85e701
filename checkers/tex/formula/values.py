"""Expressions as claim-language text, with no more brackets than they need."""

from dataclasses import dataclass
from enum import IntEnum

from checkers.tex.formula.nodes import Unreadable


class Binding(IntEnum):
    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


@dataclass(frozen=True)
class Value:
    """`is_nonnegative` says that its form alone shows it to be so."""

    text: str
    binding: Binding = Binding.ATOM
    is_vector: bool = False
    is_nonnegative: bool = False

    def within(self, binding: Binding) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def number(self) -> str:
        if self.is_vector:
            raise Unreadable(f"{self.text} is a vector where a number is needed.")
        return self.text


def numeral(digits: str) -> Value:
    whole, point, fraction = digits.partition(".")
    return Value((whole.lstrip("0") or "0") + point + fraction, is_nonnegative=True)


def call(name: str, *arguments: Value) -> Value:
    is_nonnegative = name in ("exp", "sqrt", "abs", "factorial", "binomial", "cosh")
    is_nonnegative |= name in ("min", "max") and (all if name == "min" else any)(a.is_nonnegative for a in arguments)
    return Value(f"{name}({', '.join(a.number for a in arguments)})", is_nonnegative=is_nonnegative)


def added(left: Value, sign: str, right: Value) -> Value:
    is_nonnegative = sign == "+" and left.is_nonnegative and right.is_nonnegative
    text = f"{left.text} {sign} {right.within(Binding.PRODUCT)}"
    return Value(text, Binding.SUM, left.is_vector or right.is_vector, is_nonnegative)


def negated(value: Value) -> Value:
    return Value(f"-{value.within(Binding.PRODUCT)}", Binding.SUM, value.is_vector)


def multiplied(left: Value, right: Value) -> Value:
    if left.is_vector and right.is_vector:
        raise Unreadable(f"{left.text} and {right.text} are both vectors, so their product is not known.")
    text = f"{left.within(Binding.PRODUCT)}*{right.within(Binding.POWER)}"
    return Value(text, Binding.PRODUCT, left.is_vector or right.is_vector, left.is_nonnegative and right.is_nonnegative)


def divided(top: Value, bottom: Value) -> Value:
    divisor = bottom.number if bottom.binding >= Binding.POWER else f"({bottom.number})"
    is_nonnegative = top.is_nonnegative and bottom.is_nonnegative
    return Value(f"{top.within(Binding.PRODUCT)}/{divisor}", Binding.PRODUCT, top.is_vector, is_nonnegative)


def raised(base: Value, exponent: Value) -> Value:
    if base.text == "e":
        return call("exp", exponent)
    is_even = exponent.number.isdigit() and exponent.text[-1] in "02468"
    text = f"{base.number if base.binding == Binding.ATOM else f'({base.number})'}^{exponent.within(Binding.ATOM)}"
    return Value(text, Binding.POWER, is_nonnegative=is_even or base.is_nonnegative)
