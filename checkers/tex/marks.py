"""Tells LaTeX from plain text, without loading what reads it."""

import re

_MARKS = re.compile(r"[\\$]|[_^]\{")


def is_latex(text: str) -> bool:
    """No plain claim holds any of these marks, so none changes its meaning."""
    return bool(_MARKS.search(text))
