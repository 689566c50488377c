# Two interleaved half circles in the plane.
name: moons
n: 1000
noise: 0.2   # standard deviation of the blur
limit: null  # keep the first N points
