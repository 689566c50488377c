"""`svmbench verify`: check a report against its trial table, and the table against fresh runs."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import track

from svmbench.errors import InputError
from svmbench.trial import Trial

MOST_LINES = 20  # of one kind


@dataclass
class Reruns:
    held: int = 0
    differing: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    if not args.time_limit > 0:
        raise InputError(f"--time-limit must be seconds above 0, not {args.time_limit:g}.")
    from svmbench.report.audit import audit

    found = audit(args.folder)
    _show("Altered", found.altered)
    if not found.altered:
        print(f"The text and tables agree with the {len(found.trials)} trials in trials.csv.", flush=True)
    _show("Absent, so not checked", [", ".join(found.absent)] if found.absent else [])
    _show("Not written by svmbench, so not checked", found.unchecked)

    reruns = _rerun(found.trials, args)
    _show("Differs", reruns.differing)
    _show("Not rerun", [f"{count} of the trials: {reason}." for reason, count in reruns.skipped.items()])
    tally = f"{reruns.held} of {len(found.trials)} trials were rerun with the same accuracies and objectives"
    if found.altered or reruns.differing:
        print(f"FAILED: the report does not hold. {tally}.")
        return 1
    if not reruns.held:
        raise InputError("Not verified: no trial could be rerun. The lines above say why, and what to add.")
    print(f"{'Partly verified' if reruns.skipped else 'Verified'}: {tally}. Times are not checked.")
    return 0


def _rerun(trials: Sequence[Trial], args: argparse.Namespace) -> Reruns:
    from svmbench.report import reruns
    from svmbench.report.study import group, tag
    from svmbench.runner import replay

    outcome, folders = Reruns(), [args.data_dir, args.folder]
    by_obstacle = group(trials, lambda trial: reruns.obstacle(trial, args.solver, folders))
    outcome.skipped.update({obstacle: len(members) for obstacle, members in by_obstacle.items() if obstacle})
    wanted = by_obstacle.get(None, [])
    fresh = replay([reruns.settings(trial, folders, args.time_limit) for trial in wanted], custom_target=args.solver)
    console = Console(stderr=True)
    progress = {"console": console, "transient": True, "disable": not console.is_terminal}
    for recorded, rerun in track(zip(wanted, fresh, strict=True), "Rerunning", len(wanted), **progress):  # type: ignore[arg-type]
        name = f"{tag(recorded, 'label')} on {tag(recorded, 'data_name')}, seed {recorded.params['seed']}"
        if rerun.status == "timeout":
            outcome.skipped[f"they need more than --time-limit {args.time_limit:g}"] += 1
        elif rerun.status == "failed":
            outcome.skipped[f"they fail here: {tag(rerun, 'message').rstrip('.')}"] += 1
        elif differences := "; ".join(reruns.discrepancies(recorded, rerun)):
            outcome.differing.append(f"{name}: {differences}.")
        else:
            outcome.held += 1
    return outcome


def _show(heading: str, lines: Sequence[str]) -> None:
    for line in lines[:MOST_LINES]:
        # The folder's text must not drive the terminal.
        print(f"{heading}: {''.join(letter if letter.isprintable() else ' ' for letter in line[:500])}", flush=True)
    if len(lines) > MOST_LINES:
        print(f"{heading}: {len(lines) - MOST_LINES} more.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="svmbench verify",
        description="Check that a report's numbers follow from its trials, and rerun the trials. Exits 1 if not.",
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the report's folder")
    add("--solver", metavar="MODULE.CLASS", help="run this class of the current folder for the author's own solver")
    add("--data-dir", type=Path, default=Path(), metavar="DIR", help="where data files are (default: here, then DIR)")
    add("--time-limit", type=float, default=600.0, metavar="SECONDS", help="for each fit (default: 600)")
    return parser
