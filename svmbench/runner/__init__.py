"""Timing and checking trials in a worker process. Importing this package loads nothing heavy."""

from svmbench.runner.rerun import replay

__all__ = ["replay"]
