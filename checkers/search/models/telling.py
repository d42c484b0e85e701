"""A model in words and numbers that a reader can redo by hand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from checkers.kernel.canonical import monomial_term, polynomial
from checkers.kernel.certificate import MALFORMED, Rejected
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import literal_integer
from checkers.kernel.models import OUTCOME, Interpreter, Model, Place, Value, argument, refolded
from checkers.kernel.obligations import Obligation
from checkers.kernel.refutation import context_of, demands, failure, up_to_horizon
from checkers.language.terms import ONE, ZERO, Symbol, Term, binds, conj, conjuncts, negate, num, subterms, var
from checkers.numeric.space import closed_value

_MOST_NAMED, _LONGEST_NAMED = 6, 40


class Telling(Interpreter):
    """Works the model out once more, and notes what that reads."""

    def __init__(self, obligation: Obligation, model: Model) -> None:
        super().__init__(model, context_of(obligation).meanings)
        self.demanded = demands(obligation)
        self.claim = negate(self.demanded[-1])
        self.read: dict[Term, set[tuple[int | None, ...]]] = {}  # the integer arguments of each name, where fixed
        failure(self, self.demanded)
        self.place = self._failing_outcome()

    def given(self, name: Term, args: Sequence[Term], outcome: int) -> Value:
        sorts = [p.op for p in name.args for _ in range(self.width(p))]
        indices = tuple(literal_integer(a) for a, sort in zip(args, sorts, strict=False) if sort == "int")
        self.read.setdefault(name, set()).add(indices)
        return super().given(name, args, outcome)

    def _failing_outcome(self) -> Place:
        demanded = up_to_horizon(self.demanded, self.model, self.meanings.signature)
        breaks = partial(self.one, conj(*(t for t in demanded if t.random)))
        found = [
            (truth_at(f, {})[0], at) for p, (f, at) in self.outcomes(lambda o: (breaks(o), o), Place()) if p != ZERO
        ]
        return next(at for wanted in (True, None) for holds, at in found if holds is wanted)

    def _here(self, term: Term) -> Value:
        """Its value at the outcome where the claim fails. Entries that play no part are at their first value."""
        drawn = dict(self.place.draws)
        return next(self.outcomes(partial(self.value, term), self.place, lambda entry: entry not in drawn))[1]

    def sides(self, written: tuple[Term, Term] | None) -> tuple[Term, Term] | None:
        is_numbers = written and written[0].sort == "number"
        return (self._here(written[0])[0], self._here(written[1])[0]) if written and is_numbers else None

    def broken_part(self, needs: Sequence[Term]) -> Term:
        """Of the parts of a condition as the author knows them, the one that fails, or else all."""
        parts = conjuncts(self.claim)
        pairs = zip(needs, parts, strict=True) if len(parts) == len(needs) else ()
        return next((need for need, part in pairs if truth_at(self._here(part)[0], {})[0] is False), conj(*needs))

    def remarks(self) -> str:
        """How to read the witness."""
        model, said = self.model, []
        if any(t.sort == "vector" for t in subterms(*self.demanded, *self.read)):
            said.append({1: "Vectors are on the line.", 2: "Vectors are in the plane."}.get(model.dimension, ""))
        if any(self._is_on_outcomes(name) for name in self.read):
            said.append(f"There are {len(model.chances)} outcomes, and a list in [ ] has the value at each.")
        if model.continued:
            names = " and ".join(sequence.value.name for sequence in model.continued)
            said.append(f"Later terms of {names} follow the hypotheses with equality.")
        return " ".join(filter(None, said))

    def _is_on_outcomes(self, name: Term) -> bool:
        return name.random and self.meanings.signature.kind(name) != "source"

    def witness(self) -> dict[str, str]:
        values = self.model.values
        shown = {v.value: _point(value) for v, value in values.items() if v.is_variable and "#" not in v.value}
        shown = dict(sorted(shown.items()))
        if any(self._is_on_outcomes(name) for name in self.read):
            shown["probabilities"] = _listed(map(str, self.model.chances))
        for name in (name for name in list(self.read) if name.op == "app"):
            shown |= dict(self._described(name))
        for entry, x in sorted(self.place.draws, key=str):
            shown |= {"outcome": str(x.value + 1)} if entry == OUTCOME else {str(entry): str(x)}
        return shown | dict(list(self._named_values())[:_MOST_NAMED])

    def _named_values(self) -> Iterator[tuple[str, str]]:
        """The defined names in the claim."""
        for term in subterms(self.claim, enter=lambda t: not binds(t)):
            is_defined = self.meanings.signature.kind(term) in ("definition", "recurrence")
            if is_defined and not term.is_formula:
                with suppress(Rejected, *MALFORMED):
                    if len(text := _point(self._here(term))) <= _LONGEST_NAMED:
                        yield str(term), text

    def _described(self, name: Term) -> Iterator[tuple[str, str]]:
        symbol: Symbol = name.value
        if self.meanings.signature.kind(name) == "source":
            law: dict[Term, Term] = {}
            for x, p in zip(self.model.values[name], self.model.chances, strict=True):
                law[x] = law.get(x, ZERO) + p
            yield (
                f"each {symbol.name}",
                " or ".join(str(x) + f" (probability {p})" * (p != ONE) for x, p in law.items()),
            )
            return
        count = sum(p.op == "int" for p in symbol.parameters)
        fixed = sorted(tuple(i for i in index if i is not None) for index in self.read[name] if None not in index)
        if len(fixed) == len(self.read[name]):
            yield from (self._at(symbol, index) for index in fixed)
            return
        tests = (t for t in subterms(*self.model.values[name]) if t.op == "ite")
        cuts = sorted({int(t.args[0].args[1].value) for t in tests})
        if not cuts or count > 1:
            yield self._at(symbol, [None] * count)
            return
        letter = next(self._letter(symbol, i) for i, p in enumerate(symbol.parameters) if p.op == "int")
        yield f"{self._at(symbol, [None])[0]} for {letter} <= {cuts[0]}", self._at(symbol, cuts[:1])[1]
        yield from (self._at(symbol, index) for index in product(range(cuts[0] + 1, cuts[-1] + 1)))
        yield f"{self._at(symbol, [None])[0]} for {letter} > {cuts[-1]}", self._at(symbol, [cuts[-1] + 1])[1]

    def _letter(self, symbol: Symbol, position: int) -> str:
        """A name for a parameter that no variable of the witness, and no earlier parameter, has."""
        own = symbol.parameters[position]
        taken = {v.value for v in self.model.values if v.is_variable}
        taken |= {self._letter(symbol, i) for i in range(position)}
        letters = [own.value] * (own.value.isalpha() and own.value != "i") + list(
            "tkijm" if own.op == "int" else "zuvws"
        )
        return next((letter for letter in letters if letter not in taken), "z" + "'" * (position + 1))

    def _at(self, symbol: Symbol, index: Sequence[int | None]) -> tuple[str, str]:
        """The name at these integer arguments, with letters for its other ones, and its value there."""
        rest, points = iter(index), []
        for position, p in enumerate(symbol.parameters):
            letter, fixed = self._letter(symbol, position), next(rest) if p.op == "int" else None
            letters = [letter] if self.width(p) == 1 else [f"{letter}{i + 1}" for i in range(self.width(p))]
            points.append(tuple(map(var, letters)) if fixed is None else (num(fixed),))
        args = {argument(i): x for i, x in enumerate(x for point in points for x in point)}
        found, width = [refolded(t, args) for t in self.model.values[symbol()]], self.width(symbol())
        each = [_point(tuple(found[i : i + width])) for i in range(0, len(found), width)]
        inside = ", ".join(map(_point, points))
        inside = inside[1:-1] if len(points) == 1 and len(points[0]) > 1 else inside
        return f"{symbol.name}({inside})" if points else symbol.name, _listed(each) if symbol.random else each[0]


def _listed(texts: Iterator[str] | Sequence[str]) -> str:
    return f"[{', '.join(texts)}]"


def _point(value: Value) -> str:
    texts = list(map(_tidy, value))
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _tidy(term: Term) -> str:
    """As one would write it: z^2/2 - z + 1."""
    if term.is_formula:
        return str(term) if term.free else str(bool(truth_at(term, {})[0])).lower()
    if not term.free:
        return str(closed_value(term))
    total = ZERO
    for monomial, c in sorted(polynomial(term).items(), key=lambda item: (-sum(n for _, n in item[0]), str(item[0]))):
        lead = c.numerator if total == ZERO else abs(c.numerator)
        own = monomial_term(monomial)
        part = (-own if lead == -1 and own != ONE else lead * own) / c.denominator
        total = total + part if c > 0 or total == ZERO else Term("sub", (total, part))
    return str(total)
