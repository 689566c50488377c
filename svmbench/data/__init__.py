"""From a `data` and a `split` setting to the matrices that a solver sees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from svmbench.data.settings import SCALES, check, fold_count

if TYPE_CHECKING:
    from svmbench.data.dataset import Dataset
    from svmbench.data.files import read_features
    from svmbench.data.preprocessor import Preprocessor
    from svmbench.data.sources import load
    from svmbench.data.splits import Split, inner_splits, make_split

__all__ = [
    "SCALES",
    "Dataset",
    "Preprocessor",
    "Split",
    "check",
    "fold_count",
    "inner_splits",
    "load",
    "make_split",
    "read_features",
]

# Loaded on first use, so that checking a command line does not wait for numpy.
_HOMES = {
    "Dataset": "dataset",
    "Preprocessor": "preprocessor",
    "Split": "splits",
    "inner_splits": "splits",
    "load": "sources",
    "make_split": "splits",
    "read_features": "files",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
