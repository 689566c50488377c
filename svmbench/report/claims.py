"""The claims of the lab report on SMO and gradient descent, each set beside what was measured."""

from dataclasses import dataclass
from statistics import median

from svmbench.report import numbers
from svmbench.report.analysis import Analysis
from svmbench.report.caveats import excess_sentence
from svmbench.report.comparison import FAIR_PAIR, LAB_PAIR, Comparison
from svmbench.report.findings import margin_text, speed_sentence, why_unranked, with_interval
from svmbench.report.study import Result, Task, solved, tag
from svmbench.report.table import Table
from svmbench.report.wording import Wording

CLAIMED_ACCURACY = 0.95
LAB_SIZES = {"n_train": 7000, "n_test": 3000, "n_features": 20}
OUTCOMES = {"equivalent": "holds", "slightly_different": "holds", "different": "fails"}


@dataclass(frozen=True)
class Claim:
    name: str
    measured: str
    verdict: str  # holds, fails, inconclusive, unequal or too_few
    reason: str


def lab_task(analysis: Analysis) -> Task | None:
    """The task on which both of the lab's methods ran: in its own experiment, or on its kind of data."""
    candidates = [task for task in analysis.tasks if all(map(task.find, LAB_PAIR))]
    own = [
        task for task in candidates if task.settings["data"] == "random" or tag(task.runs[0], "study") == "lab_report"
    ]
    return max(own, key=_is_labs_setting, default=None)


def _is_labs_setting(task: Task) -> bool:
    sized = all(abs((task.mean(name) or 0) - size) < 2 for name, size in LAB_SIZES.items())
    return sized and task.settings["data"] == "random" and task.settings.get("C") == "0.5"


def judge_claims(analysis: Analysis, say: Wording) -> list[Claim]:
    task = lab_task(analysis)
    if task is None:
        return []
    results = [result for solver in LAB_PAIR if (result := task.find(solver))]
    claims = [_accuracy_claim(result, analysis.margin, say) for result in results]
    pairs = {
        name: comparison
        for name, solvers in (("lab", LAB_PAIR), ("fair", FAIR_PAIR))
        for comparison in analysis.comparisons
        if comparison.task is task and {comparison.first.solver, comparison.second.solver} == set(solvers)
    }
    claims += [_speed_claim(f"speed_{name}", pair, say) for name, pair in pairs.items() if pair.log_ratio]
    claims += [
        _equality_claim(f"equal_{name}", pair, analysis.margin, say) for name, pair in pairs.items() if pair.difference
    ]
    return claims


def _accuracy_claim(result: Result, margin: float, say: Wording) -> Claim:
    if result.accuracy is None:
        return Claim(result.solver, "", "too_few", say("finding.no_model"))
    low, high = CLAIMED_ACCURACY - margin, CLAIMED_ACCURACY + margin
    if (interval := result.accuracy.interval) is None:
        verdict = "too_few"
    elif low <= interval[0] and interval[1] <= high:
        verdict = "holds"
    else:
        verdict = "fails" if interval[1] < low or interval[0] > high else "inconclusive"
    reason = [say(f"reason.accuracy_{verdict}", low=f"{100 * low:g}", high=f"{100 * high:g}")]
    if not any(map(solved, result.scored)):
        steps = round(result.summary("iterations", median) or 0)
        reason += [say("reason.stopped_early", count=steps), excess_sentence(result.scored, say)]
    return Claim(result.solver, with_interval(result.accuracy, say), verdict, say.paragraph(reason))


def _speed_claim(name: str, pair: Comparison, say: Wording) -> Claim:
    assert pair.log_ratio
    times = [
        f"{one.label} {numbers.duration(one.log_seconds.value)}" for one in (pair.first, pair.second) if one.log_seconds
    ]
    smo_ahead = (pair.log_ratio.value > 0) == pair.first.solver.startswith("smo")
    verdict = pair.speed_verdict if pair.speed_verdict != "different" else "holds" if smo_ahead else "fails"
    if not pair.obstacles:
        return Claim(name, say.clauses(times), verdict, speed_sentence(pair, say))
    reason = say.paragraph([say(f"reason.order_{verdict}"), say("reason.unequal", because=why_unranked([pair], say))])
    return Claim(name, say.clauses(times), "fails" if verdict == "fails" else "unequal", reason)


def _equality_claim(name: str, pair: Comparison, margin: float, say: Wording) -> Claim:
    measured = say(
        "reason.difference",
        first=pair.first.label,
        second=pair.second.label,
        difference=numbers.value(pair.difference, numbers.points),
        interval=numbers.interval(pair.difference, numbers.points),
    )
    verdict = OUTCOMES.get(pair.accuracy_verdict, pair.accuracy_verdict)
    interval = pair.difference and pair.difference.interval
    if verdict == "fails" and interval and min(map(abs, interval)) <= margin:
        verdict = "inconclusive"  # they differ, but perhaps by less than the margin
    p = numbers.p_value(pair.p_equivalent)
    reason = say(f"reason.equal_{verdict}", margin=margin_text(margin, say), p=p if p.startswith("<") else f"= {p}")
    return Claim(name, measured.strip(), verdict, reason)


def claims_table(claims: list[Claim], analysis: Analysis, say: Wording) -> Table:
    records = (
        {
            "claim": say(f"claim.{claim.name}"),
            "measured": claim.measured,
            "verdict": say(f"claim_verdict.{claim.verdict}"),
            "reason": claim.reason,
        }
        for claim in claims
    )
    task = lab_task(analysis)
    elsewhere = task is not None and not _is_labs_setting(task)
    return Table.of("claims", records, say, say.paragraph([say("note.claims"), say("note.other_setting") * elsewhere]))


def claims_summary(claims: list[Claim], say: Wording) -> str:
    return say.paragraph(
        say(f"claim_summary.{verdict}", claims=say.clauses(named), count=len(named))
        for verdict in ("holds", "fails", "unequal", "inconclusive", "too_few")
        if (named := [say(f"claim_short.{claim.name}") for claim in claims if claim.verdict == verdict])
    )
