// What a tap on the map means, given what is chosen already.

import { pieceAt } from "../map/pieces.js";

export function tapMap(desk, map, spot, device) {
  const { tool, ends } = desk.choice;
  const slop = map.slop(device);
  if (tool === "place") {
    const { id } = desk.selected;
    desk.choose({ piece: id });
    desk.act({ type: "place", piece: id, to: spot, slop });
    return;
  }
  const piece = tool ? pieceAt(desk.state.pieces, spot, 0) : pieceMeant(desk, map, spot, device);
  const end = { piece: piece?.id, spot, slop, exact: tool === "tape" };
  if (ends.length === 1) desk.choose({ tool, ends: [ends[0], end] });
  else if (tool) desk.choose({ tool, ends: [end] });
  else if (desk.selected?.place) tapSecond(desk, piece, end);
  else if (piece) desk.choose({ piece: piece.id });
  // With a finished measurement on show, bare table clears it.
  else desk.choose({ ends: ends.length ? [] : [end] });
}

/** A unit's label stands for the unit, except where the tape waits for its second spot. */
function pieceMeant(desk, map, spot, device) {
  const near = pieceAt(desk.state.pieces, spot, map.catchment(device));
  const under = pieceAt(desk.state.pieces, spot, 0);
  if (under?.kind === "unit" || desk.choice.ends.length === 1) return near;
  return desk.piece(map.labelAt(spot)) ?? near;
}

function tapSecond(desk, piece, end) {
  const { piece: first, target, weapon } = desk.choice;
  const ends = [{ piece: first }, end];
  if (!piece) desk.choose(target ? { piece: first, weapon } : { ends });
  else if (piece.id === first) desk.choose(target ? { piece: first, weapon } : {});
  else if (piece.id === target) desk.choose({ piece: target });
  else if (isTarget(desk, piece)) desk.choose({ piece: first, weapon, target: piece.id });
  // A friend takes over the selection, and still shows how far off it is.
  else desk.choose({ piece: piece.kind === "unit" ? piece.id : null, ends });
}

function isTarget(desk, piece) {
  if (desk.answers.details && !desk.answers.details.more)
    return desk.targets.some((target) => target.id === piece.id);
  // A quick second tap can come before the list of targets.
  return piece.kind === "unit" && desk.selected.kind === "unit" && piece.side !== desk.selected.side;
}
