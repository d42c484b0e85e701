"""Expresses neighbouring sums, factorials and powers by the least of them, so that they can cancel."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.terms import BINDERS, ONE, ZERO, Term, call, num
from checkers.search import tuned
from checkers.search.atoms import at, atoms, factors, lemma, quotient, replaced
from checkers.search.discrete.stepping import joined, peel
from checkers.search.instances import constant_bounds


class Unfolded(NamedTuple):
    """Terms equal to the given ones by the lemmas, which are in the order that the `algebra` rule needs."""

    terms: list[Term]
    lemmas: list[Lemma]


Pass = Callable[[Sequence[Term], list[Lemma]], list[Term]]


def unfolded(terms: Sequence[Term], passes: Sequence[Pass] = ()) -> Unfolded:
    lemmas: list[Lemma] = []
    for rewrite in passes or (short_sums, neighbouring_sums, binomials, known_values, neighbours):
        used: list[Lemma] = []
        terms = rewrite(terms, used)
        lemmas = used + lemmas
    return Unfolded(list(terms), list(dict.fromkeys(lemmas)))


def ratio(term: Term, k: Term, step: int = 0) -> tuple[Term, list[Lemma]]:
    """The term at k + step + 1 over the term at k + step."""
    (after, before), lemmas = unfolded([at(term, k, k + (step + 1)), at(term, k, k + step)])
    table = {}
    parts = factors(before, -1, factors(after))
    new, old = ([t for t, power in parts.items() if side * power > 0] for side in (1, -1))
    for a in (a for a in new if a.op in ("exp", "pow") and k in a.args[-1].free):
        b = next((b for b in old if b.op == a.op and b.args[:-1] == a.args[:-1]), None)
        if b is not None and k in b.free and (a.op == "exp" or k not in a.args[0].free):
            old.remove(b)
            rise = canonical(a.args[-1] - b.args[-1])
            table[a] = b * a.with_args([*a.args[:-1], rise])
            lemmas = [*lemmas, lemma(f"{a.op}_add", *b.args, rise)]
    for a in (a for a in new if a.op == "pow" and a.args[1].free and k in a.free - a.args[1].free):
        if (b := next((b for b in old if b.op == "pow" and b.args[1] == a.args[1]), None)) is not None:
            rise = quotient(a.args[0], b.args[0])
            table[a] = b * rise ** a.args[1]
            lemmas = [*lemmas, lemma("pow_mul", b.args[0], rise, a.args[1])]
    return ZERO if factors(after).get(ZERO, 0) > 0 else quotient(replaced(after, table), before), lemmas


def _peeled(total: Term, count: int, lemmas: list[Lemma]) -> tuple[Term, Term]:
    """The sum or product without its last few terms, and those terms."""
    steps = []
    for _ in range(count):
        steps.append(step := peel(total))
        total = step.rest
    lemmas += (step.lemma for step in reversed(steps))
    return total, reduce(partial(joined, total), (s.term for s in reversed(steps)), ONE if total.op == "prod" else ZERO)


def short_sums(terms: Sequence[Term], lemmas: list[Lemma]) -> list[Term]:
    """Write out each sum or product that has variables and a known, small number of terms."""
    table = {}
    for total in atoms(["sum", "prod"], *terms):
        count = literal_integer(canonical(total.args[3] - total.args[2] + 1))
        if count is not None and count <= (tuned.MAX_WRITTEN_TERMS if total.free else 0) and is_integer(total.args[3]):
            steps: list[Lemma] = []
            empty, table[total] = _peeled(total, max(count, 0), steps)
            lemmas += [lemma("sum_empty", empty), *steps]
    return [replaced(t, table) for t in terms]


def _family(term: Term) -> tuple[Hashable, Fraction]:
    """Terms of one family differ by an integer in their last argument."""
    parts = dict(polynomial(term.args[-1]))
    offset = parts.pop((), Fraction(0))
    others = term.args[:-1] if term.op in BINDERS else tuple(map(canonical, term.args[:-1]))
    return (term.op, others, polynomial_term(parts), offset % 1), offset


def _heights(members: list[Term]) -> dict[Term, int]:
    """How far each term lies above the least of its family."""
    families = {t: _family(t) for t in members}
    least: dict[Hashable, Fraction] = {}
    for family, offset in families.values():
        least[family] = min(offset, least.get(family, offset))
    heights = {t: int(offset - least[family]) for t, (family, offset) in families.items()}
    return {t: height for t, height in heights.items() if 0 < height <= tuned.MAX_WRITTEN_TERMS}


def neighbouring_sums(terms: Sequence[Term], lemmas: list[Lemma]) -> list[Term]:
    table = {}
    for total, height in _heights(atoms(["sum", "prod"], *terms)).items():
        base, rest = _peeled(total, height, lemmas)
        table[total] = joined(total, base, rest)
    return [replaced(t, table) for t in terms]


def binomials(terms: Sequence[Term], lemmas: list[Lemma]) -> list[Term]:
    table = {}
    for binomial in (t for t in atoms(["binomial"], *terms) if t.free):
        n, k = binomial.args
        table[binomial] = call("factorial", n) / (call("factorial", k) * call("factorial", canonical(n - k)))
        lemmas.append(lemma("binomial_factorials", n, k))
    return [replaced(t, table) for t in terms]


def known_values(terms: Sequence[Term], lemmas: list[Lemma]) -> list[Term]:
    table = {}
    for atom in atoms(["factorial", "binomial"], *terms):
        exact = None if canonical(atom).free else constant_bounds(canonical(atom))
        if exact and exact.name == "exact":
            lemmas.append(exact)
            table[atom] = exact.terms[1]
    return [replaced(t, table) for t in terms]


def neighbours(terms: Sequence[Term], lemmas: list[Lemma]) -> list[Term]:
    """Factorials and powers."""
    heights = _heights([t for t in atoms(["factorial", "pow"], *terms) if t.args[-1].free])

    def visit(term: Term) -> Term:
        new = term if term.op in BINDERS else term.with_args(map(visit, term.args))
        if term not in heights:
            return new
        *base, top = new.args
        least = canonical(top - heights[term])
        result = new.with_args([*base, least])
        for step in range(heights[term]):
            if not base:
                lemmas.append(lemma("factorial_next", least + step))
            else:
                lemmas.append(
                    lemma("pow_next", *base, least + step)
                    if is_integer(top)
                    else lemma("pow_add", *base, least + step, 1)
                )
            result = (base[0] if base else canonical(least + num(step + 1))) * result
        return result

    return [lower(visit(t)) for t in terms]
