"""Figures across tasks: the overview of many problems, sweeps along a line, and the grid."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from svmbench.report import numbers
from svmbench.report.figures.style import GREY, WIDTH, Pen, legend, log_ticks, panels, shorten, show_baseline
from svmbench.report.study import Result, Task, symbol
from svmbench.report.sweeps import Sweep

MOST_MARKERS = 40
MOST_NUMBERED_CELLS = 12  # along each side of a heat map


def overview(tasks: Sequence[Task], pen: Pen) -> Figure:
    """A row for each task, with the time on the left and the accuracy on the right."""
    figure = Figure(figsize=(WIDTH, 1.2 + 0.22 * len(tasks)), layout="constrained")
    time, accuracy = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for row, task in enumerate(tasks):
        for index, result in enumerate(task.results):
            y = row + 0.5 * ((index + 0.5) / len(task.results) - 0.5)
            mark = pen.mark(result.label, filled=result.converged)
            if result.log_seconds:
                time.plot(math.exp(result.log_seconds.value), y, **mark)
            if result.accuracy:
                accuracy.plot(100 * result.accuracy.value, y, **mark)
        if (baseline := task.mean("majority_accuracy")) is not None:
            accuracy.plot([100 * baseline] * 2, [row - 0.4, row + 0.4], color=GREY, linestyle="--", linewidth=1)
    time.set(xscale="log", xlabel=pen.say("axis.seconds"), ylim=(len(tasks) - 0.5, -0.5))
    time.set_yticks(range(len(tasks)), [shorten(task.name) for task in tasks])
    accuracy.set_xlabel(pen.say("axis.accuracy"))
    log_ticks(time.xaxis)
    results = [result for task in tasks for result in task.results]
    pen.legend(figure, (one.label for one in results), hollow=not all(one.converged for one in results), baseline=True)
    return figure


def line(sweep: Sweep, pen: Pen) -> Figure:
    """Accuracy and time against the swept setting."""
    figure, (accuracy, time) = panels(2, columns=2, height=2.6)
    for label, members in sweep.by_label.items():
        _accuracy_line(accuracy, [(sweep.x(task), result) for task, result in members], pen, label)
        x, seconds = _time_points(time, [(sweep.x(task), result) for task, result in members], pen, label)
        time.plot(x, seconds, color=pen.colour(label))
    xs = [sweep.x(task) for task in sweep.tasks]
    baselines = np.array([task.mean("majority_accuracy") or math.nan for task in sweep.tasks])
    varies = len(set(baselines.round(4))) > 1
    if varies:
        accuracy.plot(xs, 100 * baselines, color=GREY, linestyle="--", linewidth=1)
    else:
        show_baseline(accuracy, baselines[0], pen)
    accuracy.set_ylabel(pen.say("axis.accuracy"))
    time.set(yscale="log", ylabel=pen.say("axis.seconds"))
    log_ticks(time.yaxis)
    for axes in (accuracy, time):
        axes.set_xlabel(symbol(sweep.axes[0]))
        if min(xs) > 0 and max(xs) / min(xs) >= 20:
            axes.set_xscale("log")
            log_ticks(axes.xaxis)
    pen.legend(figure, sweep.by_label, hollow=_some_unconverged(sweep), baseline=varies)
    return figure


def _accuracy_line(axes: Axes, points: list[tuple[float, Result]], pen: Pen, label: str) -> None:
    scores = [(x, result.accuracy) for x, result in points if result.accuracy]
    mark = {**pen.mark(label), "markersize": 0 if len(scores) > MOST_MARKERS else None}
    axes.plot([x for x, _ in scores], [100 * score.value for _, score in scores], **mark)
    if bounded := [(x, *bounds) for x, score in scores if (bounds := score.interval)]:
        x, low, high = np.array(bounded).T
        axes.fill_between(x, 100 * low.clip(0), 100 * high.clip(0, 1), color=pen.colour(label), alpha=0.18, linewidth=0)


def _time_points(axes: Axes, points: list[tuple[float, Result]], pen: Pen, label: str) -> tuple[np.ndarray, np.ndarray]:
    timed = [(x, math.exp(result.log_seconds.value), result.solved) for x, result in points if result.log_seconds]
    x, seconds, solved = np.array(timed).reshape(-1, 3).T
    for filled in (True, False) if len(x) <= MOST_MARKERS else (False,):
        axes.plot(x[solved == filled], seconds[solved == filled], ls="", zorder=3, **pen.mark(label, filled=filled))
    return x, seconds


def _some_unconverged(sweep: Sweep) -> bool:
    return not all(result.solved for task in sweep.tasks for result in task.results)


def scaling(sweep: Sweep, pen: Pen) -> Figure:
    figure, (axes,) = panels(1, columns=1, height=3.2)
    entries = {}
    for label, members in sweep.by_label.items():
        _time_points(axes, [(sweep.x(task), result) for task, result in members], pen, label)
        name = shorten(label)
        if growth := sweep.growth(label):
            ends = np.array([min(growth.sizes), max(growth.sizes)])
            axes.plot(ends, growth.factor * ends**growth.exponent.value, color=pen.colour(label))
            name += f" (p = {numbers.decimal(growth.exponent.value, 2)})"
        entries[name] = pen.mark(label)
    axes.set(xscale="log", yscale="log", xlabel=pen.say("axis.size"), ylabel=pen.say("axis.seconds"))
    log_ticks(axes.xaxis)
    log_ticks(axes.yaxis)
    legend(figure, entries)
    return figure


def heat_map(sweep: Sweep, label: str, pen: Pen) -> Figure:
    """Cross-validated accuracy when there is any, with the chosen cell framed; else test accuracy, with none."""
    choice = sweep.choice(label)
    metric = "cv_accuracy" if choice else "accuracy"
    rows, columns = (sorted({sweep.x(task, axis) for task in sweep.tasks}) for axis in (0, 1))
    cells = {task: (rows.index(sweep.x(task, 0)), columns.index(sweep.x(task, 1))) for task in sweep.tasks}
    values = np.full((len(rows), len(columns)), np.nan)
    for task, result in sweep.by_label[label]:
        if (score := result.summary(metric)) is not None:
            values[cells[task]] = 100 * score

    figure, (axes,) = panels(1, columns=1, height=3.1, width=5.4)
    image = axes.imshow(values, cmap="cividis", origin="lower", aspect="auto", interpolation="none")
    figure.colorbar(image, label=pen.say(f"axis.{metric}"))
    if max(values.shape) <= MOST_NUMBERED_CELLS:
        for row, column in np.argwhere(np.isfinite(values)):
            ink = "black" if values[row, column] > np.interp(0.55, (0, 1), image.get_clim()) else "white"
            axes.text(column, row, f"{values[row, column]:.1f}", ha="center", va="center", color=ink, fontsize=8)
    if choice:
        row, column = cells[choice.task]
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor="#D55E00", lw=2, clip_on=False))
    for axis, ticks, key in zip((axes.yaxis, axes.xaxis), (rows, columns), sweep.axes, strict=True):
        shown = range(0, len(ticks), math.ceil(len(ticks) / 8))
        axis.set_ticks(shown, [f"{ticks[index]:.3g}" if ticks[index] < 1 else f"{ticks[index]:g}" for index in shown])
        axis.set_label_text(symbol(key))
    axes.grid(visible=False)
    return figure
