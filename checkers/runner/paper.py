"""Sets the displays of a proof's LaTeX source beside the steps and definitions that carry their labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from weakref import WeakKeyDictionary

from checkers.language.errors import InputError
from checkers.language.terms import Term, eq
from checkers.messages import suggestion
from checkers.proof.proof import Proof
from checkers.results import ProofResult, SourceDisplay
from checkers.runner.agreement import DIFFERS, NOT_COMPARED, Display
from checkers.tex.document import read_document
from checkers.tex.formula import infer_notation
from checkers.tex.formula.layout import layout
from checkers.tex.formula.nodes import has_relation
from checkers.tex.structure import Block, Formula


def _has_relation(formula: Formula) -> bool:
    try:
        return has_relation(layout(formula.latex))
    except InputError:
        return True


class _Paper:
    """What each label of a display or statement stands for, in the document's order."""

    def __init__(self, path: Path) -> None:
        document = read_document(path)
        self.notation = infer_notation((formula.latex for formula in document.formulas), document.prose)
        within: defaultdict[Block, list[Formula]] = defaultdict(list)
        statements = set(document.statements)
        self.labelled: dict[str, list[Formula]] = {}
        for sentence in document.sentences:
            block = next((b for b in sentence.block.outward() if b in statements or b.proves), None)
            if block in statements:
                within[block] += filter(_has_relation, sentence.formulas)
                self.labelled |= dict.fromkeys(block.labels, within[block])
            self.labelled |= {label: [formula] for formula in sentence.formulas for label in formula.labels}

    def quoted(self, label: str) -> SourceDisplay | None:
        formulas = self.labelled.get(label)
        if not formulas:
            return None
        first, is_display = formulas[0], label in formulas[0].labels
        text = " ".join((first.latex if is_display else ", \\\\ ".join(f.latex for f in formulas)).split())
        return SourceDisplay(
            label, first.file, first.line, NOT_COMPARED, "", text, first.environment if is_display else "align*"
        )

    def is_display(self, label: str) -> bool:
        return label in self.labelled[label][0].labels


_papers: WeakKeyDictionary[Proof, _Paper] = WeakKeyDictionary()


def beside_source(result: ProofResult, proof: Proof, values: Mapping[str, Fraction]) -> ProofResult:
    """The result with the paper's displays and labels. The proof must name its source."""
    assert proof.tex is not None
    if proof not in _papers:
        _papers[proof] = _Paper(proof.tex)
    paper = _papers[proof]
    own = [step for step in proof.steps.values() if step.names is proof.names]
    claims = {("step", step.id): (step.label.refs, step.claim) for step in own}
    for d in proof.definitions:
        is_equation = not (d.description or d.statement.is_formula)
        claims["definition", d.symbol.name] = d.label.refs, eq(d.symbol(), d.statement) if is_equation else d.statement
    labelled: defaultdict[str, dict[tuple[str, str], Term]] = defaultdict(dict)
    for key, (refs, claim) in claims.items():
        for label in refs:
            labelled[label][key] = claim
    found: dict[tuple[tuple[str, str], str], SourceDisplay] = {}
    for label, carriers in labelled.items():
        if quoted := paper.quoted(label):
            display = Display(quoted.text, proof.names, values, paper.notation)
            stated = {number for claim in carriers.values() for number in display.covered_by(claim)}
            for key, claim in carriers.items():
                agreement, detail = display.compare(claim, stated)
                if not paper.is_display(label):
                    agreement, detail = _of_statement(agreement, detail)
                found[key, label] = replace(quoted, agreement=agreement, detail=detail)

    def displays(key: tuple[str, str]) -> tuple[SourceDisplay, ...]:
        return tuple(found[key, label] for label in claims.get(key, ((),))[0] if (key, label) in found)

    def warnings(key: tuple[str, str]) -> Iterator[str]:
        for label in claims.get(key, ((),))[0]:
            if label not in paper.labelled and label not in proof.labels:
                hint = suggestion(label, paper.labelled)
                yield f"No display or statement of the source has the label '{label}'.{hint}"

    return replace(
        result,
        steps=tuple(
            replace(s, displays=displays(("step", s.id)), warnings=(*s.warnings, *warnings(("step", s.id))))
            for s in result.steps
        ),
        definitions=tuple(replace(d, displays=displays(("definition", d.id))) for d in result.definitions),
        labels=tuple(dict.fromkeys((*paper.labelled, *result.labels))),
    )


def _of_statement(agreement: str, detail: str) -> tuple[str, str]:
    """A statement's formulas include its hypotheses, and its words may say more than they do."""
    if agreement == DIFFERS:
        return NOT_COMPARED, "The claim is none of the formulas of the statement."
    return agreement, detail if agreement == NOT_COMPARED else "The claim is among the formulas of the statement."
