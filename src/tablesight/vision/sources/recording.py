"""Video files: read flat out, or played at their own pace."""

from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

import cv2

from tablesight.errors import BadInputError
from tablesight.vision.pictures import Pixels, is_picture, read_picture
from tablesight.vision.sources.camera_modes import retrieved
from tablesight.vision.sources.capturing import Feed
from tablesight.vision.sources.machine import THIS_MACHINE, Machine
from tablesight.vision.sources.problems import NoPictureError, Problem
from tablesight.vision.sources.source import Frame

_USUAL_RATE = 30.0
_MOST_BEHIND = 1.0  # seconds


class Recording:
    def __init__(self, path: Path, machine: Machine) -> None:
        if not path.is_file():
            raise BadInputError(f"There is no video at {path}. Check its name and folder.")
        backend = cv2.CAP_FFMPEG if machine.has_ffmpeg() else cv2.CAP_ANY
        self._capture = machine.capture(str(path.resolve()), backend)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._step = 1 / (rate if 0 < rate < 1000 else _USUAL_RATE)
        # FFmpeg will play a text file, as a terminal would show it.
        is_text = self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")
        if is_text or not self._capture.grab():
            self.close()
            raise BadInputError(
                f"{path} is not a picture or a video that can be read, or it is cut short. "
                "Choose a JPEG or an MP4 file, or copy it again."
            )
        self.time = 0.0
        self._start = self._capture.get(cv2.CAP_PROP_POS_MSEC)

    def pixels(self) -> Pixels | None:
        return retrieved(self._capture)

    def advance(self) -> bool:
        if not self._capture.grab():
            return False
        # Phones vary their frame rate, so a frame's own time is better than counting, where it has one.
        stamp = (self._capture.get(cv2.CAP_PROP_POS_MSEC) - self._start) / 1000
        self.time = stamp if stamp > self.time else self.time + self._step
        return True

    def close(self) -> None:
        self._capture.release()


def read_recording(path: Path | str, machine: Machine = THIS_MACHINE) -> Iterator[Frame]:
    """Every frame, as fast as it decodes. A bad file is refused at once, before the first is asked for."""
    path = Path(path)
    if is_picture(path):
        picture = read_picture(path)
        return iter([Frame(picture.pixels, 0.0, 1, picture.focal_35mm)])
    return _frames(Recording(path, machine))


def _frames(recording: Recording) -> Iterator[Frame]:
    with closing(recording):
        for number in count(1):
            if (pixels := recording.pixels()) is not None:
                yield Frame(pixels, recording.time, number)
            if not recording.advance():
                return


class RecordingFeed(Feed):
    kind = "video"
    # Any frame may be the last, which has to stay on the page.
    can_skip = False

    def __init__(self, path: Path, machine: Machine) -> None:
        Recording(path, machine).close()
        self.name = path.name
        self._path, self._machine = path.resolve(), machine
        self._recording: Recording | None = None
        self._began: float | None = None

    def open(self) -> None:
        try:
            self._recording, self._began = Recording(self._path, self._machine), None
        except BadInputError:
            raise NoPictureError(Problem.UNREADABLE) from None

    def grab(self) -> float:
        now = self._machine.now()
        if self._began is None:
            self._began = now
            return 0.0
        if self._recording is None or not self._recording.advance():
            raise NoPictureError(Problem.ENDED)
        # After a sleep it plays on from where it was, and doesn't race to catch up.
        if now - self._began - self._recording.time > _MOST_BEHIND:
            self._began = now - self._recording.time
        return self._began + self._recording.time - now

    def retrieve(self) -> Pixels | None:
        return None if self._recording is None else self._recording.pixels()

    def close(self) -> None:
        recording, self._recording = self._recording, None
        if recording is not None:
            recording.close()
