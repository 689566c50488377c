"""A report's folder. report.json lists the report's own files, and no other file is ever replaced or removed."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from svmbench.errors import InputError

MANIFEST = "report.json"
FORMAT = 1
OWN_NAMES = re.compile(r"report\.(md|html|pdf)|trials\.csv|figures/[a-z0-9_-]+\.svg|tables/[a-z_]+\.(csv|tex)")


@dataclass(frozen=True)
class Heading:
    """What a report says besides its trials."""

    experiment: str
    lang: str
    title: str
    author: str
    date: str
    margin: float  # of equivalence, in percentage points


@dataclass(frozen=True)
class Manifest:
    heading: Heading
    files: dict[str, str]  # path in the folder -> SHA-256


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """Anyone may have written the file, so names that a report never has are dropped."""
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_bytes())
        heading = Heading(**{name: kind(stored[name]) for name, kind in Heading.__annotations__.items()})
        return Manifest(heading, {name: sha for name, sha in stored["files"].items() if OWN_NAMES.fullmatch(name)})
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is missing or is not an svmbench report's. Name another folder.") from error


def save(folder: Path, heading: Heading, files: Mapping[str, bytes]) -> None:
    previous = read_manifest(folder).files if (folder / MANIFEST).exists() else {}
    for name in files.keys() | previous.keys():
        path = folder / name
        if path.is_symlink() or (path.parent.is_symlink() and path.parent != folder):
            raise InputError(f"{path} is reached through a link. Remove the link, or use svmbench report --out.")
        if path.exists() and name not in previous:
            raise InputError(f"{path} exists and svmbench did not write it. Move it, or use svmbench report --out.")
    hashes = {name: digest(content) for name, content in files.items()}
    manifest = json.dumps({"format": FORMAT, **asdict(heading), "files": hashes}, indent=2, ensure_ascii=False)
    try:
        for name, written in previous.items():
            _retire(folder / name, written)
        # The manifest goes first, so that an interrupted report does not leave files that look like the user's.
        for name, content in {MANIFEST: f"{manifest}\n".encode(), **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write the report: {error}. Close that file, or choose another folder.") from error


def _retire(path: Path, written: str) -> None:
    """Remove a file of the previous report, unless someone has edited it since."""
    if not path.exists():
        return
    if digest(path.read_bytes()) == written:
        path.unlink()
        return
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    logging.getLogger(__name__).warning("%s had been edited; that version is kept as %s.", path, kept.name)
