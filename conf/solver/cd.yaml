# Dual coordinate descent with an unpenalised intercept. Stops when the relative duality gap is within tol.
name: cd
_target_: svmbench.solvers.coordinate.solve
kernels: [linear]
ignores: [cache_mb]
