# (gamma x.z + coef0)^degree
name: poly
gamma: null # null: 1 / (features * variance of the training part)
degree: 3
coef0: 0.0
