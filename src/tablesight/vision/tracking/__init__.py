"""Follows the table through a video, reading again only where the picture has changed."""

from tablesight.vision.tracking.tracker import Tracker

__all__ = ["Tracker"]
