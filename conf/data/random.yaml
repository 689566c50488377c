# The course's generator: normal features, labelled by a hidden plane, with some labels flipped near it.
name: random
n: 10000
dim: 20
separable: false        # true: no flips, and an empty band between the classes
noise: null             # chance of a flip on the plane itself; null: 0.1, or 0 when separable
margin: null            # half-width of the band, in standard deviations; null: 0, or 0.1 when separable
positive_fraction: 0.5  # expected share of +1
limit: null             # keep the first N points
