# Our SMO: working sets and second-order pairs, for every kernel.
name: smo
_target_: svmbench.solvers.smo.solve
newton: true # Newton steps on the free variables, where pair steps crawl
ladder: true # reach a large C through a ladder of smaller values
shrinking: true # set aside rows that are far from the margin
