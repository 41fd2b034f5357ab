"""What has been learnt of each camera's lens, by its name and resolution."""

from contextlib import suppress
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from tablesight.calibration.lens import LearntLens
from tablesight.service.store.database import Store, StoreError

_LENS = TypeAdapter(LearntLens)


class Lenses:
    """A lens only tightens the fit, so failing to recall or keep one never stops play."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def recall(self, camera: str, size: tuple[int, int]) -> LearntLens | None:
        with suppress(StoreError, ValidationError):
            return _LENS.validate_python(self._store.setting(_name(camera, size)))
        return None

    def keep(self, camera: str, lens: LearntLens) -> None:
        with suppress(StoreError):
            self._store.set_setting(_name(camera, lens.picture_size), asdict(lens))


def _name(camera: str, size: tuple[int, int]) -> str:
    return f"lens/{size[0]}x{size[1]}/{camera}"
