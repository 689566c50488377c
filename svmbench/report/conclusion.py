"""The conclusion: first what limits the comparison, then its outcome, task by task or counted over many tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from svmbench.report import caveats, findings, numbers, overall
from svmbench.report.analysis import MOST_SWEEPS, Analysis
from svmbench.report.comparison import Comparison
from svmbench.report.study import Result, Task, group, solved
from svmbench.report.trends import sweep_findings
from svmbench.report.wording import Wording


def conclude(analysis: Analysis, say: Wording) -> list[tuple[str, str]]:
    """Paragraphs, each with the name of its task if it has one."""
    general = [_standing(analysis, say), caveats.sample_sizes(analysis, say), caveats.overlaps(analysis, say)]
    paragraphs = [("", say.paragraph(sentences)) for sentences in general]
    for task in analysis.discussed:
        comparisons = analysis.within(task)
        parts = [
            findings.separation(task, say),
            _accuracy(task, comparisons, analysis.margin, say),
            _speed(task, comparisons, say),
        ]
        texts = [say.paragraph(sentences) for sentences in parts]
        paragraphs += [(task.name, say.paragraph(texts))] if task.name else [("", text) for text in texts]
    paragraphs += [("", sweep_findings(sweep, say)) for sweep in analysis.sweeps[:MOST_SWEEPS]]
    if (more := len(analysis.sweeps) - MOST_SWEEPS) > 0:
        paragraphs.append(("", say("trend.more", count=more)))
    counted = [
        chain(overall.accuracy(analysis, say), overall.verdicts(analysis, say)),
        overall.speed_summary(analysis, say),
    ]
    paragraphs += [("", say.paragraph(sentences)) for sentences in counted]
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

    def with_share(label: str) -> str:
        runs = [run for result in analysis.by_label[label] for run in result.runs]
        part = sum(not solved(run) for run in runs)
        return say("standing.share" if part < len(runs) else "standing.all", solver=label, part=part, count=len(runs))

    others = [label for label, results in analysis.by_label.items() if any(one.other_problem for one in results)]
    if others and len(others) < len(analysis.by_label):
        yield say("standing.other_problem", solvers=say.series(others), count=len(others))
    states = group(analysis.by_label, lambda label: state(analysis.by_label[label]))
    if list(states) == ["converged"]:
        yield from caveats.convergence(analysis, say)
        states = {}
    for name in ("converged", "inexact", "unchecked"):
        if labels := states.get(name):
            yield say(f"standing.{name}", solvers=say.series(labels))
    for name in ("unconverged", "not_separated", "failed"):
        if labels := states.get(name):
            yield say(f"standing.{name}", solvers=say.series([with_share(label) for label in labels]))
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
            points=numbers.span(gaps),
            margin=findings.margin_text(margin, say),
        )
    if idle := [result.label for result in scores if findings.no_better_than_baseline(result)]:
        yield say("outcome.no_better", solvers=say.series(idle))


def _relation(comparison: Comparison) -> str:
    assert comparison.difference
    if comparison.accuracy_verdict == "different":
        return "higher" if comparison.difference.value > 0 else "lower"
    if comparison.accuracy_verdict == "too_few":
        return "untested" if comparison.difference.value else "identical"
    return "inconclusive" if comparison.accuracy_verdict == "inconclusive" else "equivalent"


def _speed(task: Task, comparisons: Sequence[Comparison], say: Wording) -> Iterator[str]:
    fair = [comparison for comparison in comparisons if comparison.log_ratio and not comparison.obstacles]
    if not fair:
        yield findings.times(task.results, comparisons, say)
        return
    clauses = []
    for comparison in fair[: findings.MOST_SENTENCES]:
        assert comparison.log_ratio
        faster, slower, advantage = comparison.ranked(comparison.log_ratio)
        names = {"faster": findings.timed_name(faster, say), "slower": findings.timed_name(slower, say)}
        clauses.append(say(f"outcome.speed_{comparison.speed_verdict}", ratio=numbers.factor(advantage.value), **names))
    yield say("outcome.speed", clauses=say.clauses(clauses))
    ranked = {result for comparison in fair for result in (comparison.first, comparison.second)}
    if (own := task.find("custom")) and own not in ranked:
        yield findings.times([own], [one for one in comparisons if one.second in ranked], say)
