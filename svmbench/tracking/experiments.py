"""Finding and creating MLflow experiments."""

from itertools import count

from mlflow import MlflowClient
from mlflow.entities import Experiment
from mlflow.exceptions import MlflowException

from svmbench.tracking.runs import WHOLE_TRIALS


def find(client: MlflowClient, name: str) -> Experiment | None:
    return _resolve(client, name)[1]


def ensure(client: MlflowClient, name: str, artifact_root: str | None, tags: dict[str, str]) -> str:
    """The id of the experiment, which is created if need be."""
    free_name, experiment = _resolve(client, name)
    if experiment:
        return experiment.experiment_id
    try:
        return client.create_experiment(free_name, artifact_root, tags)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
        return client.get_experiment_by_name(free_name).experiment_id  # another command was faster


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
