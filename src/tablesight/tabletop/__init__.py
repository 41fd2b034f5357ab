"""Inches only: pieces, distance, sight and routes."""
