"""The worker's state: what one trial leaves for the next, so that a sweep loads and warms up nothing twice."""

import gc
from collections.abc import Callable, Sequence

import numpy as np

from svmbench import data
from svmbench.data import Dataset, Split
from svmbench.runner.fitting import Solver, limit_threads
from svmbench.runner.job import Job, digest
from svmbench.runner.measurement import Measurement
from svmbench.runner.optima import Optima
from svmbench.runner.outcome import Outcome
from svmbench.runner.stages import Stages


class Bench:
    """Its public methods are what the parent may ask for."""

    def __init__(self, announce: Callable[[str, float], None]) -> None:
        self._stages = Stages(announce)
        self._optima = Optima()
        self._rehearsed: set[str] = set()
        self._quick_kinds: dict[str, float] = {}  # see `Solver.measure`
        self._threads: int | None = None
        self._loaded: dict[str, tuple[Dataset, Split]] = {}  # the latest only
        self._next: Measurement | None = None

    def load(self, job: Job) -> None:
        """Read and split the data, unless the last trial had the same."""
        key = digest(job.data, job.split, job.scale, job.seed, job.fold)
        if key not in self._loaded:
            self._stages.enter("loading data")
            self._loaded, self._next = {}, None
            dataset = data.load(job.data, job.seed)
            self._loaded = {key: (dataset, data.make_split(dataset, job.split, job.scale, job.seed, job.fold))}

    def get_ready(self, first: Job, others: Sequence[Job]) -> None:
        """Prepare the first job, and try the solvers of the others, so that a bad option is refused now."""
        self.prepare(first)
        for job in others:
            self._rehearse(job)

    def prepare(self, job: Job) -> Outcome:
        """Do all that comes before the clock starts, and say what is known by then."""
        assert job.threads is not None
        self.load(job)
        self._rehearse(job)
        if job.threads != self._threads:
            limit_threads(job.threads)
            self._threads = job.threads
        [(dataset, split)] = self._loaded.values()
        self._next = Measurement(job, dataset, split, self._stages, self._optima)
        return self._next.before

    def measure(self) -> Outcome:
        """Run the prepared trial."""
        assert self._next
        return self._next.run(self._quick_kinds)

    def _rehearse(self, job: Job) -> None:
        is_sparse = any(not isinstance(split.X_train, np.ndarray) for _, split in self._loaded.values())
        key = digest(job.solver, job.kernel["name"], is_sparse)
        if key in self._rehearsed:
            return
        gc.disable()  # imports make many objects and no garbage
        try:
            Solver(job, self._stages).rehearse(is_sparse=is_sparse)
        finally:
            gc.freeze()  # or a collection during some fit would walk them all
            gc.enable()
        self._rehearsed.add(key)
        self._threads = None  # it may have loaded another BLAS
