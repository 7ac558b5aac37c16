"""Bags, videos and folders as a stream of frames."""
