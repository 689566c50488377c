"""Reading one column of a table as numbers, as categories or as labels."""

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from svmbench.data import notation
from svmbench.data.classes import spelling
from svmbench.data.dataset import LARGEST_VALUE
from svmbench.data.table import Table
from svmbench.errors import InputError

_FEW = 12  # distinct values that may well be categories, whatever they look like
_SAMPLE = 200


class Column:
    """Cells that a parser did not read as numbers are judged once for each distinct value."""

    def __init__(self, table: Table, position: int) -> None:
        self.table, self.position = table, position
        self._cells = table.frame[position]
        self._parsed = isinstance(self._cells.dtype, np.dtype) and self._cells.dtype.kind in "iuf"

    @cached_property
    def kind(self) -> str:
        """One of "number", "text", "date" and "empty". A column of numbers may still hold a stray word."""
        if self._parsed:
            return "empty" if self._values.dtype.kind == "f" and np.isnan(self._values).all() else "number"
        if self._mostly(notation.is_date):
            return "date"
        if len(self._sample) > _SAMPLE and self._mostly(_is_plain_word):
            return "text"
        codes, distinct = self._distinct
        is_number, is_word = ~np.isnan(self._readings), self._is_word
        if not is_word.any():
            return "number" if is_number.any() else "empty"
        counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
        word_share = counts[is_word].sum() / counts[is_word | is_number].sum()
        if len(distinct) <= _FEW and word_share >= 0.2 and counts[is_word].min() > 1:
            return "text"  # such as 2, 4, more
        if word_share >= 0.1 and sum(str(distinct[code])[:1].isalpha() for code in np.flatnonzero(is_word)) > _FEW:
            readings = self._readings[is_number]
            if (readings == np.round(readings)).all():
                return "text"  # codes, such as 17599 and PC 17599
        has_units = len(distinct) > _FEW and self._mostly(notation.is_quantity)
        return "number" if has_units or word_share <= 0.5 or is_number.sum() > max(is_word.sum(), 2) else "text"

    def numbers(self) -> np.ndarray:
        """Finite numbers, with NaN for a missing cell."""
        if not self._parsed and self._is_word.any():
            self._refuse_word()
        values = self._values
        if values.dtype.kind == "f" and (huge := np.abs(values) > np.float64(LARGEST_VALUE)).any():
            row = int(huge.argmax())
            fault = "is infinite" if math.isinf(values[row]) else "is too large to compute with"
            raise InputError(f"{self._quote(row)} {fault}. Correct it, or empty the cell to have it imputed.")
        return values

    @cached_property
    def whole_numbers(self) -> np.ndarray | None:
        """The values present, if they are all whole numbers."""
        if self.kind != "number":
            return None
        if self._values.dtype.kind != "f":
            return self._values
        values = self._values[~np.isnan(self._values)]
        return values if np.isfinite(values).all() and (values == np.round(values)).all() else None

    def categories(self) -> tuple[np.ndarray, list[str]]:
        """Each cell's position among the sorted categories, or -1. Case matters only in codes of one or two letters."""
        texts = [text.casefold() if len(text) > 2 else text for text in map(notation.plain, self._texts)]
        return self._recode([None if text in notation.BLANKS else text for text in texts])

    @cached_property
    def labels(self) -> tuple[np.ndarray, list[str]]:
        """Each cell's position among the sorted labels, or -1."""
        return self._recode([None if text.casefold() in notation.ABSENT else text for text in self._texts])

    def _recode(self, texts: list[str | None]) -> tuple[np.ndarray, list[str]]:
        levels = sorted({text for text in texts if text is not None})
        position: dict[str | None, int] = {level: index for index, level in enumerate(levels)}
        return np.array([*(position.get(text, -1) for text in texts), -1])[self._distinct[0]], levels

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, list[object]]:
        return _factorize(self._cells)

    @cached_property
    def _sample(self) -> list[object]:
        """The first distinct values. The top of a column of ids has enough, which saves hashing the rest."""
        values = _factorize(self._cells.iloc[: 2 * _SAMPLE])[1]
        return (values if len(values) > _SAMPLE else self._distinct[1])[: _SAMPLE + 1]

    @cached_property
    def _missing(self) -> set[str]:
        return {spelling(text).casefold() for text in self.table.missing}

    @cached_property
    def _texts(self) -> list[str]:
        """Each distinct value in one spelling; empty where the user calls it missing."""
        comma = self.table.decimal == ","
        texts = []
        for value in self._distinct[1]:
            reading = notation.number(value, ",") if comma and isinstance(value, str) and "," in value else None
            text = spelling(value if reading is None else reading)
            texts.append("" if text.casefold() in self._missing else text)
        return texts

    @cached_property
    def _readings(self) -> np.ndarray:
        """Each distinct value as a number, or NaN."""
        distinct = self._distinct[1]
        decimal = self._decimal([value for value in distinct if isinstance(value, str)])
        return np.array([_reading(value, decimal) for value in distinct], dtype=float)

    @cached_property
    def _is_word(self) -> np.ndarray:
        is_word = np.isnan(self._readings)
        for index in np.flatnonzero(is_word):
            text = str(self._distinct[1][index])
            is_word[index] = not (notation.is_absent_number(text) or (self._missing and not self._texts[index]))
        return is_word

    @cached_property
    def _values(self) -> np.ndarray:
        values = self._cells.to_numpy() if self._parsed else np.append(self._readings, np.nan)[self._distinct[0]]
        markers = [value for text in self.table.missing if (value := notation.number(text, ".")) is not None]
        return np.where(np.isin(values, markers), np.nan, values) if markers else values

    def _decimal(self, texts: list[str]) -> str:
        if mark := self.table.decimal or notation.decimal_mark(texts):
            return mark
        for text in texts:
            if ("," in text or "." in text) and notation.number(text, ".") != notation.number(text, ","):
                row = self._first_row(self._distinct[1].index(text))
                raise InputError(
                    f"{self._quote(row)} is {notation.number(text, '.'):g} with data.decimal=point and "
                    f"{notation.number(text, ','):g} with data.decimal=comma, and nothing shows which. Set one."
                )
        return "."

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        texts = [text for value in self._sample if not notation.is_absent_number(text := str(value).strip())]
        return sum(map(test, texts)) > 0.8 * len(texts)

    def _refuse_word(self) -> None:
        row = self._first_row(int(self._is_word.argmax()))
        key = self.table.key(self.position)
        remedy = f"Correct it, list it in data.missing, or set data.categorical={key} or data.drop={key}."
        if notation.is_number(str(self._cells.iloc[row])):
            remedy = "Its decimal mark is not that of the other numbers. Correct it, or set data.decimal."
        elif row < 3 and self._is_word.sum() <= 3:
            remedy += " If the data starts lower down, set data.skip_rows and data.header."
        raise InputError(f"{self._quote(row)} is not a number.\n{remedy}")

    def _first_row(self, code: int) -> int:
        return int(np.argmax(self._distinct[0] == code))

    def _quote(self, row: int) -> str:
        return f"{self.table.place(row, self.position)}: {str(self._cells.iloc[row])[:60]!r}"


def _factorize(cells: pd.Series) -> tuple[np.ndarray, list[object]]:
    codes, values = pd.factorize(cells)
    return codes, [value.decode(errors="replace") if isinstance(value, bytes) else value for value in values.tolist()]


def _is_plain_word(text: str) -> bool:
    return not (notation.is_number(text) or notation.is_quantity(text))


def _reading(value: object, decimal: str) -> float | None:
    if isinstance(value, str):
        return notation.number(value, decimal)
    return float(value) if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool) else None
