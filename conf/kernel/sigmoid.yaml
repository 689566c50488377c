# tanh(gamma x.z + coef0). It is not positive definite, so the problem has no certified optimum.
name: sigmoid
gamma: null # null: 1 / (features * variance of the training part)
coef0: 0.0
