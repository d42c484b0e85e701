"""Reads LaTeX: tokens, macros, a document's structure, its formulas and its hypotheses. Nothing is ever run."""
