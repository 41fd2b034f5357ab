"""The one module that speaks SQL. A write is on the disk by the time that it returns."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any, cast

from platformdirs import user_data_path

from tablesight.errors import TablesightError
from tablesight.rules.record import Event, Outcome

GAME_FORMAT = 1


class StoreError(TablesightError):
    """The data folder can't be read or written."""


class Store:
    """Any thread may call it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or user_data_path("Tablesight", appauthor=False)) / "tablesight.sqlite"
        self._lock = threading.Lock()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, check_same_thread=False, isolation_level=None)
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise
        except (OSError, sqlite3.Error) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"The games in {self.path} can't be opened ({reason}). Choose another folder with --data."
            ) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def latest_game(self, table_key: str) -> int | None:
        with self._transaction() as db:
            sql = "SELECT id, format FROM games WHERE table_key = ? ORDER BY id DESC LIMIT 1"
            row = db.execute(sql, (table_key,)).fetchone()
        if row is None:
            return None
        if row[1] > GAME_FORMAT:
            raise StoreError(
                f"This table's game is saved in format {row[1]}, and this Tablesight reads up to format "
                f"{GAME_FORMAT}. Update Tablesight."
            )
        return int(row[0])

    def new_game(self, table_key: str, time: str, outcomes: Sequence[Outcome], action_id: str | None) -> int:
        with self._transaction(write=True) as db:
            sql = "INSERT INTO games (table_key, format) VALUES (?, ?)"
            game = cast(int, db.execute(sql, (table_key, GAME_FORMAT)).lastrowid)
            _insert(db, game, time, 0, outcomes, action_id)
        return game

    def events(self, game: int) -> list[Event]:
        with self._transaction() as db:
            sql = "SELECT number, time, turn, outcome FROM events WHERE game = ? ORDER BY number"
            rows = db.execute(sql, (game,)).fetchall()
        return [_event(*row) for row in rows]

    def append(
        self, game: int, after: int, time: str, turn: int, outcomes: Sequence[Outcome], action_id: str | None
    ) -> list[Event]:
        """All or none. `after` is the game's last event as the caller knows it, and `turn` its turn."""
        with self._transaction(write=True) as db:
            if db.execute("SELECT max(number) FROM events WHERE game = ?", (game,)).fetchone()[0] != after:
                raise StoreError(
                    "Another Tablesight has played this game too. Close it, and start this one again."
                )
            return _insert(db, game, time, turn, outcomes, action_id)

    def answer_to(self, action_id: str) -> Event | None:
        with self._transaction() as db:
            sql = "SELECT number, time, turn, outcome FROM events WHERE action_id = ?"
            row = db.execute(sql, (action_id,)).fetchone()
        return _event(*row) if row else None

    def setting(self, name: str) -> Any:
        with self._transaction() as db:
            row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_setting(self, name: str, value: object) -> None:
        with self._transaction(write=True) as db:
            db.execute("REPLACE INTO settings (name, value) VALUES (?, ?)", (name, json.dumps(value)))

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection as db:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
        except sqlite3.Error as error:
            raise StoreError(
                f"The game can't be {'saved' if write else 'read'} ({error}). "
                "Check that the data folder's disk has room and can be written to, then try again."
            ) from error

    def _prepare(self) -> None:
        db = self._connection
        folder = resources.files("tablesight.service.store") / "migrations"
        migrations = sorted((f for f in folder.iterdir() if f.name.endswith(".sql")), key=lambda f: f.name)
        applied = db.execute("PRAGMA user_version").fetchone()[0]
        if applied > len(migrations):
            raise StoreError(
                f"{self.path} is in format {applied}, and this Tablesight reads up to format "
                f"{len(migrations)}. Update Tablesight, or choose another folder with --data."
            )
        # With NORMAL, a power cut can lose a roll that was already shown.
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        for number, migration in enumerate(migrations[applied:], applied + 1):
            script = migration.read_text(encoding="utf-8")
            db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")


def _insert(
    db: sqlite3.Connection,
    game: int,
    time: str,
    turn: int,
    outcomes: Sequence[Outcome],
    action_id: str | None,
) -> list[Event]:
    """The action's id goes with its last event, which is its answer."""
    events = []
    for outcome in outcomes:
        turn = outcome.effects.get("turn", turn) or 0
        stored = json.dumps(asdict(outcome), allow_nan=False)
        row = (game, action_id if outcome is outcomes[-1] else None, time, turn, stored)
        sql = "INSERT INTO events (game, action_id, time, turn, outcome) VALUES (?, ?, ?, ?, ?)"
        # Read back from its JSON, so that the running game is exactly the one that a restart finds.
        events.append(_event(cast(int, db.execute(sql, row).lastrowid), time, turn, stored))
    return events


def _event(number: int, time: str, turn: int, stored: str) -> Event:
    try:
        keys = json.loads(stored)
        return Event(number, time, turn, Outcome(**keys | {"pieces": tuple(keys["pieces"])}))
    except (ValueError, TypeError, KeyError) as error:
        raise StoreError(
            f"Event {number} of the saved game is damaged. Restore the data folder from a backup, "
            "or choose another with --data."
        ) from error
