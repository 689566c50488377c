"""What is wrong with a solver's answer, in words that point to the line to look at."""

import math
from collections.abc import Iterator

import numpy as np

from svmbench.problem import Model, Problem, Solution
from svmbench.solvers.certify import FEASIBLE, Certificate, best_intercept, hinge_loss

NEAR = 1e-2  # a relative excess in the objective below which nothing needs mending


@np.errstate(all="ignore")
def diagnose(problem: Problem, solution: Solution, certificate: Certificate | None, optimum: float | None) -> list[str]:
    """One sentence or two for each fault, causes before their effects. Empty when the check finds none."""
    model, alpha = solution.model, solution.alpha
    if model is None or certificate is None:
        return _from_predictions(problem, solution)
    if not math.isfinite(certificate.primal):
        return ["It diverged: the model holds NaN or overflows. Check the sign of the update, and shorten the step."]

    values = certificate.decision - model.b
    if not np.ptp(values) and (optimum is None or certificate.primal > (1 + NEAR) * optimum):
        return ["It never left its start: every point gets the same value. Check the signs in the test and the step."]
    if wrong_way := _wrong_way(problem, certificate, values):
        return [wrong_way]

    faults = [] if alpha is None else list(_alpha_faults(problem, model, alpha, certificate))
    intercept = list(_intercept_faults(problem, model.b, values, certificate.primal, optimum))
    if optimum is None or certificate.primal <= (1 + NEAR) * optimum:
        return faults + intercept
    far = f"It is far from the optimum: its objective is {certificate.primal:.6g}, and the best is {optimum:.6g}."
    mostly_b = model.b == 0 or _gain_from_intercept(problem, model.b, values) > (certificate.primal - optimum) / 2
    if faults or (intercept and mostly_b):
        return [*faults, *intercept, far]
    # An unfinished run also has a poor b, which is then an effect and not the cause.
    return [f"{far} {_likely_cause(problem, certificate)}", *intercept]


def _from_predictions(problem: Problem, solution: Solution) -> list[str]:
    if solution.decide is None:
        return []
    rows = slice(None, None, max(1, len(problem.y) // 500))
    decision, y = solution.decide(problem.X[rows]), problem.y[rows]
    if not np.isfinite(decision).all():
        return [
            "It diverged: its predictions hold NaN or infinity. Check the sign of the update, and shorten the step."
        ]
    if _is_backwards(y, decision):
        return [_sign_error(y, decision)]
    if len(np.unique(decision >= 0)) == 1:
        return ["It gives every point the same label. Labels are -1 and +1: check that it expects those."]
    return []


def _is_backwards(y: np.ndarray, values: np.ndarray) -> bool:
    """Whether the positive class gets the lower values, by more than chance explains."""
    if not (np.ptp(y) and np.ptp(values)):
        return False
    correlation = np.corrcoef(y, values / np.abs(values).max())[0, 1]
    return bool(correlation < -min(3 / math.sqrt(len(y)), 0.5))


def _sign_error(y: np.ndarray, decision: np.ndarray) -> str:
    right = np.mean((decision >= 0) == (y > 0))
    return (
        f"There is a sign error: it gets {right:.1%} of the training points right, and the opposite answers would get "
        f"{1 - right:.1%}. Check the signs in the update, in w = sum(alpha y x) and in predict."
    )


def _wrong_way(problem: Problem, certificate: Certificate, values: np.ndarray) -> str:
    if not _is_backwards(problem.y, values):
        return ""
    sign_error = _sign_error(problem.y, certificate.decision)
    if certificate.infeasibility is None and certificate.primal > 100 * problem.upper.sum():
        return f"{sign_error} It is diverging: descent must subtract the gradient."
    return sign_error


def _alpha_faults(problem: Problem, model: Model, alpha: np.ndarray, certificate: Certificate) -> Iterator[str]:
    y, size = problem.y, np.abs(alpha)
    below, above = alpha < -FEASIBLE * size.max(), alpha > (1 + FEASIBLE) * problem.upper
    if below.any() or above.any():
        yield (
            f"The alphas are infeasible: {below.sum():,} lie below 0 and {above.sum():,} above C = {problem.C:g}. "
            "Clip the new alpha to [L, H], and check the formulas for L and H."
        )
    if abs(alpha @ y) > FEASIBLE * size.sum():
        yield (
            f"The alphas are infeasible: sum(alpha * y) is {alpha @ y:.4g} and must be 0. "
            "Start from zero and move them in pairs; this constraint is what gives the SVM its intercept."
        )
    if certificate.dual is not None and certificate.dual < 0:
        yield (
            f"The dual objective fell to {certificate.dual:.4g} from 0 at the start, though each step must raise it. "
            "Look for a sign error in the step y_j (E_i - E_j) / eta."
        )
    if model.w is not None and np.linalg.norm((alpha * y) @ problem.X - model.w) > NEAR * np.linalg.norm(model.w):
        yield "w is not sum(alpha y x). Recompute it after the last change to alpha."


def _intercept_faults(
    problem: Problem, b: float, values: np.ndarray, primal: float, optimum: float | None
) -> Iterator[str]:
    if b == 0:
        # Training without b bends w until no other b helps it, so only the optimum can excuse an exact zero.
        if optimum is None or primal > (1 + 1e-9) * optimum:
            yield "It omits the intercept: b is exactly 0. Learn b as well, and predict with f(x) = w.x + b."
        return
    best = best_intercept(problem, values)
    least, own, opposite = hinge_loss(problem, values + np.array([[best], [b], [-b]]))
    if own - least <= NEAR * primal:
        return
    if opposite - least < (own - least) / 10:
        yield f"The intercept has the wrong sign: b is {b:.4g} and should be near {best:.4g}. Check its update."
    else:
        yield f"The intercept is bad: b is {b:.4g}, and the best b for its weights is {best:.4g}."


def _gain_from_intercept(problem: Problem, b: float, values: np.ndarray) -> float:
    return float(hinge_loss(problem, values + b) - hinge_loss(problem, values + best_intercept(problem, values)))


def _likely_cause(problem: Problem, certificate: Certificate) -> str:
    if certificate.kkt_violation is not None:
        return (
            f"It stopped early, with a KKT violation of {certificate.kkt_violation:.3g}: run longer or try more pairs."
        )
    if certificate.primal > problem.upper.sum():
        return "That is worse than w = 0, so it is diverging or its step is too long."
    return "Run it for longer, and check that it minimises |w|^2/2 + C * (the sum, not the mean, of the hinge losses)."
