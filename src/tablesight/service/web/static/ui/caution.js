import { html } from "./dom.js";
import { icon } from "./icons.js";

/** A warning that stays for as long as its cause does. */
export function caution(sentence) {
  return html("p", { class: "caution" }, icon("warning"), sentence);
}
