"""A fingerprint of the code behind a trial, so that `resume` notices an edited solver."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from svmbench.runner import machine
from svmbench.runner.job import digest

PACKAGE = Path(__file__).parents[1]
MEASURING = ("*.py", "kernels/**/*.py", "solvers/**/*.py", "estimators/**/*.py", "runner/**/*.py")
LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex")


@cache
def fingerprint(target: str) -> str:
    """Covers our solvers, the numerical libraries, and an outside target's module, which must be imported."""
    files = {path for pattern in MEASURING for path in PACKAGE.glob(pattern)}
    versions = [machine.versions().get(library) for library in LIBRARIES]
    parts = target.split(".")
    modules = [sys.modules.get(".".join(parts[:end])) for end in range(1, len(parts))]
    if parts[0] != "svmbench":
        for module in modules:
            versions.append(str(getattr(module, "__version__", "")))
            if file := getattr(module, "__file__", None):
                _follow(Path(file).absolute(), files)
    return digest(versions, sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files))


def _follow(file: Path, seen: set[Path]) -> None:
    """Add a file and, if it is the user's own, the files that it imports from their folders."""
    if file in seen or not file.is_file():
        return
    seen.add(file)
    if file.suffix == ".py" and "site-packages" not in file.parts:
        for imported in _candidates(file):
            _follow(imported.with_suffix(".py"), seen)
            _follow(imported / "__init__.py", seen)


def _candidates(file: Path) -> Iterator[Path]:
    """Where each import of a file would be if it were local. Imports inside functions count too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for root in [file.parents[level - 1]] if level else [Path.cwd(), file.parent]:
                for alias in node.names:
                    parts = f"{package}.{alias.name}".strip(".").split(".")
                    yield from (root.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))
