"""Labelled faces: the renderer, and sets on disk."""
