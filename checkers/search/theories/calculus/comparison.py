"""Claims about integrals with no closed form: compare the bodies, or a sum's terms with the body."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected, is_core
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.terms import ONE, ZERO, Term, abstracted, body_at, call, eq, extent, implies, le
from checkers.numeric.roots import linear_parts
from checkers.numeric.samples import difference
from checkers.search.atoms import RELATIONS, at, atoms, coefficient, lemma, replaced
from checkers.search.theories.calculus.integrals import IDENTITY_UNITS, Integral, converging
from checkers.search.theories.calculus.workings import MAIN_UNITS, Known, Stuck, Workings, first_of, has_calculus, need

Combination = Sequence[tuple[Term, Term]]  # coefficients and integrals over one range
_POINTWISE_UNITS = MAIN_UNITS / 2


def nonnegative(work: Workings, parts: Combination, op: str) -> Known:
    """That 0 is related by `op` to the combination, since it is to that of the bodies."""
    first = Integral(work, parts[0][1])
    x = first.x = work.fresh(first.x, *(t for part in parts for t in part))
    total = first.of(body := lower(sum((c * body_at(atom, x) for c, atom in parts), ZERO)))
    claim = call(op, 0, sum((c * atom for c, atom in parts), ZERO))
    pointwise = work.prove(call("forall/2", implies(extent(total, x), call(op, 0, body)), x), _POINTWISE_UNITS)
    linear = work.axiom("integral_linear", total, *(t for part in parts for t in part))
    if op == "eq":
        return work.derive(claim, linear, work.axiom("integral_linear", total))
    order = [work.prove(call(op, first.low, first.high))] if first.is_finite else []
    return work.derive(claim, linear, pointwise, lemma("integral_sign", total), *order)


def _linear(f: Term, unknowns: Sequence[Term]) -> tuple[list[tuple[Term, Term]], Term]:
    parts = [(coefficient(f, atom), atom) for atom in unknowns]
    if any(c is None or has_calculus(c) for c, _ in parts):
        raise Stuck
    rest = canonical(replaced(f, dict.fromkeys(unknowns, ZERO)))
    return [(lower(c), atom) for c, atom in parts if c], lower(rest)


def _told(work: Workings) -> list[Term]:
    return [h for h in work.hypotheses if h.op in RELATIONS and atoms(["integral"], h)]


def _concluded(work: Workings, claim: Term, *facts: Known) -> Known:
    """From these facts and what the hypotheses say of integrals."""
    facts = (*facts, *map(work.prove, _told(work)))
    unknowns = atoms(["integral", "sum", "series"], claim, *(fact.formula for fact in facts))
    return first_of(lambda: work.derive(claim, *facts), lambda: work.opaquely(claim, unknowns, facts, IDENTITY_UNITS))


def attempts(work: Workings, claim: Term) -> Iterator[Callable[[], Known]]:
    integrals = list({canonical(t): t for t in atoms(["integral"], claim)}.values())
    if not integrals or claim.op not in RELATIONS:
        return
    if len(integrals) == 1 and (totals := atoms(["sum", "series"], claim)):
        yield partial(_against_sum, work, claim, integrals[0], totals[0])
    if len({t.args[2:] for t in integrals}) == 1:
        yield partial(_over_one_range, work, claim, integrals)
    yield partial(_by_additivity, work, claim, integrals)
    if len(integrals) == 2 and claim.op == "eq":
        yield from (partial(_by_substitution, work, claim, *pair) for pair in permutations(integrals))
    if len(integrals) == 3 and claim.op != "eq":
        yield from (partial(_cauchy_schwarz, work, claim, *triple) for triple in permutations(integrals))
    yield partial(_by_signs, work, claim, integrals)


def _over_one_range(work: Workings, claim: Term, integrals: list[Term]) -> Known:
    """The rest of the claim is written as an integral too."""
    parts, rest = _linear(lower(difference(claim)), integrals)
    whole = Integral(work, integrals[0])

    def with_rest(c: Term = ZERO, other: Term | None = None, *facts: Known) -> Known:
        return _concluded(work, claim, nonnegative(work, [*parts, *[(c, other)] * bool(other)], claim.op), *facts)  # type: ignore[list-item]

    def with_area(area: Term) -> Known:
        other = Integral(work, whole.of(lower(derivative(area, whole.x))))
        return with_rest(ONE, other.atom, other.by_area(at(area, whole.x, other.x))[1])

    ways: list[Callable[[], Known]] = [with_rest] * (rest == ZERO)
    for h in _told(work) if rest != ZERO else ():
        with suppress(Rejected):
            [(c, other)], value = _linear(lower(difference(h)), atoms(["integral"], h)[:1])
            if other.args[2:] == whole.atom.args[2:] and value != ZERO:
                ways.append(partial(with_rest, whole.simplified(lower(-rest * c / value)), other))
    for end, side in ((whole.high, 1), (whole.low, -1)):
        if end.is_variable and end in rest.free and is_core(rest):
            ways.append(partial(with_area, lower(side * at(rest, end, whole.x))))
    if whole.is_finite and rest != ZERO:
        height = whole.simplified(lower(rest / (whole.high - whole.low)))
        ways.append(partial(with_area, height * whole.x))
    return first_of(*ways, with_rest)


def _by_signs(work: Workings, claim: Term, integrals: list[Term]) -> Known:
    return _concluded(work, claim, *_signs(work, integrals))


def _signs(work: Workings, integrals: Sequence[Term]) -> Iterator[Known]:
    for atom in integrals:
        with suppress(Rejected):
            yield first_of(*(partial(nonnegative, work, [(c, atom)], op) for op in ("lt", "le") for c in (ONE, -ONE)))


def _by_additivity(work: Workings, claim: Term, integrals: list[Term]) -> Known:
    """Integrals of one body over ranges that share an end."""
    facts, pieces = [], []
    for whole, other in permutations(dict.fromkeys([*integrals, *atoms(["integral"], *_told(work))]), 2):
        (a, b), (c, d), made = whole.args[2:], other.args[2:], Integral(work, whole)
        if canonical(made.f) != canonical(lower(body_at(other, made.x))):
            continue
        with suppress(Rejected):
            if (a, b) == (d, c):
                facts.append(work.axiom("integral_reversed", abstracted(made.f, made.x), a, b))
            elif (a == c) != (b == d) and (middle := d if a == c else c).sort == "number":
                piece = made.of(made.f, middle, b) if a == c else made.of(made.f, a, middle)
                exist = [work.prove(converging(t)) for t in (piece, other)]
                facts.append(work.derive(eq(whole, piece + other), lemma("integral_split", whole, middle), *exist))
                pieces.append(piece)
    need(facts)
    return first_of(
        lambda: work.derive(claim, *facts), lambda: _concluded(work, claim, *facts, *_signs(work, pieces + integrals))
    )


def _by_substitution(work: Workings, claim: Term, old: Term, new: Term) -> Known:
    """The change of variable is an argument in the second body, or the affine map between the ranges."""
    made = Integral(work, new)
    y, changes = made.x, [a for t in atoms(["app"], made.f) for a in t.args if made.x in a.free and a != made.x]
    if made.is_finite and all(end.sort == "number" for end in old.args[2:]):
        changes.append(old.args[2] + (y - made.low) * (old.args[3] - old.args[2]) / (made.high - made.low))

    def attempt(change: Term) -> Known:
        slope = linear_parts(lower(change), y)
        image = made.of(body_at(old, change) * derivative(change, y))
        fact = work.axiom("integral_substitution", old, image, abstracted(change, y))
        scale = slope[0] if slope else ONE
        return _concluded(work, claim, fact, work.axiom("integral_linear", image, scale, new))

    return first_of(*(partial(attempt, lower(change)) for change in changes))


def _cauchy_schwarz(work: Workings, claim: Term, mixed: Term, first: Term, second: Term) -> Known:
    """first - 2*t*mixed + t^2*second is negative for no t, so its discriminant is not positive."""
    need(mixed.args[2:] == first.args[2:] == second.args[2:])
    t = work.fresh(mixed.args[1], claim)
    m, a, b = (body_at(atom, t) for atom in (mixed, first, second))
    need(canonical(lower(m * m)) == canonical(lower(a * b)))
    each = nonnegative(work, [(ONE, first), (-2 * t, mixed), (t * t, second)], "le")
    points = (mixed / second, (first + 1) / (2 * mixed))
    signs = [nonnegative(work, [(ONE, atom)], "le") for atom in (first, second)]
    facts = [*signs, *(work.instance(each, {t: point}) for point in points)]
    square = work.opaquely(le(mixed**2, first * second), [mixed, first, second], facts, MAIN_UNITS)
    return work.opaquely(claim, [mixed, first, second], [square, *signs], MAIN_UNITS)


def _against_sum(work: Workings, claim: Term, area: Term, total: Term) -> Known:
    """Each term against the body on a cell of length 1. One term at an end may be left over."""
    if (weight := coefficient(lower(difference(claim)), total)) is None or claim.op == "eq":
        raise Stuck
    side = "above" if work.sign(weight) > 0 else "below"
    made, (body, k, m, *last) = Integral(work, area), total.args

    def compared(first: Term, *rest: Term, peeled: str = "") -> Known:
        terms = abstracted(body, k), abstracted(made.f, made.x), made.low, first, *rest
        fact = work.axiom(f"{total.op}_{side}_integral", *terms, units=_POINTWISE_UNITS)
        if peeled == "sum_split":
            cut = work.axiom(peeled, total, m)
            return _concluded(
                work,
                claim,
                fact,
                cut,
                work.axiom("sum_first", call("sum", body, k, m, m)),
                work.axiom("sum_empty", call("sum", body, k, m + 1, m)),
            )
        return _concluded(work, claim, fact, *[work.axiom(peeled, total)] if peeled else [])

    if not last:
        return first_of(partial(compared, m), partial(compared, m + 1, peeled="sum_split"))
    need(made.is_finite)
    spare = literal_integer(canonical(lower(last[0] - m + 1 - (made.high - made.low))))
    if spare == 0:
        return compared(m, *last)
    need(spare == 1)
    return first_of(
        partial(compared, m + 1, *last, peeled="sum_first"), partial(compared, m, last[0] - 1, peeled="sum_last")
    )
