"""Tactics that need integers to be integers. Each reduces its goal to goals about real numbers."""
