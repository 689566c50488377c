"""scikit-learn faces of our solvers, and adapters that make outside estimators into solvers."""
