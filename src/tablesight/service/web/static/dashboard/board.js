// Puts the game on the map.

import { TableMap } from "../map/map.js";
import { drawOverlays } from "../map/overlays.js";
import { drawPieces } from "../map/pieces.js";
import { sideColour } from "../ui/sides.js";
import { toneOf } from "../ui/verdicts.js";
import { percent } from "../ui/words.js";
import { isMeasured, isSpot } from "./desk.js";
import { grabPiece, handlesFor } from "./drags.js";
import { tapMap } from "./taps.js";

export function makeBoard(desk, surface) {
  const map = new TableMap(surface, ["terrain", "rings", "game", "units", "lines", "route", "held"], {
    tap: (point, device) =>
      desk.picking
        ? desk.picking.tap(desk.state.pieces, map, point, device)
        : tapMap(desk, map, point, device),
    grab: (point, device) => (desk.picking ? desk.picking.grab(point) : grabPiece(desk, map, point, device)),
  });
  return map;
}

export function drawBoard(desk, map) {
  const { state, answers, target, choice } = desk;
  const looks = state.pieces.filter((piece) => piece.place).map((piece) => lookOf(desk, piece));
  const reach = choice.target ? [] : (answers.reach?.overlays ?? []);
  const range = desk.selected?.status === "lifted" ? [] : (answers.details?.overlays ?? []);
  map.setTable(state.table.size);
  map.draw(
    "terrain",
    looks.filter(({ piece }) => piece.kind !== "unit"),
    drawPieces,
  );
  map.draw(
    "units",
    looks.filter(({ piece }) => piece.kind === "unit"),
    drawPieces,
  );
  map.draw("rings", [...reach, ...range], drawOverlays);
  map.draw("game", state.overlays, drawOverlays);
  map.draw(
    "lines",
    desk.picking?.overlays ?? gapOnTop((target ?? answers.gap)?.overlays ?? []),
    drawOverlays,
  );
  map.setHandles(desk.picking ? [] : handlesFor(desk, map));
}

function gapOnTop(overlays) {
  return [...overlays].sort((a, b) => (a.style === "gap") - (b.style === "gap"));
}

function lookOf(desk, piece) {
  const { choice, state } = desk;
  const taped = choice.ends.some((end) => end.piece === piece.id && !isSpot(end));
  const chosen = piece.id === choice.piece || piece.id === choice.target || taped;
  const waiting = state.headline?.waiting.includes(piece.id);
  const look = { piece, chosen, waiting, colour: sideColour(piece.side, state.table.sides) };
  if (desk.picking?.ofPieces)
    return { ...look, chosen: desk.picking.picked.includes(piece.id), faded: !desk.picking.allows(piece.id) };
  const target = desk.targets.find((each) => each.id === piece.id);
  if (target && isMeasured(target) && (chosen || !choice.target)) {
    const words = target.legal !== false && target.chance !== null && percent(target.chance);
    return { ...look, words, tone: toneOf(target.legal), faded: !chosen && target.legal === false };
  }
  if (state.template?.close.includes(piece.id)) return { ...look, tone: "close", words: "touched?" };
  if (state.template?.touches.includes(piece.id)) return { ...look, tone: "yes", words: "touched" };
  return { ...look, faded: Boolean(choice.piece) && !chosen };
}
