"""Dividing a data set into a training and a test part."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmbench.data import scaling
from svmbench.data.dataset import Dataset
from svmbench.data.preprocessor import Preprocessor
from svmbench.data.seeds import stream
from svmbench.data.settings import SCALES, parse_split
from svmbench.errors import InputError
from svmbench.problem import Matrix

_BADLY_SCALED = 100.0  # a factor between a feature's size and 1, or between two features' ranges


@dataclass(frozen=True, eq=False)
class Split:
    X_train: Matrix
    y_train: np.ndarray
    X_test: Matrix
    y_test: np.ndarray
    fingerprint: str  # equal only for equal data, parts and scaling
    overlap: int  # test rows whose features also occur in training
    hints: list[str]
    preprocessor: Preprocessor
    train_rows: np.ndarray  # positions in the data set
    test_rows: np.ndarray


def make_split(dataset: Dataset, split_spec: Mapping[str, Any], scale: str, seed: int, fold: int = 0) -> Split:
    protocol = parse_split(split_spec)
    if protocol.name == "predefined":
        if dataset.test_rows is None:
            raise InputError(f"{dataset.name} has no test part. Add data.test_path=FILE, or use split=holdout.")
        return _split(dataset, dataset.rows, dataset.test_rows, scale)
    rows = stream(seed, "split").permutation(dataset.rows)
    if protocol.name == "holdout":
        in_test = _holdout(dataset.y[rows], protocol.train_fraction)
    else:
        in_test = _folds(dataset, rows, protocol.k, "split.k") == fold
    return _split(dataset, rows[~in_test], rows[in_test], scale)


def inner_splits(dataset: Dataset, split: Split, k: int, scale: str, seed: int) -> Iterator[Split]:
    """Stratified folds of the training part, each preprocessed afresh."""
    rows = stream(seed, "inner").permutation(split.train_rows)
    folds = _folds(dataset, rows, k, "cv")
    return (_split(dataset, rows[folds != fold], rows[folds == fold], scale) for fold in range(k))


def _holdout(y: np.ndarray, train_fraction: float) -> np.ndarray:
    """Which shuffled rows to test on. Both parts keep the class shares, and training gets both classes."""
    if len(y) < 3:
        raise InputError(f"{len(y)} rows are too few to hold any out. Add rows, or a test file with data.test_path.")
    negatives, positives = np.flatnonzero(y < 0), np.flatnonzero(y > 0)
    n_train = min(max(round(train_fraction * len(y)), 2), len(y) - 1)
    n_positive = min(max(round(n_train * len(positives) / len(y)), 1), n_train - 1)
    in_test = np.ones(len(y), bool)
    in_test[positives[:n_positive]] = in_test[negatives[: n_train - n_positive]] = False
    return in_test


def _folds(dataset: Dataset, rows: np.ndarray, k: int, key: str) -> np.ndarray:
    """The fold of each shuffled row: the rows are dealt out one class after the other."""
    y = dataset.y[rows]
    if not 2 <= k <= len(rows):
        raise InputError(f"{key}={k} does not suit {len(rows):,} rows. Choose from 2 to {len(rows)} folds.")
    for sign, name in zip((-1, 1), dataset.classes, strict=True):
        if np.count_nonzero(y == sign) < 2:
            raise InputError(f"Cross-validation needs two rows of class {name!r}, so that every fold trains on one.")
    folds = np.empty(len(rows), int)
    folds[np.argsort(y, kind="stable")] = np.arange(len(rows)) % k
    return folds


def _split(dataset: Dataset, train: np.ndarray, test: np.ndarray, scale: str) -> Split:
    if scale not in SCALES:
        raise InputError(f"scale must be one of {', '.join(SCALES)}, not {scale!r}.")
    features, y_train, y_test = dataset.features, dataset.y[train], dataset.y[test]
    if y_train.min() == y_train.max():
        raise InputError(f"The {len(train):,} training rows of {dataset.name} are all of one class. Use more rows.")
    preprocessor, X_train = Preprocessor.fit(features, train, dataset.classes, scale)
    X_test = preprocessor.transform(features, test)

    digest = hashlib.sha256(features.digest + f"{scale} {len(train)}".encode())
    for array in (train, test, y_train, y_test):
        digest.update(array.astype("<i4").tobytes())
    overlap = 0 if dataset.redrawn else _count_among(features.row_keys[test], features.row_keys[train])
    hints = list(_hints(dataset, preprocessor, X_train, y_test))
    return Split(X_train, y_train, X_test, y_test, digest.hexdigest()[:16], overlap, hints, preprocessor, train, test)


def _count_among(keys: np.ndarray, others: np.ndarray) -> int:
    others = np.sort(others)
    return int(np.count_nonzero(others.take(others.searchsorted(keys), mode="clip") == keys))


def _hints(dataset: Dataset, preprocessor: Preprocessor, X_train: Matrix, y_test: np.ndarray) -> Iterator[str]:
    if preprocessor.spread is None and (fault := _scaling_fault(X_train)):
        yield f"{fault}, which can slow a solver and cost accuracy. Try scale=standard or scale=minmax."
    if preprocessor.scale != "none" and preprocessor.centre is None:
        yield f"scale={preprocessor.scale} divided the features but did not centre them, so that they stay sparse."
    if y_test.min() == y_test.max():
        yield f"Every test row is of class {dataset.classes[int(y_test[0] > 0)]!r}, so accuracy covers that class only."


def _scaling_fault(X: Matrix) -> str | None:
    low, high = scaling.extremes(X)
    ranges = np.sort((high - low)[high > low])
    size = max(-low.min(), high.max())
    if size > _BADLY_SCALED:
        return f"Some features exceed {_BADLY_SCALED:g} in size"
    if 0 < size < 1 / _BADLY_SCALED:
        return f"Every feature is smaller than {1 / _BADLY_SCALED:g}"
    if len(ranges) and ranges[-1] > _BADLY_SCALED * ranges[len(ranges) // 4]:
        return f"The features' ranges differ by more than {_BADLY_SCALED:g} times"
    return None
