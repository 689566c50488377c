"""What a reader must know before any comparison: other problems, runs that did not converge, too few seeds."""

from collections import Counter
from collections.abc import Iterator

from svmbench.report import numbers
from svmbench.report.analysis import Analysis
from svmbench.report.statistics import MIN_SAMPLES
from svmbench.report.study import UNCHECKED, Result, ending, group, solved, tag
from svmbench.report.tables import status_text
from svmbench.report.wording import Wording
from svmbench.trial import Trial


def other_problems(analysis: Analysis, say: Wording) -> Iterator[str]:
    perceptrons = [label for label, results in analysis.by_label.items() if results[0].is_perceptron]
    if perceptrons and len(perceptrons) < len(analysis.by_label):
        yield say("caveat.perceptron", solvers=say.series(perceptrons), count=len(perceptrons))
    special = [pair for pair in analysis.results if pair[1].other_problem and not pair[1].is_perceptron]
    for label, [(task, result), *others] in group(special, lambda pair: pair[1].label).items():
        yield say("caveat.other_problem", solver=label, how=say.translate("other_problem", result.other_problem))
        if result.own_C and not others and "C" in task.settings:
            stated = float(task.settings["C"])
            ratio = numbers.significant(max(stated / result.own_C, result.own_C / stated))
            yield say("caveat.own_C", own=numbers.power(result.own_C, 3), stated=f"{stated:g}", ratio=ratio)
    if any("other_machine" in comparison.obstacles for comparison in analysis.comparisons):
        yield say("caveat.other_machine")


def unpaired(analysis: Analysis, say: Wording) -> Iterator[str]:
    paired = {one.label for comparison in analysis.comparisons for one in (comparison.first, comparison.second)}
    timed = [label for label, results in analysis.by_label.items() if any(result.timed for result in results)]
    if len(timed) > 1 and (alone := [label for label in timed if label not in paired]):
        yield say("caveat.unpaired", solvers=say.series(alone), count=len(alone))


def convergence(analysis: Analysis, say: Wording) -> Iterator[str]:
    sound = [label for label, results in analysis.by_label.items() if all(result.converged for result in results)]
    if len(sound) == len(analysis.by_label):
        yield say("caveat.all_converged", count=sum(len(task.runs) for task in analysis.tasks))
        return
    if sound:
        yield say("caveat.rest_converged", solvers=say.series(sound))
    for label, results in analysis.by_label.items():
        yield from _shortfall(label, results, say)
    endings = {status for _, result in analysis.results for status in result.statuses}
    yield from (say(f"caveat.{status}") for status in ("timeout", "failed") if status in endings)


def _shortfall(label: str, results: list[Result], say: Wording) -> Iterator[str]:
    runs = [run for result in results for run in result.runs]

    def share(part: list[Trial]) -> str:
        return say("caveat.all_runs" if len(part) == len(runs) else "caveat.some_runs", part=len(part), count=len(runs))

    if any(ending(run) == UNCHECKED for run in runs):
        yield say("caveat.unchecked", solver=label)
    if failed := [run for run in runs if run.status == "failed"]:
        yield say("caveat.crashed", solver=label, share=share(failed))
    if near := [run for run in runs if run.status == "inexact" and solved(run)]:
        yield say("caveat.near", solver=label, share=share(near))
    if short := [run for run in runs if run.status not in ("converged", "failed") and not solved(run)]:
        endings = status_text(Counter(run.status for run in short), say)
        key = "not_separated" if results[0].is_perceptron else "unconverged"
        yield say(f"caveat.{key}", solver=label, share=share(short), endings=endings)
        if not results[0].is_perceptron:
            yield excess_sentence(short, say)


def excess_sentence(runs: list[Trial], say: Wording) -> str:
    """How far above the optimum the objective ended, as a percentage or, when that would be unreadable, a multiple."""
    excess = [run.metrics["suboptimality"] for run in runs if "suboptimality" in run.metrics]
    if not excess or len(excess) < len(runs):  # a run that left no model may have been the worst
        return ""
    worst = say("caveat.at_worst") * (len(excess) > 1)
    if max(excess) >= 1:
        return say("caveat.times_optimum", worst=worst, ratio=numbers.significant(1 + max(excess), 2))
    return say("caveat.above_optimum", worst=worst, share=numbers.significant(100 * max(*excess, 0), 2))


def sample_sizes(analysis: Analysis, say: Wording) -> Iterator[str]:
    scored = [result for _, result in analysis.results if result.accuracy]
    unsure = [result for result in scored if result.accuracy and result.accuracy.interval is None]
    few = [result for result in unsure if len(result.scored) < MIN_SAMPLES]
    if few and len(few) == len(scored):
        yield say("caveat.too_few", count=max(len(result.scored) for result in few))
    elif few:
        yield say("caveat.some_too_few", solvers=say.series(list(dict.fromkeys(result.label for result in few))))
    if len(unsure) > len(few):
        yield say("caveat.one_split")


def overlaps(analysis: Analysis, say: Wording) -> Iterator[str]:
    affected = [run for task in analysis.tasks for run in task.runs if run.metrics.get("test_overlap")]
    for name, runs in group(affected, lambda run: tag(run, "data_name")).items():
        worst = max(runs, key=lambda run: run.metrics["test_overlap"] / run.metrics["n_test"])
        rows, total = worst.metrics["test_overlap"], worst.metrics["n_test"]
        key = "caveat.overlap" if len({tag(run, "data") for run in runs}) == 1 else "caveat.overlap_at_most"
        yield say(key, data=name, rows=f"{rows:.0f}", total=f"{total:.0f}", share=numbers.percent(rows / total))
