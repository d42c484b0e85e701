"""Textbook facts, each with its hypotheses and source. A proof that uses one lists it as `cited`."""
