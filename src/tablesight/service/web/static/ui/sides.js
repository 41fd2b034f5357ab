import { html } from "./dom.js";

const COLOURS = {
  red: "#ff6b5e",
  blue: "#5cb3ff",
  purple: "#c79bff",
  orange: "#ffa057",
  green: "#8fd96c",
  pink: "#ff9bd0",
  yellow: "#f2e56b",
  white: "#f4f4f4",
};

/** A side that is named after a colour gets it; the others share out the rest. */
export function sideColour(side, sides) {
  const named = (name) =>
    Object.keys(COLOURS).find((colour) => name.toLowerCase().split(/\W+/).includes(colour));
  if (!side) return COLOURS.white;
  const spare = Object.keys(COLOURS).filter((colour) => !sides.some((each) => named(each) === colour));
  const turn = sides.filter((each) => !named(each)).indexOf(side);
  return COLOURS[named(side) ?? spare[turn % spare.length]] ?? COLOURS.white;
}

export function swatch(side, sides) {
  return html("span", { class: "swatch", "--side": sideColour(side, sides) });
}
