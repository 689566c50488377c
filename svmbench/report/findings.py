"""What the results and comparisons of one task show, in sentences."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, median

from svmbench.report import numbers
from svmbench.report.comparison import Comparison
from svmbench.report.statistics import Estimate
from svmbench.report.study import Result, Task, group, position
from svmbench.report.wording import Wording

MOST_SENTENCES = 6  # on pairs in one paragraph; the tables hold the rest
IMBALANCED = 0.7  # the larger class's share
OVERFITTED = 0.05  # training accuracy less test accuracy
VISIBLE_GAP = 2e-3  # primal objectives further apart than this call for an explanation


def with_interval(estimate: Estimate, say: Wording) -> str:
    """An accuracy in percent."""
    interval = numbers.interval(estimate, numbers.percent)
    key = "finding.percent_interval" if interval else "finding.percent"
    return say(key, value=numbers.percent(estimate.value), interval=interval)


def margin_text(margin: float, say: Wording) -> str:
    return say("finding.margin", margin=f"{100 * margin:g}", count=round(100 * margin, 9))


def timed_name(result: Result, say: Wording) -> str:
    """A solver's name beside its time, which never hides that a run was inexact."""
    return say("finding.inexact", solver=result.label) if "inexact" in result.statuses else result.label


def why_unranked(comparisons: Sequence[Comparison], say: Wording) -> str:
    obstacles = dict.fromkeys(name for comparison in comparisons for name in comparison.obstacles)
    return say("join.reasons").join(say(f"because.{name}") for name in obstacles)


def accuracy(task: Task, say: Wording) -> Iterator[str]:
    scores = [(result.accuracy, result) for result in task.results if result.accuracy]
    if not scores:
        yield say("finding.no_model")
        return
    alike = group(scores, lambda pair: numbers.percent(pair[0].value))
    parts = [
        say("finding.score", solvers=say.series([result.label for _, result in members]), value=value)
        for value, members in sorted(alike.items(), key=lambda item: -float(item[0]))
    ]
    baseline = numbers.percent(task.mean("majority_accuracy"))
    yield say("finding.accuracy", scores=say.clauses(parts[: 2 * MOST_SENTENCES]), baseline=baseline)
    if len({tuple(map(position, result.scored)) for _, result in scores}) > 1:
        yield say("finding.uneven")
    balanced = [recall for _, result in scores if (recall := result.summary("balanced_accuracy"))]
    if balanced and (task.mean("majority_accuracy") or 0) >= IMBALANCED:
        yield say("finding.imbalanced", span=numbers.span(balanced))
    excess = {one.label: (one.summary("train_accuracy") or 0) - score.value for score, one in scores}
    if overfitted := [label for label, points in excess.items() if points >= OVERFITTED]:
        yield say("finding.overfitted", solvers=say.series(overfitted), points=numbers.percent(max(excess.values())))


def no_better_than_baseline(result: Result) -> bool:
    return bool(result.accuracy and result.accuracy.value <= (result.summary("majority_accuracy") or 0) + 1e-9)


def agreement(task: Task, say: Wording) -> Iterator[str]:
    solved = [result for result in task.results if result.solved and not result.other_problem]

    def spread(objective: str) -> float | None:
        by_split = group((run for result in solved for run in result.runs if objective in run.metrics), position)
        values = [[run.metrics[objective] for run in runs] for runs in by_split.values() if len(runs) > 1]
        return max((max(one) / min(one) - 1 for one in values if min(one) > 0), default=None)

    if (primal := spread("primal")) is not None:
        labels = [result.label for result in solved if result.values("primal")]
        key = "finding.agreement" if primal else "finding.same_objective"
        yield say(key, solvers=say.series(labels), spread=numbers.power(primal))
        if (dual := spread("dual")) is not None and primal > max(VISIBLE_GAP, 5 * dual):
            yield say("finding.dual_agreement", spread=numbers.power(dual))


def separation(task: Task, say: Wording) -> Iterator[str]:
    """Perceptrons that made the same number of updates in every run are spoken of together."""
    perceptrons = [result for result in task.results if result.is_perceptron and result.scored]
    for members in group(perceptrons, lambda result: tuple(result.values("total_mistakes"))).values():
        result, names = members[0], say.series([one.label for one in members])
        passes = [run.metrics["iterations"] for run in result.scored if run.status == "converged"]
        key = "finding.separated" if passes else "finding.never_separated"
        typical = numbers.count(median(passes or result.values("iterations")))
        yield say(key, solvers=names, part=len(passes), count=len(result.scored), passes=typical)
        if len(members) > 1:
            yield say("finding.same_mistakes")


def differences(comparisons: Sequence[Comparison], margin: float, say: Wording) -> Iterator[str]:
    """Equivalent pairs share a sentence; each other pair that could be tested has its own."""
    stated = margin_text(margin, say)
    tested = [comparison for comparison in comparisons if comparison.accuracy_verdict != "too_few"]
    equivalent = [comparison for comparison in tested if comparison.accuracy_verdict == "equivalent"]
    clauses = [
        say("finding.as_accurate", first=first, others=say.series([one.second.label for one in members]))
        for first, members in group(equivalent, lambda comparison: comparison.first.label).items()
    ]
    if clauses:
        yield say("finding.equivalent", clauses=say("join.also").join(clauses), margin=stated)
    for comparison in [comparison for comparison in tested if comparison not in equivalent][:MOST_SENTENCES]:
        assert comparison.difference
        better, worse, difference = comparison.ranked(comparison.difference)
        yield say(
            f"finding.{comparison.accuracy_verdict}",
            better=better.label,
            worse=worse.label,
            difference=numbers.percent(difference.value),
            interval=numbers.interval(difference, lambda bound: numbers.decimal(100 * bound, 2)),
            margin=stated,
        )


def speeds(task: Task, comparisons: Sequence[Comparison], say: Wording) -> Iterator[str]:
    timed = [comparison for comparison in comparisons if comparison.log_ratio]
    fair = [comparison for comparison in timed if not comparison.obstacles]
    yield from (speed_sentence(comparison, say) for comparison in fair[:MOST_SENTENCES])
    ranked = {result for comparison in fair for result in (comparison.first, comparison.second)}
    if why_unranked(timed, say):
        yield times([result for result in task.results if result not in ranked], timed, say)


def times(results: Sequence[Result], comparisons: Sequence[Comparison], say: Wording) -> str:
    """Times that are stated and not ranked, with the reason if there were pairs to rank."""
    clauses = [
        say(
            "finding.took" if result.solved or "unchecked" in result.statuses else "finding.stopped",
            solver=timed_name(result, say) if result.solved else result.label,
            time=numbers.duration(result.log_seconds.value),
        )
        for result in results[: 2 * MOST_SENTENCES]
        if result.log_seconds
    ]
    because = why_unranked(comparisons, say)
    key = "times" if not because else "unranked" if all(one.obstacles for one in comparisons) else "rest_unranked"
    return say(f"finding.{key}", times=say.clauses(clauses), because=because) if clauses else ""


def speed_sentence(comparison: Comparison, say: Wording) -> str:
    assert comparison.log_ratio
    faster, slower, advantage = comparison.ranked(comparison.log_ratio)
    # Over the paired runs only, so that the two times give the ratio.
    log_seconds = fmean(math.log(pair[faster is comparison.second].metrics["fit_seconds"]) for pair in comparison.timed)
    return say(
        f"finding.speed_{comparison.speed_verdict}",
        faster=timed_name(faster, say),
        slower=timed_name(slower, say),
        ratio=numbers.factor(advantage.value),
        interval=numbers.interval(advantage, numbers.factor),
        short=numbers.duration(log_seconds),
        long=numbers.duration(log_seconds + advantage.value),
    )
