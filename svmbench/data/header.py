"""Where a table begins among the first rows of a file, and which row names its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from svmbench.data import notation
from svmbench.data.settings import Layout

Row = Sequence[str]

SAMPLE_ROWS = 120  # that a reader shows to `find_top`
_LONGEST_PREAMBLE = 50
_SAMPLE_COLUMNS = 200
_MANY_NAMES = 20  # a row of data seldom lies outside the range of the others in most of this many columns
_NO_UNIT = {"", "-", "\N{EN DASH}", "\N{EM DASH}"}


@dataclass(frozen=True)
class Top:
    header: int | None  # positions among the rows given
    first_data: int
    skipped: int  # rows above the data that hold something and are not the header


def find_top(rows: Sequence[Row], layout: Layout) -> Top:
    """Tell titles, export details, group names and units from the header, and the header from data."""
    used = [index for index, row in enumerate(rows) if any(row) and index >= (layout.skip_rows or 0)]
    if not used:
        return Top(None, len(rows), 0)
    if layout.skip_rows is not None and layout.header is not None:
        header, first = (used[0], used[0] + 1) if layout.header else (None, used[0])
    else:
        header, first = _Sample(rows, used, set(layout.known_words)).divide(layout.header)
    return Top(header, first, sum(index < first and index != header for index in used))


def extent(row: Row) -> int:
    """The length of a row without its trailing empty cells."""
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


class _Sample:
    def __init__(self, rows: Sequence[Row], used: list[int], known_words: set[str]) -> None:
        self._rows, self._used, self._known_words = rows, used, known_words
        lower = [rows[index] for index in used[len(used) // 2 :]]
        self._length = median_high(map(len, lower))
        self._filled = median_high(sum(map(bool, row)) for row in lower)
        self._numeric = [is_numeric([row[c] for row in lower[-9:] if c < len(row)]) for c in range(self._length)]

    def divide(self, has_header: bool | None) -> tuple[int | None, int]:
        """The header's position, if any, and that of the first row of data."""
        headings: list[int] = []
        first = self._used[0]
        for index in self._used[:_LONGEST_PREAMBLE]:
            row = self._rows[index]
            if self._is_remark(index) or (headings == [index - 1] and set(row) <= _NO_UNIT):
                first = index + 1
            elif has_header is not False and not self._is_thin(row) and self._is_heading(index, first=not headings):
                headings = [*headings, index] if headings and headings[-1] == index - 1 else [index]
                first = index + 1
            elif not self._is_thin(row) and not self._has_stray_word(row):
                break
        if has_header and not headings:
            header = next((index for index in self._used if index >= first), self._used[-1])
            return header, header + 1
        # Rows of group names and of units repeat themselves or have gaps; the names do not.
        return max(headings, key=lambda index: len(set(self._rows[index]) - {""}), default=None), first

    def _is_thin(self, row: Row) -> bool:
        return 2 * sum(map(bool, row)) <= self._filled

    def _has_stray_word(self, row: Row) -> bool:
        return any(numeric and notation.is_word(cell) for numeric, cell in zip(self._numeric, row, strict=False))

    def _is_remark(self, index: int) -> bool:
        """A title, a comment or an export detail: it opens with a new word, and has not the shape of a row."""
        row = self._rows[index]
        cells = [cell for cell in row if cell]
        if not notation.is_word(cells[0]) or self._has_known_word(index):
            return False
        stands_apart = cells[0].startswith("#") or not any(map(any, self._rows[index + 1 : index + 2]))
        if stands_apart and (len(row) < self._length or extent(row) > self._length):
            return True
        has_numbers = any(map(notation.is_number, cells))
        if len(row) < self._length and (has_numbers or self._is_thin(row)):
            return len(cells) <= 2 or self._is_thin(row)
        return self._is_thin(row) and (not has_numbers or (len(cells) == 2 and self._has_stray_word(row)))

    def _is_heading(self, index: int, *, first: bool) -> bool:
        row = self._rows[index]
        if self._has_known_word(index):
            return False
        if any(map(notation.is_number, row)):
            return first and self._has_numbers_for_names(row, [self._rows[i] for i in self._used if i > index])
        return any(map(notation.is_word, row)) or (not first and set(row) <= _NO_UNIT)

    def _has_numbers_for_names(self, row: Row, below: list[Row]) -> bool:
        """0, 1, 2 as pandas writes them, or years, wavelengths or gene numbers beside a word."""
        numbered = [c for c, cell in enumerate(row) if notation.is_number(cell)]
        columns = {c: _column(below, c) for c in numbered[:_SAMPLE_COLUMNS] + numbered[_SAMPLE_COLUMNS:][-1:]}
        numbers = [_value(row[c]) for c in columns]
        if len(below) < 4:
            return False
        counts_up = len(numbers) > 1 and _counts_up(row) and not all(map(_counts_up, below[:4]))
        if words := _word_columns(row):
            outlying = 2 * sum(_is_outside(row[c], cells) for c, cells in columns.items()) > len(numbers)
            rises = len(numbers) > 2 and all(a < b for a, b in pairwise(numbers))
            over_numbers = sum(c < self._length and self._numeric[c] for c in words)
            over_classes = any(_has_few(_column(below, c), below) for c in words)
            like_names = counts_up or (outlying and (rises or len(numbers) >= _MANY_NAMES))
            return (outlying and over_numbers > len(numbers)) or (like_names and (over_numbers > 0 or over_classes))
        odd = [cells for c, cells in columns.items() if row[c] not in cells]
        unlike_classes = any(_has_few(cells, below) and (len(numbers) > 2 or not is_numeric([*cells])) for cells in odd)
        unlike_fractions = len(numbers) > 3 and any(not all(map(str.isdecimal, cells)) for cells in odd)
        return counts_up and numbers[0] in (0, 1) and (unlike_classes or unlike_fractions)

    def _has_known_word(self, index: int) -> bool:
        """Whether one of the row's words comes again below it, as a category does and a name does not."""
        row = self._rows[index]
        if any(map(notation.is_word, self._known_words.intersection(map(notation.folded, row)))):
            return True
        columns = [c for c, cell in enumerate(row[: self._length]) if not self._numeric[c] and notation.is_word(cell)]
        below = [self._rows[other] for other in self._used if other > index and self._rows[other] != row]
        return any(other[column] == row[column] for other in below for column in columns if column < len(other))


def is_numeric(cells: list[str]) -> bool:
    """Whether numbers outnumber words."""
    others = [cell for cell in cells if not notation.is_number(cell)]
    return len(cells) - len(others) > sum(map(notation.is_word, others))


def _word_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if notation.is_word(cell)]


def _column(rows: list[Row], column: int) -> set[str]:
    return {row[column] for row in rows if column < len(row)}


def _has_few(values: set[str], rows: list[Row]) -> bool:
    return len(values) <= min(10, len(rows) // 2)


def _value(cell: str) -> float:
    return notation.number(cell, ".") or notation.number(cell, ",") or 0.0


def _is_outside(cell: str, column: set[str]) -> bool:
    values = [_value(other) for other in column if notation.is_number(other)]
    return not values or not min(values) <= _value(cell) <= max(values)


def _counts_up(row: Row) -> bool:
    numbers = [cell for cell in row if notation.is_number(cell)]
    return all(map(str.isdecimal, numbers)) and all(int(b) - int(a) == 1 for a, b in pairwise(numbers))
