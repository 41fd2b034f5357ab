// A verdict always has its words and its shape as well as its colour.

import { html } from "./dom.js";
import { icon } from "./icons.js";

/** `tone` is "yes" (a ticked circle), "no" (a crossed square) or "close" (a diamond). */
export function verdict(tone, words) {
  return html("span", { class: `verdict ${tone}` }, icon(tone), words);
}

export function toneOf(legal) {
  if (legal === null) return "close";
  return legal ? "yes" : "no";
}

const TO_AN_INCH = { in: 1, cm: 2.54 };
let units = "in";

/** Sets the unit that lengths are shown in. The API's numbers are always inches. */
export function speakIn(unit) {
  units = unit;
}

export function tableSize(size) {
  return `${size.map((side) => +(side * TO_AN_INCH[units]).toFixed(1)).join(" × ")} ${units}`;
}

export function length(inches, error) {
  // Rounded up, so that a bound never looks tighter than it is.
  const bound = (Math.ceil(error * TO_AN_INCH[units] * 100 - 1e-6) / 100).toFixed(2);
  return html(
    "span",
    { class: "length" },
    `${(inches * TO_AN_INCH[units]).toFixed(2)} ${units}`,
    error > 0 && html("small", {}, ` ± ${bound}`),
  );
}

/** Odds never round to a certainty. */
export function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  if (chance < 1 && chance > 0.99) return ">99%";
  return `${Math.round(chance * 100)}%`;
}
