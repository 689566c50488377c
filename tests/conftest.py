import os
from pathlib import Path

import pytest

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. Tests that need it are skipped without it."""
    folder = Path(os.environ.get("SVMBENCH_DATA") or Path(__file__).parents[2] / "shared" / "data").resolve()
    if not (folder / "libsvm").is_dir():
        pytest.skip("set SVMBENCH_DATA to a folder with the public data sets")
    return folder
