"""Reads expanded LaTeX as text in the claim language. What could mean two things gets both readings."""

from checkers.tex.formula.notation import Notation, infer_notation
from checkers.tex.formula.readings import Link, Reading, name_of, read_expression, read_links

__all__ = ["Link", "Notation", "Reading", "infer_notation", "name_of", "read_expression", "read_links"]
