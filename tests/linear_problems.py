"""Problems and a checked fit, for the tests of the linear solvers."""

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC

from svmbench.clock import Budget
from svmbench.problem import Model, Problem, Solution, Status
from svmbench.solvers.certify import certify, judge


def small(X, y, C):
    return Problem(np.array(X, dtype=float), np.array(y, dtype=float), C)


def noisy(n, d, seed=0, noise=0.3, scale=1.0):
    """Gaussian rows, labelled by a noisy plane."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    y = np.where(X @ rng.normal(size=d) / np.sqrt(d) + noise * rng.normal(size=n) > 0, 1.0, -1.0)
    y[:2] = 1, -1
    return X * scale, y


def ordinary(seed):
    """A random problem that LIBSVM solves quickly: dense or sparse, narrow or wide, with or without weights."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(10, 200), int(60 ** rng.random())
    X, y = noisy(n, d, seed, noise=rng.choice([0, 0.3, 3]))
    if seed % 2:
        X = sparse.csr_matrix(X * (rng.random((n, d)) < 0.3))
    return Problem(X, y, 10 ** rng.uniform(-2, 1), weights=rng.uniform(0.2, 3, n) if seed % 3 == 0 else None)


def words(n, d, per_row, seed=0):
    """Sparse counts whose columns are as unevenly used as words."""
    rng = np.random.default_rng(seed)
    columns = (d ** rng.random(n * per_row)).astype(np.int32) - 1
    X = sparse.csr_matrix((np.ones(len(columns)), (np.repeat(np.arange(n), per_row), columns)), shape=(n, d))
    score = X @ rng.normal(size=d) + rng.normal(size=n)
    return X, np.where(score > np.median(score), 1.0, -1.0)


def public(folder, name, C=1.0, dense=False):
    X, labels = load_svmlight_file(folder / "libsvm" / name)
    return Problem(X.toarray() if dense else X, np.where(labels == labels.max(), 1.0, -1.0), C)


def libsvm(problem, tol=1e-3):
    kernel = problem.kernel
    svc = SVC(C=problem.C, kernel=kernel.name, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0, tol=tol)
    svc.fit(problem.X, problem.y, problem.weights)
    coef = np.zeros(len(problem.y))
    coef[svc.support_] = svc.dual_coef_.toarray()[0] if sparse.issparse(svc.dual_coef_) else svc.dual_coef_[0]
    return Solution(Model(svc.intercept_[0], coef=coef), Status.CONVERGED, alpha=coef * problem.y)


def checked(solve, problem, tol=1e-3, **options):
    """A solution that the check agrees has converged, and its certificate."""
    solution = solve(problem, Budget(tol=tol), **options)
    certificate = certify(problem, solution.model, solution.alpha)
    assert judge(solution, certificate, tol, None) == Status.CONVERGED, solution.message
    return solution, certificate
