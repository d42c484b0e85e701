"""The scalars on which coefficients may depend, such as step sizes: exact arithmetic in them, and sample values."""

from collections.abc import Sequence
from functools import cached_property, reduce
from math import log

from flint import arb, fmpq, fmpq_mpoly

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.field import MAX_ATOMS, RING, Field, Ratio
from checkers.kernel.logic import is_opaque
from checkers.kernel.lowering import is_integer, lower
from checkers.language.numbers import from_flint
from checkers.language.terms import ONE, ORIGIN, ZERO, Term, call, eq, le, negate, num, substitute, subterms, var
from checkers.numeric.samples import Samples, difference
from checkers.search import strategy
from checkers.search.context import Context
from checkers.search.real.rewriting import factorised

_SIDE_UNITS = 40
_TINY, _HUGE = 1e-9, 1e30
_VARIED = 4
Point = list[fmpq]  # a value for each generator of the ring

NOUGHT, UNIT = (Ratio(RING.constant(k), RING.constant(1)) for k in (0, 1))


def is_root(term: Term) -> bool:
    return term.op == "pow" and term.args[1] == ONE / 2


def normed(term: Term) -> Term | None:
    """v, if the term is norm(v)."""
    square = term.args[0] if is_root(term) else term
    return square.args[0] if square is not term and square.op == "inner" and len(set(square.args)) == 1 else None


def is_size(term: Term) -> bool:
    """Whether it is a norm, or the square of one."""
    return normed(term) is not None or (term.op == "inner" and term.args[0] == term.args[1])


def is_atom(term: Term) -> bool:
    """Whether scalar reasoning takes it as a whole."""
    return term.is_variable or is_opaque(term) or normed(term) is not None


def atoms_in(*terms: Term) -> list[Term]:
    return [t for t in subterms(*terms, enter=lambda t: not is_atom(t)) if is_atom(t) and t != ORIGIN]


def _raised(base: Term, power: int) -> Term:
    """An even power of a norm would be lowered to an inner product, which is another atom."""
    return reduce(Term.__mul__, [base] * power) if normed(base) else base**power


class Naming:
    """A new variable for each norm, inner product, vector and opaque term, as it is written."""

    def __init__(self) -> None:
        self.names: dict[Term, Term] = {}
        self.legend: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if is_core(term) or term == ORIGIN:
            return ZERO if term == ORIGIN else term
        if not is_atom(term):
            return lower(term.with_args(map(self.of, term.args)))
        key = canonical(term)
        if term.op != "inner" and normed(term) is None and not is_atom(key):
            return self.of(key)
        if key not in self.names:
            self.names[key] = var(f"${len(self.names)}", "int" if is_integer(term) else "real")
            self.legend[self.names[key]] = term
        return self.names[key]

    def back(self, term: Term) -> Term:
        return lower(substitute(term, self.legend))


class Parameters:
    """Terms come in and go out as the goal has them. Inside, each atom is a variable."""

    def __init__(self, hypotheses: Sequence[Term], context: Context) -> None:
        self.hypotheses, self.context, self.naming = list(hypotheses), context, Naming()
        self.solved: list[tuple[Term, Term]] = []  # each in terms of those not solved for before it
        self.relations: list[Term] = []  # terms that vanish
        self.field = Field()
        self._holds: dict[Term, bool] = {}

    def assumed(self, *others: Term) -> tuple[Term, ...]:
        norms = (le(0, t) for t in atoms_in(*self.hypotheses, *others) if is_size(t))
        return tuple(map(self.naming.of, (*self.hypotheses, *norms)))

    def holds(self, formula: Term) -> bool:
        """Whether a quick proof shows it."""
        if formula not in self._holds:
            goal = Goal.of(self.assumed(formula), self.naming.of(formula))
            self._holds[formula] = bool(strategy.quick(goal, self.context.budget.part(_SIDE_UNITS)))
        return self._holds[formula]

    def size(self, term: Term) -> Term:
        """Its absolute value, without abs if its sign is known."""
        return next((s for s in (term, lower(-term)) if self.holds(le(0, s))), call("abs", term))

    def is_nonzero(self, value: Ratio) -> bool:
        return not value.top.is_zero() and all(self.holds(negate(eq(f, 0))) for f in self.factors(value.top))

    def learn(self, vanishing: Term) -> Term | None:
        """Compute modulo this equation from now on. Returns the form in which it is used, unless it says nothing."""
        top = self.ratio(vanishing).top
        if top.is_constant():
            return None
        inside = {v for atom in self.field.atoms if atom.args for v in atom.free}
        for atom in sorted(self.field.atoms, key=lambda t: (self.naming.back(t).op == "inner", self.index(t))):
            index = self.index(atom)
            if atom.is_variable and atom not in inside and top.degrees()[index] == 1:
                slope = Ratio.of(top.derivative(index), UNIT.top)
                if self.is_nonzero(slope):
                    value = self.term(Ratio.of(-top.subs({index: 0}), slope.top))
                    self.solved.append((self.naming.back(atom), value))
                    self._rebuild()
                    return eq(*self.solved[-1])
        self.relations.append(self.polynomial(top))
        self._rebuild()
        return eq(self.relations[-1], 0)

    def _rebuild(self) -> None:
        """Atoms keep their generators, so that values worked out earlier keep their meaning."""
        atoms, self.field = self.field.atoms, Field()
        for atom in atoms:
            self.field.atom(atom)
        for left, right in self.equations():
            self.field.learn(self.naming.of(left), self.naming.of(right))

    def equations(self) -> list[tuple[Term, Term]]:
        """In the order in which a `Field` must learn them."""
        return [*reversed(self.solved), *((relation, ZERO) for relation in self.relations)]

    def index(self, atom: Term) -> int:
        return MAX_ATOMS - 1 - self.field.atoms.index(atom)

    def ratio(self, term: Term) -> Ratio:
        return self.field.ratio(self.naming.of(term))

    def is_zero(self, value: Ratio) -> bool:
        return bool(value.top.is_zero() or (self.relations and self.field.reduced(value.top).is_zero()))

    def polynomial(self, p: fmpq_mpoly) -> Term:
        total = ZERO
        for powers, coefficient in p.terms():
            part = num(abs(from_flint(coefficient)))
            for atom, power in zip(self.field.atoms, reversed(powers), strict=False):
                part *= _raised(self.naming.back(atom), int(power)) if power else ONE
            total = total + part if coefficient > 0 else total - part
        return lower(total)

    def factors(self, p: fmpq_mpoly) -> list[Term]:
        return [self.polynomial(factor) for factor, _ in factorised(p)[1]]

    def term(self, value: Ratio) -> Term:
        """As a quotient of products."""
        (a, above), (b, below) = factorised(value.top), factorised(value.bottom)
        top, bottom = num(a / b), ONE
        for factor, power in above:
            top *= _raised(self.polynomial(factor), power)
        for factor, power in below:
            bottom *= _raised(self.polynomial(factor), power)
        return lower(top / bottom)


class Sampled:
    """Values of the parameters that meet their hypotheses, the best conditioned first."""

    def __init__(self, parameters: Parameters) -> None:
        self.atoms = list(parameters.field.atoms)
        self.hypotheses = parameters.assumed(*map(parameters.naming.back, self.atoms))
        names = frozenset[Term]().union(*(t.free for t in (*self.atoms, *self.hypotheses)))
        self.samples: Samples = parameters.context.shared.draw(self.hypotheses, names)

    @cached_property
    def points(self) -> list[Point]:
        columns = [self.samples.values(atom) for atom in self.atoms]
        relations = (h if h.op != "not" else h.args[0] for h in self.hypotheses if h.op != "eq")
        gaps = [self.samples.values(difference(h)) for h in relations if h.op in ("lt", "le", "eq") and h.free]
        # A gap that is 0 at every point says nothing of which points are good.
        spread = [column for column in (*columns, *gaps) if any(abs(v) > _TINY for v in column)]
        finite = [i for i in range(len(self.samples)) if all(column[i].is_finite() for column in columns)]
        finite.sort(key=lambda i: max((_extremity(column[i]) for column in spread), default=0))
        found = list(dict.fromkeys(tuple(float(column[i]) for column in reversed(columns)) for i in finite))
        unused = [fmpq(0)] * (MAX_ATOMS - len(columns))
        tame = (point for point in _varied_first(found) if sum(map(abs, point)) < _HUGE)
        return [[*unused, *(fmpq(*v.as_integer_ratio()) for v in point)] for point in tame]


def _varied_first(points: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """Points that share a value, as integers often do, would agree on a proof that holds for that value alone."""
    first: list[tuple[float, ...]] = []
    best = points[: max(_VARIED, len(points) // 2)]
    for _ in range(min(_VARIED, len(best))):
        shared = {p: sum(a == b for q in first for a, b in zip(p, q, strict=True)) for p in best if p not in first}
        first.append(min(shared, key=shared.__getitem__))
    return [*first, *(p for p in points if p not in first)]


def _extremity(value: arb) -> float:
    size = abs(float(value))
    return abs(log(size)) if _TINY < size < 1 / _TINY else -log(_TINY)


def value_at(ratio: Ratio, point: Point) -> float:
    """Raises ZeroDivisionError where it is undefined."""
    return float(ratio.top(*point) / ratio.bottom(*point))
