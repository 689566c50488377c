"""The parent's side of a worker: starting it, waiting for it, and killing it when it overruns.

The worker is a plain subprocess that exchanges pickles over pipes. Unlike `multiprocessing` it never imports the
caller's main module, so notebooks and scripts without a `__main__` guard can start one.
"""

from __future__ import annotations

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from svmbench.errors import InputError
from svmbench.runner import guard

TICK = 1.0  # seconds between looks at a silent worker


class WorkerError(Exception):
    """The worker raised an exception or died. The message gives the cause."""


class OverrunError(WorkerError):
    """The worker was killed because a stage outlasted its allowance."""


class Worker:
    """Runs the methods of `svmbench.runner.bench.Bench` in another process, which is replaced when it is lost."""

    def __init__(self) -> None:
        # An idle OpenBLAS thread spins for 2^n cycles, by default 0.1 s. In the worker or here, that takes a core
        # from the next fit and can make a short one ten times slower. OpenBLAS reads this when numpy is imported.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
        self.stage = "starting"
        self.on_tick: Callable[[str], None] = lambda stage: None  # called about once a second during long stages
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Worker:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._process is not None

    def ask(self, method: str, *arguments: Any) -> None:
        """Queue a call without waiting for it: a method of the bench, or any function as `module:name`."""
        if not self.running:
            self._start()
        self._outbox.put(pickle.dumps((method, arguments)))

    def answer(self, meanwhile: Callable[[], object] = lambda: None) -> Any:
        """The result of the oldest unanswered call. `meanwhile` runs once the call has nothing more to time."""
        assert self._process
        allowance = math.inf
        while True:
            try:
                kind, value = self._inbox.get(timeout=min(TICK, allowance))
            except Empty:
                if self._process.poll() is None:
                    allowance -= TICK  # counted, not read from a clock, so that a suspended laptop costs one tick
                    if allowance <= 0:
                        self.stop()
                        raise OverrunError(self.stage) from None
                    self.on_tick(self.stage)
                else:
                    guard.kill_tree(self._process.pid)  # its children may hold the pipe open
                    self._inbox.put(("closed", None))
                continue
            match kind:
                case "stage":
                    self.stage, allowance = value
                    if self.stage == "compiling":
                        self.on_tick(self.stage)
                    elif self.stage == "checking":
                        meanwhile()
                case "result":
                    return value
                case "refused":
                    raise InputError(value)
                case "raised":
                    raise WorkerError(value)
                case "closed":
                    raise WorkerError(f"The worker {_cause_of_death(self.stop())} while {self.stage}.")

    def stop(self) -> int:
        """Kill the worker and all that it started, and return its exit code."""
        process, self._process = self._process, None
        if process is None:
            return 0
        guard.kill_tree(process.pid)
        self._guard.kill()
        self._guard.communicate()
        self._outbox.put(None)
        return process.wait()

    def _start(self) -> None:
        self.stage = "starting"
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(_import_path())}
        process = _detached("-P", "-u", "-m", "svmbench.runner.worker", stdout=subprocess.PIPE, env=environment)
        self._guard = _detached("-I", "-S", guard.__file__, str(process.pid), stdout=subprocess.DEVNULL)
        self._process = process
        self._inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=_listen, args=(process.stdout, self._inbox), daemon=True).start()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=_speak, args=(process.stdin, self._outbox), daemon=True).start()


def _import_path() -> list[str]:
    """The worker imports what this process would. An empty entry is the current folder."""
    return [str(entry) or "." for entry in sys.path]


def _detached(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Start Python in a process group of its own, so that Ctrl-C reaches only the parent, which then decides."""
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    command = [sys.executable, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, creationflags=flags, **options)


def _speak(pipe: IO[bytes], outbox: SimpleQueue[bytes | None]) -> None:
    """Writing blocks while the worker is busy and the pipe is full, and the time limit must be watched meanwhile."""
    with suppress(OSError), pipe:  # a worker that has died is reported by `answer`
        while message := outbox.get():
            pipe.write(message)
            pipe.flush()


def _listen(pipe: IO[bytes], inbox: SimpleQueue[tuple[str, Any]]) -> None:
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(pipe))
    finally:
        inbox.put(("closed", None))


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"exited with code {code:#x}" if code > 255 else f"exited with code {code}"
    name = {number.value: number.name for number in signal.Signals}.get(-code, f"signal {-code}")
    if name == "SIGKILL":
        return "was killed (SIGKILL), most likely for lack of memory,"
    return f"crashed ({name}: {signal.strsignal(-code)})"
