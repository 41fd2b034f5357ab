"""One game at one open table: what the camera shows and what the players ask, turned into events."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from tablesight.rules import facts
from tablesight.rules.action import Action, Request
from tablesight.rules.board import RefusedError
from tablesight.rules.dice import Cup
from tablesight.rules.record import Event, Outcome
from tablesight.service.live.demo import Demo
from tablesight.service.live.game import Clock, Game
from tablesight.service.live.moment import Play
from tablesight.service.live.reconcile import Reconciler
from tablesight.service.live.requests import Drag, Placing, Undo
from tablesight.service.live.scene import Scene, scene_of
from tablesight.service.live.tools import Cue, next_cue
from tablesight.service.store.database import StoreError
from tablesight.tabletop.places import Place
from tablesight.vision.snapshot import Snapshot

LOG_SHOWN = 50


class Sitting:
    """Only the one writer may call it."""

    def __init__(self, name: str, game: Game, clock: Clock) -> None:
        self.name, self.game, self._clock = name, game, clock
        self.demo: Demo | None = None
        self.scene = scene_of(game.table, game.rules, game.record, Snapshot(), stale=False, earlier=None)
        self.trouble: str | None = None
        self._reconciler = Reconciler()
        self._cue: Cue | None = None

    def known_places(self) -> dict[str, Place]:
        """Where the camera last saw each piece, for a new tracker to start from."""
        known = ((id_, where.noted) for id_, where in self.scene.whereabouts.items())
        return {id_: facts.load_place(noted) for id_, noted in known if noted}

    def terrain_by_hand(self) -> Sequence[Outcome]:
        """What a new game on the same table keeps."""
        terrain = (self.scene.whereabouts[each.piece.id] for each in self.scene.board.terrain)
        kept = {facts.place_of(w.piece.id): w.recorded for w in terrain if w.recorded and not w.by_camera}
        return [Outcome("place", kept)] if kept else []

    def catch_up(self, snapshot: Snapshot, *, stale: bool) -> Play:
        before = self.scene
        scene = self._scene(snapshot, stale, before)
        try:
            if outcomes := self._reconciler.outcomes(scene, before.board, self._clock()):
                self.game.commit(outcomes)
                scene = self._scene(snapshot, stale, scene)
            self.trouble = None
        except StoreError as error:
            self.trouble = str(error)
        except Exception:
            # One move that can't be judged must not take every page down with it.
            if self.trouble is None:
                logging.getLogger(__name__).exception("What the camera sees could not be recorded")
            self.trouble = "A move could not be judged. Put the model back, and drag it on the map instead."
        self.scene = scene
        self._cue = next_cue(self._cue, before.snapshot, scene)
        record = self.game.record
        undoing = record.undoing()
        log = tuple(islice(record.log(), LOG_SHOWN))
        undoable = undoing.undoes if undoing else None
        return Play(
            self.game.number, self.name, self.demo is not None, scene, log, undoable, self._cue, self.trouble
        )

    def act(self, request: Request, action_id: str, cup: Cup) -> Event | None:
        """None if it is left to the demo's camera to report."""
        if isinstance(request, Drag) and self.demo and self.scene.board.piece(request.piece).tag:
            self.demo.drag(self.scene, request)
            return None
        outcome = self._resolve(request, cup)
        return self.game.commit([replace(outcome, details={**outcome.details, **cup.account()})], action_id)

    def _resolve(self, request: Request, cup: Cup) -> Outcome:
        if isinstance(request, Placing):
            return request.resolve(self.scene)
        if isinstance(request, Action):
            return request.resolve(self.scene.board, self.game.rules, cup)
        assert isinstance(request, Undo)
        outcome = self.game.record.undoing()
        if outcome is None or outcome.undoes != request.entry:
            raise RefusedError(
                "That is not the latest entry any more. Check the log, and undo again if you need to."
            )
        return outcome

    def _scene(self, snapshot: Snapshot, stale: bool, earlier: Scene) -> Scene:
        return scene_of(
            self.game.table, self.game.rules, self.game.record, snapshot, stale=stale, earlier=earlier
        )
