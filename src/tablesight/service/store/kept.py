"""The facts that outlive games, and what happens when two games have changed the same one."""

import json
import sqlite3
from typing import Any

from tablesight.rules import facts
from tablesight.rules.record import Outcome


def keep(db: sqlite3.Connection, game: int, rules: str, outcome: Outcome, *, imported: bool) -> None:
    """Call it before the outcome is saved. Whatever isn't taken from a game is still in that game."""
    may_win = not imported and outcome.undoes is None and outcome.redoes is None
    for name, after in outcome.effects.items():
        if not name.startswith(facts.KEPT):
            continue
        row = db.execute(
            "SELECT value, game FROM kept WHERE rules = ? AND name = ?", (rules, name)
        ).fetchone()
        stored, newest = (json.loads(row[0]), row[1]) if row else (None, game)
        value = _merged(stored, _own_copy(db, game, name), after, wins=may_win and game >= newest)
        if value != stored:
            sql = "REPLACE INTO kept (rules, name, value, game) VALUES (?, ?, ?, ?)"
            db.execute(sql, (rules, name, json.dumps(value), max(game, newest)))


def _own_copy(db: sqlite3.Connection, game: int, name: str) -> Any:
    sql = "SELECT outcome FROM events WHERE game = ? AND instr(outcome, ?) ORDER BY number DESC"
    mentions = (json.loads(text)["effects"] for (text,) in db.execute(sql, (game, json.dumps(name))))
    return next((effects[name] for effects in mentions if name in effects), None)


def _merged(stored: Any, before: Any, after: Any, *, wins: bool) -> Any:
    """A game has changed its copy from `before` to `after`. `wins` decides if `stored` has changed too."""
    if before == after:
        return stored
    if stored in (None, before):
        return after
    shelves: list[Any] = [{} if value is None else value for value in (stored, before, after)]
    if not all(map(_is_shelf, shelves)):
        return after if wins else stored
    kept, old, new = shelves
    entries = {name: _merged(kept.get(name), old.get(name), new.get(name), wins=wins) for name in kept | new}
    return {name: entry for name, entry in entries.items() if entry is not None}


def _is_shelf(value: Any) -> bool:
    """Things that are saved by name, such as maps, have nothing to do with each other."""
    return isinstance(value, dict) and all(isinstance(entry, dict) for entry in value.values())
