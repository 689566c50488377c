# C by gamma. The choice is made by cross-validation inside the training part, never by test accuracy.
solver: smo
data: moons
data.noise: 0.3
scale: standard
kernel: rbf
cv: 5
seed: [1, 2, 3]
C: [0.01, 0.1, 1, 10, 100, 1000]
kernel.gamma: [0.001, 0.01, 0.1, 1, 10, 100]
