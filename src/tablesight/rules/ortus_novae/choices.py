"""The questions that an attack leaves, and their answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import Field

from tablesight.rules.action import Action
from tablesight.rules.answers import Ask, Offer, Prompt
from tablesight.rules.board import Board, RefusedError
from tablesight.rules.dice import Cup, Die
from tablesight.rules.ortus_novae import units
from tablesight.rules.ortus_novae.contest import (
    Contest,
    Result,
    drop,
    let_stand,
    review,
    roll_on,
    settle,
    useful_rerolls,
)
from tablesight.rules.ortus_novae.draft import Draft
from tablesight.rules.ortus_novae.keys import Trait, spelt
from tablesight.rules.ortus_novae.steps import CONTESTS, HELD, STEPS, Step, Throw, heirs, pending
from tablesight.rules.record import Outcome
from tablesight.rules.ruleset import RuleSet


def spend_reroll(draft: Draft, side: str) -> None:
    if units.faction_of(draft.board.table, side) != "aesinjur":
        raise RefusedError(f"{side} is not of the Aesinjur, so it has no re-roll.")
    if not units.has_ability(draft.board, side, "aesinjur"):
        raise RefusedError(f"{side} has used this turn's re-roll. It has another next turn.")
    draft.apply({units.ability_used(side): True})


class Reroll(Action):
    type = "reroll"

    side: str
    die: int = Field(ge=0)
    """Which of its unit's dice, in the order rolled."""

    def depends_on(self) -> Iterable[str]:
        return (HELD,)

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft, throw = Draft(board), Throw.held(board)
        spend_reroll(draft, self.side)
        if throw is None or board.piece(throw.losing_unit).side != self.side:
            raise RefusedError(
                f"No roll is waiting for {self.side} to re-roll. Undo the roll to make it again."
            )
        values, sides = [list(each) for each in throw.values], throw.hands[throw.loser].sides
        if self.die >= len(sides):
            raise RefusedError(f"That roll has only {len(sides)} of its dice. Choose one of those.")
        old, [new] = values[throw.loser][self.die], cup.roll([Die("Re-roll", sides[self.die])])
        values[throw.loser][self.die] = new
        draft.say(f"{self.side} re-rolls a {old} and gets {new}.")
        review(draft, replace(throw, values=values))
        roll_on(draft, cup)
        return draft.outcome("attack", throw.step.unit, throw.step.target)


class LetStand(Action):
    type = "let-stand"

    def depends_on(self) -> Iterable[str]:
        return (HELD,)

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft, throw = Draft(board), Throw.held(board)
        if throw is None:
            raise RefusedError("No roll is waiting for a re-roll. Play on.")
        draft.say(f"{board.piece(throw.losing_unit).side} lets the roll stand.")
        let_stand(draft, throw)
        roll_on(draft, cup)
        return draft.outcome("attack", throw.step.unit, throw.step.target)


class _Answer(Action):
    kinds: ClassVar[tuple[str, ...]]

    unit: str
    target: str

    def depends_on(self) -> Iterable[str]:
        return (STEPS,)

    def _take(self, draft: Draft, *kinds: str) -> Step:
        for step in pending(draft.board):
            if (step.unit, step.target) == (self.unit, self.target) and step.kind in (kinds or self.kinds):
                drop(draft, [step])
                return step
        raise RefusedError("That question has been answered, or has lapsed. Undo to go back to it.")


class FollowOn(_Answer):
    """A stray shot, or a blast on a further unit."""

    type = "follow-on"
    kinds = CONTESTS

    result: Result | None = None

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft = Draft(board)
        settle(draft)
        Contest.of(draft.board, self._take(draft)).fight(draft, cup, self.result)
        roll_on(draft, cup)
        return draft.outcome("attack", self.unit, self.target)


class Leap(_Answer):
    type = "leap"
    kinds = ("chain",)

    to: str
    result: Result | None = None

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft = Draft(board)
        settle(draft)
        step, next_victim = self._take(draft), draft.board.unit(self.to).piece
        if next_victim.id == self.unit:
            raise RefusedError(f"{next_victim.name} can't strike itself. Choose another unit.")
        Contest.of(draft.board, Step("leap", self.unit, self.to)).fight(draft, cup, self.result)
        if self.to in step.doubts or self.to not in step.among:
            draft.say("The players allow the leap.")
        roll_on(draft, cup)
        return draft.outcome("attack", self.unit, self.to)


class Pin(_Answer):
    type = "pin"
    kinds = ("pin",)

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft = Draft(board)
        self._take(draft)
        draft.apply({units.pinned(self.target, units.NEXT_TURN): True})
        draft.say(
            f"The players say that the template touches {draft.name(self.target)}: it can't move next turn."
        )
        return draft.outcome("template", self.unit, self.target)


class Splice(_Answer):
    type = "splice"
    kinds = ("gene",)

    trait: Trait
    to: str

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft, heir = Draft(board), board.piece(self.to)
        step, victim = self._take(draft), board.piece(self.target)
        if heir not in heirs(board, step).get(self.trait, ()):
            raise RefusedError(
                f"{heir.name} can't take that from {victim.name}. Choose one of its traits, and a unit of "
                f"your own that lacks it and is a d{units.die_class(victim)} or larger."
            )
        draft.apply({units.traits(heir.id): [*units.traits_of(board, heir), self.trait]})
        draft.say(f"{heir.name} gains the {spelt(self.trait)} trait from {victim.name}.")
        return draft.outcome("ability", heir.id)


class Decline(_Answer):
    type = "decline"

    step: Literal["stray", "blast", "pin", "chain", "gene"]

    def resolve(self, board: Board, rules: RuleSet, cup: Cup) -> Outcome:
        draft = Draft(board)
        self._take(draft, self.step)
        unit, target = draft.name(self.unit), draft.name(self.target)
        spared = f"The players say that the template doesn't touch {target}."
        sentences = {
            "stray": f"The players leave out the stray shot at {target}.",
            "chain": f"The lightning of {unit} stops at {target}.",
            "gene": f"{board.piece(self.unit).side} takes no trait from {target}.",
        }
        draft.say(sentences.get(self.step, spared))
        return draft.outcome("choice", self.unit, self.target)


def questions(board: Board) -> list[Prompt]:
    """One contest at a time, since each may change the next one's dice or cover."""
    if throw := Throw.held(board):
        return [_reroll_question(board, throw)]
    steps = pending(board)
    contests = [step for step in steps if step.kind in CONTESTS]
    return [_question(board, step) for step in steps if step not in contests[1:]]


def _reroll_question(board: Board, throw: Throw) -> Prompt:
    side, hand, values = (
        board.piece(throw.losing_unit).side,
        throw.hands[throw.loser],
        throw.values[throw.loser],
    )
    offers = {}
    for index, chance in useful_rerolls(board, throw).items():
        label = f"Re-roll the d{hand.sides[index]}'s {values[index]} ({float(chance):.0%})"
        offers[label] = Reroll(side=side, die=index).offer(label, [Die("Re-roll", hand.sides[index])])
    text = f"{throw.opening} and {'hits' if throw.hit else 'misses'}. Will {side} use this turn's re-roll?"
    return Prompt("reroll", text, throw.losing_unit, [*offers.values(), LetStand().offer("Let it stand")])


def _question(board: Board, step: Step) -> Prompt:
    unit, target = board.piece(step.unit), board.piece(step.target)
    ends: dict[str, Any] = {"unit": unit.id, "target": target.id}
    doubt = f"Does the template touch {target.name}? It is too close to call."
    if step.kind == "chain":
        text, no = f"The lightning of {unit.name} may leap on from {target.name}.", "Stop"
        offers = list(_leaps(board, step))
    elif step.kind == "gene":
        text, no = f"{unit.side} may take a trait from {target.name}.", "Take none"
        offers = list(_gifts(board, step))
    elif step.kind == "pin":
        text, no, offers = doubt, "It doesn't", [Pin(**ends).offer("It does")]
    else:
        contest, stray = Contest.of(board, step), step.kind == "stray"
        what = f"The shot strays to {target.name}" if stray else f"The blast catches {target.name}"
        text = doubt if step.doubts else f"{what}: {float(contest.chance):.0%} to hit."
        no = "Leave it out" if stray else "It isn't touched"
        offers = [
            FollowOn(**ends).offer("It does: roll" if step.doubts else "Roll", contest.dice),
            FollowOn(**ends, result="hit").offer("It hit"),
            FollowOn(**ends, result="miss").offer("It missed"),
        ]
    decline = Decline.asking(no, step=step.kind, **ends)
    piece = unit.id if step.kind in ("chain", "gene") else target.id
    return Prompt(f"{step.kind}/{unit.id}/{target.id}", text, piece, [*offers, decline])


def _leaps(board: Board, step: Step) -> Iterator[Offer]:
    for id_ in (id_ for id_ in step.among if id_ in board.standings):
        name, contest = board.piece(id_).name, Contest.of(board, Step("leap", step.unit, id_))
        leap = Leap(unit=step.unit, target=step.target, to=id_)
        doubt = ", too close to call" * (id_ in step.doubts)
        yield leap.offer(f"Leap to {name} ({float(contest.chance):.0%}{doubt})", contest.dice)
        for result, word in (("hit", "hit"), ("miss", "missed")):
            yield leap.model_copy(update={"result": result}).offer(
                f"It {word} {name}", group="Say hit or miss"
            )


def _gifts(board: Board, step: Step) -> Iterator[Offer]:
    for trait, able in heirs(board, step).items():
        who = Ask("to", f"Tap the unit that gains {spelt(trait)}", "piece", [(u.id, u.name) for u in able])
        yield Splice.asking(f"Take {spelt(trait)}", who, unit=step.unit, target=step.target, trait=trait)
