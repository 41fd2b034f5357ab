// What an offer is waiting to have tapped.

import { button, html } from "../../ui/dom.js";
import { hint, row } from "../../ui/parts.js";
import { heading } from "./parts.js";

const HOW = {
  piece: "Tap it on the map.",
  pieces: "Tap each on the map, then Done.",
  point: "Tap the spot on the map.",
  points: "Tap each spot or drag across them, then Done.",
};

export function pickingCard(desk) {
  const { picking } = desk;
  const { ask, picked } = picking;
  const chip = ({ id, name }) =>
    button(name, () => picking.add(id), {
      class: "chip",
      "aria-pressed": String(picked.includes(id)),
      "data-key": id,
    });
  return [
    heading(desk, html("h2", {}, picking.title)),
    html("p", { class: "ask" }, ask.label),
    hint(HOW[ask.kind]),
    row(
      (picking.needsDone || ask.optional) &&
        button("Done", () => picking.done(), {
          class: "primary wide",
          disabled: !picked.length && !ask.optional,
          "data-key": "done",
        }),
      ask.kind === "points" &&
        button("Take one back", () => picking.takeBack(), { disabled: !picked.length, "data-key": "back" }),
      button("Cancel", () => picking.cancel(), { "data-key": "cancel" }),
    ),
    html("div", { class: "chips" }, desk.state.pieces.filter(({ id }) => picking.allows(id)).map(chip)),
  ];
}
