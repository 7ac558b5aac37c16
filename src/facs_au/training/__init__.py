"""Fit a model to labelled faces."""
