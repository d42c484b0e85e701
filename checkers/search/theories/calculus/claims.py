"""Proves a formula about integrals, limits, derivatives and suprema, by its form."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.kernel.signature import symbols_in
from checkers.language.terms import ZERO, Term, body_at, call, conj, conjuncts, eq, le, lt, negate
from checkers.search.atoms import RELATIONS, atoms, lemma
from checkers.search.theories.calculus import comparison, extrema, thresholds
from checkers.search.theories.calculus.extrema import Supremum
from checkers.search.theories.calculus.integrals import Integral, Value, converging, valued
from checkers.search.theories.calculus.laws import Limit, tending
from checkers.search.theories.calculus.limits import limits_in
from checkers.search.theories.calculus.quadrature import enclosed
from checkers.search.theories.calculus.workings import (
    MAIN_UNITS,
    SIDE_UNITS,
    VALUED,
    Known,
    Stuck,
    Undetermined,
    Workings,
    first_of,
    has_calculus,
    need,
)
from checkers.theories.limits import differentiated, paths

_TOLERANCES = [Fraction(1, 10**k) for k in (2, 4, 7, 12)]
_MOST_CASES = 4


def reason(work: Workings, formula: Term) -> Known:
    try:
        return first_of(partial(_unfolded, work, formula), partial(_by_form, work, formula))
    except Undetermined as doubt:
        case = lower(doubt.formula)
        is_own = case.free <= formula.free and case not in work.hypotheses and negate(case) not in work.hypotheses
        if not is_own or len(work.hypotheses) > len(work.context.hypotheses) + 2 * _MOST_CASES:
            raise
        return work.by_cases(case, formula)


def _unfolded(work: Workings, formula: Term) -> Known:
    """With the definitions written out, there and in the hypotheses about integrals and the like."""
    if (kernel := work.context.kernel) is None or formula.op in ("and", "implies"):
        raise Stuck
    signature = kernel.meanings.signature

    def written(f: Term) -> tuple[Term, Known]:
        names = [s() for s in symbols_in(*signature.beneath(f)) if signature.kind(s) == "definition"]
        need(names and any(map(has_calculus, signature.beneath(f))))
        same = work.about_names(lemma("written_out", f, *names))
        new = next((part.args[1] for part in conjuncts(same.formula) if part.op == "implies" and part.args[0] == f), f)
        need(new != f)
        return new, same

    (new, same), told = written(formula), []
    for h in work.hypotheses:
        with suppress(Rejected):
            told.append(work.derive(*written(h), work.prove(h)))
    return work.derive(formula, same, work.supposing(conj(), lambda inner: inner.prove(new, MAIN_UNITS), *told))


def _by_form(work: Workings, formula: Term) -> Known:
    op, args = formula.op, formula.args
    match op:
        case "and":
            return work.derive(formula, *(work.prove(part, MAIN_UNITS) for part in args))
        case "implies":
            return work.supposing(args[0], lambda inner: inner.prove(args[1], MAIN_UNITS))
        case "forall" | "forall/2":
            return work.everywhere(formula, lambda inner, _: work.prove(inner, MAIN_UNITS))
        case "or":
            ways = sorted(args, key=lambda way: _doubt(work, way))
            return work.derive(formula, first_of(*(partial(work.prove, way) for way in ways)))
        case "eventually":
            return thresholds.eventually(work, formula)
        case "tends":
            return _tends(work, formula)
        case "converges":
            return _convergence(work, args[0])
        case "not" if args[0].op != "eq":
            return _denial(work, args[0])
    return first_of(*_on_values(work, formula))


def _doubt(work: Workings, formula: Term) -> tuple[int, bool]:
    unknown = [part for part in conjuncts(formula) if canonical(part) not in work.known]
    return sum(map(has_calculus, unknown)), len(unknown) == len(conjuncts(formula))


def _denial(work: Workings, formula: Term) -> Known:
    op, args = formula.op, formula.args
    if op == "eventually":
        return thresholds.never(work, formula)
    if op == "converges":
        return work.derive(negate(formula), _divergence(work, args[0]))
    need(op in ("and", "or", "implies"))
    parts = [args[0], negate(args[1])] if op == "implies" else map(negate, args)
    return work.derive(negate(formula), work.prove(call("or" if op == "and" else "and", *parts), MAIN_UNITS))


def _tends(work: Workings, claim: Term) -> Known:
    x, wanted = work.fresh(claim.args[1], claim), claim.args[2]
    limits, f = limits_in(work, x), lower(body_at(claim, x))
    limit = limits.of(f)
    if limit.infinity or wanted.sort != "number" or canonical(limit.value) == canonical(wanted):
        return work.derive(claim, limit.known)
    same = lemma("tends_unique", limits.function(f), limit.value, wanted)
    return work.derive(claim, limit.known, same, work.prove(eq(limit.value, wanted), 3 * SIDE_UNITS))


def _along_paths(work: Workings, atom: Term) -> tuple[Term, list[tuple[Term, Limit]]]:
    t = work.fresh(atom.args[1], atom)
    bodies = [lower(body_at(atom, point)) for point in paths(atom, t)]
    return t, [(f, limits_in(work, t).of(f)) for f in bodies]


def _quotient(slope: Term, work: Workings) -> tuple[Known, Term]:
    fact = work.axiom("diff_quotient", slope)
    return fact, fact.formula.args[0].args[1]


def value(work: Workings, atom: Term) -> Value:
    """A closed form."""
    if atom.op == "integral":
        return Integral(work, atom).value()
    return work.once(("value", atom), partial({"sup": _of_sup, "diff": _of_slope}.get(atom.op, _of_limit), work, atom))


def _of_sup(work: Workings, atom: Term) -> Value:
    return Supremum(work, atom).value()


def _of_slope(work: Workings, atom: Term) -> Value:
    def by_formula() -> Value:
        return valued(work, atom, differentiated(atom)[0], work.axiom("diff_formula", atom))

    def by_quotient() -> Value:
        fact, limit = _quotient(atom, work)
        found, known = value(work, limit)
        return valued(work, atom, found, fact, known)

    return first_of(by_formula, by_quotient)


def _of_limit(work: Workings, atom: Term) -> Value:
    t, found = _along_paths(work, atom)
    need(not any(limit.infinity for _, limit in found))
    first = found[0][1].value
    facts = [work.prove(tending(f, t, first)) for f, _ in found]
    return first, work.derive(conj(converging(atom), eq(atom, first)), lemma("limit_value", atom, first), *facts)


def _convergence(work: Workings, atom: Term) -> Known:
    if atom.op in ("integral", "sup"):
        return (Integral(work, atom) if atom.op == "integral" else Supremum(work, atom)).convergence()
    need(atom.op in VALUED)
    return work.derive(converging(atom), value(work, atom)[1])


def _divergence(work: Workings, atom: Term) -> Known:
    if atom.op in ("integral", "sup"):
        return (Integral(work, atom) if atom.op == "integral" else Supremum(work, atom)).divergence()
    if atom.op == "diff":
        fact, quotient = _quotient(atom, work)
        return work.derive(negate(converging(atom)), fact, _divergence(work, quotient))
    need(atom.op in VALUED)
    t, found = _along_paths(work, atom)
    rules = [lemma("limit_value", atom, atom)]
    for f, limit in found:
        pair = (atom, ZERO) if limit.infinity else (limit.value, atom)
        rules.append(lemma("tends_unique", limits_in(work, t).function(f), *pair))
    facts = [limit.known for _, limit in found]
    if not any(limit.infinity for _, limit in found):
        facts.append(work.prove(negate(eq(found[0][1].value, found[-1][1].value))))
    return work.derive(negate(converging(atom)), *rules, *facts)


def resolved(work: Workings, term: Term, wholly: bool = True) -> tuple[Term, list[Known]]:
    """The term with closed forms for its atoms, and the equations or equivalences that lead there."""
    links = []
    for atom in atoms(VALUED, term):
        try:
            if atom in atoms(VALUED, term):
                term, link = work.replacing(term, atom, *value(work, atom))
                links.append(link)
        except Rejected as error:
            if wholly or isinstance(error, Undetermined):
                raise
    need(links and not (wholly and has_calculus(term)))
    return term, links


def _on_values(work: Workings, claim: Term) -> Iterator[Callable[[], Known]]:
    """A relation."""
    own = atoms(VALUED, claim)
    is_numeric = own and claim.op != "eq" and all(t.op == "integral" and not t.free and is_core(t) for t in own)
    if is_numeric:
        yield partial(_by_quadrature, work, claim, own, _TOLERANCES[:2])
    yield partial(_by_closed_forms, work, claim, True)
    if is_numeric:
        yield partial(_by_quadrature, work, claim, own, _TOLERANCES[1:])
    yield from comparison.attempts(work, claim)
    with suppress(Rejected):
        yield from extrema.attempts(work, claim)
    if len(own) > 1:
        yield partial(_by_closed_forms, work, claim, False)
    if claim.op == "eq":
        yield lambda: work.derive(claim, work.prove(conj(le(*claim.args), le(*claim.args[::-1]))))
    if claim.op == "not":
        a, b = claim.args[0].args
        yield lambda: work.derive(claim, first_of(partial(work.prove, lt(a, b)), partial(work.prove, lt(b, a))))


def _by_closed_forms(work: Workings, claim: Term, wholly: bool) -> Known:
    new, links = resolved(work, claim, wholly)
    return work.derive(claim, work.prove(new, 2 * MAIN_UNITS), *links)


def _by_quadrature(work: Workings, claim: Term, own: list[Term], tolerances: list[Fraction]) -> Known:
    for tolerance in tolerances:
        facts = [work.once(("enclosed", t, tolerance), partial(enclosed, work, t, tolerance)) for t in own]
        with suppress(Rejected):
            return work.opaquely(claim, own, facts, SIDE_UNITS)
        with suppress(Rejected):
            work.opaquely(negate(claim), own, facts, SIDE_UNITS)
            break
    return first_of()


def from_hypotheses(work: Workings, claim: Term) -> Known:
    """The claim, once the hypotheses have closed forms in them."""
    facts = []
    for h in (h for h in work.hypotheses if h.op in RELATIONS and atoms(VALUED, h)):
        with suppress(Rejected):
            new, links = resolved(work, h)
            facts.append(work.derive(new, work.prove(h), *links))
    need(facts)
    return work.supposing(conj(), lambda inner: inner.prove(claim, MAIN_UNITS), *facts)
