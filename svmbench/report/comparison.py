"""Solvers compared in pairs, split by split, within one task."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from svmbench.report import statistics
from svmbench.report.statistics import ALPHA, Estimate
from svmbench.report.study import UNCHECKED, Result, Task, ending, mean_score, position, solved, tag
from svmbench.trial import Trial

ALL_PAIRS_UP_TO = 3  # with more solvers, each is set against one reference, or Holm's correction costs too much power
LAB_PAIR, FAIR_PAIR = ("smo_lab", "gd_lab"), ("smo", "gd")  # always compared, for the lab's claims


@dataclass(frozen=True, eq=False)
class Comparison:
    """`first` against `second`. The p-values carry Holm's correction for the comparisons of their task."""

    task: Task
    first: Result
    second: Result
    pairs: int
    difference: Estimate | None  # accuracy of first, less that of second
    log_ratio: Estimate | None  # log of second's time over first's: positive when first is faster
    p_differs: float | None
    p_equivalent: float | None
    p_speed: float | None

    @property
    def accuracy_verdict(self) -> str:
        if self.p_differs is None or self.p_equivalent is None:
            return "too_few"
        if self.p_equivalent < ALPHA:
            return "slightly_different" if self.p_differs < ALPHA else "equivalent"
        return "different" if self.p_differs < ALPHA else "inconclusive"

    @property
    def speed_verdict(self) -> str:
        if self.p_speed is None:
            return "too_few"
        return "different" if self.p_speed < ALPHA else "inconclusive"

    @property
    def obstacles(self) -> list[str]:
        """Why the two times do not measure the same work, if they do not."""
        runs = [run for pair in self.timed for run in pair]
        endings = {ending(run) for run in runs if not solved(run)}
        found = {
            "other_problem": self.first.other_problem != self.second.other_problem,
            "unconverged": bool(endings - {UNCHECKED}),
            "unchecked": UNCHECKED in endings,
            "other_machine": len({(tag(run, "cpu"), tag(run, "threads")) for run in runs}) > 1,
        }
        return [name for name, present in found.items() if present]

    @cached_property
    def timed(self) -> list[tuple[Trial, Trial]]:
        return _paired(self.first.timed, self.second.timed)

    def ranked(self, advantage: Estimate) -> tuple[Result, Result, Estimate]:
        """The winner, the loser and the winner's advantage, by `difference` or by `log_ratio`."""
        if advantage.value >= 0:
            return self.first, self.second, advantage
        return self.second, self.first, replace(advantage, value=-advantage.value)


def compare(task: Task, margin: float) -> list[Comparison]:
    """`margin` is the largest difference in accuracy, as a fraction, that still counts as equivalent."""
    measured = [row for first, second in _choose_pairs(task) if (row := _measure(first, second))]

    def adjusted(column: int, test: Callable[[Estimate], float | None]) -> list[float | None]:
        estimates = [row[column] for row in measured]
        return statistics.holm([test(one) if isinstance(one, Estimate) else None for one in estimates])

    tests = zip(
        adjusted(3, Estimate.p_differs),
        adjusted(3, lambda difference: difference.p_within(margin)),
        adjusted(4, Estimate.p_differs),
        strict=True,
    )
    return [Comparison(task, *row, *p_values) for row, p_values in zip(measured, tests, strict=True)]


def _choose_pairs(task: Task) -> list[tuple[Result, Result]]:
    """Which pairs are compared depends on the solvers' names alone, never on how they scored."""
    usable = [result for result in task.results if result.timed or result.scored]
    usable.sort(key=lambda result: (result.solver != "custom", result.solver != "smo", bool(result.other_problem)))
    if len(usable) <= ALL_PAIRS_UP_TO:
        return list(combinations(usable, 2))
    pairs = [(usable[0], other) for other in usable[1:]]
    for names in (FAIR_PAIR, LAB_PAIR):
        first, second = map(task.find, names)
        if first and second and (first, second) not in pairs:
            pairs.insert(0, (first, second))
    return pairs


def _measure(first: Result, second: Result) -> tuple[Result, Result, int, Estimate | None, Estimate | None] | None:
    scored, timed = _paired(first.scored, second.scored), _paired(first.timed, second.timed)
    if not scored and not timed:
        return None
    differences = [one.metrics["accuracy"] - other.metrics["accuracy"] for one, other in scored]
    ratios = [other.metrics["fit_seconds"] / one.metrics["fit_seconds"] for one, other in timed]
    difference = mean_score([one for one, _ in scored], differences) if scored else None
    return first, second, len(scored or timed), difference, statistics.log_mean(ratios) if timed else None


def _paired(first: Sequence[Trial], second: Sequence[Trial]) -> list[tuple[Trial, Trial]]:
    """Runs that saw the very same training and test rows."""
    others = {(position(run), tag(run, "data")): run for run in second}
    return [(run, others[key]) for run in first if (key := (position(run), tag(run, "data"))) in others]
