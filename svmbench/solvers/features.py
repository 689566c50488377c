"""The training rows of a linear problem, in the form that keeps sums over them accurate and small."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from svmbench.problem import Matrix, Model

FAR = 16.0  # a column is far from the origin when its offset is this many times its range
SAMPLE_ROWS = 64  # enough to tell whether a column is far


@dataclass(frozen=True, eq=False)
class Features:
    """Float64 rows with far columns moved to the origin and, when most columns are empty, those left out.

    Neither changes the dual, because sum(alpha * y) is zero. Sparse rows stay sparse.
    """

    X: Matrix
    origin: np.ndarray  # what was subtracted from each row
    columns: np.ndarray | None = None  # the original columns that were kept, unless all were

    @classmethod
    def of(cls, X: Matrix) -> Features:
        return _sparse_features(X) if sparse.issparse(X) else _dense_features(X)

    def model(self, w: np.ndarray, b: float, coef: np.ndarray) -> Model:
        """The model over the original columns, as an expansion when w would be larger than the data."""
        b = float(b - self.origin @ w)
        return Model(b, w=w.copy()) if self.columns is None else Model(b, coef=coef.copy())


def _far_origin(sample: np.ndarray) -> np.ndarray:
    """Values from the data, so that subtracting them is exact where it matters."""
    low, high = sample.min(axis=0), sample.max(axis=0)
    return np.where(np.abs(low) > FAR * np.maximum(high - low, 1.0), low, 0.0)


def _dense_features(X: np.ndarray) -> Features:
    origin = _far_origin(X[:: max(1, len(X) // SAMPLE_ROWS)].astype(np.float64))
    return Features(np.ascontiguousarray(X - origin if origin.any() else X, dtype=np.float64), origin)


def _sparse_features(X: Matrix) -> Features:
    n, width = X.shape
    columns = None
    if width > max(X.nnz, 2**16):
        columns = np.union1d(X.indices, [0])  # never none at all
        width = len(columns)
        indices = np.searchsorted(columns, X.indices).astype(X.indices.dtype)
        X = sparse.csr_array((X.data, indices, X.indptr), shape=(n, width))
    origin = np.zeros(width)
    if np.abs(X.data[: X.indptr[1]]).max(initial=0.0) > FAR:
        full = np.flatnonzero(np.bincount(X.indices, minlength=width) == n)  # only these can move and stay sparse
        origin[full] = _far_origin(X[:: max(1, n // SAMPLE_ROWS)][:, full].toarray())
    if origin.any():
        X = sparse.csr_array((X.data - origin[X.indices], X.indices, X.indptr), shape=X.shape)
    return Features(X, origin, columns)


def exact_combination(X: Matrix, coef: np.ndarray) -> np.ndarray:
    """X.T @ coef with almost no rounding error, however much the terms cancel.

    On unscaled data the error of the plain sum, multiplied by the features again, exceeds any usual tolerance. The
    leading bits of both factors are multiplied and summed exactly, so only the small remainders are rounded.
    """
    used = np.flatnonzero(coef)
    X, coef = X[used], coef[used]
    bits = (53 - len(used).bit_length()) // 2
    coef_head = _leading_bits(coef, bits)
    if sparse.issparse(X):
        head = sparse.csr_array((_leading_bits(X.data, bits), X.indices, X.indptr), shape=X.shape)
    else:
        head = _leading_bits(X, bits)
    return coef_head @ head + (coef_head @ (X - head) + (coef - coef_head) @ X)


def _leading_bits(values: np.ndarray, bits: int) -> np.ndarray:
    """Values rounded to one grid on which the largest takes `bits` bits."""
    _, exponent = np.frexp(np.abs(values).max(initial=0.0))
    shift = np.ldexp(1.5, exponent + 52 - bits)
    return (values + shift) - shift
