import numpy as np
import pytest
from scipy import sparse

from svmbench.clock import Budget
from svmbench.errors import InputError
from svmbench.problem import Problem, Status
from svmbench.solvers.gradient_lab import solve

X, Y = np.array([[2.0, 0], [0, 4], [-6, 2]]), np.array([1.0, 1, -1])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_two_steps_have_the_values_of_the_formulas(form):
    # C/m = 1 and sum(y x) = (8, 2), so one step gives w = (0.8, 0.2) and b = 0.1.
    # Then y f = (1.7, 0.9, 4.3), and only the second point pulls.
    solution = solve(Problem(form(X), Y, 99.0), Budget(max_iter=2), C=3)
    assert solution.model.w == pytest.approx([0.72, 0.58])
    assert solution.model.b == pytest.approx(0.2)
    assert (solution.status, solution.effective_C) == (Status.MAX_ITER, 1)


def test_it_stops_when_the_objective_barely_changes():
    solution = solve(Problem(X, Y, 1.0), Budget())
    assert (solution.status, solution.iterations) == (Status.CONVERGED, 1)


def test_too_long_a_step_diverges():
    assert solve(Problem(X, Y, 1.0), Budget(), C=3, step=5).status == Status.DIVERGED


def test_bad_input_is_refused():
    with pytest.raises(InputError, match=r"solver\.C"):
        solve(Problem(X, Y, 1.0), Budget(), C=-1)
    with pytest.raises(InputError, match="at most"):
        solve(Problem(sparse.csr_array((3, 2_000_000_000)), Y, 1.0), Budget())
