"""What happens when constants change: the diff against a stored report, slack, and the optimiser."""
