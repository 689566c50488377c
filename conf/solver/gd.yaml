# Full-batch gradient descent with momentum and an automatic step. Stops when the relative duality gap is within tol.
name: gd
_target_: svmbench.solvers.gradient.solve
kernels: [linear, rbf, poly, laplacian]
