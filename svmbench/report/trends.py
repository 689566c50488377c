"""What a sweep shows, in sentences: how time grows with size, and how a setting should be chosen."""

from collections.abc import Iterator

from svmbench.report import numbers
from svmbench.report.findings import with_interval
from svmbench.report.study import spell, symbol
from svmbench.report.sweeps import Sweep
from svmbench.report.wording import Wording

MOST_SOLVERS = 6


def sweep_findings(sweep: Sweep, say: Wording) -> str:
    return say.paragraph(_growth(sweep, say) if sweep.kind == "scaling" else _selection(sweep, say))


def _growth(sweep: Sweep, say: Wording) -> Iterator[str]:
    fitted = {label: growth for label in sweep.by_label if (growth := sweep.growth(label))}
    if fitted:
        used = [size for growth in fitted.values() for size in growth.sizes]
        sizes = {"low": numbers.count(min(used)), "high": numbers.count(max(used))}
        exponents = [
            say("trend.exponent", solver=label, exponent=numbers.decimal(growth.exponent.value, 2))
            for label, growth in fitted.items()
        ]
        yield say("trend.growth", data=sweep.shared_name, exponents=say.series(exponents), **sizes)
        if any(growth.exponent.value < 0.9 for growth in fitted.values()):
            yield say("trend.sublinear")
    if unfitted := [label for label in sweep.by_label if label not in fitted]:
        yield say("trend.unfitted", data=sweep.shared_name, solvers=say.series(unfitted))


def _selection(sweep: Sweep, say: Wording) -> Iterator[str]:
    axes = say.series([symbol(axis) for axis in sweep.axes])
    yield say("trend.swept", data=sweep.shared_name, axes=axes, count=len(sweep.tasks))
    choices = {label: sweep.choice(label) for label in list(sweep.by_label)[:MOST_SOLVERS]}
    for label, choice in choices.items():
        if choice is None:
            yield from _range(sweep, label, say)
            continue
        where = ", ".join(spell(choice.task.settings, sweep.axes))
        key = "trend.scattered" if choice.times == 1 < choice.splits else "trend.chosen"
        yield say(key, solver=label, where=where, times=choice.times, count=choice.splits)
        ends = (sweep.tasks[0], sweep.tasks[-1])
        if any(choice.task.settings[axis] == end.settings[axis] for axis in sweep.axes for end in ends):
            yield say("trend.edge")
        yield say("trend.tested", accuracy=with_interval(choice.accuracy, say), count=choice.splits)
    if sweep.tunable and not any(choices.values()):
        yield say("trend.no_choice")


def _range(sweep: Sweep, label: str, say: Wording) -> Iterator[str]:
    members = [(", ".join(spell(task.settings, sweep.axes)), result) for task, result in sweep.by_label[label]]
    scores = [(result.accuracy.value, where) for where, result in members if result.accuracy]
    times = [(result.log_seconds.value, where) for where, result in members if result.log_seconds and result.solved]
    for key, values, write in (("accuracy", scores, numbers.percent), ("time", times, numbers.duration)):
        if len(values) > 1:
            (low, low_at), (high, high_at) = min(values), max(values)
            shape = "flat" if write(low) == write(high) else "range"
            yield say(
                f"trend.{key}_{shape}", solver=label, low=write(low), high=write(high), low_at=low_at, high_at=high_at
            )
