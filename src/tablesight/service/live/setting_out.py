"""Putting the models back where a game left them. Until they are there, nothing counts as a move."""

from collections.abc import Iterator
from typing import Any

from tablesight.rules import facts, moving
from tablesight.rules.answers import Area, Line, Overlay, Prompt
from tablesight.rules.record import Outcome
from tablesight.rules.words import listed
from tablesight.service.live.requests import PlayOn
from tablesight.service.live.scene import Scene, Whereabouts

_MOST_NAMED = 3


def can_be_seen(scene: Scene) -> bool:
    return any(where.visible for where in scene.whereabouts.values()) or (
        scene.snapshot.view is not None and scene.snapshot.problem is None
    )


def astray(scene: Scene) -> frozenset[str]:
    return frozenset(where.piece.id for where in _tagged(scene) if not _is_home(scene, where))


def settling(scene: Scene) -> Outcome:
    """Models that are near enough take the camera's places. The others stay ghosts, and are no news."""
    effects: dict[str, Any] = {}
    for where in _tagged(scene):
        id_ = where.piece.id
        if where.visible and where.agreed:
            continue
        effects[facts.seen_at(id_)] = where.note if where.visible else None
        if where.camera and _is_home(scene, where):
            effects[facts.place_of(id_)] = facts.placement(where.camera, "camera")
    return Outcome("seen", effects)


def prompt(scene: Scene) -> Prompt:
    names = [piece.name for piece in scene.board.table.pieces if piece.id in scene.astray]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    offers = [PlayOn().offer("Play on from the ghosts"), PlayOn(moved=True).offer("Take the models' places")]
    return Prompt("set-out", f"Set the models out on their ghosts: {listed(names)} to go.", None, offers)


def ghosts(scene: Scene) -> Iterator[Overlay]:
    for id_, standing in scene.board.standings.items():
        if id_ in scene.astray:
            yield Area("ghost", standing.outline, standing.piece.name)
            if (where := scene.whereabouts[id_]).visible and where.camera:
                yield Line("return", [where.camera.xy, standing.place.xy])


def _tagged(scene: Scene) -> Iterator[Whereabouts]:
    """A piece that was placed by hand, and has never shown its tag, is not waited for."""
    in_play = (scene.whereabouts[id_] for id_ in scene.board.standings)
    return (where for where in in_play if where.piece.tag and (where.noted or where.camera))


def _is_home(scene: Scene, where: Whereabouts) -> bool:
    if not (where.visible and where.camera and where.place):
        return False
    if where.agreed:
        return True
    piece = where.piece
    turns = piece.kind != "unit" or moving.movement_of(scene.board, scene.rules, piece.id).facing_matters
    return moving.is_back(where.place, where.camera, facing_matters=turns)
