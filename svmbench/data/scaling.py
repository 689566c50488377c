"""Column statistics of a dense or CSR matrix, and the affine scalings made from them."""

import numpy as np

from svmbench.data.dataset import blocks
from svmbench.problem import Matrix


def fit(X: Matrix, scale: str) -> tuple[np.ndarray, np.ndarray]:
    """Centre and spread of each column, for (x - centre) / spread. A constant column is only shifted."""
    low, high = extremes(X)
    if scale == "minmax":
        centre, spread = low / 2 + high / 2, high / 2 - low / 2
    else:
        centre = np.asarray(X.mean(axis=0)).ravel()
        spread = np.sqrt(_squared_deviations(X, centre) / X.shape[0])
    varies = (high > low) & (spread > 0)
    return np.where(varies, centre, low), np.where(varies, spread, 1.0)


def extremes(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(X, np.ndarray):
        return X.min(axis=0), X.max(axis=0)
    return X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()


def _squared_deviations(X: Matrix, mean: np.ndarray) -> np.ndarray:
    rows, width = X.shape
    if isinstance(X, np.ndarray):
        return sum((np.square(X[block] - mean).sum(axis=0) for block in blocks(rows, width)), np.zeros(width))
    zeros = rows - np.bincount(X.indices, minlength=width)
    return np.bincount(X.indices, np.square(X.data - mean[X.indices]), width) + zeros * np.square(mean)
