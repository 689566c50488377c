"""Solvers: each is a function from a `Problem` and a `Budget` to a `Solution`."""
