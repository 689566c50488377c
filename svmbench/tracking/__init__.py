"""Writing trials to MLflow and reading them back. MLflow itself is imported only when a store connects."""

import os

from svmbench.tracking.address import redact
from svmbench.tracking.failures import StoreError
from svmbench.tracking.frame import to_frame
from svmbench.tracking.store import Store

__all__ = ["Store", "StoreError", "redact", "to_frame"]

# MLflow reads these when it is imported or later, and child processes inherit them.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_DISABLE_AGENT_HINT", "true")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
# MLflow's own patience with a lost server is several minutes. Giving up costs nothing here: the trials are kept.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "15")
