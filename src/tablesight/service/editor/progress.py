"""How far set-up has got on each table, so that it can be left and resumed."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from tablesight.service.store.database import Store

Step = Literal["game", "camera", "armies", "kit", "tape", "map"]


class Progress(BaseModel):
    step: Step = "camera"
    done: list[Step] = ["game"]
    tag_mm: int | None = None
    """The least size of tag that the camera needs."""


def progress_of(store: Store, table: str) -> Progress:
    try:
        return Progress.model_validate(store.setting(f"set-up/{table}") or {})
    except ValidationError:
        # It is only a bookmark.
        return Progress()


def keep_progress(store: Store, table: str, progress: Progress) -> None:
    store.set_setting(f"set-up/{table}", progress.model_dump(include=set(Progress.model_fields)))
