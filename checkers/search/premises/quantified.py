"""For a claim about sums: the named steps and the definitions as forall hypotheses, for the theories to use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from checkers.kernel import lemmas
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace, is_core
from checkers.kernel.signature import for_all, symbols_in
from checkers.kernel.statements import STEP, Context, parameters_of
from checkers.language.errors import InputError
from checkers.language.terms import Term, fresh, implies, num, subterms, var
from checkers.search.atoms import lemma
from checkers.search.budget import Budget
from checkers.search.context import Shared
from checkers.search.relaxation import Hints
from checkers.search.relevance import keeping
from checkers.search.theories import descent
from checkers.search.theories.quantifiers.deductions import Deductions, by_lemmas, is_quantified
from checkers.search.theories.quantifiers.matching import guarded_parts, places
from checkers.search.theories.sequences.study import learn_first_values

_SHARE_WITHOUT_DEFINITIONS, _PLAIN_UNITS = 0.35, 1000

General = tuple[Lemma, Sequence[Term]]  # an instance at new variables, and those


def is_about_sums(goal: Goal, kernel: Context, hints: Hints) -> bool:
    """Or about a recurrence. With `auto`, earlier steps have said what there is to say of sums deep in definitions."""
    signature = kernel.meanings.signature
    if not hints.is_auto:
        named = [t for t in subterms(*signature.beneath(goal.claim)) if not is_core(t)]
    else:
        named = list(subterms(goal.claim, enter=lambda t: t.op != "P"))
        bodies = filter(None, (signature.declarations[t.value].body for t in named if t.op == "app"))
        named = [t for t in named if not is_core(t)] + [t for t in subterms(*bodies) if t.op != "maxof"]
    return any(t.op in ("sum", "prod", "maxof") or signature.kind(t) == "recurrence" for t in named)


def prove(goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> Certificate | None:
    """A premise about a variable that this step lacks would only distract: it comes back with a forall."""
    own = goal.claim.free.union(*(h.free for h in kernel.assumed))
    kept = tuple(h for h in goal.hypotheses if h.free <= own)
    proof = _in_stages(Goal(kept, goal.claim), kernel, hints, budget)
    return proof and keeping(goal, kept, proof)


def _in_stages(goal: Goal, kernel: Context, hints: Hints, budget: Budget) -> Certificate | None:
    """Definitions bring in sums of their own, so the steps are first tried without them."""
    steps = [_step(id, goal, kernel) for id in hints.steps if kernel.may_use(id)]
    units = budget.left
    if steps and (proof := _from(steps, goal, kernel, budget.part(_SHARE_WITHOUT_DEFINITIONS * units))):
        return proof
    proof = _from([*steps, *_definitions(goal, kernel, hints)], goal, kernel, budget)
    general = tuple(filter(is_quantified, goal.hypotheses))
    if proof or not steps or not general or units <= 0:
        return proof
    # The steps may have drawn all that matters from the standing assumptions, whose instances then swamp the search.
    return _from(steps, goal, kernel, Budget(min(units, _PLAIN_UNITS), budget.deadline), without=general)


def _renamed(variables: Sequence[Term], goal: Goal) -> list[Term]:
    new: list[Term] = []
    for v in variables:
        new.append(fresh(v.value + "'", v.op, [*goal.terms, *new]))
    return new


def _step(id: str, goal: Goal, kernel: Context) -> General:
    """It is general in the variables that pick out a term, or in all of them if it is plain arithmetic."""
    statement = kernel.meanings.signature.statements[id]
    fixed, read = getattr(statement.names, "fixed", ()), places(statement.claim)
    picking = {v for p in read for a in p.args if a for v in a.free} if read else statement.claim.free
    own = [v for v in parameters_of(statement).values() if isinstance(v, Term) and v in picking and v not in fixed]
    new = _renamed(own, goal)
    return Lemma(STEP + id, tuple(t for v, x in zip(own, new, strict=True) for t in (var(v.value), x))), new


def _definitions(goal: Goal, kernel: Context, hints: Hints) -> Iterator[General]:
    signature = kernel.meanings.signature
    named = (signature.statements[id].claim for id in hints.steps if kernel.may_use(id))
    for symbol in symbols_in(*signature.beneath(goal.claim, *named)):
        if signature.kind(symbol) in ("definition", "recurrence") and symbol.sort != "bool":
            new = _renamed(symbol.parameters[: symbol.arity], goal)
            yield lemma("definition", symbol(*new)), new


def _from(
    facts: Sequence[General], goal: Goal, kernel: Context, budget: Budget, without: Sequence[Term] = ()
) -> Certificate | None:
    known = Deductions(goal, Shared(budget, kernel).at(goal))
    steps: list[tuple[Term, Certificate]] = []
    for fact, variables in facts:
        with suppress(Rejected, InputError):
            instance = lemmas.used(fact, Trace(kernel))
            is_uncountable = instance.formula.random and any(v.op != "int" for v in variables)
            if not instance.almost_surely or (kernel.ignores_null_sets and not is_uncountable):
                proof = Certificate("generalise_surely" if is_uncountable else "generalise", (), (by_lemmas(fact),))
                parts = guarded_parts(known.settled(instance.formula))
                steps += [(for_all(implies(guard, part), *variables[::-1]), proof) for guard, part in parts]
    if without:  # a recurrence may be defined only under those hypotheses
        signature = kernel.meanings.signature
        sequences = (s for s in symbols_in(*signature.beneath(goal.claim)) if signature.kind(s) == "recurrence")
        learn_first_values(known, [s(num(signature.declarations[s].start)) for s in sequences if s.arity == 1])
        steps += [(h, by_lemmas(*known.lemmas)) for h in known.goal.hypotheses if h not in goal.hypotheses]
    whole = goal.assuming(*(formula for formula, _ in steps))
    kept = tuple(h for h in whole.hypotheses if h not in without)
    found = descent.prove(Goal(kept, whole.claim), budget, kernel)
    found = found and keeping(whole, kept, found)
    return found and Certificate("have", tuple(f for f, _ in steps), (*(proof for _, proof in steps), found))
