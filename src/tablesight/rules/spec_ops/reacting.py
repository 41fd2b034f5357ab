"""A move that enemies may react to: who sees it where, and where the mover could duck."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import shapely

from tablesight.rules import facts
from tablesight.rules.answers import Area, Line, Overlay
from tablesight.rules.board import Board
from tablesight.rules.moving import OpenMove
from tablesight.rules.spec_ops.activations import REACTION, Activation
from tablesight.rules.spec_ops.ducking import shade
from tablesight.rules.spec_ops.figures import figures_of
from tablesight.rules.spec_ops.marks import in_play, is_blip, marked
from tablesight.rules.spec_ops.operatives import Operative
from tablesight.rules.spec_ops.sighting import Walk, as_measured, look, sees
from tablesight.rules.words import listed
from tablesight.tabletop.pieces import Piece, Standing


def reactions_fact(unit: str) -> str:
    return f"{facts.THIS_TURN}reactions/{unit}"


@dataclass(frozen=True)
class Sighting:
    enemy: str
    along: float
    place: Mapping[str, Any]


@dataclass(frozen=True)
class Reaction:
    mover: str
    sightings: Sequence[Sighting]
    """In the route's order. The first is the one in question."""
    shade: str = "MULTIPOLYGON EMPTY"
    """Where the mover could duck from the first, as well-known text."""
    line: Sequence[Sequence[float]] = ()
    """The first one's line of sight."""
    stopped: bool = False
    """The first has reacted, and the mover may step before the shot."""
    overwatch: bool = False
    """It reacted from overwatch."""

    @classmethod
    def of(cls, board: Board) -> Self | None:
        stored = board.facts.get(REACTION)
        if not stored or not in_play(board) or stored["mover"] not in board.standings:
            return None
        sightings = [Sighting(**each) for each in stored["sightings"]]
        if sightings[0].enemy not in board.standings:
            return None
        return cls(**stored | {"sightings": [each for each in sightings if each.enemy in board.standings]})

    def stored(self) -> dict[str, Any]:
        return {REACTION: asdict(self) if self.sightings else None}

    @property
    def enemy(self) -> str:
        return self.sightings[0].enemy

    @property
    def hiding_places(self) -> shapely.MultiPolygon:
        return shapely.MultiPolygon(list(shapely.get_parts(shapely.from_wkt(self.shade))))

    def hidden(self, board: Board) -> Standing | None:
        """The mover in the middle of the shade."""
        if (area := self.hiding_places).is_empty:
            return None
        ghost, (x, y) = self.ghost(board), shapely.maximum_inscribed_circle(area, 0.01).coords[0]
        return Standing(ghost.piece, replace(ghost.place, x=x, y=y))

    def ghost(self, board: Board, sighting: Sighting | None = None) -> Standing:
        return Standing(board.piece(self.mover), facts.load_place((sighting or self.sightings[0]).place))


def stopped_by(board: Board, mover: str) -> Reaction | None:
    reaction = Reaction.of(board)
    return reaction if reaction and reaction.stopped and reaction.mover == mover else None


def obstacles_for(board: Board, unit: Piece) -> list[Standing]:
    return [*board.enemies_of(unit), *(each for each in board.terrain if not each.piece.passable)]


def _may_react(board: Board, enemy: Piece) -> bool:
    if marked(board, "suppressed", enemy.id) or not Operative.of(board, enemy).guns:
        return False
    spare = board.facts.get(reactions_fact(enemy.id), 0) < figures_of(board)["reaction.a_turn"]
    return spare or bool(marked(board, "overwatch", enemy.id))


def reaction_to(board: Board, mover: Standing, move: OpenMove) -> Reaction:
    """`board` has the mover at the end of its move."""
    id_, path = mover.piece.id, move.verdict.path
    if len(path) < 2 or is_blip(board, id_):
        return Reaction(id_, [])
    walk, sightings = Walk(mover, move.start, path, list(board.standings.values())), []
    for enemy in board.enemies_of(mover.piece):
        if enemy.piece.id in Activation.of(board, id_).passed or not _may_react(board, enemy.piece):
            continue
        reaches = [weapon.range for weapon in Operative.of(board, enemy.piece).weapons]
        along = walk.first_seen(enemy, None if None in reaches else max(filter(None, reaches)))
        if along is not None:
            sightings.append(Sighting(enemy.piece.id, along, facts.store_place(walk.at(along).place)))
    sightings.sort(key=lambda each: (each.along, not marked(board, "overwatch", each.enemy)))
    return shaded(board, Reaction(id_, sightings))


def shaded(board: Board, reaction: Reaction) -> Reaction:
    if not reaction.sightings:
        return reaction
    ghost, step = reaction.ghost(board), figures_of(board).length("reaction.step")
    pieces, obstacles = list(board.standings.values()), obstacles_for(board, ghost.piece)
    area = shade(ghost, board.unit(reaction.enemy), step, pieces, obstacles, board.table.size)
    enemy, pieces = as_measured(board.unit(reaction.enemy)), [as_measured(each) for each in pieces]
    line = [[float(x), float(y)] for x, y, _ in look(enemy, ghost, pieces).line]
    drawn = replace(reaction, shade=shapely.to_wkt(area, rounding_precision=3), line=line)
    # A sight line has the last word, so no shade promises an escape that it would refuse.
    hidden = drawn.hidden(board)
    return replace(reaction, line=line) if hidden and sees(enemy, hidden, pieces) else drawn


def reaction_overlays(board: Board) -> list[Overlay]:
    if (reaction := Reaction.of(board)) is None:
        return []
    overlays: list[Overlay] = [Line("cover", [(x, y) for x, y in reaction.line])]
    if not (area := reaction.hiding_places).is_empty:
        overlays.append(Area("shade", area))
    together: dict[float, list[Sighting]] = {}
    for sighting in reaction.sightings:
        together.setdefault(round(sighting.along, 1), []).append(sighting)
    for group in together.values():
        ghost, enemies = reaction.ghost(board, group[0]), [board.unit(each.enemy) for each in group]
        overlays.append(Area("ghost", ghost.outline, f"Seen by {listed([e.piece.name for e in enemies])}"))
    return overlays
