"""The flags of the main command, and its help. Neither needs Hydra, so both answer at once."""

import argparse
import textwrap
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NoReturn

from svmbench.cli import COMMANDS
from svmbench.errors import InputError
from svmbench.runner import shipped
from svmbench.runner.job import GROUPS

EXAMPLES = """\
Train SVM solvers on the same problems, check their answers, and log each trial to MLflow.

examples:
  svmbench solver=smo C=0.5 -m seed=1,2,3
  svmbench -m solver=smo,gd,libsvm "seed=range(1,11)"
  svmbench data=file data.path=train.csv scale=standard kernel=rbf
  svmbench solver=custom solver._target_=my_svm.MySVM
  svmbench experiment=lab_report

other commands, each with its own --help:
  report    write a report from stored trials
  ui        open MLflow's dashboard
  verify    rerun the trials of a report
  predict   apply a saved model to a file
  export    write a saved model in another format"""

OTHER_HYDRA_FLAGS = (
    *("--info", "-i", "--hydra-help", "--run", "-r", "--experimental-rerun"),
    *("--config-name", "-cn", "--config-path", "-cp", "--shell-completion", "-sc"),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See svmbench --help.")

    def format_help(self) -> str:
        folders = {group: shipped.CONF / group for group in GROUPS} | {"experiment": shipped.EXPERIMENTS}
        choices = [
            textwrap.fill(
                ", ".join(shipped.names(folder)), 80, initial_indent=f"  {name:12}", subsequent_indent=" " * 14
            )
            for name, folder in folders.items()
        ]
        settings = (shipped.CONF / "config.yaml").read_text(encoding="utf-8").partition("_self_\n\n")[2]
        return "\n".join(
            [
                super().format_help(),
                "groups (see a choice's own keys with, say, kernel=rbf --cfg job):",
                *choices,
                "\nsettings and their defaults:",
                textwrap.indent(settings, "  "),
            ]
        )


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Flags may stand anywhere among the overrides."""
    parser = _Parser(
        "svmbench",
        "svmbench [-m] [KEY=VALUE ...]",
        EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a setting, in Hydra's override grammar")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of the listed values")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="show the config and run nothing")
    parser.add_argument("-p", "--package", metavar="KEY", help="with --cfg: show only this part")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in each ${...}")
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder with more choices for the groups")
    parser.add_argument("--version", action="store_true", help="show the version")
    for word in words:
        if (flag := word.partition("=")[0]) in OTHER_HYDRA_FLAGS:
            parser.error(
                f"Of Hydra's flags, {flag} is not offered. --cfg job shows the config, and experiment= runs a file"
            )
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        parser.error(
            f"There is no flag {unknown[0].partition('=')[0]}. A setting has no dashes, as in solver=smo C=0.5"
        )
    if (arguments.package or arguments.resolve) and not arguments.cfg:
        parser.error("--package and --resolve go with --cfg")
    for word in arguments.overrides:
        if "=" not in word and not word.startswith("~"):
            raise InputError(f"{word!r} is not KEY=VALUE.{_remedy(word)}")
    return arguments


def _remedy(word: str) -> str:
    if hint := suggestion(word, [*COMMANDS, "--help"]):
        return f"{hint} A command comes first: {', '.join(COMMANDS)}."
    return " Leave no space around = or a comma, and quote a value that has spaces. See svmbench --help."


def suggestion(word: str, choices: Sequence[str]) -> str:
    """A sentence, with its leading space, that offers the choice most like a mistyped word; or nothing."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
