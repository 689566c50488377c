"""A bounded cache of kernel values: one line for each recent centre, against the active rows."""

from typing import Any

import numpy as np
from numba import njit

from svmbench.kernels.convert import INT16_LENGTH
from svmbench.kernels.encoding import Encoding, Precision
from svmbench.kernels.sweep import Keep, write_line
from svmbench.kernels.threads import Team

WORTH_CACHING = 1.5  # nanoseconds a value; anything cheaper is computed again faster than memory delivers it
WORTH_HOARDING = 4.0  # above this, spare room also takes lines of bound variables, unless most are bound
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


def combine_lines(team: Team, lines: np.ndarray, slots: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """weights @ lines[slots, :length], summed in float64."""
    sums = np.zeros(length)
    weights = np.append(weights, [0, 0, 0]).astype(np.promote_types(lines.dtype, np.float32))
    spans = team.spans(length, 0.3 * len(slots), 512)
    team.map(lambda span: _add_lines(lines, slots, weights, span.start, sums[span]), spans)
    return sums


@njit(cache=True, nogil=True)
def _write_lines(block: Any, rows: Any, keep: Keep) -> None:
    for j, slot in enumerate(keep.slots):
        if slot >= 0:
            write_line(block[rows[j]], keep, slot, keep.columns, False)


@njit(cache=True, nogil=True)
def _read_lines(lines: Any, slots: Any, units: Any, columns: Any, block: Any, rows: Any, places: Any) -> None:
    for j, slot in enumerate(slots):
        line, unit, row = lines[slot], units[slot], block[rows[j]]
        for k in range(len(columns)):
            row[np.uintp(places[k])] = row.dtype.type(line[np.uintp(columns[k])]) * unit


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
        self.noise = float(encoding.peak(encoding.size)) / INT16_LENGTH if dtype == np.int16 else 0.0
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

    def admit(self, centres: np.ndarray, needed: np.ndarray) -> None:
        """Give lines to as many `needed` centres as fit.

        Only lines that are no longer needed make way: each round uses all the others, so recency would evict every
        line just before its next use.
        """
        wanting, used = np.flatnonzero(needed[centres]), len(self._centres)
        idle, spare = np.flatnonzero(~needed[self._centres]), len(self.lines) - used
        if self.encoding.cost > WORTH_HOARDING and spare > len(wanting) > len(centres) / 4:
            wanting, idle = np.concatenate([wanting, np.flatnonzero(~needed[centres])]), idle[:0]
        idle = idle[: len(wanting)]
        fresh = np.arange(used, used + min(len(wanting) - len(idle), spare))
        given = np.concatenate([idle, fresh])
        admitted = centres[wanting[: len(given)]]
        self.slot_of[self._centres[idle]] = -1
        self._centres = np.concatenate([self._centres, fresh])
        self._centres[given], self.slot_of[admitted] = admitted, given
        if self.lines.dtype == np.int16:
            peaks = self.encoding.peak(np.sqrt(self.encoding.sizes[admitted] * self.encoding.size))
            self._units[given] = np.maximum(peaks, 1e-30) / INT16_LENGTH

    def keep(self, centres: np.ndarray, columns: np.ndarray) -> Keep | None:
        """Where some columns of the centres' lines belong."""
        return Keep(self.lines, self.slot_of[centres], columns, self._units) if len(self.lines) else None

    def write(self, centres: np.ndarray, columns: np.ndarray, block: np.ndarray, rows: np.ndarray) -> None:
        """Fill some columns of the lines of centres, if they have any, from their `rows` of a block."""
        keep, team = Keep(self.lines, self.slot_of[centres], columns, self._units), self.encoding.team
        team.map(
            lambda span: _write_lines(block, rows[span], keep._replace(slots=keep.slots[span])),
            team.spans(len(rows), len(columns)),
        )

    def read(self, centres: np.ndarray, columns: np.ndarray, block: np.ndarray, rows: Any, places: Any) -> None:
        """Copy some columns of the centres' lines to block[rows, places]."""
        slots, team = self.slot_of[centres], self.encoding.team
        team.map(
            lambda span: _read_lines(self.lines, slots[span], self._units, columns, block, rows[span], places),
            team.spans(len(rows), 1.5 * len(columns)),
        )

    def combine(self, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of cached lines."""
        slots = self.slot_of[centres]
        return combine_lines(self.encoding.team, self.lines, slots, weights * self._units[slots], self.lines.shape[1])
