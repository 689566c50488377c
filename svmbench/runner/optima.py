"""The optimum of each problem, certified once and then remembered."""

from collections.abc import Callable

from svmbench.problem import Problem
from svmbench.solvers.certify import SLACK, Certificate, relative_gap

TIGHT = 1e-5  # a relative gap this small pins the optimum well enough to time the way to 1e-4
USABLE = 1e-4  # the widest gap accepted from a reference solve that ran out of time
SETTLED = SLACK * 1e-3  # with a KKT violation this small, the dual's own error is of second order


class Optima:
    """Every value is a feasible dual's, so it is a lower bound and suboptimality is never understated."""

    def __init__(self) -> None:
        self._bounds: dict[str, float] = {}  # the highest dual seen, by the problem's fingerprint
        self._certified: dict[str, bool] = {}  # False: a reference solve was tried, and fell short

    def find(
        self, problem: Problem, fingerprint: str, own: Certificate, solve: Callable[[], Certificate]
    ) -> float | None:
        """The optimum to measure a fit against. `solve` is called only when the fit's own dual will not do."""
        if not _is_convex(problem):
            return None
        self._note(fingerprint, own, TIGHT)
        is_settled = own.dual is not None and own.kkt_violation is not None and own.kkt_violation <= SETTLED
        if fingerprint not in self._certified and not is_settled:
            self._certified[fingerprint] = False
            self._note(fingerprint, solve(), USABLE)
        return self._bounds[fingerprint] if is_settled or self._certified[fingerprint] else None

    def _note(self, fingerprint: str, certificate: Certificate, widest_gap: float) -> None:
        if certificate.dual is not None:
            bound = self._bounds[fingerprint] = max(certificate.dual, self._bounds.get(fingerprint, 0.0))
            if relative_gap(certificate.primal, bound) <= widest_gap:
                self._certified[fingerprint] = True


def suboptimality(primal: float, optimum: float) -> float:
    return max(primal - optimum, 0.0) / optimum


def _is_convex(problem: Problem) -> bool:
    kernel = problem.kernel
    return kernel.name != "sigmoid" and not (kernel.name == "poly" and kernel.coef0 < 0)
