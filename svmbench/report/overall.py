"""Sentences on tasks too many to discuss. Each task is compared on its own, and only the outcomes are counted."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from svmbench.report import findings, numbers
from svmbench.report.analysis import Analysis
from svmbench.report.comparison import Comparison
from svmbench.report.study import group
from svmbench.report.wording import Wording

MOST_PAIRS = 12


def _comparisons(analysis: Analysis) -> list[Comparison]:
    return [comparison for task in analysis.summarised for comparison in analysis.within(task)]


def accuracy(analysis: Analysis, say: Wording) -> Iterator[str]:
    def span(metric: str) -> str:
        return numbers.span([fmean(result.values(metric)) for result in scored])

    if scored := [result for task in analysis.summarised for result in task.results if result.scored]:
        count = len(analysis.summarised)
        yield say("overall.accuracy", count=count, accuracy=span("accuracy"), baseline=span("majority_accuracy"))
        if idle := sum(map(findings.no_better_than_baseline, scored)):
            yield say("overall.no_better", count=idle, total=len(scored))


def time_range(analysis: Analysis, say: Wording) -> str:
    """Over all tasks, discussed or not."""
    times = [
        (result.log_seconds.value, ", ".join(filter(None, [result.label, task.name])))
        for task, result in analysis.results
        if result.log_seconds
    ]
    if not times:
        return say("overall.no_times")
    (low, shortest), (high, longest) = min(times), max(times)
    ends = {"low": numbers.duration(low), "high": numbers.duration(high)}
    unfinished = not all(result.solved for _, result in analysis.results if result.timed)
    sentence = say("overall.time_range", count=len(times), shortest=shortest, longest=longest, **ends)
    return say.paragraph([sentence, say("overall.mind_status") * unfinished])


def widest_difference(analysis: Analysis, say: Wording) -> Iterator[str]:
    if gaps := [(abs(one.difference.value), one) for one in _comparisons(analysis) if one.difference]:
        gap, widest = max(gaps, key=lambda pair: pair[0])
        names = {"first": widest.first.label, "second": widest.second.label, "problem": widest.task.name}
        yield say("overall.widest", gap=numbers.percent(gap), **names) if gap else say("overall.identical")


def verdicts(analysis: Analysis, say: Wording) -> Iterator[str]:
    counts = Counter(one.accuracy_verdict for one in _comparisons(analysis) if one.accuracy_verdict != "too_few")
    if not counts:
        yield from widest_difference(analysis, say)
        return
    outcomes = [say(f"overall.{verdict}", count=count) for verdict, count in counts.most_common()]
    margin = findings.margin_text(analysis.margin, say)
    yield say("overall.verdicts", count=counts.total(), outcomes=say("join.comma").join(outcomes), margin=margin)


def _pairs(analysis: Analysis) -> list[list[Comparison]]:
    """The comparisons of each two solvers, those that can be ranked most often first.

    Two that are set against each other only where few solvers ran are left out, as that is not all they both solved.
    """

    def in_full(members: list[Comparison]) -> bool:
        labels = {members[0].first.label, members[0].second.label}
        return len(members) == sum(labels <= present for present in rosters)

    rosters = [{result.label for result in task.results if result.timed} for task in analysis.summarised]
    timed = (comparison for comparison in _comparisons(analysis) if comparison.log_ratio)
    pairs = group(timed, lambda comparison: (comparison.first.label, comparison.second.label)).values()
    ranked = sorted(pairs, key=lambda members: -sum(not one.obstacles for one in members))
    return [one for one in ranked if one[0].first.label == ranked[0][0].first.label or in_full(one)][:MOST_PAIRS]


def speeds(analysis: Analysis, say: Wording) -> Iterator[str]:
    for members in _pairs(analysis):
        if ratios := _ratios(members, say):
            yield say("overall.speed", **ratios)
        else:
            because = findings.why_unranked(members, say)
            yield say("overall.unranked", first=members[0].first.label, second=members[0].second.label, because=because)


def speed_summary(analysis: Analysis, say: Wording) -> Iterator[str]:
    """Only the pairs of the solver that was compared most."""
    pairs = _pairs(analysis)
    leading = (members for members in pairs if members[0].first.label == pairs[0][0].first.label)
    if clauses := [say("overall.speed_clause", **ratios) for members in leading if (ratios := _ratios(members, say))]:
        yield say("overall.speed_summary", clauses=say.clauses(clauses))


def _ratios(members: list[Comparison], say: Wording) -> dict[str, object]:
    """The words and numbers for a sentence on the problems that both solved; nothing if there are none."""
    fair = [comparison for comparison in members if not comparison.obstacles]
    logs = [comparison.log_ratio.value for comparison in fair if comparison.log_ratio]
    if not logs:
        return {}
    sides = [[one.first for one in fair], [one.second for one in fair]]
    if fmean(logs) < 0:
        sides, logs = sides[::-1], [-log for log in logs]
    first, second = (findings.timed_name(min(side, key=lambda result: result.converged), say) for side in sides)
    ratios = {name: numbers.factor(reduce(logs)) for name, reduce in (("ratio", fmean), ("low", min), ("high", max))}
    return {"first": first, "second": second, "count": len(logs), **ratios}
