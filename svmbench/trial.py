"""The record of one timed fit: what the runner makes, tracking stores and the report reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

SCHEMA = "1"


@dataclass(frozen=True)
class Trial:
    params: Mapping[str, str]  # the resolved config under dotted names
    metrics: Mapping[str, float]  # finite values only
    tags: Mapping[str, str]
    curve: Sequence[tuple[int, float, float]] = ()  # (iteration, seconds, primal objective)
    series: Mapping[str, Sequence[tuple[int, float]]] = field(default_factory=dict)  # name -> (step, value)
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON for figures: boundaries, misclassified images
    started: float = 0.0  # seconds since the epoch
    run_id: str | None = None  # set once stored

    @property
    def status(self) -> str:
        return self.tags["svmbench.status"]
