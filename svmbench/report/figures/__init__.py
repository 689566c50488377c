"""Which figures suit the runs, and their drawing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from svmbench.report.analysis import FEW_TASKS, MOST_SWEEPS, Analysis
from svmbench.report.figures import across, models, runs
from svmbench.report.figures.style import Pen, in_colour_order, to_svg
from svmbench.report.study import Result, Task, symbol, tag
from svmbench.report.sweeps import Sweep
from svmbench.report.wording import Wording
from svmbench.trial import Trial

Details = Callable[[Trial], Mapping[str, Any]]
Curves = Callable[[Sequence[Trial]], Sequence[Trial]]
Plan = tuple[str, str, Callable[[], Figure]]  # kind, caption, how to draw it

# Beyond these a figure cannot be read. The tables always hold everything.
MOST_SOLVERS = 16
MOST_ROWS = 40
MOST_PANELS = 10
MOST_CURVES = 20  # runs behind one band


@dataclass(frozen=True)
class Drawing:
    name: str  # its kind, and a number from the second of a kind on: "scaling-2"
    caption: str = ""
    svg: str = ""

    @property
    def path(self) -> str:
        return f"figures/{self.name}.svg"


def draw_all(analysis: Analysis, say: Wording, details: Details, curves: Curves) -> list[Drawing]:
    pen = Pen(say, in_colour_order(analysis.by_label))
    featured = _featured(analysis)
    plans = [
        *_of_runs(analysis, pen),
        *_of_progress(featured, curves, pen),
        *_of_sweeps(analysis, pen),
        *_of_models(featured, details, pen),
    ]
    seen: Counter[str] = Counter()
    drawings = []
    for kind, caption, draw in plans:
        seen[kind] += 1
        drawings.append(Drawing(kind if seen[kind] == 1 else f"{kind}-{seen[kind]}", caption, to_svg(draw)))
    return drawings


def _featured(analysis: Analysis) -> list[Task]:
    """The tasks whose curves and models are drawn: those discussed, and the chosen or largest of each sweep."""
    chosen = [choice.task for sweep in analysis.sweeps if (choice := sweep.choice(next(iter(sweep.by_label))))]
    complete = [
        max(reversed(sweep.tasks), key=lambda task: len(task.results))
        for sweep in analysis.sweeps
        if sweep.kind == "scaling" and len(analysis.discussed) == len(analysis.standalone)
    ]
    return [task for task in (*analysis.discussed, *chosen, *complete) if len(task.results) <= MOST_SOLVERS][:FEW_TASKS]


def _caption(kind: str, tasks: Iterable[Task], say: Wording, **values: object) -> str:
    """A figure of only one of the report's tasks has no panel titles, so its caption names the task."""
    name, *others = {task.name for task in tasks}
    return say.paragraph([say(f"figure.{kind}", **values), say("figure.on", problem=name) * bool(name and not others)])


def _of_runs(analysis: Analysis, pen: Pen) -> Iterator[Plan]:
    say = pen.say
    tasks = [task for task in analysis.discussed if len(task.results) <= MOST_SOLVERS]
    if repeated := [
        task for task in tasks if len({tag(run, "data") for one in task.results for run in one.scored}) > 1
    ]:
        yield "accuracy", _caption("accuracy", repeated, say), partial(runs.accuracy_by_seed, repeated, pen)
    if timed := [task for task in tasks if sum(len(result.timed) for result in task.results) > 1]:
        yield "time", _caption("time", timed, say), partial(runs.times, timed, pen)
    if len(analysis.standalone) <= FEW_TASKS:
        return
    candidates = analysis.tasks if len(analysis.tasks) <= MOST_ROWS else analysis.standalone
    crowd = [task for task in candidates if any(result.timed for result in task.results)]
    for start in range(0, min(len(crowd), 2 * MOST_ROWS), MOST_ROWS):
        yield "overview", say("figure.overview"), partial(across.overview, crowd[start : start + MOST_ROWS], pen)


def _of_progress(featured: list[Task], curves: Curves, pen: Pen) -> Iterator[Plan]:
    paths: dict[Task, dict[Result, Sequence[Trial]]] = {}
    passes: dict[Task, dict[Result, Sequence[Trial]]] = {}
    for task in featured:
        for result in task.results:
            if result.is_perceptron:
                if traced := [run for run in curves(result.timed[:1]) if run.series.get("mistakes")]:
                    passes.setdefault(task, {})[result] = traced
            elif not result.other_problem:
                measured = [run for run in result.timed if run.metrics.get("optimum", 0) > 0][:MOST_CURVES]
                if traced := [run for run in curves(measured) if run.curve]:
                    paths.setdefault(task, {})[result] = traced
    moving = {task: one for task, one in paths.items() if any(len(traced[0].curve) > 1 for traced in one.values())}
    for kind, traces, draw in (("convergence", moving, runs.convergence), ("mistakes", passes, runs.mistakes)):
        if traces:
            yield kind, _caption(kind, traces, pen.say), partial(draw, traces, pen)


def _of_sweeps(analysis: Analysis, pen: Pen) -> Iterator[Plan]:
    timed = [sweep for sweep in analysis.sweeps if any(one.scored for task in sweep.tasks for one in task.results)]
    for sweep in timed[:MOST_SWEEPS]:
        if sweep.kind == "grid":
            yield from _heat_maps(sweep, pen)
        else:
            caption = pen.say(f"figure.{sweep.kind}", data=sweep.shared_name, axis=symbol(sweep.axes[0]))
            yield sweep.kind, caption, partial(across.scaling if sweep.kind == "scaling" else across.line, sweep, pen)


def _heat_maps(sweep: Sweep, pen: Pen) -> Iterator[Plan]:
    labels = [label for label, members in sweep.by_label.items() if any(result.scored for _, result in members)]
    for label in labels[:2]:
        key = "figure.grid" if sweep.choice(label) else "figure.grid_test"
        yield "grid", pen.say(key, solver=label, data=sweep.shared_name), partial(across.heat_map, sweep, label, pen)


def _of_models(featured: list[Task], details: Details, pen: Pen) -> Iterator[Plan]:
    def caption(kind: str, shown: Iterable[tuple[Task, Result]], **values: object) -> str:
        return _caption(kind, [task for task, _ in shown], pen.say, **values)

    scored = [(task, result) for task in featured for result in task.results if result.scored][:MOST_PANELS]
    if scored:
        yield "confusion", caption("confusion", scored), partial(models.confusion, scored, pen)
    pictures = {pair: _first_details(pair[1], details) for pair in scored}
    if planes := {pair: picture["boundary"] for pair, picture in pictures.items() if "boundary" in picture}:
        yield "boundary", caption("boundary", planes), partial(models.boundaries, planes, pen)
    if erring := [pair for pair, picture in pictures.items() if picture.get("misclassified", {}).get("images")]:
        # Of the soundest model on the most data: a stalled solver's mistakes say little about the images.
        best = max(erring, key=lambda pair: (pair[1].solved, pair[0].mean("n_train"), pair[1].solver == "smo"))
        draw = partial(models.misclassified, pictures[best]["misclassified"], pen)
        yield "misclassified", caption("misclassified", [best], solver=best[1].label), draw


def _first_details(result: Result, details: Details) -> Mapping[str, Any]:
    """Details are kept for the first seed of each command, which is seldom far down the list."""
    return next(filter(None, map(details, result.scored[:MOST_CURVES])), {})
