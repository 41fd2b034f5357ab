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


def test_any_walk_of_undo_and_redo_meets_the_states_that_were():
    rng, record, states, depth = random.Random(2), Record(), [{}], 0
    for _ in range(600):
        step = rng.choice(["new", "undo", "undo", "redo", "redo"])
        assert (record.undoing() is not None, record.redoing() is not None) == (
            depth > 0,
            depth + 1 < len(states),
        )
        if step == "new":
            add(record, Outcome("set", {rng.choice("abc"): rng.choice([None, 1, 2])}, "Set."))
            depth += 1
            states[depth:] = [dict(record.facts)]
        elif outcome := record.undoing() if step == "undo" else record.redoing():
            add(record, outcome)
            depth += 1 if step == "redo" else -1
        assert record.facts == states[depth]


def test_a_redone_entry_stands_again_and_its_thread_goes_on():
    record = Record()
    add(record, Outcome("move", {"x": 1}, "To 1.", thread="t"))
    add(record, record.undoing())
    add(record, Outcome("seen", {"y": 1}))
    add(record, record.redoing())
    assert log(record) == [("Redone: To 1.", False), ("Undone: To 1.", False), ("To 1.", False)]
    add(record, Outcome("move", {"x": 2}, "To 2.", thread="t"))
    add(record, record.undoing())
    assert record.facts == {"y": 1}


def test_a_thread_that_another_entry_has_built_on_is_still_one_line_but_is_undone_in_order():
    record, states = Record(), []
    for outcome in (
        Outcome("move", {"x": 1, "order": ["A"]}, "A to 1.", thread="a"),
        Outcome("move", {"y": 1, "order": ["A", "B"]}, "B to 1.", thread="b"),
        Outcome("move", {"x": 2}, "A to 2.", thread="a"),
    ):
        states.append(dict(record.facts))
        add(record, outcome)
    add(record, Outcome("move", {"x": 3}, "A to 3.", thread="a"))
    assert log(record) == [("A to 3.", False), ("B to 1.", False)]
    add(record, record.undoing())
    assert record.facts == states.pop()
    assert log(record)[1:] == [("A to 3.", True), ("B to 1.", False), ("A to 1.", False)]
    while outcome := record.undoing():
        add(record, outcome)
        assert record.facts == states.pop()


def test_a_thread_is_undone_whole_past_an_entry_that_has_nothing_to_do_with_it():
    record = Record()
    add(record, Outcome("move", {"x": 1}, "A to 1.", thread="a"))
    add(record, Outcome("move", {"y": 1}, "B to 1.", thread="b"))
    add(record, Outcome("move", {"x": 2}, "A to 2.", thread="a"))
    add(record, record.undoing())
    assert record.facts == {"y": 1}
