"""The conclusion: first what limits the comparison, then its outcome, task by task or counted over many tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from svmbench.report import caveats, findings, numbers
from svmbench.report.analysis import Analysis
from svmbench.report.comparison import Comparison
from svmbench.report.study import Result, Task, group
from svmbench.report.trends import sweep_findings
from svmbench.report.wording import Wording

MOST_SWEEPS = 6
MOST_PAIRS = 12


def conclude(analysis: Analysis, say: Wording) -> list[tuple[str, str]]:
    """Paragraphs, each with the name of its task if it has one."""
    general = [_standing(analysis, say), caveats.sample_sizes(analysis, say), caveats.overlaps(analysis, say)]
    paragraphs = [("", say.paragraph(sentences)) for sentences in general]
    for task in analysis.discussed:
        comparisons = analysis.within(task)
        parts = [_accuracy(task, comparisons, analysis.margin, say), _speed(task, comparisons, say)]
        texts = [say.paragraph(sentences) for sentences in parts]
        paragraphs += [(task.name, say.paragraph(texts))] if task.name else [("", text) for text in texts]
    paragraphs += [("", sweep_findings(sweep, say)) for sweep in analysis.sweeps[:MOST_SWEEPS]]
    paragraphs += [("", say.paragraph(sentences)) for sentences in _overall(analysis, say)]
    return [(name, text) for name, text in paragraphs if text]


def _standing(analysis: Analysis, say: Wording) -> Iterator[str]:
    """Which solvers solved the stated problem, and which did not."""

    def state(results: list[Result]) -> str:
        if all(result.solved for result in results):
            return "converged" if all(result.converged for result in results) else "inexact"
        endings = {status for result in results for status in result.statuses}
        if endings <= {"converged", "unchecked", "failed"}:
            return "unchecked" if "unchecked" in endings else "failed"
        return "not_separated" if results[0].is_perceptron else "unconverged"

    others = [label for label, results in analysis.by_label.items() if any(one.other_problem for one in results)]
    if others and len(others) < len(analysis.by_label):
        yield say("standing.other_problem", solvers=say.series(others), count=len(others))
    states = group(analysis.by_label, lambda label: state(analysis.by_label[label]))
    for name in ("converged", "inexact", "unconverged", "not_separated", "unchecked", "failed"):
        if labels := states.get(name):
            yield say(f"standing.{name}", solvers=say.series(labels), count=len(labels))
    yield from caveats.unpaired(analysis, say)


def _accuracy(task: Task, comparisons: Sequence[Comparison], margin: float, say: Wording) -> Iterator[str]:
    scores = {result: result.accuracy for result in task.results if result.accuracy}
    if not scores:
        yield say("finding.no_model")
        return
    # The solver that the others were set against, so that the verdicts below are about the same one.
    appearances = Counter(comparison.first for comparison in comparisons if comparison.difference)
    lead = appearances.most_common(1)[0][0] if appearances else max(scores, key=lambda result: scores[result].value)
    baseline = numbers.percent(task.mean("majority_accuracy"))
    yield say(
        "outcome.accuracy", solver=lead.label, accuracy=findings.with_interval(scores[lead], say), baseline=baseline
    )

    own = [comparison for comparison in comparisons if comparison.first is lead and comparison.difference]
    for relation, members in group(own, _relation).items():
        gaps = [abs(one.difference.value) for one in members if one.difference]
        yield say(
            f"outcome.{relation}",
            others=say.series([one.second.label for one in members]),
            points="–".join(dict.fromkeys(numbers.percent(end(gaps)) for end in (min, max))),
            margin=findings.margin_text(margin, say),
        )
    if idle := [result.label for result in scores if _no_better_than_baseline(result)]:
        yield say("outcome.no_better", solvers=say.series(idle))


def _relation(comparison: Comparison) -> str:
    assert comparison.difference
    if comparison.accuracy_verdict == "different":
        return "higher" if comparison.difference.value > 0 else "lower"
    if comparison.accuracy_verdict == "too_few":
        return "untested" if comparison.difference.value else "identical"
    return "inconclusive" if comparison.accuracy_verdict == "inconclusive" else "equivalent"


def _no_better_than_baseline(result: Result) -> bool:
    return bool(result.accuracy and result.accuracy.value <= (result.summary("majority_accuracy") or 0) + 1e-9)


def _speed(task: Task, comparisons: Sequence[Comparison], say: Wording) -> Iterator[str]:
    fair = [comparison for comparison in comparisons if comparison.log_ratio and not comparison.obstacles]
    if not fair:
        yield findings.times(task.results, say)
        if because := findings.why_unranked(comparisons, say):
            yield say("finding.unranked", because=because)
        return
    clauses = []
    for comparison in fair[: findings.MOST_SENTENCES]:
        assert comparison.log_ratio
        faster, slower, advantage = comparison.ranked(comparison.log_ratio)
        names = {"faster": findings.timed_name(faster, say), "slower": findings.timed_name(slower, say)}
        clauses.append(say(f"outcome.speed_{comparison.speed_verdict}", ratio=numbers.factor(advantage.value), **names))
    yield say("outcome.speed", clauses=say.clauses(clauses))


def _overall(analysis: Analysis, say: Wording) -> Iterator[Iterator[str]]:
    """For tasks too many to discuss: each is compared on its own, and only the outcomes are counted."""
    discussed = analysis.discussed
    tasks = [task for task in analysis.tasks if task not in discussed]
    comparisons = [comparison for task in tasks for comparison in analysis.within(task)]
    yield _overall_accuracy(tasks, comparisons, say)
    pairs = list(group(comparisons, lambda comparison: (comparison.first.label, comparison.second.label)).values())
    yield (sentence for members in pairs[:MOST_PAIRS] for sentence in _overall_speed(members, say))


def _overall_accuracy(tasks: list[Task], comparisons: list[Comparison], say: Wording) -> Iterator[str]:
    def span(metric: str) -> str:
        means = [fmean(result.values(metric)) for result in scored]
        return "–".join(dict.fromkeys(f"{numbers.percent(end(means))}%" for end in (min, max)))

    if not (scored := [result for task in tasks for result in task.results if result.scored]):
        return
    yield say("overall.accuracy", count=len(tasks), accuracy=span("accuracy"), baseline=span("majority_accuracy"))
    if idle := sum(map(_no_better_than_baseline, scored)):
        yield say("overall.no_better", count=idle, total=len(scored))
    if not (gaps := [(abs(one.difference.value), one) for one in comparisons if one.difference]):
        return
    gap, widest = max(gaps, key=lambda pair: pair[0])
    names = {"first": widest.first.label, "second": widest.second.label, "problem": widest.task.name}
    yield say("overall.widest", gap=numbers.percent(gap), **names) if gap else say("overall.identical")
    if verdicts := Counter(one.accuracy_verdict for _, one in gaps if one.accuracy_verdict != "too_few"):
        outcomes = [say(f"overall.{verdict}", count=count) for verdict, count in verdicts.most_common()]
        yield say("overall.verdicts", count=verdicts.total(), outcomes=say("join.comma").join(outcomes))


def _overall_speed(members: list[Comparison], say: Wording) -> Iterator[str]:
    fair = [comparison for comparison in members if not comparison.obstacles]
    ratios = [comparison.log_ratio.value for comparison in fair if comparison.log_ratio]
    if not ratios:
        if because := findings.why_unranked(members, say):
            yield say("overall.unranked", first=members[0].first.label, second=members[0].second.label, because=because)
        return
    sides = [[one.first for one in fair], [one.second for one in fair]]
    if fmean(ratios) < 0:
        sides, ratios = sides[::-1], [-ratio for ratio in ratios]
    first, second = (findings.timed_name(min(side, key=lambda result: result.converged), say) for side in sides)
    ends = {"low": numbers.factor(min(ratios)), "high": numbers.factor(max(ratios))}
    yield say(
        "overall.speed", count=len(ratios), ratio=numbers.factor(fmean(ratios)), first=first, second=second, **ends
    )
