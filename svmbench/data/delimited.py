"""CSV, TSV and white-space-separated text. The first rows show the layout, and pandas reads the rest."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from svmbench.data import memory, notation
from svmbench.data.classes import counted
from svmbench.data.header import SAMPLE_ROWS, Row, extent, find_top, is_numeric
from svmbench.data.settings import Layout
from svmbench.data.table import Table, skipped_note, tidy
from svmbench.data.text import Text
from svmbench.errors import InputError

_SEPARATORS = {
    "\t": "tab",
    ";": "semicolon",
    "|": "pipe",
    ",": "comma",
    "，": "full-width comma",
    " ": "space",
}  # the first wins a tie
_SAMPLE_CELLS = 20_000
_SAMPLE_COLUMNS = 500
_BYTES_A_CELL = 24  # pandas' chunks, its columns, and our matrix
_MARKERS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_NO_DECIMAL = "\x01"  # a mark that no file uses: fractions stay text until their column shows how to read them


def read(path: Path, file: Text, layout: Layout) -> Table:
    text, notes, is_plain = file
    declared = re.match(r'"?sep=(.)"?\n', text)  # a line that tells Excel the separator
    if declared:
        text = text[declared.end() - 1 :]
    separator = layout.separator or (declared[1] if declared else _guess_separator(path, text, layout))
    kind = f"{_SEPARATORS.get(separator, repr(separator))}-separated"
    if not separator.isascii():  # pandas' fast parser splits at one byte
        text, separator, is_plain = text.replace(separator, "\t"), "\t", False
    rows = _sample(text, separator, layout)
    top = find_top(rows, layout)
    body = [row for row in rows[top.first_data :] if any(row)]
    if not body:
        raise InputError(
            f"{path} has no rows of data. If it should, check data.separator, data.header and data.skip_rows."
        )
    length = _commonest_length(body)
    header = None if top.header is None else _fit_header(path, rows[top.header], top.header, body, length)
    decimal = layout.decimal or notation.decimal_mark(cell for row in body for cell in row)

    lines = text.count("\n") + 1
    memory.require(lines * length * _BYTES_A_CELL, f"Reading {lines:,} rows of {path}")
    source = path if is_plain else io.BytesIO(text.encode())  # pandas uses several threads only on a file
    frame = _parse(path, source, separator, decimal, top.first_data, body, spaced=" " in text)
    kind += ", header" if header else ", no header"
    notes = [kind + (", decimal commas" if decimal == "," else ""), *notes, *skipped_note(top.skipped)]
    table = tidy(Table(path, frame, header, notes, decimal, layout.missing))
    _refuse_ragged_rows(path, text, separator, frame, table.frame.index, min(length, max(map(extent, body))), length)
    if '"' in text:
        _refuse_open_quotes(table, separator)
    return table


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error:  # a cell of enormous length: the wrong separator, or an open quote that pandas will report
        return


def _sample(text: str, separator: str, layout: Layout) -> list[list[str]]:
    """The first rows, fewer when they are long."""
    records = _records(text, separator)
    rows: list[list[str]] = [[] for _ in islice(records, layout.skip_rows or 0)]
    cells = used = 0
    for record in records:
        row = [cell.strip() for cell in record]
        rows.append(row[1:] if separator == " " and row[:1] == ["#"] else row)  # as numpy.savetxt writes a header
        cells, used = cells + len(row), used + any(row)
        if used >= SAMPLE_ROWS or (cells > _SAMPLE_CELLS and used > 20):
            break
    return rows


def _guess_separator(path: Path, text: str, layout: Layout) -> str:
    """The one that cuts most rows into equally many cells and leaves the fewest other separators in them."""
    faults = {}
    for separator in _SEPARATORS:
        rows = [row for row in _sample(text, separator, layout) if any(row)]
        rows = rows[len(rows) // 3 :]  # a title may be written in any way
        length = _commonest_length(rows) if rows else 0
        regular = [row for row in rows if len(row) == length]
        if length > 1 and 2 * len(regular) >= len(rows):
            words = [cell for row in rows[-10:] for cell in row[:_SAMPLE_COLUMNS] if notation.is_word(cell)]
            leftovers = sum(_leftovers(word, separator) for word in words)
            faults[separator] = leftovers, -len(regular) / len(rows), len(words)
    if faults:
        return min(faults, key=faults.__getitem__)
    return next((separator for separator in "\t;|," if separator in text), ",")


def _leftovers(word: str, separator: str) -> int:
    count = sum(word.count(other) for other in "\t;|," if other != separator)
    return count + (separator == "," and all(map(notation.is_number, word.split())))  # "1,5 2,5" cut at its commas


def _commonest_length(rows: list[list[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=counts.__getitem__)


def _fit_header(path: Path, header: Row, position: int, body: list[list[str]], length: int) -> list[str]:
    """One name for each column."""
    needed = max(extent(row) for row in body if len(row) == length)
    names = [header[0].removeprefix("# "), *header[1:]]
    if len(names) == needed - 1 and len({row[0] for row in body}) == len(body) and _are_row_names(body):
        return ["", *names]  # R writes no name over its row names
    if len(names) < needed or extent(names) > length:
        raise InputError(
            f"{path}, row {position + 1}: the header has {extent(names)} names but the rows have {length} cells.\n"
            "Quote names and numbers that hold the separator, or set data.separator or data.skip_rows."
        )
    return names


def _are_row_names(body: list[list[str]]) -> bool:
    cells = [row[0] for row in body]
    return all(map(notation.is_word, cells)) or (all(map(str.isdecimal, cells)) and cells[0] in ("0", "1"))


def _parse(
    path: Path,
    source: Path | io.BytesIO,
    separator: str,
    decimal: str | None,
    skip: int,
    body: list[list[str]],
    *,
    spaced: bool,
) -> pd.DataFrame:
    width = max(map(len, body)) + 1
    # Naming the usual markers keeps columns of numbers on pandas' fast path. The first column keeps its markers, or a
    # row of nothing else would pass for an empty one.
    numeric = {c for c in range(1, width) if is_numeric([row[c] for row in body[:9] if c < len(row)])}
    if decimal == separator or (decimal is None and separator == ";"):
        decimal = _NO_DECIMAL
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # columns of mixed types are sorted out later
            frame = pd.read_csv(
                source,
                compression=None,
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                skiprows=skip,
                skip_blank_lines=False,  # keeps the row numbers true
                skipinitialspace=spaced,  # it slows the parser by a third
                keep_default_na=False,
                na_values={column: _MARKERS if column in numeric else [""] for column in range(width)},
                decimal=decimal or ".",
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _ragged(path, int(found[1]), int(found[2]), width - 1) from error
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise _open_quote(f"{path}, row {int(found[1]) + 1}") from error
        raise InputError(f"{path} cannot be read as a table ({str(error).strip()}). Set data.separator.") from error
    return frame.set_axis(pd.RangeIndex(skip + 1, skip + 1 + len(frame)))


def _refuse_ragged_rows(
    path: Path, text: str, separator: str, frame: pd.DataFrame, rows: pd.Index, needed: int, length: int
) -> None:
    """pandas pads a short row at its end, though the cell that it lacks may be any. Only suspects are read again."""
    suspect = frame[needed - 1].isna() | frame.iloc[:, length:].notna().any(axis=1)
    suspects = rows[suspect[rows].to_numpy()].tolist()
    if not suspects:
        return
    lines = text.removesuffix("\n").split("\n")
    if len(lines) == frame.index[-1]:
        records = _records("\n".join(lines[number - 1] for number in suspects), separator)
    else:  # some rows span several lines
        wanted = set(suspects)
        records = (record for number, record in enumerate(_records(text, separator), 1) if number in wanted)
    for number, record in zip(suspects, records, strict=False):
        if len(record) < needed or "".join(record[length:]).strip():
            raise _ragged(path, number, len(record), length)


def _refuse_open_quotes(table: Table, separator: str) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    for column, cells in table.frame.select_dtypes(exclude=["number", "bool"]).items():
        cells = cells.astype(str)
        for row in np.flatnonzero(cells.str.contains("\n", regex=False, na=False)).tolist():
            if separator != " " and cells.iloc[row].count(separator) >= max(table.width - 1, 2):
                raise _open_quote(table.place(row, column))


def _ragged(path: Path, row: int, cells: int, length: int) -> InputError:
    remedy = "Quote any cell that holds the separator" if cells > length else "Write a missing cell as ?"
    return InputError(
        f"{path}, row {row} has {counted(cells, 'cell')} where other rows have {length}. {remedy}, or delete the row."
    )


def _open_quote(place: str) -> InputError:
    return InputError(f"{place}: a quote opens here and does not close in this row. Close it or remove it.")
