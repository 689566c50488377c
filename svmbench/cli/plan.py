"""What a command is to do, once it has been checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svmbench.runner.job import Job


@dataclass(frozen=True)
class Destination:
    """Where trials go."""

    uri: str | None = field(repr=False)  # it may hold a password
    results_dir: Path
    experiment: str
    resume: bool


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    destination: Destination
    notes: list[str]
    hydra: list[str]  # the overrides of Hydra's own config, which choose a launcher
    report: dict[str, Any] | None  # the options of the report that ends an experiment
    ratios: bool  # whether the last table sets times against the fastest peer's
