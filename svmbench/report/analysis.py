"""Everything that a report knows, computed once from the trials."""

from dataclasses import dataclass
from functools import cached_property

from svmbench.report.comparison import Comparison, compare
from svmbench.report.study import Result, Task, arrange, group, solver_rank
from svmbench.report.sweeps import Sweep, find_sweeps
from svmbench.trial import Trial

FEW_TASKS = 4  # up to this many are discussed and drawn one by one; more are summarised
MOST_SWEEPS = 4  # and so many sweeps


@dataclass(eq=False)
class Analysis:
    trials: list[Trial]
    margin: float  # of equivalence, as a fraction

    @cached_property
    def tasks(self) -> list[Task]:
        return arrange(self.trials)

    @cached_property
    def results(self) -> list[tuple[Task, Result]]:
        return [(task, result) for task in self.tasks for result in task.results]

    @cached_property
    def by_label(self) -> dict[str, list[Result]]:
        return group(sorted((result for _, result in self.results), key=solver_rank), lambda result: result.label)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [comparison for task in self.tasks for comparison in compare(task, self.margin)]

    @cached_property
    def _comparisons_by_task(self) -> dict[Task, list[Comparison]]:
        return group(self.comparisons, lambda comparison: comparison.task)

    def within(self, task: Task) -> list[Comparison]:
        return self._comparisons_by_task.get(task, [])

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return find_sweeps(self.tasks)

    @cached_property
    def standalone(self) -> list[Task]:
        """The tasks outside every sweep."""
        swept = {task for sweep in self.sweeps for task in sweep.tasks}
        return [task for task in self.tasks if task not in swept]

    @cached_property
    def summarised(self) -> list[Task]:
        """The tasks that are only counted and tabulated."""
        return [task for task in self.tasks if task not in self.discussed]

    @property
    def discussed(self) -> list[Task]:
        """The tasks that get paragraphs and panels of their own."""
        return self.standalone if len(self.standalone) <= FEW_TASKS else []
