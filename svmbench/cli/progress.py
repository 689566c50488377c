"""What the terminal shows while trials run. Nothing is drawn on a timer, so nothing competes with a fit."""

import time
from collections.abc import Sequence
from functools import partial

import rich.progress
from rich.console import Console

from svmbench.runner.job import Job
from svmbench.runner.outcome import Outcome
from svmbench.tracking import redact

REDRAW_SECONDS = 0.25
PLAIN_LINE_SECONDS = 15.0  # between lines of progress when standard error is not a terminal
MOST_MESSAGES = 3  # for each solver and status; the rest are in the store


def console(*, stderr: bool = False) -> Console:
    """Users' names stay text, and piped lines are not wrapped."""
    plain = partial(Console, stderr=stderr, markup=False, highlight=False, emoji=False, force_jupyter=False)
    terminal = plain()
    # Not rich's own test, which takes a notebook for a terminal because its kernel sets FORCE_COLOR.
    return terminal if terminal.file.isatty() else plain(force_terminal=False, width=10_000)


class Progress:
    """Notes go to standard output, and passing states to standard error.

    A launcher's job is `terse`: it draws no bar, and leaves the notes to the command that launched it.
    """

    def __init__(self, jobs: Sequence[Job], *, terse: bool = False) -> None:
        self._jobs, self._done, self._terse = jobs, 0, terse
        self._out, self._err = console(), console(stderr=True)
        self._said: set[str] = set()
        self._messages: dict[tuple[str, str], set[str]] = {}
        self._shown = self._began = time.monotonic()
        self._is_live = self._err.is_interactive and not terse
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(20),
            rich.progress.MofNCompleteColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            console=self._err,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("starting", total=len(jobs))

    def __enter__(self) -> "Progress":
        if self._is_live:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove_bar()

    def remove_bar(self) -> None:
        if self._is_live:
            self._bar.stop()
            self._is_live = False

    def say(self, line: str, *, passing: bool = False) -> None:
        """Print a line, once however often it is given."""
        if line not in self._said:
            self._said.add(line)
            # On a terminal the bar's own console must print, to keep the bar below the text.
            shares_screen = self._is_live and self._out.is_terminal
            (self._err if passing or shares_screen else self._out).print(redact(line), soft_wrap=True)

    def tick(self, stage: str) -> None:
        if stage == "compiling":
            self.say("Compiling, which is needed only once and is not timed...", passing=True)
        job = self._jobs[min(self._done, len(self._jobs) - 1)]
        doing = f"{_describe(job)}: {stage}"
        self._show(f"{doing}, {time.monotonic() - self._began:.0f} s")

    def starting(self, before: Outcome) -> None:
        if not self._terse:
            self.explain(before)

    def finished(self, outcome: Outcome) -> None:
        self._done, self._began = self._done + 1, time.monotonic()
        if not self._terse:
            self.explain(outcome)
        if self._done < len(self._jobs):
            self._show(_describe(self._jobs[self._done]))

    def explain(self, outcome: Outcome) -> None:
        """Say what was read for a trial, and why it ended as it did, unless that has been said."""
        for note in outcome.notes:
            self.say(note)
        job, trial = outcome.job, outcome.trial
        if message := trial.tags.get("svmbench.message"):
            earlier = self._messages.setdefault((job.label, trial.status), set())
            # Messages that differ only in their figures say the same thing.
            gist = "".join(filter(str.isalpha, message))
            if gist not in earlier and len(earlier) < MOST_MESSAGES:
                earlier.add(gist)
                self.say(f"{_describe(job)}: {outcome.verdict}. " + message.replace("\n", "\n  "))

    def _show(self, doing: str) -> None:
        now = time.monotonic()
        if now - self._shown >= (REDRAW_SECONDS if self._is_live else PLAIN_LINE_SECONDS):
            self._shown = now
            if self._is_live:
                self._bar.update(self._task, completed=self._done, description=doing, refresh=True)
            else:
                self._err.print(f"{self._done}/{len(self._jobs)} done; {doing}")


def _describe(job: Job) -> str:
    case = job.tags.get("case")
    return f"{job.label}{f' on {case}' if case else ''}, seed {job.seed}"
