"""Whether recorded trials hold when they are run again."""

import math
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from svmbench.report.study import solved, tag
from svmbench.runner.job import read, spell
from svmbench.trial import Trial

PATH_KEYS = ("data.path", "data.test_path")
SIZES = ("n_train", "n_test", "n_features")
SCORES = {"accuracy": "n_test", "majority_accuracy": "n_test", "train_accuracy": "n_train", "cv_accuracy": "n_train"}
OBJECTIVES = ("primal", "dual")
# Another processor rounds differently, which can move a point that lies on the boundary and the last step of a solver.
SCORE_TOLERANCE = 1e-3
OBJECTIVE_TOLERANCE = 1e-3


def obstacle(trial: Trial, custom_target: str | None, data_folders: list[Path]) -> str | None:
    """Why a trial is not run again, if it is not."""
    if trial.status in ("timeout", "failed"):
        return f"recorded as {trial.status}, which a rerun need not repeat"
    if trial.params["solver"] == "custom":
        target = trial.params.get("solver._target_", "")
        if custom_target is None or custom_target.rpartition(".")[2] != target.rpartition(".")[2]:
            return f"the author's own class {target}; to run code that you trust, name it with --solver"
    for key in PATH_KEYS:
        if key in trial.params and _find(trial.params[key], data_folders) is None:
            return f"the data file {_file_name(trial.params[key])} was not found; name its folder with --data-dir"
    return None


def settings(trial: Trial, data_folders: list[Path], time_limit: float) -> dict[str, str]:
    """The recorded params, with the files and the time limit that the one who verifies allows."""
    paths = {key: spell(str(_find(trial.params[key], data_folders))) for key in PATH_KEYS if key in trial.params}
    return {**trial.params, **paths, "time_limit": spell(time_limit)}


def _file_name(recorded: str) -> str:
    return PureWindowsPath(str(read(recorded))).name  # which takes both kinds of slash


def _find(recorded: str, folders: list[Path]) -> Path | None:
    """Only inside the allowed folders: the recorded path could name any file, or a network share."""
    path = PureWindowsPath(str(read(recorded)))
    tails = [(path.name,)] if path.anchor or ".." in path.parts else [path.parts, (path.name,)]
    candidates = ((folder.resolve(), folder.joinpath(*tail)) for folder in folders for tail in tails)
    return next(
        (one.resolve() for root, one in candidates if one.is_file() and one.resolve().is_relative_to(root)), None
    )


def discrepancies(recorded: Trial, rerun: Trial) -> Iterator[str]:
    old, new = recorded.metrics, rerun.metrics
    if recorded.status == "converged" and not (solved(rerun) or rerun.status == "converged"):
        yield f"recorded as converged, but is {rerun.status}"
    if recorded.params["data"] == "file" and tag(recorded, "data_summary") != tag(rerun, "data_summary"):
        yield "the data file is not the one that was used"
    tolerances = dict.fromkeys(SIZES, 0.0)
    tolerances |= {name: max(SCORE_TOLERANCE, 1.01 / new[size]) for name, size in SCORES.items()}
    tolerances |= {name: OBJECTIVE_TOLERANCE * abs(new.get(name, 0.0)) for name in OBJECTIVES}
    for name, tolerance in tolerances.items():
        before, after = old.get(name, math.nan), new.get(name, math.nan)
        if (name in old or name in new) and not abs(before - after) <= tolerance:
            yield f"{name} is recorded as {before:.6g}, but is {after:.6g}"
