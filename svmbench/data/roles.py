"""Which column of a table is the label, and which are no features at all."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from svmbench.data.cells import Column
from svmbench.data.classes import listing
from svmbench.data.notation import folded
from svmbench.errors import InputError

# In order of trust: a table with a "label" may well have a feature called "class".
_LABEL_NAMES = (
    re.compile(r"labels?|targets?|class[ _]?label|标签|標籤", re.IGNORECASE),
    re.compile(r"class|y|outcome|diagnosis|类别|分类|類別", re.IGNORECASE),
)
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|unnamed: 0(\.\d)?|__index_level_\d__)|.*[^A-Z](Id|ID)|.*[编序学]号"
)
_SERIAL_NAME = re.compile(
    r"(.*[\W_])?(index|idx|row|no\.?|nr\.?|num|number|code|key|serial)|#|level_0|unnamed: \d+", re.IGNORECASE
)
_MOST_CLASSES = 30
_WIDE = 100  # among this many columns some have two values by chance, so only the ends can be evident
_ENOUGH_ROWS = 10  # fewer values are all different, or in sequence, by chance


def why_unused(column: Column) -> str | None:
    """Why a column would mislead as a feature, if it would."""
    if column.kind in ("empty", "date"):
        return "empty" if column.kind == "empty" else "dates"
    names = column.table.names
    name = names[column.position] if names else ""
    if _ID_NAME.fullmatch(name) and (column.kind == "text" or column.whole_numbers is not None):
        return "an id"
    if column.kind == "text":
        return "an id or free text" if _is_distinct(column.table.frame[column.position].dropna().array) else None
    values = column.whole_numbers
    if values is None or not _is_distinct(values):
        return None
    in_sequence = int(values.max()) - int(values.min()) == len(values) - 1 == len(pd.unique(values)) - 1
    nameless_serial = (
        column.position == 0 and not names and (values.min() >= 1000 or bool((values[1:] > values[:-1]).all()))
    )
    leading_id = column.position == 0 and name.casefold().endswith("id")
    return "an id" if in_sequence or nameless_serial or leading_id or _SERIAL_NAME.fullmatch(name) else None


def is_one_word(column: Column) -> bool:
    return column.kind == "text" and len(column.categories()[1]) == 1


def may_be_id(column: Column) -> bool:
    return column.whole_numbers is not None and _is_distinct(column.whole_numbers)


def _is_distinct(values: np.ndarray) -> bool:
    """Whether nearly every row has a value of its own."""
    start = values[:200]  # settles most columns without hashing them whole
    if len(values) < _ENOUGH_ROWS or 2 * len(pd.unique(start)) <= len(start):
        return False
    if values.dtype.kind in "iu" and int(values.max()) - int(values.min()) < len(values) / 2:
        return False
    return len(pd.unique(values)) >= 0.9 * len(values)


def evident_label(columns: Sequence[Column]) -> Column:
    """The column named as a label is, or the only one that looks like one. Ids and dates are not on offer."""
    table = columns[0].table
    for pattern in _LABEL_NAMES if table.names else ():
        named = [column for column in columns if table.names and pattern.fullmatch(table.names[column.position])]
        named = [column for column in named if _class_count(column) or pattern is _LABEL_NAMES[0]]
        if len(named) == 1:
            return named[0]
        if named:
            raise _no_evident_label(columns[0], named)

    if table.names and len(columns) > 2 and _class_count(columns[-1]) == 1 and _class_count(columns[-2]) == 2:
        columns = columns[:-1]  # the same remark in every row
    first, last = columns[0], columns[-1]
    wide = len(columns) > _WIDE
    two_valued = [column for column in ((first, last) if wide else columns) if _class_count(column) == 2]
    ends = [column for column in dict.fromkeys((last, first)) if _class_count(column) > 1]
    if _class_count(last) == 1 and not (wide and ends):
        ends.append(last)  # perhaps a label with one class, which is better reported than passed over
    if two_valued == [last]:
        return last
    candidates = list(dict.fromkeys([*two_valued, *ends]))
    if len(candidates) == 1:
        return candidates[0]
    marked = [column for column in two_valued if _is_written_as_label(column)]
    if len(marked) == 1 and marked[0] in ends:
        return marked[0]
    raise _no_evident_label(first, candidates or [column for column in columns if _class_count(column) > 1])


def _class_count(column: Column) -> int:
    """How many classes the column would give, or 0 if it does not look like labels."""
    start = column.table.frame[column.position].iloc[:200]  # settles most columns without reading them whole
    fractional = column.kind == "number" and column.whole_numbers is None
    if start.nunique() > (2 if fractional else 2 * _MOST_CLASSES) or (fractional and len(start) < _ENOUGH_ROWS):
        return 0
    codes, labels = column.labels
    count = len(set(map(folded, labels)))
    return count if count <= max(2, min(_MOST_CLASSES, len(codes) // 3)) else 0


def _is_written_as_label(column: Column) -> bool:
    """-1 and +1, or words where the table has no header."""
    return column.labels[1] == ["-1", "1"] or (column.kind == "text" and column.table.names is None)


def _no_evident_label(first: Column, candidates: Sequence[Column]) -> InputError:
    table = first.table
    offers = listing(
        f"data.label={table.key(column.position)} ({_describe(column)})"
        for column in sorted(candidates, key=lambda column: column.position)
    )
    remedy = (
        f"Choose one: {offers}" if offers else "None has just a few distinct values. Set data.label=NAME or a position"
    )
    return InputError(f"{table.path}: no column is evidently the label.\n{remedy}.")


def _describe(column: Column) -> str:
    labels = column.labels[1]
    values = "/".join(labels) if len(labels) <= 3 else f"{len(labels)} values"
    key_is_name = not column.table.key(column.position).isdecimal()
    return values if key_is_name else f"{column.table.title(column.position)}: {values}"
