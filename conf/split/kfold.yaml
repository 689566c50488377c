# Stratified cross-validation. Each fold is one trial.
name: kfold
k: 5
