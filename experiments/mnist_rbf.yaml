# The MNIST tutorial: digit 0 against the rest, with its kernel and its C.
data: mnist
kernel: rbf
kernel.sigma: 10
C: 200
time_limit: 60

cases:
  all_digits: # the textbook methods against the tuned one, on all 60,000
    split: predefined
    seed: 1
    solver: [smo_tutorial, platt, smo, libsvm]
  subset: # small enough for kernel gradient descent, and for several seeds
    data.limit: 4000
    seed: range(1,6)
    time_limit: 15
    solver: [smo_tutorial, platt, smo, gd, libsvm]
