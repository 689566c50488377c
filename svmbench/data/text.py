"""The text of a file that may be compressed."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from svmbench.data import memory
from svmbench.errors import InputError

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# What Excel and Windows write in the commonest locales. A longer list makes wrong guesses likelier.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030", "cp932", "cp949")
_CHUNK = 1 << 26
_COPIES = 4  # the bytes, the text, and what a parser is handed


class Text(NamedTuple):
    content: str  # with plain line ends
    notes: list[str]  # on the encoding, if that had to be guessed
    is_plain: bool  # whether a parser may as well read the file itself, as UTF-8


def damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is damaged or cut short ({error}). Copy or download it again.")


def signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def read_text(path: Path, encoding: str | None) -> Text:
    content = _read_bytes(path)
    codec = encoding or chardet.detect(content, max_bytes=sys.maxsize, include_encodings=_ENCODINGS)["encoding"]
    if codec is None:
        raise InputError(f"{path} is not text, Excel, Parquet or npz. If it is text, set data.encoding.")
    try:
        reader = io.TextIOWrapper(io.BytesIO(content), codec)
        text = reader.read().removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as {codec} ({error}). Set data.encoding to the one it has.") from error
    if has_padding := "\0" in text:  # far quicker to find than to replace
        text = text.replace("\0", "")
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Export the data again.")
    is_utf8 = codec.lower().startswith(("ascii", "utf-8"))
    is_plain = is_utf8 and _opener(path) is open and reader.newlines in ("\n", "\r\n") and not has_padding
    is_certain = encoding or is_utf8 or codec.lower().startswith("utf")
    return Text(text, [] if is_certain else [f"taken to be {codec} (else set data.encoding)"], is_plain)


def _opener(path: Path) -> Any:
    start = signature(path)
    return next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), open)


def _read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    memory.require(_COPIES * size, f"Reading {path}")
    chunks = []
    try:
        with _opener(path)(path, "rb") as file:
            while chunk := file.read(max(size, _CHUNK)):  # the size of compressed content shows only as it unfolds
                chunks.append(chunk)
                memory.require((_COPIES - 1) * sum(map(len, chunks)), f"Reading {path}")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise damaged(path, error) from error
    return b"".join(chunks)
