"""Results as files, and warnings as lines."""
