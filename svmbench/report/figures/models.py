"""Figures of what the models predict: confusion matrices, decision boundaries and misclassified images."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from svmbench.report.figures.style import GREY, WIDTH, Pen, legend, panels, shorten
from svmbench.report.study import Result, Task, group, tag

COUNTS = (("true_negatives", "false_positives"), ("false_negatives", "true_positives"))
CLASS_MARKS: dict[int, dict[str, Any]] = {
    -1: {"marker": "o", "color": "#aaaaaa", "markeredgewidth": 0},
    1: {"marker": "+", "color": "#333333", "markeredgewidth": 0.6},
}
MATRICES_IN_A_ROW = 5
IMAGES_IN_A_ROW = 8


def _heading(task: Task, result: Result, tasks: int) -> str:
    return shorten(result.label, 24) + f"\n{shorten(task.name, 30)}" * (tasks > 1)


def confusion(shown: Sequence[tuple[Task, Result]], pen: Pen) -> Figure:
    """Each task's solvers start a row, unless all fit in one or every task has just one."""
    by_task = list(group(shown, lambda pair: pair[0]).values())
    tasks = len(by_task)
    lines = [list(shown)] if len(shown) <= max(tasks, MATRICES_IN_A_ROW) else by_task
    longest = max(map(len, lines))
    columns = math.ceil(longest / math.ceil(longest / MATRICES_IN_A_ROW))
    cells = [cell for line in lines for cell in (*line, *[None] * (-len(line) % columns))]
    width = min(WIDTH, 0.4 + 1.6 * columns)
    figure, grid = panels(
        len(cells), columns=columns, height=min(1.5, width / columns) + 0.2 * (tasks > 1) + 0.1, width=width
    )
    for axes, cell in zip(grid, cells, strict=True):
        if cell is None:
            axes.set_axis_off()
            continue
        task, result = cell
        runs = {tag(run, "data"): run for run in result.scored}.values()  # a split that is repeated counts once
        counts = np.array([[sum(run.metrics[name] for run in runs) for name in row] for row in COUNTS])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        shades = LinearSegmentedColormap.from_list("", ["white", pen.colour(result.label)])
        axes.pcolormesh([-0.5, 0.5, 1.5], [-0.5, 0.5, 1.5], shares, cmap=shades, vmin=-0.1, vmax=1.7)
        for row, column in np.ndindex(2, 2):
            text = f"{counts[row, column]:.0f}\n{100 * shares[row, column]:.1f}%"
            axes.text(column, row, text, ha="center", va="center", fontsize=8)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([0, 1], ["−1", "+1"])
        axes.set(title=_heading(task, result, tasks), aspect="equal", ylim=(1.5, -0.5), frame_on=False)
        axes.tick_params(length=0)
        axes.grid(visible=False)
    figure.supxlabel(pen.say("axis.predicted"), fontsize="medium")
    figure.supylabel(pen.say("axis.true"), fontsize="medium")
    return figure


def boundaries(shown: Mapping[tuple[Task, Result], Mapping[str, Any]], pen: Pen) -> Figure:
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    tasks = len({task for task, _ in shown})
    figure, grid = panels(
        len(shown), columns=columns, height={1: 3.2, 2: 2.7, 3: 2.2}[columns], width=WIDTH if columns > 1 else 4.6
    )
    for axes, ((task, result), picture) in zip(grid, shown.items(), strict=True):
        _boundary(axes, picture, pen.colour(result.label), margins=not result.is_perceptron)
        axes.set_title(_heading(task, result, tasks))
    entries = {
        pen.say("axis.class", sign=name): {**CLASS_MARKS[sign], "ls": ""} for sign, name in ((-1, "−1"), (1, "+1"))
    }
    if any(picture["support"] for picture in shown.values()):
        entries[pen.say("axis.support")] = {"marker": "o", "color": GREY, "markerfacecolor": "none", "ls": ""}
    legend(figure, entries)
    return figure


def _boundary(axes: Axes, picture: Mapping[str, Any], colour: str, *, margins: bool) -> None:
    points, labels, decision = (np.array(picture[name], dtype=float) for name in ("points", "labels", "decision"))
    for sign, mark in CLASS_MARKS.items():
        axes.plot(*points[labels == sign].T, linestyle="", markersize=3, **mark)
    rings: dict[str, Any] = {"marker": "o", "markersize": 5.5, "markerfacecolor": "none", "markeredgewidth": 0.6}
    axes.plot(*points[picture["support"]].T, linestyle="", color=colour, **rings)
    for level in (0, -1, 1) if margins else (0,):
        if decision.min() < level < decision.max():
            style = {"linestyles": "--", "linewidths": 0.8} if level else {"linewidths": 1.6}
            axes.contour(picture["x"], picture["y"], decision, [level], colors=colour, zorder=3, **style)
    axes.set(xlabel="x₁", ylabel="x₂")
    axes.grid(visible=False)


def misclassified(picture: Mapping[str, Any], pen: Pen) -> Figure:
    """One mosaic, as a separate axes for each image would take seconds."""
    height, width = picture["shape"]
    gap, count = height // 3, len(picture["images"])
    columns, rows = min(count, IMAGES_IN_A_ROW), math.ceil(count / IMAGES_IN_A_ROW)
    mosaic = np.zeros((rows * (height + gap), columns * (width + gap)))
    figure, (axes,) = panels(1, columns=1, height=0.8 * rows, width=WIDTH * max(columns, 2) / IMAGES_IN_A_ROW)
    names = {name: shorten(pen.say.image_class(name), 7) for name in (*picture["true"], *picture["predicted"])}
    for index, (image, true, predicted) in enumerate(
        zip(*map(picture.get, ("images", "true", "predicted")), strict=True)
    ):
        top, left = index // columns * (height + gap), index % columns * (width + gap) + gap // 2
        mosaic[top : top + height, left : left + width] = np.reshape(image, (height, width))
        axes.text(
            left + width / 2, top + height, f"{names[true]} → {names[predicted]}", ha="center", va="top", fontsize=7
        )
    axes.imshow(mosaic, cmap="gray_r", interpolation="none")
    axes.set_axis_off()
    return figure
