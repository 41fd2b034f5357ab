"""What a route needs to answer, as whoever asks may see it."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Response, current_app, jsonify
from werkzeug.exceptions import Forbidden

from tablesight.rules.action import Action
from tablesight.service.answers import Json
from tablesight.service.live.moment import Moment
from tablesight.service.live.referee import Answer, Referee
from tablesight.service.web import shapes
from tablesight.service.web.access import Caller, Lan, Role, caller, role, sees_all
from tablesight.service.web.door import Door
from tablesight.service.web.events import Streams


class Served:
    def __init__(self, referee: Referee, streams: Streams, lan: Lan | None) -> None:
        self.referee, self.streams, self.door = referee, streams, Door(referee, lan)

    def now(self) -> Moment:
        """For a player, it has no hidden units, and no picture while there are any."""
        return _shown_to(role(), self.referee.now())

    def act(
        self, action_id: str, version: int, action: Mapping[str, Any] | Action, dice: Sequence[int] | None
    ) -> Answer:
        return self.referee.act(action_id, version, action, dice, by_player=not sees_all())

    def refuse_while_hidden(self) -> None:
        """For answers that can't be made without the hidden units, such as photographs."""
        play = self.referee.now().play
        if play and play.scene.board.hidden and not sees_all():
            raise Forbidden(
                "That would show what the game master has hidden. Ask them, or wait until it is revealed."
            )

    def state_answer(self) -> Response:
        return jsonify(self._state(self.referee.now(), caller(), role()))

    def stream(self) -> Response:
        asking = caller()

        def state_of(moment: Moment) -> Json | None:
            viewer = self.door.role_of(asking)
            return self._state(moment, asking, viewer) if viewer else None

        return self.streams.open(asking, state_of)

    def _state(self, moment: Moment, asking: Caller, viewer: Role) -> Json:
        lan = self.door.lan
        return shapes.state(_shown_to(viewer, moment)) | {
            "role": viewer,
            "laptop": {"link": lan.link if lan else None} if viewer == "laptop" else None,
            "players_view": self.door.players_view if asking.is_on_laptop else None,
        }


def served() -> Served:
    here: Served = current_app.extensions["tablesight"]
    return here


def answer(json: Json) -> Response:
    return jsonify(json)


def _shown_to(viewer: Role, moment: Moment) -> Moment:
    return moment.for_players() if viewer == "player" else moment
