"""A bounded cache of kernel values: one line for each recent centre, against the active rows."""

from typing import Any

import numpy as np
from numba import njit

from svmbench.kernels.encoding import Encoding, Precision
from svmbench.kernels.sweep import Keep

WORTH_CACHING = 1.5  # nanoseconds a value; anything cheaper is computed again faster than memory delivers it
MOST_LINES = 16_384  # more than a working set can keep busy


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def _add_lines(lines: Any, slots: Any, weights: Any, first: int, sums: Any) -> None:
    """Four lines at a time; `weights` is padded with zeros."""
    end, last = first + len(sums), len(slots) - 1
    for j in range(0, len(slots), 4):
        a, b = lines[slots[j], first:end], lines[slots[min(j + 1, last)], first:end]
        c, d = lines[slots[min(j + 2, last)], first:end], lines[slots[min(j + 3, last)], first:end]
        wa, wb, wc, wd = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        real = weights.dtype.type
        for k in range(len(sums)):
            sums[k] += wa * real(a[k]) + wb * real(b[k]) + wc * real(c[k]) + wd * real(d[k])


@njit(cache=True, nogil=True)
def _narrow(lines: Any, count: int, kept: Any, narrower: Any) -> None:
    """In place: both arrays start at the same address, and every value moves towards it."""
    for slot in range(count):
        for k, column in enumerate(kept):
            narrower[slot, k] = lines[slot, np.uintp(column)]


class RowCache:
    def __init__(self, encoding: Encoding, megabytes: float) -> None:
        self.encoding, rows = encoding, len(encoding.sizes)
        # Values from int16 products lose nothing more by being kept in 16 bits.
        dtype = np.dtype(np.int16 if encoding.precision == Precision.INT16 else encoding.dtype)
        values = int(min(megabytes * 2**20 / dtype.itemsize, rows * min(rows, MOST_LINES)))
        self._memory = np.empty(values if encoding.cost > WORTH_CACHING else 0, dtype)
        self._units = np.ones(rows, np.float32)
        self.slot_of = np.full(rows, -1)
        self.clear()

    def clear(self) -> None:
        """Forget every line, and cover all rows again."""
        self.slot_of[:] = -1
        self._centres = np.empty(0, np.intp)
        self.lines = self._shaped(len(self.slot_of))

    def _shaped(self, length: int) -> np.ndarray:
        return self._memory[: len(self._memory) // length * length].reshape(-1, length)

    def keep_columns(self, kept: np.ndarray) -> None:
        """Shorten the lines, which makes room for more of them."""
        lines, self.lines = self.lines, self._shaped(len(kept))
        if len(self._centres):
            _narrow(lines, len(self._centres), kept, self.lines)

    def admit(self, centres: np.ndarray, needed: np.ndarray) -> Keep | None:
        """Slots for as many `needed` centres as fit.

        Only lines that are no longer needed make way: each round uses all the others, so recency would evict every
        line just before its next use.
        """
        if not len(self.lines):
            return None
        wanting, used = np.flatnonzero(needed[centres]), len(self._centres)
        idle = np.flatnonzero(~needed[self._centres])[: len(wanting)]
        fresh = np.arange(used, min(used + len(wanting) - len(idle), len(self.lines)))
        given = np.concatenate([idle, fresh])
        admitted = centres[wanting[: len(given)]]
        self.slot_of[self._centres[idle]] = -1
        self._centres = np.concatenate([self._centres, fresh])
        self._centres[given], self.slot_of[admitted] = admitted, given
        if self.lines.dtype == np.int16:
            peaks = self.encoding.peak(np.sqrt(self.encoding.sizes[admitted] * self.encoding.size))
            self._units[given] = np.maximum(peaks, 1e-30) / 32_000
        return Keep(self.lines, self.slot_of[centres], self._units)

    def combine(self, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of cached lines."""
        sums, slots, team = np.zeros(self.lines.shape[1]), self.slot_of[centres], self.encoding.team
        weights = np.append(weights * self._units[slots], [0, 0, 0]).astype(self.encoding.dtype)
        spans = team.spans(len(sums), 0.3 * len(slots), 1024)
        team.map(lambda span: _add_lines(self.lines, slots, weights, span.start, sums[span]), spans)
        return sums
