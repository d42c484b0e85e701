"""A step as a premise: its instance, and the hypotheses that are read off from the sources."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from checkers.kernel.lowering import lower
from checkers.kernel.signature import symbols_in
from checkers.kernel.statements import STEP, parameters_of
from checkers.language.errors import InputError
from checkers.language.terms import ORIGIN, ZERO, Symbol, Term, abstracted, body_at, conjuncts, subterms, var
from checkers.language.tokens import normal_name
from checkers.messages import suggestion
from checkers.proof.reading import Written
from checkers.proof.working import Working

if TYPE_CHECKING:
    from checkers.proof.steps import Step

# The checker that shows each claim about what quantities read.
CHECKED_BY = {
    "independent": "separate",
    "independent_terms": "separate_terms",
    "same_law": "renumbered",
    "redrawn": "resampled",
    "split_at_row": "apart_from_row",
}


def use_step(w: Working, step: Step, written: Mapping[str, Written]) -> None:
    adopt(w, step)
    known, terms = parameters_of(step), []
    for name, text in ((normal_name(name), text) for name, text in written.items()):
        if name not in known:
            raise InputError(f"Step '{step.id}' has no variable '{name}'.{suggestion(name, known)}")
        terms += [var(name), _value(w, known[name], text)]
    w.label = f"a hypothesis of '{step.id}'"
    for need in conjuncts(*w.instance(STEP + step.id, *terms).conditions):
        from_sources(w, need)
    w.use(STEP + step.id, *terms, step=step)


def adopt(w: Working, step: Step) -> None:
    """A fact from a library joins the proof when it is first used, after the steps that prove it."""
    if w.names.statements.get(step.id) is not step:
        foreign = step.names
        if (
            not (foreign.is_library or (step.kind == "cited" and not step.premises))
            or foreign.constants
            or not all(map(foreign.is_arbitrary, foreign.declarations))
        ):
            raise InputError(f"Step '{step.id}' belongs to another proof.")
        for id in step.premises:
            adopt(w, cast("Step", foreign.statements[id]))
        w.names.add(step)


def _value(w: Working, parameter: Term | Symbol, written: Written) -> Term:
    takes = parameter.parameters if isinstance(parameter, Symbol) else ()
    named = w.names.symbols.get(written.strip()) if isinstance(written, str) and takes else None
    is_bare = named is not None and named.arity == len(takes) and named.name not in (p.value for p in takes)
    value = named(*takes) if named and is_bare else lower(w.names.expression(written, takes))
    sort = (parameter() if isinstance(parameter, Symbol) else parameter).sort
    if sort == "vector" and value == ZERO:
        value = ORIGIN
    if value.sort != sort:
        raise InputError(f"A {sort} is needed here, and {value} is a {value.sort}.")
    return abstracted(value, *takes)


def from_sources(w: Working, need: Term) -> None:
    """Show independence or the like from the entries that are read, unless the step has it as a hypothesis."""
    if need.op == "forall" and any(t.op in CHECKED_BY for t in subterms(need)):
        before = len(w.uses)
        with w.each(need, index := w.index(need)):
            from_sources(w, body_at(need, index))
        if len(w.uses) > before:
            with w.aside():
                w.conclude(need)
    elif need.op in CHECKED_BY:
        is_arbitrary = any(s.random and w.names.is_arbitrary(s) for s in symbols_in(*w.names.beneath(need)))
        if not (is_arbitrary and any(t.op in CHECKED_BY for t in subterms(*w.taken))):
            with w.aside():
                w.use(CHECKED_BY[need.op], *([need] if need.op == "independent_terms" else need.args))
