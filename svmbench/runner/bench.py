"""One trial, inside the worker: prepare it, time it, then check and score it."""

import gc
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmbench import data
from svmbench.data import Dataset, Split
from svmbench.problem import Matrix, Problem, Solution
from svmbench.runner import machine, pictures, posing, scores, source
from svmbench.runner.fitting import LEAST_ALLOWANCE, Solver, limit_threads
from svmbench.runner.job import Job, digest
from svmbench.runner.optima import Optima
from svmbench.runner.outcome import Outcome, amended, blank
from svmbench.runner.stages import Stages
from svmbench.runner.verdict import Verdict, examine
from svmbench.solvers.certify import Certificate

MOST_SERIES_POINTS = 100


@dataclass(frozen=True, eq=False)
class Prepared:
    job: Job
    dataset: Dataset
    split: Split
    problem: Problem
    outcome: Outcome  # all that is known before the fit


class Bench:
    """Its public methods are what the parent may ask for. It keeps what the next trial can use again."""

    def __init__(self, announce: Callable[[str, float], None]) -> None:
        self._stages = Stages(announce)
        self._optima = Optima()
        self._rehearsed: set[str] = set()
        self._threads: int | None = None
        self._loaded: dict[str, tuple[Dataset, Split]] = {}  # the latest only
        self._prepared: Prepared | None = None

    def load(self, job: Job) -> None:
        """Read and split the data, unless the last trial had the same."""
        key = digest(job.data, job.split, job.scale, job.seed, job.fold)
        if key not in self._loaded:
            self._stages.enter("loading data")
            self._loaded, self._prepared = {}, None
            gc.enable()
            dataset = data.load(job.data, job.seed)
            self._loaded = {key: (dataset, data.make_split(dataset, job.split, job.scale, job.seed, job.fold))}

    def get_ready(self, first: Job, others: Sequence[Job]) -> None:
        """Prepare the first job, and try the solvers of the others, so that a bad option is refused now."""
        self.prepare(first)
        for job in others:
            self._rehearse(job)

    def prepare(self, job: Job) -> Outcome:
        """Do all that comes before the clock starts."""
        assert job.threads is not None
        self.load(job)
        self._rehearse(job)
        if job.threads != self._threads:
            limit_threads(job.threads)
            self._threads = job.threads
        [(dataset, split)] = self._loaded.values()
        problem = posing.pose(job, split, dataset.classes)
        self._prepared = Prepared(job, dataset, split, problem, _before_the_fit(job, dataset, split, problem))
        return self._prepared.outcome

    def measure(self) -> Outcome:
        """Run the prepared trial."""
        assert self._prepared
        job, split, given = self._prepared.job, self._prepared.split, self._prepared.problem
        solver = Solver(job, self._stages)
        fit = solver.fit(given)
        solution = fit.solution
        decision, predict_seconds = solver.predict(given, solution, split.X_test)

        def decide(X: Matrix) -> np.ndarray:
            return solver.predict(given, solution, X)[0]

        self._stages.enter("checking")
        problem = given if solution.effective_C is None else replace(given, C=solution.effective_C)
        fingerprint = posing.fingerprint(problem, split)
        verdict = examine(
            problem, fit, job.tol, lambda own: self._optima.find(problem, fingerprint, own, self._reference(problem))
        )
        # A user's `predict` need not agree with the model that the class shows.
        trusted = None if job.is_custom else verdict.certificate
        metrics = {
            **solution.metrics,
            **verdict.metrics,
            **scores.classification(split.y_test, decision),
            "train_accuracy": scores.accuracy(split.y_train, trusted.decision if trusted else decide(split.X_train)),
            "fit_seconds": fit.seconds,
            "cpu_seconds": fit.cpu_seconds,
            "predict_seconds": predict_seconds,
            "peak_memory_mb": fit.memory_mb,
            "iterations": solution.iterations,
            "effective_C": solution.effective_C,
            "cv_accuracy": self._cross_validate(solver, given) if job.cv else None,
        }
        tags = {
            "status": str(verdict.status),
            "message": _diagnosis(problem, solution, verdict) if job.is_custom else verdict.message,
            "problem": fingerprint,
            "other_problem": solution.other_problem,
        }
        trial = replace(
            amended(self._prepared.outcome.trial, metrics, tags),
            curve=verdict.curve,
            series={name: _sampled(values) for name, values in solution.series.items()},
            details=self._details(solution, decision, decide) if job.detailed else {},
        )
        if not job.save_model:
            return replace(self._prepared.outcome, trial=trial)
        from svmbench.runner.predictor import Predictor

        predictor, notes = Predictor.of(problem, solution, split), self._prepared.outcome.notes
        if predictor is None:
            notes += (f"{job.label}: no model was saved, since it shows neither weights nor dual coefficients.",)
        return Outcome(job, trial, notes, predictor)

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

    def _reference(self, problem: Problem) -> Callable[[], Certificate]:
        def solve() -> Certificate:
            from svmbench.solvers.optimum import certified_optimum

            assert self._prepared
            job = self._prepared.job
            limit = max(job.time_limit, LEAST_ALLOWANCE)
            with self._stages.timed("certifying the optimum", limit, math.inf) as clock:
                return certified_optimum(problem, posing.budget(job, clock))

        return solve

    def _cross_validate(self, solver: Solver, problem: Problem) -> float:
        """Accuracy over folds of the training part, with the trial's own numeric kernel."""
        assert self._prepared and self._prepared.job.cv
        job, dataset, split = self._prepared.job, self._prepared.dataset, self._prepared.split
        correct = 0.0
        for fold in data.inner_splits(dataset, split, self._prepared.job.cv, job.scale, job.seed):
            inner = replace(posing.pose(job, fold, dataset.classes), kernel=problem.kernel)
            decision, _ = solver.predict(inner, solver.fit(inner, "cross-validating").solution, fold.X_test)
            correct += scores.accuracy(fold.y_test, decision) * len(fold.y_test)
        return correct / len(split.y_train)

    def _details(
        self, solution: Solution, decision: np.ndarray, decide: Callable[[Matrix], np.ndarray]
    ) -> Mapping[str, Any]:
        assert self._prepared
        dataset, split = self._prepared.dataset, self._prepared.split
        if dataset.image_shape:
            return {"misclassified": pictures.misclassified(dataset, split, decision)}
        if split.X_train.shape[1] == 2 and isinstance(split.X_train, np.ndarray):
            return {"boundary": pictures.boundary(split, decide, solution.alpha)}
        return {}


def _before_the_fit(job: Job, dataset: Dataset, split: Split, problem: Problem) -> Outcome:
    metrics = {
        "n_train": len(split.y_train),
        "n_test": len(split.y_test),
        "n_features": split.X_train.shape[1],
        "gamma": None if problem.kernel.name == "linear" else problem.kernel.gamma,
        "test_overlap": split.overlap or None,
        "majority_accuracy": scores.majority_accuracy(split.y_train, split.y_test),
    }
    code = source.fingerprint(job.solver["_target_"])
    tags = {
        "key": digest(job.params, job.label, job.save_model, split.fingerprint, code),
        "data": split.fingerprint,
        "problem": posing.fingerprint(problem, split),
        "data_name": dataset.name,
        "data_summary": dataset.summary,
        "data_source": dataset.source,
        "negative_label": dataset.classes[0],
        "positive_label": dataset.classes[1],
        "redrawn": str(dataset.redrawn).lower(),
        **machine.tags(),
    }
    return Outcome(job, amended(blank(job), metrics, tags), notes=(dataset.summary, *split.hints))


def _diagnosis(problem: Problem, solution: Solution, verdict: Verdict) -> str:
    from svmbench.estimators.diagnosis import diagnose

    findings = diagnose(problem, solution, verdict.certificate, verdict.optimum)
    return "\n".join(dict.fromkeys(filter(None, [verdict.message, *findings])))


def _sampled(values: np.ndarray) -> list[tuple[int, float]]:
    """Steps count from 1. A long series keeps its ends and is thinned geometrically between them."""
    steps = np.arange(1, len(values) + 1)
    if len(values) > MOST_SERIES_POINTS:
        steps = np.unique(np.geomspace(1, len(values), MOST_SERIES_POINTS).round().astype(int))
    return [(step, float(values[step - 1])) for step in steps.tolist() if math.isfinite(values[step - 1])]
