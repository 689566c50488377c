"""The compiled pass over kernel values: product, kernel function and weighted sum, one cache-sized tile at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from svmbench.kernels.lanes import exp2, load, multiply_add, prefetch, splat, store, width
from svmbench.kernels.layouts import BLOCK, PANEL, aligned, measure, new_panel, pack

TILE = 8 * BLOCK  # centres
EXPONENTIAL, POWER, TANH = range(3)
EXPONENT_RANGE = 60.0  # 2 ** -60 is as good as zero, and clear of slow subnormal numbers


class Formula(NamedTuple):
    """K = function(factor * measure + constant), with exponentials in base 2."""

    metric: int
    function: int
    factor: float
    constant: float = 0.0
    degree: int = 1


class Keep(NamedTuple):
    """Where to write kernel values: that of centre j and row i goes to lines[slots[j], columns[i]]."""

    lines: np.ndarray
    slots: np.ndarray  # -1 for a centre that is not kept
    columns: np.ndarray  # rising
    units: np.ndarray = np.empty(0, np.float32)  # for int16 lines: what 1 stands for in each


@njit(forceinline=True)
def _apply(function: int, degree: int, argument: Any) -> Any:
    one, limit = splat(argument, 1), splat(argument, EXPONENT_RANGE)
    if function == POWER:
        value = one
        for _ in range(degree):
            value = value * argument
        return value
    argument = max(argument, splat(argument, -EXPONENT_RANGE))
    if function == EXPONENTIAL:
        return exp2(min(argument, splat(argument, 0)))
    grown = exp2(min(argument, limit))
    return (grown - one) / (grown + one)


@njit(cache=True, nogil=True)
def finish(formula: Formula, tile: Any, scale: Any, offset: Any, centres: Any, row_scale: Any, row_offset: Any) -> None:
    """Turn a tile of raw products into kernel values."""
    factor, constant = splat(tile, formula.factor), splat(tile, formula.constant)
    # Two short loops: the long chain of one would leave the CPU too few vectors in flight.
    for j, centre in enumerate(centres):
        centre_scale, centre_offset = splat(tile, scale[centre]), splat(tile, offset[centre])
        for lane in range(0, PANEL, width(tile)):
            at = j * PANEL + lane
            both_offsets = load(row_offset, lane) + centre_offset
            measured = multiply_add(load(tile, at), load(row_scale, lane) * centre_scale, both_offsets)
            store(tile, at, multiply_add(measured, factor, constant))
    if formula.function == EXPONENTIAL:
        for at in range(0, len(centres) * PANEL, width(tile)):
            store(tile, at, _apply(EXPONENTIAL, 1, load(tile, at)))
    else:
        for at in range(0, len(centres) * PANEL, width(tile)):
            store(tile, at, _apply(formula.function, formula.degree, load(tile, at)))


@njit(cache=True, nogil=True)
def _add_weighted(tile: Any, weights: Any, partial: Any, sums: Any, first: int, count: int) -> None:
    """Sum one tile in its own precision, then add that to the float64 sums."""
    lanes = width(tile)
    for model in range(weights.shape[1]):
        for start in range(0, PANEL, 4 * lanes):
            t0 = t1 = t2 = t3 = splat(tile, 0)
            for j in range(len(weights)):
                at, weight = j * PANEL + start, splat(tile, weights[j, model])
                t0 = multiply_add(load(tile, at), weight, t0)
                t1 = multiply_add(load(tile, at + lanes), weight, t1)
                t2 = multiply_add(load(tile, at + 2 * lanes), weight, t2)
                t3 = multiply_add(load(tile, at + 3 * lanes), weight, t3)
            store(partial, start, t0)
            store(partial, start + lanes, t1)
            store(partial, start + 2 * lanes, t2)
            store(partial, start + 3 * lanes, t3)
        for lane in range(count):
            sums[model, np.uintp(first + lane)] += partial[lane]


@njit(forceinline=True)
def _as_kept(value: float, line: Any, stretch: float) -> Any:
    return line.dtype.type(np.rint(value * stretch)) if line.itemsize == 2 else line.dtype.type(value)


@njit(cache=True, nogil=True)
def write_line(values: Any, keep: Keep, slot: int, columns: Any, in_a_row: bool) -> None:
    """Write one centre's values. `in_a_row` promises consecutive columns."""
    line = keep.lines[slot]
    stretch = np.float32(1) / keep.units[slot] if line.itemsize == 2 else np.float32(1)
    if in_a_row:
        line = line[columns[0] :]
        for k in range(len(columns)):
            line[k] = _as_kept(values[k], line, stretch)
    else:
        for k in range(len(columns)):
            line[np.uintp(columns[k])] = _as_kept(values[k], line, stretch)


@njit(cache=True, nogil=True)
def sweep(
    formula: Formula,
    layout: Any,
    rows: np.ndarray,
    centre_layout: Any,
    centres: np.ndarray,
    weights: np.ndarray,
    keep: Keep,
) -> np.ndarray:
    """Return weights.T @ K(centres, rows), and write the values that `keep` asks for.

    `weights` has a row for each centre and a column for each model, perhaps none.
    """
    sums = np.zeros((weights.shape[1], len(rows)))
    panel, like = new_panel(layout, rows), layout.scale
    tile, partial = aligned(TILE * PANEL, like), aligned(PANEL, like)
    row_scale, row_offset = aligned(PANEL, like), aligned(PANEL, like)
    for first in range(0, len(rows), PANEL):
        packed, columns = rows[first : first + PANEL], keep.columns[first : first + PANEL]
        pack(layout, packed, panel)
        for lane, row in enumerate(packed):
            row_scale[lane], row_offset[lane] = layout.scale[row], layout.offset[row]
        for start in range(0, len(centres), TILE):
            some, slots = centres[start : start + TILE], keep.slots[start : start + TILE]
            for slot in slots:  # the lines lie far apart; fetch them while the products run
                if slot >= 0:
                    for lane in range(0, len(columns) + 15, 16):
                        column = columns[min(lane, len(columns) - 1)]
                        prefetch(keep.lines, slot * keep.lines.shape[1] + column)
            measure(centre_layout, some, formula.metric, panel, tile)
            finish(formula, tile, centre_layout.scale, centre_layout.offset, some, row_scale, row_offset)
            _add_weighted(tile, weights[start : start + TILE], partial, sums, first, len(packed))
            for j, slot in enumerate(slots):
                if slot >= 0:
                    write_line(tile[j * PANEL :], keep, slot, columns, columns[-1] - columns[0] == len(columns) - 1)
    return sums
