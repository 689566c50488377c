"""The command line. Each command's modules are imported only when it runs, which keeps start-up short."""

import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from svmbench.errors import InputError

COMMANDS = {
    "report": "svmbench.cli.report:main",
    "verify": "svmbench.cli.verify:main",
    "ui": "svmbench.cli.ui:main",
    "predict": "svmbench.cli.models:predict",
    "export": "svmbench.cli.models:export",
}
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that lacks a label's letters must not end a sweep
    try:
        if words and words[0] in COMMANDS:
            return resolve_name(COMMANDS[words[0]])(words[1:])
        return resolve_name("svmbench.cli.train:main")(words)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as error:
        from svmbench.runner.supervisor import WorkerError
        from svmbench.tracking import StoreError, redact

        if not isinstance(error, InputError | StoreError | WorkerError | OSError):
            raise
        print(f"svmbench: {redact(str(error))}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
