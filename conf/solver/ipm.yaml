# Mehrotra's interior-point method, for linear problems with up to 5,000 features.
name: ipm
_target_: svmbench.solvers.interior_point.solve
kernels: [linear]
ignores: [cache_mb]
gap: 1.0e-9 # the relative duality gap to stop at, unless tol is smaller
