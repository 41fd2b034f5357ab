"""Ortus Novae, put together from its parts."""

from collections.abc import Sequence

from tablesight.rules.aiming import Target, Weapon
from tablesight.rules.answers import Armies, Headline, Offer, Overlay, Presets, Prompt, Sheet, Stat
from tablesight.rules.board import Board
from tablesight.rules.movement import Movement
from tablesight.rules.ortus_novae import aims, armies, choices, offering, showing, template
from tablesight.rules.ortus_novae.attacks import Fire, PlaceTemplate, verdict_on
from tablesight.rules.ortus_novae.by_hand import SetSide, SetUnit
from tablesight.rules.ortus_novae.following import follow_up
from tablesight.rules.ortus_novae.initiative import BeginTurn, Initiative, InitiativeDie
from tablesight.rules.ortus_novae.keys import GameKeys, SideKeys, UnitKeys
from tablesight.rules.ortus_novae.movement import movement
from tablesight.rules.ortus_novae.passing import Pass
from tablesight.rules.ortus_novae.questions import questions
from tablesight.rules.ortus_novae.rerolls import LetStand, Reroll
from tablesight.rules.ortus_novae.returning import Return, return_questions
from tablesight.rules.ortus_novae.support import Link, PickUp, Plan, SetDown
from tablesight.rules.ortus_novae.turn import Turn
from tablesight.rules.record import Outcome
from tablesight.rules.ruleset import RuleSet
from tablesight.tabletop.pieces import Piece, Standing


class OrtusNovae(RuleSet):
    title = "Ortus Novae"
    unit_keys = UnitKeys
    side_keys = SideKeys
    game_keys = GameKeys
    actions = (
        *(BeginTurn, Initiative, InitiativeDie, Pass, Return, SetUnit, SetSide),
        *(Fire, PlaceTemplate, Link, Plan, SetDown, PickUp),
        *(Reroll, LetStand, choices.FollowOn, choices.Leap),
        *(choices.Pin, choices.Splice, choices.Decline),
    )

    def card(self, board: Board, unit: Piece) -> list[Stat]:
        return showing.card(board, unit)

    def weapons(self, board: Board, unit: Piece) -> Sequence[Weapon]:
        return [aims.weapon_of(board, unit)]

    def judge(
        self, board: Board, unit: Standing, enemies: Sequence[Standing], weapon: Weapon
    ) -> list[Target]:
        return [verdict_on(board, shot) for shot in aims.shots(board, unit, enemies, weapon)]

    def range_overlays(self, board: Board, unit: Standing, weapon: Weapon) -> list[Overlay]:
        if weapon.name == aims.BLAST:
            return [template.drawn(unit.place)]
        return super().range_overlays(board, unit, weapon)

    def movement(self, board: Board, unit: Standing) -> Movement:
        return movement(board, unit)

    def offers(self, board: Board, piece: Piece | None) -> list[Offer]:
        if piece is None:
            return offering.game_offers(Turn(board))
        unit = board.standings.get(piece.id)
        return offering.unit_offers(Turn(board), unit) if unit and piece.kind == "unit" else []

    def turn_offer(self, board: Board) -> Offer | None:
        return offering.main_offer(Turn(board))

    def prompts(self, board: Board) -> list[Prompt]:
        turn = Turn(board)
        return [] if turn.over else [*questions(board), *return_questions(turn)]

    def overlays(self, board: Board) -> list[Overlay]:
        return showing.overlays(Turn(board))

    def headline(self, board: Board) -> Headline:
        return showing.headline(Turn(board))

    def badges(self, board: Board, piece: Piece) -> list[str]:
        return showing.badges(board, piece) if piece.kind == "unit" else []

    def sheets(self, board: Board) -> list[Sheet]:
        return showing.sheets(board)

    def follow_up(self, board: Board, outcome: Outcome) -> Outcome:
        return follow_up(self, board, outcome)

    def army(self, board: Board) -> Armies:
        return armies.armies(board.table)

    def presets(self) -> Presets:
        return armies.presets()
