"""What every report says about a result, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property

from checkers.results import ConstantResult, DefinitionResult, ProofResult, SourceDisplay, StepResult, Table
from checkers.status import Status

BLOCKED = "blocked"  # shown in place of the status of a step that passes while something beneath it fails
MEANINGS: dict[str, str] = {
    Status.DISCHARGED: "proved over the whole range by exact reasoning",
    Status.VERIFIED: "proved over the whole range, with rigorous numerics",
    Status.TESTED: "held on the instances tried, which is not a proof",
    Status.CITED: "taken from the literature; its hypotheses are proved at each use",
    Status.REFUTED: "false at the witness shown",
    Status.GAP: "does not follow from its premises, though it may be true",
    Status.UNDEFINED: "has no value somewhere in its range",
    Status.VACUOUS: "its hypotheses cannot hold",
    Status.UNKNOWN: "not decided",
    BLOCKED: "not established, since a step beneath it fails",
}
_WEAKEST_FIRST = (
    *(s for s in Status if not s.passes), BLOCKED, Status.TESTED, Status.CITED, Status.VERIFIED, Status.DISCHARGED
)  # fmt: skip
_JUDGEMENTS = {None: "", True: "almost surely", False: "at every outcome"}
_MAX_INTEGER_BITS = 14_000  # Python neither prints nor reads an integer of more than 4300 digits
_MAX_LISTED = 5
_SMALL_PROOF = 14  # steps; up to here none is treated as auxiliary
# Control characters, lone surrogates, line separators and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Section:
    title: str
    definitions: tuple[DefinitionResult, ...]
    steps: tuple[StepResult, ...]


@dataclass(frozen=True)
class Coverage:
    """What the encoding has for one label of the source."""

    label: str
    steps: tuple[StepResult, ...]
    definitions: tuple[DefinitionResult, ...]
    tables: tuple[Table, ...]

    @property
    def weakest(self) -> StepResult:
        return min(self.steps, key=lambda step: _WEAKEST_FIRST.index(standing(step)))

    @property
    def assumes(self) -> list[str]:
        return list(dict.fromkeys(text for step in self.steps for text in step.assumes))

    @property
    def state(self) -> str:
        """The weakest status among its steps; without steps, `definition`, `table` or `missing`."""
        if self.steps:
            return standing(self.weakest)
        return "definition" if self.definitions else "table" if self.tables else "missing"


class Overview:
    def __init__(self, result: ProofResult) -> None:
        self.result = result
        self.steps = {step.id: step for step in result.steps}
        self.dependants: dict[str, list[StepResult]] = {step.id: [] for step in result.steps}
        for step in result.steps:
            for premise in self.named(step.uses):
                self.dependants[premise.id].append(step)
        counts = Counter(step.status for step in result.steps)
        self.totals = {status: counts[status] for status in Status if counts[status]}
        shown = Counter(map(standing, result.steps))
        self.standings = {str(word): shown[word] for word in MEANINGS if shown[word]}
        # Root causes come first, and among them those that are known to fail.
        failures = (s for s in result.steps if not s.status.passes)
        self.failures = sorted(failures, key=lambda s: (len(s.blocked_by), s.status == Status.UNKNOWN))
        self.blocked = [s for s in result.steps if s.status.passes and s.blocked_by]
        self.assuming = [s for s in result.steps if s.assumes]
        self.is_small = len(result.steps) <= _SMALL_PROOF
        self._definitions = {d.id: d for d in result.definitions}
        self.changed = [c for c in result.constants if c.value != c.declared]

    def named(self, ids: Iterable[str]) -> list[StepResult]:
        return [self.steps[name] for name in dict.fromkeys(ids) if name in self.steps]

    @property
    def conclusions(self) -> list[StepResult]:
        """The declared conclusions; else the results, or failing that the last steps, that nothing uses."""
        unused = [s for s in self.result.steps if not self.dependants[s.id]]
        return self.named(self.result.conclusions) or [s for s in unused if s.is_result] or unused[-1:]

    @property
    def trust_base(self) -> list[StepResult]:
        """The cited and tested steps beneath any conclusion."""
        beneath = {name for step in self.conclusions for name in step.rests_on}
        return sorted((s for s in self.result.steps if s.id in beneath), key=lambda s: s.status != Status.CITED)

    @property
    def differences(self) -> list[tuple[StepResult | DefinitionResult, SourceDisplay]]:
        """Where the encoding does not say what the source's display says."""
        items: list[StepResult | DefinitionResult] = [*self.result.definitions, *self.result.steps]
        return [(item, display) for item in items for display in item.displays if display.agreement == "differs"]

    def resting_on(self, fact: StepResult) -> list[StepResult]:
        return [step for step in self.conclusions if fact.id in step.rests_on]

    @property
    def title(self) -> str:
        return self.result.title + (" (partial)" if self.result.left_out else "")

    @property
    def headline(self) -> str:
        total, left_out = len(self.result.steps), self.result.left_out
        if self.failures:
            verb = "fails" if len(self.failures) == 1 else "fail"
            blocked = f", blocking {len(self.blocked)} more" if self.blocked else ""
            outcome = f"{len(self.failures)} of {counted(total, 'step')} {verb}{blocked}"
        elif left_out:
            outcome = f"{counted(total, 'step')} {'passes' if total == 1 else 'pass'}"
        else:
            outcome = f"All {total} steps pass" if total > 1 else "The step passes" if total else "There are no steps"
        if self.assuming:
            outcome += f", {len(self.assuming)} with assumptions"
        return f"Partial check: {outcome}, and {left_out} of {total + left_out} left unchecked" if left_out else outcome

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {word}" for word, count in self.standings.items())

    def verdict(self, step: StepResult) -> str:
        """Whether the step and everything beneath it hold, and on what terms, in words."""
        if standing(step) == BLOCKED:
            return f"not established: blocked by {listed(self.named(step.blocked_by))}"
        if not step.status.proved:
            return f"{step.status}: {meaning(step)}{assuming(step)}"
        kinds = Counter(s.status for s in self.named(step.rests_on))
        nouns = {Status.CITED: "cited fact", Status.TESTED: "tested statement"}
        trusted = " and ".join(counted(kinds[status], noun) for status, noun in nouns.items() if kinds[status])
        terms = f"given {trusted}" if trusted else "with nothing cited or tested beneath it"
        return f"{f'proved {judgement(step)}'.strip()}, {terms}{assuming(step)}"

    def blocks(self, failure: StepResult) -> list[StepResult]:
        """The steps above a failing one: conclusions, then results, then those with labels."""
        above = [s for s in self.result.steps if failure.id in s.blocked_by]
        return sorted(above, key=lambda s: (s.id not in self.result.conclusions, not s.is_result, not s.refs))

    def constants_in(self, item: StepResult | DefinitionResult) -> list[ConstantResult]:
        names = _names(item)
        return [constant for constant in self.result.constants if constant.name in names]

    def definitions_in(self, item: StepResult | DefinitionResult) -> list[DefinitionResult]:
        names = _names(item)
        return [d for d in self.result.definitions if d.id in names and d is not item]

    def names_behind(self, step: StepResult) -> set[str]:
        """The names in the statement, in their definitions, and so on."""
        reached, waiting = set(), _names(step)
        while waiting:
            reached.add(name := waiting.pop())
            waiting |= _names(self._definitions[name]) - reached if name in self._definitions else set()
        return reached

    def conventions(self, step: StepResult) -> list[DefinitionResult]:
        """The definitions with notes that the statement leads to: it cannot be read without them."""
        names = self.names_behind(step)
        return [d for d in self.result.definitions if d.id in names and d.notes]

    @cached_property
    def sections(self) -> list[Section]:
        """In the source's order, after whatever belongs to no section."""
        result = self.result
        titles = ["", *result.sections, *(d.section for d in result.definitions), *(s.section for s in result.steps)]
        found = (
            Section(
                title,
                tuple(d for d in result.definitions if d.section == title),
                tuple(s for s in result.steps if s.section == title),
            )
            for title in dict.fromkeys(titles)
        )
        return [section for section in found if section.steps or section.definitions]

    @cached_property
    def coverage(self) -> list[Coverage]:
        """A row for each of the source's labels or, where none are declared, for each label in use."""
        result = self.result
        in_use = (ref for s in self.sections for refs in _refs(s) for ref in refs)
        return [
            Coverage(
                label,
                tuple(s for s in result.steps if label in s.refs),
                tuple(d for d in result.definitions if label in d.refs),
                tuple(t for t in result.tables if label in t.refs),
            )
            for label in dict.fromkeys(result.labels or in_use)
        ]

    @property
    def missing(self) -> list[str]:
        return [row.label for row in self.coverage if row.state == "missing"]


def _names(item: StepResult | DefinitionResult) -> set[str]:
    """The proof's own names in a statement and its range."""
    return {name for formula in (item.statement, *item.given) for name in formula.names}


def standing(step: StepResult, status: Status | None = None) -> str:
    """The word shown for a step, or for one of its links that has this status."""
    status = status or step.status
    return BLOCKED if status.passes and step.blocked_by else status.value


def meaning(step: StepResult) -> str:
    return "false" if step.status == Status.REFUTED and not step.witness else MEANINGS[step.status]


def judgement(step: StepResult) -> str:
    """The sense in which a statement about random quantities is claimed; empty for any other."""
    return _JUDGEMENTS[step.almost_surely]


def assuming(step: StepResult) -> str:
    """The end of a sentence that gives a verdict."""
    return f", assuming that {'; '.join(step.assumes)}" if step.assumes else ""


def _refs(section: Section) -> list[tuple[str, ...]]:
    return [d.refs for d in section.definitions] + [s.refs for s in section.steps]


def label(step: StepResult | DefinitionResult) -> str:
    """The source's first label and the id, since one label may cover several steps."""
    if not step.refs:
        return step.id
    says_the_same = re.sub(r"\W", "", step.refs[0]).lower() == re.sub(r"[\W_]", "", step.id).lower()
    return step.refs[0] if says_the_same else f"{step.refs[0]} {step.id}"


def listed(steps: list[StepResult]) -> str:
    more = len(steps) - _MAX_LISTED
    return ", ".join(map(label, steps[:_MAX_LISTED])) + (f" and {more} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def place(step: StepResult) -> str:
    return f"{step.file}:{step.line}" if step.file and step.line else step.file


def display_latex(display: SourceDisplay) -> str:
    """The display as one formula, without its numbering."""
    rows = "gathered" if display.environment.rstrip("*") in ("gather", "multline") else "aligned"
    body = re.sub(r"\\(?:(?:label|tag\*?)\s*\{[^{}]*\}|(?:nonumber|notag)\b)", "", display.text)
    return rf"\begin{{{rows}}}{body}\end{{{rows}}}"


def witness_text(step: StepResult) -> str:
    """The values at which a step fails; empty if there are none."""
    values = (step.failure and step.failure.witness) or {}
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def number(value: Fraction) -> str:
    """An exact value, as a decimal where the denominator suggests that it was written as one."""
    for places in range(2, 10):
        if 10**places % value.denominator == 0 and value.denominator % 25 == 0:
            digits = _digits(abs(value.numerator) * 10**places // value.denominator).rjust(places + 1, "0")
            return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}"
    return _exact(value)


def _exact(value: Fraction) -> str:
    return _digits(value.numerator) + (f"/{_digits(value.denominator)}" if value.denominator > 1 else "")


def _digits(whole: int) -> str:
    return str(Decimal(whole))  # which has no limit on length


def decimal(value: Fraction) -> str:
    """Six digits to set beside a fraction, as in "≈ 0.01983"; empty where `number` shows no fraction."""
    if "/" not in number(value):
        return ""
    rounded = Context(prec=6).divide(value.numerator, value.denominator)
    return f"{'=' if Fraction(rounded) == value else '≈'} {rounded:g}"


def cell(value: object) -> int | str:
    """What a table keeps of a value: an integer that JSON can hold, or text."""
    if isinstance(value, int):
        return value if value.bit_length() <= _MAX_INTEGER_BITS else _digits(value)
    return _exact(value) if isinstance(value, Fraction) else str(value)


def one_line(text: str) -> str:
    """The text with line breaks as spaces, and anything that could drive a terminal as a visible escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"\s*[\r\n\t]\s*", " ", text))


def columns(table: Table) -> list[str]:
    return list(dict.fromkeys(name for row in table.rows for name in row))
