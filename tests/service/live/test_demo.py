"""The demo: simulated frames through the real tracker."""

import math

import pytest

from tests.service.evening import until


def settled(table):
    return until(lambda: all(piece["status"] in ("seen", "out") for piece in table.state["pieces"]))


def test_an_evening_on_the_demo(evening):
    table = evening()
    table.referee.open_demo("ortus-novae")
    settled(table)
    assert (table.state["turn"], table.state["table"]["demo"], table.log) == (1, True, [])

    start = table.piece("u3")["place"]
    heading = math.radians(start["facing"])
    to = [start["x"] + 1.5 * math.cos(heading), start["y"] + 1.5 * math.sin(heading)]
    assert table.do("place", piece="u3", to=to) is None
    until(lambda: table.log)
    assert table.piece("u3")["move"]["cost"] == pytest.approx(1.5, abs=0.1)

    table.undo()
    settled(table)
    assert table.xy("u3") == pytest.approx((start["x"], start["y"]), abs=0.1)

    victim = table.get("/pieces/u1")["targets"][0]
    table.take(victim["offers"][0], dice=[10, 1])
    until(lambda: victim["id"] in table.referee.now().scene.snapshot.hidden)
    log = table.log
    assert (len(log), table.questions) == (3, [])

    table.restart()
    table.referee.open_demo("ortus-novae")
    settled(table)
    assert (table.log, table.piece(victim["id"])["status"]) == (log, "out")

    table.do("new-game")
    settled(table)
    assert (table.log, table.piece(victim["id"])["status"]) == ([], "seen")
