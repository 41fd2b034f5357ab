"""The demo's stand-in for the players' hands: it moves the simulated models."""

from collections.abc import Iterable
from dataclasses import replace

from tablesight.rules import facts, moving
from tablesight.samples.demo import Simulation
from tablesight.service.live.requests import Drag
from tablesight.service.live.scene import Scene
from tablesight.vision.sources import drawn_source

_FRAMES_A_SECOND = 12


class Demo:
    def __init__(self, scene: Scene) -> None:
        self._simulation = Simulation(scene.board.table)
        self.source = drawn_source(self._simulation.frame, "Simulated camera", _FRAMES_A_SECOND)
        self._set_out(scene, scene.whereabouts)

    def drag(self, scene: Scene, drag: Drag) -> None:
        """The game hears of it from the camera, as it would of a real model."""
        to = drag.destination(scene)
        if drag.facing is None and drag.is_move(scene):
            movement = moving.movement_of(scene.board, scene.rules, drag.piece)
            begun = moving.OpenMove.of(scene.board, drag.piece)
            if begun and moving.is_back(begun.start, to, facing_matters=False):
                to = begun.start
            else:
                to = replace(to, facing=movement.judge(to, begun.verdict.via if begun else ()).facing)
        self._simulation.move(drag.piece, to.x, to.y, to.facing)

    def follow(self, scene: Scene, changed: Iterable[str]) -> None:
        """Does what the page would ask of the players: puts models back, and takes casualties away."""
        names = set(changed)
        self._set_out(
            scene, [id_ for id_ in scene.whereabouts if names & {facts.place_of(id_), facts.out(id_)}]
        )

    def _set_out(self, scene: Scene, pieces: Iterable[str]) -> None:
        board, ids = scene.board, list(pieces)
        for id_ in filter(board.is_out, ids):
            self._simulation.remove(id_)
        self._simulation.arrange({id_: board.standings[id_].place for id_ in ids if id_ in board.standings})
