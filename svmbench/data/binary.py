"""Tables in Excel, Parquet and npz files."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from svmbench.data import memory
from svmbench.data.classes import listing
from svmbench.data.header import SAMPLE_ROWS, find_top
from svmbench.data.settings import Layout
from svmbench.data.table import Table, skipped_note, tidy
from svmbench.data.text import damaged
from svmbench.errors import InputError

_EXCEL_GROWTH = 40  # bytes in memory for each byte of a workbook
_INPUT_ARRAYS = ("x", "data", "features", "inputs", "images", "arr_0")
_LABEL_ARRAYS = ("y", "label", "labels", "target", "targets", "arr_1")


def read_excel(path: Path, layout: Layout) -> Table:
    memory.require(_EXCEL_GROWTH * path.stat().st_size, f"Reading {path}")
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        merges = path.suffix.lower() != ".ods"  # calamine does not know them there
        names = _sheet_names(path, workbook, layout.sheet)
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Unpack it, or save it as xlsx.") from error
    cells = sheet.to_python(skip_empty_area=False)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column:  # a value merged down a column belongs to each of its rows
            for row in cells[first + 1 : last + 1]:
                row[column] = cells[first][column]

    rows = [[_text(cell) for cell in row] for row in cells[: (layout.skip_rows or 0) + SAMPLE_ROWS]]
    top = find_top(rows, layout)
    header = None if top.header is None else rows[top.header]
    frame = pd.DataFrame(cells[top.first_data :], range(top.first_data + 1, len(cells) + 1))
    choice = f" of {len(workbook.sheet_names)}" if len(workbook.sheet_names) > 1 else ""
    notes = [f"sheet {sheet.name!r}{choice}, {'header' if header else 'no header'}", *skipped_note(top.skipped)]
    return tidy(Table(path, frame, header, notes, layout.decimal, layout.missing))


def _sheet_names(path: Path, workbook: CalamineWorkbook, wanted: str | None) -> list[str]:
    """The sheet asked for, else the visible ones."""
    names = workbook.sheet_names
    if wanted is None:
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible] or names
    if wanted in names:
        return [wanted]
    if wanted.isdecimal() and int(wanted) < len(names):
        return [names[int(wanted)]]
    raise InputError(f"data.sheet: {path} has no sheet {wanted!r}. Its sheets are {listing(names)}.")


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def read_parquet(path: Path, layout: Layout) -> Table:
    import pyarrow
    from pyarrow import parquet

    try:
        with path.open("rb") as handle:
            file = parquet.ParquetFile(handle)
            memory.require(24 * file.metadata.num_rows * file.metadata.num_columns, f"Reading {path}")
            stored = file.read()
        frame = stored.to_pandas(ignore_metadata=True)  # a saved index stays a column, and is judged as one
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Export it again.") from error
    for column in stored.schema:
        if pyarrow.types.is_nested(column.type):
            raise InputError(f"{path}, column {column.name!r} holds lists or records. Give each value its own column.")
    return _table_of_frame(path, frame, layout, "Parquet")


def is_npz(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except zipfile.BadZipFile as error:
        raise damaged(path, error) from error


def read_npz(path: Path, layout: Layout, label: str | None) -> list[Table]:
    """One table, or two when the arrays are named for a training and a test part."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            memory.require(3 * sum(item.file_size for item in archive.zip.infolist()), f"Reading {path}")
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except InputError:
        raise
    except (ValueError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read ({error}).\nPickles are never loaded: save numbers and strings, not objects."
        ) from error
    if "indptr" in arrays:
        raise InputError(f"{path} holds a sparse matrix. Write it with sklearn.datasets.dump_svmlight_file instead.")
    parts = [_part(arrays, "train"), _part(arrays, "test")]
    return [_table_of_arrays(path, part, layout, label) for part in (parts if all(parts) else [parts[0] or arrays])]


def _part(arrays: Mapping[str, np.ndarray], part: str) -> dict[str, np.ndarray]:
    return {name.lower().replace(part, "").strip("_"): array for name, array in arrays.items() if part in name.lower()}


def _table_of_arrays(path: Path, arrays: Mapping[str, np.ndarray], layout: Layout, label: str | None) -> Table:
    """A matrix and its labels, a matrix alone, or one array for each column."""
    vectors = {name: array.ravel() for name, array in arrays.items() if array.ndim and array.size == len(array)}
    matrices = [name for name, array in arrays.items() if array.ndim > 1 and name not in vectors and array.size]
    if not matrices and len({len(vector) for vector in vectors.values()}) == 1:
        return _table_of_frame(path, pd.DataFrame(vectors), layout, "npz")
    matrices = [name for name in matrices if name.lower() in _INPUT_ARRAYS] or matrices
    if len(matrices) == 1:
        X = arrays[matrices[0]]
        frame = pd.DataFrame(X.reshape(len(X), -1), range(1, len(X) + 1))
        if len(arrays) == 1:
            return tidy(Table(path, frame, None, ["npz"], layout.decimal, layout.missing))
        fitting = [name for name, vector in vectors.items() if len(vector) == len(X)]
        named = [name for name in fitting if (name == label if label else name.lower() in _LABEL_ARRAYS)]
        if len(chosen := named if label else named or fitting) == 1:
            header = [*(f"x{column + 1}" for column in frame), chosen[0]]
            frame[len(header) - 1] = vectors[chosen[0]]
            return Table(path, frame, header, ["npz"], layout.decimal, layout.missing, label=len(header) - 1)
    shapes = listing(f"{name} {array.shape}" for name, array in arrays.items())
    raise InputError(f"{path} holds {shapes}.\nSave a matrix X and one label for each row as y, or set data.label.")


def _table_of_frame(path: Path, frame: pd.DataFrame, layout: Layout, kind: str) -> Table:
    header = [str(name) for name in frame.columns]
    frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return tidy(Table(path, frame, header, [kind], layout.decimal, layout.missing))
