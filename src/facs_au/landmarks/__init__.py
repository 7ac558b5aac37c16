"""Find and follow faces: 68 points in metres, head pose, gaze and an aligned crop."""
