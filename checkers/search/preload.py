"""The tactics and z3 are imported when first needed, since a simple claim needs neither."""

from importlib import import_module


def preload() -> None:
    """Import them before workers are forked, so that no worker has to."""
    for name in ("engine", "schedule", "witness.models"):
        import_module(f"checkers.search.{name}")
