"""The worker process: it answers its parent's calls until the pipe closes."""

import gc
import os
import pickle
import sys
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from svmbench.errors import InputError


def main() -> None:
    calls, answers = _take_pipes()

    def send(kind: str, value: Any) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    gc.disable()  # until the imports are over: they make many objects and no garbage

    @cache
    def bench() -> Any:
        from svmbench.runner.bench import Bench

        return Bench(lambda stage, allowance: send("stage", (stage, allowance)))

    with suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(calls)
            try:
                function = resolve_name(method) if ":" in method else getattr(bench(), method)
                send("result", function(*arguments))
            except InputError as error:
                send("refused", str(error))
            except BaseException as error:  # a user's solver may call sys.exit
                send("raised", describe(error))


def describe(error: BaseException) -> str:
    """An exception in one line, with the innermost place that is not in an installed library."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error}"  # it names its own place
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (sys.prefix, sys.base_prefix, "<")
    place = next((frame for frame in reversed(frames) if not frame.filename.startswith(libraries)), frames[-1])
    what = "Out of memory" if isinstance(error, MemoryError) else type(error).__name__
    text = " ".join(str(error).split())[:1000]
    return f"{what}{': ' if text else ''}{text} ({Path(place.filename).name}, line {place.lineno}, in {place.name})"


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes to ourselves: what a solver prints goes to standard error, and it reads an empty input."""
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return calls, answers


if __name__ == "__main__":
    main()
