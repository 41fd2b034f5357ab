import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

const READING_MS = 7000;
const holder = document.body.appendChild(html("div", { class: "toast", role: "alert" }));
let timer;

/** Says why something didn't work, and goes by itself. */
export function complain(error) {
  fill(holder, html("p", {}, icon("warning"), error.message));
  clearTimeout(timer);
  timer = setTimeout(() => fill(holder), READING_MS);
}
