defaults:
  - solver: smo
  - kernel: linear
  - data: random
  - split: holdout
  - _self_

C: 1.0              # the weight of each point's hinge loss
seed: 0             # fixes the data, the split and the solver's own draws
scale: none         # none, standard or minmax; fitted on the training part
class_weight: null  # balanced, or a factor on C for each class: {positive:5}
tol: 1.0e-3         # the KKT violation or relative gap that counts as converged
max_iter: null      # null: the solver's own limit
time_limit: 600     # seconds for one fit
threads: null       # null: every core, shared out under a launcher
cache_mb: 200       # kernel cache
cv: null            # k: also cross-validate inside the training part
repeat: 0           # sweep it to time one fit several times
label: null         # the solver's name in tables and reports
save_model: false   # log an MLflow model with each trial
resume: false       # run only the trials that the store lacks
results_dir: results

tracking:
  uri: null         # null: MLFLOW_TRACKING_URI, else results_dir/mlflow.db
  experiment: null  # null: the name of the experiment file, else svmbench

report:             # for the report that ends an experiment
  lang: en          # en or zh
  title: null
  author: null
  template: null
  pdf: false
  margin: 1.0       # accuracy points within which two solvers count as equal
