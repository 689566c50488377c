# exp(-gamma |x - z|_1)
name: laplacian
gamma: null # null: 1 / (features * variance of the training part)
