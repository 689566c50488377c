"""An experiment's description in MLflow's UI, which shows its summary and links to its report.

Reports are runs of an experiment of their own, so that they never turn up in a chart of trials.
"""

import re
from pathlib import Path

from mlflow import MlflowClient

from svmbench.tracking import experiments, runs

REPORTS = "svmbench reports"
REPORT_OF = "svmbench.report_of"
DESCRIPTION = "mlflow.note.content"


def attach_report(client: MlflowClient, name: str, folder: Path, reports_id: str) -> None:
    """Store the report in place of the experiment's earlier one, and link to it."""
    if not (experiment := experiments.find(client, name)):
        return
    earlier = list(runs.search(client, [reports_id], f"tags.`{REPORT_OF}` = '{experiment.experiment_id}'"))
    run = earlier[-1] if earlier else client.create_run(reports_id, None, {REPORT_OF: experiment.experiment_id}, name)
    run_id = run.info.run_id
    client.log_artifact(run_id, str(folder / "report.html"))  # it is self-contained, and the folder may hold anything
    client.set_terminated(run_id)
    link = f"[Open the report](#/experiments/{reports_id}/runs/{run_id}/artifacts/report.html) or unfold this line."
    describe(client, experiment.experiment_id, "report", link, first=True)  # the UI folds away all but the first line


def describe(client: MlflowClient, experiment_id: str, part: str, markdown: str, *, first: bool = False) -> None:
    """Set one part of the description, and leave the rest, which may be the user's own, as it is."""
    start, end = f"<!-- svmbench {part} -->", f"<!-- end of {part} -->"
    block = f"{start}\n\n{markdown}\n\n{end}"
    old = client.get_experiment(experiment_id).tags.get(DESCRIPTION, "")
    new, found = re.subn(f"{start}.*?{end}", lambda _: block, old, flags=re.DOTALL)
    if not found:
        new = f"{block}\n\n{old}" if first else f"{old}\n\n{block}"
    client.set_experiment_tag(experiment_id, DESCRIPTION, new.strip())
