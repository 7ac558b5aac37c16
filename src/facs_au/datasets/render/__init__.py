"""Real portraits animated by a FACS rig: RGB-D frames with exact labels, landmarks and depth."""
