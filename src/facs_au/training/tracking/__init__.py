"""Train the tracker's own networks: `python -m facs_au.training.tracking`."""
