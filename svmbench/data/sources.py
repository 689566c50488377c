"""Loading the data that a `data` group names."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from svmbench.data import synthetic
from svmbench.data.dataset import Dataset
from svmbench.data.settings import Files, Images, Moons, Random, parse_data


def load(spec: Mapping[str, Any], seed: int) -> Dataset:
    """The data set for one seed. Files are read once, and again only when they change."""
    source, selection = parse_data(spec)
    if isinstance(source, Files):
        from svmbench.data import files

        return files.load(source, selection)
    if isinstance(source, Images):
        from svmbench.data import images

        return images.load(source.name, selection)
    return _draw(source, seed, selection.limit)


@lru_cache(maxsize=1)
def _draw(source: Random | Moons, seed: int, limit: int | None) -> Dataset:
    return synthetic.random(source, seed, limit) if isinstance(source, Random) else synthetic.moons(source, seed, limit)
