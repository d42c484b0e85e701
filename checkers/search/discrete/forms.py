"""Views of a term that the discrete moves share: its atoms, its factors, and what is plainly true of them."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Lemma
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.language.terms import BINDERS, ONE, Term, fresh, num, substitute
from checkers.search.hints import free_subterms, lemma

DISCRETE = BINDERS | {"factorial", "binomial"}
RELATIONS = ("lt", "le", "eq")

Factors = dict[Term, int]


def atoms(ops: Iterable[str], *terms: Term) -> list[Term]:
    """The subterms with one of these operations, outside any binder."""
    return [t for t in free_subterms(*terms) if t.op in ops]


def open_atoms(term: Term) -> list[Term]:
    """The sums, series and factorials that evaluation cannot replace by a number."""
    return [t for t in atoms(DISCRETE, term) if t.free or t.op == "series"]


def at(term: Term, v: Term, value: Term) -> Term:
    return lower(substitute(term, {v: value}))


def replaced(term: Term, table: Mapping[Term, Term]) -> Term:
    def visit(t: Term) -> Term:
        return (
            table[t] if t in table else t if t.op in BINDERS or t.op == "converges" else t.with_args(map(visit, t.args))
        )

    return lower(visit(term))


def index_for(*terms: Term) -> Term:
    return fresh("k", "int", terms)


def slack(relation: Term) -> Term:
    return relation.args[1] - relation.args[0]


def coefficient(term: Term, atom: Term) -> Term | None:
    """The factor of the atom, if the term is linear in it."""
    y = fresh("y", "real", [term])
    parts = {m: c for m, c in polynomial(replaced(term, {atom: y})).items() if any(y in a.free for a, _ in m)}
    rests = {tuple(f for f in m if f != (y, 1)): c for m, c in parts.items()}
    return None if any(y in a.free for m in rests for a, _ in m) else polynomial_term(rests)


def factors(term: Term, power: int = 1, found: Factors | None = None) -> Factors:
    """The term as a product of integer powers of canonical terms."""
    found = {} if found is None else found
    if term.op in ("mul", "div"):
        factors(term.args[1], power if term.op == "mul" else -power, factors(term.args[0], power, found))
    elif term.op == "neg":
        factors(num(-1), power, factors(term.args[0], power, found))
    elif term.op == "pow" and (k := literal_integer(term.args[1])) is not None:
        factors(term.args[0], power * k, found)
    else:
        key = next((known for known in found if canonical(known) == canonical(term)), term)
        found[key] = found.get(key, 0) + power
    return found


def product(parts: Factors) -> Term:
    number, top, bottom = Fraction(1), ONE, ONE
    for base, power in parts.items():
        if base.op == "num" and base.value:
            number *= base.value**power
        elif power > 0:
            top *= base**power
        elif power < 0:
            bottom *= base**-power
    return num(number) * top / bottom


def quotient(a: Term, b: Term) -> Term:
    """a/b without the factors that they share."""
    return product(factors(b, -1, factors(a)))


def sign_facts(*terms: Term) -> list[Lemma]:
    facts = [lemma("factorial_positive", *t.args) for t in atoms(["factorial"], *terms)]
    facts += [lemma("binomial_sign", *t.args) for t in atoms(["binomial"], *terms)]
    units = (t for t in atoms(["pow"], *terms) if t.args[0] in (ONE, -ONE) and is_integer(t.args[1]))
    halves = ((t.args[0], canonical(t.args[1] / 2)) for t in atoms(["pow"], *terms) if t.args[1].free)
    facts += [lemma("pow_even", a, n) for a, n in halves if is_integer(n) and (a.free or a == -ONE)]
    return facts + [lemma("pow_units", t.args[1]) for t in units]
