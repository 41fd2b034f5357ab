import random

from tablesight.rules.record import Event, Outcome, Record


def add(record, outcome):
    record.apply(Event(record.version + 1, "", 0, outcome))


def log(record):
    return [(entry.event.outcome.text, entry.undone) for entry in record.log()]


def test_undo_walks_back_through_every_earlier_state():
    rng, record, states = random.Random(1), Record(), []
    for _ in range(50):
        states.append(dict(record.facts))
        effects = {name: rng.choice([None, 1, 2]) for name in rng.sample("abcde", 2)}
        add(record, Outcome("set", effects, "Set."))
    while outcome := record.undoing():
        add(record, outcome)
        assert record.facts == states.pop()
    assert not states


def test_a_thread_is_one_entry_and_is_undone_whole():
    record = Record()
    add(record, Outcome("seen", {"x": 0}))
    add(record, Outcome("move", {"x": 1}, "To 1.", thread="t"))
    add(record, Outcome("move", {"x": 2}, "To 2.", thread="t"))
    assert log(record) == [("To 2.", False)]
    add(record, record.undoing())
    assert record.facts == {"x": 0}
    assert log(record) == [("Undone: To 2.", False), ("To 2.", True)]
    assert record.undoing() is None


def test_a_silent_end_to_a_thread_takes_its_entry_away():
    record = Record()
    add(record, Outcome("move", {"x": 1}, "To 1.", thread="t"))
    add(record, Outcome("move", {"x": None}, thread="t"))
    assert (log(record), record.undoing(), record.facts) == ([], None, {})
