"""The routes of play, which every role may use."""

from flask import Response
from flask_openapi.blueprint import APIBlueprint
from pydantic import TypeAdapter

from tablesight.rules.answers import Line
from tablesight.rules.board import UnknownError
from tablesight.rules.moving import movement_of
from tablesight.rules.record import Entry
from tablesight.rules.words import inches
from tablesight.service.answers import rounded
from tablesight.service.live.scene import Scene
from tablesight.service.web import inputs, shapes
from tablesight.service.web.access import role
from tablesight.service.web.context import answer, served
from tablesight.service.web.pictures import shot_jpeg
from tablesight.tabletop.distance import gap, spot
from tablesight.tabletop.pieces import Standing, stand
from tablesight.tabletop.shapes import Point

routes = APIBlueprint("play", __name__, url_prefix="/api/v1")

_SPOT = TypeAdapter[Point](inputs.Spot)


@routes.get("/state")
def state() -> Response:
    """The table, the game and the camera as they are now"""
    return served().state_answer()


@routes.get("/events")
def events() -> Response:
    """Server-sent events: `state`, `picture` and `heartbeat`"""
    here, viewer = served(), role()
    return here.streams.open(lambda moment: here.state(moment, viewer))


@routes.get("/log")
def log(query: inputs.LogQuery) -> Response:
    """The log, newest first"""
    return answer(
        {"entries": [shapes.entry(each) for each in served().referee.log(query.before, query.limit)]}
    )


@routes.get("/pieces/<id>")
def piece(path: inputs.PiecePath, query: inputs.TargetsQuery) -> Response:
    """A piece's card, its range and its targets"""
    return answer(shapes.piece_with_targets(_scene(), path.id, query.weapon, query.limit))


@routes.get("/pieces/<id>/reach")
def reach(path: inputs.PiecePath) -> Response:
    """How far a unit may go, from where its move began"""
    scene = _scene()
    movement = movement_of(scene.board, scene.rules, path.id)
    return answer({"allowance": movement.allowance, "overlays": shapes.overlays(movement.reach())})


@routes.get("/pieces/<id>/route")
def route(path: inputs.PiecePath, query: inputs.RouteQuery) -> Response:
    """What a move would cost"""
    scene = _scene()
    board = scene.board
    to = stand(board.unit(path.id).piece, scene.tap(*query.to, query.slop), board.terrain).place
    return answer(shapes.move(movement_of(board, scene.rules, path.id).judge(to, query.via, query.facing)))


@routes.get("/distance")
def distance(query: inputs.DistanceQuery) -> Response:
    """Edge to edge, between two pieces or spots"""
    scene = _scene()
    a, b = (_end(scene, typed, query.slop) for typed in (query.a, query.b))
    between = gap(a, b, with_height=scene.board.table.distance == "3d")
    error = f" ± {max(between.error, 0.01):.2f}" if between.error else ""
    return answer(
        {
            "distance": rounded(between.distance),
            "error": rounded(between.error),
            "provisional": bool({a.piece.id, b.piece.id} & scene.board.provisional),
            "text": f"{between.distance:.2f}{error} in",
            "overlays": shapes.overlays(
                [Line("gap", [between.start, between.end], inches(between.distance))]
            ),
        }
    )


@routes.post("/actions")
def act(body: inputs.ActionBody) -> Response:
    """Does something, once, and answers when it is saved"""
    done = served().referee.act(body.id, body.version, body.action, body.dice)
    entry = shapes.entry(Entry(done.event)) if done.event and done.event.outcome.text else None
    return answer({"version": done.version, "entry": entry})


@routes.get("/picture")
def picture(query: inputs.PictureQuery) -> Response:
    """The straightened table, as a JPEG"""
    shot = served().referee.now().shot
    if shot is None or shot.view is None:
        raise UnknownError(
            "The table has not been found in any picture yet. Choose a camera or send a photo."
        )
    return Response(shot_jpeg(shot, query.width, shot.view), mimetype="image/jpeg")


@routes.get("/picture/raw")
def raw_picture(query: inputs.PictureQuery) -> Response:
    """The camera's own frame, as a JPEG"""
    shot = served().referee.now().shot
    if shot is None:
        raise UnknownError("There is no picture yet. Choose a camera or send a photo.")
    return Response(shot_jpeg(shot, query.width, None), mimetype="image/jpeg")


def _scene() -> Scene:
    return served().referee.now().scene


def _end(scene: Scene, typed: str, slop: float) -> Standing:
    if "," not in typed:
        return scene.board.standing(typed)
    return spot(scene.tap(*_SPOT.validate_python(typed), slop))
