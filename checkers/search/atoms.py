"""Views of a term that tactics share: its atoms, its factors, and the term with a part replaced."""

from collections.abc import Container, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Goal, Lemma, is_core
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.operators import OPERATORS
from checkers.language.terms import BINDERS, ONE, Operand, Term, as_term, fresh, num, substitute, subterms

DISCRETE = frozenset(BINDERS) | {"factorial", "binomial"}
ANALYTIC = frozenset({"integral", "sup", "limit", "limit/4", "diff", "tends", "eventually"})  # see theories.calculus
RELATIONS = ("lt", "le", "eq")
_FUNCTIONS = {name for name, entry in OPERATORS.items() if entry.enclosure} - {"abs", "min", "max"} | {"pi"} | DISCRETE

Factors = dict[Term, int]


def lemma(name: str, *terms: Operand) -> Lemma:
    return Lemma(name, tuple(map(as_term, terms)))


def is_scalar(goal: Goal) -> bool:
    return all(map(is_core, goal.terms))


def is_inequality(formula: Term) -> bool:
    return formula.op in ("lt", "le")


def is_function(term: Term) -> bool:
    """Whether z3 knows nothing of the term but what lemmas say."""
    return term.op in _FUNCTIONS or (term.op == "pow" and literal_integer(term.args[1]) is None)


def is_root(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1].op == "num"


@lru_cache(maxsize=1 << 15)
def _free_subterms(term: Term) -> tuple[Term, ...]:
    return tuple(subterms(term, enter=lambda t: t.op not in BINDERS))


def free_subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm outside any binder, innermost first."""
    return iter(_free_subterms(*terms) if len(terms) == 1 else {t: None for u in terms for t in _free_subterms(u)})


def size(term: Term) -> int:
    return len(_free_subterms(term))


def atoms(ops: Container[str], *terms: Term) -> list[Term]:
    """The subterms with one of these operations, as written."""
    return [t for t in free_subterms(*terms) if t.op in ops]


def open_atoms(*terms: Term) -> list[Term]:
    """The sums, series and factorials that evaluation cannot replace by a number."""
    return [t for t in atoms(DISCRETE, *terms) if t.free or t.op == "series"]


@lru_cache(maxsize=1 << 14)
def _function_atoms(term: Term) -> list[Term]:
    return [atom for t in free_subterms(term) if is_function(t) and is_function(atom := canonical(t))]


def function_atoms(terms: Iterable[Term]) -> list[Term]:
    """The functions that occur, in canonical form."""
    return list(dict.fromkeys(atom for term in terms for atom in _function_atoms(term)))


def transcendentals(*terms: Term) -> list[Term]:
    """The functions that vary and are not roots."""
    return [atom for atom in function_atoms(terms) if atom.free and not is_root(atom)]


@lru_cache(maxsize=1 << 14)
def at(term: Term, x: Term, value: Term) -> Term:
    return lower(substitute(term, {x: value}))


def replaced(term: Term, table: Mapping[Term, Term]) -> Term:
    """Put the table's value for each subterm that is one of its keys, up to rearranging."""
    ops, alike = {old.op for old in table}, {(old.op, canonical(old)): new for old, new in table.items()}
    done: dict[Term, Term] = {}
    for t in free_subterms(term):
        new = table.get(t) or (alike.get((t.op, canonical(t))) if t.op in ops else None)
        done[t] = new or (t if t.op in BINDERS or t.op == "converges" else t.with_args(done[a] for a in t.args))
    return lower(done[term])


def floors_of(*terms: Term) -> list[Term]:
    """Those that vary, in the limits of sums too, innermost first."""
    limits = [end for t in atoms(BINDERS, *terms) for end in t.args[2:]]
    return [t for t in atoms(["floor"], *terms, *limits) if t.free]


def named(term: Term, table: Mapping[Term, Term]) -> Term:
    """As `replaced`, and also inside sums, for a table that gives each part a new variable."""
    term = replaced(term, table)
    inner = {}
    for binder in atoms(BINDERS, term):
        body, index, *limits = binder.args
        outside = {part: name for part, name in table.items() if index not in part.free | name.free}
        inner[binder] = binder.with_args([named(body, outside), index, *(named(end, table) for end in limits)])
    return replaced(term, inner)


def common_shift(term: Term, x: Term) -> Term | None:
    """The part x + c, for an integer c, if the term has x only there."""
    found = {t for t in subterms(term) if x in t.args}
    part = found.pop() if len(found) == 1 else x
    return part if part.op in ("add", "sub") and literal_integer(canonical(part - x)) else None


def index_for(*terms: Term) -> Term:
    return fresh("k", "int", terms)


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
    return lower(num(number) * top / bottom)


def quotient(a: Term, b: Term) -> Term:
    """a/b without the factors that they share."""
    return product(factors(b, -1, factors(a)))
