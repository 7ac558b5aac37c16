"""What several stages share: geometry, files, the inference runtime, per-face state, and the process pool."""
