"""What the dashboard opens on: the latest comparison of an experiment, counted and named as the report does it."""

from collections.abc import Sequence
from itertools import cycle
from statistics import median

from svmbench.report import numbers, study
from svmbench.report.figures.style import COLOURS, in_colour_order, shorten
from svmbench.report.markup import to_markdown
from svmbench.report.study import Result, Task, ending, tag
from svmbench.trial import Trial

MOST_SUMMARY_ROWS = 30


class Overview:
    """The newest trial of each configuration and seed, on the data and kernel of the last command."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        last = trials[-1]
        sweep = [trial for trial in trials if tag(trial, "sweep") == tag(last, "sweep")]
        self.shared = {
            key: last.params[key] for key in ("data", "kernel") if _varies(trials, key) and not _varies(sweep, key)
        }
        self.trials = study.newest(trial for trial in trials if self.shared.items() <= trial.params.items())
        self.results = [(task, result) for task in study.arrange(self.trials) for result in task.results]

    def groups(self) -> dict[str | None, str]:
        """For each run's id, the name of the group within which it is averaged."""
        names = {_identity(run): _name(task, result) for task, result in self.results for run in result.runs}
        return {
            trial.run_id: name if ending(trial) == "converged" else f"{name} ({ending(trial)})"
            for trial in self.trials
            if (name := names.get(_identity(trial)))
        }

    def colours(self) -> dict[str, str]:
        """For each group's name. Left to itself, the UI gives `smo` and `gd` the same green."""
        return dict(zip(in_colour_order(self.groups().values()), cycle(COLOURS)))

    def summary(self) -> str:
        """In Markdown. The UI shows only the first line until it is unfolded, and does not pad a table's cells."""
        header = ("Solver", "Runs", "Accuracy (%)", "95% interval", "Median time (s)", "Status")
        rows = [header, *(_row(task, result) for task, result in self.results[:MOST_SUMMARY_ROWS])]
        lines = ["| " + "".join(f"{to_markdown(cell)}&emsp;&emsp;| " for cell in row).rstrip() for row in rows]
        lines.insert(1, "|" + ":---|" * len(header))
        if len(self.results) > MOST_SUMMARY_ROWS:
            lines += ["", f"`svmbench report` has all {len(self.results)} rows."]
        return "\n".join(["The charts show means over seeds. A summary table is folded in here.", "", *lines])


def _varies(trials: Sequence[Trial], key: str) -> bool:
    return len({trial.params.get(key) for trial in trials}) > 1


def _identity(trial: Trial) -> tuple[str, str]:
    return tag(trial, "config"), tag(trial, "data")


def _name(task: Task, result: Result) -> str:
    return shorten(f"{result.label} {task.name}".strip(), 90)


def _row(task: Task, result: Result) -> tuple[str, ...]:
    status = ", ".join(f"{count} {status}" for status, count in result.statuses.items())
    return (
        _name(task, result),
        str(len(result.runs)),
        numbers.value(result.accuracy, numbers.percent),
        numbers.interval(result.accuracy, numbers.percent),
        numbers.significant(result.summary("fit_seconds", median)),
        f"{status}; differs: {result.other_problem}" if result.other_problem else status,
    )
