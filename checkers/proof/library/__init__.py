"""Textbook facts, each with its hypotheses and source. Most are proved here; `runner.library` stores those proofs."""
