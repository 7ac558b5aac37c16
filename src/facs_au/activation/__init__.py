"""The constrained joint cascade regression: refined landmarks and AU probabilities."""
