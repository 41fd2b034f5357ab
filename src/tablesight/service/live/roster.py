"""Permanent ids, so that a game goes on when its table file is edited."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tablesight.rules import facts
from tablesight.rules.record import Outcome
from tablesight.service.tablefile import TableFile
from tablesight.tabletop.pieces import Piece
from tablesight.tabletop.table import Table

Listing = Mapping[str, Any]


def opening(file: TableFile, kept: Mapping[str, Any]) -> Outcome:
    """A game's first event, with its own copy of the facts that outlive games."""
    return Outcome("open", {"table": _stored(file, file.table.pieces, []), **kept})


def editing(stored: Mapping[str, Any], file: TableFile) -> Outcome | None:
    """Brings a saved game up to date with its file."""
    if stored["document"] == file.document:
        return None
    matches = _matches(stored, file.table.pieces)
    listed = [old for old in (*stored["pieces"], *stored["former"]) if old not in matches.values()]
    taken = {old["id"] for old in (*stored["pieces"], *stored["former"])}
    pieces, effects = [], dict[str, Any]()
    for piece in file.table.pieces:
        if old := matches.get(piece.id):
            id_ = old["id"]
            if any(old[key] != _listing(piece)[key] for key in ("tag", "at", "tag_at")):
                effects |= dict.fromkeys((facts.place_of(id_), facts.seen_at(id_), facts.move_of(id_)))
        else:
            id_ = next(new for n in itertools.count(1) if (new := f"{piece.kind[0]}{n}") not in taken)
            taken.add(id_)
        pieces.append(replace(piece, id=id_))
    effects["table"] = _stored(file, pieces, listed)
    return Outcome("edit", effects, "The table file was edited.", lasting=True)


def _matches(stored: Mapping[str, Any], pieces: Sequence[Piece]) -> dict[str, Listing]:
    """By name, or else by tag. One without a tag that keeps its place in the list has been renamed."""
    listed: list[Listing] = [*stored["pieces"], *stored["former"]]
    matches: dict[str, Listing] = {}
    for key in ("name", "tag"):
        for piece in pieces:
            mine = _listing(piece)
            same = (old for old in listed if old["kind"] == piece.kind and old[key] == mine[key])
            if piece.id not in matches and mine[key] is not None and (match := next(same, None)):
                matches[piece.id] = match
                listed.remove(match)
    for kind in ("unit", "terrain"):
        before = [old for old in stored["pieces"] if old["kind"] == kind]
        after = [piece for piece in pieces if piece.kind == kind]
        for old, piece in zip(before, after, strict=True) if len(before) == len(after) else ():
            if piece.id not in matches and old in listed and piece.tag is None and old["tag"] is None:
                matches[piece.id] = old
    return matches


def with_permanent_ids(table: Table, stored: Mapping[str, Any]) -> Table:
    pairs = zip(table.pieces, stored["pieces"], strict=True)
    return replace(table, pieces=tuple(replace(piece, id=listing["id"]) for piece, listing in pairs))


def _stored(file: TableFile, pieces: Sequence[Piece], former: Sequence[Listing]) -> dict[str, Any]:
    return {
        "document": file.document,
        "pieces": [_listing(piece) for piece in pieces],
        "former": list(former),
    }


def _listing(piece: Piece) -> Listing:
    return {
        "id": piece.id,
        "kind": piece.kind,
        "name": piece.name,
        "tag": piece.tag.number if piece.tag else None,
        "tag_at": [*piece.tag.at, piece.tag.height] if piece.tag else None,
        "at": [*piece.at.xy, piece.at.z, piece.at.facing] if piece.at else None,
    }
