"""Something that a player asks the game to do."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict

from tablesight.rules.answers import Offer
from tablesight.rules.board import Board
from tablesight.rules.dice import Cup, Die
from tablesight.rules.record import Outcome

if TYPE_CHECKING:
    from tablesight.rules.ruleset import RuleSet


class Request(BaseModel):
    """An action's keys, as they arrive."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    type: ClassVar[str]

    def depends_on(self) -> Iterable[str]:
        """The facts that must not have changed since its sender looked."""
        return ()

    def offer(self, label: str, dice: Iterable[Die] = ()) -> Offer:
        keys: dict[str, Any] = {"type": self.type, **self.model_dump(mode="json", exclude_defaults=True)}
        return Offer(label, keys, tuple(dice))


class Action(Request):
    """A request that the board and the rules are enough to settle."""

    @abstractmethod
    def resolve(self, board: Board, rules: "RuleSet", cup: Cup) -> Outcome:
        """Changes nothing itself. Raises `RefusedError` with the reason if it can't be done."""
