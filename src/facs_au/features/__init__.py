"""Distances and appearance, measured against the person's neutral face."""
