"""Reports, made from frozen results alone.

overview                     what every report says: totals, conclusions, failures, coverage
terminal, markdown           plain text
json_report                  the stored report, and reading it back
html, notebook               the page and its fragments, from `templates/`
mathml, graph, plot          typeset formulas, the dependency graph and the pictures on the page
"""

from checkers.report import terminal
from checkers.results import ClaimResult, ProofResult, StepResult, as_html, as_text

as_text.register(ClaimResult, terminal.claim_summary)
as_text.register(ProofResult, terminal.summary)


@as_html.register
def _fragment(result: StepResult | ProofResult) -> str:
    from checkers.report import notebook  # slow to import, and most runs show nothing in a notebook

    return notebook.step_html(result) if isinstance(result, StepResult) else notebook.proof_html(result)
