"""What a goal's hypotheses say of random quantities, also under forall(...) and P(...) == 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace
from checkers.kernel.logic import QUANTIFIERS, Abstraction
from checkers.kernel.lowering import lower
from checkers.kernel.signature import Meanings
from checkers.kernel.statements import Instance
from checkers.language.errors import InputError
from checkers.language.terms import (
    TRUE,
    Operand,
    Term,
    binds,
    body_at,
    conj,
    conjuncts,
    extent,
    fresh,
    le,
    negate,
    subterms,
)
from checkers.numeric.samples import Samples
from checkers.search.atoms import lemma
from checkers.search.context import Context, Shared
from checkers.search.engine import Engine
from checkers.search.plans import Plan
from checkers.search.relevance import relevant
from checkers.search.theories import descent
from checkers.search.theories.probability.facts import Fact, certain_event, derived, needed
from checkers.search.theories.probability.terms import Binding, at, bindings, combination, is_alike, names_in, slacks

_SETTING_UNITS, _CHECK_UNITS = 1, 500
_DEEPEST, _CHECK_ALLOWANCE = 12, 3
_TEST_UNITS, _MOST_EVENTS, _ENOUGH_POINTS = 0.05, 3, 8
_RELATIONS = ("lt", "le", "eq", "not", "or")
_checked: WeakKeyDictionary[Shared, dict[Term, list[tuple[frozenset[Term], Fact | None]]]] = WeakKeyDictionary()


class Stated(NamedTuple):
    """It holds where the guard does, for all values of the variables. The lemmas lead to it from a hypothesis."""

    formula: Term
    guard: Term = TRUE
    variables: tuple[Term, ...] = ()
    lemmas: tuple[Lemma, ...] = ()

    def at(self, binding: Binding) -> Stated:
        """A variable that the formula does not hold is given its least value."""
        idle = (t for t in conjuncts(self.guard) if t.op == "le" and t.args[1] in self.variables)
        binding = {**{t.args[1]: at(t.args[0], binding) for t in idle if t.args[1] not in self.formula.free}, **binding}
        path = tuple(Lemma(step.name, tuple(at(t, binding) for t in step.terms)) for step in self.lemmas)
        return Stated(at(self.formula, binding), at(self.guard, binding), (), path)

    @property
    def fact(self) -> Fact:
        return derived(self.formula, *self.lemmas)


class Setting:
    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        if context.kernel is None:
            raise Rejected("random names have no meaning outside a statement")
        self.meanings: Meanings = context.kernel.meanings
        context.budget.spend(_SETTING_UNITS)

    @cached_property
    def statements(self) -> list[Stated]:
        found = (s for h in self.goal.hypotheses for s in self._within(Stated(h)))
        return list({(s.formula, s.guard): s for s in found}.values())

    def _within(self, stated: Stated) -> Iterator[Stated]:
        formula, guard, variables, path = stated
        if event := certain_event(formula):
            yield from self._within(Stated(event, guard, variables, (*path, lemma("certain", event))))
        elif formula.op == "and":
            yield from (s for part in formula.args for s in self._within(stated._replace(formula=part)))
        elif formula.op == "implies" and not formula.args[0].random:
            yield from self._within(Stated(formula.args[1], conj(guard, formula.args[0]), variables, path))
        elif formula.op in QUANTIFIERS:
            x = fresh(formula.args[1].value + "_", formula.args[1].op, [*self.goal.terms, *variables])
            inside, step = lower(conj(guard, extent(formula, x))), lemma("specialised", formula, x)
            yield from self._within(Stated(lower(body_at(formula, x)), inside, (*variables, x), (*path, step)))
        elif self.meanings.is_defined(formula) and not any(arg.random for arg in formula.args):
            unfolded = (*path, lemma("definition", formula))
            yield from self._within(Stated(self.meanings.body(formula), guard, variables, unfolded))
        else:
            yield stated

    def about(self, terms: Iterable[Term], *ops: str) -> list[Stated]:
        """The instances, at the random names in these terms, of the statements with one of these operators."""
        terms = list(terms)
        free = frozenset[Term]().union(*(t.free for t in terms))
        targets = [t for t in subterms(*terms) if t.op == "app" and t.random and t.free <= free]
        wanted = (s for s in self.statements if s.formula.op in ops)
        found = (s.at(b) for s in wanted for b in bindings(s.formula, s.variables, targets))
        return [s for s in found if not s.lemmas or self.is_plausible(s.guard)]

    def of(self, subject: Term, *ops: str) -> list[Stated]:
        """Those whose first argument is this term."""
        return [s for s in self.about([subject], *ops) if is_alike(s.formula.args[0], subject)]

    def stated(self, claim: Term) -> Fact | None:
        return next((s.fact for s in self.about([claim], claim.op) if is_alike(s.formula, claim)), None)

    def constraints(self, terms: Iterable[Term]) -> list[Stated]:
        """The relations that hold almost surely among the random names in these terms."""
        terms = list(terms)
        entries = (
            n for t in terms for n in names_in(t) if n.free <= t.free and self.meanings.signature.kind(n) == "source"
        )
        supports = ((lemma("support", entry), self.instance("support", entry)) for entry in dict.fromkeys(entries))
        found = [Stated(part, lemmas=(step,)) for step, known in supports if known for part in conjuncts(known.fact)]
        found += (s for s in self.about(terms, *_RELATIONS) if s.formula.random)
        return [*found, *self.at_random_points(terms, *_RELATIONS)]

    def at_random_points(self, terms: Iterable[Term], *ops: str) -> Iterator[Stated]:
        """What holds of a function at all points, at those random ones where these terms read it."""
        wanted = (s for s in self.statements if s.formula.op in ops and not s.formula.random)
        general = [s for s in wanted if s.variables or binds(s.formula)]
        parts = subterms(*terms, enter=lambda t: not binds(t)) if general else ()
        for call in (t for t in parts if t.op == "app" and t.random and not t.value.random):
            for stated in general:
                for own in (t for t in subterms(stated.formula) if t.value == call.value):
                    pairs = list(zip(own.args, call.args, strict=True))
                    binding = {a: b for a, b in pairs if a in stated.variables}
                    is_met = all(a not in stated.formula.free or is_alike(at(a, binding), b) for a, b in pairs)
                    if is_met and len(binding) == len(stated.variables) and stated.guard == TRUE:
                        with suppress(InputError):  # a variable inside E(...) cannot be random
                            yield stated.at(binding)
                        break

    def limits(self, term: Term) -> tuple[list[Term], list[Term]]:
        """The lower and the upper bounds, not random, that single constraints give for the term."""
        found: tuple[list[Term], list[Term]] = [], []
        shift, parts = combination(term)
        for stated in self.constraints([term]) if parts else ():
            formula = stated.formula
            if formula.op == "or" and all(
                t.op == "eq" and t.args[0] == term and t.args[1].op == "num" for t in formula.args
            ):
                values = sorted((t.args[1] for t in formula.args), key=lambda t: t.value)
                found[0].append(values[0])
                found[1].append(values[-1])
            for slack in slacks(formula):
                fixed, own = combination(slack)
                if own.keys() == parts.keys():
                    ratios = {canonical(own[m] / parts[m]) for m in parts}
                    if len(ratios) == 1 and (ratio := ratios.pop()).op == "num":
                        found[ratio.value < 0].append(canonical(shift - fixed / ratio))
        return found

    def inside(self, binder: Term) -> tuple[Setting, Term, Term]:
        """The setting at an index of the binder's range, that index, and the body there."""
        k = fresh(binder.args[1].value.replace("#", "k"), binder.args[1].op, [*self.goal.terms, binder])
        return Setting(self.goal.assuming(extent(binder, k)), self.context), k, lower(body_at(binder, k))

    @cached_property
    def has_laws(self) -> bool:
        declared = self.meanings.signature.declarations
        return any(s.formula.op == "normal" for s in self.statements) or any(
            name.value in declared and declared[name.value].law == "normal" for name in names_in(self.goal.claim)
        )

    def is_plausible(self, condition: Term) -> bool:
        condition = conj(*(part for part in conjuncts(condition) if part not in self.goal.hypotheses))
        return condition == TRUE or Outcomes(self, [condition], ()).allows(condition)

    def instance(self, name: str, *terms: Operand) -> Instance | None:
        with suppress(Rejected, InputError):
            return lemmas.used(lemma(name, *terms), Trace(self.context.kernel))
        return None

    def axiom(self, name: str, *terms: Operand, known: Iterable[Fact] = ()) -> Fact:
        """Its conditions are left to prove, unless they are among the known facts."""
        if (found := self.instance(name, *terms)) is None:
            raise Rejected(f"{name} does not apply")
        known = tuple(known)
        have = conjuncts(*(fact.formula for fact in known))
        needs = (c for c in conjuncts(*found.conditions) if c not in self.goal.hypotheses)
        open = (needed(c) for c in needs if not any(is_alike(c, h) for h in have))
        return derived(found.fact, *known, *open, lemma(name, *terms))

    def checked(self, fact: Fact, units: float = _CHECK_UNITS, once: bool = False) -> Fact | None:
        """The fact with a finished proof, or None. With `once`, a failure is not tried again beneath this goal."""
        goal, have = self.goal.showing(fact.formula), frozenset(self.goal.hypotheses)
        tried = _checked.setdefault(self.context.shared, {}).setdefault(fact.formula, [])
        for hypotheses, found in tried:
            if hypotheses == have or (once and found is None and hypotheses <= have):
                return found
        if len(self.context.shared.open_tactics) > _DEEPEST:
            return None
        proof = self.proof(goal, fact.plan, units)
        tried.append((have, Fact(fact.formula, proof) if proof else None))
        return tried[-1][1]

    def proof(self, root: Goal, plan: Plan, units: float) -> Certificate | None:
        pending = [plan]

        def propose(goal: Goal, context: Context) -> Iterable[Plan | None]:
            return [pending.pop()] if pending else descent.propose(goal, context)

        engine, shared = Engine([propose], self.context.budget.part(units), self.context.kernel), self.context.shared
        engine.shared.drawn, engine.shared.open_tactics = shared.drawn, (*shared.open_tactics, propose)
        _checked[engine.shared] = _checked.setdefault(shared, {})
        return engine.prove(root, _CHECK_ALLOWANCE)


class Outcomes:
    """Sample values of some terms, at which the hypotheses and some almost sure relations hold."""

    def __init__(self, setting: Setting, terms: Iterable[Term], constraints: Iterable[Stated]) -> None:
        self.context, self.made = setting.context, Abstraction()
        self.names = frozenset[Term]().union(*(self.made.of(lower(t)).free for t in terms))
        sure = [self.made.of(s.formula) for s in constraints]
        self.names = self.names.union(*(h.free for h in sure))
        plain = (h for h in setting.goal.hypotheses if h.op in _RELATIONS and not h.random and not certain_event(h))
        squares = (le(0, v) for v, t in self.made.legend.items() if t.op == "inner" and t.args[0] == t.args[1])
        known = (*squares, *(h for h in map(self.made.of, plain) if not any(t.op == "sum" for t in subterms(h))))
        anchor = Term("and", tuple(le(v, v) for v in self.names))
        self.hypotheses = (*relevant(Goal(conjuncts(*known), anchor)).hypotheses, *conjuncts(*sure))

    def samples(self, term: Term) -> tuple[Samples, Term]:
        """Points, and the term in their variables."""
        scalar = self.made.of(lower(term))
        self.names |= scalar.free
        return self._drawn(self.hypotheses), scalar

    def _drawn(self, hypotheses: tuple[Term, ...]) -> Samples:
        shared, key = self.context.shared, (hypotheses, self.names)
        return shared.drawn[key] if key in shared.drawn else shared.draw(*key)

    def allows(self, formula: Term) -> bool:
        """Whether it looks true, also on each side of an event in it that may be rare."""
        samples, scalar = self.samples(formula)
        self.context.budget.spend(_TEST_UNITS)
        if not samples.allows(scalar) or (len(samples) and scalar.op != "lt" and True not in samples.truths(scalar)):
            return False
        events = [t.args[0] for t in subterms(scalar) if t.op == "ite" and t.args[0].op in ("lt", "le")]
        cases = (case for event in events[:_MOST_EVENTS] for case in (event, negate(event)))
        rare = (case for case in cases if samples.truths(case).count(True) < _ENOUGH_POINTS)
        return all(self._drawn((*self.hypotheses, case)).allows(scalar) for case in rare)

    def sign(self, term: Term) -> int | None:
        samples, scalar = self.samples(term)
        return samples.sign(scalar)
