"""A certified optimum, to measure solvers that have no dual of their own."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from svmbench.clock import Budget
from svmbench.problem import Problem, Solution
from svmbench.solvers import interior_point, smo
from svmbench.solvers.certify import Certificate, certify

TIGHT = 1e-5  # the relative gap that ends the search
IPM_WORK = 5e7  # rows times squared features, up to which an interior-point iteration takes milliseconds


def certified_optimum(problem: Problem, budget: Budget) -> Certificate:
    """The tightest certificate found within the budget's time. The optimum lies between its dual and its primal."""
    best: Certificate | None = None
    for solve, tol in _attempts(problem):
        solution = solve(problem, replace(budget, tol=tol, max_iter=None))
        assert solution.model is not None
        certificate = certify(problem, solution.model, solution.alpha)
        best = certificate if best is None else min(best, certificate, key=_gap)
        if _gap(best) <= TIGHT or budget.clock.expired:
            break
    assert best is not None
    return best


def _attempts(problem: Problem) -> Iterator[tuple[Callable[[Problem, Budget], Solution], float]]:
    """Where it is cheap, a method that shares no steps with the solvers being measured goes first."""
    n, width = problem.X.shape
    if problem.kernel.name == "linear" and max(n, width) * width**2 <= IPM_WORK:
        yield interior_point.solve, 1e-8
    yield smo.solve, 1e-6
    yield smo.solve, 1e-9


def _gap(certificate: Certificate) -> float:
    return math.inf if certificate.rel_gap is None else certificate.rel_gap
