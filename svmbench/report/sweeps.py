"""Tasks that differ only in one number (a line) or in C and the kernel width (a grid)."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from svmbench.report import statistics
from svmbench.report.markup import NUMBER
from svmbench.report.statistics import MIN_SAMPLES, Estimate
from svmbench.report.study import Result, Task, group, mean_score, position, solver_rank, varying, without

SIZES = ("data.n", "data.limit")
GRIDS = (("C", "kernel.gamma"), ("C", "kernel.sigma"))


@dataclass(frozen=True)
class Growth:
    """seconds = factor * size**exponent, fitted to the sizes at which every run reached the optimum."""

    exponent: Estimate
    factor: float
    sizes: list[float]


@dataclass(frozen=True)
class Choice:
    """On each split the task with the best cross-validated accuracy is chosen, and only then tested."""

    task: Task  # the one chosen most often, and of several the best on average
    times: int
    splits: int
    accuracy: Estimate


@dataclass(eq=False)
class Sweep:
    axes: tuple[str, ...]
    tasks: list[Task]  # in rising order along the axes

    @property
    def kind(self) -> str:
        return "grid" if len(self.axes) == 2 else "scaling" if self.axes[0] in SIZES else "line"

    @property
    def tunable(self) -> bool:
        """Whether the axes are settings of the model, so that one point can be chosen over the others."""
        return not self.axes[0].startswith(("data.", "split."))

    @cached_property
    def by_label(self) -> dict[str, list[tuple[Task, Result]]]:
        pairs = [(task, result) for task in self.tasks for result in task.results]
        return group(sorted(pairs, key=lambda pair: solver_rank(pair[1])), lambda pair: pair[1].label)

    @property
    def shared_name(self) -> str:
        """The data and kernel, and whatever else its tasks' names have in common."""
        first, parts = self.tasks[0], [task.name.split(", ") for task in self.tasks]
        common = [part for part in parts[0] if all(part in other for other in parts)]
        return ", ".join(dict.fromkeys([first.data_name, first.settings["kernel"], *common]))

    def x(self, task: Task, axis: int = 0) -> float:
        return (self.kind == "scaling" and task.mean("n_train")) or float(task.settings[self.axes[axis]])

    def growth(self, label: str) -> Growth | None:
        points = {
            self.x(task): math.exp(result.log_seconds.value)
            for task, result in self.by_label[label]
            if result.solved and result.log_seconds
        }
        if len(points) < MIN_SAMPLES:
            return None
        return Growth(*statistics.exponent(list(points), list(points.values())), list(points))

    def choice(self, label: str) -> Choice | None:
        """None without cross-validation, or when the axes change the data: test accuracy never chooses."""
        candidates = [
            (task, run)
            for task, result in self.by_label[label]
            for run in result.scored
            if "cv_accuracy" in run.metrics
        ]
        if not candidates or not self.tunable:
            return None
        by_split = group(candidates, lambda pair: position(pair[1])).values()
        chosen = [max(pairs, key=lambda pair: pair[1].metrics["cv_accuracy"]) for pairs in by_split]
        runs = [run for _, run in chosen]
        times = Counter(task for task, _ in chosen)
        task, _ = max(self.by_label[label], key=lambda pair: (times[pair[0]], pair[1].summary("cv_accuracy") or 0))
        return Choice(task, times[task], len(runs), mean_score(runs, [run.metrics["accuracy"] for run in runs]))


def find_sweeps(tasks: list[Task]) -> list[Sweep]:
    """Each task joins at most one sweep: a grid if it can, else a line over sizes, else any other line."""
    keys = sorted(varying([task.settings for task in tasks]), key=lambda key: (key not in SIZES, key))
    sweeps: list[Sweep] = []
    for axes in (*GRIDS, *((key,) for key in keys)):
        taken = {task for sweep in sweeps for task in sweep.tasks}
        sweeps += _sweeps_along(axes, [task for task in tasks if task not in taken])
    return sweeps


def _sweeps_along(axes: tuple[str, ...], tasks: list[Task]) -> list[Sweep]:
    def point(task: Task) -> tuple[float, ...]:
        return tuple(float(task.settings[axis]) for axis in axes)

    def is_sweep(members: list[Task]) -> bool:
        points = {point(task) for task in members}
        counts = [len(set(values)) for values in zip(*points, strict=True)]
        filled = len(points) > math.prod(counts) / 2
        return len(points) == len(members) >= MIN_SAMPLES and min(counts) > 1 and filled

    numeric = [task for task in tasks if all(NUMBER.fullmatch(task.settings.get(axis, "")) for axis in axes)]
    families = group(numeric, lambda task: without(task, *axes)).values()
    sweeps = (Sweep(axes, sorted(members, key=point)) for members in families if is_sweep(members))
    # A limit on the rows can leave several values of data.n with one and the same size.
    return [sweep for sweep in sweeps if sweep.kind != "scaling" or len(set(map(sweep.x, sweep.tasks))) >= MIN_SAMPLES]
