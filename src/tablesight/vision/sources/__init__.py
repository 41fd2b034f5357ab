"""Where frames come from: a camera, a stream, a recording, a picture or the demo's drawing."""

from tablesight.vision.sources.camera import list_cameras, preview
from tablesight.vision.sources.choosing import drawn_source, open_source, picture_source
from tablesight.vision.sources.machine import CameraInfo
from tablesight.vision.sources.recording import read_recording
from tablesight.vision.sources.source import Frame, Source

__all__ = [
    "CameraInfo",
    "Frame",
    "Source",
    "drawn_source",
    "list_cameras",
    "open_source",
    "picture_source",
    "preview",
    "read_recording",
]
