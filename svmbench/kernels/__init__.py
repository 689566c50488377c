"""Kernels: the frozen description here, and its evaluation in the modules beside it."""

from dataclasses import dataclass

NAMES = ("linear", "rbf", "poly", "laplacian", "sigmoid", "precomputed")


@dataclass(frozen=True)
class Kernel:
    """A kernel with numeric parameters, in scikit-learn's conventions."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
