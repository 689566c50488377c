"""The command line's work, for scripts and notebooks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from svmbench.cli import arguments
from svmbench.cli.train import train
from svmbench.errors import InputError
from svmbench.tracking import Store, to_frame

if TYPE_CHECKING:
    from pandas import DataFrame


def run(*overrides: str) -> DataFrame:
    """Run and log trials as the command line does, and return one row for each.

    Each argument is one word of a command, such as ``"solver=smo,gd"``. Several values are swept without ``-m``.
    Bad input raises `InputError`, a ValueError. A failed trial is a row with that status.
    """
    import pandas  # noqa: F401 (before MLflow, which would otherwise start without it in the caller's process)

    words = list(overrides) if {"-m", "--multirun"} & set(overrides) else ["-m", *overrides]
    options = arguments.parse(words)
    if options.cfg or options.version:
        raise InputError("--cfg and --version run no trials. Use them on the command line.")
    return to_frame(train(words))


def load_trials(
    experiment: str | None = None, *, results_dir: str | Path = "results", tracking_uri: str | None = None
) -> DataFrame:
    """The stored trials of an MLflow experiment, by default the latest: one row each, oldest first."""
    return to_frame(Store.open(tracking_uri, Path(results_dir), create=False).read(experiment))
