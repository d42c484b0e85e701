"""A general statement as a pattern: the atoms that call for an instance, and how its other variables are found."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from checkers.kernel import lemmas
from checkers.kernel.certificate import Lemma
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import lower
from checkers.kernel.schemas import instantiated
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import STEP, Statement, parameters_of
from checkers.language.terms import OVER_OUTCOMES, Symbol, Term, abstracted, conj, substitute, var
from checkers.search.atoms import lemma
from checkers.search.premises.matching import MARK, Binding, Unknown, atom_matches, matches, opened_atoms, unknowns
from checkers.search.premises.shapes import RELATIONS, atoms_in, head, literals

_MOST_OPTIONS, _MOST_COMPLETIONS = 4, 8
MISS_COST, _SECOND_ATOM_SHARE, _GUESS_COST = 1.2, 0.3, 0.6
_COMMON = ("abs", "min", "max", "ite", "div", "integrable")


@dataclass(frozen=True, eq=False)
class Pattern:
    triggers: tuple[Term, ...]  # atoms of what it asserts
    clues: tuple[Term, ...]  # further atoms and relations, which may bind what a trigger leaves open
    defaults: Mapping[Unknown, Term | None]  # each unknown that an instance needs, and its value if nothing binds it
    instance: Callable[[Binding], Lemma]
    cost: float = 0
    is_step: bool = False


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

    triggers = _telling(_atoms_through_quantifiers(fact))
    if replaces_functions:
        triggers = tuple(t for t in triggers if any(isinstance(u, Symbol) for u in unknowns(t)))
    relations = (part for part, _ in (*literals(needs), *literals(fact)) if part.op in RELATIONS)
    clues = (*_telling(_atoms_through_quantifiers(needs)), *relations)
    return Pattern(triggers, clues, defaults, instance, is_step=True)


def of_binder(binder: Term) -> Pattern:
    """A forall holds, and a maximum bounds its term, at each index at which that term occurs."""
    body, x = opened_atoms(binder) or binder, var(MARK + binder.args[1].value, binder.args[1].op)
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
            found += _atoms_through_quantifiers(opened_atoms(atom) or atom)
        elif atom.op == "P" and term.op in ("eq", "implies"):
            found += _atoms_through_quantifiers(atom.args[0])
    return found


def _telling(atoms: Sequence[Term]) -> tuple[Term, ...]:
    """An absolute value or the like says little about what a formula is about, unless it has nothing else."""
    is_named = any(atom.op == "app" or atom.op in OVER_OUTCOMES for atom in atoms)
    return tuple(dict.fromkeys(atom for atom in atoms if not is_named or atom.op not in _COMMON))


Atoms = Callable[[object], Sequence[tuple[Term, float]]]  # those of a head that have occurred, cheapest first


def instances(pattern: Pattern, trigger: Term, atom: Term, known: Atoms) -> Iterator[tuple[Lemma, float]]:
    """Those that speak of the atom, each with what it costs beyond the atom's own cost."""
    for binding, misses in islice(atom_matches(trigger, atom, {}, int(atom.op == "app")), _MOST_OPTIONS):
        if binding or not misses or pattern.is_step:
            for whole, cost in islice(completions(pattern, binding, known), _MOST_COMPLETIONS):
                yield pattern.instance(whole), cost + MISS_COST * misses


def completions(pattern: Pattern, binding: Binding, known: Atoms, start: int = 0) -> Iterator[tuple[Binding, float]]:
    """Bind the other unknowns by further atoms, or else to their namesakes."""
    unbound = [u for u in pattern.defaults if u not in binding]
    if not unbound:
        yield binding, 0
        return
    if all(defaults := [pattern.defaults[u] for u in unbound]):
        yield {**binding, **dict(zip(unbound, defaults, strict=True))}, 0  # type: ignore[dict-item]
    for position, clue in enumerate((*pattern.triggers, *pattern.clues)[start:], start):
        if any(u in unbound for u in unknowns(clue)):
            options = list(islice(_options(clue, binding, known), _MOST_OPTIONS))
            for wider, cost in options:
                yield from ((whole, cost + more) for whole, more in completions(pattern, wider, known, position + 1))
            if options:
                return


def _options(clue: Term, binding: Binding, known: Atoms) -> Iterator[tuple[Binding, float]]:
    seen = []
    for other, cost in known(head(clue)):
        is_relation = clue.op in RELATIONS
        found = matches(clue, other, binding) if is_relation else (b for b, _ in atom_matches(clue, other, binding))
        if (wider := next(found, None)) and wider not in seen:
            seen.append(wider)
            yield wider, _SECOND_ATOM_SHARE * cost + _GUESS_COST * is_relation


def priced(pattern: Pattern, cost: float) -> Pattern:
    return replace(pattern, cost=cost)
