"""The user's own files. Their content, not their name, says which reader they need."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from svmbench.data import svmlight
from svmbench.data.classes import Labelled, choose
from svmbench.data.dataset import Dataset, Features
from svmbench.data.notation import folded
from svmbench.data.preprocessor import Preprocessor
from svmbench.data.settings import Files, Layout, Selection, existing_file
from svmbench.data.svmlight import SparseFile
from svmbench.data.text import read_text, signature
from svmbench.errors import InputError

if TYPE_CHECKING:
    from svmbench.data.table import Table

_TABLE_SETTINGS = {"label", "drop", "keep", "categorical", "missing", "decimal"}
_SETTINGS = {
    "LIBSVM": {"encoding"},
    "text": _TABLE_SETTINGS | {"header", "skip_rows", "encoding", "separator"},
    "Excel": _TABLE_SETTINGS | {"header", "skip_rows", "sheet"},
    "Parquet": _TABLE_SETTINGS,
    "npz": _TABLE_SETTINGS,
}
_REMEMBERED = ("encoding", "decimal", "missing")  # what a model applies to the files it predicts on


def load(source: Files, selection: Selection) -> Dataset:
    stats = [path.stat() for path in (source.path, source.test_path) if path]
    return choose(_read_once(source, tuple((stat.st_mtime_ns, stat.st_size) for stat in stats)), selection)


def read_features(path: str | Path, preprocessor: Preprocessor) -> Features:
    """A file's rows as `preprocessor.transform` takes them. The file may have its label column or not."""
    known = {folded(level) for levels in preprocessor.categories.values() for level in levels}
    known -= {folded(name) for name in preprocessor.names or ()}
    layout = Layout(**preprocessor.origin.get("layout", {}), known_words=tuple(known))
    content = _read(existing_file(path), layout, None, need_labels=False)[1][-1]
    if isinstance(content, SparseFile):
        return svmlight.features_for(content, preprocessor)
    from svmbench.data.columns import features_of_table

    return features_of_table(content, preprocessor)


@lru_cache(maxsize=4)
def _read_once(source: Files, versions: object) -> Labelled:
    """`versions` only keys the cache, so that a file that has changed is read again."""
    paths = [path for path in (source.path, source.test_path) if path]
    results = [_read(path, source.layout, source.roles.label, need_labels=True) for path in paths]
    _refuse_idle_settings(source, [kind for kind, _ in results])
    train, *tests = (content for _, contents in results for content in contents)
    if len(tests) > 1:
        raise InputError("An npz file here already holds a training and a test part. Leave data.test_path out.")
    test = tests[0] if tests else None
    if isinstance(train, SparseFile) and (test is None or isinstance(test, SparseFile)):
        data = svmlight.labelled(train, test)
    elif isinstance(train, SparseFile) or isinstance(test, SparseFile):
        raise InputError(f"Only one of {source.path} and {source.test_path} is in LIBSVM format. Write both alike.")
    else:
        from svmbench.data.columns import labelled

        data = labelled(train, test, source.roles)
    origin = {**data.features.origin, "layout": {key: getattr(source.layout, key) for key in _REMEMBERED}}
    return replace(data, features=replace(data.features, origin=origin))


def _read(path: Path, layout: Layout, label: str | None, *, need_labels: bool) -> tuple[str, list[Table | SparseFile]]:
    """The file's format, and its one or two parts."""
    try:
        start = signature(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened ({error.strerror}). Close it elsewhere, or check its rights."
        ) from error
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15")):
        from svmbench.data import binary

        if start.startswith(b"PAR1"):
            return "Parquet", [binary.read_parquet(path, layout)]
        if start.startswith(b"PK") and binary.is_npz(path):
            return "npz", [*binary.read_npz(path, layout, label)]
        return "Excel", [binary.read_excel(path, layout)]
    text = read_text(path, layout.encoding)
    if layout.separator is None and svmlight.is_svmlight(text.content):
        return "LIBSVM", [svmlight.read(path, text.content, need_labels=need_labels)]
    from svmbench.data import delimited

    return "text", [delimited.read(path, text, layout)]


def _refuse_idle_settings(source: Files, kinds: list[str]) -> None:
    used = set().union(*(_SETTINGS[kind] for kind in kinds))
    for key, value in (asdict(source.layout) | asdict(source.roles)).items():
        if value not in (None, ()) and key not in used:
            raise InputError(
                f"data.{key} means nothing for {source.path}, which is in {kinds[0]} format. Leave it out."
            )
