"""Finding and creating MLflow experiments."""

from itertools import count
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Experiment
from mlflow.exceptions import MlflowException

from svmbench.tracking.address import artifact_root
from svmbench.tracking.runs import WHOLE_TRIALS

MOVES_WITH_STORE = "svmbench.artifacts_beside_store"  # an experiment's tag


def find(client: MlflowClient, name: str) -> Experiment | None:
    return _resolve(client, name)[1]


def ensure(client: MlflowClient, name: str, folder: Path | None) -> str:
    """The id of the experiment. A new one keeps its artifacts under `folder`, or else where the server likes."""
    free_name, experiment = _resolve(client, name)
    if experiment:
        return experiment.experiment_id
    tags = {"mlflow.experimentKind": "custom_model_development"}  # or the UI opens on its pages for language models
    if folder:
        tags[MOVES_WITH_STORE] = "true"
    try:
        return client.create_experiment(free_name, artifact_root(folder) if folder else None, tags)
    except MlflowException as error:
        if error.error_code == "RESOURCE_ALREADY_EXISTS" and (experiment := find(client, name)):
            return experiment.experiment_id  # another command was faster
        raise


def every(client: MlflowClient) -> list[Experiment]:
    page = client.search_experiments()
    found = list(page)
    while page.token:
        page = client.search_experiments(page_token=page.token)
        found += page
    return found


def latest(client: MlflowClient) -> str | None:
    """The name of the experiment with the newest whole trial."""
    names = {experiment.experiment_id: experiment.name for experiment in every(client)}
    newest = client.search_runs(list(names), WHOLE_TRIALS, max_results=1, order_by=["attributes.start_time DESC"])
    return names[newest[0].info.experiment_id] if newest else None


def _resolve(client: MlflowClient, name: str) -> tuple[str, Experiment | None]:
    """A deleted experiment keeps its name, so "lab" carries on as "lab (2)" and what was deleted stays so."""
    numbers = count(2)
    candidate = name
    while (experiment := client.get_experiment_by_name(candidate)) and experiment.lifecycle_stage != "active":
        candidate = f"{name} ({next(numbers)})"
    return candidate, experiment
