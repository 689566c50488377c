"""Starting Ray on this machine so that it stays on this machine."""

import os
import site
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

HOME = "USERPROFILE" if os.name == "nt" else "HOME"


@contextmanager
def local_ray(settings: Mapping[str, Any], folder: Path) -> Iterator[None]:
    """Ray on loopback, which Hydra's launcher then finds running.

    Even with usage statistics off, Ray asks the cloud providers' metadata addresses where it is, unless the home
    folder describes a cluster. Its processes therefore get `folder` as their home; a task must put the real one back.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n", encoding="utf-8")
    loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, Linux obeys it too
    with patch.dict(os.environ, loopback):
        import ray

        with patch.dict(os.environ, {HOME: str(folder), "PYTHONUSERBASE": site.getuserbase()}):
            ray.init(**{"include_dashboard": False, **settings, "address": "local"})
        try:
            yield
        finally:
            ray.shutdown()
