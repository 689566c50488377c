"""A `Predictor` as an MLflow model. Saved models name this module as their loader, so it must keep its name."""

import tempfile
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
import numpy as np
from mlflow import MlflowClient
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

from svmbench.data import Preprocessor
from svmbench.runner.predictor import Predictor

DATA_FOLDER = "data/predictor"
# svmbench itself is left out on purpose: it is not on PyPI, where MLflow would look for a package of that name.
REQUIREMENTS = ("mlflow", "numba", "numpy", "pandas", "scipy")


def log(client: MlflowClient, run_id: str, saved: Path, artifact_path: str) -> None:
    """Log the predictor in the folder `saved`, which must be named as `DATA_FOLDER` ends."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        mlflow.pyfunc.save_model(
            str(model),
            loader_module=__name__,
            data_path=str(saved),
            signature=_signature(Predictor.load(saved).preprocessor),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
        client.log_artifacts(run_id, str(model), artifact_path)


def _signature(preprocessor: Preprocessor) -> ModelSignature:
    """Named columns for a table, and a matrix for data whose features have only positions."""
    if preprocessor.names or preprocessor.categories:
        kinds = zip(preprocessor.columns, preprocessor.types, strict=True)
        inputs = [ColSpec("string" if kind == "text" else "double", name) for name, kind in kinds]
    else:
        inputs = [TensorSpec(np.dtype(np.float64), (-1, preprocessor.n_inputs))]
    labels = preprocessor.labels(np.ones(1))
    return ModelSignature(Schema(inputs), Schema([ColSpec("long" if labels.dtype.kind == "i" else "string")]))


def _load_pyfunc(path: str) -> Predictor:
    """MLflow's entry point."""
    return Predictor.load(Path(path))
