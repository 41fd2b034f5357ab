import { button, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

const STEP = 1.6;

export function zoomButtons(viewport, wholeLabel = "Show the whole table") {
  const buttons = [
    ["plus", "Zoom in", () => viewport.zoom(STEP)],
    ["minus", "Zoom out", () => viewport.zoom(1 / STEP)],
    ["fit", wholeLabel, () => viewport.fit()],
  ].map(([name, label, zoom]) => button(icon(name), zoom, { class: `zoom-${name}`, "aria-label": label }));
  return html("div", { class: "zooms" }, buttons);
}
