"""The model that a set of dual coefficients stands for."""

import numpy as np
from scipy import sparse

from svmbench.problem import Model, Problem


def model_of(problem: Problem, coef: np.ndarray, b: float) -> Model:
    """f(x) = sum_i coef_i K(x_i, x) + b, with its w too when the kernel is linear and w is no larger than the data."""
    X = problem.X
    if problem.kernel.name != "linear" or (sparse.issparse(X) and X.shape[1] > X.nnz):
        return Model(float(b), coef=coef)
    used = np.flatnonzero(coef)
    return Model(float(b), w=coef[used] @ X[used], coef=coef)
