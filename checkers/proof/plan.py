"""The kernel's obligations for a step, each with its place in the step and the premises that may bear on it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from checkers.kernel.derivation import Derivation, derive, statement_links
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.signature import symbols_in
from checkers.language.terms import Term, conj, conjuncts, variables
from checkers.proof.steps import Step
from checkers.proof.working import Use


@dataclass(frozen=True)
class Check:
    obligation: Obligation
    label: str  # what it is about, for a CONDITION
    formula: Term  # what it has to show, in the proof's own names
    lines: tuple[int, ...] = ()  # those of the outline whose facts its search starts from
    bare: str = ""  # the bare premise whose condition it is

    @property
    def link(self) -> int | None:
        """None if it bears on every link."""
        return self.obligation.link


def step_links(step: Step) -> tuple[Term, ...]:
    return statement_links(step, step.outline)


def constants_of(step: Step, found: Iterable[str] = ()) -> tuple[str, ...]:
    """The constants that can change the step's status, if search uses the `found` steps for it."""
    stated = (t for id in found for t in step.names.statements[id].written)
    terms = step.names.beneath(*step.terms, *stated)
    mentioned = {v.value for v in variables(*terms) if step.names.is_constant(v)}
    return tuple(name for name in step.names.constants if name in mentioned or name in step.audit_reads)


def named_steps(step: Step) -> tuple[str, ...]:
    return tuple(id for id in step.premises if step.names.statements[id].kind != "definition")


def without(step: Step, loose: Collection[str]) -> Step:
    """The step with no lines for these bare premises, so that search decides where and how they apply."""
    kept = tuple(use for use in step.uses if use.bare not in loose)
    return step if len(kept) == len(step.uses) else replace(step, uses=kept)


def plan(step: Step, values: Mapping[str, Fraction]) -> tuple[Derivation, list[Check]]:
    derivation = derive(step.names.statements.get(step.id, step), step.outline, values)
    return derivation, [_placed(step, obligation) for obligation in derivation.obligations]


def _placed(step: Step, obligation: Obligation) -> Check:
    if obligation.kind == Kind.EMPTY:
        return Check(obligation, "", conj(*step.given))
    own = None if obligation.line is None else step.uses[obligation.line]
    count = len(obligation.context.facts) if obligation.context else 0
    lines = tuple(i for i in range(count) if i == len(step.uses) or _bears_on(step.uses[i], own))
    if obligation.kind == Kind.LINK and obligation.link is not None:
        return Check(obligation, "", step_links(step)[obligation.link], lines)
    label = own.label if own else "that the value is an integer" if count else "the induction's lower bound"
    return Check(obligation, label, obligation.goal.claim, lines, own.bare if own else "")


def _bears_on(earlier: Use, own: Use | None) -> bool:
    if own and own.premise == earlier.premise and not own.step:
        return True
    return not earlier.is_private and not (own and own.is_glue)


def about_hypotheses(step: Step) -> list[Use]:
    """The earlier steps that say something of just the names in the step's hypotheses."""
    named = set(symbols_in(*step.given))
    parts = ((use, map(symbols_in, conjuncts(use.instance.fact))) for use in step.uses if use.step)
    return [use for use, each in parts if any(symbols and named.issuperset(symbols) for symbols in each)]


def unneeded(step: Step, needed_lines: Sequence[int]) -> tuple[str, ...]:
    """The named steps that gave no fact to a proof, and met no later condition word for word."""
    needed, wanted = set(needed_lines), set[Term]()
    for number, use in reversed(list(enumerate(step.uses))):
        needed.update([number] if wanted.intersection(conjuncts(use.fact)) else [])
        wanted.update(use.conditions)
    kept = {use.step.id for number, use in enumerate(step.uses) if use.step and number in needed}
    return tuple(dict.fromkeys(use.step.id for use in step.uses if use.step and use.step.id not in kept))
