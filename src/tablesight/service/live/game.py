"""One game on one table, kept in step with its saved copy."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Self

from tablesight.rules.board import RefusedError
from tablesight.rules.catalogue import rule_set
from tablesight.rules.record import Event, Outcome, Record
from tablesight.service.live import roster
from tablesight.service.store.database import Store
from tablesight.service.tablefile import TableFile

Clock = Callable[[], float]
"""Seconds since 1970. Unlike a monotonic clock, it runs on while the laptop sleeps."""


class Game:
    def __init__(self, store: Store, clock: Clock, number: int, key: str, file: TableFile) -> None:
        self.key, self.file = key, file
        self.rules = rule_set(file.table.rules)
        self._store, self._clock, self.number = store, clock, number
        events = store.events(number)
        self.record = Record(events)
        self._versions = {event.number for event in events}
        self.table = file.table

    @classmethod
    def begin(
        cls,
        store: Store,
        clock: Clock,
        key: str,
        file: TableFile,
        first: Sequence[Outcome] = (),
        action_id: str | None = None,
    ) -> Self:
        number = store.new_game(
            _table_key(key, file), _stamp(clock), [roster.opening(file), *first], action_id
        )
        return cls(store, clock, number, key, file)

    @classmethod
    def resume(cls, store: Store, clock: Clock, key: str, file: TableFile) -> Self | None:
        """The latest game on this table, brought up to date with the file."""
        number = store.latest_game(_table_key(key, file))
        if number is None:
            return None
        game = cls(store, clock, number, key, file)
        if edit := roster.editing(game.record.facts["table"], file):
            game.commit([edit])
        game.table = roster.with_permanent_ids(file.table, game.record.facts["table"])
        return game

    def commit(self, outcomes: Sequence[Outcome], action_id: str | None = None) -> Event:
        """Saves first, so that nothing is ever shown that a restart would lose."""
        record = self.record
        turn = record.facts.get("turn", 0)
        events = self._store.append(
            self.number, record.version, _stamp(self._clock), turn, outcomes, action_id
        )
        for event in events:
            record.apply(event)
            self._versions.add(event.number)
        return events[-1]

    def check_unchanged(self, version: int, names: Iterable[str]) -> None:
        if version not in self._versions:
            raise RefusedError("That was meant for another game. Look at the table again, and repeat it.")
        latest = max((self.record.changed.get(name, 0) for name in names), default=0)
        if latest > version:
            entry = self.record.entry(latest)
            what = entry.event.outcome.text if entry else "A piece has been moved."
            raise RefusedError(
                f"Something else happened first: {what} Look again, and repeat it if you need to."
            )


def _table_key(key: str, file: TableFile) -> str:
    """A game makes no sense under other rules or at another size, so it waits for its own."""
    width, depth = file.table.size
    return f"{file.table.rules} {width:.3f}x{depth:.3f} {key}"


def _stamp(clock: Clock) -> str:
    return datetime.fromtimestamp(clock(), UTC).isoformat(timespec="seconds")
