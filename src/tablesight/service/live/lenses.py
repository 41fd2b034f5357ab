"""What is known of each camera's lens, by its name: learnt from the table, or calibrated from the board."""

import logging
from contextlib import suppress
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from tablesight.calibration.lens import LearntLens, Lens
from tablesight.service.store.database import Store, StoreError

log = logging.getLogger(__name__)

_LENS = TypeAdapter(LearntLens)
_CALIBRATED = TypeAdapter(Lens)
_FORMAT = 1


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

    def calibrated(self, camera: str) -> Lens | None:
        with suppress(StoreError, ValidationError):
            kept = self._store.setting(f"calibrated lens/{camera}")
            if kept and kept["format"] > _FORMAT:
                log.warning(
                    "The lens of %s is in format %s, which needs a later Tablesight. Update it.",
                    camera,
                    kept["format"],
                )
            elif kept:
                return _CALIBRATED.validate_python(kept["lens"])
        return None

    def keep_calibrated(self, camera: str, lens: Lens | None) -> None:
        """The players asked for this, so they hear of a failure. None forgets the lens."""
        self._store.set_setting(
            f"calibrated lens/{camera}", lens and {"format": _FORMAT, "lens": asdict(lens)}
        )


def _name(camera: str, size: tuple[int, int]) -> str:
    return f"lens/{size[0]}x{size[1]}/{camera}"
