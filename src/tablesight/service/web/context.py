"""What a route needs to answer."""

from dataclasses import dataclass

from flask import Response, current_app, jsonify

from tablesight.service.answers import Json
from tablesight.service.live.moment import Moment
from tablesight.service.live.referee import Referee
from tablesight.service.web import shapes
from tablesight.service.web.access import Lan, Role, role, shown_to
from tablesight.service.web.events import Streams


@dataclass(frozen=True)
class Served:
    referee: Referee
    streams: Streams
    lan: Lan | None

    def state(self, moment: Moment, viewer: Role) -> Json:
        return shown_to(viewer, shapes.state(moment, viewer, self.lan.link if self.lan else None))

    def state_answer(self) -> Response:
        return jsonify(self.state(self.referee.now(), role()))


def served() -> Served:
    here: Served = current_app.extensions["tablesight"]
    return here


def answer(json: Json) -> Response:
    return jsonify(shown_to(role(), json))
