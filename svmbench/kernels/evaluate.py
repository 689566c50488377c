"""Kernel values and kernel expansions, for any rows, in bounded memory."""

from typing import Any

import numpy as np

from svmbench.errors import InputError
from svmbench.kernels import Kernel
from svmbench.kernels.encoding import Encoding, Precision
from svmbench.kernels.sweep import Keep
from svmbench.kernels.threads import Team

OVERFLOW = "The kernel overflows. Scale the features, or lower gamma or the degree."
BLOCK_VALUES = 1 << 18  # input values encoded at a time: they stay in the CPU's cache
SCREEN_WORK = 2e6  # nanoseconds of work below which a rough pass is not worth its set-up


def matrix(kernel: Kernel, A: Any, B: Any) -> np.ndarray:
    """The dense block K(A, B) in float64. Not for `precomputed`, whose X already holds the values."""
    block, rows, centres = np.empty((A.shape[0], B.shape[0])), np.arange(B.shape[0]), np.arange(A.shape[0])
    if not block.size:
        return block
    with Team() as team:
        encoding = Encoding(kernel, A, Precision.FLOAT64, team)

        def fill(span: slice) -> None:
            layout, _ = encoding.encode(B, rows[span])
            encoding.sweep(layout, rows[: span.stop - span.start], centres, None, Keep(block, centres, rows[span]))

        team.map(fill, encoding.spans(len(rows), len(centres)))
    if not np.isfinite(block).all():
        raise InputError(OVERFLOW)
    return block


def weighted_sums(encoding: Encoding, X: Any, rows: np.ndarray, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """K(X[rows], centres) @ coef with a column for each model, and the error of each row's kernel values."""
    sums, noise = np.empty((len(rows), coef.shape[1])), np.empty(len(rows))
    weights, centres = np.ascontiguousarray(coef, encoding.dtype), np.arange(len(coef))
    step = max(int(BLOCK_VALUES / encoding.terms) // 128, 1) * 128

    def fill(span: slice) -> None:
        for start in range(span.start, span.stop, step):
            block = slice(start, min(start + step, span.stop))
            layout, noise[block] = encoding.encode(X, rows[block])
            sums[block] = encoding.sweep(layout, np.arange(block.stop - start), centres, weights).T

    encoding.team.map(fill, encoding.spans(len(rows), len(coef)))
    return sums, noise


def _expansion(kernel: Kernel, X: Any, centres: Any, coef: np.ndarray, b: Any, precision: Precision) -> np.ndarray:
    columns = coef.reshape(len(coef), -1)
    used, rows = np.flatnonzero(columns.any(axis=1)), np.arange(X.shape[0])
    values, columns = np.zeros((len(rows), columns.shape[1])) + b, columns[used]
    if len(used) * len(rows) * X.shape[1] / 50 < SCREEN_WORK:
        precision = Precision.FLOAT64
    with Team() as team, np.errstate(over="ignore", invalid="ignore"):
        while len(used) and len(rows):
            encoding = Encoding(kernel, centres, precision, team, used)
            sums, noise = weighted_sums(encoding, X, rows, columns)
            values[rows] = sums + b
            if encoding.precision == Precision.FLOAT64:
                break
            # Room for all the errors to agree in sign, and for eight standard deviations besides.
            spread = np.abs(columns).sum(axis=0) + 8 * np.linalg.norm(columns, axis=0)
            sure = np.isfinite(sums) & (np.abs(values[rows]) > np.outer(noise, spread))
            rows, precision = rows[~sure.all(axis=1)], Precision(encoding.precision + 1)
    if not np.isfinite(values).all() and (np.abs(columns) < 1e150).all():  # else the model diverged
        raise InputError(OVERFLOW)
    return values.reshape(X.shape[0], *coef.shape[1:])


def expand(kernel: Kernel, X: Any, centres: Any, coef: np.ndarray) -> np.ndarray:
    """K(X, centres) @ coef in float64; `coef` is a vector or has one column for each model."""
    if kernel.name == "precomputed":
        return X @ coef
    if kernel.name == "linear" and isinstance(centres, np.ndarray):
        return X @ (centres.T @ coef)
    return _expansion(kernel, X, centres, coef, 0.0, Precision.FLOAT64)


def signs(kernel: Kernel, X: Any, centres: Any, coef: np.ndarray, b: Any) -> np.ndarray:
    """Values with the signs of `expand(...) + b`: a rough pass, then finer ones for the rows left in doubt."""
    if kernel.name in ("precomputed", "linear"):
        return expand(kernel, X, centres, coef) + b
    return _expansion(kernel, X, centres, coef, b, Precision.INT16)
