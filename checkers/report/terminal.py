"""The summary that a run prints."""

from collections.abc import Sequence

from checkers.report.overview import (
    Overview,
    judgement,
    label,
    listed,
    meaning,
    number,
    one_line,
    place,
    standing,
    witness_text,
)
from checkers.results import ClaimResult, ProofResult, StepResult


def summary(result: ProofResult, since: ProofResult | None = None) -> str:
    """Plain text without a final newline. With `since`, it introduces a diff, and leaves out what is as it was."""
    overview = Overview(result)
    lines = [f"{result.name}: {overview.title}", f"{overview.headline}: {overview.tally}".removesuffix(": ")]
    if since is None:
        lines += [f"Changed: {c.name} = {number(c.value)} (declared {number(c.declared)})" for c in overview.changed]
    if result.labels and (since is None or overview.missing):
        missing, total = overview.missing, len(overview.coverage)
        gaps = f"; missing {', '.join(missing)}" if missing else ""
        lines.append(f"Labels covered: {total - len(missing)} of {total}{gaps}")
    for step in overview.failures:
        lines += ["", *failure_lines(overview, step)]
    warnings = [f"Warning: {label(step)}: {warning}" for step in result.steps for warning in step.warnings]
    warnings += [
        f"Warning: {label(item)} differs from {d.label} at {d.file}:{d.line}. {d.detail}".rstrip()
        for item, d in overview.differences
    ]
    lines += ["", *warnings] if warnings else []
    # After a failure, a last step that merely stands in for a conclusion would read as the run's verdict.
    is_declared = result.conclusions or any(step.is_result for step in result.steps)
    before = set(map(_terms, () if since is None else since.steps))
    is_news = any(step.assumes or _terms(step) not in before for step in overview.conclusions)
    is_shown = is_news and bool(is_declared or result.passes)
    lines += ["", *_conclusions(overview)] if is_shown else []
    return "\n".join(map(one_line, [*lines, *assumptions(overview, but=overview.conclusions * is_shown)]))


def _terms(step: StepResult) -> tuple[object, ...]:
    return step.id, step.established, step.rests_on, step.assumes


def assumptions(overview: Overview, but: Sequence[StepResult] = ()) -> list[str]:
    """Each thing that is taken for granted, with the steps that take it; `but` those that have had their say."""
    told = {text for step in but if step.established for text in step.assumes}
    texts = dict.fromkeys(text for step in overview.assuming for text in step.assumes if text not in told)
    takers = ([step for step in reversed(overview.assuming) if text in step.assumes] for text in texts)
    return [f"Assumed by {listed(steps)}: {text}" for text, steps in zip(texts, takers, strict=True)]


def _conclusions(overview: Overview) -> list[str]:
    """Each conclusion's verdict and trust base, without repeating that of an earlier one."""
    lines: list[str] = []
    earlier: list[StepResult] = []
    for step in overview.conclusions:
        lines.append(f"{label(step)}: {overview.verdict(step)}")
        if not (step.established and step.rests_on):
            continue
        covered = next((e for e in reversed(earlier) if set(e.rests_on) <= set(step.rests_on)), None)
        lines += [f"  all that {label(covered)} rests on"] if covered else []
        facts = overview.named(name for name in step.rests_on if not covered or name not in covered.rests_on)
        lines += [f"  {standing(fact):<7} {label(fact)}: {fact.title or fact.statement.text}" for fact in facts]
        earlier.append(step)
    return lines


def claim_summary(result: ClaimResult) -> str:
    """The answer on a single claim, with an account of each link's proof."""
    lines = [f"{result.status}: {meaning(result)}", *_fields(result, integer=", ".join(result.integers))]
    for link, account in zip(result.links, result.accounts, strict=True):
        if len(result.links) > 1:
            lines.append(f"  {link.formula.text}: {link.status}")
        if link.status.proved:
            lines += [f"  {'' if i else 'how:':<9}{line}" for i, line in enumerate(account)]
    return "\n".join(map(one_line, [*lines, *(f"Warning: {warning}" for warning in result.warnings)]))


def failure_lines(overview: Overview, step: StepResult) -> list[str]:
    beneath, blocks = listed(overview.named(step.blocked_by)), listed(overview.blocks(step))
    heading = f"{step.status.upper()}  {label(step)}  {place(step)}".rstrip()
    return [heading, *_fields(step, beneath=beneath, blocks=blocks)]


def _fields(step: StepResult, integer: str = "", **last: str) -> list[str]:
    failure, claim = step.failure, step.statement.text
    fields = {
        "claim": claim,
        "given": ", ".join(g.text for g in step.given),
        "integer": integer,
        "sense": judgement(step),
        "assumes": "; ".join(step.assumes),
        "broke": failure.where if failure and failure.where != claim else "",
        "why": failure.message if failure else "",
        "witness": witness_text(step),
        "sides": f"left {failure.sides[0]}, right {failure.sides[1]}" if failure and failure.sides else "",
        **last,
    }
    return [f"  {name + ':':<9}{text}" for name, text in fields.items() if text]
