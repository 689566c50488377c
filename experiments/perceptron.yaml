# The perceptron in both forms beside the SVM, on data that a plane separates and on data that none does.
data: random
data.n: 1000
kernel: linear
seed: range(1,11)
solver: [perceptron, perceptron_dual, smo]

cases:
  separable: {data.separable: true}
  noisy: {data.separable: false}
