// The dashboard's map, kept up with the live table.

import { TableMap } from "../map/map.js";
import { drawOverlays } from "../map/overlays.js";
import { drawPieces } from "../map/pieces.js";
import { button, html } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { sideColour } from "../ui/sides.js";

const LABEL = "The table. Arrow keys pan, plus and minus zoom, Enter taps at the crosshair.";

/** Gives `{element, map, update}`. What the view draws itself goes on the layer "marks". */
export function tableMap(bench, tap = () => {}) {
  const surface = html("div", {
    id: "map",
    class: "map",
    tabindex: 0,
    role: "application",
    "aria-label": LABEL,
  });
  const map = new TableMap(surface, ["game", "pieces", "marks"], { tap, grab: () => null });
  const zooms = [
    ["plus", "Zoom in", () => map.viewport.zoom(1.6)],
    ["minus", "Zoom out", () => map.viewport.zoom(1 / 1.6)],
  ].map(([name, label, zoom]) => button(icon(name), zoom, { "aria-label": label }));

  /** A `bare` map has only the picture. */
  function update({ chosen, bare }) {
    const { table, picture, camera, pieces, overlays } = bench.state;
    if (!table) return;
    map.setTable(table.size);
    // The camera looks afresh after each edit, and the old picture will do meanwhile.
    if (picture || !camera) map.picture.show(picture);
    if (bare) return;
    map.draw("game", overlays, drawOverlays);
    const looks = pieces
      .filter((piece) => piece.place)
      .toSorted((a, b) => (a.kind === "unit") - (b.kind === "unit"))
      .map((piece) => ({
        piece,
        chosen: piece.name === chosen,
        colour: sideColour(piece.side, table.sides),
      }));
    map.draw("pieces", looks, drawPieces);
  }

  return {
    element: html("div", { class: "stage" }, surface, html("div", { class: "zooms" }, zooms)),
    map,
    update,
  };
}
