"""The software and hardware that a trial ran on."""

import json
import platform
import subprocess
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from threadpoolctl import threadpool_info

PACKAGES = ("svmbench", "numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex", "hydra-core", "mlflow")


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


@cache
def tags() -> dict[str, str]:
    return {"versions": json.dumps(versions()), "cpu": _cpu(), "blas": _blas(), "os": platform.platform()}


def _cpu() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    if sys.platform == "linux":
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _blas() -> str:
    libraries = [library for library in threadpool_info() if library["user_api"] == "blas"]
    names = {" ".join(filter(None, map(each.get, ("internal_api", "version", "architecture")))) for each in libraries}
    return ", ".join(sorted(names)) or "the system's own"
