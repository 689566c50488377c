# exp(-gamma |x - z|^2). Set gamma, or sigma for gamma = 1 / (2 sigma^2).
name: rbf
gamma: null # null: 1 / (features * variance of the training part)
sigma: null
