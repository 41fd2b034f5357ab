// The panel beside or under the table: questions, the card for what is chosen, warnings and the log.

import { byId, region } from "../ui/dom.js";
import { pickingCard } from "./cards/picking.js";
import { pieceCard } from "./cards/piece.js";
import { rosterCard } from "./cards/roster.js";
import { tapeCard } from "./cards/tape.js";
import { headline, targetCard } from "./cards/target.js";
import { gameParts, headlineOf } from "./game.js";
import { makeLog } from "./log.js";
import { questions, warnings } from "./notices.js";

export function makePanel(desk, panel) {
  const [drawCard, drawQuestions, drawWarnings, drawGo, drawGame] = [
    "card",
    "questions",
    "warnings",
    "go",
    "game",
  ].map((id) => region(byId(id)));
  const speak = region(byId("ruling"));
  const drawLog = makeLog(byId("log"));
  let subject;
  let known = [];

  return () => {
    const { state, choice } = desk;
    const card = cardFor(desk);
    drawCard(card === rosterCard ? rosterFacts(desk) : choiceFacts(desk), () => card(desk));
    drawQuestions([state.prompts, state.template], () => questions(desk));
    drawWarnings([state.warnings, state.role, !state.camera], () => warnings(state));
    drawGo(state.headline, () => headlineOf(desk));
    drawGame([state.offers, state.sheets], () => gameParts(desk));
    drawLog(state.log);
    const words = spoken(desk);
    // Once a choice: a live table changes the last digit too often to read it out again.
    speak([choice, Boolean(words)], () => words);
    panel.classList.toggle("judging", [targetCard, tapeCard, pickingCard].includes(card));
    const asked = state.prompts.map((prompt) => prompt.id);
    // A new question must be seen, even under a verdict that fills a phone's panel.
    if (asked.some((id) => !known.includes(id))) byId("questions").scrollIntoView({ block: "nearest" });
    known = asked;
    panel.classList.toggle("idle", card === rosterCard);
    const now = String([card.name, choice.piece, choice.target]);
    if (now !== subject) for (const scroller of [byId("sheet"), byId("now")]) scroller.scrollTop = 0;
    subject = now;
  };
}

// A card is rebuilt when its facts change. Places are left out, since a live camera never lets them rest.

function rosterFacts({ state }) {
  const pieces = state.pieces.map((piece) => ({ ...piece, place: null, move: null, note: null }));
  return [pieces, state.status, state.turn, !state.camera, state.headline];
}

function choiceFacts({ choice, selected, answers, picking, units }) {
  const details = { ...answers.details, version: null };
  return [choice, { ...selected, place: null }, details, answers.gap, answers.refusal, picking, units];
}

function cardFor({ picking, target, selected, choice }) {
  if (picking) return pickingCard;
  if (target) return targetCard;
  if (selected) return pieceCard;
  return choice.ends.length || choice.tool ? tapeCard : rosterCard;
}

/** What a screen reader says of a choice, since the focus may still be on the map. */
function spoken({ target, targets, selected, answers }) {
  if (target) return `${target.name}: ${headline(target)}. ${target.why}`;
  if (!selected) return answers.gap?.text;
  const possible = targets.filter((each) => each.legal !== false).length;
  return answers.details && `${selected.name} selected. Possible targets: ${possible}.`;
}
