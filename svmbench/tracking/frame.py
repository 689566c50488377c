"""Trials as a table."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from svmbench.trial import Trial

if TYPE_CHECKING:
    import pandas as pd

CLASS_NAMES = ("data.positive", "data.negative", "data.label")  # text, even when they look like numbers


def to_frame(trials: Sequence[Trial]) -> pd.DataFrame:
    """One row for each trial: `run_id`, `started`, the params, the metrics, and the tags without their prefix.

    Numeric params become numbers. A tag keeps its prefix where a param or metric has its name (`svmbench.data`).
    """
    import pandas as pd

    params = pd.DataFrame([trial.params for trial in trials])
    for name in params.columns.difference(CLASS_NAMES):
        with suppress(ValueError):
            params[name] = pd.to_numeric(params[name])
    metrics = pd.DataFrame([trial.metrics for trial in trials])
    metrics = metrics.rename(columns={name: f"metrics.{name}" for name in params})
    tags = pd.DataFrame([trial.tags for trial in trials])
    short = {name: name.removeprefix("svmbench.") for name in tags}
    tags = tags.rename(columns={name: to for name, to in short.items() if to not in params and to not in metrics})
    started = pd.to_datetime([trial.started for trial in trials], unit="s", utc=True)
    identity = pd.DataFrame({"run_id": [trial.run_id for trial in trials], "started": started})
    return pd.concat([identity, params, metrics, tags], axis="columns")
