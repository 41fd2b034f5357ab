"""Pixels to inches: the camera model, its fit and its uncertainty, and lens files."""
