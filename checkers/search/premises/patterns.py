"""A general statement as a pattern: the atoms that call for an instance, and how its other variables are found."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Lemma, is_core
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.kernel.schemas import instantiated
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import STEP, Statement, parameters_of
from checkers.language.terms import Symbol, Term, abstracted, conj, substitute, var
from checkers.search.atoms import lemma
from checkers.search.premises.matching import MARK, Binding, Unknown, atom_matches, filled, matches, open_body, unknowns
from checkers.search.premises.shapes import (
    AT_AN_END,
    RELATIONS,
    atoms_in,
    depths,
    head,
    is_akin,
    is_named,
    literals,
    spans,
    sure_event,
)

_MOST_OPTIONS, _MOST_COMPLETIONS, _MOST_TRIED = 4, 8, 12
_MISS_COST, _SECOND_ATOM_SHARE, _GUESS_COST = 1.2, 0.3, 0.6
_AKIN_COST, _PLAIN_SIZE = 0.4, 4
_COMMON = ("abs", "min", "max", "ite", "div")

Heads = frozenset[str]


@dataclass(frozen=True, eq=False)
class Pattern:
    triggers: tuple[Term, ...]  # atoms of what it asserts
    clues: tuple[Term, ...]  # further atoms and relations, which may bind what a trigger leaves open
    defaults: Mapping[Unknown, Term | None]  # each unknown that an instance needs, and its value if nothing binds it
    instance: Callable[[Binding], Lemma]
    is_step: bool = False
    beside: Mapping[Term, tuple[Heads, ...]] = field(default_factory=dict)  # the names in each part with that trigger
    assumes: Heads = frozenset()  # the names in its conditions
    name: str = ""  # of its lemmas
    sides: tuple[Term, ...] = ()  # of a step of plain arithmetic: those that are telling, as they are written


@lru_cache(maxsize=1 << 12)
def of_step(statement: Statement, meanings: Meanings, replaces_functions: bool) -> Pattern | None:
    """Without `replaces_functions`, the step is about the arbitrary functions that it names, if they are ours."""
    known, fixed = parameters_of(statement), getattr(statement.names, "fixed", ())
    values = {p: var(MARK + name, p.op) for name, p in known.items() if isinstance(p, Term) and p not in fixed}
    symbols = {p: replace(p, name=MARK + name) for name, p in known.items() if isinstance(p, Symbol) and p not in fixed}
    if replaces_functions != bool(symbols) and (replaces_functions or statement.names is not meanings.signature):
        return None
    functions = {p: abstracted(new(), *p.parameters) for p, new in symbols.items() if replaces_functions}
    pairs = (t for p, f in functions.items() for t in (var(p.name), f))
    found = lemmas.parts(Lemma(STEP + statement.id, tuple(pairs)), meanings.signature.meanings_at()).valued(meanings)
    claim = instantiated(meanings.valued(lower(statement.claim)), values, functions) if functions else found.fact
    fact, needs = (lower(substitute(t, values)) for t in (claim, conj(*found.conditions)))
    is_own = statement.names is meanings.signature
    defaults: dict[Unknown, Term | None] = {new: p if is_own else None for p, new in values.items()}
    defaults |= {symbols[p]: abstracted(p(), *p.parameters) if is_own else None for p in functions}

    def instance(binding: Binding) -> Lemma:
        changed = ((u, binding[u]) for u, default in defaults.items() if binding[u] != default)
        named = ((u.name if isinstance(u, Symbol) else u.value, value) for u, value in changed)
        return Lemma(STEP + statement.id, tuple(t for name, value in named for t in (var(name[1:]), value)))

    triggers = _telling([atom for atom in _atoms_through_quantifiers(fact) if atom.op != "integrable"])
    triggers = tuple(t for t in triggers if is_named(t) and depths(fact).get(t) != AT_AN_END) or triggers
    if replaces_functions:  # an unknown function is no head that an atom could have
        triggers = tuple(t for t in triggers if t.op != "app" and any(isinstance(u, Symbol) for u in unknowns(t)))
    if statement.names is not meanings.signature:  # a library's bound on a probability is of use only for that
        triggers = tuple(t for t in triggers if t.op == "P") or triggers
    assumed = [] if functions else _atoms_through_quantifiers(needs)
    triggers += tuple(a for a in assumed if a.op == "app" and not set(unknowns(fact)).issuperset(unknowns(a)))
    clues = (*_telling(assumed), *_relations(needs), *_relations(fact))
    parts = [[atom for term in span for atom in _atoms_through_quantifiers(term)] for span in spans(fact)]
    beside = {t: tuple(dict.fromkeys(_heads(atoms) for atoms in parts if t in atoms)) for t in triggers}
    sides = tuple(t for r in _relations(fact) for t in r.args if is_core(fact) and t.size > _PLAIN_SIZE and unknowns(t))
    return Pattern(triggers, clues, defaults, instance, True, beside, _heads(assumed), STEP + statement.id, sides)


def _heads(atoms: Sequence[Term]) -> Heads:
    return frozenset(head(atom) for atom in atoms if is_named(atom) and not _fits_anything(atom))


def _fits_anything(atom: Term) -> bool:
    return atom.op in (*QUANTIFIERS, "integrable") or (atom.op == "app" and atom.value.name.startswith(MARK))


def of_binder(binder: Term) -> Pattern:
    """A forall holds, and a maximum bounds its term, at each index at which that term occurs."""
    body, x = open_body(binder) or binder, var(MARK + binder.args[1].value, binder.args[1].op)
    triggers = _telling([atom for atom in _atoms_through_quantifiers(body) if x in atom.free])
    return Pattern(triggers, (), {x: None}, lambda binding: member(binder, binding[x]))


def member(binder: Term, index: Term) -> Lemma:
    if binder.op in QUANTIFIERS:
        return lemma("specialised", binder, index)
    return lemma("maxof_member", abstracted(*binder.args[:2]), *binder.args[2:], index)


def _atoms_through_quantifiers(term: Term) -> list[Term]:
    found = list(atoms_in(term))
    for atom in list(found):
        if atom.op in (*QUANTIFIERS, "maxof"):
            found += _atoms_through_quantifiers(open_body(atom) or atom)
        elif atom.op == "P" and term.op in ("eq", "implies"):
            found += _atoms_through_quantifiers(atom.args[0])
    return found


def _relations(formula: Term) -> Iterator[Term]:
    for part, _ in literals(formula):
        if inner := sure_event(part) or (open_body(part) if part.op in QUANTIFIERS else None):
            yield from _relations(inner)
        elif part.op in RELATIONS:
            yield part


def _telling(atoms: Sequence[Term]) -> tuple[Term, ...]:
    """An absolute value or the like says little about what a formula is about, unless it has nothing else."""
    has_name = any(map(is_named, atoms))
    return tuple(dict.fromkeys(atom for atom in atoms if not has_name or atom.op not in _COMMON))


Atoms = Callable[[str], Sequence[tuple[Term, float]]]  # those of a head that have occurred, cheapest first


def bindings(trigger: Term, atom: Term, may_differ: bool) -> Iterator[tuple[Binding, float]]:
    """Those with which the trigger speaks of the atom, each with what it costs beyond the atom's own cost."""
    found = _matched(trigger, atom, int(atom.op == "app"), _MOST_OPTIONS)
    for binding, misses in found or [({}, 1)] * (may_differ and atom.op == "P" and is_akin(trigger, atom)):
        yield binding, (_AKIN_COST if atom.op == "P" else _MISS_COST) * misses + _MISS_COST * _is_vague(trigger)


def _is_vague(trigger: Term) -> bool:
    """The mean of an unknown quantity matches every mean."""
    return trigger.op in ("E", "average") and trigger.args[0].op == "app" and _fits_anything(trigger.args[0])


def instances(pattern: Pattern, binding: Binding, atom: Term, known: Atoms) -> Iterator[tuple[Lemma, float]]:
    for whole, cost in islice(completions(pattern, binding, known), _MOST_COMPLETIONS):
        yield pattern.instance(whole), cost + _MISS_COST * _is_contrived(whole, atom)


def nothing_known(_head: str) -> Sequence[tuple[Term, float]]:
    return ()


@lru_cache(maxsize=1 << 15)
def _matched(pattern: Term, term: Term, misses: int = 0, most: int = 1) -> tuple[tuple[Binding, int], ...]:
    if pattern.op in RELATIONS:
        return tuple((found, 0) for found in islice(matches(pattern, term, {}), most))
    return tuple(islice(atom_matches(pattern, term, {}, misses), most))


def _widened(clue: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    if (clue := filled(clue, binding)).op == term.op:
        yield from ({**binding, **found} for found, _ in _matched(clue, term))


def _is_contrived(binding: Binding, atom: Term) -> bool:
    """Any exp(a*x) matches any exp(y) for some x, so it counts only if that x is a term which occurs."""
    values = (t for u, t in binding.items() if isinstance(u, Term) and t.op in ("add", "sub", "mul") and u.op != "int")
    return not is_named(atom) and not atom.is_formula and any(canonical(t) not in atom.args for t in values)


def completions(pattern: Pattern, binding: Binding, known: Atoms, start: int = 0) -> Iterator[tuple[Binding, float]]:
    """Bind the other unknowns by further atoms, or else to their namesakes."""
    unbound = [u for u in pattern.defaults if u not in binding]
    if not unbound:
        yield binding, 0
        return
    if len(defaults := {u: t for u in unbound if (t := pattern.defaults[u])}) == len(unbound):
        yield {**binding, **defaults}, 0
    for position, clue in enumerate((*pattern.triggers, *pattern.clues)[start:], start):
        if any(u in unbound for u in unknowns(clue)):
            options = list(islice(_options(clue, binding, known), _MOST_OPTIONS))
            for wider, cost in options:
                yield from ((whole, cost + more) for whole, more in completions(pattern, wider, known, position + 1))
            if options:
                return


def _options(clue: Term, binding: Binding, known: Atoms) -> Iterator[tuple[Binding, float]]:
    seen = []
    for wider, cost in _by_relation(clue, binding, known) if clue.op in RELATIONS else _by_atom(clue, binding, known):
        if wider not in seen:
            seen.append(wider)
            yield wider, cost


def _by_atom(clue: Term, binding: Binding, known: Atoms) -> Iterator[tuple[Binding, float]]:
    for other, cost in known(head(clue))[:_MOST_TRIED]:
        yield from ((wider, _SECOND_ATOM_SHARE * cost) for wider in _widened(clue, other, binding))


def _by_relation(clue: Term, binding: Binding, known: Atoms) -> Iterator[tuple[Binding, float]]:
    """By a relation that may hold, which gives a bound if it is an equation; or else so that the two sides agree."""
    inside = [atom for atom in atoms_in(filled(clue, binding)) if atom.op not in _COMMON]
    ground, fixed = [atom for atom in inside if not unknowns(atom)], set(map(head, inside))
    relations = ((t, cost, atoms_in(t)) for t, cost in (known("relation") if fixed else ()))
    alike = ((t, cost) for t, cost, own in relations if fixed <= set(map(head, own)) and set(own).issuperset(ground))
    for other, cost in islice(alike, _MOST_TRIED):
        forms = [other.args, other.args[::-1]] if other.op == "eq" else [other.args] * (clue.op != "eq")
        for sides in forms:
            for wider in _widened(clue, Term(clue.op, sides), binding):
                values = (value for u, value in wider.items() if u not in binding and isinstance(u, Term))
                if not any(a in ground for value in values for a in atoms_in(value)):  # any relation fits that way
                    yield wider, _SECOND_ATOM_SHARE * cost + _GUESS_COST
    for x, other in (
        (clue.args, clue.args[::-1]) if clue.op != "lt" and any(a.op in ("E", "sum") for a in ground) else ()
    ):
        if x.is_variable and x not in binding and unknowns(x) and not unknowns(value := filled(other, binding)):
            yield from ((wider, _GUESS_COST) for wider in matches(x, value, binding) if not value.random)


@lru_cache(maxsize=1 << 12)
def as_written(pattern: Pattern) -> Lemma | None:
    """The instance of a step that changes nothing."""
    values = {u: t for u, t in pattern.defaults.items() if t and isinstance(u, Term)}
    return pattern.instance(values) if len(values) == len(pattern.defaults) else None  # type: ignore[arg-type]
