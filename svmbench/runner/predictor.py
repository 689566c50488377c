"""A trained model with its preprocessing, apart from the training set: raw rows in, the user's labels out."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from svmbench.data import Preprocessor, Split
from svmbench.errors import InputError
from svmbench.kernels import Kernel
from svmbench.problem import Matrix, Problem, Solution

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Predictor:
    """f(x) = sum_i coef_i K(vectors_i, x) + b on preprocessed x. A weight vector is one vector with coefficient 1."""

    preprocessor: Preprocessor
    kernel: Kernel
    vectors: Matrix
    coef: np.ndarray
    b: float

    @classmethod
    def of(cls, problem: Problem, solution: Solution, split: Split) -> Predictor | None:
        """None when there is nothing to keep: the solver shows only its predictions, or it diverged."""
        if (model := solution.model) is None:
            return None
        if model.w is not None:
            kernel, vectors, coef = Kernel("linear"), np.asarray(model.w, dtype=np.float64)[None, :], np.ones(1)
        else:
            assert model.coef is not None
            support = np.flatnonzero(model.coef)
            kernel, vectors, coef = problem.kernel, problem.X[support], model.coef[support]
        if not np.isfinite(np.append(coef if model.w is None else model.w, model.b)).all():
            return None
        return cls(split.preprocessor, kernel, vectors, coef, float(model.b))

    def decision(self, raw: Any) -> np.ndarray:
        """f for each row of a DataFrame, array or sparse matrix of unscaled inputs. From zero up is positive."""
        from svmbench.kernels.evaluate import expand

        return expand(self.kernel, self.preprocessor.transform(raw), self.vectors, self.coef) + self.b

    def predict(self, raw: Any) -> np.ndarray:
        return self.preprocessor.labels(self.decision(raw))

    def save(self, folder: Path) -> Path:
        """Write JSON and plain arrays: loading them runs no code."""
        folder.mkdir(parents=True, exist_ok=True)
        header = {"format": FORMAT, "kernel": asdict(self.kernel), "b": self.b}
        (folder / "model.json").write_text(json.dumps(header | {"preprocessor": self.preprocessor.to_dict()}), "ascii")
        np.save(folder / "coef.npy", self.coef)
        if sparse.issparse(self.vectors):
            sparse.save_npz(folder / "vectors.npz", self.vectors, compressed=False)
        else:
            np.save(folder / "vectors.npy", self.vectors)
        return folder

    @classmethod
    def load(cls, folder: Path) -> Predictor:
        stored = json.loads((folder / "model.json").read_bytes())
        if stored["format"] != FORMAT:
            raise InputError(f"This model was saved by a later svmbench (format {stored['format']}). Upgrade svmbench.")
        dense = folder / "vectors.npy"
        vectors = np.load(dense) if dense.exists() else sparse.load_npz(folder / "vectors.npz")
        preprocessor = Preprocessor.from_dict(stored["preprocessor"])
        return cls(preprocessor, Kernel(**stored["kernel"]), vectors, np.load(folder / "coef.npy"), stored["b"])
