"""Shows that a game which was saved or brought can be played on, before a page depends on it."""

from tablesight.rules import moving
from tablesight.rules.board import Board
from tablesight.rules.catalogue import rule_set


def try_out(board: Board) -> None:
    """Asks the rules what every page asks. A fact that they didn't write raises one of `MALFORMED`."""
    rules = rule_set(board.table.rules)
    for ask in (rules.headline, rules.status, rules.sheets, rules.overlays, rules.prompts, rules.turn_offer):
        ask(board)
    moving.questions(board, rules)
    for unit in board.units:
        rules.card(board, unit.piece)
        rules.badges(board, unit.piece)
