"""Finds the pieces in pictures, and follows them through video."""
