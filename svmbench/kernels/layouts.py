"""How rows lie in memory, and the compiled products of a panel of rows with a few centres.

A panel is PANEL rows, transposed so that one vector holds one feature of many rows. A tile has a line of PANEL
values for each centre. `pack` and `measure` choose their loops by the type of the layout when they are compiled.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import overload

from svmbench.kernels.lanes import LANE_BYTES, load, multiply_add, prefetch, splat, store, width

PANEL = LANE_BYTES  # four vectors of float32
BLOCK = 6  # centres at a time: twelve registers of sums
PRODUCT, SQUARED_DISTANCE, ABSOLUTE_DISTANCE = range(3)


class Dense(NamedTuple):
    """The measure of rows a and b is (the metric of their values) * scale[a] * scale[b] + offset[a] + offset[b]."""

    scale: np.ndarray
    offset: np.ndarray
    values: np.ndarray  # floats, or pairs of int16 viewed as int32


class Sparse(NamedTuple):
    scale: np.ndarray
    offset: np.ndarray
    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int


class Given(NamedTuple):
    """A precomputed Gram matrix."""

    scale: np.ndarray
    offset: np.ndarray
    values: np.ndarray


@njit(cache=True, nogil=True)
def aligned(size: int, like: np.ndarray) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    room = np.zeros(size + 16, like.dtype)
    start = (-np.int64(room.ctypes.data) & 63) // room.itemsize
    return room[start : start + size]


def _dense_panel(layout: Any, rows: Any) -> Any:
    return aligned(layout.values.shape[1] * PANEL, layout.values)


def _dense_pack(layout: Any, rows: Any, panel: Any) -> Any:
    values, lanes, features = layout.values, width(panel), layout.values.shape[1]
    last = len(rows) - 1
    # Strips of one vector's width, each contiguous; four rows at a time halve the passes over a strip.
    for first in range(0, len(rows), 4):
        a, b, c, d = rows[first], rows[min(first + 1, last)], rows[min(first + 2, last)], rows[min(first + 3, last)]
        base = first // lanes * lanes * features + first % lanes
        for start in range(0, features, 16):
            for ahead in range(first + 4, first + 8):
                prefetch(values, rows[min(ahead, last)] * features + start)
            for k in range(np.uintp(start), np.uintp(min(start + 16, features))):
                at = np.uintp(base + k * lanes)
                panel[at] = values[np.uintp(a), k]
                panel[at + np.uintp(1)] = values[np.uintp(b), k]
                panel[at + np.uintp(2)] = values[np.uintp(c), k]
                panel[at + np.uintp(3)] = values[np.uintp(d), k]


@njit(forceinline=True)
def _add_feature(metric: int, total: Any, strip: Any, value: Any) -> Any:
    return _step(metric, total, strip, splat(strip, value))


def _step(metric: int, total: Any, strip: Any, centre: Any) -> Any: ...


@overload(_step, jit_options={"forceinline": True})
def _step_for(metric: Any, total: Any, strip: Any, centre: Any) -> Any:
    def product(metric: Any, total: Any, strip: Any, centre: Any) -> Any:
        return multiply_add(strip, centre, total)

    def any_metric(metric: Any, total: Any, strip: Any, centre: Any) -> Any:
        if metric == PRODUCT:
            return multiply_add(strip, centre, total)
        gap = strip - centre
        return multiply_add(gap, gap, total) if metric == SQUARED_DISTANCE else total + abs(gap)

    return product if strip.dtype == types.int32 else any_metric


@njit(forceinline=True)
def _dense_block(metric: int, panel: Any, values: Any, centres: Any, first: int, tile: Any) -> None:
    """BLOCK lines of the tile. Past the last centre it repeats that centre, into lines that nobody reads."""
    lanes, features, last = width(panel), values.shape[1], len(centres) - 1
    c0, c1 = np.uintp(centres[first]), np.uintp(centres[min(first + 1, last)])
    c2, c3 = np.uintp(centres[min(first + 2, last)]), np.uintp(centres[min(first + 3, last)])
    c4, c5 = np.uintp(centres[min(first + 4, last)]), np.uintp(centres[min(first + 5, last)])
    for start in range(0, PANEL, lanes):
        t0 = t1 = t2 = t3 = t4 = t5 = splat(panel, 0)
        for k in range(features):
            strip = load(panel, start * features + k * lanes)
            t0 = _add_feature(metric, t0, strip, values[c0, k])
            t1 = _add_feature(metric, t1, strip, values[c1, k])
            t2 = _add_feature(metric, t2, strip, values[c2, k])
            t3 = _add_feature(metric, t3, strip, values[c3, k])
            t4 = _add_feature(metric, t4, strip, values[c4, k])
            t5 = _add_feature(metric, t5, strip, values[c5, k])
        at = first * PANEL + start
        store(tile, at, t0)
        store(tile, at + PANEL, t1)
        store(tile, at + 2 * PANEL, t2)
        store(tile, at + 3 * PANEL, t3)
        store(tile, at + 4 * PANEL, t4)
        store(tile, at + 5 * PANEL, t5)


def _dense_measure(layout: Any, centres: Any, metric: Any, panel: Any, tile: Any) -> Any:
    for first in range(0, len(centres), BLOCK):
        # A constant metric in each call keeps the branch out of the innermost loop.
        if metric == PRODUCT:
            _dense_block(PRODUCT, panel, layout.values, centres, first, tile)
        elif metric == SQUARED_DISTANCE:
            _dense_block(SQUARED_DISTANCE, panel, layout.values, centres, first, tile)
        else:
            _dense_block(ABSOLUTE_DISTANCE, panel, layout.values, centres, first, tile)


def _sparse_panel(layout: Any, rows: Any) -> Any:
    """Lines only for the columns that the panel's rows use; every other column points at line 0, which stays zero."""
    most = 0
    for first in range(0, len(rows), PANEL):
        entries = 0
        for row in rows[first : first + PANEL]:
            entries += layout.starts[row + 1] - layout.starts[row]
        most = max(most, min(entries, layout.width))
    line_of, column_of = np.zeros(layout.width, np.uint32), np.zeros(most + 1, np.uint32)
    return aligned((most + 1) * PANEL, layout.values), line_of, column_of


def _sparse_pack(layout: Any, rows: Any, panel: Any) -> Any:
    lines, line_of, column_of = panel
    for line in range(1, column_of[0] + 1):  # column_of[0] counts the lines in use
        line_of[column_of[line]] = 0
        for at in range(line * PANEL, (line + 1) * PANEL, width(lines)):
            store(lines, at, splat(lines, 0))
    used = 0
    for lane, row in enumerate(rows):
        for entry in range(np.uintp(layout.starts[row]), np.uintp(layout.starts[row + 1])):
            column = layout.columns[entry]
            if line_of[column] == 0:
                used += 1
                line_of[column], column_of[used] = used, column
            lines[np.uintp(line_of[column] * PANEL + lane)] = layout.values[entry]
    column_of[0] = used


@njit(forceinline=True)
def _add_entry(metric: int, total: Any, strip: Any, centre: Any) -> Any:
    if metric == PRODUCT:
        return multiply_add(strip, centre, total)
    return total + (abs(strip - centre) - abs(strip) - abs(centre))  # the offsets hold both rows' absolute sums


@njit(forceinline=True)
def _sparse_line(metric: int, lines: Any, line_of: Any, layout: Any, row: int, tile: Any, at: int) -> None:
    lanes = width(lines)
    for start in range(0, PANEL, 4 * lanes):
        t0 = t1 = t2 = t3 = splat(lines, 0)
        for entry in range(np.uintp(layout.starts[row]), np.uintp(layout.starts[row + 1])):
            line, centre = line_of[layout.columns[entry]] * PANEL + start, splat(lines, layout.values[entry])
            t0 = _add_entry(metric, t0, load(lines, line), centre)
            t1 = _add_entry(metric, t1, load(lines, line + lanes), centre)
            t2 = _add_entry(metric, t2, load(lines, line + 2 * lanes), centre)
            t3 = _add_entry(metric, t3, load(lines, line + 3 * lanes), centre)
        store(tile, at + start, t0)
        store(tile, at + start + lanes, t1)
        store(tile, at + start + 2 * lanes, t2)
        store(tile, at + start + 3 * lanes, t3)


def _sparse_measure(layout: Any, centres: Any, metric: Any, panel: Any, tile: Any) -> Any:
    lines, line_of, _ = panel
    for j, row in enumerate(centres):
        if metric == PRODUCT:
            _sparse_line(PRODUCT, lines, line_of, layout, row, tile, j * PANEL)
        else:
            _sparse_line(ABSOLUTE_DISTANCE, lines, line_of, layout, row, tile, j * PANEL)


def _given_panel(layout: Any, rows: Any) -> Any:
    return np.zeros(PANEL, np.intp)


def _given_pack(layout: Any, rows: Any, panel: Any) -> Any:
    for lane, row in enumerate(rows):
        panel[lane] = row


def _given_measure(layout: Any, centres: Any, metric: Any, panel: Any, tile: Any) -> Any:
    for j, centre in enumerate(centres):
        for lane in range(PANEL):
            tile[j * PANEL + lane] = layout.values[centre, panel[lane]]


def new_panel(layout: Any, rows: np.ndarray) -> Any:
    """Room for any one panel of `rows`."""


def pack(layout: Any, rows: np.ndarray, panel: Any) -> None:
    """Put up to PANEL rows into the panel."""


def measure(layout: Any, centres: np.ndarray, metric: int, panel: Any, tile: np.ndarray) -> None:
    """Fill a line of the tile for each centre."""


@overload(new_panel)
def _new_panel_for(layout: Any, rows: Any) -> Any:
    return {Dense: _dense_panel, Sparse: _sparse_panel, Given: _given_panel}[layout.instance_class]


@overload(pack)
def _pack_for(layout: Any, rows: Any, panel: Any) -> Any:
    return {Dense: _dense_pack, Sparse: _sparse_pack, Given: _given_pack}[layout.instance_class]


@overload(measure)
def _measure_for(layout: Any, centres: Any, metric: Any, panel: Any, tile: Any) -> Any:
    return {Dense: _dense_measure, Sparse: _sparse_measure, Given: _given_measure}[layout.instance_class]
