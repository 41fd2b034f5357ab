"""Frames to pieces: frame sources, tag reading, locating and tracking."""
