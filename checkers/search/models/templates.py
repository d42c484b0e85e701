"""A model of a given shape whose numbers are still unknown, and the scalar goal that finds them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, groupby

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.certificate import Goal, Rejected
from checkers.kernel.models import Interpreter, Model, Place, Value, argument, folded, refolded, with_range
from checkers.kernel.refutation import failure, reads_only_earlier, recurrence_in, unquantified
from checkers.kernel.signature import Meanings
from checkers.language.terms import FALSE, ONE, TRUE, ZERO, Symbol, Term, call, conj, conjuncts, le, negate, num, var
from checkers.search.budget import Budget
from checkers.search.models.shapes import Functions, Sequences, Shape, open_names
from checkers.search.models.universals import without_forall

Index = tuple[int, ...]
_FAR_INDEX, _LARGEST, _STEP_UNITS = 11, 50_000, 0.04


class Template(Interpreter):
    """Nothing here is trusted: the kernel works the finished model out again."""

    def __init__(self, shape: Shape, meanings: Meanings, budget: Budget, window: range = range(0)) -> None:
        """A table is constant on each side of the window. Without one, a forall over all integers is not read."""
        super().__init__(Model(shape.dimension, shape.law.chances), meanings)
        self.shape, self.budget, self.window = shape, budget, window
        self.variables: dict[Term, Value] = {}
        self.read: dict[tuple[Symbol, Index], str] = {}  # with its partition of the outcomes
        self.has_endless_range = False

    def _computed(self, term: Term, at: Place) -> Value | Term:
        if not self.budget.spend(_STEP_UNITS):
            raise Rejected("there is no work left")
        if term.op == "forall/2" and term.args[1].op == "int" and not with_range(term):
            self.has_endless_range = True
            some = [*range(self.window.start - 1, self.window.stop + 2), _FAR_INDEX] if self.window else []
            return conj(*(self.one(term.args[0], at.where(term.args[1], (num(k),))) for k in some))
        if term.op == "converges" and term.args[0].op == "integral":
            return TRUE
        found = super()._computed(term, at)
        return _easier(found) if isinstance(found, Term) else tuple(map(_easier, found))

    def are_equal(self, a: Value, b: Value) -> Term:
        """Unknowns are taken to differ, and then made to."""
        if a == b or all(canonical(x - y) == ZERO for x, y in zip(a, b, strict=True)):
            return TRUE
        self.needs.append(negate(super().are_equal(*sorted((a, b), key=str))))
        return FALSE

    def given(self, name: Term, args: Sequence[Term], outcome: int) -> Value:
        if name.is_variable:
            fixed = self.shape.integers.get(name)
            parts = tuple(var(f"{name.value}.{i}") for i in range(self.width(name)))
            self.variables[name] = (num(fixed),) if fixed is not None else parts if name.op == "vector" else (name,)
            return self.variables[name]
        indices, points = self._split(name.value, args)
        if self.shape.sequences != Sequences.TABLE:
            return self._entry(name.value, (), indices, points, outcome)
        if any(i.op != "num" or i.value.denominator != 1 for i in indices):
            raise Rejected("a table is read at no fixed index")
        low, high = (self.window[0], self.window[-1]) if self.window else (None, None)
        index = (int(i.value if low is None or high is None else min(max(i.value, low), high)) for i in indices)
        return self._entry(name.value, tuple(index), (), points, outcome)

    def _split(self, symbol: Symbol, args: Sequence[Term]) -> tuple[list[Term], list[Value]]:
        """The integer arguments, and the others."""
        rest = iter(args)
        grouped = [(p, tuple(next(rest) for _ in range(self.width(p)))) for p in symbol.parameters if args]
        return [x[0] for p, x in grouped if p.op == "int"], [x for p, x in grouped if p.op != "int"]

    def _entry(self, symbol: Symbol, index: Index, along: Sequence[Term], points: list[Value], outcome: int) -> Value:
        if (symbol, index) not in self.read:
            partitions, earlier = self.shape.law.partitions, sum(s.random for s, _ in self.read)
            last = len(partitions) - 1
            turn = min(max(index[0], 0), last) if index else last
            self.read[symbol, index] = partitions[turn if self.shape.law.is_adapted else earlier % len(partitions)]
        cell = outcome if self.meanings.signature.kind(symbol) == "source" else self.read[symbol, index][outcome]
        stem = f"{symbol.name}.{'.'.join(map(str, index))}.{cell}"
        if symbol.sort == "bool":
            first = points[0][0] if points else ZERO
            return (folded("le", first, var(stem)),)
        if symbol.sort == "int":
            return (var(stem, "int"),)
        growth = list(self._growth(along))
        basis = [g * b for g in growth for b in self._basis(points, symbol)]
        return tuple(
            sum((var(f"{stem}.{i}.{j}") * b for j, b in enumerate(basis)), ZERO) for i in range(self.width(symbol()))
        )

    def _growth(self, indices: Sequence[Term]) -> Iterator[Term]:
        if self.shape.sequences == Sequences.HALVING and indices:
            yield folded("pow", ONE / 2, sum(indices, ZERO))
        else:
            yield from [ONE, *indices] if self.shape.sequences == Sequences.ARITHMETIC else [ONE]

    def _basis(self, points: list[Value], symbol: Symbol) -> Iterator[Term]:
        """Functions of the points whose combinations make the family."""
        family, is_number = self.shape.functions, symbol.sort != "vector"
        coordinates, pairs = [x for point in points for x in point], list(combinations(points, 2))
        if family == Functions.CLIPPED and pairs:
            data = self.shape.data[symbol]
            slope = folded("max", -ONE, folded("min", points[data][0], ONE))
            others = (x for i, point in enumerate(points) for x in point if i != data)
            yield from (slope * x for x in others) if is_number else [slope]
            return
        yield from (ONE, *coordinates)
        if family == Functions.KINKED and is_number:
            yield from (folded("abs", x) for x in (*(point[0] for point in points), *(u[0] - v[0] for u, v in pairs)))
        elif family == Functions.KINKED_TWICE and is_number and points:
            yield from (folded("abs", points[-1][0] - 1), folded("abs", points[-1][0] + 1))
        elif is_number:
            yield from (x * y for u, v in pairs for x, y in zip(u, v, strict=False))
            yield from (folded("pow", x, num(2)) for x in coordinates if family == Functions.QUADRATIC)

    def finished(self, numbers: Mapping[Term, Term], demanded: Sequence[Term]) -> Model:
        """The model with these values for the unknowns, and 0 for any others."""

        def filled(term: Term) -> Term:
            rest = {v: ZERO for v in term.free if not v.value.startswith("#")}
            return refolded(term, {**rest, **numbers})

        values = {**self.variables, **{v: (v,) for v in numbers if "#" in v.value}}
        for symbol in open_names(demanded, self.meanings.signature):
            outcomes = range(len(self.model.chances) if symbol.random else 1)
            values[symbol()] = tuple(x for outcome in outcomes for x in self._formula(symbol, outcome))
        closed = {name: tuple(map(filled, value)) for name, value in values.items()}
        return replace(self.model, chances=tuple(map(filled, self.model.chances)), values=closed)

    def _formula(self, symbol: Symbol, outcome: int) -> Value:
        is_source = self.meanings.signature.kind(symbol) == "source"
        count = 0 if is_source else sum(map(self.width, symbol.parameters))
        indices, points = self._split(symbol, [argument(i) for i in range(count)])
        if self.shape.sequences != Sequences.TABLE:
            return self._entry(symbol, (), indices, points, outcome)

        def table(rows: list[Index], place: int) -> Value:
            if place == len(indices):
                return self._entry(symbol, rows[0], (), points, outcome)
            *earlier, (_, value) = [(i, table(list(g), place + 1)) for i, g in groupby(rows, lambda row: row[place])]
            for i, own in reversed(earlier):
                value = tuple(call("ite", le(indices[place], i), x, y) for x, y in zip(own, value, strict=True))
            return value

        return table(sorted(index for s, index in self.read if s == symbol) or [(0,) * len(indices)], 0)


def _easier(term: Term) -> Term:
    """The same for search, which does better with polynomials than with the roots that norms bring, or long sums."""

    def is_root(t: Term) -> bool:
        return t.op == "pow" and t.args[1].value == Fraction(1, 2)

    if term.op == "sum" and term.args[1] not in term.args[0].free:
        return canonical(term)
    if term.op == "integral" and _has_finite_ends(term):
        return _integrated(term)
    if is_root(term) and term.args[0].op == "pow" and term.args[0].args[1] == num(2):
        return call("abs", term.args[0].args[0])
    if term.op in ("le", "lt", "eq") and all(is_root(t) or (t.op == "num" and t.value >= 0) for t in term.args):
        squares = folded(term.op, *(t.args[0] if is_root(t) else t * t for t in term.args))
        is_norm = all(t.op == "num" or _is_sum_of_squares(t.args[0]) for t in term.args)
        return squares if is_norm else term
    return term


def _has_finite_ends(integral: Term) -> bool:
    return all(end.sort == "number" for end in integral.args[2:])


def _integrated(integral: Term) -> Term:
    """Its value, if the body is a polynomial."""
    body, x, low, high = integral.args
    total = ZERO
    for monomial, coefficient in polynomial(body).items():
        n, rest = dict(monomial).get(x, 0) + 1, monomial_term(f for f in monomial if f[0] != x)
        if x in rest.free:
            return integral
        total += coefficient / n * rest * (folded("pow", high, num(n)) - folded("pow", low, num(n)))
    return total


def _is_sum_of_squares(term: Term) -> bool:
    if term.op == "add":
        return all(map(_is_sum_of_squares, term.args))
    return (term.op == "pow" and term.args[1] == num(2)) or (term.op == "num" and term.value >= 0)


def continuable(demanded: Sequence[Term], meanings: Meanings) -> tuple[Term, ...]:
    """Sequences that each have a hypothesis to go on by, in an order in which they can be worked out."""
    names = meanings.signature
    rules = {}
    for hypothesis in demanded[:-1]:
        for t, _, term, rule in recurrence_in(hypothesis):
            own = term.value()
            if names.is_arbitrary(term.value) and own not in rules and reads_only_earlier(rule, t, term, (own,), names):
                rules[own] = t, term, rule
                break
    order: list[Term] = []
    while ready := [
        s
        for s, (t, term, rule) in rules.items()
        if s not in order
        and reads_only_earlier(rule, t, term, (*order, s, *(o for o in rules if o != s and o not in order)), names)
    ]:
        order.append(ready[0])
    return tuple(order)


def scalar_goal(shape: Shape, demanded: tuple[Term, ...], meanings: Meanings, budget: Budget) -> tuple[Template, Goal]:
    """A goal whose counterexamples are likely to be models."""
    template = Template(shape, meanings, budget)
    parts = failure(template, demanded)
    if template.has_endless_range:
        read = [i for _, index in template.read for i in index]
        window = range(min([0, *read]), max([1, *read]) + 2)
        template = Template(shape, meanings, budget, window)
        try:
            continued = continuable(demanded, meanings) if shape.sequences == Sequences.TABLE else ()
            template.model = replace(template.model, continued=continued, horizon=window[-2])
            parts = failure(template, demanded)
        except Rejected:
            template = Template(shape, meanings, budget, window)
            parts = failure(template, demanded)
    if sum(part.size for part in parts) > _LARGEST:
        raise Rejected("the model is too large to search")
    budget.spend(_STEP_UNITS / 2 * sum(t.size for t in conjuncts(*parts) if t.op == "forall/2"))
    *hypotheses, broken = (refolded(unquantified(part, without_forall), {}) for part in parts)
    return template, Goal.of(hypotheses, negate(broken))
