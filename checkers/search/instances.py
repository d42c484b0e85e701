"""Chooses lemmas for z3: a few for each atom at the start, then those that a spurious model breaks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations

from flint import arb, ctx

from checkers.kernel.canonical import canonical, polynomial
from checkers.kernel.certificate import Lemma
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Span, Undecided
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.numbers import from_flint
from checkers.language.operators import OPERATORS
from checkers.language.terms import BINDERS, ONE, ZERO, Term, call, num
from checkers.search.atoms import atoms, free_subterms, function_atoms, lemma

_MAX_ROOT = 8
_MAX_PAIRED = 8
_MAX_POINT = 1 << 12


def exact_value(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


@lru_cache(maxsize=1 << 10)
def constant_bounds(term: Term, bits: int = 48) -> Lemma | None:
    """The exact value of a term without variables, or else an enclosure of it."""
    try:
        with ctx.workprec(bits + 32):
            evaluator = Evaluator({})
            value = evaluator.value(term)
            if not isinstance(value, Span):
                if value.height_bits() > 1 << 13:
                    return None
                if any(isinstance(v, Span) for v in evaluator.known.values()):
                    return lemma("enclosure", term, from_flint(value), from_flint(value))
                return lemma("exact", term, from_flint(value))
            ball = value.ball
        with ctx.workprec(bits):
            low, high = (+ball).lower(), (+ball).upper()
    except Undecided:
        return None
    if any(abs(int(end.man_exp()[1])) > 1 << 14 for end in (low, high)):
        return None
    return lemma("enclosure", term, exact_value(low), exact_value(high))


def first_lemmas(functions: Sequence[Term]) -> Iterator[Lemma]:
    yield from sign_lemmas(*functions)
    for atom in functions:
        match atom.op:
            case "exp":
                yield lemma("exp_positive", *atom.args)
            case "floor":
                yield lemma("floor_bounds", *atom.args)
            case "sin" | "cos":
                yield from (lemma("wave_bounds", *atom.args), lemma(f"{atom.op}_sign", *atom.args))
            case "pow":
                base, exponent = atom.args
                yield from (lemma("pow_sign", base, exponent), lemma("pow_beside_one", base, exponent))
                if (n := _root_index(atom)) is not None:
                    yield lemma("root_power", base, n)
            case "log" | "atan" | "factorial" | "binomial" | "pi":
                pass
            case _:  # a function that search knows only from the table of operators
                heads = (head.split() for head in OPERATORS[atom.op].axioms)
                yield from (lemma(name, *atom.args) for name, *letters in heads if len(letters) == len(atom.args))


def sign_lemmas(*terms: Term) -> list[Lemma]:
    """The signs of factorials, of binomials, and of powers whose exponents are integers."""
    facts = [lemma("factorial_positive", *t.args) for t in atoms(["factorial"], *terms)]
    facts += [lemma("binomial_sign", *t.args) for t in atoms(["binomial"], *terms)]
    units = (t for t in atoms(["pow"], *terms) if t.args[0] in (ONE, -ONE) and is_integer(t.args[1]))
    halves = ((t.args[0], canonical(t.args[1] / 2)) for t in atoms(["pow"], *terms) if t.args[1].free)
    facts += [lemma("pow_even", a, n) for a, n in halves if is_integer(n) and (a.free or a == -ONE)]
    return facts + [lemma("pow_units", t.args[1]) for t in units]


def _root_index(power: Term) -> int | None:
    exponent = power.args[1]
    is_root = exponent.op == "num" and exponent.value.numerator == 1 and exponent.value.denominator <= _MAX_ROOT
    return int(exponent.value.denominator) if is_root else None


def _multiple(a: Term, b: Term) -> Fraction | None:
    """The number r with a = r*b."""
    p, q = polynomial(a), polynomial(b)
    ratios = {p[m] / q[m] for m in p} if p.keys() == q.keys() else set()
    return ratios.pop() if len(ratios) == 1 else None


def _near(value: Fraction) -> Fraction:
    """A simple rational close to the value."""
    if value.denominator <= 1 << 20 or not value:
        return value
    scale = Fraction(2) ** (20 - abs(value.numerator).bit_length() + value.denominator.bit_length())
    return round(value * scale) / scale


def _log(value: Fraction) -> float:
    return math.log(value.numerator) - math.log(value.denominator)


class Critic:
    """Finds what is wrong with one model of a relaxed goal."""

    def __init__(self, terms: Iterable[Term], functions: list[Term], model: Mapping[Term, Fraction]) -> None:
        self.terms, self.atoms, self.model = list(terms), functions, model

    def value(self, term: Term) -> Fraction:
        total = Fraction(0)
        for monomial, coefficient in polynomial(term).items():
            total += coefficient * math.prod(self._atom_value(atom) ** power for atom, power in monomial)
        return total

    def _atom_value(self, atom: Term) -> Fraction:
        if atom in self.model:
            return self.model[atom]
        if atom.op == "abs":
            return abs(self.value(atom.args[0]))
        if atom.op in ("min", "max"):
            return (min if atom.op == "min" else max)(map(self.value, atom.args))
        return 1 / divisor if atom.op == "div" and (divisor := self.value(atom.args[1])) else Fraction(0)

    def _of(self, op: str) -> list[Term]:
        return [atom for atom in self.atoms if atom.op == op]

    def structural(self) -> Iterator[Lemma]:
        """Lemmas that need no new point: signs, order, and the laws of each function."""
        yield from self._integers()
        yield from self._congruences()
        for op in ("exp", "log", "atan"):
            for a, b in permutations(self._of(op), 2):
                x, y = self.value(a.args[0]), self.value(b.args[0])
                if x < y and self.value(a) >= self.value(b):
                    yield lemma("atan_slope" if op == "atan" else f"{op}_order", a.args[0], b.args[0])
        yield from self._exponentials()
        yield from self._logarithms()
        yield from self._powers()
        for atom in self._of("atan"):
            yield from (lemma("atan_bounds", *atom.args), lemma("atan_zero"))
            yield from (lemma("atan_slope", 0, *atom.args), lemma("atan_slope", *atom.args, 0))
        for atom in self._of("sin") + self._of("cos"):
            yield from (lemma("circle", *atom.args), lemma(f"{atom.op}_slope", *atom.args, 0))

    def constants(self) -> Iterator[Lemma]:
        yield from filter(None, (constant_bounds(atom) for atom in self.atoms if not atom.free))

    def _integers(self) -> Iterator[Lemma]:
        integers = [t for t in self.model if is_integer(t)]
        for n in integers:
            if self.model[n].denominator > 1:
                yield lemma("integer_gap", n - math.floor(self.model[n]))
        for m, n in permutations(integers[: 2 * _MAX_PAIRED], 2):
            if 0 < self.model[m] - self.model[n] < 1:
                yield lemma("integer_gap", m - n)
        for atom in self._of("floor"):
            has_powers = any(t.op == "pow" and is_integer(t.args[1]) for t in free_subterms(*atom.args))
            for t in free_subterms(*atom.args):
                if t.op == "pow" and is_integer(t.args[0]) and is_integer(t.args[1]) and not is_integer(t):
                    yield lemma("pow_integer", *t.args)
                elif t.op in ("add", "mul") and not is_integer(t) and has_powers:
                    yield lemma("integer_sum", *t.args)

    def _congruences(self) -> Iterator[Lemma]:
        for a, b in combinations(self.atoms, 2):
            shared = 2 if a.op in BINDERS else 0
            is_alike = a.op == b.op == lower(a).op == lower(b).op and a.args[:shared] == b.args[:shared]
            if is_alike and self.value(a) != self.value(b):
                pairs = zip(a.args[shared:], b.args[shared:], strict=True)
                if all(self.value(x) == self.value(y) for x, y in pairs):
                    yield lemma("congruent", a, b)

    def _exponentials(self) -> Iterator[Lemma]:
        values = {atom.args[0]: self.value(atom) for atom in self._of("exp")}
        for a, v in values.items():
            x = self.value(a)
            if a.free and (v <= 1 + x or v * (1 - x) >= 1):
                yield from (lemma("exp_zero"), lemma("congruent", call("exp", a), call("exp", 0)))
                yield lemma("exp_tangent", a, 0) if v <= 1 + x else lemma("exp_order", a, 0)
            for log in self._of("log"):
                b, y = log.args[0], self.value(log)
                if a.free and b.free and (x < y, x > y) != (v < self.value(b), v > self.value(b)):
                    yield from (lemma("exp_log", b), lemma("exp_order", a, log), lemma("exp_order", log, a))
        exponents = [a for a in values if a != ZERO][:_MAX_PAIRED]
        for a, b in combinations_with_replacement(exponents, 2):
            total = canonical(a + b)
            if (total == ZERO or total in values) and values.get(total, 1) != values[a] * values[b]:
                yield from (lemma("exp_add", a, b), lemma("exp_zero"))

    def _logarithms(self) -> Iterator[Lemma]:
        values = {atom.args[0]: self.value(atom) for atom in self._of("log")}
        for a, v in values.items():
            x = self.value(a)
            if x > 0 and (v >= x - 1 or (x >= 1 and v <= 0)):
                yield from (lemma("log_one"), lemma("congruent", call("log", a), call("log", 1)))
                yield lemma("log_tangent", a, 1) if v >= x - 1 else lemma("log_order", 1, a)
            if a.op == "exp":
                yield lemma("log_exp", *a.args)
            elif a.op == "pow":
                yield lemma("log_pow", *a.args)
        for a, b in combinations_with_replacement([a for a in values if a != ONE][:_MAX_PAIRED], 2):
            product = canonical(a * b)
            if product in values and values[product] != values[a] + values[b]:
                yield lemma("log_mul", a, b)

    def _powers(self) -> Iterator[Lemma]:
        powers = self._of("pow")
        for p, q in permutations(powers, 2):
            (a, b), (c, d) = p.args, q.args
            if a == c and literal_integer(canonical(d - b)) == 1:
                yield from (lemma("pow_next", a, b), lemma("pow_exp", a, b), lemma("pow_exp", a, d))
            if a == c and self.value(b) <= self.value(d):
                if (self.value(p) - self.value(q)) * (self.value(a) - 1) > 0:
                    yield lemma("pow_exponent_order", a, b, d)
                elif self.value(b) + 1 <= self.value(d) and self.value(p) * self.value(a) > self.value(q):
                    yield from (lemma("pow_exponent_order", a, b + 1, d), lemma("pow_next", a, b))
            if b == d and self.value(a) < self.value(c) and self.value(p) >= self.value(q):
                yield lemma("pow_order", a, c, b)
        for p in powers:
            if _root_index(p) is None and (self.value(p) - 1) * (self.value(p.args[0]) - 1) <= 0:
                yield from (lemma("pow_exponent_order", p.args[0], 0, p.args[1]), lemma("pow_exp", 1, p.args[1]))

    def products(self) -> Iterator[Lemma]:
        """Lemmas that bring in new atoms: powers as exponentials, and products and quotients of exponentials."""
        for atom in self._of("pow"):
            if _root_index(atom) is None:
                yield lemma("pow_exp", *atom.args)
        for atom in self._of("exp"):
            if atom.free and self.value(atom) * (1 - self.value(atom.args[0])) > 1:
                yield from (lemma("exp_zero"), lemma("exp_tangent", 0, *atom.args))
        for atom in self._of("log"):
            if atom.free and (x := self.value(atom.args[0])) > 0 and self.value(atom) * x <= x - 1:
                yield from (lemma("log_one"), lemma("log_tangent", 1, *atom.args))
        written = [a.args[0] for a in function_atoms(self.terms) if a.op == "exp" and a.free]
        if len(written) <= 3:
            for a, b in combinations(written, 2):
                ratio = _multiple(a, b)
                if ratio is not None and abs(ratio) < 1:
                    a, b = b, a
                yield lemma("exp_add", canonical(a - b), b)

    def pointwise(self) -> Iterator[Lemma]:
        """Bounds and tangents at the model's own point."""
        for atom in self.atoms:
            if atom.free and atom.op in ("exp", "log", "sin", "cos", "atan"):
                a, v = atom.args[0], self.value(atom)
                x = _near(self.value(a))
                if atom.op == "log" and x > 0 and abs(v - Fraction(_log(x))) > Fraction(1, 10**5):
                    yield from (lemma("log_order", a, x), lemma("log_order", x, a), lemma("log_tangent", a, x))
                elif atom.op == "exp" and v > 0 and abs(x - Fraction(_log(v))) > Fraction(1, 10**5):
                    x = max(min(x, Fraction(_MAX_POINT)), Fraction(-_MAX_POINT))
                    yield from (lemma("exp_order", a, x), lemma("exp_order", x, a))
                    if _log(v) < x:
                        yield lemma("exp_tangent", a, x)
                elif atom.op not in ("exp", "log"):
                    yield from (lemma(f"{atom.op}_slope", a, x), lemma(f"{atom.op}_slope", x, a))
                else:
                    continue
                if bounds := constant_bounds(lower(call(atom.op, num(x)))):
                    yield bounds
