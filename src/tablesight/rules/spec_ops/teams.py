"""What a team costs, and which of the limits on building one it breaks."""

from collections.abc import Iterator, Sequence

from tablesight.rules.answers import Armies, ArmySide, ArmyUnit, Sheet
from tablesight.rules.board import Board
from tablesight.rules.spec_ops.careers import UNTRIED, in_campaign, members
from tablesight.rules.spec_ops.figures import Figures, figures_of
from tablesight.rules.spec_ops.keys import game_of, keys_of
from tablesight.rules.spec_ops.operatives import Operative, price
from tablesight.rules.words import listed
from tablesight.tabletop.table import Side


def armies(board: Board) -> Armies:
    """The teams as they start, before any campaign's advances."""
    figures = figures_of(board)
    everyone = [Operative(p, keys_of(p), UNTRIED, figures) for p in members(board)]
    units = [
        ArmyUnit(one.piece.name, one.piece.side, one.cost, one.move, one.guns[0].range if one.guns else None)
        for one in everyone
    ]
    teams = [(side, [one for one in everyone if one.piece.side == side.name]) for side in board.table.sides]
    return Armies(units, [_side(board, side, team) for side, team in teams])


def _side(board: Board, side: Side, team: Sequence[Operative]) -> ArmySide:
    figures, limit = figures_of(board), game_of(board.table).points
    cost, problems = sum(one.cost for one in team), []
    if len(team) < figures["team.fewest"]:
        problems.append(
            f"A team needs at least {figures['team.fewest']} operatives, and this has {len(team)}."
        )
    if len(leaders := [one.piece.name for one in team if one.keys.commander]) > 1:
        problems.append(f"{listed(leaders)} are marked as commander. A team has only one.")
    if limit is not None and cost > limit:
        problems.append(
            f"Its operatives cost {cost} points, which is {cost - limit} over the limit of {limit}."
        )
    for one in team:
        problems += _own_problems(one)
    problems += weapon_problems(team, figures, campaign=in_campaign(board))
    return ArmySide(side.name, cost + sum(price(figures, perk) for perk in set(side.keys["perks"])), problems)


def _own_problems(one: Operative) -> Iterator[str]:
    name, raised = one.piece.name, one.keys.raised
    dearest, raises = one.figures["team.dearest"], one.figures["team.raises"]
    if one.cost > dearest:
        yield f"{name} costs {one.cost} points, and a starting operative may cost at most {dearest}."
    if len(set(raised)) > raises:
        yield f"{name} has {len(set(raised))} stats raised, and may have at most {raises}."
    if len(set(raised)) < len(raised):
        yield f"{name} has a stat raised twice. Each may rise by one only."
    if "soak" in raised:
        yield f"{name} has soak raised. Soak rises only through armour."


def weapon_problems(team: Sequence[Operative], figures: Figures, *, campaign: bool) -> list[str]:
    def carriers(kind: str) -> list[str]:
        return [one.piece.name for one in team if any(gun.kind == kind for gun in one.guns)]

    problems, share = [], figures["team.support_one_in"]
    allowed = (len(team) + (share - 1 if figures["team.support_rounds_up"] else 0)) // share
    if len(support := carriers("support")) > allowed:
        problems.append(
            f"Only one in {share} may carry a support weapon, which allows this team {allowed} "
            f"({figures.source('team.support_rounds_up')}). Carrying one: {listed(support)}."
        )
    others, most = carriers("other"), figures["team.other_weapons"]
    if others and not campaign:
        problems.append(f"Nobody starts with a weapon of class other. Carrying one: {listed(others)}.")
    elif sum(gun.kind == "other" for one in team for gun in one.guns) > most:
        problems.append(f"A team may have only {most} weapon of class other. Carrying one: {listed(others)}.")
    return problems


def team_sheet(board: Board) -> Sheet:
    perks = {side.name: listed(side.keys["perks"]) or "None" for side in board.table.sides}
    rows = [
        [side.name, f"{side.cost:g}", perks[side.name], " ".join(side.problems) or "Within the limits"]
        for side in armies(board).sides
    ]
    return Sheet("Teams", ["Team", "Points", "Team perks", "Check"], rows)
