// Small pieces that every page is built from.

import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

export function row(...children) {
  return html("div", { class: "row" }, children);
}

export function stack(...children) {
  return html("div", { class: "stack" }, children);
}

export function hint(...words) {
  return html("p", { class: "faint" }, words);
}

export function folded(title, ...children) {
  return html("details", {}, html("summary", {}, title), stack(children));
}

/** A link that looks like a button. */
export function linkButton(label, href, attributes = {}) {
  return html("a", { href, ...attributes, class: `button ${attributes.class ?? ""}` }, label);
}

/** A warning that stays for as long as its cause does. */
export function caution(sentence) {
  return html("p", { class: "caution" }, icon("warning"), sentence);
}

export function fault(sentence) {
  return html("p", { class: "fault" }, icon("warning"), sentence);
}

/** The place in a form or a dialog that says why something wasn't done. A toast would lie behind a dialog. */
export function faultLine() {
  const element = html("p", { class: "fault", role: "alert" });
  return {
    element,
    clear: () => fill(element),
    show({ message }) {
      fill(element, icon("warning"), message);
      element.scrollIntoView({ block: "nearest" });
    },
  };
}
