// A sentence that needs no answer, and goes by itself.

import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

const LEAST_MS = 7000;
const MS_PER_LETTER = 90;

function toast(look, role, picture) {
  const holder = document.body.appendChild(html("div", { class: `toast ${look}`, role }));
  let timer;
  return (sentence) => {
    fill(holder, html("p", {}, icon(picture), sentence));
    clearTimeout(timer);
    timer = setTimeout(() => fill(holder), Math.max(LEAST_MS, MS_PER_LETTER * sentence.length));
  };
}

const warn = toast("complaint", "alert", "warning");

export const tell = toast("news", "status", "note");

/** Says why something didn't work. */
export function complain(error) {
  warn(error.message);
}
