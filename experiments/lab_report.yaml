# The lab report: its two methods as written, then SMO against gradient descent on one and the same problem.
data: random
kernel: linear
C: 0.5
seed: range(1,11)

runs:
  - {solver: smo_lab}
  - {solver: gd_lab} # its own solver.C is the lab's 0.01, which weighs the mean loss
  - {solver: smo}
  - {solver: gd}
  - {solver: libsvm, seed: [1, 2, 3]} # the reference, which takes seconds where the others take milliseconds
