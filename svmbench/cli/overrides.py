"""Overrides in Hydra's grammar, read so that users need not quote paths and names a second time."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override as HydraOverride
from hydra.errors import HydraException

from svmbench.errors import InputError
from svmbench.runner.job import read

MOST_TRIALS = 100_000
PATHS = ("data.path", "data.test_path", "experiment")  # taken as typed, except that commas may separate several
TEXTS = (  # taken as typed
    "results_dir",
    "label",
    "data.separator",
    "data.decimal",
    "tracking.uri",
    "tracking.experiment",
    "report.title",
    "report.author",
    "report.template",
)
LISTS = ("data.positive", "data.negative", "data.drop", "data.keep", "data.categorical", "data.missing")


@dataclass(frozen=True)
class Override:
    key: str
    values: list[Any]  # several for a sweep
    adds: bool = False  # written with a leading +


class Grammar:
    def __init__(self, parser: OverridesParser) -> None:
        self._parser = parser

    def read(self, word: str) -> Override:
        key, _, text = word.partition("=")
        if key.startswith("~"):
            raise InputError(f"A setting cannot be deleted. To unset it, write {key[1:]}=null.")
        return Override(key.lstrip("+"), self.values(key.lstrip("+"), text), key.startswith("+"))

    def values(self, key: str, text: str) -> list[Any]:
        """The values that the text after `key=` stands for."""
        if key in PATHS + TEXTS and text != "null" and not re.fullmatch(r"'.*'|\".*\"", text):
            return [text] if key in TEXTS or _names_one_file(text) else list(text.split(","))
        try:
            [override] = self._parser.parse_overrides([f"{key}={text}"])
        except HydraException:
            return _plain_values(key, text)
        if not override.is_sweep_override():
            return [override.value()]
        if not override.is_discrete_sweep():
            raise InputError(f"{key}={text} cannot be listed. Give values such as 1,2,3, or range(1,4).")
        try:
            values = list(islice(override.sweep_iterator(HydraOverride._convert_value), MOST_TRIALS + 1))
        except (ValueError, HydraException) as error:
            raise InputError(f"{key}={text} cannot be listed: {error}.") from error
        if not values:
            raise InputError(f"{key}={text} holds no values.")
        return values


def _names_one_file(text: str) -> bool:
    """A comma belongs to the name unless it stands outside any ${...} and no such file exists."""
    try:
        return "${" in text or Path(text).expanduser().exists()
    except (OSError, RuntimeError):
        return False


def _plain_values(key: str, text: str) -> list[Any]:
    """Text that the grammar has no place for unquoted: other alphabets, brackets, `<`, `=`."""
    if text[:1] + text[-1:] in ("[]", "{}"):
        try:  # names stay text: to this loader `no` is a word
            if text[0] == "[":
                return [yaml.load(text, yaml.BaseLoader)]
            pairs = yaml.load(re.sub(r":(?! )", ": ", text), yaml.BaseLoader)
            return [{name: read(str(value)) for name, value in pairs.items()}]
        except yaml.YAMLError as error:
            raise InputError(f"{key}={text} cannot be read. Put each name in quotes.") from error
    return [text] if "(" in text else list(text.split(","))
