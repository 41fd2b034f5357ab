"""The one writer. It holds the open table and its source, and publishes each change."""

import itertools
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tablesight.errors import BadInputError
from tablesight.rules.action import Action
from tablesight.rules.common import turn_begins
from tablesight.rules.dice import Cup, Roller, secure_roll
from tablesight.rules.record import Entry, Event
from tablesight.samples.demo import demo_table_path
from tablesight.service.live.demo import Demo
from tablesight.service.live.eyes import Eyes, TrackerFactory
from tablesight.service.live.game import Clock, Game
from tablesight.service.live.lenses import Lenses
from tablesight.service.live.moment import Moment, Noticeboard, no_table
from tablesight.service.live.requests import NewGame, read_request
from tablesight.service.live.shots import Shot, next_shot
from tablesight.service.live.sitting import Sitting
from tablesight.service.live.watcher import Watcher
from tablesight.service.store.database import Store
from tablesight.service.tablefile import TableFile, parse_table, read_table_file, table_from_document
from tablesight.vision.pictures import Picture
from tablesight.vision.reading import read_table
from tablesight.vision.snapshot import Snapshot
from tablesight.vision.sources import Frame, Source, picture_source
from tablesight.vision.tracking import Tracker

_UPLOADED = "uploaded table"
_DEMO = "demo:"


@dataclass(frozen=True)
class Answer:
    version: int
    event: Event | None


class Referee:
    """Any thread may call it."""

    def __init__(
        self,
        store: Store,
        *,
        clock: Clock = time.time,
        dice: Roller = secure_roll,
        tracker: TrackerFactory = Tracker,
    ) -> None:
        self.noticeboard = Noticeboard()
        self.store, self._clock, self._dice, self._tracker = store, clock, dice, tracker
        self.lenses = Lenses(store)
        self._writing = threading.RLock()
        self._sitting: Sitting | None = None
        self._watcher: Watcher | None = None
        self._snapshot = Snapshot()
        self._shot: Shot | None = None
        # From the clock, so that a page which outlives a restart never mistakes a new picture for its own.
        self._shot_numbers = itertools.count(int(clock() * 100))

    @property
    def source(self) -> Source | None:
        watcher = self._watcher
        return watcher.source if watcher else None

    def now(self) -> Moment:
        # A vision thread that hangs says nothing, so whoever asks notices that the picture has grown old.
        watcher = self._watcher
        if watcher and watcher.health() != self.noticeboard.moment.camera:
            with self._writing:
                self._publish()
        return self.noticeboard.moment

    def log(self, before: int | None, limit: int) -> list[Entry]:
        with self._writing:
            entries = self._open().game.record.log()
            return list(
                itertools.islice((e for e in entries if before is None or e.event.number < before), limit)
            )

    def open_file(self, path: Path) -> None:
        self._open_table(f"file:{path.resolve()}", path.stem, read_table_file(path))

    def open_upload(self, data: bytes, name: str) -> None:
        file = parse_table(data, name=name)
        if file.document.get("camera", {}).get("lens"):
            raise BadInputError(
                f"{name} names a lens file, which an upload can't reach. Start Tablesight with the table "
                "file's name, or take `lens` out."
            )
        self._open_table(f"upload:{name}", Path(name).stem, file)
        self.store.set_setting(_UPLOADED, {"name": name, "document": file.document})

    def reopen_upload(self) -> None:
        """A table that was opened from the page has no command line to bring it back after a restart."""
        if last := self.store.setting(_UPLOADED):
            name = last["name"]
            self._open_table(
                f"upload:{name}", Path(name).stem, table_from_document(last["document"], name=name)
            )

    def open_demo(self, rules: str) -> None:
        try:
            path = demo_table_path(rules)
        except ValueError as error:
            raise BadInputError(f'{error} Choose "ortus-novae" or "measure".') from None
        with self._writing:
            key, file = _DEMO + rules, read_table_file(path)
            self._play_demo(
                Game.resume(self.store, self._clock, key, file) or self._new_demo(key, file, None)
            )

    def use_source(self, source: Source | None) -> None:
        with self._writing:
            if self._sitting:
                self._sitting.demo = None
            self._watch(source)

    def use_photo(self, picture: Picture, name: str) -> None:
        """Raises `CalibrationError`, and changes nothing, if the table can't be found in it."""
        game = self._open().game
        snapshot = read_table(
            picture.pixels, game.table, replace(game.file.hints, focal_35mm=picture.focal_35mm)
        )
        with self._writing:
            sitting = self._open()
            sitting.demo = None
            self._watch(picture_source(picture, name), snapshot if sitting.game is game else None)

    def see(self, snapshot: Snapshot) -> None:
        with self._writing:
            self._snapshot = snapshot
            self._publish()

    def act(
        self, action_id: str, version: int, keys: Mapping[str, Any] | Action, dice: Sequence[int] | None
    ) -> Answer:
        with self._writing:
            sitting = self._open()
            if event := self.store.answer_to(action_id):
                return Answer(event.number, event)
            request = keys if isinstance(keys, Action) else read_request(sitting.game.rules, keys)
            sitting.game.check_unchanged(version, request.depends_on())
            if isinstance(request, NewGame):
                return self._new_game(sitting, action_id)
            self.now()
            event = sitting.act(request, action_id, Cup(self._dice, dice))
            if event is None:
                return Answer(sitting.game.record.version, None)
            self._publish()
            if sitting.demo:
                sitting.demo.follow(sitting.scene, event.outcome.effects)
            return Answer(event.number, event)

    def close(self) -> None:
        self.noticeboard.close()
        with self._writing:
            watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.stop()
            watcher.source.stop()
            watcher.join()

    def _open(self) -> Sitting:
        if self._sitting is None:
            raise no_table()
        return self._sitting

    def _open_table(self, key: str, name: str, file: TableFile) -> None:
        with self._writing:
            store, clock = self.store, self._clock
            game = Game.resume(store, clock, key, file) or Game.begin(store, clock, key, file)
            was_demo = self._sitting is not None and self._sitting.demo is not None
            self._sitting = Sitting(name, game, clock)
            self._watch(self._watcher.source if self._watcher and not was_demo else None)

    def _new_demo(self, key: str, file: TableFile, action_id: str | None) -> Game:
        return Game.begin(self.store, self._clock, key, file, [turn_begins(1)], action_id)

    def _play_demo(self, game: Game) -> None:
        sitting = self._sitting = Sitting("Demo", game, self._clock)
        sitting.demo = Demo(sitting.scene)
        self._watch(sitting.demo.source)

    def _new_game(self, sitting: Sitting, action_id: str) -> Answer:
        old = sitting.game
        if sitting.demo:
            game = self._new_demo(old.key, old.file, action_id)
            version = game.record.version
            self._play_demo(game)
        else:
            # With the ids that the running tracker already uses.
            same = replace(old.file, table=old.table)
            game = Game.begin(self.store, self._clock, old.key, same, sitting.terrain_by_hand(), action_id)
            version = game.record.version
            self._sitting = Sitting(sitting.name, game, self._clock)
            self._publish()
        return Answer(version, None)

    def _watch(self, source: Source | None, reading: Snapshot | None = None) -> None:
        """Starts looking afresh. A picture's `reading` saves reading it again."""
        old, self._watcher = self._watcher, None
        if old:
            old.stop()
        if source is not (old.source if old else None):
            if old:
                old.source.stop()
            if source:
                source.start()
        self._snapshot, self._shot = Snapshot(), None
        if source:
            watcher = self._watcher = Watcher(source, self._eyes(source), self._deliver, self._clock)
            if reading and (frame := source.next_frame(0, 0)):
                watcher.hand_over(frame, reading)
                return
            watcher.start()
        self._publish()

    def _eyes(self, source: Source) -> Callable[[Frame], Snapshot]:
        if self._sitting is None:
            nothing = Snapshot()
            return lambda frame: nothing
        game = self._sitting.game
        return Eyes(
            source,
            game.table,
            game.file.hints,
            lambda: self._open().known_places(),
            self.lenses,
            self._tracker,
        ).look

    def _deliver(self, watcher: Watcher, frame: Frame, snapshot: Snapshot) -> None:
        shot = next_shot(self._shot, next(self._shot_numbers), frame.pixels, snapshot.view, frame.time)
        with self._writing:
            if watcher is not self._watcher:
                return
            self._shot, moment = shot, self.noticeboard.moment
            troubled = self._sitting is not None and self._sitting.trouble is not None
            if snapshot is not self._snapshot or watcher.health() != moment.camera or troubled:
                self.see(snapshot)
            elif shot is not moment.shot:
                self.noticeboard.publish(replace(moment, shot=shot))

    def _publish(self) -> None:
        health = self._watcher.health() if self._watcher else None
        stale = health is not None and health.stale
        play = self._sitting.catch_up(self._snapshot, stale=stale) if self._sitting else None
        self.noticeboard.publish(Moment(play, health, self._shot))
