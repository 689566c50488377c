"""A fitted object's answers as one vector of signed values, whatever form it gives them in."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from svmbench.problem import Matrix

SAMPLE_ROWS = 128


def spread_rows(count: int) -> np.ndarray:
    """A few rows from all over the data. A hand-written `predict` can be slow."""
    return np.arange(0, count, max(1, count // SAMPLE_ROWS))


class Predictions:
    def __init__(self, estimator: Any, private_copy: Callable[[Matrix], Matrix]) -> None:
        self._estimator, self._private_copy = estimator, private_copy

    def __call__(self, X: Matrix) -> np.ndarray:
        """What `predict` says, with labels 0 and 1 read as -1 and +1."""
        values = self._ask("predict", X)
        return 2 * values - 1 if np.isin(values, (0, 1)).all() else values

    def decider(self, X: Matrix) -> Callable[[Matrix], np.ndarray]:
        """`decision_function`, which also ranks the points, if it agrees with `predict` on X. Otherwise `predict`."""
        sample = X[spread_rows(X.shape[0])]
        labels = self(sample) >= 0
        with suppress(AttributeError, NotImplementedError, TypeError, ValueError):
            if np.array_equal(self._ask("decision_function", sample) >= 0, labels):
                return lambda X: self._ask("decision_function", X)
        return self

    def _ask(self, name: str, X: Matrix) -> np.ndarray:
        """Ask about all rows at once, or one at a time if the method only understands single points."""
        method, count = getattr(self._estimator, name), X.shape[0]
        try:
            values = np.asarray(method(self._private_copy(X)), dtype=np.float64).ravel()
            if len(values) != count:
                raise ValueError(f"{name} must return one value for each of its {count} rows, not {len(values)}.")
            return values
        except (ValueError, TypeError, IndexError):
            with suppress(ValueError, TypeError, IndexError):
                return np.array([method(x) for x in self._private_copy(X)], dtype=np.float64).reshape(count)
            raise
