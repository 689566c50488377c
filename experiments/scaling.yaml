# Fit time against the number of points, on the lab's problem. 70% of data.n is for training.
data: random
data.n: [1000, 3000, 10000, 30000, 100000]
kernel: linear
C: 0.5
seed: [1, 2, 3]
time_limit: 30

runs:
  - {solver: [smo, gd, ipm]}
  - {solver: liblinear, data.n: [1000, 3000, 10000, 30000]}
  - {solver: libsvm, data.n: [300, 1000, 3000, 10000]}
