"""The default width of a kernel."""

from typing import Any

import numpy as np

from svmbench.errors import InputError

BLOCK_VALUES = 1 << 15  # few enough to stay in the CPU's cache


@np.errstate(over="ignore", invalid="ignore")
def scale_gamma(X: Any, counts: np.ndarray | None = None) -> float:
    """scikit-learn's gamma="scale", 1 / (features * variance), without a copy of X. Row i counts `counts[i]` times."""
    n, width = X.shape
    counts = np.ones(n) if counts is None else counts
    size = counts.sum() * width
    if isinstance(X, np.ndarray):
        values, origin = X, X[:: max(1, n // 64)].mean(dtype=np.float64)
    else:
        values, counts = X.data[:, None], np.repeat(counts, np.diff(X.indptr))
        origin = counts @ X.data / size

    # Sums about a point near the mean do not cancel, however far from zero the data lies.
    zeros = size - counts.sum() * values.shape[1]
    total, squares = -origin * zeros, origin**2 * zeros
    step = max(1, BLOCK_VALUES // values.shape[1])
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        deviations = np.subtract(values[rows], origin, dtype=np.float64)
        total += counts[rows] @ np.einsum("ij->i", deviations)
        squares += counts[rows] @ np.einsum("ij,ij->i", deviations, deviations)
    variance = squares / size - (total / size) ** 2
    if not np.isfinite(variance):
        raise InputError("The features are so large that their variance overflows. Scale them.")
    return float(1 / (width * variance)) if variance > (1e-15 * origin) ** 2 else 1.0
