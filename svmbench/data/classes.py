"""From labels of any kind to -1 and +1. The mapping never depends on the order of the rows."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from svmbench.data.dataset import Dataset, Features
from svmbench.data.notation import folded
from svmbench.data.settings import Selection
from svmbench.errors import InputError

_LISTED = 12


@dataclass(frozen=True, eq=False)
class Labelled:
    """All that was read, before two classes are chosen. The test part, if any, follows the training rows."""

    name: str
    source: str
    features: Features
    labels: Sequence[str]  # the distinct labels
    codes: np.ndarray  # each row's position in `labels`
    n_train: int
    locate: Callable[[int], str]  # the file, row and column of a row's label
    notes: Sequence[str] = ()  # what was decided while reading
    image_shape: tuple[int, int] | None = None


def spelling(label: object) -> str:
    """One spelling for each number (+1, 1.0 and 1 are the same label), and text without stray spaces."""
    text = " ".join(unicodedata.normalize("NFC", str(label)).replace("\N{MINUS SIGN}", "-").split())
    try:
        number = float(text)
    except ValueError:
        return text
    if "_" in text or not math.isfinite(number) or abs(number) >= 2**53:
        return text
    return str(int(number)) if number.is_integer() else repr(number)


def listing(items: Iterable[object]) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:_LISTED]) + (f" and {len(texts) - _LISTED:,} more" if len(texts) > _LISTED else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def choose(data: Labelled, selection: Selection) -> Dataset:
    """The two-class problem that `selection` asks for."""
    classes, codes = _classes(data)
    trained = [classes[code] for code in np.flatnonzero(np.bincount(codes[: data.n_train]))]
    negative, positive = _sides(data, classes, trained, selection)
    if len(trained) > 2 and not (selection.positive or selection.negative):
        raise _too_many_classes(data, classes, codes[: data.n_train])
    sign = dict.fromkeys(negative, -1.0) | dict.fromkeys(positive, 1.0)
    if not (selection.positive and selection.negative):
        _refuse_new_classes(data, classes, codes, trained, sign)
    y = np.array([sign.get(name, 0.0) for name in classes])[codes]

    rows = np.flatnonzero(y[: data.n_train])[: selection.limit]
    if len(rows) == 0 or y[rows].min() == y[rows].max():
        remedy = "Raise data.limit, or shuffle the file" if len(rows) == selection.limit else "Choose other classes"
        raise InputError(f"The {len(rows):,} training rows chosen from {data.name} lack one of the classes. {remedy}.")
    test_rows = data.n_train + np.flatnonzero(y[data.n_train :]) if len(y) > data.n_train else None
    if test_rows is not None and len(test_rows) == 0:
        raise InputError(f"{data.locate(data.n_train)}: no test row is of the chosen classes. Choose other classes.")

    names = _side_name(negative, positive, selection.negative), _side_name(positive, negative, selection.positive)
    summary = _summary(data, names, y[rows], test_rows)
    return Dataset(data.name, data.source, summary, names, data.features, y, rows, test_rows, False, data.image_shape)


def _classes(data: Labelled) -> tuple[list[str], np.ndarray]:
    """The classes in order, and each row's. Labels that fold to one word take training's commonest spelling."""
    labels = [spelling(label) for label in data.labels]
    counts = np.bincount(data.codes[: data.n_train], minlength=len(labels))
    if len({folded(label) for label, count in zip(labels, counts, strict=True) if count}) > 1:
        usual = {folded(label): label for _, label in sorted(zip(counts.tolist(), labels, strict=True))}
        labels = [usual[folded(label)] for label in labels]
    classes = sorted(set(labels), key=_order)
    position = {name: index for index, name in enumerate(classes)}
    return classes, np.array([position[label] for label in labels])[data.codes]


def _order(name: str) -> tuple[float, str, str]:
    try:
        number = float(name)
    except ValueError:
        number = math.inf
    return math.inf if math.isnan(number) else number, name.casefold(), name


def _sides(data: Labelled, classes: list[str], trained: list[str], selection: Selection) -> tuple[list[str], list[str]]:
    if len(trained) == 1:
        raise InputError(f"{data.locate(0)}: this and every other label is {trained[0]!r}. Training needs two classes.")
    negative = _named(selection.negative, classes, "data.negative", data.name)
    positive = _named(selection.positive, classes, "data.positive", data.name)
    if both := [name for name in negative if name in positive]:
        raise InputError(f"data.positive and data.negative both name {listing(both)}. Put each class on one side.")
    if negative or positive:
        rest = [name for name in trained if name not in negative + positive]
        return negative or rest, positive or rest
    return trained[:1], trained[1:]


def _too_many_classes(data: Labelled, classes: list[str], codes: np.ndarray) -> InputError:
    present, first_rows, counts = np.unique(codes, return_index=True, return_counts=True)
    rarest = counts.argmin()
    stray = f" Only {data.locate(first_rows[rarest])} has {classes[present[rarest]]!r}." if counts[rarest] == 1 else ""
    return InputError(
        f"{data.name} has {len(present):,} classes: {listing(classes[code] for code in present)}.{stray}\n"
        "Choose with data.positive=A (against the rest), or data.positive=[A,B] data.negative=C. "
        "If these are not the labels, set data.label."
    )


def _named(wanted: Sequence[str], classes: list[str], key: str, where: str) -> list[str]:
    lookup = {folded(name): name for name in classes} | {name: name for name in classes}
    found = set()
    for text in map(spelling, wanted):
        name = lookup.get(text, lookup.get(folded(text)))
        if name is None:
            raise InputError(f"{key}: {where} has no class {text!r}. Its classes are {listing(classes)}.")
        found.add(name)
    return sorted(found, key=_order)


def _refuse_new_classes(
    data: Labelled, classes: list[str], codes: np.ndarray, trained: list[str], sign: dict[str, float]
) -> None:
    """A label that only the test part has may be a misspelling, so it never falls into "the rest" unasked."""
    for code, name in enumerate(classes):
        if name not in sign:
            raise InputError(
                f"{data.locate(int(np.argmax(codes == code)))}: label {name!r} is not among the training labels "
                f"({listing(trained)}).\nCorrect it, or list both sides: data.positive=[A,B] data.negative=[C,D]."
            )


def _side_name(side: list[str], other: list[str], named: Sequence[str]) -> str:
    return "|".join(side) if named or len(side) <= len(other) else "not " + "|".join(other)


def _summary(data: Labelled, names: tuple[str, str], y: np.ndarray, test_rows: np.ndarray | None) -> str:
    size = f"{len(y):,} rows" if len(y) == data.n_train else f"{len(y):,} of {data.n_train:,} rows"
    size += "" if test_rows is None else f" (and {len(test_rows):,} test rows)"
    positives = np.count_nonzero(y > 0)
    sides = f"-1 is {names[0]!r} ({len(y) - positives:,}), +1 is {names[1]!r} ({positives:,})"
    return "; ".join([f"{data.name}: {size}, {counted(data.features.values.shape[1], 'feature')}", *data.notes, sides])
