"""Fitting the RBF networks. `facs_au.intensity.rbf` is the estimator over these steps."""
