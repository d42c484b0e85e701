"""What a run found, as frozen data. Reports are made from these alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import singledispatch
from typing import Any

from checkers.status import Status


@singledispatch
def as_text(result: object) -> str:
    """What `print` shows. `checkers.report` registers the forms of this and of `as_html`."""
    return repr(result)


@singledispatch
def as_html(result: object) -> str | None:
    """What a notebook shows."""
    return None


@dataclass(frozen=True)
class Formula:
    """A claim or expression in the author's form."""

    text: str
    latex: str
    names: frozenset[str] = field(default=frozenset(), compare=False)  # the proof's definitions and constants in it


@dataclass(frozen=True)
class Failure:
    """Why a step fails. Values are exact in `witness` and rounded in `sides`."""

    where: str  # the link or the hypothesis that broke
    message: str
    witness: Mapping[str, str] | None = None
    sides: tuple[str, str] | None = None


@dataclass(frozen=True)
class LinkResult:
    formula: Formula
    status: Status
    method: str = ""
    reason: str = ""  # the author's


@dataclass(frozen=True)
class Curve:
    label: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Figure:
    """An illustration, never evidence. `marks` are labelled points, such as a counterexample."""

    title: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]
    marks: tuple[tuple[str, float, float], ...] = ()
    log_x: bool = False
    log_y: bool = False
    caption: str = ""


@dataclass(frozen=True)
class SourceDisplay:
    """A display of the source that carries the label of a step or definition."""

    label: str
    file: str
    line: int
    agreement: str  # "agrees", "differs" or "not compared"
    detail: str = ""  # one sentence: which links, or how they differ, or why not
    text: str = ""  # its LaTeX, with macros expanded
    environment: str = ""


@dataclass(frozen=True)
class StepResult:
    id: str
    statement: Formula
    status: Status
    given: tuple[Formula, ...] = ()
    integers: tuple[str, ...] = ()  # the variables that are integers; the rest are real
    refs: tuple[str, ...] = ()
    title: str = ""
    section: str = ""
    is_result: bool = False  # a theorem, lemma or corollary of the source
    method: str = ""
    source: str = ""  # where a cited step comes from
    notes: tuple[str, ...] = ()  # the encoder's, for the referee
    warnings: tuple[str, ...] = ()  # the engine's, such as "no point satisfies the hypotheses that we could find"
    links: tuple[LinkResult, ...] = ()
    uses: tuple[str, ...] = ()
    unneeded: tuple[str, ...] = ()  # premises that were named but not needed
    rests_on: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()  # those that its obligations depend on
    obligations: tuple[str, ...] = ()  # fingerprints, which tie the step to its stored certificates
    failure: Failure | None = None
    file: str = ""  # relative to the proof's package or folder, never absolute
    line: int = 0
    figure: Figure | None = None
    assumes: tuple[str, ...] = ()  # in words, all that it and the steps beneath it take for granted
    almost_surely: bool | None = None  # False if it holds at every outcome; None if nothing in it is random
    axioms: tuple[str, ...] = ()  # those that its proof used
    displays: tuple[SourceDisplay, ...] = ()
    formal: Mapping[str, Any] = field(default_factory=dict, hash=False)  # what else the kernel needs to read it again

    @property
    def established(self) -> bool:
        """The step passes, and so does everything beneath it."""
        return self.status.passes and not self.blocked_by

    @property
    def witness(self) -> Mapping[str, str] | None:
        return self.failure.witness if self.failure else None

    def _repr_html_(self) -> str | None:
        return as_html(self)


@dataclass(frozen=True)
class ClaimResult(StepResult):
    """The result on a single claim. It is true only if the claim is proved."""

    accounts: tuple[tuple[str, ...], ...] = ()  # for each link, how it was proved
    seconds: float = field(default=0, compare=False)

    def __bool__(self) -> bool:
        return self.status.proved

    def __str__(self) -> str:
        return as_text(self)


LEMMA_PREFIX = "library/"  # begins the id of a step that serves only the library's facts
NOT_BUILT_IN = "is the name declared in this proof, and not the built-in function."  # ends a note that the engine adds
# These begin others.
READS_ONLY, IS_RANDOM = "It reads no source but", "It is random, and may read any source."
OTHER_LETTERS = "Its letters are not those of this proof:"


def requirement_note(requires: Iterable[str]) -> tuple[str, ...]:
    """How a proved fact shows its hypotheses that are checked from the sources."""
    return tuple(f"It has the further hypothesis {text}, which each use must show." for text in requires)


def linked(steps: Iterable[StepResult]) -> tuple[StepResult, ...]:
    """The steps, premises first, with `rests_on` and `blocked_by` worked out from `uses`."""
    done: dict[str, StepResult] = {}
    order: dict[str, int] = {}
    for step in steps:
        premises = [done[id] for id in step.uses]
        below = sorted({id for p in premises for id in (p.id, *p.rests_on, *p.blocked_by)}, key=order.__getitem__)
        rests_on = tuple(id for id in below if done[id].status.trusted)
        blocked_by = tuple(id for id in below if not done[id].status.passes)
        done[step.id], order[step.id] = replace(step, rests_on=rests_on, blocked_by=blocked_by), len(order)
    return tuple(done.values())


@dataclass(frozen=True)
class DefinitionResult:
    id: str
    statement: Formula
    given: tuple[Formula, ...] = ()
    refs: tuple[str, ...] = ()
    title: str = ""
    section: str = ""
    notes: tuple[str, ...] = ()
    description: str = ""  # for a name that has no defining formula
    depends_on: tuple[str, ...] = ()  # the variables that its value depends on
    displays: tuple[SourceDisplay, ...] = ()
    formal: Mapping[str, Any] = field(default_factory=dict, hash=False)
    sorts: tuple[str, ...] = ()  # of those variables that are not real, such as "i, j integer"


@dataclass(frozen=True)
class ConstantResult:
    name: str
    value: Fraction
    declared: Fraction
    role: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: tuple[Mapping[str, int | str], ...]
    refs: tuple[str, ...] = ()
    caption: str = ""
    headings: Mapping[str, Formula] = field(default_factory=dict, compare=False)  # shown in place of a column's name


@dataclass(frozen=True)
class Slack:
    """The checked range of one constant. An end is None where no limit was found."""

    low: Fraction | None
    high: Fraction | None
    low_step: str = ""  # the step that binds, and how it fails just beyond the end
    high_step: str = ""
    low_status: Status | None = None
    high_status: Status | None = None


@dataclass(frozen=True)
class ProofResult:
    name: str
    title: str
    steps: tuple[StepResult, ...]  # premises come before the steps that use them
    source: str = ""
    constants: tuple[ConstantResult, ...] = ()
    definitions: tuple[DefinitionResult, ...] = ()
    sections: tuple[str, ...] = ()  # in the source's order, which is the order in which to show steps
    labels: tuple[str, ...] = ()  # every label that the source has, for the coverage table
    conclusions: tuple[str, ...] = ()  # the ids of the headline results
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
    slack: Mapping[str, Slack] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()  # about tables and figures that could not be made
    left_out: int = 0  # how many of the proof's steps were not checked, since only some were asked for
    formal: Mapping[str, Any] = field(default_factory=dict, hash=False)  # empty beside certificates of format 1

    @property
    def passes(self) -> bool:
        return all(step.status.passes for step in self.steps)

    def step(self, id: str) -> StepResult:
        return {step.id: step for step in self.steps}[id]

    def __bool__(self) -> bool:
        """So that `assert check(proof)` fails when the proof does."""
        return self.passes

    def __str__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str | None:
        return as_html(self)
