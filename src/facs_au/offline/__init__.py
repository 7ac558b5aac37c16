"""Whole recordings, from a path to every frame's faces: what the command and `to_dataframe` share."""
