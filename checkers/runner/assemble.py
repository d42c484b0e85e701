"""From findings on single steps to results: labels, places, and what each step rests on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from checkers.language.errors import InputError
from checkers.language.terms import Term, subterms
from checkers.messages import suggestion
from checkers.proof.plan import step_links
from checkers.proof.steps import Definition, Step
from checkers.results import ConstantResult, DefinitionResult, Formula, LinkResult, ProofResult, StepResult, linked
from checkers.runner.examine import Finding
from checkers.runner.files import INSTALLED
from checkers.runner.formal import (
    equations,
    integers_of,
    judgement,
    letters_note,
    name_data,
    namesake_notes,
    parameter_sorts,
    reading_note,
    sorts_of,
    step_data,
    with_assumptions,
)
from checkers.typesetting import latex

if TYPE_CHECKING:
    from checkers.kernel.signature import Signature
    from checkers.proof.proof import Proof
    from checkers.runner.loading import Loaded


def no_such_step(id: str, proofs: Iterable[Proof]) -> InputError:
    steps = [step for proof in proofs for step in proof.steps.values()]
    labelled = ", ".join(step.id for step in steps if id in step.label.refs)
    hint = f" Steps with that label: {labelled}." if labelled else suggestion(str(id), (step.id for step in steps))
    return InputError(f"There is no step '{id}'.{hint}")


def beneath(proof: Proof, ids: Iterable[str]) -> list[str]:
    """These steps and all that they use, premises first."""
    wanted = set()
    for id in ids:
        if id not in proof.steps:
            raise no_such_step(id, [proof])
        wanted.add(id)
    for step in reversed(list(proof.steps.values())):
        if step.id in wanted:
            wanted.update(step.premises)
    return [id for id in proof.steps if id in wanted]


def proof_result(loaded: Loaded, values: Mapping[str, Fraction], findings: Mapping[str, Finding]) -> ProofResult:
    proof = loaded.proof
    steps: dict[str, StepResult] = {}
    for id, step in proof.steps.items():
        if id in findings:
            shown = step_result(step, findings[id], loaded.root, step.names is proof.names, steps)
            steps[id] = replace(shown, notes=(*shown.notes, *letters_note(step, proof.names)))
    result = ProofResult(
        name=loaded.name,
        title=str(proof.title),
        source=str(proof.source_text),
        steps=finished(steps.values()),
        constants=tuple(ConstantResult(n, values[n], c.value, c.role) for n, c in proof.names.constants.items()),
        definitions=tuple(_definition(d, proof.names) for d in proof.definitions),
        formal={"variables": sorts_of(proof.names)},
        sections=tuple(proof.sections),
        labels=proof.labels,
        conclusions=tuple(proof.conclusions),
    )
    if proof.tex is None:
        return result
    from checkers.runner.paper import beside_source  # few proofs need the document reader

    return beside_source(result, proof, values)


def finished(steps: Iterable[StepResult]) -> tuple[StepResult, ...]:
    """With what each rests on, is blocked by and assumes."""
    return with_assumptions(linked(steps))


def narrowed(result: ProofResult, only: Iterable[str], total: int) -> ProofResult:
    """Part of a proof claims no coverage of the source, and concludes with the steps asked for."""
    return replace(result, left_out=total - len(result.steps), labels=(), conclusions=tuple(dict.fromkeys(only)))


def step_result(
    step: Step,
    finding: Finding,
    root: Path = INSTALLED,
    is_own: bool = False,
    earlier: Mapping[str, StepResult] | None = None,
) -> StepResult:
    """A step that is not the proof's own, such as a library fact, has letters of its own too."""
    label, parts = step.label, step_links(step)
    verdicts = finding.links or ((finding.status, ""),) * len(parts)
    return StepResult(
        id=step.id,
        statement=_formula(step.claim, is_own),
        status=finding.status,
        given=tuple(_formula(g, is_own) for g in step.given),
        integers=integers_of(step),
        refs=label.refs,
        title=label.title,
        section=label.section,
        is_result=step.is_result,
        method=finding.method,
        source=step.source,
        notes=(*label.notes, *namesake_notes(*step.written)),
        warnings=finding.warnings,
        links=tuple(
            LinkResult(_formula(part), *verdict, step.label.reason(i, len(parts)))
            for i, (part, verdict) in enumerate(zip(parts, verdicts, strict=True))
        ),
        uses=_uses(step, finding, earlier or {}),
        assumes=(*finding.basis.presumed, *finding.basis.assumed),
        almost_surely=judgement(step),
        axioms=finding.basis.axioms,
        formal=step_data(step, step.declared, finding.basis, is_own),
        unneeded=(*finding.unneeded, *finding.unused),
        constants=finding.constants,
        obligations=tuple(record.fingerprint for record in finding.records if record.fingerprint),
        failure=finding.failure,
        file=_relative(Path(label.file), root),
        line=label.line,
        figure=finding.figure,
    )


def _uses(step: Step, finding: Finding, earlier: Mapping[str, StepResult]) -> tuple[str, ...]:
    """The steps that its proof relies on. The check of a definition is left out if it lies beneath the others."""
    statements = step.names.statements
    named = [id for id in step.premises if id not in finding.unused]
    found = sorted(finding.basis.steps.difference(named), key=step.names.positions.__getitem__)
    pending = [*named, *(id for id in found if statements[id].kind != "definition")]
    direct, seen = set(pending), set(pending)
    while pending and not seen.issuperset(found):
        id = pending.pop()
        new = set(earlier[id].uses if id in earlier else getattr(statements[id], "premises", ())) - seen
        seen, pending = seen | new, [*pending, *new]
    return (*named, *(id for id in found if id in direct or id not in seen))


def _relative(file: Path, root: Path) -> str:
    inside = [file.relative_to(folder) for folder in (root, INSTALLED) if file.is_relative_to(folder)]
    return min(inside, key=lambda path: len(path.parts)).as_posix() if inside else file.name


def _formula(term: Term, is_own: bool = True) -> Formula:
    names = {*(v.value for v in term.free), *(t.value.name for t in subterms(term) if t.op == "app")} if is_own else ()
    return Formula(str(term), latex(term), frozenset(names))


def _definition(definition: Definition, names: Signature) -> DefinitionResult:
    statement, label = _formula(definition.symbol()), definition.label
    if (declared := names.declarations[definition.symbol]).initial:
        pairs = [(_formula(a), _formula(b)) for a, b in equations(definition.symbol, declared)]
        text, tex = (
            "; ".join(f"{a.text} := {b.text}" for a, b in pairs),
            r",\quad ".join(f"{a.latex} := {b.latex}" for a, b in pairs),
        )
        statement = Formula(text, tex, pairs[0][1].names | pairs[1][1].names)
    elif not definition.description:
        body, sign = _formula(definition.statement), r":\iff" if definition.statement.is_formula else ":="
        statement = Formula(f"{statement.text} := {body.text}", f"{statement.latex} {sign} {body.latex}", body.names)
    name, given = definition.symbol.name, tuple(map(_formula, definition.given))
    return DefinitionResult(
        name,
        statement,
        given,
        label.refs,
        label.title,
        label.section,
        (*label.notes, *reading_note(declared), *namesake_notes(definition.symbol(), *declared.texts)),
        definition.description,
        depends_on=tuple(p.value for p in definition.symbol.parameters),
        sorts=parameter_sorts(definition.symbol),
        formal=name_data(names.declarations[definition.symbol]),
    )
