"""Kernel SMO in rounds: choose a working set, solve it, update the residuals. docs/algorithm.md has the reasons."""

from collections.abc import Iterator

import numpy as np

from svmbench.clock import Budget
from svmbench.errors import InputError
from svmbench.kernels.encoding import Encoding, Precision
from svmbench.kernels.evaluate import OVERFLOW
from svmbench.kernels.threads import Team
from svmbench.problem import Model, Problem, Solution, Status
from svmbench.solvers.smo.audit import Audit
from svmbench.solvers.smo.pairs import take_steps
from svmbench.solvers.smo.residuals import Residuals, Standing, Variables
from svmbench.solvers.smo.working_set import WorkingSet

AIM = 0.9  # of the tolerance; the rest is left for rounding
PROGRESS = 0.2  # a round solves its set until the violation has fallen to this share
SMALL = 512  # a problem with no more rows is one working set, in float64
FIRST_BATCH, BATCH = 64, 512  # rows that join the free ones in a working set
ROUGH = 0.02  # errors of this size, in units of the margin, call for the next precision
MOST_FAILURES = 4  # and so do this many failed audits
MOST_STEPS = 50_000_000
STEP_WORK = 1e8  # steps times members between two looks at the clock

ADVICE = "Scale the features, or lower C."
MESSAGES = {
    Status.MAX_ITER: f"It reached the limit on steps. {ADVICE}",
    Status.STALLED: f"Rounding errors in the kernel values exceed the tolerance. {ADVICE}",
}


class _OutOfTime(Exception):
    pass


def solve(problem: Problem, budget: Budget, *, shrinking: bool = True) -> Solution:
    """Start in the cheapest precision, and move to the next only when its errors get in the way."""

    def checkpoint() -> None:
        if budget.clock.expired:
            raise _OutOfTime

    search = _Search(problem, budget, shrinking)
    with Team(budget.threads, checkpoint) as team:
        try:
            for encoding in _encodings(problem, team):
                if (status := search.run(encoding)) != Status.STALLED:
                    break
        except _OutOfTime:
            status = Status.TIMEOUT
    model = search.model()
    return Solution(model, status, search.steps, np.abs(search.variables.coef), message=MESSAGES.get(status, ""))


def _encodings(problem: Problem, team: Team) -> Iterator[Encoding]:
    precision = Precision.INT16 if len(problem.y) > SMALL else Precision.FLOAT64
    while True:
        encoding = Encoding(problem.kernel, problem.X, precision, team)
        if encoding.precision == Precision.FLOAT64:
            if not encoding.peak(encoding.size) < 1e300 or not encoding.size < 1e300:
                raise InputError(OVERFLOW)
            yield encoding
            return
        if encoding.noise() < 1e-3 * encoding.peak(encoding.size):
            yield encoding
        precision = Precision(encoding.precision + 1)


class _Search:
    def __init__(self, problem: Problem, budget: Budget, shrinking: bool) -> None:
        self.problem, self.budget, self.shrinking = problem, budget, shrinking
        self.variables, self.steps = Variables(problem), 0
        self.most_steps = MOST_STEPS + 100 * len(problem.y) if budget.max_iter is None else budget.max_iter
        self.target = AIM * budget.tol
        self.batch = FIRST_BATCH

    def model(self) -> Model:
        return Model(self.variables.b, coef=self.variables.coef.copy())

    def run(self, encoding: Encoding) -> Status:
        """Rounds in one precision. STALLED means that it is too coarse."""
        self.residuals = residuals = Residuals(encoding, self.problem.y, self.variables, self.budget.cache_mb)
        self.working_set = WorkingSet(encoding, self.budget.seed)
        audit, audited = Audit(self.problem, residuals, self.budget.tol), False
        next_probe = ROUGH
        while True:
            standing = residuals.standing()
            self.variables.b = standing.b
            self.budget.clock.record(self.steps, self.model)
            if not np.isfinite(standing.violation):
                return Status.STALLED
            solved = standing.violation <= self.target
            # Polishing below the noise is wasted, so the first audit comes when the violation nears it.
            in_noise = not audit.worst and standing.violation <= min(residuals.drift, ROUGH) / 2
            if solved and residuals.shelved:
                residuals.restore()
                audited = False
            elif solved and (audited or residuals.drift < 1e-3 * self.budget.tol):
                return Status.CONVERGED
            elif (solved or in_noise) and not audited:
                audit.correct(standing)
                audited = True
                if audit.failures > MOST_FAILURES:
                    return Status.STALLED
            elif self.steps >= self.most_steps:
                return Status.MAX_ITER
            elif residuals.drift > next_probe:
                next_probe = 3 * residuals.drift
                if not audit.error(standing) < ROUGH:
                    return Status.STALLED
            elif not self._shrink(standing):
                if not self._round(standing):
                    return Status.STALLED
                audited = False

    def _shrink(self, standing: Standing) -> bool:
        """Shelve rows far from violating, when the cache cannot spare the free variables their kernel values."""
        if not self.shrinking or len(standing.free) <= SMALL or standing.free.sum() <= len(self.residuals.cache.lines):
            return False
        idle = standing.slack > standing.violation / 2
        if idle.mean() < 0.2:
            return False
        self.residuals.shelve(idle)
        return True

    def _round(self, standing: Standing) -> bool:
        """Solve one working set. Return whether anything moved."""
        variables, residuals, working_set = self.variables, self.residuals, self.working_set
        everything = len(residuals.active) <= SMALL
        members = working_set.choose(residuals, standing, SMALL if everything else self.batch)
        coef, low, high = variables.coef[members], variables.low[members], variables.high[members]
        values = residuals.values[members] - standing.b  # near zero, where float32 is finest
        target = max(
            0.85 * self.target, (1e-3 if everything else PROGRESS) * min(standing.violation, 2) - everything * 2e-3
        )
        most = min(self.most_steps - self.steps, int(STEP_WORK / (len(members) + 100)))
        steps, _ = take_steps(working_set.gram, coef, low, high, values, target, most)
        self.steps += steps

        change = coef - variables.coef[members]
        moved = np.flatnonzero(change)
        variables.coef[members] = coef
        residuals.update(members[moved], change[moved])
        # Uncached free variables cost as much each round as newcomers do, so enough newcomers should share it.
        uncached = int(standing.free.sum()) - len(residuals.cache.lines)
        self.batch = min(2 * self.batch, max(BATCH, 2 * uncached), 4 * BATCH)
        return len(moved) > 0
