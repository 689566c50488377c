"""What the results and comparisons show, in sentences."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from svmbench.report import numbers
from svmbench.report.analysis import Analysis
from svmbench.report.comparison import Comparison
from svmbench.report.statistics import Estimate
from svmbench.report.study import Result, Task, group, position
from svmbench.report.wording import Wording

MOST_SENTENCES = 6  # on pairs in one paragraph; the tables hold the rest


def with_interval(estimate: Estimate, say: Wording) -> str:
    """An accuracy in percent."""
    interval = numbers.interval(estimate, numbers.percent)
    return say(
        "finding.percent_interval" if interval else "finding.percent",
        value=numbers.percent(estimate.value),
        interval=interval,
    )


def task_findings(task: Task, analysis: Analysis, say: Wording) -> list[str]:
    """A paragraph on accuracy and one on time."""
    comparisons = [comparison for comparison in analysis.comparisons if comparison.task is task]
    accuracy = [*_accuracy(task, say), *_differences(comparisons, analysis.margin, say)]
    speed = [*_agreement(task, say), *_speeds(task, comparisons, say)]
    return [say.paragraph(sentences) for sentences in (accuracy, speed) if sentences]


def _accuracy(task: Task, say: Wording) -> Iterator[str]:
    scores = sorted(((one.accuracy, one) for one in task.results if one.accuracy), key=lambda pair: pair[0].value)
    if not scores:
        yield say("finding.no_model")
        return
    (low, worst), (high, best) = scores[0], scores[-1]
    values = {"baseline": numbers.percent(task.mean("majority_accuracy")), "high": with_interval(high, say)}
    if len(scores) == 1:
        yield say("finding.accuracy", solver=best.label, **values)
    elif numbers.percent(low.value) == numbers.percent(high.value):
        yield say(
            "finding.same_accuracy", solvers=say.series([one.label for one in task.results if one.accuracy]), **values
        )
    else:
        ends = {"low": numbers.percent(low.value), "high": numbers.percent(high.value)}
        yield say("finding.accuracy_range", worst=worst.label, best=best.label, **values | ends)
    if len({tuple(map(position, one.scored)) for _, one in scores}) > 1:
        yield say("finding.uneven")
    if idle := [one.label for score, one in scores if score.value <= (one.summary("majority_accuracy") or 0) + 1e-9]:
        yield say("finding.no_better", solvers=say.series(idle))


def _differences(comparisons: list[Comparison], margin: float, say: Wording) -> Iterator[str]:
    """Equivalent pairs share a sentence; each other pair that could be tested has its own."""
    stated = say("finding.margin", margin=f"{100 * margin:g}", count=round(100 * margin, 9))
    tested = [comparison for comparison in comparisons if comparison.accuracy_verdict != "too_few"]
    equivalent = [comparison for comparison in tested if comparison.accuracy_verdict == "equivalent"]
    for first, members in group(equivalent, lambda comparison: comparison.first.label).items():
        others = say.series([comparison.second.label for comparison in members])
        yield say("finding.equivalent", first=first, others=others, margin=stated)
    for comparison in [comparison for comparison in tested if comparison not in equivalent][:MOST_SENTENCES]:
        yield difference_sentence(comparison, stated, say)


def difference_sentence(comparison: Comparison, margin: str, say: Wording) -> str:
    assert comparison.difference
    better, worse, difference = _ranked(comparison, comparison.difference)
    return say(
        f"finding.{comparison.accuracy_verdict}",
        better=better.label,
        worse=worse.label,
        difference=numbers.percent(difference.value),
        interval=numbers.interval(difference, numbers.points),
        margin=margin,
    )


def _ranked(comparison: Comparison, advantage: Estimate) -> tuple[Result, Result, Estimate]:
    """The winner, the loser, and the winner's advantage."""
    if advantage.value >= 0:
        return comparison.first, comparison.second, advantage
    return comparison.second, comparison.first, Estimate(-advantage.value, advantage.error, advantage.freedom)


def _agreement(task: Task, say: Wording) -> Iterator[str]:
    solved = [result for result in task.results if result.converged and not result.other_problem]
    by_split = group((run for result in solved for run in result.runs if "primal" in run.metrics), position)
    objectives = [[run.metrics["primal"] for run in runs] for runs in by_split.values() if len(runs) > 1]
    if spreads := [max(values) / min(values) - 1 for values in objectives if min(values) > 0]:
        labels = [result.label for result in solved if result.values("primal")]
        yield say("finding.agreement", solvers=say.series(labels), share=numbers.significant(100 * max(spreads), 2))


def _speeds(task: Task, comparisons: list[Comparison], say: Wording) -> Iterator[str]:
    timed = [comparison for comparison in comparisons if comparison.log_ratio]
    fair = [comparison for comparison in timed if not comparison.obstacles]
    yield from (speed_sentence(comparison, say) for comparison in fair[:MOST_SENTENCES])
    ranked = {result for comparison in fair for result in (comparison.first, comparison.second)}
    times = [
        say(
            f"finding.{'took' if one.converged else 'stopped'}",
            solver=one.label,
            time=numbers.duration(one.log_seconds.value),
        )
        for one in task.results
        if one.log_seconds and one not in ranked
    ]
    if times:
        because = why_unranked(timed, say)
        key = "unranked" if because else "times"
        yield say(f"finding.{key}", times=say.clauses(times[: 2 * MOST_SENTENCES]), because=because)


def why_unranked(comparisons: list[Comparison], say: Wording) -> str:
    obstacles = dict.fromkeys(name for comparison in comparisons for name in comparison.obstacles)
    return say("join.reasons").join(say(f"because.{name}") for name in obstacles)


def speed_sentence(comparison: Comparison, say: Wording) -> str:
    assert comparison.log_ratio
    faster, slower, advantage = _ranked(comparison, comparison.log_ratio)
    # Over the paired runs only, so that the two times give the ratio.
    runs = comparison.timed[::2] if faster is comparison.first else comparison.timed[1::2]
    log_seconds = fmean(math.log(run.metrics["fit_seconds"]) for run in runs)
    return say(
        f"finding.speed_{comparison.speed_verdict}",
        faster=faster.label,
        slower=slower.label,
        ratio=numbers.factor(advantage.value),
        interval=numbers.interval(advantage, numbers.factor),
        short=numbers.duration(log_seconds),
        long=numbers.duration(log_seconds + advantage.value),
    )


def overall_findings(analysis: Analysis, say: Wording) -> list[str]:
    """For tasks too many to discuss: each is compared on its own, and only the outcomes are counted."""
    tasks = set(analysis.tasks).difference(analysis.discussed)
    comparisons = [comparison for comparison in analysis.comparisons if comparison.task in tasks]
    pairs = group(comparisons, lambda comparison: (comparison.first.label, comparison.second.label))
    accuracy = [*_against_baseline(tasks, say), *_overall_accuracy(comparisons, say)]
    speed = [sentence for members in pairs.values() for sentence in _overall_speed(members, say)]
    return [say.paragraph(sentences) for sentences in (accuracy, speed[: 2 * MOST_SENTENCES]) if sentences]


def _against_baseline(tasks: set[Task], say: Wording) -> Iterator[str]:
    scored = [(one.accuracy.value, task) for task in tasks for one in task.results if one.accuracy]
    if scored:
        accuracies, baselines = (
            [score for score, _ in scored],
            [task.mean("majority_accuracy") or 0 for _, task in scored],
        )
        spans = {"accuracy": _span(accuracies), "baseline": _span(baselines)}
        yield say("overall.accuracy", count=len(tasks), **spans)
        if idle := sum(score <= baseline + 1e-9 for score, baseline in zip(accuracies, baselines, strict=True)):
            yield say("overall.no_better", part=idle, count=len(scored))


def _span(fractions: list[float]) -> str:
    return "–".join(dict.fromkeys(f"{numbers.percent(end)}%" for end in (min(fractions), max(fractions))))


def _overall_accuracy(comparisons: list[Comparison], say: Wording) -> Iterator[str]:
    gaps = [(abs(one.difference.value), one) for one in comparisons if one.difference]
    if not gaps:
        return
    gap, widest = max(gaps, key=lambda pair: pair[0])
    names = {"first": widest.first.label, "second": widest.second.label, "problem": widest.task.name}
    yield say("overall.widest", gap=numbers.percent(gap), **names) if gap else say("overall.identical")
    verdicts = Counter(one.accuracy_verdict for _, one in gaps if one.accuracy_verdict != "too_few")
    if verdicts:
        outcomes = [say(f"overall.{verdict}", count=count) for verdict, count in verdicts.most_common()]
        yield say("overall.verdicts", count=verdicts.total(), outcomes=say.series(outcomes))


def _overall_speed(members: list[Comparison], say: Wording) -> Iterator[str]:
    names = {"first": members[0].first.label, "second": members[0].second.label}
    ratios = [one.log_ratio.value for one in members if one.log_ratio and not one.obstacles]
    if not ratios:
        if because := why_unranked(members, say):
            yield say("overall.unranked", because=because, **names)
        return
    if fmean(ratios) < 0:
        names, ratios = {"first": names["second"], "second": names["first"]}, [-ratio for ratio in ratios]
    ends = {"low": numbers.factor(min(ratios)), "high": numbers.factor(max(ratios))}
    yield say("overall.speed", count=len(ratios), ratio=numbers.factor(fmean(ratios)), **names, **ends)
