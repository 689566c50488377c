# One stratified split for each seed.
name: holdout
train_fraction: 0.7
