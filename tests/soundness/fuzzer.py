"""Tries one axiom, built lemma or checker on instances that just meet or just miss its conditions."""

import math
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from inspect import Parameter, signature

import numpy as np

from checkers.kernel import lemmas
from checkers.kernel.certificate import MALFORMED, Lemma, Rejected
from checkers.language.errors import InputError
from checkers.language.operators import AXIOMS
from checkers.language.terms import BINDERS, PI, TRUE, Symbol, conjuncts, num, subterms, variables
from tests.soundness import cases, specimens
from tests.soundness.chance import MEANINGS, TooFine
from tests.soundness.oracle import Oracle, Unsure

_REFUSALS = (Rejected, InputError, *MALFORMED)
_SIMPLE = ("add", "sub", "mul", "div", "neg", "abs", "floor")
_NOT_SCALAR = {"app", "vector", "hidden_constant", *BINDERS, *MEANINGS} - {"sum", "prod", "series", "infprod"}
_MOST_TRIES, _WALK, _UPHILL = 4000, 40, 0.1


@dataclass
class Findings:
    applied: Counter = field(default_factory=Counter)  # for each clause, the instances that met its conditions
    conditions: set = field(default_factory=set)
    needed: set = field(default_factory=set)  # those without which an instance was false
    false: list = field(default_factory=list)
    laws: set = field(default_factory=set)  # that instances read
    instances: int = 0


def clauses(formula, conditions=()):
    """Each fact that the formula asserts, after its conditions."""
    if formula.op == "implies":
        return clauses(formula.args[1], (*conditions, *conjuncts(formula.args[0])))
    if formula.op == "and" and any(part.op == "implies" for part in formula.args):
        return [clause for part in formula.args for clause in clauses(part, conditions)]
    return [(conditions, formula)]


def statement_of(name):
    return next((text for head, text in AXIOMS.items() if head.split()[0] == name), None)


def _is_scalar(*terms):
    return all(t.op not in _NOT_SCALAR for t in subterms(*terms))


def _scalar_argument(rng, sort):
    """Mostly numbers of the parameter's sort, but also variables."""
    if rng.random() < 0.9 or sort == "int":
        return num(cases.number(rng, sort))
    return rng.choice([cases.term(rng, 1, _SIMPLE), PI / 2, PI, -PI / 2])


class Fuzzer:
    def __init__(self, name):
        self.name, self.rng, self.found = name, random.Random(name), Findings()
        self.laws = set()  # that the last instance read
        self.schema = lemmas.schema(name) if (statement := statement_of(name)) else None
        self.meanings = specimens.NAMES.meanings_at() if name in lemmas.CHECKERS else None
        if self.schema is None:
            self.makers = list(self.built_makers())
        elif _is_scalar(self.schema.formula):
            self.makers = [partial(_scalar_argument, sort=p.op) for p in self.schema.parameters]
        else:
            self.makers = [
                partial(specimens.for_parameter, parameter=p, statement=statement) for p in self.schema.parameters
            ]

    @property
    def is_about_any_law(self):
        """Whether it takes any random quantity. Those of a named law, and a checker's entries, have theirs."""
        if self.schema is None:
            return not self.meanings and any(specimens.reads_any_law(maker) for maker in self.makers)
        is_named = any(f"{law}(" in statement_of(self.name) for law in specimens.NAMED_LAWS)
        return not is_named and any(t.op in MEANINGS for t in subterms(self.schema.formula))

    def built_makers(self):
        builder = lemmas.BUILT.get(self.name) or lemmas.CHECKERS[self.name]
        for p in list(signature(builder).parameters.values())[bool(self.meanings) :]:
            maker = specimens.MAKERS.get(f"{self.name}.{p.name}") or specimens.MAKERS.get(p.name, specimens.anything)
            yield from maker if isinstance(maker, list) else [maker] * (1 + (p.kind == Parameter.VAR_POSITIONAL))

    def run(self, least, excused=frozenset()):
        """Until each clause has been applied and each condition needed, and for at least so many instances."""
        rng, found, seen, current = self.rng, self.found, {}, None
        laws = {"cauchy", "flat"} if self.is_about_any_law else set()
        for turn in range(_MOST_TRIES + 20 * least if self.makers else 1):
            if turn % _WALK == 0 or current is None:
                wanted = sorted(found.conditions - found.needed - excused)
                aim, current, distance = rng.choice(wanted) if wanted and turn % (3 * _WALK) else None, None, math.inf
            key = (*self.beside(current), rng.choice([0, 1, 2, 2, 2]))
            if key not in seen:
                seen[key] = self.tried(key[:-1], key[-1], is_checked=found.instances < least)
            new = min((self.distance(aim, *clause) for clause in seen[key]), default=math.inf)
            if new <= distance or (new < math.inf and rng.random() < _UPHILL):
                current, distance = key[:-1] if new < math.inf else None, new
            is_done = found.applied and all(found.applied.values()) and found.conditions <= found.needed | excused
            is_enough = found.instances >= least and found.laws >= laws
            if found.false or (is_done and (is_enough or turn > 20 * least + _WALK * 10 * bool(laws))):
                break
        return found

    def distance(self, aim, number, failing, is_broken):
        """From an instance that is false for want of the one condition or, with no aim, that meets them all."""
        if aim is None:
            return len(failing) + 2 * (self.found.applied[number] > min(self.found.applied.values()))
        return len(failing ^ {aim}) + (not is_broken)

    def beside(self, current):
        """New terms in a few places. One may copy another, since conditions often ask for equal terms."""
        rng, places = self.rng, range(len(self.makers))
        if not current:
            return [maker(rng) for maker in self.makers]
        terms = list(current)
        for i in rng.choices(places, k=rng.choice([1, 1, 2, 3])):
            j = rng.choice(places)
            terms[i] = terms[j] if i != j and self.are_alike(i, j) and rng.random() < 0.4 else self.makers[i](rng)
        return terms

    def are_alike(self, i, j):
        if self.schema is None:
            return self.makers[i] is self.makers[j]
        a, b = (self.schema.parameters[k] for k in (i, j))
        return len({(p.sort, p.parameters, p.random) if isinstance(p, Symbol) else p.op for p in (a, b)}) == 1

    def instance(self, terms):
        return lemmas.parts(Lemma(self.name, tuple(terms)), self.meanings).formula

    def tried(self, terms, dimension, is_checked):
        """What `noted` says, unless the kernel or the oracle gives up."""
        try:
            formula = self.schema.formula if self.schema else self.instance(terms)
        except _REFUSALS:
            return []
        with suppress(Unsure):
            bound = dict(zip(self.schema.parameters, terms, strict=True)) if self.schema else {}
            notes = self.evaluated(formula, bound, dimension, partial(self.noted, formula, terms))
            self.found.laws |= self.laws
            if is_checked and not all(failing for _, failing, _ in notes):
                self.found.instances += 1
                self.through_the_kernel(terms, dimension)
            return notes
        return []

    def through_the_kernel(self, terms, dimension):
        """The instance that a certificate gets is true, and so is one with a careless term, unless it is refused."""
        careless = list(terms)
        for i in self.rng.sample(range(len(terms)), min(1, len(terms))):
            careless[i] = specimens.careless(self.rng, terms[i], _is_scalar(self.instance(terms)))
        for own in (terms, careless):
            try:
                formula = self.instance(own)
            except _REFUSALS:
                continue
            with suppress(Unsure):
                if self.evaluated(formula, {}, dimension, lambda truth, at, formula=formula: at(~truth(formula))):
                    self.found.false.append((formula, dimension))

    def evaluated(self, formula, bound, dimension, ask):
        """`ask` is given a formula's truth at each outcome, and a test of whether some outcome that counts has that."""
        if _is_scalar(formula, *bound.values()):
            free = variables(formula, *bound.values())
            special = {v: x for v, x in specimens.world(0).meant.items() if v.value[0] == "h"}
            at = Oracle(cases.point(self.rng, free) | {v: Fraction(x) for v, x in special.items()})
            at = Oracle(at.point | {p: at.value(t) for p, t in bound.items()})
            return ask(lambda f: np.bool_(at.truth(f)), bool)
        for is_fine in (True, False):
            with suppress(TooFine), np.errstate(all="ignore"):
                outer = specimens.world(dimension, is_fine)
                world = outer.where(
                    {p: (outer, t) if isinstance(p, Symbol) else outer.value(t) for p, t in bound.items()}
                )
                answer = ask(world.value, partial(self.happens, world.space))
                self.laws = world.space.read
                return answer
        raise Unsure

    def happens(self, space, holds):
        return not np.all(space.almost_surely(~holds)) if self.name in lemmas.ALMOST_SURE else bool(np.any(holds))

    def noted(self, formula, terms, truth, happens):
        """For each clause: its number, the conditions that fail, and whether its fact does."""
        found, notes = self.found, []
        for position, (conditions, fact) in enumerate(clauses(formula)):
            labels = [str(c) if self.schema else "its conditions" if self.meanings else c.op for c in conditions]
            truths, number = [truth(c) for c in conditions], position if self.schema else 0
            failing = {label for label, holds in zip(labels, truths, strict=True) if not np.all(holds)}
            met = np.logical_and.reduce(np.broadcast_arrays(np.True_, *truths))
            is_worth_it = np.any(met) or (len(failing) == 1 and not failing <= found.needed)
            broken = ~truth(fact) if is_worth_it else np.False_
            found.conditions.update(labels)
            found.applied[number] += happens(met) and fact != TRUE
            if happens(met & broken):
                found.false.append((formula, terms))
            elif happens(broken) and len(failing) == 1:
                found.needed |= failing
            notes.append((number, failing, happens(broken)))
        return notes
