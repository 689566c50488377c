"""What a reader must know before any comparison: other problems, runs that did not converge, too few seeds."""

from collections import Counter
from collections.abc import Iterator

from svmbench.report import numbers
from svmbench.report.analysis import Analysis
from svmbench.report.setting import overlap_notes
from svmbench.report.statistics import MIN_SAMPLES
from svmbench.report.study import UNCHECKED, Result, ending, group, position
from svmbench.report.tables import status_text
from svmbench.report.wording import Wording
from svmbench.trial import Trial


def caveats(analysis: Analysis, say: Wording) -> list[str]:
    """Paragraphs, the most serious first."""
    parts = (_other_problems, _convergence, _sample_sizes, overlap_notes)
    return [paragraph for part in parts if (paragraph := say.paragraph(dict.fromkeys(part(analysis, say))))]


def _other_problems(analysis: Analysis, say: Wording) -> Iterator[str]:
    perceptrons = [label for label, results in analysis.by_label.items() if results[0].is_perceptron]
    if perceptrons and len(perceptrons) < len(analysis.by_label):
        yield say("caveat.perceptron", solvers=say.series(perceptrons), count=len(perceptrons))
    special = [pair for pair in analysis.results if pair[1].other_problem and not pair[1].is_perceptron]
    for label, [(task, result), *others] in group(special, lambda pair: pair[1].label).items():
        how = say.translate("other_problem", result.other_problem)
        yield say("caveat.other_problem", solver=label, how=how)
        if result.own_C and not others and any(not one.other_problem for one in task.results):
            stated = float(task.settings["C"])
            ratio = numbers.significant(max(stated / result.own_C, result.own_C / stated))
            yield say("caveat.own_C", own=numbers.scientific(result.own_C, 3), stated=f"{stated:g}", ratio=ratio)
    paired = {one.label for comparison in analysis.comparisons for one in (comparison.first, comparison.second)}
    alone = [label for label, results in analysis.by_label.items() if label not in paired and results[0].timed]
    if alone and len(analysis.by_label) > 1 and (paired or len(alone) > 1):
        yield say("caveat.unpaired", solvers=say.series(alone), count=len(alone))
    if any("other_machine" in comparison.obstacles for comparison in analysis.comparisons):
        yield say("caveat.other_machine")


def _convergence(analysis: Analysis, say: Wording) -> Iterator[str]:
    sound = [label for label, results in analysis.by_label.items() if all(result.converged for result in results)]
    if len(sound) == len(analysis.by_label):
        yield say("caveat.all_converged", count=sum(len(task.runs) for task in analysis.tasks))
        return
    for label, results in analysis.by_label.items():
        yield say.paragraph(_shortfall(label, results, say))
    if sound:
        yield say("caveat.rest_converged", solvers=say.series(sound))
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
    if short := [run for run in runs if run.status not in ("converged", "failed")]:
        endings = status_text(Counter(run.status for run in short), say)
        key = "not_separated" if results[0].is_perceptron else "unconverged"
        yield say(f"caveat.{key}", solver=label, share=share(short), endings=endings)
        if excess := [run.metrics["suboptimality"] for run in short if "suboptimality" in run.metrics]:
            yield excess_sentence(max(excess), len(excess), say) * (not results[0].is_perceptron)


def excess_sentence(suboptimality: float, count: int, say: Wording) -> str:
    """How far above the optimum an objective ended, as a percentage or, when that would be unreadable, a multiple."""
    worst = say("caveat.at_worst") * (count > 1)
    if suboptimality >= 1:
        return say("caveat.times_optimum", worst=worst, ratio=numbers.significant(1 + suboptimality, 2))
    return say("caveat.above_optimum", worst=worst, share=numbers.significant(100 * max(suboptimality, 0), 2))


def _sample_sizes(analysis: Analysis, say: Wording) -> Iterator[str]:
    scored = [result for _, result in analysis.results if result.accuracy]
    unsure = [result for result in scored if result.accuracy and result.accuracy.interval is None]
    few = [result for result in unsure if len(result.scored) < MIN_SAMPLES]
    if few and len(few) == len(scored):
        yield say("caveat.too_few", count=max(len({position(run) for run in result.scored}) for result in few))
    elif few:
        yield say("caveat.some_too_few", solvers=say.series(list(dict.fromkeys(result.label for result in few))))
    if len(unsure) > len(few):
        yield say("caveat.one_split")
