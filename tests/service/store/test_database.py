import sqlite3
from contextlib import closing

import pytest

from tablesight.rules.record import Outcome
from tablesight.service.store.database import Store, StoreError

ROLL = Outcome("roll", {"turn": 2}, "A roll; -- of 'dice'.", ("u1",), {"dice": [3]})


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as opened:
        opened.new_game("table", "then", [Outcome("open")], None)
        yield opened


def tamper(store, sql):
    with closing(sqlite3.connect(store.path)) as db, db:
        db.execute(sql)


def test_another_connection_reads_what_was_written(store, tmp_path):
    written = store.append(1, 1, "now", 0, [ROLL], "tap")
    with closing(Store(tmp_path)) as again:
        assert again.events(again.latest_game("table"))[1:] == written == [again.answer_to("tap")]
    assert (written[0].outcome, written[0].turn) == (ROLL, 2)


def test_events_are_saved_all_or_none(store):
    store.append(1, 1, "now", 0, [ROLL], "tap")
    with pytest.raises(StoreError):
        store.append(1, 2, "now", 0, [Outcome("seen"), ROLL], "tap")
    assert len(store.events(1)) == 2


def test_a_second_server_cannot_fork_the_game(store, tmp_path):
    with closing(Store(tmp_path)) as other:
        other.append(1, 1, "now", 0, [ROLL], None)
    with pytest.raises(StoreError, match="Another Tablesight"):
        store.append(1, 1, "now", 0, [ROLL], None)


def test_later_formats_are_refused_by_number(store, tmp_path):
    tamper(store, "UPDATE games SET format = 7")
    with pytest.raises(StoreError, match="format 7"):
        store.latest_game("table")
    tamper(store, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="format 99"):
        Store(tmp_path)


def test_a_damaged_event_is_named(store):
    tamper(store, "UPDATE events SET outcome = '{'")
    with pytest.raises(StoreError, match=r"Event 1 .* damaged"):
        store.events(1)


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    path = tmp_path / "tablesight.sqlite"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="--data"):
        Store(tmp_path)
    assert path.read_bytes() == b"not a database" * 100
