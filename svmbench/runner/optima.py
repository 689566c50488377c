"""The optimum of each problem, certified once and then remembered."""

import math
from collections.abc import Callable

from svmbench.problem import Problem
from svmbench.solvers.certify import SLACK, Certificate, relative_gap

TIGHT = 1e-5  # a relative gap this small pins the optimum well enough to time the way to 1e-4
USABLE = 1e-4  # the widest gap accepted from a reference solve that ran out of time
SETTLED = SLACK * 1e-3  # with a KKT violation this small, the dual's own error is of second order


class Optima:
    """Every value is a feasible dual's, so it is a lower bound and suboptimality is never understated."""

    def __init__(self) -> None:
        self._known: dict[str, float | None] = {}  # by the problem's fingerprint; None: the reference solve failed

    def find(
        self, problem: Problem, fingerprint: str, own: Certificate, solve: Callable[[], Certificate]
    ) -> float | None:
        """The optimum to measure a fit against. `solve` is called only when the fit's own dual will not do."""
        if not _is_convex(problem):
            return None
        if _gap(own) <= TIGHT and self._known.get(fingerprint) is None:
            self._known[fingerprint] = own.dual
        if fingerprint not in self._known:
            if own.dual is not None and own.kkt_violation is not None and own.kkt_violation <= SETTLED:
                return own.dual
            self._known[fingerprint] = None
            if _gap(reference := solve()) <= USABLE:
                self._known[fingerprint] = reference.dual
        known = self._known[fingerprint]
        return known if known is None or own.dual is None else max(known, own.dual)


def suboptimality(primal: float, optimum: float) -> float:
    return max(primal - optimum, 0.0) / optimum


def _gap(certificate: Certificate) -> float:
    return math.inf if certificate.dual is None else relative_gap(certificate.primal, certificate.dual)


def _is_convex(problem: Problem) -> bool:
    kernel = problem.kernel
    return kernel.name != "sigmoid" and not (kernel.name == "poly" and kernel.coef0 < 0)
