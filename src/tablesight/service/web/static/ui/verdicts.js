// A verdict always has its words and its shape as well as its colour.

import { html } from "./dom.js";
import { icon } from "./icons.js";

/** `tone` is "yes" (a ticked circle), "no" (a crossed square) or "close" (a diamond). */
export function verdict(tone, words, picture = tone) {
  return html("span", { class: `verdict ${tone}` }, icon(picture), words);
}

export function toneOf(legal) {
  if (legal === null) return "close";
  return legal ? "yes" : "no";
}
