"""The route from a goal about names, sums and probabilities down to a goal in plain arithmetic."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from checkers.kernel import lemmas
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace, is_core
from checkers.kernel.logic import Abstraction, abstraction, opened
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Obligation
from checkers.kernel.rules import apply
from checkers.kernel.signature import symbols_in
from checkers.kernel.statements import STEP, Context
from checkers.kernel.verdict import Evidence, routed
from checkers.language.errors import InputError
from checkers.language.terms import TRUE, Symbol, Term, conjuncts, subterms
from checkers.search.atoms import lemma
from checkers.search.theories import providers

Route = tuple[Certificate, ...]

_MOST_ATOMS = 300  # facts about an atom may bring in further atoms for ever


@dataclass(frozen=True)
class Hints:
    """What the author has said of how to prove an obligation."""

    lines: tuple[int, ...] = ()  # of the outline
    unfolds: Collection[Symbol] = ()
    lemmas: tuple[Lemma, ...] = ()
    steps: tuple[str, ...] = ()  # the earlier steps that it names
    favoured: tuple[str, ...] = ()  # those that proved it at other values of the constants
    is_auto: bool = False  # it may use any earlier step
    is_optional: bool = False  # a condition that need not hold, and so is worth no more than arithmetic
    has_premises: bool = True  # if none could have been named, a claim that does not follow is no gap but unknown
    is_hasty: bool = False  # a proof is what is wanted, so the longest searches for a counterexample are left out


def route_to_arithmetic(goal: Goal, context: Context | None, hints: Hints) -> Route:
    """Open the claim's quantifiers, assume the hints and what is always true of each atom, and stand variables in."""
    route: list[Certificate] = []

    def take(step: Certificate) -> Goal:
        route.append(step)
        return apply(goal, step, Trace(context))[0]

    if opened(goal.claim, goal.hypotheses) != goal.claim:
        goal = take(Certificate("generalise"))
    if lines := tuple(i for i in hints.lines if context and context.facts[i] != TRUE):
        goal = take(Certificate("recall", data=lines))
    if not hints.lemmas and all(map(is_core, goal.terms)):
        return tuple(route)
    facts = (*hints.lemmas, *known_facts(goal, context, hints.unfolds, hints.lemmas))
    return (*route, *[Certificate("have", lemmas=facts)] * bool(facts), Certificate("abstract"))


def bounds_a_stranger(goal: Goal) -> bool:
    """Whether the claim bounds a variable of which the hypotheses say nothing, as a premise's own letters do."""
    known = frozenset[Term]().union(*(h.free for h in goal.hypotheses))
    relations = (part.args for part in conjuncts(goal.claim) if part.op in ("lt", "le", "eq"))
    return any(x.is_variable and x not in known | y.free for sides in relations for x, y in (sides, sides[::-1]))


def has_new_name(goal: Goal) -> bool:
    return not set(symbols_in(goal.claim)) <= set(symbols_in(*goal.hypotheses))


def along(route: Route, proof: Certificate) -> Certificate:
    """The route and a proof of what it leaves, as one certificate."""
    for step in reversed(route):
        proof = Certificate(step.rule, step.terms, (proof,), step.lemmas, step.data)
    return proof


def known_facts(
    goal: Goal, context: Context | None, unfolds: Collection[Symbol], given: Iterable[Lemma] = ()
) -> list[Lemma]:
    """What is known of each atom without any premise, and of the atoms that this brings in."""
    seen, trace, found = Abstraction(), Trace(context), []
    for term in (goal.claim, *goal.hypotheses, *(lemmas.used(fact, trace).formula for fact in given)):
        seen.of(term)
    # A recurrence is opened by one step, where the goal or a definition has it, and never again beneath that.
    atoms: list[Term] = []
    beneath_rule: set[Term] = set()
    while new := list(islice(seen.stand_ins, len(atoms), _MOST_ATOMS)):
        for atom in new:
            for fact in facts_about(atom, atoms, context, unfolds):
                with suppress(Rejected, InputError):
                    instance = lemmas.used(fact, trace)
                    if fact.name != "written_out" or atom not in _unchanged(instance.fact):
                        seen.of(instance.formula)
                        found.append(fact)
            if context and context.meanings.signature.kind(atom) == "recurrence" and atom not in beneath_rule:
                before = set(seen.stand_ins)
                with suppress(Rejected, InputError):
                    seen.of(lemmas.used(fact := lemma("definition", atom), trace).formula)
                    found.append(fact)
                beneath_rule |= seen.stand_ins.keys() - before
            atoms.append(atom)
    return found


def accepted(facts: Iterable[Lemma], context: Context | None) -> Iterator[Lemma]:
    """Those of which the kernel can make an instance."""
    for fact in facts:
        with suppress(Rejected, InputError):
            lemmas.used(fact, Trace(context))
            yield fact


def _unchanged(equation: Term) -> tuple[Term, ...]:
    sides = conjuncts(equation)[0].args if equation != TRUE else ()
    return sides if len(set(sides)) == 1 else ()


def facts_about(
    atom: Term, earlier: list[Term], context: Context | None, unfolds: Collection[Symbol]
) -> Iterator[Lemma]:
    for provider in providers("facts_about", [atom]):
        yield from provider(atom, earlier, context)
    if atom.op == "P":
        yield lemma("chance_bounds", *atom.args)
    if atom.op in ("sum", "prod", "maxof"):
        yield lemma("sum_empty", atom)
    if atom.op == "inner" and atom.args[0] == atom.args[1]:
        yield lemma("inner_positive", atom.args[0])
    if context is None or atom.is_variable:
        return
    names = context.meanings.signature
    if atom.op == "integrable" and context.meanings.is_finitary(atom.args[0]):
        yield lemma("finitary", *atom.args)
    if atom.op != "app":
        inside = symbols_in(atom)
        if set(unfolds).intersection(inside) or any(t.op in ("P", "E") for t in subterms(atom)):
            yield lemma("written_out", atom, *(s() for s in symbols_in(*names.beneath(atom)) if s in unfolds))
        return
    if names.kind(atom) == "source" and atom.value.sort == "int":
        yield lemma("support", atom)
    if atom.value in unfolds and names.kind(atom) == "definition":
        yield lemma("definition", atom)
    for other in (t for t in earlier if t.op == "app" and t.value == atom.value):
        if not any(a != b and canonical(a - b).op == "num" for a, b in zip(atom.args, other.args, strict=True)):
            yield lemma("congruent", atom, other)


def legend(obligation: Obligation, route: Route) -> Mapping[Term, Term]:
    """What each variable that the route has brought in stands for."""
    if not route or route[-1].rule != "abstract":
        return {}
    return abstraction(routed(obligation, route[:-1])[0])[1].legend


def step_instances(evidence: Evidence) -> Iterator[tuple[str, Lemma]]:
    """The instances of earlier steps that search has added, each with the id of its step."""
    facts = (fact for step in (*evidence.route, *evidence.certificate.walk()) for fact in step.lemmas)
    return ((fact.name.removeprefix(STEP), fact) for fact in facts if fact.name.startswith(STEP))


def needed_lines(obligation: Obligation, evidence: Evidence) -> set[int]:
    """The lines of the outline that a proof relies on. Where that cannot be told, all that it recalls."""
    route, root, context = evidence.route, evidence.certificate, obligation.context
    recalled = {int(i) for step in (*route, *root.walk()) if step.rule == "recall" for i in step.data}
    if not route or not recalled or root.rule != "keep" or context is None:
        return recalled
    kept = {routed(obligation, route)[0].hypotheses[int(i)] for i in root.data}
    made = abstraction(routed(obligation, route[:-1])[0])[1] if route[-1].rule == "abstract" else None

    def parts(formula: Term) -> tuple[Term, ...]:
        return conjuncts(lower(made.of(formula) if made else formula))

    own = {part for h in obligation.goal.hypotheses for part in parts(h)}
    return {i for i in recalled if (kept - own).intersection(parts(context.facts[i]))}
