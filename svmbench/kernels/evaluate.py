"""Kernel values in float64."""

from typing import Any

import numpy as np
from scipy import sparse

from svmbench.errors import InputError
from svmbench.kernels import Kernel


def matrix(kernel: Kernel, A: Any, B: Any) -> np.ndarray:
    """The dense block K(A, B). Not for `precomputed`, whose X already holds the values."""
    from sklearn.metrics.pairwise import pairwise_kernels

    A, B = A.astype(np.float64), B.astype(np.float64)
    if kernel.name == "rbf" and not sparse.issparse(A) and not sparse.issparse(B):
        A, B = A - B.mean(axis=0), B - B.mean(axis=0)
    options = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    block = pairwise_kernels(A, B, kernel.name, filter_params=True, **options)
    if not np.isfinite(block).all():
        raise InputError("The kernel overflows. Scale the features, or lower gamma or the degree.")
    return block


def expand(kernel: Kernel, X: Any, centres: Any, coef: np.ndarray) -> np.ndarray:
    """K(X, centres) @ coef in bounded memory; `coef` is a vector or has one column for each model."""
    if kernel.name == "precomputed":
        return X @ coef
    used = np.flatnonzero(coef.reshape(len(coef), -1).any(axis=1))
    if not len(used):
        return np.zeros((X.shape[0], *coef.shape[1:]))
    centres, coef = centres[used], coef[used]
    return np.concatenate([matrix(kernel, X[s : s + 2048], centres) @ coef for s in range(0, X.shape[0], 2048)])
