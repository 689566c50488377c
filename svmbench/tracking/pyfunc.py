"""A `Predictor` as an MLflow model. Saved models name this module as their loader, so it must keep its name."""

import importlib
import re
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

import mlflow.models
import numpy as np
from mlflow import MlflowClient
from mlflow.models.signature import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec
from mlflow.types.schema import AnyType

from svmbench.runner.predictor import Predictor

# svmbench itself is left out on purpose: it is not on PyPI, where MLflow would look for a package of that name.
REQUIREMENTS = ("mlflow", "numba", "numpy", "pandas", "scipy")
NUMBER_OR_TRUTH = re.compile(r"(?i)[-+]?[\d.]+|true|false")


def log(client: MlflowClient, run_id: str, saved: Path, artifact_path: str) -> None:
    """Log the predictor in the folder `saved`, which MLflow copies under the model's `data`."""
    if not hasattr(mlflow.models, "ModelSignature"):
        importlib.reload(mlflow.models)  # a lean import left out the names that need pandas
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*input example")  # one would copy the user's rows into the model
        model = Path(folder, "model")
        mlflow.pyfunc.save_model(
            str(model),
            loader_module=__name__,
            data_path=str(saved),
            signature=_signature(Predictor.load(saved)),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
            uv_project_path=folder,  # or MLflow copies in the lock file of whatever project is in the current folder
        )
        client.log_artifacts(run_id, str(model), artifact_path)


def _signature(predictor: Predictor) -> ModelSignature:
    """Named columns for a table, and a matrix for data whose features have only positions."""
    preprocessor = predictor.preprocessor
    inputs: list[ColSpec | TensorSpec]
    if preprocessor.names or preprocessor.categories:
        inputs = [ColSpec(_type(predictor, column), name) for column, name in enumerate(preprocessor.columns)]
    else:
        inputs = [TensorSpec(np.dtype(np.float64), (-1, preprocessor.n_inputs))]
    labels = preprocessor.labels(np.ones(1))
    return ModelSignature(Schema(inputs), Schema([ColSpec("long" if labels.dtype.kind == "i" else "string")]))


def _type(predictor: Predictor, column: int) -> str | AnyType:
    """pandas reads whole numbers as integers, or as floats if one is missing, and MLflow has no type for both."""
    if levels := predictor.preprocessor.categories.get(column):
        return AnyType() if all(NUMBER_OR_TRUTH.fullmatch(level) for level in levels) else "string"
    return AnyType() if column in predictor.whole_inputs else "double"


def _load_pyfunc(path: str) -> Predictor:
    """MLflow's entry point."""
    return Predictor.load(Path(path))
