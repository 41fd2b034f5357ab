// The distance between two pieces or spots.

import { button, html } from "../../ui/dom.js";
import { reading } from "../../ui/lengths.js";
import { caution, hint } from "../../ui/parts.js";
import { isSpot, tapeQuery } from "../desk.js";
import { disputeButton, heading, PROVISIONAL } from "./parts.js";

export function tapeCard(desk) {
  const { ends, tool } = desk.choice;
  const { gap, refusal } = desk.answers;
  if (refusal && !gap) return [heading(desk, html("h2", {}, "Tape")), caution(refusal)];
  const ask = ["Tap the first spot.", tool ? "Tap the second spot." : "Tap another spot or a piece."][
    ends.length
  ];
  return [
    heading(desk, html("h2", {}, "Tape")),
    ask
      ? html("p", { class: "ask" }, ask)
      : html("p", { class: "reading" }, gap ? reading(gap, desk.units) : "…"),
    gap?.provisional && caution(PROVISIONAL),
    ends.map((end, index) => endRow(desk, end, index)),
    gap && disputeButton(tapeQuery(ends)),
    hint(
      ends.some(isSpot) && "Zoom in and drag a mark for a tighter reading.",
      !ends.length && "Each tap is an exact spot, even on a model.",
    ),
  ];
}

/** A tap on a piece may have meant its edge or that very spot, so both are offered. */
function endRow(desk, end, index) {
  const name = desk.piece(end.piece)?.name;
  const option = (words, exact) => {
    const ends = () => desk.choice.ends.map((each, at) => (at === index ? { ...each, exact } : each));
    return button(words, () => desk.choose({ tool: desk.choice.tool, ends: ends() }), {
      class: "wide",
      "aria-pressed": String(isSpot(end) === exact),
      "data-key": `${index} ${exact}`,
    });
  };
  const edge = `Edge of ${name}`;
  return html(
    "div",
    { class: "row end" },
    html("h3", {}, index ? "To" : "From"),
    name && end.spot
      ? [option("Exact spot", true), option(edge, false)]
      : html("span", {}, name ? edge : "The marked spot"),
  );
}
