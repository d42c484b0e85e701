"""Puts a bound in place of a part of a formula, where every operation around that part keeps or reverses order."""

from collections.abc import Callable
from contextlib import suppress

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Lemma, Rejected, require
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, ONE, Term, call, conj, le, lt
from checkers.numeric.samples import difference
from checkers.search.atoms import lemma, replaced
from checkers.search.plans import SIDE, Plan, glue, have
from checkers.search.real.rewriting import branch_lemmas


class Comparison:
    """What becomes of terms when `old` grows to `new` (`side` 1) or shrinks to it (-1).

    `sign` guesses the sign of a term. The guesses that matter are kept in `needs`; from them and the lemmas, linear
    arithmetic orders each term and its image.
    """

    def __init__(self, old: Term, new: Term, side: int, sign: Callable[[Term], int | None]) -> None:
        self.old, self.new, self.side, self._sign = old, new, side, sign
        self.needs: dict[Term, None] = {}
        self.lemmas: dict[Lemma, None] = {}
        self._changes: dict[Term, int] = {}

    def image(self, term: Term) -> Term:
        return replaced(term, {self.old: self.new})

    def change(self, term: Term) -> int:
        """1 if the term rises, -1 if it falls, 0 if it has no such part. Raises Rejected if its form does not say."""
        if term not in self._changes:
            is_old = term == self.old or (term.op == self.old.op and canonical(term) == canonical(self.old))
            is_apart = not term.args or not self.old.free <= term.free
            self._changes[term] = self.side if is_old else 0 if is_apart else self._of_operation(term)
        return self._changes[term]

    def _of_operation(self, term: Term) -> int:
        require(term.op not in BINDERS or not self.old.is_variable, "the part lies inside a sum")
        changes = [] if term.op in BINDERS or term.op == "ite" else [self.change(a) for a in term.args]
        if not any(changes):
            require(term.op != "ite" or self.image(term) == term, "the part lies inside a case distinction")
            return 0
        a, b = term.args[0], term.args[-1]
        match term.op:
            case "add" | "min" | "max":
                self._use(
                    *(fact for t in (term, self.image(term)) if t.op == term.op != "add" for fact in branch_lemmas(t))
                )
                return _agreed(*changes)
            case "sub" | "neg":
                return _agreed(*changes[:-1], -changes[-1])
            case "mul":
                return self._of_product(a, changes[0], b, changes[1])
            case "div":
                return self._of_product(a, changes[0], ONE / b, changes[1] and self._of_base(b, changes[1], -ONE))
            case "pow":
                by_base = changes[0] and self._of_base(a, changes[0], b)
                return _agreed(by_base, changes[1] and self._of_exponent(self.image(a), b, changes[1]))
        return self._of_function(term, changes[0])

    def _of_function(self, term: Term, change: int) -> int:
        low, high = self._ends(term.args[0], change)
        match term.op:
            case "exp":
                self._use(lemma("exp_order", high, low))
            case "log":
                self.needs[lt(0, low)] = None
                self._use(lemma("log_order", high, low))
            case "atan":
                self._use(lemma("atan_slope", low, high))
            case "floor":
                gap = lower(call("floor", low) - call("floor", high))
                self._use(lemma("floor_bounds", low), lemma("floor_bounds", high), lemma("integer_gap", gap))
            case "abs":
                sign = _agreed(self._signed(low), self._signed(high))
                self._use(*(lemma("abs_positive" if sign > 0 else "abs_negative", end) for end in (low, high)))
                return sign * change
            case _:
                raise Rejected("the function is not monotone")
        return change

    def _of_product(self, a: Term, rise_a: int, b: Term, rise_b: int) -> int:
        """a'b' - ab is (a' - a)b + a'(b' - b)."""
        found = []
        for moving, rise, factor in ((a, rise_a, b), (b, rise_b, self.image(a))):
            if rise:
                sign = self._signed(factor)
                found.append(sign * rise)
                if factor.op != "num":
                    self._use(lemma("product_sign", difference(le(*self._ends(moving, rise))), sign * factor))
        return _agreed(*found)

    def _of_base(self, base: Term, change: int, exponent: Term) -> int:
        (low, high), sign = self._ends(base, change), self._signed(exponent)
        self.needs[le(0, low) if sign > 0 else lt(0, low)] = None
        self._use(lemma("pow_base_order", low, high, exponent))
        return sign * change

    def _of_exponent(self, base: Term, exponent: Term, change: int) -> int:
        sign = self._signed(base - 1)
        self.needs[lt(0, base)] = None
        self._use(lemma("pow_exponent_order", base, *self._ends(exponent, change)))
        return sign * change

    def _ends(self, term: Term, change: int) -> tuple[Term, Term]:
        return (term, self.image(term)) if change > 0 else (self.image(term), term)

    def _use(self, *lemmas: Lemma) -> None:
        self.lemmas |= dict.fromkeys(lemmas)

    def _signed(self, term: Term) -> int:
        if term.op == "num":
            return 1 if term.value >= 0 else -1
        sign = self._sign(term)
        require(sign is not None, "a factor changes sign")
        self.needs[le(term, 0) if sign == -1 else le(0, term)] = None
        return sign or 1

    def transfer(self, known: Term, proof: Plan) -> Plan:
        """From the formula `known` to the goal's claim, one being the other's image. `proof` orders `old` and `new`."""
        order = le(*(self.old, self.new)[:: self.side])
        needs = conj(*(need for need in map(lower, self.needs) if need.free or not truth_at(need, {})[0]))
        return have(order, proof, have(needs, SIDE, glue([known, order, needs], self.lemmas)))


def _agreed(*changes: int) -> int:
    require(len(found := set(changes) - {0}) <= 1, "the parts pull in different directions")
    return found.pop() if found else 0


def weakening(claim: Term, old: Term, new: Term, side: int, sign: Callable[[Term], int | None]) -> Comparison | None:
    """The comparison, if it makes the difference of the inequality's sides fall."""
    comparison = Comparison(old, new, side, sign)
    with suppress(Rejected):
        if comparison.change(difference(claim)) < 0:
            return comparison
    return None
