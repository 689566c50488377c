"""Our SMO: `linear` keeps the weight vector, `kernel` works from kernel values."""

from svmbench.clock import Budget
from svmbench.errors import InputError
from svmbench.problem import Problem, Solution


def solve(
    problem: Problem, budget: Budget, *, newton: bool = True, ladder: bool = True, shrinking: bool = True
) -> Solution:
    options = {"newton": newton, "ladder": ladder, "shrinking": shrinking}
    for name, value in options.items():
        if not isinstance(value, bool):
            raise InputError(f"solver.{name} must be true or false, not {value!r}.")
    # Imported here so that a linear fit does not pay for the kernel machinery, nor the reverse.
    if problem.kernel.name == "linear":
        from svmbench.solvers.smo import linear

        return linear.solve(problem, budget, **options)
    from svmbench.solvers.smo import kernel

    return kernel.solve(problem, budget, **options)
