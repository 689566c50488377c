"""The tables that end a command."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from statistics import fmean, geometric_mean, median, stdev

from svmbench.cli.layout import Rows
from svmbench.runner.job import GROUPS, REPLICATES, digest
from svmbench.runner.outcome import Outcome
from svmbench.runner.schema import TRIAL

MOST_ROWS = 100
DATA = ("data", "split")
PROBLEM = (*DATA, "scale", "kernel", "C", "class_weight")
Group = list[Outcome]


def summary(outcomes: Sequence[Outcome]) -> Iterator[Rows | str]:
    """One row for each configuration: means with their standard deviations, and the worst gap and violation."""
    groups = _grouped(outcomes, lambda outcome: outcome.job.configuration)
    jobs = [group[0].job for group in groups]
    labels_tell = len({job.label for job in jobs}) >= len({digest(job.solver) for job in jobs})
    settings = _settings(groups, {*PROBLEM, *TRIAL, *([] if labels_tell else ["solver"])})
    rows = [
        {
            "solver": group[0].job.label,
            "settings": setting,
            "trials": str(len(group)),
            "accuracy %": _spread([100 * value for value in _values(group, "accuracy")], ".2f"),
            "cv %": _spread([100 * value for value in _values(group, "cv_accuracy")], ".2f"),
            "fit time": _times(group),
            "gap": _worst(_values(group, "rel_gap") or _values(group, "suboptimality")),
            "KKT": _worst(_values(group, "kkt_violation")),
            "status": _statuses(group),
        }
        for group, setting in zip(groups[:MOST_ROWS], settings, strict=False)
    ]
    yield Rows(rows)
    if len(groups) > MOST_ROWS:
        yield f"... and {len(groups) - MOST_ROWS:,} more configurations, all in the store."
    yield from _other_problems(groups)
    yield from _chosen_by_validation(groups, settings)


def ratios(outcomes: Sequence[Outcome]) -> Iterator[Rows | str]:
    """Median fit times on each case, and how many times faster each is than the fastest peer there."""
    rows, leads = [], []
    problems = _grouped(outcomes, lambda outcome: (outcome.job.tags["case"], *_params(outcome, PROBLEM).items()))
    for problem, name in zip(problems, _settings(problems, PROBLEM), strict=True):
        groups = _grouped(problem, lambda outcome: outcome.job.configuration)
        peers = [group for group in groups if group[0].job.is_peer and _values(group, "fit_seconds")]
        pace = min(peers, key=_median_time, default=None)
        rows += [{"case": name if group is groups[0] else ""} | _ratio_row(group, pace) for group in groups]
        ours = [group for group in groups if not group[0].job.is_peer and _statuses(group) == "converged"]
        if pace and ours:
            leads.append(_median_time(pace) / min(map(_median_time, ours)))
    yield Rows(rows)
    yield "ratio: the fastest peer's median time over this one's. above: the relative excess over the optimum."
    if leads:
        yield (
            f"Our fastest converged solver against the fastest peer: geometric mean {geometric_mean(leads):.2f}x, "
            f"lowest {min(leads):.2f}x, over {len(leads)} of the cases."
        )
    yield from _other_problems(_grouped(outcomes, lambda outcome: outcome.job.configuration))


def _ratio_row(group: Group, pace: Group | None) -> dict[str, str]:
    row = {"solver": group[0].job.label, "fit time": "", "ratio": ""}
    if _values(group, "fit_seconds"):
        row["fit time"] = (">" if _was_stopped(group) else "") + _duration(_median_time(group))
        if pace:
            bound = {(True, False): "<", (False, True): ">"}.get((_was_stopped(group), _was_stopped(pace)), "")
            row["ratio"] = f"{bound}{_figures(_median_time(pace) / _median_time(group))}x"
    predictions = _values(group, "predict_seconds")
    return row | {
        "predict": _duration(median(predictions)) if predictions else "",
        "above": _worst(_values(group, "suboptimality")),
        "status": _statuses(group),
    }


def _grouped(outcomes: Iterable[Outcome], key: Callable[[Outcome], Hashable]) -> list[Group]:
    groups: dict[Hashable, Group] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome), []).append(outcome)
    return list(groups.values())


def _settings(groups: list[Group], sections: Collection[str]) -> list[str]:
    """What sets each group apart: its case, and those of its params that vary within the case."""
    words = {}
    for case in _grouped((group[0] for group in groups), lambda outcome: outcome.job.tags["case"]):
        params = [_params(outcome, sections) for outcome in case]
        kinds = Counter(key for key, _ in {item for each in params for item in each.items()})
        for outcome, own in zip(case, params, strict=True):
            varying = [f"{key.rpartition('.')[2]}={value}" for key, value in own.items() if kinds[key] > 1]
            words[id(outcome)] = " ".join([outcome.job.tags["case"], *varying]).strip()
    return [words[id(group[0])] for group in groups]


def _params(outcome: Outcome, sections: Collection[str]) -> dict[str, str]:
    """The params in these sections, with the ones left null, so that null and a number count as different."""
    job = outcome.job
    unset = [f"{group}.{key}" for group in ("kernel", "data") for key in getattr(job, group) if key != "name"]
    params = dict.fromkeys([*GROUPS, *unset, *TRIAL], "null") | job.params
    return {key: text for key, text in params.items() if key.partition(".")[0] in sections and key not in REPLICATES}


def _other_problems(groups: list[Group]) -> Iterator[str]:
    lines = {}
    for outcome in (group[0] for group in groups):
        label, effective_C = outcome.job.label, outcome.trial.metrics.get("effective_C")
        if difference := outcome.trial.tags.get("svmbench.other_problem"):
            lines[label] = f"{label} solves another problem: {difference}."
        if effective_C is not None:
            lines[label] = (
                f"{label} solves another problem, with C={effective_C:.3g} for each point; its gap is to that."
            )
    yield from lines.values()


def _chosen_by_validation(groups: list[Group], settings: list[str]) -> Iterator[str]:
    """Each split makes its own choice, since its test rows may be among the training rows of another."""
    setting_of = {group[0].job.configuration: setting for group, setting in zip(groups, settings, strict=True)}
    scored = [outcome for group in groups for outcome in group if "cv_accuracy" in outcome.trial.metrics]
    for rivals in _grouped(scored, lambda each: (each.job.solver["name"], *_params(each, DATA).items())):
        splits = _grouped(rivals, lambda outcome: (outcome.job.seed, outcome.job.fold))
        if len(rivals) > len(splits):
            winners = [max(split, key=lambda outcome: outcome.trial.metrics["cv_accuracy"]) for split in splits]
            names = Counter(f"{each.job.label} {setting_of[each.job.configuration]}".strip() for each in winners)
            chosen = "; ".join(f"{name} ({count} of {len(splits)} splits)" for name, count in names.most_common(3))
            accuracy = fmean(_values(winners, "accuracy"))
            yield f"Cross-validation chose {chosen}. Its choices score {accuracy:.2%} on the test parts."


def _values(group: Group, metric: str) -> list[float]:
    return [outcome.trial.metrics[metric] for outcome in group if metric in outcome.trial.metrics]


def _median_time(group: Group) -> float:
    return median(_values(group, "fit_seconds"))


def _was_stopped(group: Group) -> bool:
    return any(outcome.trial.status == "timeout" for outcome in group)


def _statuses(group: Group) -> str:
    counts = Counter(outcome.verdict for outcome in group)
    return ", ".join(status if len(counts) == 1 else f"{count} {status}" for status, count in counts.most_common())


def _spread(values: list[float], form: str) -> str:
    if not values:
        return ""
    return format(fmean(values), form) + (f" ± {stdev(values):{form}}" if len(values) > 1 else "")


def _times(group: Group) -> str:
    seconds = _values(group, "fit_seconds")
    if not seconds:
        return ""
    factor, unit = _unit(fmean(seconds))
    return f"{_spread([value * factor for value in seconds], _form(fmean(seconds) * factor))} {unit}"


def _duration(seconds: float) -> str:
    factor, unit = _unit(seconds)
    return f"{_figures(seconds * factor)} {unit}"


def _unit(seconds: float) -> tuple[float, str]:
    return (1e3, "ms") if seconds < 1 else (1.0, "s")


def _form(value: float) -> str:
    """About three figures, without an exponent."""
    return f".{sum(value < bound for bound in (100, 10, 0.1, 0.01))}f"


def _figures(value: float) -> str:
    return format(value, _form(value))


def _worst(values: list[float]) -> str:
    return f"{max(values):.0e}".replace("e-0", "e-").replace("e+0", "e").replace("0e0", "0") if values else ""
