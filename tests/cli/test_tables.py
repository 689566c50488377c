import pytest
from commands import plan

from svmbench.cli import tables
from svmbench.cli.progress import console
from svmbench.runner.outcome import Outcome, amended, blank


def lines(table, words, results, width=200):
    """The table's lines for a command whose trials came out as given, with runs of spaces made one."""
    outcomes = [
        Outcome(job, amended(blank(job), {"primal": 1, **metrics}, {"status": status}))
        for job, (status, metrics) in zip(plan(*words).jobs, results, strict=True)
    ]
    out = console()
    out.width = width
    with out.capture() as drawn:
        out.print(*table(outcomes), sep="\n")
    return [" ".join(line.split()) for line in drawn.get().splitlines()]


def test_a_row_shows_the_spread_the_worst_gap_and_every_status():
    results = [
        ("converged", {"accuracy": 0.94, "fit_seconds": 0.010, "rel_gap": 1e-6}),
        ("converged", {"accuracy": 0.95, "fit_seconds": 0.020, "rel_gap": 2e-5}),
        ("timeout", {"accuracy": 0.96, "fit_seconds": 0.030, "rel_gap": 0.3}),
    ]
    shown = lines(tables.summary, ["seed=1,2,3"], results)
    assert shown[2] == "smo 3 95.00 ± 1.00 20.0 ± 10.0 ms 3e-1 2 converged, 1 timeout"


def test_each_split_chooses_by_its_own_validation_and_never_by_test_accuracy():
    scores = [(0.9, 0.70), (0.6, 0.99), (0.8, 0.99), (0.7, 0.80)]
    results = [("converged", {"cv_accuracy": cv, "accuracy": test}) for cv, test in scores]
    said = lines(tables.summary, ["C=1,2", "seed=1,2", "cv=3"], results)[-1]
    assert "smo C=1 (1 of 2 splits); smo C=2 (1 of 2 splits)" in said and "75.00%" in said


def test_ratios_are_of_medians_to_the_fastest_peer_and_a_stopped_fit_is_a_bound():
    times = {"smo": [1, 2, 90], "gd": [0.1] * 3, "libsvm": [30] * 3, "liblinear": [5, 6, 7]}
    statuses = {"gd": "max_iter", "libsvm": "timeout"}
    results = [(statuses.get(name, "converged"), {"fit_seconds": time}) for name in times for time in times[name]]
    shown = lines(tables.ratios, [f"solver={','.join(times)}", "repeat=range(3)"], results)
    assert shown[2:6] == [
        "smo 2.00 s 3.00x converged",
        "gd 100 ms 60.0x max_iter",
        "libsvm >30.0 s <0.20x timeout",
        "liblinear 6.00 s 1.00x converged",
    ]
    assert "geometric mean 3.00x" in shown[-1]


@pytest.mark.parametrize("width", range(30, 100, 3))
def test_a_narrow_terminal_loses_no_name_figure_or_status(width):
    metrics = {"accuracy": 0.9, "fit_seconds": 0.0104, "rel_gap": 9e-6, "kkt_violation": 1e-4}
    results = [("converged", metrics), ("stalled", metrics)] * 4
    words = ["solver=smo_tutorial", "kernel=linear,rbf", "C=0.5,2", "seed=1,2"]
    shown = " ".join(lines(tables.summary, words, results, width))
    for text in ("smo_tutorial", "C=0.5", "kernel=rbf", "90.00 ± 0.00", "10.4 ± 0.0 ms", "1e-4", "stalled"):
        assert text in shown


def test_solvers_given_one_label_are_told_apart():
    shown = lines(tables.summary, ["label=mine", "solver.newton=true,false"], [("converged", {})] * 2)
    assert shown[2:] == ["mine newton=true 1 converged", "mine newton=false 1 converged"]
