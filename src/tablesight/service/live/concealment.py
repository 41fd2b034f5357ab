"""What players are not shown. They are given a game in which the hidden units don't exist."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

from tablesight.rules import facts
from tablesight.rules.board import Board
from tablesight.rules.record import Entry
from tablesight.service.live.scene import Scene
from tablesight.tabletop.table import Table

_T = TypeVar("_T")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_MASK = "\0"


@dataclass(frozen=True)
class Secrets:
    """Some of a table's pieces. It is false if there are none."""

    table: Table
    ids: frozenset[str]

    @classmethod
    def of(cls, board: Board) -> Self:
        """With any once hidden that have left the table, as by an undo, since the log still tells of them."""
        ever = {name.removeprefix(facts.HIDDEN) for name in board.changed if name.startswith(facts.HIDDEN)}
        return cls(board.table, board.hidden | ever.difference(piece.id for piece in board.table.pieces))

    @classmethod
    def among(cls, table: Table, ids: Collection[str]) -> Self:
        return cls(table, frozenset(ids))

    def __bool__(self) -> bool:
        return bool(self.ids)

    def covers(self, fact: str) -> bool:
        """Whether a fact, such as `place/ID`, is about one of them."""
        return not self.ids.isdisjoint(fact.split("/"))

    def are_named_in(self, value: object) -> bool:
        """In a sentence, or anywhere in a JSON value."""
        if isinstance(value, str):
            return value in self.ids or self._masked(value) != value
        if isinstance(value, Mapping):
            return any(map(self.are_named_in, (*value, *value.values())))
        return isinstance(value, list | tuple) and any(map(self.are_named_in, value))

    def board(self, board: Board) -> Board:
        """`changed` stays whole, so that a piece which a player makes never gets a hidden one's id."""
        if not self:
            return board
        pieces = tuple(piece for piece in board.table.pieces if piece.id not in self.ids)
        return replace(
            board,
            table=replace(board.table, pieces=pieces),
            standings=self._without(board.standings),
            provisional=board.provisional - self.ids,
            facts=self._without(board.facts),
        )

    def scene(self, scene: Scene) -> Scene:
        if not scene.board.hidden:
            return replace(scene, for_players=True)
        seen = scene.snapshot
        snapshot = replace(
            seen,
            places=self._without(seen.places),
            hidden=seen.hidden - self.ids,
            lifted=seen.lifted - self.ids,
            removed=seen.removed - self.ids,
            alternatives=self._without(seen.alternatives),
            # The camera's warnings speak of tags and spots as well as names.
            warnings=(),
        )
        return replace(
            scene,
            board=self.board(scene.board),
            snapshot=snapshot,
            whereabouts=self._without(scene.whereabouts),
            statuses=self._without(scene.statuses),
            astray=scene.astray - self.ids,
            for_players=True,
        )

    def entries(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        return filter(None, map(self.entry, entries))

    def entry(self, entry: Entry) -> Entry | None:
        """None if it is about one of them. Otherwise it loses the sentences and details that name one."""
        outcome = entry.event.outcome
        if not self:
            return entry
        if not self.ids.isdisjoint(outcome.pieces):
            return None
        sentences = _SENTENCE_END.split(self._masked(outcome.text or ""))
        text = " ".join(sentence for sentence in sentences if _MASK not in sentence)
        if not text:
            return None
        details = {key: value for key, value in outcome.details.items() if not self.are_named_in(value)}
        told = replace(outcome, text=text, details=details, effects=self._without(outcome.effects))
        return replace(entry, event=replace(entry.event, outcome=told))

    def _without(self, named: Mapping[str, _T]) -> dict[str, _T]:
        return {name: value for name, value in named.items() if not self.covers(name)}

    def _masked(self, text: str) -> str:
        if not self._secret_names:
            return text
        return self._names.sub(lambda name: _MASK if name[0] in self._secret_names else name[0], text)

    @cached_property
    def _secret_names(self) -> set[str]:
        shown = {piece.name for piece in self.table.pieces if piece.id not in self.ids}
        return {piece.name for piece in self.table.pieces} - shown

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """Longest first, so that a hidden "Ork" is not found in an "Ork boss" who is in plain view."""
        names = sorted({piece.name for piece in self.table.pieces}, key=lambda name: (-len(name), name))
        return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, names))})(?![A-Za-z0-9])")
