"""A saved view for MLflow's UI: a few charts that compare solvers, in place of a chart of every run for every key."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import Any

from mlflow import MlflowClient

from svmbench.tracking.runs import BY_ITERATION, BY_TIME
from svmbench.trial import Trial

KEY = "svmbench"
STATUS = "svmbench.status"
REPLICATES = ("seed", "split.fold", "repeat")
RESULTS = ("accuracy", "fit_seconds")
CHECKS = ("primal", "iterations")
# The UI fills the last section, which is folded away, with every other metric.
SECTIONS = {"Results": RESULTS, "convergence": (BY_TIME, BY_ITERATION), "Checks": CHECKS, "Model metrics": ()}
LOG_AXES = {"scaleType": "log", "xAxisScaleType": "log", "xAxisKey": "step"}
# Okabe and Ito's, which stay apart for the colour-blind
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")


@dataclass(frozen=True)
class View:
    """The latest comparison of an experiment: its trials on the data and kernel of the last command."""

    experiment: Sequence[Trial]

    @cached_property
    def fixed(self) -> dict[str, str]:
        """The params that set the comparison apart from the experiment's other trials."""
        last = self.experiment[-1]
        sweep = [trial for trial in self.experiment if _sweep(trial) == _sweep(last)]
        keys = [key for key in ("data", "kernel") if _count(sweep, [key]) == 1 < _count(self.experiment, [key])]
        return {key: last.params[key] for key in keys}

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for trial in self.experiment if self.fixed.items() <= trial.params.items()]

    @cached_property
    def params(self) -> list[str]:
        """A few params, `solver` first, that tell all configurations apart: only replicates are averaged."""
        chosen = ["solver"]
        names = {key for trial in self.trials for key in trial.params}.difference(REPLICATES)
        for key in sorted(names, key=lambda key: (key not in ("data", "kernel"), key != "C", key)):
            if _count(self.trials, [*chosen, key]) > _count(self.trials, chosen):
                chosen.append(key)
        return chosen

    @cached_property
    def grouping(self) -> list[tuple[str, str]]:
        """With the status if any run did not converge, so that its time is never shown without it."""
        settled = all(trial.status == "converged" for trial in self.trials)
        return [("param", key) for key in self.params] + ([] if settled else [("tag", STATUS)])

    @cached_property
    def colours(self) -> dict[str, str]:
        """By the UI's id of each group. Left to itself it gives `smo` and `gd` the same green."""
        groups = dict.fromkeys(map(self._group_id, self.trials))
        return dict(zip(groups, cycle(COLOURS)))

    def save(self, client: MlflowClient, experiment_id: str) -> str:
        """Save the view with the experiment, and return its address within the UI."""
        newest = round(self.trials[-1].started * 1000)
        view = {"name": "Solver comparison", "createdAt": newest, "state": json.dumps(self._state())}
        client.set_experiment_tag(experiment_id, f"mlflow.sharedViewState.{KEY}", json.dumps(view))
        options = f"workflowType=machine_learning&compareRunsMode=CHART&viewStateShareKey={KEY}"
        return f"#/experiments/{experiment_id}/runs?{options}"

    def _group_id(self, trial: Trial) -> str:
        values = {"param": trial.params, "tag": trial.tags}
        return ",".join(f"{kind}.{key}.{values[kind].get(key, '')}" for kind, key in self.grouping)

    def _state(self) -> dict[str, Any]:
        conditions = ["attributes.status != 'RUNNING'", *(f"params.{k} = '{v}'" for k, v in self.fixed.items())]
        return {
            "searchFilter": " AND ".join(conditions),
            "orderByKey": "params.`seed`",  # the UI loads 100 runs at first, and every solver should be among them
            "orderByAsc": True,
            "selectedColumns": [
                f"tags.`{STATUS}`",
                *(f"metrics.`{name}`" for name in (*RESULTS, *CHECKS, "rel_gap")),
                *(f"params.`{name}`" for name in (*self.params, "seed")),
            ],
            "runsHiddenMode": "SHOW_ALL",
            "groupBy": {
                "aggregateFunction": "average",
                "groupByKeys": [{"mode": kind, "groupByData": key} for kind, key in self.grouping],
            },
            "groupsExpanded": dict.fromkeys(list(self.colours)[:50], False),  # a tag's length is limited
            "compareRunCharts": [_chart(metric, name) for name, metrics in SECTIONS.items() for metric in metrics],
            "compareRunSections": [
                {"uuid": name, "name": name, "display": bool(metrics), "isReordered": True, "columns": 2}
                for name, metrics in SECTIONS.items()
            ],
            "isAccordionReordered": True,
        }


def _sweep(trial: Trial) -> str | None:
    return trial.tags.get("svmbench.sweep")


def _count(trials: Sequence[Trial], keys: list[str]) -> int:
    return len({tuple(trial.params.get(key) for key in keys) for trial in trials})


def _chart(metric: str, section: str) -> dict[str, Any]:
    kind = {"type": "LINE", **LOG_AXES} if metric in (BY_TIME, BY_ITERATION) else {"type": "BAR"}
    return {"uuid": metric, "metricKey": metric, "metricSectionId": section, **kind}
