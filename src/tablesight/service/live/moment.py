"""What the writer publishes for pages to read, without a lock."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from tablesight.errors import RefusedError
from tablesight.rules.record import Entry
from tablesight.service.live.scene import Scene
from tablesight.service.live.shots import Shot
from tablesight.service.live.tools import Cue
from tablesight.service.live.watcher import Health


@dataclass(frozen=True, eq=False)
class Play:
    """An open table."""

    game: int
    """The store's number of the game."""
    name: str
    demo: bool
    scene: Scene
    log: tuple[Entry, ...]
    undoable: int | None
    redoable: int | None
    cue: Cue | None
    notice: str | None
    """Such as why this is a new game."""
    trouble: str | None
    """Why what the camera sees isn't being logged."""
    for_players: "Play | None" = None
    """The same, as players may see it. None if this is theirs."""


@dataclass(frozen=True, eq=False)
class Moment:
    play: Play | None = None
    camera: Health | None = None
    shot: Shot | None = None

    @property
    def game(self) -> int:
        return self._open().game

    @property
    def scene(self) -> Scene:
        return self._open().scene

    def for_players(self) -> "Moment":
        """With no picture while a unit is hidden, since its model may stand in it."""
        if self.play is None or self.play.for_players is None:
            return self
        return Moment(self.play.for_players, self.camera, None if self.scene.board.hidden else self.shot)

    def _open(self) -> Play:
        if self.play is None:
            raise no_table()
        return self.play


def no_table() -> RefusedError:
    return RefusedError("No table is open. Open a table file on the laptop, or try the demo.")


class Noticeboard:
    """Holds the newest moment, and wakes those who wait for another."""

    def __init__(self) -> None:
        self.moment = Moment()
        self.closed = False
        self.listeners: list[Callable[[Moment], None]] = []
        """Each is told of every moment by the one writer, so it must be quick."""
        self._changed = threading.Condition()

    def publish(self, moment: Moment) -> None:
        with self._changed:
            self.moment = moment
            self._changed.notify_all()
        for listener in self.listeners:
            listener(moment)

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def wait(self, after: Moment, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.closed or self.moment is not after, timeout)
