"""How long games and many games open, play and read back, through the API on a real disk.

Run from the checkout: python -m benchmarks.long_game [EVENTS]
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tablesight.service.archive.bundle import export_game, import_game
from tablesight.service.live.referee import Referee
from tablesight.service.store.database import Store
from tablesight.service.web.app import create_app

Took = tuple[float, float]
"""Seconds on the wall, and of the processor."""

UNITS = 24
GAMES = 500
SAMPLE = 200
TABLE = "[table]\nsize = [48, 36]\n" + "".join(
    f'[[unit]]\nname = "Unit {n}"\nside = "{"Red" if n % 2 else "Blue"}"\n'
    f"at = [{3 + n // 2 * 3.5}, {10 + n % 2 * 16}]\n"
    "diameter = 1\nheight = 1\nmove = 6\nrange = 36\n"
    for n in range(UNITS)
)


class Table:
    """Plays turns in which every unit moves, and some moves are undone and redone."""

    def __init__(self, store: Store, path: Path) -> None:
        self.referee = Referee(store)
        self.referee.open_file(path)
        self.client = create_app(self.referee).test_client()
        self._random, self._ids = random.Random(1), (f"{path} {n}" for n in itertools.count())
        self._state = self.get("/state")

    def get(self, path: str) -> dict:
        response = self.client.get(f"/api/v1{path}")
        assert response.status_code == 200, response.text
        return response.json

    def step(self, number: int) -> Took:
        """The seconds from an action to the state after it."""
        state, unit = self._state, number % (UNITS + 3)
        if unit == 0:
            action = {"type": "next-turn"}
        elif unit > UNITS:
            action = (state["redo"] or state["undo"])["action"]
        else:
            to = [3 + (unit - 1) // 2 * 3.5, 10 + (unit - 1) % 2 * 16 + self._random.uniform(-2, 2)]
            action = {"type": "place", "piece": f"u{unit}", "to": to}
        body = {"id": next(self._ids), "version": state["version"], "action": action}
        return seconds(lambda: self._act(body))

    def _act(self, body: dict) -> None:
        response = self.client.post("/api/v1/actions", json=body)
        assert response.status_code == 200, response.text
        self._state = self.get("/state")


def seconds(work: Callable[[], object]) -> Took:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def show(what: str, *times: Took) -> None:
    wall, cpu = (statistics.median(each) * 1000 for each in zip(*times, strict=True))
    print(f"| {what} | {wall:,.0f} ms | {cpu:,.0f} ms |", flush=True)


def reopen(folder: Path, path: Path) -> None:
    with closing(Store(folder)) as store:
        Table(store, path).referee.close()


def main(events: int) -> None:
    with tempfile.TemporaryDirectory() as name, closing(Store(Path(name))) as store:
        paths = [Path(name, "long.toml"), Path(name, "short.toml")]
        for path in paths:
            path.write_text(TABLE, encoding="utf-8")
        long = Table(store, paths[0])
        for number in range(events):
            long.step(number)
        print(f"{len(store.events(1)):,} events, {UNITS} units")
        # By turns, so that whatever else the machine is doing slows both alike.
        short = Table(store, paths[1])
        pairs = [(short.step(n), long.step(events + n)) for n in range(SAMPLE)]
        show("An action early in a game (median)", *(early for early, _ in pairs))
        show("An action late in the long game (median)", *(late for _, late in pairs))
        show(
            "Opening it, to its first state",
            *(seconds(lambda: reopen(Path(name), paths[0])) for _ in range(3)),
        )
        show("Opening its replay", seconds(lambda: long.get("/games/1")))
        last = long.get("/games/1")["steps"][-2]["number"]
        show("A late step of the replay", seconds(lambda: long.get(f"/games/1/replay?entry={last}")))
        show("Its report", seconds(lambda: long.get("/games/1/report")))
        show("Its export and import", seconds(lambda: import_game(store, export_game(store, 1), "long")))
        opening = store.events(2)[0]
        while len(store.games()) < GAMES:
            store.new_game("table", opening.time, [opening.outcome], None, rules="measure", name="Game")
        show(f"Listing {GAMES} games", seconds(lambda: long.get("/games")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
