"""Reads tags: finds squares, names each by its code, then fits the whole pattern to the pixels."""
