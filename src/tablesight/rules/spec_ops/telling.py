"""Gathers the steps of one action into a single outcome."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tablesight.rules.board import Board
from tablesight.rules.record import Outcome


class Telling:
    """Each step sees `board` as the steps before it left it."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.effects: dict[str, Any] = {}
        self.sentences: list[str] = []
        self.sums: list[str] = []
        self.luck: list[dict[str, Any]] = []

    def set(self, effects: Mapping[str, Any]) -> None:
        changes = {name: value for name, value in effects.items() if self.board.facts.get(name) != value}
        if changes:
            self.effects |= changes
            self.board = self.board.after(changes)

    def say(self, sentence: str) -> None:
        self.sentences.append(sentence)

    def outcome(self, kind: str, *pieces: str) -> Outcome:
        return self.added_to(Outcome(kind, pieces=pieces))

    def added_to(self, outcome: Outcome) -> Outcome:
        text = " ".join(filter(None, [outcome.text, *self.sentences])) or None
        details = {"sum": "; ".join(self.sums), "luck": self.luck}
        details = {**outcome.details, **{key: value for key, value in details.items() if value}}
        return replace(outcome, effects={**outcome.effects, **self.effects}, text=text, details=details)
