"""Telling the parent what the worker is doing and for how long it may, and keeping numba off the clock."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

from svmbench.clock import Clock


class Stages(event.Listener):
    """numba holds its compiler lock while it compiles or loads cached code. For so long, time stands still."""

    def __init__(self, announce: Callable[[str, float], None]) -> None:
        self._announce = announce
        self._name, self._allowance, self._clock = "starting", math.inf, Clock()
        self._mutex, self._depth, self._pause = threading.Lock(), 0, ExitStack()
        self._compiling = False
        event.register("numba:compiler_lock", self)
        event.register("numba:compile", self)

    def enter(self, name: str, allowance: float = math.inf) -> None:
        """Begin a stage. The parent kills this process if the stage outlasts its allowance in seconds."""
        self._announce(name, allowance)
        self._name, self._allowance, self._clock = name, allowance, Clock()

    @contextmanager
    def timed(self, name: str, limit: float, grace: float, *, tracing: bool = False) -> Iterator[Clock]:
        """A stage with a clock, which its code should obey. After the grace it is killed."""
        self.enter(name, limit + grace)
        self._clock = Clock(limit, tracing=tracing)
        try:
            yield self._clock
        finally:
            self.enter(name)

    def on_start(self, started: event.Event) -> None:
        with self._mutex:
            if not self._depth:
                self._pause.enter_context(self._clock.paused())
                self._announce(self._name, math.inf)
            self._depth += 1
            if started.kind == "numba:compile" and not self._compiling:
                self._compiling = True
                self._announce("compiling", math.inf)

    def on_end(self, ended: event.Event) -> None:
        with self._mutex:
            self._depth -= 1
            if not self._depth:
                self._compiling = False
                self._pause.close()
                with self._clock.paused():
                    self._announce(self._name, max(self._allowance - self._clock.seconds, 0.0))
