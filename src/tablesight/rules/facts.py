"""The facts that every game keeps, by name, and their stored form.

| Name | Value |
|---|---|
| `table` | The table file's document, and each piece's permanent id |
| `size` | The table's size, if the picture shows it the other way round |
| `turn` | The turn's number, once the game has started |
| `place/ID` | Where the game has a piece, and whether the camera or a hand put it there |
| `seen/ID` | The camera's place for it that the game has already taken account of |
| `out/ID` | True for a casualty, or for terrain taken off the list |
| `turn/...` | Anything that ends with the turn, such as `turn/move/ID` |
"""

import math
from collections.abc import Mapping
from typing import Any, Literal

from tablesight.tabletop.places import Doubt, Place

THIS_TURN = "turn/"

By = Literal["camera", "hand"]


def place_of(piece: str) -> str:
    return f"place/{piece}"


def seen_at(piece: str) -> str:
    return f"seen/{piece}"


def out(piece: str) -> str:
    return f"out/{piece}"


def move_of(piece: str) -> str:
    return f"{THIS_TURN}move/{piece}"


def ruling_on(unit: str, target: str) -> str:
    return f"{THIS_TURN}ruling/{unit}/{target}"


def store_place(place: Place) -> dict[str, Any]:
    """Keeps the bounds and drops their causes, which mean nothing beside a later camera fit."""
    facing_deviation = math.hypot(*(shift[2] for shift in place.doubt.own + place.doubt.shared))
    return {
        "x": float(place.x),
        "y": float(place.y),
        "z": float(place.z),
        "facing": float(place.facing),
        "error": float(place.error),
        "facing_deviation": math.degrees(facing_deviation),
    }


def load_place(stored: Mapping[str, Any]) -> Place:
    turn = math.radians(stored["facing_deviation"])
    doubt = Doubt(slop=stored["error"], own=((0.0, 0.0, turn),) if turn else ())
    return Place(stored["x"], stored["y"], stored["z"], stored["facing"], doubt)


def placement(place: Place, by: By) -> dict[str, Any]:
    return store_place(place) | {"by": by}
