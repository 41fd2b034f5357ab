"""The camera or stream that was last chosen on the page, which the next start opens again."""

from contextlib import suppress

from tablesight.errors import BadInputError
from tablesight.service.live.referee import Referee
from tablesight.vision import sources

_SETTING = "last source"


def choose_source(referee: Referee, spec: str | None) -> None:
    source = None if spec is None else sources.open_source(spec)
    is_device = source is not None and source.is_device
    referee.store.set_setting(_SETTING, _by_name(spec) if spec and is_device else None)
    referee.use_source(source)


def reopen_camera(referee: Referee) -> None:
    """Unless a photo has taken its place since."""
    with suppress(BadInputError):
        if referee.source is None and (spec := referee.store.setting(_SETTING)):
            referee.use_source(sources.open_source(spec))


def _by_name(spec: str) -> str:
    """Cameras' numbers shift when another is plugged in."""
    cameras = sources.list_cameras() if spec.isdecimal() else []
    return next((camera.name for camera in cameras if camera.number == int(spec)), spec)
