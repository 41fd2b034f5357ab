import { svg } from "./dom.js";

/** One of the drawings in `icons.svg`. Words always stand beside it, so screen readers skip it. */
export function icon(name) {
  const href = new URL(`../icons.svg#${name}`, import.meta.url);
  return svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href }));
}
