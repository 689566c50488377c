"""Stored trials arranged for a report: tasks (problems), each with one result for each solver configuration."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median
from typing import TypeVar

from svmbench.problem import Status
from svmbench.report import statistics
from svmbench.report.markup import NUMBER
from svmbench.report.statistics import Estimate
from svmbench.trial import Trial

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

PROBLEM_KEYS = ("data", "split", "scale", "kernel", "C", "class_weight")
REPLICATE_KEYS = ("seed", "split.fold", "repeat")
UNSET = ("", "null", "None")
UNCHECKED = "unchecked"  # shown in place of "converged" when a user's solver gave nothing that could be checked
SEVERITY = {status.value: rank for rank, status in enumerate(Status)}
SYMBOLS = {"kernel.gamma": "γ", "kernel.sigma": "σ", "solver._target_": "class"}
SOLVER_ORDER = (
    *("custom", "smo_lab", "gd_lab", "smo_tutorial", "platt", "perceptron", "perceptron_dual"),  # as taught
    *("smo", "gd", "ipm", "cd"),  # tuned; the peers follow
)
LONGEST_NAME = 44


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def tag(trial: Trial, name: str) -> str:
    return trial.tags.get(f"svmbench.{name}", "")


def position(trial: Trial) -> tuple[int, int]:
    """The seed and fold, which together fix the split."""
    fold = trial.params.get("split.fold", "")
    return int(trial.params["seed"]), 0 if fold in UNSET else int(fold)


def ending(run: Trial) -> str:
    unchecked = run.status == Status.CONVERGED and run.params["solver"] == "custom" and "primal" not in run.metrics
    return UNCHECKED if unchecked else run.status


def solved(run: Trial) -> bool:
    """Converged, or inexact by the KKT test alone: its objective is within the tolerance of the optimum."""
    if run.status == Status.INEXACT:
        return run.metrics.get("suboptimality", math.inf) <= float(run.params.get("tol", 0))
    return ending(run) == Status.CONVERGED


def symbol(key: str) -> str:
    return SYMBOLS.get(key, key.rpartition(".")[2])


def spell(settings: Mapping[str, str], keys: Iterable[str]) -> list[str]:
    return [f"{symbol(key)}={settings[key]}" for key in keys if key in settings]


def varying(settings: Sequence[Mapping[str, str]]) -> list[str]:
    keys = sorted({key for one in settings for key in one})
    return [key for key in keys if len({one.get(key) for one in settings}) > 1]


@dataclass(eq=False)
class Result:
    """One solver configuration on one task. A run is one seed and fold, with medians over its timing repeats."""

    label: str
    runs: list[Trial]

    @property
    def solver(self) -> str:
        return self.runs[0].params["solver"]

    @cached_property
    def options(self) -> dict[str, str]:
        """The settings that belong to the solver and not to the problem."""
        return {
            key: value
            for key, value in self.runs[0].params.items()
            if key.partition(".")[0] not in PROBLEM_KEYS and key not in REPLICATE_KEYS and value not in UNSET
        }

    @cached_property
    def statuses(self) -> Counter[str]:
        return Counter(map(ending, self.runs))

    @property
    def converged(self) -> bool:
        return set(self.statuses) == {Status.CONVERGED}

    @cached_property
    def solved(self) -> bool:
        return all(map(solved, self.runs))

    @cached_property
    def other_problem(self) -> str:
        """How the objective that it minimises differs from the task's, or nothing."""
        return next(filter(None, (tag(run, "other_problem") for run in self.runs)), "another C" if self.own_C else "")

    @property
    def own_C(self) -> float | None:
        """The weight of one point's loss, when the solver reads its C in another way than the rest."""
        effective, stated = self.summary("effective_C"), float(self.runs[0].params.get("C", 0))
        return effective if effective and not math.isclose(effective, stated) else None

    @property
    def is_perceptron(self) -> bool:
        return self.solver.startswith("perceptron")

    @cached_property
    def timed(self) -> list[Trial]:
        return [run for run in self.runs if run.status != Status.FAILED and run.metrics.get("fit_seconds", 0) > 0]

    @cached_property
    def scored(self) -> list[Trial]:
        return [run for run in self.runs if "accuracy" in run.metrics]

    @cached_property
    def accuracy(self) -> Estimate | None:
        return mean_score(self.scored, self.values("accuracy")) if self.scored else None

    @cached_property
    def log_seconds(self) -> Estimate | None:
        return statistics.log_mean([run.metrics["fit_seconds"] for run in self.timed]) if self.timed else None

    def values(self, metric: str) -> list[float]:
        return [run.metrics[metric] for run in self.runs if metric in run.metrics]

    def summary(self, metric: str, reduce: Callable[[list[float]], float] = fmean) -> float | None:
        return reduce(values) if (values := self.values(metric)) else None


def independent(runs: Sequence[Trial]) -> bool:
    """Whether each run had data of its own. Folds of one draw share rows, as splits of one file do."""
    return tag(runs[0], "redrawn") == "true" and len({position(run)[0] for run in runs}) == len(runs)


def mean_score(runs: Sequence[Trial], values: Sequence[float]) -> Estimate:
    """The mean of a test score, or of a difference of scores, with the uncertainty that the splits allow."""
    if len({tag(run, "data") for run in runs}) < statistics.MIN_SAMPLES:
        return Estimate(fmean(values))  # more seeds on one split say nothing more about unseen data
    n_train, n_test = (fmean(run.metrics[size] for run in runs) for size in ("n_train", "n_test"))
    return statistics.mean(values, overlap=0.0 if independent(runs) else n_test / n_train, step=1 / n_test)


@dataclass(eq=False)
class Task:
    """One data set, protocol, kernel and C. Only results within a task are ever compared."""

    settings: dict[str, str]
    results: list[Result]
    name: str = ""  # what sets it apart from the report's other tasks, if there are any

    @cached_property
    def runs(self) -> list[Trial]:
        return [run for result in self.results for run in result.runs]

    def describe(self, name: str) -> str:
        """A tag that is the same for all runs that got as far as reading the data."""
        return next(filter(None, (tag(run, name) for run in self.runs)), "")

    def mean(self, metric: str) -> float | None:
        """The mean over splits of a property of the data."""
        by_split = {position(run): run.metrics[metric] for run in self.runs if metric in run.metrics}
        return fmean(by_split.values()) if by_split else None

    @property
    def data_name(self) -> str:
        return self.describe("data_name") or self.settings["data"]

    def find(self, solver: str) -> Result | None:
        return next((result for result in self.results if result.solver == solver), None)


def newest(trials: Iterable[Trial]) -> list[Trial]:
    """Of trials given oldest first, the last whole one for each configuration, seed, fold and repeat."""
    whole = [trial for trial in trials if trial.status != Status.INTERRUPTED]
    # Once a user has edited their class, the trials of its earlier text are not samples of it.
    edition = {tag(trial, "config"): tag(trial, "code") for trial in whole if tag(trial, "code")}
    current = (
        trial
        for trial in whole
        if trial.params["solver"] != "custom" or tag(trial, "code") in ("", edition.get(tag(trial, "config")))
    )
    return list({(tag(trial, "config"), *map(trial.params.get, REPLICATE_KEYS)): trial for trial in current}.values())


def arrange(trials: Sequence[Trial]) -> list[Task]:
    tasks = []
    for same_settings in group(trials, lambda trial: frozenset(_settings(trial).items())).values():
        for same_data in _by_content(same_settings):
            configurations = group(same_data, lambda trial: tag(trial, "config")).values()
            tasks.append(Task(_settings(same_data[0]), [_result(one) for one in configurations]))
    tasks = _adopt_other_objectives(tasks)
    for task in tasks:
        task.results.sort(key=solver_rank)
        _tell_results_apart(task.results)
    if len(tasks) > 1:
        _name(tasks)
    return tasks if any(task.describe("case") for task in tasks) else _in_rising_order(tasks)


def _content(trial: Trial) -> str:
    return tag(trial, "data_summary") + tag(trial, "data_digest")


def _by_content(trials: list[Trial]) -> Iterable[list[Trial]]:
    """A file may have changed between two commands. Trials that failed before reading it go with its last version."""
    last = next(filter(None, map(_content, reversed(trials))), "")
    return group(trials, lambda trial: _content(trial) or last).values()


def _in_rising_order(tasks: list[Task]) -> list[Task]:
    """Tasks that differ only in numbers go together, smallest first."""

    def numeric(task: Task) -> dict[str, float]:
        return {key: float(value) for key, value in task.settings.items() if NUMBER.fullmatch(value)}

    families = group(tasks, lambda task: without(task, *numeric(task))).values()
    return [task for family in families for task in sorted(family, key=lambda task: list(numeric(task).items()))]


def _settings(trial: Trial) -> dict[str, str]:
    return {
        key: value
        for key, value in sorted(trial.params.items())
        if key.partition(".")[0] in PROBLEM_KEYS and key not in REPLICATE_KEYS and value not in UNSET
    }


def _result(trials: list[Trial]) -> Result:
    runs = [_median_run(repeats) for _, repeats in sorted(group(trials, position).items())]
    return Result(tag(trials[-1], "label") or trials[-1].params["solver"], runs)


def _median_run(repeats: list[Trial]) -> Trial:
    """Timing repeats as one run, with the worst status among them."""
    if len(repeats) == 1:
        return repeats[0]
    repeats = [trial for trial in repeats if trial.status != Status.FAILED] or repeats
    names = {name for trial in repeats for name in trial.metrics}
    metrics = {name: median(trial.metrics[name] for trial in repeats if name in trial.metrics) for name in names}
    return replace(max(repeats, key=lambda trial: SEVERITY[trial.status]), metrics=metrics)


def _adopt_other_objectives(tasks: list[Task]) -> list[Task]:
    """Set a solver whose C means something else, or nothing, beside the only SVM task on the same data and kernel."""
    adopted = set()
    for siblings in group(tasks, lambda task: (max(map(_content, task.runs)), without(task, "C"))).values():
        guests = [task for task in siblings if all(one.own_C or one.is_perceptron for one in task.results)]
        hosts = [task for task in siblings if task not in guests]
        labels = [result.label for task in siblings for result in task.results]
        if len(hosts) == 1 and len(labels) == len(set(labels)):
            hosts[0].results += [result for task in guests for result in task.results]
            adopted.update(guests)
    return [task for task in tasks if task not in adopted]


def without(task: Task, *keys: str) -> frozenset[tuple[str, str]]:
    return frozenset(item for item in task.settings.items() if item[0] not in keys)


def solver_rank(result: Result) -> int:
    return SOLVER_ORDER.index(result.solver) if result.solver in SOLVER_ORDER else len(SOLVER_ORDER)


def _tell_results_apart(results: list[Result]) -> None:
    for namesakes in group(results, lambda result: result.label).values():
        keys = varying([result.options for result in namesakes])
        for result in namesakes:
            result.label = " ".join([result.label, *spell(result.options, keys)])


def _name(tasks: list[Task]) -> None:
    families = group(tasks, lambda task: (task.data_name, task.settings["kernel"]))
    telling = [len(set(column)) > 1 for column in zip(*families, strict=True)]
    for family, members in families.items():
        stem = [part for part, tells in zip(family, telling, strict=True) if tells]
        keys = varying([task.settings for task in members])
        names = [", ".join([*stem, *spell(task.settings, keys)]) or family[0] for task in members]
        if len(set(names)) < len(names) or (len(names) > 1 and max(map(len, names)) > LONGEST_NAME):
            names = [f"{', '.join(stem) or family[0]} ({number})" for number in range(1, len(names) + 1)]
        for task, name in zip(members, names, strict=True):
            task.name = name
    for case, members in group(tasks, lambda task: task.describe("case")).items():
        if case and len(members) == 1:
            members[0].name = case
