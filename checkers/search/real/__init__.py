"""Tactics for real inequalities. `rewriting` and `factoring` give the normal form that they share."""
