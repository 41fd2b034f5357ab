"""The table as it is now, or as it was before an entry of the log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tablesight.errors import UnknownError
from tablesight.rules.board import Board
from tablesight.rules.catalogue import rule_set
from tablesight.rules.record import Event, Record
from tablesight.service.disputes.stills import Photograph, Stills
from tablesight.service.live.concealment import Secrets
from tablesight.service.live.moment import Moment
from tablesight.service.live.roster import with_permanent_ids
from tablesight.service.live.scene import scene_of
from tablesight.service.store.database import Store
from tablesight.service.tablefile import table_from_document
from tablesight.tabletop.pieces import Standing
from tablesight.vision.snapshot import Snapshot

_BY_CAMERA = ("move", "place", "seen")


@dataclass(frozen=True, eq=False)
class Then:
    board: Board
    photograph: Photograph | None
    before: Event | None = None
    """The entry that came next. None is now."""
    secretive: bool = False
    """The game master has hidden something from whoever asks."""

    @property
    def when(self) -> str:
        turn = f"Turn {self.board.turn}" if self.board.turn else "Setting up"
        if self.before is None:
            return turn
        outcome = self.before.outcome
        if self.secretive or not outcome.text:
            return f"{turn}, at an earlier moment"
        if outcome.kind == "move" and outcome.pieces:
            return f"{turn}, before {self.board.piece(outcome.pieces[0]).name} moved"
        return f"{turn}, before “{outcome.text.rstrip('.')}”"

    def for_players(self, hidden_now: frozenset[str]) -> "Then":
        """Without the units that were hidden or now are, and without a photograph, which would show them."""
        hidden = self.board.hidden | hidden_now
        if not hidden:
            return self
        return Then(
            Secrets.among(self.board.table, hidden).board(self.board), None, self.before, secretive=True
        )


def present(moment: Moment) -> Then:
    return Then(moment.scene.board, Photograph.of(moment))


@lru_cache(maxsize=2)
def earlier(store: Store, stills: Stills, game: int, entry: int) -> Then:
    """Before a move is before the first of its adjustments."""
    events = store.events(game)
    named = next((event for event in events[1:] if event.number == entry), None)
    if named is None:
        raise UnknownError(f"This game has no entry {entry}. Choose a moment from its log.")
    thread = named.outcome.thread
    index = next(i for i, e in enumerate(events) if e is named or (thread and e.outcome.thread == thread))
    # Models that the camera saw move together have no still between them, only one before them all.
    first = index
    while events[first - 1].time == events[index].time and events[first - 1].outcome.kind in _BY_CAMERA:
        first -= 1
    for count in dict.fromkeys((index, first if named.outcome.kind == "move" else index)):
        board = _replayed(events[:count])
        if still := stills.find(game, board):
            pieces = (piece for piece in board.table.pieces if piece.id in still.places)
            standings = {piece.id: Standing(piece, still.places[piece.id]) for piece in pieces}
            exact = replace(board, standings=standings, provisional=still.provisional)
            return Then(exact, still.photograph, named)
    return Then(_replayed(events[:index]), None, named)


def _replayed(events: Sequence[Event]) -> Board:
    """With the places that the log has, whose bounds are wider than a still's."""
    record = Record(events)
    stored = record.facts["table"]
    # Its lens file may be long gone, and nothing is looked at afresh.
    document = {key: value for key, value in stored["document"].items() if key != "camera"}
    table = with_permanent_ids(table_from_document(document, name="The saved game").table, stored)

    scene = scene_of(table, rule_set(table.rules), record, Snapshot(), stale=True, earlier=None)
    return replace(scene.board, provisional=frozenset())
