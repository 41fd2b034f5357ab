"""The JSON shapes of docs/api.md."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache

from tablesight.rules.aiming import Target
from tablesight.rules.answers import Line, Offer, Overlay, Prompt, rings_of
from tablesight.rules.attacking import overrules
from tablesight.rules.movement import Move
from tablesight.rules.moving import OpenMove
from tablesight.rules.record import Entry
from tablesight.service import answers
from tablesight.service.answers import Json, rounded
from tablesight.service.live import advice
from tablesight.service.live.moment import Moment, Play
from tablesight.service.live.requests import Undo
from tablesight.service.live.scene import Scene
from tablesight.service.live.tools import template_on
from tablesight.service.web.access import Role
from tablesight.service.web.pictures import extent
from tablesight.tabletop.pieces import Piece, Standing

_NO_TABLE: Json = {
    **dict.fromkeys(("table", "undo", "cue", "template")),
    **dict.fromkeys(("version", "turn"), 0),
    **dict.fromkeys(("pieces", "overlays", "prompts", "offers", "status", "warnings", "log"), ()),
}


def state(moment: Moment, role: Role, link: str | None) -> Json:
    camera = asdict(moment.camera) if moment.camera else None
    if camera and moment.play:
        camera["problem"] = camera["problem"] or moment.play.scene.snapshot.problem
    return {
        "role": role,
        "laptop": {"link": link},
        "camera": camera,
        "picture": picture(moment),
        **(_play(moment.play) if moment.play else _NO_TABLE),
    }


def picture(moment: Moment) -> Json | None:
    shot = moment.shot
    return {"number": shot.number, "extent": extent(shot.view) if shot.view else None} if shot else None


@lru_cache(maxsize=1)
def _play(play: Play) -> Json:
    scene = play.scene
    board, table = scene.board, scene.board.table
    template = template_on(scene)
    return {
        "table": {
            "name": play.name,
            "rules": table.rules,
            "title": scene.rules.title,
            "size": table.size,
            "sides": [side.name for side in table.sides],
            "demo": play.demo,
        },
        "version": board.version,
        "turn": board.turn,
        "pieces": [_piece(scene, piece) for piece in table.pieces],
        "overlays": overlays(advice.overlays(scene)),
        "prompts": [_prompt(prompt) for prompt in advice.prompts(scene)],
        "offers": _offers(advice.game_offers(scene)),
        "undo": _offer(Undo(entry=play.undoable).offer("Undo")) if play.undoable else None,
        "status": [asdict(stat) for stat in scene.rules.status(board)],
        "cue": asdict(play.cue) if play.cue else None,
        "template": template
        and {
            "text": template.text,
            "touches": [piece.id for piece in template.touches],
            "close": [piece.id for piece in template.close],
        },
        "warnings": [*filter(None, [play.trouble]), *advice.warnings(scene)],
        "log": [entry(each) for each in play.log],
    }


def _piece(scene: Scene, piece: Piece) -> Json:
    standing, begun = scene.board.standings.get(piece.id), OpenMove.of(scene.board, piece.id)
    return {
        "id": piece.id,
        "name": piece.name,
        "kind": piece.kind,
        "side": piece.side if piece.kind == "unit" else None,
        "tag": piece.tag.number if piece.tag else None,
        "height": piece.height,
        "status": scene.statuses[piece.id],
        "note": advice.note(scene, piece),
        "place": _place(standing) if standing else None,
        "move": move(begun.verdict) if begun else None,
    }


@lru_cache(maxsize=512)
def _place(standing: Standing) -> Json:
    place = standing.place
    return {
        "x": rounded(place.x),
        "y": rounded(place.y),
        "z": rounded(place.z),
        "facing": round(place.facing, 2) % 360,
        "error": rounded(place.error),
        "outline": rings_of(standing.outline)[0],
    }


@lru_cache(maxsize=8)
def piece_with_targets(scene: Scene, piece_id: str, weapon_name: str | None, limit: int | None) -> Json:
    board, rules = scene.board, scene.rules
    piece = board.piece(piece_id)
    answer: Json = {
        "id": piece.id,
        "version": board.version,
        "offers": _offers(advice.piece_offers(scene, piece)),
        "weapon": None,
        "more": False,
        **dict.fromkeys(("card", "weapons", "overlays", "targets"), ()),
    }
    if piece.kind == "unit":
        weapon = rules.weapon(board, piece, weapon_name)
        answer["card"] = [asdict(stat) for stat in rules.card(board, piece)]
        answer["weapons"] = [asdict(each) for each in rules.weapons(board, piece)]
        answer["weapon"] = weapon.name
        if unit := board.standings.get(piece.id):
            answer["overlays"] = overlays(rules.range_overlays(board, unit, weapon))
            answer["targets"] = [_target(target) for target in rules.targets(board, unit, weapon, limit)]
            answer["more"] = len(answer["targets"]) < len(board.enemies_of(piece))
    return answer


def _target(target: Target) -> Json:
    aim = target.aim
    return answers.target_json(target) | {
        "id": aim.target.id,
        "provisional": bool(aim.provisional),
        "overruled": aim.overruled,
        "overlays": overlays(aim.overlays),
        "offers": _offers(target.offers),
        "overrules": _offers(overrules(aim)),
    }


def move(verdict: Move) -> Json:
    return answers.move_json(verdict) | {"via": verdict.via, "overlays": overlays(verdict.overlays)}


def entry(line: Entry) -> Json:
    event, outcome = line.event, line.event.outcome
    return {
        "number": event.number,
        "time": event.time,
        "turn": event.turn,
        "kind": outcome.kind,
        "pieces": outcome.pieces,
        "text": outcome.text,
        "sum": outcome.details.get("sum"),
        "dice": outcome.details.get("dice", ()),
        "rolled": outcome.details.get("rolled"),
        "undone": line.undone,
    }


def overlays(drawn: Iterable[Overlay]) -> list[Json]:
    return [{"style": each.style, "label": each.label, **_figure(each)} for each in drawn]


def _figure(overlay: Overlay) -> Json:
    if isinstance(overlay, Line):
        return {"shape": "line", "points": [[rounded(x), rounded(y)] for x, y in overlay.points]}
    return {"shape": "area", "rings": rings_of(overlay.geometry)}


def _prompt(prompt: Prompt) -> Json:
    return {"id": prompt.id, "text": prompt.text, "piece": prompt.piece, "offers": _offers(prompt.offers)}


def _offers(offers: Iterable[Offer]) -> list[Json]:
    return [_offer(offer) for offer in offers]


def _offer(offer: Offer) -> Json:
    dice = [{"label": die.label, "sides": die.sides} for die in offer.dice]
    return {"label": offer.label, "action": offer.action, "dice": dice}
