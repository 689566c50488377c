"""A kernel bound to a set of centres, in the layout and precision that make its values cheapest."""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numba import njit

from svmbench.kernels import Kernel
from svmbench.kernels.lanes import HAS_PAIR_PRODUCT
from svmbench.kernels.layouts import ABSOLUTE_DISTANCE, PANEL, PRODUCT, SQUARED_DISTANCE, Dense, Given, Sparse
from svmbench.kernels.sweep import EXPONENTIAL, POWER, TANH, Formula, sweep
from svmbench.kernels.threads import Team

LOG2_E = math.log2(math.e)
INT16_LENGTH = 32_000.0  # rows are rounded at this length, so that no product of two overflows int32
INT16_FEATURES = 96  # with fewer, the product is too small a part of the work to gain from integers
SAMPLE = 256  # rows that stand for the data in choosing a layout and an origin
FAR = 1e3  # gamma * |x|^2 beyond which RBF distances are summed directly, as products would cancel
NARROW = 2048  # sparse data with no more columns may be made dense, when only that keeps distances accurate
_NOWHERE = np.empty(0, np.intp)


class Precision(IntEnum):
    INT16 = 0  # products of rounded rows; the rest in float32
    FLOAT32 = 1
    FLOAT64 = 2


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _copy_rows(X: Any, rows: Any, origin: Any, values: Any, sizes: Any) -> None:
    """Shift and convert rows, and note their squared lengths."""
    for i, row in enumerate(rows):
        size = 0.0
        for k in range(X.shape[1]):
            values[i, k] = X[row, k] - origin[k]
            size += np.float64(values[i, k]) ** 2
        sizes[i] = size


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _round_rows(X: Any, rows: Any, origin: Any, values: Any, sizes: Any, scale: Any) -> None:
    """The same into int16, each row with its own scale."""
    for i, row in enumerate(rows):
        size = 0.0
        for k in range(X.shape[1]):
            size += (X[row, k] - origin[k]) ** 2
        stretch = INT16_LENGTH / math.sqrt(size) if 0 < size < math.inf else 0.0
        rounded_size = 0.0
        for k in range(X.shape[1]):
            rounded = np.rint((X[row, k] - origin[k]) * stretch)
            values[i, k] = np.int32(rounded)
            rounded_size += rounded * rounded
        # Restoring the exact length cancels the errors of equal values, which all round the same way.
        sizes[i], scale[i] = size, math.sqrt(size / max(rounded_size, 1.0))


def _is_sparse(X: Any) -> bool:
    return not isinstance(X, np.ndarray)


class Encoding:
    """K(rows, centres) for fixed centres: the given `rows` of X, or all. It may be more precise than asked."""

    def __init__(self, kernel: Kernel, X: Any, precision: Precision, team: Team, rows: Any = None) -> None:
        self.kernel, self.team, self.precision = kernel, team, precision
        self.metric = ABSOLUTE_DISTANCE if kernel.name == "laplacian" else PRODUCT
        rows = np.arange(X.shape[0]) if rows is None else rows
        self._choose_layout(X, rows)
        self.centres, self.size = self._encode(X, rows)
        if kernel.name == "rbf" and kernel.gamma * self.size > FAR and (not _is_sparse(X) or X.shape[1] <= NARROW):
            self.metric = SQUARED_DISTANCE
            self._choose_layout(X, rows)
            self.centres, self.size = self._encode(X, rows)
        self.formula = self._formula()

    def _choose_layout(self, X: Any, rows: np.ndarray) -> None:
        features = X.shape[1]
        if self.kernel.name == "precomputed":
            self.precision, self.sparse, self.terms = Precision.FLOAT64, False, 64.0  # as slow as a long product
            return
        sample = X[rows[:: -(-len(rows) // SAMPLE)]]
        filled = X.nnz / X.shape[0] if _is_sparse(X) else np.count_nonzero(sample) / len(sample)
        integers = self.precision == Precision.INT16 and HAS_PAIR_PRODUCT and self.metric == PRODUCT
        integers = integers and features >= INT16_FEATURES
        dense_terms, sparse_terms = features * (0.6 if integers else 1), filled * (3 if filled > 30 else 1.8) + 8
        self.sparse = sparse_terms < dense_terms and self.metric != SQUARED_DISTANCE
        self.terms = sparse_terms if self.sparse else dense_terms
        if self.sparse or not integers:
            self.precision = max(self.precision, Precision.FLOAT32)
        if self.sparse:
            # Very wide data is renumbered to the columns in use, so that nothing is allocated for the others.
            self.columns = np.unique(X[rows].indices) if _is_sparse(X) and features > max(X.nnz, NARROW) else None
        elif self.kernel.name in ("rbf", "laplacian"):
            self.origin = np.asarray(sample.mean(axis=0, dtype=np.float64)).ravel()
        else:
            self.origin = np.zeros(features)

    @property
    def dtype(self) -> type:
        return np.float64 if self.precision == Precision.FLOAT64 else np.float32

    @property
    def cost(self) -> float:
        """Roughly the nanoseconds that one value takes on one core."""
        return (0.4 + 0.022 * self.terms) * (2.2 if self.precision == Precision.FLOAT64 else 1)

    def _formula(self) -> Formula:
        kernel, gamma = self.kernel, float(self.kernel.gamma)
        match kernel.name:
            case "rbf" if self.metric == PRODUCT:
                return Formula(PRODUCT, EXPONENTIAL, 2 * gamma * LOG2_E)
            case "rbf" | "laplacian":
                return Formula(self.metric, EXPONENTIAL, -gamma * LOG2_E)
            case "poly":
                return Formula(PRODUCT, POWER, gamma, float(kernel.coef0), int(kernel.degree))
            case "sigmoid":
                return Formula(PRODUCT, TANH, 2 * gamma * LOG2_E, 2 * LOG2_E * kernel.coef0)
        return Formula(PRODUCT, POWER, 1.0)

    def _encode(self, X: Any, rows: np.ndarray, team: Team | None = None) -> tuple[Any, float]:
        """The layout of some rows, and the largest squared length among them."""
        scale, offset = np.ones(len(rows), self.dtype), np.zeros(len(rows), self.dtype)
        if self.kernel.name == "precomputed":
            return Given(scale, offset, X), float(np.abs(X.diagonal()).max())
        with np.errstate(over="ignore"):  # an overflow shows in `noise`
            layout, sizes = (self._sparse if self.sparse else self._dense)(X, rows, scale, offset, team or self.team)
            if self.kernel.name == "rbf" and self.metric == PRODUCT:
                offset[:] = -sizes / 2
        return layout, float(sizes.max())

    def _dense(self, X: Any, rows: np.ndarray, scale: Any, offset: Any, team: Team) -> tuple[Dense, np.ndarray]:
        integers, features = self.precision == Precision.INT16, X.shape[1]
        values = np.zeros((len(rows), features + integers * features % 2), np.int16 if integers else self.dtype)
        sizes = np.empty(len(rows))

        def fill(span: slice) -> None:
            source, picks = X, rows[span]
            if _is_sparse(X):
                source, picks = X[picks].toarray(), np.arange(len(picks))
            if integers:
                _round_rows(source, picks, self.origin, values[span], sizes[span], scale[span])
            else:
                _copy_rows(source, picks, self.origin, values[span], sizes[span])

        team.map(fill, team.spans(len(rows), 2.0 * features))
        return Dense(scale, offset, values.view(np.int32) if integers else values), sizes

    def _sparse(self, X: Any, rows: np.ndarray, scale: Any, offset: Any, team: Team) -> tuple[Sparse, np.ndarray]:
        if _is_sparse(X):
            part = X[rows]
            values, columns, starts = part.data.astype(self.dtype), part.indices, part.indptr.astype(np.intp)
        else:
            values, columns, starts = _compress(X, rows, self.dtype, team)
        sizes, sums = _row_totals(values, starts)
        if self.metric == ABSOLUTE_DISTANCE:
            offset[:] = sums
        width = X.shape[1]
        if self.columns is not None:
            known, width = np.isin(columns, self.columns), len(self.columns) + 1
            columns = np.where(known, np.searchsorted(self.columns, columns), width - 1)  # no centre has the last one
        return Sparse(scale, offset, values, columns.astype(np.uint32, copy=False), starts, width), sizes

    def encode(self, X: Any, rows: np.ndarray) -> tuple[Any, float]:
        """Other rows in the centres' layout, and the error of their kernel values. Uses the calling thread alone."""
        layout, size = self._encode(X, rows, Team(1))
        return layout, self.noise(max(size, self.size))

    def noise(self, size: float | None = None) -> float:
        """The typical absolute error of a kernel value between rows of this squared length (the longest centre's)."""
        kernel, size, epsilon = self.kernel, self.size if size is None else size, float(np.finfo(self.dtype).eps)
        product_error = 0.41 / INT16_LENGTH if self.precision == Precision.INT16 else epsilon * (1 + self.terms**0.5 / 4)
        reach, limit = kernel.gamma * size, float(np.finfo(self.dtype).max) ** 0.5
        if not 1 / limit < kernel.gamma < limit or size > limit:
            return math.inf
        match kernel.name:
            case "rbf":
                return epsilon + 2 * product_error * (reach if self.metric == PRODUCT else reach**0.5)
            case "laplacian":
                return epsilon + product_error * kernel.gamma * (size * self.terms) ** 0.5
            case "sigmoid":
                return epsilon + product_error * reach
            case "poly":
                with np.errstate(over="ignore"):
                    return float(max(kernel.degree, 1) * product_error * np.power(reach + abs(kernel.coef0), kernel.degree))
        return product_error * size

    def sweep(
        self, layout: Any, rows: Any, centres: Any, weights: Any = None, lines: Any = None, slots: Any = _NOWHERE, at: int = 0
    ) -> np.ndarray:
        """See `sweep.sweep`. Uses the calling thread alone."""
        weights = np.empty((len(centres), 0), self.dtype) if weights is None else weights
        lines = np.empty((0, 0), self.dtype) if lines is None else lines
        return sweep(self.formula, layout, rows, self.centres, centres, weights, lines, slots, at)

    def spans(self, rows: int, centres: int) -> list[slice]:
        """Tasks for the team, in whole panels. Packing a row costs as much as about sixteen of its values."""
        return self.team.spans(rows, self.cost * (centres + 16), PANEL)

    def among_centres(self, rows: Any, centres: Any, weights: Any = None, lines: Any = None, slots: Any = _NOWHERE) -> Any:
        """`sweep` on the whole team, with the rows too taken from the centres."""
        parts = self.team.map(
            lambda span: self.sweep(self.centres, rows[span], centres, weights, lines, slots, span.start),
            self.spans(len(rows), len(centres)),
        )
        return np.concatenate(parts, axis=1)


@njit(cache=True, nogil=True)
def _row_totals(values: Any, starts: Any) -> tuple[Any, Any]:
    sizes, sums = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for row in range(len(sizes)):
        size = total = 0.0
        for value in values[starts[row] : starts[row + 1]]:
            size += np.float64(value) ** 2
            total += abs(value)
        sizes[row], sums[row] = size, total
    return sizes, sums


@njit(cache=True, nogil=True)
def _count_filled(X: Any, rows: Any, counts: Any) -> None:
    for i, row in enumerate(rows):
        count = 0
        for k in range(X.shape[1]):
            count += X[row, k] != 0
        counts[i] = count


@njit(cache=True, nogil=True)
def _gather_filled(X: Any, rows: Any, starts: Any, values: Any, columns: Any) -> None:
    for i, row in enumerate(rows):
        at, end, k = np.uintp(starts[i]), np.uintp(starts[i + 1]), np.uintp(0)
        while at < end:  # branch-free: a zero is overwritten by the next value
            value = X[np.uintp(row), k]
            values[at], columns[at] = value, k
            at += np.uintp(value != 0)
            k += np.uintp(1)


def _compress(X: np.ndarray, rows: np.ndarray, dtype: type, team: Team) -> tuple[Any, Any, Any]:
    """Dense rows as CSR arrays; ten times faster than scipy, which would take longer than many fits."""
    starts, spans = np.zeros(len(rows) + 1, np.intp), team.spans(len(rows), X.shape[1])
    team.map(lambda span: _count_filled(X, rows[span], starts[1:][span]), spans)
    np.cumsum(starts, out=starts)
    values, columns = np.empty(starts[-1], dtype), np.empty(starts[-1], np.uint32)
    team.map(lambda span: _gather_filled(X, rows[span], starts[span.start :], values, columns), spans)
    return values, columns, starts
