"""A table as any reader hands it over: cells that are not yet typed, and where each stands in its file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from svmbench.data import notation
from svmbench.data.classes import counted, listing
from svmbench.errors import InputError

_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|合计|总计|合計|平均值?|итого", re.IGNORECASE)
_LONGEST_FOOTER = 10


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    frame: pd.DataFrame  # its columns count from 0, and its index is the row's number in the file
    header: Sequence[str] | None
    notes: Sequence[str]
    decimal: str | None = None  # None while the file has not shown it
    missing: tuple[str, ...] = ()  # the user's own spellings of a missing cell
    label: int | None = None  # set where the format itself says which column it is

    @property
    def width(self) -> int:
        return self.frame.shape[1]

    @cached_property
    def names(self) -> tuple[str, ...] | None:
        """The header with every name made present and distinct."""
        if self.header is None:
            return None
        seen: Counter[str] = Counter()
        names = []
        for column, text in enumerate(self.header):
            name = " ".join(text.split()) or f"Unnamed: {column}"
            names.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        return tuple(names)

    def title(self, column: int) -> str:
        """A column as a message names it."""
        if self.names:
            return f"column {self.names[column]!r}"
        place = column + 1
        suffix = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
        return f"the {place}{suffix} column"

    def key(self, column: int) -> str:
        """A column as a setting names it."""
        return self.names[column] if self.names and self.names[column].isidentifier() else str(column)

    def place(self, row: int, column: int) -> str:
        return f"{self.path}, row {self.frame.index[row]}, {self.title(column)}"

    def named(self, name: str) -> int | None:
        """The column of this name; failing that, the one that differs only in case or spacing."""
        return self._positions.get(name, self._positions.get(notation.folded(name)))

    def find(self, reference: str, setting: str) -> int:
        """The column that the user means by a name or a position."""
        if (column := self.named(reference)) is not None:
            return column
        if re.fullmatch(r"-?\d+", reference) and -self.width <= int(reference) < self.width:
            return int(reference) % self.width
        names = f"one of {listing(self.names)}, or " if self.names else ""
        raise InputError(
            f"{setting}: {self.path} has no column {reference!r}.\n"
            f"Give {names}a position from 0 to {self.width - 1} (-1 is the last)."
        )

    @cached_property
    def _positions(self) -> dict[str, int]:
        names = list(enumerate(self.names or ()))
        return {notation.folded(name): column for column, name in reversed(names)} | {
            name: column for column, name in names
        }


def tidy(table: Table) -> Table:
    """Without empty rows, empty and nameless columns at either side, and totals or remarks below the data."""
    frame, notes = table.frame, list(table.notes)
    empty = blank_rows(frame)
    frame = frame[~empty] if empty.any() else frame
    if footer := _footer_length(frame):
        notes.append(f"skipped {counted(footer, 'row')} of totals or remarks from row {frame.index[-footer]}")
        frame = frame.iloc[:-footer]
    if frame.empty:
        raise InputError(f"{table.path} has no rows of data. Export it again, or set data.header=false if it has one.")

    header = [*(table.header or ()), *[""] * frame.shape[1]]
    start, stop = 0, frame.shape[1]
    while not header[stop - 1] and _blank(frame[stop - 1]).all():
        stop -= 1
    while not header[start] and _blank(frame[start]).all():
        start += 1
    frame = frame.iloc[:, start:stop].set_axis(range(stop - start), axis=1)
    return replace(table, frame=frame, header=table.header and header[start:stop], notes=notes)


def blank_rows(frame: pd.DataFrame) -> np.ndarray:
    blank = np.ones(len(frame), bool)
    for column in frame:
        blank[blank] = _blank(frame[column][blank])
        if not blank.any():
            break
    return blank


def skipped_note(count: int) -> list[str]:
    return [f"skipped {counted(count, 'row')} above the data"] if count else []


def _blank(cells: pd.Series) -> np.ndarray:
    blank = cells.isna().to_numpy()
    return blank if cells.dtype.kind != "O" else blank | (cells.astype(str).str.strip() == "").to_numpy(bool)


def _footer_length(frame: pd.DataFrame) -> int:
    """How many of the last rows open with a word found nowhere above, and are a total or hold nothing else."""
    tail = frame.iloc[-_LONGEST_FOOTER:].to_numpy(object)
    for length, row in enumerate(tail[::-1]):
        filled = np.flatnonzero(~_blank(pd.Series(row, dtype=object)))
        word = row[filled[0]]
        if not isinstance(word, str) or not notation.is_word(word):
            return length
        is_total = _TOTAL.fullmatch(word.strip(" :：")) is not None
        is_remark = len(filled) == 1 and filled[0] == 0 and frame.shape[1] > 2
        if not (is_total or is_remark) or np.count_nonzero(frame[filled[0]] == word) > 1:
            return length
    return 0
